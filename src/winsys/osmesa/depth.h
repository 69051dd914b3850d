/* The copy of the depth and stencil buffers that OSMesaGetDepthBuffer lends, in Mesa's layout: the bottom row
 * first, and values of 1 byte (stencil alone), 2 (depth alone) or 4 (24 bits of depth, with stencil above).
 */
#pragma once

#include "winsys/drawable.h"

struct osmesa_depth {
    int value_bytes; /* 0 if the context has neither buffer */
    void *values;    /* NULL until the program asks; for free() */
    size_t capacity; /* in values */
};

void osmesa_depth_init(struct osmesa_depth *depth, int depth_bits, int stencil_bits);

/* Makes room for these images, which moves the copy only if it must grow. False when memory runs out. */
bool osmesa_depth_reserve(struct osmesa_depth *depth, const struct gl_images *images);

/* Brings the copy up to date, if there is room. False if there is not, or when memory runs out. */
bool osmesa_depth_fill(struct osmesa_depth *depth, const struct gl_images *images);
