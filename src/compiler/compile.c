#include "compiler/passes/passes.h"
#include "exec/build.h"
#include "util/settings.h"

#include <inttypes.h>

static int find_color_slot(const struct ir_builder *ssa)
{
    for (int i = ssa->nodes.count - 1; i > 0; i--)
        if (ir_node(ssa, i)->kind == IR_OUTPUT && ir_node(ssa, i)->value / 4 == RESULT_DATA0)
            return RESULT_DATA0;
    return RESULT_COLOR;
}

struct program *ir_compile(struct ir_builder *b, const struct program *declared)
{
    struct ir_builder *ssa = make_ssa(b);
    struct exec_options options = {.affine_samples = true};
    for (int c = 0, slot = find_color_slot(ssa); c < 4; c++)
        options.color_ports[c] = 4 * slot + c;
    struct program *program =
        exec_build_with(ssa, declared, declared->stage == PROGRAM_FRAGMENT ? &options : NULL);
    if (settings_get()->debug & DEBUG_SHADERS) {
        flockfile(stderr);
        fprintf(stderr, "firefly: %s program %016" PRIx64 "%s:\n",
                program->stage == PROGRAM_VERTEX ? "vertex" : "fragment", program->hash[0],
                program->code->colors.count ? ", which has colour code" : "");
        ir_print(stderr, ssa);
        funlockfile(stderr);
    }
    return program;
}
