/* Runs jobs on depth images, straight from the tiles that they were drawn in: a shadow map is never copied.
 * Each step is a loop of its own, since one long chain for each job would leave the processor waiting. */
#include "raster/image/depth.h"
#include "raster/image/comparison.h"
#include "raster/image/depth_source.h"
#include "raster/sampler/wrap.h"

enum {
    DENSE_STEP = 9
}; /* texels from pixel to pixel, below which a deferred tile is worth drawing at once */

/* What is the same for every job. The steps are specialised for the usual case. */
struct kind {
    enum pipe_filter filter;
    enum job_kind job;
    bool usual; /* a plain comparison */
    bool bordered, compares, is_float;
    struct comparison comparison;
    vf *results;
};

ALWAYS_INLINE vf mix(vf from, vf to, vf weight) { return from + (to - from) * weight; }

ALWAYS_INLINE void find_places(struct lookups *lookups, struct sampler *sampler, struct kind kind,
                               bool bordered)
{
    const struct job_queue *queue = &sampler->queues[kind.filter][kind.job];
    struct extent extent = extent_of(sampler, queue->jobs->image, kind.usual);
    for (ptrdiff_t number = 0, count = queue->count; number < count; number++) {
        const struct job job = queue->jobs[number];
        if (!kind.usual)
            extent = extent_of(sampler, job.image, false);
        FOR_EACH_VECTOR (h) {
            ptrdiff_t i = number * BLOCK_VECTORS + h;
            struct footprint at;
            find_footprint(&at, sampler, &extent, &job, h, kind.filter, kind.usual, bordered);
            lookups->references[i] =
                depth_reference(sampler->request.coords[2][job.block * BLOCK_VECTORS + h], kind.is_float);
            lookups->firsts[i] = at.across.first | at.up.first << 16;
            if (kind.filter == PIPE_FILTER_LINEAR) {
                lookups->seconds[i] = at.across.second | at.up.second << 16;
                lookups->fractions[i] = at.across.fraction | at.up.fraction << 16;
            }
            if (bordered)
                sampler->border_shares[i] = (vi)(1 - at.inside);
        }
    }
}

ALWAYS_INLINE vf result_of(struct kind kind, vi reference, vi depths)
{
    return kind.compares   ? (vf)((vi)vf_splat(1) & compare(kind.comparison, reference, depths))
           : kind.is_float ? (vf)depths
                           : vf_from_int(depths) * (1.0F / PIPE_MAX_DEPTH);
}

ALWAYS_INLINE vf filter_corners(const struct lookups *lookups, struct kind kind, int i, const vi corners[4])
{
    vi reference = lookups->references[i];
    if (kind.filter == PIPE_FILTER_NEAREST)
        return result_of(kind, reference, corners[0]);
    vi fractions = lookups->fractions[i];
    if (!kind.compares) {
        vf across = vf_from_int(fractions & 0xffff) * (1.0F / TEXEL), depths[4];
        UNROLLED
        for (int corner = 0; corner < 4; corner++)
            depths[corner] = result_of(kind, reference, corners[corner]);
        return mix(mix(depths[0], depths[1], across), mix(depths[2], depths[3], across),
                   vf_from_int(fractions >> 16) * (1.0F / TEXEL));
    }
    /* The lower row is in the low half. */
    vs left = (vs)vi_join_halves(compare(kind.comparison, reference, corners[0]),
                                 compare(kind.comparison, reference, corners[2])),
       right = (vs)vi_join_halves(compare(kind.comparison, reference, corners[1]),
                                  compare(kind.comparison, reference, corners[3]));
    vs across = (vs)vi_join_halves(fractions, fractions << 16);
    vi rows = (vi)((left & (TEXEL - across)) + (right & across)),
       up = vi_join_halves(TEXEL - (fractions >> 16), fractions);
    return vf_from_int(vi_multiply_halves(rows, up)) * (1.0F / (TEXEL * TEXEL));
}

/* Gives every job the results for a cleared image, and leaves open only the pixels for which those may be
 * wrong. */
ALWAYS_INLINE void settle_by_bounds(struct lookups *lookups, const struct image *image,
                                    const struct depth_bounds *bounds, struct kind kind)
{
    const struct depth_plane *planes = bounds->nearest;
    const vi tile_strides = vi_splat(image->tiles_across << 16 | 1), cleared = vi_splat(bounds->cleared);
    const vs first_drawn = (vs)vi_splat(bounds->drawn.y0 << 16 | bounds->drawn.x0),
             last_drawn = (vs)vi_splat(bounds->drawn.y1 << 16 | bounds->drawn.x1) - 1;
    const vf sign = vf_splat(bounds->sign), farthest = depth_from_words(cleared, kind.is_float) * sign;
    const int count = lookups->open_count;
    for (int i = 0; i < count * BLOCK_VECTORS; i++)
        lookups->offsets[0][i] = vi_multiply_halves((vi)((vs)lookups->firsts[i] >> TILE_SHIFT), tile_strides);
    int left = 0;
    for (int number = 0; number < count; number++) {
        vi settled[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h) {
            ptrdiff_t i = number * BLOCK_VECTORS + h;
            vi first = lookups->firsts[i], plane[4];
            vi_load_records(plane, planes, (const uint32_t *)&lookups->offsets[0][i], sizeof *planes);
            vf distance = depth_from_words(lookups->references[i], kind.is_float) * sign;
            vf rise = (vf)plane[0] * vf_from_int(first & (TILE_SIZE - 1)) +
                      (vf)plane[1] * vf_from_int(first >> 16 & (TILE_SIZE - 1));
            vs last =
                kind.filter == PIPE_FILTER_LINEAR ? (vs)first - ((vs)lookups->fractions[i] > 0) : (vs)first;
            vi outside = (vi)((last - first_drawn) | (last_drawn - (vs)first));
            settled[h] = ((distance - (vf)plane[2] < rise) & (distance < farthest)) | outside | outside << 16;
            kind.results[i] = result_of(kind, lookups->references[i], cleared);
        }
        unsigned needed = lookups->open[number].needed & ~pixels_of_signs(settled);
        lookups->open[left] = (struct open_job){number, needed};
        left += needed != 0;
    }
    lookups->open_count = left;
}

/* What a column and a row add to a word's offset, in the same halves. */
struct parts {
    vi in_tile, tiles;
};

ALWAYS_INLINE struct parts parts_of(vi places)
{
    return (struct parts){(vi)((vs)(places & 0x003c003c) * (vs)vi_splat(64 << 16 | 4) +
                               (vs)(places & 0x00030003) * (vs)vi_splat(4 << 16 | 1)),
                          (vi)((vs)places >> TILE_SHIFT)};
}

/* From the image's first word, or with no `tile_strides` from the first of each corner's tile. */
ALWAYS_INLINE void find_offsets(struct lookups *lookups, struct kind kind, int number, const vi *tile_strides)
{
    FOR_EACH_VECTOR (h) {
        ptrdiff_t i = number * BLOCK_VECTORS + h;
        struct parts first = parts_of(lookups->firsts[i]),
                     second = kind.filter == PIPE_FILTER_LINEAR ? parts_of(lookups->seconds[i]) : first;
        vi offsets[4];
        UNROLLED
        for (int corner = 0; corner < 3; corner++) {
            struct parts column = corner == 1 ? second : first, row = corner == 2 ? second : first;
            struct parts parts = {vi_join_halves(column.in_tile, row.in_tile),
                                  vi_join_halves(column.tiles, row.tiles)};
            offsets[corner] = vi_multiply_halves(parts.in_tile, vi_splat(1 << 16 | 1));
            if (tile_strides)
                offsets[corner] += vi_multiply_halves(parts.tiles, *tile_strides) << 2 * TILE_SHIFT;
        }
        offsets[3] = offsets[1] + offsets[2] - offsets[0];
        UNROLLED
        for (int corner = 0; corner < 4; corner++)
            if (!corner || kind.filter == PIPE_FILTER_LINEAR)
                lookups->offsets[corner][i] = offsets[corner];
    }
}

/* The same in the rows of an image that has never been drawn to. */
ALWAYS_INLINE void find_row_offsets(struct lookups *lookups, struct kind kind, int number, vi strides)
{
    FOR_EACH_VECTOR (h) {
        ptrdiff_t i = number * BLOCK_VECTORS + h;
        const vi places[2] = {lookups->firsts[i], lookups->seconds[i]};
        UNROLLED
        for (int corner = 0; corner < 4; corner++)
            if (!corner || kind.filter == PIPE_FILTER_LINEAR)
                lookups->offsets[corner][i] =
                    vi_multiply_halves(vi_join_halves(places[corner % 2], places[corner / 2]), strides);
    }
}

ALWAYS_INLINE void gather_corners(struct lookups *lookups, struct kind kind, int number,
                                  const uint32_t *words)
{
    FOR_EACH_VECTOR (h) {
        ptrdiff_t i = number * BLOCK_VECTORS + h;
        vi corners[4] = {0};
        UNROLLED
        for (int corner = 0; corner < 4; corner++)
            if (!corner || kind.filter == PIPE_FILTER_LINEAR)
                corners[corner] = vi_gather_listed(words, (const uint32_t *)&lookups->offsets[corner][i]);
        kind.results[i] = filter_corners(lookups, kind, i, corners);
    }
}

static bool are_near(uint32_t a, uint32_t b)
{
    return (a + DENSE_STEP - b) % 65536 <= 2 * DENSE_STEP &&
           (a >> 16) + DENSE_STEP - (b >> 16) <= 2 * DENSE_STEP;
}

/* Returns the words of the one tile that holds all of a job's live footprints, if it is drawn. Otherwise
 * reads what is needed a pixel at a time. */
ALWAYS_INLINE const uint32_t *read_deferred(struct lookups *lookups, const struct sampler *sampler,
                                            struct kind kind, struct open_job open)
{
    const struct job *job = &sampler->queues[kind.filter][kind.job].jobs[open.number];
    const int at = open.number * BLOCK_VECTORS, pixel = __builtin_ctz(open.needed | 1 << (BLOCK_PIXELS - 1));
    const vi *firsts = lookups->firsts + at,
             *seconds = kind.filter == PIPE_FILTER_LINEAR ? lookups->seconds + at : firsts;
    const uint32_t *places = (const uint32_t *)firsts, one = places[pixel];
    struct depth_source *source = job->image->depth_source;
    vi elsewhere[BLOCK_VECTORS];
    FOR_EACH_VECTOR (h)
        elsewhere[h] = (((firsts[h] ^ (int32_t)one) | (seconds[h] ^ (int32_t)one)) & 0x7fc07fc0) > 0;
    int index =
        image_tile_index(job->image, 0, (int)(one & 0xffff) >> TILE_SHIFT, (int)(one >> 16) >> TILE_SHIFT);
    if (open.needed && are_near(one, places[pixel ^ 1]) && are_near(one, places[pixel ^ BLOCK_SIZE]))
        source->draw_tile(source, sampler->request.scratch, index);
    if (source->is_drawn(source, index) &&
        !(pixels_of_signs(elsewhere) & sampler_live_lanes(&sampler->request, job->block)))
        return image_tile_blocks(job->image, index);

    const struct depth_bounds *bounds = source->bounds;
    _Alignas(64) quarter footprints[BLOCK_PIXELS];
    for (int lane = 0; lane < BLOCK_PIXELS; lane += QUARTERS)
        vi_store(footprints + lane, vi_splat(bounds ? bounds->cleared : 0));
    source->read_footprints(source, sampler->request.scratch, open.needed, places, (const uint32_t *)seconds,
                            footprints);
    FOR_EACH_VECTOR (h) {
        vi corners[4];
        vi_load_consecutive_records(corners, footprints + h * LANES, sizeof *footprints);
        kind.results[at + h] = filter_corners(lookups, kind, at + h, corners);
    }
    return NULL;
}

ALWAYS_INLINE void read_open_jobs(struct lookups *lookups, const struct sampler *sampler, struct kind kind)
{
    const uint32_t *words[QUEUED_JOBS];
    const int count = lookups->open_count;
    for (int k = 0; k < count; k++) {
        const struct open_job open = lookups->open[k];
        const struct image *image = sampler->queues[kind.filter][kind.job].jobs[open.number].image;
        const vi tile_strides = vi_splat(image->tiles_across << 16 | 1);
        words[k] = image->depth_source ? read_deferred(lookups, sampler, kind, open) : image->blocks ?: image->rows;
        if (!image->blocks)
            find_row_offsets(lookups, kind, open.number, vi_splat(image->row_strides));
        else if (!image->depth_source)
            find_offsets(lookups, kind, open.number, &tile_strides);
        else if (words[k])
            find_offsets(lookups, kind, open.number, NULL);
    }
    for (int k = 0; k < count; k++)
        if (words[k])
            gather_corners(lookups, kind, lookups->open[k].number, words[k]);
}

ALWAYS_INLINE void add_results(struct sampler *sampler, const struct lookups *lookups, struct kind kind)
{
    const struct job_queue *queue = &sampler->queues[kind.filter][kind.job];
    const vi border =
        depth_reference(vf_splat(sampler->request.texture->sampler.border_color[0]), kind.is_float);
    for (ptrdiff_t number = 0, count = queue->count; number < count; number++) {
        const struct job *job = &queue->jobs[number];
        FOR_EACH_VECTOR (h) {
            ptrdiff_t i = number * BLOCK_VECTORS + h;
            vf value = lookups->results[i], *sum = &sampler->floats[0][job->block * BLOCK_VECTORS + h];
            if (kind.bordered)
                value = mix(value, result_of(kind, lookups->references[i], border),
                            (vf)sampler->border_shares[i]);
            if (!kind.usual)
                value *= vf_from_int(job_weights(sampler, number, h, kind.filter, kind.job)) / FULL_WEIGHT;
            *sum = kind.job == JOB_FIRST ? value : *sum + value;
        }
    }
}

ALWAYS_INLINE void run_jobs(struct sampler *sampler, struct lookups *lookups, struct kind kind)
{
    const struct job_queue *queue = &sampler->queues[kind.filter][kind.job];
    if (kind.bordered)
        find_places(lookups, sampler, kind, true);
    else
        find_places(lookups, sampler, kind, false);
    /* Usually each block is one job, in order, and its result is final. */
    bool final = kind.usual && !kind.bordered;
    kind.results = final ? sampler->floats[0] : lookups->results;
    lookups->open_count = queue->count;
    for (int number = 0; number < queue->count; number++)
        lookups->open[number] =
            (struct open_job){number, sampler_live_lanes(&sampler->request, queue->jobs[number].block)};
    const struct depth_bounds *bounds = kind.usual ? image_depth_bounds(queue->jobs->image) : NULL;
    if (bounds)
        settle_by_bounds(lookups, queue->jobs->image, bounds, kind);
    read_open_jobs(lookups, sampler, kind);
    if (!final)
        add_results(sampler, lookups, kind);
}

void sampler_run_depth_jobs(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind)
{
    const struct pipe_texture_desc *texture = sampler->request.texture;
    const bool is_float = image_has_float_depth(image_of(texture->images[0][0]));
    struct kind key = {.filter = PIPE_FILTER_LINEAR,
                       .job = JOB_FIRST,
                       .usual = true,
                       .bordered = sampler->bordered,
                       .compares = true,
                       .is_float = is_float,
                       .comparison = comparison_of(texture->sampler.compare_func)};
    if (kind != JOB_FIRST || !sampler_is_plain_comparison(texture)) {
        key.filter = filter;
        key.job = kind;
        key.usual = false;
        key.compares = texture->sampler.compare;
        run_jobs(sampler, &sampler->lookups, key);
    } else if (filter == PIPE_FILTER_LINEAR) {
        run_jobs(sampler, &sampler->lookups, key);
    } else {
        key.filter = PIPE_FILTER_NEAREST;
        run_jobs(sampler, &sampler->lookups, key);
    }
}
