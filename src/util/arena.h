/* Many allocations that are freed together. A zeroed arena is empty. */
#pragma once

#include "util/macros.h"

#include <stdint.h>
#include <string.h>

enum {
    ARENA_ALIGNMENT = 16,
    ARENA_SLACK = 64, /* readable bytes after every allocation, for vector loads */
};

struct arena {
    char *next;
    size_t room;
    size_t bytes; /* held, in all */
    struct arena_block *blocks;
};

void *arena_allocate_block(struct arena *arena, size_t size);
/* The arena may itself live in one of its allocations. */
void arena_finish(struct arena *arena);

/* NULL when memory runs out. */
static inline void *arena_allocate(struct arena *arena, size_t size)
{
    size = ALIGN_UP(size, ARENA_ALIGNMENT);
    if (UNLIKELY(size >= arena->room))
        return arena_allocate_block(arena, size);
    arena->room -= size;
    arena->next += size;
    /* Another core read this memory last, and giving it back takes a while. */
    __builtin_prefetch((const void *)((uintptr_t)arena->next + 512), 1);
    __builtin_prefetch((const void *)((uintptr_t)arena->next + 576), 1);
    return arena->next - size;
}

static inline void *arena_copy(struct arena *arena, const void *source, size_t size)
{
    void *copy = arena_allocate(arena, size);
    return copy ? memcpy(copy, source, size) : NULL;
}
