/* From texture coordinates to positions in an image, in 256ths of a texel. Rounding to those first, as
 * hardware does, keeps a coordinate that is meant to be on a texel's edge from landing just short of it. */
#pragma once

#include "raster/sampler/sampler.h"

enum { TEXEL = 256, HALF_TEXEL = TEXEL / 2 };
enum { ANY_WRAP = -1 }; /* for a loop that is not specialised for one */

/* Of the level that is `steps` down from one of this size. */
ALWAYS_INLINE vf level_size(vf size, vi steps)
{
    return vf_max(vf_floor((vf)((vi)size - (steps << 23))), vf_splat(1));
}

/* Repeats or mirrors into [0, size], or clamps as the mode does before filtering. NaN is left to the caller.
 */
ALWAYS_INLINE vf wrap_coordinate(vf coordinate, enum pipe_wrap wrap, vf size)
{
    switch (wrap) {
    case PIPE_WRAP_REPEAT: return (coordinate - vf_floor(coordinate)) * size;
    case PIPE_WRAP_MIRROR: return (1 - vf_abs(coordinate - 2 * vf_floor(coordinate * 0.5F) - 1)) * size;
    case PIPE_WRAP_CLAMP: return vf_clamp(coordinate, 0, 1) * size;
    default: return coordinate * size;
    }
}

/* The share of a sample, from 0 to 1, that is inside the image along this axis. Clamping to the edge, and
 * then blending in the border colour for the rest, gives the other clamps. */
ALWAYS_INLINE vf share_inside(vf position, enum pipe_wrap wrap, float size, enum pipe_filter filter)
{
    if (wrap != PIPE_WRAP_BORDER && (wrap != PIPE_WRAP_CLAMP || filter == PIPE_FILTER_NEAREST))
        return vf_splat(1);
    if (filter == PIPE_FILTER_NEAREST)
        return (vf)((vi)vf_splat(1) & (position >= -0.5F) & (position < size - 0.5F));
    return vf_clamp(vf_min(position, size - position) * (1.0F / TEXEL) + 0.5F, 0, 1);
}

/* The two texels that a sample lies between, and the second's weight out of 256. Nearest has only the first.
 */
struct texels {
    vi first, second, fraction;
};

/* `count` and the results include `border` texels on each side, and `size` does not. */
ALWAYS_INLINE struct texels find_texels(vf position, enum pipe_wrap wrap, int count, float size, int border,
                                        enum pipe_filter filter)
{
    int inner = count - 2 * border;
    int reach = wrap == PIPE_WRAP_BORDER || (wrap == PIPE_WRAP_CLAMP && filter == PIPE_FILTER_LINEAR)
                    ? border * TEXEL
                    : 0;
    vi fixed =
        wrap == PIPE_WRAP_REPEAT
            ? vi_round(vf_clamp(position, 0, size))
            : vi_round(vf_clamp(position, (float)(HALF_TEXEL - reach), size - (float)(HALF_TEXEL - reach)));
    if (filter == PIPE_FILTER_LINEAR)
        fixed -= HALF_TEXEL;
    vi first = fixed >> 8, second = first + 1;
    if (wrap == PIPE_WRAP_REPEAT) {
        first = (first + (first >> 31 & inner)) & (first < inner);
        second &= second < inner;
    }
    return (struct texels){first + border, vi_min(second + border, vi_splat(count - 1)), fixed & 255};
}

/* For a 3D job. Takes the slices' share of the border out of `inside`. */
ALWAYS_INLINE struct texels find_slices(const struct sampler *sampler, const struct job *job, int h,
                                        enum pipe_wrap wrap, int border, enum pipe_filter filter, vf *inside)
{
    int count = job->image->base.desc.depth;
    float size = (float)((count - 2 * border) * TEXEL);
    vf position =
        wrap_coordinate(sampler->request.coords[2][job->block * BLOCK_VECTORS + h], wrap, vf_splat(size));
    if (!border)
        *inside *= share_inside(position, wrap, size, filter);
    return find_texels(position, wrap, count, size, border, filter);
}

/* Everything that one vector of a job reads. */
struct footprint {
    struct texels s, t;
    vf inside;
};

ALWAYS_INLINE vi job_weights(const struct sampler *sampler, int number, int h, enum pipe_filter filter,
                             enum job_kind kind)
{
    return kind == JOB_LANES ? sampler->lane_weights[filter][number * BLOCK_VECTORS + h]
                             : vi_splat(sampler->queues[filter][kind].jobs[number].weight);
}

/* An image's axes, as find_texels takes them. */
struct extent {
    int count[2], border[2];
    float size[2];
};

/* `clamped` promises that both axes clamp, that jobs are not shifted, and that the image has no border
 * texels. */
ALWAYS_INLINE struct extent extent_of(const struct sampler *sampler, const struct image *image, bool clamped)
{
    const struct pipe_texture_desc *texture = sampler->request.texture;
    int in_s = clamped ? 0 : texture->border, in_t = texture->target == PIPE_TEXTURE_1D ? 0 : in_s;
    return (struct extent){
        {image->base.desc.width, image->base.desc.height},
        {in_s, in_t},
        {image->scale[0] - (float)(2 * in_s * TEXEL), image->scale[1] - (float)(2 * in_t * TEXEL)}};
}

ALWAYS_INLINE void find_footprint(struct footprint *footprint, const struct sampler *sampler,
                                  const struct extent *extent, const struct job *job, int h,
                                  enum pipe_filter filter, bool clamped, bool bordered)
{
    footprint->inside = vf_splat(1);
    UNROLLED
    for (int axis = 0; axis < 2; axis++) {
        float size = extent->size[axis];
        vf coordinate = sampler->request.coords[axis][job->block * BLOCK_VECTORS + h];
        if (!clamped)
            coordinate += job->shift[axis];
        enum pipe_wrap wrap = clamped ? PIPE_WRAP_EDGE : sampler->wrap[axis];
        vf position = wrap_coordinate(coordinate, wrap, vf_splat(size));
        *(axis ? &footprint->t : &footprint->s) =
            find_texels(position, wrap, extent->count[axis], size, extent->border[axis], filter);
        if (clamped && bordered && sampler->wrap[axis] == PIPE_WRAP_CLAMP)
            position = vf_clamp(position, 0, size);
        if (bordered)
            footprint->inside *= share_inside(position, sampler->wrap[axis], size, filter);
    }
}

/* The word at each address, among entries of `size` bytes. If each row of pixels stays within 16 bytes, as it
 * does when it is magnified, one load has them all. */
ALWAYS_INLINE vi load_words(const void *entries, int size, const uint32_t *addresses)
{
    const int last_step = (int)(sizeof(quarter) - sizeof(uint32_t)) / size;
    const vi all = vi_load(addresses), steps = all - vi_shuffle(all, all, 0, 0, 0, 0);
    if (LANES == 4 || vi_signs(steps | (last_step - steps))) { /* SSE2 cannot shuffle bytes */
        if (size == sizeof(uint32_t))
            return vi_gather_listed(entries, addresses);
        vi words[4];
        vi_load_records(words, entries, addresses, size);
        return words[0];
    }
    const vi first_bytes = vi_shuffle_bytes(steps * size, (quarter){0, 0x04040404, 0x08080808, 0x0c0c0c0c});
    return vi_shuffle_bytes_by(vi_load_scattered(entries, addresses, size), first_bytes + 0x03020100);
}

/* Fetches the texels along a block's diagonal. In a loop of its own, many more misses overlap than would in
 * the filtering. */
ALWAYS_INLINE void prefetch_block(const void *texels, size_t size, const uint32_t addresses[BLOCK_PIXELS])
{
    UNROLLED
    for (int pixel = 0; pixel < BLOCK_PIXELS; pixel += BLOCK_SIZE + 1)
        __builtin_prefetch((const char *)texels + size * addresses[pixel]);
}

/* Filtering works on channels that are bytes times 128. */
ALWAYS_INLINE vs texel_border_color(const struct sampler *sampler)
{
    int16_t color[4];
    for (int channel = 0; channel < 4; channel++)
        color[channel] =
            (int16_t)(byte_from_float(sampler->request.texture->sampler.border_color[channel]) * 128);
    return vs_repeat_four(color);
}

ALWAYS_INLINE struct colors texel_unpack(vi texels)
{
    return (struct colors){(vs)vi_zip_low_bytes(texels, vi_splat(0)) << 7,
                           (vs)vi_zip_high_bytes(texels, vi_splat(0)) << 7};
}

/* From the fraction between two columns, out of 256, and in the high half that between two rows, out of 128.
 * The low half becomes the right column's weight, and the high half the rows' weights as bytes. Those are
 * negated, since a byte has room for -128 but not for 128. */
ALWAYS_INLINE vi filter_weights(vi fractions)
{
    return (vi)((vus)(fractions & 0x007f00ff) * (vus)vi_splat(-255 * 65536 + 128) + (vus)vi_splat(128 << 16));
}

/* Weighs texels, and starts or adds to their sum. Only the weights of further jobs are sure to fit 15 bits.
 */
ALWAYS_INLINE void add_to_sum(struct colors *sum, struct colors texels, struct colors weights,
                              enum job_kind kind)
{
    struct colors part;
    if (kind == JOB_MORE) {
        part = COLORS_EACH(vs_scale, texels, weights);
    } else {
        struct colors excess = {weights.low ^ INT16_MIN, weights.high ^ INT16_MIN};
        part = COLORS_EACH(vs_add_saturated, texels, COLORS_EACH(vs_scale, texels, excess));
    }
    *sum = kind == JOB_FIRST ? part : COLORS_EACH(vs_add_saturated, *sum, part);
}

/* For texels that are the whole sum. */
ALWAYS_INLINE void add_alone(struct colors *sum, struct colors texels)
{
    const vs full = vs_splat((int16_t)FULL_WEIGHT);
    add_to_sum(sum, texels, (struct colors){full, full}, JOB_FIRST);
}
