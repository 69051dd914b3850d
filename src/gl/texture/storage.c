/* The storage of images, and words out of it. */
#include "gl/context.h"
#include "gl/texture/object.h"

#include <stdlib.h>

void texture_image_release(struct texture_image *image)
{
    for (int plane = 0; plane < PIXEL_PLANE_COUNT; plane++)
        ref_drop(image->planes[plane]);
    free(image->indices);
    *image = (struct texture_image){0};
}

bool texture_image_allocate(struct gl_context *context, struct texture_image *image,
                            const struct texture_image *shape, int samples)
{
    struct texture_image fresh = {.format = shape->format, .size = shape->size, .border = shape->border};
    GLenum base = shape->format->base;
    const enum pipe_format storage =
        shape->border ? pipe_format_expanded(shape->format->storage) : shape->format->storage;
    size_t texels = box_texels(&shape->size);
    bool ready = texels <= PIPE_MAX_IMAGE_TEXELS;
    FOR_EACH_BIT (plane, texels ? pixel_kind_planes(base_format_kind(base)) : 0) {
        struct pipe_image_desc desc = {plane == PIXEL_STENCIL ? PIPE_FORMAT_S8 : storage, shape->size.width,
                                       shape->size.height, shape->size.depth, samples};
        ready = ready && (fresh.planes[plane] = pipe_image_create(context->screen, &desc));
    }
    if (ready && texels && shape->format->index_bits)
        ready = (fresh.indices = calloc(texels, sizeof *fresh.indices));
    if (!ready) {
        texture_image_release(&fresh);
        gl_error_memory(context);
        return false;
    }
    texture_image_release(image);
    *image = fresh;
    return true;
}

bool texture_define_image(struct gl_context *context, struct gl_texture *texture, struct texture_image *image,
                          const struct texture_image *shape)
{
    if (texture_same_shape(image, shape))
        return true;
    texture_change(context, texture);
    if (context->framebuffer.draw)
        context->dirty |= DIRTY_FRAMEBUFFER;
    return texture_image_allocate(context, image, shape, 1);
}

GLenum texture_base_format(const struct gl_texture *texture, const struct texture_image *image)
{
    if (!image->format->index_bits)
        return image->format->base;
    return texture->palette.format ? texture->palette.format->base : GL_RGBA;
}

void texture_read_words(struct gl_context *context, const struct texture_image *image, enum pixel_kind plane,
                        uint32_t *words)
{
    const struct pipe_box *size = &image->size;
    if (image->indices) {
        for (size_t i = 0; i < box_texels(size); i++)
            words[i] = image->indices[i];
    } else {
        for (int z = 0; z < size->depth; z++, words += (size_t)size->width * size->height)
            pipe_read(context->pipe, (struct pipe_surface){image->planes[plane], z},
                      &(struct pipe_rect){0, 0, size->width, size->height},
                      &(struct pipe_memory){.pixels = words, .stride = size->width * sizeof *words});
    }
}
