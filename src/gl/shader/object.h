/* Shader objects and GLSL program objects, which share one table of names. */
#pragma once

#include "gl/context.h"

/* The first member of both. A deleted one keeps its name while anything holds it. */
struct glsl_object {
    struct gl_object object;
    bool is_program;
    atomic_bool deleted;
    /* One until it is deleted, and one for each program that has it attached or context that uses it. */
    atomic_int holds;
};

struct gl_shader {
    struct glsl_object head;
    enum program_stage stage;
    char *source;                       /* or NULL */
    const struct glsl_shader *compiled; /* a counted reference to the last result, or NULL */
};

struct gl_glsl_program {
    struct glsl_object head;
    struct gl_shader **shaders; /* each is held, and counted */
    int shader_count;
    struct glsl_attribute_binding *bindings; /* which own their names */
    int binding_count;
    const struct glsl_program *linked; /* a counted reference to the last result, or NULL */
    struct gl_executable *executable;  /* counted; NULL unless that succeeded */
    bool validated;
    char validation_log[96]; /* takes the place of the linker's, unless it is empty */
};

static inline struct gl_names *glsl_names(struct gl_context *context)
{
    return &context->shared->names[NAMES_SHADERS];
}

/* These return NULL after raising an error. */
void *glsl_object_create(struct gl_context *context, size_t size, bool is_program,
                         void (*destroy)(void *object));
struct glsl_object *gl_find_shader_or_program(struct gl_context *context, GLuint name);
struct gl_shader *gl_find_shader(struct gl_context *context, GLuint name);
struct gl_glsl_program *gl_find_program(struct gl_context *context, GLuint name);
/* The same for a program whose last link succeeded. */
struct gl_executable *gl_find_executable(struct gl_context *context, GLuint name);

/* The object may be gone when either of these returns. NULL is allowed. */
void glsl_object_release(struct gl_context *context, void *object);
void glsl_object_delete(struct gl_context *context, void *object);

static inline enum glsl_api glsl_api_of(const struct gl_context *context)
{
    return gl_is(context, IN_ES) ? GLSL_API_ES : GLSL_API_DESKTOP;
}

/* query.c. These take NULL, for an object that was not found. */
void gl_get_object_parameter(struct gl_context *context, const void *object, GLenum pname,
                             struct gl_result result);
void gl_get_info_log(struct gl_context *context, const void *object, GLsizei size, GLsizei *length,
                     GLchar *log);
