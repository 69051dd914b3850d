/* Vertex arrays. */
#pragma once

#include "gl/context.h"

void gl_arrays_init(struct gl_arrays *arrays);
/* Takes or drops the references that a copy of the state holds. */
void gl_arrays_retain(const struct gl_arrays *arrays);
void gl_arrays_release(const struct gl_arrays *arrays);
void gl_arrays_forget_buffer(struct gl_arrays *arrays, const struct gl_buffer *buffer);

static inline unsigned gl_texcoord_slot(const struct gl_context *context)
{
    return PIPE_ATTRIB_TEXCOORD0 + context->vertex.arrays.client_unit;
}

void gl_array_pointer(struct gl_context *context, unsigned slot, GLint size, GLenum type, GLsizei stride,
                      const void *pointer);
/* The same for GL_EXT_vertex_array, whose count is only a hint. */
void gl_counted_pointer(struct gl_context *context, unsigned slot, GLint size, GLenum type, GLsizei stride,
                        GLsizei count, const void *pointer);
bool gl_is_array_name(const struct gl_context *context, GLenum name);
void gl_enable_array(struct gl_context *context, GLenum array, bool enable);
void gl_enable_generic_array(struct gl_context *context, GLuint index, bool enable);

/* glGet and glIsEnabled, for any name that describes a conventional array. */
void gl_get_array_state(struct gl_context *context, GLenum name, struct gl_result result);

/* The arrays that supply vertices now, by enum pipe_attrib. */
struct gl_array_view {
    uint32_t enabled;
    const struct pipe_array *arrays;
    struct gl_buffer *const *buffers;
};

/* Reads one element, padded with 0, 0, 0, 1. Returns false if it is outside its buffer. */
bool gl_array_fetch(const struct gl_array_view *view, unsigned attrib, uint32_t index, gl_vec4 *value);

/* The elements that a draw names: `indices` is in memory, or NULL for those from `first` on. */
struct gl_elements {
    uint32_t first, count;
    const void *indices;
    enum pipe_type type;
};

static inline uint32_t gl_element_at(const struct gl_elements *elements, uint32_t position)
{
    if (!elements->indices)
        return elements->first + position;
    const uint8_t *bytes = elements->indices;
    uint16_t short_index;
    uint32_t index;
    switch (elements->type) {
    case PIPE_UINT8: return bytes[position];
    case PIPE_UINT16: memcpy(&short_index, bytes + (size_t)position * 2, 2); return short_index;
    default: memcpy(&index, bytes + (size_t)position * 4, 4); return index;
    }
}
