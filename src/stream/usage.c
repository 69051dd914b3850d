/* Works out what the bound state reads, so that nothing else is copied, computed or interpolated. */
#include "stream/encoder.h"

enum { X = 1, Y = 2, Z = 4, W = 8, XYZW = 15 };

static uint32_t func_textures(const struct pipe_combine_func *func)
{
    uint32_t units = 0;
    for (int i = 0; i < pipe_operand_count(func->op); i++)
        if (func->operands[i].source < PIPE_SOURCE_PRIMARY)
            units |= 1U << func->operands[i].source;
    return units;
}

static uint8_t coordinate_mask(const struct pipe_texture *texture)
{
    static const uint8_t masks[] = {
        [PIPE_TEXTURE_1D] = X | W,       [PIPE_TEXTURE_2D] = X | Y | W,   [PIPE_TEXTURE_3D] = XYZW,
        [PIPE_TEXTURE_CUBE] = X | Y | Z, [PIPE_TEXTURE_RECT] = X | Y | W,
    };
    if (!texture)
        return 0;
    return masks[texture->desc.target] | (texture->desc.sampler.compare ? Z : 0);
}

static bool shades(const struct bound_state *bound)
{
    const struct program *program = bound->programs[PROGRAM_FRAGMENT];
    return (bound->framebuffer.color_count && bound->blend.color_mask) ||
           bound->fragment.alpha_func != PIPE_ALWAYS || bound->blend.alpha_to_coverage ||
           (program && (program->kills || program->outputs & 1 << RESULT_DEPTH));
}

uint32_t usage_find_varyings(const struct bound_state *bound, struct pipe_pixel_state *state)
{
    const struct program *program = bound->programs[PROGRAM_FRAGMENT];
    uint8_t *masks = state->varying_masks;
    state->shades = shades(bound);
    if (!state->shades)
        return 0;

    uint32_t units = 0;
    if (program) {
        units = program->textures;
        memcpy(masks, program->input_masks, sizeof state->varying_masks);
        masks[VARYING_POSITION] = 0;
        state->varyings = program->inputs & ~(1U << VARYING_POSITION);
    } else {
        for (const struct pipe_combiner *stage = bound->combiners.stages;
             stage < bound->combiners.stages + bound->combiners.count; stage++)
            units |= func_textures(&stage->rgb) |
                     (stage->rgb.op == PIPE_COMBINE_DOT3_RGBA ? 0 : func_textures(&stage->alpha));
        FOR_EACH_BIT (unit, units)
            masks[VARYING_TEXCOORD0 + unit] = coordinate_mask(bound->textures[unit]);
        state->color_sum =
            bound->fragment.color_sum || (bound->lighting.enabled && bound->lighting.separate_specular &&
                                          !bound->programs[PROGRAM_VERTEX]);
        masks[VARYING_COLOR] = XYZW;
        masks[VARYING_SECONDARY] = state->color_sum ? X | Y | Z : 0;
        state->varyings =
            units << VARYING_TEXCOORD0 | 1 << VARYING_COLOR | state->color_sum << VARYING_SECONDARY;
    }
    if (bound->fragment.fog != PIPE_FOG_OFF) {
        masks[VARYING_FOG] |= X;
        state->varyings |= 1 << VARYING_FOG;
    }
    FOR_EACH_BIT (unit, units)
        state->textures[unit] = bound->textures[unit];
    return units;
}

static uint32_t lighting_attribs(const struct pipe_lighting *lighting)
{
    int count = PIPE_MATERIAL_COUNT * (lighting->two_sided ? 2 : 1);
    uint32_t materials = ((1U << count) - 1) << PIPE_ATTRIB_FRONT_MATERIAL;
    return 1 << PIPE_ATTRIB_NORMAL | (materials & ~lighting->color_material) |
           (materials & lighting->color_material ? 1 << PIPE_ATTRIB_COLOR : 0);
}

uint32_t usage_find_attribs(const struct bound_state *bound, uint32_t varyings)
{
    uint32_t attribs = 1 << PIPE_ATTRIB_POSITION;
    if (bound->rasterizer.fill[PIPE_FRONT] != PIPE_FILL_SOLID ||
        bound->rasterizer.fill[PIPE_BACK] != PIPE_FILL_SOLID)
        attribs |= 1 << PIPE_ATTRIB_EDGE_FLAG;
    if (bound->programs[PROGRAM_VERTEX])
        return attribs | bound->programs[PROGRAM_VERTEX]->inputs;

    bool color = varyings & 1 << VARYING_COLOR, secondary = varyings & 1 << VARYING_SECONDARY;
    if (bound->lighting.enabled && (color || secondary))
        attribs |= lighting_attribs(&bound->lighting);
    else
        attribs |= color << PIPE_ATTRIB_COLOR | secondary << PIPE_ATTRIB_SECONDARY;
    if (varyings & 1 << VARYING_FOG && bound->fragment.fog_coordinate)
        attribs |= 1 << PIPE_ATTRIB_FOG;
    FOR_EACH_BIT (unit, varyings >> VARYING_TEXCOORD0) {
        attribs |= 1U << (PIPE_ATTRIB_TEXCOORD0 + unit);
        for (int axis = 0; axis < 4; axis++)
            if (bound->texgen[unit].modes[axis] >= PIPE_TEXGEN_SPHERE)
                attribs |= 1 << PIPE_ATTRIB_NORMAL;
    }
    return attribs;
}
