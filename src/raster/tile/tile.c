#include "raster/reuse.h"

uint32_t *tile_open(struct tile_work *work, enum target target)
{
    if (!work->blocks[target]) {
        struct image *image = tile_image(work, target);
        work->blocks[target] = image_open_tile(image, tile_index(work, target));
        image->tiles[tile_index(work, target)].signature = work->targets->signature;
    }
    return work->blocks[target];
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

void tile_shade_batch(struct tile_work *work)
{
    const struct shader *shader = work->shader;
    for (const struct stage *stage = shader->stages;
         work->count && stage < shader->stages + shader->stage_count; stage++)
        stage->run(work, stage);
    work->count = 0;
}

static void finish_shader(struct tile_work *work)
{
    if (!work->shader)
        return;
    tile_shade_batch(work);
    if (work->samples_passed)
        work->shader->state->query->samples += work->samples_passed;
    work->samples_passed = 0;
    work->shader = NULL;
}

static void start_shader(struct tile_work *work, const struct shader *shader)
{
    finish_shader(work);
    work->shader = shader;
    struct pipe_rect bounds = work->bounds = rect_intersect(
        rect_move(shader->bounds, -work->tile_x * TILE_SIZE, -work->tile_y * TILE_SIZE), tile_rect(0, 0));
    work->bounds_cut_blocks = (bounds.x0 | bounds.y0 | bounds.x1 | bounds.y1) % BLOCK_SIZE;
    tile_choose_scan(work);
    work->depth = use_target(work, TARGET_DEPTH);
    work->stencil = use_target(work, TARGET_STENCIL);
    work->shaded = true;
}

static void draw_entries(struct tile_work *work, const struct bins *bins, const struct bin_entry *entry,
                         const struct bin_entry *end)
{
    while (entry < end) {
        const struct bin_group *group = &bins->groups[entry->group];
        if (!group->shader) {
            finish_shader(work);
            tile_clear(work, group->clear);
            entry++;
            continue;
        }
        if (group->shader != work->shader)
            start_shader(work, group->shader);
        work->bins = bins;
        work->words = bins->words;

        int count = (int)MIN(end - entry, LANES);
        if (entry[count - 1].group != entry->group || group->shader->state->rasterizer->fill[PIPE_FRONT] !=
                                                          group->shader->state->rasterizer->fill[PIPE_BACK]) {
            int most = count;
            for (count = 1; count < most && bins->groups[entry[count].group].shader == group->shader;)
                count++;
        }
        if (work->slots_used + LANES > PRIMITIVE_SLOTS)
            tile_shade_batch(work);
        if (!work->count)
            work->slots_used = 0;
        work->scan(work, work->slots_used, tile_set_up(work, entry, count));
        work->slots_used += count;
        entry += count;
    }
}

enum tile_outcome tile_draw(struct tile_work *work, const struct pipe_pass *pass,
                            const struct tile_targets *targets, int tile_x, int tile_y)
{
    work->targets = targets;
    work->tile_x = tile_x;
    work->tile_y = tile_y;
    work->shaded = false;
    memset(work->blocks, 0, sizeof work->blocks);
    struct recipe recipe = {0};
    if (targets->reuse && reuse_tile(work, pass, &recipe))
        return TILE_REUSED;

    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next) {
        struct bin_range range = bins_of_tile(segment->result, tile_x, tile_y);
        draw_entries(work, segment->result, range.first, range.end);
    }
    finish_shader(work);
    if (signature_is_known(recipe.signature))
        reuse_remember(work, &recipe);
    return work->shaded ? TILE_SHADED : TILE_UNTOUCHED;
}
