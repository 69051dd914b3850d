/* What the process holds. */
#pragma once

#include <glob.h>
#include <stddef.h>

static inline int count_paths(const char *pattern)
{
    glob_t paths = {0};
    glob(pattern, 0, NULL, &paths);
    int count = (int)paths.gl_pathc;
    globfree(&paths);
    return count;
}

static inline int count_threads(void) { return count_paths("/proc/self/task/*"); }
static inline int count_descriptors(void) { return count_paths("/proc/self/fd/*"); }
