/* Interpolates a shader's own varyings in 16-bit lanes, where they hold a colour from 0 to 1.
 *
 * Over a block, a channel is taken to be its tangent plane at the middle. That is off by d p / (1 - p), where
 * d is the plane's change from the middle and p is the relative change of 1/w. A block is taken only if that
 * is at most CURVE_ERROR units. Values are at half scale, so that rounding cannot wrap them inside the
 * primitive. Rounding the first pixel adds 1 unit, and rounding the slopes up to 6. */
#include "raster/fragment/block_planes.h"
#include "raster/fragment/stages.h"

enum {
    CURVE_ERROR = COLOR_VARYING_ERROR - 8,
    MOST_CHANGE = 16
}; /* past that change, floats round too much */

struct tangents {
    /* By block: four channels at the first pixel, and their slopes. */
    _Alignas(64) int64_t first[BATCH_BLOCKS], ddx[BATCH_BLOCKS], ddy[BATCH_BLOCKS];
};

/* The channels wrap round. */
ALWAYS_INLINE void store_channels(int64_t *to, const vf channels[4])
{
    vi words[4];
    UNROLLED
    for (int c = 0; c < 4; c++)
        words[c] = vi_round(channels[c] * (COLOR_ONE / 2.0F));
    const vi low = vi_join_halves(words[0], (vi)((vu)words[1] << 16)),
             high = vi_join_halves(words[2], (vi)((vu)words[3] << 16));
    vi_store_strided(to, 4 * sizeof *to, vi_zip_low(low, high));
    vi_store_strided(to + 2, 4 * sizeof *to, vi_zip_high(low, high));
}

/* For blocks of primitives that have one colour. */
ALWAYS_INLINE void find_flat(struct tangents *restrict tangents, const struct primitives *primitives,
                             const struct queued_block *queued, const uint8_t offsets[4], int first_block)
{
    vf firsts[4] = {0};
    UNROLLED
    for (int c = 0; c < 4; c++)
        if (offsets[c])
            load_plane(primitives->varyings[offsets[c]], &(struct blocks){.queued = queued}, &firsts[c]);
    store_channels(tangents->first + first_block, firsts);
}

/* Returns the lanes in which the tangents are near enough. Those in `flat` get what find_flat would give. */
ALWAYS_INLINE vi find_tangents(struct tangents *restrict tangents, const struct primitives *primitives,
                               const struct queued_block *queued, const uint8_t offsets[4], int first_block,
                               vi flat)
{
    const vi numbers = vi_load_halves(queued);
    const struct blocks blocks = {queued, vf_from_int(numbers << 2 & 60) + 1.5F,
                                  vf_from_int(numbers >> 2 & 60) + 1.5F};
    vi words[4];
    load_records(words, primitives->perspective, queued);
    const struct block_axis inv_w = evaluate(words, &blocks);
    const vf scale = 1 / inv_w.middle,
             perspective = (vf_abs(inv_w.ddx) + vf_abs(inv_w.ddy)) * 1.5F * vf_abs(scale);
    vf firsts[4], ddx[4], ddy[4];
    vi change = {0}; /* as bits, among which NaN is the largest */
    UNROLLED
    for (int c = 0; c < 4; c++) {
        vf first = {0};
        struct block_axis channel = {0};
        if (offsets[c]) {
            channel = load_plane(primitives->varyings[offsets[c]], &blocks, &first);
            channel = divide_planes(first, channel, inv_w, scale);
        }
        firsts[c] = vf_select(flat, first, channel.middle - (channel.ddx + channel.ddy) * 1.5F);
        ddx[c] = channel.ddx;
        ddy[c] = channel.ddy;
        change = vi_max(change, (vi)vf_abs(vf_abs(channel.ddx) + vf_abs(channel.ddy)));
    }
    store_channels(tangents->first + first_block, firsts);
    store_channels(tangents->ddx + first_block, ddx);
    store_channels(tangents->ddy + first_block, ddy);
    return ((vf)change * (1.5F * COLOR_ONE) * perspective <= CURVE_ERROR * (1 - perspective)) &
           ((vf)change < MOST_CHANGE);
}

uint32_t batch_interpolate_color(const struct fragment_batch *batch, const struct color_node *node,
                                 struct colors *restrict out)
{
    uint8_t offsets[4] = {0};
    FOR_EACH_BIT (c, node->channels) {
        offsets[c] = batch->state->layout.offsets[node->values[c] / 4][node->values[c] % 4];
        if (!offsets[c] || batch_has_sprite_coordinate(batch, node->values[c] / 4))
            return 0;
    }
    /* Otherwise a pixel's centre may be outside the primitive, where a varying is out of range. */
    const struct fragment_key *key = &batch->variant->key;
    const bool may_vary = key->shape == SHAPE_TRIANGLE && !key->exact_shape;
    struct tangents tangents;
    const uint32_t all = UINT32_MAX >> (32 - batch->count);
    uint32_t flat = 0, smooth = 0;
    for (int block = 0; block < batch->count; block += LANES) {
        const struct queued_block *queued = batch->blocks + block;
        const vi held = vi_gather(batch->primitives->holds_colors, vi_load_halves(queued) >> 8),
                 one_color = held == HOLDS_ONE_COLOR;
        const uint32_t varying = may_vary ? vi_signs(held == HOLDS_COLORS) << block & all : 0;
        flat |= vi_signs(one_color) << block & all;
        if (varying)
            smooth |= vi_signs(find_tangents(&tangents, batch->primitives, queued, offsets, block, one_color))
                          << block &
                      varying;
        else if (flat >> block)
            find_flat(&tangents, batch->primitives, queued, offsets, block);
    }
    FOR_EACH_BIT (block, flat) {
        const vs color = clamp_and_double(vs_repeat_four(&tangents.first[block]));
        FOR_EACH_VECTOR (h)
            out[block * BLOCK_VECTORS + h] = (struct colors){color, color};
    }
    FOR_EACH_BIT (block, smooth)
        colors_of_plane(out + block * BLOCK_VECTORS, vs_repeat_four(&tangents.first[block]),
                        vs_repeat_four(&tangents.ddx[block]), vs_repeat_four(&tangents.ddy[block]), 0);
    return flat | smooth;
}
