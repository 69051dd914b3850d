/* Each vector operation against its meaning in scalars, on ordinary and on extreme values. It is built once
 * for each instruction set. */
#include "simd/simd.h"
#include "support.h"

#include <math.h>

enum { ROUNDS = 2000 };

static vi random_words(void)
{
    static const uint32_t extremes[] = {0,          0x80000000, 0x7fffffff, 0xffffffff,
                                        0x7f800000, 0xff800000, 0x7fc00000, 0x3f000000,
                                        0x3fc00000, 0x4f000000, 0x80008000, 0x7fff7fff};
    vi words;
    for (int lane = 0; lane < LANES; lane++) {
        const int kind = random_int(0, 2);
        words[lane] = kind == 0   ? (int32_t)random_bits()
                      : kind == 1 ? (int32_t)extremes[random_int(0, ARRAY_COUNT(extremes) - 1)]
                                  : ((vi)vf_splat(random_float(-1000, 1000)))[0];
    }
    return words;
}

static int32_t bits_of(float value) { return ((vi)vf_splat(value))[0]; }
static int32_t to_int(float whole)
{
    return whole >= -0x1p31F && whole < 0x1p31F ? (int32_t)whole : INT32_MIN;
}

static void floats_follow_the_rules_for_nan_and_range(UNUSED void **state)
{
    random_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        const vf a = (vf)random_words(), b = (vf)random_words();
        for (int i = 0; i < LANES; i++) {
            assert_int_equal(((vi)vf_min(a, b))[i], a[i] < b[i] ? ((vi)a)[i] : ((vi)b)[i]);
            assert_int_equal(((vi)vf_max(a, b))[i], a[i] > b[i] ? ((vi)a)[i] : ((vi)b)[i]);
            assert_int_equal(((vi)vf_clamp(a, 0, 1))[i], bits_of(saturate(a[i])));
            assert_int_equal(vi_round(a)[i], to_int(rintf(a[i])));
            assert_int_equal(vi_truncate(a)[i], to_int(truncf(a[i])));
            assert_int_equal(vi_unordered(a, b)[i], -(isnan(a[i]) || isnan(b[i])));
            assert_true(isnan(a[i]) || vf_floor(a)[i] == floorf(a[i]));
            assert_true(!(a[i] >= 0) || vf_sqrt(a)[i] == sqrtf(a[i]));
        }
    }
}

static void words_are_selected_and_multiplied(UNUSED void **state)
{
    random_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        const vi a = random_words(), b = random_words(), c = random_words();
        for (int i = 0; i < LANES; i++) {
            assert_int_equal(vi_signs(a) >> i & 1, a[i] < 0);
            assert_int_equal(vi_select(a, b, c)[i], a[i] < 0 ? b[i] : c[i]);
            assert_int_equal(vi_min(a, b)[i], MIN(a[i], b[i]));
            assert_int_equal(vi_max(a, b)[i], MAX(a[i], b[i]));
            assert_int_equal(vu_min((vu)a, (vu)b)[i], MIN((uint32_t)a[i], (uint32_t)b[i]));
            assert_int_equal(vi_join_halves(a, b)[i], (a[i] & 0xffff) | (b[i] & ~0xffff));
            const int64_t sum = (int64_t)(int16_t)a[i] * (int16_t)b[i] + (int64_t)(a[i] >> 16) * (b[i] >> 16);
            assert_int_equal(vi_multiply_halves(a, b)[i], (int32_t)sum);
        }
    }
}

static void shorts_saturate_and_round(UNUSED void **state)
{
    random_seed(3);
    for (int round = 0; round < ROUNDS; round++) {
        const vs a = (vs)random_words(), b = (vs)random_words();
        for (int i = 0; i < 2 * LANES; i++) {
            assert_int_equal(vs_add_saturated(a, b)[i], CLAMP(a[i] + b[i], INT16_MIN, INT16_MAX));
            assert_int_equal(vs_subtract_saturated(a, b)[i], CLAMP(a[i] - b[i], INT16_MIN, INT16_MAX));
            assert_int_equal((uint16_t)vs_subtract_to_zero(a, b)[i], MAX((uint16_t)a[i] - (uint16_t)b[i], 0));
            assert_int_equal((uint16_t)vs_multiply_high(a, b)[i],
                             (uint32_t)(uint16_t)a[i] * (uint16_t)b[i] >> 16);
            assert_int_equal(vs_scale(a, b)[i], (int16_t)((a[i] * b[i] + 0x4000) >> 15));
            assert_int_equal(vs_spread(a, 1, 6)[i], a[i / 8 * 8 + (i % 8 < 4 ? 1 : 6)]);
        }
    }
}

static void records_go_to_lanes_and_back(UNUSED void **state)
{
    random_seed(4);
    int32_t records[LANES][4], copies[LANES][4];
    uint32_t order[LANES];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < LANES; i++) {
            order[i] = random_int(0, LANES - 1);
            for (int k = 0; k < 4; k++)
                records[i][k] = (int32_t)random_bits();
        }
        vi fields[4];
        vi_load_records(fields, records, order, sizeof *records);
        vi_store_records(copies, sizeof *copies, fields[0], fields[1], fields[2], fields[3]);
        for (int i = 0; i < LANES; i++) {
            assert_int_equal(fields[2][i], records[order[i]][2]);
            assert_int_equal(vi_gather(records, vi_load(order) * 4)[i], records[order[i]][0]);
            assert_memory_equal(copies[i], records[order[i]], sizeof *records);
        }
    }
}

static void every_half_float_survives_a_round_trip(UNUSED void **state)
{
    for (int first = 0; first <= UINT16_MAX; first += LANES) {
        const vi words = (first + vi_lane_numbers()) * 0x10001;
        vf halves[2];
        vf_unpack_halves(words, halves);
        for (int i = 0; i < LANES; i++) {
            const int exponent = words[i] >> 10 & 31, mantissa = words[i] & 1023;
            const float size = exponent == 31
                                   ? (mantissa ? NAN : INFINITY)
                                   : ldexpf((float)(mantissa + (exponent ? 1024 : 0)), MAX(exponent, 1) - 25);
            assert_true(isnan(size) ? isnan(halves[1][i]) : halves[1][i] == (words[i] < 0 ? -size : size));
            assert_true(isnan(size) || vi_pack_halves(halves[0], halves[1])[i] == words[i]);
        }
    }
}

int simd_run_tests(void);
int simd_run_tests(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(floats_follow_the_rules_for_nan_and_range),
                                       cmocka_unit_test(words_are_selected_and_multiplied),
                                       cmocka_unit_test(shorts_saturate_and_round),
                                       cmocka_unit_test(records_go_to_lanes_and_back),
                                       cmocka_unit_test(every_half_float_survives_a_round_trip)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
