/* How the back end keeps an image.
 *
 * Rendering wants tiles of 4x4 blocks, uploads and nearest sampling want rows, and filtering wants paired
 * rows. Each form is allocated when it is first needed, and each tile notes which forms hold its contents. A
 * cleared tile needs no memory at all.
 *
 * In rows, a texel's words are together. In blocks, each word has a plane of its own.
 *
 * An image of a packed format keeps the bytes that are uploaded to it, until something else changes it. Those
 * hold all of its contents, and the other forms are only a cache.
 *
 * A pass calls image_acquire before it uses an image, and image_release after it changes one. */
#pragma once

#include "pipe/presenter.h"
#include "pipe/rect.h"
#include "raster/image/color.h"
#include "raster/image/hash.h"
#include "raster/image/texel.h"
#include "stream/stream.h"

#include <pthread.h>

struct scratch; /* a thread's working memory */

enum {
    TILE_SHIFT = 6,
    TILE_SIZE = 1 << TILE_SHIFT,
    TILE_PIXELS = TILE_SIZE * TILE_SIZE,
    BLOCK_SIZE = 4,
    BLOCK_PIXELS = BLOCK_SIZE * BLOCK_SIZE,
    BLOCK_VECTORS = BLOCK_PIXELS / LANES,
    TILE_BLOCKS_ACROSS = TILE_SIZE / BLOCK_SIZE,
    TILE_BLOCKS = TILE_PIXELS / BLOCK_PIXELS,
    /* A cell is a cache line wide in a frame, and a block high. A word has a bit for each of a tile's, row by
       row. */
    CELL_BLOCKS = 4,
    MAX_SAMPLES = 4,
    ALL_SAMPLES = -1,
    ALL_SAMPLES_SRGB = -2, /* for reading: colours are made linear to be averaged */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is declared here. */
#define FOR_EACH_VECTOR(index)                                                                               \
    UNROLLED                                                                                                 \
    for (int index = 0; index < BLOCK_VECTORS; index++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The x and y of each lane in vector `h` of a block, from the block's first pixel. */
ALWAYS_INLINE vi lane_x(void) { return vi_lane_numbers() & 3; }
ALWAYS_INLINE vi lane_y(int h) { return (vi_lane_numbers() >> 2) + h * QUARTERS; }

static inline struct hash hash_of_fill(struct texel value)
{
    const uint32_t *words = value.words;
    return words[2] | words[3] ? hash_of(words, sizeof value.words)
                               : (struct hash){(uint64_t)words[1] << 32 | words[0], 1};
}

enum tile_form {
    TILE_CLEARED = 1 << 0,
    TILE_IN_BLOCKS = 1 << 1,
    TILE_IN_ROWS = 1 << 2,
    TILE_PACKED = 1 << 3
};

struct tile {
    struct texel fill; /* every texel of a cleared tile */
    uint32_t forms;
    uint64_t plain; /* cells whose memory among the blocks is known to hold only `fill`, whatever the forms */
    struct hash hash;
    struct hash input_hash; /* of the drawing that it is the result of, if that is known */
};

struct image {
    struct pipe_image base;

    /* Entry (i, j) holds texel (i - 1, j - 1) byte-interleaved with the one above it, wrapping round. So 16
     * bytes at any entry are a whole 2x2 footprint. */
    uint64_t *_Atomic pairs;
    int32_t pair_strides; /* entries in a row, in the high half; 1 in the low */
    uint32_t last_pair;
    atomic_int blocks_until_pairs; /* filtering this many more blocks pays for making them */
    float scale[3];                /* the width and height in 256ths of a texel, and the height in 128ths */

    uint32_t *rows;
    int32_t row_strides; /* as for the pairs */
    uint32_t last_texel;
    int32_t last_texels; /* of a column, in the high half; and of a row */
    uint8_t *packed;
    atomic_bool unexpanded; /* samplers must not read the rows: some tiles are only packed */
    bool written;
    uint8_t words;                /* in a texel */
    atomic_int blocks_until_rows; /* sampling this many more blocks pays for expanding */
    /* In place of pairs, for filtering as sRGB: entry (i, j) is texel (i - 1, j - 1) made linear, in four
     * 16-bit channels. There is one more row than the pairs have. */
    uint64_t *_Atomic linear;
    /* In place of pairs, while the image is packed in one byte a texel. A footprint is then four bytes. */
    uint16_t *_Atomic byte_pairs;
    /* Tile after tile; in each, plane after plane; in each, sample after sample; in each, 16x16 blocks. */
    uint32_t *blocks;
    /* Multisampled colour: for each block, whether its samples differ. If not, only the first is stored. */
    uint8_t *split;

    int tiles_across, tiles_down;
    struct pipe_rect stale; /* where the forms for sampling are out of date, in these layers */
    int stale_layers[2];
    uint64_t version;     /* changes with the contents, and is never the same for two images */
    pthread_mutex_t lock; /* for making a form in the middle of a pass */
    atomic_uint frames_without_reuse;

    struct depth_source *depth_source;
    struct pipe_image *stash; /* copies of earlier tiles, for lazy/stash.c */

    /* The contents are really those of a frame that was presented. */
    struct {
        struct pipe_presenter *presenter;
        uint64_t frame;
        struct pipe_memory memory;
        bool (*resolve)(struct scratch *scratch, struct image *image); /* copies them, and ends this */
    } mirror;

    struct tile tiles[];
};

static inline struct image *image_of(const struct pipe_image *image) { return (struct image *)image; }

static inline bool image_is_color(const struct image *image)
{
    return pipe_format_info(image->base.desc.format)->kind == PIPE_KIND_COLOR;
}

static inline bool image_has_float_depth(const struct image *image)
{
    return image->base.desc.format == PIPE_FORMAT_Z32F;
}

static inline size_t image_tile_count(const struct image *image)
{
    return (size_t)image->tiles_across * image->tiles_down * image->base.desc.depth;
}

static inline int image_tile_index(const struct image *image, int layer, int tile_x, int tile_y)
{
    return (layer * image->tiles_down + tile_y) * image->tiles_across + tile_x;
}

static inline uint32_t *image_tile_blocks(const struct image *image, int index)
{
    return image->blocks + (size_t)index * image->words * image->base.desc.samples * TILE_PIXELS;
}

/* Words from one plane of a tile to the next. */
static inline ptrdiff_t image_plane_stride(const struct image *image)
{
    return (ptrdiff_t)image->base.desc.samples * TILE_PIXELS;
}

static inline uint32_t *image_row(const struct image *image, int layer, int y)
{
    return image->rows +
           ((size_t)layer * image->base.desc.height + y) * image->base.desc.width * image->words;
}

/* NULL unless it has pairs, or for `srgb` the linear copy, and no longer counts how much they are used. */
static inline const uint64_t *image_ready_pairs(const struct image *image, bool srgb)
{
    const uint64_t *pairs = atomic_load_explicit(srgb ? &image->linear : &image->pairs, memory_order_acquire);
    return atomic_load_explicit(&image->blocks_until_pairs, memory_order_relaxed) > 0 ? NULL : pairs;
}

static inline size_t image_pair_bytes(const struct image *image)
{
    return (image->last_pair + (size_t)2) * sizeof(uint64_t);
}

/* 16 bytes may be loaded at the last footprint. */
static inline size_t image_byte_pair_bytes(const struct image *image)
{
    return image->last_pair * sizeof *image->byte_pairs + sizeof(quarter);
}

static inline size_t image_linear_bytes(const struct image *image)
{
    return sizeof *image->linear * (image->base.desc.width + 2) * (image->base.desc.height + 2);
}

static inline struct pipe_rect tile_rect(int tile_x, int tile_y)
{
    return (struct pipe_rect){tile_x * TILE_SIZE, tile_y * TILE_SIZE, (tile_x + 1) * TILE_SIZE,
                              (tile_y + 1) * TILE_SIZE};
}

/* The tiles that a rectangle of pixels touches. */
static inline struct pipe_rect tiles_of(struct pipe_rect rect)
{
    if (rect_is_empty(rect))
        return (struct pipe_rect){0};
    return (struct pipe_rect){rect.x0 >> TILE_SHIFT, rect.y0 >> TILE_SHIFT, DIVIDE_UP(rect.x1, TILE_SIZE),
                              DIVIDE_UP(rect.y1, TILE_SIZE)};
}

/* Where a pixel is among its tile's words. */
static inline int pixel_in_tile(int x, int y)
{
    return (y & 60) << 6 | (x & 60) << 2 | (y & 3) << 2 | (x & 3);
}

/* A tile with several samples is too large to stay in cache from one pass to the next. */
ALWAYS_INLINE void prefetch_samples(const uint32_t *block, int first, int samples)
{
    UNROLLED
    for (int sample = first; sample < samples; sample++)
        __builtin_prefetch(block + sample * TILE_PIXELS);
}

/* Gives each sample of a block a copy of the first. */
ALWAYS_INLINE void split_block(uint32_t *block, uint8_t *split, int samples)
{
    if (*split)
        return;
    *split = true;
    for (int sample = 1; sample < samples; sample++)
        memcpy(block + sample * TILE_PIXELS, block, BLOCK_PIXELS * sizeof *block);
}

/* The same for every plane. */
ALWAYS_INLINE void image_split_block(const struct image *image, uint32_t *block, uint8_t *split)
{
    for (int plane = 0; !*split && plane < image->words; plane++)
        split_block(block + plane * image_plane_stride(image), &(uint8_t){false}, image->base.desc.samples);
    *split = true;
}

enum image_usage {
    IMAGE_SAMPLE,     /* by the sampler, which can do without expanded texels and drawn depths */
    IMAGE_READ,       /* by image_read, or in whichever form each tile has */
    IMAGE_READ_ROWS,  /* in the rows */
    IMAGE_WRITE,      /* by image_write */
    IMAGE_WRITE_ROWS, /* whole tiles, in the rows */
    IMAGE_DRAW,       /* by image_open_tile */
};

/* residency.c. Gives an image the contents and the forms that a use needs. NULL is allowed. These two return
 * false when memory runs out. */
bool image_acquire(struct scratch *scratch, struct image *image, enum image_usage usage);
/* For sampling all of its images. */
bool texture_acquire(struct scratch *scratch, struct pipe_texture *texture);
/* Ends a write to a rectangle of some layers. Without `changed`, each tile holds what it held before. */
void image_release(struct image *image, struct pipe_rect rect, int first_layer, int layers, bool changed);
/* Before an acquire, if all of the contents will be replaced. */
void image_discard(struct image *image);

/* Whether IMAGE_READ has nothing to do. */
static inline bool image_is_readable(const struct image *image)
{
    return !image->packed && !image->depth_source && !image->mirror.presenter;
}

/* image.c */
struct pipe_image *image_create(const struct pipe_image_desc *desc);
void *image_initial_texels(struct pipe_image *base);
/* One that no tile has had before. */
struct hash image_unique_hash(void);

/* Calls `visit` for each tile's part of the rectangle, in parallel. */
typedef void tile_visitor(void *data, int layer, struct pipe_rect part);
void image_for_each_tile(struct scratch *scratch, struct pipe_rect rect, int first_layer, int layers,
                         tile_visitor *visit, void *data);

/* tiles.c. Each of these acts on one tile, or on a rectangle inside one. */
void image_clear_tile(struct image *image, int index, struct texel value);
/* These bring a form up to date. It must be allocated, and only the second takes a packed tile. */
void image_fill_blocks(struct image *image, int index);
void image_fill_rows(struct image *image, int index);
/* Returns the tile's blocks for changing. The caller sets its hash. */
uint32_t *image_open_tile(struct image *image, int index);
/* Reading ALL_SAMPLES averages colours, and takes the first depth or stencil. */
void image_read(const struct image *image, int layer, struct pipe_rect rect, int sample,
                struct pipe_memory to);
/* Some or all of the cells that hold only the value of the tile's last clear. */
uint64_t image_plain_cells(const struct image *image, int index);
/* As image_read, for all of a tile in PIPE_LAYOUT_BGRA. It may leave out the cells that are `skipped`. */
void image_show_tile(const struct image *image, int index, uint64_t skipped, struct pipe_memory frame);
/* `stride` is in words. */
void image_write(struct image *image, int layer, struct pipe_rect rect, int sample, const uint32_t *words,
                 ptrdiff_t stride, struct hash hash);

/* sampling.c */
/* For `jobs` blocks that are to be filtered. Returns the pairs, or for `srgb` the linear copy; or NULL while
 * it is not worth making them, another worker is doing so, or there is no memory. */
const uint64_t *image_request_pairs(struct image *image, bool srgb, int jobs);
/* The same for an image that is packed in one byte a texel. */
const uint16_t *image_request_byte_pairs(struct image *image, int jobs);
/* The same for the rows of a packed image. */
const uint32_t *image_request_rows(struct image *image, int jobs);

static inline const uint32_t *image_sampled_rows(struct image *image, int jobs)
{
    return UNLIKELY(image->packed) ? image_request_rows(image, jobs) : image->rows;
}

/* fetch.c */
/* For each of `count` addresses in the pairs, a multiple of LANES, works out the entry there and the next. */
void image_pair_footprints(const struct image *image, const uint32_t *addresses, int count,
                           uint64_t *footprints);
/* Works out the words at these places in the rows of a packed image. */
vi image_packed_texels(const struct image *image, vi addresses);

/* rows.c */
/* Whether uploads can go to the rows or the packed bytes as they are. The next two are for such an image. */
bool image_takes_rows(const struct image *image);
/* Returns the place of the box's first layer, which the caller must fill, or none when memory runs out. */
struct pipe_memory image_open_box(struct image *image, const struct pipe_box *box);
/* Returns false if the image has no packed bytes. */
bool image_read_packed(const struct image *image, int layer, struct pipe_memory to);
/* Whether a read is for image_read_rows, and is not done tile by tile. */
bool image_is_read_by_rows(const struct pipe_output *output, bool after_drawing);
void image_read_rows(const struct pipe_output *output);

/* transfer.c */
bool image_run_transfer(struct scratch *scratch, const struct pipe_transfer *transfer);

/* Filtering works on channels that are bytes times 128. This makes such channels from sRGB words. */
ALWAYS_INLINE struct colors texels_from_srgb(vi words)
{
    vf rgba[4];
    texel_decode(texel_layout_of(PIPE_FORMAT_RGBA8), true, &words, rgba);
    const float one = 255 * 128;
    return colors_from_channels(vi_round(rgba[0] * one), vi_round(rgba[1] * one), vi_round(rgba[2] * one),
                                (vi)((vu)words >> 24 << 7));
}

/* texel.c. The colours, or the depths as red, at these addresses in the rows. */
void image_load_colors(const struct image *image, bool srgb, vi addresses, vf rgba[4]);

/* `memory`, moved to another pixel. For a wide format, `x` is in words. */
static inline struct pipe_memory memory_at(struct pipe_memory memory, int x, int y)
{
    memory.pixels =
        (char *)memory.pixels + y * memory.stride + x * (memory.layout >= PIPE_LAYOUT_RGB ? 3 : 4);
    return memory;
}
