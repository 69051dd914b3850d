/* An image's life and memory. */
#include "raster/image/forms.h"
#include "raster/sched/workers.h"
#include "util/pool.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { ROW_SLACK = 128 }; /* bytes that a vector load may reach past the last row */

static _Atomic uint64_t serial;

struct hash image_unique_hash(void) { return (struct hash){++serial, 2}; }

static size_t block_bytes(const struct image *image)
{
    size_t split_bytes = image->base.desc.samples > 1 ? TILE_BLOCKS : 0;
    return image_tile_count(image) *
           (sizeof(uint32_t) * image->words * image_plane_stride(image) + split_bytes);
}

static size_t row_bytes(const struct image *image)
{
    const struct pipe_image_desc *desc = &image->base.desc;
    return sizeof *image->rows * image->words * desc->width * desc->height * desc->depth + ROW_SLACK;
}

static void destroy(void *object)
{
    struct image *image = object;
    image_discard(image);
    ref_drop(image->stash);
    if (image->blocks)
        munmap(image->blocks, block_bytes(image));
    pool_free_exact(image->rows, row_bytes(image));
    pool_free_exact(image->pairs, image_pair_bytes(image));
    pool_free_exact(image->linear, image_linear_bytes(image));
    packed_free(image);
    free(image);
}

struct pipe_image *image_create(const struct pipe_image_desc *desc)
{
    int across = DIVIDE_UP(desc->width, TILE_SIZE), down = DIVIDE_UP(desc->height, TILE_SIZE);
    struct image *image = malloc(sizeof *image + sizeof(struct tile) * across * down * desc->depth);
    if (!image)
        return NULL;
    *image = (struct image){
        .base.desc = *desc,
        .words = pipe_format_info(desc->format)->words,
        .blocks_until_pairs = 1,
        .blocks_until_rows = 1,
        .pair_strides = (desc->width + 2) << 16 | 1,
        .last_pair = (uint32_t)(desc->width + 2) * (desc->height + 1) * desc->depth - 2,
        .row_strides = desc->width << 16 | 1,
        .last_texel = (uint32_t)desc->width * desc->height * desc->depth - 1,
        .last_texels = (desc->height - 1) << 16 | (desc->width - 1),
        .scale = {256.0F * desc->width, 256.0F * desc->height, 128.0F * desc->height},
        .tiles_across = across,
        .tiles_down = down,
        .stale = {0, 0, desc->width, desc->height},
        .stale_layers = {0, desc->depth},
        .version = ++serial,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    ref_init(&image->base.ref, destroy);
    /* A DXT1 block of zeros is opaque. */
    struct texel zeros = {{desc->format == PIPE_FORMAT_DXT1_RGBA ? OPAQUE_ALPHA : 0}};
    if (pipe_format_is_wide(desc->format))
        zeros = texel_of_color(desc->format, false, (const float[4]){0});
    for (size_t index = 0; index < image_tile_count(image); index++) {
        image->tiles[index] = (struct tile){0};
        image_clear_tile(image, (int)index, zeros);
    }
    return &image->base;
}

bool image_allocate_rows(struct image *image)
{
    if (!image->rows)
        image->rows = pool_allocate_exact(row_bytes(image));
    return image->rows;
}

bool image_allocate_blocks(struct image *image)
{
    if (image->blocks)
        return true;
    /* Mapped, so that tiles that are never drawn to take no memory. */
    void *blocks = mmap(NULL, block_bytes(image), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (blocks == MAP_FAILED)
        return false;
    image->blocks = blocks;
    if (!image_is_color(image) && image->rows) /* from now on it is sampled from its blocks */
        image_mark_stale(image, rect_of_image(&image->base), 0, image->base.desc.depth);
    if (image->base.desc.samples > 1 && image_is_color(image))
        image->split = (uint8_t *)image_tile_blocks(image, (int)image_tile_count(image));
    return true;
}

void *image_initial_texels(struct pipe_image *base)
{
    struct image *image = image_of(base);
    bool packed = pipe_format_is_packed(base->desc.format);
    if (!(packed ? packed_allocate(image, false) : image_allocate_rows(image)))
        return NULL;
    struct tile uploaded = {.forms = packed ? TILE_PACKED : TILE_IN_ROWS, .hash = image_unique_hash()};
    for (size_t index = 0; index < image_tile_count(image); index++)
        image->tiles[index] = uploaded;
    return packed ? (void *)image->packed : image->rows;
}

void image_trade_texels(struct image *image, struct image *uploaded)
{
    if (pipe_format_is_packed(image->base.desc.format))
        SWAP(image->packed, uploaded->packed);
    else
        SWAP(image->rows, uploaded->rows);
    memcpy(image->tiles, uploaded->tiles, image_tile_count(image) * sizeof *image->tiles);
    image_mark_stale(image, rect_of_image(&image->base), 0, image->base.desc.depth);
}

struct visit {
    struct pipe_rect rect, tiles;
    int first_layer;
    tile_visitor *visit;
    void *data;
};

/* A row of tiles at a time, since neighbours in a row share cache lines. */
static void visit_row(UNUSED struct scratch *scratch, void *data, int index)
{
    const struct visit *job = data;
    int down = job->tiles.y1 - job->tiles.y0;
    for (int x = job->tiles.x0; x < job->tiles.x1; x++)
        job->visit(job->data, job->first_layer + index / down,
                   rect_intersect(job->rect, tile_rect(x, job->tiles.y0 + index % down)));
}

void image_for_each_tile(struct scratch *scratch, struct pipe_rect rect, int first_layer, int layers,
                         tile_visitor *visit, void *data)
{
    struct visit job = {rect, tiles_of(rect), first_layer, visit, data};
    workers_for(scratch, (job.tiles.y1 - job.tiles.y0) * layers, rect_area(rect) * layers, visit_row, &job);
}
