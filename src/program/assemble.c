#include "program/lower.h"
#include "util/macros.h"

struct request {
    enum program_language language;
    size_t length;
    graph_emitter *emit;
    void *result;
};

static void compile(struct compilation *compilation, void *data)
{
    const struct request *request = data;
    if (request->length > PROGRAM_MAX_TEXT_BYTES)
        compilation_fail(compilation, PROGRAM_MAX_TEXT_BYTES, "the text is too long: the limit is %d MiB",
                         PROGRAM_MAX_TEXT_BYTES >> 20);
    struct ir ir = {0};
    if (request->language == PROGRAM_VERTEX_UNIT)
        unit_parse(compilation, &ir);
    else
        arb_parse(compilation, request->language == PROGRAM_ARB_VERTEX ? PROGRAM_VERTEX : PROGRAM_FRAGMENT,
                  &ir);
    struct graph graph = {.compilation = compilation};
    lower_program(&graph, &ir);
    request->emit(&graph, &ir.header, request->result);
}

bool compile_text(enum program_language language, const char *text, size_t length, struct text_error *error,
                  graph_emitter *emit, void *result)
{
    struct compilation compilation = {
        .text = text, .length = MIN(length, PROGRAM_MAX_TEXT_BYTES), .error = error};
    bool done = compilation_attempt(&compilation, compile, &(struct request){language, length, emit, result});
    compilation_finish(&compilation);
    return done;
}

static void emit_whole(struct graph *graph, const struct program *header, void *result)
{
    *(struct program **)result = emit_program(graph, header);
}

struct program *program_assemble(enum program_language language, const char *text, size_t length,
                                 struct text_error *error)
{
    struct program *program = NULL;
    compile_text(language, text, length, error, emit_whole, &program);
    return program;
}
