/* From the words of any colour format to floats and back, a vector of texels at a time. */
#pragma once

#include "pipe/format.h"
#include "simd/simd.h"

/* All that the conversions depend on. */
struct texel_layout {
    enum pipe_channel_type type;
    int words;
};

ALWAYS_INLINE struct texel_layout texel_layout_of(enum pipe_format format)
{
    return (struct texel_layout){pipe_format_info(format)->type, pipe_format_info(format)->words};
}

/* How many channels the words have room for. */
ALWAYS_INLINE int texel_channels(struct texel_layout layout)
{
    return layout.words * (layout.type == PIPE_UNORM8                                   ? 4
                           : layout.type == PIPE_UNORM16 || layout.type == PIPE_FLOAT16 ? 2
                                                                                        : 1);
}

/* Runs a statement with the `layout` of a colour format as a constant. */
#define WITH_TEXEL_LAYOUT(format, ...)                                                                       \
    switch (pipe_format_info(format)->type * 8 + pipe_format_info(format)->words) {                          \
        TEXEL_LAYOUT_CASE(PIPE_UNORM8, 1, __VA_ARGS__)                                                       \
        TEXEL_LAYOUT_CASE(PIPE_UNORM16, 1, __VA_ARGS__)                                                      \
        TEXEL_LAYOUT_CASE(PIPE_UNORM16, 2, __VA_ARGS__)                                                      \
        TEXEL_LAYOUT_CASE(PIPE_FLOAT16, 1, __VA_ARGS__)                                                      \
        TEXEL_LAYOUT_CASE(PIPE_FLOAT16, 2, __VA_ARGS__)                                                      \
        TEXEL_LAYOUT_CASE(PIPE_FLOAT32, 1, __VA_ARGS__)                                                      \
        TEXEL_LAYOUT_CASE(PIPE_FLOAT32, 2, __VA_ARGS__)                                                      \
        TEXEL_LAYOUT_CASE(PIPE_FLOAT32, 4, __VA_ARGS__)                                                      \
    default: __builtin_unreachable();                                                                        \
    }
#define TEXEL_LAYOUT_CASE(type, words, ...)                                                                  \
    case (type)*8 + (words): {                                                                               \
        const struct texel_layout layout = {type, words};                                                    \
        __VA_ARGS__;                                                                                         \
    } break;

/* For values in [0, 1]. The polynomial is a minimax fit to the specification's ((x + 0.055) / 1.055)^2.4. It
 * is exact at 1, and within 6e-6 elsewhere. */
ALWAYS_INLINE vf srgb_to_linear(vf encoded)
{
    vf x = encoded - 1, square = x * x;
    vf high = (0.157379283F - 0.112912269F * x) - square * (0.0947180952F + 0.0526008991F * x);
    vf curve = 1 + x * ((2.27455744F + 1.50364881F * x) + square * high);
    return vf_select(encoded > 0.04045F, curve, encoded * (1 / 12.92F));
}

/* Clamps first. In the fourth root, 1.055 x^(1/2.4) - 0.055 is smooth enough for a fit that is within 4e-5,
 * or a hundredth of a step. */
ALWAYS_INLINE vf srgb_from_linear(vf linear)
{
    linear = vf_clamp(linear, 0, 1);
    vf x = vf_sqrt(vf_sqrt(linear)) - 1;
    vf curve = 1 + x * (1.75970327F + x * (0.601297947F + x * (-0.0151156396F + x * 0.0784912716F)));
    return vf_select(linear > 0.0031308F, curve, linear * 12.92F);
}

/* `srgb` matters only for 8 bits. Channels that the words have no room for become 0, 0, 1. */
ALWAYS_INLINE void texel_decode(struct texel_layout layout, bool srgb, const vi words[], vf rgba[4])
{
    rgba[1] = rgba[2] = vf_splat(0);
    rgba[3] = vf_splat(1);
    UNROLLED
    for (int k = 0; k < layout.words; k++) {
        if (layout.type == PIPE_UNORM8) {
            UNROLLED
            for (int channel = 0; channel < 4; channel++)
                rgba[channel] = vf_from_byte(words[k], 8 * channel);
        } else if (layout.type == PIPE_UNORM16) {
            rgba[2 * k] = vf_from_int(words[k] & 0xffff) * (1.0F / 0xffff);
            rgba[2 * k + 1] = vf_from_int((vi)((vu)words[k] >> 16)) * (1.0F / 0xffff);
        } else if (layout.type == PIPE_FLOAT16) {
            vf_unpack_halves(words[k], &rgba[2 * k]);
        } else {
            rgba[k] = (vf)words[k];
        }
    }
    if (layout.type == PIPE_UNORM8 && srgb) {
        UNROLLED
        for (int channel = 0; channel < 3; channel++)
            rgba[channel] = srgb_to_linear(rgba[channel]);
    }
}

/* With no weight, `to` has no effect even if it is infinite or NaN. */
ALWAYS_INLINE vf texel_mix(vf from, vf to, vf weight)
{
    return from + (vf)((vi)((to - from) * weight) & (weight != 0));
}

ALWAYS_INLINE vi texel_quantize(vf value, float maximum) { return vi_round(vf_clamp(value, 0, 1) * maximum); }

/* Clamps for the formats that are not floats. The caller sees to the channels that the format lacks, by
 * texel_write_mask or by giving their values. */
ALWAYS_INLINE void texel_encode(struct texel_layout layout, bool srgb, const vf rgba[4], vi words[])
{
    UNROLLED
    for (int k = 0; k < layout.words; k++) {
        if (layout.type == PIPE_UNORM8) {
            words[k] = texel_quantize(rgba[3], 255) << 24;
            UNROLLED
            for (int channel = 0; channel < 3; channel++)
                words[k] |= (srgb ? vi_round(srgb_from_linear(rgba[channel]) * 255)
                                  : texel_quantize(rgba[channel], 255))
                            << 8 * channel;
        } else if (layout.type == PIPE_UNORM16) {
            words[k] = texel_quantize(rgba[2 * k], 0xffff) | texel_quantize(rgba[2 * k + 1], 0xffff) << 16;
        } else if (layout.type == PIPE_FLOAT16) {
            words[k] = vi_pack_halves(rgba[2 * k], rgba[2 * k + 1]);
        } else {
            words[k] = (vi)rgba[k];
        }
    }
}

/* The texels at these addresses in rows, where each texel's words are together. It may load 16 bytes at each.
 */
ALWAYS_INLINE void texel_gather(struct texel_layout layout, const uint32_t *rows, const uint32_t *addresses,
                                vi words[4])
{
    if (layout.words == 1)
        words[0] = vi_gather_listed(rows, addresses);
    else
        vi_load_records(words, rows, addresses, layout.words * sizeof *rows);
}

/* A vector of texels that follow one another. */
ALWAYS_INLINE void texel_load_row(int count, const void *texels, vi words[4])
{
    if (count == 1) {
        words[0] = vi_load(texels);
    } else if (count == 2) {
        vi first = vi_load_strided(texels, 32), second = vi_load_strided((const char *)texels + 16, 32);
        words[0] = vi_shuffle(first, second, 0, 2, 0, 2);
        words[1] = vi_shuffle(first, second, 1, 3, 1, 3);
    } else {
        vi_load_consecutive_records(words, texels, 16);
    }
}

ALWAYS_INLINE void texel_store_row(int count, void *texels, const vi words[4])
{
    if (count == 1) {
        vi_store(texels, words[0]);
    } else if (count == 2) {
        vi_store_strided(texels, 32, vi_zip_low(words[0], words[1]));
        vi_store_strided((char *)texels + 16, 32, vi_zip_high(words[0], words[1]));
    } else {
        vi_store_records(texels, 16, words[0], words[1], words[2], words[3]);
    }
}

/* One texel. The words that its format lacks are zeros. */
struct texel {
    uint32_t words[PIPE_MAX_TEXEL_WORDS];
};

/* texel.c. The channels that the format lacks get their fixed values. */
struct texel texel_of_color(enum pipe_format format, bool srgb, const float rgba[4]);
/* The bits that a write to these channels changes. Bit 0 of `channels` is red. */
struct texel texel_write_mask(enum pipe_format format, unsigned channels);
