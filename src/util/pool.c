#include "util/pool.h"

#include "util/macros.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum {
    SMALLEST_SHIFT = 10,
    LARGEST_SHIFT = SANITIZED ? 0 : 26, /* a sanitizer must see each block's size and lifetime */
    MAX_KEPT_BYTES = 96 << 20,
    EXACT_SIZES = 24,
    SMALLEST_EXACT = 16 << 10,
    MAX_EXACT_BYTES = SANITIZED ? 0 : 72 << 20,
};

struct spare {
    struct spare *next;
};

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct spare *spares[LARGEST_SHIFT + 1];
static size_t kept_bytes;

static struct shelf {
    size_t size;
    struct spare *spares; /* never NULL */
} shelves[EXACT_SIZES];   /* the one that was added to last comes first */
static int shelf_count;
static size_t shelved_bytes;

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

static bool is_shelved(size_t size) { return size >= SMALLEST_EXACT && size <= MAX_EXACT_BYTES / 2; }

static struct shelf *find_shelf(size_t size)
{
    struct shelf *shelf = shelves;
    while (shelf < shelves + shelf_count && shelf->size != size)
        shelf++;
    return shelf;
}

static struct spare *take_from(struct shelf *shelf)
{
    struct spare *spare = shelf->spares;
    shelved_bytes -= shelf->size;
    shelf->spares = spare->next;
    if (!shelf->spares)
        memmove(shelf, shelf + 1, (shelves + --shelf_count - shelf) * sizeof *shelf);
    return spare;
}

/* Frees the oldest blocks until no more than this is kept, and there is a free shelf. */
static void trim_shelves(size_t bytes)
{
    while (shelved_bytes > bytes || shelf_count == EXACT_SIZES)
        free(take_from(&shelves[shelf_count - 1]));
}

void *pool_allocate_exact(size_t size)
{
    void *block = NULL;
    if (is_shelved(size)) {
        pool_lock();
        struct shelf *shelf = find_shelf(size);
        if (shelf < shelves + shelf_count)
            block = take_from(shelf);
        else /* so that what is kept does not add to the peak */
            trim_shelves(shelved_bytes - MIN(size, shelved_bytes));
        pool_unlock();
    }
    return block ? block : malloc(size);
}

void pool_free_exact(void *block, size_t size)
{
    if (!block || !is_shelved(size)) {
        free(block);
        return;
    }
    pool_lock();
    trim_shelves(MAX_EXACT_BYTES - size);
    struct shelf *shelf = find_shelf(size);
    bool is_new = shelf == shelves + shelf_count;
    ((struct spare *)block)->next = is_new ? NULL : shelf->spares;
    memmove(shelves + 1, shelves, (shelf - shelves) * sizeof *shelf);
    shelves[0] = (struct shelf){size, block};
    shelf_count += is_new;
    shelved_bytes += size;
    pool_unlock();
}
