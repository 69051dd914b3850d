/* Runs jobs in floats, from the rows of their images: for wide formats, and for the few sRGB textures that
 * have no linear copy. One loop finds the addresses, and another, for each layout, fetches and filters. */
#include "raster/sampler/wrap.h"

#include <assert.h>

/* The constants that the loops are specialised for. */
struct float_key {
    enum pipe_filter filter;
    bool usual; /* one slice, and no border colour */
    int wrap;   /* of both axes, with no shift and no border texels; or ANY_WRAP */
};

ALWAYS_INLINE void find_axes(struct footprint *at, const struct sampler *sampler, const struct extent *extent,
                             const struct job *job, int h, struct float_key key)
{
    if (key.wrap == ANY_WRAP) {
        find_footprint(at, sampler, extent, job, h, key.filter, false, sampler->bordered);
        return;
    }
    UNROLLED
    for (int axis = 0; axis < 2; axis++) {
        const float size = extent->size[axis];
        vf position = wrap_coordinate(sampler->request.coords[axis][job->block * BLOCK_VECTORS + h], key.wrap,
                                      vf_splat(size));
        *(axis ? &at->t : &at->s) = find_texels(position, key.wrap, extent->count[axis], size, 0, key.filter);
    }
}

/* The corners are numbered row by row. */
ALWAYS_INLINE void find_addresses(struct sampler *restrict sampler, const struct job_queue *queue,
                                  struct float_key key)
{
    struct lookups *lookups = &sampler->lookups;
    const struct pipe_texture_desc *texture = sampler->request.texture;
    for (ptrdiff_t number = 0, count = queue->count; number < count; number++) {
        const struct job *job = &queue->jobs[number];
        const struct extent extent = extent_of(sampler, job->image, false);
        const vi strides = vi_splat(job->image->row_strides);
        FOR_EACH_VECTOR (h) {
            const ptrdiff_t i = number * BLOCK_VECTORS + h;
            struct footprint at;
            vi slice = {0};
            find_axes(&at, sampler, &extent, job, h, key);
            if (key.wrap == ANY_WRAP && texture->target == PIPE_TEXTURE_3D) {
                const int slice_size = extent.count[0] * extent.count[1];
                struct texels slices =
                    find_slices(sampler, job, h, sampler->wrap[2], texture->border, key.filter, &at.inside);
                slice = slices.first * slice_size;
                lookups->seconds[i] = (slices.second - slices.first) * slice_size;
                sampler->upper_weights[i] = slices.fraction;
            }
            UNROLLED
            for (int corner = 0; corner < 4; corner++)
                if (!corner || key.filter == PIPE_FILTER_LINEAR)
                    lookups->offsets[corner][i] =
                        slice + vi_multiply_halves((corner % 2 ? at.s.second : at.s.first) |
                                                       (corner / 2 ? at.t.second : at.t.first) << 16,
                                                   strides);
            lookups->fractions[i] = at.s.fraction | at.t.fraction << 16;
            if (key.wrap == ANY_WRAP)
                sampler->border_shares[i] = (vi)(1 - at.inside);
        }
    }
}

struct source {
    struct texel_layout layout;
    const uint32_t *rows;
    bool srgb;
};

ALWAYS_INLINE vf weight_of(vi fraction) { return vf_from_int(fraction) * (1.0F / TEXEL); }

ALWAYS_INLINE void mix_texels(struct texel_layout layout, vf rgba[4], const vf other[4], vf weight)
{
    UNROLLED
    for (int channel = 0; channel < texel_channels(layout); channel++)
        rgba[channel] = texel_mix(rgba[channel], other[channel], weight);
}

/* Each quarter of a vector is a row of pixels. Returns whether each row's texels follow one another. */
ALWAYS_INLINE bool are_in_runs(vi addresses)
{
    return !vi_signs(addresses != vi_shuffle(addresses, addresses, 0, 0, 0, 0) + (vi_lane_numbers() & 3));
}

ALWAYS_INLINE void load_texels(struct source source, const vi *addresses, vf rgba[4])
{
    const uint32_t *list = (const uint32_t *)addresses;
    const size_t size = source.layout.words * sizeof *source.rows;
    vi words[4];
    if (source.layout.words == 4 || !are_in_runs(*addresses)) {
        texel_gather(source.layout, source.rows, list, words);
    } else if (source.layout.words == 2) {
        vi first = vi_load_scattered(source.rows, list, size),
           second = vi_load_scattered(source.rows + 4, list, size);
        words[0] = vi_shuffle(first, second, 0, 2, 0, 2);
        words[1] = vi_shuffle(first, second, 1, 3, 1, 3);
    } else {
        words[0] = vi_load_scattered(source.rows, list, size);
    }
    texel_decode(source.layout, source.srgb, words, rgba);
}

/* If each right texel follows its left one or has no weight, one load holds both, unless they have four
 * words. */
ALWAYS_INLINE void filter_row(struct source source, const vi *lefts, const vi *rights, vi fraction,
                              vf rgba[4])
{
    const int size = source.layout.words;
    const vi weighs = fraction > 0;
    vf right[4];
    if (!vi_signs(weighs)) {
        load_texels(source, lefts, rgba);
        UNROLLED
        for (int channel = 0; channel < texel_channels(source.layout); channel++)
            rgba[channel] += 0; /* as mixing does, which makes -0 into +0 */
        return;
    }
    if (size < 4 && !vi_signs(weighs & (*rights != *lefts + 1))) {
        vi words[4];
        vi_load_records(words, source.rows, (const uint32_t *)lefts, size * sizeof *source.rows);
        texel_decode(source.layout, source.srgb, words, rgba);
        texel_decode(source.layout, source.srgb, words + size, right);
    } else {
        load_texels(source, lefts, rgba);
        load_texels(source, rights, right);
    }
    mix_texels(source.layout, rgba, right, weight_of(fraction));
}

/* Passes over a whole frame sample at the middle of texels in one axis or both, so corners that no lane
 * weighs are not read. */
ALWAYS_INLINE void filter_slice(struct source source, const vi *corners, ptrdiff_t stride, vi fractions,
                                enum pipe_filter filter, vf rgba[4])
{
    if (filter == PIPE_FILTER_NEAREST) {
        load_texels(source, corners, rgba);
        return;
    }
    filter_row(source, corners, corners + stride, fractions & 0xffff, rgba);
    if (!vi_signs(fractions > 0xffff))
        return;
    vf upper[4];
    filter_row(source, corners + 2 * stride, corners + 3 * stride, fractions & 0xffff, upper);
    mix_texels(source.layout, rgba, upper, weight_of(fractions >> 16));
}

/* The rare steps share one copy of the filter for each layout. */
NEVER_INLINE void filter_any_slice(const struct image *image, bool srgb, const vi corners[4], vi fractions,
                                   enum pipe_filter filter, vf rgba[4])
{
    WITH_TEXEL_LAYOUT(image->base.desc.format, filter_slice((struct source){layout, image->rows, srgb},
                                                            corners, 1, fractions, filter, rgba))
}

static void filter_unusual(const struct sampler *sampler, const struct image *image, ptrdiff_t i,
                           enum pipe_filter filter, vf rgba[4])
{
    const struct pipe_texture_desc *texture = sampler->request.texture;
    const struct lookups *lookups = &sampler->lookups;
    const struct texel_layout all = {PIPE_FLOAT32, 4};
    vi corners[4];
    vf other[4];
    for (int corner = 0; corner < 4; corner++)
        corners[corner] = lookups->offsets[corner][i];
    filter_any_slice(image, texture->srgb, corners, lookups->fractions[i], filter, rgba);
    if (texture->target == PIPE_TEXTURE_3D && filter == PIPE_FILTER_LINEAR) {
        for (int corner = 0; corner < 4; corner++)
            corners[corner] += lookups->seconds[i];
        filter_any_slice(image, texture->srgb, corners, lookups->fractions[i], filter, other);
        mix_texels(all, rgba, other, weight_of(sampler->upper_weights[i]));
    }
    const vf share = (vf)sampler->border_shares[i];
    for (int channel = 0; sampler->bordered && channel < 4; channel++) {
        const vf border = vf_splat(texture->sampler.border_color[channel]);
        rgba[channel] = vf_select(share == 1, border, texel_mix(rgba[channel], border, share));
    }
}

ALWAYS_INLINE void fetch(struct sampler *restrict sampler, enum job_kind kind, struct texel_layout layout,
                         struct float_key key)
{
    const struct job_queue *queue = &sampler->queues[key.filter][kind];
    const struct lookups *lookups = &sampler->lookups;
    for (int number = 0, count = queue->count; number < count; number++) {
        const struct job *job = &queue->jobs[number];
        const bool alone = kind == JOB_FIRST && job->weight == FULL_WEIGHT;
        for (int h = 0; h < BLOCK_VECTORS; h++) {
            const ptrdiff_t i = number * BLOCK_VECTORS + h, at = job->block * BLOCK_VECTORS + h;
            vf rgba[4];
            if (key.usual)
                filter_slice((struct source){layout, job->image->rows, false}, &lookups->offsets[0][i],
                             JOB_VECTORS, lookups->fractions[i], key.filter, rgba);
            else
                filter_unusual(sampler, job->image, i, key.filter, rgba);
            if (!alone) {
                const vf weight =
                    vf_from_int(job_weights(sampler, number, h, key.filter, kind)) / FULL_WEIGHT;
                UNROLLED
                for (int channel = 0; channel < texel_channels(layout); channel++)
                    rgba[channel] = (vf)((vi)(rgba[channel] * weight) & (weight != 0)) +
                                    (kind == JOB_FIRST ? vf_splat(0) : sampler->floats[channel][at]);
            }
            UNROLLED
            for (int channel = 0; channel < texel_channels(layout); channel++)
                sampler->floats[channel][at] = rgba[channel];
        }
    }
}

ALWAYS_INLINE void prefetch_texels(const struct sampler *sampler, const struct job_queue *queue,
                                   enum pipe_filter filter)
{
    enum { NEAR_BYTES = 512 << 10 }; /* a smaller image stays in the core's own caches */
    const size_t size = queue->jobs->image->words * sizeof(uint32_t);
    if (queue->jobs->image->last_texel * size < NEAR_BYTES)
        return;
    for (ptrdiff_t number = 0, count = queue->count; number < count; number++)
        for (int row = 0; row <= (filter == PIPE_FILTER_LINEAR); row++)
            prefetch_block(queue->jobs[number].image->rows, size,
                           (const uint32_t *)&sampler->lookups.offsets[2 * row][number * BLOCK_VECTORS]);
}

ALWAYS_INLINE void run_jobs(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind)
{
    const struct pipe_texture_desc *texture = sampler->request.texture;
    const struct job_queue *queue = &sampler->queues[filter][kind];
    const bool usual = texture->target != PIPE_TEXTURE_3D && !sampler->bordered && !texture->srgb;
    const int wrap = usual && sampler->wrap[0] == sampler->wrap[1] && !sampler->shifted && !texture->border
                         ? (int)sampler->wrap[0]
                         : ANY_WRAP;
    if (wrap == PIPE_WRAP_EDGE)
        find_addresses(sampler, queue, (struct float_key){filter, .wrap = PIPE_WRAP_EDGE});
    else if (wrap == PIPE_WRAP_REPEAT)
        find_addresses(sampler, queue, (struct float_key){filter, .wrap = PIPE_WRAP_REPEAT});
    else
        find_addresses(sampler, queue, (struct float_key){filter, .wrap = ANY_WRAP});
    prefetch_texels(sampler, queue, filter);
    if (usual)
        WITH_TEXEL_LAYOUT(pipe_texture_format(texture),
                          fetch(sampler, kind, layout, (struct float_key){filter, .usual = true}))
    else
        fetch(sampler, kind, (struct texel_layout){PIPE_FLOAT32, 4},
              (struct float_key){filter, .usual = false});
}

void sampler_run_float_jobs(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind)
{
    assert(sampler->queues[filter][kind].jobs->image->rows);
    if (filter == PIPE_FILTER_LINEAR)
        run_jobs(sampler, PIPE_FILTER_LINEAR, kind);
    else
        run_jobs(sampler, PIPE_FILTER_NEAREST, kind);
}
