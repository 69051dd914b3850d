/* Runs jobs on depth images, straight from the tiles that they were drawn in: a shadow map is never copied.
 * Each step is a loop of its own, since one long chain for each job would leave the processor waiting. */
#include "raster/image/depth.h"
#include "raster/image/comparison.h"
#include "raster/image/depth_source.h"
#include "raster/sampler/wrap.h"

enum {
    DENSE_STEP = 9
}; /* texels from pixel to pixel, below which a tile of a depth source is worth drawing at once */

/* What is the same for every job. The steps are specialised for plain textures. */
struct depth_key {
    enum pipe_filter filter;
    enum job_kind job;
    bool plain; /* see sampler_is_plain_depth */
    bool bordered, compares, is_float;
    struct comparison comparison;
    vf *results;
};

ALWAYS_INLINE vf mix(vf from, vf to, vf weight) { return from + (to - from) * weight; }

ALWAYS_INLINE void find_footprints(struct lookups *lookups, struct sampler *sampler, struct depth_key key,
                                   bool bordered)
{
    const struct job_queue *queue = &sampler->queues[key.filter][key.job];
    struct extent extent = extent_of(sampler, queue->jobs->image, key.plain);
    for (ptrdiff_t number = 0, count = queue->count; number < count; number++) {
        const struct job job = queue->jobs[number];
        if (!key.plain)
            extent = extent_of(sampler, job.image, false);
        FOR_EACH_VECTOR (h) {
            ptrdiff_t i = number * BLOCK_VECTORS + h;
            struct footprint at;
            find_footprint(&at, sampler, &extent, &job, h, key.filter, key.plain, bordered);
            if (key.compares)
                lookups->references[i] =
                    depth_reference(sampler->request.coords[2][job.block * BLOCK_VECTORS + h], key.is_float);
            lookups->firsts[i] = at.s.first | at.t.first << 16;
            if (key.filter == PIPE_FILTER_LINEAR) {
                lookups->seconds[i] = at.s.second | at.t.second << 16;
                lookups->fractions[i] = at.s.fraction | at.t.fraction << 16;
            }
            if (bordered)
                sampler->border_shares[i] = (vi)(1 - at.inside);
        }
    }
}

ALWAYS_INLINE vf result_of(struct depth_key key, vi reference, vi depths)
{
    return key.compares   ? (vf)((vi)vf_splat(1) & compare(key.comparison, reference, depths))
           : key.is_float ? (vf)depths
                          : vf_from_int(depths) * (1.0F / PIPE_MAX_DEPTH);
}

ALWAYS_INLINE vf filter_corners(const struct lookups *lookups, struct depth_key key, int i,
                                const vi corners[4])
{
    vi reference = lookups->references[i];
    if (key.filter == PIPE_FILTER_NEAREST)
        return result_of(key, reference, corners[0]);
    vi fractions = lookups->fractions[i];
    if (!key.compares) {
        vf right_weight = vf_from_int(fractions & 0xffff) * (1.0F / TEXEL), depths[4];
        UNROLLED
        for (int corner = 0; corner < 4; corner++)
            depths[corner] = result_of(key, reference, corners[corner]);
        return mix(mix(depths[0], depths[1], right_weight), mix(depths[2], depths[3], right_weight),
                   vf_from_int(fractions >> 16) * (1.0F / TEXEL));
    }
    /* The lower row is in the low half. */
    vs left = (vs)vi_join_halves(compare(key.comparison, reference, corners[0]),
                                 compare(key.comparison, reference, corners[2])),
       right = (vs)vi_join_halves(compare(key.comparison, reference, corners[1]),
                                  compare(key.comparison, reference, corners[3]));
    vs right_weight = (vs)vi_join_halves(fractions, fractions << 16);
    vi rows = (vi)((left & (TEXEL - right_weight)) + (right & right_weight)),
       row_weights = vi_join_halves(TEXEL - (fractions >> 16), fractions);
    return vf_from_int(vi_multiply_halves(rows, row_weights)) * (1.0F / (TEXEL * TEXEL));
}

/* Gives every job the results for a cleared image, and leaves open only the pixels for which those may be
 * wrong. */
ALWAYS_INLINE void classify_by_bounds(struct lookups *lookups, const struct image *image,
                                      const struct depth_bounds *bounds, struct depth_key key)
{
    const struct depth_plane *planes = bounds->nearest;
    const vi tile_strides = vi_splat(image->tiles_across << 16 | 1), cleared = vi_splat(bounds->cleared);
    const vs first_drawn = (vs)vi_splat(bounds->drawn.y0 << 16 | bounds->drawn.x0),
             last_drawn = (vs)vi_splat(bounds->drawn.y1 << 16 | bounds->drawn.x1) - 1;
    const vf sign = vf_splat(bounds->sign), farthest = depth_from_words(cleared, key.is_float) * sign;
    const int count = lookups->open_count;
    for (int i = 0; i < count * BLOCK_VECTORS; i++)
        lookups->offsets[0][i] = vi_multiply_halves((vi)((vs)lookups->firsts[i] >> TILE_SHIFT), tile_strides);
    int left = 0;
    for (int number = 0; number < count; number++) {
        vi known[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h) {
            ptrdiff_t i = number * BLOCK_VECTORS + h;
            vi first = lookups->firsts[i], plane[4];
            vi_load_records(plane, planes, (const uint32_t *)&lookups->offsets[0][i], sizeof *planes);
            vf distance = depth_from_words(lookups->references[i], key.is_float) * sign;
            vf rise = (vf)plane[0] * vf_from_int(first & (TILE_SIZE - 1)) +
                      (vf)plane[1] * vf_from_int(first >> 16 & (TILE_SIZE - 1));
            vs last =
                key.filter == PIPE_FILTER_LINEAR ? (vs)first - ((vs)lookups->fractions[i] > 0) : (vs)first;
            vi outside = (vi)((last - first_drawn) | (last_drawn - (vs)first));
            known[h] = ((distance - (vf)plane[2] < rise) & (distance < farthest)) | outside | outside << 16;
            key.results[i] = result_of(key, lookups->references[i], cleared);
        }
        unsigned needed = lookups->open[number].needed & ~pixels_of_signs(known);
        lookups->open[left] = (struct open_job){number, needed};
        left += needed != 0;
    }
    lookups->open_count = left;
}

/* What a column and a row add to a word's offset, in the same halves. */
struct parts {
    vi in_tile, tiles;
};

ALWAYS_INLINE struct parts parts_of(vi texels)
{
    return (struct parts){(vi)((vs)(texels & 0x003c003c) * (vs)vi_splat(64 << 16 | 4) +
                               (vs)(texels & 0x00030003) * (vs)vi_splat(4 << 16 | 1)),
                          (vi)((vs)texels >> TILE_SHIFT)};
}

/* From the image's first word, or with no `tile_strides` from the first of each corner's tile. */
ALWAYS_INLINE void find_offsets(struct lookups *lookups, struct depth_key key, int number,
                                const vi *tile_strides)
{
    FOR_EACH_VECTOR (h) {
        ptrdiff_t i = number * BLOCK_VECTORS + h;
        struct parts first = parts_of(lookups->firsts[i]),
                     second = key.filter == PIPE_FILTER_LINEAR ? parts_of(lookups->seconds[i]) : first;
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
            if (!corner || key.filter == PIPE_FILTER_LINEAR)
                lookups->offsets[corner][i] = offsets[corner];
    }
}

/* The same in the rows of an image that has never been drawn to. */
ALWAYS_INLINE void find_row_offsets(struct lookups *lookups, struct depth_key key, int number, vi strides)
{
    FOR_EACH_VECTOR (h) {
        ptrdiff_t i = number * BLOCK_VECTORS + h;
        const vi texels[2] = {lookups->firsts[i], lookups->seconds[i]};
        UNROLLED
        for (int corner = 0; corner < 4; corner++)
            if (!corner || key.filter == PIPE_FILTER_LINEAR)
                lookups->offsets[corner][i] =
                    vi_multiply_halves(vi_join_halves(texels[corner % 2], texels[corner / 2]), strides);
    }
}

ALWAYS_INLINE void gather_corners(struct lookups *lookups, struct depth_key key, int number,
                                  const uint32_t *words)
{
    FOR_EACH_VECTOR (h) {
        ptrdiff_t i = number * BLOCK_VECTORS + h;
        vi corners[4] = {0};
        UNROLLED
        for (int corner = 0; corner < 4; corner++)
            if (!corner || key.filter == PIPE_FILTER_LINEAR)
                corners[corner] = vi_gather_listed(words, (const uint32_t *)&lookups->offsets[corner][i]);
        key.results[i] = filter_corners(lookups, key, i, corners);
    }
}

static bool are_near(uint32_t a, uint32_t b)
{
    return (a + DENSE_STEP - b) % 65536 <= 2 * DENSE_STEP &&
           (a >> 16) + DENSE_STEP - (b >> 16) <= 2 * DENSE_STEP;
}

/* Returns the words of the one tile that holds all of a job's live footprints, if it is drawn. Otherwise
 * reads what is needed a pixel at a time. */
ALWAYS_INLINE const uint32_t *read_from_source(struct lookups *lookups, const struct sampler *sampler,
                                               struct depth_key key, struct open_job open)
{
    const struct job *job = &sampler->queues[key.filter][key.job].jobs[open.number];
    const int at = open.number * BLOCK_VECTORS, pixel = __builtin_ctz(open.needed | 1 << (BLOCK_PIXELS - 1));
    const vi *firsts = lookups->firsts + at,
             *seconds = key.filter == PIPE_FILTER_LINEAR ? lookups->seconds + at : firsts;
    const uint32_t *texels = (const uint32_t *)firsts, one = texels[pixel];
    struct depth_source *source = job->image->depth_source;
    vi elsewhere[BLOCK_VECTORS];
    FOR_EACH_VECTOR (h)
        elsewhere[h] = (((firsts[h] ^ (int32_t)one) | (seconds[h] ^ (int32_t)one)) & 0x7fc07fc0) > 0;
    int index =
        image_tile_index(job->image, 0, (int)(one & 0xffff) >> TILE_SHIFT, (int)(one >> 16) >> TILE_SHIFT);
    if (open.needed && are_near(one, texels[pixel ^ 1]) && are_near(one, texels[pixel ^ BLOCK_SIZE]))
        source->draw_tile(source, sampler->request.scratch, index);
    if (source->is_drawn(source, index) &&
        !(pixels_of_signs(elsewhere) & sampler_live_lanes(&sampler->request, job->block)))
        return image_tile_blocks(job->image, index);

    const struct depth_bounds *bounds = source->bounds;
    _Alignas(64) quarter footprints[BLOCK_PIXELS];
    for (int lane = 0; lane < BLOCK_PIXELS; lane += QUARTERS)
        vi_store(footprints + lane, vi_splat(bounds ? bounds->cleared : 0));
    source->read_footprints(source, sampler->request.scratch, open.needed, texels, (const uint32_t *)seconds,
                            footprints);
    FOR_EACH_VECTOR (h) {
        vi corners[4];
        vi_load_consecutive_records(corners, footprints + h * LANES, sizeof *footprints);
        key.results[at + h] = filter_corners(lookups, key, at + h, corners);
    }
    return NULL;
}

ALWAYS_INLINE void read_open_jobs(struct lookups *lookups, const struct sampler *sampler,
                                  struct depth_key key)
{
    const uint32_t *words[QUEUED_JOBS];
    const int count = lookups->open_count;
    for (int k = 0; k < count; k++) {
        const struct open_job open = lookups->open[k];
        const struct image *image = sampler->queues[key.filter][key.job].jobs[open.number].image;
        const vi tile_strides = vi_splat(image->tiles_across << 16 | 1);
        words[k] = image->depth_source ? read_from_source(lookups, sampler, key, open) : image->blocks ?: image->rows;
        if (!image->blocks)
            find_row_offsets(lookups, key, open.number, vi_splat(image->row_strides));
        else if (!image->depth_source)
            find_offsets(lookups, key, open.number, &tile_strides);
        else if (words[k])
            find_offsets(lookups, key, open.number, NULL);
    }
    for (int k = 0; k < count; k++)
        if (words[k])
            gather_corners(lookups, key, lookups->open[k].number, words[k]);
}

ALWAYS_INLINE void add_results(struct sampler *sampler, const struct lookups *lookups, struct depth_key key)
{
    const struct job_queue *queue = &sampler->queues[key.filter][key.job];
    const vi border =
        depth_reference(vf_splat(sampler->request.texture->sampler.border_color[0]), key.is_float);
    for (ptrdiff_t number = 0, count = queue->count; number < count; number++) {
        const struct job *job = &queue->jobs[number];
        FOR_EACH_VECTOR (h) {
            ptrdiff_t i = number * BLOCK_VECTORS + h;
            vf value = lookups->results[i], *sum = &sampler->floats[0][job->block * BLOCK_VECTORS + h];
            if (key.bordered)
                value =
                    mix(value, result_of(key, lookups->references[i], border), (vf)sampler->border_shares[i]);
            if (!key.plain)
                value *= vf_from_int(job_weights(sampler, number, h, key.filter, key.job)) / FULL_WEIGHT;
            *sum = key.job == JOB_FIRST ? value : *sum + value;
        }
    }
}

ALWAYS_INLINE void run_jobs(struct sampler *sampler, struct lookups *lookups, struct depth_key key)
{
    const struct job_queue *queue = &sampler->queues[key.filter][key.job];
    if (key.bordered)
        find_footprints(lookups, sampler, key, true);
    else
        find_footprints(lookups, sampler, key, false);
    /* Usually each block is one job, in order, and its result is final. */
    bool final = key.plain && !key.bordered;
    key.results = final ? sampler->floats[0] : lookups->results;
    lookups->open_count = queue->count;
    for (int number = 0; number < queue->count; number++)
        lookups->open[number] =
            (struct open_job){number, sampler_live_lanes(&sampler->request, queue->jobs[number].block)};
    const struct depth_bounds *bounds =
        key.plain && key.compares ? image_depth_bounds(queue->jobs->image) : NULL;
    if (bounds)
        classify_by_bounds(lookups, queue->jobs->image, bounds, key);
    read_open_jobs(lookups, sampler, key);
    if (!final)
        add_results(sampler, lookups, key);
}

ALWAYS_INLINE void run_plain_jobs(struct sampler *sampler, struct depth_key key, bool compares)
{
    key.plain = true;
    key.job = JOB_FIRST;
    key.compares = compares;
    if (key.filter == PIPE_FILTER_LINEAR) {
        key.filter = PIPE_FILTER_LINEAR;
        run_jobs(sampler, &sampler->lookups, key);
    } else {
        key.filter = PIPE_FILTER_NEAREST;
        run_jobs(sampler, &sampler->lookups, key);
    }
}

void sampler_run_depth_jobs(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind)
{
    const struct pipe_texture_desc *texture = sampler->request.texture;
    const struct depth_key key = {.filter = filter,
                                  .job = kind,
                                  .bordered = sampler->bordered,
                                  .compares = texture->sampler.compare,
                                  .is_float = image_has_float_depth(image_of(texture->images[0][0])),
                                  .comparison = comparison_of(texture->sampler.compare_func)};
    if (kind != JOB_FIRST || !sampler_is_plain_depth(texture))
        run_jobs(sampler, &sampler->lookups, key);
    else if (key.compares)
        run_plain_jobs(sampler, key, true);
    else
        run_plain_jobs(sampler, key, false);
}
