/* The overdraw short cut: a queued block is not shaded if later opaque ones paint over all of it. */
#include "raster/tile/rasterizer.h"

#include "util/shortcuts.h"

/* Empties the coverage of a run's hidden blocks, going from its last to its first. */
static void find_hidden(struct queue *restrict queue, coverage_bits painted[restrict TILE_BLOCKS],
                        const struct queued_run *run, size_t end)
{
    const coverage_bits paints = run->state->variant->occludes ? ~(coverage_bits)0 : 0,
                        needed = run->state->variant->only_paints ? 0 : ~(coverage_bits)0;
    for (size_t first = run->first; end-- > first;) {
        const size_t index = queue->blocks[end].index;
        const coverage_bits coverage = queue->coverage[end], later = painted[index];
        painted[index] = later | (coverage & paints);
        queue->coverage[end] = coverage & -(coverage_bits)((coverage & (~later | needed)) != 0);
    }
}

/* Moves the other blocks to just before `to`, and returns the first. This is a loop of its own, since the
 * loads from `painted` would wait for the addresses of these stores. */
static size_t keep_seen(struct queue *restrict queue, size_t first, size_t end, size_t to)
{
    while (end-- > first) {
        const coverage_bits coverage = queue->coverage[to - 1] = queue->coverage[end];
        queue->blocks[to - 1] = queue->blocks[end];
        to -= coverage != 0;
    }
    return to;
}

void overdraw_drop_hidden(struct queue *restrict queue)
{
    bool pays = queue->costly || queue->count > 2 * TILE_BLOCKS;
    if (!queue->has_occluders || !pays || !shortcut_is_on(SHORTCUT_OVERDRAW))
        return;
    /* A primitive cannot hide itself. */
    if (!queue->count || queue->blocks[0].slot == queue->blocks[queue->count - 1].slot)
        return;
    coverage_bits painted[TILE_BLOCKS] = {0};
    size_t from = queue->count;
    int number = queue->run_count - 1;
    for (; !queue->runs[number].state->variant->occludes; number--)
        from = queue->runs[number].first;
    for (size_t to = from; number >= 0; number--) {
        struct queued_run *run = &queue->runs[number];
        find_hidden(queue, painted, run, from);
        to = keep_seen(queue, run->first, from, to);
        from = run->first;
        run->first = (int)to;
    }
    shortcut_count(SHORTCUT_OVERDRAW, queue->runs[0].first);
}
