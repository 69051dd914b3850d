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

struct color_block {
    uint16_t ends[2];
    uint32_t selectors;
};

static uint32_t expand_565(uint32_t color)
{
    uint32_t red = color >> 11, green = color >> 5 & 63, blue = color & 31;
    return (red << 3 | red >> 2) | (green << 2 | green >> 4) << 8 | (blue << 3 | blue >> 2) << 16;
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
    uint32_t first = expand_565(block.ends[0]), second = expand_565(block.ends[1]);
    const uint32_t colors[] = {first, second, (first & second) + ((first ^ second) >> 1 & 0x7f7f7f)};
    for (int i = 0; i < TEXELS; i++) {
        uint32_t best = 0;
        for (uint32_t candidate = 1; candidate < 3; candidate++)
            if (color_distance(texels[i], colors[candidate]) < color_distance(texels[i], colors[best]))
                best = candidate;
        block.selectors |= (holes >> i & 1 ? 3 : best) << 2 * i;
    }
    memcpy(bytes, &block, sizeof block);
}

static void encode_block(enum pipe_format format, uint8_t *bytes, uint32_t texels[TEXELS])
{
    uint64_t alphas = 0;
    unsigned holes = 0;
    uint32_t solid = OPAQUE_ALPHA;
    for (int i = 0; i < TEXELS && format != PIPE_FORMAT_DXT5; i++) {
        uint32_t alpha = texels[i] >> 24;
        alphas |= (uint64_t)((alpha + 8) / 17) << 4 * i;
        texels[i] |= OPAQUE_ALPHA;
        if (format == PIPE_FORMAT_DXT1_RGBA && alpha < 128)
            holes |= 1u << i;
        else
            solid = texels[i];
    }
    FOR_EACH_BIT (i, holes)
        texels[i] = solid;

    if (format == PIPE_FORMAT_DXT3) {
        memcpy(bytes, &alphas, sizeof alphas);
        bytes += sizeof alphas;
    }
    stb_compress_dxt_block(bytes, (const unsigned char *)texels, format == PIPE_FORMAT_DXT5, STB_DXT_NORMAL);
    if (holes)
        cut_holes(bytes, texels, holes);
}

void s3tc_encode_row(enum pipe_format format, uint8_t *blocks, int width, int height, const uint32_t *words)
{
    for (int x = 0; x < width; x += S3TC_BLOCK, blocks += pipe_format_unit_size(format)) {
        uint32_t texels[TEXELS];
        for (int i = 0; i < TEXELS; i++)
            texels[i] = words[MIN(i / S3TC_BLOCK, height - 1) * width + MIN(x + i % S3TC_BLOCK, width - 1)];
        encode_block(format, blocks, texels);
    }
}
