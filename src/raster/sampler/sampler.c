/* Makes the jobs for a batch, choosing levels once for each block where that is enough. */
#include "raster/sampler/sampler.h"

ALWAYS_INLINE void add_job(struct sampler *sampler, enum pipe_filter filter, enum job_kind kind,
                           struct job job)
{
    struct job_queue *queue = &sampler->queues[filter][kind];
    if (kind == JOB_MORE && queue->count == BATCH_BLOCKS) {
        sampler_run_jobs(sampler, filter, JOB_FIRST);
        sampler_run_jobs(sampler, filter, JOB_MORE);
    }
    queue->jobs[queue->count++] = job;
}

/* How a coordinate changes from pixel to pixel, in the middle of each of a vector of blocks. */
struct gradient {
    vf across, up;
};

ALWAYS_INLINE struct gradient find_gradient(const vf *coords, const uint32_t *blocks)
{
    vi second_row[4], third_row[4];
    vi_load_records(second_row, (const float *)coords + BLOCK_SIZE, blocks, BLOCK_PIXELS * sizeof(float));
    vi_load_records(third_row, (const float *)coords + 2 * BLOCK_SIZE, blocks, BLOCK_PIXELS * sizeof(float));
    return (struct gradient){(vf)second_row[2] - (vf)second_row[1], (vf)third_row[1] - (vf)second_row[1]};
}

struct plan {
    _Alignas(64) int32_t level[LANES], next_weight[LANES], filter[LANES], probes[LANES];
    float axis[2][LANES]; /* the footprint's longer side, which the probes are spread along */
};

static void plan_levels(const struct sampler *sampler, int first_block, struct plan *plan)
{
    const struct sampling *sampling = &sampler->sampling;
    const struct pipe_texture_desc *texture = sampling->texture;
    const struct pipe_image_desc *base = &texture->images[0][0]->desc;
    _Alignas(64) uint32_t blocks[LANES];
    vi_store(blocks, vi_min(vi_lane_numbers() + first_block, vi_splat(sampling->blocks - 1)));
    struct gradient s = find_gradient(sampling->coords[0], blocks),
                    t = find_gradient(sampling->coords[1], blocks);
    float width = (float)(base->width - 2 * texture->border),
          height = (float)(base->height - 2 * texture->border);
    vf across = s.across * s.across * (width * width) + t.across * t.across * (height * height);
    vf up = s.up * s.up * (width * width) + t.up * t.up * (height * height), square = vf_max(across, up);

    if (sampler->shifted) {
        /* No more probes than the footprint is long, in widths or in texels. */
        vf ratio = vf_sqrt(square / vf_max(vf_min(across, up), vf_splat(1)));
        ratio = vf_clamp(ratio, 1, MIN(texture->sampler.max_anisotropy, PIPE_MAX_ANISOTROPY));
        vi probes = vi_round(ratio);
        square /= ratio * ratio;
        vi_store(plan->probes, probes);
        vf_store(plan->axis[0], vf_select(across > up, s.across, s.up));
        vf_store(plan->axis[1], vf_select(across > up, t.across, t.up));
    }
    struct levels levels = choose_levels(texture, square, vf_splat(0));
    vi_store(plan->level, levels.level);
    vi_store(plan->next_weight, levels.next_weight);
    vi_store(plan->filter, levels.filter);
}

static void add_probes(struct sampler *sampler, const struct plan *plan, int lane, int block)
{
    struct pipe_image *const *images = sampler->sampling.texture->images[0] + plan->level[lane];
    int probes = plan->probes[lane], next_weight = plan->next_weight[lane] / probes,
        weight = FULL_WEIGHT / probes - next_weight;
    float step = 1.0F / (float)probes;
    for (int probe = 0; probe < probes; probe++) {
        float along = ((float)probe + 0.5F) * step - 0.5F;
        struct job job = {image_of(images[0]),
                          block,
                          false,
                          weight,
                          {along * plan->axis[0][lane], along * plan->axis[1][lane]}};
        if (probe) {
            add_job(sampler, plan->filter[lane], JOB_MORE, job);
        } else {
            job.weight += FULL_WEIGHT % probes;
            add_job(sampler, plan->filter[lane], JOB_FIRST, job);
        }
        if (next_weight) {
            job.image = image_of(images[1]);
            job.weight = next_weight;
            add_job(sampler, plan->filter[lane], JOB_MORE, job);
        }
    }
}

static void plan_blocks(struct sampler *sampler)
{
    const struct sampling *sampling = &sampler->sampling;
    struct pipe_image *const *images = sampling->texture->images[0];
    for (int first = 0; first < sampling->blocks; first += LANES) {
        struct plan plan;
        plan_levels(sampler, first, &plan);
        for (int lane = 0, count = MIN(sampling->blocks - first, LANES); lane < count; lane++) {
            int block = first + lane, level = plan.level[lane], next_weight = plan.next_weight[lane];
            if (sampler->shifted) {
                add_probes(sampler, &plan, lane, block);
                continue;
            }
            add_job(sampler, plan.filter[lane], JOB_FIRST,
                    (struct job){.image = image_of(images[level]),
                                 .block = block,
                                 .weight = FULL_WEIGHT - next_weight});
            if (next_weight)
                add_job(sampler, plan.filter[lane], JOB_MORE,
                        (struct job){
                            .image = image_of(images[level + 1]), .block = block, .weight = next_weight});
        }
    }
}

static void plan_base_level(struct sampler *sampler)
{
    const struct pipe_texture_desc *texture = sampler->sampling.texture;
    struct job_queue *queue = &sampler->queues[texture->sampler.mag_filter][JOB_FIRST];
    struct job job = {.image = image_of(texture->images[0][0]), .weight = FULL_WEIGHT};
    queue->count = sampler->sampling.blocks;
    for (; job.block < sampler->sampling.blocks; job.block++)
        queue->jobs[job.block] = job;
}

static void adapt_coordinates(struct sampler *sampler)
{
    static const vf zeros[BATCH_VECTORS];
    struct sampling *sampling = &sampler->sampling;
    const struct pipe_texture_desc *texture = sampling->texture;
    memcpy(sampler->wrap, texture->sampler.wrap, sizeof sampler->wrap);
    if (texture->target == PIPE_TEXTURE_1D) {
        sampling->coords[1] = NULL;
        sampler->wrap[1] = sampler->wrap[0] == PIPE_WRAP_REPEAT ? PIPE_WRAP_REPEAT : PIPE_WRAP_EDGE;
    }
    for (int axis = 0; axis < 3; axis++)
        if (!sampling->coords[axis])
            sampling->coords[axis] = zeros;
    for (int axis = 0; texture->target == PIPE_TEXTURE_RECT && axis < 2; axis++) {
        float scale = 256 / image_of(texture->images[0][0])->scale[axis];
        for (int i = 0; i < sampling->blocks * BLOCK_VECTORS; i++)
            sampler->coords[axis][i] = sampling->coords[axis][i] * scale;
        sampling->coords[axis] = sampler->coords[axis];
    }
}

static void depths_to_colors(const struct sampler *sampler)
{
    const struct sampling *sampling = &sampler->sampling;
    int16_t taken[4], ones[4];
    for (int channel = 0; channel < 4; channel++) {
        taken[channel] = sampling->texture->sampler.depth_swizzle[channel] == PIPE_RED ? -1 : 0;
        ones[channel] = sampling->texture->sampler.depth_swizzle[channel] == PIPE_ONE ? COLOR_ONE : 0;
    }
    vs mask = vs_repeat_four(taken), rest = vs_repeat_four(ones);
    for (int i = 0; i < sampling->blocks * BLOCK_VECTORS; i++) {
        struct colors value = colors_spread(channels_from_floats(sampler->depths[i]));
        sampling->colors[i] = (struct colors){(value.low & mask) | rest, (value.high & mask) | rest};
    }
}

void sampler_run(struct sampler *sampler, const struct sampling *sampling)
{
    const struct pipe_texture_desc *texture = sampling->texture;
    bool flat = texture->target != PIPE_TEXTURE_CUBE && texture->target != PIPE_TEXTURE_3D;
    sampler->sampling = *sampling;
    sampler->bordered = sampler_has_border(texture);
    sampler->shifted = flat && texture->sampler.max_anisotropy > 1 && !sampling->bias &&
                       texture->sampler.min_filter == PIPE_FILTER_LINEAR &&
                       texture->sampler.mip_filter != PIPE_FILTER_NONE;
    adapt_coordinates(sampler);

    if (flat && !sampler->shifted && !sampler_needs_lod(texture))
        plan_base_level(sampler);
    else if (flat && (sampler->shifted || !(sampling->computed || sampling->bias)))
        plan_blocks(sampler);
    else
        sampler_plan_quads(sampler);
    for (int kind = 0; kind < JOB_KINDS; kind++)
        for (int filter = PIPE_FILTER_NEAREST; filter <= PIPE_FILTER_LINEAR; filter++)
            if (sampler->queues[filter][kind].count)
                sampler_run_jobs(sampler, filter, kind);
    if (sampling->colors && !image_is_color(image_of(texture->images[0][0])))
        depths_to_colors(sampler);
}
