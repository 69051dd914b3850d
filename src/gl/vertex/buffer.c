#include "gl/vertex/arrays.h"

static struct gl_names *buffer_names(struct gl_context *context)
{
    return &context->shared->names[NAMES_BUFFERS];
}

static void destroy_buffer(void *object)
{
    ref_drop(((struct gl_buffer *)object)->storage);
    gl_object_free(object);
}

static struct gl_buffer **find_binding(struct gl_context *context, GLenum target)
{
    switch (target) {
    case GL_ARRAY_BUFFER: return &context->vertex.arrays.array_buffer;
    case GL_ELEMENT_ARRAY_BUFFER: return &context->vertex.arrays.element_buffer;
    case GL_PIXEL_PACK_BUFFER: return &context->vertex.pack_buffer;
    case GL_PIXEL_UNPACK_BUFFER: return &context->vertex.unpack_buffer;
    default: gl_error_enum(context, "buffer target", target); return NULL;
    }
}

static struct gl_buffer *find_bound(struct gl_context *context, GLenum target)
{
    struct gl_buffer **binding = find_binding(context, target);
    if (binding && !*binding)
        gl_error(context, GL_INVALID_OPERATION, "no buffer is bound");
    return binding ? *binding : NULL;
}

struct gl_buffer *gl_buffer_if_alive(struct gl_context *context, struct gl_buffer *buffer)
{
    return buffer && gl_names_find(buffer_names(context), buffer->object.name) == buffer ? buffer : NULL;
}

static struct gl_buffer *create_buffer(struct gl_context *context, GLuint name)
{
    struct gl_buffer *buffer = gl_object_create(sizeof(*buffer), name, destroy_buffer);
    if (!buffer)
        return NULL;
    buffer->usage = GL_STATIC_DRAW;
    buffer->access = GL_READ_WRITE;
    return gl_names_insert(buffer_names(context), buffer) ? buffer : NULL;
}

void gl_BindBuffer(struct gl_context *context, GLenum target, GLuint name)
{
    struct gl_buffer **binding = find_binding(context, target);
    if (!binding)
        return;
    struct gl_buffer *buffer = name ? gl_names_find(buffer_names(context), name) : NULL;
    if (name && !buffer && !(buffer = create_buffer(context, name)))
        return gl_error_memory(context);
    if (*binding != buffer)
        REF_ASSIGN(*binding, buffer);
}

static void unmap(struct gl_buffer *buffer)
{
    buffer->mapped = false;
    buffer->map_pointer = NULL;
}

static void unbind(struct gl_context *context, void *buffer)
{
    struct gl_vertex_state *vertex = &context->vertex;
    struct gl_buffer **bindings[] = {&vertex->arrays.array_buffer, &vertex->arrays.element_buffer,
                                     &vertex->pack_buffer, &vertex->unpack_buffer};
    unmap(buffer);
    gl_arrays_forget_buffer(&vertex->arrays, buffer);
    for (size_t i = 0; i < ARRAY_COUNT(bindings); i++)
        if (*bindings[i] == buffer)
            REF_ASSIGN(*bindings[i], NULL);
}

void gl_DeleteBuffers(struct gl_context *context, GLsizei count, const GLuint *names)
{
    gl_names_delete(context, buffer_names(context), count, names, unbind);
}

static bool is_usage(GLenum usage)
{
    return usage >= GL_STREAM_DRAW && usage <= GL_DYNAMIC_COPY && (usage - GL_STREAM_DRAW) % 4 != 3;
}

void gl_BufferData(struct gl_context *context, GLenum target, GLsizeiptr size, const void *data, GLenum usage)
{
    struct gl_buffer *buffer = find_bound(context, target);
    if (!buffer)
        return;
    if (size < 0)
        return gl_error(context, GL_INVALID_VALUE, "the size, %td, is negative", size);
    if (!is_usage(usage))
        return gl_error_enum(context, "usage", usage);

    /* The data may be in the old storage, so that goes last. */
    struct pipe_buffer *storage = NULL;
    if (size) {
        bool reuse = (size_t)size == buffer->size && !buffer->mapped;
        storage = reuse ? ref_take(buffer->storage) : size <= INT32_MAX ? pipe_buffer_create(size) : NULL;
        void *contents = storage ? pipe_buffer_write(storage, 0, size, true) : NULL;
        if (!contents) {
            ref_drop(storage);
            return gl_error_memory(context);
        }
        if (data)
            memcpy(contents, data, size);
    }
    ref_drop(buffer->storage);
    buffer->storage = storage;
    buffer->size = size;
    buffer->usage = usage;
    buffer->access = GL_READ_WRITE;
    unmap(buffer);
}

static bool check_range(struct gl_context *context, const struct gl_buffer *buffer, size_t offset,
                        size_t size, GLenum range_error)
{
    if (offset > buffer->size || size > buffer->size - offset)
        gl_error(context, range_error, "%td bytes at %td are outside the buffer, which has %zu",
                 (ptrdiff_t)size, (ptrdiff_t)offset, buffer->size);
    else if (buffer->mapped)
        gl_error(context, GL_INVALID_OPERATION, "the buffer is mapped");
    else
        return buffer->storage;
    return false;
}

static void *write_range(struct gl_context *context, struct gl_buffer *buffer, size_t offset, size_t size,
                         bool discard)
{
    void *contents = pipe_buffer_write(buffer->storage, offset, size, discard);
    if (!contents)
        gl_error_memory(context);
    return contents;
}

const void *gl_buffer_read(struct gl_context *context, struct gl_buffer *buffer, const void *offset,
                           size_t size)
{
    if (!check_range(context, buffer, (uintptr_t)offset, size, GL_INVALID_OPERATION))
        return NULL;
    return gl_buffer_range(buffer, (uintptr_t)offset, size);
}

void *gl_buffer_write(struct gl_context *context, struct gl_buffer *buffer, const void *offset, size_t size)
{
    if (!check_range(context, buffer, (uintptr_t)offset, size, GL_INVALID_OPERATION))
        return NULL;
    return write_range(context, buffer, (uintptr_t)offset, size, false);
}

void gl_BufferSubData(struct gl_context *context, GLenum target, GLintptr offset, GLsizeiptr size,
                      const void *data)
{
    struct gl_buffer *buffer = find_bound(context, target);
    if (!buffer || !check_range(context, buffer, offset, size, GL_INVALID_VALUE) || !size || !data)
        return;
    void *contents = write_range(context, buffer, offset, size, true);
    if (contents)
        memcpy(contents, data, size);
}

void gl_GetBufferSubData(struct gl_context *context, GLenum target, GLintptr offset, GLsizeiptr size,
                         void *data)
{
    struct gl_buffer *buffer = find_bound(context, target);
    if (buffer && check_range(context, buffer, offset, size, GL_INVALID_VALUE) && data)
        memcpy(data, (const char *)pipe_buffer_read(buffer->storage) + offset, size);
}

void *gl_MapBuffer(struct gl_context *context, GLenum target, GLenum access)
{
    if (access != GL_READ_ONLY && access != GL_WRITE_ONLY && access != GL_READ_WRITE) {
        gl_error_enum(context, "access", access);
        return NULL;
    }
    struct gl_buffer *buffer = find_bound(context, target);
    if (!buffer)
        return NULL;
    if (buffer->mapped) {
        gl_error(context, GL_INVALID_OPERATION, "the buffer is mapped already");
        return NULL;
    }
    if (!buffer->storage) {
        gl_error(context, GL_OUT_OF_MEMORY, "the buffer is empty");
        return NULL;
    }
    buffer->map_pointer = access == GL_READ_ONLY ? (void *)pipe_buffer_read(buffer->storage)
                                                 : write_range(context, buffer, 0, buffer->size, false);
    buffer->mapped = buffer->map_pointer;
    buffer->access = access;
    return buffer->map_pointer;
}

GLboolean gl_UnmapBuffer(struct gl_context *context, GLenum target)
{
    struct gl_buffer *buffer = find_bound(context, target);
    if (!buffer)
        return GL_FALSE;
    if (!buffer->mapped) {
        gl_error(context, GL_INVALID_OPERATION, "the buffer is not mapped");
        return GL_FALSE;
    }
    unmap(buffer);
    return GL_TRUE;
}

void gl_GetBufferParameter(struct gl_context *context, GLenum target, GLenum pname, struct gl_result result)
{
    const struct gl_buffer *buffer = find_bound(context, target);
    if (!buffer)
        return;
    switch (pname) {
    case GL_BUFFER_SIZE: return gl_return(result, buffer->size);
    case GL_BUFFER_USAGE: return gl_return(result, buffer->usage);
    case GL_BUFFER_ACCESS: return gl_return(result, buffer->access);
    case GL_BUFFER_MAPPED: return gl_return(result, buffer->mapped);
    default: return gl_error_enum(context, "buffer parameter", pname);
    }
}

void gl_GetBufferPointerv(struct gl_context *context, GLenum target, GLenum pname, void **pointer)
{
    if (pname != GL_BUFFER_MAP_POINTER)
        return gl_error_enum(context, "buffer pointer", pname);
    const struct gl_buffer *buffer = find_bound(context, target);
    if (buffer)
        *pointer = buffer->map_pointer;
}
