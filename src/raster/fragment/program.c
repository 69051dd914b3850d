/* The stage that runs a fragment program. */
#include "raster/fragment/depth.h"
#include "raster/fragment/stages.h"
#include "raster/sampler/blocks.h"

enum { PROGRAM_BLOCKS = PROGRAM_MAX_LANES / BLOCK_PIXELS };

struct run {
    struct program_batch lanes;
    struct fragment_batch *batch;
    const struct program *program;
};

static void fill(vf *out, int vectors, float value)
{
    for (int i = 0; i < vectors; i++)
        out[i] = vf_splat(value);
}

static bool is_input(const struct fragment_batch *batch, const float *values)
{
    return !values || (uintptr_t)values - (uintptr_t)batch->program_inputs < sizeof batch->program_inputs;
}

/* Returns the texture coordinates that the sample takes just as they are, or 0. */
static int find_sampled_varying(const struct run *run, const struct program_sample *sample)
{
    int axes = sample->coords[2] ? 3 : 2;
    FOR_EACH_BIT (varying, sample->bias ? 0 : run->program->inputs & -(1U << VARYING_TEXCOORD0)) {
        int same = 0;
        while (same < axes && run->program->input_masks[varying] >> same & 1 &&
               sample->coords[same] == run->lanes.inputs[varying][same])
            same++;
        if (same == axes)
            return (int)varying;
    }
    return 0;
}

/* Most of the time these need not be found for each pixel. */
static uint32_t only_sampled(const struct program *program)
{
    return program->inputs & ~program->computed_inputs & -(1U << VARYING_TEXCOORD0);
}

static void find_sampled_inputs(const struct run *run, const struct program_sample *sample)
{
    FOR_EACH_BIT (varying, only_sampled(run->program))
        FOR_EACH_BIT (component, run->program->input_masks[varying]) {
            const float *input = run->lanes.inputs[varying][component];
            if (input == sample->coords[0] || input == sample->coords[1] || input == sample->coords[2] ||
                input == sample->bias)
                batch_interpolate(run->batch, (int)varying, (int)component, (vf *)input);
        }
}

static void sample(struct program_batch *lanes, const struct program_sample *sample)
{
    const struct run *run = CONTAINER_OF(lanes, struct run, lanes);
    struct fragment_batch *batch = run->batch;
    const struct pipe_texture *texture = batch->state->pixel->textures[sample->unit];
    int vectors = lanes->lanes / LANES;
    bool depth = texture && !image_is_color(image_of(texture->desc.images[0][0]));
    int varying = texture && sampler_takes_blocks(&texture->desc) ? find_sampled_varying(run, sample) : 0;
    if (varying) {
        batch_sample_varying(batch, sample->unit, varying, batch->colors[0]);
    } else if (texture) {
        find_sampled_inputs(run, sample);
        sampler_run(
            &batch->sampler,
            &(struct sampling){
                .scratch = batch->scratch,
                .texture = &texture->desc,
                .unit = sample->unit,
                .blocks = lanes->lanes / BLOCK_PIXELS,
                .coverage = batch->coverage,
                .coords = {(const vf *)sample->coords[0], (const vf *)sample->coords[1],
                           (const vf *)sample->coords[2]},
                .bias = (const vf *)sample->bias,
                .computed = !is_input(batch, sample->coords[0]) || !is_input(batch, sample->coords[1]),
                .feeds_program = true,
                .colors = depth ? NULL : batch->colors[0],
            });
    }
    if (texture && !depth) {
        colors_to_floats(batch->colors[0], vectors, sample->result);
        return;
    }
    for (int channel = 0; channel < 4; channel++) {
        vf *out = (vf *)sample->result[channel];
        if (!out)
            continue;
        if (!texture)
            fill(out, vectors, channel == 3);
        else if (texture->desc.sampler.depth_swizzle[channel] == PIPE_RED)
            memcpy(out, batch->sampler.depths, vectors * sizeof *out);
        else
            fill(out, vectors, texture->desc.sampler.depth_swizzle[channel] == PIPE_ONE);
    }
}

static void find_inputs(struct fragment_batch *batch, const struct stage *stage,
                        const struct program *program)
{
    vf(*input)[BATCH_VECTORS] = batch->program_inputs;
    FOR_EACH_BIT (varying, program->inputs) {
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
    const int blocks = batch->count;
    struct run run;
    int first = first_block * BLOCK_VECTORS;
    run.batch = batch;
    run.lanes.lanes = blocks * BLOCK_PIXELS;
    run.lanes.constants = batch->state->pixel->constants;
    run.program = program;
    vi alive[PROGRAM_BLOCKS * BLOCK_VECTORS];
    if (program->kills)
        memset(alive, 0xff, sizeof alive);
    run.lanes.coverage = (int32_t *)alive;
    run.lanes.sample = sample;
    run.lanes.scratch = batch->program_scratch;
    vf(*input)[BATCH_VECTORS] = batch->program_inputs;
    FOR_EACH_BIT (varying, program->inputs)
        FOR_EACH_BIT (component, program->input_masks[varying])
            run.lanes.inputs[varying][component] = (const float *)(*input++ + first);
    for (int channel = 0; channel < 4; channel++)
        run.lanes.outputs[RESULT_COLOR][channel] = run.lanes.outputs[RESULT_DEPTH][channel] =
            (float *)(batch->floats[0][channel] + first);
    run.lanes.outputs[RESULT_DEPTH][2] = (float *)(batch->program_depths + first);
    KERNEL(program_run)(program, &run.lanes);
    for (int block = 0; program->kills && block < blocks; block++)
        coverage_keep(&batch->coverage[block], alive + block * BLOCK_VECTORS);
}

void stage_program(struct fragment_batch *batch, const struct stage *stage)
{
    const struct program *program = batch->state->pixel->program;
    int vectors = batch->count * BLOCK_VECTORS, parts = DIVIDE_UP(batch->count, PROGRAM_BLOCKS),
        each = DIVIDE_UP(batch->count, parts);
    find_inputs(batch, stage, program);
    const struct queued_block *queued = batch->blocks;
    coverage_bits *coverage = batch->coverage;
    const int count = batch->count;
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
