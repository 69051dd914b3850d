#include "program/lower.h"
#include "util/macros.h"

struct request {
    enum program_language language;
    size_t length;
    graph_emitter *emit;
    void *result;
};

static void compile(struct assembly *assembly, void *data)
{
    const struct request *request = data;
    if (request->length > PROGRAM_MAX_TEXT_BYTES)
        assembly_fail(assembly, PROGRAM_MAX_TEXT_BYTES, "the text is too long: the limit is %d MiB",
                      PROGRAM_MAX_TEXT_BYTES >> 20);
    struct ir ir = {0};
    if (request->language == PROGRAM_VERTEX_UNIT)
        unit_parse(assembly, &ir);
    else
        arb_parse(assembly, request->language == PROGRAM_ARB_VERTEX ? PROGRAM_VERTEX : PROGRAM_FRAGMENT, &ir);
    struct graph graph = {.assembly = assembly};
    lower_program(&graph, &ir);
    request->emit(&graph, &ir.header, request->result);
}

bool compile_text(enum program_language language, const char *text, size_t length,
                  struct program_error *error, graph_emitter *emit, void *result)
{
    struct assembly assembly = {.text = text, .length = MIN(length, PROGRAM_MAX_TEXT_BYTES), .error = error};
    bool done = assembly_attempt(&assembly, compile, &(struct request){language, length, emit, result});
    assembly_finish(&assembly);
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
