/* The vector operations that kernels are written in. Each gives the same bits on every instruction set.
 *
 * From the instruction set's header:
 *   vi_signs(v)               a bit for each lane's sign
 *   vi_byte_signs_by_word(v)  the same for each byte: every quarter's first word, then its second, and so on
 *   vi_select(mask, yes, no)  by each lane's sign
 *   vi_gather(base, index)    32-bit words; vi_gather_listed takes the indices from memory
 *   vi_from_quarters(at)      loads each 16 bytes from an address of its own; vi_to_quarters stores
 *   vi_repeat_quarter(v)
 *   vi_join_halves(low, high) the low 16 bits of each lane of one, and the high 16 of the other
 *   vi_unordered(a, b)        true where either float is NaN
 *   vf_unpack_halves(v, out)  the two 16-bit floats in each lane; vi_pack_halves(low, high) is the reverse
 *   vf_floor(v) */
#pragma once

#include "simd/kernel.h"

#if defined(SIMD_AVX512)
#include "simd/avx512.h"
#elif defined(SIMD_AVX2)
#include "simd/avx2.h"
#else
#include "simd/baseline.h"
#endif

#include <string.h>

enum { ALL_LANES = (1 << LANES) - 1 };

#define SIMD_INTEGER_OPERATION(type, name, operation)                                                        \
    ALWAYS_INLINE type name(type a, type b) { return (type)NATIVE(operation)((native_int)a, (native_int)b); }

ALWAYS_INLINE vf vf_splat(float value) { return (vf)NATIVE(set1_ps)(value); }
ALWAYS_INLINE vi vi_splat(int32_t value) { return (vi)NATIVE(set1_epi32)(value); }
ALWAYS_INLINE vs vs_splat(int16_t value) { return (vs)NATIVE(set1_epi16)(value); }

/* Repeats the four 16-bit values at `at`. */
ALWAYS_INLINE vs vs_repeat_four(const void *at)
{
    int64_t bits;
    memcpy(&bits, at, sizeof bits);
    return (vs)((vl){0} + bits);
}

ALWAYS_INLINE vi vi_load(const void *at) { return *(const unaligned_vi *)at; }
ALWAYS_INLINE vf vf_load(const void *at) { return (vf)vi_load(at); }
/* An unsigned 16-bit number for each lane. */
ALWAYS_INLINE vi vi_load_halves(const void *at)
{
    typedef uint16_t halves __attribute__((vector_size(2 * LANES), aligned(1)));
    return __builtin_convertvector(*(const halves *)at, vi);
}
ALWAYS_INLINE void vi_store(void *at, vi v) { *(unaligned_vi *)at = v; }
ALWAYS_INLINE void vf_store(void *at, vf v) { vi_store(at, (vi)v); }

/* 0, 1, 2 and so on. */
ALWAYS_INLINE vi vi_lane_numbers(void)
{
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vi_load(numbers);
}

ALWAYS_INLINE vf vf_select(vi mask, vf yes, vf no) { return (vf)vi_select(mask, (vi)yes, (vi)no); }

/* If either is NaN, these give `b`. */
ALWAYS_INLINE vf vf_min(vf a, vf b) { return (vf)NATIVE(min_ps)((native_float)a, (native_float)b); }
ALWAYS_INLINE vf vf_max(vf a, vf b) { return (vf)NATIVE(max_ps)((native_float)a, (native_float)b); }
/* NaN becomes `low`. */
ALWAYS_INLINE vf vf_clamp(vf v, float low, float high)
{
    return vf_min(vf_max(v, vf_splat(low)), vf_splat(high));
}
ALWAYS_INLINE vf vf_abs(vf v) { return (vf)((vi)v & INT32_MAX); }
ALWAYS_INLINE vf vf_sqrt(vf v) { return (vf)NATIVE(sqrt_ps)((native_float)v); }

ALWAYS_INLINE vf vf_from_int(vi v) { return __builtin_convertvector(v, vf); }
/* The byte of each lane that starts at bit `shift`, from 0 to 1. */
ALWAYS_INLINE vf vf_from_byte(vi v, int shift) { return vf_from_int(v >> shift & 255) * (1.0F / 255); }
/* To nearest, ties to even. NaN and values out of range give INT32_MIN. */
ALWAYS_INLINE vi vi_round(vf v) { return (vi)NATIVE(cvtps_epi32)((native_float)v); }
ALWAYS_INLINE vi vi_truncate(vf v) { return (vi)NATIVE(cvttps_epi32)((native_float)v); }

SIMD_INTEGER_OPERATION(vi, vi_min, min_epi32)
SIMD_INTEGER_OPERATION(vi, vi_max, max_epi32)
SIMD_INTEGER_OPERATION(vu, vu_min, min_epu32)
SIMD_INTEGER_OPERATION(vu, vu_max, max_epu32)
ALWAYS_INLINE vi vi_clamp(vi v, int32_t low, int32_t high)
{
    return vi_min(vi_max(v, vi_splat(low)), vi_splat(high));
}
/* The sum of the products of each lane's two signed 16-bit halves. */
SIMD_INTEGER_OPERATION(vi, vi_multiply_halves, madd_epi16)

SIMD_INTEGER_OPERATION(vs, vs_min, min_epi16)
SIMD_INTEGER_OPERATION(vs, vs_max, max_epi16)
SIMD_INTEGER_OPERATION(vs, vs_add_saturated, adds_epi16)
SIMD_INTEGER_OPERATION(vs, vs_subtract_saturated, subs_epi16)
SIMD_INTEGER_OPERATION(vs, vs_subtract_to_zero, subs_epu16)
/* a * b / 65536, rounded down, with both unsigned. */
SIMD_INTEGER_OPERATION(vs, vs_multiply_high, mulhi_epu16)
SIMD_INTEGER_OPERATION(vi, vi_add_bytes_saturated, adds_epu8)
SIMD_INTEGER_OPERATION(vi, vi_average_bytes, avg_epu8)

/* Within each quarter: interleaving its low or high half with another's, and narrowing with saturation. */
SIMD_INTEGER_OPERATION(vi, vi_zip_low_bytes, unpacklo_epi8)
SIMD_INTEGER_OPERATION(vi, vi_zip_high_bytes, unpackhi_epi8)
SIMD_INTEGER_OPERATION(vi, vi_zip_low_shorts, unpacklo_epi16)
SIMD_INTEGER_OPERATION(vi, vi_zip_high_shorts, unpackhi_epi16)
SIMD_INTEGER_OPERATION(vi, vi_zip_low, unpacklo_epi32)
SIMD_INTEGER_OPERATION(vi, vi_zip_high, unpackhi_epi32)
SIMD_INTEGER_OPERATION(vi, vi_zip_low_pairs, unpacklo_epi64)
SIMD_INTEGER_OPERATION(vi, vi_zip_high_pairs, unpackhi_epi64)
SIMD_INTEGER_OPERATION(vi, vi_pack_shorts_to_bytes, packus_epi16)
SIMD_INTEGER_OPERATION(vi, vi_pack_to_shorts, packs_epi32)
SIMD_INTEGER_OPERATION(vi, vi_pack_to_signed_bytes, packs_epi16)

/* The signs of the four vectors that vi_pack_to_shorts made into these two. */
ALWAYS_INLINE uint64_t vs_packed_signs(vs first, vs second)
{
    return vi_byte_signs_by_word(vi_pack_to_signed_bytes((vi)first, (vi)second));
}

/* Within each quarter: lanes a and b of `first`, then lanes c and d of `second`. */
#define vi_shuffle(first, second, a, b, c, d)                                                                \
    ((vi)NATIVE(shuffle_ps)((native_float)(first), (native_float)(second),                                   \
                            (a) | (b) << 2 | (c) << 4 | (d) << 6))

/* Within each quarter: bytes by number, or zero where the number's top bit is set. */
SIMD_INTEGER_OPERATION(vi, vi_shuffle_bytes_by, shuffle_epi8)
ALWAYS_INLINE vi vi_shuffle_bytes(vi v, quarter numbers)
{
    return vi_shuffle_bytes_by(v, vi_repeat_quarter(numbers));
}

#ifndef SIMD_OWN_SHORT_OPERATIONS
/* a * b / 32768, rounded. */
SIMD_INTEGER_OPERATION(vs, vs_scale, mulhrs_epi16)
/* The sum of each lane's two unsigned byte values times its two signed byte weights. */
SIMD_INTEGER_OPERATION(vs, vs_weigh_bytes, maddubs_epi16)

/* Within each quarter: 16-bit lane `first` four times, then lane `second` four times. */
#define SIMD_SHORT_TWICE(lane) (0x01000100 + (lane)*0x02020202)
#define vs_spread(v, first, second)                                                                          \
    ((vs)vi_shuffle_bytes((vi)(v), (quarter){SIMD_SHORT_TWICE(first), SIMD_SHORT_TWICE(first),               \
                                             SIMD_SHORT_TWICE(second), SIMD_SHORT_TWICE(second)}))
#endif

/* Transposes the 4x4 words in each quarter of four vectors. */
ALWAYS_INLINE void vi_transpose(vi v[4])
{
    vi low01 = vi_zip_low(v[0], v[1]), high01 = vi_zip_high(v[0], v[1]);
    vi low23 = vi_zip_low(v[2], v[3]), high23 = vi_zip_high(v[2], v[3]);
    v[0] = vi_zip_low_pairs(low01, low23);
    v[1] = vi_zip_high_pairs(low01, low23);
    v[2] = vi_zip_low_pairs(high01, high23);
    v[3] = vi_zip_high_pairs(high01, high23);
}

/* Quarter q of vector k is the 16 bytes at[4 * q + k], which vi_transpose then turns into a lane for each. */
ALWAYS_INLINE void vi_load_for_lanes(vi vectors[4], const void *const at[LANES])
{
    UNROLLED
    for (int k = 0; k < 4; k++) {
        const void *quarters[QUARTERS];
        UNROLLED
        for (int q = 0; q < QUARTERS; q++)
            quarters[q] = at[4 * q + k];
        vectors[k] = vi_from_quarters(quarters);
    }
}

/* Quarter q of the result is the 16 bytes at base + scale * offsets[4 * q]. */
ALWAYS_INLINE vi vi_load_scattered(const void *base, const uint32_t *offsets, size_t scale)
{
    const void *at[QUARTERS];
    UNROLLED
    for (int q = 0; q < QUARTERS; q++)
        at[q] = (const char *)base + scale * offsets[4 * q];
    return vi_from_quarters(at);
}

/* Loads a 16-byte record for each lane, and gives each of its four words a vector. */
ALWAYS_INLINE void vi_load_records(vi fields[4], const void *base, const uint32_t *offsets, size_t scale)
{
    UNROLLED
    for (int k = 0; k < 4; k++)
        fields[k] = vi_load_scattered(base, offsets + k, scale);
    vi_transpose(fields);
}

/* The same, with the offsets in a vector. */
ALWAYS_INLINE void vi_gather_records(vi fields[4], const void *base, vi offsets, size_t scale)
{
    __asm__("" : "+m"(offsets)); /* loading them back is cheaper than extracting them */
    vi_load_records(fields, base, (const uint32_t *)&offsets, scale);
}

/* Quarter q of the result is the 16 bytes at base + q * stride. */
ALWAYS_INLINE vi vi_load_strided(const void *base, ptrdiff_t stride)
{
    const void *at[QUARTERS];
    UNROLLED
    for (int q = 0; q < QUARTERS; q++)
        at[q] = (const char *)base + q * stride;
    return vi_from_quarters(at);
}

/* The same as vi_load_records, for records that are `stride` apart. */
ALWAYS_INLINE void vi_load_consecutive_records(vi fields[4], const void *base, ptrdiff_t stride)
{
    UNROLLED
    for (int k = 0; k < 4; k++)
        fields[k] = vi_load_strided((const char *)base + k * stride, 4 * stride);
    vi_transpose(fields);
}

ALWAYS_INLINE void vi_store_strided(void *base, ptrdiff_t stride, vi v)
{
    void *at[QUARTERS];
    UNROLLED
    for (int q = 0; q < QUARTERS; q++)
        at[q] = (char *)base + q * stride;
    vi_to_quarters(at, v);
}

/* Stores a 16-byte record for each lane, `stride` apart. */
ALWAYS_INLINE void vi_store_records(void *base, ptrdiff_t stride, vi a, vi b, vi c, vi d)
{
    vi rows[4] = {a, b, c, d};
    vi_transpose(rows);
    UNROLLED
    for (int k = 0; k < 4; k++)
        vi_store_strided((char *)base + k * stride, 4 * stride, rows[k]);
}

/* 1 << (number & 15), without a shift for each lane, which SSE2 lacks. */
ALWAYS_INLINE vi bit_of_sixteen(vi number) { return vi_truncate((vf)(((number & 15) + 127) << 23)); }

/* Undoes vi_signs, for vector `h` of those that share sixteen bits. */
ALWAYS_INLINE vi lanes_of_bits(unsigned bits, int h)
{
    static const int32_t lane_bits[16] = {1,   2,   4,    8,    16,   32,   64,    128,
                                          256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    return (vi_load(lane_bits + h * LANES) & (int32_t)bits) > 0;
}

/* Writes `first` plus the number of each set bit, of which there are at most LANES, and returns how many. It
 * has no branches, and may write four entries past them. */
ALWAYS_INLINE int list_bits(uint16_t *list, unsigned bits, int first)
{
    static const uint64_t numbers[16] = {
        0, 0,       1,       0x10000,     2,       0x20000,     0x20001,     0x200010000,
        3, 0x30000, 0x30001, 0x300010000, 0x30002, 0x300020000, 0x300020001, 0x3000200010000};
    int count = 0;
    UNROLLED
    for (int q = 0; q < QUARTERS; q++, bits >>= 4) {
        uint64_t four = numbers[bits & 15] + (uint64_t)(first + 4 * q) * 0x1000100010001;
        memcpy(list + count, &four, sizeof four);
        count += __builtin_popcount(bits & 15);
    }
    return count;
}

ALWAYS_INLINE int32_t vi_or_lanes(vi v)
{
    union {
        vi whole;
        quarter quarters[QUARTERS];
    } parts = {v};
    quarter all = parts.quarters[0];
    UNROLLED
    for (int q = 1; q < QUARTERS; q++)
        all |= parts.quarters[q];
    all |= __builtin_shufflevector(all, all, 2, 3, 0, 1);
    return all[0] | all[1];
}
