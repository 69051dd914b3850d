/* Runs jobs by gathering each texel of the footprint: for depth images, and for images with border texels. */
#include "raster/deferred.h"
#include "raster/sampler/wrap.h"
#include "raster/shader.h"

struct footprint {
    struct texels across, up;
    vi slice, weights;
    vf inside;
};

ALWAYS_INLINE struct footprint find_footprint(const struct sampler *sampler, const struct job *job, int h,
                                              enum pipe_filter filter, vi weights)
{
    const struct pipe_texture_desc *texture = sampler->sampling.texture;
    const int counts[2] = {job->image->base.desc.width, job->image->base.desc.height};
    struct footprint footprint = {.weights = weights, .inside = vf_splat(1)};
    UNROLLED
    for (int axis = 0; axis < 2; axis++) {
        int border = axis < sampler_axes(texture) ? texture->border : 0;
        float size = (float)((counts[axis] - 2 * border) * TEXEL);
        vf position =
            wrap_coordinate(sampler->sampling.coords[axis][job->block * BLOCK_VECTORS + h] + job->shift[axis],
                            sampler->wrap[axis], size);
        *(axis ? &footprint.up : &footprint.across) =
            find_texels(position, sampler->wrap[axis], counts[axis], border, filter);
        if (sampler->bordered)
            footprint.inside *= share_inside(position, sampler->wrap[axis], size, filter);
    }
    if (texture->target == PIPE_TEXTURE_3D)
        footprint.slice = find_slices(sampler, job, h, filter, &footprint.weights, &footprint.inside);
    return footprint;
}

ALWAYS_INLINE struct colors filter_row(const uint32_t *rows, vi start, struct texels across,
                                       enum pipe_filter filter)
{
    struct colors first = texel_unpack(vi_gather(rows, start + across.first));
    if (filter == PIPE_FILTER_NEAREST)
        return first;
    return colors_mix(first, texel_unpack(vi_gather(rows, start + across.second)),
                      colors_spread(across.fraction << 7));
}

ALWAYS_INLINE void tap_colors(struct sampler *sampler, const struct job *job, const struct footprint *at,
                              int i, enum pipe_filter filter, enum job_kind kind)
{
    const struct image *image = job->image;
    int width = image->base.desc.width;
    vi slice = at->slice * image->base.desc.height;
    struct colors texels = filter_row(image->rows, (slice + at->up.first) * width, at->across, filter);
    if (filter == PIPE_FILTER_LINEAR)
        texels =
            colors_mix(texels, filter_row(image->rows, (slice + at->up.second) * width, at->across, filter),
                       colors_spread(at->up.fraction << 7));
    if (sampler->bordered) {
        vs border = texel_border_color(sampler);
        texels = colors_mix(texels, (struct colors){border, border},
                            colors_spread(vi_round((1 - at->inside) * COLOR_ONE)));
    }
    add_to_sum(sampler->sampling.colors + i, texels, colors_spread(at->weights), kind);
}

struct shadow {
    struct scratch *scratch;
    unsigned lanes; /* that matter */
    bool compares;
    struct comparison comparison;
    vi reference;
};

/* Straight from the blocks that it was drawn in, a tile at a time, so that a shadow map is never copied. */
ALWAYS_INLINE vi load_depths(struct image *image, const struct shadow *shadow, vi x, vi y, vi slice)
{
    vi tiles = vi_multiply_halves(y >> TILE_SHIFT, vi_splat(image->tiles_across)) + (x >> TILE_SHIFT);
    if (image->base.desc.depth > 1)
        tiles += slice * (image->tiles_across * image->tiles_down);
    vi depths = {0}, stored = {0};
    for (unsigned left = shadow->lanes; left;) {
        int index = tiles[__builtin_ctz(left)];
        if (UNLIKELY(atomic_load_explicit(&image->waiting[index], memory_order_acquire) != TILE_READY))
            deferred_draw_tile(shadow->scratch, image, index);
        vi here = tiles == index;
        depths |= here & (int32_t)image->tiles[index].fill;
        stored |= here & -!(image->tiles[index].forms & TILE_CLEARED);
        left &= ~vi_signs(here);
    }
    if (!vi_signs(stored))
        return depths;
    vi words = tiles * TILE_PIXELS + ((y & 60) << 6 | (x & 60) << 2 | (y & 3) << 2 | (x & 3));
    /* The other lanes repeat one of these, since their own tiles may be in the making. */
    return vi_select(
        stored,
        vi_gather(image->blocks, vi_select(stored, words, vi_splat(words[__builtin_ctz(vi_signs(stored))]))),
        depths);
}

ALWAYS_INLINE vf depth_result(const struct shadow *shadow, vi depths)
{
    return shadow->compares ? (vf)((vi)vf_splat(1) & compare(shadow->comparison, shadow->reference, depths))
                            : vf_from_int(depths) * (1.0F / PIPE_MAX_DEPTH);
}

ALWAYS_INLINE vf mix(vf from, vf to, vf weight) { return from + (to - from) * weight; }

ALWAYS_INLINE vf filter_depth_row(struct image *image, const struct shadow *shadow,
                                  const struct footprint *at, vi y, enum pipe_filter filter)
{
    vf first = depth_result(shadow, load_depths(image, shadow, at->across.first, y, at->slice));
    if (filter == PIPE_FILTER_NEAREST)
        return first;
    return mix(first, depth_result(shadow, load_depths(image, shadow, at->across.second, y, at->slice)),
               vf_from_int(at->across.fraction) * (1.0F / TEXEL));
}

ALWAYS_INLINE vi to_depth(vf value) { return vi_round(vf_clamp(value, 0, 1) * PIPE_MAX_DEPTH); }

ALWAYS_INLINE void tap_depths(struct sampler *sampler, const struct job *job, const struct footprint *at,
                              int i, unsigned lanes, enum pipe_filter filter, enum job_kind kind)
{
    const struct pipe_sampler *state = &sampler->sampling.texture->sampler;
    struct shadow shadow = {sampler->sampling.scratch, lanes, state->compare,
                            comparison_of(state->compare_func), to_depth(sampler->sampling.coords[2][i])};
    vf value = filter_depth_row(job->image, &shadow, at, at->up.first, filter);
    if (filter == PIPE_FILTER_LINEAR)
        value = mix(value, filter_depth_row(job->image, &shadow, at, at->up.second, filter),
                    vf_from_int(at->up.fraction) * (1.0F / TEXEL));
    if (sampler->bordered)
        value = mix(value, depth_result(&shadow, to_depth(vf_splat(state->border_color[0]))), 1 - at->inside);
    value *= vf_from_int(at->weights) / FULL_WEIGHT;
    sampler->depths[i] = kind == JOB_FIRST ? value : sampler->depths[i] + value;
}

ALWAYS_INLINE void run_taps(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind)
{
    const struct job_queue *queue = &sampler->queues[filter][kind];
    for (int number = 0; number < queue->count; number++) {
        const struct job *job = &queue->jobs[number];
        unsigned lanes = sampler_live_lanes(&sampler->sampling, job->block);
        for (int h = 0; h < BLOCK_VECTORS; h++) {
            vi weights = kind == JOB_LANES ? sampler->lane_weights[filter][number * BLOCK_VECTORS + h]
                                           : vi_splat(job->weight);
            struct footprint footprint = find_footprint(sampler, job, h, filter, weights);
            if (image_is_color(job->image))
                tap_colors(sampler, job, &footprint, job->block * BLOCK_VECTORS + h, filter, kind);
            else
                tap_depths(sampler, job, &footprint, job->block * BLOCK_VECTORS + h,
                           lanes >> h * LANES & ALL_LANES, filter, kind);
        }
    }
}

void sampler_run_taps(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind)
{
    if (filter == PIPE_FILTER_LINEAR)
        run_taps(sampler, PIPE_FILTER_LINEAR, kind);
    else
        run_taps(sampler, PIPE_FILTER_NEAREST, kind);
}
