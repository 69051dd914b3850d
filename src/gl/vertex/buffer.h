/* Buffer objects. */
#pragma once

#include "pipe/resource.h"

#include <GL/gl.h>

struct gl_context;

struct gl_buffer {
    struct ref ref;
    GLuint name;
    char *label;                 /* freed with the object */
    struct pipe_buffer *storage; /* NULL while the size is 0 */
    size_t size;
    GLenum usage, access;
    bool mapped;
    void *map_pointer;
};

/* These turn a command's pointer argument, which is an offset in `buffer`, into the address of `size` bytes.
 * They return NULL, with the error raised, if the buffer is mapped or too small. */
const void *gl_buffer_read(struct gl_context *context, struct gl_buffer *buffer, const void *offset,
                           size_t size);
void *gl_buffer_write(struct gl_context *context, struct gl_buffer *buffer, const void *offset, size_t size);
