/* Counts pixels, and hands each pass to the model. */
#include "raster/count/count.h"

#include "model/model.h"
#include "raster/sched/workers.h"
#include "raster/scratch.h"

#include <stdlib.h>

static uint64_t count_covered(const struct tile_work *work)
{
    uint64_t total = 0;
    FOR_EACH_BLOCK (block, work)
        total += __builtin_popcount(coverage_pixels(work->coverage[block]));
    return total;
}

static void stage_count_passed(struct tile_work *work, UNUSED const struct stage *stage)
{
    struct command_counts *counts = work->shader->counts;
    *(work->shader->writes_color ? &counts->written : &counts->passed_unwritten) += count_covered(work);
}

/* A cell is no larger than a tile, so no other thread adds to it. */
static void add_overdraw(struct overdraw *overdraw, const struct tile_work *work)
{
    FOR_EACH_BLOCK (block, work) {
        int x = work->tile_x * TILE_SIZE + place_x(work->queued[block].place),
            y = work->tile_y * TILE_SIZE + place_y(work->queued[block].place), shift = overdraw->shift;
        unsigned lanes = coverage_pixels(work->coverage[block]);
        if (1 << shift >= BLOCK_SIZE) {
            overdraw->cells[y >> shift][x >> shift] += __builtin_popcount(lanes);
            continue;
        }
        FOR_EACH_BIT (lane, lanes)
            overdraw->cells[(y + lane / BLOCK_SIZE) >> shift][(x + lane % BLOCK_SIZE) >> shift]++;
    }
}

static void stage_count_rasterized(struct tile_work *work, UNUSED const struct stage *stage)
{
    struct command_counts *counts = work->shader->counts;
    counts->rasterized[work->shader->shape] += count_covered(work);
    if (counts->overdraw)
        add_overdraw(counts->overdraw, work);
}

static struct shader *copy_shader(struct arena *arena, const struct shader *shader,
                                  const struct stage *stages, int count)
{
    /* With room for one more stage. */
    struct shader *copy = arena_allocate(arena, sizeof *copy + (count + 1) * sizeof *stages);
    if (!copy)
        return NULL;
    *copy = *shader;
    copy->stage_count = count;
    memcpy(copy->stages, stages, count * sizeof *stages);
    return copy;
}

struct shader *count_copy_untested(struct arena *arena, const struct shader *shader,
                                   const struct stage_list *list)
{
    struct shader *copy = copy_shader(arena, shader, list->stages, list->count);
    if (!copy)
        return NULL;
    copy->early = copy->late = (struct tests){0};
    copy->unscaled_units = 0; /* every texel must go through the sampler */
    return copy;
}

/* Whether a stage belongs to rasterisation, which comes before the chip's pixel shader. */
static bool shapes_primitive(const struct stage *stage, enum shape shape)
{
    return stage->run == stage_polygon_stipple || stage->run == stage_line_stipple ||
           stage->run == stage_smooth_edges ||
           (stage->run == stage_pixels && shape == SHAPE_PIXELS + PIPE_PIXELS_MASK);
}

struct shader *count_with_shader(struct arena *arena, const struct shader *shader,
                                 struct command_counts *counts)
{
    struct stage_list list;
    stages_compile_shading(&list, shader);
    int kept = 0;
    for (int i = 0; i < list.count; i++)
        if (shapes_primitive(&list.stages[i], shader->shape))
            list.stages[kept++] = list.stages[i];
    list.count = kept;

    struct shader *outline = count_copy_untested(arena, shader, &list),
                  *copy = copy_shader(arena, shader, shader->stages, shader->stage_count);
    if (!outline || !copy)
        return NULL;
    outline->stages[outline->stage_count++] = (struct stage){.run = stage_count_rasterized};
    outline->layout.end = outline->layout.first_float;
    outline->colors_read = 0;
    copy->stages[copy->stage_count++] = (struct stage){.run = stage_count_passed};
    copy->counts = outline->counts = counts;
    copy->outline = outline;
    return copy;
}

int count_scan(struct tile_work *work, const struct shader *copy, const struct bins *bins,
               struct bin_range range)
{
    int count = tile_take_entries(work, bins, range);
    work->shader = copy;
    tile_choose_scan(work);
    work->coarse.rejects = false;
    tile_queue_entries(work, range.first, count);
    tile_shade_queue(work);
    work->shader = NULL;
    return count;
}

struct rescan {
    const struct pipe_pass *pass;
    struct pipe_rect tiles;
};

static void rescan_tile(struct scratch *scratch, void *data, int index)
{
    const struct rescan *rescan = data;
    struct tile_work *work = &scratch->tile;
    int across = rescan->tiles.x1 - rescan->tiles.x0;
    work->tile_x = rescan->tiles.x0 + index % across;
    work->tile_y = rescan->tiles.y0 + index / across;
    for (const struct pipe_segment *segment = rescan->pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->counts ? segment->result : NULL;
        for (struct bin_range range = bins_of_tile(bins, work->tile_x, work->tile_y);
             range.first < range.end;) {
            const struct shader *shader = bins->groups[range.first->group].shader;
            range.first += shader ? count_scan(work, shader->outline, bins, range) : 1;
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
}
