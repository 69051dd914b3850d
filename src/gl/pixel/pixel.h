/* Pixel storage and transfer state, as the rest of the state tracker sees it. */
#pragma once

#include "pipe/state.h"

#include <GL/gl.h>

struct gl_context;

enum { PIXEL_MAX_MAP_SIZE = 256 };

/* In the order of the GL_PIXEL_MAP_* enums. */
enum pixel_map_name {
    PIXEL_MAP_I_TO_I,
    PIXEL_MAP_S_TO_S,
    PIXEL_MAP_I_TO_R,
    PIXEL_MAP_R_TO_R = PIXEL_MAP_I_TO_R + 4,
    PIXEL_MAP_COUNT = PIXEL_MAP_R_TO_R + 4,
};

/* Part of GL_CLIENT_PIXEL_STORE_BIT. */
struct pixel_store {
    bool swap_bytes, lsb_first;
    int row_length, image_height, skip_rows, skip_pixels, skip_images, alignment;
};

/* Part of GL_PIXEL_MODE_BIT. */
struct pixel_transfer {
    bool map_color, map_stencil;
    int index_shift, index_offset;
    float scale[4], bias[4], depth_scale, depth_bias;
    float zoom_x, zoom_y;
};

struct pixel_map {
    int size;
    float values[PIXEL_MAX_MAP_SIZE];
};

struct pixel_state {
    struct pixel_store pack, unpack;
    struct pixel_transfer transfer;
    struct pixel_map maps[PIXEL_MAP_COUNT];
    float accum_clear[4];                /* GL_ACCUM_BUFFER_BIT */
    struct pipe_polygon_stipple stipple; /* GL_POLYGON_STIPPLE_BIT */
    bool replaying; /* the pixels come from a display list: tightly packed, and never from a buffer */
};

void pixel_state_init(struct gl_context *context);

/* glClear's GL_ACCUM_BUFFER_BIT, for a complete draw framebuffer. */
void accum_clear(struct gl_context *context);

/* Display lists keep client pixels tightly packed, whatever the unpack state and buffer were. A command that
 * is replayed with such a copy runs while pixel_state.replaying is set. Bitmaps and stipples have the type
 * GL_BITMAP and the format GL_COLOR_INDEX; `dimensions` is 3 only for 3D textures. */

/* Returns a copy from malloc. It is NULL for no pixels and for bad arguments, which the replay reports. */
void *pixel_capture(struct gl_context *context, int dimensions, GLsizei width, GLsizei height, GLsizei depth,
                    GLenum format, GLenum type, const void *pixels);
/* The same for plain bytes: compressed images and pixel maps. */
void *pixel_capture_bytes(struct gl_context *context, ptrdiff_t size, const void *bytes);
