/* Walks a tile's bins in order, and takes each vector of primitives through set-up and the scan. */
#include "raster/tile/clear.h"
#include "raster/tile/compose.h"
#include "raster/tile/rasterizer.h"

void rasterizer_begin(struct rasterizer *rasterizer, struct tile_targets *targets,
                      struct fragment_batch *batch)
{
    assert(!rasterizer->state && !rasterizer->queue.count);
    rasterizer->targets = targets;
    rasterizer->batch = batch;
    rasterizer->band = (struct band){0, TILE_BLOCKS_ACROSS};
    rasterizer->colors_ahead = (const uint32_t *)&rasterizer->primitives;
    if (targets->all->present & 1 << TARGET_COLOR)
        rasterizer->colors_ahead =
            image_tile_blocks(targets_image(targets, TARGET_COLOR), targets_index(targets, TARGET_COLOR));
    coarse_depth_forget(&rasterizer->coarse);
    if (batch) {
        batch->targets = targets;
        batch->primitives = &rasterizer->primitives;
    }
}

static uint32_t *use_target(struct rasterizer *rasterizer, enum target target)
{
    if (!(rasterizer->variant->targets_used >> target & 1))
        return NULL;
    return rasterizer->variant->targets_written >> target & 1 ? targets_open(rasterizer->targets, target)
                                                              : targets_read(rasterizer->targets, target);
}

static void select_state(struct rasterizer *rasterizer, const struct fragment_state *state)
{
    rasterizer->state = state;
    rasterizer->variant = state->variant;
    rasterizer->bounds = bounds_in_tile(state, rasterizer->targets->x, rasterizer->targets->y);
    scan_prepare(rasterizer);
}

static void finish_state(struct rasterizer *rasterizer)
{
    if (!rasterizer->state)
        return;
    /* Late tests change what the next state's early ones read. */
    if (tests_any(rasterizer->variant->late))
        queue_shade(rasterizer);
    if (rasterizer->targets->samples_passed)
        rasterizer->state->pixel->query->samples += rasterizer->targets->samples_passed;
    rasterizer->targets->samples_passed = 0;
    rasterizer->state = NULL;
}

static void start_state(struct rasterizer *rasterizer, const struct fragment_state *state)
{
    finish_state(rasterizer);
    fragment_state_prefetch(state);
    select_state(rasterizer, state);
    rasterizer->targets->depth = use_target(rasterizer, TARGET_DEPTH);
    rasterizer->targets->stencil = use_target(rasterizer, TARGET_STENCIL);
}

static bool has_whole_tile(const struct rasterizer *rasterizer)
{
    return rasterizer->band.end - rasterizer->band.first == TILE_BLOCKS_ACROSS;
}

/* Returns the lanes whose boxes are not empty then. Set-up must not see the band, since its planes depend on
 * the bounds. */
static unsigned cut_boxes_to_band(struct outlines *outlines, struct band band)
{
    const vi boxes = vi_load(outlines->boxes), row = boxes >> 4 & 15,
             first = vi_max(row, vi_splat(band.first)),
             last = vi_min(row + (boxes >> 16), vi_splat(band.end - 1));
    vi_store(outlines->boxes,
             vi_select(last - first, boxes, (boxes & 0xff0f) | first << 4 | (last - first) << 16));
    return vi_signs(last >= first);
}

/* Sets up and scans a vector of entries with the selected state. */
static void queue_entries(struct rasterizer *rasterizer, const struct bins *bins,
                          const struct bin_entry *entries, int count)
{
    assert(rasterizer->slots_used + LANES <= PRIMITIVE_SLOTS && rasterizer->queue.count <= QUEUED_BLOCKS);
    const struct setup_request request = {rasterizer->state,
                                          bins,
                                          entries,
                                          count,
                                          rasterizer->bounds,
                                          rasterizer->targets->y,
                                          vi_splat(rasterizer->targets->x)};
    struct setup setup;
    const int first = rasterizer->queue.count;
    unsigned lanes = setup_primitives(&setup, &request, &rasterizer->outlines, &rasterizer->primitives,
                                      rasterizer->slots_used);
    if (!has_whole_tile(rasterizer))
        lanes &= cut_boxes_to_band(&rasterizer->outlines, rasterizer->band);
    scan_primitives(rasterizer, lanes);
    if (!rasterizer->variant->stage_count)
        rasterizer->queue.count = first;
    if (rasterizer->queue.count == first)
        return;
    setup_varyings(&setup);
    queue_note_blocks(rasterizer, first);
    rasterizer->slots_used += count;
}

void rasterizer_draw_untested(struct rasterizer *rasterizer, const struct fragment_state *state,
                              const struct bins *bins, const struct bin_entry *entries, int count)
{
    assert(!tests_any(state->variant->early) && !tests_any(state->variant->late));
    select_state(rasterizer, state);
    queue_entries(rasterizer, bins, entries, count);
    queue_shade(rasterizer);
    rasterizer->state = NULL;
}

/* Another core wrote the vertices, and they are scattered: ask for them a vector of primitives ahead. */
static void prefetch_vertices(const struct bins *bins, const struct bin_entry *entry,
                              const struct bin_entry *end)
{
    __asm__ volatile(""); /* or GCC drops calls to this, as having no effect */
    for (end = entry + MIN(end - entry, LANES); entry < end; entry++) {
        UNROLLED
        for (int corner = 0; corner < 3; corner++)
            __builtin_prefetch(bins->words + entry->vertices[corner]);
        __builtin_prefetch(bins->groups[entry->group].state);
    }
}

/* A clear, or a static object. Either changes the targets at once, so all before it is shaded first. */
static void draw_rectangle(struct rasterizer *rasterizer, const struct bin_group *group)
{
    finish_state(rasterizer);
    queue_shade(rasterizer);
    coarse_depth_forget(&rasterizer->coarse);
    if (group->compose)
        tile_compose(rasterizer->targets, group->compose);
    else
        tile_clear(rasterizer->targets, group->clear);
}

/* Returns whether any of the entries was a primitive. */
static bool draw_entries(struct rasterizer *rasterizer, const struct bins *bins, struct bin_range range)
{
    bool drew = false;
    while (range.first < range.end) {
        const struct bin_group *group = &bins->groups[range.first->group];
        if (!group->state) {
            draw_rectangle(rasterizer, group);
            range.first++;
            continue;
        }
        if (group->state != rasterizer->state)
            start_state(rasterizer, group->state);
        int count = bins_count_alike(bins, range);
        prefetch_vertices(bins, range.first + count, range.end);
        coarse_depth_update(rasterizer);
        queue_entries(rasterizer, bins, range.first, count);
        range.first += count;
        drew = true;
        /* With late tests the queue stays short, so that the early test sees depths that are nearly current.
         */
        if (rasterizer->slots_used + LANES > PRIMITIVE_SLOTS ||
            rasterizer->queue.count >=
                (tests_any(rasterizer->variant->late) ? 4 * BATCH_BLOCKS : QUEUED_BLOCKS))
            queue_shade(rasterizer);
    }
    return drew;
}

/* Draws those entries that may touch the band. */
static bool draw_entries_in_band(struct rasterizer *rasterizer, const struct bins *bins,
                                 struct bin_range range)
{
    while (range.first < range.end && bins->groups[range.first->group].clear)
        range.first++;
    const struct band band = rasterizer->band;
    const int tile_y = rasterizer->targets->y;
    bool drew = false;
    while (range.first < range.end) {
        struct bin_entry kept[32 * LANES], *end = kept;
        for (; range.first < range.end && end < kept + ARRAY_COUNT(kept); range.first++) {
            *end = *range.first;
            end += entry_may_touch(range.first->flags, tile_y, band);
        }
        drew |= draw_entries(rasterizer, bins, (struct bin_range){kept, end});
    }
    return drew;
}

/* One segment's entries in the tile. */
struct part {
    const struct bins *bins; /* NULL after the last */
    struct bin_range range;
};

static struct part next_part(const struct tile_targets *targets, const struct pipe_segment **segment)
{
    for (; *segment; *segment = (*segment)->next) {
        struct part part = {(*segment)->result, bins_of_tile((*segment)->result, targets->x, targets->y)};
        if (part.range.first < part.range.end) {
            __builtin_prefetch(part.range.first);
            __builtin_prefetch(part.range.first + LANES / 2);
            *segment = (*segment)->next;
            return part;
        }
    }
    return (struct part){0};
}

bool rasterizer_draw_pass(struct rasterizer *rasterizer, const struct pipe_pass *pass)
{
    const struct tile_targets *targets = rasterizer->targets;
    const struct pipe_segment *segment = pass->segments;
    bool drew = false;
    /* While one segment is drawn, the next one's first vertices are on their way, and the entries of the one
     * after. */
    for (struct part part = {0}, next = next_part(targets, &segment), after = next_part(targets, &segment);
         part.bins || next.bins; part = next, next = after, after = next_part(targets, &segment)) {
        if (next.bins)
            prefetch_vertices(next.bins, next.range.first, next.range.end);
        drew |= (has_whole_tile(rasterizer) ? draw_entries : draw_entries_in_band)(rasterizer, part.bins,
                                                                                   part.range);
    }
    finish_state(rasterizer);
    queue_shade(rasterizer);
    return drew;
}
