#include "stream/buffer.h"

#include "util/pool.h"

#include <stdlib.h>
#include <string.h>

enum { READ_SLACK = 16, SMALL_DRAW_FRACTION = 4, POOLED_SIZE = 64 << 10 };

static size_t allocation_size(size_t size) { return sizeof(struct buffer_storage) + size + READ_SLACK; }

static void destroy_pooled(void *object)
{
    pool_free(object, allocation_size(((struct buffer_storage *)object)->size));
}

static struct buffer_storage *storage_init(struct buffer_storage *storage, size_t size,
                                           void (*destroy)(void *))
{
    if (storage) {
        ref_init(&storage->ref, destroy);
        storage->size = size;
        atomic_init(&storage->read_start, SIZE_MAX);
        atomic_init(&storage->read_end, 0);
        atomic_init(&storage->drawn, false);
    }
    return storage;
}

static void destroy_buffer(void *object)
{
    ref_drop(((struct pipe_buffer *)object)->storage);
    free(object);
}

struct pipe_buffer *pipe_buffer_create(size_t size)
{
    struct pipe_buffer *buffer = size <= PTRDIFF_MAX / 2 ? calloc(1, sizeof *buffer) : NULL;
    if (!buffer)
        return NULL;
    ref_init(&buffer->ref, destroy_buffer);
    buffer->storage = storage_init(calloc(1, allocation_size(size)), size, free);
    if (buffer->storage)
        return buffer;
    free(buffer);
    return NULL;
}

const void *pipe_buffer_read(const struct pipe_buffer *buffer) { return buffer->storage->bytes; }

/* Contexts on several threads may draw from one buffer. */
void buffer_note_read(struct buffer_storage *storage, size_t start, size_t end)
{
    size_t known = storage->read_start;
    while (start < known && !atomic_compare_exchange_weak(&storage->read_start, &known, start)) {
    }
    known = storage->read_end;
    while (end > known && !atomic_compare_exchange_weak(&storage->read_end, &known, end)) {
    }
}

void *pipe_buffer_write(struct pipe_buffer *buffer, size_t offset, size_t size, bool discard)
{
    struct buffer_storage *old = buffer->storage;
    size_t drawn = atomic_exchange_explicit(&buffer->drawn_bytes, 0, memory_order_relaxed);
    if (old->ref.count == 1) {
        old->read_start = SIZE_MAX;
        old->read_end = 0;
    }
    /* Vector loads reach a little past what a draw uses. */
    if (offset >= old->read_end + READ_SLACK || offset + size <= old->read_start)
        return old->bytes + offset;

    struct buffer_storage *fresh =
        old->size >= POOLED_SIZE
            ? storage_init(pool_allocate(allocation_size(old->size)), old->size, destroy_pooled)
            : storage_init(malloc(allocation_size(old->size)), old->size, free);
    if (!fresh)
        return NULL;
    size_t end = discard ? offset + size : offset;
    memcpy(fresh->bytes, old->bytes, offset);
    memcpy(fresh->bytes + end, old->bytes + end, old->size - end);
    buffer->draws_copy = drawn < (old->size - (end - offset)) / SMALL_DRAW_FRACTION;
    buffer->storage = fresh;
    ref_drop(old);
    return fresh->bytes + offset;
}
