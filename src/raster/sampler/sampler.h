/* Samples a texture over a batch of blocks.
 *
 * Every result is a weighted sum of jobs, each of which filters one block in one image. Choosing levels,
 * faces and anisotropic probes only makes jobs. Jobs of a kind queue up, and run as plain loops. */
#pragma once

#include "raster/sampler/lod.h"

enum { QUEUED_JOBS = 2 * BATCH_BLOCKS };

struct job {
    struct image *image;
    uint8_t block;
    uint16_t weight;
    float shift[2]; /* added to the coordinates */
};

enum job_kind {
    JOB_FIRST, /* starts its block's sum */
    JOB_MORE,
    JOB_LANES, /* adds, with a weight for each lane */
    JOB_KINDS,
};

struct job_queue {
    int count;
    struct job jobs[QUEUED_JOBS];
};

enum { JOB_VECTORS = QUEUED_JOBS * BLOCK_VECTORS };

/* For the pixels of jobs whose sums are floats. `firsts` and `seconds` hold a column in the low half, and a
 * row in the high.
 */
struct lookups {
    vi firsts[JOB_VECTORS], seconds[JOB_VECTORS], fractions[JOB_VECTORS], references[JOB_VECTORS];
    vf results[JOB_VECTORS];
    vi offsets[4][JOB_VECTORS]; /* of the corners, among the image's words */

    /* The jobs that are still to be read, and their pixels. */
    int open_count;
    struct open_job {
        uint16_t number, needed;
    } open[QUEUED_JOBS];
};

struct sampler {
    struct sample_request request; /* with the coordinates as the jobs take them */
    enum pipe_wrap wrap[3];
    bool bordered, shifted;
    struct sampler_trace *trace;           /* or NULL */
    struct job_queue queues[2][JOB_KINDS]; /* by enum pipe_filter */

    _Alignas(64) uint32_t addresses[QUEUED_JOBS * BLOCK_PIXELS];
    vi fractions[QUEUED_JOBS * BLOCK_VECTORS];
    vi border_shares[QUEUED_JOBS * BLOCK_VECTORS]; /* how much of each sample is the border colour */
    /* 3D: the second slice, and its weight. */
    _Alignas(64) uint32_t upper_addresses[QUEUED_JOBS * BLOCK_PIXELS];
    vi upper_weights[QUEUED_JOBS * BLOCK_VECTORS];
    const uint64_t *pairs[QUEUED_JOBS];
    const uint16_t
        *byte_pairs[QUEUED_JOBS]; /* for a texture of one byte a texel; NULL where `pairs` serves */
    /* For each slice: these stand in for the pairs of an image that has none. */
    uint64_t footprints[2][QUEUED_JOBS * 2 * BLOCK_PIXELS];
    vi lane_weights[2][BATCH_VECTORS];
    vf coords[2][BATCH_VECTORS];
    /* The sums, unless they go straight to the request's colours. */
    struct colors colors[BATCH_VECTORS];
    vf floats[4][BATCH_VECTORS];
    struct lookups lookups;
};

/* A bit for each of the block's lanes whose result matters. */
ALWAYS_INLINE unsigned sampler_live_lanes(const struct sample_request *request, int block)
{
    unsigned lanes = request->mask ? coverage_pixels(request->mask[block]) : ALL_PIXELS;
    if (!request->whole_quads)
        return lanes;
    lanes = (lanes | lanes >> 1) & 0x5555;
    return ((lanes | lanes >> BLOCK_SIZE) & 0x0505) * 0x33;
}

/* Otherwise they are in colours. */
static inline bool sampler_sums_floats(const struct pipe_texture_desc *texture)
{
    return !sampler_fits_colors(texture) ||
           (texture->srgb && (texture->border || texture->target == PIPE_TEXTURE_3D));
}

/* results.c: from the sums to what the request wants. */
void sampler_give_results(const struct sampler *sampler, const struct sample_request *request);
/* For the blocks whose bits are set. */
void sampler_swizzle_colors(const struct pipe_texture_desc *texture, struct colors *colors, uint32_t blocks);

/* quads.c: makes the jobs when lanes of one block may want different images. */
void sampler_plan_quads(struct sampler *sampler, const struct sample_request *given);

/* A key holds a face, a level and a filter. */
enum { KEY_FILTER = 1, KEY_LEVEL_SHIFT = 1, KEY_FACE_SHIFT = 5, KEY_COUNT = 6 << KEY_FACE_SHIFT };

/* mixed.c: filters a batch whose lanes each have a key, and a weight for the level after. Returns false if
 * that takes jobs. */
bool sampler_run_mixed(const struct sampler *sampler, const vi *keys, const vi *next_weights);

/* filter.c: runs and empties a queue, with taps.c, floats.c and depth.c for the images that have no pairs. */
void sampler_run_jobs(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind);
/* The second half of that, for jobs whose addresses are known. */
void sampler_fetch(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind);
void sampler_run_depth_jobs(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind);
void sampler_run_float_jobs(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind);
void sampler_run_taps(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind);

/* As most depth textures are: read in one level that has no border texels, and clamped along both axes. */
static inline bool sampler_is_plain_depth(const struct pipe_texture_desc *texture)
{
    bool plain = !texture->border && !sampler_needs_lod(texture) && texture->target != PIPE_TEXTURE_CUBE &&
                 !sampler_is_anisotropic(texture);
    for (int axis = 0; axis < MIN(sampler_axes(texture), 2); axis++)
        plain &= texture->sampler.wrap[axis] != PIPE_WRAP_REPEAT &&
                 texture->sampler.wrap[axis] != PIPE_WRAP_MIRROR;
    return plain;
}

/* A texture with one value has it in the channels of `taken`, and then the bits of `ones`. */
struct value_channels {
    vs taken, ones;
};

/* The value is the low 16 bits of each lane. */
ALWAYS_INLINE struct colors colors_of_value(vi values, struct value_channels channels)
{
    const struct colors spread = colors_spread(values);
    return (struct colors){(spread.low & channels.taken) | channels.ones,
                           (spread.high & channels.taken) | channels.ones};
}

static inline struct value_channels depth_channels_of(const struct pipe_texture_desc *texture)
{
    int16_t taken[4], ones[4];
    for (int channel = 0; channel < 4; channel++) {
        taken[channel] = pipe_texture_channel(texture, channel) == PIPE_RED ? -1 : 0;
        ones[channel] = pipe_texture_channel(texture, channel) == PIPE_ONE ? COLOR_ONE : 0;
    }
    return (struct value_channels){vs_repeat_four(taken), vs_repeat_four(ones)};
}
