/* Bilinear filtering in paired rows. */
#pragma once

#include "raster/sampler/wrap.h"

/* Rounds a position, and moves it half a texel back to its footprint's corner and a whole one on to that
 * corner's entry. The result is the low 23 bits: adding 2^23 to a float leaves its whole part there. */
ALWAYS_INLINE vu find_fixed(vf position, enum pipe_wrap wrap, vf size, enum pipe_filter filter, float texel)
{
    if (wrap != PIPE_WRAP_REPEAT)
        position = vf_min(vf_max(position, vf_splat(texel / 2)), size - texel / 2);
    else if (filter == PIPE_FILTER_NEAREST)
        position = (vf)((vi)position & (position < size - 0.5F));
    return (vu)(position + (0x1p23F + (filter == PIPE_FILTER_LINEAR ? texel / 2 : 0)));
}

/* From two of those. Going up, a filter's weights have only seven bits. */
ALWAYS_INLINE vu address_of_fixed(vu x, vu y, vi strides, enum pipe_filter filter)
{
    return (vu)vi_multiply_halves(
        vi_join_halves((vi)(x >> 8), (vi)(y << (filter == PIPE_FILTER_LINEAR ? 9 : 8))), strides);
}

ALWAYS_INLINE vi weights_of_fixed(vu x, vu y) { return filter_weights(vi_join_halves((vi)x, (vi)(y << 16))); }

/* Each quarter has the left, or the right, entries of two footprints. */
ALWAYS_INLINE vs filter_columns(vi left, vi right, vs row_weights, vs right_weight)
{
    vs minus_left = vs_weigh_bytes((vs)left, row_weights),
       minus_right = vs_weigh_bytes((vs)right, row_weights);
    return vs_scale(minus_left - minus_right, right_weight) - minus_left;
}

ALWAYS_INLINE vs filter_two(vi first, vi second, vs row_weights, vs right_weight)
{
    return filter_columns(vi_zip_low_pairs(first, second), vi_zip_high_pairs(first, second), row_weights,
                          right_weight);
}

/* Quarter q of vector k is the footprint of lane 4 * q + k. */
ALWAYS_INLINE struct colors filter_footprints(const vi footprints[4], vi weights)
{
    return (struct colors){
        filter_two(footprints[0], footprints[1], vs_spread(weights, 1, 3), vs_spread(weights, 0, 2)),
        filter_two(footprints[2], footprints[3], vs_spread(weights, 5, 7), vs_spread(weights, 4, 6))};
}

ALWAYS_INLINE struct colors fetch_linear(const uint64_t *pairs, const uint32_t *addresses, vi fractions)
{
    vi footprints[4];
    UNROLLED
    for (int k = 0; k < 4; k++)
        footprints[k] = vi_load_scattered(pairs, addresses + k, sizeof *pairs);
    return filter_footprints(footprints, fractions);
}

/* From filter_weights, where the lower row's byte is the fraction plus 128. */
ALWAYS_INLINE struct colors upper_weights_of(vi weights) { return colors_spread(weights >> 8 & 0x7f00); }

ALWAYS_INLINE struct colors filter_linear_row(const vi both[4], struct colors weights)
{
    return colors_mix(
        (struct colors){(vs)vi_zip_low_pairs(both[0], both[1]), (vs)vi_zip_low_pairs(both[2], both[3])},
        (struct colors){(vs)vi_zip_high_pairs(both[0], both[1]), (vs)vi_zip_high_pairs(both[2], both[3])},
        weights);
}

/* The same for an image's linear copy. It has the addresses of the pairs, but 16 bytes hold only a
 * footprint's lower texels, and the upper ones are a row further on. */
ALWAYS_INLINE struct colors filter_linear_rows(const vi lower[4], const vi upper[4], vi weights)
{
    return colors_mix(filter_linear_row(lower, colors_spread(weights)),
                      filter_linear_row(upper, colors_spread(weights)), upper_weights_of(weights));
}
