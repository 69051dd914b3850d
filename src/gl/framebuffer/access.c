#include "gl/framebuffer/access.h"

#include "gl/pixel/command.h"
#include "gl/state/translate.h"

#include <stdlib.h>

static struct pipe_rect clip_rect(int x, int y, int width, int height, const struct pipe_framebuffer *targets)
{
    return (struct pipe_rect){CLAMP(x, 0, targets->width), CLAMP(y, 0, targets->height),
                              (int)CLAMP((int64_t)x + width, 0, targets->width),
                              (int)CLAMP((int64_t)y + height, 0, targets->height)};
}

static struct pipe_surface find_plane(const struct pipe_framebuffer *targets, enum pixel_kind plane)
{
    return plane == PIXEL_COLOR   ? targets->color[0]
           : plane == PIXEL_DEPTH ? targets->depth
                                  : targets->stencil;
}

static bool open_read_view(struct gl_context *context, struct framebuffer_view *view)
{
    framebuffer_settle(context);
    *view = framebuffer_read_view(context);
    if (view->status != GL_FRAMEBUFFER_COMPLETE)
        gl_error(context, GL_INVALID_FRAMEBUFFER_OPERATION, "the read framebuffer is incomplete (0x%04x)",
                 view->status);
    return view->status == GL_FRAMEBUFFER_COMPLETE;
}

bool framebuffer_open_source(struct gl_context *context, enum pixel_kind kind, int x, int y, int width,
                             int height, struct framebuffer_source *source)
{
    static const char *const plane_names[] = {"colour", "depth", "stencil"};
    struct framebuffer_view view;
    if (!gl_check_size(context, width, height) || !open_read_view(context, &view))
        return false;
    if (kind == PIXEL_INDEX || (context->framebuffer.read && view.samples)) {
        gl_error(context, GL_INVALID_OPERATION, "%s cannot be read",
                 kind == PIXEL_INDEX ? "colour indices" : "a multisampled framebuffer object");
        return false;
    }

    struct pipe_rect rect = clip_rect(x, y, width, height, &view.targets);
    *source = (struct framebuffer_source){
        .color_base = kind == PIXEL_COLOR ? view.color_base : GL_NONE,
        .clamps = gl_clamps(context->color.clamp_read, &view),
        .empty = rect.x0 == rect.x1 || rect.y0 == rect.y1,
        .rect = rect,
        .size = {.width = rect.x1 - rect.x0, .height = rect.y1 - rect.y0, .depth = 1},
    };
    if (!source->empty) {
        source->skipped_x = rect.x0 - x;
        source->skipped_y = rect.y0 - y;
    }
    FOR_EACH_BIT (plane, pixel_kind_planes(kind)) {
        source->planes[plane] = find_plane(&view.targets, plane);
        if (!source->planes[plane].image) {
            gl_error(context, GL_INVALID_OPERATION, "there is no %s buffer to read", plane_names[plane]);
            return false;
        }
    }
    return true;
}

bool framebuffer_read_source(struct gl_context *context, const struct framebuffer_source *source,
                             enum pixel_kind kind, const struct pipe_box *unclipped,
                             struct pixel_array *array)
{
    const struct pipe_box *size = unclipped ? unclipped : &source->size;
    const struct pipe_image *color = source->planes[PIXEL_COLOR].image,
                            *depth = source->planes[PIXEL_DEPTH].image;
    if (kind == PIXEL_COLOR)
        *array =
            pixel_array_tight(GL_RGBA, pipe_format_is_wide(color->desc.format) ? GL_FLOAT : GL_UNSIGNED_BYTE,
                              NULL, size->width, size->height);
    else
        *array = pixel_array_tight(GL_DEPTH_STENCIL,
                                   depth && depth->desc.format == PIPE_FORMAT_Z32F
                                       ? GL_FLOAT_32_UNSIGNED_INT_24_8_REV
                                       : GL_UNSIGNED_INT_24_8,
                                   NULL, size->width, size->height);
    array->pixels = calloc(1, array->image_stride);
    if (!array->pixels) {
        gl_error_memory(context);
        return false;
    }
    struct pixel_array inside = *array;
    if (unclipped)
        pixel_array_skip(&inside, source->skipped_x, source->skipped_y);
    FOR_EACH_BIT (plane, pixel_kind_planes(kind))
        pixel_read_surface(context, source->planes[plane], &source->rect, plane, PIXEL_UNCHANGED, &inside, 0);
    pixel_array_use_transfer(array, &context->pixel);
    return true;
}

struct pipe_rect framebuffer_writable_rect(const struct gl_context *context)
{
    const struct pipe_framebuffer *targets = &context->framebuffer.view.targets;
    const int *box = context->scissor.rect;
    return context->scissor.enabled ? clip_rect(box[0], box[1], box[2], box[3], targets)
                                    : (struct pipe_rect){0, 0, targets->width, targets->height};
}

void framebuffer_blit_plane(struct gl_context *context, enum pixel_kind plane, struct pipe_blit blit)
{
    const struct pipe_framebuffer *targets = &context->framebuffer.view.targets;
    struct pipe_rect scissor = framebuffer_writable_rect(context);
    blit.scissor = &scissor;
    if (plane != PIXEL_COLOR) {
        blit.destination = find_plane(targets, plane);
        if (blit.destination.image)
            pipe_blit(context->pipe, &blit);
        return;
    }
    /* If the source is one of the targets, it is overwritten last. */
    for (int is_source = 0; is_source < 2; is_source++)
        for (int i = 0; i < targets->color_count; i++) {
            blit.destination = targets->color[i];
            blit.encode_srgb = targets->srgb >> i & 1;
            if (blit.destination.image && (blit.destination.image == blit.source.image) == is_source)
                pipe_blit(context->pipe, &blit);
        }
}

static int64_t span(int from, int to) { return llabs((int64_t)to - from); }

void gl_BlitFramebuffer(struct gl_context *context, GLint from_x0, GLint from_y0, GLint from_x1,
                        GLint from_y1, GLint to_x0, GLint to_y0, GLint to_x1, GLint to_y1, GLbitfield mask,
                        GLenum filter)
{
    static const GLbitfield plane_bits[] = {GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT, GL_STENCIL_BUFFER_BIT};
    if (mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT))
        return gl_error(context, GL_INVALID_VALUE, "the mask, 0x%x, has unknown bits", mask);
    if (filter != GL_NEAREST && filter != GL_LINEAR)
        return gl_error_enum(context, "filter", filter);
    if (filter == GL_LINEAR && (mask & ~GL_COLOR_BUFFER_BIT))
        return gl_error(context, GL_INVALID_OPERATION, "depth and stencil cannot be filtered");
    struct framebuffer_view source;
    if (!open_read_view(context, &source) || !gl_validate_targets(context))
        return;

    int samples = context->framebuffer.view.samples;
    if (source.samples && samples && source.samples != samples)
        return gl_error(context, GL_INVALID_OPERATION, "the framebuffers have %d and %d samples",
                        source.samples, samples);
    if ((source.samples || samples) &&
        (span(from_x0, from_x1) != span(to_x0, to_x1) || span(from_y0, from_y1) != span(to_y0, to_y1)))
        return gl_error(context, GL_INVALID_OPERATION, "multisampled pixels cannot be stretched");
    const int depth_bits = context->framebuffer.view.depth_bits;
    if (mask & GL_DEPTH_BUFFER_BIT && source.depth_bits && depth_bits && source.depth_bits != depth_bits)
        return gl_error(context, GL_INVALID_OPERATION, "the depth buffers have different formats");
    if (from_x0 == from_x1 || from_y0 == from_y1 || to_x0 == to_x1 || to_y0 == to_y1)
        return;

    for (enum pixel_kind plane = 0; plane < PIXEL_PLANE_COUNT; plane++) {
        struct pipe_blit blit = {.source = find_plane(&source.targets, plane),
                                 .from = {from_x0, from_y0, from_x1, from_y1},
                                 .to = {to_x0, to_y0, to_x1, to_y1},
                                 .filter = filter == GL_LINEAR ? PIPE_FILTER_LINEAR : PIPE_FILTER_NEAREST,
                                 .decode_srgb = plane == PIXEL_COLOR && source.targets.srgb & 1};
        if ((mask & plane_bits[plane]) && blit.source.image)
            framebuffer_blit_plane(context, plane, blit);
    }
}
