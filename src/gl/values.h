/* GL's types, and its rules for converting values that come in and go out. */
#pragma once

#include "util/macros.h"

#include <GL/gl.h>
#include <GL/glext.h>
#include <stdbool.h>
#include <stdint.h>

/* For colours and priorities that are state, by table 2.9 of the GL 1.5 specification. Vertex attributes
 * follow pipe/attrib.h. */
static inline GLfloat gl_normalize_int(GLint value) { return (2.0 * value + 1) / UINT32_MAX; }

/* Rounds to the nearest integer that a GLint holds. NaN becomes 0. */
GLint gl_round(double value);

/* The position of a value in an array of enums, or -1. */
static inline int gl_enum_index(const GLenum *entries, size_t count, GLenum value)
{
    for (size_t i = 0; i < count; i++)
        if (entries[i] == value)
            return (int)i;
    return -1;
}

#define ENUM_INDEX(entries, value) gl_enum_index(entries, ARRAY_COUNT(entries), value)

/* The last argument of commands such as glLightf, glLighti, glLightfv and glLightiv. */
struct gl_params {
    double values[4];
    bool integer; /* so a colour is scaled from the whole range of GLint */
    bool vector;  /* a parameter with several values needs this form */
};

static inline GLfloat gl_param_float(const struct gl_params *params) { return (GLfloat)params->values[0]; }
/* For enums too. */
static inline GLint gl_param_int(const struct gl_params *params)
{
    return params->integer ? (GLint)params->values[0] : gl_round(params->values[0]);
}
/* Whether it is the enum at `current`, which may be NULL. This is exact, so any floating-point mode will do.
 */
static inline bool gl_param_repeats(const struct gl_params *params, const GLenum *current)
{
    return current && params->values[0] == *current;
}
void gl_param_floats(const struct gl_params *params, GLfloat *values, int count);
void gl_param_color(const struct gl_params *params, GLfloat color[4]); /* not clamped */
void gl_param_clamped_color(const struct gl_params *params, GLfloat color[4]);

/* Where a query such as glGetLightfv or glGetLightiv writes. */
enum gl_result_type { RESULT_BOOLEAN, RESULT_INT, RESULT_UINT, RESULT_INT64, RESULT_FLOAT, RESULT_DOUBLE };

struct gl_result {
    void *values;
    enum gl_result_type type;
};

void gl_return_at(struct gl_result result, int index, double value);
static inline void gl_return(struct gl_result result, double value) { gl_return_at(result, 0, value); }
void gl_return_floats(struct gl_result result, const GLfloat *values, int count);
/* For colours, normals and depths: as integers, -1 to 1 covers the whole range of GLint. */
void gl_return_normalized_at(struct gl_result result, int index, double value);
void gl_return_normalized(struct gl_result result, const GLfloat *values, int count);
