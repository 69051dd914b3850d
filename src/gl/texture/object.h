/* Texture objects and their images. */
#pragma once

#include "gl/names.h"
#include "gl/texture/format.h"
#include "gl/texture/texture.h"

/* One level of one face, or a renderbuffer's storage. */
struct texture_image {
    const struct internal_format *format; /* NULL until it is specified */
    struct pipe_box size;                 /* with the border; its corner is 0 */
    int border;
    struct pipe_image *planes[PIXEL_PLANE_COUNT]; /* NULL for those it lacks, and for all if it is empty */
    uint16_t *indices;                            /* of a paletted image; else NULL */
};

static inline size_t box_texels(const struct pipe_box *box)
{
    return (size_t)box->width * box->height * box->depth;
}

struct texture_parameters {
    GLenum min_filter, mag_filter, wrap[3];
    GLenum depth_mode, compare_mode, compare_func;
    GLenum swizzle[4];
    int base_level, max_level;
    int generate_mipmap;
    float min_lod, max_lod, lod_bias, max_anisotropy, priority;
    float border_color[4];
};

struct gl_sampler {
    struct gl_object object;
    struct texture_parameters parameters; /* only those of sampling are used */
    uint64_t serial;                      /* never 0, and never the same for other parameters */
};

/* A view for a unit that has a sampler object, or a bias of its own. */
struct texture_variant {
    struct pipe_texture *view; /* a counted reference; NULL for an unused entry */
    uint64_t sampler;          /* its serial, or 0 */
    float unit_bias;
};

enum { TEXTURE_VARIANTS = 3 };

struct texture_palette {
    const struct internal_format *format; /* NULL until it is specified */
    int size;
    uint32_t *texels;
};

struct gl_texture {
    struct gl_object object;
    enum pipe_texture_target kind;
    bool deleted;
    int immutable_levels; /* those that glTexStorage gave it, or 0 */
    unsigned stamp;       /* changes whenever the view is discarded */
    /* The view is built under the share group's lock, by the first draw that needs it. */
    atomic_bool view_ready;
    struct pipe_texture *view;                         /* NULL if the texture is incomplete */
    struct texture_variant variants[TEXTURE_VARIANTS]; /* the latest first */
    GLenum sampled_base;                               /* the base format, as texture environments see it */
    struct texture_parameters parameters;
    struct texture_palette palette;
    struct texture_image images[][PIPE_MAX_LEVELS]; /* by face and level */
};

/* What a target enum means. All zeros for an unknown one. */
struct texture_target {
    enum pipe_texture_target kind;
    uint8_t dimensions, face;
    bool proxy, names_object, names_image; /* a proxy names an image, and no object that can be bound */
};

struct texture_target texture_target_find_uncommon(const struct gl_context *context, GLenum target);

static inline struct texture_target texture_target_find(const struct gl_context *context, GLenum target)
{
    static const struct texture_target common = {
        .kind = PIPE_TEXTURE_2D, .dimensions = 2, .names_object = true, .names_image = true};
    return LIKELY(target == GL_TEXTURE_2D) ? common : texture_target_find_uncommon(context, target);
}

static inline int texture_dimensions(enum pipe_texture_target kind)
{
    return kind == PIPE_TEXTURE_1D ? 1 : kind == PIPE_TEXTURE_3D ? 3 : 2;
}

static inline int texture_face_count(enum pipe_texture_target kind)
{
    return kind == PIPE_TEXTURE_CUBE ? 6 : 1;
}
int texture_max_size(enum pipe_texture_target kind);
int texture_level_count(enum pipe_texture_target kind);

struct texture_parameters texture_initial_parameters(enum pipe_texture_target kind);
struct gl_texture *texture_create(enum pipe_texture_target kind, GLuint name);
void texture_bind(struct gl_context *context, int unit, struct gl_texture *texture);

/* The functions that take a context raise the error when they return false or NULL. */

/* The active unit's texture, or the proxy. */
struct gl_texture *texture_for_target(struct gl_context *context, struct texture_target target);
/* The same, for a target that must name an object. */
struct gl_texture *texture_for_object_target(struct gl_context *context, GLenum target);
bool texture_check_level(struct gl_context *context, enum pipe_texture_target kind, int level);

/* Call before changing a parameter or replacing an image. New texels alone need only gl_flush_vertices. */
void texture_change(struct gl_context *context, struct gl_texture *texture);
void texture_set_parameters(struct gl_context *context, struct gl_texture *texture,
                            const struct texture_parameters *parameters);

/* What textures and samplers share of glTexParameter and its query. An error changes nothing. */
void texture_edit_parameter(struct gl_context *context, struct texture_parameters *edited, bool rectangle,
                            GLenum name, const struct gl_params *value);
void texture_return_parameter(struct gl_context *context, struct texture_parameters *parameters, GLenum name,
                              struct gl_result result);

/* Gives `image` the format, size and border of `shape`, and storage that holds zeros. It is unchanged on
 * failure. */
bool texture_image_allocate(struct gl_context *context, struct texture_image *image,
                            const struct texture_image *shape, int samples);
void texture_image_release(struct texture_image *image);
/* The same for an image of a texture, which keeps its storage if it has this shape already. */
bool texture_define_image(struct gl_context *context, struct gl_texture *texture, struct texture_image *image,
                          const struct texture_image *shape);

/* The palette's, for a paletted image. */
GLenum texture_base_format(const struct gl_texture *texture, const struct texture_image *image);

/* The first and last level that its parameters allow. */
static inline int texture_first_level(const struct gl_texture *texture)
{
    int level = texture->parameters.base_level;
    return texture->immutable_levels ? MIN(level, texture->immutable_levels - 1) : level;
}

static inline int texture_last_level(const struct gl_texture *texture)
{
    int level = texture->parameters.max_level;
    return texture->immutable_levels
               ? CLAMP(level, texture_first_level(texture), texture->immutable_levels - 1)
               : MIN(level, texture_level_count(texture->kind) - 1);
}

/* The shape of the next level down; false if there is none. */
bool texture_next_shape(enum pipe_texture_target kind, struct texture_image *shape);
static inline bool texture_same_shape(const struct texture_image *a, const struct texture_image *b)
{
    return a->format == b->format && a->border == b->border && a->size.width == b->size.width &&
           a->size.height == b->size.height && a->size.depth == b->size.depth;
}
/* Whether every face has the same base image, and it is not empty. */
bool texture_has_base(const struct gl_texture *texture);

void texture_store_pixels(struct gl_context *context, const struct gl_texture *texture,
                          const struct texture_image *image, const struct pipe_box *box,
                          const struct pixel_array *array);
void texture_store_blocks(struct gl_context *context, const struct texture_image *image,
                          const struct pipe_box *box, const uint8_t *blocks);
/* All of one plane, as texels or a paletted image's indices. Reading texels waits. Not for wide formats. */
void texture_store_words(struct gl_context *context, const struct gl_texture *texture,
                         const struct texture_image *image, enum pixel_kind plane, uint32_t *words);
void texture_read_words(struct gl_context *context, const struct texture_image *image, enum pixel_kind plane,
                        uint32_t *words);
/* Makes the texels of a paletted image agree with its indices and the palette. */
void texture_apply_palette(struct gl_context *context, const struct gl_texture *texture,
                           const struct texture_image *image);

void texture_generate_levels(struct gl_context *context, struct gl_texture *texture, int face);
