#include "util/pool.h"

#include "util/macros.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    SMALLEST_SHIFT = 10,
    LARGEST_SHIFT = SANITIZED ? 0 : 26, /* a sanitizer must see each block's size and lifetime */
    MAX_KEPT_BYTES = 96 << 20,
    EXACT_SLOTS = 6,
    SMALLEST_EXACT = 256 << 10,
    LARGEST_EXACT = 20 << 20,
};

struct spare {
    struct spare *next;
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct spare *spares[LARGEST_SHIFT + 1];
static size_t kept_bytes;

static struct exact_spare {
    void *block;
    size_t size;
} exact_spares[EXACT_SLOTS]; /* the newest first */

void pool_lock(void) { pthread_mutex_lock(&lock); }
void pool_unlock(void) { pthread_mutex_unlock(&lock); }

static int size_shift(size_t size)
{
    return size <= 1 << SMALLEST_SHIFT ? SMALLEST_SHIFT : 64 - __builtin_clzll(size - 1);
}

void *pool_allocate(size_t size)
{
    int shift = size_shift(size);
    if (shift > LARGEST_SHIFT)
        return aligned_alloc(POOL_ALIGNMENT, ALIGN_UP(size, POOL_ALIGNMENT));

    pool_lock();
    struct spare *spare = spares[shift];
    if (spare) {
        spares[shift] = spare->next;
        kept_bytes -= (size_t)1 << shift;
    }
    pool_unlock();
    return spare ? spare : aligned_alloc(POOL_ALIGNMENT, (size_t)1 << shift);
}

void pool_free(void *block, size_t size)
{
    int shift = size_shift(size);
    if (block && shift <= LARGEST_SHIFT) {
        pool_lock();
        if (kept_bytes + ((size_t)1 << shift) <= MAX_KEPT_BYTES) {
            kept_bytes += (size_t)1 << shift;
            ((struct spare *)block)->next = spares[shift];
            spares[shift] = block;
            block = NULL;
        }
        pool_unlock();
    }
    free(block);
}

void *pool_allocate_exact(size_t size)
{
    void *block = NULL;
    pool_lock();
    for (int slot = 0; slot < EXACT_SLOTS && !block; slot++) {
        if (exact_spares[slot].size == size) {
            block = exact_spares[slot].block;
            exact_spares[slot] = (struct exact_spare){0};
        }
    }
    pool_unlock();
    return block ? block : malloc(size);
}

void pool_free_exact(void *block, size_t size)
{
    struct exact_spare moving = {block, size};
    if (!SANITIZED && size >= SMALLEST_EXACT && size <= LARGEST_EXACT) {
        pool_lock();
        for (int slot = 0; slot < EXACT_SLOTS && moving.block; slot++) {
            struct exact_spare older = exact_spares[slot];
            exact_spares[slot] = moving;
            moving = older;
        }
        pool_unlock();
    }
    free(moving.block);
}
