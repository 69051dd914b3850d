#include "util/table.h"

#include <xxhash.h>

enum { FIRST_CAPACITY = 16 };

struct table_entry {
    const void *key;
    uint32_t size;
    int value;
};

static struct table_entry *probe(const struct table *table, const void *key, size_t size)
{
    for (uint64_t at = XXH3_64bits(key, size);; at++) {
        struct table_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->key || (entry->size == size && memcmp(entry->key, key, size) == 0))
            return entry;
    }
}

int table_find(const struct table *table, const void *key, size_t size)
{
    const struct table_entry *entry = table->count ? probe(table, key, size) : NULL;
    return entry && entry->key ? entry->value : -1;
}

void table_add(struct compilation *compilation, struct table *table, const void *key, size_t size, int value)
{
    if (2 * table->count >= table->capacity) {
        struct table old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
        table->entries = compilation_allocate(compilation, table->capacity, sizeof *table->entries);
        for (unsigned i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *probe(table, old.entries[i].key, old.entries[i].size) = old.entries[i];
    }
    *probe(table, key, size) = (struct table_entry){key, size, value};
    table->count++;
}
