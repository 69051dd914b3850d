/* Shades the queued blocks, but not those that later ones paint over. */
#include "raster/tile/tile.h"

/* Goes from the last block to the first, and moves those that are kept towards the end. */
static void drop_hidden(struct queue *restrict queue)
{
    coverage_bits painted[TILE_BLOCKS] = {0};
    size_t from = queue->count;
    int number = queue->run_count - 1;
    for (; !queue->runs[number].shader->hides; number--)
        from = queue->runs[number].first;
    for (size_t to = from; number >= 0; number--) {
        struct queued_run *run = &queue->runs[number];
        const coverage_bits paints = run->shader->hides ? ~(coverage_bits)0 : 0;
        const bool needed = !run->shader->only_paints;
        for (size_t first = run->first; from > first;) {
            struct queued block = queue->blocks[--from];
            coverage_bits coverage = queue->coverage[from], later = painted[block.place];
            painted[block.place] = later | (coverage & paints);
            queue->blocks[to - 1] = block;
            queue->coverage[to - 1] = coverage;
            to -= ((coverage & ~later) != 0) | needed;
        }
        run->first = (int)to;
    }
}

static void shade_run(struct tile_work *work, const struct queued_run *run, int end)
{
    const struct shader *shader = work->shader = run->shader;

    for (int first = run->first; first < end; first += BATCH_BLOCKS) {
        tile_start_batch(work, work->queue.blocks + first, work->queue.coverage + first,
                         MIN(end - first, BATCH_BLOCKS));
        for (const struct stage *stage = shader->stages; stage < shader->stages + shader->stage_count;
             stage++)
            stage->run(work, stage);
    }
}

void tile_shade_queue(struct tile_work *work)
{
    struct queue *queue = &work->queue;
    const struct shader *shader = work->shader;

    if (queue->may_hide && (queue->costly || queue->count > 2 * TILE_BLOCKS))
        drop_hidden(queue);
    for (int number = 0; number < queue->run_count; number++)
        shade_run(work, &queue->runs[number],
                  number + 1 < queue->run_count ? queue->runs[number + 1].first : queue->count);
    queue->count = queue->run_count = work->slots_used = 0;
    queue->may_hide = queue->colors_vary = queue->changes_depth = queue->costly = queue->has_unscaled = false;
    work->shader = shader;
}

void tile_note_queued(struct tile_work *work, int first)
{
    struct queue *queue = &work->queue;
    queue->may_hide |= work->shader->hides;
    queue->costly |= work->shader->stage_count > 2 || work->shader->state->varyings >> VARYING_TEXCOORD0;
    if (!queue->run_count || queue->runs[queue->run_count - 1].shader != work->shader)
        queue->runs[queue->run_count++] = (struct queued_run){work->shader, first};
}
