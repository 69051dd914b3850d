/* cmocka with the headers that it needs, and seeded random numbers. */
#pragma once

#include "util/macros.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

static inline void random_seed(unsigned seed) { srand48(seed); }
static inline uint32_t random_bits(void) { return (uint32_t)mrand48(); }
/* Both ends are included. */
static inline int random_int(int low, int high) { return low + (int)(drand48() * ((double)high - low + 1)); }
static inline float random_float(float low, float high) { return low + (float)drand48() * (high - low); }

/* Unlike cmocka's comparison of floats, this works in doubles, and fails for NaN. */
#define assert_within(value, expected, tolerance)                                                            \
    do {                                                                                                     \
        const double near_value = (value), near_expected = (expected);                                       \
        if (!(__builtin_fabs(near_value - near_expected) <= (tolerance)))                                    \
            fail_msg("%s is %.9g, and not %.9g", #value, near_value, near_expected);                         \
    } while (0)
