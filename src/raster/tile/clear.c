#include "raster/tile/clear.h"

#include "raster/color.h"
#include "raster/fragment/primitives.h"

static void clear_blocks(struct tile_targets *targets, enum target target, struct pipe_rect rect,
                         uint32_t value, uint32_t mask)
{
    const struct image *image = targets_image(targets, target);
    uint32_t *blocks = targets_open(targets, target);
    targets->plain[target] = 0;
    const uint8_t *split = targets_split(targets, target);
    for (int y = rect.y0 & -BLOCK_SIZE; y < rect.y1; y += BLOCK_SIZE)
        for (int x = rect.x0 & -BLOCK_SIZE; x < rect.x1; x += BLOCK_SIZE) {
            int at = pixel_in_tile(x, y),
                samples = split && !split[at / BLOCK_PIXELS] ? 1 : image->base.desc.samples;
            FOR_EACH_VECTOR (h) {
                vi changed = lanes_inside(rect, x, y, h) & (int32_t)mask;
                for (int sample = 0; sample < samples; sample++) {
                    vi *words = (vi *)(blocks + sample * TILE_PIXELS + at) + h;
                    *words = (*words & ~changed) | ((int32_t)value & changed);
                }
            }
        }
}

struct clear_effect tile_clear_effect(const struct tile_targets *targets,
                                      const struct pipe_clear_command *command, enum target target)
{
    const struct pipe_clear *clear = &command->clear;
    const struct pipe_image *image = targets->all->surfaces[target].image;
    uint32_t value = 0, mask = 0, all = 0;
    if (!image)
        return (struct clear_effect){0};
    if (target == TARGET_DEPTH) {
        /* Rounded as a primitive at this depth would be. */
        value =
            vi_round(vf_splat((float)CLAMP(clear->depth, 0, 1) * PIPE_MAX_DEPTH))[0] + command->depth_offset;
        mask = clear->clear_depth ? PIPE_MAX_DEPTH : 0;
        all = PIPE_MAX_DEPTH;
    } else if (target == TARGET_STENCIL) {
        value = clear->stencil;
        mask = clear->stencil_mask;
        all = 255;
    } else {
        all = image->desc.format == PIPE_FORMAT_RGBX8 ? ~OPAQUE_ALPHA : ~0U;
        value = ~all;
        mask = byte_mask(clear->color_mask) & all;
        for (int channel = 0; channel < 4; channel++)
            value |= (uint32_t)byte_from_float(clear->color[channel]) << 8 * channel;
    }
    struct pipe_rect tile = rect_intersect(tile_rect(targets->x, targets->y), rect_of_image(image));
    bool whole = rect_equal(rect_intersect(command->rect, tile), tile);
    return (struct clear_effect){value, mask, whole, whole && mask == all};
}

void tile_clear(struct tile_targets *targets, const struct pipe_clear_command *command)
{
    FOR_EACH_BIT (target, targets->all->present) {
        struct clear_effect effect = tile_clear_effect(targets, command, target);
        if (!effect.mask)
            continue;
        const struct tile *tile = targets_tile(targets, target);
        bool cleared = tile->forms & TILE_CLEARED;
        if (effect.complete || (effect.whole && cleared)) {
            targets_close(targets, target);
            image_clear_tile(targets_image(targets, target), targets_index(targets, target),
                             effect.complete ? effect.value
                                             : (tile->fill & ~effect.mask) | (effect.value & effect.mask));
        } else if (!cleared || (tile->fill ^ effect.value) & effect.mask) {
            clear_blocks(targets, target, rect_intersect(command->rect, tile_rect(targets->x, targets->y)),
                         effect.value, effect.mask);
        }
    }
}
