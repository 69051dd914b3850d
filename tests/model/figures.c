/* The model's parts against published figures, without drawing. */
#include "model/conflicts.h"
#include "model/cycles.h"
#include "model/equations.h"
#include "model/json.h"
#include "model/profile.h"
#include "support.h"

#include <math.h>
#include <stdio.h>

static void the_equations_give_the_test_vector(UNUSED void **state)
{
    static const double primitives[] = {1, 2, 1, 3, 1, 2, 1, 1}, counts[] = {10, 8, 6, 2, 10, 5, 4, 4};
    struct workload workload = {.planes = {.cut = 0.2, .vertices = 4},
                                .frustum = {.cut = 0.1, .vertices = 5},
                                .culled = 0.5,
                                .pixels_a_triangle = 19};
    for (int kind = PIPE_TRIANGLES; kind < TALLY_KINDS; kind++) {
        workload.primitives[kind] = primitives[kind - PIPE_TRIANGLES];
        workload.sizes[kind] = tally_size(kind, counts[kind - PIPE_TRIANGLES], 3);
    }
    struct solution solution = workload_solve(&workload);
    const double results[][2] = {{solution.triangles, 75},     {solution.vertices, 114},
                                 {solution.after_planes, 90},  {solution.after_frustum, 108},
                                 {solution.after_culling, 54}, {solution.pixels, 1026},
                                 {solution.load_ratio, 9},     {solution.quad_strip_sharing, 2.5}};
    for (size_t i = 0; i < ARRAY_COUNT(results); i++)
        assert_true(fabs(results[i][0] - results[i][1]) < 1e-12);
}

/* Returns the misses. `step` is in texels a pixel. */
static int draw_sprite(struct cache *cache, const int place[2], int width, int height, double step)
{
    cache->misses = 0;
    for (int y = 0; y * step < height; y++)
        for (int x = 0; x * step < width; x++)
            cache_read(cache, place[0] + (int)(x * step), place[1] + (int)(y * step), 0);
    return (int)cache->misses;
}

static void conflicts_miss_exactly(UNUSED void **state)
{
    for (const struct conflict *test = conflicts; test < conflicts + ARRAY_COUNT(conflicts); test++) {
        struct cache cache = {0};
        struct cache_page page = {.bits = test->bits};
        for (int round = 0; round < 3; round++) {
            int misses = 0;
            cache_bind(&cache, &page, NULL, (struct cache_trial){0});
            for (int i = 0; i < test->count; i++)
                misses += draw_sprite(&cache, test->places[i], test->width, test->height, 1);
            assert_int_equal(misses, round ? test->later_rounds : test->first_round);
        }
    }
}

/* Keates's times for 1,000 sprites, in scan lines. */
static void sprites_take_their_measured_times(UNUSED void **state)
{
    static const struct {
        int size, bits;
        double scale, times[2];
    } rows[] = {{32, 16, 1, {438, 1455}}, {32, 8, 1, {366, 906}},    {16, 16, 1, {150, 433}},
                {16, 8, 1, {114, 263}},   {32, 16, 0.5, {183, 739}}, {32, 8, 0.5, {177, 470}},
                {16, 16, 2, {542, 840}},  {16, 8, 2, {525, 650}}};
    const double ticks_a_unit = 4.336;
    const struct model_constants *constants = &default_constants;
    for (size_t i = 0; i < ARRAY_COUNT(rows); i++) {
        struct cache cache = {0};
        struct cache_page page = {.bits = rows[i].bits};
        double side = rows[i].size * rows[i].scale;
        cache_bind(&cache, &page, NULL, (struct cache_trial){0});
        for (int cold = 1; cold >= 0; cold--) {
            int misses = draw_sprite(&cache, (int[2]){0}, rows[i].size, rows[i].size, 1 / rows[i].scale);
            double cycles = constants->command_cycles + misses * constants->miss_cycles +
                            side * side * cycles_of_fetch(constants, rows[i].bits, rows[i].scale != 1);
            assert_float_equal(cycles / ticks_a_unit / rows[i].times[cold], 1, 0.1);
        }
    }
}

static void gating_follows_its_equations(UNUSED void **state)
{
    struct work work = {.cycles = {[STAGE_VERTEX_SHADER] = 1e6, [STAGE_PIXEL_SHADER] = 1.03e6}};
    struct estimate never = power_estimate(&work, GATING_NEVER, &default_constants),
                    always = power_estimate(&work, GATING_ALWAYS, &default_constants);
    double longer = always.seconds / never.seconds;
    assert_float_equal(never.seconds, 2.03e6 / 0.92 / 200e6, 1e-7);
    assert_float_equal(never.joules / never.seconds, 1.9, 1e-5);
    assert_float_equal(longer, 1.094, 0.001);
    assert_float_equal(1 - always.vertex_joules / never.vertex_joules / longer, 0.494, 0.001);
    assert_float_equal(1 - always.pixel_joules / never.pixel_joules / longer, 0.532, 0.001);
    assert_string_equal(power_bottleneck(&work, &default_constants), "balanced");
    work.cycles[STAGE_COMMAND] = 1e7;
    assert_string_equal(power_bottleneck(&work, &default_constants), "other");
}

static void a_long_run_keeps_every_frame_in_its_points(UNUSED void **state)
{
    static struct profile profile;
    profile.constants = default_constants;
    profile_init(&profile);
    random_seed(1);
    for (int frame = 0; frame < 5000; frame++) {
        profile.frame.pixels_shaded = random_int(0, 1000);
        profile_end_frame(&profile);
    }
    struct work sum = {0};
    assert_in_range(profile.point_count, PROFILE_POINTS / 2, PROFILE_POINTS);
    for (int i = 0; i < profile.point_count; i++)
        work_add(&sum, &profile.points[i].work);
    assert_true(sum.frames == 5000 && sum.pixels_shaded == profile.total.work.pixels_shaded);
}

static void constants_are_overridden_whole_or_not_at_all(UNUSED void **state)
{
    static const char *const refused[][2] = {
        {"{\"miss_cycles\": 1, \"clock\": 1}", "no constant \"clock\""},
        {"{\"clock_mhz\": 0}", "must be a number"},
        {"{\"clock_mhz\": \"150\"}", "must be a number"},
        {"{\"clock_mhz\": 1e999}", "must be a number"},
        {"{\"clock_mhz\": 1, \"CLOCK_MHZ\": 2}", "twice"},
        {"{\n\n\"clock_mhz\" = 1}", "line 3"},
        {"{} {}", "line 1"},
        {"[1]", "JSON object"},
        {"{\"miss_cycles\": -}", "JSON object"},
        {"", "JSON object"},
    };
    struct model_constants constants = default_constants;
    char message[CONSTANTS_MESSAGE_BYTES];
    for (size_t i = 0; i < ARRAY_COUNT(refused); i++) {
        assert_false(constants_parse(&constants, refused[i][0], strlen(refused[i][0]), message));
        assert_non_null(strstr(message, refused[i][1]));
        assert_memory_equal(&constants, &default_constants, sizeof constants);
    }
    static const char saved[] = "\xef\xbb\xbf\r\n{\r\n\r\n \"Clock_MHz\": 150.5\r\n}\r\n\r\n";
    assert_true(constants_parse(&constants, saved, strlen(saved), message));
    assert_true(constants.clock_mhz == 150.5 && constants.miss_cycles == 18.5);
}

/* These are not JSON, but files that have them were once taken. */
static void loose_spellings_keep_their_values(UNUSED void **state)
{
    static const struct {
        const char *text;
        double value;
    } rows[] = {{"0150", 150}, {"150.", 150}, {"1.e2", 100},  {"00.50", 0.5}, {"-.0", 0},      {"-00", 0},
                {"0", 0},      {"0e0", 0},    {"1E+02", 100}, {"100", 100},   {"\f\v1\x01", 1}};
    for (size_t i = 0; i < ARRAY_COUNT(rows); i++) {
        struct model_constants constants = default_constants;
        char text[64], message[CONSTANTS_MESSAGE_BYTES];
        int length = snprintf(text, sizeof text, "{\"miss_cycles\":%s}", rows[i].text);
        assert_true(constants_parse(&constants, text, length, message));
        assert_true(constants.miss_cycles == rows[i].value);
    }
    static const char report[] = "{\"a\\\\\": \"\t\\\"007\xff\", \"b\": -.5}";
    int line;
    json_object *root = json_parse(report, strlen(report), &line);
    assert_string_equal(json_object_get_string(json_object_object_get(root, "a\\")), "\t\"007\xff");
    assert_true(json_number(json_object_object_get(root, "b")) == -0.5);
    json_object_put(root);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_equations_give_the_test_vector),
        cmocka_unit_test(conflicts_miss_exactly),
        cmocka_unit_test(sprites_take_their_measured_times),
        cmocka_unit_test(gating_follows_its_equations),
        cmocka_unit_test(a_long_run_keeps_every_frame_in_its_points),
        cmocka_unit_test(constants_are_overridden_whole_or_not_at_all),
        cmocka_unit_test(loose_spellings_keep_their_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
