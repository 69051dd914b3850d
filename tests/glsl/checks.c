#include "glsl/checks.h"

#include <math.h>
#include <stdio.h>

static char built[6 << 20];
static size_t built_length;

static const char *append(const char *format, va_list arguments)
{
    built_length += vsnprintf(built + built_length, sizeof built - built_length, format, arguments);
    assert_true(built_length < sizeof built);
    return built;
}

const char *text_start(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    built_length = 0;
    append(format, arguments);
    va_end(arguments);
    return built;
}

const char *text_append(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(format, arguments);
    va_end(arguments);
    return built;
}

const char *text_repeated(int count, const char *piece)
{
    for (int i = 0; i < count; i++)
        text_append("%s", piece);
    return built;
}

static const char *next_heading(const char *text)
{
    const char *vertex = strstr(text, "[vertex]"), *fragment = strstr(text, "[fragment]");
    return vertex && (!fragment || vertex < fragment) ? vertex : fragment;
}

static struct glsl_program *try_to_link(struct glsl_link_request request, const char *text, char *log)
{
    struct runner_text texts[RUNNER_MAX_TEXTS] = {{PROGRAM_FRAGMENT, text, strlen(text)}};
    int count = 0;
    for (const char *heading = next_heading(text), *next; heading; heading = next) {
        const char *start = strchr(heading, ']') + 1;
        next = next_heading(start);
        assert_true(count < RUNNER_MAX_TEXTS);
        texts[count++] = (struct runner_text){heading[1] == 'v' ? PROGRAM_VERTEX : PROGRAM_FRAGMENT, start,
                                              next ? (size_t)(next - start) : strlen(start)};
    }
    struct glsl_program *program = runner_link(request, texts, MAX(count, 1), log);
    assert_non_null(program);
    return program;
}

struct glsl_program *link_with(struct glsl_link_request request, const char *text)
{
    char log[RUNNER_LOG_BYTES];
    struct glsl_program *program = try_to_link(request, text, log);
    if (!program->linked)
        fail_msg("%s%.3000s", log, text);
    return program;
}

struct glsl_program *link_text(const char *text) { return link_with((struct glsl_link_request){0}, text); }
void accept_text(const char *text) { ref_drop(link_text(text)); }

void refuse_text(const char *text, const char *reason)
{
    char log[RUNNER_LOG_BYTES], place[64] = "error: ", *plain = strdup(text), *mark = strchr(plain, '@');
    if (mark) {
        int line = 1, column = 1;
        for (const char *at = plain; at < mark; at++) {
            line += *at == '\n';
            column = *at == '\n' ? 1 : column + 1;
        }
        snprintf(place, sizeof place, "0:%d(%d): error: ", line, column);
        memmove(mark, mark + 1, strlen(mark));
    }
    struct glsl_program *program = try_to_link((struct glsl_link_request){0}, plain, log);
    bool linked = program->linked;
    ref_drop(program);
    free(plain);
    if (linked || !strstr(log, place) || !strstr(log, reason))
        fail_msg("expected \"%s...%s\", but got \"%s\" for\n%.3000s", place, reason, log, text);
}

const struct runner_results *run_everywhere(const struct glsl_program *program,
                                            struct runner_constants constants)
{
    const struct runner_results *results = runner_run(program, constants);
    assert_non_null(results);
    return results;
}

void expect_color(const struct runner_results *results, const char *text, float r, float g, float b, float a)
{
    for (int c = 0; c < 4; c++) {
        float expected = (float[]){r, g, b, a}[c],
              found = results->outputs[PROGRAM_FRAGMENT][RESULT_COLOR][c][0];
        if (!(fabsf(found - expected) <= 1e-6F * fabsf(expected)))
            fail_msg("component %d is %.9g, not %.9g, for\n%.3000s", c, found, expected, text);
    }
}

void expect_text(const char *text, float r, float g, float b, float a)
{
    struct glsl_program *program = link_text(text);
    struct runner_constants constants = runner_constants(program);
    expect_color(run_everywhere(program, constants), text, r, g, b, a);
    runner_free_constants(constants);
    ref_drop(program);
}
