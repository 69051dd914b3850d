/* The stage that runs a fragment program. */
#include "exec/batch.h"
#include "raster/fragment/depth.h"
#include "raster/fragment/stages.h"
#include "raster/sampler/blocks.h"

static void fill(vf *out, int vectors, float value)
{
    for (int i = 0; i < vectors; i++)
        out[i] = vf_splat(value);
}

/* Returns the texture coordinates that the sample takes just as they are, or 0. */
static int find_sampled_varying(const struct exec_sample *sample)
{
    const struct exec_operand *coords = sample->args;
    int varying = coords[0].index / 4;
    for (int axis = 0; axis < (coords[2].storage ? 3 : 2); axis++)
        if (coords[axis].storage != EXEC_INPUT || coords[axis].index != 4 * varying + axis)
            return 0;
    bool plain = sample->lod == EXEC_LOD_IMPLICIT && !sample->args[SAMPLE_LOD].storage;
    return plain && varying >= VARYING_TEXCOORD0 && varying < VARYING_POINT_COORD ? varying : 0;
}

/* Most of the time these need not be found for each pixel. */
static uint64_t only_sampled(const struct program *program)
{
    return program->inputs & ~program->computed_inputs & -(1ULL << VARYING_TEXCOORD0);
}

static bool is_computed(struct exec_operand coordinate)
{
    return coordinate.storage && coordinate.storage != EXEC_INPUT;
}

static void sample_pixels(struct fragment_batch *batch, const struct pipe_texture_desc *texture,
                          const struct exec_request *given)
{
    const struct exec_sample *sample = given->sample;
    for (int k = 0; k < SAMPLE_ARGUMENTS; k++) {
        const int varying = sample->args[k].index / 4, component = sample->args[k].index % 4;
        if (sample->args[k].storage == EXEC_INPUT &&
            only_sampled(batch->state->pixel->program) >> varying & 1)
            batch_interpolate(batch, varying, component, (vf *)batch->program->inputs[varying][component]);
    }
    coverage_bits active[BATCH_BLOCKS];
    for (int block = 0; given->mask && block < batch->count; block++)
        active[block] = coverage_pixels(batch->coverage[block])
                            ? pixels_of_signs((const vi *)given->mask + block * BLOCK_VECTORS)
                            : 0;
    const bool smooth = !given->lod && !is_computed(sample->args[0]) && !is_computed(sample->args[1]);
    struct sample_request request = {
        .texture = texture,
        .unit = sample->sampler,
        .blocks = batch->count,
        .mask = given->mask ? active : batch->coverage,
        .whole_quads = true,
        .lod_mode = sample->lod == EXEC_LOD_GRADIENTS  ? LOD_GRADIENTS
                    : sample->lod == EXEC_LOD_EXPLICIT ? LOD_EXPLICIT
                    : smooth                           ? LOD_BY_BLOCK
                                                       : LOD_BY_QUAD,
        .lod = (const vf *)given->lod,
        .colors = texture && sampler_fits_colors(texture) ? batch->colors[0] : NULL,
        .scratch = batch->scratch,
    };
    for (int axis = 0; axis < 3; axis++) {
        request.coords[axis] = (const vf *)given->coords[axis];
        request.ddx[axis] = (const vf *)given->ddx[axis];
        request.ddy[axis] = (const vf *)given->ddy[axis];
    }
    for (int channel = 0; channel < 4; channel++)
        request.floats[channel] = (vf *)given->results[channel];
    sampler_sample(&batch->sampler, &request);
    if (request.colors)
        colors_to_floats(request.colors, batch->count * BLOCK_VECTORS, given->results);
}

static void sample(void *user, const struct exec_request *request)
{
    struct fragment_batch *batch = user;
    const struct pipe_texture *texture = batch->state->pixel->textures[request->sample->sampler];
    int varying = texture && sampler_takes_blocks(&texture->desc) ? find_sampled_varying(request->sample) : 0;
    if (!varying) {
        sample_pixels(batch, texture ? &texture->desc : NULL, request);
        return;
    }
    batch_sample_varying(batch, request->sample->sampler, varying, batch->colors[0]);
    colors_to_floats(batch->colors[0], batch->count * BLOCK_VECTORS, request->results);
}

static void find_inputs(struct fragment_batch *batch, const struct stage *stage,
                        const struct program *program)
{
    vf(*input)[BATCH_VECTORS] = batch->program_inputs;
    FOR_EACH_BIT64(varying, program->inputs)
    {
        const bool in_register =
            (varying == VARYING_COLOR || varying == VARYING_SECONDARY) && !batch->variant->key.float_colors;
        float *channels[4] = {0};
        FOR_EACH_BIT (component, program->input_masks[varying]) {
            if (!in_register && !(only_sampled(program) >> varying & 1))
                batch_interpolate(batch, (int)varying, (int)component, *input);
            channels[component] = (float *)*input++;
        }
        if (in_register)
            colors_to_floats(batch->colors[stage->in[varying - VARYING_COLOR]], batch->count * BLOCK_VECTORS,
                             channels);
    }
}

/* The batch has been narrowed to the blocks from `first_block` on. */
static void run_part(struct fragment_batch *batch, const struct program *program, int first_block)
{
    struct exec_batch *lanes = batch->program;
    const int first = first_block * BLOCK_VECTORS;
    lanes->lanes = batch->count * BLOCK_PIXELS;
    lanes->constants = batch->state->pixel->constants;
    lanes->sample = sample;
    lanes->user = batch;
    vf(*input)[BATCH_VECTORS] = batch->program_inputs;
    FOR_EACH_BIT64(varying, program->inputs)
    FOR_EACH_BIT (component, program->input_masks[varying])
        lanes->inputs[varying][component] = *input++ + first;
    FOR_EACH_BIT (result, program->outputs)
        for (int channel = 0; channel < 4; channel++)
            lanes->outputs[result][channel] =
                first + (result == RESULT_DEPTH ? batch->program_depths
                                                : batch->floats[result ? result - RESULT_DATA0 : 0][channel]);
    KERNEL(exec_run)(program, lanes);
    for (int block = 0; program->kills && block < batch->count; block++)
        batch->coverage[block] &= ~coverage_of_pixels(
            pixels_of_signs((const vi *)lanes->discarded + block * BLOCK_VECTORS), MAX_SAMPLES);
}

void stage_program(struct fragment_batch *batch, const struct stage *stage)
{
    const struct program *program = batch->state->pixel->program;
    const int count = batch->count, vectors = count * BLOCK_VECTORS;
    const int parts = DIVIDE_UP(count, exec_max_lanes(program) / BLOCK_PIXELS),
              each = DIVIDE_UP(count, parts);
    find_inputs(batch, stage, program);
    const struct queued_block *queued = batch->blocks;
    coverage_bits *coverage = batch->coverage;
    for (int first = 0; first < count; first += each) {
        batch_set_blocks(batch, queued + first, coverage + first, MIN(count - first, each));
        run_part(batch, program, first);
    }
    batch_set_blocks(batch, queued, coverage, count);

    const unsigned colors = program->outputs >> RESULT_DATA0;
    FOR_EACH_BIT (color, colors | 1) {
        FOR_EACH_BIT (channel, ~program->output_masks[colors ? RESULT_DATA0 + color : RESULT_COLOR] & 15)
            fill(batch->floats[color][channel], vectors, 0);
        if (!batch->variant->key.float_colors)
            stage_pack_floats(batch, &(struct stage){.out = color, .in = {color}});
    }
    const struct depth_range range = batch->state->depth_range;
    for (int i = 0; program->output_masks[RESULT_DEPTH] & 4 &&
                    !key_draws_pixels(&batch->variant->key, PIPE_PIXELS_STENCIL) && i < vectors;
         i++)
        batch->replaced[i] = depth_words(range, batch->program_depths[i] * depth_scale(range.is_float));
}
