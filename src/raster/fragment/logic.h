/* Logic operations on the words of a colour target. */
#pragma once

#include "simd/simd.h"

/* Any operation is destination & (a ^ source & b) ^ c ^ source & d. */
struct logic {
    vi terms[4];
};

/* `table` is as in struct pipe_blend. The bits outside `mask` keep the destination. */
ALWAYS_INLINE struct logic logic_of(unsigned table, int32_t mask)
{
    int32_t both = -(int)(table & 1), source = -(int)(table >> 1 & 1), destination = -(int)(table >> 2 & 1),
            neither = -(int)(table >> 3 & 1);
    return (struct logic){{vi_splat((destination ^ neither) | ~mask),
                           vi_splat((both ^ source ^ destination ^ neither) & mask), vi_splat(neither & mask),
                           vi_splat((source ^ neither) & mask)}};
}

ALWAYS_INLINE vi logic_apply(const struct logic *logic, vi source, vi destination)
{
    return (destination & (logic->terms[0] ^ (source & logic->terms[1]))) ^ logic->terms[2] ^
           (source & logic->terms[3]);
}
