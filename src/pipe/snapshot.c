/* Copies the bound state into the open pass, each group only when it has changed. */
#include "pipe/encoder.h"
#include "pipe/rect.h"

struct taker {
    struct pipe_context *context;
    bool failed;
};

static const void *take(struct taker *taker, const void **snapshot, const void *bound, size_t size)
{
    if (!*snapshot) {
        void *copy = encoder_allocate(taker->context, size);
        taker->failed |= !copy;
        *snapshot = copy ? memcpy(copy, bound, size) : NULL;
    }
    return *snapshot;
}

#define TAKE_PART(taker, group, size)                                                                        \
    take(taker, &(taker)->context->snapshots.group, &(taker)->context->bound.group, size)
#define TAKE(taker, group) TAKE_PART(taker, group, sizeof((taker)->context->bound.group))

static const void *take_program(struct taker *taker, enum program_stage stage)
{
    struct pipe_context *context = taker->context;
    const struct program *program = context->bound.programs[stage];
    if (!program)
        return NULL;
    taker->failed |= !encoder_hold(context, &context->pass->others, program);
    if (!program->constant_count)
        return NULL;
    return take(taker, &context->snapshots.constants[stage], context->bound.constants[stage].values,
                program->constant_count * sizeof(float[4]));
}

static void take_query(struct taker *taker, struct pipe_query *query)
{
    struct pipe_context *context = taker->context;
    if (!query || query->last_pass == context->pass_number)
        return;
    if (encoder_hold(context, &context->pass->queries, query)) {
        query->unfinished_passes++;
        query->last_pass = context->pass_number;
    } else {
        taker->failed = true;
    }
}

struct pipe_rect bound_scissor(const struct bound_state *bound)
{
    return rect_intersect(bound->scissor,
                          (struct pipe_rect){0, 0, bound->framebuffer.width, bound->framebuffer.height});
}

const struct pipe_pixel_state *snapshot_pixel_state(struct pipe_context *context)
{
    if (context->snapshots.pixel_state)
        return context->snapshots.pixel_state;
    const struct bound_state *bound = &context->bound;
    struct pipe_rect scissor = bound_scissor(bound);
    struct pipe_pixel_state *state = rect_is_empty(scissor) ? NULL : encoder_allocate(context, sizeof *state);
    if (!state)
        return NULL;

    struct taker taker = {.context = context};
    state->scissor = scissor;
    state->viewport = TAKE(&taker, viewport);
    state->rasterizer = TAKE(&taker, rasterizer);
    state->stipple = bound->rasterizer.polygon_stipple ? TAKE(&taker, stipple) : NULL;
    state->combiners = TAKE_PART(&taker, combiners, pipe_combiners_size(&bound->combiners));
    state->fragment = TAKE(&taker, fragment);
    state->depth_stencil = TAKE(&taker, depth_stencil);
    state->blend = TAKE(&taker, blend);
    state->program = bound->programs[PROGRAM_FRAGMENT];
    state->constants = take_program(&taker, PROGRAM_FRAGMENT);
    state->query = bound->query;
    take_query(&taker, bound->query);
    FOR_EACH_BIT (unit, usage_find_varyings(bound, state))
        taker.failed |= !encoder_hold(context, &context->pass->textures, state->textures[unit]);

    /* What the vertices must supply follows from this state. */
    uint32_t inputs = state->varyings | bound->fragment.fog_coordinate << 16 |
                      bound->rasterizer.fill[PIPE_FRONT] << 17 | bound->rasterizer.fill[PIPE_BACK] << 19;
    if (inputs != context->snapshots.pixel_inputs)
        context->snapshots.vertex_state = NULL;
    context->snapshots.pixel_inputs = inputs;
    return context->snapshots.pixel_state = taker.failed ? NULL : state;
}

static const struct pipe_vertex_state *snapshot_vertex_state(struct pipe_context *context, uint32_t varyings)
{
    if (context->snapshots.vertex_state)
        return context->snapshots.vertex_state;
    const struct bound_state *bound = &context->bound;
    struct pipe_vertex_state *state = encoder_allocate(context, sizeof *state);
    if (!state)
        return NULL;

    struct taker taker = {.context = context};
    state->clip = TAKE_PART(&taker, clip, pipe_clip_size(&bound->clip));
    state->lighting = TAKE_PART(&taker, lighting, pipe_lighting_size(&bound->lighting));
    FOR_EACH_BIT (unit, varyings >> VARYING_TEXCOORD0)
        state->texgen[unit] = TAKE(&taker, texgen[unit]);
    state->program = bound->programs[PROGRAM_VERTEX];
    state->constants = take_program(&taker, PROGRAM_VERTEX);
    context->snapshots.attribs = usage_find_attribs(bound, varyings);
    return context->snapshots.vertex_state = taker.failed ? NULL : state;
}

uint32_t snapshot_draw_state(struct pipe_context *context, struct pipe_command *command)
{
    if (!encoder_begin_commands(context) || !(command->pixel_state = snapshot_pixel_state(context)))
        return 0;
    struct taker taker = {.context = context};
    command->vertex_state = snapshot_vertex_state(context, command->pixel_state->varyings);
    command->transform = TAKE(&taker, transform);
    return command->vertex_state && command->transform ? context->snapshots.attribs : 0;
}
