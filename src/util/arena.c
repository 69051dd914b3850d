#include "util/arena.h"

#include "util/pool.h"

/* Under a sanitizer no block is shared, so that it sees where each allocation ends. */
enum { SMALLEST_BLOCK = SANITIZED ? 0 : 8 << 10, LARGEST_SHARED_BLOCK = SANITIZED ? 0 : 256 << 10 };

struct arena_block {
    _Alignas(POOL_ALIGNMENT) struct arena_block *next;
    size_t size;
};

void *arena_allocate_block(struct arena *arena, size_t size)
{
    size_t needed = sizeof(struct arena_block) + size + ARENA_SLACK, block_size = SMALLEST_BLOCK;
    while (block_size < LARGEST_SHARED_BLOCK && block_size < MAX(needed, arena->bytes))
        block_size *= 2;
    block_size = MAX(block_size, needed);

    struct arena_block *block = pool_allocate(block_size);
    if (!block)
        return NULL;
    *block = (struct arena_block){arena->blocks, block_size};
    arena->blocks = block;
    arena->bytes += block_size;
    if (block_size - needed > arena->room) {
        arena->next = (char *)(block + 1) + size;
        arena->room = block_size - needed;
    }
    return block + 1;
}

void arena_finish(struct arena *arena)
{
    struct arena_block *block = arena->blocks;
    *arena = (struct arena){0};
    while (block) {
        struct arena_block *next = block->next;
        pool_free(block, block->size);
        block = next;
    }
}
