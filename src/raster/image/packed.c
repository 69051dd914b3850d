/* Images that are kept as the program gave them: in one or two bytes a texel, or in S3TC blocks. */
#include "raster/image/packed.h"

#include "util/pool.h"

/* An S3TC block in each lane. */
struct blocks {
    vi colors[4];
    vu selectors;
    vu alphas[2]; /* of the first eight texels and of the last: four bits each in DXT3, and three in DXT5 */
    /* DXT5 only. The ramp has `steps` steps from the first alpha, and the sums are in those. */
    vi steps, first_sum, rise, reciprocal;
};

ALWAYS_INLINE vi join_channels(vus red_green, vus blue_alpha, int half)
{
    return half ? vi_join_halves((vi)((vu)red_green >> 16), (vi)blue_alpha)
                : vi_join_halves((vi)red_green, (vi)((vu)blue_alpha << 16));
}

/* Works on both of a block's ends at once, in the halves of a lane. */
ALWAYS_INLINE void find_colors(enum pipe_format format, vi ends, vi colors[4])
{
    const uint16_t third = 21846; /* over 2^16, it divides exactly up to 3 * 255 */
    vus red = (vus)ends >> 11, green = (vus)ends >> 5 & 63, blue = (vus)ends & 31;
    vus given[3] = {red << 3 | red >> 2, green << 2 | green >> 4, blue << 3 | blue >> 2}, mixed[3];
    vi four = format >= PIPE_FORMAT_DXT3 ? vi_splat(-1) : (ends & 0xffff) > (vi)((vu)ends >> 16);
    UNROLLED
    for (int i = 0; i < 3; i++) {
        vus sum = given[i] + (vus)((vu)given[i] << 16 | (vu)given[i] >> 16);
        mixed[i] = (vus)vs_multiply_high((vs)(sum + given[i]), vs_splat((int16_t)third));
        if (format < PIPE_FORMAT_DXT3)
            mixed[i] = (vus)vi_select(four, (vi)mixed[i], (vi)((vu)sum >> 17));
    }
    vus alpha = (vus)vs_splat(format < PIPE_FORMAT_DXT3 ? (int16_t)0xff00 : 0);
    vus mixed_alpha = format == PIPE_FORMAT_DXT1_RGBA ? alpha & (vus)(four | 0xffff) : alpha;
    UNROLLED
    for (int half = 0; half < 2; half++) {
        colors[half] = join_channels(given[0] | given[1] << 8, given[2] | alpha, half);
        colors[2 + half] = join_channels(mixed[0] | mixed[1] << 8, mixed[2] | mixed_alpha, half);
    }
}

ALWAYS_INLINE void load_blocks(struct blocks *blocks, enum pipe_format format, const uint8_t *bytes)
{
    vi fields[4];
    vi_load_consecutive_records(fields, bytes, (ptrdiff_t)pipe_format_unit_size(format));
    int colors_at = format >= PIPE_FORMAT_DXT3 ? 2 : 0;
    find_colors(format, fields[colors_at], blocks->colors);
    blocks->selectors = (vu)fields[colors_at + 1];
    if (format == PIPE_FORMAT_DXT3) {
        blocks->alphas[0] = (vu)fields[0];
        blocks->alphas[1] = (vu)fields[1];
    } else if (format == PIPE_FORMAT_DXT5) {
        vi first = fields[0] & 255, second = fields[0] >> 8 & 255, eight = first > second;
        blocks->alphas[0] = (vu)fields[0] >> 16 | (vu)fields[1] << 16;
        blocks->alphas[1] = (vu)fields[1] >> 8;
        blocks->steps = 5 + (eight & 2);
        blocks->first_sum = (vi)((vus)first * (vus)blocks->steps);
        blocks->rise = second - first;
        blocks->reciprocal = vi_select(eight, vi_splat(DIVIDE_UP(65536, 7)), vi_splat(DIVIDE_UP(65536, 5)));
    }
}

/* `number` counts the block's texels row by row. */
ALWAYS_INLINE vi pick_texel(const struct blocks *blocks, enum pipe_format format, int number)
{
    vi high = (vi)(blocks->selectors << (30 - 2 * number)), low = (vi)((vu)high << 1);
    vi color = vi_select(high, vi_select(low, blocks->colors[3], blocks->colors[2]),
                         vi_select(low, blocks->colors[1], blocks->colors[0]));
    if (format < PIPE_FORMAT_DXT3)
        return color;
    vu bits = blocks->alphas[number / 8];
    if (format == PIPE_FORMAT_DXT3) {
        vu alpha = bits >> 4 * (number & 7) << 28;
        return color | (vi)(alpha | alpha >> 4);
    }
    vi code = (vi)(bits >> 3 * (number & 7) & 7);
    vi step = vi_select(code - 2, -code & blocks->steps, code - 1);
    vs sum = (vs)((vus)blocks->first_sum + (vus)step * (vus)blocks->rise);
    vi alpha = vi_select(blocks->steps - code, 6 - code, (vi)vs_multiply_high(sum, (vs)blocks->reciprocal));
    return color | (vi)((vu)alpha << 24);
}

ALWAYS_INLINE void expand_blocks(enum pipe_format format, const uint8_t *bytes, int width, int height,
                                 uint32_t *words, ptrdiff_t stride)
{
    enum { SPAN = LANES * S3TC_BLOCK };
    for (int x = 0; x < width; x += SPAN) {
        uint32_t edge[S3TC_BLOCK * SPAN];
        bool whole = height >= S3TC_BLOCK && width - x >= SPAN;
        struct blocks blocks;
        load_blocks(&blocks, format, bytes + pipe_format_size(format, x, 1));
        UNROLLED
        for (int y = 0; y < S3TC_BLOCK; y++) {
            vi texels[S3TC_BLOCK];
            UNROLLED
            for (int i = 0; i < S3TC_BLOCK; i++)
                texels[i] = pick_texel(&blocks, format, y * S3TC_BLOCK + i);
            vi_store_records(whole ? words + y * stride + x : edge + y * SPAN, sizeof(quarter), texels[0],
                             texels[1], texels[2], texels[3]);
        }
        for (int y = 0; !whole && y < MIN(height, S3TC_BLOCK); y++)
            memcpy(words + y * stride + x, edge + y * SPAN, MIN(width - x, SPAN) * sizeof *words);
    }
}

ALWAYS_INLINE void expand_bytes(enum pipe_format format, const uint8_t *bytes, int width, uint32_t *words)
{
    size_t size = pipe_format_unit_size(format);
    for (int x = 0; x < width; x += LANES) {
        vi texels = vi_load_strided(bytes + x * size, 4 * (ptrdiff_t)size);
        if (size == 1)
            texels = vi_zip_low_bytes(texels, texels);
        texels = expand_texels(format, (vu)vi_zip_low_shorts(texels, texels));
        if (x + LANES <= width)
            vi_store(words + x, texels);
        else
            memcpy(words + x, &texels, (width - x) * sizeof *words);
    }
}

ALWAYS_INLINE void expand_rect(enum pipe_format format, const uint8_t *bytes, size_t byte_stride, int width,
                               int height, uint32_t *words, ptrdiff_t stride)
{
    for (int row = 0; row < pipe_format_units(format, height); row++, bytes += byte_stride) {
        if (pipe_format_has_blocks(format))
            expand_blocks(format, bytes, width, height - row * S3TC_BLOCK, words + row * stride * S3TC_BLOCK,
                          stride);
        else
            expand_bytes(format, bytes, width, words + row * stride);
    }
}

void packed_expand(enum pipe_format given, const uint8_t *bytes, int bytes_width, struct pipe_rect rect,
                   uint32_t *words, ptrdiff_t stride)
{
    bytes += pipe_format_size(given, bytes_width, rect.y0) + pipe_format_size(given, rect.x0, 1);
#define EXPAND                                                                                               \
    expand_rect(format, bytes, pipe_format_size(format, bytes_width, 1), rect.x1 - rect.x0,                  \
                rect.y1 - rect.y0, words, stride)
    switch (given) {
        FORMAT_CASE(DXT1_RGB, EXPAND)
        FORMAT_CASE(DXT1_RGBA, EXPAND)
        FORMAT_CASE(DXT3, EXPAND)
        FORMAT_CASE(DXT5, EXPAND)
    default: WITH_BYTE_FORMAT(given, EXPAND)
    }
#undef EXPAND
}

static size_t allocated_bytes(const struct image *image)
{
    const struct pipe_image_desc *desc = &image->base.desc;
    /* A vector of blocks may be loaded from the last one on. */
    return pipe_format_size(image->base.desc.format, desc->width, desc->height) * desc->depth +
           LANES * sizeof(quarter);
}

bool packed_allocate(struct image *image, bool cleared)
{
    if (!image->packed && (image->packed = pool_allocate_exact(allocated_bytes(image))) && cleared)
        memset(image->packed, 0, allocated_bytes(image));
    return image->packed;
}

void packed_free(struct image *image)
{
    if (image->packed)
        pool_free_exact(image->packed, allocated_bytes(image));
    image->packed = NULL;
}
