#include "gl/vertex/immediate.h"

#include "gl/vertex/feedback.h"

/* Buffered vertices are drawn while they are still in the cache. */
enum { BATCH_FLOATS = 1 << 14 };

_Static_assert(GL_POINTS == PIPE_POINTS && GL_LINE_LOOP == PIPE_LINE_LOOP && GL_POLYGON == PIPE_POLYGON,
               "primitives have GL's numbers");

void gl_submit(struct gl_context *context, struct pipe_draw *draw)
{
    draw->inputs = gl_inputs(context, draw->enabled | draw->instanced);
    if (LIKELY(context->vertex.render_mode == GL_RENDER)) {
        pipe_draw(context->pipe, draw);
    } else {
        struct gl_receiver receiver = gl_feedback_receiver(context);
        pipe_feedback(context->pipe, draw, &receiver.pipe);
    }
}

void gl_submit_mesh(struct gl_context *context, struct pipe_mesh *mesh, uint64_t attribs)
{
    struct pipe_inputs inputs = gl_inputs(context, attribs);
    if (LIKELY(context->vertex.render_mode == GL_RENDER)) {
        pipe_draw_mesh(context->pipe, mesh, inputs);
    } else {
        struct gl_receiver receiver = gl_feedback_receiver(context);
        pipe_feedback_mesh(context->pipe, mesh, inputs, &receiver.pipe);
    }
}

void gl_vertex_flush(struct gl_context *context)
{
    struct vertex_store *store = &context->vertex.store;
    if (store->open)
        return;
    struct pipe_draw draw = vertex_store_draw(store);
    gl_submit(context, &draw);
    vertex_store_clear(store);
}

void gl_vertex_error(struct gl_context *context, const char *command, GLenum error, const char *message)
{
    context->command = command;
    if (context->list.compiling)
        gl_list_append_error(context, error, message);
    if (!context->list.compiling || context->list.executing)
        gl_error(context, error, "%s", message);
}

NEVER_INLINE void out_of_memory(struct gl_context *context)
{
    context->command = "glBegin";
    gl_error_memory(context);
}

NEVER_INLINE void widen_and_set(struct gl_context *context, unsigned attrib, unsigned size, gl_vec4 value)
{
    struct vertex_store *store = &context->vertex.store;
    if (vertex_store_prefers_restart(store, attrib))
        gl_vertex_flush(context);
    else if (!vertex_store_widen(store, attrib, size))
        out_of_memory(context);
    *(gl_vec4 *)context->vertex.current.attribs[attrib] = value;
}

void gl_set_attrib_widening(struct gl_context *context, unsigned attrib, unsigned size, gl_vec4 value)
{
    if (!gl_vec4_equal(context->vertex.current.attribs[attrib], value))
        widen_and_set(context, attrib, size, value);
}

static void submit_part(void *context, struct pipe_draw *draw) { gl_submit(context, draw); }

void gl_add_vertex_slowly(struct gl_context *context, unsigned size, gl_vec4 position)
{
    struct vertex_store *store = &context->vertex.store;
    if (!store->open)
        return;
    if (store->sizes[PIPE_ATTRIB_POSITION] < size && !vertex_store_widen(store, PIPE_ATTRIB_POSITION, size))
        return out_of_memory(context);
    if (!vertex_store_has_room(store) && store->capacity >= 2 * BATCH_FLOATS)
        vertex_store_split(store, submit_part, context);
    if (!vertex_store_grow(store))
        return out_of_memory(context);
    vertex_store_add(store, position);
}

void gl_begin_primitive(struct gl_context *context, GLenum mode)
{
    struct vertex_store *store = &context->vertex.store;
    context->command = "glBegin";
    if (UNLIKELY(store->open))
        return gl_error_inside_begin(context);
    if (UNLIKELY(mode > GL_POLYGON))
        return gl_error_enum(context, "primitive", mode);
    if (gl_validate(context) && !vertex_store_begin(store, mode))
        gl_error_memory(context);
}

void gl_end_primitive(struct gl_context *context)
{
    struct vertex_store *store = &context->vertex.store;
    if (UNLIKELY(!store->open)) {
        context->command = "glEnd";
        return gl_error(context, GL_INVALID_OPERATION, "there was no glBegin");
    }
    vertex_store_end(store);
    if (store->count * store->stride >= BATCH_FLOATS)
        gl_vertex_flush(context);
}

void gl_Begin(struct gl_context *context, GLenum mode)
{
    if (UNLIKELY(context->list.compiling)) {
        gl_compile_begin(context, mode);
        if (!context->list.executing)
            return;
    }
    gl_begin_primitive(context, mode);
}

void gl_End(struct gl_context *context)
{
    if (UNLIKELY(context->list.compiling)) {
        gl_compile_end(context);
        if (!context->list.executing)
            return;
    }
    gl_end_primitive(context);
}

void gl_generic_attrib(struct gl_context *context, GLuint index, float x, float y, float z, float w)
{
    if (index >= GL_VERTEX_GENERIC_COUNT)
        return gl_vertex_error(context, "glVertexAttrib", GL_INVALID_VALUE, "there is no such attribute");
    /* Outside a primitive, attribute 0 has a current value as the others do. */
    if (index == 0 && !context->vertex.store.open && !context->list.compiling) {
        gl_flush_vertices(context);
        *(gl_vec4 *)context->vertex.current.attribs[PIPE_ATTRIB_POSITION] = (gl_vec4){x, y, z, w};
        return;
    }
    gl_note_given(context, gl_generic_attrib_number(index));
    gl_attrib(context, gl_generic_attrib_number(index), x, y, z, w);
}

void gl_rect(struct gl_context *context, float x1, float y1, float x2, float y2)
{
    const gl_vec4 corners[] = {{x1, y1, 0, 1}, {x2, y1, 0, 1}, {x2, y2, 0, 1}, {x1, y2, 0, 1}};
    context->command = "glRect";
    if (UNLIKELY(context->list.compiling)) {
        gl_compile_rect(context, corners);
        if (!context->list.executing)
            return;
    }
    if (context->vertex.store.open)
        return gl_error_inside_begin(context);
    gl_begin_primitive(context, GL_POLYGON);
    if (!context->vertex.store.open)
        return;
    for (int i = 0; i < 4; i++)
        gl_set_attrib(context, PIPE_ATTRIB_POSITION, 3, corners[i]);
    gl_end_primitive(context);
}
