/* Buffer objects. Their contents are always in memory that the program may touch, so no command waits. */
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
    struct gl_vertex_state *vertex = &context->vertex;
    if (target == GL_ARRAY_BUFFER)
        return &vertex->array_buffer;
    if (target == GL_ELEMENT_ARRAY_BUFFER)
        return &vertex->arrays->element_buffer;
    if ((target == GL_PIXEL_PACK_BUFFER || target == GL_PIXEL_UNPACK_BUFFER) && gl_is(context, IN_GL))
        return target == GL_PIXEL_PACK_BUFFER ? &vertex->pack_buffer : &vertex->unpack_buffer;
    if ((target == GL_COPY_READ_BUFFER || target == GL_COPY_WRITE_BUFFER) && gl_is(context, IN_GL_2_1))
        return target == GL_COPY_READ_BUFFER ? &vertex->copy_read_buffer : &vertex->copy_write_buffer;
    gl_error_enum(context, "buffer target", target);
    return NULL;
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
    buffer->map_offset = buffer->map_length = buffer->map_flags = 0;
}

static void unbind(struct gl_context *context, void *buffer)
{
    struct gl_vertex_state *vertex = &context->vertex;
    struct gl_buffer **bindings[] = {&vertex->array_buffer, &vertex->copy_read_buffer,
                                     &vertex->copy_write_buffer, &vertex->pack_buffer,
                                     &vertex->unpack_buffer};
    unmap(buffer);
    gl_arrays_forget_buffer(vertex->arrays, buffer);
    for (size_t i = 0; i < ARRAY_COUNT(bindings); i++)
        if (*bindings[i] == buffer)
            REF_ASSIGN(*bindings[i], NULL);
}

void gl_DeleteBuffers(struct gl_context *context, GLsizei count, const GLuint *names)
{
    gl_names_delete(context, buffer_names(context), count, names, unbind);
}

static bool is_usage(const struct gl_context *context, GLenum usage)
{
    if (gl_is(context, IN_ES))
        return usage == GL_STREAM_DRAW || usage == GL_STATIC_DRAW || usage == GL_DYNAMIC_DRAW;
    return usage >= GL_STREAM_DRAW && usage <= GL_DYNAMIC_COPY && (usage - GL_STREAM_DRAW) % 4 != 3;
}

void gl_BufferData(struct gl_context *context, GLenum target, GLsizeiptr size, const void *data, GLenum usage)
{
    struct gl_buffer *buffer = find_bound(context, target);
    if (!buffer)
        return;
    if (size < 0)
        return gl_error(context, GL_INVALID_VALUE, "the size, %td, is negative", size);
    if (!is_usage(context, usage))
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

void gl_CopyBufferSubData(struct gl_context *context, GLenum read_target, GLenum write_target,
                          GLintptr read_offset, GLintptr write_offset, GLsizeiptr size)
{
    struct gl_buffer *from = find_bound(context, read_target),
                     *to = from ? find_bound(context, write_target) : NULL;
    if (!to)
        return;
    bool readable = check_range(context, from, read_offset, size, GL_INVALID_VALUE);
    if (!check_range(context, to, write_offset, size, GL_INVALID_VALUE) || !readable || !size)
        return;
    if (from == to && read_offset < write_offset + size && write_offset < read_offset + size)
        return gl_error(context, GL_INVALID_VALUE, "the two ranges overlap");
    /* Writing may replace the storage, so it comes first. */
    void *contents = write_range(context, to, write_offset, size, true);
    if (contents)
        memcpy(contents, gl_buffer_range(from, read_offset, size), size);
}

/* GL_MAP_UNSYNCHRONIZED_BIT needs nothing, since a write never waits. */
static void *map(struct gl_context *context, struct gl_buffer *buffer, size_t offset, size_t length,
                 GLbitfield flags)
{
    bool writes = flags & GL_MAP_WRITE_BIT;
    /* Invalidating all of it spares a copy of the rest, if draws still read the old contents. */
    if (flags & GL_MAP_INVALIDATE_BUFFER_BIT && !write_range(context, buffer, 0, buffer->size, true))
        return NULL;
    buffer->map_pointer =
        writes ? write_range(context, buffer, offset, length, flags & GL_MAP_INVALIDATE_RANGE_BIT)
               : (void *)gl_buffer_range(buffer, offset, length);
    if (!buffer->map_pointer)
        return NULL;
    buffer->mapped = true;
    buffer->map_offset = offset;
    buffer->map_length = length;
    buffer->map_flags = flags;
    buffer->access = !writes ? GL_READ_ONLY : flags & GL_MAP_READ_BIT ? GL_READ_WRITE : GL_WRITE_ONLY;
    return buffer->map_pointer;
}

void *gl_MapBuffer(struct gl_context *context, GLenum target, GLenum access)
{
    bool reads = (access == GL_READ_ONLY || access == GL_READ_WRITE) && gl_is(context, IN_GL);
    if (!reads && access != GL_WRITE_ONLY) {
        gl_error_enum(context, "access", access);
        return NULL;
    }
    struct gl_buffer *buffer = find_bound(context, target);
    if (buffer && !buffer->storage)
        gl_error(context, GL_OUT_OF_MEMORY, "the buffer is empty");
    if (!buffer || !check_range(context, buffer, 0, buffer->size, GL_INVALID_VALUE))
        return NULL;
    return map(context, buffer, 0, buffer->size,
               (reads ? GL_MAP_READ_BIT : 0) | (access != GL_READ_ONLY ? GL_MAP_WRITE_BIT : 0));
}

static bool check_map_flags(struct gl_context *context, GLbitfield flags)
{
    const GLbitfield write_only =
        GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT | GL_MAP_UNSYNCHRONIZED_BIT;
    GLbitfield unknown =
        flags & ~(GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_FLUSH_EXPLICIT_BIT | write_only);
    if (unknown)
        gl_error(context, GL_INVALID_VALUE, "the bits 0x%X name no kind of access", unknown);
    else if (!(flags & (GL_MAP_READ_BIT | GL_MAP_WRITE_BIT)))
        gl_error(context, GL_INVALID_OPERATION, "the access is neither reading nor writing");
    else if (flags & GL_MAP_READ_BIT && flags & write_only)
        gl_error(context, GL_INVALID_OPERATION, "reading cannot be invalidating or unsynchronized");
    else if (flags & GL_MAP_FLUSH_EXPLICIT_BIT && !(flags & GL_MAP_WRITE_BIT))
        gl_error(context, GL_INVALID_OPERATION, "only writing can be flushed");
    else
        return true;
    return false;
}

void *gl_MapBufferRange(struct gl_context *context, GLenum target, GLintptr offset, GLsizeiptr length,
                        GLbitfield access)
{
    struct gl_buffer *buffer = find_bound(context, target);
    if (!buffer)
        return NULL;
    if (offset >= 0 && length == 0)
        gl_error(context, GL_INVALID_OPERATION, "the length is 0");
    else if (check_range(context, buffer, offset, length, GL_INVALID_VALUE) &&
             check_map_flags(context, access))
        return map(context, buffer, offset, length, access);
    return NULL;
}

void gl_FlushMappedBufferRange(struct gl_context *context, GLenum target, GLintptr offset, GLsizeiptr length)
{
    const struct gl_buffer *buffer = find_bound(context, target);
    if (!buffer)
        return;
    if (offset >= 0 && length >= 0 && !(buffer->map_flags & GL_MAP_FLUSH_EXPLICIT_BIT))
        gl_error(context, GL_INVALID_OPERATION, "the buffer is not mapped for explicit flushes");
    else if ((size_t)offset > buffer->map_length || (size_t)length > buffer->map_length - offset)
        gl_error(context, GL_INVALID_VALUE, "%td bytes at %td are outside the mapped range", length, offset);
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
    case GL_BUFFER_ACCESS: return gl_return(result, gl_is(context, IN_ES) ? GL_WRITE_ONLY : buffer->access);
    case GL_BUFFER_MAPPED: return gl_return(result, buffer->mapped);
    default: break;
    }
    bool ranged = gl_is(context, IN_GL_2_1);
    if (ranged && pname == GL_BUFFER_ACCESS_FLAGS)
        gl_return(result, buffer->map_flags);
    else if (ranged && pname == GL_BUFFER_MAP_OFFSET)
        gl_return(result, buffer->map_offset);
    else if (ranged && pname == GL_BUFFER_MAP_LENGTH)
        gl_return(result, buffer->map_length);
    else
        gl_error_enum(context, "buffer parameter", pname);
}

void gl_GetBufferPointerv(struct gl_context *context, GLenum target, GLenum pname, void **pointer)
{
    if (pname != GL_BUFFER_MAP_POINTER)
        return gl_error_enum(context, "buffer pointer", pname);
    const struct gl_buffer *buffer = find_bound(context, target);
    if (buffer)
        *pointer = buffer->map_pointer;
}
