/* The stage that reads a rectangle of pixels. */
#include "raster/fragment/stages.h"

#include <math.h>

/* Where a block's pixels come from. */
struct source {
    const struct pipe_pixels *pixels;
    const uint32_t *words;
    int stride;
    bool is_wide;
    vf columns[BLOCK_VECTORS], rows[BLOCK_VECTORS];
};

ALWAYS_INLINE void find_source(struct source *source, const struct fragment_batch *batch, ptrdiff_t block)
{
    const struct pipe_pixels_command *command = batch->primitives->pixels[batch->blocks[block].slot];
    const struct pipe_image *image = command->pixels.image;
    source->pixels = &command->pixels;
    source->words = image ? image_of(image)->rows : command->words;
    source->stride = image ? image->desc.width : command->pixels.width;
    source->is_wide = image && pipe_format_is_wide(image->desc.format);
    slot_over_block(source->columns, batch->primitives->source[0], batch->blocks[block]);
    slot_over_block(source->rows, batch->primitives->source[1], batch->blocks[block]);
}

ALWAYS_INLINE vi row_starts(const struct source *source, int h)
{
    return vi_clamp(vi_truncate(source->rows[h]), 0, source->pixels->height - 1) * source->stride;
}

ALWAYS_INLINE vi addresses(const struct source *source, int h)
{
    return row_starts(source, h) + vi_clamp(vi_truncate(source->columns[h]), 0, source->pixels->width - 1);
}

/* For a format of one word. */
ALWAYS_INLINE vi read_words(const struct source *source, int h)
{
    const struct pipe_pixels *pixels = source->pixels;
    const float left = source->columns[0][0];
    if (pixels->zoom_x != 1 || fabsf(pixels->zoom_y) != 1 ||
        !(left >= 0 && left < (float)MIN(pixels->width - 3, 1 << 20)))
        return vi_gather(source->words, addresses(source, h));
    _Alignas(64) uint32_t starts[LANES];
    vi_store(starts, row_starts(source, h) + (int)left);
    return vi_load_scattered(source->words, starts, sizeof *source->words);
}

static void read_floats(const struct source *source, int h, vf rgba[4])
{
    if (source->pixels->image)
        return image_load_colors(image_of(source->pixels->image), false, addresses(source, h), rgba);
    const vi words = read_words(source, h);
    for (int channel = 0; channel < 4; channel++)
        rgba[channel] = vf_from_byte(words, 8 * channel);
}

ALWAYS_INLINE struct colors read_colors(const struct source *source, int h)
{
    if (LIKELY(!source->is_wide))
        return colors_unpack(read_words(source, h));
    vf rgba[4];
    read_floats(source, h, rgba);
    return colors_from_channels(channels_from_floats(rgba[0]), channels_from_floats(rgba[1]),
                                channels_from_floats(rgba[2]), channels_from_floats(rgba[3]));
}

void stage_pixels(struct fragment_batch *batch, const struct stage *stage)
{
    const enum pipe_pixels_kind kind = batch->variant->key.pixels_kind;
    FOR_EACH_BLOCK (block, batch) {
        struct source source;
        vi kept[BLOCK_VECTORS];
        find_source(&source, batch, block);
        FOR_EACH_VECTOR (h) {
            ptrdiff_t i = block * BLOCK_VECTORS + h;
            if (kind == PIPE_PIXELS_MASK)
                kept[h] = read_words(&source, h) != 0;
            else if (kind == PIPE_PIXELS_COLOR)
                batch->colors[stage->out][i] = read_colors(&source, h);
            else if (kind == PIPE_PIXELS_DEPTH)
                batch->replaced[i] =
                    vi_clamp(read_words(&source, h), 0, depth_max_word(batch->state->depth_range.is_float));
            else
                batch->replaced[i] = read_words(&source, h) & 255;
        }
        if (kind == PIPE_PIXELS_MASK)
            coverage_keep(&batch->coverage[block], kept);
    }
}

void batch_read_pixel_channel(const struct fragment_batch *batch, int channel, vf *out)
{
    FOR_EACH_BLOCK (block, batch) {
        struct source source;
        find_source(&source, batch, block);
        for (int h = 0; h < BLOCK_VECTORS; h++) {
            vf rgba[4];
            read_floats(&source, h, rgba);
            out[block * BLOCK_VECTORS + h] = rgba[channel];
        }
    }
}
