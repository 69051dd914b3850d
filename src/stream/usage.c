/* Works out what the bound state reads, so that nothing else is copied, computed or interpolated. */
#include "stream/encoder.h"

enum { X = 1, Y = 2, Z = 4, W = 8, XYZW = 15 };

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

/* Fifteen bits are enough for clamped colours that end as 8 linear bits. */
static bool needs_floats(const struct bound_state *bound)
{
    const struct pipe_framebuffer *framebuffer = &bound->framebuffer;
    for (int i = 0; i < framebuffer->color_count; i++)
        if (framebuffer->color[i].image && pipe_format_is_wide(framebuffer->color[i].image->desc.format))
            return true;
    return framebuffer->srgb || bound->fragment.unclamped || bound->rasterizer.unclamped_colors;
}

void usage_find_shading(const struct bound_state *bound, struct pipe_pixel_state *state)
{
    state->shades = shades(bound);
    state->float_colors = state->shades && needs_floats(bound);
    const bool lit_separately =
        bound->lighting.enabled && bound->lighting.separate_specular && !bound->programs[PROGRAM_VERTEX];
    state->color_sum = state->shades && !state->program && (bound->fragment.color_sum || lit_separately);
}

uint32_t usage_find_varyings(const struct bound_state *bound, struct pipe_pixel_state *state)
{
    const uint64_t from_rasterizer =
        1ULL << VARYING_POSITION | 1ULL << VARYING_POINT_COORD | 1ULL << VARYING_FACING;
    const struct program *program = state->program;
    uint8_t *masks = state->varying_masks;
    if (!state->shades)
        return 0;

    uint32_t units = 0;
    if (program) {
        units = program->textures;
        memcpy(masks, program->input_masks, sizeof state->varying_masks);
        state->varyings = program->inputs & ~from_rasterizer;
    } else {
        units = fixed_function_textures(&bound->combiners);
        FOR_EACH_BIT (unit, units)
            masks[VARYING_TEXCOORD0 + unit] = coordinate_mask(bound->textures[PROGRAM_FRAGMENT][unit]);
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
        state->textures[unit] = bound->textures[PROGRAM_FRAGMENT][unit];
    return units;
}

static uint32_t lighting_attribs(const struct pipe_lighting *lighting)
{
    int count = PIPE_MATERIAL_COUNT * (lighting->two_sided ? 2 : 1);
    uint32_t materials = ((1U << count) - 1) << PIPE_ATTRIB_FRONT_MATERIAL;
    return 1 << PIPE_ATTRIB_NORMAL | (materials & ~lighting->color_material) |
           (materials & lighting->color_material ? 1 << PIPE_ATTRIB_COLOR : 0);
}

uint32_t usage_find_attribs(const struct bound_state *bound, uint64_t varyings)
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
    FOR_EACH_BIT (unit, texcoord_units(varyings)) {
        attribs |= 1U << (PIPE_ATTRIB_TEXCOORD0 + unit);
        for (int axis = 0; axis < 4; axis++)
            if (bound->texgen[unit].modes[axis] >= PIPE_TEXGEN_SPHERE)
                attribs |= 1 << PIPE_ATTRIB_NORMAL;
    }
    return attribs;
}
