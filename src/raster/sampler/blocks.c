/* Words hold both axes, with s in the low half. Places are in 1024ths of a texel: the series that stands for
 * the division is good to two of those, and the roundings to three, so a sample is as exact as the filter's
 * weights. */
#include "raster/sampler/blocks.h"

#include "raster/sampler/wrap.h"

enum { PLACE_BITS = 10, PLACE_TEXEL = 1 << PLACE_BITS };

/* What 16 bits hold: texels, and changes of the divisor, from pixel to pixel and from the middle. */
enum { MAX_STEP = 15, MAX_REACH = 23 };
#define MAX_BEND_STEP 0.499F
#define MAX_BEND 0.25F

/* Each lane is a block. */
struct group {
    vf middle[2], probe_step[2], size[2];
    vi first_image, probes, probe_weight;
    struct levels levels;
};

struct plan {
    const struct pipe_texture_desc *texture;
    float size[2];
    enum pipe_wrap wrap[2];
    bool masks[2]; /* the axis repeats, and its size is a power of two */
    bool bent;
    uint32_t linear, two_levels;
    struct level_rule rule;
    struct group groups[BLOCK_GROUPS];
    /* Changes over two pixels. */
    _Alignas(64) int32_t across[BATCH_BLOCKS], up[BATCH_BLOCKS],
        bend_across[BATCH_BLOCKS], bend_up[BATCH_BLOCKS];
    int32_t middle_x[BATCH_BLOCKS], middle_y[BATCH_BLOCKS]; /* in those two pixels, over 2^15 */
    vs back_to_middle[BATCH_VECTORS];                       /* from each pixel, in its block's first level */
};

/* One probe of one level, for each block. */
struct layer {
    _Alignas(64) int32_t image[BATCH_BLOCKS], weight[BATCH_BLOCKS];
    int32_t texel[BATCH_BLOCKS], place[BATCH_BLOCKS]; /* of the middle; the second counts from the first */
    int32_t least[BATCH_BLOCKS], most[BATCH_BLOCKS];  /* places */
    int32_t shrink[BATCH_BLOCKS];                     /* from the first level to this one, negated */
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
    vf across = axes[0].across * axes[0].across * width + axes[1].across * axes[1].across * height,
       up = axes[0].up * axes[0].up * width + axes[1].up * axes[1].up * height;
    if (!anisotropic) {
        group->levels = choose_levels(&plan->rule, vf_max(across, up), vf_splat(0));
        return;
    }
    struct probes probes = choose_probes(texture, &plan->rule, across, up);
    group->levels = probes.levels;
    group->probes = probes.count;
    group->probe_weight = probes.weight;
    UNROLLED
    for (int axis = 0; axis < 2; axis++)
        group->probe_step[axis] = vf_select(across > up, axes[axis].across, axes[axis].up) * probes.share;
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
    return (struct block_axis){1 - vf_abs(folded), (vf)((vi)given.across ^ flip), (vf)((vi)given.up ^ flip)};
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
                               const vi across[2], const vi up[2], vi bent)
{
    vi middle = (vi)((vs)coords->twice_middle << 13);
    vi_store(plan->middle_x + first, join(middle, middle));
    vi_store(plan->middle_y + first, vi_join_halves(middle >> 16, middle));
    vi_store(plan->across + first, join(across[0], across[1]));
    vi_store(plan->up + first, join(up[0], up[1]));
    vi bend_across = vi_round(coords->bend_across * 0x1p16F) & bent,
       bend_up = vi_round(coords->bend_up * 0x1p16F) & bent;
    vi_store(plan->bend_across + first, join(bend_across, bend_across));
    vi_store(plan->bend_up + first, join(bend_up, bend_up));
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
                (struct block_axis){axes[axis].middle / plan->size[axis],
                                    axes[axis].across / plan->size[axis], axes[axis].up / plan->size[axis]};
        if (target != PIPE_TEXTURE_CUBE)
            axes[axis] = wrap_axis(axes[axis], plan->wrap[axis]);
        group->middle[axis] = axes[axis].middle;
    }
    plan_levels(plan, group, axes, anisotropic);
    group->first_image = coords->first_image;

    vf bend = block_most_change(coords, coords->bend_across, coords->bend_up), farthest = {0};
    vi usable =
           (bend < MAX_BEND) & (vf_max(vf_abs(coords->bend_across), vf_abs(coords->bend_up)) < MAX_BEND_STEP),
       across[2], up[2];
    UNROLLED
    for (int axis = 0; axis < 2; axis++) {
        vf size = group->size[axis] = level_size(vf_splat(plan->size[axis]), group->levels.level),
           reach = block_most_change(coords, axes[axis].across, axes[axis].up);
        across[axis] = vi_round(axes[axis].across * (size * (2 * PLACE_TEXEL)));
        up[axis] = vi_round(axes[axis].up * (size * (2 * PLACE_TEXEL)));
        farthest = vf_max(farthest, reach * size);
        usable &= (vf_max(vf_abs(axes[axis].across), vf_abs(axes[axis].up)) * size < MAX_STEP) &
                  (reach * size < MAX_REACH) &
                  wraps_simply(plan, group, axis, reach * (1 + bend * (1 / (1 - MAX_BEND))), anisotropic);
    }
    /* What the series' first term adds; and then the term that is left out. */
    vf shift = farthest * PLACE_TEXEL * bend;
    usable &= shift * bend * bend < 2;
    vi bent = shift > 1;

    int first = number * LANES;
    store_steps(plan, first, coords, across, up, bent);
    plan->bent |= (vi_signs(bent & usable) & wanted) != 0;
    plan->linear |= vi_signs(group->levels.filter == PIPE_FILTER_LINEAR) << first;
    plan->two_levels |= vi_signs(group->levels.next_weight > 0) << first;
    return usable;
}

/* The constants that a layer is specialised for. */
struct kind {
    enum pipe_filter filter;
    bool clamps, anisotropic;
    bool next;  /* the second level of two */
    bool first; /* it finds the pixels' offsets, and starts the sums */
    bool bent;
};

ALWAYS_INLINE void place_group(struct layer *restrict layer, const struct plan *plan, int number, int probe,
                               struct kind kind)
{
    const struct group *group = &plan->groups[number];
    const bool linear = kind.filter == PIPE_FILTER_LINEAR;
    vi texel[2], place[2], least[2], most[2], shrink[2];
    UNROLLED
    for (int axis = 0; axis < 2; axis++) {
        vf size = kind.next ? level_size(group->size[axis], vi_splat(1)) : group->size[axis],
           middle = group->middle[axis];
        if (kind.anisotropic)
            middle += group->probe_step[axis] * (vf_from_int(2 * probe + 1 - group->probes) * 0.5F);
        /* A filter's footprint starts half a texel back. The rest rounds, as wrap.h explains. */
        vf position = middle * size + (linear ? -0.5F + (axis ? 0.875F : 0.375F) / TEXEL : 0.5F / TEXEL),
           whole = vf_floor(position);
        bool clamps = kind.clamps && !plan->masks[axis];
        if (clamps)
            whole = vf_min(vf_max(whole, vf_splat(0)), size - 1);
        texel[axis] = vi_round(whole);
        place[axis] =
            vi_round((clamps ? vf_clamp(position - whole, -64, 64) : position - whole) * PLACE_TEXEL);
        least[axis] = clamps ? -texel[axis] << PLACE_BITS : vi_splat(INT16_MIN);
        most[axis] = clamps ? (vi_round(size) - 1 - texel[axis]) << PLACE_BITS : vi_splat(INT16_MAX);
        shrink[axis] = vi_round(size / group->size[axis] * INT16_MIN);
    }
    int first = number * LANES;
    vi_store(layer->texel + first, (vi)((vs)join(texel[0], texel[1]) + (int16_t)linear));
    vi_store(layer->place + first, join_saturated(place[0], place[1]));
    if (kind.clamps) {
        vi_store(layer->least + first, join_saturated(least[0], least[1]));
        vi_store(layer->most + first, join_saturated(most[0], most[1]));
    }
    if (kind.next)
        vi_store(layer->shrink + first, join(shrink[0], shrink[1]));
    vi_store(layer->image + first, group->first_image + group->levels.level + (int)kind.next);
    vi_store(layer->weight + first, kind.next
                                        ? group->levels.next_weight
                                        : (kind.anisotropic ? group->probe_weight : vi_splat(FULL_WEIGHT)) -
                                              group->levels.next_weight);
}

ALWAYS_INLINE vs word_of(const int32_t *words, unsigned block) { return (vs)vi_splat(words[block]); }

/* From a pixel to the middle. This wraps round, but only for pixels that do not matter. */
ALWAYS_INLINE vs to_middle(const int32_t *middles, unsigned block, vi pixels)
{
    return word_of(middles, block) - (vs)(pixels << 14 | pixels << 30);
}

ALWAYS_INLINE void find_offsets(vs back[BLOCK_VECTORS], const struct plan *plan, unsigned block, bool bent)
{
    vs x = to_middle(plan->middle_x, block, lane_x());
    FOR_EACH_VECTOR (h) {
        vs y = to_middle(plan->middle_y, block, lane_y(h));
        back[h] = vs_scale(word_of(plan->across, block), x) + vs_scale(word_of(plan->up, block), y);
        vs bend = vs_scale(word_of(plan->bend_across, block), x) + vs_scale(word_of(plan->bend_up, block), y);
        if (bent)
            back[h] += vs_scale(back[h], bend + vs_scale(bend, bend));
    }
}

ALWAYS_INLINE vs find_place(const struct layer *layer, unsigned block, vs back, struct kind kind)
{
    vs middle = word_of(layer->place, block);
    vs place = kind.next ? vs_add_saturated(middle, vs_scale(back, word_of(layer->shrink, block)))
                         : vs_subtract_saturated(middle, back);
    return kind.clamps ? vs_min(vs_max(place, word_of(layer->least, block)), word_of(layer->most, block))
                       : place;
}

ALWAYS_INLINE void add_jobs(struct sampler *restrict sampler, struct plan *restrict plan,
                            const struct layer *restrict layer, uint32_t blocks, struct kind kind)
{
    const bool linear = kind.filter == PIPE_FILTER_LINEAR;
    struct job_queue *queue = &sampler->queues[kind.filter][kind.first ? JOB_FIRST : JOB_MORE];
    struct pipe_image *const *images = (struct pipe_image *const *)plan->texture->images;
    const vs unmasked = (vs)vi_splat((plan->masks[0] ? 0 : 0xffff) | (plan->masks[1] ? 0 : ~0xffff));
    size_t number = queue->count;
    FOR_EACH_BIT (block, blocks) {
        struct image *image = image_of(images[layer->image[block]]);
        struct job *job = &queue->jobs[number];
        job->image = image;
        job->block = block;
        job->weight = layer->weight[block];
        vs mask = (vs)vi_splat(image->last_texels) | (kind.clamps ? unmasked : vs_splat(0));
        vi strides = vi_splat(linear ? image->pair_strides : image->row_strides);
        vs places[BLOCK_VECTORS], middle = word_of(layer->texel, block);
        vs back[BLOCK_VECTORS], *kept = plan->back_to_middle + (size_t)block * BLOCK_VECTORS;
        if (kind.first)
            find_offsets(back, plan, block, kind.bent);
        FOR_EACH_VECTOR (h)
            places[h] = find_place(layer, block, kind.first ? back[h] : kept[h], kind);
        FOR_EACH_VECTOR (h) {
            if (kind.first)
                kept[h] = back[h];

            vs place = places[h], texels = ((place >> PLACE_BITS) + middle) & mask;
            vi_store(sampler->addresses + number * BLOCK_PIXELS + h * LANES,
                     vi_multiply_halves((vi)texels, strides));

            if (linear)
                sampler->fractions[number * BLOCK_VECTORS + h] =
                    filter_weights((vi)vs_multiply_high(place, (vs)vi_splat(1 << 29 | 1 << 14)));
        }
        number++;
    }
    queue->count = (int)number;
}

ALWAYS_INLINE void add_layer(struct sampler *sampler, struct plan *plan, uint32_t blocks, int probe,
                             struct kind kind)
{
    if (!blocks)
        return;
    struct layer layer;
    for (int number = 0; number < BLOCK_GROUPS; number++)
        if (blocks >> number * LANES & ALL_LANES)
            place_group(&layer, plan, number, probe, kind);
    if (!kind.first &&
        sampler->queues[kind.filter][JOB_MORE].count + __builtin_popcount(blocks) > QUEUED_JOBS)
        sampler_fetch(sampler, kind.filter, JOB_MORE);
    if (kind.first && plan->bent) {
        kind.bent = true;
        add_jobs(sampler, plan, &layer, blocks, kind);
    } else {
        add_jobs(sampler, plan, &layer, blocks, kind);
    }
}

ALWAYS_INLINE void run_layers(struct sampler *sampler, struct plan *plan, uint32_t blocks, struct kind kind)
{
    struct kind first = kind, next = kind;
    first.first = next.next = true;
    add_layer(sampler, plan, blocks, 0, first);
    sampler_fetch(sampler, kind.filter, JOB_FIRST);
    for (int probe = 0; blocks;) {
        add_layer(sampler, plan, blocks & plan->two_levels, probe++, next);
        if (!kind.anisotropic)
            break;
        for (int number = 0; number < BLOCK_GROUPS && blocks >> number * LANES; number++)
            blocks &= ~(vi_signs(plan->groups[number].probes <= probe) << number * LANES);
        add_layer(sampler, plan, blocks, probe, kind);
    }
    sampler_fetch(sampler, kind.filter, JOB_MORE);
}

ALWAYS_INLINE void run_filter(struct sampler *sampler, struct plan *plan, uint32_t blocks,
                              enum pipe_filter filter, bool anisotropic)
{
    if (blocks && plan->masks[0] && plan->masks[1])
        run_layers(sampler, plan, blocks, (struct kind){.filter = filter, .anisotropic = anisotropic});
    else if (blocks)
        run_layers(sampler, plan, blocks,
                   (struct kind){.filter = filter, .clamps = true, .anisotropic = anisotropic});
}

ALWAYS_INLINE uint32_t run_blocks(struct sampler *sampler, struct plan *plan,
                                  const struct block_coords *coords, uint32_t blocks, bool anisotropic)
{
    uint32_t usable = 0;
    for (int number = 0; number < BLOCK_GROUPS && blocks >> number * LANES; number++)
        usable |= vi_signs(plan_group(plan, &coords[number], number, blocks >> number * LANES, anisotropic))
                  << number * LANES;
    run_filter(sampler, plan, blocks & usable & plan->linear, PIPE_FILTER_LINEAR, anisotropic);
    run_filter(sampler, plan, blocks & usable & ~plan->linear, PIPE_FILTER_NEAREST, anisotropic);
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
    plan.bent = false;
    plan.linear = plan.two_levels = 0;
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
