/* From the program's pixels to words. */
#include "gl/pixel/kernels.h"

ALWAYS_INLINE void unpack_triples(const uint8_t *restrict bytes, int count, uint32_t *restrict words,
                                  bool reversed)
{
    ptrdiff_t last = count - 1;
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < last; i++) {
        uint32_t word = *(const unaligned_32 *)&bytes[3 * i];
        words[i] = (reversed ? __builtin_bswap32(word) >> 8 : word) | OPAQUE_ALPHA;
    }
    bytes += 3 * last;
    words[last] = bytes[reversed ? 2 : 0] | bytes[1] << 8 | bytes[reversed ? 0 : 2] << 16 | OPAQUE_ALPHA;
}

/* For fields of up to 6 bits, a 16-bit fraction gives value * 255 / maximum rounded exactly. */
static void unpack_shorts(const struct pixel_array *array, const unaligned_16 *restrict halves, int count,
                          uint32_t *restrict words)
{
    const struct pixel_type *type = array->type;
    uint32_t masks[4] = {0}, shifts[4] = {0}, factors[4] = {0}, opaque = type->fields == 3 ? OPAQUE_ALPHA : 0;
    for (int field = 0; field < type->fields; field++) {
        int channel = array->format->channels[field];
        masks[channel] = (1u << type->bits[field]) - 1;
        shifts[channel] = type->shifts[field];
        factors[channel] = (255u << 16) / masks[channel];
    }
    for (int i = 0; i < count; i++) {
        uint32_t word = opaque;
        for (int channel = 0; channel < 4; channel++)
            word |= ((halves[i] >> shifts[channel] & masks[channel]) * factors[channel] + 0x8000) >>
                    16 << 8 * channel;
        words[i] = word;
    }
}

static void unpack_shortcut(const struct pixel_array *array, const uint8_t *restrict bytes, int count,
                            uint32_t *restrict words)
{
    const unaligned_16 *halves = (const unaligned_16 *)bytes;
    const unaligned_32 *whole = (const unaligned_32 *)bytes;
    switch (array->shortcut) {
    case SHORTCUT_NONE:
    case SHORTCUT_RGBA: memcpy(words, bytes, count * sizeof *words); break;
    case SHORTCUT_RGB: unpack_triples(bytes, count, words, false); break;
    case SHORTCUT_BGR: unpack_triples(bytes, count, words, true); break;
    case SHORTCUT_BGRA:
        for (int i = 0; i < count; i++)
            words[i] = swap_red_blue(whole[i]);
        break;
    case SHORTCUT_ABGR:
        for (int i = 0; i < count; i++)
            words[i] = __builtin_bswap32(whole[i]);
        break;
    case SHORTCUT_ARGB:
        for (int i = 0; i < count; i++)
            words[i] = whole[i] >> 8 | whole[i] << 24;
        break;
    case SHORTCUT_LUMINANCE:
        for (int i = 0; i < count; i++)
            words[i] = bytes[i] * 0x010101u | OPAQUE_ALPHA;
        break;
    case SHORTCUT_LUMINANCE_ALPHA:
        for (int i = 0; i < count; i++)
            words[i] = (halves[i] & 0xffu) * 0x0101u | (uint32_t)halves[i] << 16;
        break;
    case SHORTCUT_ALPHA:
        for (int i = 0; i < count; i++)
            words[i] = (uint32_t)bytes[i] << 24;
        break;
    case SHORTCUT_SHORTS: unpack_shorts(array, halves, count, words); break;
    }
}

static void load_bits(const struct pixel_array *array, const uint8_t *restrict row, size_t first, int count,
                      uint32_t *restrict bits)
{
    typedef uint32_t eight_words __attribute__((vector_size(32), aligned(4)));
    const eight_words rising = {1, 2, 4, 8, 16, 32, 64, 128}, falling = {128, 64, 32, 16, 8, 4, 2, 1};
    eight_words masks = array->lsb_first ? rising : falling;
    size_t bit = array->first_bit + first;
    for (int i = 0; i < count;) {
        if (bit % 8 == 0 && count - i >= 8) {
            *(eight_words *)&bits[i] = (eight_words)((masks & row[bit / 8]) == masks) >> 31;
            i += 8;
            bit += 8;
        } else {
            bits[i++] = row[bit / 8] >> bit_in_byte(array, bit) & 1;
            bit++;
        }
    }
}

/* Signed elements are extended, and halves become floats. */
static void load_elements(const struct pixel_array *array, const uint8_t *row, size_t first, int count,
                          uint32_t *restrict bits)
{
    const struct pixel_type *type = array->type;
    if (!type->size) {
        load_bits(array, row, first, count, bits);
        return;
    }
    const uint8_t *restrict bytes = row + first * array->pixel_size;
    count *= array->pixel_size / type->size;
    if (type->size == 1) {
        for (int i = 0; i < count; i++)
            bits[i] = bytes[i];
    } else if (type->size == 2) {
        for (int i = 0; i < count; i++)
            bits[i] = ((const unaligned_16 *)bytes)[i];
    } else {
        memcpy(bits, bytes, count * sizeof *bits);
    }

    int spare = 32 - 8 * type->size;
    if (array->swap_bytes)
        for (int i = 0; i < count; i++)
            bits[i] = __builtin_bswap32(bits[i]) >> spare;
    if (type->is_signed)
        for (int i = 0; i < count; i++)
            bits[i] = (int32_t)(bits[i] << spare) >> spare;
    if (type->is_float && type->size == 2)
        for (int i = 0; i < count; i++)
            bits[i] = (union float_bits){half_to_float(bits[i])}.bits;
}

static void normalize_elements(const struct pixel_type *type, union elements *elements, int count)
{
    if (type->is_float)
        return;
    float range = (float)type_range(type);
    if (type->is_signed) {
        for (int i = 0; i < count; i++)
            elements->floats[i] = (2 * (float)elements->integers[i] + 1) / range;
    } else {
        for (int i = 0; i < count; i++)
            elements->floats[i] = (float)elements->bits[i] / range;
    }
}

ALWAYS_INLINE void take_every(int stride, const float *restrict from, int count, float *restrict plane)
{
    for (ptrdiff_t i = 0; i < count; i++)
        plane[i] = from[i * stride];
}

static void split_components(const struct pixel_array *array, union elements *elements, int count,
                             float planes[4][CHUNK])
{
    const struct pixel_type *type = array->type;
    int components = array->format->count;
    if (!type->fields)
        normalize_elements(type, elements, count * components);
    for (int channel = 0; components < 4 && channel < 4; channel++)
        for (int i = 0; i < count; i++)
            planes[channel][i] = channel == 3;

    for (int component = 0; component < components; component++) {
        int channel = array->format->channels[component];
        float *plane = planes[channel % PIXEL_LUMINANCE];
        const float *from = &elements->floats[component];
        if (type->fields) {
            int32_t mask = (1 << type->bits[component]) - 1, shift = type->shifts[component];
            for (int i = 0; i < count; i++)
                plane[i] = (float)(elements->integers[i] >> shift & mask) / (float)mask;
        } else if (components == 4) {
            take_every(4, from, count, plane);
        } else if (components == 3) {
            take_every(3, from, count, plane);
        } else {
            take_every(components, from, count, plane);
        }
        for (int copy = 1; channel == PIXEL_LUMINANCE && copy < 3; copy++)
            memcpy(planes[copy], plane, count * sizeof *plane);
    }
}

static void make_indices(const struct pixel_array *array, const struct pixel_map *map,
                         union elements *elements, int count)
{
    if (array->type->is_float) {
        /* An index has a fraction, which a shift to the left brings in. */
        int shift = array->transfer ? CLAMP(array->transfer->transfer.index_shift, 0, 31) : 0;
        uint32_t fractions[CHUNK];
        for (int i = 0; i < count; i++) {
            double value = CLAMP(elements->floats[i], -0x1p30f, 0x1p31f);
            fractions[i] = (uint32_t)(int64_t)(value * (1u << shift)) & ((1u << shift) - 1);
            elements->bits[i] = (int64_t)value;
        }
        if (array->transfer)
            KERNEL(pixel_transfer_indices)(array->transfer, NULL, elements->bits, count);
        for (int i = 0; i < count; i++) {
            uint32_t index = elements->bits[i] + fractions[i];
            elements->bits[i] = map ? (uint32_t)(int64_t)map->values[index & (map->size - 1)] : index;
        }
    } else if (array->transfer) {
        KERNEL(pixel_transfer_indices)(array->transfer, map, elements->bits, count);
    }
}

void KERNEL(pixel_load_floats)(const struct pixel_array *array, const uint8_t *row, size_t first, int count,
                               union elements *elements)
{
    load_elements(array, row, first, count, elements->bits);
    normalize_elements(array->type, elements, count * array->format->count);
}

void KERNEL(pixel_load_colors)(const struct pixel_array *array, const uint8_t *row, size_t first, int count,
                               float planes[4][CHUNK])
{
    union elements loaded, *elements = &loaded;
    load_elements(array, row, first, count, elements->bits);
    if (array->format->kind == PIXEL_INDEX) {
        make_indices(array, NULL, elements, count);
        for (int channel = 0; channel < 4; channel++) {
            const struct pixel_map *map = &array->transfer->maps[PIXEL_MAP_I_TO_R + channel];
            for (int i = 0; i < count; i++)
                planes[channel][i] = map->values[elements->bits[i] & (map->size - 1)];
        }
    } else {
        split_components(array, elements, count, planes);
        if (array->transfer)
            KERNEL(pixel_transfer_colors)(array->transfer, planes, count);
    }
}

static void unpack_colors(const struct pixel_array *array, const uint8_t *row, size_t first, int count,
                          uint32_t *words)
{
    float planes[4][CHUNK];
    KERNEL(pixel_load_colors)(array, row, first, count, planes);
    for (int i = 0; i < count; i++)
        words[i] = quantize(planes[0][i], 255) | quantize(planes[1][i], 255) << 8 |
                   quantize(planes[2][i], 255) << 16 | (uint32_t)quantize(planes[3][i], 255) << 24;
}

ALWAYS_INLINE uint32_t quantize_depth(double value)
{
    value = value * PIPE_MAX_DEPTH + 0.5;
    value = value > 0 ? value : 0;
    return (int32_t)(value < PIPE_MAX_DEPTH ? value : PIPE_MAX_DEPTH);
}

static void make_depths(const struct pixel_array *array, const union elements *elements, int count,
                        uint32_t *restrict words)
{
    const struct pixel_type *type = array->type;
    double scale = array->transfer ? array->transfer->transfer.depth_scale : 1;
    double bias = array->transfer ? array->transfer->transfer.depth_bias : 0;
    double step = scale / type_range(type);
    if (type->is_float) {
        for (int i = 0; i < count; i++)
            words[i] = quantize_depth(elements->floats[i] * scale + bias);
    } else if (type->fields) {
        for (int i = 0; i < count; i++)
            words[i] = quantize_depth((int32_t)(elements->bits[i] >> 8) * (scale / PIPE_MAX_DEPTH) + bias);
    } else if (type->is_signed) {
        for (int i = 0; i < count; i++)
            words[i] = quantize_depth((2.0 * elements->integers[i] + 1) * step + bias);
    } else if (!array->transfer && type->size == 4) {
        /* The depth is (bits - bits / 0x01010101) / 256, rounded. The quotient is above the top byte just
         * where the first byte that differs from that one is larger. */
#pragma GCC unroll 4
        for (int i = 0; i < count; i++) {
            uint32_t bits = elements->bits[i];
            words[i] = (bits - (bits >> 24) + (bits << 8 <= bits) + 127) >> 8;
        }
    } else {
        for (int i = 0; i < count; i++)
            words[i] = quantize_depth(elements->bits[i] * step + bias);
    }
}

static void make_float_depths(const struct pixel_array *array, union elements *elements, int count,
                              float *restrict depths)
{
    const struct pixel_type *type = array->type;
    float scale = array->transfer ? array->transfer->transfer.depth_scale : 1;
    float bias = array->transfer ? array->transfer->transfer.depth_bias : 0;
    for (int i = 0; type->fields && i < count; i++)
        elements->floats[i] = (float)(int32_t)(elements->bits[i] >> 8) / PIPE_MAX_DEPTH;
    if (!type->fields)
        normalize_elements(type, elements, count);
    for (int i = 0; i < count; i++)
        depths[i] = saturate(elements->floats[i] * scale + bias);
}

static void make_stencils(const struct pixel_array *array, union elements *elements, int count,
                          uint32_t *restrict words)
{
    if (array->type->fields)
        for (int i = 0; i < count; i++)
            elements->bits[i] &= 0xff;
    make_indices(array, array->transfer ? stencil_map(array->transfer) : NULL, elements, count);
    for (int i = 0; i < count; i++)
        words[i] = elements->bits[i] & 0xff;
}

NEVER_INLINE void unpack_general(const struct pixel_array *array, enum pixel_kind kind, const uint8_t *row,
                                 int total, uint32_t *words)
{
    for (int first = 0; first < total; first += CHUNK, words += CHUNK) {
        int count = MIN(total - first, CHUNK);
        if (kind == PIXEL_DEPTH && row_is_elements(array, row)) {
            make_depths(array, (const union elements *)(row + first * sizeof *words), count, words);
            continue;
        }
        if (kind == PIXEL_COLOR) {
            unpack_colors(array, row, first, count, words);
            continue;
        }
        union elements elements;
        load_elements(array, row, first, count, elements.bits);
        if (kind == PIXEL_FLOAT_DEPTH) {
            make_float_depths(array, &elements, count, (float *)words);
        } else if (kind == PIXEL_DEPTH) {
            make_depths(array, &elements, count, words);
        } else if (kind == PIXEL_STENCIL) {
            make_stencils(array, &elements, count, words);
        } else {
            const struct pixel_state *state = array->transfer;
            make_indices(array, state->transfer.map_color ? &state->maps[PIXEL_MAP_I_TO_I] : NULL, &elements,
                         count);
            memcpy(words, elements.bits, count * sizeof *words);
        }
    }
}

NEVER_INLINE void unpack_two_words(const struct pixel_array *array, enum pixel_kind kind, const uint8_t *row,
                                   int total, uint32_t *words)
{
    const struct pixel_array one = one_of_two_words(array, kind == PIXEL_STENCIL);
    const unaligned_32 *from = (const unaligned_32 *)row + (kind == PIXEL_STENCIL);
    for (ptrdiff_t first = 0; first < total; first += CHUNK) {
        const int count = (int)MIN(total - first, CHUNK);
        uint32_t picked[CHUNK];
        for (ptrdiff_t i = 0; i < count; i++)
            picked[i] = from[2 * (first + i)];
        unpack_general(&one, kind, (const uint8_t *)picked, count, words + first);
    }
}

void KERNEL(pixel_unpack)(const struct pixel_array *array, enum pixel_kind kind, const uint8_t *row,
                          int count, uint32_t *words)
{
    if (kind == PIXEL_MASK)
        load_bits(array, row, 0, count, words);
    else if (array->shortcut)
        unpack_shortcut(array, row, count, words);
    else if (has_two_words(array))
        unpack_two_words(array, kind, row, count, words);
    else
        unpack_general(array, kind, row, count, words);
}
