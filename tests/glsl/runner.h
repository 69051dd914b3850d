/* Builds GLSL programs and runs them without the rest of the driver, for the tests and the fuzzers. */
#pragma once

#include "compiler/glsl/glsl.h"
#include "exec/batch.h"

enum { RUNNER_LANES = EXEC_BLOCK_LANES };

/* Lane `n` is vertex `n`, and then the fragment at (n % 4, n / 4), which takes that vertex's outputs as they
 * are. */
struct runner_results {
    _Alignas(EXEC_ALIGNMENT) float outputs[PROGRAM_STAGE_COUNT][PROGRAM_MAX_SLOTS][4][RUNNER_LANES];
    bool discarded[RUNNER_LANES];
};

struct runner_text {
    enum program_stage stage;
    const char *text;
    size_t length;
};

/* Compiles the texts and links them, with the rest of `request`. `log` gets the first error. Returns NULL if
 * memory ran out. */
enum { RUNNER_MAX_TEXTS = 4, RUNNER_LOG_BYTES = 2048 };
struct glsl_program *runner_link(struct glsl_link_request request, const struct runner_text *texts, int count,
                                 char log[RUNNER_LOG_BYTES]);

/* The constants of a program's stages, each in an allocation of just its size, for the sanitizers' sake. */
struct runner_constants {
    union glsl_word *words[PROGRAM_STAGE_COUNT];
};

/* State vector `binding` gets runner_state(binding, component). */
struct runner_constants runner_constants(const struct glsl_program *program);
void runner_free_constants(struct runner_constants constants);
/* As glUniform, with as many words as `size` bytes hold. Does nothing if the uniform is not active. */
void runner_set_uniform(const struct glsl_program *program, struct runner_constants constants,
                        const char *name, const void *words, size_t size);

/* The made-up inputs. Generic attribute 0 has the fragment's x and y. A texel is the coordinates, with 0 for
 * those that are missing, and then the sampler's texture unit plus any bias or level. */
float runner_attribute(enum glsl_source source, int component, int lane);
float runner_state(const struct program_binding *binding, int component);

/* Runs it in the interpreter and as generated code, on each instruction set that the CPU has. Returns NULL if
 * they disagree. The results last until the next call. */
const struct runner_results *runner_run(const struct glsl_program *program,
                                        struct runner_constants constants);
