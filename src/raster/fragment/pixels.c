/* The stage that reads a rectangle of pixels. */
#include "raster/fragment/stages.h"

#include <math.h>

static void read_block(const struct fragment_batch *batch, int block, vi words[BLOCK_VECTORS])
{
    const struct pipe_pixels_command *command = batch->primitives->pixels[batch->blocks[block].slot];
    const struct pipe_pixels *pixels = &command->pixels;
    const uint32_t *source = pixels->image ? image_of(pixels->image)->rows : command->words;
    int stride = pixels->image ? pixels->image->desc.width : pixels->width;

    vf columns[BLOCK_VECTORS], rows[BLOCK_VECTORS];
    slot_over_block(columns, batch->primitives->source[0], batch->blocks[block]);
    slot_over_block(rows, batch->primitives->source[1], batch->blocks[block]);
    if (pixels->zoom_x == 1 && fabsf(pixels->zoom_y) == 1 && columns[0][0] >= 0 &&
        columns[0][0] < (float)MIN(pixels->width - 3, 1 << 20)) {
        int x = (int)columns[0][0];
        FOR_EACH_VECTOR (h) {
            _Alignas(64) uint32_t starts[LANES];
            vi_store(starts, vi_clamp(vi_truncate(rows[h]), 0, pixels->height - 1) * stride + x);
            words[h] = vi_load_scattered(source, starts, sizeof *source);
        }
        return;
    }
    FOR_EACH_VECTOR (h) {
        vi x = vi_clamp(vi_truncate(columns[h]), 0, pixels->width - 1),
           y = vi_clamp(vi_truncate(rows[h]), 0, pixels->height - 1);
        words[h] = vi_gather(source, y * stride + x);
    }
}

void stage_pixels(struct fragment_batch *batch, const struct stage *stage)
{
    enum pipe_pixels_kind kind = batch->variant->key.pixels_kind;
    FOR_EACH_BLOCK (block, batch) {
        vi words[BLOCK_VECTORS];
        read_block(batch, block, words);
        FOR_EACH_VECTOR (h) {
            ptrdiff_t i = block * BLOCK_VECTORS + h;
            if (kind == PIPE_PIXELS_MASK)
                words[h] = words[h] != 0;
            else if (kind == PIPE_PIXELS_COLOR)
                batch->colors[stage->out][i] = colors_unpack(words[h]);
            else
                batch->replaced[i] = words[h] & (kind == PIPE_PIXELS_DEPTH ? PIPE_MAX_DEPTH : 255);
        }
        if (kind == PIPE_PIXELS_MASK)
            coverage_keep(&batch->coverage[block], words);
    }
}
