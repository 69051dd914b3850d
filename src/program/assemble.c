#include "program/lower.h"
#include "util/fpu.h"
#include "util/macros.h"

#include <fenv.h>

/* Not inlined, so that the assembly is no local of the function that calls setjmp. */
NEVER_INLINE bool compile(struct assembly *assembly, enum program_language language, size_t length,
                          graph_emitter *emit, void *result)
{
    if (setjmp(assembly->failure))
        return false;
    if (length > PROGRAM_MAX_TEXT_BYTES)
        assembly_fail(assembly, PROGRAM_MAX_TEXT_BYTES, "the text is too long: the limit is %d MiB",
                      PROGRAM_MAX_TEXT_BYTES >> 20);

    struct ir ir = {0};
    if (language == PROGRAM_VERTEX_UNIT)
        unit_parse(assembly, &ir);
    else
        arb_parse(assembly, language == PROGRAM_ARB_VERTEX ? PROGRAM_VERTEX : PROGRAM_FRAGMENT, &ir);

    struct graph graph = {.assembly = assembly};
    lower_program(&graph, &ir);
    emit(&graph, &ir.header, result);
    return true;
}

bool compile_text(enum program_language language, const char *text, size_t length,
                  struct program_error *error, graph_emitter *emit, void *result)
{
    /* The C library reads numbers in a rounding mode that fpu_enter does not reach. */
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    fpu_enter();

    *error = (struct program_error){0};
    struct assembly assembly = {.text = text, .length = MIN(length, PROGRAM_MAX_TEXT_BYTES), .error = error};
    bool done = compile(&assembly, language, length, emit, result);
    assembly_finish(&assembly);
    fesetenv(&environment);
    return done;
}

static void emit_whole(struct graph *graph, const struct program *header, void *result)
{
    *(struct program **)result = emit_program(graph, header);
}

struct program *program_assemble(enum program_language language, const char *text, size_t length,
                                 struct program_error *error)
{
    struct program *program = NULL;
    compile_text(language, text, length, error, emit_whole, &program);
    return program;
}
