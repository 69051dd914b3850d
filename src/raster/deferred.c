#include "raster/deferred.h"

#include "raster/pass.h"
#include "raster/scratch.h"
#include "raster/workers.h"

#include <sched.h>

enum { MIN_TILES = 64, MAX_KEPT_BYTES = 32 << 20 };

static bool draws_only_depth(const struct bins *bins)
{
    for (int number = 0; bins && number < bins->group_count; number++) {
        const struct bin_group *group = &bins->groups[number];
        if (!group->clear && (!group->shader || group->shader->stage_count || group->shader->state->query))
            return false;
    }
    return true;
}

bool deferred_keep(struct pipe_pass *pass, const struct tile_targets *targets, struct pipe_rect tiles)
{
    struct image *image = image_of(targets->surfaces[TARGET_DEPTH].image);
    if (!image || !image->sampled || image->base.desc.depth > 1 || targets->color_count ||
        pass->output.kind != PIPE_OUTPUT_NONE || rect_area(tiles) < MIN_TILES ||
        pass->arena.bytes + pass->result_bytes > MAX_KEPT_BYTES)
        return false;
    /* A packed image brings its stencil along, which is no hindrance if nothing uses it. */
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->result;
        if (!draws_only_depth(bins) ||
            (bins && targets->surfaces[TARGET_STENCIL].image && bins->targets_used & 1 << TARGET_STENCIL))
            return false;
    }
    image->deferred = ref_take(pass);
    for (int y = tiles.y0; y < tiles.y1; y++)
        for (int x = tiles.x0; x < tiles.x1; x++)
            atomic_store_explicit(&image->waiting[image_tile_index(image, 0, x, y)], TILE_WAITING,
                                  memory_order_relaxed);
    image->version = image_new_signature().low;
    return true;
}

void deferred_draw_tile(struct scratch *scratch, struct image *image, int index)
{
    uint8_t state = TILE_WAITING;
    if (atomic_compare_exchange_strong(&image->waiting[index], &state, TILE_BEING_DRAWN)) {
        struct tile_targets targets = {.surfaces[TARGET_DEPTH].image = &image->base,
                                       .signature = image_new_signature()};
        tile_draw(&scratch->deferred_tile, image->deferred, &targets, index % image->tiles_across,
                  index / image->tiles_across);
        image_prepare_depth_tile(image, index);
        image->waiting[index] = TILE_READY;
    }
    while (image->waiting[index] != TILE_READY)
        sched_yield();
}

static void finish_tile(struct scratch *scratch, void *image, int index)
{
    deferred_draw_tile(scratch, image, index);
}

void deferred_finish(struct scratch *scratch, struct image *image)
{
    if (!image->deferred)
        return;
    workers_for(scratch, image->tiles_across * image->tiles_down, rect_area(rect_of_image(&image->base)),
                finish_tile, image);
    deferred_drop(image);
    image_mark_changed(image, rect_of_image(&image->base), 0, 1);
}

void deferred_drop(struct image *image)
{
    if (!image->deferred)
        return;
    memset((void *)image->waiting, TILE_READY, (size_t)image->tiles_across * image->tiles_down);
    pass_free_bins(image->deferred);
    ref_drop(image->deferred);
    image->deferred = NULL;
}
