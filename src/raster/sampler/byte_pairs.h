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

ALWAYS_INLINE struct colors fetch_linear_bytes(const uint16_t *pairs, const uint32_t *addresses, vi weights,
                                               struct value_channels channels)
{
    const vi footprints = load_words(pairs, sizeof *pairs, addresses);
    return colors_of_value((vi)filter_columns(footprints, footprints >> 16, (vs)(weights >> 16), (vs)weights),
                           channels);
}
