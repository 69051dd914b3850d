/* Deferred tiles. Little of a shadow map is ever sampled, so a pass that only draws depth is kept instead of
 * run. Most comparisons are settled by a plane that bounds each tile's primitives. For the rest, the tile's
 * triangles are listed, and depths are worked out for the sampled texels only. A tile that is looked at
 * enough is drawn. */
#pragma once

#include "raster/fragment/targets.h"

enum { BOUND_LEVELS = 5 };

struct bound_plane {
    float x, y, constant, unused;
};

struct depth_bounds {
    int32_t cleared;        /* the depth where nothing was drawn */
    struct pipe_rect drawn; /* holds all that was */
    float sign;             /* depths times this grow with distance */
    /* Level n has cells of 2^n tiles each way, in rows as long as the first level's. A cell's plane holds for
     * it and the next cell each way: no primitive is nearer than that in the 2x2 texels from a place on. NULL
     * if that is unknown. */
    struct bound_plane *nearest;
};

/* Level n starts at row `rows - (rows >> n)`. */
static inline int depth_bounds_rows(const struct image *image)
{
    return 2 * ALIGN_UP(image->tiles_down, 1 << (BOUND_LEVELS - 1));
}

/* Takes over the pass's bins, and returns true, if the pass can wait. `tiles` is where it draws. */
bool deferred_keep(struct pipe_pass *pass, const struct render_targets *targets, struct pipe_rect tiles);

/* Before a pass that compares with the image's depths. */
void deferred_find_bounds(struct scratch *scratch, struct image *image);

/* These are for the sampler, in the middle of another tile. */
const struct depth_bounds *deferred_bounds(const struct image *image);
bool deferred_is_drawn(const struct image *image, int index);
void deferred_draw(struct scratch *scratch, struct image *image, int index);
/* For each pixel in `lanes`, gives the depths of its footprint, row by row. The words hold its first and its
 * second column in the low half, and its rows in the high. */
void deferred_read_footprints(struct scratch *scratch, struct image *image, unsigned lanes,
                              const uint32_t *firsts, const uint32_t *seconds, quarter depths[BLOCK_PIXELS]);

/* Before any other use of the image, the tiles that are left must be drawn, or dropped if they will be
 * cleared. */
void deferred_finish(struct scratch *scratch, struct image *image);
void deferred_drop(struct image *image);
