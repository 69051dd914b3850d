/* A hash table in the memory of a compilation. */
#pragma once

#include "util/compilation.h"

/* Maps strings of bytes to integers. It starts zeroed. */
struct table {
    struct table_entry *entries;
    unsigned count, capacity;
};

/* Returns -1 for an unknown key. */
int table_find(const struct table *table, const void *key, size_t size);
/* The key must be new, and is not copied. */
void table_add(struct compilation *compilation, struct table *table, const void *key, size_t size, int value);
