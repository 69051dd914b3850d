/* The copies of a colour image that are made for filtering, and the decisions to make them. */
#include "raster/image/color.h"
#include "raster/image/forms.h"
#include "raster/sched/workers.h"
#include "util/pool.h"
#include "util/shortcuts.h"

#include <assert.h>

enum { PAIR_BAND = 32, TEXELS_FOR_A_BLOCK = 256 }; /* copying these costs what a copy saves on one block */

/* Writes the entries of row j for texels x0 to x1, and the wrapped entries at its ends. A texel has `size`
 * bytes. */
ALWAYS_INLINE void interleave_row(const struct image *image, const uint8_t *texels, size_t size,
                                  uint8_t *pairs, int layer, int j, int x0, int x1)
{
    const size_t width = image->base.desc.width * size, height = image->base.desc.height, end = x1 * size;
    const uint8_t *below = texels + (layer * height + ((size_t)j ?: height) - 1) * width,
                  *above = texels + (layer * height + ((size_t)j < height ? j : 0)) * width;
    uint8_t *row = pairs + 2 * ((layer * (height + 1) + j) * (width + 2 * size) + size);
    for (size_t x = x0 * size; x < end; x += VECTOR_BYTES) {
        vi lower = vi_load(below + x), upper = vi_load(above + x);
        uint8_t tail[2 * VECTOR_BYTES], *to = x + VECTOR_BYTES <= end ? row + 2 * x : tail;
        vi_store_strided(to, 32, vi_zip_low_bytes(lower, upper));
        vi_store_strided(to + 16, 32, vi_zip_high_bytes(lower, upper));
        if (to == tail)
            memcpy(row + 2 * x, tail, 2 * (end - x));
    }
    memcpy(row - 2 * size, row + 2 * (width - size), 2 * size);
    memcpy(row + 2 * width, row, 2 * size);
}

typedef void row_pairer(const struct image *image, void *pairs, int layer, int j, int x0, int x1);

static void pair_row(const struct image *image, void *pairs, int layer, int j, int x0, int x1)
{
    interleave_row(image, (const uint8_t *)image->rows, sizeof *image->rows, pairs, layer, j, x0, x1);
}

static void pair_byte_row(const struct image *image, void *pairs, int layer, int j, int x0, int x1)
{
    interleave_row(image, image->packed, 1, pairs, layer, j, x0, x1);
}

static int stale_bands(const struct image *image)
{
    return DIVIDE_UP(image->stale.y1 + 1 - image->stale.y0, PAIR_BAND);
}

static void pair_band(const struct image *image, row_pairer *pair, void *pairs, int index)
{
    struct pipe_rect stale = image->stale;
    int layer = image->stale_layers[0] + index / stale_bands(image),
        first = stale.y0 + index % stale_bands(image) * PAIR_BAND;
    int height = image->base.desc.height;
    for (int j = first; j <= MIN(first + PAIR_BAND - 1, stale.y1); j++) {
        pair(image, pairs, layer, j, stale.x0, stale.x1);
        /* The first and last rows of entries are the same. */
        if ((j == 0 && stale.y1 < height) || (j == height && stale.y0 > 0))
            pair(image, pairs, layer, height - j, stale.x0, stale.x1);
    }
}

static void pair_stale_band(UNUSED struct scratch *scratch, void *data, int index)
{
    const struct image *image = data;
    if (image->pairs)
        pair_band(image, pair_row, image->pairs, index);
    if (image->byte_pairs)
        pair_band(image, pair_byte_row, image->byte_pairs, index);
}

/* Writes row y of the texels from x0 to x1, wherever `linear` has it, and the wrapped entries at its ends. */
static void linearize_row(const struct image *image, uint64_t *linear, int y, int x0, int x1)
{
    const int width = image->base.desc.width, height = image->base.desc.height;
    const ptrdiff_t stride = width + 2;
    uint64_t *row = linear + (y + 1) * stride + 1;
    for (int x = x0; x < x1; x += LANES) {
        struct colors texels = texels_from_srgb(vi_load(image_row(image, 0, y) + x));
        uint64_t tail[LANES], *to = x + LANES <= x1 ? row + x : tail;
        vi_store_strided(to, 32, (vi)texels.low);
        vi_store_strided(to + 2, 32, (vi)texels.high);
        if (to == tail)
            memcpy(row + x, tail, (x1 - x) * sizeof *tail);
    }
    row[-1] = row[width - 1];
    row[width] = row[0];
    if (y == 0)
        memcpy(row - 1 + height * stride, row - 1, stride * sizeof *row);
    if (y == height - 1)
        memcpy(linear, row - 1, stride * sizeof *row);
}

static void linearize_stale_band(UNUSED struct scratch *scratch, void *data, int index)
{
    const struct image *image = data;
    int first = image->stale.y0 + index * PAIR_BAND;
    for (int y = first; y < MIN(first + PAIR_BAND, image->stale.y1); y++)
        linearize_row(image, image->linear, y, image->stale.x0, image->stale.x1);
}

/* When most of an image changes, its copies are kept only if they paid their way last time. */
static void reconsider_copies(struct image *image, int64_t changed)
{
    int64_t texels = rect_area(rect_of_image(&image->base)) * image->base.desc.depth;
    if (changed < texels / 2)
        return;
    if (image->blocks_until_pairs > 0) {
        pool_free_exact(image->pairs, image_pair_bytes(image));
        pool_free_exact(image->linear, image_linear_bytes(image));
        image->pairs = image->linear = NULL;
        packed_free_pairs(image);
    }
    image->blocks_until_pairs = image->blocks_until_rows = (int)(texels / TEXELS_FOR_A_BLOCK);
}

bool image_update_colors(struct scratch *scratch, struct image *image)
{
    int first_layer = image->stale_layers[0], layers = image->stale_layers[1] - first_layer;
    bool rows_paid = image->blocks_until_rows <= 0;
    reconsider_copies(image, rect_area(image->stale) * layers);
    if (image->packed && !image->pairs && !image->linear && (!rows_paid || image->unexpanded) &&
        shortcut_is_on(SHORTCUT_PACKED_TEXELS)) {
        image->unexpanded = true;
        shortcut_count(SHORTCUT_PACKED_TEXELS, 1);
    } else if (!image_update_rows(scratch, image, image->stale, first_layer, layers)) {
        return false;
    }
    if (image->pairs || image->byte_pairs)
        workers_for(scratch, stale_bands(image) * layers,
                    rect_area(image->stale) * layers * (image->pairs ? 4 : 1) / 2, pair_stale_band, image);
    if (image->linear)
        workers_for(scratch, stale_bands(image), 4 * rect_area(image->stale), linearize_stale_band, image);
    return true;
}

/* Returns whether the image has now been sampled enough to pay for a better form. */
static bool count_down(atomic_int *blocks, int sampled)
{
    return atomic_load_explicit(blocks, memory_order_relaxed) <= 0 ||
           atomic_fetch_sub_explicit(blocks, sampled, memory_order_relaxed) <= sampled;
}

/* With the image's lock held. */
static bool expand_all(struct image *image)
{
    image->blocks_until_rows = 0;
    if (!image->unexpanded)
        return true;
    if (!image_allocate_rows(image))
        return false;
    for (size_t index = 0; index < image_tile_count(image); index++)
        image_fill_rows(image, (int)index);
    image->unexpanded = false;
    return true;
}

const uint32_t *image_request_rows(struct image *image, int jobs)
{
    if (count_down(&image->blocks_until_rows, jobs) && image->unexpanded &&
        pthread_mutex_trylock(&image->lock) == 0) {
        expand_all(image);
        pthread_mutex_unlock(&image->lock);
    }
    return image->unexpanded ? NULL : image->rows;
}

static void *make_pairs(const struct image *image, row_pairer *pair, size_t bytes)
{
    void *pairs = pool_allocate_exact(bytes);
    for (int layer = 0; pairs && layer < image->base.desc.depth; layer++)
        for (int j = 0; j <= image->base.desc.height; j++)
            pair(image, pairs, layer, j, 0, image->base.desc.width);
    return pairs;
}

static uint64_t *make_linear(const struct image *image)
{
    assert(image->base.desc.depth == 1);
    uint64_t *linear = pool_allocate_exact(image_linear_bytes(image));
    for (int y = 0; linear && y < image->base.desc.height; y++)
        linearize_row(image, linear, y, 0, image->base.desc.width);
    return linear;
}

const uint64_t *image_request_pairs(struct image *image, bool srgb, int jobs)
{
    uint64_t *_Atomic *copy = srgb ? &image->linear : &image->pairs;
    if (count_down(&image->blocks_until_pairs, jobs) && !*copy && pthread_mutex_trylock(&image->lock) == 0) {
        if (!*copy && expand_all(image))
            *copy = srgb ? make_linear(image) : make_pairs(image, pair_row, image_pair_bytes(image));
        pthread_mutex_unlock(&image->lock);
    }
    return *copy;
}

const uint16_t *image_request_byte_pairs(struct image *image, int jobs)
{
    /* They are a quarter of the size of the others, so they pay sooner. */
    if (count_down(&image->blocks_until_pairs, 4 * jobs) && !image->byte_pairs &&
        pthread_mutex_trylock(&image->lock) == 0) {
        if (!image->byte_pairs)
            image->byte_pairs = make_pairs(image, pair_byte_row, image_byte_pair_bytes(image));
        pthread_mutex_unlock(&image->lock);
    }
    return image->byte_pairs;
}
