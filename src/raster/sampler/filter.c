/* Runs jobs on colour images: one loop finds the addresses, and another fetches and filters. */
#include "raster/sampler/byte_pairs.h"
#include "util/shortcuts.h"

/* The constants that the address loop is specialised for. */
struct addressing {
    enum pipe_filter filter;
    int wrap; /* every axis's, or ANY_WRAP, which also handles borders */
    bool shifted, solid;
};

ALWAYS_INLINE void find_addresses(struct sampler *restrict sampler, const struct job_queue *queue,
                                  struct addressing how)
{
    const bool linear = how.filter == PIPE_FILTER_LINEAR;
    const enum pipe_wrap wrap_s = how.wrap == ANY_WRAP ? sampler->wrap[0] : (enum pipe_wrap)how.wrap;
    const enum pipe_wrap wrap_t = how.wrap == ANY_WRAP ? sampler->wrap[1] : (enum pipe_wrap)how.wrap;
    const vf *all_s = sampler->request.coords[0], *all_t = sampler->request.coords[1];
    for (ptrdiff_t number = 0, count = queue->count; number < count; number++) {
        const struct job *job = &queue->jobs[number];
        const struct image *image = job->image;
        const struct pipe_image_desc *desc = &image->base.desc;

        const float texel_height = linear ? TEXEL / 2 : TEXEL;
        vf width = vf_splat(image->scale[0]), height = vf_splat(image->scale[linear ? 2 : 1]);
        vi strides = vi_splat(linear ? image->pair_strides : image->row_strides);
        vu last = (vu)vi_splat((int32_t)(linear ? image->last_pair : image->last_texel));
        const vf *job_s = all_s + job->block * BLOCK_VECTORS, *job_t = all_t + job->block * BLOCK_VECTORS;
        FOR_EACH_VECTOR (h) {
            ptrdiff_t i = number * BLOCK_VECTORS + h;
            vf s = wrap_coordinate(how.shifted ? job_s[h] + job->shift[0] : job_s[h], wrap_s, width);
            vf t = wrap_coordinate(how.shifted ? job_t[h] + job->shift[1] : job_t[h], wrap_t, height);
            vu x = find_fixed(s, wrap_s, width, how.filter, TEXEL),
               y = find_fixed(t, wrap_t, height, how.filter, texel_height);
            vu address = address_of_fixed(x, y, strides, how.filter);
            vf inside = share_inside(s, wrap_s, image->scale[0], how.filter) *
                        share_inside(t * (TEXEL / texel_height), wrap_t, image->scale[1], how.filter);
            if (how.solid) {
                struct texels slices =
                    find_slices(sampler, job, h, how.wrap == ANY_WRAP ? sampler->wrap[2] : wrap_s, 0,
                                how.filter, &inside);
                int slice_size = linear ? (desc->width + 2) * (desc->height + 1) : desc->width * desc->height;
                *(vu *)(sampler->upper_addresses + i * LANES) =
                    vu_min(address + (vu)(slices.second * slice_size), last);
                sampler->upper_weights[i] = slices.fraction << 7;
                address += (vu)(slices.first * slice_size);
            }
            if (how.wrap == ANY_WRAP)
                sampler->border_shares[i] = vi_round((1 - inside) * COLOR_ONE);
            *(vu *)(sampler->addresses + i * LANES) = vu_min(address, last);
            if (linear)
                sampler->fractions[i] = weights_of_fixed(x, y);
        }
    }
}

/* Without the linear copy, this gives the same bits from each footprint's bytes. */
NEVER_INLINE struct colors decode_srgb(const struct image *image, const uint32_t *addresses, vi weights)
{
    uint64_t footprints[2 * LANES];
    vi halves[4]; /* of the left column and then of the right; the lower row has the even bytes */
    struct colors rows[2];
    image_pair_footprints(image, addresses, LANES, footprints);
    vi_load_consecutive_records(halves, footprints, sizeof(quarter));
    for (int row = 0; row < 2; row++) {
        struct colors texels[2];
        for (int column = 0; column < 2; column++) {
            vi red_green = halves[2 * column] >> 8 * row, blue_alpha = halves[2 * column + 1] >> 8 * row;
            texels[column] = texels_from_srgb((red_green & 0xff) | (red_green >> 8 & 0xff00) |
                                              (blue_alpha & 0xff) << 16 | (blue_alpha & 0xff0000) << 8);
        }
        rows[row] = colors_mix(texels[0], texels[1], colors_spread(weights));
    }
    return colors_mix(rows[0], rows[1], upper_weights_of(weights));
}

ALWAYS_INLINE struct colors fetch_srgb(const struct image *image, const uint64_t *linear,
                                       const uint32_t *addresses, vi weights)
{
    if (UNLIKELY(!linear))
        return decode_srgb(image, addresses, weights);
    vi rows[2][4];
    UNROLLED
    for (int k = 0; k < 4; k++) {
        rows[0][k] = vi_load_scattered(linear, addresses + k, sizeof *linear);
        rows[1][k] = vi_load_scattered(linear + (image->pair_strides >> 16), addresses + k, sizeof *linear);
    }
    return filter_linear_rows(rows[0], rows[1], weights);
}

/* Gives a job on an unexpanded image rows of its own, with just its texels. */
NEVER_INLINE const uint32_t *gather_texels(struct sampler *sampler, const struct image *image, int number)
{
    uint32_t *texels = (uint32_t *)sampler->footprints + number * BLOCK_PIXELS,
             *addresses = sampler->addresses + number * BLOCK_PIXELS;
    for (int pixel = 0; pixel < BLOCK_PIXELS; pixel += LANES) {
        vi_store(texels + pixel, image_packed_texels(image, vi_load(addresses + pixel)));
        vi_store(addresses + pixel, pixel + vi_lane_numbers());
    }
    return texels;
}

ALWAYS_INLINE const uint32_t *find_rows(struct sampler *sampler, struct image *image, int number)
{
    return image_sampled_rows(image, 1) ?: gather_texels(sampler, image, number);
}

ALWAYS_INLINE struct colors fetch_either(const uint64_t *pairs, const uint16_t *bytes,
                                         struct value_channels channels, const uint32_t *addresses,
                                         vi weights)
{
    return bytes ? fetch_linear_bytes(bytes, addresses, weights, channels)
                 : fetch_linear(pairs, addresses, weights);
}

/* How texels become colours. */
enum decoding { DECODE_WORDS, DECODE_SRGB, DECODE_BYTES };

ALWAYS_INLINE void fetch(struct sampler *restrict sampler, const struct job_queue *queue,
                         enum pipe_filter filter, enum job_kind kind, bool bordered, bool solid,
                         enum decoding decoding)
{
    const bool srgb = decoding == DECODE_SRGB;
    const struct value_channels channels =
        decoding == DECODE_BYTES ? byte_channels_of(pipe_texture_format(sampler->request.texture))
                                 : (struct value_channels){0};
    const vs border = bordered ? texel_border_color(sampler) : vs_splat(0);
    struct colors *sums = sampler->request.colors;
    for (ptrdiff_t number = 0, count = queue->count; number < count; number++) {
        const struct job *job = &queue->jobs[number];
        const uint64_t *pairs = sampler->pairs[number];
        const uint16_t *bytes = decoding == DECODE_BYTES ? sampler->byte_pairs[number] : NULL;
        const uint32_t *rows = filter == PIPE_FILTER_NEAREST ? find_rows(sampler, job->image, number) : NULL;
        struct colors *sum = sums + job->block * BLOCK_VECTORS,
                      weights = {vs_splat((int16_t)job->weight), vs_splat((int16_t)job->weight)};
        FOR_EACH_VECTOR (h) {
            ptrdiff_t i = number * BLOCK_VECTORS + h;
            const uint32_t *addresses = sampler->addresses + i * LANES;
            struct colors texels;
            if (filter == PIPE_FILTER_NEAREST)
                texels = srgb ? texels_from_srgb(load_words(rows, sizeof *rows, addresses))
                              : texel_unpack(load_words(rows, sizeof *rows, addresses));
            else
                texels = srgb ? fetch_srgb(job->image, pairs, addresses, sampler->fractions[i])
                              : fetch_either(pairs, bytes, channels, addresses, sampler->fractions[i]);
            if (solid)
                texels = colors_mix(texels,
                                    fetch_either(pairs, bytes, channels, sampler->upper_addresses + i * LANES,
                                                 sampler->fractions[i]),
                                    colors_spread(sampler->upper_weights[i]));
            if (bordered)
                texels = colors_mix(texels, (struct colors){border, border},
                                    colors_spread(sampler->border_shares[i]));
            add_to_sum(sum + h, texels,
                       kind == JOB_LANES ? colors_spread(sampler->lane_weights[filter][i]) : weights, kind);
        }
    }
}

/* Gives a run of jobs pairs of their own, with just their footprints, and so the same bits. */
static const uint64_t *gather_footprints(struct sampler *sampler, const struct image *image, int first,
                                         int end)
{
    uint64_t *footprints = (uint64_t *)sampler->footprints;
    for (int slice = 0; slice <= (sampler->request.texture->target == PIPE_TEXTURE_3D); slice++) {
        uint32_t *addresses = slice ? sampler->upper_addresses : sampler->addresses;
        int before = slice * QUEUED_JOBS * BLOCK_PIXELS;
        image_pair_footprints(image, addresses + first * BLOCK_PIXELS, (end - first) * BLOCK_PIXELS,
                              footprints + 2 * (before + first * BLOCK_PIXELS));
        for (int pixel = first * BLOCK_PIXELS; pixel < end * BLOCK_PIXELS; pixel += LANES)
            vi_store(addresses + pixel, 2 * (before + pixel + vi_lane_numbers()));
    }
    return footprints;
}

/* For the run of jobs on one image that starts at `first`. Workers share the image's count, so the run is
 * counted at once. Returns its end. */
static int request_pairs(struct sampler *sampler, const struct job_queue *queue, int first,
                         enum decoding decoding)
{
    struct image *image = queue->jobs[first].image;
    int end = first + 1;
    while (end < queue->count && queue->jobs[end].image == image)
        end++;
    const uint16_t *bytes = NULL;
    const uint64_t *pairs = NULL;
    if (decoding == DECODE_BYTES && image->packed &&
        image->base.desc.format == pipe_texture_format(sampler->request.texture))
        bytes = image_request_byte_pairs(image, end - first);
    else
        pairs = image_request_pairs(image, decoding == DECODE_SRGB, end - first);
    if (!pairs && !bytes && decoding != DECODE_SRGB)
        pairs = gather_footprints(sampler, image, first, end);
    for (int number = first; number < end; number++) {
        sampler->pairs[number] = pairs;
        sampler->byte_pairs[number] = bytes;
        if (bytes)
            prefetch_block(bytes, sizeof *bytes, sampler->addresses + number * BLOCK_PIXELS);
    }
    return end;
}

static void find_pairs(struct sampler *sampler, const struct job_queue *queue)
{
    enum { NEAR_BYTES = 16 << 10 }; /* so few stay in the nearest cache */
    const struct pipe_texture_desc *texture = sampler->request.texture;
    const bool srgb = texture->srgb;
    const struct image *base = image_of(texture->images[0][0]);
    const uint64_t *only =
        texture->levels == 1 && texture->target != PIPE_TEXTURE_CUBE && image_pair_bytes(base) <= NEAR_BYTES
            ? image_ready_pairs(base, srgb)
            : NULL;
    for (ptrdiff_t number = 0, count = only ? queue->count : 0; number < count; number++)
        sampler->pairs[number] = only;
    for (ptrdiff_t number = 0, count = only ? 0 : queue->count; number < count;) {
        const uint64_t *pairs = image_ready_pairs(queue->jobs[number].image, srgb);
        if (UNLIKELY(!pairs)) {
            number = request_pairs(sampler, queue, number, srgb ? DECODE_SRGB : DECODE_WORDS);
            continue;
        }
        prefetch_block(pairs, sizeof *pairs, sampler->addresses + number * BLOCK_PIXELS);
        sampler->pairs[number++] = pairs;
    }
}

ALWAYS_INLINE void address_jobs(struct sampler *sampler, const struct job_queue *queue,
                                enum pipe_filter filter)
{
    bool solid = sampler->request.texture->target == PIPE_TEXTURE_3D;
    int wrap = sampler->wrap[0] == sampler->wrap[1] && (!solid || sampler->wrap[0] == sampler->wrap[2])
                   ? (int)sampler->wrap[0]
                   : ANY_WRAP;
    if (solid && wrap == PIPE_WRAP_REPEAT)
        find_addresses(sampler, queue, (struct addressing){filter, PIPE_WRAP_REPEAT, .solid = true});
    else if (solid)
        find_addresses(sampler, queue, (struct addressing){filter, ANY_WRAP, .solid = true});
    else if (wrap == PIPE_WRAP_REPEAT && !sampler->shifted)
        find_addresses(sampler, queue, (struct addressing){filter, PIPE_WRAP_REPEAT, .shifted = false});
    else if (wrap == PIPE_WRAP_REPEAT)
        find_addresses(sampler, queue, (struct addressing){filter, PIPE_WRAP_REPEAT, .shifted = true});
    else if (wrap == PIPE_WRAP_EDGE && !sampler->shifted)
        find_addresses(sampler, queue, (struct addressing){filter, PIPE_WRAP_EDGE, .shifted = false});
    else if (wrap == PIPE_WRAP_EDGE)
        find_addresses(sampler, queue, (struct addressing){filter, PIPE_WRAP_EDGE, .shifted = true});
    else
        find_addresses(sampler, queue, (struct addressing){filter, ANY_WRAP, .shifted = true});
}

static bool has_byte_texels(const struct pipe_texture_desc *texture)
{
    return image_of(texture->images[0][0])->packed &&
           pipe_format_unit_size(pipe_texture_format(texture)) == 1 && !texture->srgb &&
           shortcut_is_on(SHORTCUT_PACKED_TEXELS);
}

ALWAYS_INLINE void fetch_jobs(struct sampler *sampler, const struct job_queue *queue, enum pipe_filter filter,
                              enum job_kind kind)
{
    bool solid = sampler->request.texture->target == PIPE_TEXTURE_3D;
    bool srgb = sampler->request.texture->srgb;
    const bool bytes = filter == PIPE_FILTER_LINEAR && has_byte_texels(sampler->request.texture);
    for (int number = 0; bytes && number < queue->count;)
        number = request_pairs(sampler, queue, number, DECODE_BYTES);
    if (filter == PIPE_FILTER_LINEAR && !bytes)
        find_pairs(sampler, queue);
    vi any_border = {0};
    for (int i = 0; sampler->bordered && i < queue->count * BLOCK_VECTORS; i++)
        any_border |= sampler->border_shares[i];
    bool bordered = vi_signs(any_border > 0);
    if (srgb)
        fetch(sampler, queue, filter, kind, bordered, false, DECODE_SRGB);
    else if (bytes && kind == JOB_FIRST && !bordered && !solid)
        fetch(sampler, queue, filter, JOB_FIRST, false, false, DECODE_BYTES);
    else if (bytes)
        fetch(sampler, queue, filter, kind, bordered, solid, DECODE_BYTES);
    else if (solid && filter == PIPE_FILTER_LINEAR)
        fetch(sampler, queue, filter, kind, bordered, true, DECODE_WORDS);
    else if (bordered)
        fetch(sampler, queue, filter, kind, true, false, DECODE_WORDS);
    else if (kind == JOB_FIRST)
        fetch(sampler, queue, filter, JOB_FIRST, false, false, DECODE_WORDS);
    else if (kind == JOB_MORE)
        fetch(sampler, queue, filter, JOB_MORE, false, false, DECODE_WORDS);
    else
        fetch(sampler, queue, filter, JOB_LANES, false, false, DECODE_WORDS);
}

void sampler_fetch(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind)
{
    struct job_queue *queue = &sampler->queues[filter][kind];
    if (filter == PIPE_FILTER_LINEAR)
        fetch_jobs(sampler, queue, PIPE_FILTER_LINEAR, kind);
    else
        fetch_jobs(sampler, queue, PIPE_FILTER_NEAREST, kind);
    queue->count = 0;
}

void sampler_run_jobs(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind)
{
    struct job_queue *queue = &sampler->queues[filter][kind];
    const struct pipe_texture_desc *texture = sampler->request.texture;
    if (!image_is_color(image_of(texture->images[0][0])))
        sampler_run_depth_jobs(sampler, filter, kind);
    else if (sampler_sums_floats(texture))
        sampler_run_float_jobs(sampler, filter, kind);
    else if (texture->border)
        sampler_run_taps(sampler, filter, kind);
    else {
        if (filter == PIPE_FILTER_LINEAR)
            address_jobs(sampler, queue, PIPE_FILTER_LINEAR);
        else
            address_jobs(sampler, queue, PIPE_FILTER_NEAREST);
        sampler_fetch(sampler, filter, kind);
    }
    queue->count = 0;
}
