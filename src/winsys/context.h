/* What every front door's context has in common: its lifetime, and which thread and drawables it is on. */
#pragma once

#include "winsys/drawable.h"

enum context_door { CONTEXT_PLAIN, CONTEXT_GLX, CONTEXT_EGL, CONTEXT_OSMESA };

/* A thread holds a reference to its current context, so one that is destroyed while current keeps working,
 * and keeps its address, until it is released. */
struct context {
    struct ref ref;
    enum context_door door; /* whose struct this begins */
    enum gl_api api;
    struct gl_context *gl;
    atomic_bool bound;
    struct drawable *draw, *read;  /* while bound; only its thread may look */
    pthread_t adopter;             /* see context_adopt */
    pthread_mutex_t adoption_lock; /* guards that, and the flush that it allows */
};

/* Allocates `size` zeroed bytes, for a struct that begins with the context. `config` and `share` may be NULL.
 * Returns NULL when memory runs out. */
void *context_create(size_t size, const struct gl_config *config, struct context *share, bool debug);
/* The same for any API that has a version, not only desktop OpenGL. */
void *context_create_for(enum gl_api api, size_t size, const struct gl_config *config, struct context *share,
                         bool debug);

/* A NULL context releases. Fails, changing nothing, if the context is current on another thread. */
bool context_make_current(struct context *context, struct drawable *draw, struct drawable *read);

/* Makes an OSMesa context current, with the drawables that it had. As in Mesa, it may be current on other
 * threads too, and the program sees to it that only one uses it at a time. Releasing it flushes only on the
 * thread that adopted it last, and never at a thread's end. */
void context_adopt(struct context *context);

struct context *context_current(void);

/* The stream of the thread's context, or a temporary one if it has none; NULL when memory runs out. */
struct pipe_context *context_borrow_pipe(void);
void context_return_pipe(struct pipe_context *pipe);

/* Puts later GL commands after what the program has asked of the display itself. */
void context_wait_for_native(void);

/* The newest version of OpenGL on offer, as 10 * major + minor. */
int context_gl_version(void);

/* Whether a context can have this version of "OpenGL", "OpenGL ES" or a profile that Firefly lacks. If not,
 * says so on stderr, once. */
bool context_version_offered(const char *api, int major, int minor);

/* Whether desktop OpenGL has, or may come to have, this version. */
bool context_version_defined(int major, int minor);
