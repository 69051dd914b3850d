/* The stages that bring the vertices' values to the fragments. */
#include "raster/fragment/stages.h"

ALWAYS_INLINE void find_block_w(struct fragment_batch *restrict batch, ptrdiff_t block)
{
    vf inv_w[BLOCK_VECTORS];
    plane_over_block(inv_w, &batch->primitives->perspective[batch->blocks[block].slot].inv_w,
                     batch->blocks[block].index);
    FOR_EACH_VECTOR (h)
        batch->w[block * BLOCK_VECTORS + h] = 1 / inv_w[h];
}

static void find_w(struct fragment_batch *restrict batch)
{
    if (batch->has_w)
        return;
    batch->has_w = true;
    FOR_EACH_BLOCK (block, batch)
        find_block_w(batch, block);
}

ALWAYS_INLINE void interpolate_pixels(vf values[BLOCK_VECTORS], const struct varying_plane *plane,
                                      struct block_pixels pixels, const vf w[BLOCK_VECTORS])
{
    vf change[BLOCK_VECTORS], first = vf_splat(plane->first);
    plane_over_pixels(change, &plane->change, pixels);
    FOR_EACH_VECTOR (h)
        values[h] = first + change[h] * w[h];
}

ALWAYS_INLINE void interpolate_block(vf values[BLOCK_VECTORS], const struct varying_plane *planes,
                                     struct queued_block block, const vf w[BLOCK_VECTORS])
{
    interpolate_pixels(values, &planes[block.slot], block_pixels(block.index), w);
}

bool batch_has_sprite_coordinate(const struct fragment_batch *batch, int varying)
{
    const struct pipe_rasterizer *rasterizer = batch->state->pixel->rasterizer;
    return batch->variant->key.shape == SHAPE_POINT &&
           (varying == VARYING_POINT_COORD ||
            (rasterizer->point_sprite && texcoord_units(1ULL << varying) & rasterizer->sprite_coords));
}

static void find_sprite_coordinate(const struct fragment_batch *batch, int axis, vf *out)
{
    float half = axis && !batch->state->pixel->rasterizer->sprite_origin_bottom ? -0.5F : 0.5F;
    FOR_EACH_BLOCK (block, batch) {
        ptrdiff_t slot = batch->blocks[block].slot;
        vf offsets[BLOCK_VECTORS];
        slot_over_block(offsets, batch->primitives->from_middle[axis], batch->blocks[block]);
        FOR_EACH_VECTOR (h)
            out[block * BLOCK_VECTORS + h] =
                offsets[h] * (half / batch->primitives->half_length[slot]) + 0.5F;
    }
}

/* Window x, y and z, and 1/w. */
static void find_position(const struct fragment_batch *batch, int component, vf *out)
{
    const struct depth_range range = batch->state->depth_range;
    const bool replaced = key_draws_pixels(&batch->variant->key, PIPE_PIXELS_DEPTH);
    FOR_EACH_BLOCK (block, batch) {
        const struct queued_block queued = batch->blocks[block];
        vf *values = out + block * BLOCK_VECTORS;
        if (component == 2)
            slot_over_block(values, batch->primitives->depth, queued);
        else if (component == 3)
            plane_over_block(values, &batch->primitives->perspective[queued.slot].inv_w, queued.index);
        FOR_EACH_VECTOR (h) {
            if (component == 0)
                values[h] = pixel_x(queued.index) + (batch->targets->x * TILE_SIZE + 0.5F);
            else if (component == 1)
                values[h] = pixel_y(queued.index, h) + (batch->targets->y * TILE_SIZE + 0.5F);
            else if (component == 2)
                values[h] = vf_clamp(replaced ? depth_from_words(batch->replaced[block * BLOCK_VECTORS + h],
                                                                 range.is_float)
                                              : values[h],
                                     0, depth_scale(range.is_float)) /
                            depth_scale(range.is_float);
        }
    }
}

static void find_facing(const struct fragment_batch *batch, vf *out)
{
    FOR_EACH_BLOCK (block, batch) {
        FOR_EACH_VECTOR (h)
            out[block * BLOCK_VECTORS + h] =
                vf_splat(batch->primitives->back[batch->blocks[block].slot] ? -1 : 1);
    }
}

const struct varying_plane *batch_find_planes(const struct fragment_batch *batch, int varying, int component)
{
    const int offset = batch->state->layout.offsets[varying][component];
    const bool made = varying == VARYING_POSITION || varying == VARYING_FACING ||
                      batch_has_sprite_coordinate(batch, varying) ||
                      (varying == VARYING_COLOR && key_draws_pixels(&batch->variant->key, PIPE_PIXELS_COLOR));
    return made || !offset ? NULL : batch->primitives->varyings[offset];
}

/* Whether w is 1 everywhere, as it is in most 2D drawing and in passes over a frame. */
static bool has_unit_w(const struct fragment_batch *batch)
{
    const quarter unit = {0, 0, 0x3f800000, 0}, matters = {INT32_MAX, INT32_MAX, -1, 0};
    quarter others = {0};
    FOR_EACH_BLOCK (block, batch) {
        others |=
            (*(const quarter *)&batch->primitives->perspective[batch->blocks[block].slot] ^ unit) & matters;
        if (!block && others[2])
            return false;
    }
    return !(others[0] | others[1] | others[2]);
}

static void interpolate_without_w(const struct fragment_batch *restrict batch,
                                  const struct plane_input *restrict inputs, int count)
{
    vf ones[BLOCK_VECTORS];
    FOR_EACH_VECTOR (h)
        ones[h] = vf_splat(1);
    FOR_EACH_BLOCK (block, batch) {
        const struct queued_block queued = batch->blocks[block];
        const struct block_pixels pixels = block_pixels(queued.index);
        for (const struct plane_input *input = inputs; input < inputs + count; input++)
            interpolate_pixels(input->out + block * BLOCK_VECTORS, &input->planes[queued.slot], pixels, ones);
    }
}

/* The divisions run a few blocks ahead, beside the arithmetic. */
void batch_interpolate_planes(struct fragment_batch *restrict batch,
                              const struct plane_input *restrict inputs, int count)
{
    enum { LEAD = 2 };
    if (!count)
        return;
    if (has_unit_w(batch)) {
        interpolate_without_w(batch, inputs, count);
        return;
    }
    const ptrdiff_t missing = batch->has_w ? 0 : batch->count;
    batch->has_w = true;
    for (ptrdiff_t block = 0; block < MIN(missing, LEAD); block++)
        find_block_w(batch, block);
    FOR_EACH_BLOCK (block, batch) {
        if (block + LEAD < missing)
            find_block_w(batch, block + LEAD);
        const struct queued_block queued = batch->blocks[block];
        const struct block_pixels pixels = block_pixels(queued.index);
        vf w[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h)
            w[h] = batch->w[block * BLOCK_VECTORS + h];
        for (const struct plane_input *input = inputs; input < inputs + count; input++)
            interpolate_pixels(input->out + block * BLOCK_VECTORS, &input->planes[queued.slot], pixels, w);
    }
}

void batch_interpolate_compacted(const struct fragment_batch *restrict batch,
                                 const struct plane_input *restrict inputs, int count)
{
    const struct compaction *compaction = &batch->compaction;
    const ptrdiff_t runs = count ? compaction->run_count : 0;
    struct {
        vf x, y, w;
    } places[ARRAY_COUNT(compaction->runs)];
    for (ptrdiff_t i = 0; i < runs; i++) {
        const struct queued_block queued = batch->blocks[compaction->runs[i].block];
        const vi pixels = vi_load_halves(compaction->pixels + compaction->runs[i].first_lane);
        const vf x = vf_from_int(pixels & 3) + tile_columns[block_x(queued.index)],
                 y = vf_from_int(pixels >> 2 & 3) + tile_columns[block_y(queued.index)];
        places[i].x = x;
        places[i].y = y;
        places[i].w = 1 / plane_over_lanes(&batch->primitives->perspective[queued.slot].inv_w, x, y);
    }
    for (ptrdiff_t i = 0; i < runs; i++) {
        const struct pixel_run run = compaction->runs[i];
        const ptrdiff_t slot = batch->blocks[run.block].slot;
        const vf x = places[i].x, y = places[i].y, w = places[i].w;
        for (const struct plane_input *input = inputs; input < inputs + count; input++) {
            const struct varying_plane *plane = &input->planes[slot];
            vf_store((float *)input->out + run.first_lane,
                     plane->first + plane_over_lanes(&plane->change, x, y) * w);
        }
    }
}

void batch_interpolate(struct fragment_batch *restrict batch, int varying, int component, vf *restrict out)
{
    const struct varying_plane *planes = batch_find_planes(batch, varying, component);
    assert(batch->variant->key.float_colors || (varying != VARYING_COLOR && varying != VARYING_SECONDARY));
    if (planes) {
        find_w(batch);
        FOR_EACH_BLOCK (block, batch)
            interpolate_block(out + block * BLOCK_VECTORS, planes, batch->blocks[block],
                              batch->w + block * BLOCK_VECTORS);
    } else if (varying == VARYING_POSITION) {
        find_position(batch, component, out);
    } else if (varying == VARYING_FACING) {
        find_facing(batch, out);
    } else if (varying == VARYING_COLOR && key_draws_pixels(&batch->variant->key, PIPE_PIXELS_COLOR)) {
        batch_read_pixel_channel(batch, component, out);
    } else if (batch_has_sprite_coordinate(batch, varying) && component < 2) {
        find_sprite_coordinate(batch, component, out);
    } else {
        for (int i = 0; i < batch->count * BLOCK_VECTORS; i++)
            out[i] = vf_splat(component == 3);
    }
}

/* The coordinates are side by side in the vertices, and q is the last. */
ALWAYS_INLINE void interpolate_coordinates(struct fragment_batch *restrict batch, int first_offset, int count,
                                           bool projective)
{
    const struct varying_plane(*planes)[SLOT_STRIDE] = &batch->primitives->varyings[first_offset];
    FOR_EACH_BLOCK (block, batch) {
        const struct queued_block queued = batch->blocks[block];
        vf w[BLOCK_VECTORS], scale[BLOCK_VECTORS], values[3][BLOCK_VECTORS];
        FOR_EACH_VECTOR (h)
            w[h] = batch->w[block * BLOCK_VECTORS + h];
        UNROLLED
        for (int axis = 0; axis < count; axis++)
            interpolate_block(values[axis], planes[axis], queued, w);
        if (projective) {
            interpolate_block(scale, planes[count], queued, w);
            FOR_EACH_VECTOR (h)
                scale[h] = 1 / scale[h];
        }
        UNROLLED
        for (int axis = 0; axis < count; axis++) {
            FOR_EACH_VECTOR (h)
                batch->coords[axis][block * BLOCK_VECTORS + h] =
                    projective ? values[axis][h] * scale[h] : values[axis][h];
        }
    }
}

void batch_find_coordinates(struct fragment_batch *batch, int varying, const uint8_t offsets[4])
{
    bool sprite = batch_has_sprite_coordinate(batch, varying);
    find_w(batch);
    if (sprite || !offsets[1]) {
        for (int axis = 0; axis < 3; axis++)
            batch_interpolate(batch, varying, axis, batch->coords[axis]);
        vf q[BATCH_VECTORS];
        batch_interpolate(batch, varying, 3, q);
        for (int i = 0; offsets[3] && i < batch->count * BLOCK_VECTORS; i++) {
            batch->coords[0][i] /= q[i];
            batch->coords[2][i] /= q[i];
        }
    } else if (offsets[2]) {
        if (offsets[3])
            interpolate_coordinates(batch, offsets[0], 3, true);
        else
            interpolate_coordinates(batch, offsets[0], 3, false);
    } else if (offsets[3]) {
        interpolate_coordinates(batch, offsets[0], 2, true);
    } else {
        interpolate_coordinates(batch, offsets[0], 2, false);
    }
}

/* A colour stage may multiply what is in its register, and so save a stage. */
ALWAYS_INLINE void put_color(struct colors *out, struct colors color, bool modulates)
{
    *out = modulates ? COLORS_EACH(channels_multiply, *out, color) : color;
}

ALWAYS_INLINE void flat_color(struct fragment_batch *restrict batch, const struct stage *restrict stage,
                              bool modulates)
{
    const struct corner_colors *corners = batch->primitives->colors[stage->varying - VARYING_COLOR].corners;
    const struct queued_block *queued = batch->blocks;
    struct colors *out = batch->colors[stage->out];
    FOR_EACH_BLOCK (block, batch) {
        struct colors color = colors_repeat(corners[queued[block].slot].first);
        FOR_EACH_VECTOR (h)
            put_color(out++, color, modulates);
    }
}

void stage_flat_color(struct fragment_batch *batch, const struct stage *stage)
{
    if (stage->modulates)
        flat_color(batch, stage, true);
    else
        flat_color(batch, stage, false);
}

ALWAYS_INLINE void color_from_plane(struct colors *out, const struct color_planes *planes,
                                    struct queued_block block, bool modulates)
{
    struct colors colors[BLOCK_VECTORS];
    colors_of_plane(colors, vs_repeat_four(planes->starts[block.slot].constant),
                    vs_repeat_four(planes->slopes[block.slot].ddx),
                    vs_repeat_four(planes->slopes[block.slot].ddy), block.index);
    FOR_EACH_VECTOR (h)
        put_color(out + h, colors[h], modulates);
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

/* The second and third corner's weights, four of each in a quarter. */
ALWAYS_INLINE void find_weights(vi *out, const struct primitives *primitives, struct queued_block block,
                                float one)
{
    vf inv_w[BLOCK_VECTORS], weights[2][BLOCK_VECTORS];
    plane_over_block(inv_w, &primitives->perspective[block.slot].inv_w, block.index);
    slot_over_block(weights[0], primitives->weights[0], block);
    slot_over_block(weights[1], primitives->weights[1], block);
    FOR_EACH_VECTOR (h) {
        vf scale = one / inv_w[h];
        out[h] = vi_pack_to_shorts(vi_round(weights[0][h] * scale), vi_round(weights[1][h] * scale));
    }
}

/* The divisions have a loop of their own, so that nothing waits for their results. */
ALWAYS_INLINE void colors_from_corners(struct fragment_batch *restrict batch,
                                       const struct stage *restrict stage, const uint8_t *blocks, int count,
                                       int headroom, bool modulates)
{
    const struct color_planes *planes = &batch->primitives->colors[stage->varying - VARYING_COLOR];
    vi weights[BATCH_VECTORS];
    for (int i = 0; i < count; i++)
        find_weights(weights + i * BLOCK_VECTORS, batch->primitives, batch->blocks[blocks[i]],
                     (float)(32768 >> headroom));
    for (int i = 0; i < count; i++) {
        ptrdiff_t slot = batch->blocks[blocks[i]].slot;
        vs first = vs_repeat_four(planes->corners[slot].first),
           second = vs_repeat_four(planes->changes[slot].second),
           third = vs_repeat_four(planes->changes[slot].third);
        struct colors *out = batch->colors[stage->out] + blocks[i] * BLOCK_VECTORS;
        FOR_EACH_VECTOR (h) {
            vi both = weights[i * BLOCK_VECTORS + h];
            put_color(out + h,
                      (struct colors){weigh_colors(first, second, third, vs_spread(both, 0, 1),
                                                   vs_spread(both, 4, 5), headroom),
                                      weigh_colors(first, second, third, vs_spread(both, 2, 3),
                                                   vs_spread(both, 6, 7), headroom)},
                      modulates);
        }
    }
}

ALWAYS_INLINE void smooth_color(struct fragment_batch *restrict batch, const struct stage *restrict stage,
                                bool modulates)
{
    const struct color_planes *planes = &batch->primitives->colors[stage->varying - VARYING_COLOR];
    const struct queued_block *queued = batch->blocks;
    struct colors *out = batch->colors[stage->out];
    uint8_t others[BATCH_BLOCKS];
    int count = 0;
    FOR_EACH_BLOCK (block, batch) {
        if (planes->starts[queued[block].slot].is_plane)
            color_from_plane(out + block * BLOCK_VECTORS, planes, queued[block], modulates);
        else
            others[count++] = block;
    }
    if (batch->variant->key.samples > 1)
        colors_from_corners(batch, stage, others, count, 4, modulates);
    else
        colors_from_corners(batch, stage, others, count, 0, modulates);
}

void stage_smooth_color(struct fragment_batch *batch, const struct stage *stage)
{
    if (!batch->primitives->colors_vary)
        stage_flat_color(batch, stage);
    else if (stage->modulates)
        smooth_color(batch, stage, true);
    else
        smooth_color(batch, stage, false);
}
