/* Blits that involve a wide format, sRGB, or two formats of depth. They go through floats, a row at a time.
 */
#include "raster/image/depth.h"
#include "raster/image/transfer.h"

enum {
    ROW_VECTORS = TILE_SIZE / LANES,
    ROW_WORDS = TILE_SIZE * PIPE_MAX_TEXEL_WORDS,
    BAND_ROWS = 2 * BLOCK_SIZE
};

struct row {
    vf values[ROW_VECTORS][4];
};

/* Z24 takes the layout of one float, and is converted on the way. */
static enum pipe_format layout_format(const struct image *image)
{
    return image_is_color(image) ? image->base.desc.format : PIPE_FORMAT_Z32F;
}

ALWAYS_INLINE void decode(struct texel_layout layout, const struct copy *copy, vi words[4], vf rgba[4])
{
    if (layout.type == PIPE_FLOAT32 && copy->source->base.desc.format == PIPE_FORMAT_Z24)
        words[0] = (vi)(vf_from_int(words[0]) / PIPE_MAX_DEPTH);
    texel_decode(layout, copy->transfer->blit.decode_srgb, words, rgba);
}

ALWAYS_INLINE void decode_row(struct texel_layout layout, const struct copy *copy, const uint32_t *texels,
                              int count, struct row *row)
{
    for (int i = 0; i * LANES < count; i++) {
        vi words[4];
        texel_load_row(layout.words, texels + i * LANES * layout.words, words);
        decode(layout, copy, words, row->values[i]);
    }
}

ALWAYS_INLINE void gather_row(struct texel_layout layout, const struct copy *copy, const uint32_t *texels,
                              const int32_t *columns, int count, struct row *row)
{
    for (int i = 0; i * LANES < count; i++) {
        vi words[4];
        texel_gather(layout, texels, (const uint32_t *)columns + i * LANES, words);
        decode(layout, copy, words, row->values[i]);
    }
}

static void load_columns(const struct copy *copy, const uint32_t *texels, const int32_t *columns, int count,
                         struct row *row){
    WITH_TEXEL_LAYOUT(layout_format(copy->source), gather_row(layout, copy, texels, columns, count, row))}

/* Half of COLOR_ONE is rounded up to 2^14, so that a mipmap's weights are exactly a half. */
ALWAYS_INLINE vf weight_of(vi weight)
{
    return vf_from_int(weight) * 0x1p-15F;
}

static void mix_rows(struct row *row, const struct row *other, int count, const int32_t *weights, int weight)
{
    for (int i = 0; i * LANES < count; i++) {
        vf share = weight_of(weights ? vi_load(weights + i * LANES) : vi_splat(weight));
        UNROLLED
        for (int channel = 0; channel < 4; channel++)
            row->values[i][channel] =
                same_nan(texel_mix(row->values[i][channel], other->values[i][channel], share));
    }
}

static void filter_row(const struct copy *copy, int layer, int y, const struct axis *columns, struct row *row)
{
    const int count = columns->end - columns->first;
    load_columns(copy, image_row(copy->source, layer, y), columns->low, count, row);
    if (copy->transfer->blit.filter != PIPE_FILTER_LINEAR)
        return;
    struct row right;
    load_columns(copy, image_row(copy->source, layer, y), columns->high, count, &right);
    mix_rows(row, &right, count, columns->weight, 0);
}

static void filter_layer(const struct copy *copy, int layer, const struct axis *columns,
                         const struct axis *rows, int y, struct row *row)
{
    filter_row(copy, layer, rows->low[y], columns, row);
    if (!rows->weight[y])
        return;
    struct row upper;
    filter_row(copy, layer, rows->high[y], columns, &upper);
    mix_rows(row, &upper, columns->end - columns->first, NULL, rows->weight[y]);
}

static void swizzle_row(const enum pipe_swizzle swizzle[4], struct row *row, int count)
{
    for (int i = 0; i * LANES < count; i++) {
        vf choices[] = {[PIPE_ONE] = vf_splat(1)};
        memcpy(choices, row->values[i], sizeof row->values[i]);
        for (int channel = 0; channel < 4; channel++)
            row->values[i][channel] = choices[swizzle[channel]];
    }
}

ALWAYS_INLINE void encode_row(struct texel_layout layout, const struct copy *copy, const struct row *row,
                              int count, uint32_t *texels)
{
    for (int i = 0; i * LANES < count; i++) {
        vi words[4];
        texel_encode(layout, copy->transfer->blit.encode_srgb, row->values[i], words);
        if (layout.type == PIPE_FLOAT32 && copy->destination->base.desc.format == PIPE_FORMAT_Z24)
            words[0] = depth_reference((vf)words[0], false);
        texel_store_row(layout.words, texels + i * LANES * layout.words, words);
    }
}

static void store_row(const struct copy *copy, struct row *row, int count, uint32_t *texels)
{
    if (copy->transfer->blit.swizzle)
        swizzle_row(copy->transfer->blit.swizzle, row, count);
    FOR_EACH_BIT (channel, PIPE_MASK_RGBA & ~pipe_format_info(copy->destination->base.desc.format)->channels)
        for (int i = 0; i * LANES < count; i++)
            row->values[i][channel] = vf_splat(channel == PIPE_ALPHA);
    WITH_TEXEL_LAYOUT(layout_format(copy->destination), encode_row(layout, copy, row, count, texels))
}

static void convert_scaled(const struct copy *copy, int layer, struct pipe_rect part)
{
    const struct pipe_blit *blit = &copy->transfer->blit;
    struct axis columns, rows;
    blit_map_axes(copy, part, blit->filter == PIPE_FILTER_LINEAR, &columns, &rows);
    const int count = columns.end - columns.first;
    for (int y = 0; count > 0 && y < rows.end - rows.first; y++) {
        struct row row, next;
        _Alignas(64) uint32_t texels[ROW_WORDS];
        filter_layer(copy, blit->source.layer, &columns, &rows, y, &row);
        if (blit->averages_layers) {
            filter_layer(copy, blit->source.layer + 1, &columns, &rows, y, &next);
            mix_rows(&row, &next, count, NULL, 1 << 14);
        }
        store_row(copy, &row, count, texels);
        image_write(copy->destination, layer,
                    (struct pipe_rect){columns.first, rows.first + y, columns.end, rows.first + y + 1},
                    ALL_SAMPLES, texels, 0, copy->hash);
    }
}

static void convert_band(const struct copy *copy, int layer, struct pipe_rect band, int sample)
{
    const struct pipe_blit *blit = &copy->transfer->blit;
    _Alignas(64) uint32_t texels[BAND_ROWS][ROW_WORDS];
    struct pipe_rect read =
        blit_read_unscaled(copy, band, sample < 0 && blit->decode_srgb ? ALL_SAMPLES_SRGB : sample,
                           (struct pipe_memory){.pixels = texels, .stride = sizeof *texels});
    if (rect_is_empty(read))
        return;
    bool same = copy->source->base.desc.format == copy->destination->base.desc.format && !blit->swizzle &&
                blit->decode_srgb == blit->encode_srgb;
    for (int y = 0, count = read.x1 - read.x0; !same && y < read.y1 - read.y0; y++) {
        struct row row;
        WITH_TEXEL_LAYOUT(layout_format(copy->source), decode_row(layout, copy, texels[y], count, &row))
        store_row(copy, &row, count, texels[y]);
    }
    image_write(copy->destination, layer, read, sample, texels[0], ROW_WORDS, copy->hash);
}

void blit_convert_part(void *data, int layer, struct pipe_rect part)
{
    const struct copy *copy = data;
    if (!copy->unscaled) {
        convert_scaled(copy, layer, part);
        return;
    }
    const int samples = copy->destination->base.desc.samples;
    const bool by_sample = samples > 1 && copy->source->base.desc.samples == samples;
    for (int sample = 0; sample < (by_sample ? samples : 1); sample++)
        for (int y = part.y0; y < part.y1; y += BAND_ROWS)
            convert_band(copy, layer, (struct pipe_rect){part.x0, y, part.x1, MIN(y + BAND_ROWS, part.y1)},
                         by_sample ? sample : ALL_SAMPLES);
}
