/* A script's shader, in GLSL or ARB assembly, with the values that the script has given it in this frame. */
#pragma once

#include "compiler/glsl/glsl.h"
#include "compiler/split.h"

enum { SHADER_MAX_FORMS = 16 };

struct shader {
    const struct program *program;
    const struct glsl_program *glsl; /* NULL for assembly */
    const char *text;                /* as it was compiled */
    int form_count;
    struct {
        uint32_t untapped_units;
        struct split_program *split;
    } forms[SHADER_MAX_FORMS];
    union {
        float locals[PROGRAM_MAX_LOCALS][4];
        union glsl_word words[4 * PROGRAM_MAX_PARAMETERS]; /* a sampler below 0 names surface -1 - n */
    };
    bool *is_set; /* for each uniform: a statement has set it in this frame */
};

/* The form that reads these units in floats, made when it is first needed. NULL after filling in `error`. */
const struct split_program *shader_find_form(struct shader *shader, uint32_t untapped_units,
                                             struct text_error *error);
void shader_finish(struct shader *shader);

/* Takes back what the script set in the last frame. */
void shader_reset(struct shader *shader, float (*shared)[4]);
/* Sets `rows` words of a uniform, from vector `index` on: an array's element, or a matrix's column. */
void shader_set_uniform(struct shader *shader, const struct glsl_uniform *uniform, int index,
                        const double *values);
/* Fills the program's constant vectors. */
void shader_gather_constants(struct shader *shader, float (*shared)[4], float (*constants)[4]);
/* The unit, or the surface as in `words`, that one of the program's samplers reads. */
int shader_find_unit(const struct shader *shader, unsigned sampler);
