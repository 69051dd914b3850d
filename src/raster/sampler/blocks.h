/* Sampling for coordinates that are interpolated. Most of the work is then done once for each block, a vector
 * of blocks at a time, and a pixel's position is a 16-bit offset from its block's middle. */
#pragma once

#include "raster/sampler/sampler.h"

enum { BLOCK_GROUPS = BATCH_BLOCKS / LANES };

/* Each lane is a block. At x, y pixels from its middle, a coordinate is
 * middle + (ddx * x + ddy * y) / (1 + perspective_x * x + perspective_y * y). */
struct block_coords {
    struct block_axis {
        vf middle, ddx, ddy;
    } axes[3];    /* only a comparison has the third */
    vf errors[3]; /* only for a comparison: how far rounding may move a pixel's coordinates */
    vf perspective_x, perspective_y;
    vi first_image;      /* of its face, among all of the texture's */
    vi twice_middle;     /* from the block's first pixel, with x in the low half */
    vf reach_x, reach_y; /* the pixels that matter are no farther than this from the middle */
};

static inline bool sampler_takes_blocks(const struct pipe_texture_desc *texture)
{
    return texture->target != PIPE_TEXTURE_3D && !texture->border && sampler_fits_colors(texture);
}

/* `blocks` has a bit for each block to sample. Returns those that are left for sampler_sample: they are too
 * steep or in too strong a perspective for 16 bits, or they reach an edge that needs more than a mask or a
 * clamp. */
uint32_t sampler_run_blocks(struct sampler *sampler, const struct pipe_texture_desc *texture,
                            const struct block_coords coords[BLOCK_GROUPS], uint32_t blocks,
                            struct colors *colors);

/* shadow.c. Whether the texture's comparisons can be decided a block at a time, from the bounds of its depth
 * source. */
bool sampler_classifies_blocks(const struct pipe_texture_desc *texture);
/* Returns the blocks that are left for sampler_sample: something may have been drawn in front of them. */
uint32_t sampler_classify_blocks(const struct pipe_texture_desc *texture,
                                 const struct block_coords coords[BLOCK_GROUPS], uint32_t blocks,
                                 struct colors *colors);

/* The most that a plane with these slopes differs from its middle. */
ALWAYS_INLINE vf block_most_change(const struct block_coords *coords, vf ddx, vf ddy)
{
    return vf_abs(ddx) * coords->reach_x + vf_abs(ddy) * coords->reach_y;
}
