/* Samples a texture over a batch of blocks.
 *
 * Every result is a weighted sum of jobs, each of which filters one block in one image. Choosing levels,
 * faces and anisotropic probes only makes jobs. Jobs of a kind queue up, and run as plain loops. */
#pragma once

#include "raster/color.h"
#include "raster/coverage.h"

enum { BATCH_BLOCKS = 32, BATCH_VECTORS = BATCH_BLOCKS * BLOCK_VECTORS, QUEUED_JOBS = 2 * BATCH_BLOCKS };

struct sampling {
    struct scratch *scratch; /* for drawing the deferred tiles of a depth texture */
    const struct pipe_texture_desc *texture;
    int unit, blocks;
    const coverage_bits *coverage; /* NULL for all */
    const vf *coords[3];           /* readable up to the next multiple of 16 blocks */
    const vf *bias;                /* NULL for none */
    bool computed;         /* the coordinates need not be smooth, so each 2x2 quad picks its own level */
    bool feeds_program;    /* whole quads matter, since another texture's level may depend on the results */
    struct colors *colors; /* NULL to leave a depth texture's results in the sampler's `depths` */
};

/* 257 * 128: multiplying by this, over 2^15, turns a byte times 128 into a colour channel. */
enum { FULL_WEIGHT = 32896 };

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

/* For the pixels of jobs on depth images. Places hold a column in the low half, and a row in the high. */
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
    struct sampling sampling; /* with the coordinates as the jobs take them */
    enum pipe_wrap wrap[3];
    bool bordered, shifted;
    struct texel_trace *trace;             /* while the model's texture caches are fed */
    struct job_queue queues[2][JOB_KINDS]; /* by enum pipe_filter */

    _Alignas(64) uint32_t addresses[QUEUED_JOBS * BLOCK_PIXELS];
    vi fractions[QUEUED_JOBS * BLOCK_VECTORS];
    vi border_shares[QUEUED_JOBS * BLOCK_VECTORS]; /* how much of each sample is the border colour */
    /* 3D: the second slice, and its weight. */
    _Alignas(64) uint32_t upper_addresses[QUEUED_JOBS * BLOCK_PIXELS];
    vi upper_weights[QUEUED_JOBS * BLOCK_VECTORS];
    const uint64_t *pairs[QUEUED_JOBS];
    /* For each slice: these stand in for the pairs of an image that has none. */
    uint64_t footprints[2][QUEUED_JOBS * 2 * BLOCK_PIXELS];
    vi lane_weights[2][BATCH_VECTORS];
    vf coords[2][BATCH_VECTORS];
    vf depths[BATCH_VECTORS];
    struct lookups lookups;
};

static inline int sampler_axes(const struct pipe_texture_desc *texture)
{
    return texture->target == PIPE_TEXTURE_1D ? 1 : texture->target == PIPE_TEXTURE_3D ? 3 : 2;
}

/* Whether the border colour can show. */
static inline bool sampler_has_border(const struct pipe_texture_desc *texture)
{
    for (int axis = 0; !texture->border && axis < sampler_axes(texture); axis++)
        if (texture->sampler.wrap[axis] == PIPE_WRAP_CLAMP || texture->sampler.wrap[axis] == PIPE_WRAP_BORDER)
            return true;
    return false;
}

/* A bit for each of the block's lanes whose result matters. */
ALWAYS_INLINE unsigned sampler_live_lanes(const struct sampling *sampling, int block)
{
    unsigned lanes = sampling->coverage ? coverage_pixels(sampling->coverage[block]) : ALL_PIXELS;
    if (!sampling->feeds_program)
        return lanes;
    lanes = (lanes | lanes >> 1) & 0x5555;
    return ((lanes | lanes >> BLOCK_SIZE) & 0x0505) * 0x33;
}

/* sampler.c */
void sampler_run(struct sampler *sampler, const struct sampling *sampling);

/* quads.c: makes the jobs when lanes of one block may want different images. */
void sampler_plan_quads(struct sampler *sampler, const struct sampling *given);

/* A key names an image and a filter. */
enum { KEY_FILTER = 1, KEY_LEVEL_SHIFT = 1, KEY_FACE_SHIFT = 5, KEY_COUNT = 6 << KEY_FACE_SHIFT };

/* mixed.c: filters a batch whose lanes each have a key, and a weight for the level after. Returns false if
 * that takes jobs. */
bool sampler_run_mixed(const struct sampler *sampler, const vi *keys, const vi *next_weights);

/* filter.c: runs and empties a queue, with taps.c and depth.c for the images that have no pairs. */
void sampler_run_jobs(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind);
/* The second half of that, for jobs whose addresses are known. */
void sampler_fetch(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind);
void sampler_run_depth_jobs(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind);
void sampler_run_taps(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind);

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

/* As most shadow maps are: compared in one level that has no border texels, and clamped along both axes. */
static inline bool sampler_is_plain_comparison(const struct pipe_texture_desc *texture)
{
    bool plain = !texture->border && texture->sampler.compare && !sampler_needs_lod(texture) &&
                 texture->target != PIPE_TEXTURE_CUBE && !sampler_is_anisotropic(texture);
    for (int axis = 0; axis < MIN(sampler_axes(texture), 2); axis++)
        plain &= texture->sampler.wrap[axis] != PIPE_WRAP_REPEAT &&
                 texture->sampler.wrap[axis] != PIPE_WRAP_MIRROR;
    return plain;
}

/* A depth texture's colour is its result in the channels of `taken`, and then the bits of `ones`. */
struct depth_channels {
    vs taken, ones;
};

static inline struct depth_channels depth_channels_of(const struct pipe_texture_desc *texture)
{
    int16_t taken[4], ones[4];
    for (int channel = 0; channel < 4; channel++) {
        taken[channel] = texture->sampler.depth_swizzle[channel] == PIPE_RED ? -1 : 0;
        ones[channel] = texture->sampler.depth_swizzle[channel] == PIPE_ONE ? COLOR_ONE : 0;
    }
    return (struct depth_channels){vs_repeat_four(taken), vs_repeat_four(ones)};
}

ALWAYS_INLINE vi depth_of_coordinate(vf value) { return vi_round(vf_clamp(value, 0, 1) * PIPE_MAX_DEPTH); }

/* Anisotropic filtering spreads probes along the footprint's longer side. */
struct probes {
    vi count, weight;
    vf share;
    struct levels levels;
};

/* From the squared lengths of the footprint's sides. */
ALWAYS_INLINE struct probes choose_probes(const struct pipe_texture_desc *texture,
                                          const struct level_rule *rule, vf across, vf up)
{
    /* No more probes than the footprint is long, in widths or in texels. */
    vf square = vf_max(across, up),
       ratio = vf_clamp(vf_sqrt(square / vf_max(vf_min(across, up), vf_splat(1))), 1,
                        MIN(texture->sampler.max_anisotropy, PIPE_MAX_ANISOTROPY));
    vi count = vi_round(ratio);
    vf share = 1 / vf_from_int(count);
    struct levels levels = choose_levels(rule, square / (ratio * ratio), vf_splat(0));
    levels.next_weight = vi_round(vf_from_int(levels.next_weight) * share);
    return (struct probes){count, vi_round(share * FULL_WEIGHT), share, levels};
}
