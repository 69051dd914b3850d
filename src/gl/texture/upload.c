/* Puts texels into an image, in the form that it keeps them in. */
#include "gl/context.h"
#include "gl/pixel/command.h"
#include "gl/pixel/rows.h"
#include "gl/texture/object.h"
#include "gl/texture/s3tc.h"

enum { SPAN = 256, COMPRESSING_EFFORT = 400 };

static void *begin_upload(struct gl_context *context, const struct texture_image *image,
                          enum pixel_kind plane, const struct pipe_box *box)
{
    void *texels = pipe_upload(context->pipe, image->planes[plane], box);
    if (!texels)
        gl_error_memory(context);
    return texels;
}

static void look_up_indices(const struct texture_palette *palette, const struct texture_image *image,
                            const struct pipe_box *box, uint32_t *words)
{
    static const uint32_t no_palette = UINT32_MAX; /* the extension says that it starts as white */
    const uint32_t *texels = palette->size ? palette->texels : &no_palette;
    uint32_t index_mask = (1u << image->format->index_bits) - 1, palette_mask = MAX(palette->size, 1) - 1;
    for (int z = box->z; z < box->z + box->depth; z++) {
        for (int y = box->y; y < box->y + box->height; y++, words += box->width) {
            uint16_t *indices =
                image->indices + ((size_t)z * image->size.height + y) * image->size.width + box->x;
            for (int x = 0; x < box->width; x++) {
                indices[x] = words[x] & index_mask;
                words[x] = texels[indices[x] & palette_mask];
            }
        }
    }
}

struct packing_job {
    const struct pixel_array *array;
    const struct pipe_box *box;
    enum pipe_format format;
};

static void copy_rows(void *data, int first, int end, struct pipe_memory to)
{
    const struct packing_job *job = data;
    int height = pipe_format_units(job->format, job->box->height);
    for (int count; first < end; first += count, to.pixels = (char *)to.pixels + count * to.stride) {
        count = MIN(end - first, height - first % height);
        struct pipe_memory from = {.pixels = pixel_array_row(job->array, first % height, first / height),
                                   .stride = (ptrdiff_t)job->array->row_stride};
        pipe_copy_rows(to, from, pipe_format_size(job->format, job->box->width, 1), count);
    }
}

/* Takes each row of texels or blocks through words, a span at a time. */
static void convert_rows(void *data, int first, int end, struct pipe_memory rows)
{
    const struct packing_job *job = data;
    const struct pipe_box *box = job->box;
    bool blocks = pipe_format_has_blocks(job->format);
    const struct pixel_array narrow = pixel_array_of_texels(blocks ? PIPE_FORMAT_RGBA8 : job->format);
    for (int row = first; row < end; row++) {
        int y = blocks ? row * S3TC_BLOCK : row % box->height, z = blocks ? 0 : row / box->height;
        for (int x = 0; x < box->width; x += SPAN) {
            uint32_t words[S3TC_BLOCK * SPAN];
            int width = MIN(box->width - x, SPAN), height = blocks ? MIN(box->height - y, S3TC_BLOCK) : 1;
            struct pixel_array span = *job->array;
            pixel_array_skip(&span, x, y);
            for (int line = 0; line < height; line++)
                pixel_rows()->unpack(&span, PIXEL_COLOR, pixel_array_row(&span, line, z), width,
                                     words + line * width);
            uint8_t *to =
                (uint8_t *)rows.pixels + (row - first) * rows.stride + pipe_format_size(job->format, x, 1);
            if (blocks)
                s3tc_encode_row(job->format, to, width, height, words);
            else
                pixel_rows()->pack(&narrow, PIXEL_COLOR, to, width, words);
        }
    }
}

static struct pipe_writer copying_writer(struct packing_job *job)
{
    size_t bytes = pipe_format_size(job->format, job->box->width, job->box->height) * job->box->depth;
    return (struct pipe_writer){copy_rows, job, pipe_copying_effort(bytes)};
}

static struct pipe_writer packing_writer(struct packing_job *job)
{
    if (pixel_array_is_packed_as(job->array, job->format))
        return copying_writer(job);
    int effort = pipe_format_has_blocks(job->format) ? COMPRESSING_EFFORT : 1;
    return (struct pipe_writer){convert_rows, job, (int64_t)box_texels(job->box) * effort};
}

static void write_box(struct gl_context *context, struct pipe_image *image, const struct pipe_box *box,
                      struct pipe_writer writer)
{
    if (!pipe_write(context->pipe, image, box, writer))
        gl_error_memory(context);
}

void texture_store_pixels(struct gl_context *context, const struct gl_texture *texture,
                          const struct texture_image *image, const struct pipe_box *box,
                          const struct pixel_array *array)
{
    struct pixel_expansion expansion = pixel_expansion_for_upload(array, image->format->base);
    FOR_EACH_BIT (plane, pixel_kind_planes(array->format->kind)) {
        struct pipe_image *stored = image->planes[plane];
        if (stored && image->indices) {
            uint32_t *words = begin_upload(context, image, plane, box);
            if (!words)
                continue;
            pixel_unpack_box(context, array, PIXEL_INDEX, box, expansion, words);
            look_up_indices(&texture->palette, image, box, words);
        } else if (stored) {
            write_box(context, stored, box,
                      pipe_format_is_packed(stored->desc.format)
                          ? packing_writer(&(struct packing_job){array, box, stored->desc.format})
                          : pixel_writer(&(struct pixel_unpacking){array, plane, box, expansion,
                                                                   stored->desc.format}));
        }
    }
}

void texture_store_blocks(struct gl_context *context, const struct texture_image *image,
                          const struct pipe_box *box, const uint8_t *blocks)
{
    enum pipe_format format = image->format->storage;
    struct pixel_array array = {.pixels = (uint8_t *)blocks,
                                .row_stride = pipe_format_size(format, box->width, 1)};
    write_box(context, image->planes[PIXEL_COLOR], box,
              copying_writer(&(struct packing_job){&array, box, format}));
}

void texture_store_words(struct gl_context *context, const struct gl_texture *texture,
                         const struct texture_image *image, enum pixel_kind plane, uint32_t *words)
{
    const struct pipe_box *size = &image->size;
    if (pipe_format_is_packed(image->planes[plane]->desc.format)) {
        struct pixel_array array =
            pixel_array_tight(GL_RGBA, GL_UNSIGNED_BYTE, words, size->width, size->height);
        return texture_store_pixels(context, texture, image, size, &array);
    }
    uint32_t *texels = begin_upload(context, image, plane, size);
    if (texels)
        memcpy(texels, words, box_texels(size) * sizeof *words);
    if (texels && image->indices)
        look_up_indices(&texture->palette, image, size, texels);
}

void texture_apply_palette(struct gl_context *context, const struct gl_texture *texture,
                           const struct texture_image *image)
{
    uint32_t *words = begin_upload(context, image, PIXEL_COLOR, &image->size);
    if (!words)
        return;
    texture_read_words(context, image, PIXEL_COLOR, words);
    look_up_indices(&texture->palette, image, &image->size, words);
}
