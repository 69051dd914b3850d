/* Vertex arrays. */
#pragma once

#include "gl/context.h"

void gl_arrays_init(struct gl_arrays *arrays);
/* Takes or drops the references that a copy of the state holds. */
void gl_arrays_retain(const struct gl_arrays *arrays);
void gl_arrays_release(const struct gl_arrays *arrays);
void gl_arrays_forget_buffer(struct gl_arrays *arrays, const struct gl_buffer *buffer);

GLuint gl_bound_array_object(const struct gl_context *context);
/* Name 0 is the default object. NULL if there is none. */
struct gl_array_object *gl_find_array_object(struct gl_context *context, GLuint name);

static inline unsigned gl_texcoord_slot(const struct gl_context *context)
{
    return PIPE_ATTRIB_TEXCOORD0 + context->vertex.client.unit;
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

/* The commands that draw are short forms of these two. */
void gl_draw_arrays(struct gl_context *context, GLenum mode, GLint first, GLsizei count, GLsizei instances);
void gl_draw_elements(struct gl_context *context, GLenum mode, GLsizei count, GLenum type,
                      const void *indices, GLsizei instances, GLint base);
/* These return false after raising the error or, with `compile`, recording it. */
bool gl_check_draw_range(struct gl_context *context, bool compile, GLuint start, GLuint end);
bool gl_check_not_compiling(struct gl_context *context);

/* The two arrays that may give the position. */
#define GL_POSITION_SLOTS (1ULL << PIPE_ATTRIB_POSITION | 1ULL << PIPE_ATTRIB_GENERIC0)

/* The arrays that supply vertices now, by slot. */
struct gl_array_view {
    uint64_t enabled;
    uint64_t instanced; /* those that give every vertex the same element */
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
    int32_t base; /* is added to each index */
};

static inline uint32_t gl_element_at(const struct gl_elements *elements, uint32_t position)
{
    if (!elements->indices)
        return elements->first + position;
    return pipe_index_at(elements->indices, position, pipe_type_size(elements->type)) + elements->base;
}
