/* Compiles the input as GLSL, and runs what links on every engine. The first byte chooses the API and the
 * first shader's stage, and each form feed starts another shader, of the other stage unless a second one
 * follows it.
 *
 * With PREPROCESS, the input is only preprocessed. With SHADERS=1, form feeds are just white space. */
#include "compiler/glsl/preprocess/preprocessor.h"
#include "fuzz/fuzz.h"
#include "glsl/runner.h"

#include <stdlib.h>

#ifdef PREPROCESS
static void preprocess(struct glsl_session *session, void *data)
{
    const struct runner_text *input = data;
    struct glsl_preprocessor pp;
    glsl_preprocessor_init(&pp, session, GLSL_API_DESKTOP, input->stage, input->text, input->length);
    while (glsl_preprocess(&pp).kind != TOKEN_END)
        continue;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct glsl_session session;
    if (!glsl_run(&session, preprocess, &(struct runner_text){PROGRAM_VERTEX, (const char *)data, size}) &&
        !strstr(session.log, "error: "))
        abort();
    compilation_finish(&session.compilation);
    return 0;
}
#else
static int split(const char *text, const char *end, enum program_stage stage, struct runner_text *texts)
{
    for (int count = 1;; count++) {
        const char *cut = count < SHADERS ? memchr(text, '\f', end - text) : NULL;
        texts[count - 1] = (struct runner_text){stage, text, (cut ? cut : end) - text};
        if (!cut)
            return count;
        text = cut + 1;
        if (text < end && *text == '\f')
            text++;
        else
            stage = !stage;
    }
}

/* Every uniform is set, so that the sanitizer checks its offsets. */
static void run(const struct glsl_program *program)
{
    static union glsl_word words[GLSL_MAX_UNIFORM_COMPONENTS];
    struct runner_constants constants = runner_constants(program);
    for (int i = 0; i < program->uniform_count; i++) {
        const struct glsl_uniform *uniform = &program->uniforms[i];
        if (glsl_uniform_location(program, uniform->name) != uniform->location)
            abort();
        words[0].i = uniform->shape.base == GLSL_FLOAT ? 0x40490fdb : 1 + i * i * i;
        runner_set_uniform(program, constants, uniform->name, words, sizeof words);
    }
    if (!runner_run(program, constants))
        abort();
    runner_free_constants(constants);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    struct runner_text texts[RUNNER_MAX_TEXTS];
    char log[RUNNER_LOG_BYTES];
    int count = split((const char *)data + 1, (const char *)data + size, data[0] & 1, texts);
    struct glsl_program *program =
        runner_link((struct glsl_link_request){.api = data[0] >> 1 & 1}, texts, count, log);
    if (!program || program->linked == (strstr(log, "error: ") != NULL))
        abort();
    if (program->linked)
        run(program);
    ref_drop(program);
    return 0;
}
#endif
