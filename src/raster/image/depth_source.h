/* Where a depth image's contents come from while the pass that draws them is kept and not run. The pass
 * installs a source, and this is all that images and the sampler know of it. */
#pragma once

#include "raster/image/image.h"

enum { BOUND_LEVELS = 5 };

/* Depth units at a texel: x * column + y * row + constant, counted from the corner of the plane's cell. */
struct depth_plane {
    float x, y, constant, unused;
};

struct depth_bounds {
    int32_t cleared;        /* the word where nothing was drawn */
    struct pipe_rect drawn; /* holds all that was */
    float sign;             /* depths times this grow with distance */
    /* Level n has cells of 2^n tiles each way, in rows as long as the first level's. A cell's plane holds for
     * it and the next cell each way: no primitive is nearer than that in the 2x2 texels from any texel on. */
    struct depth_plane *nearest;
};

/* Level n starts at row `rows - (rows >> n)`. */
static inline int depth_bounds_rows(const struct image *image)
{
    return 2 * ALIGN_UP(image->tiles_down, 1 << (BOUND_LEVELS - 1));
}

struct depth_source {
    const struct depth_bounds *bounds; /* NULL while they are unknown */

    /* Before a pass that compares with the depths. */
    void (*find_bounds)(struct depth_source *source, struct scratch *scratch);

    /* These three are for the sampler, on any thread. A tile that is drawn is in the image's blocks. */
    bool (*is_drawn)(const struct depth_source *source, int tile);
    void (*draw_tile)(struct depth_source *source, struct scratch *scratch, int tile);
    /* For each pixel in `lanes`, gives the words of its footprint, row by row. `firsts` and `seconds` hold
     * its columns in their low halves, and its rows in the high. */
    void (*read_footprints)(struct depth_source *source, struct scratch *scratch, unsigned lanes,
                            const uint32_t *firsts, const uint32_t *seconds, quarter depths[BLOCK_PIXELS]);

    /* Any other use of the image draws the tiles that are left, unless it discards them, and ends the source.
     */
    void (*draw_all)(struct depth_source *source, struct scratch *scratch);
    void (*destroy)(struct depth_source *source);
};

/* In place of image_release, for an image that was acquired for drawing. The image owns the source. */
void image_install_depth_source(struct image *image, struct depth_source *source);

static inline const struct depth_bounds *image_depth_bounds(const struct image *image)
{
    return image->depth_source ? image->depth_source->bounds : NULL;
}
