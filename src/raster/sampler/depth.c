/* Runs jobs on depth images, straight from the tiles that they were drawn in: a shadow map is never copied.
 */
#include "raster/deferred.h"
#include "raster/sampler/wrap.h"

struct lookup {
    struct scratch *scratch;
    struct image *image;
    unsigned lanes; /* that matter */
    bool compares;
    struct comparison comparison;
    vi reference[BLOCK_VECTORS];
    struct footprint at[BLOCK_VECTORS];
};

ALWAYS_INLINE vi column_in_tile(vi x) { return (x & 60) << 2 | (x & 3); }
ALWAYS_INLINE vi row_in_tile(vi y) { return (y & 60) << 6 | (y & 3) << 2; }

ALWAYS_INLINE void read_tile(const struct lookup *lookup, int index, const vi *x, const vi *y,
                             const vi *wanted, vi *depths)
{
    struct image *image = lookup->image;
    if (image->deferred && deferred_find_depths(lookup->scratch, image, index, x, y, wanted, depths))
        return;
    const struct tile *tile = &image->tiles[index];
    FOR_EACH_VECTOR (h)
        depths[h] = tile->forms & TILE_CLEARED ? vi_splat((int32_t)tile->fill)
                                               : vi_gather(image_tile_blocks(image, index),
                                                           row_in_tile(y[h]) | column_in_tile(x[h]));
}

ALWAYS_INLINE vf depth_result(const struct lookup *lookup, int h, vi depths)
{
    return lookup->compares
               ? (vf)((vi)vf_splat(1) & compare(lookup->comparison, lookup->reference[h], depths))
               : vf_from_int(depths) * (1.0F / PIPE_MAX_DEPTH);
}

/* One corner of every lane's footprint, a tile at a time. */
static void tap(const struct lookup *lookup, bool right, bool upper, vf *results)
{
    const struct image *image = lookup->image;
    vi x[BLOCK_VECTORS], y[BLOCK_VECTORS], tiles[BLOCK_VECTORS], depths[BLOCK_VECTORS];
    FOR_EACH_VECTOR (h) {
        x[h] = right ? lookup->at[h].across.second : lookup->at[h].across.first;
        y[h] = upper ? lookup->at[h].up.second : lookup->at[h].up.first;
        tiles[h] =
            vi_multiply_halves(y[h] >> TILE_SHIFT, vi_splat(image->tiles_across)) + (x[h] >> TILE_SHIFT);
        depths[h] = vi_splat(0);
    }
    for (unsigned left = lookup->lanes; left;) {
        int index = ((const int32_t *)tiles)[__builtin_ctz(left)];
        vi wanted[BLOCK_VECTORS], found[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h) {
            wanted[h] = (tiles[h] == index) & lanes_of_bits(lookup->lanes, h);
            left &= ~(vi_signs(wanted[h]) << h * LANES);
        }
        read_tile(lookup, index, x, y, wanted, found);
        FOR_EACH_VECTOR (h)
            depths[h] |= found[h] & wanted[h];
    }
    FOR_EACH_VECTOR (h)
        results[h] = depth_result(lookup, h, depths[h]);
}

/* The usual case: every footprint is in one tile, which has been drawn. */
ALWAYS_INLINE bool tap_one_tile(const struct lookup *lookup, enum pipe_filter filter,
                                vf results[4][BLOCK_VECTORS])
{
    const struct image *image = lookup->image;
    int lane = __builtin_ctz(lookup->lanes | 1 << (BLOCK_PIXELS - 1));
    vi places[BLOCK_VECTORS];
    FOR_EACH_VECTOR (h)
        places[h] = lookup->at[h].across.first | lookup->at[h].up.first << 16;
    int x = ((const int32_t *)places)[lane] & 0xffff, y = ((const int32_t *)places)[lane] >> 16;
    unsigned elsewhere = 0;
    FOR_EACH_VECTOR (h) {
        const struct footprint *at = &lookup->at[h];
        vi differences = (at->across.first ^ x) | (at->up.first ^ y);
        if (filter == PIPE_FILTER_LINEAR)
            differences |= (at->across.second ^ x) | (at->up.second ^ y);
        elsewhere |= vi_signs(differences > TILE_SIZE - 1) << h * LANES;
    }
    int index = image_tile_index(image, 0, x >> TILE_SHIFT, y >> TILE_SHIFT);
    if (elsewhere & lookup->lanes || (image->deferred && !deferred_is_drawn(image, index)) ||
        image->tiles[index].forms & TILE_CLEARED)
        return false;
    const uint32_t *blocks = image_tile_blocks(image, index);
    FOR_EACH_VECTOR (h) {
        const struct footprint *at = &lookup->at[h];
        const vi columns[2] = {column_in_tile(at->across.first), column_in_tile(at->across.second)};
        const vi rows[2] = {row_in_tile(at->up.first), row_in_tile(at->up.second)};
        UNROLLED
        for (int corner = 0; corner < 4; corner++)
            if (!corner || filter == PIPE_FILTER_LINEAR)
                results[corner][h] =
                    depth_result(lookup, h, vi_gather(blocks, rows[corner / 2] | columns[corner % 2]));
    }
    return true;
}

ALWAYS_INLINE vf mix(vf from, vf to, vf weight) { return from + (to - from) * weight; }
ALWAYS_INLINE vi to_depth(vf value) { return vi_round(vf_clamp(value, 0, 1) * PIPE_MAX_DEPTH); }

ALWAYS_INLINE void run_job(struct sampler *restrict sampler, int number, enum pipe_filter filter,
                           enum job_kind kind, struct comparison comparison, bool clamped)
{
    const struct job *job = &sampler->queues[filter][kind].jobs[number];
    int first = job->block * BLOCK_VECTORS;
    struct lookup own, *lookup = &own;
    own.scratch = sampler->sampling.scratch;
    own.image = job->image;
    own.lanes = sampler_live_lanes(&sampler->sampling, job->block);
    own.compares = sampler->sampling.texture->sampler.compare;
    own.comparison = comparison;
    FOR_EACH_VECTOR (h) {
        lookup->reference[h] = to_depth(sampler->sampling.coords[2][first + h]);
        find_footprint(&lookup->at[h], sampler, number, h, filter, kind, clamped);
    }
    vf corners[4][BLOCK_VECTORS];
    if (!tap_one_tile(lookup, filter, corners)) {
        /* A copy, so that the usual case can keep its own in registers. */
        const struct lookup copy = own;
        for (int corner = 0; corner < (filter == PIPE_FILTER_LINEAR ? 4 : 1); corner++)
            tap(&copy, corner & 1, corner & 2, corners[corner]);
    }
    FOR_EACH_VECTOR (h) {
        const struct footprint *at = &lookup->at[h];
        vf value = corners[0][h], across = vf_from_int(at->across.fraction) * (1.0F / TEXEL);
        if (filter == PIPE_FILTER_LINEAR)
            value = mix(mix(value, corners[1][h], across), mix(corners[2][h], corners[3][h], across),
                        vf_from_int(at->up.fraction) * (1.0F / TEXEL));
        if (sampler->bordered)
            value = mix(value,
                        depth_result(lookup, h,
                                     to_depth(vf_splat(sampler->sampling.texture->sampler.border_color[0]))),
                        1 - at->inside);
        if (kind != JOB_FIRST || job->weight != FULL_WEIGHT)
            value *= vf_from_int(at->weights) / FULL_WEIGHT;
        sampler->depths[first + h] = kind == JOB_FIRST ? value : sampler->depths[first + h] + value;
    }
}

void sampler_run_depth_jobs(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind)
{
    const struct pipe_texture_desc *texture = sampler->sampling.texture;
    struct comparison comparison = comparison_of(texture->sampler.compare_func);
    bool clamped = !texture->border;
    for (int axis = 0; axis < 2; axis++)
        clamped &= sampler->wrap[axis] != PIPE_WRAP_REPEAT && sampler->wrap[axis] != PIPE_WRAP_MIRROR;
    for (int number = 0; number < sampler->queues[filter][kind].count; number++) {
        if (!clamped)
            run_job(sampler, number, filter, kind, comparison, false);
        else if (filter == PIPE_FILTER_LINEAR)
            run_job(sampler, number, PIPE_FILTER_LINEAR, kind, comparison, true);
        else
            run_job(sampler, number, PIPE_FILTER_NEAREST, kind, comparison, true);
    }
}
