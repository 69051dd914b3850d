/* EXT_paletted_texture. Paletted images are expanded, so a new palette expands them again. */
#include "gl/context.h"
#include "gl/pixel/rows.h"
#include "gl/texture/commands.h"
#include "gl/texture/object.h"

#include <stdlib.h>

enum { MAX_PALETTE_SIZE = 1 << 16 };

static const GLenum imaging_targets[] = {
    GL_COLOR_TABLE,       GL_POST_CONVOLUTION_COLOR_TABLE,       GL_POST_COLOR_MATRIX_COLOR_TABLE,
    GL_PROXY_COLOR_TABLE, GL_PROXY_POST_CONVOLUTION_COLOR_TABLE, GL_PROXY_POST_COLOR_MATRIX_COLOR_TABLE,
};

static struct gl_texture *find_texture(struct gl_context *context, GLenum name, bool allow_proxy)
{
    struct texture_target target = texture_target_find(context, name);
    if (ENUM_INDEX(imaging_targets, name) >= 0 || !gl_is(context, IN_GL_1_5))
        gl_error_imaging(context);
    else if (!(target.names_object || (target.proxy && allow_proxy)) || target.kind == PIPE_TEXTURE_RECT)
        gl_error_enum(context, "target for a palette", name);
    else
        return texture_for_target(context, target);
    return NULL;
}

static bool check_colors(struct gl_context *context, struct pixel_array *array, GLenum format, GLenum type)
{
    if (!pixel_array_check(context, array, format, type))
        return false;
    if (array->format->kind != PIXEL_COLOR)
        gl_error_enum(context, "format for a palette", format);
    return array->format->kind == PIXEL_COLOR;
}

static bool check_new_palette(struct gl_context *context, const struct pixel_command *command, bool proxy,
                              struct texture_palette *palette)
{
    const struct internal_format *format = internal_format_find(context->version, command->internal_format);
    int size = command->box.width;
    if (!format || base_format_kind(format->base) != PIXEL_COLOR || internal_format_is_s3tc(format) ||
        format->generic_compressed || format->srgb || pipe_format_is_float(format->storage)) {
        gl_error_enum(context, "internal format for a palette", command->internal_format);
        return false;
    }
    if (size < 1 || (size & (size - 1))) {
        gl_error(context, GL_INVALID_VALUE, "the size, %d, is not a power of two", size);
        return false;
    }
    if (size > MAX_PALETTE_SIZE && !proxy) {
        gl_error(context, GL_TABLE_TOO_LARGE, "a palette has at most %d entries", MAX_PALETTE_SIZE);
        return false;
    }
    *palette = size > MAX_PALETTE_SIZE ? (struct texture_palette){0}
                                       : (struct texture_palette){.format = format, .size = size};
    return true;
}

void texture_run_palette(struct gl_context *context, const struct pixel_command *command)
{
    struct gl_texture *texture = find_texture(context, command->target, !command->sub_image);
    struct pixel_array array;
    if (!texture || !check_colors(context, &array, command->format, command->type))
        return;
    struct texture_palette palette = texture->palette;
    struct pipe_box part = command->box;
    const struct pipe_box *box = &part;
    bool proxy = texture_target_find(context, command->target).proxy;
    if (command->sub_image && (box->x < 0 || box->width < 0 || box->x > palette.size))
        return gl_error(context, GL_INVALID_VALUE, "there are no %d entries from %d in a palette of %d",
                        box->width, box->x, palette.size);
    if (command->sub_image) /* the extension cuts the count to fit */
        part.width = MIN(part.width, palette.size - part.x);
    if (command->sub_image && box->width == 0)
        return;
    if (!command->sub_image && !check_new_palette(context, command, proxy, &palette))
        return;
    if (proxy) {
        texture->palette = palette;
        return;
    }
    if (!pixel_source(context, command, &array))
        return;

    if (!command->sub_image) {
        palette.texels = calloc(palette.size, sizeof *palette.texels);
        if (!palette.texels)
            return gl_error_memory(context);
        texture_change(context, texture);
        free(texture->palette.texels);
        texture->palette = palette;
    }
    pixel_array_use_transfer(&array, &context->pixel);
    if (array.pixels)
        pixel_unpack_box(context, &array, PIXEL_COLOR, box, PIXEL_UNCHANGED, palette.texels + box->x);
    pixel_rows()->expand(pixel_expansion_to_texel(palette.format->base), palette.texels + box->x, box->width);

    for (int face = 0; face < texture_face_count(texture->kind); face++) {
        for (int level = 0; level < PIPE_MAX_LEVELS; level++) {
            const struct texture_image *image = &texture->images[face][level];
            if (image->indices)
                texture_apply_palette(context, texture, image);
        }
    }
}

void gl_GetColorTable(struct gl_context *context, GLenum target, GLenum format, GLenum type, void *pixels)
{
    const struct gl_texture *texture = find_texture(context, target, false);
    struct pixel_array array;
    if (!texture || !check_colors(context, &array, format, type))
        return;
    const struct texture_palette *palette = &texture->palette;
    const struct pipe_box size = {.width = palette->size, .height = 1, .depth = 1};
    if (!pixel_destination(context, 1, &size, pixels, &array) || !array.pixels)
        return;
    for (int i = 0; i < palette->size; i++) {
        uint32_t texel = palette->texels[i];
        pixel_rows()->expand(pixel_expansion_from_texel(palette->format->base), &texel, 1);
        pixel_rows()->pack(&array, PIXEL_COLOR, array.pixels + (size_t)i * array.pixel_size, 1, &texel);
    }
}

void gl_GetColorTableParameter(struct gl_context *context, GLenum target, GLenum name,
                               struct gl_result result)
{
    static const enum format_channel channels[] = {CHANNEL_RED,   CHANNEL_GREEN,     CHANNEL_BLUE,
                                                   CHANNEL_ALPHA, CHANNEL_LUMINANCE, CHANNEL_INTENSITY};
    const struct gl_texture *texture = find_texture(context, target, true);
    if (!texture)
        return;
    const struct internal_format *format = texture->palette.format;
    if (name == GL_COLOR_TABLE_FORMAT)
        gl_return(result, format ? format->name : GL_RGBA);
    else if (name == GL_COLOR_TABLE_WIDTH)
        gl_return(result, texture->palette.size);
    else if (name >= GL_COLOR_TABLE_RED_SIZE && name <= GL_COLOR_TABLE_INTENSITY_SIZE)
        gl_return(result,
                  format ? 8 * base_format_has(format->base, channels[name - GL_COLOR_TABLE_RED_SIZE]) : 0);
    else
        gl_error_enum(context, "parameter of a palette", name);
}
