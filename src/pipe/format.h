/* The formats of images, and the one table that describes them. Row 0 of an image is the bottom one.
 *
 * A texel is one, two or four 32-bit words, with red in the lowest bits. A channel that the words have room
 * for but the format lacks is stored all the same, as 0 or for alpha as 1, and uploads must supply it.
 *
 * A packed format is uploaded in fewer bytes than that. Its image keeps them as they are given, and expands
 * them to RGBA8 words where it has to.
 *
 * sRGB is not a format. A texture, a target or a blit says whether to take 8-bit colours as sRGB. */
#pragma once

#include "util/macros.h"

#include <stdbool.h>
#include <stdint.h>

enum pipe_format {
    PIPE_FORMAT_RGBA8,
    PIPE_FORMAT_RGBX8,
    PIPE_FORMAT_Z24,  /* 0 to PIPE_MAX_DEPTH */
    PIPE_FORMAT_Z32F, /* a float from +0 to 1, so its bits compare as integers do */
    PIPE_FORMAT_S8,   /* 0 to 255 */
    PIPE_FORMAT_L8,
    PIPE_FORMAT_A8,
    PIPE_FORMAT_I8,
    PIPE_FORMAT_LA8,
    PIPE_FORMAT_R8,
    PIPE_FORMAT_RG8,
    PIPE_FORMAT_DXT1_RGB,
    PIPE_FORMAT_DXT1_RGBA,
    PIPE_FORMAT_DXT3,
    PIPE_FORMAT_DXT5,
    PIPE_FORMAT_RX16,
    PIPE_FORMAT_RG16,
    PIPE_FORMAT_RGBX16,
    PIPE_FORMAT_RGBA16,
    PIPE_FORMAT_RX16F,
    PIPE_FORMAT_RG16F,
    PIPE_FORMAT_RGBX16F,
    PIPE_FORMAT_RGBA16F,
    PIPE_FORMAT_R32F,
    PIPE_FORMAT_RG32F,
    PIPE_FORMAT_RGBX32F,
    PIPE_FORMAT_RGBA32F,
    PIPE_FORMAT_COUNT,
};

enum { PIPE_MAX_DEPTH = 0xffffff, PIPE_MAX_TEXEL_WORDS = 4, S3TC_BLOCK = 4 };

#define OPAQUE_ALPHA 0xff000000U

enum pipe_format_kind { PIPE_KIND_COLOR, PIPE_KIND_DEPTH, PIPE_KIND_STENCIL };

enum pipe_channel_type { PIPE_UNORM8, PIPE_UNORM16, PIPE_FLOAT16, PIPE_FLOAT32, PIPE_UNORM24 };

enum { PIPE_MASK_R = 1, PIPE_MASK_RG = 3, PIPE_MASK_RGB = 7, PIPE_MASK_A = 8, PIPE_MASK_RGBA = 15 };

struct pipe_format_info {
    uint8_t kind;     /* enum pipe_format_kind */
    uint8_t type;     /* enum pipe_channel_type */
    uint8_t channels; /* a bit for each that can vary; bit 0 is red */
    uint8_t words;
    uint8_t packed_bytes; /* of a texel or a block; 0 if it is not packed */
    bool has_blocks;      /* of S3TC */
};

/* For a constant format, the compiler folds the entry into the code. */
ALWAYS_INLINE const struct pipe_format_info *pipe_format_info(enum pipe_format format)
{
    static const struct pipe_format_info table[PIPE_FORMAT_COUNT] = {
        [PIPE_FORMAT_RGBA8] = {PIPE_KIND_COLOR, PIPE_UNORM8, PIPE_MASK_RGBA, .words = 1},
        [PIPE_FORMAT_RGBX8] = {PIPE_KIND_COLOR, PIPE_UNORM8, PIPE_MASK_RGB, .words = 1},
        [PIPE_FORMAT_Z24] = {PIPE_KIND_DEPTH, PIPE_UNORM24, PIPE_MASK_R, .words = 1},
        [PIPE_FORMAT_Z32F] = {PIPE_KIND_DEPTH, PIPE_FLOAT32, PIPE_MASK_R, .words = 1},
        [PIPE_FORMAT_S8] = {PIPE_KIND_STENCIL, PIPE_UNORM8, PIPE_MASK_R, .words = 1},
        [PIPE_FORMAT_L8] = {PIPE_KIND_COLOR, PIPE_UNORM8, PIPE_MASK_RGB, 1, .packed_bytes = 1},
        [PIPE_FORMAT_A8] = {PIPE_KIND_COLOR, PIPE_UNORM8, PIPE_MASK_RGBA, 1, .packed_bytes = 1},
        [PIPE_FORMAT_I8] = {PIPE_KIND_COLOR, PIPE_UNORM8, PIPE_MASK_RGBA, 1, .packed_bytes = 1},
        [PIPE_FORMAT_LA8] = {PIPE_KIND_COLOR, PIPE_UNORM8, PIPE_MASK_RGBA, 1, .packed_bytes = 2},
        [PIPE_FORMAT_R8] = {PIPE_KIND_COLOR, PIPE_UNORM8, PIPE_MASK_R, 1, .packed_bytes = 1},
        [PIPE_FORMAT_RG8] = {PIPE_KIND_COLOR, PIPE_UNORM8, PIPE_MASK_RG, 1, .packed_bytes = 2},
        [PIPE_FORMAT_DXT1_RGB] = {PIPE_KIND_COLOR, PIPE_UNORM8, PIPE_MASK_RGB, 1, 8, true},
        [PIPE_FORMAT_DXT1_RGBA] = {PIPE_KIND_COLOR, PIPE_UNORM8, PIPE_MASK_RGBA, 1, 8, true},
        [PIPE_FORMAT_DXT3] = {PIPE_KIND_COLOR, PIPE_UNORM8, PIPE_MASK_RGBA, 1, 16, true},
        [PIPE_FORMAT_DXT5] = {PIPE_KIND_COLOR, PIPE_UNORM8, PIPE_MASK_RGBA, 1, 16, true},
        [PIPE_FORMAT_RX16] = {PIPE_KIND_COLOR, PIPE_UNORM16, PIPE_MASK_R, .words = 1},
        [PIPE_FORMAT_RG16] = {PIPE_KIND_COLOR, PIPE_UNORM16, PIPE_MASK_RG, .words = 1},
        [PIPE_FORMAT_RGBX16] = {PIPE_KIND_COLOR, PIPE_UNORM16, PIPE_MASK_RGB, .words = 2},
        [PIPE_FORMAT_RGBA16] = {PIPE_KIND_COLOR, PIPE_UNORM16, PIPE_MASK_RGBA, .words = 2},
        [PIPE_FORMAT_RX16F] = {PIPE_KIND_COLOR, PIPE_FLOAT16, PIPE_MASK_R, .words = 1},
        [PIPE_FORMAT_RG16F] = {PIPE_KIND_COLOR, PIPE_FLOAT16, PIPE_MASK_RG, .words = 1},
        [PIPE_FORMAT_RGBX16F] = {PIPE_KIND_COLOR, PIPE_FLOAT16, PIPE_MASK_RGB, .words = 2},
        [PIPE_FORMAT_RGBA16F] = {PIPE_KIND_COLOR, PIPE_FLOAT16, PIPE_MASK_RGBA, .words = 2},
        [PIPE_FORMAT_R32F] = {PIPE_KIND_COLOR, PIPE_FLOAT32, PIPE_MASK_R, .words = 1},
        [PIPE_FORMAT_RG32F] = {PIPE_KIND_COLOR, PIPE_FLOAT32, PIPE_MASK_RG, .words = 2},
        [PIPE_FORMAT_RGBX32F] = {PIPE_KIND_COLOR, PIPE_FLOAT32, PIPE_MASK_RGB, .words = 4},
        [PIPE_FORMAT_RGBA32F] = {PIPE_KIND_COLOR, PIPE_FLOAT32, PIPE_MASK_RGBA, .words = 4},
    };
    return &table[format];
}

ALWAYS_INLINE bool pipe_format_is_packed(enum pipe_format format)
{
    return pipe_format_info(format)->packed_bytes;
}

ALWAYS_INLINE bool pipe_format_has_blocks(enum pipe_format format)
{
    return pipe_format_info(format)->has_blocks;
}

ALWAYS_INLINE bool pipe_format_has_alpha(enum pipe_format format)
{
    return pipe_format_info(format)->channels & PIPE_MASK_A;
}

/* Colour with more than 8 bits a channel. All other colour is RGBA8 words, once it is expanded. */
ALWAYS_INLINE bool pipe_format_is_wide(enum pipe_format format)
{
    return pipe_format_info(format)->kind == PIPE_KIND_COLOR && pipe_format_info(format)->type != PIPE_UNORM8;
}

ALWAYS_INLINE bool pipe_format_is_float(enum pipe_format format)
{
    return pipe_format_info(format)->type == PIPE_FLOAT16 || pipe_format_info(format)->type == PIPE_FLOAT32;
}

/* The format that has the same words, and is uploaded as those. */
ALWAYS_INLINE enum pipe_format pipe_format_expanded(enum pipe_format format)
{
    return !pipe_format_is_packed(format)  ? format
           : pipe_format_has_alpha(format) ? PIPE_FORMAT_RGBA8
                                           : PIPE_FORMAT_RGBX8;
}

/* An upload is made of units: texels, or blocks. This is how many span `texels`. */
ALWAYS_INLINE int pipe_format_units(enum pipe_format format, int texels)
{
    return pipe_format_has_blocks(format) ? DIVIDE_UP(texels, S3TC_BLOCK) : texels;
}

ALWAYS_INLINE size_t pipe_format_unit_size(enum pipe_format format)
{
    return pipe_format_info(format)->packed_bytes ?: pipe_format_info(format)->words * sizeof(uint32_t);
}

/* Of an upload, in bytes. Its rows of units follow one another with no gap. */
ALWAYS_INLINE size_t pipe_format_size(enum pipe_format format, int width, int height)
{
    return pipe_format_unit_size(format) * pipe_format_units(format, width) *
           pipe_format_units(format, height);
}
