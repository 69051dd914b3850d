/* The state that describes vertices, and what the rest of the state tracker may ask of it. */
#pragma once

#include "gl/vertex/buffer.h"
#include "gl/vertex/store.h"

enum {
    GL_VERTEX_GENERIC_COUNT = 16,
    GL_VERTEX_MAX_EVAL_ORDER = 30,
    GL_VERTEX_MAP_COUNT = 9 + GL_VERTEX_GENERIC_COUNT,
    GL_VERTEX_MAX_NAMES = 128,
};

/* The conventional arrays are numbered by enum pipe_attrib. */
enum {
    GL_SLOT_COLOR_INDEX = PIPE_ATTRIB_EDGE_FLAG + 1,
    GL_SLOT_GENERIC0,
    GL_SLOT_COUNT = GL_SLOT_GENERIC0 + GL_VERTEX_GENERIC_COUNT,
};

struct gl_array {
    bool enabled, normalized;
    GLint size;
    GLenum type;
    GLsizei stride;
    const void *pointer;
    struct gl_buffer *buffer;
};

/* GL_CLIENT_VERTEX_ARRAY_BIT. It holds references to its buffers. */
struct gl_arrays {
    struct gl_array slots[GL_SLOT_COUNT];
    struct gl_buffer *array_buffer, *element_buffer;
    GLuint client_unit;
    GLint lock_first, lock_count;
};

/* The enabled arrays, as a draw takes them. */
struct gl_array_table {
    bool valid, generic; /* `generic`: made for a vertex program */
    uint32_t enabled, buffered;
    struct pipe_array arrays[PIPE_ATTRIB_COUNT];
    struct gl_buffer *buffers[PIPE_ATTRIB_COUNT];
    uint8_t slots[PIPE_ATTRIB_COUNT];
};

struct gl_raster_position {
    struct pipe_vertex vertex;
    float distance, index;
    bool valid;
};

/* GL_CURRENT_BIT, with the materials, which belong to GL_LIGHTING_BIT. Generic attributes share the first 16.
 * Flush before writing `attribs` by any other way than gl_set_attrib. */
struct gl_current {
    _Alignas(16) float attribs[PIPE_ATTRIB_COUNT][4];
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
    float *points; /* NULL until a map is given */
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
    struct gl_array_table table;
    struct gl_arrays arrays;
    struct gl_buffer *pack_buffer, *unpack_buffer; /* counted; they belong to GL_CLIENT_PIXEL_STORE_BIT */
    struct gl_eval eval;
    struct gl_map maps[2][GL_VERTEX_MAP_COUNT];
    struct gl_selection selection;
    struct gl_feedback feedback;
};

/* The context's memory starts as zeros. This sets the materials too. */
void gl_vertex_init(struct gl_context *context);
void gl_vertex_finish(struct gl_context *context);

static inline bool gl_vertex_inside_begin(const struct gl_vertex_state *vertex) { return vertex->store.open; }
static inline bool gl_vertex_pending(const struct gl_vertex_state *vertex) { return vertex->store.count; }

/* If vertices are pending, call this before any change of state, and before any other use of the pipe. It
 * validates nothing, because glBegin has. Between glBegin and glEnd it does nothing. */
void gl_vertex_flush(struct gl_context *context);

/* For glPushClientAttrib. `saved` starts uninitialised, and a restore or a release empties it. */
void gl_arrays_save(struct gl_context *context, struct gl_arrays *saved);
void gl_arrays_restore(struct gl_context *context, struct gl_arrays *saved);
void gl_arrays_release(struct gl_arrays *saved);

/* What a bitmap or pixel rectangle does, at a valid raster position, when render_mode is not GL_RENDER. */
void gl_feedback_pixels(struct gl_context *context, GLenum token);
