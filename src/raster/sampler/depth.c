/* Runs jobs on depth images, straight from the tiles that they were drawn in: a shadow map is never copied.
 */
#include "raster/deferred/deferred.h"
#include "raster/sampler/wrap.h"

enum { DENSE_STEP = 9 }; /* texels from pixel to pixel, below which a tile is worth drawing at once */

/* What is the same for every job. */
struct lookup {
    enum pipe_filter filter;
    enum job_kind kind;
    bool usual; /* a comparison in one level, without border texels, clamped along both axes */
    bool bordered, compares;
    struct comparison comparison;
};

struct block {
    struct footprint at[BLOCK_VECTORS];
    vi reference[BLOCK_VECTORS];
};

ALWAYS_INLINE vi to_depth(vf value) { return vi_round(vf_clamp(value, 0, 1) * PIPE_MAX_DEPTH); }

ALWAYS_INLINE void find_block(struct block *block, const struct sampler *sampler, struct lookup lookup,
                              int number)
{
    const vf *references = sampler->sampling.coords[2] +
                           sampler->queues[lookup.filter][lookup.kind].jobs[number].block * BLOCK_VECTORS;
    FOR_EACH_VECTOR (h) {
        block->reference[h] = to_depth(references[h]);
        find_footprint(&block->at[h], sampler, number, h, lookup.filter, lookup.kind, lookup.usual,
                       lookup.bordered);
    }
}

ALWAYS_INLINE vf depth_result(struct lookup lookup, vi reference, vi depths)
{
    return lookup.compares ? (vf)((vi)vf_splat(1) & compare(lookup.comparison, reference, depths))
                           : vf_from_int(depths) * (1.0F / PIPE_MAX_DEPTH);
}

ALWAYS_INLINE vf mix(vf from, vf to, vf weight) { return from + (to - from) * weight; }

ALWAYS_INLINE void add_result(struct sampler *restrict sampler, struct lookup lookup, const struct job *job,
                              const struct block *block, int h, vf value)
{
    const struct footprint *at = &block->at[h];
    if (lookup.bordered)
        value = mix(value,
                    depth_result(lookup, block->reference[h],
                                 to_depth(vf_splat(sampler->sampling.texture->sampler.border_color[0]))),
                    1 - at->inside);
    if (!lookup.usual)
        value *= vf_from_int(at->weights) / FULL_WEIGHT;
    vf *sum = &sampler->depths[job->block * BLOCK_VECTORS + h];
    *sum = lookup.kind == JOB_FIRST ? value : *sum + value;
}

ALWAYS_INLINE void filter_corners(struct sampler *restrict sampler, struct lookup lookup,
                                  const struct job *job, const struct block *block, int h,
                                  const vi corners[4])
{
    const struct footprint *at = &block->at[h];
    vi reference = block->reference[h];
    vf value = depth_result(lookup, reference, corners[0]),
       across = vf_from_int(at->across.fraction) * (1.0F / TEXEL);
    if (lookup.filter == PIPE_FILTER_LINEAR)
        value = mix(mix(value, depth_result(lookup, reference, corners[1]), across),
                    mix(depth_result(lookup, reference, corners[2]),
                        depth_result(lookup, reference, corners[3]), across),
                    vf_from_int(at->up.fraction) * (1.0F / TEXEL));
    add_result(sampler, lookup, job, block, h, value);
}

/* An image's bounds, in every lane. */
struct limits {
    const struct slot_plane *nearest;
    vi tile_strides, cleared, first_drawn, last_drawn; /* places have x in the low half */
    vf sign, farthest;
};

static struct limits limits_of(const struct image *image, const struct depth_bounds *bounds)
{
    const struct pipe_rect drawn = bounds->drawn;
    return (struct limits){bounds->nearest,
                           vi_splat(image->tiles_across << 16 | 1),
                           vi_splat(bounds->cleared),
                           vi_splat(drawn.y0 << 16 | drawn.x0),
                           (vi)((vs)vi_splat(drawn.y1 << 16 | drawn.x1) - 1),
                           vf_splat(bounds->sign),
                           vf_splat((float)bounds->cleared * bounds->sign)};
}

/* Returns, by their signs, the lanes that give what the cleared depth would, whatever was drawn. */
ALWAYS_INLINE vi settle(const struct limits *limits, struct lookup lookup, const struct footprint *at,
                        vi reference)
{
    vi x = at->across.first, y = at->up.first, first = x | y << 16, last = first, plane[4];
    vi_gather_records(plane, limits->nearest,
                      vi_multiply_halves((vi)((vs)first >> TILE_SHIFT), limits->tile_strides),
                      sizeof *limits->nearest);
    vf distance = vf_from_int(reference) * limits->sign;
    vf rise =
        (vf)plane[0] * vf_from_int(x & (TILE_SIZE - 1)) + (vf)plane[1] * vf_from_int(y & (TILE_SIZE - 1));
    if (lookup.filter == PIPE_FILTER_LINEAR)
        last = (vi)((vs)first - ((vs)(at->across.fraction | at->up.fraction << 16) > 0));
    vi outside = (vi)(((vs)last - (vs)limits->first_drawn) | ((vs)limits->last_drawn - (vs)first));
    return ((distance - (vf)plane[2] < rise) & (distance < limits->farthest)) | outside | outside << 16;
}

/* Gives the job the results for a cleared image. Returns the pixels for which those may be wrong. */
ALWAYS_INLINE unsigned try_bounds(struct sampler *restrict sampler, struct lookup lookup, int number,
                                  const struct limits *limits)
{
    const struct job *job = &sampler->queues[lookup.filter][lookup.kind].jobs[number];
    struct block block;
    find_block(&block, sampler, lookup, number);
    vi settled[BLOCK_VECTORS];
    FOR_EACH_VECTOR (h) {
        settled[h] = settle(limits, lookup, &block.at[h], block.reference[h]);
        add_result(sampler, lookup, job, &block, h,
                   depth_result(lookup, block.reference[h], limits->cleared));
    }
    return ~pixels_of_signs(settled);
}

ALWAYS_INLINE vi column_offset(vi x, bool in_tile)
{
    return (in_tile ? vi_splat(0) : (x & -TILE_SIZE) << TILE_SHIFT) | (x & 60) << 2 | (x & 3);
}

ALWAYS_INLINE vi row_offset(const struct image *image, vi y, bool in_tile)
{
    vi tiles = vi_multiply_halves(y >> TILE_SHIFT, vi_splat(image->tiles_across)) << 2 * TILE_SHIFT;
    return (in_tile ? vi_splat(0) : tiles) | (y & 60) << 6 | (y & 3) << 2;
}

/* From one tile's blocks, or from the whole image's. */
ALWAYS_INLINE void gather_corners(struct sampler *restrict sampler, struct lookup lookup,
                                  const struct job *job, const struct block *block, const uint32_t *blocks,
                                  bool in_tile)
{
    FOR_EACH_VECTOR (h) {
        const struct footprint *at = &block->at[h];
        const vi columns[2] = {column_offset(at->across.first, in_tile),
                               column_offset(at->across.second, in_tile)};
        const vi rows[2] = {row_offset(job->image, at->up.first, in_tile),
                            row_offset(job->image, at->up.second, in_tile)};
        vi corners[4] = {0};
        UNROLLED
        for (int corner = 0; corner < 4; corner++)
            if (!corner || lookup.filter == PIPE_FILTER_LINEAR)
                corners[corner] = vi_gather(blocks, rows[corner / 2] + columns[corner % 2]);
        filter_corners(sampler, lookup, job, block, h, corners);
    }
}

static bool are_near(uint32_t a, uint32_t b)
{
    return (a + DENSE_STEP - b) % 65536 <= 2 * DENSE_STEP &&
           (a >> 16) + DENSE_STEP - (b >> 16) <= 2 * DENSE_STEP;
}

ALWAYS_INLINE void read_deferred(struct sampler *restrict sampler, struct lookup lookup,
                                 const struct job *job, const struct block *block, unsigned live,
                                 unsigned needed)
{
    struct image *image = job->image;
    _Alignas(64) uint32_t firsts[BLOCK_PIXELS], seconds[BLOCK_PIXELS];
    FOR_EACH_VECTOR (h) {
        const struct footprint *at = &block->at[h];
        vi first = at->across.first | at->up.first << 16;
        vi_store(firsts + h * LANES, first);
        vi_store(seconds + h * LANES,
                 lookup.filter == PIPE_FILTER_LINEAR ? at->across.second | at->up.second << 16 : first);
    }
    int pixel = __builtin_ctz(needed);
    uint32_t one = firsts[pixel];
    vi elsewhere[BLOCK_VECTORS];
    FOR_EACH_VECTOR (h)
        elsewhere[h] =
            (((vi_load(firsts + h * LANES) ^ (int32_t)one) | (vi_load(seconds + h * LANES) ^ (int32_t)one)) &
             0x7fc07fc0) > 0;
    int index = image_tile_index(image, 0, (int)(one & 0xffff) >> TILE_SHIFT, (int)(one >> 16) >> TILE_SHIFT);
    if (are_near(one, firsts[pixel ^ 1]) && are_near(one, firsts[pixel ^ BLOCK_SIZE]))
        deferred_draw(sampler->sampling.scratch, image, index);
    if (deferred_is_drawn(image, index) && !(pixels_of_signs(elsewhere) & live)) {
        gather_corners(sampler, lookup, job, block, image_tile_blocks(image, index), true);
        return;
    }

    const struct depth_bounds *bounds = deferred_bounds(image);
    _Alignas(64) quarter footprints[BLOCK_PIXELS];
    for (int lane = 0; lane < BLOCK_PIXELS; lane += QUARTERS)
        vi_store(footprints + lane, vi_splat(bounds ? bounds->cleared : 0));
    deferred_read_footprints(sampler->sampling.scratch, image, needed, firsts, seconds, footprints);
    FOR_EACH_VECTOR (h) {
        vi corners[4];
        vi_load_consecutive_records(corners, footprints + h * LANES, sizeof *footprints);
        filter_corners(sampler, lookup, job, block, h, corners);
    }
}

ALWAYS_INLINE void run_jobs(struct sampler *restrict sampler, struct lookup lookup)
{
    const struct job_queue *queue = &sampler->queues[lookup.filter][lookup.kind];
    struct open_job {
        uint8_t number;
        uint16_t needed;
    } open[QUEUED_JOBS];
    const struct image *image = queue->jobs->image;
    const struct depth_bounds *bounds = lookup.usual ? deferred_bounds(image) : NULL;
    const struct limits limits = bounds ? limits_of(image, bounds) : (struct limits){0};
    int count = 0;
    for (int number = 0, end = queue->count; number < end; number++) {
        unsigned needed = sampler_live_lanes(&sampler->sampling, queue->jobs[number].block);
        if (bounds)
            needed &= try_bounds(sampler, lookup, number, &limits);
        open[count] = (struct open_job){number, needed};
        count += needed != 0;
    }
    for (int i = 0; i < count; i++) {
        const struct job *job = &queue->jobs[open[i].number];
        struct block block;
        find_block(&block, sampler, lookup, open[i].number);
        if (job->image->deferred)
            read_deferred(sampler, lookup, job, &block, sampler_live_lanes(&sampler->sampling, job->block),
                          open[i].needed);
        else
            gather_corners(sampler, lookup, job, &block, job->image->blocks, false);
    }
}

ALWAYS_INLINE void run_usual_jobs(struct sampler *sampler, enum pipe_filter filter,
                                  struct comparison comparison)
{
    if (sampler->bordered)
        run_jobs(sampler, (struct lookup){filter, JOB_FIRST, true, true, true, comparison});
    else
        run_jobs(sampler, (struct lookup){filter, JOB_FIRST, true, false, true, comparison});
}

void sampler_run_depth_jobs(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind)
{
    const struct pipe_texture_desc *texture = sampler->sampling.texture;
    struct comparison comparison = comparison_of(texture->sampler.compare_func);
    bool usual = !texture->border && texture->sampler.compare && !sampler_needs_lod(texture) &&
                 kind == JOB_FIRST && texture->target != PIPE_TEXTURE_CUBE && !sampler->shifted;
    for (int axis = 0; axis < 2; axis++)
        usual &= sampler->wrap[axis] != PIPE_WRAP_REPEAT && sampler->wrap[axis] != PIPE_WRAP_MIRROR;
    if (!usual)
        run_jobs(sampler, (struct lookup){filter, kind, false, sampler->bordered, texture->sampler.compare,
                                          comparison});
    else if (filter == PIPE_FILTER_LINEAR)
        run_usual_jobs(sampler, PIPE_FILTER_LINEAR, comparison);
    else
        run_usual_jobs(sampler, PIPE_FILTER_NEAREST, comparison);
}
