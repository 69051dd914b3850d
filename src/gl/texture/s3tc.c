#include "gl/texture/s3tc.h"

#include "util/macros.h"

#include <string.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#define STB_DXT_STATIC
#define STB_DXT_IMPLEMENTATION
#include <stb/stb_dxt.h>
#pragma GCC diagnostic pop

enum { TEXELS = S3TC_BLOCK * S3TC_BLOCK };

#define OPAQUE 0xff000000u

struct color_block {
    uint16_t ends[2];
    uint32_t selectors;
};

/* Red, green and blue, 20 bits apart, so that one multiplication serves all three. */
ALWAYS_INLINE uint64_t spread_565(uint64_t color)
{
    uint64_t red = color >> 11, green = color >> 5 & 63, blue = color & 31;
    return (red << 3 | red >> 2) | (green << 2 | green >> 4) << 20 | (blue << 3 | blue >> 2) << 40;
}

ALWAYS_INLINE uint32_t gather_color(uint64_t spread)
{
    return (spread & 0xff) | (spread >> 12 & 0xff00) | (spread >> 24 & 0xff0000) | OPAQUE;
}

ALWAYS_INLINE void make_colors(enum s3tc_codec codec, const struct color_block *block, uint32_t colors[4])
{
    uint64_t first = spread_565(block->ends[0]), second = spread_565(block->ends[1]);
    colors[0] = gather_color(first);
    colors[1] = gather_color(second);
    if (block->ends[0] > block->ends[1] || codec >= S3TC_DXT3) {
        /* 683 / 2048 divides by 3 exactly, up to 3 * 255. */
        colors[2] = gather_color((2 * first + second) * 683 >> 11);
        colors[3] = gather_color((first + 2 * second) * 683 >> 11);
    } else {
        colors[2] = gather_color((first + second) >> 1);
        colors[3] = codec == S3TC_DXT1_RGBA ? 0 : OPAQUE;
    }
}

ALWAYS_INLINE void make_alphas(uint32_t first, uint32_t second, uint32_t alphas[8])
{
    alphas[0] = first;
    alphas[1] = second;
    alphas[6] = 0;
    alphas[7] = 255;
    if (first > second) {
#pragma GCC unroll 6
        for (int i = 1; i < 7; i++)
            alphas[i + 1] = ((7 - i) * first + i * second) / 7;
    } else {
#pragma GCC unroll 4
        for (int i = 1; i < 5; i++)
            alphas[i + 1] = ((5 - i) * first + i * second) / 5;
    }
}

ALWAYS_INLINE void decode_block(enum s3tc_codec codec, const uint8_t *bytes, uint32_t *to, size_t stride)
{
    struct color_block block;
    uint64_t bits;
    uint32_t colors[4], alphas[8];
    memcpy(&block, bytes + s3tc_block_size(codec) - sizeof block, sizeof block);
    memcpy(&bits, bytes, sizeof bits);
    make_colors(codec, &block, colors);
    if (codec == S3TC_DXT5)
        make_alphas(bytes[0], bytes[1], alphas);
#pragma GCC unroll 16
    for (int i = 0; i < TEXELS; i++) {
        uint32_t *texel = &to[i / S3TC_BLOCK * stride + i % S3TC_BLOCK];
        *texel = colors[block.selectors >> 2 * i & 3];
        if (codec >= S3TC_DXT3)
            ((uint8_t *)texel)[3] =
                codec == S3TC_DXT3 ? (bits >> 4 * i & 15) * 17 : alphas[bits >> (16 + 3 * i) & 7];
    }
}

ALWAYS_INLINE void decode_row(enum s3tc_codec codec, const uint8_t *blocks, int width, int rows,
                              uint32_t *words)
{
    for (int x = 0; x < width; x += S3TC_BLOCK, blocks += s3tc_block_size(codec)) {
        uint32_t texels[TEXELS];
        bool whole = rows >= S3TC_BLOCK && width - x >= S3TC_BLOCK;
        decode_block(codec, blocks, whole ? words + x : texels, whole ? width : S3TC_BLOCK);
        for (int row = 0; !whole && row < MIN(rows, S3TC_BLOCK); row++)
            memcpy(&words[row * width + x], &texels[row * S3TC_BLOCK],
                   MIN(width - x, S3TC_BLOCK) * sizeof *words);
    }
}

void s3tc_decode(enum s3tc_codec codec, const uint8_t *blocks, size_t block_stride, int width, int height,
                 uint32_t *words)
{
    for (int y = 0; y < height; y += S3TC_BLOCK, blocks += block_stride) {
        uint32_t *row = words + (size_t)y * width;
        switch (codec) {
        case S3TC_DXT1_RGB: decode_row(S3TC_DXT1_RGB, blocks, width, height - y, row); break;
        case S3TC_DXT1_RGBA: decode_row(S3TC_DXT1_RGBA, blocks, width, height - y, row); break;
        case S3TC_DXT3: decode_row(S3TC_DXT3, blocks, width, height - y, row); break;
        default: decode_row(S3TC_DXT5, blocks, width, height - y, row); break;
        }
    }
}

static int color_distance(uint32_t first, uint32_t second)
{
    int distance = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        int difference = (int)(first >> shift & 0xff) - (int)(second >> shift & 0xff);
        distance += difference * difference;
    }
    return distance;
}

/* stb_dxt makes only four-colour blocks. This turns one into three colours and transparent black. */
static void cut_holes(uint8_t *bytes, const uint32_t texels[TEXELS], unsigned holes)
{
    struct color_block block;
    memcpy(&block, bytes, sizeof block);
    block =
        (struct color_block){.ends = {MIN(block.ends[0], block.ends[1]), MAX(block.ends[0], block.ends[1])}};
    uint32_t colors[4];
    make_colors(S3TC_DXT1_RGBA, &block, colors);
    for (int i = 0; i < TEXELS; i++) {
        uint32_t best = 0;
        for (uint32_t candidate = 1; candidate < 3; candidate++)
            if (color_distance(texels[i], colors[candidate]) < color_distance(texels[i], colors[best]))
                best = candidate;
        block.selectors |= (holes >> i & 1 ? 3 : best) << 2 * i;
    }
    memcpy(bytes, &block, sizeof block);
}

static void encode_block(enum s3tc_codec codec, uint8_t *bytes, uint32_t texels[TEXELS])
{
    uint64_t alphas = 0;
    unsigned holes = 0;
    uint32_t solid = OPAQUE;
    for (int i = 0; i < TEXELS && codec != S3TC_DXT5; i++) {
        uint32_t alpha = texels[i] >> 24;
        alphas |= (uint64_t)((alpha + 8) / 17) << 4 * i;
        texels[i] |= OPAQUE;
        if (codec == S3TC_DXT1_RGBA && alpha < 128)
            holes |= 1u << i;
        else
            solid = texels[i];
    }
    FOR_EACH_BIT (i, holes)
        texels[i] = solid;

    if (codec == S3TC_DXT3) {
        memcpy(bytes, &alphas, sizeof alphas);
        bytes += sizeof alphas;
    }
    stb_compress_dxt_block(bytes, (const unsigned char *)texels, codec == S3TC_DXT5, STB_DXT_NORMAL);
    if (holes)
        cut_holes(bytes, texels, holes);
}

void s3tc_encode(enum s3tc_codec codec, uint8_t *blocks, size_t block_stride, int width, int height,
                 const uint32_t *words)
{
    for (int y = 0; y < height; y += S3TC_BLOCK, blocks += block_stride) {
        for (int x = 0; x < width; x += S3TC_BLOCK) {
            uint32_t texels[TEXELS];
            for (int i = 0; i < TEXELS; i++)
                texels[i] = words[(size_t)MIN(y + i / S3TC_BLOCK, height - 1) * width +
                                  MIN(x + i % S3TC_BLOCK, width - 1)];
            encode_block(codec, blocks + s3tc_size(codec, x, 1), texels);
        }
    }
}
