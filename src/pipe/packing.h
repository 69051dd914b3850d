/* Compact ways to store a colour image. The image keeps such bytes as they are given, and expands them to
 * words only where that pays. */
#pragma once

#include "util/macros.h"

#include <stdbool.h>

enum pipe_packing {
    PIPE_PACKING_NONE, /* a word for each texel */
    PIPE_PACKING_LUMINANCE,
    PIPE_PACKING_ALPHA,
    PIPE_PACKING_INTENSITY,
    PIPE_PACKING_LUMINANCE_ALPHA,
    PIPE_PACKING_DXT1_RGB, /* these are S3TC's blocks */
    PIPE_PACKING_DXT1_RGBA,
    PIPE_PACKING_DXT3,
    PIPE_PACKING_DXT5,
};

enum { S3TC_BLOCK = 4 };

static inline bool pipe_packing_has_blocks(enum pipe_packing packing)
{
    return packing >= PIPE_PACKING_DXT1_RGB;
}

/* How many texels or blocks span this many texels. */
static inline int pipe_packed_units(enum pipe_packing packing, int texels)
{
    return pipe_packing_has_blocks(packing) ? DIVIDE_UP(texels, S3TC_BLOCK) : texels;
}

static inline size_t pipe_packed_unit_size(enum pipe_packing packing)
{
    switch (packing) {
    case PIPE_PACKING_NONE: return 4;
    case PIPE_PACKING_LUMINANCE_ALPHA: return 2;
    case PIPE_PACKING_DXT1_RGB:
    case PIPE_PACKING_DXT1_RGBA: return 8;
    case PIPE_PACKING_DXT3:
    case PIPE_PACKING_DXT5: return 16;
    default: return 1;
    }
}

/* In bytes. Rows of texels or blocks follow one another with no gap. */
static inline size_t pipe_packed_size(enum pipe_packing packing, int width, int height)
{
    return pipe_packed_unit_size(packing) * pipe_packed_units(packing, width) *
           pipe_packed_units(packing, height);
}
