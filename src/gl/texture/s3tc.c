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

static uint32_t widen_565(uint32_t color)
{
    uint32_t red = color >> 11, green = color >> 5 & 63, blue = color & 31;
    return (red << 3 | red >> 2) | (green << 2 | green >> 4) << 8 | (blue << 3 | blue >> 2) << 16 | OPAQUE;
}

ALWAYS_INLINE uint32_t mix(uint32_t first, uint32_t second, uint32_t first_weight)
{
    uint32_t result = OPAQUE;
    for (int shift = 0; shift < 24; shift += 8)
        result |= ((first >> shift & 0xff) * first_weight + (second >> shift & 0xff)) / (first_weight + 1)
                  << shift;
    return result;
}

static void make_colors(enum s3tc_codec codec, const struct color_block *block, uint32_t colors[4])
{
    colors[0] = widen_565(block->ends[0]);
    colors[1] = widen_565(block->ends[1]);
    if (block->ends[0] > block->ends[1] || codec >= S3TC_DXT3) {
        colors[2] = mix(colors[0], colors[1], 2);
        colors[3] = mix(colors[1], colors[0], 2);
    } else {
        colors[2] = mix(colors[0], colors[1], 1);
        colors[3] = codec == S3TC_DXT1_RGBA ? 0 : OPAQUE;
    }
}

static void decode_block(enum s3tc_codec codec, const uint8_t *bytes, uint32_t texels[TEXELS])
{
    struct color_block block;
    memcpy(&block, bytes + s3tc_block_size(codec) - sizeof block, sizeof block);
    uint32_t colors[4];
    make_colors(codec, &block, colors);
    for (int i = 0; i < TEXELS; i++)
        texels[i] = colors[block.selectors >> 2 * i & 3];

    uint64_t bits;
    memcpy(&bits, bytes, sizeof bits);
    if (codec == S3TC_DXT3) {
        for (int i = 0; i < TEXELS; i++)
            texels[i] = (texels[i] & ~OPAQUE) | (uint32_t)(bits >> 4 * i & 15) * 17 << 24;
    } else if (codec == S3TC_DXT5) {
        uint32_t alphas[8] = {bytes[0], bytes[1], [7] = 255};
        if (bytes[0] > bytes[1]) {
            for (int i = 1; i < 7; i++)
                alphas[i + 1] = ((7 - i) * alphas[0] + i * alphas[1]) / 7;
        } else {
            for (int i = 1; i < 5; i++)
                alphas[i + 1] = ((5 - i) * alphas[0] + i * alphas[1]) / 5;
        }
        for (int i = 0; i < TEXELS; i++)
            texels[i] = (texels[i] & ~OPAQUE) | alphas[bits >> (16 + 3 * i) & 7] << 24;
    }
}

void s3tc_decode(enum s3tc_codec codec, const uint8_t *blocks, size_t block_stride, int width, int height,
                 uint32_t *words)
{
    for (int y = 0; y < height; y += S3TC_BLOCK, blocks += block_stride) {
        for (int x = 0; x < width; x += S3TC_BLOCK) {
            uint32_t texels[TEXELS];
            decode_block(codec, blocks + s3tc_size(codec, x, 1), texels);
            for (int row = 0; row < MIN(height - y, S3TC_BLOCK); row++) {
                uint32_t *to = &words[(size_t)(y + row) * width + x];
                if (width - x >= S3TC_BLOCK)
                    memcpy(to, &texels[row * S3TC_BLOCK], S3TC_BLOCK * sizeof *to);
                else
                    memcpy(to, &texels[row * S3TC_BLOCK], (width - x) * sizeof *to);
            }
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
