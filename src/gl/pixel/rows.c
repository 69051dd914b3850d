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

static void swizzle_planes(const enum pipe_swizzle swizzle[4], float planes[4][CHUNK], int count)
{
    /* Base formats only spread red, so it is safe to do that last. */
    for (int channel = 3; channel >= 0; channel--) {
        const enum pipe_swizzle source = swizzle[channel];
        if (source > PIPE_ALPHA) {
            for (int i = 0; i < count; i++)
                planes[channel][i] = source == PIPE_ONE;
        } else if (source != (enum pipe_swizzle)channel) {
            memcpy(planes[channel], planes[source], count * sizeof **planes);
        }
    }
}

/* Whether both store a value in the same bits. */
static bool keeps_elements(const struct pixel_array *from, const struct pixel_array *to)
{
    return from->type->size == to->type->size && from->type->is_float == to->type->is_float &&
           from->type->is_signed == to->type->is_signed && from->swap_bytes == to->swap_bytes &&
           (to->unclamped || !to->type->is_float);
}

/* Texels are whole words, so one 16-bit channel is stored with a second that is zero. Deep video comes so. */
static bool pads_red(const struct pixel_array *from, const enum pipe_swizzle *swizzle,
                     const struct pixel_array *to)
{
    return from->format->name == GL_RED && to->format->name == GL_RG && to->type->size == 2 &&
           !to->type->is_signed &&
           (!swizzle || (swizzle[0] == PIPE_RED && (swizzle[1] == PIPE_GREEN || swizzle[1] == PIPE_ZERO)));
}

static void pad_red(const unaligned_16 *restrict from, unaligned_32 *restrict to, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = from[i];
}

static void convert(const struct pixel_array *from, const uint8_t *from_row, const enum pipe_swizzle *swizzle,
                    const struct pixel_array *to, uint8_t *to_row, int total)
{
    const bool by_element = !from->transfer && !to->transfer && !from->type->fields && !to->type->fields;
    const bool same_components = by_element && from->format == to->format && !swizzle;
    if (same_components && keeps_elements(from, to)) {
        memcpy(to_row, from_row, (size_t)total * to->pixel_size);
        return;
    }
    if (by_element && pads_red(from, swizzle, to) && keeps_elements(from, to)) {
        pad_red((const unaligned_16 *)from_row, (unaligned_32 *)to_row, total);
        return;
    }
    for (int first = 0; first < total; first += CHUNK) {
        const int count = MIN(total - first, CHUNK);
        if (same_components) {
            union elements elements;
            KERNEL(pixel_load_floats)(from, from_row, first, count, &elements);
            KERNEL(pixel_store_floats)(to, to_row, first, count, &elements);
        } else {
            float planes[4][CHUNK];
            KERNEL(pixel_load_colors)(from, from_row, first, count, planes);
            if (swizzle)
                swizzle_planes(swizzle, planes, count);
            KERNEL(pixel_store_colors)(to, to_row, first, count, planes);
        }
    }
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

/* Weights from 0 to 1, which are nearly all that programs use, are worked in 16-bit lanes. */
static bool is_fraction(float weight) { return weight >= 0 && weight <= 1; }
static int16_t to_fraction(float weight) { return (int16_t)MIN(quantize(weight, 32768), INT16_MAX); }
ALWAYS_INLINE int16_t scale_by(int16_t value, int16_t fraction)
{
    return (int16_t)(((value * fraction >> 14) + 1) >> 1);
}

static void add_colors(int16_t *restrict sums, const uint8_t *restrict colors, int count, float weight)
{
    if (!is_fraction(weight)) {
        for (int i = 0; i < count; i++)
            sums[i] = to_sum(sums[i] + colors[i] * weight * (ACCUM_ONE / 255.0f));
        return;
    }
    int16_t fraction = to_fraction(weight);
    for (int i = 0; i < count; i++) {
        int16_t added = scale_by((int16_t)(colors[i] << 7 | colors[i] >> 1), fraction);
        int16_t room = (int16_t)(ACCUM_ONE - added);
        sums[i] = (int16_t)(MIN(sums[i], room) + added);
    }
}

static void scale_sums(int16_t *sums, int count, float scale, float bias)
{
    for (int i = 0; i < count; i++)
        sums[i] = to_sum(sums[i] * scale + bias * ACCUM_ONE);
}

static void return_sums(uint8_t *restrict colors, const int16_t *restrict sums, int count, float weight)
{
    if (!is_fraction(weight)) {
        for (int i = 0; i < count; i++)
            colors[i] = quantize(sums[i] * (weight / ACCUM_ONE), 255);
        return;
    }
    /* The product keeps 7 bits below the colour's. */
    int16_t fraction = (int16_t)quantize(weight, 255 << 7);
    for (int i = 0; i < count; i++)
        colors[i] = (uint16_t)(scale_by(MAX(sums[i], 0), fraction) + 64) >> 7;
}

const struct pixel_rows KERNEL(pixel_rows) = {
    .unpack = KERNEL(pixel_unpack),
    .pack = KERNEL(pixel_pack),
    .convert = convert,
    .expand = expand,
    .add_colors = add_colors,
    .scale_sums = scale_sums,
    .return_sums = return_sums,
};
