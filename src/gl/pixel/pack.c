/* From words to the program's pixels. */
#include "gl/pixel/kernels.h"

static void store_bits(const struct pixel_array *array, uint8_t *row, size_t first, int count,
                       const uint32_t *bits)
{
    for (int i = 0; i < count; i++) {
        size_t bit = array->first_bit + first + i;
        int shift = bit_in_byte(array, bit);
        row[bit / 8] = (row[bit / 8] & ~(1 << shift)) | (bits[i] & 1) << shift;
    }
}

/* Of 32-bit elements, the bits in `kept` stay as they are in memory. */
static void store_elements(const struct pixel_array *array, uint8_t *row, size_t first, int count,
                           uint32_t *restrict bits, uint32_t kept)
{
    int size = array->type->size;
    if (!size) {
        store_bits(array, row, first, count, bits);
        return;
    }
    uint8_t *restrict bytes = row + first * array->pixel_size;
    count *= array->pixel_size / size;
    if (array->type->is_float && size == 2)
        for (int i = 0; i < count; i++)
            bits[i] = float_to_half((union float_bits){.bits = (int32_t)bits[i]}.value);
    if (array->swap_bytes) {
        kept = __builtin_bswap32(kept);
        for (int i = 0; i < count; i++)
            bits[i] = __builtin_bswap32(bits[i]) >> (32 - 8 * size);
    }

    if (size == 1) {
        for (int i = 0; i < count; i++)
            bytes[i] = bits[i];
    } else if (size == 2) {
        for (int i = 0; i < count; i++)
            ((unaligned_16 *)bytes)[i] = bits[i];
    } else if (kept) {
        for (int i = 0; i < count; i++)
            ((unaligned_32 *)bytes)[i] = (((unaligned_32 *)bytes)[i] & kept) | bits[i];
    } else {
        memcpy(bytes, bits, count * sizeof *bits);
    }
}

/* For a value in [0, 1]. A signed element is (range * value - 1) / 2, rounded. */
ALWAYS_INLINE uint32_t to_integer(double value, double range, bool is_signed)
{
    double scaled = is_signed ? value * range * 0.5 : value * range + 0.5;
    /* Only conversions to signed integers have vector instructions. */
    return (uint32_t)(int32_t)(__builtin_floor(scaled) - 0x1p31) ^ 0x80000000u;
}

static void denormalize_elements(const struct pixel_array *array, union elements *elements, int count)
{
    const struct pixel_type *type = array->type;
    double range = type_range(type);
    if (type->is_float) {
        for (int i = 0, clamped = array->unclamped ? 0 : count; i < clamped; i++)
            elements->floats[i] = saturate(elements->floats[i]);
    } else if (type->size < 4 && !type->is_signed) {
        for (int i = 0; i < count; i++)
            elements->bits[i] = quantize(elements->floats[i], (float)range);
    } else {
        bool is_signed = type->is_signed;
        for (int i = 0; i < count; i++)
            elements->bits[i] = to_integer(saturate(elements->floats[i]), range, is_signed);
    }
}

ALWAYS_INLINE void interleave(int components, const float *const planes[4], int count, float *restrict to)
{
    for (ptrdiff_t i = 0; i < count; i++)
        for (int component = 0; component < components; component++)
            to[i * components + component] = planes[component][i];
}

static void make_color_elements(const struct pixel_array *array, float planes[4][CHUNK], int count,
                                union elements *elements)
{
    if (array->transfer)
        KERNEL(pixel_transfer_colors)(array->transfer, planes, count);

    const struct pixel_format *format = array->format;
    if (format->channels[0] == PIXEL_LUMINANCE && array->sum_luminance)
        for (int i = 0; i < count; i++)
            planes[0][i] += planes[1][i] + planes[2][i];
    const float *ordered[4];
    for (int component = 0; component < 4; component++)
        ordered[component] = planes[format->channels[component] % PIXEL_LUMINANCE];

    const struct pixel_type *type = array->type;
    if (type->fields) {
        memset(elements->bits, 0, count * sizeof *elements->bits);
        for (int field = 0; field < type->fields; field++) {
            float maximum = (float)((1 << type->bits[field]) - 1);
            int shift = type->shifts[field];
            for (int i = 0; i < count; i++)
                elements->bits[i] |= (uint32_t)quantize(ordered[field][i], maximum) << shift;
        }
        return;
    }
    switch (format->count) {
    case 1: interleave(1, ordered, count, elements->floats); break;
    case 2: interleave(2, ordered, count, elements->floats); break;
    case 3: interleave(3, ordered, count, elements->floats); break;
    default: interleave(4, ordered, count, elements->floats); break;
    }
    denormalize_elements(array, elements, count * format->count);
}

void KERNEL(pixel_store_floats)(const struct pixel_array *array, uint8_t *row, size_t first, int count,
                                union elements *elements)
{
    denormalize_elements(array, elements, count * array->format->count);
    store_elements(array, row, first, count, elements->bits, 0);
}

void KERNEL(pixel_store_colors)(const struct pixel_array *array, uint8_t *row, size_t first, int count,
                                float planes[4][CHUNK])
{
    union elements elements;
    make_color_elements(array, planes, count, &elements);
    store_elements(array, row, first, count, elements.bits, 0);
}

static void pack_colors(const struct pixel_array *array, uint8_t *row, size_t first, int count,
                        const uint32_t *words)
{
    float planes[4][CHUNK];
    for (int channel = 0; channel < 4; channel++)
        for (int i = 0; i < count; i++)
            planes[channel][i] = (float)(int32_t)(words[i] >> 8 * channel & 0xff) / 255;
    KERNEL(pixel_store_colors)(array, row, first, count, planes);
}

/* From Z24 words, for the usual types. Returns false for the others. */
static bool make_plain_depth_elements(const struct pixel_array *array, const uint32_t *restrict words,
                                      int count, union elements *restrict elements)
{
    const struct pixel_type *type = array->type;
    if (array->transfer || type->is_signed)
        return false;
    if (type->is_float) {
        for (int i = 0; i < count; i++)
            elements->floats[i] = (float)(int32_t)words[i] / PIPE_MAX_DEPTH;
    } else if (type->size == 4) {
        uint32_t low_bits = type->fields ? 0 : 0xff;
        for (int i = 0; i < count; i++)
            elements->bits[i] = words[i] << 8 | (words[i] >> 16 & low_bits);
    } else {
        double factor = type_range(type) / PIPE_MAX_DEPTH;
        for (int i = 0; i < count; i++)
            elements->integers[i] = (int32_t)((int32_t)words[i] * factor + 0.5); /* NOLINT: never negative */
    }
    return true;
}

static void make_depth_elements(const struct pixel_array *array, bool from_floats,
                                const uint32_t *restrict words, int count, union elements *restrict elements)
{
    const struct pixel_type *type = array->type;
    if (from_floats && type->is_float && !array->transfer) {
        memcpy(elements, words, count * sizeof *words);
        return;
    }
    if (!from_floats && make_plain_depth_elements(array, words, count, elements))
        return;

    double step =
        (array->transfer ? array->transfer->transfer.depth_scale : 1.0) / (from_floats ? 1 : PIPE_MAX_DEPTH);
    double bias = array->transfer ? array->transfer->transfer.depth_bias : 0;
    double depths[CHUNK];
    for (int i = 0; i < count; i++) {
        double depth = (from_floats ? (double)((const float *)words)[i] : (int32_t)words[i]) * step + bias;
        depths[i] = CLAMP(depth, 0, 1);
    }
    if (type->is_float) {
        for (int i = 0; i < count; i++)
            elements->floats[i] = (float)depths[i];
        return;
    }
    double range = type->fields ? PIPE_MAX_DEPTH : type_range(type);
    bool is_signed = type->is_signed;
    int shift = type->shifts[0];
    for (int i = 0; i < count; i++)
        elements->bits[i] = to_integer(depths[i], range, is_signed) << shift;
}

static void make_index_elements(const struct pixel_array *array, const uint32_t *words, int count,
                                union elements *elements)
{
    const struct pixel_type *type = array->type;
    memcpy(elements->bits, words, count * sizeof *words);
    if (array->transfer)
        KERNEL(pixel_transfer_indices)(array->transfer, stencil_map(array->transfer), elements->bits, count);
    if (type->is_float) {
        for (int i = 0; i < count; i++)
            elements->floats[i] = (float)elements->integers[i];
    } else if (type->fields || type->is_signed) {
        uint32_t mask = type->fields ? 0xff : UINT32_MAX >> (33 - 8 * type->size);
        for (int i = 0; i < count; i++)
            elements->bits[i] &= mask;
    }
}

ALWAYS_INLINE void pick_bytes(const struct pixel_format *format, int components,
                              const uint32_t *restrict words, int count, uint8_t *restrict bytes)
{
    int shifts[4];
    for (int component = 0; component < components; component++)
        shifts[component] = 8 * (format->channels[component] % PIXEL_LUMINANCE);
    for (ptrdiff_t i = 0; i < count; i++) {
        uint32_t picked = 0;
        for (int component = 0; component < components; component++)
            picked |= (words[i] >> shifts[component] & 0xff) << 8 * component;
        /* Three components spill into the next pixel, which is why `bytes` is not the program's memory. */
        if (components > 2)
            *(unaligned_32 *)&bytes[i * components] = picked;
        else if (components == 2)
            ((unaligned_16 *)bytes)[i] = picked;
        else
            bytes[i] = picked;
    }
}

/* Unsigned bytes and floats that need no more than picking out. Returns false for other arrays. */
static bool pack_plain_colors(const struct pixel_array *array, uint8_t *restrict to, int count,
                              const uint32_t *restrict words)
{
    typedef float unaligned_float __attribute__((aligned(1)));
    const struct pixel_format *format = array->format;
    GLenum type = array->type->name;
    if (array->transfer || array->swap_bytes ||
        (format->channels[0] == PIXEL_LUMINANCE && array->sum_luminance) ||
        (type != GL_FLOAT && type != GL_UNSIGNED_BYTE && type != GL_UNSIGNED_INT_8_8_8_8))
        return false;

    uint8_t bytes[CHUNK * 4];
    switch (format->count) {
    case 1: pick_bytes(format, 1, words, count, bytes); break;
    case 2: pick_bytes(format, 2, words, count, bytes); break;
    case 3: pick_bytes(format, 3, words, count, bytes); break;
    default: pick_bytes(format, 4, words, count, bytes); break;
    }
    if (type == GL_FLOAT) {
        for (int i = 0; i < count * format->count; i++)
            ((unaligned_float *)to)[i] = (float)bytes[i] / 255;
    } else if (type == GL_UNSIGNED_BYTE) {
        memcpy(to, bytes, (size_t)count * format->count);
    } else {
        for (int i = 0; i < count; i++)
            ((unaligned_32 *)to)[i] = __builtin_bswap32(((const unaligned_32 *)bytes)[i]);
    }
    return true;
}

static void pack_chunk(const struct pixel_array *array, enum pixel_kind kind, uint8_t *row, size_t first,
                       int count, const uint32_t *words)
{
    if (kind == PIXEL_COLOR) {
        if (!pack_plain_colors(array, row + first * array->pixel_size, count, words))
            pack_colors(array, row, first, count, words);
        return;
    }
    const bool is_depth = kind == PIXEL_DEPTH || kind == PIXEL_FLOAT_DEPTH;
    const uint32_t kept = array->format->kind != PIXEL_DEPTH_STENCIL ? 0 : is_depth ? 0xff : 0xffffff00;
    if (is_depth && !kept && row_is_elements(array, row)) {
        make_depth_elements(array, kind == PIXEL_FLOAT_DEPTH, words, count,
                            (union elements *)(row + first * sizeof *words));
        return;
    }
    union elements elements;
    if (is_depth)
        make_depth_elements(array, kind == PIXEL_FLOAT_DEPTH, words, count, &elements);
    else
        make_index_elements(array, words, count, &elements);
    store_elements(array, row, first, count, elements.bits, kept);
}

static void pack_two_words(const struct pixel_array *array, enum pixel_kind kind, uint8_t *row, size_t first,
                           int count, const uint32_t *words)
{
    const struct pixel_array one = one_of_two_words(array, kind == PIXEL_STENCIL);
    unaligned_32 *to = (unaligned_32 *)row + 2 * first + (kind == PIXEL_STENCIL);
    uint32_t packed[CHUNK] = {0};
    pack_chunk(&one, kind, (uint8_t *)packed, 0, count, words);
    for (ptrdiff_t i = 0; i < count; i++)
        to[2 * i] = packed[i];
}

void KERNEL(pixel_pack)(const struct pixel_array *array, enum pixel_kind kind, uint8_t *row, int total,
                        const uint32_t *words)
{
    for (int first = 0; first < total; first += CHUNK)
        (has_two_words(array) ? pack_two_words : pack_chunk)(array, kind, row, first,
                                                             MIN(total - first, CHUNK), words + first);
}
