/* Runs a vertex program. */
#include "exec/batch.h"
#include "raster/fragment/program_request.h"
#include "raster/geometry/geometry.h"
#include "raster/sampler/request.h"

static const float *full_column(struct geometry *geometry, struct column column)
{
    if (column.mask)
        return column.values;
    vf value = column_at(column, 0);
    float *values = new_column(geometry, &column);
    for (ptrdiff_t i = 0; i < geometry->count; i += LANES)
        vf_store(values + i, value);
    return values;
}

static void sample(void *user, const struct exec_request *given)
{
    const struct geometry *geometry = user;
    const struct pipe_texture *texture = geometry->vertex_state->textures[given->sample->sampler];
    struct sample_request request = {
        .texture = texture ? &texture->desc : NULL,
        .blocks = geometry->memory.batch->lanes / BLOCK_PIXELS,
        .lod_mode = given->sample->lod == EXEC_LOD_GRADIENTS ? LOD_GRADIENTS : LOD_EXPLICIT,
        .scratch = geometry->memory.scratch,
    };
    request_take_operands(&request, given);
    sampler_sample(geometry->memory.sampler, &request);
}

static void set_columns(struct geometry *geometry, const struct program *program, struct exec_batch *batch)
{
    FOR_EACH_BIT (slot, program->inputs) {
        const struct column *input = geometry_fetch(geometry, slot);
        FOR_EACH_BIT (component, program->input_masks[slot])
            batch->inputs[slot][component] = full_column(geometry, input[component]);
    }
    const uint64_t fixed_uses = (1 << VARYING_CLIP_VERTEX) - 1;
    FOR_EACH_BIT (slot, program->outputs | geometry->pixel_state->varyings | fixed_uses)
        for (int component = 0; component < 4; component++) {
            struct column *output = &geometry->varyings[slot][component];
            *output = default_column(geometry, component);
            if (program->output_masks[slot] >> component & 1)
                batch->outputs[slot][component] = new_column(geometry, output);
        }
}

static void skip_lanes(const struct program *program, struct exec_batch *batch)
{
    FOR_EACH_BIT (slot, program->inputs)
        FOR_EACH_BIT (component, program->input_masks[slot])
            batch->inputs[slot][component] = (const float *)batch->inputs[slot][component] + batch->lanes;
    FOR_EACH_BIT (slot, program->outputs)
        FOR_EACH_BIT (component, program->output_masks[slot])
            batch->outputs[slot][component] = (float *)batch->outputs[slot][component] + batch->lanes;
}

void geometry_run_program(struct geometry *geometry)
{
    const struct program *program = geometry->vertex_state->program;
    struct exec_batch *batch = geometry->memory.batch;
    /* Spare lanes can fault too, so they repeat a real vertex. */
    const int count = geometry->count;
    for (; geometry->count % EXEC_BLOCK_LANES; geometry->count++)
        geometry->indices[geometry->count] = geometry->indices[0];

    set_columns(geometry, program, batch);
    batch->constants = geometry->vertex_state->constants;
    batch->sample = sample;
    batch->user = geometry;
    for (int left = geometry->count; left;) {
        batch->lanes = MIN(left, exec_max_lanes(program));
        KERNEL(exec_run)(program, batch);
        for (int lane = 0; program->kills && lane < batch->lanes; lane += LANES)
            if (vi_signs(vi_load(batch->discarded + lane)))
                geometry->faults |= PIPE_FAULT_STEP_BUDGET;
        left -= batch->lanes;
        if (left)
            skip_lanes(program, batch);
    }
    geometry->count = count;
}
