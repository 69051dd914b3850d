/* Gathers steps into groups, and runs each group over the tiles that have changed. */
#include "raster/postfx/filter.h"

#include "raster/postfx/plan.h"
#include "raster/sched/workers.h"
#include "raster/scratch.h"
#include "util/shortcuts.h"

enum { COST_PER_PIXEL = 4 }; /* of a step, in copies */

struct group {
    const struct pipe_pass *pass;
    const struct pipe_transfer *transfer;
    struct presentation *presentation;
    struct arena arena;
    bool reuses_tiles;
    int count, spans_across;
    struct step_plan *plans[MAX_GROUP];
    atomic_uint changed; /* a bit for each step that wrote to its image */
};

static bool step_reads(const struct pipe_filter_step *step, const struct pipe_image *image)
{
    FOR_EACH_BIT (unit, pipe_filter_units(step))
        if (step->sources[unit].image == image)
            return true;
    return false;
}

static int find_producer(const struct group *group, const struct pipe_image *image)
{
    int index = group->count - 1;
    while (index >= 0 && group->plans[index]->step->destination != image)
        index--;
    return index;
}

static bool can_join(const struct group *group, const struct step_plan *plan)
{
    const struct pipe_filter_step *step = plan->step;
    const struct pipe_image_desc *size = &group->plans[0]->step->destination->desc;
    if (group->count == MAX_GROUP || !plan->split || step->destination->desc.width != size->width ||
        step->destination->desc.height != size->height || find_producer(group, step->destination) >= 0)
        return false;
    FOR_EACH_BIT (unit, plan->scattered_units)
        if (find_producer(group, step->sources[unit].image) >= 0)
            return false;
    for (int i = 0; i < group->count; i++)
        if (step_reads(group->plans[i]->step, step->destination))
            return false;
    return true;
}

static enum result_place choose_place(const struct group *group, const struct pipe_filter_step *step)
{
    const struct pipe_filter_step *last = group->plans[group->count - 1]->step,
                                  *end = group->transfer->steps + group->transfer->step_count;
    if (!step->temporary)
        return RESULT_IN_IMAGE;
    for (const struct pipe_filter_step *later = last + 1; later < end; later++) {
        if (step_reads(later, step->destination))
            return RESULT_IN_IMAGE;
        if (later->destination == step->destination)
            return RESULT_IN_BAND;
    }
    const struct pipe_pass *pass = group->pass;
    if (pass->output.source.image != step->destination)
        return RESULT_IN_BAND;
    bool shown = pass->output.kind == PIPE_OUTPUT_PRESENT && !pass->segments && !group->transfer->next;
    return shown && step == last ? RESULT_IN_FRAME : RESULT_IN_IMAGE;
}

static bool prepare_source(struct scratch *scratch, struct step_plan *plan, unsigned unit)
{
    const struct pipe_filter_source *source = &plan->step->sources[unit];
    struct image *image = image_of(source->image);
    if (plan->split && !plan->untiled && image->blocks && !(plan->scattered_units >> unit & 1))
        plan->untiled = image;
    if (!plan->split || (image == plan->untiled && !(plan->scattered_units >> unit & 1)))
        return image_acquire(scratch, image, IMAGE_READ);
    bool filtered = plan->split->pixels->textures >> unit & 1 && source->filter == PIPE_FILTER_LINEAR &&
                    !pipe_format_is_wide(source->image->desc.format);
    return image_acquire(scratch, image, filtered ? IMAGE_SAMPLE : IMAGE_READ_ROWS);
}

static bool prepare_step(struct scratch *scratch, struct group *group, struct step_plan *plan)
{
    plan->place = choose_place(group, plan->step);
    FOR_EACH_BIT (unit, pipe_filter_units(plan->step)) {
        plan->producers[unit] = find_producer(group, plan->step->sources[unit].image);
        if (plan->producers[unit] < 0 && !prepare_source(scratch, plan, unit))
            return false;
    }
    for (int tap = 0; plan->split && tap < plan->split->tap_count; tap++) {
        int producer = plan->producers[plan->split->tap_units[tap]];
        plan->taps[tap].band =
            producer >= 0 && group->plans[producer]->place == RESULT_IN_BAND ? producer : -1;
        if (plan->taps[tap].image == plan->untiled && plan->taps[tap].own_pixel)
            plan->taps[tap].band = UNTILED_BAND;
    }
    if (plan->place == RESULT_IN_IMAGE && !image_acquire(scratch, plan->destination, IMAGE_WRITE_ROWS))
        return false;
    if (!group->reuses_tiles)
        plan->hash = image_unique_hash();
    return !group->reuses_tiles || filter_hash_plan(&group->arena, plan);
}

/* Notes what the tile is about to hold, and returns false if it holds that already. */
static bool claim_tile(const struct group *group, const struct step_plan *plan, int index, struct hash hash)
{
    struct tile *tile = &plan->destination->tiles[index];
    if (plan->place == RESULT_IN_IMAGE) {
        if (tile->forms & TILE_IN_ROWS && hash_equal(tile->hash, hash))
            return false;
        *tile = (struct tile){.forms = TILE_IN_ROWS, .hash = hash};
        return true;
    }
    if (plan->place == RESULT_IN_BAND || !group->presentation->in_buffer)
        return false;
    /* The presenter compares the hash; having no rows, the tile is never taken to hold those pixels. */
    image_clear_tile(plan->destination, index, (struct texel){0});
    tile->hash = hash;
    bool stale = !hash_equal(group->presentation->in_buffer[index], hash);
    group->presentation->in_buffer[index] = hash;
    return stale;
}

/* Returns a bit for each step that must run on the tile. */
static unsigned find_work(const struct group *group, int tile_x, int tile_y)
{
    struct hash hashes[MAX_GROUP];
    unsigned steps = 0, bands = 0;
    for (int i = 0; i < group->count; i++) {
        const struct step_plan *plan = group->plans[i];
        hashes[i] = group->reuses_tiles ? filter_hash_tile(plan, hashes, tile_x, tile_y) : plan->hash;
        if (claim_tile(group, plan, image_tile_index(plan->destination, 0, tile_x, tile_y), hashes[i]))
            steps |= bands | 1U << i;
        bands |= (unsigned)(plan->place == RESULT_IN_BAND) << i;
    }
    return steps;
}

static struct pipe_memory find_memory(struct scratch *scratch, const struct group *group, unsigned index,
                                      struct pipe_rect rect)
{
    const struct step_plan *plan = group->plans[index];
    if (plan->place == RESULT_IN_FRAME)
        return memory_at(group->presentation->frame.memory, rect.x0, rect.y0);
    if (plan->place == RESULT_IN_BAND)
        return filter_band(scratch->filter, index);
    const struct image *image = plan->destination;
    return (struct pipe_memory){image_row(image, 0, rect.y0) + rect.x0 * image->words,
                                image->base.desc.width * image->words * (ptrdiff_t)sizeof(uint32_t),
                                PIPE_LAYOUT_NATIVE};
}

static void run_span(struct scratch *scratch, void *data, int index)
{
    struct group *group = data;
    const struct image *shape = group->plans[0]->destination;
    int first = index % group->spans_across * SPAN_TILES, tile_y = index / group->spans_across;
    int count = MIN(shape->tiles_across - first, SPAN_TILES);
    unsigned work[SPAN_TILES];
    for (int i = 0; i < count; i++)
        work[i] = find_work(group, first + i, tile_y);

    for (int start = 0, end; start < count; start = end) {
        for (end = start + 1; end < count && work[end] == work[start];)
            end++;
        struct pipe_rect rect =
            rect_intersect(rect_union(tile_rect(first + start, tile_y), tile_rect(first + end - 1, tile_y)),
                           rect_of_image(&shape->base));
        for (int y = rect.y0; y < rect.y1; y += BAND_ROWS) {
            struct pipe_rect band = {rect.x0, y, rect.x1, MIN(y + BAND_ROWS, rect.y1)};
            FOR_EACH_BIT (step, work[start])
                filter_shade(scratch, group->plans[step], band, find_memory(scratch, group, step, band));
        }
        if (work[start] & ~atomic_load_explicit(&group->changed, memory_order_relaxed))
            group->changed |= work[start];
    }
}

static bool run_group(struct scratch *scratch, struct group *group)
{
    for (int i = 0; i < group->count; i++)
        if (!prepare_step(scratch, group, group->plans[i]))
            return false;
    const struct step_plan *last = group->plans[group->count - 1];
    if (last->place == RESULT_IN_FRAME)
        present_begin(group->presentation, &group->pass->output);

    struct pipe_rect whole = rect_of_image(last->step->destination);
    group->spans_across = DIVIDE_UP(whole.x1, SPAN_PIXELS);
    group->changed = 0;
    workers_for(scratch, group->spans_across * last->destination->tiles_down,
                rect_area(whole) * group->count * COST_PER_PIXEL, run_span, group);
    if (rect_area(whole) == 1 && group->reuses_tiles && last->place == RESULT_IN_IMAGE)
        filter_hash_contents(last->destination);
    for (int i = 0; i < group->count; i++)
        if (group->changed >> i & 1 || group->plans[i]->place == RESULT_IN_FRAME)
            image_release(group->plans[i]->destination, whole, 0, 1, true);
    group->count = 0;
    return true;
}

static bool run_steps(struct scratch *scratch, struct group *group)
{
    for (int i = 0; i < group->transfer->step_count; i++) {
        struct step_plan *plan = arena_allocate(&group->arena, sizeof *plan);
        if (!plan || !filter_plan(scratch, &group->arena, &group->transfer->steps[i], plan))
            return false;
        if (group->count && !can_join(group, plan) && !run_group(scratch, group))
            return false;
        group->plans[group->count++] = plan;
    }
    return !group->count || run_group(scratch, group);
}

bool filter_run(struct scratch *scratch, const struct pipe_pass *pass, const struct pipe_transfer *transfer,
                struct presentation *presentation)
{
    struct group group = {.pass = pass,
                          .transfer = transfer,
                          .presentation = presentation,
                          .reuses_tiles = shortcut_is_on(SHORTCUT_TILE_REUSE)};
    bool done = run_steps(scratch, &group);
    arena_finish(&group.arena);
    return done;
}
