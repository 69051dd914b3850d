/* The sampler alone, with only images and coordinates, against the formulas of the OpenGL 2.1 specification
 * (section 3.8.8). */
#include "raster/sampler/sampler.h"

#include "raster/screen.h"
#include "support.h"

#include <math.h>

enum { BLOCKS = 16, COUNT = BLOCKS * BLOCK_PIXELS, MAX_SIDE = 12 };

static struct sampler sampler;
static _Alignas(64) float coords[3][COUNT], lods[COUNT], ddx[2][COUNT], ddy[2][COUNT], results[4][COUNT];

/* `colors` gives each texel's, and takes what the format kept of it. */
static struct pipe_image *create_image(enum pipe_format format, bool srgb, const int size[3],
                                       float (*colors)[4])
{
    struct pipe_image *image = image_create(&(struct pipe_image_desc){format, size[0], size[1], size[2], 1});
    uint32_t *texels = image_initial_texels(image);
    const struct texel_layout layout = texel_layout_of(format);
    for (int i = 0; i < size[0] * size[1] * size[2]; i++) {
        struct texel texel = texel_of_color(format, srgb, colors[i]);
        memcpy(texels + i * layout.words, texel.words, layout.words * sizeof *texels);
        vi words[4];
        vf kept[4];
        for (int k = 0; k < 4; k++)
            words[k] = vi_splat((int32_t)texel.words[k]);
        texel_decode(layout, srgb, words, kept);
        for (int channel = 0; channel < 4; channel++)
            colors[i][channel] = kept[channel][0];
    }
    return image;
}

/* Fills `results`, and drops the images. */
static void sample(const struct pipe_texture_desc *desc, enum lod_mode mode, bool with_lods)
{
    struct pipe_texture *texture = pipe_texture_create(desc);
    assert_true(texture_acquire(NULL, texture));
    sampler_sample(&sampler,
                   &(struct sample_request){
                       .texture = &texture->desc,
                       .blocks = BLOCKS,
                       .lod_mode = mode,
                       .coords = {(vf *)coords[0], (vf *)coords[1], (vf *)coords[2]},
                       .lod = with_lods ? (vf *)lods : NULL,
                       .ddx = {(vf *)ddx[0], (vf *)ddx[1]},
                       .ddy = {(vf *)ddy[0], (vf *)ddy[1]},
                       .floats = {(vf *)results[0], (vf *)results[1], (vf *)results[2], (vf *)results[3]},
                   });
    ref_drop(texture);
    for (int level = 0; level < desc->levels; level++)
        ref_drop(desc->images[0][level]);
}

/* -1 for the border. */
static int wrap_texel(int texel, int size, enum pipe_wrap wrap)
{
    int period = wrap == PIPE_WRAP_MIRROR ? 2 * size : size, folded = (texel % period + period) % period;
    if (wrap == PIPE_WRAP_EDGE)
        return CLAMP(texel, 0, size - 1);
    if (wrap == PIPE_WRAP_BORDER)
        return texel >= 0 && texel < size ? texel : -1;
    return folded < size ? folded : period - 1 - folded;
}

static double expected_sample(const struct pipe_sampler *state, const int size[3], float (*colors)[4],
                              int lane, int channel)
{
    const bool linear = state->mag_filter == PIPE_FILTER_LINEAR;
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        int index = 0;
        bool outside = false;
        for (int axis = 2; axis >= 0; axis--) {
            double position = coords[axis][lane] * (double)size[axis] - (linear ? 0.5 : 0),
                   fraction = linear ? position - floor(position) : 0;
            int texel =
                wrap_texel((int)floor(position) + (corner >> axis & 1), size[axis], state->wrap[axis]);
            weight *= corner >> axis & 1 ? fraction : 1 - fraction;
            outside |= texel < 0;
            index = index * size[axis] + texel;
        }
        sum += weight * (outside ? state->border_color : colors[index])[channel];
    }
    return sum;
}

static void check_filtering(enum pipe_format format, bool srgb, bool solid, enum pipe_filter filter)
{
    static const enum pipe_wrap wraps[] = {PIPE_WRAP_REPEAT, PIPE_WRAP_EDGE, PIPE_WRAP_BORDER,
                                           PIPE_WRAP_MIRROR};
    static float colors[MAX_SIDE * MAX_SIDE * MAX_SIDE][4];
    const int size[3] = {random_int(1, MAX_SIDE), random_int(1, MAX_SIDE),
                         solid ? random_int(2, MAX_SIDE) : 1};
    const float low = pipe_format_is_float(format) ? -3 : 0, high = pipe_format_is_float(format) ? 5 : 1;
    for (size_t i = 0; i < ARRAY_COUNT(colors); i++)
        for (int channel = 0; channel < 4; channel++)
            colors[i][channel] = random_float(low, high);
    struct pipe_texture_desc desc = {.target = solid ? PIPE_TEXTURE_3D : PIPE_TEXTURE_2D,
                                     .levels = 1,
                                     .srgb = srgb,
                                     .swizzled = random_int(0, 1),
                                     .sampler = {.min_filter = filter,
                                                 .mag_filter = filter,
                                                 .mip_filter = PIPE_FILTER_NONE,
                                                 .border_color = {0.2F, 0, 0, 1}},
                                     .images = {{create_image(format, srgb, size, colors)}}};
    for (int channel = 0; channel < 4; channel++)
        desc.swizzle[channel] = random_int(PIPE_RED, PIPE_ONE);
    for (int axis = 0; axis < (solid ? 3 : 2); axis++) {
        desc.sampler.wrap[axis] = axis && random_int(0, 2) ? desc.sampler.wrap[0] : wraps[random_int(0, 3)];
        /* Sixteenths of a texel are exact as weights, and these are never on a texel's edge. */
        for (int lane = 0; lane < COUNT; lane++)
            coords[axis][lane] =
                (float)(2 * random_int(-12 * size[axis], 20 * size[axis]) + 1) / (float)(16 * size[axis]);
    }
    sample(&desc, LOD_BY_QUAD, false);

    double tolerance = pipe_format_is_wide(format)              ? 1e-4
                       : filter == PIPE_FILTER_NEAREST && !srgb ? 1e-7
                                                                : 2e-4;
    for (int lane = 0; lane < COUNT; lane++)
        for (int channel = 0; channel < 4; channel++) {
            int source = desc.swizzled ? desc.swizzle[channel] : channel;
            assert_within(results[channel][lane],
                          source > PIPE_ALPHA ? source == PIPE_ONE
                                              : expected_sample(&desc.sampler, size, colors, lane, source),
                          tolerance);
        }
}

static void every_format_is_filtered_as_specified(UNUSED void **state)
{
    random_seed(1);
    for (enum pipe_format format = 0; format < PIPE_FORMAT_COUNT; format++) {
        if (pipe_format_info(format)->kind != PIPE_KIND_COLOR || pipe_format_is_packed(format))
            continue;
        for (int round = 0; round < 64; round++)
            check_filtering(format, round & 1 && !pipe_format_is_wide(format), round % 8 >= 6,
                            round >> 3 & 1);
    }
}

enum { WIDTH = 128, HEIGHT = 32, LEVELS = 8 };

/* Red is a sixteenth for each level. */
static struct pipe_texture_desc create_mipmaps(enum pipe_format format)
{
    static float colors[WIDTH * HEIGHT][4];
    struct pipe_texture_desc desc = {.target = PIPE_TEXTURE_2D, .levels = LEVELS};
    for (int level = 0; level < LEVELS; level++) {
        for (size_t i = 0; i < ARRAY_COUNT(colors); i++)
            colors[i][0] = (float)(16 * level) / 255;
        desc.images[0][level] =
            create_image(format, false, (const int[]){WIDTH >> level, MAX(HEIGHT >> level, 1), 1}, colors);
    }
    desc.sampler = (struct pipe_sampler){.min_filter = random_int(0, 1),
                                         .mag_filter = PIPE_FILTER_LINEAR,
                                         .mip_filter = random_int(0, 1),
                                         .lod_bias = random_float(-1, 1),
                                         .min_lod = random_float(-6, 2),
                                         .max_lod = random_float(4, 12)};
    return desc;
}

/* Each block is affine, with gradients of its own. */
static void spread_coordinates(void)
{
    for (int first = 0; first < COUNT; first += BLOCK_PIXELS) {
        float scale = exp2f(random_float(-9, 1));
        for (int axis = 0; axis < 2; axis++) {
            float start = random_float(0, 1), in_x = random_float(-scale, scale),
                  in_y = random_float(-scale, scale);
            for (int y = 0, lane = first; y < BLOCK_SIZE; y++)
                for (int x = 0; x < BLOCK_SIZE; x++, lane++) {
                    coords[axis][lane] = start + in_x * (float)x + in_y * (float)y;
                    ddx[axis][lane] = in_x;
                    ddy[axis][lane] = in_y;
                    lods[lane] = random_float(-2, 6);
                }
        }
    }
}

static void levels_follow_the_formula(UNUSED void **state)
{
    /* The logarithm of the squared footprint is linear between powers of two, which is off by up to 0.086. */
    const double slack = 0.086 / 2 + 0.005;
    random_seed(2);
    for (int trial = 0; trial < 200; trial++) {
        const enum lod_mode mode = trial % 4;
        const bool with_lods = mode == LOD_EXPLICIT || (mode == LOD_BY_QUAD && trial & 4);
        const struct pipe_texture_desc desc =
            create_mipmaps(trial & 8 ? PIPE_FORMAT_RGBA8 : PIPE_FORMAT_RG32F);
        spread_coordinates();
        sample(&desc, mode, with_lods);
        for (int lane = 0; lane < COUNT; lane++) {
            double rho = fmax(hypot(ddx[0][lane] * (double)WIDTH, ddx[1][lane] * (double)HEIGHT),
                              hypot(ddy[0][lane] * (double)WIDTH, ddy[1][lane] * (double)HEIGHT));
            double lambda =
                (mode == LOD_EXPLICIT ? 0 : log2(rho)) + (with_lods ? lods[lane] : 0) + desc.sampler.lod_bias;
            lambda = CLAMP(CLAMP(lambda, desc.sampler.min_lod, desc.sampler.max_lod), 0, LEVELS - 1);
            double level = results[0][lane] * 255 / 16, error = mode == LOD_EXPLICIT ? 0.005 : slack;
            if (desc.sampler.mip_filter == PIPE_FILTER_LINEAR) {
                assert_within(level, lambda, error);
            } else {
                assert_within(level, round(level), 0.002);
                assert_within(level, lambda, 0.5 + error);
            }
        }
    }
}

static void an_infinite_texel_stays_out_of_its_neighbours(UNUSED void **state)
{
    float colors[4][4] = {{7}, {INFINITY}, {NAN}, {-INFINITY}};
    const struct pipe_texture_desc desc = {
        .target = PIPE_TEXTURE_2D,
        .levels = 1,
        .sampler = {.min_filter = PIPE_FILTER_LINEAR, .mag_filter = PIPE_FILTER_LINEAR},
        .images = {{create_image(PIPE_FORMAT_RGBA16F, false, (const int[]){2, 2, 1}, colors)}}};
    coords[0][0] = coords[1][0] = coords[1][1] = 0.25F;
    coords[0][1] = 0.75F;
    coords[0][2] = NAN;
    coords[1][3] = -INFINITY;
    sample(&desc, LOD_EXPLICIT, false);
    assert_true(results[0][0] == 7);
    assert_true(results[0][1] == INFINITY);
}

static void no_texture_is_opaque_black(UNUSED void **state)
{
    struct colors colors[BLOCK_VECTORS];
    sampler_sample(&sampler, &(struct sample_request){.blocks = 1, .colors = colors});
    assert_int_equal((uint32_t)colors_pack(colors[BLOCK_VECTORS - 1])[0], OPAQUE_ALPHA);
}

int main(void)
{
    raster_screen(); /* which starts the workers that copy large images */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_is_filtered_as_specified),
        cmocka_unit_test(levels_follow_the_formula),
        cmocka_unit_test(an_infinite_texel_stays_out_of_its_neighbours),
        cmocka_unit_test(no_texture_is_opaque_black),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
