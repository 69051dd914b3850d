/* Reading the images of textures back, and what describes them. */
#include "gl/context.h"
#include "gl/pixel/command.h"
#include "gl/pixel/rows.h"
#include "gl/texture/object.h"

#include <stdlib.h>

static const struct texture_image *find_image(struct gl_context *context, GLenum name, int level,
                                              bool allow_proxy, const struct gl_texture **texture)
{
    struct texture_target target = texture_target_find(context, name);
    if (!target.names_image || (target.proxy && !allow_proxy)) {
        gl_error_enum(context, "target", name);
        return NULL;
    }
    if (!texture_check_level(context, target.kind, level) ||
        !(*texture = texture_for_target(context, target)))
        return NULL;
    return &(*texture)->images[target.face][level];
}

static void get_indices(struct gl_context *context, const struct texture_image *image,
                        const struct pixel_array *array)
{
    uint32_t *words = malloc(box_texels(&image->size) * sizeof *words);
    if (!words)
        return gl_error_memory(context);
    texture_read_words(context, image, PIXEL_COLOR, words);
    const uint32_t *row = words;
    for (int z = 0; z < image->size.depth; z++)
        for (int y = 0; y < image->size.height; y++, row += image->size.width)
            pixel_rows()->pack(array, PIXEL_INDEX, pixel_array_row(array, y, z), image->size.width, row);
    free(words);
}

void gl_GetTexImage(struct gl_context *context, GLenum target, GLint level, GLenum format, GLenum type,
                    void *pixels)
{
    const struct gl_texture *texture;
    const struct texture_image *image = find_image(context, target, level, false, &texture);
    struct pixel_array array;
    if (!image || !pixel_array_check(context, &array, format, type))
        return;
    enum pixel_kind kind = array.format->kind;
    if (kind == PIXEL_STENCIL || (kind == PIXEL_INDEX && !(image->format && image->format->index_bits)))
        return gl_error_enum(context, "format for this texture", format);
    if (!image->format)
        return;
    if (pixel_kind_planes(kind) & ~pixel_kind_planes(base_format_kind(image->format->base)))
        return gl_error(context, GL_INVALID_OPERATION, "the texture has no pixels of the format 0x%04x",
                        format);
    if (!pixel_destination(context, texture_dimensions(texture->kind), &image->size, pixels, &array) ||
        !array.pixels)
        return;
    if (kind == PIXEL_INDEX)
        return get_indices(context, image, &array);

    array.unclamped = true;
    struct pixel_expansion expansion = pixel_expansion_from_texel(texture_base_format(texture, image));
    struct pipe_rect whole = {0, 0, image->size.width, image->size.height};
    FOR_EACH_BIT (plane, pixel_kind_planes(kind)) {
        for (int z = 0; z < image->size.depth; z++) {
            struct pipe_surface surface = {image->planes[plane], z};
            if (!pixel_array_is_packed_as(&array, surface.image->desc.format) ||
                !pipe_read_packed(context->pipe, surface, pixel_array_row(&array, 0, z), array.row_stride))
                pixel_read_surface(context, surface, &whole, plane, expansion, &array, z);
        }
    }
}

/* Returns false, after raising the error, if the image is not compressed. */
static bool find_compressed_size(struct gl_context *context, const struct texture_image *image, size_t *size)
{
    if (!image->format || !internal_format_is_s3tc(image->format)) {
        gl_error(context, GL_INVALID_OPERATION, "the image is not compressed");
        return false;
    }
    *size = pipe_format_size(image->format->storage, image->size.width, image->size.height);
    return true;
}

void gl_GetCompressedTexImage(struct gl_context *context, GLenum target, GLint level, void *pixels)
{
    const struct gl_texture *texture;
    const struct texture_image *image = find_image(context, target, level, false, &texture);
    size_t size;
    uint8_t *bytes;
    if (!image || !find_compressed_size(context, image, &size) ||
        !pixel_destination_bytes(context, pixels, size, 1, &bytes) || !bytes)
        return;
    if (!pipe_read_packed(context->pipe, (struct pipe_surface){image->planes[PIXEL_COLOR], 0}, bytes,
                          pipe_format_size(image->format->storage, image->size.width, 1)))
        memset(bytes, 0, size); /* nothing has been uploaded */
}

void gl_GetTexLevelParameter(struct gl_context *context, GLenum target, GLint level, GLenum name,
                             struct gl_result result)
{
    static const GLenum channel_sizes[] = {
        [CHANNEL_RED] = GL_TEXTURE_RED_SIZE,
        [CHANNEL_GREEN] = GL_TEXTURE_GREEN_SIZE,
        [CHANNEL_BLUE] = GL_TEXTURE_BLUE_SIZE,
        [CHANNEL_ALPHA] = GL_TEXTURE_ALPHA_SIZE,
        [CHANNEL_DEPTH] = GL_TEXTURE_DEPTH_SIZE,
        [CHANNEL_STENCIL] = GL_TEXTURE_STENCIL_SIZE,
        [CHANNEL_LUMINANCE] = GL_TEXTURE_LUMINANCE_SIZE,
        [CHANNEL_INTENSITY] = GL_TEXTURE_INTENSITY_SIZE,
    };
    static const GLenum channel_types[] = {
        [CHANNEL_RED] = GL_TEXTURE_RED_TYPE,
        [CHANNEL_GREEN] = GL_TEXTURE_GREEN_TYPE,
        [CHANNEL_BLUE] = GL_TEXTURE_BLUE_TYPE,
        [CHANNEL_ALPHA] = GL_TEXTURE_ALPHA_TYPE,
        [CHANNEL_DEPTH] = GL_TEXTURE_DEPTH_TYPE,
        [CHANNEL_LUMINANCE] = GL_TEXTURE_LUMINANCE_TYPE,
        [CHANNEL_INTENSITY] = GL_TEXTURE_INTENSITY_TYPE,
    };
    const struct gl_texture *texture;
    const struct texture_image *image = find_image(context, target, level, true, &texture);
    if (!image)
        return;
    const struct internal_format *format = image->format;
    int channel = ENUM_INDEX(channel_sizes, name);
    if (channel >= 0 && format && format->index_bits)
        return gl_return(result, 8 * base_format_has(texture_base_format(texture, image), channel));
    if (channel >= 0)
        return gl_return(result, internal_format_bits(format, channel));
    channel = name && gl_is(context, IN_GL_2_1) ? ENUM_INDEX(channel_types, name) : -1;
    if (channel >= 0)
        return gl_return(result, format && base_format_has(texture_base_format(texture, image), channel)
                                     ? internal_format_type(format)
                                     : GL_NONE);

    size_t size;
    switch (name) {
    case GL_TEXTURE_WIDTH: return gl_return(result, image->size.width);
    case GL_TEXTURE_HEIGHT: return gl_return(result, image->size.height);
    case GL_TEXTURE_DEPTH: return gl_return(result, image->size.depth);
    case GL_TEXTURE_BORDER: return gl_return(result, image->border);
    case GL_TEXTURE_INDEX_SIZE_EXT: return gl_return(result, format ? format->index_bits : 0);
    case GL_TEXTURE_COMPRESSED: return gl_return(result, format && internal_format_is_s3tc(format));
    case GL_TEXTURE_INTERNAL_FORMAT:
        return gl_return(result, !format ? 1 : format->generic_compressed ? format->base : format->name);
    case GL_TEXTURE_COMPRESSED_IMAGE_SIZE:
        if (texture_target_find(context, target).proxy)
            gl_error(context, GL_INVALID_OPERATION, "a proxy has no compressed size");
        else if (find_compressed_size(context, image, &size))
            gl_return(result, (double)size);
        return;
    default: return gl_error_enum(context, "parameter of a texture image", name);
    }
}
