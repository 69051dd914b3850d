/* The tables through which libglvnd finds the GLX and EGL functions. */
#pragma once

#include "gl/api.h"

#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

/* A table ends with a row of zeros. */
struct vendor_function {
    const char *name;
    void *function;
    void *stub; /* for a function that libglvnd cannot dispatch by itself */
    int *index; /* where the stub expects its dispatch index */
};

/* The row with this name, or the last. */
static inline const struct vendor_function *vendor_find(const struct vendor_function *table, const char *name)
{
    while (table->name && strcmp(table->name, name) != 0)
        table++;
    return table;
}

static inline void *vendor_proc_address(const struct vendor_function *table, const char *name)
{
    /* libglvnd asks for thousands of GL names at the first make-current. */
    bool is_gl = !strncmp(name, "gl", 2) && name[2] != 'X';
    return is_gl ? gl_get_proc_address(name) : vendor_find(table, name)->function;
}

static inline void vendor_set_index(const struct vendor_function *table, const char *name, int index)
{
    const struct vendor_function *row = vendor_find(table, name);
    if (row->index)
        *row->index = index;
}
