/* Gives a fragment program's colour code its sources. */
#include "raster/fragment/color_code.h"
#include "raster/fragment/stages.h"

_Static_assert(PROGRAM_FIRST_SOURCE + COLOR_MAX_SOURCES <= COLOR_REGISTERS, "each source has a register");

uint32_t batch_prepare_color_code(struct fragment_batch *batch)
{
    const struct pipe_pixel_state *pixel = batch->state->pixel;
    const struct color_code code = pixel->program->code->colors;
    if (!code.count || batch->variant->key.float_colors)
        return 0;
    FOR_EACH_BIT (unit, pixel->program->textures)
        if (!pixel->textures[unit] || !sampler_fits_colors(&pixel->textures[unit]->desc))
            return 0;
    if (!color_machine_load(batch->color_machine, pixel->program, batch->program))
        return 0;
    uint32_t blocks = UINT32_MAX >> (32 - batch->count);
    for (int i = 0, next = PROGRAM_FIRST_SOURCE; i < code.count && blocks; i++) {
        if (code.nodes[i].kind == COLOR_VARYINGS)
            blocks &= batch_interpolate_color(batch, &code.nodes[i], batch->colors[next]);
        if (code.nodes[i].kind == COLOR_VARYINGS || code.nodes[i].kind == COLOR_TEXEL)
            batch->color_machine->sources[i] = batch->colors[next++];
    }
    return blocks;
}

void batch_run_color_code(struct fragment_batch *batch, const struct stage *stage, struct colors *out)
{
    const struct program *program = batch->state->pixel->program;
    const struct color_code code = program->code->colors;
    const void **sources = batch->color_machine->sources;
    if (code.count == 1 && code.nodes[0].kind == COLOR_TEXEL) {
        batch_sample_affine(batch, program->code->samples, out);
        return;
    }
    for (int i = 0; i < code.count; i++) {
        const struct color_node *node = &code.nodes[i];
        if (node->kind == COLOR_VERTEX)
            sources[i] = batch->colors[stage->in[node->values[0] - VARYING_COLOR]];
        if (node->kind == COLOR_TEXEL)
            batch_sample_affine(batch, &program->code->samples[node->values[0]], (struct colors *)sources[i]);
    }
    color_machine_run(batch->color_machine, program, batch->count * BLOCK_PIXELS, out);
}
