#include "raster/deferred/bounds.h"

#include "raster/scratch.h"
#include "raster/tile/setup.h"
#include "raster/workers.h"

#include <math.h>

enum { MAX_BOUNDED_ENTRIES = 16 }; /* of a segment in a tile; more seldom lie in one plane */

static const struct slot_plane nothing = {.constant = INFINITY}, anything = {.constant = -INFINITY};

struct bounding {
    const struct pipe_pass *pass;
    struct depth_bounds *bounds;
    int tiles_across;
};

/* Entries from a row of tiles that wait to be set up together. */
struct waiting {
    int count;
    vi tile_x;
    struct bin_entry entries[LANES];
};

/* Moves the bound until it holds for `plane` too, from x, y to the texels just past the tile's far corner. */
ALWAYS_INLINE void lower_bound(struct slot_plane *bound, struct slot_plane plane, float x, float y)
{
    if (bound->constant == INFINITY) {
        *bound = plane;
        return;
    }
    float across = plane.x - bound->x, up = plane.y - bound->y;
    float least = plane.constant + (MIN(across * x, across * TILE_SIZE) + MIN(up * y, up * TILE_SIZE));
    bound->constant = MIN(bound->constant, least);
}

static void bound_waiting(struct tile_work *work, struct waiting *waiting, struct slot_plane *row, float sign)
{
    if (!waiting->count)
        return;
    struct setup setup;
    unsigned live = tile_set_up(&setup, work, waiting->tile_x, waiting->entries, waiting->count);
    /* With room for every rounding, both here and in the drawing. */
    struct plane planes = plane_scale(setup.depth, vf_splat(sign));
    vf size = vf_abs(planes.constant) + (vf_abs(planes.x) + vf_abs(planes.y)) * (4 * TILE_SIZE);
    planes.constant -= 0.5F + size * 0x1p-21F;
    unsigned finite = vi_signs(size < 0x1p60F);
    FOR_EACH_BIT (lane, live)
        lower_bound(&row[waiting->tile_x[lane]],
                    finite >> lane & 1
                        ? (struct slot_plane){planes.x[lane], planes.y[lane], planes.constant[lane], 0}
                        : anything,
                    0, 0);
    waiting->count = 0;
}

static void bound_segment(struct tile_work *work, const struct bounding *bounding, const struct bins *bins,
                          struct slot_plane *row)
{
    const struct pipe_clear_command *first_clear = bounding->pass->segments->commands->clear;
    struct waiting waiting = {0};
    work->words = bins->words;
    for (int x = bins->tiles.x0; x < bins->tiles.x1; x++) {
        struct bin_range range = bins_of_tile(bins, x, work->tile_y);
        if (range.end - range.first > MAX_BOUNDED_ENTRIES)
            row[x] = anything;
        for (; range.first < range.end && row[x].constant != -INFINITY; range.first++) {
            const struct bin_group *group = &bins->groups[range.first->group];
            if (!group->shader) {
                row[x] = group->clear == first_clear ? row[x] : anything;
                continue;
            }
            if (group->shader != work->shader || waiting.count == LANES)
                bound_waiting(work, &waiting, row, bounding->bounds->sign);
            work->shader = group->shader;
            waiting.tile_x[waiting.count] = x;
            waiting.entries[waiting.count++] = *range.first;
        }
    }
    bound_waiting(work, &waiting, row, bounding->bounds->sign);
}

static void bound_row(struct scratch *scratch, void *data, int y)
{
    const struct bounding *bounding = data;
    struct slot_plane *row = bounding->bounds->nearest + y * bounding->tiles_across;
    struct tile_work *work = &scratch->deferred_tile;
    work->tile_y = y;
    work->bounds = tile_rect(0, 0);
    for (int x = 0; x < bounding->tiles_across; x++)
        row[x] = nothing;
    for (const struct pipe_segment *segment = bounding->pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->result;
        if (bins && rect_contains(bins->tiles, bins->tiles.x0, y))
            bound_segment(work, bounding, bins, row);
    }
    work->shader = NULL;
}

/* A footprint may reach into the next column and row of tiles. */
static void widen_for_footprints(struct slot_plane *planes, int across, int down)
{
    for (int y = 0; y < down; y++)
        for (int x = 0; x < across; x++, planes++) {
            struct slot_plane bound = *planes;
            UNROLLED
            for (int corner = 1; corner < 4; corner++) {
                int right = corner % 2, up = corner / 2;
                if (x + right == across || y + up == down)
                    continue;
                struct slot_plane next = planes[up * across + right];
                next.constant -= (next.x * (float)right + next.y * (float)up) * TILE_SIZE;
                lower_bound(&bound, next, (float)(right * TILE_SIZE), (float)(up * TILE_SIZE));
            }
            bound.constant += MIN(bound.x, 0) + MIN(bound.y, 0);
            *planes = bound;
        }
}

void bounds_find(struct scratch *scratch, struct depth_bounds *bounds, struct slot_plane *planes,
                 const struct image *image, const struct pipe_pass *pass)
{
    struct tile_work *work = &scratch->deferred_tile;
    work->targets = &(struct tile_targets){.surfaces[TARGET_DEPTH].image = (struct pipe_image *)&image->base};
    work->tile_x = work->tile_y = 0;
    int32_t cleared = (int32_t)tile_clear_effect(work, pass->segments->commands->clear, TARGET_DEPTH).value;
    *bounds = (struct depth_bounds){cleared, {0}, cleared > PIPE_MAX_DEPTH / 2 ? 1 : -1, planes};
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->result;
        for (int number = 0; bins && number < bins->group_count; number++) {
            const struct bin_group *group = &bins->groups[number];
            if (group->shader || group->clear != pass->segments->commands->clear)
                bounds->drawn =
                    rect_union(bounds->drawn, group->shader ? group->shader->bounds : group->clear->rect);
        }
    }
    workers_for(scratch, image->tiles_down, (int64_t)image_tile_count(image) * TILE_SIZE, bound_row,
                &(struct bounding){pass, bounds, image->tiles_across});
    widen_for_footprints(planes, image->tiles_across, image->tiles_down);
}
