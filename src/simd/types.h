/* Vectors at the native width. C's operators work on them lane by lane, and comparisons give 0 or -1. */
#pragma once

#include "util/macros.h"

#include <stdint.h>

/* A quarter is 16 bytes. Shuffles never cross one, so code is the same at every width. */
enum { QUARTERS = LANES / 4, VECTOR_BYTES = LANES * 4 };

typedef float vf __attribute__((vector_size(LANES * 4)));
typedef int32_t vi __attribute__((vector_size(LANES * 4)));
typedef uint32_t vu __attribute__((vector_size(LANES * 4)));
typedef int16_t vs __attribute__((vector_size(LANES * 4)));
typedef uint16_t vus __attribute__((vector_size(LANES * 4)));
typedef int64_t vl __attribute__((vector_size(LANES * 4)));
typedef double vd __attribute__((vector_size(LANES * 8))); /* two registers */
typedef int32_t quarter __attribute__((vector_size(16)));

typedef vi unaligned_vi __attribute__((aligned(1)));
typedef quarter unaligned_quarter __attribute__((aligned(1)));
