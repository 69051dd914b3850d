/* SSE2 or NEON. SIMDe supplies what they lack, with x86's results. */
#pragma once

#include <simde/x86/sse4.1.h>

#define LANES 4
#define NATIVE(operation) simde_mm_##operation
typedef simde__m128i native_int;
typedef simde__m128 native_float;

#include "simd/types.h"
#include "util/half.h"

ALWAYS_INLINE unsigned vi_signs(vi v) { return (unsigned)simde_mm_movemask_ps((native_float)v); }

ALWAYS_INLINE uint64_t vi_byte_signs_by_word(vi v) { return (unsigned)simde_mm_movemask_epi8((native_int)v); }

ALWAYS_INLINE vi vi_unordered(vf a, vf b)
{
    return (vi)simde_mm_cmpunord_ps((native_float)a, (native_float)b);
}

ALWAYS_INLINE vi vi_select(vi mask, vi yes, vi no)
{
    mask >>= 31;
    return (yes & mask) | (no & ~mask);
}

ALWAYS_INLINE vf vf_floor(vf v)
{
    const int32_t sign = INT32_MIN;
    vi has_fraction = (vf)((vi)v & ~sign) < 0x1p23F;
    vf whole = __builtin_convertvector(__builtin_convertvector((vf)((vi)v & has_fraction), vi), vf);
    whole += __builtin_convertvector(whole > v, vf);
    return (vf)vi_select(has_fraction, (vi)whole | ((vi)v & sign), (vi)v);
}

ALWAYS_INLINE vi vi_gather(const void *base, vi index)
{
    const int32_t *words = base;
    return (vi){words[index[0]], words[index[1]], words[index[2]], words[index[3]]};
}

ALWAYS_INLINE vi vi_gather_listed(const void *base, const uint32_t at[LANES])
{
    return vi_gather(base, *(const unaligned_vi *)at);
}

ALWAYS_INLINE vi vi_from_quarters(const void *const at[QUARTERS]) { return *(const unaligned_vi *)at[0]; }
ALWAYS_INLINE void vi_to_quarters(void *const at[QUARTERS], vi v) { *(unaligned_vi *)at[0] = v; }
ALWAYS_INLINE vi vi_repeat_quarter(quarter v) { return v; }
ALWAYS_INLINE vi vi_join_halves(vi low, vi high) { return (low & 0xffff) | (high & ~0xffff); }

ALWAYS_INLINE void vf_unpack_halves(vi words, vf halves[2])
{
    for (int lane = 0; lane < LANES; lane++) {
        halves[0][lane] = half_to_float((uint32_t)words[lane]);
        halves[1][lane] = half_to_float((uint32_t)words[lane] >> 16);
    }
}

ALWAYS_INLINE vi vi_pack_halves(vf low, vf high)
{
    vi words;
    for (int lane = 0; lane < LANES; lane++)
        words[lane] = (int32_t)(float_to_half(low[lane]) | float_to_half(high[lane]) << 16);
    return words;
}

/* SIMDe does these three a lane at a time on SSE2. */
#define SIMD_OWN_SHORT_OPERATIONS

ALWAYS_INLINE vs vs_scale(vs a, vs b)
{
    vus high = (vus)simde_mm_mulhi_epi16((native_int)a, (native_int)b), low = (vus)a * (vus)b;
    return (vs)((high << 1) + (((low >> 14) + 1) >> 1));
}

ALWAYS_INLINE vs vs_weigh_bytes(vs values, vs weights)
{
    vs low = (values & 255) * ((vs)((vus)weights << 8) >> 8), high = (vs)((vus)values >> 8) * (weights >> 8);
    return (vs)simde_mm_adds_epi16((native_int)low, (native_int)high);
}

#define vs_spread(v, first, second)                                                                          \
    ((vs)simde_mm_shufflehi_epi16(                                                                           \
        simde_mm_shufflelo_epi16(                                                                            \
            simde_mm_shuffle_epi32((native_int)(v), (first) / 2 * 5 + (second) / 2 * 80), (first) % 2 * 85), \
        (second) % 2 * 85))
