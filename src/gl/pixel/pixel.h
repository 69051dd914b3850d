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
};

/* glClear's GL_ACCUM_BUFFER_BIT, for a complete draw framebuffer. */
void accum_clear(struct gl_context *context);
