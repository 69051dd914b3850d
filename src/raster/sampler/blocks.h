/* Sampling for coordinates that are interpolated. Most of the work is then done once for each block, a vector
 * of blocks at a time, and a pixel's place is a 16-bit offset from its block's middle. */
#pragma once

#include "raster/sampler/sampler.h"

enum { BLOCK_GROUPS = BATCH_BLOCKS / LANES };

/* Each lane is a block. At x, y pixels from its middle, a coordinate is
 * middle + (across * x + up * y) / (1 + bend_across * x + bend_up * y). */
struct block_coords {
    struct block_axis {
        vf middle, across, up;
    } axes[3];    /* only a comparison has the third */
    vf errors[3]; /* only for a comparison: how far rounding may move a pixel's coordinates */
    vf bend_across, bend_up;
    vi first_image;            /* of its face, among all of the texture's */
    vi twice_middle;           /* from the block's first pixel, with x in the low half */
    vf reach_across, reach_up; /* the pixels that matter are no farther than this from the middle */
};

static inline bool sampler_takes_blocks(const struct pipe_texture_desc *texture)
{
    return texture->target != PIPE_TEXTURE_3D && !texture->border && sampler_fits_colors(texture);
}

/* `blocks` has a bit for each block to sample. Returns those that are left for sampler_sample: they are too
 * steep or too bent for 16 bits, or they reach an edge that needs more than a mask or a clamp. */
uint32_t sampler_run_blocks(struct sampler *sampler, const struct pipe_texture_desc *texture,
                            const struct block_coords coords[BLOCK_GROUPS], uint32_t blocks,
                            struct colors *colors);

/* shadow.c. Whether the texture's comparisons can be settled a block at a time, from the bounds of a deferred
 * pass. */
bool sampler_settles_blocks(const struct pipe_texture_desc *texture);
/* Returns the blocks that are left for sampler_sample: something may have been drawn in front of them. */
uint32_t sampler_settle_blocks(const struct pipe_texture_desc *texture,
                               const struct block_coords coords[BLOCK_GROUPS], uint32_t blocks,
                               struct colors *colors);

/* The most that a plane with these slopes differs from its middle. */
ALWAYS_INLINE vf block_most_change(const struct block_coords *coords, vf across, vf up)
{
    return vf_abs(across) * coords->reach_across + vf_abs(up) * coords->reach_up;
}
