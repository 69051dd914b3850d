#include "util/pool.h"

#include "util/macros.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    SMALLEST_SHIFT = 10,
    LARGEST_SHIFT = 26,
    MAX_KEPT_BYTES = 96 << 20,
};

struct spare {
    struct spare *next;
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct spare *spares[LARGEST_SHIFT + 1];
static size_t kept_bytes;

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
