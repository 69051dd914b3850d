/* The stage that samples a texture. Each block takes the quickest route that suits it. The route never
 * depends on the other blocks of the batch, so the result does not either. */
#include "raster/fragment/block_planes.h"
#include "raster/fragment/stages.h"
#include "raster/sampler/cube.h"

/* Finds the part of each block that its primitive's box holds. Far outside a small triangle, its planes mean
 * little. */
ALWAYS_INLINE struct blocks find_parts(struct block_coords *out, const struct queued_block *queued, vi boxes,
                                       bool whole_quads)
{
    if (whole_quads)
        boxes = (boxes & ~0x00010001) | 0x01000100;
    const vi indices = vi_load_halves(queued);
    vs corner = (vs)((indices << 2 | indices << 14) & 0x003c003c), first = vs_max((vs)boxes & 255, corner),
       last = vs_min((vs)boxes >> 8, corner + 3);
    vi twice_middle = (vi)(first + last), size = (vi)(last - first);
    out->twice_middle = (vi)((vs)twice_middle - corner - corner);
    out->reach_x = vf_from_int(size & 0xffff) * 0.5F;
    out->reach_y = vf_from_int(size >> 16) * 0.5F;
    return (struct blocks){queued, vf_from_int(twice_middle & 0xffff) * 0.5F,
                           vf_from_int(twice_middle >> 16) * 0.5F};
}

ALWAYS_INLINE struct block_axis over_w(struct block_axis change, vf first, struct block_axis inv_w)
{
    return (struct block_axis){change.middle + first * inv_w.middle, change.ddx + first * inv_w.ddx,
                               change.ddy + first * inv_w.ddy};
}

/* A coordinate over w, which is a plane. */
ALWAYS_INLINE struct block_axis load_over_w(const struct fragment_batch *batch, int offset,
                                            const struct blocks *blocks, struct block_axis inv_w)
{
    if (!offset)
        return (struct block_axis){0};
    vf first;
    struct block_axis change = load_plane(batch->primitives->varyings[offset], blocks, &first);
    return over_w(change, first, inv_w);
}

/* The coordinates are `first` plus one plane over another. */
ALWAYS_INLINE void divide(struct block_coords *out, int count, const struct block_axis *above,
                          struct block_axis below, const vf *first)
{
    vf scale = 1 / below.middle;
    out->perspective_x = below.ddx * scale;
    out->perspective_y = below.ddy * scale;
    UNROLLED
    for (int axis = 0; axis < count; axis++)
        out->axes[axis] = divide_planes(first[axis], above[axis], below, scale);
}

static void find_on_face(struct block_coords *out, const struct block_axis given[3], vf inv_w)
{
    struct direction middle, ddx, ddy;
    UNROLLED
    for (int axis = 0; axis < 3; axis++) {
        middle.v[axis] = given[axis].middle;
        ddx.v[axis] = given[axis].ddx;
        ddy.v[axis] = given[axis].ddy;
    }
    struct face face = find_face(middle);
    middle = towards(face, middle);
    ddx = towards(face, ddx);
    ddy = towards(face, ddy);
    /* Past the horizon the direction is reversed, and a NaN leaves the block to its pixels. */
    vf half = (vf)((vi)vf_splat(0.5F) | (inv_w <= 0));
    divide(out, 2,
           (const struct block_axis[2]){{middle.v[0], ddx.v[0], ddy.v[0]}, {middle.v[1], ddx.v[1], ddy.v[1]}},
           (struct block_axis){2 * middle.v[2], 2 * ddx.v[2], 2 * ddy.v[2]}, (const vf[2]){half, half});
    out->first_image = face_number(face) * PIPE_MAX_LEVELS;
}

static void find_block_coords(const struct fragment_batch *batch, const uint8_t offsets[4], bool cube,
                              struct block_coords *restrict out)
{
    for (int block = 0; block < batch->count; block += LANES, out++) {
        vi words[4];
        load_records(words, batch->primitives->perspective, batch->blocks + block);
        const struct blocks blocks =
            find_parts(out, batch->blocks + block, words[3], batch->state->pixel->program);
        vf first[2] = {0};
        struct block_axis inv_w = evaluate(words, &blocks), planes[3] = {0};
        out->first_image = vi_splat(0);
        if (cube) {
            for (int axis = 0; axis < 3; axis++)
                planes[axis] = load_over_w(batch, offsets[axis], &blocks, inv_w);
            find_on_face(out, planes, inv_w.middle);
        } else if (offsets[3]) {
            for (int axis = 0; axis < 2; axis++)
                planes[axis] = load_over_w(batch, offsets[axis], &blocks, inv_w);
            divide(out, 2, planes, load_over_w(batch, offsets[3], &blocks, inv_w), first);
        } else {
            planes[0] = load_plane(batch->primitives->varyings[offsets[0]], &blocks, &first[0]);
            if (offsets[1])
                planes[1] = load_plane(batch->primitives->varyings[offsets[1]], &blocks, &first[1]);
            divide(out, 2, planes, inv_w, first);
        }
    }
}

static void find_window_coords(const struct fragment_batch *batch, struct block_coords *restrict out)
{
    const vf zero = vf_splat(0), one = vf_splat(1);
    for (int block = 0; block < batch->count; block += LANES, out++) {
        vi words[4];
        load_records(words, batch->primitives->perspective, batch->blocks + block);
        const struct blocks blocks = find_parts(out, batch->blocks + block, words[3], true);
        out->axes[0] =
            (struct block_axis){blocks.x + ((float)(batch->targets->x * TILE_SIZE) + 0.5F), one, zero};
        out->axes[1] =
            (struct block_axis){blocks.y + ((float)(batch->targets->y * TILE_SIZE) + 0.5F), zero, one};
        out->perspective_x = out->perspective_y = zero;
        out->first_image = vi_splat(0);
    }
}

/* The most that any term of a plane adds up to in the tile. */
ALWAYS_INLINE vf plane_size(const vi words[4])
{
    return (vf_abs((vf)words[0]) + vf_abs((vf)words[1])) * TILE_SIZE + vf_abs((vf)words[2]);
}

/* The coordinates for a depth comparison, with a bound on how far they may be from the ones that each pixel
 * would work out for itself. Only the fixed function asks, so no pixel outside the primitive matters.
 *
 * A coordinate is N / D, for two planes. One rounding moves a sum by at most 2^-24 of the size of its terms,
 * which `sizes` bounds over the tile; where 1/w has lost bits to cancellation, dividing by it magnifies that
 * by `cancelled`. The quotient then moves by (error of N + |N / D| * error of D) / |D|. The two ways to a
 * coordinate make at most sixteen roundings together, hence 2^-20. */
static void find_comparison_coords(const struct fragment_batch *batch, const uint8_t offsets[4],
                                   struct block_coords *restrict out)
{
    for (int block = 0; block < batch->count; block += LANES, out++) {
        vi words[4];
        load_records(words, batch->primitives->perspective, batch->blocks + block);
        const struct blocks blocks = find_parts(out, batch->blocks + block, words[3], false);
        const struct block_axis inv_w = evaluate(words, &blocks);
        const vf inv_w_size = plane_size(words),
                 least_inv_w =
                     vf_max(inv_w.middle - block_most_change(out, inv_w.ddx, inv_w.ddy), vf_splat(0)),
                 cancelled = 1 + inv_w_size / least_inv_w;
        struct block_axis planes[4] = {[3] = inv_w};
        vf sizes[4] = {[3] = inv_w_size};
        UNROLLED
        for (int axis = 0; axis < 4; axis++) {
            if (!offsets[axis])
                continue;
            load_records(words, batch->primitives->varyings[offsets[axis]], blocks.queued);
            planes[axis] = over_w(evaluate(words, &blocks), (vf)words[3], inv_w);
            sizes[axis] = plane_size(words) * cancelled + vf_abs((vf)words[3]) * inv_w_size;
        }
        divide(out, 3, planes, planes[3], (const vf[3]){0});
        const vf scale = 0x1p-20F / vf_abs(planes[3].middle);
        UNROLLED
        for (int axis = 0; axis < 3; axis++) {
            const struct block_axis *found = &out->axes[axis];
            out->errors[axis] =
                (sizes[axis] +
                 (vf_abs(found->middle) + block_most_change(out, found->ddx, found->ddy)) * sizes[3]) *
                scale;
        }
    }
}

struct source {
    int unit, varying;
    uint8_t offsets[4];
    const struct exec_sample *affine; /* NULL for the fixed function */
    bool by_block, may_be_unscaled;
};

static const struct block_coords *find_affine_coords(struct fragment_batch *batch,
                                                     const struct source *source)
{
    struct kept_coords *kept = &batch->kept;
    const int groups = DIVIDE_UP(batch->count, LANES);
    if (!kept->offsets[0] || memcmp(kept->offsets, source->offsets, sizeof kept->offsets) != 0) {
        if (source->varying == VARYING_POSITION)
            find_window_coords(batch, kept->scaled);
        else
            find_block_coords(batch, source->offsets, false, kept->scaled);
        memcpy(kept->offsets, source->offsets, sizeof kept->offsets);
        for (int group = 0; group < groups; group++)
            memcpy(kept->axes[group], kept->scaled[group].axes, sizeof kept->axes[group]);
    }
    for (int axis = 0; axis < 2; axis++) {
        const struct exec_operand *args = source->affine->args;
        const bool scales = args[SAMPLE_SCALES + axis].storage;
        const float scale = exec_scalar(batch->program, args[SAMPLE_SCALES + axis], 1),
                    offset = exec_scalar(batch->program, args[SAMPLE_OFFSETS + axis], 0);
        for (int group = 0; group < groups; group++) {
            const struct block_axis given = kept->axes[group][axis];
            kept->scaled[group].axes[axis] =
                scales
                    ? (struct block_axis){given.middle * scale + offset, given.ddx * scale, given.ddy * scale}
                    : given;
        }
    }
    return kept->scaled;
}

static void sample_pixels(struct fragment_batch *batch, const struct source *source, struct colors *out)
{
    const int unit = source->unit;
    if (source->affine)
        batch_find_affine(batch, source->affine);
    else
        batch_find_coordinates(batch, source->varying, source->offsets);
    sampler_sample(&batch->sampler, &(struct sample_request){
                                        .scratch = batch->scratch,
                                        .texture = &batch->state->pixel->textures[unit]->desc,
                                        .unit = unit,
                                        .blocks = batch->count,
                                        .mask = batch->coverage,
                                        .coords = {batch->coords[0], batch->coords[1], batch->coords[2]},
                                        .whole_quads = batch->state->pixel->program,
                                        .colors = out,
                                    });
}

/* Samples the blocks whose bits are set pixel by pixel, by narrowing the batch to them. */
static void sample_leftover(struct fragment_batch *batch, const struct source *source, uint32_t blocks,
                            struct colors *out)
{
    const struct queued_block *all_queued = batch->blocks;
    coverage_bits *all_coverage = batch->coverage, coverage[BATCH_BLOCKS];
    struct queued_block queued[BATCH_BLOCKS];
    int all = batch->count, count = 0;
    FOR_EACH_BIT (block, blocks) {
        queued[count] = all_queued[block];
        coverage[count++] = all_coverage[block];
    }
    batch_set_blocks(batch, queued, coverage, count);
    sample_pixels(batch, source, batch->leftover);
    batch_set_blocks(batch, all_queued, all_coverage, all);
    count = 0;
    FOR_EACH_BIT (block, blocks)
        memcpy(out + block * BLOCK_VECTORS, batch->leftover + count++ * BLOCK_VECTORS,
               BLOCK_VECTORS * sizeof *out);
}

static void sample(struct fragment_batch *batch, const struct source *source, struct colors *out)
{
    const int unit = source->unit;
    const struct pipe_texture_desc *texture = &batch->state->pixel->textures[unit]->desc;

    struct colors solid;
    if (batch_find_solid(batch, unit, &solid)) {
        for (int i = 0; i < batch->count * BLOCK_VECTORS; i++)
            out[i] = solid;
        return;
    }
    const uint32_t all = UINT32_MAX >> (32 - batch->count);
    uint32_t left = all;
    if (batch->primitives->has_unscaled && source->may_be_unscaled) {
        left &= ~batch_find_unscaled(batch, unit);
        batch_load_unscaled(batch, unit, out);
    }
    const bool by_block = left && !batch->sampler.trace && source->by_block;
    struct block_coords coords[BLOCK_GROUPS];
    if (by_block && sampler_takes_blocks(texture)) {
        const bool cube = texture->target == PIPE_TEXTURE_CUBE, kept = source->affine && !cube;
        if (!kept)
            find_block_coords(batch, source->offsets, cube, coords);
        left = sampler_run_blocks(&batch->sampler, texture, kept ? find_affine_coords(batch, source) : coords,
                                  left, out);
    } else if (by_block && sampler_classifies_blocks(texture)) {
        find_comparison_coords(batch, source->offsets, coords);
        left = sampler_classify_blocks(texture, coords, left, out);
    }
    if (left == all)
        sample_pixels(batch, source, out);
    else if (left)
        sample_leftover(batch, source, left, out);
}

void stage_texture(struct fragment_batch *batch, const struct stage *stage)
{
    const int varying = VARYING_TEXCOORD0 + stage->unit;
    struct source source = {.unit = stage->unit,
                            .varying = varying,
                            .by_block = !batch_has_sprite_coordinate(batch, varying),
                            .may_be_unscaled = batch->state->unscaled_units >> stage->unit & 1};
    memcpy(source.offsets, batch->state->layout.offsets[varying], sizeof source.offsets);
    sample(batch, &source, batch->colors[stage->out]);
}

void batch_sample_affine(struct fragment_batch *batch, const struct exec_sample *given, struct colors *out)
{
    const struct fragment_state *state = batch->state;
    const struct exec_operand *args = given->args;
    const int unit = given->sampler;
    const bool cube = state->pixel->textures[unit]->desc.target == PIPE_TEXTURE_CUBE;
    struct source source = {.unit = unit,
                            .varying = args[0].index / 4,
                            .affine = given,
                            .by_block = !cube || !args[SAMPLE_PROJECTOR].storage,
                            .may_be_unscaled =
                                state->unscaled_units >> unit & 1 && state->unscaled[unit].sample == given};
    /* The projector is the fourth of these. */
    for (int axis = 0; axis < 4; axis++) {
        if (!args[axis].storage)
            continue;
        const int varying = args[axis].index / 4;
        const bool is_projector = axis == SAMPLE_PROJECTOR;
        source.offsets[axis] = state->layout.offsets[varying][args[axis].index % 4];
        if (source.varying == VARYING_POSITION)
            source.by_block &= args[axis].index == axis && args[1].storage;
        else
            source.by_block &=
                varying != VARYING_POSITION && !batch_has_sprite_coordinate(batch, varying) &&
                (is_projector || (source.offsets[axis] && !(cube && args[SAMPLE_SCALES + axis].storage)));
    }
    sample(batch, &source, out);
}
