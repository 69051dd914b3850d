#include "raster/lazy/reuse.h"
#include "raster/tile/setup.h"

uint32_t *tile_open(struct tile_work *work, enum target target)
{
    if (!work->blocks[target]) {
        struct image *image = tile_image(work, target);
        int index = tile_index(work, target);
        image_fill_blocks(image, index);
        work->plain[target] = image->tiles[index].plain;
        work->blocks[target] = image_open_tile(image, index);
        image->tiles[index].signature = work->targets->signature;
    }
    return work->blocks[target];
}

void tile_close(struct tile_work *work, enum target target)
{
    if (work->blocks[target])
        tile_image(work, target)->tiles[tile_index(work, target)].plain =
            work->plain[target] & ~work->touched;
    work->blocks[target] = NULL;
}

/* A tile that is only read keeps its signature, and stays cleared if it is. */
static uint32_t *use_target(struct tile_work *work, enum target target)
{
    if (!(work->shader->targets_used >> target & 1))
        return NULL;
    if (work->shader->targets_written >> target & 1 || work->blocks[target])
        return tile_open(work, target);
    image_fill_blocks(tile_image(work, target), tile_index(work, target));
    return image_tile_blocks(tile_image(work, target), tile_index(work, target));
}

static void finish_shader(struct tile_work *work)
{
    if (!work->shader)
        return;
    /* Late tests change what the next shader's early ones read. */
    if (tests_any(work->shader->late))
        tile_shade_queue(work);
    if (work->samples_passed)
        work->shader->state->query->samples += work->samples_passed;
    work->samples_passed = 0;
    work->shader = NULL;
}

static void select_shader(struct tile_work *work, const struct shader *shader)
{
    work->shader = shader;
    struct pipe_rect bounds = work->bounds = rect_intersect(
        rect_move(shader->bounds, -work->tile_x * TILE_SIZE, -work->tile_y * TILE_SIZE), tile_rect(0, 0));
    work->bounds_cut_blocks = (bounds.x0 | bounds.y0 | bounds.x1 | bounds.y1) % BLOCK_SIZE;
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
        __builtin_prefetch(bins->groups[entry->group].shader);
    }
}

int tile_take_entries(struct tile_work *work, const struct bins *bins, struct bin_range range)
{
    const struct shader *shader = bins->groups[range.first->group].shader;
    if (shader != work->shader)
        select_shader(work, shader);
    work->bins = bins;
    work->words = bins->words;

    int most = (int)MIN(range.end - range.first, LANES), count = 1;
    /* Groups follow one another, unless front and back faces are drawn as different shapes. */
    const enum pipe_fill *fill = shader->state->rasterizer->fill;
    if (range.first[most - 1].group == range.first->group && fill[PIPE_FRONT] == fill[PIPE_BACK])
        count = most;
    while (count < most && bins->groups[range.first[count].group].shader == shader)
        count++;
    prefetch_vertices(bins, range.first + count, range.end);
    return count;
}

/* The queue is shaded some time later. */
ALWAYS_INLINE void prefetch_texture(struct texture_hint hint)
{
    if (!hint.texture)
        return;
    UNROLLED
    for (int at = 0; at <= 128; at += 64) {
        __builtin_prefetch(hint.texture + at);
        __builtin_prefetch(hint.image + at);
    }
    for (uint32_t at = 0; at < hint.bytes; at += 64)
        __builtin_prefetch(hint.texels + at, 0, 2);
}

static void start_shader(struct tile_work *work, const struct shader *shader)
{
    finish_shader(work);
    select_shader(work, shader);
    prefetch_texture(shader->hint);
    tile_choose_scan(work);
    work->depth = use_target(work, TARGET_DEPTH);
    work->stencil = use_target(work, TARGET_STENCIL);
    work->shaded = true;
}

void tile_queue_entries(struct tile_work *work, const struct bin_entry *entries, int count)
{
    struct setup setup;
    int first = work->queue.count;
    tile_scan(work, tile_set_up(&setup, work, vi_splat(work->tile_x), entries, count));
    if (!work->shader->stage_count)
        work->queue.count = first;
    if (work->queue.count == first)
        return;
    tile_set_up_varyings(&setup);
    tile_note_queued(work, first);
    work->slots_used += count;
}

static void forget_coarse_depth(struct tile_work *work)
{
    work->coarse.known = false;
    work->coarse.blocks_written = 0;
}

static void draw_entries(struct tile_work *work, const struct bins *bins, struct bin_range range)
{
    while (range.first < range.end) {
        const struct bin_group *group = &bins->groups[range.first->group];
        if (!group->shader) {
            finish_shader(work);
            tile_shade_queue(work);
            forget_coarse_depth(work);
            if (group->compose) {
                work->touched = UINT64_MAX;
                tile_compose(work, group->compose);
            } else {
                tile_clear(work, group->clear);
            }
            range.first++;
            continue;
        }
        if (group->shader != work->shader)
            start_shader(work, group->shader);
        int count = tile_take_entries(work, bins, range);

        tile_update_coarse_depth(work);
        tile_queue_entries(work, range.first, count);
        range.first += count;
        if (work->slots_used + LANES > PRIMITIVE_SLOTS ||
            work->queue.count >= (tests_any(work->shader->late) ? 4 * BATCH_BLOCKS : QUEUED_BLOCKS))
            tile_shade_queue(work);
    }
}

struct part {
    const struct bins *bins; /* NULL after the last */
    struct bin_range range;
};

static struct part next_part(const struct tile_work *work, const struct pipe_segment **segment)
{
    for (; *segment; *segment = (*segment)->next) {
        struct part part = {(*segment)->result, bins_of_tile((*segment)->result, work->tile_x, work->tile_y)};
        if (part.range.first < part.range.end) {
            __builtin_prefetch(part.range.first);
            __builtin_prefetch(part.range.first + LANES / 2);
            *segment = (*segment)->next;
            return part;
        }
    }
    return (struct part){0};
}

enum tile_outcome tile_draw(struct tile_work *work, const struct pipe_pass *pass,
                            const struct tile_targets *targets, int tile_x, int tile_y)
{
    work->targets = targets;
    work->tile_x = tile_x;
    work->tile_y = tile_y;
    work->shaded = false;
    work->touched = 0;
    work->colors_ahead = targets->color_count ? image_tile_blocks(tile_image(work, TARGET_COLOR),
                                                                  tile_index(work, TARGET_COLOR))
                                              : (const uint32_t *)work->colors;
    forget_coarse_depth(work);
    memset(work->blocks, 0, sizeof work->blocks);
    struct recipe recipe = {0};
    if (targets->reuse && reuse_tile(work, pass, &recipe))
        return TILE_REUSED;

    /* While one segment is drawn, the next one's first vertices are on their way, and the entries of the one
     * after. */
    const struct pipe_segment *segment = pass->segments;
    for (struct part part = {0}, next = next_part(work, &segment), after = next_part(work, &segment);
         part.bins || next.bins; part = next, next = after, after = next_part(work, &segment)) {
        if (next.bins)
            prefetch_vertices(next.bins, next.range.first, next.range.end);
        draw_entries(work, part.bins, part.range);
    }
    finish_shader(work);
    tile_shade_queue(work);
    if (signature_is_known(recipe.signature))
        reuse_remember(work, &recipe);
    for (int target = 0; target < TARGET_COUNT; target++)
        tile_close(work, target);
    return work->shaded ? TILE_SHADED : TILE_UNTOUCHED;
}
