/* The per-vertex commands, inlined into their entry points. The gl_set_ and gl_add_ forms never compile. */
#pragma once

#include "gl/context.h"
#include "gl/list/geometry.h"

void gl_set_attrib_widening(struct gl_context *context, unsigned attrib, unsigned size, gl_vec4 value);
void gl_add_vertex_slowly(struct gl_context *context, unsigned size, gl_vec4 position);

/* The position adds a vertex. `size` is from gl_attrib_size. */
ALWAYS_INLINE void gl_set_attrib(struct gl_context *context, unsigned attrib, unsigned size, gl_vec4 value)
{
    struct vertex_store *store = &context->vertex.store;
    if (attrib == PIPE_ATTRIB_POSITION) {
        if (UNLIKELY(!vertex_store_has_room(store) || (size > 3 && store->sizes[attrib] < size)))
            gl_add_vertex_slowly(context, size, value);
        else
            vertex_store_add(store, value);
    } else if (UNLIKELY(store->sizes[attrib] < size && store->count)) {
        gl_set_attrib_widening(context, attrib, size, value);
    } else {
        *(gl_vec4 *)context->vertex.current.attribs[attrib] = value;
    }
}

/* Notes that the attribute, if it is generic, has a value of its own. */
ALWAYS_INLINE void gl_note_given(struct gl_context *context, unsigned attrib)
{
    uint32_t bit = 1ULL << attrib >> PIPE_ATTRIB_GENERIC0;
    if (UNLIKELY(bit & ~context->vertex.routes.given)) {
        gl_flush_vertices(context);
        context->vertex.routes.given |= bit;
    }
}

ALWAYS_INLINE void gl_set_value(struct gl_context *context, unsigned attrib, gl_vec4 value)
{
    gl_note_given(context, attrib);
    gl_set_attrib(context, attrib, gl_attrib_size(attrib, value[2], value[3]), value);
}

ALWAYS_INLINE void gl_attrib(struct gl_context *context, unsigned attrib, float x, float y, float z, float w)
{
    unsigned size = gl_attrib_size(attrib, z, w);
    if (LIKELY(!context->list.compiling))
        gl_set_attrib(context, attrib, size, (gl_vec4){x, y, z, w});
    else if (attrib == PIPE_ATTRIB_POSITION)
        gl_compile_vertex(context, size, (gl_vec4){x, y, z, w});
    else
        gl_compile_attrib(context, attrib, size, (gl_vec4){x, y, z, w});
}

/* The error of a command that compiles itself: recorded, raised or both. The strings are literals. */
void gl_vertex_error(struct gl_context *context, const char *command, GLenum error, const char *message)
    __attribute__((cold));

ALWAYS_INLINE void gl_unit_attrib(struct gl_context *context, GLenum unit, float x, float y, float z, float w)
{
    if (UNLIKELY(unit - GL_TEXTURE0 >= PIPE_MAX_TEXCOORDS))
        return gl_vertex_error(context, "glMultiTexCoord", GL_INVALID_ENUM, "there is no such texture unit");
    gl_attrib(context, PIPE_ATTRIB_TEXCOORD0 + (unit - GL_TEXTURE0) % PIPE_MAX_TEXCOORDS, x, y, z, w);
}

/* Where the value of a generic attribute is kept. */
static inline unsigned gl_generic_attrib_number(GLuint index)
{
    return index ? PIPE_ATTRIB_GENERIC0 + index : PIPE_ATTRIB_POSITION;
}

void gl_generic_attrib(struct gl_context *context, GLuint index, float x, float y, float z, float w);
void gl_rect(struct gl_context *context, float x1, float y1, float x2, float y2);

static inline int gl_material_count(GLenum name)
{
    switch (name) {
    case GL_AMBIENT:
    case GL_DIFFUSE:
    case GL_AMBIENT_AND_DIFFUSE:
    case GL_SPECULAR:
    case GL_EMISSION: return 4;
    case GL_COLOR_INDEXES: return 3;
    default: return name == GL_SHININESS;
    }
}

/* glBegin and glEnd, without compiling. */
void gl_begin_primitive(struct gl_context *context, GLenum mode);
void gl_end_primitive(struct gl_context *context);

void gl_route_aliases(struct gl_routes *routes, uint64_t arrays);

/* For a draw that has arrays for these attributes. The state must be validated. */
ALWAYS_INLINE struct pipe_inputs gl_inputs(struct gl_context *context, uint64_t arrays)
{
    struct gl_routes *routes = &context->vertex.routes;
    if (LIKELY(routes->table[0] == PIPE_ATTRIB_POSITION || routes->table[0] == PIPE_ATTRIB_GENERIC0))
        routes->table[0] = arrays >> PIPE_ATTRIB_GENERIC0 & 1 ? PIPE_ATTRIB_GENERIC0 : PIPE_ATTRIB_POSITION;
    if (routes->aliased)
        gl_route_aliases(routes, arrays);
    return (struct pipe_inputs){context->vertex.current.attribs, routes->table};
}

/* Fills in the draw's inputs, and then draws, selects or feeds back, as the render mode says. The state must
 * be validated. `attribs` are those that the mesh has. */
void gl_submit(struct gl_context *context, struct pipe_draw *draw);
void gl_submit_mesh(struct gl_context *context, struct pipe_mesh *mesh, uint64_t attribs);
