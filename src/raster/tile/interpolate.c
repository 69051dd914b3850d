/* The stages that bring the vertices' values to the fragments. */
#include "raster/scratch.h"
#include "raster/tile/stages.h"

void stage_weights(struct tile_work *restrict work, UNUSED const struct stage *stage)
{
    const struct primitives *primitives = &work->primitives;
    FOR_EACH_BLOCK (block, work) {
        int slot = work->queued[block].slot, place = work->queued[block].place;
        vf q[BLOCK_VECTORS], second[BLOCK_VECTORS], third[BLOCK_VECTORS];
        plane_over_block(q, &primitives->q, slot, place);
        plane_over_block(second, &primitives->weights[0], slot, place);
        plane_over_block(third, &primitives->weights[1], slot, place);
        FOR_EACH_VECTOR (h) {
            vf w = 1 / q[h];
            work->weights[0][block * BLOCK_VECTORS + h] = second[h] * w;
            work->weights[1][block * BLOCK_VECTORS + h] = third[h] * w;
        }
    }
}

/* The words of a block's three vertices. */
struct corners {
    const uint32_t *first, *second, *third;
};

ALWAYS_INLINE struct corners corners_of(const struct tile_work *work, const uint32_t *words, int slot)
{
    const uint32_t(*vertices)[PRIMITIVE_SLOTS] = work->primitives.vertices;
    return (struct corners){words + vertices[0][slot], words + vertices[1][slot], words + vertices[2][slot]};
}

ALWAYS_INLINE void interpolate_block(vf values[BLOCK_VECTORS], const struct tile_work *work, int block,
                                     struct corners corners, int place)
{
    vf first = vf_splat(((const float *)corners.first)[place]);
    vf second = ((const float *)corners.second)[place] - first,
       third = ((const float *)corners.third)[place] - first;
    FOR_EACH_VECTOR (h)
        values[h] = first + (second * work->weights[0][block * BLOCK_VECTORS + h] +
                             third * work->weights[1][block * BLOCK_VECTORS + h]);
}

static bool is_sprite_coordinate(const struct shader *shader, int varying)
{
    const struct pipe_rasterizer *rasterizer = shader->state->rasterizer;
    return shader->shape == SHAPE_POINT && rasterizer->point_sprite && varying >= VARYING_TEXCOORD0 &&
           rasterizer->sprite_coords >> (varying - VARYING_TEXCOORD0) & 1;
}

static void find_sprite_coordinate(const struct tile_work *work, int axis, vf *out)
{
    float half = axis && !work->shader->state->rasterizer->sprite_origin_bottom ? -0.5F : 0.5F;
    FOR_EACH_BLOCK (block, work) {
        int slot = work->queued[block].slot;
        vf offsets[BLOCK_VECTORS];
        plane_over_block(offsets, &work->primitives.shape[1 + axis], slot, work->queued[block].place);
        FOR_EACH_VECTOR (h)
            out[block * BLOCK_VECTORS + h] = offsets[h] * (half / work->primitives.half_length[slot]) + 0.5F;
    }
}

void stage_interpolate(const struct tile_work *restrict work, int varying, int component, vf *restrict out)
{
    int place = work->shader->layout.places[varying][component];
    bool sprite = is_sprite_coordinate(work->shader, varying);
    if (sprite && component < 2) {
        find_sprite_coordinate(work, component, out);
    } else if (sprite || !place) {
        for (int i = 0; i < work->count * BLOCK_VECTORS; i++)
            out[i] = vf_splat(component == 3);
    } else {
        FOR_EACH_BLOCK (block, work)
            interpolate_block(out + block * BLOCK_VECTORS, work, block,
                              corners_of(work, work->words, work->queued[block].slot), place);
    }
}

/* The coordinates are side by side in the vertices, and q is the last. */
ALWAYS_INLINE void interpolate_coordinates(struct tile_work *restrict work, int first_place, int count,
                                           bool projective)
{
    const uint32_t *words = work->words + first_place;
    FOR_EACH_BLOCK (block, work) {
        struct corners corners = corners_of(work, words, work->queued[block].slot);
        vf scale[BLOCK_VECTORS];
        if (projective) {
            interpolate_block(scale, work, block, corners, count);
            FOR_EACH_VECTOR (h)
                scale[h] = 1 / scale[h];
        }
        UNROLLED
        for (int axis = 0; axis < count; axis++) {
            vf values[BLOCK_VECTORS];
            interpolate_block(values, work, block, corners, axis);
            FOR_EACH_VECTOR (h)
                work->coords[axis][block * BLOCK_VECTORS + h] = projective ? values[h] * scale[h] : values[h];
        }
    }
}

static void find_coordinates(struct tile_work *work, int varying)
{
    const uint8_t *places = work->shader->layout.places[varying];
    bool sprite = is_sprite_coordinate(work->shader, varying);
    if (sprite || !places[1]) {
        for (int axis = 0; axis < 3; axis++)
            stage_interpolate(work, varying, axis, work->coords[axis]);
        vf *q = work->program_inputs[0];
        stage_interpolate(work, varying, 3, q);
        for (int i = 0; places[3] && i < work->count * BLOCK_VECTORS; i++) {
            work->coords[0][i] /= q[i];
            work->coords[2][i] /= q[i];
        }
    } else if (places[2]) {
        if (places[3])
            interpolate_coordinates(work, places[0], 3, true);
        else
            interpolate_coordinates(work, places[0], 3, false);
    } else if (places[3]) {
        interpolate_coordinates(work, places[0], 2, true);
    } else {
        interpolate_coordinates(work, places[0], 2, false);
    }
}

void stage_texture(struct tile_work *work, const struct stage *stage)
{
    find_coordinates(work, VARYING_TEXCOORD0 + stage->number);
    sampler_run(&work->sampler, &(struct sampling){
                                    .scratch = CONTAINER_OF(work, struct scratch, tile),
                                    .texture = &work->shader->state->textures[stage->number]->desc,
                                    .blocks = work->count,
                                    .coverage = work->coverage,
                                    .coords = {work->coords[0], work->coords[1], work->coords[2]},
                                    .colors = work->colors[stage->out],
                                });
}

ALWAYS_INLINE struct corners color_corners(const struct tile_work *work, const struct stage *stage, int slot)
{
    const struct vertex_layout *layout = &work->shader->layout;
    return corners_of(
        work, work->words + layout->places[stage->number][0] + work->primitives.back[slot] * layout->back,
        slot);
}

void stage_flat_color(struct tile_work *restrict work, const struct stage *restrict stage)
{
    FOR_EACH_BLOCK (block, work) {
        struct colors color =
            colors_repeat((const int16_t *)color_corners(work, stage, work->queued[block].slot).first);
        FOR_EACH_VECTOR (h)
            work->colors[stage->out][block * BLOCK_VECTORS + h] = color;
    }
}

/* With multisampling a pixel's centre may lie well outside a small triangle, so weights need `headroom` bits.
 */
ALWAYS_INLINE vs weigh_colors(vs first, vs second, vs third, vs second_weight, vs third_weight, int headroom)
{
    vs change = vs_add_saturated(vs_scale(second, second_weight), vs_scale(third, third_weight));
    if (headroom)
        change = vs_min(vs_max(change, vs_splat(-COLOR_ONE >> headroom)), vs_splat(COLOR_ONE >> headroom))
                 << headroom;
    return vs_max(vs_add_saturated(first, change), vs_splat(0));
}

ALWAYS_INLINE void smooth_color(struct tile_work *restrict work, const struct stage *restrict stage,
                                int headroom)
{
    const float one = (float)(32768 >> headroom);
    FOR_EACH_BLOCK (block, work) {
        struct corners corners = color_corners(work, stage, work->queued[block].slot);
        vs first = vs_repeat_four(corners.first), second = vs_repeat_four(corners.second) - first,
           third = vs_repeat_four(corners.third) - first;
        FOR_EACH_VECTOR (h) {
            int i = block * BLOCK_VECTORS + h;
            vi weights =
                vi_pack_to_shorts(vi_round(work->weights[0][i] * one), vi_round(work->weights[1][i] * one));
            work->colors[stage->out][i] =
                (struct colors){weigh_colors(first, second, third, vs_spread(weights, 0, 1),
                                             vs_spread(weights, 4, 5), headroom),
                                weigh_colors(first, second, third, vs_spread(weights, 2, 3),
                                             vs_spread(weights, 6, 7), headroom)};
        }
    }
}

void stage_smooth_color(struct tile_work *work, const struct stage *stage)
{
    if (work->shader->samples > 1)
        smooth_color(work, stage, 4);
    else
        smooth_color(work, stage, 0);
}

/* e^-x for x >= 0, to one part in 10,000: plenty for eight bits. */
ALWAYS_INLINE vf decay(vf x)
{
    vf power = vf_clamp(x * -1.44269504F, -20, 0), whole = vf_floor(power), f = power - whole;
    return (vf)((vi)(1 + f * (0.6951786F + f * (0.2261700F + f * 0.0786514F))) + (vi_round(whole) << 23));
}

void stage_fog(struct tile_work *restrict work, const struct stage *restrict stage)
{
    const struct pipe_fragment *fragment = work->shader->state->fragment;
    const enum pipe_fog_mode mode = fragment->fog;
    const float end = fragment->fog_end, range = end - fragment->fog_start;
    const float scale = mode != PIPE_FOG_LINEAR ? fragment->fog_density : range != 0 ? 1 / range : 1;
    const struct colors fog = colors_repeat(stage->color);
    const vs rgb = vs_repeat_four((const int16_t[4]){-1, -1, -1, 0});
    vf *distances = work->coords[0];
    stage_interpolate(work, VARYING_FOG, 0, distances);
    for (int i = 0; i < work->count * BLOCK_VECTORS; i++) {
        vf scaled = distances[i] * scale;
        vf clear = mode == PIPE_FOG_LINEAR ? (end - distances[i]) * scale
                                           : decay(mode == PIPE_FOG_EXP ? scaled : scaled * scaled);
        struct colors amount = colors_spread(channels_from_floats(1 - clear));
        work->colors[stage->out][i] = colors_mix(work->colors[stage->out][i], fog,
                                                 (struct colors){amount.low & rgb, amount.high & rgb});
    }
}
