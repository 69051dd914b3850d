/* Samples a block from its middle. Each pixel is a 16-bit offset from there, in 1024ths of a texel. A word
 * holds both axes, with s in the low half.
 *
 * By blocks.h, the pixel at x, y has the offset d / (1 + p), where d = ddx x + ddy y and p is the perspective
 * term. No pixel divides: it takes d (1 - p + p^2), which is off by d p^3 / (1 + p). Let D and P be the
 * largest |d| and |p| in the block. It is sampled here only if P < 1/4 and D P^3 < 2, so the series is off by
 * under 2.7. If D P <= 1, it takes just d, and is off by under 1.4.
 *
 * Rounding adds a half for the middle, a half for each of three products, and 0.375 for each slope, since
 * slopes are kept for two pixels and a pixel is at most 1.5 from the middle. That is 2.75. And p, in units of
 * 2^-15, is off by 2.25 in the same way, which adds 0.07 for each texel of D. So for a block that spans up to
 * 8 texels, an offset is off by under 6, and for the steepest by about 7. The filter's weights have steps of
 * 4 in s, and 8 in t. */
#include "raster/sampler/block_plan.h"

/* What 16 bits hold. A slope for two pixels stays under 32 texels. So does an offset: MAX_REACH texels, times
 * 1 + 1/4 + 1/16 for the series, plus the middle's fraction. The perspective term for two pixels stays
 * under 1. */
enum { MAX_STEP = 15, MAX_REACH = 23 };
#define MAX_PERSPECTIVE_STEP 0.499F
#define MAX_PERSPECTIVE 0.25F

/* One probe of one level, for each block. */
struct layer {
    _Alignas(64) int32_t image[BATCH_BLOCKS], weight[BATCH_BLOCKS];
    int32_t texel[BATCH_BLOCKS], offset[BATCH_BLOCKS]; /* the middle's texel, and its offset from that */
    int32_t least[BATCH_BLOCKS], most[BATCH_BLOCKS];   /* offsets, where the axis clamps */
    int32_t shrink[BATCH_BLOCKS];                      /* from the first level to this one, negated */
};

ALWAYS_INLINE vi join(vi s, vi t) { return vi_join_halves(s, t << 16); }
ALWAYS_INLINE vi join_saturated(vi s, vi t) { return vi_pack_to_shorts(vi_zip_low(s, t), vi_zip_high(s, t)); }

ALWAYS_INLINE void plan_levels(const struct plan *plan, struct group *group, const struct block_axis axes[2],
                               bool anisotropic)
{
    const struct pipe_texture_desc *texture = plan->texture;
    if (!anisotropic && !sampler_needs_lod(texture)) {
        group->levels = (struct levels){.filter = vi_splat(texture->sampler.mag_filter)};
        return;
    }
    float width = plan->size[0] * plan->size[0], height = plan->size[1] * plan->size[1];
    vf square_x = axes[0].ddx * axes[0].ddx * width + axes[1].ddx * axes[1].ddx * height,
       square_y = axes[0].ddy * axes[0].ddy * width + axes[1].ddy * axes[1].ddy * height;
    if (!anisotropic) {
        group->levels = choose_levels(&plan->rule, vf_max(square_x, square_y), vf_splat(0));
        return;
    }
    struct probes probes = choose_probes(texture, &plan->rule, square_x, square_y);
    group->levels = probes.levels;
    group->probes = probes.count;
    group->probe_weight = probes.weight;
    UNROLLED
    for (int axis = 0; axis < 2; axis++)
        group->probe_step[axis] =
            vf_select(square_x > square_y, axes[axis].ddx, axes[axis].ddy) * probes.share;
}

/* Brings a block to the image's first repeat. */
ALWAYS_INLINE struct block_axis wrap_axis(struct block_axis given, enum pipe_wrap wrap)
{
    if (wrap == PIPE_WRAP_REPEAT)
        given.middle -= vf_floor(given.middle);
    if (wrap != PIPE_WRAP_MIRROR)
        return given;
    vf folded = given.middle - 2 * vf_floor(given.middle * 0.5F) - 1;
    vi flip = ~(vi)folded & INT32_MIN;
    return (struct block_axis){1 - vf_abs(folded), (vf)((vi)given.ddx ^ flip), (vf)((vi)given.ddy ^ flip)};
}

/* Returns the lanes in which the wrap needs no more than a mask or a clamp. */
ALWAYS_INLINE vi wraps_simply(const struct plan *plan, const struct group *group, int axis, vf reach,
                              bool anisotropic)
{
    vf middle = group->middle[axis];
    if (plan->texture->target != PIPE_TEXTURE_CUBE &&
        (plan->masks[axis] || plan->wrap[axis] == PIPE_WRAP_EDGE))
        return ~vi_unordered(middle, middle);
    /* All of the block must be inside, and with it the probes and a texel of the next level. */
    vf room = 0.5F - vf_abs(middle - 0.5F) - reach;
    if (anisotropic)
        room -= vf_abs(group->probe_step[axis]) * vf_from_int(group->probes) * 0.5F;
    return room * group->size[axis] > (plan->wrap[axis] == PIPE_WRAP_EDGE ? 0.0F : 1.5F);
}

ALWAYS_INLINE void store_steps(struct plan *plan, int first, const struct block_coords *coords,
                               const vi ddx[2], const vi ddy[2], vi divides)
{
    vi middle = (vi)((vs)coords->twice_middle << 13);
    vi_store(plan->middle_x + first, join(middle, middle));
    vi_store(plan->middle_y + first, vi_join_halves(middle >> 16, middle));
    vi_store(plan->ddx + first, join(ddx[0], ddx[1]));
    vi_store(plan->ddy + first, join(ddy[0], ddy[1]));
    vi perspective_x = vi_round(coords->perspective_x * 0x1p16F) & divides,
       perspective_y = vi_round(coords->perspective_y * 0x1p16F) & divides;
    vi_store(plan->perspective_x + first, join(perspective_x, perspective_x));
    vi_store(plan->perspective_y + first, join(perspective_y, perspective_y));
}

/* Returns the lanes that can be sampled here. Every comparison fails for NaN. */
ALWAYS_INLINE vi plan_group(struct plan *restrict plan, const struct block_coords *coords, int number,
                            unsigned wanted, bool anisotropic)
{
    struct group *group = &plan->groups[number];
    const enum pipe_texture_target target = plan->texture->target;
    struct block_axis axes[2];
    UNROLLED
    for (int axis = 0; axis < 2; axis++) {
        axes[axis] = coords->axes[axis];
        if (target == PIPE_TEXTURE_RECT)
            axes[axis] =
                (struct block_axis){axes[axis].middle / plan->size[axis], axes[axis].ddx / plan->size[axis],
                                    axes[axis].ddy / plan->size[axis]};
        if (target != PIPE_TEXTURE_CUBE)
            axes[axis] = wrap_axis(axes[axis], plan->wrap[axis]);
        group->middle[axis] = axes[axis].middle;
    }
    plan_levels(plan, group, axes, anisotropic);
    group->first_image = coords->first_image;

    vf perspective = block_most_change(coords, coords->perspective_x, coords->perspective_y), farthest = {0};
    vi usable = (perspective < MAX_PERSPECTIVE) &
                (vf_max(vf_abs(coords->perspective_x), vf_abs(coords->perspective_y)) < MAX_PERSPECTIVE_STEP),
       ddx[2], ddy[2];
    UNROLLED
    for (int axis = 0; axis < 2; axis++) {
        vf size = group->size[axis] = level_size(vf_splat(plan->size[axis]), group->levels.level),
           reach = block_most_change(coords, axes[axis].ddx, axes[axis].ddy);
        ddx[axis] = vi_round(axes[axis].ddx * (size * (2 * OFFSET_TEXEL)));
        ddy[axis] = vi_round(axes[axis].ddy * (size * (2 * OFFSET_TEXEL)));
        farthest = vf_max(farthest, reach * size);
        usable &= (vf_max(vf_abs(axes[axis].ddx), vf_abs(axes[axis].ddy)) * size < MAX_STEP) &
                  (reach * size < MAX_REACH) &
                  wraps_simply(plan, group, axis, reach * (1 + perspective * (1 / (1 - MAX_PERSPECTIVE))),
                               anisotropic);
    }
    /* D P and D P^3, as above. */
    vf shift = farthest * OFFSET_TEXEL * perspective;
    usable &= shift * perspective * perspective < 2;
    vi divides = shift > 1;

    int first = number * LANES;
    store_steps(plan, first, coords, ddx, ddy, divides);
    plan->divides |= (vi_signs(divides & usable) & wanted) != 0;
    plan->linear |= vi_signs(group->levels.filter == PIPE_FILTER_LINEAR) << first;
    plan->unit_steps |= vi_signs(ddx[0] == 2 * OFFSET_TEXEL) << first;
    plan->two_levels |= vi_signs(group->levels.next_weight > 0) << first;
    return usable;
}

/* The constants that a layer is specialised for. */
struct layer_key {
    enum pipe_filter filter;
    bool clamps, anisotropic;
    bool next;    /* the second level of two */
    bool first;   /* it finds the pixels' offsets, and starts the sums */
    bool divides; /* it applies the series */
};

ALWAYS_INLINE void locate_group(struct layer *restrict layer, const struct plan *plan, int number, int probe,
                                struct layer_key key)
{
    const struct group *group = &plan->groups[number];
    const bool linear = key.filter == PIPE_FILTER_LINEAR;
    vi texel[2], offset[2], least[2], most[2], shrink[2];
    UNROLLED
    for (int axis = 0; axis < 2; axis++) {
        vf size = key.next ? level_size(group->size[axis], vi_splat(1)) : group->size[axis],
           middle = group->middle[axis];
        if (key.anisotropic)
            middle += group->probe_step[axis] * (vf_from_int(2 * probe + 1 - group->probes) * 0.5F);
        vf position = footprint_position(middle, size, axis, key.filter), whole = vf_floor(position);
        bool clamps = key.clamps && !plan->masks[axis];
        if (clamps)
            whole = vf_min(vf_max(whole, vf_splat(0)), size - 1);
        texel[axis] = vi_round(whole);
        offset[axis] =
            vi_round((clamps ? vf_clamp(position - whole, -64, 64) : position - whole) * OFFSET_TEXEL);
        least[axis] = clamps ? -texel[axis] << OFFSET_BITS : vi_splat(INT16_MIN);
        most[axis] = clamps ? (vi_round(size) - 1 - texel[axis]) << OFFSET_BITS : vi_splat(INT16_MAX);
        shrink[axis] = vi_round(size / group->size[axis] * INT16_MIN);
    }
    int first = number * LANES;
    vi_store(layer->texel + first, (vi)((vs)join(texel[0], texel[1]) + (int16_t)linear));
    vi_store(layer->offset + first, join_saturated(offset[0], offset[1]));
    if (key.clamps) {
        vi_store(layer->least + first, join_saturated(least[0], least[1]));
        vi_store(layer->most + first, join_saturated(most[0], most[1]));
    }
    if (key.next)
        vi_store(layer->shrink + first, join(shrink[0], shrink[1]));
    vi_store(layer->image + first, group->first_image + group->levels.level + (int)key.next);
    vi_store(layer->weight + first, key.next
                                        ? group->levels.next_weight
                                        : (key.anisotropic ? group->probe_weight : vi_splat(FULL_WEIGHT)) -
                                              group->levels.next_weight);
}

ALWAYS_INLINE vs word_of(const int32_t *words, unsigned block) { return (vs)vi_splat(words[block]); }

/* From a pixel to the middle. This wraps round, but only for pixels that do not matter. */
ALWAYS_INLINE vs to_middle(const int32_t *middles, unsigned block, vi pixels)
{
    return word_of(middles, block) - (vs)(pixels << 14 | pixels << 30);
}

ALWAYS_INLINE void find_steps_back(vs back[BLOCK_VECTORS], const struct plan *plan, unsigned block,
                                   bool divides)
{
    vs x = to_middle(plan->middle_x, block, lane_x());
    FOR_EACH_VECTOR (h) {
        vs y = to_middle(plan->middle_y, block, lane_y(h));
        back[h] = vs_scale(word_of(plan->ddx, block), x) + vs_scale(word_of(plan->ddy, block), y);
        vs perspective = vs_scale(word_of(plan->perspective_x, block), x) +
                         vs_scale(word_of(plan->perspective_y, block), y);
        if (divides)
            back[h] += vs_scale(back[h], perspective + vs_scale(perspective, perspective));
    }
}

ALWAYS_INLINE vs find_offset(const struct layer *layer, unsigned block, vs back, struct layer_key key)
{
    vs middle = word_of(layer->offset, block);
    vs offset = key.next ? vs_add_saturated(middle, vs_scale(back, word_of(layer->shrink, block)))
                         : vs_subtract_saturated(middle, back);
    return key.clamps ? vs_min(vs_max(offset, word_of(layer->least, block)), word_of(layer->most, block))
                      : offset;
}

ALWAYS_INLINE void add_jobs(struct sampler *restrict sampler, struct plan *restrict plan,
                            const struct layer *restrict layer, uint32_t blocks, struct layer_key key)
{
    const bool linear = key.filter == PIPE_FILTER_LINEAR;
    struct job_queue *queue = &sampler->queues[key.filter][key.first ? JOB_FIRST : JOB_MORE];
    struct pipe_image *const *images = (struct pipe_image *const *)plan->texture->images;
    const vs unmasked = (vs)vi_splat((plan->masks[0] ? 0 : 0xffff) | (plan->masks[1] ? 0 : ~0xffff));
    size_t number = queue->count;
    FOR_EACH_BIT (block, blocks) {
        struct image *image = image_of(images[layer->image[block]]);
        struct job *job = &queue->jobs[number];
        job->image = image;
        job->block = block;
        job->weight = layer->weight[block];
        vs mask = (vs)vi_splat(image->last_texels) | (key.clamps ? unmasked : vs_splat(0));
        vi strides = vi_splat(linear ? image->pair_strides : image->row_strides);
        vs offsets[BLOCK_VECTORS], middle = word_of(layer->texel, block);
        vs back[BLOCK_VECTORS], *kept = plan->back_to_middle + (size_t)block * BLOCK_VECTORS;
        if (key.first)
            find_steps_back(back, plan, block, key.divides);
        FOR_EACH_VECTOR (h)
            offsets[h] = find_offset(layer, block, key.first ? back[h] : kept[h], key);
        FOR_EACH_VECTOR (h) {
            if (key.first)
                kept[h] = back[h];

            vs offset = offsets[h], texels = ((offset >> OFFSET_BITS) + middle) & mask;
            vi_store(sampler->addresses + number * BLOCK_PIXELS + h * LANES,
                     vi_multiply_halves((vi)texels, strides));

            if (linear)
                sampler->fractions[number * BLOCK_VECTORS + h] = weights_of_offsets(offset);
        }
        number++;
    }
    queue->count = (int)number;
}

ALWAYS_INLINE void add_layer(struct sampler *sampler, struct plan *plan, uint32_t blocks, int probe,
                             struct layer_key key)
{
    if (!blocks)
        return;
    struct layer layer;
    for (int number = 0; number < BLOCK_GROUPS; number++)
        if (blocks >> number * LANES & ALL_LANES)
            locate_group(&layer, plan, number, probe, key);
    if (!key.first && sampler->queues[key.filter][JOB_MORE].count + __builtin_popcount(blocks) > QUEUED_JOBS)
        sampler_fetch(sampler, key.filter, JOB_MORE);
    if (key.first && plan->divides) {
        key.divides = true;
        add_jobs(sampler, plan, &layer, blocks, key);
    } else {
        add_jobs(sampler, plan, &layer, blocks, key);
    }
}

ALWAYS_INLINE void run_layers(struct sampler *sampler, struct plan *plan, uint32_t blocks,
                              struct layer_key key)
{
    struct layer_key first = key, next = key;
    first.first = next.next = true;
    add_layer(sampler, plan, blocks, 0, first);
    sampler_fetch(sampler, key.filter, JOB_FIRST);
    for (int probe = 0; blocks;) {
        add_layer(sampler, plan, blocks & plan->two_levels, probe++, next);
        if (!key.anisotropic)
            break;
        for (int number = 0; number < BLOCK_GROUPS && blocks >> number * LANES; number++)
            blocks &= ~(vi_signs(plan->groups[number].probes <= probe) << number * LANES);
        add_layer(sampler, plan, blocks, probe, key);
    }
    sampler_fetch(sampler, key.filter, JOB_MORE);
}

ALWAYS_INLINE void run_filter(struct sampler *sampler, struct plan *plan, uint32_t blocks,
                              enum pipe_filter filter, bool anisotropic)
{
    if (blocks && plan->masks[0] && plan->masks[1])
        run_layers(sampler, plan, blocks, (struct layer_key){.filter = filter, .anisotropic = anisotropic});
    else if (blocks)
        run_layers(sampler, plan, blocks,
                   (struct layer_key){.filter = filter, .clamps = true, .anisotropic = anisotropic});
}

ALWAYS_INLINE uint32_t run_blocks(struct sampler *sampler, struct plan *plan,
                                  const struct block_coords *coords, uint32_t blocks, bool anisotropic)
{
    uint32_t usable = 0;
    for (int number = 0; number < BLOCK_GROUPS && blocks >> number * LANES; number++)
        usable |= vi_signs(plan_group(plan, &coords[number], number, blocks >> number * LANES, anisotropic))
                  << number * LANES;
    uint32_t wanted = blocks & usable;
    if (wanted & plan->unit_steps)
        wanted &= ~sampler_run_shifted(plan, wanted & plan->unit_steps, sampler->request.colors);
    run_filter(sampler, plan, wanted & plan->linear, PIPE_FILTER_LINEAR, anisotropic);
    run_filter(sampler, plan, wanted & ~plan->linear, PIPE_FILTER_NEAREST, anisotropic);
    return blocks & ~usable;
}

uint32_t sampler_run_blocks(struct sampler *sampler, const struct pipe_texture_desc *texture,
                            const struct block_coords coords[BLOCK_GROUPS], uint32_t blocks,
                            struct colors *colors)
{
    const int sizes[2] = {texture->images[0][0]->desc.width, texture->images[0][0]->desc.height};
    struct plan plan; /* too large to clear */
    plan.texture = sampler->request.texture = texture;
    plan.rule = level_rule_of(texture);
    plan.divides = false;
    plan.linear = plan.two_levels = plan.unit_steps = 0;
    for (int axis = 0; axis < 2; axis++) {
        plan.size[axis] = (float)sizes[axis];
        plan.wrap[axis] = axis < sampler_axes(texture) ? texture->sampler.wrap[axis] : PIPE_WRAP_REPEAT;
        plan.masks[axis] = plan.wrap[axis] == PIPE_WRAP_REPEAT && !(sizes[axis] & (sizes[axis] - 1));
    }
    sampler->request.colors = colors;
    sampler->bordered = false;
    uint32_t left = sampler_is_anisotropic(texture) ? run_blocks(sampler, &plan, coords, blocks, true)
                                                    : run_blocks(sampler, &plan, coords, blocks, false);
    if (UNLIKELY(texture->swizzled))
        sampler_swizzle_colors(texture, colors, blocks & ~left);
    return left;
}
