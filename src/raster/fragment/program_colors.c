/* Gives a fragment program's colour code its sources. */
#include "raster/fragment/color_code.h"
#include "raster/fragment/stages.h"

_Static_assert(PROGRAM_FIRST_SOURCE + COLOR_MAX_SOURCES <= COLOR_REGISTERS, "each source has a register");

/* Returns false unless the primitive has one colour, from 0 to 1, in the node's varyings. */
static bool find_one_color(const struct fragment_batch *batch, const struct color_node *node, int slot,
                           int16_t color[4])
{
    FOR_EACH_BIT (c, node->channels) {
        const int offset = batch->state->layout.offsets[node->values[c] / 4][node->values[c] % 4];
        const struct varying_plane *plane = &batch->primitives->varyings[offset][slot];
        if (!offset || plane->change.ddx != 0 || plane->change.ddy != 0 || plane->change.constant != 0 ||
            !(plane->first >= 0 && plane->first <= 1))
            return false;
        color[c] = color_from_float(plane->first);
    }
    return true;
}

/* Returns the blocks that it has filled. */
static uint32_t fill_varyings(const struct fragment_batch *batch, const struct color_node *node,
                              struct colors *out)
{
    FOR_EACH_BIT (c, node->channels)
        if (batch_has_sprite_coordinate(batch, node->values[c] / 4))
            return 0;
    uint32_t filled = 0;
    int slot = -1;
    bool found = false;
    struct colors color = {0};
    FOR_EACH_BLOCK (block, batch) {
        if (slot != batch->blocks[block].slot) {
            int16_t channels[4] = {0};
            slot = batch->blocks[block].slot;
            found = find_one_color(batch, node, slot, channels);
            color = colors_repeat(channels);
        }
        filled |= (uint32_t)found << block;
        for (int h = 0; found && h < BLOCK_VECTORS; h++)
            out[block * BLOCK_VECTORS + h] = color;
    }
    return filled;
}

uint32_t batch_prepare_color_code(struct fragment_batch *batch)
{
    const struct pipe_pixel_state *pixel = batch->state->pixel;
    const struct color_code code = pixel->program->code->colors;
    if (!code.count || batch->variant->key.float_colors)
        return 0;
    FOR_EACH_BIT (unit, pixel->program->textures)
        if (!pixel->textures[unit] || !sampler_fits_colors(&pixel->textures[unit]->desc))
            return 0;
    uint32_t blocks = UINT32_MAX >> (32 - batch->count);
    for (int i = 0, next = PROGRAM_FIRST_SOURCE; i < code.count && blocks; i++) {
        if (code.nodes[i].kind == COLOR_VARYINGS)
            blocks &= fill_varyings(batch, &code.nodes[i], batch->colors[next]);
        if (code.nodes[i].kind == COLOR_VARYINGS || code.nodes[i].kind == COLOR_TEXEL)
            batch->color_machine->sources[i] = batch->colors[next++];
    }
    return blocks && color_machine_load(batch->color_machine, pixel->program, batch->program) ? blocks : 0;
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
