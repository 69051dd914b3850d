/* Colour arithmetic. Channels are 16-bit lanes from 0 to COLOR_ONE, in RGBA order, and every operation is
 * exact where an 8-bit value meets 0 or 1. */
#pragma once

#include "simd/simd.h"

enum { COLOR_ONE = 32767 };

/* A vector's worth of pixels. Of the four in each quarter, the first two are in `low`. */
struct colors {
    vs low, high;
};

/* For an operation on both halves. */
#define COLORS_EACH(operation, a, b)                                                                         \
    ((struct colors){operation((a).low, (b).low), operation((a).high, (b).high)})

ALWAYS_INLINE int16_t color_from_float(float value)
{
    return (int16_t)(CLAMP(value, 0.0F, 1.0F) * COLOR_ONE + 0.5F);
}
ALWAYS_INLINE uint8_t byte_from_float(float value)
{
    return (uint8_t)(CLAMP(value, 0.0F, 1.0F) * 255 + 0.5F);
}
/* One colour for every pixel. */
ALWAYS_INLINE vs channels_from_color(const float color[4])
{
    const vi channels = vi_truncate(
        vf_clamp((vf)vi_repeat_quarter(*(const unaligned_quarter *)color), 0, 1) * COLOR_ONE + 0.5F);
    return (vs)vi_pack_to_shorts(channels, channels);
}
ALWAYS_INLINE vi channels_from_floats(vf values) { return vi_round(vf_clamp(values, 0, 1) * COLOR_ONE); }

ALWAYS_INLINE vs channels_invert(vs a) { return a ^ COLOR_ONE; }
/* Exactly `a` where `b` is one. */
ALWAYS_INLINE vs channels_multiply(vs a, vs b) { return a - vs_scale(a, channels_invert(b)); }
ALWAYS_INLINE vs channels_mix(vs from, vs to, vs weight) { return from + vs_scale(to - from, weight); }
ALWAYS_INLINE vs channels_of_alpha(vs a) { return vs_spread(a, 3, 7); }

/* The colour channels of one, and the alpha of the other. */
ALWAYS_INLINE vs channels_merge(vs rgb, vs alpha)
{
    const vs alpha_lanes = vs_repeat_four((const int16_t[4]){0, 0, 0, -1});
    return (rgb & ~alpha_lanes) | (alpha & alpha_lanes);
}

ALWAYS_INLINE struct colors colors_repeat(const int16_t color[4])
{
    return (struct colors){vs_repeat_four(color), vs_repeat_four(color)};
}

ALWAYS_INLINE struct colors colors_unpack(vi pixels)
{
    return (struct colors){(vs)((vus)vi_zip_low_bytes(pixels, pixels) >> 1),
                           (vs)((vus)vi_zip_high_bytes(pixels, pixels) >> 1)};
}

ALWAYS_INLINE vi colors_pack(struct colors colors)
{
    return vi_pack_shorts_to_bytes((vi)vs_scale(colors.low, vs_splat(255)),
                                   (vi)vs_scale(colors.high, vs_splat(255)));
}

/* The low 16 bits of each pixel's lane, in all of its channels. */
ALWAYS_INLINE struct colors colors_spread(vi values)
{
    return (struct colors){vs_spread(values, 0, 2), vs_spread(values, 4, 6)};
}

ALWAYS_INLINE struct colors colors_mix(struct colors from, struct colors to, struct colors weight)
{
    return (struct colors){channels_mix(from.low, to.low, weight.low),
                           channels_mix(from.high, to.high, weight.high)};
}

ALWAYS_INLINE struct colors colors_from_channels(vi red, vi green, vi blue, vi alpha)
{
    vi first = red | green << 16, second = blue | alpha << 16;
    return (struct colors){(vs)vi_zip_low(first, second), (vs)vi_zip_high(first, second)};
}

ALWAYS_INLINE vi colors_channel(struct colors colors, int channel)
{
    vi two = channel < 2 ? vi_shuffle(colors.low, colors.high, 0, 2, 0, 2)
                         : vi_shuffle(colors.low, colors.high, 1, 3, 1, 3);
    return channel % 2 ? two >> 16 : two & 0xffff;
}

ALWAYS_INLINE vi pixels_swap_red_and_blue(vi pixels)
{
    if (LANES == 4) /* SSE2 cannot shuffle bytes */
        return (pixels & (int32_t)0xff00ff00) | (pixels >> 16 & 255) | (pixels & 255) << 16;
    return vi_shuffle_bytes(pixels, (quarter){0x03000102, 0x07040506, 0x0b08090a, 0x0f0c0d0e});
}

/* `out` has NULL for the channels that are not wanted. */
static inline void colors_to_floats(const struct colors *restrict colors, int vectors, float *const out[4])
{
    vf *const to[4] = {(vf *)out[0], (vf *)out[1], (vf *)out[2], (vf *)out[3]};
    for (int i = 0; i < vectors; i++) {
        UNROLLED
        for (int channel = 0; channel < 4; channel++)
            if (to[channel])
                to[channel][i] = vf_from_int(colors_channel(colors[i], channel)) * (1.0F / COLOR_ONE);
    }
}

/* For each channel: itself, alpha, or zero. SSE2 cannot shuffle bytes, so the baseline uses two masks. */
struct channel_choice {
    vs own, alpha;
};

/* `from` is a channel's own number, 3 or -1. */
ALWAYS_INLINE struct channel_choice channel_choice_of(const int from[4])
{
    int16_t own[4], alpha[4];
    UNROLLED
    for (int channel = 0; channel < 4; channel++) {
        own[channel] = (int16_t)(LANES == 4          ? -(from[channel] == channel)
                                 : from[channel] < 0 ? 0x8080
                                                     : 0x0100 + 0x0202 * from[channel]);
        alpha[channel] = (int16_t) - (from[channel] == 3);
    }
    const int second_pixel = LANES == 4 ? 0 : 0x08080808;
    return (struct channel_choice){vs_repeat_four(own) |
                                       (vs)vi_repeat_quarter((quarter){0, 0, second_pixel, second_pixel}),
                                   vs_repeat_four(alpha)};
}

ALWAYS_INLINE vs channels_choose(vs a, struct channel_choice choice)
{
    if (LANES == 4)
        return (a & choice.own) | (channels_of_alpha(a) & choice.alpha);
    return (vs)vi_shuffle_bytes_by((vi)a, (vi)choice.own);
}
