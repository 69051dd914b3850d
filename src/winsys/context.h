/* What every front door's context has in common: its lifetime, and which thread and drawables it is on. */
#pragma once

#include "winsys/drawable.h"

enum context_door { CONTEXT_PLAIN, CONTEXT_GLX, CONTEXT_EGL };

/* A thread holds a reference to its current context, so one that is destroyed while current keeps working,
 * and keeps its address, until it is released. */
struct context {
    struct ref ref;
    enum context_door door; /* whose struct this begins */
    struct gl_context *gl;
    atomic_bool bound;
    struct drawable *draw, *read; /* while bound; only its thread may look */
};

/* Allocates `size` zeroed bytes, for a struct that begins with the context. `config` and `share` may be NULL.
 * Returns NULL when memory runs out. */
void *context_create(size_t size, const struct gl_config *config, struct context *share, bool debug);

/* A NULL context releases. Fails, changing nothing, if the context is current on another thread. */
bool context_make_current(struct context *context, struct drawable *draw, struct drawable *read);

struct context *context_current(void);

/* The stream of the thread's context, or a temporary one if it has none; NULL when memory runs out. */
struct pipe_context *context_borrow_pipe(void);
void context_return_pipe(struct pipe_context *pipe);

/* Puts later GL commands after what the program has asked of the display itself. */
void context_wait_for_native(void);

/* The newest version of OpenGL on offer, as 10 * major + minor. */
int context_gl_version(void);

/* Whether a context can have this version. If not, says so on stderr, once. */
bool context_version_offered(const char *api, int major, int minor);

/* Whether desktop OpenGL has, or may come to have, this version. */
bool context_version_defined(int major, int minor);
