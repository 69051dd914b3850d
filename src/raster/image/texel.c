#include "raster/image/color.h"
#include "raster/image/image.h"

#include <assert.h>

struct texel texel_of_color(enum pipe_format format, bool srgb, const float rgba[4])
{
    assert(pipe_format_info(format)->kind == PIPE_KIND_COLOR);
    struct texel texel = {0};
    vf values[4];
    for (int channel = 0; channel < 4; channel++) {
        float value =
            pipe_format_info(format)->channels >> channel & 1 ? rgba[channel] : (float)(channel == 3);
        values[channel] = vf_splat(value);
        texel.words[0] |= (uint32_t)byte_from_float(value) << 8 * channel;
    }
    if (!srgb && !pipe_format_is_wide(format))
        return texel;
    vi words[PIPE_MAX_TEXEL_WORDS] = {0};
    WITH_TEXEL_LAYOUT(format, texel_encode(layout, srgb, values, words))
    for (int k = 0; k < PIPE_MAX_TEXEL_WORDS; k++)
        texel.words[k] = words[k][0];
    return texel;
}

struct texel texel_write_mask(enum pipe_format format, unsigned channels)
{
    const struct texel_layout layout = texel_layout_of(format);
    const int bits = 32 * layout.words / texel_channels(layout);
    struct texel mask = {0};
    FOR_EACH_BIT (channel, channels & pipe_format_info(format)->channels)
        mask.words[channel * bits / 32] |= UINT32_MAX >> (32 - bits) << channel * bits % 32;
    return mask;
}

void image_load_colors(const struct image *image, bool srgb, vi addresses, vf rgba[4])
{
    vi words[4];
    if (image->base.desc.format == PIPE_FORMAT_Z24) {
        /* A float has just enough bits, but the reciprocal would lose the last. */
        words[0] = (vi)(vf_from_int(vi_gather(image->rows, addresses)) / PIPE_MAX_DEPTH);
        texel_decode(texel_layout_of(PIPE_FORMAT_Z32F), false, words, rgba);
        return;
    }
    WITH_TEXEL_LAYOUT(image->base.desc.format,
                      (texel_gather(layout, image->rows, (const uint32_t *)&addresses, words),
                       texel_decode(layout, srgb, words, rgba)))
}
