/* The conversions between words and floats, against their definitions. */
#include "raster/image/texel.h"
#include "support.h"
#include "util/half.h"

#include <math.h>

static double exact_half(unsigned bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

static void every_half_converts_exactly(UNUSED void **state)
{
    for (unsigned bits = 0; bits <= 0xffff; bits++) {
        vf both[2];
        vf_unpack_halves(vi_splat((int32_t)(bits << 16 | bits)), both);
        assert_int_equal((union float_bits){half_to_float(bits)}.bits, ((vi)both[0])[0]);
        assert_memory_equal(&both[0], &both[1], sizeof *both);
        if ((bits & 0x7fff) < HALF_INFINITY)
            assert_true(both[0][0] == exact_half(bits));
        if ((bits & 0x7fff) <= HALF_INFINITY)
            assert_int_equal((uint32_t)vi_pack_halves(both[0], both[1])[LANES - 1], bits << 16 | bits);
    }
}

static void floats_round_to_the_nearest_half(UNUSED void **state)
{
    for (unsigned below = 0; below < HALF_INFINITY; below++) {
        float tie = (float)((exact_half(below) + exact_half(below + 1)) / 2);
        assert_int_equal(float_to_half(nextafterf(tie, 0)), below);
        assert_int_equal(float_to_half(tie), below + below % 2);
        assert_int_equal(float_to_half(-nextafterf(tie, INFINITY)), 0x8000 | (below + 1));
    }
    random_seed(1);
    for (int round = 0; round < 100000; round++) {
        float value = (union float_bits){.bits = (int32_t)random_bits()}.value;
        assert_int_equal(vi_pack_halves(vf_splat(value), vf_splat(0))[0], float_to_half(value));
    }
}

static void srgb_follows_the_specification(UNUSED void **state)
{
    for (int step = 0; step <= 255; step++) {
        double encoded = step / 255.0,
               linear = encoded <= 0.04045 ? encoded / 12.92 : pow((encoded + 0.055) / 1.055, 2.4);
        vf found = srgb_to_linear(vf_from_byte(vi_splat(step), 0));
        assert_within(found[0], linear, step % 255 ? 6e-6 : 0);
        assert_int_equal(vi_round(srgb_from_linear(found) * 255)[0], step);
    }
    for (int step = 0; step <= 10000; step++) {
        double linear = step / 10000.0;
        assert_within(srgb_from_linear(vf_splat((float)linear))[0],
                      linear <= 0.0031308 ? 12.92 * linear : 1.055 * pow(linear, 1 / 2.4) - 0.055, 4e-5);
    }
}

static void a_masked_write_changes_only_its_channels(UNUSED void **state)
{
    const float old[4] = {0.25F, 0.5F, 0.75F, 0.125F}, new[4] = {1, 0, 0.375F, 0.625F};
    for (enum pipe_format format = 0; format < PIPE_FORMAT_COUNT; format++)
        for (unsigned channels = 0; channels < 16 && pipe_format_info(format)->kind == PIPE_KIND_COLOR;
             channels++) {
            float mixed[4];
            for (int channel = 0; channel < 4; channel++)
                mixed[channel] = (channels >> channel & 1 ? new : old)[channel];
            struct texel from = texel_of_color(format, false, old), to = texel_of_color(format, false, new),
                         mask = texel_write_mask(format, channels),
                         expected = texel_of_color(format, false, mixed);
            for (int k = 0; k < PIPE_MAX_TEXEL_WORDS; k++)
                assert_int_equal((from.words[k] & ~mask.words[k]) | (to.words[k] & mask.words[k]),
                                 expected.words[k]);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_converts_exactly),
        cmocka_unit_test(floats_round_to_the_nearest_half),
        cmocka_unit_test(srgb_follows_the_specification),
        cmocka_unit_test(a_masked_write_changes_only_its_channels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
