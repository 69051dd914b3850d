/* What the GLSL tests assert with. A text may hold several shaders, each after "[vertex]" or "[fragment]".
 * Without those, it is one fragment shader. */
#pragma once

#include "glsl/runner.h"
#include "support.h"

/* These fail the test unless the text links, or is refused with `reason` in the log. An @ in the text is
 * removed, and marks where the error must be. */
struct glsl_program *link_with(struct glsl_link_request request, const char *text);
struct glsl_program *link_text(const char *text);
void accept_text(const char *text);
void refuse_text(const char *text, const char *reason);

/* Runs on every engine, and asserts that they agree. */
const struct runner_results *run_everywhere(const struct glsl_program *program,
                                            struct runner_constants constants);
/* Checks gl_FragColor in the first lane. */
void expect_color(const struct runner_results *results, const char *text, float r, float g, float b, float a);
/* Links, runs with the uniforms' first values, and checks. */
void expect_text(const char *text, float r, float g, float b, float a);

/* One buffer, in which to build a text. Each returns the whole. */
const char *text_start(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *text_append(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *text_repeated(int count, const char *piece);
