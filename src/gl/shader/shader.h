/* GLSL programs, as the rest of the state tracker sees them. */
#pragma once

#include "compiler/glsl/glsl.h"
#include "gl/state/state.h"

struct gl_context;

/* Where one uniform location lies, and what it holds. */
struct uniform_location {
    uint32_t type;                    /* from uniform_type */
    int elements;                     /* from this one to the end of its array */
    int offsets[PROGRAM_STAGE_COUNT]; /* in words; -1 where the stage does not use it */
};

/* What one successful link made, with the values of its uniforms. Reference-counted, since a context goes on
 * using it after a later link fails. */
struct gl_executable {
    struct ref ref;
    const struct glsl_program *linked;
    struct executable_stage {
        union glsl_word *words;
        uint8_t units[GLSL_MAX_SAMPLERS]; /* the texture unit of each sampler */
        struct binding_needs needs;
    } stages[PROGRAM_STAGE_COUNT];
    int conflict; /* a texture unit that samplers of two targets read, or -1 */
    GLuint location_count;
    struct uniform_location locations[];
};

struct shader_state {
    struct gl_glsl_program *current;  /* held, or NULL */
    struct gl_executable *executable; /* a counted reference, or NULL */
    uint32_t vertex_samplers;         /* those for which pipe/ has been given a texture */
};

/* The object for glObjectLabel, or NULL. */
void *gl_find_glsl_object(struct gl_context *context, GLuint name, bool program);
