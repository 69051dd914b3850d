/* The state that describes vertices, and what the rest of the state tracker may ask of it. */
#pragma once

#include "gl/vertex/buffer.h"
#include "gl/vertex/store.h"

enum {
    GL_VERTEX_GENERIC_COUNT = PIPE_MAX_INPUTS,
    GL_VERTEX_MAX_EVAL_ORDER = 30,
    GL_VERTEX_MAP_COUNT = 9,
    GL_VERTEX_MAX_NAMES = 128,
};

/* Arrays are numbered as a draw's attributes. Materials have none, so the colour index borrows a number. */
enum {
    GL_SLOT_COLOR_INDEX = PIPE_ATTRIB_FRONT_MATERIAL,
    GL_SLOT_COUNT = PIPE_ATTRIB_GENERIC0 + GL_VERTEX_GENERIC_COUNT,
};

/* What a vertex array object holds, with references to its buffer objects. Masks are by slot. */
struct gl_arrays {
    uint64_t enabled, buffered;
    uint64_t readable;  /* it has a buffer, or an address in the program's memory */
    uint64_t instanced; /* its divisor is not 0 */
    struct gl_buffer *element_buffer;
    struct pipe_array slots[GL_SLOT_COUNT]; /* `buffer` is set only just before a draw */
    struct gl_buffer *buffers[GL_SLOT_COUNT];
    GLsizei given_strides[GL_SLOT_COUNT];
    GLuint divisors[GL_SLOT_COUNT];
};

struct gl_array_object {
    struct gl_object object;
    struct gl_arrays arrays;
};

/* The rest of GL_CLIENT_VERTEX_ARRAY_BIT. */
struct gl_client_arrays {
    GLuint unit;
    GLint lock_first, lock_count;
};

/* Which attributes the vertex stage reads. routes.c explains. */
struct gl_routes {
    uint8_t table[PIPE_MAX_INPUTS];
    uint64_t read;          /* the attributes that may be read */
    uint32_t aliased;       /* the inputs of an assembly program, whose routes depend on the draw */
    uint32_t named_generic; /* those that it names by number */
    uint32_t given;         /* the generic attributes that have ever been given a current value */
    bool programmed;
};

struct gl_raster_position {
    struct pipe_vertex vertex;
    float index;
    bool valid;
};

/* GL_CURRENT_BIT, with the materials, which belong to GL_LIGHTING_BIT. Generic attribute 0 is kept
 * as the position. Flush before writing `attribs` by any other way than gl_set_attrib. */
struct gl_current {
    _Alignas(16) float attribs[PIPE_DRAW_ATTRIB_COUNT][4];
    float index;
    float material_indexes[2][3];
    struct gl_raster_position raster;
};

/* GL_EVAL_BIT. The first index is the number of dimensions less one. */
struct gl_eval {
    bool enabled[2][GL_VERTEX_MAP_COUNT];
    bool auto_normal;
    GLint grid1_segments, grid2_segments[2];
    float grid1_domain[2], grid2_domain[4];
};

struct gl_map {
    int order[2];
    float domain[2][2];
    gl_vec4 *points; /* v varies fastest; NULL for the initial map */
};

struct gl_selection {
    GLuint *buffer;
    GLsizei size;
    bool given, hit;
    size_t used; /* counts past the size */
    GLint hits;
    float min_depth, max_depth;
    GLint depth;
    GLuint names[GL_VERTEX_MAX_NAMES];
};

struct gl_feedback {
    float *buffer;
    GLsizei size;
    GLenum type;
    bool given;
    size_t used; /* counts past the size */
};

struct gl_vertex_state {
    struct vertex_store store; /* store.open is true between glBegin and glEnd */
    GLenum render_mode;
    struct gl_current current;
    struct gl_routes routes;
    struct gl_arrays *arrays; /* those of the bound object */
    struct gl_array_object default_object;
    struct gl_names array_objects;
    struct gl_client_arrays client;
    struct gl_buffer *array_buffer, *pack_buffer, *unpack_buffer, *copy_read_buffer,
        *copy_write_buffer; /* counted */
    struct gl_eval eval;
    struct gl_map maps[2][GL_VERTEX_MAP_COUNT];
    struct gl_selection selection;
    struct gl_feedback feedback;
};

static inline bool gl_vertex_inside_begin(const struct gl_vertex_state *vertex) { return vertex->store.open; }
static inline bool gl_vertex_pending(const struct gl_vertex_state *vertex) { return vertex->store.count; }

/* If vertices are pending, call this before any change of state, and before any other use of the pipe. It
 * validates nothing, because glBegin has. Between glBegin and glEnd it does nothing. */
void gl_vertex_flush(struct gl_context *context);

/* Chooses the attributes for the vertex program that now runs, or NULL. `sources` is NULL unless it is GLSL.
 */
struct program;
void gl_route_inputs(struct gl_routes *routes, const struct program *program, const uint8_t *sources);

/* The vertex state's part of glGetPointerv. Returns false for other names. */
bool gl_vertex_get_pointer(struct gl_context *context, GLenum name, void **pointer);

/* What a bitmap or pixel rectangle does, at a valid raster position, when render_mode is not GL_RENDER. */
void gl_feedback_pixels(struct gl_context *context, GLenum token);
