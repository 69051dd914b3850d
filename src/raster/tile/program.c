/* The stage that runs a fragment program. */
#include "raster/sampler/blocks.h"
#include "raster/scratch.h"
#include "raster/tile/depth.h"
#include "raster/tile/stages.h"

enum { PROGRAM_BLOCKS = PROGRAM_MAX_LANES / BLOCK_PIXELS, DEPTH_OUTPUT = 4 };

struct run {
    struct program_batch batch;
    struct tile_work *work;
    const struct program *program;
};

static void fill(vf *out, int vectors, float value)
{
    for (int i = 0; i < vectors; i++)
        out[i] = vf_splat(value);
}

static bool is_input(const struct tile_work *work, const float *values)
{
    return !values || (uintptr_t)values - (uintptr_t)work->program_inputs < sizeof work->program_inputs;
}

/* Returns the texture coordinates that the sample takes just as they are, or 0. */
static int find_sampled_varying(const struct run *run, const struct program_sample *sample)
{
    int axes = sample->coords[2] ? 3 : 2;
    FOR_EACH_BIT (varying, sample->bias ? 0 : run->program->inputs & -(1U << VARYING_TEXCOORD0)) {
        int same = 0;
        while (same < axes && run->program->input_masks[varying] >> same & 1 &&
               sample->coords[same] == run->batch.inputs[varying][same])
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
            const float *input = run->batch.inputs[varying][component];
            if (input == sample->coords[0] || input == sample->coords[1] || input == sample->coords[2] ||
                input == sample->bias)
                stage_interpolate(run->work, (int)varying, (int)component, (vf *)input);
        }
}

static void sample(struct program_batch *batch, const struct program_sample *sample)
{
    const struct run *run = CONTAINER_OF(batch, struct run, batch);
    struct tile_work *work = run->work;
    const struct pipe_texture *texture = work->shader->state->textures[sample->unit];
    int vectors = batch->lanes / LANES;
    bool depth = texture && !image_is_color(image_of(texture->desc.images[0][0]));
    int varying = texture && sampler_takes_blocks(&texture->desc) ? find_sampled_varying(run, sample) : 0;
    if (varying) {
        stage_sample_varying(work, sample->unit, varying, work->colors[0]);
    } else if (texture) {
        find_sampled_inputs(run, sample);
        sampler_run(&work->sampler,
                    &(struct sampling){
                        .scratch = CONTAINER_OF(work, struct scratch, tile),
                        .texture = &texture->desc,
                        .unit = sample->unit,
                        .blocks = batch->lanes / BLOCK_PIXELS,
                        .coverage = work->coverage,
                        .coords = {(const vf *)sample->coords[0], (const vf *)sample->coords[1],
                                   (const vf *)sample->coords[2]},
                        .bias = (const vf *)sample->bias,
                        .computed = !is_input(work, sample->coords[0]) || !is_input(work, sample->coords[1]),
                        .feeds_program = true,
                        .colors = depth ? NULL : work->colors[0],
                    });
    }
    if (texture && !depth) {
        colors_to_floats(work->colors[0], vectors, sample->result);
        return;
    }
    for (int channel = 0; channel < 4; channel++) {
        vf *out = (vf *)sample->result[channel];
        if (!out)
            continue;
        if (!texture)
            fill(out, vectors, channel == 3);
        else if (texture->desc.sampler.depth_swizzle[channel] == PIPE_RED)
            memcpy(out, work->sampler.depths, vectors * sizeof *out);
        else
            fill(out, vectors, texture->desc.sampler.depth_swizzle[channel] == PIPE_ONE);
    }
}

static void find_position(const struct tile_work *work, int component, vf *out)
{
    FOR_EACH_BLOCK (block, work) {
        int place = work->queued[block].place;
        vf *values = out + block * BLOCK_VECTORS;
        if (component >= 2)
            plane_over_block(values,
                             (component == 2 ? work->primitives.depth : work->primitives.q) +
                                 work->queued[block].slot,
                             place);
        FOR_EACH_VECTOR (h) {
            if (component == 0)
                values[h] = pixel_x(place) + (work->tile_x * TILE_SIZE + 0.5F);
            else if (component == 1)
                values[h] = pixel_y(place, h) + (work->tile_y * TILE_SIZE + 0.5F);
            else if (component == 2)
                values[h] = vf_clamp(work->shader->shape == SHAPE_PIXELS + PIPE_PIXELS_DEPTH
                                         ? vf_from_int(work->replaced[block * BLOCK_VECTORS + h])
                                         : values[h],
                                     0, PIPE_MAX_DEPTH) /
                            PIPE_MAX_DEPTH;
        }
    }
}

static void find_inputs(struct tile_work *work, const struct stage *stage, const struct program *program)
{
    vf(*input)[BATCH_VECTORS] = work->program_inputs;
    FOR_EACH_BIT (varying, program->inputs) {
        float *channels[4] = {0};
        FOR_EACH_BIT (component, program->input_masks[varying]) {
            if (varying == VARYING_POSITION)
                find_position(work, (int)component, *input);
            else if (varying > VARYING_SECONDARY && !(only_sampled(program) >> varying & 1))
                stage_interpolate(work, (int)varying, (int)component, *input);
            channels[component] = (float *)*input++;
        }
        if (varying == VARYING_COLOR || varying == VARYING_SECONDARY)
            colors_to_floats(work->colors[stage->in[varying - VARYING_COLOR]], work->count * BLOCK_VECTORS,
                             channels);
    }
}

/* The batch is the part. */
static void run_part(struct tile_work *work, const struct program *program, int first_block)
{
    const int blocks = work->count;
    struct run run;
    int first = first_block * BLOCK_VECTORS;
    run.work = work;
    run.batch.lanes = blocks * BLOCK_PIXELS;
    run.batch.constants = work->shader->state->constants;
    run.program = program;
    vi alive[PROGRAM_BLOCKS * BLOCK_VECTORS];
    if (program->kills)
        memset(alive, 0xff, sizeof alive);
    run.batch.coverage = (int32_t *)alive;
    run.batch.sample = sample;
    run.batch.scratch = CONTAINER_OF(work, struct scratch, tile)->program;
    vf(*input)[BATCH_VECTORS] = work->program_inputs;
    FOR_EACH_BIT (varying, program->inputs)
        FOR_EACH_BIT (component, program->input_masks[varying])
            run.batch.inputs[varying][component] = (const float *)(*input++ + first);
    for (int channel = 0; channel < 4; channel++)
        run.batch.outputs[RESULT_COLOR][channel] = run.batch.outputs[RESULT_DEPTH][channel] =
            (float *)(work->program_outputs[channel] + first);
    run.batch.outputs[RESULT_DEPTH][2] = (float *)(work->program_outputs[DEPTH_OUTPUT] + first);
    KERNEL(program_run)(program, &run.batch);
    for (int block = 0; program->kills && block < blocks; block++)
        coverage_keep(&work->coverage[block], alive + block * BLOCK_VECTORS);
}

void stage_program(struct tile_work *work, const struct stage *stage)
{
    const struct program *program = work->shader->state->program;
    int vectors = work->count * BLOCK_VECTORS, parts = DIVIDE_UP(work->count, PROGRAM_BLOCKS),
        each = DIVIDE_UP(work->count, parts);
    find_inputs(work, stage, program);
    const struct queued *queued = work->queued;
    coverage_bits *coverage = work->coverage;
    const int count = work->count;
    for (int first = 0; first < count; first += each) {
        tile_start_batch(work, queued + first, coverage + first, MIN(count - first, each));
        run_part(work, program, first);
    }
    tile_start_batch(work, queued, coverage, count);

    vf(*outputs)[BATCH_VECTORS] = work->program_outputs;
    FOR_EACH_BIT (channel, ~program->output_masks[RESULT_COLOR] & 15)
        fill(outputs[channel], vectors, 0);
    struct colors *colors = work->colors[stage->out];
    for (int i = 0; i < vectors; i++)
        colors[i] =
            colors_from_channels(channels_from_floats(outputs[0][i]), channels_from_floats(outputs[1][i]),
                                 channels_from_floats(outputs[2][i]), channels_from_floats(outputs[3][i]));
    for (int i = 0; program->output_masks[RESULT_DEPTH] & 4 &&
                    work->shader->shape != SHAPE_PIXELS + PIPE_PIXELS_STENCIL && i < vectors;
         i++)
        work->replaced[i] = depth_round(outputs[DEPTH_OUTPUT][i] * PIPE_MAX_DEPTH);
}
