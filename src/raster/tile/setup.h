/* What the files that set primitives up share. Each lane is a primitive. */
#pragma once

#include "raster/tile/tile.h"

struct point {
    vi x, y;
};

struct plane {
    vf x, y, constant;
};

struct setup {
    struct tile_work *work;
    struct primitives *primitives;
    int slot;
    struct point origin; /* the centre of the tile's first pixel */
    _Alignas(64) uint32_t places[3][LANES];
    vi flags;
    vi edge_sizes; /* their bits, together */

    /* For the varyings: the second and third vertex's weights without perspective, and each vertex's q. */
    struct plane weights[2];
    vf q[3];
    struct plane depth;
    vi box; /* the pixels that may be covered: bytes for the first and last x, and then y */
};

ALWAYS_INLINE void store_varying(const struct setup *setup, struct slot_plane *slots, struct plane change,
                                 vf first)
{
    vi_store_records(slots + setup->slot, sizeof *slots, (vi)change.x, (vi)change.y, (vi)change.constant,
                     (vi)first);
}

ALWAYS_INLINE void store_plane(const struct setup *setup, struct slot_plane *slots, struct plane plane)
{
    store_varying(setup, slots, plane, plane.constant);
}

/* In the same steps as plane_over_block. */
ALWAYS_INLINE vf plane_at(struct plane plane, vf x, vf y)
{
    return plane.x * x + plane.constant + plane.y * y;
}

ALWAYS_INLINE struct plane plane_scale(struct plane plane, vf scale)
{
    return (struct plane){plane.x * scale, plane.y * scale, plane.constant * scale};
}
ALWAYS_INLINE struct plane plane_add(struct plane a, struct plane b)
{
    return (struct plane){a.x + b.x, a.y + b.y, a.constant + b.constant};
}
ALWAYS_INLINE struct plane plane_raise(struct plane plane, vf by)
{
    return (struct plane){plane.x, plane.y, plane.constant + by};
}

/* setup.c. Fills the outlines, and a vector of slots from `slots_used` on, but for their varyings. Returns a
 * bit for each primitive that may cover something. Each may be in a tile of its own, in the work's row. */
unsigned tile_set_up(struct setup *setup, struct tile_work *work, vi tile_x, const struct bin_entry *entries,
                     int count);

/* varyings.c */
void tile_set_up_varyings(const struct setup *setup);

/* unscaled.c, once the varyings are set up */
void tile_set_up_unscaled(const struct setup *setup);
