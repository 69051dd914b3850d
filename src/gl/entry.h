/* What the generated entry points define and use. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct gl_entry {
    const char *name;
    void *function;
};

/* Sorted by name. */
extern const struct gl_entry gl_entries[];
extern const size_t gl_entry_count;

/* A negative count is an error when the list runs, and needs no room. */
static inline size_t gl_list_bytes(int64_t count, size_t element_size)
{
    return count > 0 ? (size_t)count * element_size : 0;
}

/* NULL gives zeros, so that a list never holds earlier contents of memory. */
static inline void gl_list_copy(void *node, const void *argument, size_t size)
{
    if (argument)
        memcpy(node, argument, size);
    else
        memset(node, 0, size);
}
