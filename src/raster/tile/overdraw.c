/* The overdraw short cut: a queued block is not shaded if later opaque ones paint over all of it. */
#include "raster/tile/rasterizer.h"

#include "util/shortcuts.h"

/* Goes from the last block to the first, and moves those that are kept towards the end. */
void overdraw_drop_hidden(struct queue *restrict queue)
{
    bool pays = queue->costly || queue->count > 2 * TILE_BLOCKS;
    if (!queue->has_occluders || !pays || !shortcut_is_on(SHORTCUT_OVERDRAW))
        return;
    coverage_bits painted[TILE_BLOCKS] = {0};
    size_t from = queue->count;
    int number = queue->run_count - 1;
    for (; !queue->runs[number].state->variant->occludes; number--)
        from = queue->runs[number].first;
    for (size_t to = from; number >= 0; number--) {
        struct queued_run *run = &queue->runs[number];
        const coverage_bits paints = run->state->variant->occludes ? ~(coverage_bits)0 : 0;
        const bool needed = !run->state->variant->only_paints;
        for (size_t first = run->first; from > first;) {
            struct queued_block block = queue->blocks[--from];
            coverage_bits coverage = queue->coverage[from], later = painted[block.index];
            painted[block.index] = later | (coverage & paints);
            queue->blocks[to - 1] = block;
            queue->coverage[to - 1] = coverage;
            to -= ((coverage & ~later) != 0) | needed;
        }
        run->first = (int)to;
    }
    shortcut_count(SHORTCUT_OVERDRAW, queue->runs[0].first);
}
