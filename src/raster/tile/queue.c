/* Hands the queued blocks to the fragment stages. */
#include "raster/fragment/black_light.h"
#include "raster/tile/rasterizer.h"

void queue_note_blocks(struct rasterizer *rasterizer, int first)
{
    struct queue *queue = &rasterizer->queue;
    const struct fragment_variant *variant = rasterizer->variant;
    queue->has_occluders |= variant->occludes;
    queue->costly |= variant->stage_count > 2 || variant->key.textures || variant->key.program;
    if (queue->run_count && queue->runs[queue->run_count - 1].state == rasterizer->state)
        return;
    assert(queue->run_count < PRIMITIVE_SLOTS);
    queue->runs[queue->run_count++] = (struct queued_run){rasterizer->state, first};
}

void queue_shade(struct rasterizer *rasterizer)
{
    struct queue *queue = &rasterizer->queue;
    struct fragment_batch *batch = rasterizer->batch;
    overdraw_drop_hidden(queue);
    for (int number = 0; number < queue->run_count; number++) {
        const int first = queue->runs[number].first;
        int count = (number + 1 < queue->run_count ? queue->runs[number + 1].first : queue->count) - first;
        batch_set_state(batch, queue->runs[number].state);
        batch->depth_may_change = queue->depth_may_change;
        if (batch->variant->adds_light)
            count = black_light_drop(batch, queue->blocks + first, queue->coverage + first, count);
        batch_shade(batch, queue->blocks + first, queue->coverage + first, count);
    }
    queue->count = queue->run_count = rasterizer->slots_used = 0;
    queue->has_occluders = queue->depth_may_change = queue->costly = false;
    rasterizer->primitives.colors_vary = rasterizer->primitives.has_unscaled = false;
}
