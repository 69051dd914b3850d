#pragma once

#include <immintrin.h>

#define LANES 16
#define NATIVE(operation) _mm512_##operation
typedef __m512i native_int;
typedef __m512 native_float;

#include "simd/types.h"

ALWAYS_INLINE unsigned vi_signs(vi v) { return _mm512_movepi32_mask((__m512i)v); }
ALWAYS_INLINE uint64_t vi_byte_signs_by_word(vi v)
{
    const vi order = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    return _mm512_movepi8_mask(_mm512_permutexvar_epi32((__m512i)order, (__m512i)v));
}
ALWAYS_INLINE vf vf_floor(vf v) { return _mm512_floor_ps(v); }

ALWAYS_INLINE vi vi_unordered(vf a, vf b)
{
    return (vi)_mm512_movm_epi32(_mm512_cmp_ps_mask(a, b, _CMP_UNORD_Q));
}

ALWAYS_INLINE vi vi_select(vi mask, vi yes, vi no)
{
    enum { FIRST_CHOOSES = 0xca };
    return (vi)_mm512_ternarylogic_epi32((__m512i)(mask >> 31), (__m512i)yes, (__m512i)no, FIRST_CHOOSES);
}

ALWAYS_INLINE vi vi_gather(const void *base, vi index)
{
    return (vi)_mm512_i32gather_epi32((__m512i)index, base, 4);
}

ALWAYS_INLINE vi vi_gather_listed(const void *base, const uint32_t at[LANES])
{
    return vi_gather(base, *(const unaligned_vi *)at);
}

ALWAYS_INLINE vi vi_from_quarters(const void *const at[QUARTERS])
{
    __m512i v = _mm512_castsi256_si512(_mm256_loadu2_m128i(at[1], at[0]));
    v = _mm512_mask_broadcast_i32x4(v, 0x0f00, _mm_loadu_si128(at[2]));
    return (vi)_mm512_mask_broadcast_i32x4(v, 0xf000, _mm_loadu_si128(at[3]));
}

ALWAYS_INLINE void vi_to_quarters(void *const at[QUARTERS], vi v)
{
    _mm256_storeu2_m128i(at[1], at[0], _mm512_castsi512_si256((__m512i)v));
    _mm_storeu_si128(at[2], _mm512_extracti32x4_epi32((__m512i)v, 2));
    _mm_storeu_si128(at[3], _mm512_extracti32x4_epi32((__m512i)v, 3));
}

ALWAYS_INLINE vi vi_repeat_quarter(quarter v) { return (vi)_mm512_broadcast_i32x4((__m128i)v); }

ALWAYS_INLINE vi vi_join_halves(vi low, vi high)
{
    return (vi)_mm512_mask_blend_epi16(0xaaaaaaaa, (__m512i)low, (__m512i)high);
}

ALWAYS_INLINE void vf_unpack_halves(vi words, vf halves[2])
{
    halves[0] = _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)words));
    halves[1] = _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)(words >> 16)));
}

ALWAYS_INLINE vi vi_pack_halves(vf low, vf high)
{
    return (vi)_mm512_cvtepu16_epi32(_mm512_maskz_cvtps_ph(0xffff, low, _MM_FROUND_TO_NEAREST_INT)) |
           (vi)_mm512_cvtepu16_epi32(_mm512_maskz_cvtps_ph(0xffff, high, _MM_FROUND_TO_NEAREST_INT)) << 16;
}
