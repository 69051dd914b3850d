/* The eight comparison functions, each as one range test, so that a kernel needs no branch for them.
 *
 * `a OP b` holds when a - b is in a range of integers, which for NOTEQUAL wraps round. Adding `offset` moves
 * the start of that range to the least integer, so that one signed comparison with its end decides. */
#pragma once

#include "pipe/resource.h"
#include "simd/simd.h"

/* For values that differ by less than 2^30. */
struct comparison {
    int32_t offset, limit;
};

static inline struct comparison comparison_of(enum pipe_compare func)
{
    static const struct {
        int32_t low;
        uint32_t span;
    } ranges[] = {
        [PIPE_NEVER] = {0, 0},         [PIPE_LESS] = {-(1 << 30), 1 << 30},
        [PIPE_EQUAL] = {0, 1},         [PIPE_LEQUAL] = {-(1 << 30), (1 << 30) + 1},
        [PIPE_GREATER] = {1, 1 << 30}, [PIPE_NOTEQUAL] = {1, UINT32_MAX},
        [PIPE_GEQUAL] = {0, 1 << 30},  [PIPE_ALWAYS] = {-(1 << 30), 1U << 31},
    };
    return (struct comparison){(int32_t)(0x80000000 - ranges[func].low),
                               (int32_t)(0x80000000 + ranges[func].span)};
}

ALWAYS_INLINE vi compare(struct comparison comparison, vi a, vi b)
{
    return comparison.limit > a - b + comparison.offset;
}

/* For a difference that is saturated to 16 bits. Its range cannot be empty, so it cannot be PIPE_NEVER. */
struct short_comparison {
    int32_t offset, last; /* each in both halves */
};

static inline struct short_comparison short_comparison_of(enum pipe_compare func)
{
    /* The bits of `func` say whether less, equal and greater pass. */
    int first = func & PIPE_LESS && func != PIPE_NOTEQUAL ? INT16_MIN
                : func & PIPE_EQUAL                       ? 0
                                                          : 1,
        last = func == PIPE_NOTEQUAL ? -1
               : func & PIPE_GREATER ? INT16_MAX
               : func & PIPE_EQUAL   ? 0
                                     : -1;
    return (struct short_comparison){(int32_t)((uint16_t)(INT16_MIN - first) * 0x10001U),
                                     (int32_t)((uint16_t)(INT16_MIN + last - first) * 0x10001U)};
}

ALWAYS_INLINE vs short_fails(struct short_comparison comparison, vs difference)
{
    return (vs)((vus)difference + (vus)vi_splat(comparison.offset)) > (vs)vi_splat(comparison.last);
}
