#include "raster/tile/clear.h"

#include "raster/fragment/primitives.h"
#include "raster/image/color.h"
#include "raster/image/depth.h"

static void clear_plane(struct tile_targets *targets, enum target target, int plane, struct pipe_rect rect,
                        uint32_t value, uint32_t mask)
{
    const struct image *image = targets_image(targets, target);
    uint32_t *blocks = targets_open(targets, target) + plane * image_plane_stride(image);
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
    struct clear_effect effect = {0};
    if (!image)
        return effect;
    const enum pipe_format format = image->desc.format;
    if (target == TARGET_DEPTH) {
        /* Rounded as a primitive at this depth would be. */
        const bool is_float = format == PIPE_FORMAT_Z32F;
        vf units = vf_splat((float)CLAMP(clear->depth, 0, 1) * depth_scale(is_float));
        effect.value.words[0] = depth_to_words(units, is_float)[0] + command->depth_offset;
        effect.mask.words[0] = !clear->clear_depth ? 0 : is_float ? UINT32_MAX : PIPE_MAX_DEPTH;
        effect.writes = effect.complete = clear->clear_depth;
    } else if (target == TARGET_STENCIL) {
        effect.value.words[0] = clear->stencil;
        effect.mask.words[0] = clear->stencil_mask;
        effect.writes = clear->stencil_mask;
        effect.complete = clear->stencil_mask == 255;
    } else {
        const unsigned channels = pipe_format_info(format)->channels;
        effect.value =
            texel_of_color(format, targets->all->srgb >> (target - TARGET_COLOR) & 1, clear->color);
        effect.mask = texel_write_mask(format, clear->color_mask);
        effect.writes = clear->color_mask & channels;
        effect.complete = (clear->color_mask & channels) == channels;
    }
    struct pipe_rect tile = rect_intersect(tile_rect(targets->x, targets->y), rect_of_image(image));
    effect.whole = rect_equal(rect_intersect(command->rect, tile), tile);
    effect.complete &= effect.whole;
    return effect;
}

void tile_clear(struct tile_targets *targets, const struct pipe_clear_command *command)
{
    FOR_EACH_BIT (target, targets->all->present) {
        struct clear_effect effect = tile_clear_effect(targets, command, target);
        if (!effect.writes)
            continue;
        struct image *image = targets_image(targets, target);
        const struct tile *tile = targets_tile(targets, target);
        const uint32_t *fill = tile->fill.words, *mask = effect.mask.words;
        uint32_t *value = effect.value.words;
        const bool cleared = tile->forms & TILE_CLEARED;
        if (effect.complete || (effect.whole && cleared)) {
            for (int plane = 0; !effect.complete && plane < image->words; plane++)
                value[plane] = (fill[plane] & ~mask[plane]) | (value[plane] & mask[plane]);
            targets_close(targets, target);
            image_clear_tile(image, targets_index(targets, target), effect.value);
            continue;
        }
        for (int plane = 0; plane < image->words; plane++)
            if (mask[plane] & (cleared ? fill[plane] ^ value[plane] : UINT32_MAX))
                clear_plane(targets, target, plane,
                            rect_intersect(command->rect, tile_rect(targets->x, targets->y)), value[plane],
                            mask[plane]);
    }
}
