/* Floats of 16 bits. */
#pragma once

#include <stdint.h>
#include <string.h>

/* Exact, in any floating-point mode. */
static inline float half_to_float(uint16_t half)
{
    uint32_t magnitude = half & 0x7fffU, bits = (magnitude << 13) + ((127U - 15) << 23);
    float value;
    if (magnitude >= 0x7c00)
        bits |= 0x7f800000;
    memcpy(&value, &bits, sizeof value);
    if (magnitude < 0x400)
        value = (float)magnitude * 0x1p-24F;
    return half & 0x8000 ? -value : value;
}
