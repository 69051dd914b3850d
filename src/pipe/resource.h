/* What the stream can refer to. All of it is reference-counted (util/ref.h), is shared between contexts,
 * and is created with one reference. A create function returns NULL when memory runs out. */
#pragma once

#include "pipe/format.h"
#include "util/ref.h"

#include <stdbool.h>
#include <stdint.h>

struct pipe_screen;

enum {
    PIPE_MAX_IMAGE_SIZE = 16384,
    PIPE_MAX_IMAGE_TEXELS = 1 << 28,
    PIPE_MAX_LEVELS = 15,
    PIPE_MAX_ANISOTROPY = 16,
};

struct pipe_rect {
    int x0, y0, x1, y1; /* x1 and y1 are outside */
};

struct pipe_box {
    int x, y, z, width, height, depth;
};

struct pipe_image_desc {
    enum pipe_format format;
    int width, height, depth; /* at least 1; a texture's border counts, and may pass the size limit */
    int samples;              /* 1, 2 or 4 */
};

/* One level of one face of a texture, or a render target. It starts as zeros, and its memory is not
 * touched until it is used. */
struct pipe_image {
    struct ref ref;
    struct pipe_image_desc desc;
    atomic_bool used;        /* a pass may refer to it */
    _Atomic uint64_t writes; /* how many submitted passes change it */
    uint64_t last_use;       /* the fence of the last submitted pass that names it */
};

static inline int pipe_image_extent(const struct pipe_image *image, int axis)
{
    return axis == 0 ? image->desc.width : axis == 1 ? image->desc.height : image->desc.depth;
}

static inline void pipe_image_mark_used(struct pipe_image *image)
{
    if (image)
        atomic_store_explicit(&image->used, true, memory_order_relaxed);
}

/* An image with S3TC blocks has one layer, and only uploads may change it. */
struct pipe_image *pipe_image_create(struct pipe_screen *screen, const struct pipe_image_desc *desc);

struct pipe_surface {
    struct pipe_image *image;
    int layer;
};

enum pipe_compare {
    PIPE_NEVER,
    PIPE_LESS,
    PIPE_EQUAL,
    PIPE_LEQUAL,
    PIPE_GREATER,
    PIPE_NOTEQUAL,
    PIPE_GEQUAL,
    PIPE_ALWAYS,
};

enum pipe_swizzle { PIPE_RED, PIPE_GREEN, PIPE_BLUE, PIPE_ALPHA, PIPE_ZERO, PIPE_ONE };

enum pipe_texture_target {
    PIPE_TEXTURE_1D,
    PIPE_TEXTURE_2D,
    PIPE_TEXTURE_3D,
    PIPE_TEXTURE_CUBE,
    PIPE_TEXTURE_RECT
};

enum pipe_wrap { PIPE_WRAP_REPEAT, PIPE_WRAP_EDGE, PIPE_WRAP_CLAMP, PIPE_WRAP_BORDER, PIPE_WRAP_MIRROR };

enum pipe_filter { PIPE_FILTER_NEAREST, PIPE_FILTER_LINEAR, PIPE_FILTER_NONE /* mip_filter only */ };

struct pipe_sampler {
    enum pipe_wrap wrap[3];
    enum pipe_filter min_filter, mag_filter, mip_filter;
    float min_lod, max_lod, lod_bias;
    float max_anisotropy;  /* 1 or less is off */
    float border_color[4]; /* as a texel of the image would be; depth images use the first */
    /* Depth images only. */
    bool compare;
    enum pipe_compare compare_func; /* reference OP texel */
};

struct pipe_texture_desc {
    enum pipe_texture_target target;
    int levels;                /* images[face][0] is the base level */
    int border;                /* 0 or 1: texels on each side of each dimension that the target has */
    uint32_t name, texel_bits; /* for the model: the program's name for it, and 4, 8, 16 or 32 */
    bool srgb;                 /* 8-bit red, green and blue are made linear before they are filtered */
    bool swizzled;             /* if not, `swizzle` is ignored */
    uint8_t swizzle[4];        /* enum pipe_swizzle. A depth, or a comparison's result, is red. */
    struct pipe_sampler sampler;
    struct pipe_image *images[6][PIPE_MAX_LEVELS]; /* faces +x, -x, +y, -y, +z, -z; all single-sampled */
};

static inline int pipe_texture_faces(const struct pipe_texture_desc *desc)
{
    return desc->target == PIPE_TEXTURE_CUBE ? 6 : 1;
}

static inline enum pipe_format pipe_texture_format(const struct pipe_texture_desc *desc)
{
    return desc->images[0][0]->desc.format;
}

/* What a sample has in this channel: a channel that the format has, or a constant. */
static inline enum pipe_swizzle pipe_texture_channel(const struct pipe_texture_desc *desc, int channel)
{
    enum pipe_swizzle source = desc->swizzled ? desc->swizzle[channel] : channel;
    if (source > PIPE_ALPHA || pipe_format_info(pipe_texture_format(desc))->channels >> source & 1)
        return source;
    return source == PIPE_ALPHA ? PIPE_ONE : PIPE_ZERO;
}

static inline bool pipe_texture_has_image(const struct pipe_texture_desc *texture,
                                          const struct pipe_image *image)
{
    for (int face = 0; face < pipe_texture_faces(texture); face++)
        for (int level = 0; level < texture->levels; level++)
            if (texture->images[face][level] == image)
                return true;
    return false;
}

/* A complete set of images and how to sample them. Immutable, although the images' contents may change. */
struct pipe_texture {
    struct ref ref;
    uint64_t prepared; /* the back end's; it starts as 0 */
    struct pipe_texture_desc desc;
};

struct pipe_texture *pipe_texture_create(const struct pipe_texture_desc *desc);

/* Bytes that draws read without a copy. It starts as zeros. */
struct pipe_buffer;

struct pipe_buffer *pipe_buffer_create(size_t size);

/* The current contents. The pointer lasts until the next pipe_buffer_write. */
const void *pipe_buffer_read(const struct pipe_buffer *buffer);

/* Returns the address of the range, holding its current contents, for writing until the next draw from the
 * buffer; NULL when memory runs out. It never waits: queued draws keep the bytes that they were given.
 * With `discard` the caller overwrites the whole range. */
void *pipe_buffer_write(struct pipe_buffer *buffer, size_t offset, size_t size, bool discard);

/* Counts the samples that pass the depth test while it is bound. Use a new one for each measurement. */
struct pipe_query;

struct pipe_query *pipe_query_create(void);
