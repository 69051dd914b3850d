#include "raster/fragment/targets.h"

struct render_targets render_targets_of(const struct pipe_framebuffer *framebuffer)
{
    struct render_targets all = {
        .surfaces = {[TARGET_DEPTH] = framebuffer->depth, [TARGET_STENCIL] = framebuffer->stencil},
        .srgb = framebuffer->srgb,
        .hash = image_unique_hash()};
    memcpy(all.surfaces + TARGET_COLOR, framebuffer->color, framebuffer->color_count * sizeof *all.surfaces);
    for (int target = 0; target < TARGET_COLOR + framebuffer->color_count; target++)
        all.present |= (unsigned)(all.surfaces[target].image != NULL) << target;
    return all;
}

void targets_begin(struct tile_targets *targets, const struct render_targets *all, int tile_x, int tile_y)
{
    targets->all = all;
    targets->x = tile_x;
    targets->y = tile_y;
    memset(targets->blocks, 0, sizeof targets->blocks);
    targets->touched = targets->samples_passed = 0;
}

void targets_end(struct tile_targets *targets)
{
    FOR_EACH_BIT (target, targets->all->present)
        targets_close(targets, target);
}

uint32_t *targets_open(struct tile_targets *targets, enum target target)
{
    if (!targets->blocks[target]) {
        struct image *image = targets_image(targets, target);
        int index = targets_index(targets, target);
        image_fill_blocks(image, index);
        targets->plain[target] = image->tiles[index].plain;
        targets->blocks[target] = image_open_tile(image, index);
        image->tiles[index].hash = targets->all->hash;
    }
    return targets->blocks[target];
}

uint32_t *targets_read(struct tile_targets *targets, enum target target)
{
    if (targets->blocks[target])
        return targets->blocks[target];
    image_fill_blocks(targets_image(targets, target), targets_index(targets, target));
    return image_tile_blocks(targets_image(targets, target), targets_index(targets, target));
}

/* The cells that nothing has touched are plain again. */
void targets_close(struct tile_targets *targets, enum target target)
{
    if (targets->blocks[target])
        targets_tile(targets, target)->plain = targets->plain[target] & ~targets->touched;
    targets->blocks[target] = NULL;
}
