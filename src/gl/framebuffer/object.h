/* Framebuffer and renderbuffer objects. */
#pragma once

#include "gl/framebuffer/framebuffer.h"
#include "gl/texture/object.h"

struct gl_renderbuffer {
    struct gl_object object;
    struct texture_image image;
    int samples; /* 0, 2 or 4 */
};

enum {
    ATTACHMENT_DEPTH = FRAMEBUFFER_MAX_COLOR_ATTACHMENTS,
    ATTACHMENT_STENCIL,
    ATTACHMENT_COUNT,
};

struct attachment {
    struct gl_texture *texture;           /* a counted reference, or NULL */
    struct gl_renderbuffer *renderbuffer; /* the same; at most one of the two is set */
    int face, level, layer;
};

struct gl_framebuffer {
    struct gl_object object;
    struct attachment attachments[ATTACHMENT_COUNT];
    struct color_buffers buffers;
};

/* NULL if nothing is attached. */
const struct texture_image *attachment_image(const struct attachment *attachment);

/* Returns false after raising the error. */
bool framebuffer_check_target(struct gl_context *context, GLenum target);

enum { BUFFER_FRONT = 1, BUFFER_BACK = 2, BUFFER_MISSING = 4 };

/* The buffers of a default framebuffer that an enum names. 0 if it names none in any framebuffer. */
unsigned framebuffer_window_buffers(GLenum buffer);
/* Those of the bound draw or read framebuffer. */
struct color_buffers *framebuffer_color_buffers(const struct gl_context *context, bool draw);
/* These change nothing, and return the error, if the framebuffer has no such buffers. */
GLenum framebuffer_set_draw_buffers(struct gl_context *context, const GLenum buffers[PIPE_MAX_COLOR_TARGETS]);
GLenum framebuffer_set_read_buffer(struct gl_context *context, GLenum buffer);
/* The format that a window's colour buffers count as. */
const struct internal_format *framebuffer_window_format(const struct gl_context *context,
                                                        const struct gl_drawable *drawable);

/* glDrawBuffer and glReadBuffer. */
void framebuffer_choose_buffer(struct gl_context *context, bool draw, GLenum buffer);

/* Takes a texture or renderbuffer that is being deleted off the bound framebuffers. */
void framebuffer_detach(struct gl_context *context, const void *object);

void framebuffer_attach_texture(struct gl_context *context, int dimensions, GLenum target, GLenum point,
                                GLenum texture_target, GLuint name, GLint level, GLint layer);
