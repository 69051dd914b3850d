/* Buffer objects. */
#pragma once

#include "gl/names.h"
#include "pipe/resource.h"

struct gl_context;

struct gl_buffer {
    struct gl_object object;
    struct pipe_buffer *storage; /* NULL while the size is 0 */
    size_t size;
    GLenum usage, access;
    bool mapped;
    void *map_pointer;
    size_t map_offset, map_length;
    GLbitfield map_flags;
};

/* These turn a command's pointer argument, which is an offset in `buffer`, into the address of `size` bytes.
 * They return NULL, with the error raised, if the buffer is mapped or too small. */
const void *gl_buffer_read(struct gl_context *context, struct gl_buffer *buffer, const void *offset,
                           size_t size);
void *gl_buffer_write(struct gl_context *context, struct gl_buffer *buffer, const void *offset, size_t size);

static inline GLuint gl_buffer_name(const struct gl_buffer *buffer)
{
    return buffer ? buffer->object.name : 0;
}

/* The address of the range, or NULL if it is not all inside. */
static inline const void *gl_buffer_range(const struct gl_buffer *buffer, size_t offset, size_t size)
{
    if (!buffer->storage || offset > buffer->size || size > buffer->size - offset)
        return NULL;
    return (const char *)pipe_buffer_read(buffer->storage) + offset;
}

/* What a saved binding restores: the buffer, or NULL if it has been deleted since. */
struct gl_buffer *gl_buffer_if_alive(struct gl_context *context, struct gl_buffer *buffer);
