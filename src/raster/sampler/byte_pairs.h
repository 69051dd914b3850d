/* Bilinear filtering of images with one byte a texel, such as video planes and glyphs. The one channel is
 * filtered alone, and then spread over the four, which gives the bits that expanded texels would. */
#pragma once

#include "raster/image/packed.h"
#include "raster/sampler/pairs.h"

ALWAYS_INLINE struct value_channels byte_channels_of(enum pipe_format format)
{
    const vs ones = texel_unpack(expand_texels(format, (vu)vi_splat(0))).low;
    return (struct value_channels){texel_unpack(expand_texels(format, (vu)vi_splat(255))).low > ones, ones};
}

/* One load holds eight entries. So it serves a row of pixels that runs along the texels, and is at most
 * halved in size. */
ALWAYS_INLINE vi load_byte_footprints(const uint16_t *pairs, const uint32_t *addresses)
{
    const vi all = vi_load(addresses), steps = all - vi_shuffle(all, all, 0, 0, 0, 0);
    if (LANES == 4 || vi_signs(steps | (6 - steps))) { /* SSE2 cannot shuffle bytes */
        vi words[4];
        vi_load_records(words, pairs, addresses, sizeof *pairs);
        return words[0];
    }
    const vi first_bytes = vi_shuffle_bytes(steps + steps, (quarter){0, 0x04040404, 0x08080808, 0x0c0c0c0c});
    return vi_shuffle_bytes_by(vi_load_scattered(pairs, addresses, sizeof *pairs), first_bytes + 0x03020100);
}

ALWAYS_INLINE struct colors fetch_linear_bytes(const uint16_t *pairs, const uint32_t *addresses, vi weights,
                                               struct value_channels channels)
{
    const vi footprints = load_byte_footprints(pairs, addresses);
    return colors_of_value((vi)filter_columns(footprints, footprints >> 16, (vs)(weights >> 16), (vs)weights),
                           channels);
}
