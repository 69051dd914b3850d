#pragma once

#include "pipe/resource.h"

/* Passes refer to a buffer's storage. A write to bytes that they may read gives the buffer new storage. */
struct buffer_storage {
    struct ref ref;
    size_t size;
    atomic_size_t read_start, read_end; /* what queued draws may read */
    atomic_bool drawn;                  /* from, ever */
    _Alignas(16) char bytes[];
};

struct pipe_buffer {
    struct ref ref;
    struct buffer_storage *storage;
    /* Writes keep landing on bytes that queued draws may read, and those draws read little. Copying what each
     * draw reads is then cheaper than copying the whole buffer for each write. */
    atomic_bool draws_copy;
    atomic_size_t drawn_bytes; /* roughly, since the last write */
};

void buffer_note_read(struct buffer_storage *storage, size_t start, size_t end);

/* Threads may lose each other's counts, which only delays a choice. The count stops at the buffer's size, so
 * a static buffer is never written here. */
static inline void buffer_count_draw(struct pipe_buffer *buffer, size_t bytes)
{
    size_t drawn = atomic_load_explicit(&buffer->drawn_bytes, memory_order_relaxed);
    if (drawn > buffer->storage->size)
        return;
    atomic_store_explicit(&buffer->drawn_bytes, drawn + bytes, memory_order_relaxed);
    if (drawn + bytes > buffer->storage->size)
        atomic_store_explicit(&buffer->draws_copy, false, memory_order_relaxed);
}
