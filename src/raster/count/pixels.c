/* Counts pixels, and hands each pass to the model. */
#include "raster/count/count.h"

#include "model/model.h"
#include "raster/sched/workers.h"
#include "raster/scratch.h"
#include "raster/tile/rasterizer.h"
#include "util/clock.h"

#include <stdlib.h>

static uint64_t count_covered(const struct fragment_batch *batch)
{
    uint64_t total = 0;
    FOR_EACH_BLOCK (block, batch)
        total += __builtin_popcount(coverage_pixels(batch->coverage[block]));
    return total;
}

static void stage_count_passed(struct fragment_batch *batch, UNUSED const struct stage *stage)
{
    struct command_counts *counts = batch->state->counts;
    *(batch->variant->key.color_targets ? &counts->written : &counts->passed_unwritten) +=
        count_covered(batch);
}

/* A cell is no larger than a tile, so no other thread adds to it. */
static void add_overdraw(struct overdraw *overdraw, const struct fragment_batch *batch)
{
    FOR_EACH_BLOCK (block, batch) {
        int x = batch->targets->x * TILE_SIZE + block_x(batch->blocks[block].index),
            y = batch->targets->y * TILE_SIZE + block_y(batch->blocks[block].index), shift = overdraw->shift;
        unsigned lanes = coverage_pixels(batch->coverage[block]);
        if (1 << shift >= BLOCK_SIZE) {
            overdraw->cells[y >> shift][x >> shift] += __builtin_popcount(lanes);
            continue;
        }
        FOR_EACH_BIT (lane, lanes)
            overdraw->cells[(y + lane / BLOCK_SIZE) >> shift][(x + lane % BLOCK_SIZE) >> shift]++;
    }
}

static void stage_count_rasterized(struct fragment_batch *batch, UNUSED const struct stage *stage)
{
    struct command_counts *counts = batch->state->counts;
    counts->rasterized[batch->variant->key.shape] += count_covered(batch);
    if (counts->overdraw)
        add_overdraw(counts->overdraw, batch);
}

/* Gives the state a variant of its own, with other stages. Returns NULL when memory runs out. */
static struct fragment_variant *replace_stages(struct arena *arena, struct fragment_state *state,
                                               const struct stage *stages, int count, stage_function *last)
{
    struct fragment_variant *copy = arena_allocate(arena, variant_size(count + 1));
    if (!copy)
        return NULL;
    *copy = *state->variant;
    memcpy(copy->stages, stages, count * sizeof *stages);
    copy->stages[count] = (struct stage){.run = last};
    copy->stage_count = count + (last != NULL);
    copy->occludes = copy->adds_light = false; /* these short cuts skip blocks that must be counted */
    state->variant = copy;
    return copy;
}

static struct fragment_state *copy_untested(struct arena *arena, const struct fragment_state *state,
                                            const struct stage_list *list, stage_function *last)
{
    struct fragment_state *copy = arena_copy(arena, state, sizeof *state);
    struct fragment_variant *variant =
        copy ? replace_stages(arena, copy, list->stages, list->count, last) : NULL;
    if (!variant)
        return NULL;
    variant->early = variant->late = (struct tests){0};
    copy->unscaled_units = 0; /* every texel must go through the sampler */
    return copy;
}

struct fragment_state *count_copy_untested(struct arena *arena, const struct fragment_state *state,
                                           const struct stage_list *list)
{
    return copy_untested(arena, state, list, NULL);
}

/* Whether a stage belongs to rasterisation, which comes before the chip's pixel shader. */
static bool shapes_primitive(const struct stage *stage, const struct fragment_key *key)
{
    return stage->run == stage_polygon_stipple || stage->run == stage_line_stipple ||
           stage->run == stage_smooth_edges ||
           (stage->run == stage_pixels && key_draws_pixels(key, PIPE_PIXELS_MASK));
}

struct fragment_state *count_with_state(struct geometry *geometry, struct fragment_state *state)
{
    const struct fragment_variant *variant = state->variant;
    struct arena *arena = &geometry->binner.arena;
    struct stage_list list;
    stages_compile_shading(&list, &variant->key);
    int kept = 0;
    for (int i = 0; i < list.count; i++)
        if (shapes_primitive(&list.stages[i], &variant->key))
            list.stages[kept++] = list.stages[i];
    list.count = kept;

    state->counts = geometry->counts;
    struct fragment_state *outline = copy_untested(arena, state, &list, stage_count_rasterized);
    if (!outline || !replace_stages(arena, state, variant->stages, variant->stage_count, stage_count_passed))
        return NULL;
    outline->layout.end = outline->layout.first_float; /* it needs no varyings */
    state->outline = outline;
    return state;
}

void count_scan(struct scratch *scratch, int tile_x, int tile_y, const struct fragment_state *copy,
                const struct bins *bins, const struct bin_entry *entries, int count)
{
    static const struct render_targets none;
    struct tile_targets targets;
    targets_begin(&targets, &none, tile_x, tile_y);
    rasterizer_begin(scratch->rasterizer, &targets, scratch->batch);
    rasterizer_draw_untested(scratch->rasterizer, copy, bins, entries, count);
}

struct rescan {
    const struct pipe_pass *pass;
    struct pipe_rect tiles;
};

static void rescan_tile(struct scratch *scratch, void *data, int index)
{
    const struct rescan *rescan = data;
    int across = rescan->tiles.x1 - rescan->tiles.x0;
    int x = rescan->tiles.x0 + index % across, y = rescan->tiles.y0 + index / across;
    for (const struct pipe_segment *segment = rescan->pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->counts ? segment->result : NULL;
        for (struct bin_range range = bins_of_tile(bins, x, y); range.first < range.end;) {
            const struct fragment_state *state = bins->groups[range.first->group].state;
            int count = state ? bins_count_alike(bins, range) : 1;
            if (state)
                count_scan(scratch, x, y, state->outline, bins, range.first, count);
            range.first += count;
        }
    }
}

static void rescan_pass(struct scratch *scratch, struct profile *profile, const struct pipe_pass *pass,
                        struct pipe_rect tiles)
{
    struct overdraw *overdraw = profile_overdraw(profile, &pass->framebuffer);
    int64_t work = 0;
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next) {
        struct segment_counts *counts = segment->counts;
        for (int i = 0; counts && i < counts->command_count; i++)
            counts->commands[i].overdraw = overdraw;
        work += segment->result ? ((const struct bins *)segment->result)->work : 0;
    }
    workers_for(scratch, (int)rect_area(tiles), work, rescan_tile, &(struct rescan){pass, tiles});
}

static void add_segment(struct profile *profile, const struct pipe_segment *segment,
                        struct texel_trace *trace)
{
    struct segment_counts *all = segment->counts;
    struct command_counts *counts = all->commands;
    for (const struct pipe_command *command = segment->commands; command; command = command->next, counts++) {
        if (trace && all->binned && segment->result && command->kind <= PIPE_COMMAND_PIXELS)
            count_trace(trace, segment->result, all->binned + counts->first_binned,
                        all->binned + (command->next ? counts[1].first_binned : all->binned_count));
        struct work *work = &counts->work;
        for (int shape = 0; shape < SHAPE_COUNT; shape++)
            work->pixels_shaded += (double)counts->rasterized[shape];
        /* The outlines of unfilled triangles are theirs too. */
        bool only_triangles =
            !work->lines_rasterized && !work->points_rasterized && work->triangles_rasterized;
        work->triangle_pixels =
            only_triangles ? work->pixels_shaded : (double)counts->rasterized[SHAPE_TRIANGLE];
        work->pixels_written = (double)counts->written;
        work->pixels_passed = work->pixels_written + (double)counts->passed_unwritten;
        profile_add_command(profile, command, work);
    }
    free(all->binned);
    free(all);
}

void count_pass(struct scratch *scratch, const struct pipe_pass *pass, struct pipe_rect tiles)
{
    int64_t start = clock_now();
    struct profile *profile = model_lock();
    if (pass->transfers)
        profile_flush_caches(profile);
    bool drew = !rect_is_empty(tiles), traces = drew && pass->textures && profile->sampling;
    if (drew)
        rescan_pass(scratch, profile, pass, tiles);
    struct texel_trace *trace = traces ? count_start_trace(scratch, profile, &pass->framebuffer) : NULL;
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next)
        if (segment->counts)
            add_segment(profile, segment, trace);
    if (traces && !(trace && count_end_trace(trace)))
        *pass->faults |= PIPE_FAULT_MEMORY;
    model_unlock();
    model_add_cost(clock_now() - start);
}
