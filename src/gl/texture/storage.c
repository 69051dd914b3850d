/* The storage of images, and words in and out of it. */
#include "gl/context.h"
#include "gl/texture/object.h"
#include "gl/texture/s3tc.h"

#include <stdlib.h>

static size_t source_size(const struct texture_image *image)
{
    if (image->format->codec)
        return s3tc_size(image->format->codec, image->size.width, image->size.height);
    return image->format->index_bits ? box_texels(&image->size) * sizeof(uint16_t) : 0;
}

void texture_image_release(struct texture_image *image)
{
    for (int plane = 0; plane < PIXEL_PLANE_COUNT; plane++)
        ref_drop(image->planes[plane]);
    free(image->source);
    *image = (struct texture_image){0};
}

bool texture_image_allocate(struct gl_context *context, struct texture_image *image,
                            const struct texture_image *shape, int samples)
{
    struct texture_image fresh = {.format = shape->format, .size = shape->size, .border = shape->border};
    GLenum base = shape->format->base;
    const enum pipe_format formats[PIXEL_PLANE_COUNT] = {
        [PIXEL_COLOR] = base == GL_RGB || base == GL_LUMINANCE ? PIPE_FORMAT_RGBX8 : PIPE_FORMAT_RGBA8,
        [PIXEL_DEPTH] = PIPE_FORMAT_Z24,
        [PIXEL_STENCIL] = PIPE_FORMAT_S8,
    };
    size_t texels = box_texels(&shape->size);
    bool ready = texels <= PIPE_MAX_IMAGE_TEXELS;
    FOR_EACH_BIT (plane, texels ? pixel_kind_planes(base_format_kind(base)) : 0) {
        struct pipe_image_desc desc = {formats[plane], shape->size.width, shape->size.height,
                                       shape->size.depth, samples};
        ready = ready && (fresh.planes[plane] = pipe_image_create(context->screen, &desc));
    }
    if (ready && source_size(shape))
        ready = (fresh.source = calloc(1, source_size(shape)));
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

uint32_t *texture_begin_upload(struct gl_context *context, const struct texture_image *image,
                               enum pixel_kind plane, const struct pipe_box *box)
{
    uint32_t *words = pipe_upload(context->pipe, image->planes[plane], box);
    if (!words)
        gl_error_memory(context);
    return words;
}

static void look_up_indices(const struct texture_palette *palette, const struct texture_image *image,
                            const struct pipe_box *box, uint32_t *words)
{
    static const uint32_t no_palette = 0;
    const uint32_t *texels = palette->size ? palette->texels : &no_palette;
    uint32_t index_mask = (1u << image->format->index_bits) - 1, palette_mask = MAX(palette->size, 1) - 1;
    for (int z = box->z; z < box->z + box->depth; z++) {
        for (int y = box->y; y < box->y + box->height; y++, words += box->width) {
            uint16_t *indices =
                (uint16_t *)image->source + ((size_t)z * image->size.height + y) * image->size.width + box->x;
            for (int x = 0; x < box->width; x++) {
                indices[x] = words[x] & index_mask;
                words[x] = texels[indices[x] & palette_mask];
            }
        }
    }
}

void texture_finish_upload(const struct gl_texture *texture, const struct texture_image *image,
                           const struct pipe_box *box, uint32_t *words)
{
    enum s3tc_codec codec = image->format->codec;
    if (codec) {
        uint8_t *blocks = texture_blocks_at(image, box);
        size_t stride = s3tc_size(codec, image->size.width, 1);
        s3tc_encode(codec, blocks, stride, box->width, box->height, words);
        s3tc_decode(codec, blocks, stride, box->width, box->height, words);
    } else if (image->format->index_bits) {
        look_up_indices(&texture->palette, image, box, words);
    }
}

uint8_t *texture_blocks_at(const struct texture_image *image, const struct pipe_box *box)
{
    enum s3tc_codec codec = image->format->codec;
    return (uint8_t *)image->source + s3tc_size(codec, image->size.width, box->y) +
           s3tc_size(codec, box->x, 1);
}

void texture_read_words(struct gl_context *context, const struct texture_image *image, enum pixel_kind plane,
                        uint32_t *words)
{
    const struct pipe_box *size = &image->size;
    enum s3tc_codec codec = image->format->codec;
    if (codec) {
        s3tc_decode(codec, image->source, s3tc_size(codec, size->width, 1), size->width, size->height, words);
    } else if (image->source) {
        for (size_t i = 0; i < box_texels(size); i++)
            words[i] = ((const uint16_t *)image->source)[i];
    } else {
        for (int z = 0; z < size->depth; z++, words += (size_t)size->width * size->height)
            pipe_read(context->pipe, (struct pipe_surface){image->planes[plane], z},
                      &(struct pipe_rect){0, 0, size->width, size->height},
                      &(struct pipe_memory){.pixels = words, .stride = size->width * sizeof *words});
    }
}

void texture_expand_again(struct gl_context *context, const struct gl_texture *texture,
                          const struct texture_image *image)
{
    uint32_t *words = texture_begin_upload(context, image, PIXEL_COLOR, &image->size);
    if (!words)
        return;
    texture_read_words(context, image, PIXEL_COLOR, words);
    if (image->format->index_bits)
        look_up_indices(&texture->palette, image, &image->size, words);
}
