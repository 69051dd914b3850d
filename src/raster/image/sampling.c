/* Keeps the forms of an image that the sampler reads up to date. */
#include "raster/lazy/deferred.h"
#include "raster/sched/workers.h"
#include "util/pool.h"
#include "util/shortcuts.h"

enum { PAIR_BAND = 32, TEXELS_PAIRED_FOR_A_JOB = 256, STALE_SLACK = 2 * TILE_PIXELS };

/* Goes up whenever an image stops being ready for sampling. Until then, a texture that was ready still is,
 * and a pass need not visit each of its levels. Like the images, it belongs to the running pass. */
static uint64_t spoilings = 1;

void image_mark_changed(struct image *image, struct pipe_rect rect, int first_layer, int layers)
{
    packed_free(image);
    image->written = true;
    image_mark_stale(image, rect, first_layer, layers);
}

void image_mark_stale(struct image *image, struct pipe_rect rect, int first_layer, int layers)
{
    bool was_stale = !rect_is_empty(image->stale);
    spoilings += !was_stale;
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

static void fill_blocks(void *image, int layer, struct pipe_rect part)
{
    image_fill_blocks(image, image_tile_index(image, layer, part.x0 >> TILE_SHIFT, part.y0 >> TILE_SHIFT));
}

bool image_tiles_have(const struct image *image, unsigned forms, struct pipe_rect rect, int first_layer,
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
    if (!image_tiles_have(image, TILE_IN_ROWS, rect, first_layer, layers))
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
        vi lower = vi_load(below + x), upper = vi_load(above + x);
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
    if (rect_is_empty(image->stale) || image->deferred)
        return true;
    int first_layer = image->stale_layers[0], layers = image->stale_layers[1] - first_layer;
    if (image_is_color(image)) {
        bool paid = image->jobs_before_pairing <= 0;
        reconsider_pairs(image, rect_area(image->stale) * layers);
        if (image->packed && !image->pairs && (!paid || image->unexpanded) &&
            shortcut_is_on(SHORTCUT_PACKED_TEXELS)) {
            image->unexpanded = true;
            shortcut_count(SHORTCUT_PACKED_TEXELS, 1);
        } else if (!image_update_rows(scratch, image, image->stale, first_layer, layers)) {
            return false;
        }
        if (image->pairs)
            workers_for(scratch, stale_bands(image) * layers, 2 * rect_area(image->stale) * layers,
                        pair_stale_band, image);
    } else if (image->rows && !image->blocks) {
        image_update_rows(scratch, image, image->stale, first_layer, layers);
    } else {
        if (!image_allocate_blocks(image))
            return false;
        if (!image_tiles_have(image, TILE_IN_BLOCKS, image->stale, first_layer, layers))
            image_for_each_tile(scratch, image->stale, first_layer, layers, fill_blocks, image);
    }
    image->stale = (struct pipe_rect){0};
    return true;
}

bool texture_prepare_for_sampling(struct scratch *scratch, struct pipe_texture *texture)
{
    if (texture->prepared == spoilings)
        return true;
    const struct pipe_texture_desc *desc = &texture->desc;
    for (int face = 0; face < pipe_texture_faces(desc); face++)
        for (int level = 0; level < desc->levels; level++) {
            struct image *image = image_of(desc->images[face][level]);
            if (!image_prepare_for_sampling(scratch, image))
                return false;
            if (desc->sampler.compare)
                deferred_find_bounds(scratch, image);
        }
    /* A depth image may be deferred without becoming stale. */
    if (image_is_color(image_of(desc->images[0][0])))
        texture->prepared = spoilings;
    return true;
}

/* Returns whether the image has now been sampled enough to pay for a better form. */
static bool count_jobs(struct image *image, int jobs)
{
    return atomic_load_explicit(&image->jobs_before_pairing, memory_order_relaxed) <= 0 ||
           atomic_fetch_sub_explicit(&image->jobs_before_pairing, jobs, memory_order_relaxed) <= jobs;
}

/* With the image's lock held. */
static bool expand_all(struct image *image)
{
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
    if (count_jobs(image, jobs) && image->unexpanded && pthread_mutex_trylock(&image->pairing) == 0) {
        expand_all(image);
        pthread_mutex_unlock(&image->pairing);
    }
    return image->unexpanded ? NULL : image->rows;
}

const uint64_t *image_request_pairs(struct image *image, int jobs)
{
    if (!count_jobs(image, jobs) || image->pairs || pthread_mutex_trylock(&image->pairing) != 0)
        return image->pairs;
    uint64_t *pairs = image->pairs;
    if (!pairs && expand_all(image) && (pairs = pool_allocate_exact(image_pair_bytes(image)))) {
        for (int layer = 0; layer < image->base.desc.depth; layer++)
            for (int j = 0; j <= image->base.desc.height; j++)
                pair_row(image, pairs, layer, j, 0, image->base.desc.width);
        image->pairs = pairs;
    }
    pthread_mutex_unlock(&image->pairing);
    return pairs;
}
