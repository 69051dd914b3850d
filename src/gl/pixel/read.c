#include "gl/context.h"
#include "gl/framebuffer/access.h"
#include "gl/pixel/command.h"
#include "gl/pixel/rows.h"
#include "model/model.h"

static bool find_layout(enum pixel_shortcut shortcut, enum pipe_layout *layout)
{
    switch (shortcut) {
    case SHORTCUT_RGBA: *layout = PIPE_LAYOUT_NATIVE; return true;
    case SHORTCUT_BGRA: *layout = PIPE_LAYOUT_BGRA; return true;
    case SHORTCUT_RGB: *layout = PIPE_LAYOUT_RGB; return true;
    case SHORTCUT_BGR: *layout = PIPE_LAYOUT_BGR; return true;
    default: return false;
    }
}

struct packing {
    const struct pixel_array *array;
    enum pixel_kind kind;
    struct pixel_expansion expansion;
    int z;
    struct pixel_array texels; /* of a wide format */
};

static void pack_span(void *data, int x, int y, int count, const uint32_t *words)
{
    const struct packing *job = data;
    const struct pixel_rows *rows = pixel_rows();
    uint32_t expanded[PIPE_READ_SPAN];
    if (pixel_expansion_changes(job->expansion)) {
        words = memcpy(expanded, words, count * sizeof *words);
        rows->expand(job->expansion, expanded, count);
    }
    struct pixel_array span = *job->array;
    pixel_array_skip(&span, x, y);
    rows->pack(&span, job->kind, pixel_array_row(&span, 0, job->z), count, words);
}

static void convert_span(void *data, int x, int y, int count, const uint32_t *words)
{
    const struct packing *job = data;
    enum pipe_swizzle swizzle[4];
    pixel_rows()->convert(&job->texels, (const uint8_t *)words,
                          pixel_expansion_swizzle(job->expansion, swizzle), job->array,
                          pixel_array_row(job->array, y, job->z) + (size_t)x * job->array->pixel_size, count);
}

void pixel_read_surface(struct gl_context *context, struct pipe_surface surface, const struct pipe_rect *rect,
                        enum pixel_kind kind, struct pixel_expansion expansion,
                        const struct pixel_array *array, int z)
{
    struct pipe_memory memory = {.pixels = pixel_array_row(array, 0, z), .stride = array->row_stride};
    const enum pipe_format format = surface.image->desc.format;
    struct packing job = {array, pixel_kind_of_words(kind, format), expansion, .z = z};
    if (pipe_format_is_wide(format)) {
        job.texels = pixel_array_of_texels(format);
        pipe_read_spans(context->pipe, surface, rect, (struct pipe_reader){convert_span, &job});
    } else if (!pixel_expansion_changes(expansion) && find_layout(array->shortcut, &memory.layout)) {
        pipe_read(context->pipe, surface, rect, &memory);
    } else {
        pipe_read_spans(context->pipe, surface, rect, (struct pipe_reader){pack_span, &job});
    }
}

void gl_ReadPixels(struct gl_context *context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                   GLenum type, void *pixels)
{
    struct pixel_array array;
    struct framebuffer_source source;
    if (!pixel_array_check(context, &array, format, type) ||
        !framebuffer_open_source(context, array.format->kind, x, y, width, height, &source) ||
        !pixel_destination(context, 2, &(struct pipe_box){.width = width, .height = height, .depth = 1},
                           pixels, &array) ||
        !array.pixels || source.empty)
        return;

    pixel_array_use_transfer(&array, &context->pixel);
    pixel_array_skip(&array, source.skipped_x, source.skipped_y);
    array.sum_luminance = true;
    array.unclamped = !source.clamps;
    struct pixel_expansion expansion = pixel_expansion_from_texel(source.color_base);
    FOR_EACH_BIT (plane, pixel_kind_planes(array.format->kind))
        pixel_read_surface(context, source.planes[plane], &source.rect, plane, expansion, &array, 0);
    if (width >= context->viewport.rect[2] && height >= context->viewport.rect[3])
        model_end_frame(context->pipe, FRAME_FINISHED);
}
