/* Moves the texels of wide formats between planes of blocks, and rows in which each texel's words are
 * together. */
#include "raster/image/forms.h"

enum { BLOCK_BYTES = BLOCK_PIXELS * sizeof(uint32_t), ROW_WORDS = TILE_SIZE * PIPE_MAX_TEXEL_WORDS };

/* A vector's worth of one row's pixels. */
ALWAYS_INLINE void interleave(int words, const uint32_t *planes, ptrdiff_t plane_stride, void *texels)
{
    vi v[PIPE_MAX_TEXEL_WORDS];
    UNROLLED
    for (int k = 0; k < words; k++)
        v[k] = vi_load_strided(planes + k * plane_stride, BLOCK_BYTES);
    texel_store_row(words, texels, v);
}

ALWAYS_INLINE void read_rect(int words, const uint32_t *planes, ptrdiff_t plane_stride, struct pipe_rect rect,
                             struct pipe_memory to)
{
    const int first = rect.x0 & -LANES;
    const bool aligned = (rect.x0 | rect.x1) % LANES == 0;
    for (int y = rect.y0; y < rect.y1; y++, to = memory_at(to, 0, 1)) {
        _Alignas(64) uint32_t row[ROW_WORDS];
        char *out = aligned ? to.pixels : (char *)row;
        for (int x = first; x < rect.x1; x += LANES, out += words * VECTOR_BYTES)
            interleave(words, planes + pixel_in_tile(x, y), plane_stride, out);
        if (!aligned)
            memcpy(to.pixels, row + (rect.x0 - first) * words, sizeof *row * words * (rect.x1 - rect.x0));
    }
}

void planes_read(const struct image *image, const uint32_t *planes, ptrdiff_t plane_stride,
                 struct pipe_rect rect, struct pipe_memory to)
{
    if (image->words == 1)
        read_rect(1, planes, plane_stride, rect, to);
    else if (image->words == 2)
        read_rect(2, planes, plane_stride, rect, to);
    else
        read_rect(4, planes, plane_stride, rect, to);
}

ALWAYS_INLINE void write_rect(int words, uint32_t *planes, ptrdiff_t plane_stride, struct pipe_rect rect,
                              const uint32_t *texels, ptrdiff_t stride)
{
    for (int y = rect.y0; y < rect.y1; y++, texels += stride)
        for (int x = rect.x0; x < rect.x1;) {
            const uint32_t *from = texels + (x - rect.x0) * words;
            uint32_t *to = planes + pixel_in_tile(x, y);
            if (x % BLOCK_SIZE || x + LANES > rect.x1) {
                for (int k = 0; k < words; k++)
                    to[k * plane_stride] = from[k];
                x++;
                continue;
            }
            vi v[PIPE_MAX_TEXEL_WORDS];
            texel_load_row(words, from, v);
            UNROLLED
            for (int k = 0; k < words; k++)
                vi_store_strided(to + k * plane_stride, BLOCK_BYTES, v[k]);
            x += LANES;
        }
}

void planes_write(const struct image *image, uint32_t *planes, struct pipe_rect rect, const uint32_t *words,
                  ptrdiff_t stride)
{
    if (image->words == 2)
        write_rect(2, planes, image_plane_stride(image), rect, words, stride);
    else
        write_rect(4, planes, image_plane_stride(image), rect, words, stride);
}

ALWAYS_INLINE void average_samples(struct texel_layout layout, const struct image *image, bool srgb,
                                   const uint32_t *first, vi words[PIPE_MAX_TEXEL_WORDS])
{
    const int samples = image->base.desc.samples;
    vf sum[4] = {0};
    for (int sample = 0; sample < samples; sample++) {
        vf rgba[4];
        UNROLLED
        for (int k = 0; k < layout.words; k++)
            words[k] = vi_load(first + k * image_plane_stride(image) + sample * TILE_PIXELS);
        texel_decode(layout, srgb, words, rgba);
        UNROLLED
        for (int channel = 0; channel < 4; channel++)
            sum[channel] = same_nan(sum[channel] + rgba[channel] * (1.0F / (float)samples));
    }
    texel_encode(layout, srgb, sum, words);
}

enum { BAND_PIXELS = TILE_SIZE * BLOCK_SIZE };

/* Makes planes of one row of blocks. */
ALWAYS_INLINE void resolve_band(struct texel_layout layout, const struct image *image, int index,
                                struct pipe_rect band, int sample, uint32_t *resolved)
{
    for (int x = band.x0 & -BLOCK_SIZE; x < band.x1; x += BLOCK_SIZE) {
        const int at = pixel_in_tile(x, band.y0 & -BLOCK_SIZE);
        const bool split = image->split[(size_t)index * TILE_BLOCKS + at / BLOCK_PIXELS];
        for (int lane = 0; lane < BLOCK_PIXELS; lane += LANES) {
            const uint32_t *first = image_tile_blocks(image, index) + at + lane;
            vi words[PIPE_MAX_TEXEL_WORDS];
            if (split && sample < 0)
                average_samples(layout, image, sample == ALL_SAMPLES_SRGB, first, words);
            UNROLLED
            for (int k = 0; k < layout.words; k++)
                vi_store(resolved + k * BAND_PIXELS + at % BAND_PIXELS + lane,
                         split && sample < 0 ? words[k]
                                             : vi_load(first + k * image_plane_stride(image) +
                                                       (split ? sample * TILE_PIXELS : 0)));
        }
    }
}

void planes_read_samples(const struct image *image, int index, struct pipe_rect rect, int sample,
                         struct pipe_memory to)
{
    _Alignas(64) uint32_t resolved[PIPE_MAX_TEXEL_WORDS * BAND_PIXELS];
    for (int y = rect.y0 & -BLOCK_SIZE; y < rect.y1; y += BLOCK_SIZE) {
        struct pipe_rect band = {rect.x0, MAX(y, rect.y0), rect.x1, MIN(y + BLOCK_SIZE, rect.y1)};
        WITH_TEXEL_LAYOUT(image->base.desc.format, resolve_band(layout, image, index, band, sample, resolved))
        planes_read(image, resolved, BAND_PIXELS, rect_move(band, 0, -y),
                    memory_at(to, 0, band.y0 - rect.y0));
    }
}
