/* Images that are kept as the program gave them: in one or two bytes a texel, or in S3TC blocks. */
#include "raster/image/packed.h"

#include "raster/image/forms.h"
#include "raster/image/s3tc.h"
#include "util/pool.h"

ALWAYS_INLINE void expand_blocks(enum pipe_format format, const uint8_t *bytes, int width, int height,
                                 uint32_t *words, ptrdiff_t stride)
{
    enum { SPAN = LANES * S3TC_BLOCK };
    for (int x = 0; x < width; x += SPAN) {
        uint32_t edge[S3TC_BLOCK * SPAN];
        bool whole = height >= S3TC_BLOCK && width - x >= SPAN;
        struct s3tc_blocks blocks;
        vi fields[4];
        vi_load_consecutive_records(fields, bytes + pipe_format_size(format, x, 1),
                                    (ptrdiff_t)pipe_format_unit_size(format));
        s3tc_open(&blocks, format, fields);
        UNROLLED
        for (int y = 0; y < S3TC_BLOCK; y++) {
            vi texels[S3TC_BLOCK];
            UNROLLED
            for (int i = 0; i < S3TC_BLOCK; i++)
                texels[i] = s3tc_texel(&blocks, format, (vu){0} + (uint32_t)(y * S3TC_BLOCK + i));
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
    WITH_PACKED_FORMAT(given, expand_rect(format, bytes, pipe_format_size(format, bytes_width, 1),
                                          rect.x1 - rect.x0, rect.y1 - rect.y0, words, stride))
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

void packed_free_pairs(struct image *image)
{
    pool_free_exact(image->byte_pairs, image_byte_pair_bytes(image));
    image->byte_pairs = NULL;
}

void packed_free(struct image *image)
{
    if (!image->packed)
        return;
    packed_free_pairs(image);
    pool_free_exact(image->packed, allocated_bytes(image));
    image->packed = NULL;
}
