/* Fragment stages, called with nothing but a batch, and the variants that list them. */
#include "raster/fragment/stages.h"
#include "support.h"

#include <math.h>

static struct fragment_batch batch;
static struct primitives primitives;
static struct fragment_variant variant;
static struct fragment_state fragment;
static struct queued_block blocks[BATCH_BLOCKS];
static coverage_bits coverage[BATCH_BLOCKS];

/* A full batch of random blocks, each of a primitive of its own. */
static void start_batch(const struct pipe_pixel_state *pixel)
{
    fragment = (struct fragment_state){.variant = &variant, .pixel = pixel};
    for (int i = 0; i < BATCH_BLOCKS; i++) {
        blocks[i] = (struct queued_block){random_int(0, TILE_BLOCKS - 1), i};
        coverage[i] = ALL_PIXELS;
    }
    batch.primitives = &primitives;
    batch_set_state(&batch, &fragment);
    batch_set_blocks(&batch, blocks, coverage, BATCH_BLOCKS);
}

static void fill_register(int number)
{
    for (int i = 0; i < BATCH_VECTORS; i++) {
        vi pixels;
        for (int lane = 0; lane < LANES; lane++)
            pixels[lane] = (int32_t)random_bits();
        batch.colors[number][i] = colors_unpack(pixels);
    }
}

static double channel_at(int number, int pixel, int channel)
{
    const int value = colors_channel(batch.colors[number][pixel / LANES], channel)[pixel % LANES];
    return value / (double)COLOR_ONE;
}

static double expected_of(stage_function *run, int pixel, int channel)
{
    const double a = channel_at(0, pixel, channel), b = channel_at(1, pixel, channel),
                 c = channel_at(2, pixel, channel);
    double dot = 0;
    for (int k = 0; k < 3; k++)
        dot += 4 * (channel_at(0, pixel, k) - 0.5) * (channel_at(1, pixel, k) - 0.5);
    return run == stage_modulate     ? a * b
           : run == stage_add        ? a + b
           : run == stage_add_signed ? a + b - 0.5
           : run == stage_subtract   ? a - b
           : run == stage_mix        ? a * c + b * (1 - c)
           : run == stage_invert     ? 1 - a
                                     : dot;
}

static void combiners_follow_their_formulas(UNUSED void **state)
{
    stage_function *const stages[] = {stage_modulate, stage_add,    stage_add_signed, stage_subtract,
                                      stage_mix,      stage_invert, stage_dot3};
    random_seed(1);
    start_batch(NULL);
    for (size_t k = 0; k < ARRAY_COUNT(stages); k++) {
        for (int number = 0; number < 3; number++)
            fill_register(number);
        stages[k](&batch, &(struct stage){.out = 3, .in = {0, 1, 2}});
        for (int pixel = 0; pixel < BATCH_BLOCKS * BLOCK_PIXELS; pixel++)
            for (int channel = 0; channel < 4; channel++)
                assert_float_equal(channel_at(3, pixel, channel),
                                   saturate((float)expected_of(stages[k], pixel, channel)), 3e-4);
    }
}

static double plane_value(struct plane_equation plane, struct queued_block block, int lane)
{
    const int x = block_x(block.index) + lane % BLOCK_SIZE, y = block_y(block.index) + lane / BLOCK_SIZE;
    return (double)plane.ddx * x + (double)plane.ddy * y + plane.constant;
}

static void varyings_are_interpolated_in_perspective(UNUSED void **state)
{
    enum { OFFSET = 9, VARYING = VARYING_GENERIC0 + 31 };
    random_seed(2);
    start_batch(&(struct pipe_pixel_state){.rasterizer = &(struct pipe_rasterizer){0}});
    fragment.layout.offsets[VARYING][2] = OFFSET;
    for (int slot = 0; slot < BATCH_BLOCKS; slot++) {
        primitives.perspective[slot].inv_w =
            (struct plane_equation){random_float(-0.005F, 0.005F), random_float(-0.005F, 0.005F), 1};
        primitives.varyings[OFFSET][slot] = (struct varying_plane){
            {random_float(-1, 1), random_float(-1, 1), random_float(-9, 9)}, random_float(-9, 9)};
    }
    vf values[BATCH_VECTORS];
    batch_interpolate(&batch, VARYING, 2, values);
    for (int pixel = 0; pixel < BATCH_BLOCKS * BLOCK_PIXELS; pixel++) {
        const struct queued_block block = blocks[pixel / BLOCK_PIXELS];
        const struct varying_plane *varying = &primitives.varyings[OFFSET][block.slot];
        assert_float_equal(values[pixel / LANES][pixel % LANES],
                           varying->first + plane_value(varying->change, block, pixel % BLOCK_PIXELS) /
                                                plane_value(primitives.perspective[block.slot].inv_w, block,
                                                            pixel % BLOCK_PIXELS),
                           1e-3);
    }
}

static void the_alpha_test_narrows_the_coverage(UNUSED void **state)
{
    enum { REFERENCE = 102 };
    const struct pipe_pixel_state pixel_state = {
        .fragment = &(struct pipe_fragment){.alpha_reference = REFERENCE / 255.0F}};
    random_seed(3);
    for (enum pipe_compare func = PIPE_NEVER; func <= PIPE_ALWAYS; func++) {
        start_batch(&pixel_state);
        fill_register(0);
        variant.key.alpha_func = func;
        stage_alpha_test(&batch, &(struct stage){0});
        for (int pixel = 0; pixel < BATCH_BLOCKS * BLOCK_PIXELS; pixel++) {
            const long alpha = lround(channel_at(0, pixel, 3) * 255);
            const enum pipe_compare outcome = alpha < REFERENCE   ? PIPE_LESS
                                              : alpha > REFERENCE ? PIPE_GREATER
                                                                  : PIPE_EQUAL;
            assert_int_equal(coverage[pixel / BLOCK_PIXELS] >> pixel % BLOCK_PIXELS & 1,
                             (func & outcome) != 0);
        }
    }
}

static void free_values_share_a_variant(UNUSED void **state)
{
    struct pipe_image image = {.desc = {PIPE_FORMAT_RGBA8, 8, 8, 1, 1}};
    struct pipe_fragment values = {
        .fog = PIPE_FOG_EXP, .fog_color = {1}, .alpha_func = PIPE_GREATER, .alpha_reference = 0.25F};
    struct pipe_blend blend = {.color_mask = PIPE_MASK_RGBA};
    const struct pipe_pixel_state pixel = {.viewport = &(struct pipe_viewport){0},
                                           .rasterizer = &(struct pipe_rasterizer){0},
                                           .combiners = &(struct pipe_combiners){0},
                                           .fragment = &values,
                                           .depth_stencil = &(struct pipe_depth_stencil){0},
                                           .blend = &blend,
                                           .shades = true};
    const struct fragment_inputs inputs = {
        .pixel = &pixel,
        .framebuffer = &(struct pipe_framebuffer){.color_count = 1, .color[0].image = &image},
        .layout = &(struct vertex_layout){0}};
    struct arena arena = {0};
    const struct fragment_variant *first = fragment_state_create(&arena, &inputs)->variant;
    values.fog_color[1] = values.alpha_reference = blend.constant[0] = 0.5F;
    assert_ptr_equal(fragment_state_create(&arena, &inputs)->variant, first);
    blend.color_mask = PIPE_MASK_R;
    assert_ptr_not_equal(fragment_state_create(&arena, &inputs)->variant, first);
    arena_finish(&arena);
}

static void a_full_cache_still_gives_every_variant(UNUSED void **state)
{
    struct arena arena = {0};
    for (int number = 0; number < 20000; number++) {
        const struct fragment_key key = {
            .samples = 1,
            .stencil_test = true,
            .alpha_func = PIPE_ALWAYS,
            .stencil[0] = {.func = PIPE_LESS, .reference = number % 256, .value_mask = number / 256}};
        const struct stencil_test *test = variant_find(&arena, &key)->stencil;
        assert_int_equal(test->value_mask * 256 + test->reference, number);
    }
    assert_in_range(arena.bytes, 1, SIZE_MAX);
    arena_finish(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(combiners_follow_their_formulas),
                                       cmocka_unit_test(varyings_are_interpolated_in_perspective),
                                       cmocka_unit_test(the_alpha_test_narrows_the_coverage),
                                       cmocka_unit_test(free_values_share_a_variant),
                                       cmocka_unit_test(a_full_cache_still_gives_every_variant)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
