/* The draw and read framebuffers, as the rest of the state tracker sees them. */
#pragma once

#include "pipe/state.h"

#include <GL/gl.h>

struct gl_context;
struct gl_drawable;
struct gl_framebuffer;
struct gl_renderbuffer;

enum { FRAMEBUFFER_MAX_COLOR_ATTACHMENTS = 8, FRAMEBUFFER_MAX_SAMPLES = 4 };

/* What a framebuffer, default or not, amounts to now. It borrows its images, and holds until the next GL
 * command. All but `status` is zero unless it is complete. */
struct framebuffer_view {
    GLenum status;
    struct pipe_framebuffer targets; /* for a read framebuffer, color[0] is the read buffer */
    int samples;                     /* as GL_SAMPLES: 0, 2 or 4 */
    int color_bits[4], depth_bits, stencil_bits, accum_bits;
    GLenum color_base;    /* the base format of the colour targets, or 0 */
    bool has_float_color; /* some colour attachment holds floats */
    bool double_buffered;
    bool front; /* the window's front buffer is among the targets */
};

struct framebuffer_state {
    struct gl_framebuffer *draw, *read;   /* counted references; NULL for the default framebuffer */
    struct gl_renderbuffer *renderbuffer; /* a counted reference, or NULL */
    GLenum draw_buffer, read_buffer;      /* of the default framebuffer; 0 is GL_NONE */
    bool buffers_chosen;                  /* the two above have had their initial values */
    struct framebuffer_view view;         /* of the draw framebuffer, as last translated */
    struct pipe_surface unsettled;        /* a counted reference, or NULL: see framebuffer_settle */
    bool front_drawn;                     /* set by draws while view.front; a flush shows and clears it */
};

/* Call after the context's drawables or their images have changed. */
void framebuffer_drawables_changed(struct gl_context *context);

/* Updates framebuffer_state.view, and calls pipe_set_framebuffer if it is complete. */
void framebuffer_translate(struct gl_context *context);

/* These are always up to date: for glGet. */
struct framebuffer_view framebuffer_draw_view(const struct gl_context *context);
struct framebuffer_view framebuffer_read_view(const struct gl_context *context);
