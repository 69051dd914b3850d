#include "compiler/arb/arb.h"
#include "compiler/vertex_unit/unit.h"

struct request {
    enum program_language language;
    size_t length;
    struct program *result;
};

static void compile(struct compilation *compilation, void *data)
{
    struct request *request = data;
    if (request->length > PROGRAM_MAX_TEXT_BYTES)
        compilation_fail(compilation, PROGRAM_MAX_TEXT_BYTES, "the text is too long: the limit is %d MiB",
                         PROGRAM_MAX_TEXT_BYTES >> 20);
    struct listing listing = {0};
    if (request->language == PROGRAM_VERTEX_UNIT) {
        unit_parse(compilation, &listing, NULL);
        request->result = unit_lower(compilation, &listing);
    } else {
        arb_parse(compilation, request->language == PROGRAM_ARB_VERTEX ? PROGRAM_VERTEX : PROGRAM_FRAGMENT,
                  &listing);
        request->result = arb_lower(compilation, &listing);
    }
}

struct program *program_assemble(enum program_language language, const char *text, size_t length,
                                 struct text_error *error)
{
    struct compilation compilation = {
        .text = text, .length = MIN(length, PROGRAM_MAX_TEXT_BYTES), .error = error};
    struct request request = {language, length, NULL};
    compilation_attempt(&compilation, compile, &request);
    compilation_finish(&compilation);
    return request.result;
}
