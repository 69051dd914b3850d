/* The calls that set state. They only note it: snapshot.c puts it in the stream when a command needs it. */
#include "stream/encoder.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>

/* Padding may make equal states look different, which only costs a snapshot. */
static bool update(void *bound, const void *value, size_t size, const void **snapshot)
{
    if (memcmp(bound, value, size) == 0)
        return false;
    memcpy(bound, value, size);
    *snapshot = NULL;
    return true;
}

#define UPDATE(context, group, value, size)                                                                  \
    update(&(context)->bound.group, value, size, &(context)->snapshots.group)

static void vertex_state_changed(struct pipe_context *context) { context->snapshots.vertex_state = NULL; }
static void pixel_state_changed(struct pipe_context *context) { context->snapshots.pixel_state = NULL; }

static void stage_changed(struct pipe_context *context, enum program_stage stage)
{
    if (stage == PROGRAM_VERTEX)
        vertex_state_changed(context);
    else
        pixel_state_changed(context);
}

static bool same_surface(struct pipe_surface a, struct pipe_surface b)
{
    return a.image == b.image && a.layer == b.layer;
}

static void bind_surface(struct pipe_surface *bound, struct pipe_surface surface)
{
    REF_ASSIGN(bound->image, surface.image);
    bound->layer = surface.layer;
    pipe_image_mark_used(surface.image);
}

void pipe_set_framebuffer(struct pipe_context *context, const struct pipe_framebuffer *framebuffer)
{
    struct pipe_framebuffer *bound = &context->bound.framebuffer;
    bool same = bound->width == framebuffer->width && bound->height == framebuffer->height &&
                bound->window == framebuffer->window && bound->srgb == framebuffer->srgb &&
                bound->color_count == framebuffer->color_count &&
                same_surface(bound->depth, framebuffer->depth) &&
                same_surface(bound->stencil, framebuffer->stencil);
    for (int i = 0; i < bound->color_count; i++)
        same = same && same_surface(bound->color[i], framebuffer->color[i]);
    if (same)
        return;

    assert(!framebuffer->color_count || framebuffer->color[framebuffer->color_count - 1].image);
    assert(framebuffer->color_count == PIPE_MAX_COLOR_TARGETS ||
           !framebuffer->color[framebuffer->color_count].image);
    if (encoder_has_commands(context))
        encoder_end_pass(context, "the framebuffer changed", false);
    for (int i = 0; i < PIPE_MAX_COLOR_TARGETS; i++)
        bind_surface(&bound->color[i], framebuffer->color[i]);
    bind_surface(&bound->depth, framebuffer->depth);
    bind_surface(&bound->stencil, framebuffer->stencil);
    *bound = *framebuffer;
    pixel_state_changed(context);
}

void pipe_set_scissor(struct pipe_context *context, const struct pipe_rect *scissor)
{
    static const struct pipe_rect everything = {0, 0, INT_MAX, INT_MAX};
    const void *no_snapshot;
    if (update(&context->bound.scissor, scissor ? scissor : &everything, sizeof *scissor, &no_snapshot))
        pixel_state_changed(context);
}

void pipe_set_viewport(struct pipe_context *context, const struct pipe_viewport *viewport)
{
    if (UPDATE(context, viewport, viewport, sizeof *viewport))
        pixel_state_changed(context);
}

void pipe_set_transform(struct pipe_context *context, const struct pipe_transform *transform)
{
    context->bound.transform = *transform;
    context->snapshots.transform = NULL;
}

void pipe_set_clip(struct pipe_context *context, const struct pipe_clip *clip)
{
    if (UPDATE(context, clip, clip, pipe_clip_size(clip)))
        vertex_state_changed(context);
}

void pipe_set_lighting(struct pipe_context *context, const struct pipe_lighting *lighting)
{
    const struct pipe_lighting *bound = &context->bound.lighting;
    if ((bound->enabled && bound->separate_specular) != (lighting->enabled && lighting->separate_specular))
        pixel_state_changed(context);
    if (UPDATE(context, lighting, lighting, pipe_lighting_size(lighting)))
        vertex_state_changed(context);
}

void pipe_set_texgen(struct pipe_context *context, int unit, const struct pipe_texgen *texgen)
{
    if (UPDATE(context, texgen[unit], texgen, sizeof *texgen))
        vertex_state_changed(context);
}

void pipe_set_rasterizer(struct pipe_context *context, const struct pipe_rasterizer *rasterizer)
{
    if (UPDATE(context, rasterizer, rasterizer, sizeof *rasterizer))
        pixel_state_changed(context);
}

void pipe_set_polygon_stipple(struct pipe_context *context, const struct pipe_polygon_stipple *stipple)
{
    if (UPDATE(context, stipple, stipple, sizeof *stipple))
        pixel_state_changed(context);
}

void pipe_set_combiners(struct pipe_context *context, const struct pipe_combiners *combiners)
{
    if (UPDATE(context, combiners, combiners, pipe_combiners_size(combiners)))
        pixel_state_changed(context);
}

void pipe_set_fragment(struct pipe_context *context, const struct pipe_fragment *fragment)
{
    if (UPDATE(context, fragment, fragment, sizeof *fragment))
        pixel_state_changed(context);
}

void pipe_set_depth_stencil(struct pipe_context *context, const struct pipe_depth_stencil *depth_stencil)
{
    if (UPDATE(context, depth_stencil, depth_stencil, sizeof *depth_stencil))
        pixel_state_changed(context);
}

void pipe_set_blend(struct pipe_context *context, const struct pipe_blend *blend)
{
    if (UPDATE(context, blend, blend, sizeof *blend))
        pixel_state_changed(context);
}

void pipe_bind_texture(struct pipe_context *context, enum program_stage stage, int unit,
                       struct pipe_texture *texture)
{
    if (context->bound.textures[stage][unit] == texture)
        return;
    if (texture) { /* for the next draw, while the count is fetched */
        __builtin_prefetch(&texture->desc.sampler.compare);
        __builtin_prefetch(texture->desc.images);
    }
    REF_ASSIGN(context->bound.textures[stage][unit], texture);
    stage_changed(context, stage);
}

void pipe_bind_query(struct pipe_context *context, struct pipe_query *query)
{
    if (context->bound.query == query)
        return;
    REF_ASSIGN(context->bound.query, query);
    pixel_state_changed(context);
}

void pipe_bind_program(struct pipe_context *context, enum program_stage stage, const struct program *program)
{
    if (context->bound.programs[stage] == program)
        return;
    struct constants *constants = &context->bound.constants[stage];
    if (program && program->constant_count > constants->capacity) {
        free(constants->values);
        constants->values = calloc(program->constant_count, sizeof *constants->values);
        constants->capacity = constants->values ? program->constant_count : 0;
        if (!constants->values) {
            context->faults |= PIPE_FAULT_MEMORY;
            program = NULL;
        }
    }
    REF_ASSIGN(context->bound.programs[stage], program);
    context->snapshots.constants[stage] = NULL;
    stage_changed(context, stage);
    pixel_state_changed(context);
}

void pipe_set_constants(struct pipe_context *context, enum program_stage stage, const float (*values)[4])
{
    const struct program *program = context->bound.programs[stage];
    if (program && program->constant_count &&
        update(context->bound.constants[stage].values, values, program->constant_count * sizeof *values,
               &context->snapshots.constants[stage]))
        stage_changed(context, stage);
}
