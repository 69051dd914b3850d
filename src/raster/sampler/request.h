/* What the sampler's callers see: a request, and what can be known about a texture's results beforehand.
 *
 * Lanes come in blocks of 16. For fragments, a block is 4x4 pixels, row by row. The images must have been
 * acquired, by texture_acquire. */
#pragma once

#include "raster/image/color.h"
#include "raster/image/coverage.h"

enum { BATCH_BLOCKS = 32, BATCH_VECTORS = BATCH_BLOCKS * BLOCK_VECTORS };

/* Where the level of detail comes from. */
enum lod_mode {
    LOD_BY_BLOCK,  /* differences across each block, whose coordinates must be smooth */
    LOD_BY_QUAD,   /* differences in each 2x2 quad, plus `lod` as a bias */
    LOD_EXPLICIT,  /* `lod` alone, so lanes need not be pixels */
    LOD_GRADIENTS, /* `ddx` and `ddy` */
};

struct sample_request {
    const struct pipe_texture_desc *texture; /* NULL gives 0, 0, 0, 1 */
    int unit;                                /* for the trace */
    int blocks;                              /* 1 to BATCH_BLOCKS */
    const coverage_bits *mask; /* for each block, the lanes whose results matter; NULL for all */
    bool whole_quads; /* so do the rest of their quads, since derivatives may be taken of the results */
    enum lod_mode lod_mode;
    /* Any of these may be NULL for zeros. The coordinates are already divided by q, and the third is also
     * what a depth is compared with. In the first two modes they must be readable up to a multiple of 16
     * blocks. */
    const vf *coords[3], *lod, *ddx[3], *ddy[3];
    /* The results go to `colors`, or if that is NULL to those of `floats` that are not. Only the floats may
     * overlap the inputs. */
    struct colors *colors;
    vf *floats[4];
    struct scratch *scratch; /* for an image's depth_source */
};

/* Is shown each request. It returns false if the results are not needed. */
struct sampler_trace {
    bool (*observe)(struct sampler_trace *trace, const struct sample_request *request);
};

struct sampler; /* working memory, which starts as zeros */

void sampler_sample(struct sampler *sampler, const struct sample_request *request);

/* For the results of a texture that fits colours. `floats` has NULL for channels that are not wanted. */
void sampler_colors_to_floats(const struct pipe_texture_desc *texture, const struct colors *colors,
                              int vectors, vf *const floats[4]);

static inline int sampler_axes(const struct pipe_texture_desc *texture)
{
    return texture->target == PIPE_TEXTURE_1D ? 1 : texture->target == PIPE_TEXTURE_3D ? 3 : 2;
}

/* Whether the border colour can show. */
static inline bool sampler_has_border(const struct pipe_texture_desc *texture)
{
    for (int axis = 0; !texture->border && axis < sampler_axes(texture); axis++)
        if (texture->sampler.wrap[axis] == PIPE_WRAP_CLAMP || texture->sampler.wrap[axis] == PIPE_WRAP_BORDER)
            return true;
    return false;
}

/* Whether 15-bit results lose nothing. */
static inline bool sampler_fits_colors(const struct pipe_texture_desc *texture)
{
    return pipe_format_info(pipe_texture_format(texture))->type == PIPE_UNORM8;
}

/* Whether a texel's result is just its word, as RGBA8. */
static inline bool sampler_gives_words(const struct pipe_texture_desc *texture)
{
    return sampler_fits_colors(texture) && !texture->srgb && !texture->swizzled;
}

/* Whether every result is a byte over 255. As floats, those are exact. */
static inline bool sampler_is_exact(const struct pipe_texture_desc *texture)
{
    const struct pipe_sampler *state = &texture->sampler;
    return state->min_filter == PIPE_FILTER_NEAREST && state->mag_filter == PIPE_FILTER_NEAREST &&
           state->mip_filter != PIPE_FILTER_LINEAR && sampler_fits_colors(texture) && !texture->srgb;
}

/* Whether every result has an alpha of 1. */
static inline bool sampler_is_opaque(const struct pipe_texture_desc *texture)
{
    return pipe_texture_channel(texture, PIPE_ALPHA) == PIPE_ONE;
}
