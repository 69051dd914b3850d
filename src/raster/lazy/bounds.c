/* Depths here are multiplied by the bounds' sign, so that nearer is always less. A bound is a plane that no
 * primitive is less than anywhere in a square. It takes its slopes from the first primitive, since a square
 * of a shadow map usually holds one surface, and its constant is lowered for each of the others. */
#include "raster/lazy/bounds.h"

#include "raster/image/depth.h"
#include "raster/sched/workers.h"
#include "raster/scratch.h"
#include "raster/tile/clear.h"
#include "raster/tile/rasterizer.h"

#include <math.h>

enum { MAX_BOUNDED_ENTRIES = 16 }; /* of a segment in a tile; more seldom lie in one plane */

/* The bounds for a square with no primitive, and for one of which nothing is known. */
static const struct depth_plane nothing = {.constant = INFINITY}, anything = {.constant = -INFINITY};

struct bounding {
    const struct pipe_pass *pass;
    struct depth_bounds *bounds;
    int tiles_across;
};

/* Entries from a row of tiles that wait to be set up together. */
struct waiting {
    struct setup_request request;
    struct bin_entry entries[LANES];
};

/* Lowers the bound until it holds for `plane` too, in the square from x, y on. The plane less the bound's
 * slopes is linear, so it is least at a corner, and each axis can choose its end alone. */
ALWAYS_INLINE void lower_bound(struct depth_plane *bound, struct depth_plane plane, float x, float y,
                               float size)
{
    if (bound->constant == INFINITY) {
        *bound = plane;
        return;
    }
    float ddx = plane.x - bound->x, ddy = plane.y - bound->y;
    float least = plane.constant + (MIN(ddx * x, ddx * (x + size)) + MIN(ddy * y, ddy * (y + size)));
    bound->constant = MIN(bound->constant, least);
}

static void bound_waiting(struct rasterizer *rasterizer, struct waiting *waiting, struct depth_plane *row,
                          float sign)
{
    if (!waiting->request.count)
        return;
    struct setup setup;
    unsigned live =
        setup_primitives(&setup, &waiting->request, &rasterizer->outlines, &rasterizer->primitives, 0);
    /* Drawing rounds a depth to a whole unit, which takes off up to 0.5. Before that it does four float
     * operations, and lower_bound about as many. Each errs by at most 2^-24 of `size`, which exceeds every
     * term in them, so all eight err by at most 2^-21 of it. */
    struct plane planes = plane_scale(setup.depth, vf_splat(sign));
    vf size = vf_abs(planes.constant) + (vf_abs(planes.ddx) + vf_abs(planes.ddy)) * (4 * TILE_SIZE);
    planes.constant -= 0.5F + size * 0x1p-21F;
    unsigned finite = vi_signs(size < 0x1p60F);
    FOR_EACH_BIT (lane, live)
        lower_bound(&row[waiting->request.tile_x[lane]],
                    finite >> lane & 1
                        ? (struct depth_plane){planes.ddx[lane], planes.ddy[lane], planes.constant[lane], 0}
                        : anything,
                    0, 0, TILE_SIZE);
    waiting->request.count = 0;
}

static void bound_segment(struct rasterizer *rasterizer, const struct bounding *bounding,
                          const struct bins *bins, int y, struct depth_plane *row)
{
    const struct pipe_clear_command *first_clear = bounding->pass->segments->commands->clear;
    struct waiting waiting = {
        .request = {.bins = bins, .entries = waiting.entries, .bounds = tile_rect(0, 0), .tile_y = y}};
    for (int x = bins->tiles.x0; x < bins->tiles.x1; x++) {
        struct bin_range range = bins_of_tile(bins, x, y);
        if (range.end - range.first > MAX_BOUNDED_ENTRIES)
            row[x] = anything;
        for (; range.first < range.end && row[x].constant != -INFINITY; range.first++) {
            const struct bin_group *group = &bins->groups[range.first->group];
            if (!group->state) {
                row[x] = group->clear == first_clear ? row[x] : anything;
                continue;
            }
            if (group->state != waiting.request.state || waiting.request.count == LANES)
                bound_waiting(rasterizer, &waiting, row, bounding->bounds->sign);
            waiting.request.state = group->state;
            waiting.request.tile_x[waiting.request.count] = x;
            waiting.entries[waiting.request.count++] = *range.first;
        }
    }
    bound_waiting(rasterizer, &waiting, row, bounding->bounds->sign);
}

static void bound_row(struct scratch *scratch, void *data, int y)
{
    const struct bounding *bounding = data;
    struct depth_plane *row = bounding->bounds->nearest + y * bounding->tiles_across;
    for (int x = 0; x < bounding->tiles_across; x++)
        row[x] = nothing;
    for (const struct pipe_segment *segment = bounding->pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->result;
        if (bins && rect_contains(bins->tiles, bins->tiles.x0, y))
            bound_segment(scratch->lazy_rasterizer, bounding, bins, y, row);
    }
}

/* Makes each cell's plane hold in the next cell each way too. */
static void widen(struct depth_plane *planes, int stride, int across, int down, float size)
{
    for (int y = 0; y < down; y++, planes += stride)
        for (int x = 0; x < across; x++) {
            struct depth_plane bound = planes[x];
            UNROLLED
            for (int corner = 1; corner < 4; corner++) {
                int right = corner % 2, up = corner / 2;
                if (x + right == across || y + up == down)
                    continue;
                struct depth_plane next = planes[up * stride + x + right];
                next.constant -= (next.x * (float)right + next.y * (float)up) * size;
                lower_bound(&bound, next, (float)right * size, (float)up * size, size);
            }
            planes[x] = bound;
        }
}

/* A widened cell covers 2x2 cells of its level. So every other one, each way, is a cell of the next level. */
static void find_levels(struct depth_plane *planes, const struct image *image)
{
    const int stride = image->tiles_across, rows = depth_bounds_rows(image);
    for (int level = 0; level < BOUND_LEVELS; level++) {
        int across = DIVIDE_UP(stride, 1 << level), down = DIVIDE_UP(image->tiles_down, 1 << level);
        struct depth_plane *next = planes + (rows >> (level + 1)) * stride;
        const float size = (float)(TILE_SIZE << level);
        widen(planes, stride, across, down, size);
        for (int y = 0; y < down; y++)
            for (int x = 0; x < across; x++) {
                struct depth_plane *bound = &planes[y * stride + x];
                /* For four more roundings, in widening it and in using it. An infinite constant must stay so.
                 */
                bound->constant -=
                    (MIN(fabsf(bound->constant), 0x1p100F) + (fabsf(bound->x) + fabsf(bound->y)) * 4 * size) *
                    0x1p-22F;
                if (level + 1 < BOUND_LEVELS && !((x | y) & 1))
                    next[y / 2 * stride + x / 2] = *bound;
                /* A footprint reaches one texel further each way. */
                bound->constant += MIN(bound->x, 0) + MIN(bound->y, 0);
            }
        planes = next;
    }
}

void bounds_find(struct scratch *scratch, struct depth_bounds *bounds, struct depth_plane *planes,
                 const struct image *image, const struct pipe_pass *pass)
{
    const struct render_targets all = {.surfaces[TARGET_DEPTH].image = (struct pipe_image *)&image->base};
    int32_t cleared = (int32_t)tile_clear_effect(&(struct tile_targets){.all = &all},
                                                 pass->segments->commands->clear, TARGET_DEPTH)
                          .value.words[0];
    /* Either sign gives true bounds. They are useful if the clear is to the far end. */
    float units = depth_from_words(vi_splat(cleared), image_has_float_depth(image))[0];
    *bounds = (struct depth_bounds){cleared, {0}, 2 * units > PIPE_MAX_DEPTH ? 1 : -1, planes};
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next) {
        const struct bins *bins = segment->result;
        for (int number = 0; bins && number < bins->group_count; number++) {
            const struct bin_group *group = &bins->groups[number];
            if (group->state || group->clear != pass->segments->commands->clear)
                bounds->drawn =
                    rect_union(bounds->drawn, group->state ? group->state->bounds : group->clear->rect);
        }
    }
    workers_for(scratch, image->tiles_down, (int64_t)image_tile_count(image) * TILE_SIZE, bound_row,
                &(struct bounding){pass, bounds, image->tiles_across});
    find_levels(planes, image);
}
