/* Runs one pass: its transfers, then its tiles, each of which goes to the output while it is still in cache.
 */
#include "raster/pass/pass.h"

#include "raster/bin/segments.h"
#include "raster/count/count.h"
#include "raster/lazy/depth.h"
#include "raster/lazy/reuse.h"
#include "raster/lazy/stash.h"
#include "raster/pass/bands.h"
#include "raster/postfx/filter.h"
#include "raster/present/present.h"
#include "raster/sched/workers.h"
#include "raster/scratch.h"
#include "raster/tile/rasterizer.h"

enum tile_outcome { TILE_UNTOUCHED, TILE_SHADED, TILE_REUSED }; /* clears do not count */

struct run {
    const struct pipe_pass *pass;
    struct render_targets targets;
    bool reuses_tiles;                     /* every segment is hashed */
    struct pipe_rect drawn, output, tiles; /* in tiles */
    int64_t cost;                          /* roughly, as pixels to copy */
    struct presentation presentation;
    atomic_uint changed; /* bits, by enum target */
    /* In the order of `tiles`. Counting them at once would make workers wait for each other. */
    uint8_t *outcomes;
};

static bool run_transfers(struct scratch *scratch, const struct pipe_pass *pass,
                          struct presentation *presentation)
{
    bool done = true;
    for (const struct pipe_transfer *transfer = pass->transfers; transfer; transfer = transfer->next)
        if (transfer->kind == PIPE_TRANSFER_FILTER)
            done &= filter_run(scratch, pass, transfer, presentation);
        else
            done &= image_run_transfer(scratch, transfer);
    return done;
}

/* Textures must come after every other use. Any of those may run a kept depth pass, and leave its image in
 * forms that the sampler cannot read. */
static bool prepare_inputs(struct scratch *scratch, const struct pipe_pass *pass)
{
    for (const struct pipe_held *held = pass->images; held; held = held->next)
        if (!image_acquire(scratch, held->object, IMAGE_READ_ROWS))
            return false;
    for (const struct pipe_held *held = pass->composed; held; held = held->next)
        if (!image_acquire(scratch, held->object, IMAGE_READ))
            return false;
    for (const struct pipe_held *held = pass->textures; held; held = held->next)
        if (!texture_acquire(scratch, held->object))
            return false;
    return true;
}

static bool prepare_targets(struct scratch *scratch, struct run *run)
{
    const struct pipe_framebuffer *framebuffer = &run->pass->framebuffer;
    run->targets = render_targets_of(framebuffer);
    if (framebuffer->depth.image && pass_starts_by_clearing_depth(run->pass))
        image_discard(image_of(framebuffer->depth.image));
    FOR_EACH_BIT (target, run->targets.present)
        if (!image_acquire(scratch, image_of(run->targets.surfaces[target].image), IMAGE_DRAW))
            return false;
    return true;
}

static enum tile_outcome draw_or_reuse(struct scratch *scratch, const struct run *run,
                                       struct tile_targets *targets)
{
    struct tile_inputs inputs;
    if (run->reuses_tiles && reuse_tile(targets, run->pass, &inputs))
        return TILE_REUSED;
    bool shaded = bands_draw(scratch, targets, run->pass, run->cost);
    if (!shaded) {
        rasterizer_begin(scratch->rasterizer, targets, scratch->batch);
        shaded = rasterizer_draw_pass(scratch->rasterizer, run->pass);
    }
    const bool is_hashed = run->reuses_tiles && hash_is_known(inputs.hash);
    if (is_hashed)
        reuse_remember(targets, &inputs);
    targets_end(targets);
    if (is_hashed)
        stash_offer(targets, &inputs);
    return shaded ? TILE_SHADED : TILE_UNTOUCHED;
}

static enum tile_outcome draw_tile(struct scratch *scratch, struct run *run, int x, int y)
{
    struct tile_targets targets;
    struct hash before[TARGET_COUNT];
    targets_begin(&targets, &run->targets, x, y);
    FOR_EACH_BIT (target, run->targets.present)
        before[target] = targets_tile(&targets, target)->hash;
    enum tile_outcome outcome = draw_or_reuse(scratch, run, &targets);
    FOR_EACH_BIT (target, run->targets.present & ~run->changed)
        if (!hash_equal(before[target], targets_tile(&targets, target)->hash))
            run->changed |= 1U << target;
    return outcome;
}

static void run_tile(struct scratch *scratch, void *data, int index)
{
    struct run *run = data;
    const struct pipe_output *output = &run->pass->output;
    int across = run->tiles.x1 - run->tiles.x0, x = run->tiles.x0 + index % across,
        y = run->tiles.y0 + index / across;
    run->outcomes[index] = rect_contains(run->drawn, x, y) ? draw_tile(scratch, run, x, y) : TILE_UNTOUCHED;
    if (!rect_contains(run->output, x, y))
        return;
    if (output->kind == PIPE_OUTPUT_PRESENT) {
        present_tile(&run->presentation, x, y);
    } else {
        struct pipe_rect part = rect_intersect(output->rect, tile_rect(x, y));
        image_read(image_of(output->source.image), output->source.layer, part, ALL_SAMPLES,
                   memory_at(output->memory, part.x0 - output->rect.x0, part.y0 - output->rect.y0));
    }
}

static void mark_targets_changed(const struct run *run)
{
    struct pipe_rect drawn = {run->drawn.x0 * TILE_SIZE, run->drawn.y0 * TILE_SIZE, run->drawn.x1 * TILE_SIZE,
                              run->drawn.y1 * TILE_SIZE};
    FOR_EACH_BIT (target, run->targets.present) {
        const struct pipe_surface *surface = &run->targets.surfaces[target];
        image_release(image_of(surface->image), drawn, surface->layer, 1, run->changed >> target & 1);
    }
}

bool pass_must_be_whole(const struct pipe_framebuffer *framebuffer)
{
    bool may_be_lazy = !framebuffer->color_count;
    return may_be_lazy || reuse_is_near(framebuffer);
}

bool pass_read_at_once(const struct pipe_output *output)
{
    const struct image *image = image_of(output->source.image);
    if (output->kind == PIPE_OUTPUT_READ_PACKED) {
        *output->was_packed = image_read_packed(image, output->source.layer, output->memory);
        return true;
    }
    if (rect_area(tiles_of(output->rect)) != 1 || !image_is_readable(image))
        return false;
    if (output->reader.take)
        image_read_rows(output);
    else
        image_read(image, output->source.layer, output->rect, ALL_SAMPLES, output->memory);
    return true;
}

struct pipe_memory pass_open_box(struct pipe_image *image, const struct pipe_box *box)
{
    if (!image_takes_rows(image_of(image)))
        return (struct pipe_memory){0};
    image->writes++;
    return image_open_box(image_of(image), box);
}

/* Finds where the pass draws, and returns the rough cost. */
static int64_t survey_bins(struct run *run)
{
    int64_t pixels = 0;
    run->reuses_tiles = true;
    for (const struct pipe_segment *segment = run->pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->result;
        if (bins) {
            run->drawn = rect_union(run->drawn, bins->tiles);
            run->reuses_tiles &= bins->is_hashed;
            pixels += bins->work;
        }
    }
    return pixels;
}

static bool prepare_output(struct scratch *scratch, struct pipe_output *output)
{
    if (output->kind == PIPE_OUTPUT_READ_PACKED)
        return pass_read_at_once(output);
    struct image *source = image_of(output->source.image);
    if (image_acquire(scratch, source, IMAGE_READ))
        return true;
    if (source->packed)
        output->rect = (struct pipe_rect){0};
    return false;
}

/* Does all that comes before the tiles. Returns false if some of it had to be dropped. */
static bool prepare(struct scratch *scratch, struct run *run, struct pipe_pass *pass)
{
    bool complete = run_transfers(scratch, pass, &run->presentation);
    if (UNLIKELY(pass->late_segments || pass->output.kind == PIPE_OUTPUT_FEEDBACK)) {
        if (prepare_inputs(scratch, pass))
            segment_run_late(scratch, pass);
        else
            complete = false;
    }
    run->cost = survey_bins(run);
    const bool draws = !rect_is_empty(run->drawn), has_targets = draws && prepare_targets(scratch, run);
    complete &= prepare_output(scratch, &pass->output);
    if (draws && !(has_targets && prepare_inputs(scratch, pass))) {
        run->drawn = (struct pipe_rect){0};
        complete = false;
    }
    return complete;
}

void pass_run(struct scratch *scratch, struct pipe_pass *pass)
{
    struct run run = {.pass = pass, .outcomes = scratch->outcomes};
    if (!prepare(scratch, &run, pass))
        *pass->faults |= PIPE_FAULT_MEMORY;
    if (lazy_depth_keep(pass, &run.targets, run.drawn)) {
        reuse_note_result(pass, 0);
        return;
    }

    for (const struct pipe_segment *segment = pass->segments; run.reuses_tiles && segment;
         segment = segment->next)
        if (segment->result)
            reuse_hash_contents(segment->result);
    if (run.reuses_tiles && !rect_is_empty(run.drawn))
        stash_prepare(scratch, &run.targets, pass);
    if (pass->output.kind == PIPE_OUTPUT_PRESENT && !run.presentation.image)
        present_begin(&run.presentation, &pass->output);
    bool by_rows = pass->output.kind == PIPE_OUTPUT_READ && !rect_is_empty(pass->output.rect) &&
                   image_is_read_by_rows(&pass->output, !rect_is_empty(run.drawn));
    if (!by_rows) {
        run.output = tiles_of(pass->output.rect);
        run.cost += rect_area(pass->output.rect);
    }
    run.tiles = rect_union(run.drawn, run.output);
    workers_for(scratch, (int)rect_area(run.tiles), run.cost, run_tile, &run);
    if (by_rows)
        image_read_rows(&pass->output);
    if (pass->counted)
        count_pass(scratch, pass, run.drawn);

    if (!rect_is_empty(run.drawn)) {
        mark_targets_changed(&run);
        int shaded = 0, reused = 0;
        for (int64_t index = 0; index < rect_area(run.tiles); index++) {
            shaded += run.outcomes[index] == TILE_SHADED;
            reused += run.outcomes[index] == TILE_REUSED;
        }
        reuse_note_result(pass, reused);
        pass->statistics->tiles_shaded += shaded;
        pass->statistics->tiles_reused += reused;
    }
    if (pass->output.kind == PIPE_OUTPUT_PRESENT &&
        !present_end(scratch, &run.presentation, image_of(pass->output.copy)))
        *pass->faults |= PIPE_FAULT_MEMORY;
    pass->statistics->pixels_sent += run.presentation.pixels_sent;
    pass_free_bins(pass);
}
