/* A GL context, and the rules for changing its state. README.md beside this file explains them. */
#pragma once

#include "gl/api.h"
#include "gl/commands.h"
#include "gl/debug.h"
#include "gl/error.h"
#include "gl/framebuffer/framebuffer.h"
#include "gl/list/list.h"
#include "gl/names.h"
#include "gl/object/object.h"
#include "gl/pixel/pixel.h"
#include "gl/shader/shader.h"
#include "gl/state/state.h"
#include "gl/texture/texture.h"
#include "gl/version.h"
#include "gl/vertex/vertex.h"

#include <string.h>

/* What must be given to pipe/ again before the next draw. */
enum gl_dirty {
    DIRTY_FRAMEBUFFER = 1 << 0,
    DIRTY_VIEWPORT = 1 << 1,
    DIRTY_SCISSOR = 1 << 2,
    DIRTY_TRANSFORM = 1 << 3,
    DIRTY_CLIP = 1 << 4,
    DIRTY_LIGHTING = 1 << 5,
    DIRTY_TEXGEN = 1 << 6,     /* and texture matrices */
    DIRTY_RASTERIZER = 1 << 7, /* and GL_COORD_REPLACE */
    DIRTY_STIPPLE = 1 << 8,
    DIRTY_TEXTURES = 1 << 9, /* enables, bindings, parameters and images */
    DIRTY_ENVIRONMENTS = 1 << 10,
    DIRTY_FRAGMENT = 1 << 11,
    DIRTY_DEPTH_STENCIL = 1 << 12,
    DIRTY_BLEND = 1 << 13,
    DIRTY_PROGRAMS = 1 << 14,
    DIRTY_CONSTANTS = 1 << 15,       /* of assembly programs */
    DIRTY_VERTEX_UNIFORMS = 1 << 16, /* shifted by an enum program_stage, this is that stage's */
    DIRTY_FRAGMENT_UNIFORMS = 1 << 17,
    DIRTY_ALL = (1 << 18) - 1,
};

/* One entry of an attribute stack. Its memory is kept for the next push. */
struct saved_attributes {
    uint64_t parts; /* which parts of groups follow one another in `bytes` */
    char *bytes;
    size_t capacity;
};

struct attribute_stack {
    int depth;
    struct saved_attributes entries[ATTRIB_STACK_DEPTH];
};

struct query_state {
    struct gl_names names;
    struct gl_query *active;
    uint64_t begun, available; /* the serials of the latest measurement, and of the latest reported ready */
};

struct gl_context {
    struct gl_vertex_state vertex;
    struct gl_list_state list;
    uint32_t dirty; /* enum gl_dirty */
    enum gl_version version;
    const char *command; /* the name for error messages */

    GLenum error;
    struct pipe_screen *screen;
    struct pipe_context *pipe;
    struct gl_shared *shared;
    struct gl_config config;                           /* zeros for a context without one */
    struct gl_drawable *draw_drawable, *read_drawable; /* NULL for no default framebuffer */
    struct gl_images *draw_images, *read_images;       /* theirs, when this context last looked */
    bool had_drawable;

    struct matrix_stack matrices[MATRIX_COUNT];
    struct transform_state transform;
    struct viewport_state viewport;
    struct scissor_state scissor;
    struct lighting_state lighting;
    struct fog_state fog;
    struct point_state point;
    struct line_state line;
    struct polygon_state polygon;
    struct multisample_state multisample;
    struct depth_state depth;
    struct stencil_state stencil;
    struct color_state color;
    struct hint_state hints;
    struct program_state program;
    struct shader_state shader;
    struct texture_state texture;
    struct pixel_state pixel;
    struct framebuffer_state framebuffer;
    struct query_state query;
    struct object_state object;
    struct debug_state debug;
    struct attribute_stack server_attributes, client_attributes;
};

/* The calling thread's context, or NULL. */
extern _Thread_local struct gl_context *gl_current __attribute__((tls_model("initial-exec")));

/* Whether the context's version is in the set: gl_is(context, IN_GL_2_1 | IN_ES). */
static inline bool gl_is(const struct gl_context *context, unsigned versions)
{
    return context->version & versions;
}

/* Whether another context may use this one's objects. */
static inline bool gl_shares(const struct gl_context *context)
{
    return atomic_load_explicit(&context->shared->ref.count, memory_order_relaxed) > 1;
}

static inline void gl_flush_vertices(struct gl_context *context)
{
    if (gl_vertex_pending(&context->vertex))
        gl_vertex_flush(context);
}

/* Call before changing anything that a draw depends on. */
static inline void gl_change(struct gl_context *context, uint32_t dirty)
{
    gl_flush_vertices(context);
    context->dirty |= dirty;
}

/* Changes the state, unless it holds these bytes already. */
ALWAYS_INLINE void gl_store(struct gl_context *context, uint32_t dirty, void *state, const void *value,
                            size_t size)
{
    if (memcmp(state, value, size) != 0) {
        gl_change(context, dirty);
        memcpy(state, value, size);
    }
}

/* The same for a scalar, array or struct, from an initialiser: SET_STATE(context, DIRTY_X, context->x, 1, 2).
 */
#define SET_STATE(context, dirty, state, ...)                                                                \
    gl_store(context, dirty, &(state), &(__typeof__(state)){__VA_ARGS__}, sizeof(state))

bool gl_validate_dirty(struct gl_context *context);

/* Gives pipe/ the state for a draw, a pixel rectangle or a raster position. Returns false, after raising
 * the error, if the framebuffer is incomplete or an enabled program is missing. */
static inline bool gl_validate(struct gl_context *context)
{
    return LIKELY(!context->dirty) || gl_validate_dirty(context);
}

/* The same for commands that need only the draw framebuffer and the scissor. */
bool gl_validate_targets(struct gl_context *context);

/* Returns NULL after raising an error. */
void *gl_find_sync(struct gl_context *context, const void *handle);

/* What counts the samples drawn now, or NULL. */
struct pipe_query *gl_running_query(const struct gl_context *context);
