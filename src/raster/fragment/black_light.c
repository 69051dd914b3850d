#include "raster/fragment/black_light.h"

#include "util/shortcuts.h"

/* `previous` tells whether the combiner before gives black where the primary colour is black. */
static bool is_black(struct pipe_operand operand, bool previous)
{
    return !operand.invert && !operand.alpha &&
           (operand.source == PIPE_SOURCE_PRIMARY || (operand.source == PIPE_SOURCE_PREVIOUS && previous));
}

static bool keeps_black(const struct fragment_key *key)
{
    bool black = true;
    for (int k = 0; k < key->combiner_count; k++) {
        const struct pipe_combine_func *rgb = &key->combiners[k].rgb;
        black = (rgb->op == PIPE_COMBINE_REPLACE && is_black(rgb->operands[0], black)) ||
                (rgb->op == PIPE_COMBINE_MODULATE &&
                 (is_black(rgb->operands[0], black) || is_black(rgb->operands[1], black)));
    }
    return black && !key->program && !key->color_sum && key->fog == key->black_fog;
}

static bool adds(struct blend_func_key func)
{
    return func.equation == PIPE_ADD && func.destination == PIPE_FACTOR_ONE;
}

bool black_light_applies(const struct fragment_variant *variant)
{
    const struct fragment_key *key = &variant->key;
    return key->color_targets && key->shape != SHAPE_PIXELS && variant->colors_read & 1 && keeps_black(key) &&
           !key->logic && adds(key->rgb) && adds(key->alpha) && !variant->late.stencil &&
           !variant->late.counts;
}

/* Not zero if the red, green or blue of four 16-bit channels is not. */
ALWAYS_INLINE uint64_t rgb_bits(const int16_t channels[4])
{
    uint64_t bits;
    memcpy(&bits, channels, sizeof bits);
    return bits << 16;
}

static bool slot_is_black(const struct color_planes *planes, int slot, bool interpolated)
{
    uint64_t bits = rgb_bits(planes->corners[slot].first);
    if (bits || !interpolated)
        return !bits;
    if (!planes->starts[slot].is_plane)
        return !(rgb_bits(planes->changes[slot].second) | rgb_bits(planes->changes[slot].third));
    return !(rgb_bits(planes->starts[slot].constant) | rgb_bits(planes->slopes[slot].ddx) |
             rgb_bits(planes->slopes[slot].ddy));
}

/* The samples of a block whose alpha is less than one. It stores `stored` of its samples. */
ALWAYS_INLINE coverage_bits find_translucent(const uint32_t *block, int stored, int samples)
{
    coverage_bits found = 0;
    for (int sample = 0; sample < stored; sample++) {
        vi opaque[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h)
            opaque[h] = (vu)vi_load(block + sample * TILE_PIXELS + h * LANES) >> 24 == 255;
        found |= (coverage_bits)(pixels_of_signs(opaque) ^ ALL_PIXELS) << sample * BLOCK_PIXELS;
    }
    return stored == samples ? found : coverage_of_pixels((unsigned)found, samples);
}

/* For each block whose entry in `wanted` is negative. */
static void find_all_translucent(const struct fragment_batch *batch, const int32_t wanted[TILE_BLOCKS],
                                 coverage_bits translucent[TILE_BLOCKS])
{
    const struct fragment_key *key = &batch->variant->key;
    FOR_EACH_BIT (color, key->color_targets) {
        if (!key_keeps_alpha(key, (int)color))
            continue;
        const uint32_t *stored = targets_open(batch->targets, TARGET_COLOR + color);
        const uint8_t *split = targets_split(batch->targets, TARGET_COLOR + color);
        for (int first = 0; first < TILE_BLOCKS; first += LANES)
            FOR_EACH_BIT (lane, vi_signs(vi_load(wanted + first))) {
                int index = first + (int)lane;
                translucent[index] |= find_translucent(
                    stored + index * BLOCK_PIXELS, split && split[index] ? key->samples : 1, key->samples);
            }
    }
}

int black_light_drop(const struct fragment_batch *batch, struct queued_block *blocks, coverage_bits *coverage,
                     int count)
{
    const struct fragment_variant *variant = batch->variant;
    if (!count || !shortcut_is_on(SHORTCUT_BLACK_LIGHT) ||
        (variant->late.depth_write && batch->depth_may_change))
        return count;
    /* Blocks are queued in the order of their primitives. */
    int32_t black[PRIMITIVE_SLOTS], any = 0;
    const bool interpolated = variant->key.smooth_colors[0] && batch->primitives->colors_vary;
    for (int slot = blocks[0].slot; slot <= blocks[count - 1].slot; slot++)
        any |= black[slot] = -slot_is_black(&batch->primitives->colors[0], slot, interpolated);
    if (!any)
        return count;

    /* A black fragment still adds its alpha, so it is dropped only where the stored alpha is full. */
    coverage_bits translucent[TILE_BLOCKS] = {0};
    _Alignas(64) int32_t wanted[TILE_BLOCKS] = {0};
    for (int i = 0; i < count; i++) {
        assert(blocks[i].slot >= blocks[0].slot && blocks[i].slot <= blocks[count - 1].slot);
        wanted[blocks[i].index] |= black[blocks[i].slot];
    }
    find_all_translucent(batch, wanted, translucent);
    int kept = 0;
    for (int i = 0; i < count; i++) {
        struct queued_block block = blocks[kept] = blocks[i];
        coverage_bits samples = coverage[kept] = coverage[i];
        kept += (samples & (translucent[block.index] | ~(coverage_bits)black[block.slot])) != 0;
    }
    shortcut_count(SHORTCUT_BLACK_LIGHT, count - kept);
    return kept;
}
