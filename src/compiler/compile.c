#include "compiler/passes/passes.h"
#include "exec/build.h"
#include "util/settings.h"

#include <inttypes.h>

struct program *ir_compile(struct ir_builder *b, const struct program *declared)
{
    struct ir_builder *ssa = make_ssa(b);
    struct program *program = exec_build(ssa, declared);
    if (settings_get()->debug & DEBUG_SHADERS) {
        flockfile(stderr);
        fprintf(stderr, "firefly: %s program %016" PRIx64 ":\n",
                program->stage == PROGRAM_VERTEX ? "vertex" : "fragment", program->hash[0]);
        ir_print(stderr, ssa);
        funlockfile(stderr);
    }
    return program;
}
