/* Keeps the forms of an image that the sampler reads up to date. */
#include "raster/image/image.h"
#include "raster/workers.h"
#include "util/pool.h"

enum { PAIR_BAND = 32, TEXELS_PAIRED_FOR_A_JOB = 256, STALE_SLACK = 2 * TILE_PIXELS };

void image_mark_changed(struct image *image, struct pipe_rect rect, int first_layer, int layers)
{
    bool was_stale = !rect_is_empty(image->stale);
    image->stale = rect_union(image->stale, rect_intersect(rect, rect_of_image(&image->base)));
    image->stale_layers[0] = was_stale ? MIN(image->stale_layers[0], first_layer) : first_layer;
    image->stale_layers[1] =
        was_stale ? MAX(image->stale_layers[1], first_layer + layers) : first_layer + layers;
    image->version = image_new_signature().low;
}

void image_limit_stale(struct scratch *scratch, struct image *image, struct pipe_rect rect)
{
    if (image->pairs && rect_area(rect_union(image->stale, rect)) >
                            2 * (rect_area(image->stale) + rect_area(rect)) + STALE_SLACK)
        image_prepare_for_sampling(scratch, image);
}

static void fill_rows(void *image, int layer, struct pipe_rect part)
{
    image_fill_rows(image, image_tile_index(image, layer, part.x0 >> TILE_SHIFT, part.y0 >> TILE_SHIFT));
}

void image_prepare_depth_tile(struct image *image, int index)
{
    if (!(image->tiles[index].forms & TILE_CLEARED))
        image_fill_blocks(image, index);
}

static void fill_depth_blocks(void *image, int layer, struct pipe_rect part)
{
    image_prepare_depth_tile(image,
                             image_tile_index(image, layer, part.x0 >> TILE_SHIFT, part.y0 >> TILE_SHIFT));
}

static bool all_tiles_have(const struct image *image, unsigned forms, struct pipe_rect rect, int first_layer,
                           int layers)
{
    struct pipe_rect tiles = tiles_of(rect);
    for (int layer = first_layer; layer < first_layer + layers; layer++)
        for (int y = tiles.y0; y < tiles.y1; y++)
            for (int x = tiles.x0; x < tiles.x1; x++)
                if (!(image->tiles[image_tile_index(image, layer, x, y)].forms & forms))
                    return false;
    return true;
}

bool image_update_rows(struct scratch *scratch, struct image *image, struct pipe_rect rect, int first_layer,
                       int layers)
{
    if (!image_allocate_rows(image))
        return false;
    if (!all_tiles_have(image, TILE_IN_ROWS, rect, first_layer, layers))
        image_for_each_tile(scratch, rect, first_layer, layers, fill_rows, image);
    return true;
}

/* Writes the entries of row j for texels x0 to x1, and the wrapped entries at its ends. */
static void pair_row(const struct image *image, uint64_t *pairs, int layer, int j, int x0, int x1)
{
    int width = image->base.desc.width, height = image->base.desc.height;
    const uint32_t *below = image_row(image, layer, j ? j - 1 : height - 1),
                   *above = image_row(image, layer, j < height ? j : 0);
    uint64_t *row = pairs + ((size_t)layer * (height + 1) + j) * (width + 2) + 1;
    for (int x = x0; x < x1; x += LANES) {
        vi lower = vi_load(below + x) ^ (int32_t)0x80808080, upper = vi_load(above + x) ^ (int32_t)0x80808080;
        uint64_t tail[LANES], *to = x + LANES <= x1 ? row + x : tail;
        vi_store_strided(to, 32, vi_zip_low_bytes(lower, upper));
        vi_store_strided(to + 2, 32, vi_zip_high_bytes(lower, upper));
        if (to == tail)
            memcpy(row + x, tail, (x1 - x) * sizeof *tail);
    }
    row[-1] = row[width - 1];
    row[width] = row[0];
}

static int stale_bands(const struct image *image)
{
    return DIVIDE_UP(image->stale.y1 + 1 - image->stale.y0, PAIR_BAND);
}

static void pair_stale_band(UNUSED struct scratch *scratch, void *data, int index)
{
    const struct image *image = data;
    struct pipe_rect stale = image->stale;
    int layer = image->stale_layers[0] + index / stale_bands(image),
        first = stale.y0 + index % stale_bands(image) * PAIR_BAND;
    int height = image->base.desc.height;
    for (int j = first; j <= MIN(first + PAIR_BAND - 1, stale.y1); j++) {
        pair_row(image, image->pairs, layer, j, stale.x0, stale.x1);
        /* The first and last rows of entries are the same. */
        if ((j == 0 && stale.y1 < height) || (j == height && stale.y0 > 0))
            pair_row(image, image->pairs, layer, height - j, stale.x0, stale.x1);
    }
}

/* When most of an image changes, its pairs are kept only if they paid their way last time. */
static void reconsider_pairs(struct image *image, int64_t changed)
{
    int64_t texels = rect_area(rect_of_image(&image->base)) * image->base.desc.depth;
    if (changed < texels / 2)
        return;
    if (image->jobs_before_pairing > 0) {
        pool_free_exact(image->pairs, image_pair_bytes(image));
        image->pairs = NULL;
    }
    image->jobs_before_pairing = (int)(texels / TEXELS_PAIRED_FOR_A_JOB);
}

bool image_prepare_for_sampling(struct scratch *scratch, struct image *image)
{
    if (rect_is_empty(image->stale))
        return true;
    int first_layer = image->stale_layers[0], layers = image->stale_layers[1] - first_layer;
    if (image_is_color(image)) {
        if (!image_update_rows(scratch, image, image->stale, first_layer, layers))
            return false;
        reconsider_pairs(image, rect_area(image->stale) * layers);
        if (image->pairs)
            workers_for(scratch, stale_bands(image) * layers, 2 * rect_area(image->stale) * layers,
                        pair_stale_band, image);
    } else {
        if (!image_allocate_blocks(image))
            return false;
        image->sampled = true;
        if (!all_tiles_have(image, TILE_CLEARED | TILE_IN_BLOCKS, image->stale, first_layer, layers))
            image_for_each_tile(scratch, image->stale, first_layer, layers, fill_depth_blocks, image);
    }
    image->stale = (struct pipe_rect){0};
    return true;
}

void image_pair_footprint(const struct image *image, uint32_t address, uint64_t footprint[2])
{
    uint32_t width = image->base.desc.width, height = image->base.desc.height;
    uint32_t row = address / (width + 2), i = MIN(address % (width + 2), width), layer = row / (height + 1),
             j = row % (height + 1);
    const uint32_t *below = image_row(image, (int)layer, (int)(j ? j - 1 : height - 1)),
                   *above = image_row(image, (int)layer, (int)(j < height ? j : 0));
    uint32_t left = i ? i - 1 : width - 1, right = i < width ? i : 0;
    vi lower = vi_repeat_quarter((quarter){(int32_t)below[left], (int32_t)below[right]}),
       upper = vi_repeat_quarter((quarter){(int32_t)above[left], (int32_t)above[right]});
    vi entries = vi_zip_low_bytes(lower, upper) ^ (int32_t)0x80808080;
    memcpy(footprint, &entries, 2 * sizeof *footprint);
}

const uint64_t *image_request_pairs(struct image *image)
{
    if (atomic_fetch_sub_explicit(&image->jobs_before_pairing, image->jobs_before_pairing > 0,
                                  memory_order_relaxed) > 1 ||
        image->pairs)
        return image->pairs;
    pthread_mutex_lock(&image->pairing);
    uint64_t *pairs = image->pairs;
    if (!pairs && (pairs = pool_allocate_exact(image_pair_bytes(image)))) {
        for (int layer = 0; layer < image->base.desc.depth; layer++)
            for (int j = 0; j <= image->base.desc.height; j++)
                pair_row(image, pairs, layer, j, 0, image->base.desc.width);
        image->pairs = pairs;
    }
    pthread_mutex_unlock(&image->pairing);
    return pairs;
}
