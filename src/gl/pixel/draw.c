/* glBitmap, glDrawPixels and glCopyPixels. */
#include "gl/pixel/draw.h"

#include "gl/framebuffer/access.h"
#include "gl/pixel/command.h"
#include "gl/state/translate.h"

#include <math.h>
#include <stdlib.h>

static const enum pipe_pixels_kind pipe_kinds[] = {
    [PIXEL_COLOR] = PIPE_PIXELS_COLOR,
    [PIXEL_DEPTH] = PIPE_PIXELS_DEPTH,
    [PIXEL_STENCIL] = PIPE_PIXELS_STENCIL,
    [PIXEL_MASK] = PIPE_PIXELS_MASK,
};

void pixel_begin_direct_writes(struct gl_context *context, enum pixel_kind plane)
{
    struct pipe_context *pipe = context->pipe;
    struct pipe_stencil_face stencil = {.func = PIPE_ALWAYS,
                                        .pass = PIPE_STENCIL_REPLACE,
                                        .write_mask = context->stencil.faces[PIPE_FRONT].write_mask};
    pipe_set_depth_stencil(pipe, &(struct pipe_depth_stencil){.depth_test = plane == PIXEL_DEPTH,
                                                              .depth_write = context->depth.write,
                                                              .depth_func = PIPE_ALWAYS,
                                                              .stencil_test = plane == PIXEL_STENCIL,
                                                              .stencil = {stencil, stencil}});
    pipe_set_blend(pipe, &(struct pipe_blend){
                             .color_mask = plane == PIXEL_COLOR ? color_mask_bits(&context->color) : 0});
    ZEROED(struct pipe_fragment, fragment);
    fragment.alpha_func = PIPE_ALWAYS;
    pipe_set_fragment(pipe, &fragment);
    pipe_set_combiners(pipe, &(struct pipe_combiners){0});
    pipe_bind_program(pipe, PROGRAM_FRAGMENT, NULL);
    pipe_bind_query(pipe, NULL);
}

void pixel_end_direct_writes(struct gl_context *context)
{
    pipe_bind_program(context->pipe, PROGRAM_FRAGMENT, context->program.stages[PROGRAM_FRAGMENT].running);
    pipe_bind_query(context->pipe, gl_running_query(context));
    context->dirty |=
        DIRTY_DEPTH_STENCIL | DIRTY_BLEND | DIRTY_FRAGMENT | DIRTY_ENVIRONMENTS | DIRTY_FRAGMENT_UNIFORMS;
}

/* Stencil values make no fragments, and nor do the depths that come with them. */
static bool writes_directly(enum pixel_kind kind)
{
    return kind == PIXEL_STENCIL || kind == PIXEL_DEPTH_STENCIL;
}

/* Where a rectangle goes: the corner of its first pixel, and the size of each. */
struct placement {
    double corner[2];
    float zoom[2];
};

static struct placement place_at_raster(const struct gl_context *context, double skipped_x, double skipped_y)
{
    const float *position = context->vertex.current.raster.vertex.position;
    const struct pixel_transfer *transfer = &context->pixel.transfer;
    return (struct placement){
        .corner = {position[0] + skipped_x * transfer->zoom_x, position[1] + skipped_y * transfer->zoom_y},
        .zoom = {transfer->zoom_x, transfer->zoom_y}};
}

static uint32_t *queue_rectangle(struct gl_context *context, const struct placement *placement,
                                 enum pixel_kind plane, const struct pipe_box *part, struct pipe_image *image)
{
    struct pipe_vertex origin = context->vertex.current.raster.vertex;
    origin.position[0] = (float)(placement->corner[0] + part->x * (double)placement->zoom[0]);
    origin.position[1] = (float)(placement->corner[1] + part->y * (double)placement->zoom[1]);
    return pipe_draw_pixels(context->pipe, &(struct pipe_pixels){.kind = pipe_kinds[plane],
                                                                 .width = part->width,
                                                                 .height = part->height,
                                                                 .zoom_x = placement->zoom[0],
                                                                 .zoom_y = placement->zoom[1],
                                                                 .origin = &origin,
                                                                 .image = image});
}

/* Which of `count` pixels along one axis can reach the framebuffer. */
static void find_visible(const struct placement *placement, int axis, int limit, int count, int range[2])
{
    double near = -placement->corner[axis] / placement->zoom[axis];
    double far = (limit - placement->corner[axis]) / placement->zoom[axis];
    range[0] = (int)CLAMP(MIN(near, far) - 1, 0, count);
    range[1] = (int)CLAMP(MAX(near, far) + 2, 0, count);
}

/* The format that the pixels need if RGBA8, Z24 or S8 words would lose something; otherwise RGBA8. */
static enum pipe_format exact_format(const struct gl_context *context, enum pixel_kind plane,
                                     const struct pixel_array *array)
{
    const struct pipe_framebuffer *targets = &context->framebuffer.view.targets;
    if (plane == PIXEL_DEPTH && targets->depth.image && targets->depth.image->desc.format == PIPE_FORMAT_Z32F)
        return PIPE_FORMAT_Z32F;
    for (int i = 0; plane == PIXEL_COLOR && !array->shortcut && i < targets->color_count; i++)
        if (targets->srgb ||
            (targets->color[i].image && pipe_format_is_wide(targets->color[i].image->desc.format)))
            return PIPE_FORMAT_RGBA32F;
    return PIPE_FORMAT_RGBA8;
}

static void draw_part(struct gl_context *context, const struct placement *placement, enum pixel_kind plane,
                      const struct pixel_array *array, const struct pipe_box *part)
{
    const enum pipe_format format = exact_format(context, plane, array);
    if (format != PIPE_FORMAT_RGBA32F) {
        uint32_t *words = queue_rectangle(context, placement, plane, part, NULL);
        if (words)
            pixel_unpack_box(context, array, pixel_kind_of_words(plane, format), part, PIXEL_UNCHANGED,
                             words);
        return;
    }
    const struct pipe_box box = {0, 0, 0, part->width, part->height, 1};
    struct pipe_image *image =
        pipe_image_create(context->screen, &(struct pipe_image_desc){format, box.width, box.height, 1, 1});
    struct pixel_unpacking job = {array, plane, &box, PIXEL_UNCHANGED, format};
    if (image && pipe_write(context->pipe, image, &box, pixel_writer(&job)))
        queue_rectangle(context, placement, plane, part, image);
    else
        gl_error_memory(context);
    ref_drop(image);
}

static void draw_plane(struct gl_context *context, const struct placement *placement, enum pixel_kind plane,
                       const struct pixel_array *array, int width, int height)
{
    const struct pipe_framebuffer *targets = &context->framebuffer.view.targets;
    int columns[2], rows[2];
    find_visible(placement, 0, targets->width, width, columns);
    find_visible(placement, 1, targets->height, height, rows);

    struct pipe_box part = {.depth = 1};
    for (part.y = rows[0]; part.y < rows[1]; part.y += part.height) {
        part.height = MIN(rows[1] - part.y, PIPE_MAX_IMAGE_SIZE);
        for (part.x = columns[0]; part.x < columns[1]; part.x += part.width) {
            part.width = MIN(columns[1] - part.x, PIPE_MAX_IMAGE_SIZE);
            struct pixel_array moved = *array;
            pixel_array_skip(&moved, part.x, part.y);
            draw_part(context, placement, plane, &moved, &part);
        }
    }
}

static void draw_array(struct gl_context *context, const struct placement *placement, enum pixel_kind kind,
                       const struct pixel_array *array, int width, int height)
{
    FOR_EACH_BIT (plane, pixel_kind_planes(kind)) {
        if (writes_directly(kind))
            pixel_begin_direct_writes(context, plane);
        draw_plane(context, placement, plane, array, width, height);
    }
    if (writes_directly(kind))
        pixel_end_direct_writes(context);
}

static bool check_destination(struct gl_context *context, enum pixel_kind kind, int width, int height)
{
    if (!gl_check_size(context, width, height) || !gl_validate(context))
        return false;
    const struct pipe_framebuffer *targets = &context->framebuffer.view.targets;
    if (writes_directly(kind) &&
        (!targets->stencil.image || (kind == PIXEL_DEPTH_STENCIL && !targets->depth.image))) {
        gl_error(context, GL_INVALID_OPERATION, "the framebuffer lacks a stencil or depth buffer to draw to");
        return false;
    }
    return true;
}

/* Returns whether there is anything to draw, after doing what selection and feedback do instead. */
static bool reaches_framebuffer(struct gl_context *context, GLenum token)
{
    if (!context->vertex.current.raster.valid)
        return false;
    if (context->vertex.render_mode != GL_RENDER)
        gl_feedback_pixels(context, token);
    return context->vertex.render_mode == GL_RENDER;
}

void pixel_run_bitmap(struct gl_context *context, const struct pixel_command *command)
{
    int width = command->box.width, height = command->box.height;
    struct pixel_array array;
    pixel_array_init(&array, IN_GL, GL_COLOR_INDEX, GL_BITMAP);
    if (!check_destination(context, PIXEL_MASK, width, height) || !pixel_source(context, command, &array))
        return;

    struct gl_raster_position *raster = &context->vertex.current.raster;
    float *position = raster->vertex.position;
    if (reaches_framebuffer(context, GL_BITMAP_TOKEN) && array.pixels) {
        /* A raster position that is meant to be whole often comes out of the transform a little short. */
        const double slack = 1e-4;
        struct placement placement = {.corner = {floor(position[0] + slack - command->origin[0]),
                                                 floor(position[1] + slack - command->origin[1])},
                                      .zoom = {1, 1}};
        draw_plane(context, &placement, PIXEL_MASK, &array, width, height);
    }
    if (raster->valid) {
        position[0] += command->advance[0];
        position[1] += command->advance[1];
    }
}

void pixel_run_draw(struct gl_context *context, const struct pixel_command *command)
{
    int width = command->box.width, height = command->box.height;
    struct pixel_array array;
    if (!pixel_array_check(context, &array, command->format, command->type) ||
        !check_destination(context, array.format->kind, width, height) ||
        !pixel_source(context, command, &array) || !reaches_framebuffer(context, GL_DRAW_PIXEL_TOKEN) ||
        !array.pixels)
        return;
    pixel_array_use_transfer(&array, &context->pixel);
    struct placement placement = place_at_raster(context, 0, 0);
    draw_array(context, &placement, array.format->kind, &array, width, height);
}

/* Whether colour fragments would reach the framebuffer just as they are. */
static bool fragments_are_copies(const struct gl_context *context)
{
    const struct framebuffer_view *view = &context->framebuffer.view;
    const struct color_state *color = &context->color;
    return !context->texture.used_units && !context->program.stages[PROGRAM_FRAGMENT].running &&
           !context->fog.enabled && !context->fog.color_sum && !context->lighting.enabled &&
           !color->alpha_test && !color->blend && !color->color_logic &&
           color_mask_bits(&context->color) == 0xf && !(context->depth.test && view->depth_bits) &&
           !(context->stencil.test && view->stencil_bits) && !view->samples && !gl_running_query(context) &&
           !view->has_float_color && !view->targets.srgb;
}

static void copy_by_blit(struct gl_context *context, const struct framebuffer_source *source,
                         const struct placement *placement)
{
    /* The first pixel whose centre the rectangle covers. */
    const double limit = 4 * PIPE_MAX_IMAGE_SIZE;
    int x = (int)CLAMP(ceil(placement->corner[0] - 0.5), -limit, limit);
    int y = (int)CLAMP(ceil(placement->corner[1] - 0.5), -limit, limit);
    struct pipe_blit blit = {.source = source->planes[PIXEL_COLOR],
                             .from = source->rect,
                             .to = {x, y, x + source->size.width, y + source->size.height}};
    framebuffer_blit_plane(context, PIXEL_COLOR, blit);
}

/* The copy keeps the source apart from the targets. */
static void copy_by_image(struct gl_context *context, const struct framebuffer_source *source,
                          const struct placement *placement, enum pixel_kind plane)
{
    const struct pipe_box *size = &source->size;
    struct pipe_image_desc desc = {pipe_format_expanded(source->planes[plane].image->desc.format),
                                   size->width, size->height, 1, 1};
    const struct pipe_image *depth = context->framebuffer.view.targets.depth.image;
    if (plane == PIXEL_DEPTH)
        desc.format = depth ? depth->desc.format : PIPE_FORMAT_Z24;
    struct pipe_image *image = pipe_image_create(context->screen, &desc);
    if (!image)
        return gl_error_memory(context);
    pipe_blit(context->pipe, &(struct pipe_blit){.source = source->planes[plane],
                                                 .destination = {image, 0},
                                                 .from = source->rect,
                                                 .to = {0, 0, size->width, size->height}});
    queue_rectangle(context, placement, plane, size, image);
    ref_drop(image);
}

static void copy_pixels(struct gl_context *context, const struct framebuffer_source *source,
                        enum pixel_kind kind)
{
    struct placement placement = place_at_raster(context, source->skipped_x, source->skipped_y);
    if (pixel_transfer_changes(&context->pixel, kind)) {
        struct pixel_array array;
        if (!framebuffer_read_source(context, source, kind, NULL, &array))
            return;
        draw_array(context, &placement, kind, &array, source->size.width, source->size.height);
        free(array.pixels);
    } else if (kind == PIXEL_COLOR && placement.zoom[0] == 1 && placement.zoom[1] == 1 &&
               fragments_are_copies(context)) {
        copy_by_blit(context, source, &placement);
    } else {
        FOR_EACH_BIT (plane, pixel_kind_planes(kind)) {
            if (writes_directly(kind))
                pixel_begin_direct_writes(context, plane);
            copy_by_image(context, source, &placement, plane);
        }
        if (writes_directly(kind))
            pixel_end_direct_writes(context);
    }
}

void gl_CopyPixels(struct gl_context *context, GLint x, GLint y, GLsizei width, GLsizei height, GLenum type)
{
    enum pixel_kind kind;
    switch (type) {
    case GL_COLOR: kind = PIXEL_COLOR; break;
    case GL_DEPTH: kind = PIXEL_DEPTH; break;
    case GL_STENCIL: kind = PIXEL_STENCIL; break;
    case GL_DEPTH_STENCIL: kind = PIXEL_DEPTH_STENCIL; break;
    default: return gl_error_enum(context, "type of pixel", type);
    }
    struct framebuffer_source source;
    if (framebuffer_open_source(context, kind, x, y, width, height, &source) &&
        check_destination(context, kind, width, height) &&
        reaches_framebuffer(context, GL_COPY_PIXEL_TOKEN) && !source.empty)
        copy_pixels(context, &source, kind);
}
