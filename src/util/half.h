/* 16-bit floats, with the results of x86's F16C instructions: ties round to even, and NaN becomes quiet.
 * There are no branches, so loops over these are vectorised. */
#pragma once

#include "util/macros.h"

#include <stdint.h>

union float_bits {
    float value;
    int32_t bits;
};

enum { HALF_ONE = 0x3c00, HALF_INFINITY = 0x7c00, HALF_EXPONENT_GAP = (127 - 15) << 23 };

/* From the low 16 bits. */
ALWAYS_INLINE float half_to_float(uint32_t half)
{
    int32_t size = (int32_t)(half & 0x7fff), is_small = -(size < 0x400);
    int32_t normal = (size << 13) + HALF_EXPONENT_GAP + (-(size >= HALF_INFINITY) & HALF_EXPONENT_GAP);
    normal |= -(size > HALF_INFINITY) & 1 << 22;
    int32_t small = (union float_bits){(float)size * 0x1p-24F}.bits;
    return (union float_bits){.bits = (small & is_small) | (normal & ~is_small) | (int32_t)(half >> 15 << 31)}
        .value;
}

ALWAYS_INLINE uint32_t float_to_half(float value)
{
    int32_t bits = (union float_bits){value}.bits, size = bits & INT32_MAX;
    int32_t is_small = -(size < 0x38800000), is_nan = -(size > 0x7f800000);
    int32_t normal = MIN((size - HALF_EXPONENT_GAP + 0xfff + (size >> 13 & 1)) >> 13, HALF_INFINITY);
    /* Floats near a half are 2^-24 apart, as the smallest halves are, so the addition does the rounding. */
    int32_t small = (union float_bits){(union float_bits){.bits = size}.value + 0.5F}.bits - 0x3f000000;
    return (small & is_small) | (normal & ~is_small) | (is_nan & (0x200 | (size >> 13 & 0x3ff))) |
           (bits >> 16 & 0x8000);
}
