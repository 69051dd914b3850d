/* Runs one pass: its transfers, then its tiles, each of which goes to the output while it is still in cache.
 */
#include "raster/pass.h"

#include "raster/present.h"
#include "raster/scratch.h"
#include "raster/workers.h"

struct run {
    const struct pipe_pass *pass;
    struct tile_targets targets;
    struct pipe_rect drawn, output, tiles; /* in tiles */
    struct presentation presentation;
};

static bool run_transfers(struct scratch *scratch, const struct pipe_pass *pass)
{
    bool done = true;
    for (const struct pipe_transfer *transfer = pass->transfers; transfer; transfer = transfer->next)
        done &= present_settle(scratch, image_of(transfer->blit.source.image)) &&
                present_settle(scratch, image_of(transfer->blit.destination.image)) &&
                image_run_transfer(scratch, transfer);
    return done;
}

static bool prepare_inputs(struct scratch *scratch, const struct pipe_pass *pass)
{
    for (const struct pipe_held *held = pass->textures; held; held = held->next) {
        const struct pipe_texture_desc *texture = &((const struct pipe_texture *)held->object)->desc;
        for (int face = 0; face < pipe_texture_faces(texture); face++)
            for (int level = 0; level < texture->levels; level++)
                if (!image_prepare_for_sampling(scratch, image_of(texture->images[face][level])))
                    return false;
    }
    for (const struct pipe_held *held = pass->images; held; held = held->next)
        if (!present_settle(scratch, held->object) ||
            !image_update_rows(scratch, held->object, rect_of_image(held->object), 0, 1))
            return false;
    return true;
}

static bool prepare_targets(struct scratch *scratch, struct run *run)
{
    const struct pipe_framebuffer *framebuffer = &run->pass->framebuffer;
    struct pipe_surface *surfaces = run->targets.surfaces;
    surfaces[TARGET_DEPTH] = framebuffer->depth;
    surfaces[TARGET_STENCIL] = framebuffer->stencil;
    for (int i = 0; i < PIPE_MAX_COLOR_TARGETS; i++)
        if (framebuffer->color[i].image)
            surfaces[TARGET_COLOR + run->targets.color_count++] = framebuffer->color[i];
    run->targets.signature = image_new_signature();
    for (int target = 0; target < TARGET_COUNT; target++) {
        struct image *image = image_of(surfaces[target].image);
        if (image && !(present_settle(scratch, image) && image_allocate_blocks(image)))
            return false;
    }
    return true;
}

static void run_tile(struct scratch *scratch, void *data, int index)
{
    const struct run *run = data;
    const struct pipe_output *output = &run->pass->output;
    int across = run->tiles.x1 - run->tiles.x0, x = run->tiles.x0 + index % across,
        y = run->tiles.y0 + index / across;
    if (rect_contains(run->drawn, x, y))
        tile_draw(scratch, run->pass, &run->targets, x, y);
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
    for (const struct pipe_surface *surface = run->targets.surfaces;
         surface < run->targets.surfaces + TARGET_COUNT; surface++)
        if (surface->image)
            image_mark_changed(image_of(surface->image), drawn, surface->layer, 1);
}

void pass_run(struct scratch *scratch, struct pipe_pass *pass)
{
    struct run run = {.pass = pass};
    bool complete = run_transfers(scratch, pass);

    int64_t pixels = rect_area(pass->output.rect);
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->result;
        if (bins) {
            run.drawn = rect_union(run.drawn, bins->tiles);
            pixels += bins->work;
        }
    }
    if (!rect_is_empty(run.drawn) && !(prepare_inputs(scratch, pass) && prepare_targets(scratch, &run))) {
        run.drawn = (struct pipe_rect){0};
        complete = false;
    }
    complete &= present_settle(scratch, image_of(pass->output.source.image));
    if (pass->output.kind == PIPE_OUTPUT_PRESENT)
        present_begin(&run.presentation, &pass->output);

    run.output = tiles_of(pass->output.rect);
    run.tiles = rect_union(run.drawn, run.output);
    workers_for(scratch, (int)rect_area(run.tiles), pixels, run_tile, &run);

    if (!rect_is_empty(run.drawn))
        mark_targets_changed(&run);
    if (pass->output.kind == PIPE_OUTPUT_PRESENT)
        complete &= present_end(scratch, &run.presentation, image_of(pass->output.copy));
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next)
        bins_destroy(segment->result);
    if (!complete)
        *pass->faults |= PIPE_FAULT_MEMORY;
}
