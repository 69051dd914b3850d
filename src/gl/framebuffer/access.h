/* Reading from and copying to the bound framebuffers. */
#pragma once

#include "gl/pixel/array.h"
#include "pipe/draw.h"

/* A rectangle of the read framebuffer, clipped to it. The images are borrowed. */
struct framebuffer_source {
    struct pipe_surface planes[PIXEL_PLANE_COUNT];
    GLenum color_base; /* the base format, if colours are read */
    bool clamps;       /* glClampColor says so, for reading */
    bool empty;
    struct pipe_rect rect;
    struct pipe_box size;
    int skipped_x, skipped_y; /* how much clipping took from the left and the bottom */
};

/* Returns false, after raising the error, if there are no such pixels to read. */
bool framebuffer_open_source(struct gl_context *context, enum pixel_kind kind, int x, int y, int width,
                             int height, struct framebuffer_source *source);

/* Waits, and reads a source that is not empty into an array that applies the transfer operations. It has the
 * size that was asked for, with zeros where that was clipped, if `unclipped` gives it. The caller frees
 * array->pixels. */
bool framebuffer_read_source(struct gl_context *context, const struct framebuffer_source *source,
                             enum pixel_kind kind, const struct pipe_box *unclipped,
                             struct pixel_array *array);

/* These need a validated draw framebuffer. */
struct pipe_rect framebuffer_writable_rect(const struct gl_context *context);
/* Fills in the destinations and the scissor, and queues a blit for each. Each encodes
 * sRGB as the target does. */
void framebuffer_blit_plane(struct gl_context *context, enum pixel_kind plane, struct pipe_blit blit);

/* Rendering to an alpha, luminance or intensity image leaves its other channels out of step with the one that
 * counts. This repairs them, and must come before anything that uses the image's words as they are. */
void framebuffer_settle(struct gl_context *context);
