/* Brings an image's forms up to date for each use. sampling.c decides on the copies for filtering. */
#include "raster/image/depth_source.h"
#include "raster/image/forms.h"

#include <assert.h>

enum { STALE_SLACK = 2 * TILE_PIXELS };

/* Goes up whenever an image stops being ready for sampling. Until then, a texture that was ready still is,
 * and a pass need not visit each of its levels. */
static _Atomic uint64_t epoch = 1;

static void renew_version(struct image *image) { image->version = image_unique_hash().low; }

static void add_stale(struct image *image, struct pipe_rect rect, int first_layer, int layers)
{
    bool was_stale = !rect_is_empty(image->stale);
    if (!was_stale)
        epoch++;
    image->stale = rect_union(image->stale, rect_intersect(rect, rect_of_image(&image->base)));
    image->stale_layers[0] = was_stale ? MIN(image->stale_layers[0], first_layer) : first_layer;
    image->stale_layers[1] =
        was_stale ? MAX(image->stale_layers[1], first_layer + layers) : first_layer + layers;
}

void image_mark_stale(struct image *image, struct pipe_rect rect, int first_layer, int layers)
{
    add_stale(image, rect, first_layer, layers);
    renew_version(image);
}

void image_release(struct image *image, struct pipe_rect rect, int first_layer, int layers, bool changed)
{
    assert(!image->depth_source);
    packed_free(image);
    image->unexpanded = false; /* the pass may have sampled it too */
    image->written = true;
    add_stale(image, rect, first_layer, layers);
    if (changed)
        renew_version(image);
}

void image_limit_stale(struct scratch *scratch, struct image *image, struct pipe_rect rect)
{
    if ((image->pairs || image->linear || image->byte_pairs) &&
        rect_area(rect_union(image->stale, rect)) >
            2 * (rect_area(image->stale) + rect_area(rect)) + STALE_SLACK)
        image_acquire(scratch, image, IMAGE_SAMPLE);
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

void image_install_depth_source(struct image *image, struct depth_source *source)
{
    assert(!image->depth_source && image->blocks);
    image->depth_source = source;
    renew_version(image);
}

static void end_depth_source(struct image *image)
{
    image->depth_source->destroy(image->depth_source);
    image->depth_source = NULL;
    /* The version named what the source would have drawn, and the tiles may never have held that. */
    image_mark_stale(image, rect_of_image(&image->base), 0, 1);
}

void image_discard(struct image *image)
{
    if (image->depth_source)
        end_depth_source(image);
    REF_ASSIGN(image->mirror.presenter, NULL);
}

/* Depths are sampled from their blocks, unless they have only ever been in rows. */
static bool update_depths(struct scratch *scratch, struct image *image)
{
    int first_layer = image->stale_layers[0], layers = image->stale_layers[1] - first_layer;
    if (image->rows && !image->blocks)
        return image_update_rows(scratch, image, image->stale, first_layer, layers);
    if (!image_allocate_blocks(image))
        return false;
    if (!image_tiles_have(image, TILE_IN_BLOCKS, image->stale, first_layer, layers))
        image_for_each_tile(scratch, image->stale, first_layer, layers, fill_blocks, image);
    return true;
}

static bool resolve_mirror(struct scratch *scratch, struct image *image)
{
    return !image->mirror.presenter || image->mirror.resolve(scratch, image);
}

static bool acquire_for_sampling(struct scratch *scratch, struct image *image)
{
    if (!resolve_mirror(scratch, image))
        return false;
    if (rect_is_empty(image->stale) || image->depth_source)
        return true;
    if (!(image_is_color(image) ? image_update_colors(scratch, image) : update_depths(scratch, image)))
        return false;
    image->stale = (struct pipe_rect){0};
    return true;
}

static bool update_all_rows(struct scratch *scratch, struct image *image)
{
    return image_update_rows(scratch, image, rect_of_image(&image->base), 0, image->base.desc.depth);
}

/* Afterwards each tile is cleared, in blocks or in rows. */
static bool resolve(struct scratch *scratch, struct image *image)
{
    if (image->depth_source) {
        image->depth_source->draw_all(image->depth_source, scratch);
        end_depth_source(image);
    }
    if (image->packed) {
        if (!update_all_rows(scratch, image))
            return false;
        image->unexpanded = false;
    }
    return resolve_mirror(scratch, image);
}

bool image_acquire(struct scratch *scratch, struct image *image, enum image_usage usage)
{
    if (!image)
        return true;
    if (usage == IMAGE_SAMPLE)
        return acquire_for_sampling(scratch, image);
    if (!resolve(scratch, image))
        return false;
    switch (usage) {
    case IMAGE_READ_ROWS: return update_all_rows(scratch, image);
    case IMAGE_WRITE:
        return image->blocks ||
               (image->base.desc.samples > 1 ? image_allocate_blocks(image) : image_allocate_rows(image));
    case IMAGE_WRITE_ROWS: return image_allocate_rows(image);
    case IMAGE_DRAW: return image_allocate_blocks(image);
    default: return true;
    }
}

bool texture_acquire(struct scratch *scratch, struct pipe_texture *texture)
{
    const uint64_t now = atomic_load_explicit(&epoch, memory_order_relaxed);
    if (texture->prepared == now)
        return true;
    const struct pipe_texture_desc *desc = &texture->desc;
    const bool needs_rows = desc->srgb && desc->target == PIPE_TEXTURE_3D; /* it is filtered in floats */
    for (int face = 0; face < pipe_texture_faces(desc); face++)
        for (int level = 0; level < desc->levels; level++) {
            struct image *image = image_of(desc->images[face][level]);
            if (!acquire_for_sampling(scratch, image) || (needs_rows && !resolve(scratch, image)))
                return false;
            if (desc->sampler.compare && image->depth_source)
                image->depth_source->find_bounds(image->depth_source, scratch);
        }
    /* A depth image may get a source without becoming stale. */
    if (image_is_color(image_of(desc->images[0][0])))
        texture->prepared = now;
    return true;
}
