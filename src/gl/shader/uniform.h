/* Setting uniforms. Programs do it thousands of times in a frame, so the usual case is inlined into each
 * entry point, where the type is a constant. */
#pragma once

#include "gl/context.h"

/* A shape as one number. */
ALWAYS_INLINE uint32_t uniform_type(enum glsl_base base, int columns, int rows)
{
    return base | columns << 8 | rows << 16;
}

/* Fills in the executable's table of locations, and the units of its samplers. */
void uniform_find_locations(struct gl_executable *executable);

/* The arguments of any glUniform command. */
struct uniform_values {
    enum glsl_base base; /* GLSL_FLOAT or GLSL_INT */
    int columns, rows;
    GLsizei count;
    bool transpose;
    const void *values;
};

void uniform_set_slowly(struct gl_context *context, GLint location, const struct uniform_values *given);

/* Copies words, which have the uniform's own form, into each stage that uses it. */
ALWAYS_INLINE void uniform_store(struct gl_context *context, const struct uniform_location *location,
                                 const void *words, size_t size)
{
    UNROLLED
    for (enum program_stage stage = 0; stage < PROGRAM_STAGE_COUNT; stage++)
        if (location->offsets[stage] >= 0)
            gl_store(context, DIRTY_VERTEX_UNIFORMS << stage,
                     context->shader.executable->stages[stage].words + location->offsets[stage], words, size);
}

ALWAYS_INLINE void gl_uniform(struct gl_context *context, GLint location, struct uniform_values given)
{
    const struct gl_executable *executable = context->shader.executable;
    if (LIKELY(executable && (GLuint)location < executable->location_count && given.count == 1 &&
               !given.transpose && given.values &&
               executable->locations[location].type == uniform_type(given.base, given.columns, given.rows)))
        return uniform_store(context, &executable->locations[location], given.values,
                             sizeof(union glsl_word) * given.columns * given.rows);
    /* A copy, so that the usual case need not put its arguments in memory. */
    struct uniform_values copy = given;
    uniform_set_slowly(context, location, &copy);
}

/* For the table of commands. */
#define UNIFORM(base, rows, count, values)                                                                   \
    gl_uniform(context, location, (struct uniform_values){base, 1, rows, count, false, values})
#define UNIFORM_FLOATS(rows, ...) UNIFORM(GLSL_FLOAT, rows, 1, ((GLfloat[]){__VA_ARGS__}))
#define UNIFORM_INTS(rows, ...) UNIFORM(GLSL_INT, rows, 1, ((GLint[]){__VA_ARGS__}))
#define UNIFORM_MATRIX(columns, rows)                                                                        \
    gl_uniform(context, location, (struct uniform_values){GLSL_FLOAT, columns, rows, count, transpose, v})
