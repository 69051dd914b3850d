/* S3TC: blocks of 4x4 texels, to and from RGBA8 words. Rows of blocks are `block_stride` bytes apart. Words
 * are tightly packed, and cover `width` by `height` texels from the first block's corner. */
#pragma once

#include "gl/texture/format.h"

enum { S3TC_BLOCK = 4 };

static inline size_t s3tc_block_size(enum s3tc_codec codec) { return codec >= S3TC_DXT3 ? 16 : 8; }

static inline size_t s3tc_size(enum s3tc_codec codec, int width, int height)
{
    return s3tc_block_size(codec) * (((size_t)width + 3) / S3TC_BLOCK) * (((size_t)height + 3) / S3TC_BLOCK);
}

void s3tc_decode(enum s3tc_codec codec, const uint8_t *blocks, size_t block_stride, int width, int height,
                 uint32_t *words);
void s3tc_encode(enum s3tc_codec codec, uint8_t *blocks, size_t block_stride, int width, int height,
                 const uint32_t *words);
