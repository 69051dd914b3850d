/* Shades the queued blocks, but not those that later ones paint over, nor those that add nothing. */
#include "raster/tile/tile.h"
#include "util/shortcuts.h"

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
    shortcut_count(SHORTCUT_OVERDRAW, queue->runs[0].first);
}

/* The samples of a block whose alpha is less than one. */
ALWAYS_INLINE coverage_bits find_translucent(const uint32_t *block, int stored, int samples)
{
    coverage_bits found = 0;
    for (int sample = 0; sample < stored; sample++) {
        vi opaque[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h)
            opaque[h] = (vu)vi_load(block + sample * TILE_PIXELS + h * LANES) >> 24 == 255;
        found |= (coverage_bits)(pixels_of_signs(opaque) ^ ALL_PIXELS) << sample * BLOCK_PIXELS;
    }
    return stored == samples ? found : coverage_of_pixels((unsigned)found, samples);
}

/* A black fragment still adds its alpha, so it is dropped only where that is full. Returns the new end. */
static int drop_black(struct tile_work *restrict work, int first, int end)
{
    struct queue *queue = &work->queue;
    const int32_t *black = work->primitives.black;
    const int samples = work->shader->samples;
    coverage_bits translucent[TILE_BLOCKS] = {0};
    _Alignas(64) int32_t wanted[TILE_BLOCKS] = {0};
    for (int i = first; i < end; i++)
        wanted[queue->blocks[i].place] |= black[queue->blocks[i].slot];
    for (int target = TARGET_COLOR; target < TARGET_COLOR + work->targets->color_count; target++) {
        if (tile_image(work, target)->base.desc.format == PIPE_FORMAT_RGBX8)
            continue;
        const uint32_t *blocks = tile_open(work, target);
        const uint8_t *split = tile_split(work, target);
        for (int row = 0; row < TILE_BLOCKS; row += LANES)
            FOR_EACH_BIT (lane, vi_signs(vi_load(wanted + row))) {
                int place = row + (int)lane;
                translucent[place] |= find_translucent(blocks + place * BLOCK_PIXELS,
                                                       split && split[place] ? samples : 1, samples);
            }
    }
    int to = first;
    for (int i = first; i < end; i++) {
        struct queued block = queue->blocks[to] = queue->blocks[i];
        coverage_bits coverage = queue->coverage[to] = queue->coverage[i];
        to += (coverage & (translucent[block.place] | ~(coverage_bits)black[block.slot])) != 0;
    }
    shortcut_count(SHORTCUT_BLACK_LIGHT, end - to);
    return to;
}

static void shade_run(struct tile_work *work, const struct queued_run *run, int end)
{
    const struct shader *shader = work->shader = run->shader;
    if (shader->adds_light && work->queue.has_black &&
        !(shader->late.depth_write && work->queue.changes_depth))
        end = drop_black(work, run->first, end);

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
    queue->may_hide = queue->has_black = queue->colors_vary = queue->changes_depth = queue->costly =
        queue->has_unscaled = false;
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
