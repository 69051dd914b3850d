/* Loads the texels of primitives that show a texture at its own size. Set-up has found those. */
#include "raster/fragment/stages.h"

uint32_t batch_find_unscaled(const struct fragment_batch *batch, int unit)
{
    uint32_t blocks = 0;
    FOR_EACH_BLOCK (block, batch)
        blocks |= (uint32_t)(batch->primitives->unscaled[unit].stride[batch->blocks[block].slot] != 0)
                  << block;
    return blocks;
}

void batch_load_unscaled(const struct fragment_batch *restrict batch, int unit, struct colors *restrict out)
{
    const struct unscaled_texels *texels = &batch->primitives->unscaled[unit];
    struct image *image = image_of(batch->state->pixel->textures[unit]->desc.images[0][0]);
    const uint32_t *rows = image_sampled_rows(image, batch->count), last = image->last_texel;
    FOR_EACH_BLOCK (block, batch) {
        struct queued_block queued = batch->blocks[block];
        int stride = texels->stride[queued.slot];
        if (!stride)
            continue;
        /* Pixels that the primitive does not cover may be outside the image. */
        int first = texels->first[queued.slot] + block_y(queued.index) * stride + block_x(queued.index);
        bool inside =
            rows && (uint32_t)first <= last && (uint32_t)(first + (BLOCK_SIZE - 1) * stride) <= last;
        FOR_EACH_VECTOR (h) {
            vi words;
            if (inside) {
                words =
                    vi_load_strided(rows + first + h * QUARTERS * stride, stride * (ptrdiff_t)sizeof *rows);
            } else {
                vi addresses =
                    (vi)vu_min((vu)(first + lane_y(h) * stride + lane_x()), (vu)vi_splat((int32_t)last));
                words = rows ? vi_gather(rows, addresses) : image_packed_texels(image, addresses);
            }
            out[block * BLOCK_VECTORS + h] = colors_unpack(words);
        }
    }
}
