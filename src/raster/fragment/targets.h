/* The images that a pass draws to, and one tile's part of them. */
#pragma once

#include "raster/image/depth.h"
#include "raster/image/image.h"

enum target {
    TARGET_DEPTH,
    TARGET_STENCIL,
    TARGET_COLOR, /* plus the number of the colour target */
    TARGET_COUNT = TARGET_COLOR + PIPE_MAX_COLOR_TARGETS
};

enum { COLOR_TARGETS = (1 << TARGET_COUNT) - (1 << TARGET_COLOR) };

struct render_targets {
    struct pipe_surface surfaces[TARGET_COUNT];
    unsigned present; /* bits, by enum target, of the surfaces that have an image */
    unsigned srgb;    /* as struct pipe_framebuffer has it */
    struct hash hash; /* for the tiles that change */
};

struct tile_targets {
    const struct render_targets *all;
    int x, y;                       /* of the tile, in tiles */
    uint32_t *blocks[TARGET_COUNT]; /* NULL until the target is opened for writing */
    uint64_t plain[TARGET_COUNT];   /* each target's plain cells, when it was opened */
    uint64_t touched;               /* the cells that may have been written since */
    uint32_t *depth, *stencil;      /* the blocks that the depth and stencil tests use */
    uint64_t samples_passed;        /* for the occlusion query */
};

struct render_targets render_targets_of(const struct pipe_framebuffer *framebuffer);

/* Between these two, only the calling thread may touch the tile. The images' blocks must be allocated. */
void targets_begin(struct tile_targets *targets, const struct render_targets *all, int tile_x, int tile_y);
void targets_end(struct tile_targets *targets);

/* Returns the target's blocks, for writing. */
uint32_t *targets_open(struct tile_targets *targets, enum target target);
/* The same for reading only. The tile keeps its hash, and stays cleared if it is. */
uint32_t *targets_read(struct tile_targets *targets, enum target target);
void targets_close(struct tile_targets *targets, enum target target);

static inline struct image *targets_image(const struct tile_targets *targets, enum target target)
{
    return image_of(targets->all->surfaces[target].image);
}

/* The tile's index in the target's image. */
static inline int targets_index(const struct tile_targets *targets, enum target target)
{
    return image_tile_index(targets_image(targets, target), targets->all->surfaces[target].layer, targets->x,
                            targets->y);
}

static inline struct tile *targets_tile(const struct tile_targets *targets, enum target target)
{
    return &targets_image(targets, target)->tiles[targets_index(targets, target)];
}

/* For each block, whether its samples differ. NULL unless the target has several colour samples. */
static inline uint8_t *targets_split(const struct tile_targets *targets, enum target target)
{
    uint8_t *split = targets_image(targets, target)->split;
    return split ? split + (size_t)targets_index(targets, target) * TILE_BLOCKS : NULL;
}

static inline int framebuffer_samples(const struct pipe_framebuffer *framebuffer)
{
    const struct pipe_image *image = framebuffer->color_count
                                         ? framebuffer->color[framebuffer->color_count - 1].image
                                         : framebuffer->depth.image ?: framebuffer->stencil.image;
    return image ? image->desc.samples : 1;
}

static inline bool framebuffer_has_float_depth(const struct pipe_framebuffer *framebuffer)
{
    return framebuffer->depth.image && framebuffer->depth.image->desc.format == PIPE_FORMAT_Z32F;
}

/* A byte of ones for each channel in the mask. */
static inline uint32_t byte_mask(unsigned channels) { return (channels * 0x204081 & 0x1010101) * 255; }
