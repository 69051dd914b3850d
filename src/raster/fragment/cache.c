/* The process's variants, in a hash table that only grows. So readers need no lock, a variant needs no
 * reference count, and `fork` finds it whole at any moment. */
#include "raster/fragment/variant.h"

#include <stdlib.h>

/* About 3 MiB when full. Real programs have tens or hundreds. */
enum { MAX_VARIANTS = 4096, TABLE_SIZE = 2 * MAX_VARIANTS };

static const struct fragment_variant *_Atomic table[TABLE_SIZE];
static atomic_int variant_count;

const struct fragment_variant *variant_find(struct arena *arena, const struct fragment_key *key)
{
    const struct hash hash = hash_of(key, fragment_key_size(key));
    struct fragment_variant *fresh = NULL;
    for (size_t index = hash.low % TABLE_SIZE;; index = (index + 1) % TABLE_SIZE) {
        const struct fragment_variant *found = atomic_load_explicit(&table[index], memory_order_acquire);
        if (!found) {
            if (!fresh && variant_count < MAX_VARIANTS)
                fresh = variant_compile(NULL, key);
            if (!fresh)
                return variant_compile(arena, key);
            if (atomic_compare_exchange_strong(&table[index], &found, fresh)) {
                variant_count++;
                return fresh;
            }
        }
        if (hash_equal(found->key_hash, hash)) {
            free(fresh);
            return found;
        }
    }
}
