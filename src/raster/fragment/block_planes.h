/* The plane equations of a vector of blocks, at the middle of each. */
#pragma once

#include "raster/fragment/primitives.h"
#include "raster/sampler/blocks.h"

/* Each lane is a block. */
struct blocks {
    const struct queued_block *queued;
    vf x, y; /* of the middle */
};

/* For any of the records in primitives.h that are a plane equation and one more word. */
ALWAYS_INLINE void load_records(vi words[4], const void *records, const struct queued_block *queued)
{
    const void *at[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        at[lane] = (const struct slot_plane *)records + queued[lane].slot;
    vi_load_for_lanes(words, at);
    vi_transpose(words);
}

ALWAYS_INLINE struct block_axis evaluate(const vi words[4], const struct blocks *blocks)
{
    return (struct block_axis){(vf)words[0] * blocks->x + (vf)words[2] + (vf)words[1] * blocks->y,
                               (vf)words[0], (vf)words[1]};
}

ALWAYS_INLINE struct block_axis load_plane(const struct varying_plane *planes, const struct blocks *blocks,
                                           vf *first)
{
    vi words[4];
    load_records(words, planes, blocks->queued);
    *first = (vf)words[3];
    return evaluate(words, blocks);
}

/* `first` plus one plane over another, whose reciprocal at the middle is `scale`. */
ALWAYS_INLINE struct block_axis divide_planes(vf first, struct block_axis above, struct block_axis below,
                                              vf scale)
{
    const vf ratio = above.middle * scale;
    return (struct block_axis){first + ratio, (above.ddx - ratio * below.ddx) * scale,
                               (above.ddy - ratio * below.ddy) * scale};
}
