#include "gl/context.h"
#include "gl/framebuffer/access.h"
#include "gl/pixel/command.h"
#include "gl/pixel/rows.h"
#include "model/model.h"

#include <stdlib.h>

/* Pixels that need converting are read a band at a time, so that they are still in the cache. */
enum { BAND_ROWS = 64, SMALL_BAND_WORDS = 1024 };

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

void pixel_read_surface(struct gl_context *context, struct pipe_surface surface, const struct pipe_rect *rect,
                        enum pixel_kind kind, struct pixel_expansion expansion,
                        const struct pixel_array *array, int z)
{
    struct pipe_memory memory = {.pixels = pixel_array_row(array, 0, z), .stride = array->row_stride};
    if (!pixel_expansion_changes(expansion) && find_layout(array->shortcut, &memory.layout))
        return pipe_read(context->pipe, surface, rect, &memory);

    size_t width = rect->x1 - rect->x0, band_words = width * MIN(rect->y1 - rect->y0, BAND_ROWS);
    uint32_t small_band[SMALL_BAND_WORDS];
    uint32_t *words = band_words <= SMALL_BAND_WORDS ? small_band : malloc(band_words * sizeof *words);
    if (!words)
        return gl_error_memory(context);
    memory = (struct pipe_memory){.pixels = words, .stride = width * sizeof *words};

    const struct pixel_rows *rows = pixel_rows();
    for (struct pipe_rect band = *rect; band.y0 < rect->y1; band.y0 = band.y1) {
        band.y1 = MIN((band.y0 / BAND_ROWS + 1) * BAND_ROWS, rect->y1);
        pipe_read(context->pipe, surface, &band, &memory);
        for (int y = band.y0; y < band.y1; y++) {
            uint32_t *row = words + (y - band.y0) * width;
            rows->expand(expansion, row, width);
            rows->pack(array, kind, pixel_array_row(array, y - rect->y0, z), (int)width, row);
        }
    }
    if (words != small_band)
        free(words);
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
    struct pixel_expansion expansion = pixel_expansion_from_texel(source.color_base);
    FOR_EACH_BIT (plane, pixel_kind_planes(array.format->kind))
        pixel_read_surface(context, source.planes[plane], &source.rect, plane, expansion, &array, 0);
    if (width >= context->viewport.rect[2] && height >= context->viewport.rect[3])
        model_end_frame(context->pipe, FRAME_FINISHED);
}
