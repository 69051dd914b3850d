#include "raster/fragment/key.h"

#include "raster/fragment/targets.h"
#include "raster/image/comparison.h"
#include "raster/sampler/sampler.h"

bool shape_is_smooth(const struct pipe_rasterizer *rasterizer, const struct pipe_framebuffer *framebuffer,
                     enum shape shape)
{
    bool wanted = shape == SHAPE_TRIANGLE ? rasterizer->polygon_smooth
                  : shape == SHAPE_LINE
                      ? rasterizer->line_smooth
                      : shape == SHAPE_POINT && rasterizer->point_smooth && !rasterizer->point_sprite;
    return wanted && !(rasterizer->multisample && framebuffer_samples(framebuffer) > 1);
}

static void add_rasterization(struct fragment_key *key, const struct fragment_inputs *inputs)
{
    const struct pipe_rasterizer *rasterizer = inputs->pixel->rasterizer;
    const enum shape shape = key->shape = inputs->shape;
    key->pixels_kind = shape == SHAPE_PIXELS ? inputs->pixels_kind : 0;
    key->samples = framebuffer_samples(inputs->framebuffer);
    key->multisample = key->samples > 1 && rasterizer->multisample;
    key->mirrored = key->multisample && inputs->framebuffer->window;
    key->smooth = shape_is_smooth(rasterizer, inputs->framebuffer, shape);
    key->exact_shape = key->smooth || key->multisample || (shape == SHAPE_POINT && rasterizer->point_sprite);
    key->stipple = shape == SHAPE_TRIANGLE ? rasterizer->polygon_stipple
                                           : shape == SHAPE_LINE && rasterizer->line_stipple;
}

static void add_tests(struct fragment_key *key, const struct fragment_inputs *inputs)
{
    const struct pipe_depth_stencil *state = inputs->pixel->depth_stencil;
    key->depth_test = state->depth_test && inputs->framebuffer->depth.image;
    key->depth_write = key->depth_test && state->depth_write;
    key->depth_func = key->depth_test ? state->depth_func : PIPE_ALWAYS;
    key->stencil_test = state->stencil_test && inputs->framebuffer->stencil.image;
    key->counts_samples = inputs->pixel->query;
    for (int side = 0; key->stencil_test && side < 2; side++) {
        const struct pipe_stencil_face *face = &state->stencil[side];
        key->stencil[side] =
            (struct stencil_key){face->func,      face->fail,       face->depth_fail, face->pass,
                                 face->reference, face->value_mask, face->write_mask};
    }
}

static void add_combiners(struct fragment_key *key, const struct pipe_pixel_state *pixel)
{
    FOR_EACH_BIT (unit, texcoord_units(pixel->varyings)) {
        const struct pipe_texture *texture = pixel->textures[unit];
        key->textures |= (texture != NULL) << unit;
        key->opaque_textures |= (texture && sampler_is_opaque(&texture->desc)) << unit;
    }
    key->combiner_count = pixel->combiners->count;
    for (int k = 0; k < key->combiner_count; k++) {
        const struct pipe_combiner *combiner = &pixel->combiners->stages[k];
        key->combiners[k] = (struct combiner_key){combiner->rgb, combiner->alpha};
        key->opaque_constants |= (combiner->constant[3] >= 1) << k;
    }
    key->color_sum = pixel->color_sum;
}

static void add_shading(struct fragment_key *key, const struct fragment_inputs *inputs)
{
    const struct pipe_pixel_state *pixel = inputs->pixel;
    const struct vertex_layout *layout = inputs->layout;
    const bool flat = pixel->rasterizer->flat || key->shape >= SHAPE_POINT,
               from_vertices = !key_draws_pixels(key, PIPE_PIXELS_COLOR);
    key->shades = true;
    key->smooth_colors[0] = !flat && layout->offsets[VARYING_COLOR][0] && !layout->one_color;
    key->smooth_colors[1] = !flat && layout->offsets[VARYING_SECONDARY][0];
    key->white = from_vertices && layout->white;
    key->opaque = from_vertices && layout->opaque;
    key->black_fog = key->fog = pixel->fragment->fog != PIPE_FOG_OFF;
    for (int channel = 0; channel < 3; channel++)
        key->black_fog = key->black_fog && !color_from_float(pixel->fragment->fog_color[channel]);

    const struct program *program = pixel->program;
    if (!program)
        return add_combiners(key, pixel);
    key->program = true;
    key->discards = program->kills;
    key->writes_depth = program->output_masks[RESULT_DEPTH] & 4;
    key->float_colors = pixel->float_colors;
    key->unclamped = pixel->fragment->unclamped;
    key->program_colors = key->float_colors ? 0 : program->inputs >> VARYING_COLOR & 3;
}

static struct blend_func_key blend_func_key(const struct pipe_blend *blend, struct pipe_blend_func func)
{
    return blend->enabled ? (struct blend_func_key){func.equation, func.source, func.destination}
                          : (struct blend_func_key){PIPE_ADD, PIPE_FACTOR_ONE, PIPE_FACTOR_ZERO};
}

static void add_operations(struct fragment_key *key, const struct fragment_inputs *inputs)
{
    const struct pipe_fragment *fragment = inputs->pixel->fragment;
    const struct pipe_blend *blend = inputs->pixel->blend;
    key->alpha_func = fragment->alpha_func;
    key->opaque_passes = compare(comparison_of(fragment->alpha_func), vi_splat(255),
                                 vi_splat(byte_from_float(fragment->alpha_reference)))[0];
    key->alpha_to_coverage = key->multisample && blend->alpha_to_coverage;
    key->alpha_to_one = key->multisample && blend->alpha_to_one && key->shades;
    key->sample_coverage = key->multisample && blend->coverage_enabled;
    key->logic = blend->logic;
    key->blend = blend->enabled;
    key->color_mask = blend->color_mask;
    key->rgb = blend_func_key(blend, blend->rgb);
    key->alpha = blend_func_key(blend, blend->alpha);
}

/* A target that a program gives no colour is left alone. But the front and the back of a window may be one
 * draw buffer, so there it gets the first colour. */
static void add_targets(struct fragment_key *key, const struct fragment_inputs *inputs)
{
    const struct pipe_framebuffer *framebuffer = inputs->framebuffer;
    const unsigned outputs = key->program ? inputs->pixel->program->outputs >> RESULT_DATA0 : 0;
    for (int target = 0; key->color_mask && target < framebuffer->color_count; target++) {
        const struct pipe_image *image = framebuffer->color[target].image;
        const bool has_own = outputs >> target & 1;
        if (!image || (outputs && !has_own && !(framebuffer->window && outputs & 1)))
            continue;
        key->color_targets |= 1U << target;
        key->formats[target] = image->desc.format;
        key->outputs[target] = has_own ? target : 0;
    }
    key->srgb = framebuffer->srgb & key->color_targets;
}

void fragment_key_init(struct fragment_key *key, const struct fragment_inputs *inputs)
{
    memset(key, 0, offsetof(struct fragment_key, combiners));
    add_rasterization(key, inputs);
    add_tests(key, inputs);
    if (inputs->pixel->shades)
        add_shading(key, inputs);
    add_operations(key, inputs);
    add_targets(key, inputs);
}
