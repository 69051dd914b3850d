/* The accumulation buffer: signed 16-bit sums, worked on by the calling thread. */
#include "gl/context.h"
#include "gl/framebuffer/access.h"
#include "gl/pixel/draw.h"
#include "gl/pixel/rows.h"

#include <stdlib.h>

enum { BAND_ROWS = 64 };

/* The part of the buffer inside the scissor. */
struct accum_area {
    int16_t *sums;
    int width; /* of the whole buffer */
    struct pipe_rect rect;
    int components; /* in a row */
};

static bool open_area(struct gl_context *context, struct accum_area *area)
{
    struct gl_images *images = context->draw_images;
    if (!images->accum) {
        void *none = NULL, *sums = calloc((size_t)images->width * images->height, 4 * sizeof(int16_t));
        if (!sums) {
            gl_error_memory(context);
            return false;
        }
        if (!atomic_compare_exchange_strong(&images->accum, &none, sums))
            free(sums);
    }
    area->sums = images->accum;
    area->width = images->width;
    area->rect = framebuffer_writable_rect(context);
    area->components = 4 * (area->rect.x1 - area->rect.x0);
    return area->components > 0 && area->rect.y1 > area->rect.y0;
}

static int16_t *area_row(const struct accum_area *area, int y)
{
    return area->sums + 4 * ((size_t)y * area->width + area->rect.x0);
}

void gl_ClearAccum(struct gl_context *context, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha)
{
    const float color[4] = {red, green, blue, alpha};
    for (int i = 0; i < 4; i++)
        context->pixel.accum_clear[i] = CLAMP(color[i], -1, 1);
}

void accum_clear(struct gl_context *context)
{
    struct accum_area area;
    if (!context->framebuffer.view.accum_bits || !open_area(context, &area))
        return;
    int16_t *first = area_row(&area, area.rect.y0);
    for (int i = 0; i < area.components; i++)
        first[i] =
            i < 4 ? (int16_t)gl_round(context->pixel.accum_clear[i] * (double)ACCUM_ONE) : first[i - 4];
    for (int y = area.rect.y0 + 1; y < area.rect.y1; y++)
        memcpy(area_row(&area, y), first, area.components * sizeof *first);
}

static void scale_and_bias(const struct accum_area *area, float scale, float bias)
{
    const struct pixel_rows *rows = pixel_rows();
    for (int y = area->rect.y0; y < area->rect.y1; y++)
        rows->scale_sums(area_row(area, y), area->components, scale, bias);
}

static void add_colors(struct gl_context *context, const struct accum_area *area, bool load, float weight)
{
    struct pipe_surface source = framebuffer_read_view(context).targets.color[0];
    if (!source.image)
        return;
    uint8_t *colors = malloc((size_t)area->components * BAND_ROWS);
    if (!colors)
        return gl_error_memory(context);
    const struct pixel_rows *rows = pixel_rows();
    for (struct pipe_rect band = area->rect; band.y0 < area->rect.y1; band.y0 = band.y1) {
        band.y1 = MIN(band.y0 + BAND_ROWS, area->rect.y1);
        pipe_read(context->pipe, source, &band,
                  &(struct pipe_memory){.pixels = colors, .stride = area->components});
        for (int y = band.y0; y < band.y1; y++) {
            if (load)
                memset(area_row(area, y), 0, area->components * sizeof(int16_t));
            rows->add_colors(area_row(area, y), colors + (size_t)(y - band.y0) * area->components,
                             area->components, weight);
        }
    }
    free(colors);
}

static void return_colors(struct gl_context *context, const struct accum_area *area, float weight)
{
    const struct pipe_rect *rect = &area->rect;
    const struct pipe_vertex origin = {.position = {(float)rect->x0, (float)rect->y0, 0, 1}};
    pixel_begin_direct_writes(context, PIXEL_COLOR);
    uint32_t *words = pipe_draw_pixels(context->pipe, &(struct pipe_pixels){.kind = PIPE_PIXELS_COLOR,
                                                                            .width = rect->x1 - rect->x0,
                                                                            .height = rect->y1 - rect->y0,
                                                                            .zoom_x = 1,
                                                                            .zoom_y = 1,
                                                                            .origin = &origin});
    const struct pixel_rows *rows = pixel_rows();
    for (int y = rect->y0; words && y < rect->y1; y++, words += rect->x1 - rect->x0)
        rows->return_sums((uint8_t *)words, area_row(area, y), area->components, weight);
    pixel_end_direct_writes(context);
}

void gl_Accum(struct gl_context *context, GLenum operation, GLfloat value)
{
    if (operation < GL_ACCUM || operation > GL_ADD)
        return gl_error_enum(context, "operation", operation);
    if (!gl_validate(context))
        return;
    if (!context->framebuffer.view.accum_bits)
        return gl_error(context, GL_INVALID_OPERATION, "there is no accumulation buffer");
    if (context->framebuffer.read || context->read_drawable != context->draw_drawable)
        return gl_error(context, GL_INVALID_OPERATION, "the read and draw framebuffers differ");
    struct accum_area area;
    if (context->vertex.render_mode != GL_RENDER || !open_area(context, &area))
        return;

    switch (operation) {
    case GL_ACCUM: add_colors(context, &area, false, value); break;
    case GL_LOAD: add_colors(context, &area, true, value); break;
    case GL_MULT: scale_and_bias(&area, value, 0); break;
    case GL_ADD: scale_and_bias(&area, 1, value); break;
    default: return_colors(context, &area, value); break;
    }
}
