/* Only a tile's pixels can be shared out. So the thread that owns it first does all that changes its state:
 * the clears at the start, and opening the targets. */
#include "raster/pass/bands.h"

#include "raster/sched/workers.h"
#include "raster/scratch.h"
#include "raster/tile/clear.h"
#include "raster/tile/rasterizer.h"
#include "util/shortcuts.h"

enum {
    MIN_BAND_WORK = 24 << 10,
    SHARES_FOR_A_THREAD = 2, /* of the pass, so that the threads end at about the same time */
};

struct banding {
    const struct pipe_pass *pass;
    const struct tile_targets *targets;
    int rows, count; /* of blocks, and of bands */
    _Atomic uint64_t touched;
};

static int count_bands(const struct tile_targets *targets, const struct pipe_pass *pass, int64_t pass_work)
{
    const int threads = workers_count();
    if (threads == 1 || pass_work < 2 * MIN_BAND_WORK || !shortcut_is_on(SHORTCUT_TILE_BANDS))
        return 1;
    float work = 0;
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->result;
        const struct bin_range range = bins_of_tile(bins, targets->x, targets->y);
        if (range.first < range.end)
            work += (float)(range.end - range.first) * bins->work_for_an_entry;
    }
    return (int)(work / (float)MAX(pass_work / (threads * SHARES_FOR_A_THREAD), MIN_BAND_WORK) + 0.5F);
}

struct target_use {
    unsigned used, written;
};

/* Returns false if there is no primitive, or something other than one may come after the first. */
static bool find_target_use(const struct tile_targets *targets, const struct pipe_pass *pass,
                            struct target_use *use)
{
    bool has_primitives = false;
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->result;
        const struct bin_range range = bins_of_tile(bins, targets->x, targets->y);
        for (int number = 0; range.first < range.end && number < bins->group_count; number++) {
            const struct bin_group *group = &bins->groups[number];
            if (group->compose || (group->clear && has_primitives))
                return false;
            has_primitives |= !group->clear;
            use->used |= group->targets_used;
            use->written |= group->targets_written;
        }
    }
    return has_primitives;
}

static void run_clears(struct tile_targets *targets, const struct pipe_pass *pass)
{
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->result;
        for (struct bin_range range = bins_of_tile(bins, targets->x, targets->y); range.first < range.end;
             range.first++) {
            if (!bins->groups[range.first->group].clear)
                return;
            tile_clear(targets, bins->groups[range.first->group].clear);
        }
    }
}

static void draw_band(struct scratch *scratch, void *data, int index)
{
    struct banding *banding = data;
    struct tile_targets targets = *banding->targets;
    rasterizer_begin(scratch->rasterizer, &targets, scratch->batch);
    scratch->rasterizer->band =
        (struct band){banding->rows * index / banding->count, banding->rows * (index + 1) / banding->count};
    rasterizer_draw_pass(scratch->rasterizer, banding->pass);
    banding->touched |= targets.touched;
}

bool bands_draw(struct scratch *scratch, struct tile_targets *targets, const struct pipe_pass *pass,
                int64_t pass_work)
{
    const int rows = DIVIDE_UP(MIN(pass->framebuffer.height - targets->y * TILE_SIZE, TILE_SIZE), BLOCK_SIZE),
              wanted = count_bands(targets, pass, pass_work), count = MIN(wanted, rows);
    struct target_use use = {0};
    if (count < 2 || !find_target_use(targets, pass, &use))
        return false;

    run_clears(targets, pass);
    FOR_EACH_BIT (target, use.used & targets->all->present)
        (use.written >> target & 1 ? targets_open : targets_read)(targets, target);
    struct banding banding = {pass, targets, rows, count, targets->touched};
    workers_for(scratch, count, pass_work, draw_band, &banding);
    targets->touched = banding.touched;
    shortcut_count(SHORTCUT_TILE_BANDS, 1);
    return true;
}
