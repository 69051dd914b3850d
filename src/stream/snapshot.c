/* Copies the bound state into the open pass, each group only when it has changed. */
#include "pipe/rect.h"
#include "stream/encoder.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { HASHED_BYTES = 128 }; /* which reach the first few textures, and take XXH3's short path */

struct taker {
    struct pipe_context *context;
    bool failed;
};

static const void *copy(struct taker *taker, const void *state, size_t size)
{
    void *memory = encoder_allocate(taker->context, size);
    taker->failed |= !memory;
    return memory ? memcpy(memory, state, size) : NULL;
}

static const void *share(struct taker *taker, const void *state, size_t size)
{
    struct snapshots *snapshots = &taker->context->snapshots;
    size_t place = XXH3_64bits(state, MIN(size, HASHED_BYTES)) % SHARED_SNAPSHOTS;
    const void **earlier = &snapshots->earlier[place];
    if (!*earlier || snapshots->earlier_sizes[place] != size || memcmp(*earlier, state, size) != 0) {
        *earlier = copy(taker, state, size);
        snapshots->earlier_sizes[place] = size;
    }
    return *earlier;
}

/* `how` is one of the two above. */
#define TAKE_FROM(taker, how, group, state, size)                                                            \
    ((taker)->context->snapshots.group ?: ((taker)->context->snapshots.group = how(taker, state, size)))
#define TAKE_PART(taker, how, group, size) TAKE_FROM(taker, how, group, &(taker)->context->bound.group, size)
#define TAKE(taker, how, group) TAKE_PART(taker, how, group, sizeof((taker)->context->bound.group))

static const void *take_program(struct taker *taker, enum program_stage stage)
{
    struct pipe_context *context = taker->context;
    const struct program *program = context->bound.programs[stage];
    if (!program)
        return NULL;
    taker->failed |= !encoder_hold(context, &context->pass->others, program);
    if (!program->constant_count)
        return NULL;
    return TAKE_FROM(taker, copy, constants[stage], context->bound.constants[stage].values,
                     program->constant_count * sizeof(float[4]));
}

static void take_fixed_function(struct taker *taker, struct pipe_pixel_state *state)
{
    struct pipe_context *context = taker->context;
    const struct bound_state *bound = &context->bound;
    state->program =
        fixed_function_find(&context->fixed_function, &bound->combiners, bound->textures[PROGRAM_FRAGMENT],
                            state->color_sum, bound->fragment.unclamped);
    if (!state->program)
        context->faults |= PIPE_FAULT_MEMORY;
    taker->failed |= !state->program || !encoder_hold(context, &context->pass->others, state->program);
    float constants[PIPE_MAX_TEXCOORDS][4];
    for (int k = 0; k < bound->combiners.count; k++)
        memcpy(constants[k], bound->combiners.stages[k].constant, sizeof *constants);
    state->constants =
        bound->combiners.count ? share(taker, constants, bound->combiners.count * sizeof *constants) : NULL;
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
    if (rect_is_empty(scissor))
        return NULL;

    struct taker taker = {.context = context};
    ZEROED(struct pipe_pixel_state, state);
    state.scissor = scissor;
    state.viewport = TAKE(&taker, share, viewport);
    state.rasterizer = TAKE(&taker, share, rasterizer);
    state.stipple = bound->rasterizer.polygon_stipple ? TAKE(&taker, share, stipple) : NULL;
    state.combiners = TAKE_PART(&taker, share, combiners, pipe_combiners_size(&bound->combiners));
    state.fragment = TAKE(&taker, share, fragment);
    state.depth_stencil = TAKE(&taker, share, depth_stencil);
    state.blend = TAKE(&taker, share, blend);
    state.program = bound->programs[PROGRAM_FRAGMENT];
    state.constants = take_program(&taker, PROGRAM_FRAGMENT);
    state.query = bound->query;
    take_query(&taker, bound->query);
    usage_find_shading(bound, &state);
    if (UNLIKELY(state.float_colors) && !state.program)
        take_fixed_function(&taker, &state);
    FOR_EACH_BIT (unit, usage_find_varyings(bound, &state))
        taker.failed |= !encoder_hold(context, &context->pass->textures, state.textures[unit]);

    if (state.textures[0]) { /* the geometry stage will want it */
        __builtin_prefetch(state.textures[0]->desc.images[0][0]);
        __builtin_prefetch(state.textures[0]->desc.images[0][0] + 1);
    }

    /* What the vertices must supply follows from this state. */
    uint32_t inputs = (uint16_t)state.varyings | bound->fragment.fog_coordinate << 16 |
                      bound->rasterizer.fill[PIPE_FRONT] << 17 | bound->rasterizer.fill[PIPE_BACK] << 19;
    if (inputs != context->snapshots.pixel_inputs)
        context->snapshots.vertex_state = NULL;
    context->snapshots.pixel_inputs = inputs;
    return context->snapshots.pixel_state = taker.failed ? NULL : share(&taker, &state, sizeof state);
}

static const struct pipe_vertex_state *snapshot_vertex_state(struct pipe_context *context, uint64_t varyings)
{
    if (context->snapshots.vertex_state)
        return context->snapshots.vertex_state;
    const struct bound_state *bound = &context->bound;
    struct pipe_vertex_state *state = encoder_allocate(context, sizeof *state);
    if (!state)
        return NULL;

    struct taker taker = {.context = context};
    state->clip = TAKE_PART(&taker, copy, clip, pipe_clip_size(&bound->clip));
    state->lighting = TAKE_PART(&taker, copy, lighting, pipe_lighting_size(&bound->lighting));
    state->program = bound->programs[PROGRAM_VERTEX];
    FOR_EACH_BIT (unit, texcoord_units(varyings))
        state->texgen[unit] = TAKE(&taker, copy, texgen[unit]);
    FOR_EACH_BIT (unit, state->program ? state->program->textures : 0) {
        state->textures[unit] = bound->textures[PROGRAM_VERTEX][unit];
        taker.failed |= !encoder_hold(context, &context->pass->textures, state->textures[unit]);
    }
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
    command->transform = TAKE(&taker, copy, transform);
    return command->vertex_state && command->transform ? context->snapshots.attribs : 0;
}
