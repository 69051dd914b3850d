/* Texture units, as the rest of the state tracker sees them. */
#pragma once

#include "pipe/state.h"

#include <GL/gl.h>

struct gl_context;
struct gl_texture;

enum {
    TEXTURE_TARGET_COUNT = PIPE_TEXTURE_RECT + 1,
    TEXTURE_MAX_SIZE = PIPE_MAX_IMAGE_SIZE, /* 1D, 2D, rectangles and renderbuffers */
    TEXTURE_MAX_CUBE_SIZE = 8192,
    TEXTURE_MAX_3D_SIZE = 512,
    TEXTURE_MAX_LOD_BIAS = 16,
};

struct texture_combine {
    GLenum op, sources[3], operands[3];
    float scale;
};

struct texture_environment {
    GLenum mode;
    float color[4];
    struct texture_combine rgb, alpha;
};

struct texture_generation {
    bool enabled[4]; /* s, t, r, q */
    GLenum modes[4];
    float object_planes[4][4], eye_planes[4][4];
};

/* Units from PIPE_MAX_TEXCOORDS on have only bindings and a bias. */
struct texture_unit {
    bool enabled[TEXTURE_TARGET_COUNT]; /* by enum pipe_texture_target */
    float lod_bias;
    struct texture_environment environment;
    struct texture_generation generation;
    struct gl_texture *bound[TEXTURE_TARGET_COUNT]; /* counted references; never NULL */
    unsigned stamps[TEXTURE_TARGET_COUNT];          /* theirs, when this context last looked */
};

struct texture_state {
    int active;  /* below PIPE_MAX_TEXTURES */
    int highest; /* the highest that has been active: the units above it are as they began */
    struct texture_unit units[PIPE_MAX_TEXTURES];
    struct pipe_texture *views[PIPE_MAX_TEXTURES];    /* what pipe/ has, and holds the references to */
    struct pipe_texture *variants[PIPE_MAX_TEXTURES]; /* counted references, by unit, or NULL */
    struct gl_sampler *samplers[PIPE_MAX_TEXTURES];   /* the same */
    GLenum sampled_bases[PIPE_MAX_TEXCOORDS]; /* their base formats; 0 for a unit that the combiners lack */
    uint32_t used_units;                      /* those whose view is not NULL */
    uint8_t coord_replace; /* GL_COORD_REPLACE, a bit for each unit: part of GL_POINT_BIT */
    struct gl_texture *proxies[TEXTURE_TARGET_COUNT]; /* created on first use */
    struct gl_texture *defaults[TEXTURE_TARGET_COUNT];
};

/* Binds the textures that the next draw samples, and sets the combiners if `environments` changed or a
 * texture's base format did. `targets` is NULL for the fixed function. Under a fragment program, each
 * sampler n whose bit is set has the enum pipe_texture_target targets[n], and reads the unit
 * sampler_units[n], or the unit n if that is NULL. */
void texture_translate(struct gl_context *context, bool environments, uint32_t samplers,
                       const uint8_t *targets, const uint8_t *sampler_units);
/* Lends what a unit samples for this target, until the next call. NULL if the texture is incomplete. */
struct pipe_texture *texture_view_of_unit(struct gl_context *context, int unit,
                                          enum pipe_texture_target kind);
/* Fills in the modes and planes; the matrix is the caller's. */
void texture_translate_generation(const struct gl_context *context, int unit, struct pipe_texgen *texgen);
