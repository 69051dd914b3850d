/* Set-up finds the edges and the plane equations of a vector of primitives, relative to their tile. Each lane
 * is a primitive. */
#pragma once

#include "raster/bin/bins.h"
#include "raster/fragment/primitives.h"

enum { MAX_EDGES = 4 };

/* An edge function in integers, negative inside: ddx * x + ddy * y + constant. setup.c derives it. */
struct edges {
    int32_t ddx[LANES], ddy[LANES], constant[LANES];
    int32_t as_halves[LANES];                    /* ddx and ddy, if they are narrow */
    int32_t least[LANES], most[LANES];           /* over a block's samples, from its first pixel */
    int32_t to_sample[MAX_SAMPLES][LANES];       /* from a pixel's centre */
    int32_t to_sample_twice[MAX_SAMPLES][LANES]; /* the same in both halves, if the edge is narrow */
};

/* The blocks that a primitive may touch: the first one's index, and how many more columns and rows. */
struct box {
    uint8_t first, more_columns, more_rows, unused;
};

/* What the scan needs of the primitives, and the fragment stages do not. */
struct outlines {
    _Alignas(64) struct edges edges[MAX_EDGES];
    struct box boxes[LANES];
    int edge_count;
    bool narrow;          /* every edge's steps have 16 bits */
    bool may_clamp_depth; /* some sample's depth may be out of range; found only for four samples */
};

struct setup_request {
    const struct fragment_state *state;
    const struct bins *bins;
    const struct bin_entry *entries;
    int count;               /* up to LANES */
    struct pipe_rect bounds; /* in the tile's pixels */
    int tile_y;
    vi tile_x; /* each primitive may be in a tile of its own in that row */
};

struct point {
    vi x, y;
};

struct plane {
    vf ddx, ddy, constant;
};

/* What the steps of set-up share. */
struct setup {
    const struct fragment_state *state;
    const struct fragment_variant *variant;
    const uint32_t *words; /* of the vertices */
    struct pipe_rect bounds;
    struct outlines *outlines;
    struct primitives *primitives;
    int slot;                                 /* of the first lane */
    struct point origin;                      /* the centre of the tile's first pixel, in subpixels */
    _Alignas(64) uint32_t vertices[3][LANES]; /* each corner's offset among the words */
    vi flags;                                 /* enum entry_flag */
    vi edge_sizes;                            /* the bits of every edge's |ddx| + |ddy| */

    struct plane weights[2]; /* of the second and third vertex, without perspective */
    vf inv_w[3];
    struct plane depth;
    vi box; /* as in struct perspective_plane */
};

/* setup.c. Fills the outlines, and a vector of slots from `slot` on, but for their varyings. Returns a bit
 * for each primitive that may cover something. */
unsigned setup_primitives(struct setup *setup, const struct setup_request *request, struct outlines *outlines,
                          struct primitives *primitives, int slot);

/* varyings.c, after that */
void setup_varyings(const struct setup *setup);

/* unscaled.c, once the varyings are set up */
void setup_unscaled(const struct setup *setup);

/* For any of the records in primitives.h that are a plane equation and one more word. */
ALWAYS_INLINE void store_records(const struct setup *setup, void *records, struct plane plane, vi last)
{
    vi_store_records((struct slot_plane *)records + setup->slot, sizeof(struct slot_plane), (vi)plane.ddx,
                     (vi)plane.ddy, (vi)plane.constant, last);
}

ALWAYS_INLINE void store_plane(const struct setup *setup, struct slot_plane *slots, struct plane plane)
{
    store_records(setup, slots, plane, (vi)plane.constant);
}

/* With the same roundings as plane_over_block. */
ALWAYS_INLINE vf plane_at(struct plane plane, vf x, vf y)
{
    return plane.ddx * x + plane.constant + plane.ddy * y;
}

ALWAYS_INLINE struct plane plane_scale(struct plane plane, vf scale)
{
    return (struct plane){plane.ddx * scale, plane.ddy * scale, plane.constant * scale};
}

ALWAYS_INLINE struct plane plane_add(struct plane a, struct plane b)
{
    return (struct plane){a.ddx + b.ddx, a.ddy + b.ddy, a.constant + b.constant};
}

ALWAYS_INLINE struct plane plane_raise(struct plane plane, vf by)
{
    return (struct plane){plane.ddx, plane.ddy, plane.constant + by};
}

/* A state's bounds, in the pixels of one tile. */
static inline struct pipe_rect bounds_in_tile(const struct fragment_state *state, int tile_x, int tile_y)
{
    return rect_intersect(rect_move(state->bounds, -tile_x * TILE_SIZE, -tile_y * TILE_SIZE),
                          tile_rect(0, 0));
}
