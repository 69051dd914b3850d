/* Serves a fragment program's texture instructions. */
#include "raster/fragment/program_request.h"
#include "raster/fragment/stages.h"

static void interpolate(struct fragment_batch *batch, struct exec_operand input, vf *out)
{
    batch_interpolate(batch, input.index / 4, input.index % 4, out);
}

void batch_find_affine(struct fragment_batch *batch, const struct exec_sample *sample)
{
    const struct exec_operand *args = sample->args;
    const int vectors = batch->count * BLOCK_VECTORS;
    vf inverse[BATCH_VECTORS];
    if (args[SAMPLE_PROJECTOR].storage) {
        interpolate(batch, args[SAMPLE_PROJECTOR], inverse);
        for (int i = 0; i < vectors; i++)
            inverse[i] = 1 / inverse[i];
    }
    for (int axis = 0; axis < 3; axis++) {
        vf *values = batch->coords[axis];
        if (!args[axis].storage) {
            memset(values, 0, vectors * sizeof *values);
            continue;
        }
        interpolate(batch, args[axis], values);
        for (int i = 0; args[SAMPLE_PROJECTOR].storage && i < vectors; i++)
            values[i] *= inverse[i];
        const float scale = exec_scalar(batch->program, args[SAMPLE_SCALES + axis], 1),
                    offset = exec_scalar(batch->program, args[SAMPLE_OFFSETS + axis], 0);
        for (int i = 0; args[SAMPLE_SCALES + axis].storage && i < vectors; i++)
            values[i] = values[i] * scale + offset;
    }
}

/* The lanes whose results matter, or NULL for all. `active` is room for them. */
static const coverage_bits *find_mask(const struct fragment_batch *batch, const int32_t *given,
                                      coverage_bits active[BATCH_BLOCKS])
{
    const bool compacted = batch->compaction.lanes;
    if (!given)
        return compacted ? NULL : batch->coverage;
    for (int block = 0; block < batch_program_lanes(batch) / BLOCK_PIXELS; block++)
        active[block] = compacted || coverage_pixels(batch->coverage[block])
                            ? pixels_of_signs((const vi *)given + block * BLOCK_VECTORS)
                            : 0;
    return active;
}

static void sample_computed(struct fragment_batch *batch, const struct pipe_texture_desc *texture,
                            const struct exec_request *given)
{
    static const enum lod_mode modes[] = {[EXEC_LOD_IMPLICIT] = LOD_BY_QUAD,
                                          [EXEC_LOD_EXPLICIT] = LOD_EXPLICIT,
                                          [EXEC_LOD_GRADIENTS] = LOD_GRADIENTS};
    coverage_bits active[BATCH_BLOCKS];
    struct sample_request request = {
        .texture = texture,
        .blocks = batch_program_lanes(batch) / BLOCK_PIXELS,
        .mask = find_mask(batch, given->mask, active),
        .whole_quads = true,
        .lod_mode = modes[given->sample->lod],
        .scratch = batch->scratch,
    };
    request_take_operands(&request, given);
    sampler_sample(&batch->sampler, &request);
}

/* An affine sample is always taken in whole blocks. A compacted program has one result, so the second float
 * register is free to hold them. */
static void sample_affine_floats(struct fragment_batch *batch, const struct pipe_texture_desc *texture,
                                 const struct exec_request *given)
{
    const bool compacted = batch->compaction.lanes;
    coverage_bits active[BATCH_BLOCKS];
    batch_find_affine(batch, given->sample);
    struct sample_request request = {
        .texture = texture,
        .unit = given->sample->sampler,
        .blocks = batch->count,
        .mask = compacted ? batch->coverage : find_mask(batch, given->mask, active),
        .whole_quads = true,
        .coords = {batch->coords[0], batch->coords[1], batch->coords[2]},
        .scratch = batch->scratch,
    };
    for (int channel = 0; channel < 4; channel++)
        if (given->results[channel])
            request.floats[channel] = compacted ? batch->floats[1][channel] : (vf *)given->results[channel];
    sampler_sample(&batch->sampler, &request);
    for (int channel = 0; compacted && channel < 4; channel++)
        if (given->results[channel])
            compaction_gather(&batch->compaction, (float *)request.floats[channel], given->results[channel]);
}

static void give_solid(const struct pipe_texture_desc *texture, struct colors color, int vectors,
                       float *const results[4])
{
    vf values[4];
    sampler_colors_to_floats(texture, &color, 1,
                             (vf *const[4]){&values[0], &values[1], &values[2], &values[3]});
    for (int channel = 0; channel < 4; channel++) {
        vf *result = (vf *)results[channel], value = values[channel];
        for (int i = 0; result && i < vectors; i++)
            result[i] = value;
    }
}

void batch_run_request(void *user, const struct exec_request *request)
{
    struct fragment_batch *batch = user;
    const struct pipe_texture *bound = batch->state->pixel->textures[request->sample->sampler];
    const struct pipe_texture_desc *texture = bound ? &bound->desc : NULL;
    struct colors solid;
    if (texture && batch_find_solid(batch, request->sample->sampler, &solid)) {
        give_solid(texture, solid, batch_program_lanes(batch) / LANES, request->results);
    } else if (request->sample->lod != EXEC_LOD_AFFINE) {
        sample_computed(batch, texture, request);
    } else if (!texture || !sampler_fits_colors(texture)) {
        sample_affine_floats(batch, texture, request);
    } else {
        batch_sample_affine(batch, request->sample, batch->colors[PROGRAM_TEXELS]);
        sampler_colors_to_floats(texture, batch_program_colors(batch, batch->colors[PROGRAM_TEXELS]),
                                 batch_program_lanes(batch) / LANES, (vf *const *)request->results);
    }
}
