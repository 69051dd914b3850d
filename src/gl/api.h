/* The state tracker, as the window-system front doors see it. */
#pragma once

#include "pipe/context.h"

struct gl_context;

/* Colour is always 8 bits a channel, depth 24, stencil 8 and accumulation 16. */
struct gl_config {
    bool double_buffered, alpha, depth, stencil, accum;
    int samples; /* 1, 2 or 4 */
};

/* A drawable's images at one size. Each context holds the set that it draws to, so another thread may resize
 * the drawable at any time. */
struct gl_images {
    struct ref ref;
    int width, height;                                 /* at least 1 */
    struct pipe_image *front, *back, *depth, *stencil; /* NULL where the config has none */
    void *_Atomic accum; /* the state tracker's; starts as NULL, and the window system frees it with free() */
};

/* The default framebuffer, which the window system owns. */
struct gl_drawable {
    struct ref ref;
    struct gl_config config;
    bool swaps_to_screen;
    struct gl_images *_Atomic images; /* replaced when the size changes */

    /* Returns a new reference to `images`. */
    struct gl_images *(*take_images)(struct gl_drawable *drawable);
    /* Called by glViewport, which is how programs answer a resize. */
    void (*check_size)(struct gl_drawable *drawable, int viewport_width, int viewport_height);
    /* Called by a flush that follows drawing to the front buffer. */
    void (*show_front)(struct gl_drawable *drawable, struct pipe_context *pipe);
    /* Called by glFinish once rendering is done: waits until the display has every frame. */
    void (*wait_for_display)(struct gl_drawable *drawable);
};

enum gl_api { API_OPENGL, API_OPENGL_ES };

/* The version that this API's contexts have, such as 21 for 2.1, or 0 if none can be made. */
int gl_api_version(enum gl_api api);
/* Whether those contexts serve a program that asks for this version. OpenGL ES 2.0 does not include 1.x. */
bool gl_api_serves(enum gl_api api, int major, int minor);

/* The API must have a version. `config` is NULL for a context without one, and `share` for one that shares
 * nothing. Contexts of different APIs may share. */
struct gl_context *gl_context_create(struct pipe_screen *screen, enum gl_api api,
                                     const struct gl_config *config, struct gl_context *share, bool debug);
/* The context must not be current on any thread. */
void gl_context_destroy(struct gl_context *context);

/* Flushes the calling thread's context and replaces it. Takes references to the drawables, which are both
 * NULL for no default framebuffer. A NULL context releases. */
void gl_make_current(struct gl_context *context, struct gl_drawable *draw, struct gl_drawable *read);
/* Replaces the calling thread's context, which may be NULL, and touches neither. */
void gl_set_current(struct gl_context *context);

/* These act on the calling thread's context, which must exist. */
void gl_current_flush(void);
void gl_current_finish(void);
/* Records what is still buffered, and lends the stream for a present. Leave its state alone. */
struct pipe_context *gl_current_pipe(void);
/* Moves on to the drawables' latest images, if they have been replaced. */
void gl_current_follow_drawables(void);

/* Copies the attribute groups that `mask` names, as glPushAttrib has them. */
void gl_context_copy(struct gl_context *destination, const struct gl_context *source, unsigned mask);

/* GL_VENDOR and GL_RENDERER, which need no context. */
const char *gl_vendor_name(void);
const char *gl_renderer_name(void);

/* The entry point with this name, or NULL. Every one is harmless without a current context. */
void *gl_get_proc_address(const char *name);
