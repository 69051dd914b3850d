/* The FIREFLY_* environment variables, read once. docs/settings.md describes them. */
#pragma once

#include <stdbool.h>

enum simd_level { SIMD_LEVEL_BASELINE, SIMD_LEVEL_AVX2, SIMD_LEVEL_AVX512 };

enum debug_flag {
    DEBUG_ERRORS = 1 << 0,
    DEBUG_FLUSHES = 1 << 1,
    DEBUG_COMMANDS = 1 << 2,
    DEBUG_NO_TILE_REUSE = 1 << 3,
    DEBUG_NO_SHM = 1 << 4,
};

struct settings {
    int threads;          /* worker threads; 0 renders on the calling thread */
    int cpus;             /* what affinity and the cgroup quota allow */
    enum simd_level simd; /* never more than this CPU runs */
    int swap_interval;    /* negative: the program decides */
    int gl_version;       /* 13 or 15 */
    unsigned debug;       /* enum debug_flag */
};

const struct settings *settings_get(void);
