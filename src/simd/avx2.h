#pragma once

#include <immintrin.h>

#define LANES 8
#define NATIVE(operation) _mm256_##operation
typedef __m256i native_int;
typedef __m256 native_float;

#include "simd/types.h"

ALWAYS_INLINE unsigned vi_signs(vi v) { return (unsigned)_mm256_movemask_ps((__m256)v); }
ALWAYS_INLINE uint64_t vi_byte_signs_by_word(vi v)
{
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_permutevar8x32_epi32((__m256i)v, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}
ALWAYS_INLINE vi vi_unordered(vf a, vf b) { return (vi)_mm256_cmp_ps(a, b, _CMP_UNORD_Q); }
ALWAYS_INLINE vf vf_floor(vf v) { return _mm256_floor_ps(v); }

ALWAYS_INLINE vi vi_select(vi mask, vi yes, vi no)
{
    /* The assembly keeps the compiler from widening the sign bit into a mask first. */
    vi result;
    __asm__("vblendvps %3, %2, %1, %0" : "=x"(result) : "x"(no), "xm"(yes), "x"(mask));
    return result;
}

/* Plain loads: gathers are microcoded on AMD, and slowed by a security fix on Intel. */
ALWAYS_INLINE vi vi_gather_listed(const void *base, const uint32_t at[LANES])
{
    const int32_t *words = base;
    vi low = (vi)_mm256_blend_epi32(_mm256_set1_epi32(words[at[0]]), _mm256_set1_epi32(words[at[1]]), 0x02);
    vi high = (vi)_mm256_blend_epi32(_mm256_set1_epi32(words[at[4]]), _mm256_set1_epi32(words[at[5]]), 0x20);
    low = (vi)_mm256_blend_epi32((__m256i)low, _mm256_set1_epi32(words[at[2]]), 0x04);
    high = (vi)_mm256_blend_epi32((__m256i)high, _mm256_set1_epi32(words[at[6]]), 0x40);
    low = (vi)_mm256_blend_epi32((__m256i)low, _mm256_set1_epi32(words[at[3]]), 0x08);
    high = (vi)_mm256_blend_epi32((__m256i)high, _mm256_set1_epi32(words[at[7]]), 0x80);
    return (vi)_mm256_blend_epi32((__m256i)low, (__m256i)high, 0xf0);
}

ALWAYS_INLINE vi vi_gather(const void *base, vi index)
{
    __asm__("" : "+m"(index)); /* loading the indices back is cheaper than extracting them */
    return vi_gather_listed(base, (const uint32_t *)&index);
}

ALWAYS_INLINE vi vi_from_quarters(const void *const at[QUARTERS])
{
    return (vi)_mm256_loadu2_m128i(at[1], at[0]);
}

ALWAYS_INLINE void vi_to_quarters(void *const at[QUARTERS], vi v)
{
    _mm256_storeu2_m128i(at[1], at[0], (__m256i)v);
}

ALWAYS_INLINE vi vi_repeat_quarter(quarter v) { return (vi)_mm256_broadcastsi128_si256((__m128i)v); }
ALWAYS_INLINE vi vi_join_halves(vi low, vi high)
{
    return (vi)_mm256_blend_epi16((__m256i)low, (__m256i)high, 0xaa);
}

ALWAYS_INLINE void vf_unpack_halves(vi words, vf halves[2])
{
    const quarter order = {0x05040100, 0x0d0c0908, 0x07060302, 0x0f0e0b0a};
    __m256i sorted = _mm256_shuffle_epi8((__m256i)words, (__m256i)vi_repeat_quarter(order));
    sorted = _mm256_permute4x64_epi64(sorted, 0xd8);
    halves[0] = _mm256_cvtph_ps(_mm256_castsi256_si128(sorted));
    halves[1] = _mm256_cvtph_ps(_mm256_extracti128_si256(sorted, 1));
}

ALWAYS_INLINE vi vi_pack_halves(vf low, vf high)
{
    return (vi)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(low, _MM_FROUND_TO_NEAREST_INT)) |
           (vi)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(high, _MM_FROUND_TO_NEAREST_INT)) << 16;
}
