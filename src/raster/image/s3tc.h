/* Decodes S3TC, a block in each lane. Expanding picks every texel of each block, and sampling picks one. */
#pragma once

#include "pipe/format.h"
#include "simd/simd.h"

struct s3tc_blocks {
    vi colors[4];
    vu selectors;
    vu alphas[2]; /* of the first eight texels and of the last: four bits each in DXT3, and three in DXT5 */
    /* DXT5 only. The ramp has `steps` steps from the first alpha, and the sums are in those. */
    vi steps, first_sum, rise, reciprocal;
};

ALWAYS_INLINE vi join_channels(vus red_green, vus blue_alpha, int half)
{
    return half ? vi_join_halves((vi)((vu)red_green >> 16), (vi)blue_alpha)
                : vi_join_halves((vi)red_green, (vi)((vu)blue_alpha << 16));
}

/* Works on both of a block's ends at once, in the halves of a lane. */
ALWAYS_INLINE void find_colors(enum pipe_format format, vi ends, vi colors[4])
{
    const uint16_t third = 21846; /* over 2^16, it divides exactly up to 3 * 255 */
    vus red = (vus)ends >> 11, green = (vus)ends >> 5 & 63, blue = (vus)ends & 31;
    vus given[3] = {red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2}, mixed[3];
    vi four = format >= PIPE_FORMAT_DXT3 ? vi_splat(-1) : (ends & 0xffff) > (vi)((vu)ends >> 16);
    UNROLLED
    for (int i = 0; i < 3; i++) {
        vus sum = given[i] + (vus)((vu)given[i] << 16 | (vu)given[i] >> 16);
        mixed[i] = (vus)vs_multiply_high((vs)(sum + given[i]), vs_splat((int16_t)third));
        if (format < PIPE_FORMAT_DXT3)
            mixed[i] = (vus)vi_select(four, (vi)mixed[i], (vi)((vu)sum >> 17));
    }
    vus alpha = (vus)vs_splat(format < PIPE_FORMAT_DXT3 ? (int16_t)0xff00 : 0);
    vus mixed_alpha = format == PIPE_FORMAT_DXT1_RGBA ? alpha & (vus)(four | 0xffff) : alpha;
    UNROLLED
    for (int half = 0; half < 2; half++) {
        colors[half] = join_channels(given[0] | given[1] << 8, given[2] | alpha, half);
        colors[2 + half] = join_channels(mixed[0] | mixed[1] << 8, mixed[2] | mixed_alpha, half);
    }
}

/* `fields` are the words of each block. */
ALWAYS_INLINE void s3tc_open(struct s3tc_blocks *blocks, enum pipe_format format, const vi fields[4])
{
    int colors_at = format >= PIPE_FORMAT_DXT3 ? 2 : 0;
    find_colors(format, fields[colors_at], blocks->colors);
    blocks->selectors = (vu)fields[colors_at + 1];
    if (format == PIPE_FORMAT_DXT3) {
        blocks->alphas[0] = (vu)fields[0];
        blocks->alphas[1] = (vu)fields[1];
    } else if (format == PIPE_FORMAT_DXT5) {
        vi first = fields[0] & 255, second = fields[0] >> 8 & 255, eight = first > second;
        blocks->alphas[0] = (vu)fields[0] >> 16 | (vu)fields[1] << 16;
        blocks->alphas[1] = (vu)fields[1] >> 8;
        blocks->steps = 5 + (eight & 2);
        blocks->first_sum = (vi)((vus)first * (vus)blocks->steps);
        blocks->rise = second - first;
        blocks->reciprocal = vi_select(eight, vi_splat(DIVIDE_UP(65536, 7)), vi_splat(DIVIDE_UP(65536, 5)));
    }
}

/* `number` counts the block's texels row by row. */
ALWAYS_INLINE vi s3tc_texel(const struct s3tc_blocks *blocks, enum pipe_format format, vu number)
{
    vi high = (vi)(blocks->selectors << (30 - 2 * number)), low = (vi)((vu)high << 1);
    vi color = vi_select(high, vi_select(low, blocks->colors[3], blocks->colors[2]),
                         vi_select(low, blocks->colors[1], blocks->colors[0]));
    if (format < PIPE_FORMAT_DXT3)
        return color;
    vu bits = (blocks->alphas[0] & (vu)(number < 8)) | (blocks->alphas[1] & (vu)(number >= 8));
    if (format == PIPE_FORMAT_DXT3) {
        vu alpha = bits >> 4 * (number & 7) << 28;
        return color | (vi)(alpha | alpha >> 4);
    }
    vi code = (vi)(bits >> 3 * (number & 7) & 7);
    vi step = vi_select(code - 2, -code & blocks->steps, code - 1);
    vs sum = (vs)((vus)blocks->first_sum + (vus)step * (vus)blocks->rise);
    vi alpha = vi_select(blocks->steps - code, 6 - code, (vi)vs_multiply_high(sum, (vs)blocks->reciprocal));
    return color | (vi)((vu)alpha << 24);
}
