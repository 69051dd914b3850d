/* Makes the jobs for a batch, choosing levels once for each block where that is enough. */
#include "raster/sampler/sampler.h"

#include <assert.h>

/* How a coordinate changes from pixel to pixel, in the middle of each of a vector of blocks. */
struct gradient {
    vf ddx, ddy;
};

ALWAYS_INLINE struct gradient find_gradient(const vf *coords)
{
    /* Pixels 6 to 9 are at (2, 1), (3, 1), (0, 2) and (1, 2), so one load serves. */
    vi pixels[4];
    UNROLLED
    for (int k = 0; k < 4; k++)
        pixels[k] =
            vi_load_strided((const float *)coords + k * BLOCK_PIXELS + 6, 4 * BLOCK_PIXELS * sizeof(float));
    vi_transpose(pixels);
    vf ddx = (((vf)pixels[1] - (vf)pixels[0]) + ((vf)pixels[3] - (vf)pixels[2])) * 0.5F;
    return (struct gradient){ddx, ((vf)pixels[3] - (vf)pixels[0]) + ddx};
}

struct plan {
    _Alignas(64) int32_t level[BATCH_BLOCKS], next_weight[BATCH_BLOCKS], filter[BATCH_BLOCKS];

    int32_t probes[BATCH_BLOCKS], probe_weight[BATCH_BLOCKS];
    float step[2][BATCH_BLOCKS];
};

/* Returns whether any block needs more than one probe. */
ALWAYS_INLINE bool plan_levels(const struct sample_request *request, struct plan *restrict plan,
                               bool anisotropic)
{
    const struct pipe_texture_desc *texture = request->texture;
    const struct pipe_image_desc *base = &texture->images[0][0]->desc;
    float width = (float)(base->width - 2 * texture->border),
          height = (float)(base->height - 2 * texture->border);
    const struct level_rule rule = level_rule_of(texture);
    vi several = {0};
    for (int block = 0; block < request->blocks; block += LANES) {
        struct gradient s = find_gradient(request->coords[0] + block * BLOCK_VECTORS);
        struct gradient t = find_gradient(request->coords[1] + block * BLOCK_VECTORS);
        vf square_x = s.ddx * s.ddx * (width * width) + t.ddx * t.ddx * (height * height);
        vf square_y = s.ddy * s.ddy * (width * width) + t.ddy * t.ddy * (height * height);
        if (texture->target == PIPE_TEXTURE_3D) {
            struct gradient r = find_gradient(request->coords[2] + block * BLOCK_VECTORS);
            float depth = (float)(base->depth - 2 * texture->border);
            square_x += r.ddx * r.ddx * (depth * depth);
            square_y += r.ddy * r.ddy * (depth * depth);
        }
        struct levels levels;
        if (anisotropic) {
            struct probes probes = choose_probes(texture, &rule, square_x, square_y);
            levels = probes.levels;
            several |= (probes.count > 1) & (vi_lane_numbers() < request->blocks - block);
            vi_store(plan->probes + block, probes.count);
            vi_store(plan->probe_weight + block, probes.weight);
            vf_store(plan->step[0] + block, vf_select(square_x > square_y, s.ddx, s.ddy) * probes.share);
            vf_store(plan->step[1] + block, vf_select(square_x > square_y, t.ddx, t.ddy) * probes.share);
        } else {
            levels = choose_levels(&rule, vf_max(square_x, square_y), vf_splat(0));
        }
        vi_store(plan->level + block, levels.level);
        vi_store(plan->next_weight + block, levels.next_weight);
        vi_store(plan->filter + block, levels.filter);
    }
    return vi_signs(several);
}

/* Adds one probe of each listed block, without a branch that depends on the block. */
ALWAYS_INLINE void add_probe_jobs(struct sampler *restrict sampler, const struct plan *plan,
                                  const uint8_t *blocks, int count, int probe, bool spread)
{
    const struct pipe_texture_desc *texture = sampler->request.texture;
    struct job_queue *nearest = &sampler->queues[PIPE_FILTER_NEAREST][JOB_FIRST],
                     *linear = &sampler->queues[PIPE_FILTER_LINEAR][JOB_FIRST];
    struct job_queue *more = &sampler->queues[texture->sampler.min_filter][JOB_MORE];
    struct job *next_nearest = nearest->jobs, *next_linear = linear->jobs,
               *next_more = more->jobs + more->count;
    for (int i = 0; i < count; i++) {
        int block = spread ? blocks[i] : i, level = plan->level[block],
            next_weight = plan->next_weight[block];
        struct job job = {image_of(texture->images[0][level]),
                          block,
                          (spread ? plan->probe_weight[block] : FULL_WEIGHT) - next_weight,
                          {0}};
        for (int axis = 0; spread && axis < 2; axis++)
            job.shift[axis] = plan->step[axis][block] * (0.5F * (float)(2 * probe + 1 - plan->probes[block]));
        if (probe) {
            *next_more++ = job;
        } else {
            int is_linear = plan->filter[block];
            *(is_linear ? next_linear : next_nearest) = job;
            next_linear += is_linear;
            next_nearest += 1 - is_linear;
        }
        if (texture->sampler.mip_filter == PIPE_FILTER_LINEAR) {
            job.image = image_of(texture->images[0][level + (next_weight != 0)]);
            job.weight = next_weight;
            *next_more = job;
            next_more += next_weight != 0;
        }
    }
    more->count = (int)(next_more - more->jobs);
    if (!probe) {
        nearest->count = (int)(next_nearest - nearest->jobs);
        linear->count = (int)(next_linear - linear->jobs);
    }
}

static void run_queues(struct sampler *sampler)
{
    for (int kind = 0; kind < JOB_KINDS; kind++)
        for (int filter = PIPE_FILTER_NEAREST; filter <= PIPE_FILTER_LINEAR; filter++)
            if (sampler->queues[filter][kind].count)
                sampler_run_jobs(sampler, filter, kind);
}

static void plan_probes(struct sampler *sampler, const struct plan *plan)
{
    uint8_t blocks[BATCH_BLOCKS];
    int count = sampler->request.blocks;
    for (int block = 0; block < count; block++)
        blocks[block] = block;
    add_probe_jobs(sampler, plan, blocks, count, 0, true);
    for (int probe = 1; count; probe++) {
        int left = 0;
        for (int i = 0; i < count; i++) {
            blocks[left] = blocks[i];
            left += plan->probes[blocks[i]] > probe;
        }
        count = left;
        if (sampler->queues[PIPE_FILTER_LINEAR][JOB_MORE].count + 2 * count > QUEUED_JOBS)
            run_queues(sampler);
        add_probe_jobs(sampler, plan, blocks, count, probe, true);
    }
}

static void plan_blocks(struct sampler *sampler, bool anisotropic)
{
    struct plan plan;
    sampler->shifted = anisotropic ? plan_levels(&sampler->request, &plan, true)
                                   : plan_levels(&sampler->request, &plan, false);
    if (sampler->shifted)
        plan_probes(sampler, &plan);
    else
        add_probe_jobs(sampler, &plan, NULL, sampler->request.blocks, 0, false);
}

static void plan_base_level(struct sampler *sampler)
{
    const struct pipe_texture_desc *texture = sampler->request.texture;
    struct job_queue *queue = &sampler->queues[texture->sampler.mag_filter][JOB_FIRST];
    struct image *image = image_of(texture->images[0][0]);
    int count = queue->count = sampler->request.blocks;
    for (int block = 0; block < count; block++)
        queue->jobs[block] = (struct job){.image = image, .block = block, .weight = FULL_WEIGHT};
}

static void adapt_coordinates(struct sampler *sampler)
{
    static const vf zeros[BATCH_VECTORS];
    struct sample_request *request = &sampler->request;
    const struct pipe_texture_desc *texture = request->texture;
    memcpy(sampler->wrap, texture->sampler.wrap, sizeof sampler->wrap);
    if (texture->target == PIPE_TEXTURE_1D) {
        request->coords[1] = NULL;
        sampler->wrap[1] = sampler->wrap[0] == PIPE_WRAP_REPEAT ? PIPE_WRAP_REPEAT : PIPE_WRAP_EDGE;
    }
    for (int axis = 0; axis < 3; axis++)
        request->coords[axis] = request->coords[axis] ?: zeros;
    for (int axis = 0; request->lod_mode == LOD_GRADIENTS && axis < 3; axis++) {
        bool used = axis == 0 || texture->target != PIPE_TEXTURE_1D;
        request->ddx[axis] = used && request->ddx[axis] ? request->ddx[axis] : zeros;
        request->ddy[axis] = used && request->ddy[axis] ? request->ddy[axis] : zeros;
    }
    for (int axis = 0; texture->target == PIPE_TEXTURE_RECT && axis < 2; axis++) {
        float scale = 256 / image_of(texture->images[0][0])->scale[axis];
        for (int i = 0; i < request->blocks * BLOCK_VECTORS; i++)
            sampler->coords[axis][i] = request->coords[axis][i] * scale;
        request->coords[axis] = sampler->coords[axis];
    }
}

static void make_jobs(struct sampler *sampler)
{
    struct sample_request *request = &sampler->request;
    const struct pipe_texture_desc *texture = request->texture;
    bool anisotropic = sampler_is_anisotropic(texture) && request->lod_mode <= LOD_BY_QUAD && !request->lod;
    if (texture->target == PIPE_TEXTURE_CUBE) {
        const struct sample_request given = *request;
        request->coords[0] = sampler->coords[0];
        request->coords[1] = sampler->coords[1];
        sampler_plan_quads(sampler, &given);
    } else if (!anisotropic && !sampler_needs_lod(texture)) {
        plan_base_level(sampler);
    } else if (anisotropic || request->lod_mode == LOD_BY_BLOCK) {
        plan_blocks(sampler, anisotropic);
    } else {
        sampler_plan_quads(sampler, request);
    }
}

void sampler_sample(struct sampler *sampler, const struct sample_request *request)
{
    assert(request->blocks > 0 && request->blocks <= BATCH_BLOCKS);
    assert(!request->lod || request->lod_mode != LOD_BY_BLOCK);
    const struct pipe_texture_desc *texture = request->texture;
    if (texture) {
        if (UNLIKELY(sampler->trace) && !sampler->trace->observe(sampler->trace, request))
            return;
        sampler->request = *request;
        sampler->request.colors = request->colors ?: sampler->colors;
        sampler->bordered = sampler_has_border(texture);
        sampler->shifted = false;
        adapt_coordinates(sampler);
        make_jobs(sampler);
        run_queues(sampler);
    }
    sampler_give_results(sampler, request);
}
