/* The stage that runs a fragment program. */
#include "raster/fragment/depth.h"
#include "raster/fragment/stages.h"
#include "raster/sampler/lod.h"

#include <math.h>

/* The program takes a batch in parts. Most inputs are planes or colours, which become floats just before each
 * part, so that they stay in the nearest cache. The others are found for the whole batch. */
struct inputs {
    int plane_count, color_count, other_count;
    struct plane_input planes[VARYING_SLOTS * 4];
    struct color_input {
        const struct colors *colors;
        float *channels[4];
    } colors[2];
    struct other_input {
        const void **port;
        float *values;
    } others[VARYING_SLOTS * 4];
};

static void find_inputs(struct fragment_batch *batch, const struct stage *stage, struct inputs *inputs)
{
    /* The padding spreads the arrays over the cache's sets. */
    enum { PART_VECTORS = EXEC_MAX_LANES / LANES + EXEC_ALIGNMENT / VECTOR_BYTES };
    const struct program *program = batch->state->pixel->program;
    vf *next = batch->program_inputs;
    inputs->plane_count = inputs->color_count = inputs->other_count = 0;
    FOR_EACH_BIT (varying, program->inputs) {
        struct color_input *color = NULL;
        if ((varying == VARYING_COLOR || varying == VARYING_SECONDARY) && !batch->variant->key.float_colors) {
            color = &inputs->colors[inputs->color_count++];
            *color = (struct color_input){.colors = batch->colors[stage->in[varying - VARYING_COLOR]]};
        }
        FOR_EACH_BIT (component, program->code->read_masks[varying]) {
            const void **port = &batch->program->inputs[varying][component];
            const struct varying_plane *planes =
                color ? NULL : batch_find_planes(batch, (int)varying, (int)component);
            *port = next;
            if (color) {
                color->channels[component] = (float *)next;
            } else if (planes) {
                inputs->planes[inputs->plane_count++] = (struct plane_input){planes, next};
            } else {
                inputs->others[inputs->other_count++] = (struct other_input){port, (float *)next};
                batch_interpolate(batch, (int)varying, (int)component, next);
            }
            next += color || planes ? PART_VECTORS : BATCH_VECTORS;
        }
    }
}

/* The batch has been narrowed to the blocks from `first_block` on. */
static void load_part(struct fragment_batch *batch, const struct inputs *inputs, int first_block)
{
    if (batch->compaction.lanes)
        batch_interpolate_compacted(batch, inputs->planes, inputs->plane_count);
    else
        batch_interpolate_planes(batch, inputs->planes, inputs->plane_count);
    for (int i = 0; i < inputs->color_count; i++)
        colors_to_floats(batch_program_colors(batch, inputs->colors[i].colors + first_block * BLOCK_VECTORS),
                         batch_program_lanes(batch) / LANES, inputs->colors[i].channels);
    for (int i = 0; i < inputs->other_count; i++) {
        float *values = inputs->others[i].values + first_block * BLOCK_PIXELS;
        *inputs->others[i].port = values;
        compaction_gather(&batch->compaction, values, values);
    }
}

/* The results go to the float registers, from vector `first` on. */
static void run_part(struct fragment_batch *batch, int first)
{
    const struct program *program = batch->state->pixel->program;
    struct exec_batch *lanes = batch->program;
    lanes->lanes = batch_program_lanes(batch);
    lanes->sample = batch_run_request;
    lanes->user = batch;
    FOR_EACH_BIT (result, program->outputs)
        for (int channel = 0; channel < 4; channel++)
            lanes->outputs[result][channel] =
                first + (result == RESULT_DEPTH ? batch->program_depths
                                                : batch->floats[result ? result - RESULT_DATA0 : 0][channel]);
    KERNEL(exec_run)(program, lanes);
    if (program->kills && batch->compaction.lanes)
        compaction_discard(&batch->compaction, lanes->discarded, batch->coverage);
    for (int block = 0; program->kills && !batch->compaction.lanes && block < batch->count; block++)
        batch->coverage[block] &= ~coverage_of_pixels(
            pixels_of_signs((const vi *)lanes->discarded + block * BLOCK_VECTORS), MAX_SAMPLES);
}

static void clear_unwritten(struct fragment_batch *batch, unsigned color, int vectors)
{
    const struct program *program = batch->state->pixel->program;
    const unsigned result = program->outputs >> RESULT_DATA0 ? RESULT_DATA0 + color : RESULT_COLOR;
    FOR_EACH_BIT (channel, ~program->output_masks[result] & 15)
        memset(batch->floats[color][channel], 0, vectors * sizeof(vf));
}

/* Which NaN an operation gives depends on the engine. */
static void unify_nans(vf (*channels)[CHANNEL_VECTORS], int vectors)
{
    vi any = {0};
    for (int i = 0; i < vectors; i++)
        any |= vi_unordered(channels[0][i], channels[1][i]) | vi_unordered(channels[2][i], channels[3][i]);
    for (int channel = 0; channel < 4 && vi_signs(any); channel++)
        for (vf *value = channels[channel]; value < channels[channel] + vectors; value++)
            *value = vf_select(vi_unordered(*value, *value), vf_splat(NAN), *value);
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

static void run_blocks(struct fragment_batch *batch, const struct inputs *inputs)
{
    const struct program *program = batch->state->pixel->program;
    const int count = batch->count, vectors = count * BLOCK_VECTORS;
    const int parts = DIVIDE_UP(count, exec_max_lanes(program) / BLOCK_PIXELS),
              each = DIVIDE_UP(count, parts);
    const struct queued_block *queued = batch->blocks;
    coverage_bits *coverage = batch->coverage, whole[BATCH_BLOCKS];
    coverage_bits *shaded = needs_whole_blocks(batch) ? memset(whole, 0xff, sizeof whole) : coverage;
    for (int first = 0; first < count; first += each) {
        batch_set_blocks(batch, queued + first, shaded + first, MIN(count - first, each));
        load_part(batch, inputs, first);
        run_part(batch, first * BLOCK_VECTORS);
    }
    for (int block = 0; shaded != coverage && block < count; block++)
        coverage[block] &= shaded[block];
    batch_set_blocks(batch, queued, coverage, count);

    FOR_EACH_BIT (color, program->outputs >> RESULT_DATA0 | 1) {
        clear_unwritten(batch, color, vectors);
        if (batch->variant->key.unclamped)
            unify_nans(batch->floats[color], vectors);
        if (!batch->variant->key.float_colors)
            batch_pack_floats(batch, (int)color, vectors, batch->colors[color]);
    }
    const struct depth_range range = batch->state->depth_range;
    for (int i = 0; program->output_masks[RESULT_DEPTH] & 4 &&
                    !key_draws_pixels(&batch->variant->key, PIPE_PIXELS_STENCIL) && i < vectors;
         i++)
        batch->replaced[i] = depth_words(range, batch->program_depths[i] * depth_scale(range.is_float));
}

static void run_compacted(struct fragment_batch *batch, const struct inputs *inputs, const uint16_t *live)
{
    struct compaction *compaction = &batch->compaction;
    const struct queued_block *queued = batch->blocks;
    coverage_bits *coverage = batch->coverage;
    const int count = batch->count, max_lanes = exec_max_lanes(batch->state->pixel->program);
    for (int first = 0; first < count; first += batch->count) {
        batch_set_blocks(batch, queued + first, coverage + first,
                         compaction_plan(compaction, live + first, count - first, max_lanes));
        if (!compaction->lanes)
            continue;
        load_part(batch, inputs, first);
        run_part(batch, 0);
        clear_unwritten(batch, 0, compaction->lanes / LANES);
        batch_pack_floats(batch, 0, compaction->lanes / LANES, batch->leftover);
        compaction_scatter_colors(compaction, batch->leftover, batch->colors[0] + first * BLOCK_VECTORS);
    }
    compaction->lanes = 0;
    batch_set_blocks(batch, queued, coverage, count);
}

/* The blocks that `skipped` has bits for need no result. */
static void run_in_floats(struct fragment_batch *batch, const struct stage *stage, uint32_t skipped)
{
    struct inputs inputs;
    uint16_t live[BATCH_BLOCKS];
    find_inputs(batch, stage, &inputs);
    if (compaction_pays(batch, skipped, live))
        run_compacted(batch, &inputs, live);
    else
        run_blocks(batch, &inputs);
}

/* Whether a block takes the colour code does not depend on the others, so a batch may need both. */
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
    run_in_floats(batch, stage, by_colors);
    FOR_EACH_BIT (block, by_colors)
        memcpy(batch->colors[stage->out] + block * BLOCK_VECTORS,
               batch->colors[PROGRAM_SPARE] + block * BLOCK_VECTORS, sizeof(struct colors[BLOCK_VECTORS]));
}
