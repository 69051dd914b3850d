/* Display lists, as the commands that can be compiled see them. An entry point does:
 *
 *     if (context->list.compiling) {
 *         struct arguments *saved = gl_list_append(context, replay, sizeof(*saved));
 *         if (saved) ...fill it...
 *         if (!context->list.executing) return;
 *     }
 *
 * `replay` calls the implementation, never the entry point, so that nothing is recorded twice. */
#pragma once

#include <GL/gl.h>
#include <stdbool.h>
#include <stddef.h>

struct gl_context;

enum { GL_LIST_MAX_NESTING = 64 };

struct gl_list_state {
    bool compiling;   /* between glNewList and glEndList */
    bool executing;   /* and the mode is GL_COMPILE_AND_EXECUTE */
    GLuint name;      /* GL_LIST_INDEX */
    GLenum mode;      /* GL_LIST_MODE */
    GLuint base;      /* GL_LIST_BIT */
    int depth;        /* how many lists are running */
    unsigned refused; /* calls past the nesting limit, since the outermost list began */
    struct list_compiler *compiler;
};

typedef void gl_list_replay(struct gl_context *context, const void *arguments);

/* Returns `size` bytes, aligned to 8, to fill before the next call. Any size will do. NULL means that
 * GL_OUT_OF_MEMORY has been raised. */
void *gl_list_append(struct gl_context *context, gl_list_replay *replay, size_t size);

/* Hands a reference to a counted object (util/ref.h) to the list being compiled. On failure it is dropped and
 * GL_OUT_OF_MEMORY is raised, so call this before appending what uses the object. */
bool gl_list_keep(struct gl_context *context, void *object);

/* Compiles a command whose only effect is an error. `message` is a literal. */
void gl_list_append_error(struct gl_context *context, GLenum error, const char *message);

/* A list from glGenLists is only a reserved name until something, such as a label, needs its object. */
void gl_list_give_object(struct gl_context *context, GLuint name);
