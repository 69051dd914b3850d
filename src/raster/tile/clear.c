#include "raster/tile/stages.h"

static void clear_blocks(struct tile_work *work, enum target target, struct pipe_rect rect, uint32_t value,
                         uint32_t mask)
{
    const struct image *image = tile_image(work, target);
    uint32_t *blocks = tile_open(work, target);
    const uint8_t *split =
        image->split ? image->split + (size_t)tile_index(work, target) * TILE_BLOCKS : NULL;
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

/* `mask` is the bits to change, of `all` that the format has. */
static void clear_target(struct tile_work *work, enum target target, struct pipe_rect rect, uint32_t value,
                         uint32_t mask, uint32_t all)
{
    struct image *image = tile_image(work, target);
    if (!image || !(mask &= all))
        return;
    struct pipe_rect tile =
        rect_intersect(tile_rect(work->tile_x, work->tile_y), rect_of_image(&image->base));
    const struct tile *state = &image->tiles[tile_index(work, target)];
    rect = rect_intersect(rect, tile);
    if (rect_equal(rect, tile) && (mask == all || state->forms & TILE_CLEARED)) {
        image_clear_tile(image, tile_index(work, target), (state->fill & all & ~mask) | (value & mask));
        work->blocks[target] = NULL;
    } else if (!(state->forms & TILE_CLEARED) || (state->fill ^ value) & mask) {
        clear_blocks(work, target, rect, value, mask);
    }
}

void tile_clear(struct tile_work *work, const struct pipe_clear_command *command)
{
    const struct pipe_clear *clear = &command->clear;
    uint32_t color = 0;
    for (int channel = 0; channel < 4; channel++)
        color |= (uint32_t)byte_from_float(clear->color[channel]) << 8 * channel;
    for (int target = TARGET_COLOR; target < TARGET_COLOR + work->targets->color_count; target++)
        clear_target(work, target, command->rect, color, byte_mask(clear->color_mask),
                     tile_image(work, target)->base.desc.format == PIPE_FORMAT_RGBX8 ? ~OPAQUE_ALPHA : ~0U);
    /* Rounded as a primitive at this depth would be. */
    int32_t depth = vi_round(vf_splat((float)CLAMP(clear->depth, 0, 1) * PIPE_MAX_DEPTH))[0];
    clear_target(work, TARGET_DEPTH, command->rect, depth, -clear->clear_depth, PIPE_MAX_DEPTH);
    clear_target(work, TARGET_STENCIL, command->rect, clear->stencil, clear->stencil_mask, 255);
}
