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
    /* Small writes keep landing on queued bytes. Copying what each draw reads is then cheaper than copying
     * the whole buffer for each write. */
    bool rewritten;
};

void buffer_note_read(struct buffer_storage *storage, size_t start, size_t end);
