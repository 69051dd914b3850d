/* Assembles programs and runs them without the rest of the driver. */
#pragma once

#include "compiler/assemble.h"
#include "exec/batch.h"
#include "support.h"

enum { RIG_SLOTS = 16 };

struct rig_results {
    _Alignas(64) float outputs[RIG_SLOTS][4][EXEC_MAX_LANES];
    int32_t coverage[EXEC_MAX_LANES];
    bool finished; /* no lane was discarded */
};

extern struct rig {
    _Alignas(64) float inputs[RIG_SLOTS][4][EXEC_MAX_LANES];
    float env[PROGRAM_MAX_ENV][4]; /* every binding but a literal reads these, by its index */
    struct rig_results results;
} rig;

/* Fails the test if the text is refused. */
struct program *rig_assemble(enum program_language language, const char *text);
/* Fails the test unless the text is refused with `reason` in the message. An @ in the text is removed, and
 * marks where the error must be. */
struct text_error rig_refuse(enum program_language language, const char *text, const char *reason);

/* Compiles what `build` describes, as a fragment program with `constant_count` vectors of rig.env. */
typedef void rig_builder(struct ir_builder *b, const void *data);
struct program *rig_compile(rig_builder *build, const void *data, int constant_count);

/* The engines that this CPU has: on each instruction set, the interpreter and any generated code. */
int rig_engine_count(void);
/* Runs lanes `first` to `first` + `lanes`, and leaves the results of the others alone. */
void rig_run_engine(int engine, const struct program *program, int first, int lanes,
                    struct rig_results *results);
/* Fails the test unless they are the same for the first `lanes`. */
void rig_compare(const struct program *program, int lanes, const struct rig_results *a,
                 const struct rig_results *b);

/* Runs on every engine, and asserts that they agree. */
void rig_run(const struct program *program, int lanes);
/* Assembles, runs 16 lanes, and drops the program. */
void rig_run_text(enum program_language language, const char *text);

void rig_set_input(int slot, float x, float y, float z, float w);
/* True for equal bits, or two NaNs. */
bool rig_same(float a, float b);
/* Checks the first lane. */
void rig_expect(int slot, float x, float y, float z, float w);
/* What the rig's sampler gives. Missing arguments count as 0. */
float rig_texel(int unit, int component, const float coords[3], float bias);

/* One buffer in which to build a text. */
void text_clear(void);
const char *text_add(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *text_repeat(int count, const char *piece);
