/* Serves a fragment program's texture instructions. */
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

static void sample_pixels(struct fragment_batch *batch, const struct pipe_texture_desc *texture,
                          const struct exec_request *given)
{
    static const enum lod_mode modes[] = {[EXEC_LOD_IMPLICIT] = LOD_BY_QUAD,
                                          [EXEC_LOD_EXPLICIT] = LOD_EXPLICIT,
                                          [EXEC_LOD_GRADIENTS] = LOD_GRADIENTS,
                                          [EXEC_LOD_AFFINE] = LOD_BY_BLOCK};
    const struct exec_sample *sample = given->sample;
    const bool affine = sample->lod == EXEC_LOD_AFFINE;
    coverage_bits active[BATCH_BLOCKS];
    for (int block = 0; given->mask && block < batch->count; block++)
        active[block] = coverage_pixels(batch->coverage[block])
                            ? pixels_of_signs((const vi *)given->mask + block * BLOCK_VECTORS)
                            : 0;
    if (affine)
        batch_find_affine(batch, sample);
    struct sample_request request = {
        .texture = texture,
        .unit = sample->sampler,
        .blocks = batch->count,
        .mask = given->mask ? active : batch->coverage,
        .whole_quads = true,
        .lod_mode = modes[sample->lod],
        .lod = affine ? NULL : (const vf *)given->lod,
        .scratch = batch->scratch,
    };
    for (int axis = 0; axis < 3; axis++) {
        request.coords[axis] = affine ? batch->coords[axis] : (const vf *)given->coords[axis];
        request.ddx[axis] = (const vf *)given->ddx[axis];
        request.ddy[axis] = (const vf *)given->ddy[axis];
    }
    for (int channel = 0; channel < 4; channel++)
        request.floats[channel] = (vf *)given->results[channel];
    sampler_sample(&batch->sampler, &request);
}

void batch_run_request(void *user, const struct exec_request *request)
{
    struct fragment_batch *batch = user;
    const struct pipe_texture *texture = batch->state->pixel->textures[request->sample->sampler];
    if (request->sample->lod != EXEC_LOD_AFFINE || !texture || !sampler_fits_colors(&texture->desc)) {
        sample_pixels(batch, texture ? &texture->desc : NULL, request);
        return;
    }
    batch_sample_affine(batch, request->sample, batch->colors[PROGRAM_TEXELS]);
    sampler_colors_to_floats(&texture->desc, batch->colors[PROGRAM_TEXELS], batch->count * BLOCK_VECTORS,
                             (vf *const *)request->results);
}
