/* A block's coverage: sixteen bits for each sample, with a bit for each pixel. */
#pragma once

#include "raster/image/image.h"

typedef uint64_t coverage_bits;

enum { ALL_PIXELS = (1 << BLOCK_PIXELS) - 1 };

/* The pixels that have any sample. */
ALWAYS_INLINE unsigned coverage_pixels(coverage_bits coverage)
{
    coverage |= coverage >> 2 * BLOCK_PIXELS;
    return (coverage | coverage >> BLOCK_PIXELS) & ALL_PIXELS;
}

/* Every sample of those pixels. */
ALWAYS_INLINE coverage_bits coverage_of_pixels(unsigned pixels, int samples)
{
    return pixels * (0x0001000100010001U >> (MAX_SAMPLES - samples) * BLOCK_PIXELS);
}

ALWAYS_INLINE unsigned pixels_of_signs(const vi lanes[BLOCK_VECTORS])
{
    unsigned pixels = 0;
    FOR_EACH_VECTOR (h)
        pixels |= vi_signs(lanes[h]) << h * LANES;
    return pixels;
}

ALWAYS_INLINE void coverage_keep(coverage_bits *coverage, const vi lanes[BLOCK_VECTORS])
{
    *coverage &= coverage_of_pixels(pixels_of_signs(lanes), MAX_SAMPLES);
}

/* One sample's bits for vector `h`, as the lanes' signs. */
ALWAYS_INLINE vi coverage_signs(const coverage_bits *coverage, int sample, int h)
{
    int32_t word = ((const int32_t *)coverage)[sample / 2];
    int first = sample % 2 * BLOCK_PIXELS;
    if (LANES == 4) /* SSE2 cannot shift each lane by a count of its own */
        return lanes_of_bits((uint32_t)word >> first, h);
    return vi_splat(word) << (31 - first - h * LANES - vi_lane_numbers());
}
