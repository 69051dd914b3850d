/* Works out what the sampler wants from an image that lacks the form that would hold it: footprints without
 * pairs, and words without rows. */
#include "raster/image/packed.h"
#include "raster/image/s3tc.h"

#include <assert.h>

/* For quotients below 2^20. */
ALWAYS_INLINE vi divide(vi dividend, int divisor, vi *remainder)
{
    vi quotient = vi_round(vf_from_int(dividend) * (1.0F / (float)divisor)),
       rest = dividend - quotient * divisor, over = rest >> 31;
    *remainder = rest + (over & divisor);
    return quotient + over;
}

/* Where texels are among the uploaded bytes. */
struct units {
    vi numbers;  /* of each texel, or of its block */
    vi in_block; /* counted row by row */
};

/* `y` counts on through the layers. */
ALWAYS_INLINE void find_units(enum pipe_format format, int width, vi x, vi y, struct units *units)
{
    int shift = pipe_format_has_blocks(format) ? 2 : 0;
    units->numbers = (y >> shift) * pipe_format_units(format, width) + (x >> shift);
    if (pipe_format_has_blocks(format))
        units->in_block = (y & 3) << 2 | (x & 3);
}

ALWAYS_INLINE vi fetch_texels(enum pipe_format format, const void *texels, const struct units *units)
{
    const size_t size = pipe_format_unit_size(format);
    if (pipe_format_has_blocks(format)) {
        struct s3tc_blocks blocks;
        vi fields[4];
        vi_load_records(fields, texels, (const uint32_t *)&units->numbers, size);
        s3tc_open(&blocks, format, fields);
        return s3tc_texel(&blocks, format, (vu)units->in_block);
    }
    if (!pipe_format_is_packed(format))
        return vi_gather_listed(texels, (const uint32_t *)&units->numbers);
    vi offsets = units->numbers * (int)size;
    return expand_texels(format, (vu)vi_gather(texels, offsets >> 2) >> (vu)(offsets & 3) * 8);
}

ALWAYS_INLINE vi fetch_at(enum pipe_format format, const struct image *image, vi addresses)
{
    struct units units = {.numbers = addresses};
    if (pipe_format_has_blocks(format)) {
        vi x, y = divide(addresses, image->base.desc.width, &x);
        find_units(format, image->base.desc.width, x, y, &units);
    }
    return fetch_texels(format, image->packed, &units);
}

vi image_packed_texels(const struct image *image, vi addresses)
{
    assert(image->packed);
    WITH_PACKED_FORMAT(image->base.desc.format, return fetch_at(format, image, addresses))
    return (vi){0};
}

/* From the interleaved bytes of two rows. */
ALWAYS_INLINE vi expand_footprint(enum pipe_format format, vi bytes)
{
    enum { FIRST = 0x01000100, SECOND = 0x03020302, THIRD = 0x05040504, NONE = 0x8080 };
    const quarter opaque = {0, ~0xffff, 0, ~0xffff}, all_channels = {FIRST, FIRST, SECOND, SECOND};
    switch (format) {
    case PIPE_FORMAT_L8: return vi_shuffle_bytes(bytes, all_channels) | vi_repeat_quarter(opaque);
    case PIPE_FORMAT_A8: return vi_shuffle_bytes(bytes, all_channels | (quarter){-1, NONE, -1, NONE});
    case PIPE_FORMAT_I8: return vi_shuffle_bytes(bytes, all_channels);
    case PIPE_FORMAT_LA8: return vi_shuffle_bytes(bytes, (quarter){FIRST, 0x03020100, THIRD, 0x07060504});
    case PIPE_FORMAT_R8:
        return vi_shuffle_bytes(bytes, all_channels | (quarter){~0xffff, -1, ~0xffff, -1}) |
               vi_repeat_quarter(opaque);
    case PIPE_FORMAT_RG8:
        return vi_shuffle_bytes(bytes, (quarter){0x03020100, -1, 0x07060504, -1}) | vi_repeat_quarter(opaque);
    default: return bytes;
    }
}

/* A vector of footprints. Their corners are the left ones, lower and upper, and then the right ones. */
struct corners {
    struct units units[4];
};

/* Returns whether a footprint wraps from the last column to the first. */
ALWAYS_INLINE bool find_corners(enum pipe_format format, const struct pipe_image_desc *desc, vi addresses,
                                struct corners *corners)
{
    int width = desc->width, height = desc->height;
    vi i, j = divide(addresses, width + 2, &i), first_row = {0};
    if (desc->depth > 1)
        first_row = divide(j, height + 1, &j) * height;
    i = vi_min(i, vi_splat(width));
    const vi columns[2] = {i - 1 + ((i == 0) & width), i & (i < width)},
             rows[2] = {first_row + j - 1 + ((j == 0) & height), first_row + (j & (j < height))};
    UNROLLED
    for (int corner = 0; corner < 4; corner++)
        find_units(format, width, columns[corner / 2], rows[corner % 2], &corners->units[corner]);
    return vi_signs(columns[1] == 0);
}

/* For footprints that do not wrap: one load gives both texels of a row. */
ALWAYS_INLINE void load_footprints(enum pipe_format format, const void *texels, const struct corners *corners,
                                   uint64_t *footprints)
{
    UNROLLED
    for (int k = 0; k < 4; k++) {
        vi rows[2];
        UNROLLED
        for (int row = 0; row < 2; row++)
            rows[row] = vi_load_scattered(texels, (const uint32_t *)&corners->units[row].numbers + k,
                                          pipe_format_unit_size(format));
        vi_store_strided(footprints + 2 * k, 64,
                         expand_footprint(format, vi_zip_low_bytes(rows[0], rows[1])));
    }
}

ALWAYS_INLINE void fetch_footprints(enum pipe_format format, const void *texels,
                                    const struct corners *corners, uint64_t *footprints)
{
    vi words[4];
    UNROLLED
    for (int corner = 0; corner < 4; corner++)
        words[corner] = fetch_texels(format, texels, &corners->units[corner]);
    UNROLLED
    for (int half = 0; half < 2; half++) {
        vi left = half ? vi_zip_high_bytes(words[0], words[1]) : vi_zip_low_bytes(words[0], words[1]),
           right = half ? vi_zip_high_bytes(words[2], words[3]) : vi_zip_low_bytes(words[2], words[3]);
        vi_store_strided(footprints + 4 * half, 64, vi_zip_low_pairs(left, right));
        vi_store_strided(footprints + 4 * half + 2, 64, vi_zip_high_pairs(left, right));
    }
}

/* In two loops, since one long chain for each vector would leave the processor waiting. */
ALWAYS_INLINE void find_footprints(enum pipe_format format, const struct image *image,
                                   const uint32_t *addresses, int count, uint64_t *restrict footprints)
{
    enum { VECTORS = 32 };
    const void *texels = pipe_format_is_packed(format) ? (const void *)image->packed : image->rows;
    const struct pipe_image_desc desc = image->base.desc;
    for (int left = count / LANES; left > 0; left -= VECTORS) {
        struct corners corners[VECTORS];
        bool wraps[VECTORS];
        for (int i = 0; i < MIN(left, VECTORS); i++, addresses += LANES)
            wraps[i] = find_corners(format, &desc, vi_load(addresses), &corners[i]);
        for (int i = 0; i < MIN(left, VECTORS); i++, footprints += 2 * LANES)
            if (pipe_format_has_blocks(format) || wraps[i])
                fetch_footprints(format, texels, &corners[i], footprints);
            else
                load_footprints(format, texels, &corners[i], footprints);
    }
}

void image_pair_footprints(const struct image *image, const uint32_t *addresses, int count,
                           uint64_t *footprints)
{
    if (atomic_load_explicit(&image->unexpanded, memory_order_acquire))
        WITH_PACKED_FORMAT(image->base.desc.format,
                           find_footprints(format, image, addresses, count, footprints))
    else
        find_footprints(PIPE_FORMAT_RGBA8, image, addresses, count, footprints);
}
