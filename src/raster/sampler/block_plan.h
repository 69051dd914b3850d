/* What blocks.c works out about a batch's blocks before it reads any texel. */
#pragma once

#include "raster/sampler/blocks.h"
#include "raster/sampler/wrap.h"

enum { OFFSET_BITS = 10, OFFSET_TEXEL = 1 << OFFSET_BITS };

/* Each lane is a block. */
struct group {
    vf middle[2], probe_step[2], size[2];
    vi first_image, probes, probe_weight;
    struct levels levels;
};

struct plan {
    const struct pipe_texture_desc *texture;
    float size[2];
    enum pipe_wrap wrap[2];
    bool masks[2]; /* the axis repeats, and its size is a power of two */
    bool divides;
    uint32_t linear, two_levels;
    uint32_t unit_steps; /* s moves one texel from a pixel to the next */
    struct level_rule rule;
    struct group groups[BLOCK_GROUPS];
    /* Slopes, for two pixels. */
    _Alignas(64) int32_t ddx[BATCH_BLOCKS], ddy[BATCH_BLOCKS], perspective_x[BATCH_BLOCKS],
        perspective_y[BATCH_BLOCKS];
    int32_t middle_x[BATCH_BLOCKS],
        middle_y[BATCH_BLOCKS];       /* from the block's first pixel; 2^15 is two pixels */
    vs back_to_middle[BATCH_VECTORS]; /* from each pixel, in its block's first level */
};

/* A coordinate in texels. A filter's footprint starts half a texel back. Shifting an offset down to a weight
 * truncates, so the rest is added to make that round, as wrap.h requires. */
ALWAYS_INLINE vf footprint_position(vf coordinate, vf size, int axis, enum pipe_filter filter)
{
    return coordinate * size +
           (filter == PIPE_FILTER_LINEAR ? -0.5F + (axis ? 0.875F : 0.375F) / TEXEL : 0.5F / TEXEL);
}

ALWAYS_INLINE vi weights_of_offsets(vs offsets)
{
    return filter_weights((vi)vs_multiply_high(offsets, (vs)vi_splat(1 << 29 | 1 << 14)));
}

/* shifted.c. Returns those of `blocks` that it has sampled. */
uint32_t sampler_run_shifted(const struct plan *plan, uint32_t blocks, struct colors *colors);
