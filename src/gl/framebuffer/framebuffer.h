/* The draw and read framebuffers, as the rest of the state tracker sees them. */
#pragma once

#include "pipe/state.h"

#include <GL/gl.h>

struct gl_context;
struct gl_drawable;
struct gl_framebuffer;
struct gl_renderbuffer;
struct internal_format;

enum { FRAMEBUFFER_MAX_COLOR_ATTACHMENTS = PIPE_MAX_COLOR_TARGETS, FRAMEBUFFER_MAX_SAMPLES = 4 };

/* Each is GL_NONE, an attachment or a window's buffer. Only the first draw buffer may name two buffers, and
 * then there are no others. */
struct color_buffers {
    GLenum draw[PIPE_MAX_COLOR_TARGETS], read;
};

/* What a framebuffer, default or not, amounts to now. It borrows its images, and holds until the next GL
 * command. All but `status` is zero unless it is complete. */
struct framebuffer_view {
    GLenum status;
    struct pipe_framebuffer targets; /* for a read framebuffer, color[0] is the read buffer */
    int samples;                     /* as GL_SAMPLES: 0, 2 or 4 */
    const struct internal_format *color_formats[PIPE_MAX_COLOR_TARGETS]; /* of the targets */
    int depth_bits, stencil_bits, accum_bits;
    GLenum color_base;    /* the base format of the first colour target, or 0 */
    bool has_float_color; /* some colour attachment holds floats */
    bool double_buffered;
    bool front; /* the window's front buffer is among the targets */
};

struct framebuffer_state {
    struct gl_framebuffer *draw, *read;   /* counted references; NULL for the default framebuffer */
    struct gl_renderbuffer *renderbuffer; /* a counted reference, or NULL */
    struct color_buffers buffers;         /* of the default framebuffer */
    bool buffers_chosen;                  /* they have had their initial values */
    struct framebuffer_view view;         /* of the draw framebuffer, as last translated */
    bool srgb;                            /* GL_FRAMEBUFFER_SRGB */
    struct pipe_surface
        unsettled[PIPE_MAX_COLOR_TARGETS]; /* counted references, or NULL: see framebuffer_settle */
    bool front_drawn;                      /* set by draws while view.front; a flush shows and clears it */
};

/* Call after the context's drawables or their images have changed. */
void framebuffer_drawables_changed(struct gl_context *context);

/* Updates framebuffer_state.view, and calls pipe_set_framebuffer if it is complete. */
void framebuffer_translate(struct gl_context *context);

/* These are always up to date: for glGet. */
struct framebuffer_view framebuffer_draw_view(const struct gl_context *context);
struct framebuffer_view framebuffer_read_view(const struct gl_context *context);
