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
    TEXTURE_COMPRESSED_FORMAT_COUNT = 3,
};

/* What GL_COMPRESSED_TEXTURE_FORMATS lists while S3TC is advertised. */
extern const GLint texture_compressed_formats[TEXTURE_COMPRESSED_FORMAT_COUNT];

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
};

/* What was last given to pipe/ for one unit. */
struct texture_binding {
    struct pipe_texture *view;   /* a counted reference, or NULL */
    struct pipe_texture *source; /* the texture's own view, when `view` is a copy with the unit's bias */
    GLenum base_format;          /* as the environment sees it; 0 while the unit is off */
};

struct texture_state {
    int active; /* below PIPE_MAX_TEXTURES */
    struct texture_unit units[PIPE_MAX_TEXTURES];
    struct texture_binding bindings[PIPE_MAX_TEXTURES];
    uint32_t used_units;   /* those whose view is not NULL */
    uint8_t coord_replace; /* GL_COORD_REPLACE, a bit for each unit: part of GL_POINT_BIT */
    struct gl_texture *proxies[TEXTURE_TARGET_COUNT]; /* created on first use */
    struct gl_texture *defaults[TEXTURE_TARGET_COUNT];
};

/* Returns false when memory runs out. texture_state_finish is safe afterwards. */
bool texture_state_init(struct gl_context *context);
void texture_state_finish(struct gl_context *context);

/* Binds the textures that the next draw samples, and sets the combiners if `environments` changed or a
 * texture's base format did. `program_targets` is NULL for the fixed function; under a fragment program it
 * gives, for each unit in `program_units`, an enum pipe_texture_target. */
void texture_translate(struct gl_context *context, bool environments, uint32_t program_units,
                       const uint8_t *program_targets);
/* Fills in the modes and planes; the matrix is the caller's. */
void texture_translate_generation(const struct gl_context *context, int unit, struct pipe_texgen *texgen);

/* GL_TEXTURE_BINDING_* of the active unit. */
GLuint texture_bound_name(const struct gl_context *context, enum pipe_texture_target target);

/* GL_TEXTURE_BIT. Saving returns NULL when memory runs out. Restoring leaves `saved` to be freed, and works
 * on another context too. */
struct texture_saved *texture_group_save(const struct gl_context *context);
void texture_group_restore(struct gl_context *context, const struct texture_saved *saved);
void texture_group_free(struct texture_saved *saved);
