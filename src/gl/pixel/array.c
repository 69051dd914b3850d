#include "gl/pixel/array.h"

#include "util/macros.h"

#include <GL/glext.h>
#include <assert.h>

enum { IN_GL_2_1_AND_ES = IN_GL_2_1 | IN_ES };

static const struct pixel_format formats[] = {
    {GL_RGBA, IN_ALL, PIXEL_COLOR, 4, {0, 1, 2, 3}},
    {GL_BGRA, IN_ALL, PIXEL_COLOR, 4, {2, 1, 0, 3}},
    {GL_RGB, IN_ALL, PIXEL_COLOR, 3, {0, 1, 2}},
    {GL_COLOR_INDEX, IN_GL, PIXEL_INDEX, 1, {0}},
    {GL_DEPTH_COMPONENT, IN_ALL, PIXEL_DEPTH, 1, {0}},
    {GL_BGR, IN_GL, PIXEL_COLOR, 3, {2, 1, 0}},
    {GL_ALPHA, IN_ALL, PIXEL_COLOR, 1, {3}},
    {GL_LUMINANCE, IN_ALL, PIXEL_COLOR, 1, {PIXEL_LUMINANCE}},
    {GL_LUMINANCE_ALPHA, IN_ALL, PIXEL_COLOR, 2, {PIXEL_LUMINANCE, 3}},
    {GL_ABGR_EXT, IN_GL, PIXEL_COLOR, 4, {3, 2, 1, 0}},
    {GL_RED, IN_ALL, PIXEL_COLOR, 1, {0}},
    {GL_RG, IN_GL_2_1_AND_ES, PIXEL_COLOR, 2, {0, 1}},
    {GL_GREEN, IN_GL, PIXEL_COLOR, 1, {1}},
    {GL_BLUE, IN_GL, PIXEL_COLOR, 1, {2}},
    {GL_STENCIL_INDEX, IN_GL, PIXEL_STENCIL, 1, {0}},
    {GL_DEPTH_STENCIL, IN_GL_1_5 | IN_ES, PIXEL_DEPTH_STENCIL, 2, {0}},
};

static const struct pixel_type types[] = {
    {GL_UNSIGNED_BYTE, IN_ALL, .size = 1},
    {GL_BITMAP, IN_GL, .size = 0},
    {GL_FLOAT, IN_ALL, 4, .is_float = true},
    {GL_BYTE, IN_GL, 1, .is_signed = true},
    {GL_UNSIGNED_SHORT, IN_ALL, .size = 2},
    {GL_SHORT, IN_GL, 2, .is_signed = true},
    {GL_UNSIGNED_INT, IN_ALL, .size = 4},
    {GL_INT, IN_GL, 4, .is_signed = true},
    {GL_HALF_FLOAT, IN_GL_2_1_AND_ES, 2, .is_float = true},
    {GL_HALF_FLOAT_OES, IN_ES, 2, .is_float = true},
    {GL_UNSIGNED_BYTE_3_3_2, IN_GL, 1, 3, {3, 3, 2}, .shifts = {5, 2, 0}},
    {GL_UNSIGNED_BYTE_2_3_3_REV, IN_GL, 1, 3, {3, 3, 2}, .shifts = {0, 3, 6}},
    {GL_UNSIGNED_SHORT_5_6_5, IN_ALL, 2, 3, {5, 6, 5}, .shifts = {11, 5, 0}},
    {GL_UNSIGNED_SHORT_5_6_5_REV, IN_GL, 2, 3, {5, 6, 5}, .shifts = {0, 5, 11}},
    {GL_UNSIGNED_SHORT_4_4_4_4, IN_ALL, 2, 4, {4, 4, 4, 4}, .shifts = {12, 8, 4, 0}},
    {GL_UNSIGNED_SHORT_4_4_4_4_REV, IN_ALL, 2, 4, {4, 4, 4, 4}, .shifts = {0, 4, 8, 12}},
    {GL_UNSIGNED_SHORT_5_5_5_1, IN_ALL, 2, 4, {5, 5, 5, 1}, .shifts = {11, 6, 1, 0}},
    {GL_UNSIGNED_SHORT_1_5_5_5_REV, IN_ALL, 2, 4, {5, 5, 5, 1}, .shifts = {0, 5, 10, 15}},
    {GL_UNSIGNED_INT_8_8_8_8, IN_GL, 4, 4, {8, 8, 8, 8}, .shifts = {24, 16, 8, 0}},
    {GL_UNSIGNED_INT_8_8_8_8_REV, IN_GL, 4, 4, {8, 8, 8, 8}, .shifts = {0, 8, 16, 24}},
    {GL_UNSIGNED_INT_10_10_10_2, IN_GL, 4, 4, {10, 10, 10, 2}, .shifts = {22, 12, 2, 0}},
    {GL_UNSIGNED_INT_2_10_10_10_REV, IN_GL, 4, 4, {10, 10, 10, 2}, .shifts = {0, 10, 20, 30}},
    {GL_UNSIGNED_INT_24_8, IN_GL_1_5 | IN_ES, 4, 2, {24, 8}, .shifts = {8, 0}},
    {GL_FLOAT_32_UNSIGNED_INT_24_8_REV, IN_GL_2_1, .size = 4}, /* two elements for each pixel */
};

static enum pixel_shortcut find_shortcut(GLenum format, GLenum type)
{
    if (type == GL_UNSIGNED_BYTE || type == GL_UNSIGNED_INT_8_8_8_8_REV) {
        switch (format) {
        case GL_RGBA: return SHORTCUT_RGBA;
        case GL_BGRA: return SHORTCUT_BGRA;
        case GL_RGB: return SHORTCUT_RGB;
        case GL_BGR: return SHORTCUT_BGR;
        case GL_ABGR_EXT: return SHORTCUT_ABGR;
        case GL_LUMINANCE: return SHORTCUT_LUMINANCE;
        case GL_LUMINANCE_ALPHA: return SHORTCUT_LUMINANCE_ALPHA;
        case GL_ALPHA: return SHORTCUT_ALPHA;
        default: return SHORTCUT_NONE;
        }
    }
    if (type == GL_UNSIGNED_INT_8_8_8_8)
        return format == GL_RGBA ? SHORTCUT_ABGR : format == GL_BGRA ? SHORTCUT_ARGB : SHORTCUT_RGBA;
    return SHORTCUT_NONE;
}

static void describe(struct pixel_array *array, unsigned versions, GLenum format, GLenum type)
{
    *array = (struct pixel_array){.shortcut = find_shortcut(format, type)};
    for (size_t i = 0; i < ARRAY_COUNT(formats) && !array->format; i++)
        if (formats[i].name == format && formats[i].versions & versions)
            array->format = &formats[i];
    for (size_t i = 0; i < ARRAY_COUNT(types) && !array->type; i++)
        if (types[i].name == type && types[i].versions & versions)
            array->type = &types[i];
    if (!array->format || !array->type)
        return;
    array->pixel_size = array->type->size * (array->type->fields ? 1 : array->format->count);
    if (array->type->fields && array->type->size == 2)
        array->shortcut = SHORTCUT_SHORTS;
}

GLenum pixel_array_init(struct pixel_array *array, unsigned versions, GLenum format, GLenum type)
{
    describe(array, versions, format, type);
    if (!array->type)
        return GL_INVALID_ENUM;
    if (!array->format)
        return array->type->fields ? GL_INVALID_OPERATION : GL_INVALID_ENUM;
    enum pixel_kind kind = array->format->kind;
    bool has_stencil = type == GL_UNSIGNED_INT_24_8 || type == GL_FLOAT_32_UNSIGNED_INT_24_8_REV;
    if (type == GL_BITMAP && kind != PIXEL_INDEX && kind != PIXEL_STENCIL)
        return GL_INVALID_ENUM;
    if (kind == PIXEL_DEPTH_STENCIL)
        return has_stencil ? GL_NO_ERROR : GL_INVALID_ENUM;
    if (has_stencil ||
        (array->type->fields && (array->type->fields != array->format->count || format == GL_BGR)))
        return GL_INVALID_OPERATION;
    return GL_NO_ERROR;
}

bool pixel_array_place(struct pixel_array *array, const struct pixel_store *store, int dimensions,
                       const struct pipe_box *size, size_t *start, size_t *end)
{
    typedef unsigned __int128 wide;
    size_t row_length = store->row_length > 0 ? store->row_length : size->width;
    size_t first = store->skip_pixels, last = first + size->width;
    size_t row_bytes = array->pixel_size ? row_length * array->pixel_size : DIVIDE_UP(row_length, 8);
    array->row_stride = (row_bytes + store->alignment - 1) & -(size_t)store->alignment;
    array->first_bit = array->pixel_size ? 0 : first % 8;
    array->lsb_first = store->lsb_first;
    array->swap_bytes = store->swap_bytes && array->type->size > 1;
    if (array->swap_bytes)
        array->shortcut = SHORTCUT_NONE;

    bool volume = dimensions == 3;
    wide image_stride =
        (wide)array->row_stride * (volume && store->image_height > 0 ? store->image_height : size->height);
    wide first_row =
        (wide)array->row_stride * store->skip_rows + image_stride * (volume ? store->skip_images : 0);
    wide from = first_row + (array->pixel_size ? first * array->pixel_size : first / 8), to = from;
    if (size->width > 0 && size->height > 0 && size->depth > 0)
        to = first_row + image_stride * (size->depth - 1) + (wide)array->row_stride * (size->height - 1) +
             (array->pixel_size ? last * array->pixel_size : DIVIDE_UP(last, 8));
    array->image_stride = image_stride;
    *start = from;
    *end = to;
    return to <= PTRDIFF_MAX / 2;
}

struct pixel_array pixel_array_tight(GLenum format, GLenum type, void *pixels, int width, int height)
{
    struct pixel_array array;
    describe(&array, IN_ALL, format, type);
    assert(array.format && array.type);
    array.pixels = pixels;
    array.unclamped = true;
    array.row_stride = (size_t)width * array.pixel_size;
    array.image_stride = array.row_stride * height;
    return array;
}

static GLenum packed_format_name(enum pipe_format format)
{
    switch (format) {
    case PIPE_FORMAT_L8:
    case PIPE_FORMAT_I8: return GL_LUMINANCE;
    case PIPE_FORMAT_A8: return GL_ALPHA;
    case PIPE_FORMAT_LA8: return GL_LUMINANCE_ALPHA;
    case PIPE_FORMAT_R8: return GL_RED;
    case PIPE_FORMAT_RG8: return GL_RG;
    default: return GL_NONE;
    }
}

struct pixel_array pixel_array_of_texels(enum pipe_format format)
{
    static const GLenum names[] = {[PIPE_UNORM8] = GL_UNSIGNED_BYTE,
                                   [PIPE_UNORM16] = GL_UNSIGNED_SHORT,
                                   [PIPE_FLOAT16] = GL_HALF_FLOAT,
                                   [PIPE_FLOAT32] = GL_FLOAT};
    const struct pipe_format_info *info = pipe_format_info(format);
    int channels = info->words * (info->type == PIPE_UNORM8 ? 4 : info->type == PIPE_FLOAT32 ? 1 : 2);
    GLenum name = packed_format_name(format) ?: channels == 4 ? GL_RGBA : channels == 2 ? GL_RG : GL_RED;
    return pixel_array_tight(name, names[info->type], NULL, 0, 0);
}

bool pixel_array_is_packed_as(const struct pixel_array *array, enum pipe_format format)
{
    return array->type->name == GL_UNSIGNED_BYTE && !array->transfer &&
           array->format->name == packed_format_name(format);
}

bool pixel_transfer_changes(const struct pixel_state *state, enum pixel_kind kind)
{
    const struct pixel_transfer *transfer = &state->transfer;
    bool depth = transfer->depth_scale != 1 || transfer->depth_bias != 0;
    bool stencil = transfer->index_shift || transfer->index_offset || transfer->map_stencil;
    bool color = transfer->map_color;
    for (int i = 0; i < 4; i++)
        color |= transfer->scale[i] != 1 || transfer->bias[i] != 0;

    switch (kind) {
    case PIXEL_COLOR: return color;
    case PIXEL_DEPTH: return depth;
    case PIXEL_STENCIL: return stencil;
    case PIXEL_DEPTH_STENCIL: return depth || stencil;
    default: return true; /* colour indices always go through maps */
    }
}

void pixel_array_use_transfer(struct pixel_array *array, const struct pixel_state *state)
{
    if (!pixel_transfer_changes(state, array->format->kind))
        return;
    array->transfer = state;
    array->shortcut = SHORTCUT_NONE;
}

void pixel_array_skip(struct pixel_array *array, size_t x, size_t y)
{
    array->pixels += y * array->row_stride + x * array->pixel_size;
    if (!array->pixel_size)
        array->first_bit += x;
}

#define RED_BITS 0x000000ffu
#define RG_BITS 0x0000ffffu
#define RGB_BITS 0x00ffffffu
#define ALPHA_BITS 0xff000000u

struct pixel_expansion pixel_expansion_to_texel(GLenum base_format)
{
    switch (base_format) {
    case GL_ALPHA: return (struct pixel_expansion){.keep = ALPHA_BITS};
    case GL_LUMINANCE: return (struct pixel_expansion){.spread = 0x010101, .set = ALPHA_BITS};
    case GL_LUMINANCE_ALPHA: return (struct pixel_expansion){.keep = ALPHA_BITS, .spread = 0x010101};
    case GL_INTENSITY: return (struct pixel_expansion){.spread = 0x01010101};
    case GL_RED: return (struct pixel_expansion){.keep = RED_BITS, .set = ALPHA_BITS};
    case GL_RG: return (struct pixel_expansion){.keep = RG_BITS, .set = ALPHA_BITS};
    case GL_RGB: return (struct pixel_expansion){.keep = RGB_BITS, .set = ALPHA_BITS};
    default: return PIXEL_UNCHANGED;
    }
}

struct pixel_expansion pixel_expansion_for_upload(const struct pixel_array *array, GLenum base_format)
{
    GLenum given = array->format->name == GL_BGR ? GL_RGB : array->format->name;
    return given == base_format && !array->transfer ? PIXEL_UNCHANGED : pixel_expansion_to_texel(base_format);
}

struct pixel_expansion pixel_expansion_from_texel(GLenum base_format)
{
    switch (base_format) {
    case GL_ALPHA: return (struct pixel_expansion){.keep = ALPHA_BITS};
    case GL_LUMINANCE:
    case GL_INTENSITY: return (struct pixel_expansion){.keep = RED_BITS, .set = ALPHA_BITS};
    case GL_LUMINANCE_ALPHA: return (struct pixel_expansion){.keep = RED_BITS | ALPHA_BITS};
    default: return PIXEL_UNCHANGED;
    }
}

const enum pipe_swizzle *pixel_expansion_swizzle(struct pixel_expansion expansion,
                                                 enum pipe_swizzle swizzle[4])
{
    for (int i = 0; i < 4; i++) {
        uint32_t bit = 1u << 8 * i;
        swizzle[i] = expansion.keep & bit     ? (enum pipe_swizzle)i
                     : expansion.spread & bit ? PIPE_RED
                     : expansion.set & bit    ? PIPE_ONE
                                              : PIPE_ZERO;
    }
    return pixel_expansion_changes(expansion) ? swizzle : NULL;
}
