/* The stage that runs a fragment program. */
#include "raster/fragment/depth.h"
#include "raster/fragment/stages.h"

#include <math.h>

static void fill(vf *out, int vectors, float value)
{
    for (int i = 0; i < vectors; i++)
        out[i] = vf_splat(value);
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
        FOR_EACH_BIT (component, program->code->read_masks[varying]) {
            if (!in_register)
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
    lanes->sample = batch_run_request;
    lanes->user = batch;
    vf(*input)[BATCH_VECTORS] = batch->program_inputs;
    FOR_EACH_BIT64(varying, program->inputs)
    FOR_EACH_BIT (component, program->code->read_masks[varying])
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

/* Which NaN an operation gives depends on the engine. */
static void unify_nans(vf *values, int vectors)
{
    for (int i = 0; i < vectors; i++)
        values[i] = vf_select(vi_unordered(values[i], values[i]), vf_splat(NAN), values[i]);
}

static void run_in_floats(struct fragment_batch *batch, const struct stage *stage)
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
        for (int channel = 0; channel < 4 && batch->variant->key.unclamped; channel++)
            unify_nans(batch->floats[color][channel], vectors);
        if (!batch->variant->key.float_colors)
            stage_pack_floats(batch, &(struct stage){.out = color, .in = {color}});
    }
    const struct depth_range range = batch->state->depth_range;
    for (int i = 0; program->output_masks[RESULT_DEPTH] & 4 &&
                    !key_draws_pixels(&batch->variant->key, PIPE_PIXELS_STENCIL) && i < vectors;
         i++)
        batch->replaced[i] = depth_words(range, batch->program_depths[i] * depth_scale(range.is_float));
}

/* Whether a block takes the colour code depends only on its primitive, so a batch may need both. */
void stage_program(struct fragment_batch *batch, const struct stage *stage)
{
    batch->program->constants = batch->state->pixel->constants;
    const uint32_t by_colors = batch_prepare_color_code(batch);
    if (by_colors == UINT32_MAX >> (32 - batch->count)) {
        batch_run_color_code(batch, stage, batch->colors[stage->out]);
        return;
    }
    if (by_colors)
        batch_run_color_code(batch, stage, batch->colors[PROGRAM_SPARE]);
    run_in_floats(batch, stage);
    FOR_EACH_BIT (block, by_colors)
        memcpy(batch->colors[stage->out] + block * BLOCK_VECTORS,
               batch->colors[PROGRAM_SPARE] + block * BLOCK_VECTORS, sizeof(struct colors[BLOCK_VECTORS]));
}
