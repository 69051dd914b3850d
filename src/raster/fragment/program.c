/* The stage that runs a fragment program. */
#include "raster/fragment/depth.h"
#include "raster/fragment/stages.h"
#include "raster/sampler/lod.h"

#include <math.h>

static void fill(vf *out, int vectors, float value)
{
    for (int i = 0; i < vectors; i++)
        out[i] = vf_splat(value);
}

/* The program takes a batch in parts. Most inputs are planes, which are interpolated just before each part,
 * so that they stay in the nearest cache. The others are found for the whole batch. */
struct inputs {
    int plane_count, other_count;
    struct plane_input planes[VARYING_SLOTS * 4];
    const void **others[VARYING_SLOTS * 4];
};

static void find_inputs(struct fragment_batch *batch, const struct stage *stage, struct inputs *inputs)
{
    /* The padding spreads the arrays over the cache's sets. */
    enum { PART_VECTORS = EXEC_MAX_LANES / LANES + EXEC_ALIGNMENT / VECTOR_BYTES };
    const struct program *program = batch->state->pixel->program;
    vf *next = batch->program_inputs;
    inputs->plane_count = inputs->other_count = 0;
    FOR_EACH_BIT (varying, program->inputs) {
        const bool in_register =
            (varying == VARYING_COLOR || varying == VARYING_SECONDARY) && !batch->variant->key.float_colors;
        float *channels[4] = {0};
        FOR_EACH_BIT (component, program->code->read_masks[varying]) {
            const struct varying_plane *planes =
                in_register ? NULL : batch_find_planes(batch, (int)varying, (int)component);
            batch->program->inputs[varying][component] = channels[component] = (float *)next;
            if (planes)
                inputs->planes[inputs->plane_count++] = (struct plane_input){planes, next};
            else
                inputs->others[inputs->other_count++] = &batch->program->inputs[varying][component];
            if (!planes && !in_register)
                batch_interpolate(batch, (int)varying, (int)component, next);
            next += planes ? PART_VECTORS : BATCH_VECTORS;
        }
        if (in_register)
            colors_to_floats(batch->colors[stage->in[varying - VARYING_COLOR]], batch->count * BLOCK_VECTORS,
                             channels);
    }
}

/* The batch has been narrowed to the blocks from `first_block` on. */
static void run_part(struct fragment_batch *batch, const struct inputs *inputs, int first_block)
{
    const struct program *program = batch->state->pixel->program;
    struct exec_batch *lanes = batch->program;
    const int first = first_block * BLOCK_VECTORS;
    lanes->lanes = batch->count * BLOCK_PIXELS;
    lanes->sample = batch_run_request;
    lanes->user = batch;
    batch_interpolate_planes(batch, inputs->planes, inputs->plane_count);
    FOR_EACH_BIT (result, program->outputs)
        for (int channel = 0; channel < 4; channel++)
            lanes->outputs[result][channel] =
                first + (result == RESULT_DEPTH ? batch->program_depths
                                                : batch->floats[result ? result - RESULT_DATA0 : 0][channel]);
    KERNEL(exec_run)(program, lanes);
    for (int i = 0; i < inputs->other_count; i++)
        *inputs->others[i] = (const float *)*inputs->others[i] + lanes->lanes;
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

/* Anisotropic filtering takes its slopes from all four quads of a block. If its coordinates come from another
 * sample, that must not skip the quads that are not covered. */
static bool needs_whole_blocks(const struct fragment_batch *batch)
{
    const struct program *program = batch->state->pixel->program;
    FOR_EACH_BIT (unit, program->textures) {
        const struct pipe_texture *texture = batch->state->pixel->textures[unit];
        if (texture && sampler_is_anisotropic(&texture->desc))
            return true;
    }
    return false;
}

static void run_in_floats(struct fragment_batch *batch, const struct stage *stage)
{
    const struct program *program = batch->state->pixel->program;
    const int count = batch->count, vectors = count * BLOCK_VECTORS;
    const int parts = DIVIDE_UP(count, exec_max_lanes(program) / BLOCK_PIXELS),
              each = DIVIDE_UP(count, parts);
    struct inputs inputs;
    find_inputs(batch, stage, &inputs);
    const struct queued_block *queued = batch->blocks;
    coverage_bits *coverage = batch->coverage, whole[BATCH_BLOCKS];
    coverage_bits *shaded = needs_whole_blocks(batch) ? memset(whole, 0xff, sizeof whole) : coverage;
    for (int first = 0; first < count; first += each) {
        batch_set_blocks(batch, queued + first, shaded + first, MIN(count - first, each));
        run_part(batch, &inputs, first);
    }
    for (int block = 0; shaded != coverage && block < count; block++)
        coverage[block] &= shaded[block];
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
