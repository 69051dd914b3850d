/* From the size of a pixel in texels, to mipmap levels, a filter and anisotropic probes. */
#pragma once

#include "raster/sampler/request.h"

/* 257 * 128: multiplying by this, over 2^15, turns a byte times 128 into a colour channel. */
enum { FULL_WEIGHT = 32896 };

/* The level of detail's consequences, for each lane. */
struct levels {
    vi level;
    vi next_weight; /* of the level after it */
    vi filter;
};

static inline bool sampler_needs_lod(const struct pipe_texture_desc *texture)
{
    const struct pipe_sampler *state = &texture->sampler;
    return state->min_filter != state->mag_filter ||
           (state->mip_filter != PIPE_FILTER_NONE && texture->levels > 1);
}

/* What choosing levels needs of a texture, in every lane. */
struct level_rule {
    vf bias, least, most;
    vi last, rounding, kept; /* in 256ths of a level */
    vi min_filter, mag_filter;
};

ALWAYS_INLINE struct level_rule level_rule_of(const struct pipe_texture_desc *texture)
{
    const struct pipe_sampler *state = &texture->sampler;
    bool nearest = state->mip_filter == PIPE_FILTER_NEAREST;
    return (struct level_rule){
        vf_splat(state->lod_bias),
        vf_clamp(vf_splat(state->min_lod), -1, PIPE_MAX_LEVELS),
        vf_clamp(vf_splat(state->max_lod), -1, PIPE_MAX_LEVELS),
        vi_splat(state->mip_filter == PIPE_FILTER_NONE ? 0 : (texture->levels - 1) * 256),
        vi_splat(nearest ? 127 : 0),
        vi_splat(nearest ? ~255 : ~0),
        vi_splat(state->min_filter),
        vi_splat(state->mag_filter),
    };
}

/* `square` is the squared length of a pixel's footprint, in texels of the base level. */
ALWAYS_INLINE struct levels choose_levels(const struct level_rule *rule, vf square, vf bias)
{
    /* The logarithm is linear between powers of two, as in most hardware. */
    vf lod = vf_from_int((vi)vf_max(square, vf_splat(0)) - (127 << 23)) * 0x1p-24F + (bias + rule->bias);
    vi fixed = vi_round(vf_min(vf_max(lod, rule->least), rule->most) * 256);
    vi filter = vi_select(-fixed, rule->min_filter, rule->mag_filter);
    fixed = (vi_min(vi_max(fixed, vi_splat(0)), rule->last) + rule->rounding) & rule->kept;
    return (struct levels){fixed >> 8, ((fixed & 255) << 7) + ((fixed & 255) >> 1), filter};
}

static inline bool sampler_is_anisotropic(const struct pipe_texture_desc *texture)
{
    const struct pipe_sampler *state = &texture->sampler;
    return state->max_anisotropy > 1 && state->min_filter == PIPE_FILTER_LINEAR &&
           state->mip_filter != PIPE_FILTER_NONE && texture->target != PIPE_TEXTURE_CUBE &&
           texture->target != PIPE_TEXTURE_3D;
}

/* Anisotropic filtering spreads probes along the footprint's longer side. */
struct probes {
    vi count, weight;
    vf share;
    struct levels levels;
};

/* From the squared lengths of the footprint's sides. */
ALWAYS_INLINE struct probes choose_probes(const struct pipe_texture_desc *texture,
                                          const struct level_rule *rule, vf square_x, vf square_y)
{
    /* No more probes than the footprint is long, in widths or in texels. */
    vf square = vf_max(square_x, square_y),
       ratio = vf_clamp(vf_sqrt(square / vf_max(vf_min(square_x, square_y), vf_splat(1))), 1,
                        MIN(texture->sampler.max_anisotropy, PIPE_MAX_ANISOTROPY));
    vi count = vi_round(ratio);
    vf share = 1 / vf_from_int(count);
    struct levels levels = choose_levels(rule, square / (ratio * ratio), vf_splat(0));
    levels.next_weight = vi_round(vf_from_int(levels.next_weight) * share);
    return (struct probes){count, vi_round(share * FULL_WEIGHT), share, levels};
}
