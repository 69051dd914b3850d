#include "gl/pixel/kernels.h"

void KERNEL(pixel_transfer_colors)(const struct pixel_state *state, float planes[4][CHUNK], int count)
{
    for (int channel = 0; channel < 4; channel++) {
        float *plane = planes[channel];
        float scale = state->transfer.scale[channel], bias = state->transfer.bias[channel];
        for (int i = 0; i < count; i++)
            plane[i] = plane[i] * scale + bias;
        if (!state->transfer.map_color)
            continue;
        const struct pixel_map *map = &state->maps[PIXEL_MAP_R_TO_R + channel];
        for (int i = 0; i < count; i++)
            plane[i] = map->values[quantize(plane[i], (float)(map->size - 1))];
    }
}

void KERNEL(pixel_transfer_indices)(const struct pixel_state *state, const struct pixel_map *map,
                                    uint32_t *indices, int count)
{
    int shift = CLAMP(state->transfer.index_shift, -32, 32);
    int left = MAX(shift, 0), right = MAX(-shift, 0);
    uint32_t offset = state->transfer.index_offset;
    for (int i = 0; i < count; i++)
        indices[i] = (uint32_t)((uint64_t)indices[i] << left >> right) + offset;
    for (int i = 0; map && i < count; i++)
        indices[i] = (int64_t)map->values[indices[i] & (map->size - 1)];
}

static void expand(struct pixel_expansion expansion, uint32_t *words, size_t count)
{
    if (expansion.spread) {
        for (size_t i = 0; i < count; i++)
            words[i] = (words[i] & expansion.keep) | (words[i] & 0xff) * expansion.spread | expansion.set;
    } else if (pixel_expansion_changes(expansion)) {
        for (size_t i = 0; i < count; i++)
            words[i] = (words[i] & expansion.keep) | expansion.set;
    }
}

/* The offset makes the conversion round to nearest on both sides of zero. */
ALWAYS_INLINE int16_t to_sum(float value)
{
    value += 32768.5f;
    value = value > 1 ? value : 1;
    value = value < 65535 ? value : 65535;
    return (int16_t)((int32_t)value - 32768);
}

static void accumulate(int16_t *restrict sums, const uint8_t *restrict colors, int count, float keep,
                       float weight, float bias)
{
    if (colors) {
        for (int i = 0; i < count; i++)
            sums[i] = to_sum(sums[i] * keep + colors[i] * weight);
    } else {
        for (int i = 0; i < count; i++)
            sums[i] = to_sum(sums[i] * keep + bias);
    }
}

static void return_sums(uint8_t *restrict colors, const int16_t *restrict sums, int count, float weight)
{
    for (int i = 0; i < count; i++)
        colors[i] = quantize(sums[i] * weight, 255);
}

const struct pixel_rows KERNEL(pixel_rows) = {
    .unpack = KERNEL(pixel_unpack),
    .pack = KERNEL(pixel_pack),
    .expand = expand,
    .accumulate = accumulate,
    .return_sums = return_sums,
};
