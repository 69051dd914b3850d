/* Each shipped effect, against its formula in double precision. */
#include "effects/rig.h"

#include <math.h>

static const double video_weights[] = {0.299, 0.587, 0.114}, rough_weights[] = {0.3, 0.59, 0.11},
                    screen_weights[] = {0.2126, 0.7152, 0.0722};
static const double rounding = 0.51;
static struct picture in, out;

static void run_on(const char *effects, struct picture picture)
{
    in = picture;
    out = run_effects(effects, in, (struct effect_time){2, 3 * 3600 + 30});
}

static void run(const char *effects) { run_on(effects, random_picture(277, 71)); }
static double at(int x, int y, int c) { return channel_at(in, x, y, c); }
static double highest(int x, int y) { return fmax(fmax(at(x, y, 0), at(x, y, 1)), at(x, y, 2)); }
static double lowest(int x, int y) { return fmin(fmin(at(x, y, 0), at(x, y, 1)), at(x, y, 2)); }
static double unit(double value) { return CLAMP(value, 0, 1); }
static double mix(double from, double to, double share) { return from + (to - from) * share; }

static double weigh(int x, int y, const double weights[3])
{
    return at(x, y, 0) * weights[0] + at(x, y, 1) * weights[1] + at(x, y, 2) * weights[2];
}

#define ASSERT_EVERYWHERE(expected, tolerance)                                                               \
    FOR_EACH_CHANNEL (out, x, y, c)                                                                          \
    assert_channel(out, x, y, c, expected, tolerance)

static void black_and_white(UNUSED void **state)
{
    run("black-and-white(contrast=1.5)");
    ASSERT_EVERYWHERE(mix(0.5, weigh(x, y, screen_weights), 1.5), rounding);
}

static void sepia(UNUSED void **state)
{
    static const double lights[] = {1, 0.95, 0.85}, shadows[] = {1.45, 1.03, 0.62};
    run("sepia(amount=0.75)");
    ASSERT_EVERYWHERE(mix(at(x, y, c),
                          weigh(x, y, video_weights) * mix(shadows[c], lights[c], weigh(x, y, video_weights)),
                          0.75),
                      rounding);
}

static void invert(UNUSED void **state)
{
    run("invert");
    ASSERT_EVERYWHERE(1 - at(x, y, c), 0.01);
}

static void stylize(UNUSED void **state)
{
    run("stylize(threshold=0.6,adapt=0)");
    ASSERT_EVERYWHERE(mix(weigh(x, y, screen_weights), at(x, y, c), 1.5 * unit((highest(x, y) - 0.5) / 0.2)),
                      rounding);
}

static void vibrance(UNUSED void **state)
{
    run("vibrance(amount=1)");
    ASSERT_EVERYWHERE(mix(weigh(x, y, screen_weights), at(x, y, c), 2 - highest(x, y) + lowest(x, y)),
                      rounding);
}

static double seen_by_deutan(int x, int y, int c)
{
    static const double matrix[3][3] = {
        {0.367322, 0.860646, -0.227968}, {0.280085, 0.672501, 0.047413}, {-0.011820, 0.042940, 0.968881}};
    return matrix[c][0] * pow(at(x, y, 0), 2) + matrix[c][1] * pow(at(x, y, 1), 2) +
           matrix[c][2] * pow(at(x, y, 2), 2);
}

static double lost_by_deutan(int x, int y, int c) { return pow(at(x, y, c), 2) - seen_by_deutan(x, y, c); }

static void color_blindness(UNUSED void **state)
{
    run("color-blindness(mode=simulate)");
    ASSERT_EVERYWHERE(sqrt(unit(seen_by_deutan(x, y, c))), 0.6);
    run("color-blindness");
    ASSERT_EVERYWHERE(
        sqrt(unit(pow(at(x, y, c), 2) + (c ? lost_by_deutan(x, y, c) + 0.7 * lost_by_deutan(x, y, 0) : 0))),
        0.6);
    run_on("color-blindness(type=protan):color-blindness(type=Tritan)", flat_picture(3, 3, 0x909090));
    assert_pictures_equal(in, out);
}

static void lut(UNUSED void **state)
{
    write_text("rotate.cube", "LUT_3D_SIZE 2\n0 0 0\n0 0 1\n1 0 0\n1 0 1\n0 1 0\n0 1 1\n1 1 0\n1 1 1\n");
    run("lut(table=rotate.cube, amount=0.5)");
    ASSERT_EVERYWHERE((at(x, y, c) + at(x, y, (c + 1) % 3)) / 2, rounding);

    /* The default table at an eighth of grey, from the formula that made it. */
    static const double shadow[] = {0.0694, 0.1317, 0.1549};
    run_on("lut", flat_picture(3, 3, 0x202020));
    ASSERT_EVERYWHERE(shadow[c], 1.5);
}

static double sharpened(int x, int y, int c)
{
    double detail = 4 * weigh(x, y, screen_weights);
    for (int side = -1; side <= 1; side += 2)
        detail -= weigh(x + side, y, screen_weights) + weigh(x, y + side, screen_weights);
    return at(x, y, c) + CLAMP(0.25 * detail, -0.2, 0.2);
}

static void sharpen(UNUSED void **state)
{
    run("sharpen(amount=0.5,limit=0.2)");
    ASSERT_EVERYWHERE(sharpened(x, y, c), rounding);
}

static double sketched(int x, int y, int c)
{
    static const double paper[] = {0.98, 0.96, 0.91}, pencil[] = {0.12, 0.12, 0.15};
    double across = 0, down = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++) {
            double tone = sqrt(weigh(x + i, y + j, video_weights));
            across += tone * i * (j ? 1 : 2);
            down += tone * j * (i ? 1 : 2);
        }
    double line = unit(0.65 * hypot(across, down) - 0.06);
    return mix(pencil[c], paper[c], mix(1, sqrt(weigh(x, y, video_weights)), 0.2) * (1 - line));
}

static void sketch(UNUSED void **state)
{
    run("sketch(strength=0.5)");
    ASSERT_EVERYWHERE(sketched(x, y, c), 3);
}

static double smoothed(int x, int y, int c)
{
    double a = at(x - 1, y - 1, 0), b = at(x + 1, y - 1, 0), d = at(x - 1, y + 1, 0), e = at(x + 1, y + 1, 0);
    double across = d + e - a - b, down = a + d - b - e;
    double scale = 1 / (fmin(fabs(across), fabs(down)) + fmax((a + b + d + e) / 32, 1 / 128.0)), far = 0,
           near = 0;
    across = CLAMP(across * scale, -8, 8);
    down = CLAMP(down * scale, -8, 8);
    for (int step = -3; step <= 3; step += 2) {
        double color = filtered_at(in, x + 0.5 + across * step / 6, y + 0.5 + down * step / 6, c);
        far += color / 4;
        near += abs(step) == 1 ? color / 2 : 0;
    }
    double middle = at(x, y, 0);
    bool inside = far >= fmin(fmin(fmin(a, b), fmin(d, e)), middle) &&
                  far <= fmax(fmax(fmax(a, b), fmax(d, e)), middle);
    return inside ? far : near;
}

static void fxaa(UNUSED void **state)
{
    struct picture steps = flat_picture(90, 40, 0x202020);
    for (int i = 0; i < 90 * 40; i++)
        if (i / 90 > 8 + i % 90 / 5)
            steps.words[i] = 0xffe0e0e0;
    run_on("fxaa", steps);
    ASSERT_EVERYWHERE(smoothed(x, y, c), 2);
    assert_true(channel_at(out, 40, 16, 0) > 0.2);
}

static void bloom(UNUSED void **state)
{
    run_on("bloom(threshold=0.5,intensity=1,adapt=0)", flat_picture(100, 60, 0x2060c0));
    ASSERT_EVERYWHERE(1 - (1 - at(x, y, c)) * (1 - at(x, y, c) * (2 * highest(x, y) - 1)), 2);

    /* A square's glow is the same on all sides, and fades. */
    struct picture square = flat_picture(320, 320, 0);
    for (int i = 0; i < 64 * 64; i++)
        square.words[(128 + i / 64) * 320 + 128 + i % 64] = 0xffffffff;
    run_on("bloom", square);
    ASSERT_EVERYWHERE(channel_at(out, 319 - y, x, c), 3);
    assert_true(channel_at(out, 120, 160, 0) > 0.3 &&
                channel_at(out, 90, 160, 0) < channel_at(out, 110, 160, 0));
}

static double from_middle(int place, int size) { return 2 * (place + 0.5) / size - 1; }

static double on_tube(int x, int y, int c)
{
    double u = from_middle(x, in.width), v = from_middle(y, in.height);
    double s = u * (1 + 0.05 * v * v), t = v * (1 + 0.05 * u * u);
    double edge = unit(fmin((1 - fabs(s)) * in.width, (1 - fabs(t)) * in.height) / 2 + 0.5);
    double line = 1 - 0.4 * pow(cos((y + 0.5) * M_PI / 3), 2), stripe = x % 3 == c ? 1 : 0.75;
    return filtered_at(in, (s + 1) / 2 * in.width, (t + 1) / 2 * in.height, c) * edge * line * stripe *
           (1 - 0.18 * u * u) * (1 - 0.18 * v * v) * 1.1 / 0.8 / (1 - 0.5 / 3);
}

static void crt(UNUSED void **state)
{
    run("crt");
    ASSERT_EVERYWHERE(on_tube(x, y, c), 3);
}

static double on_film(int x, int y, int c)
{
    static const double tint[] = {1, 0.88, 0.68}, black[] = {0.05, 0.035, 0.02};
    double light =
        (1 - 0.55 * pow(from_middle(x, in.width), 4)) * (1 - 0.55 * pow(from_middle(y, in.height), 4));
    return black[c] +
           tint[c] * light * weigh(x, y, rough_weights) * (1.55 - 0.55 * weigh(x, y, rough_weights));
}

static int count_differences(struct picture a, struct picture b)
{
    int count = 0;
    for (int i = 0; i < a.width * a.height; i++)
        count += a.words[i] != b.words[i];
    return count;
}

static void old_movie(UNUSED void **state)
{
    run("old-movie(grain=0,wear=0,flicker=0)");
    ASSERT_EVERYWHERE(on_film(x, y, c), rounding);
    struct picture clean = out;
    run_on("old-movie(grain=0,wear=4,flicker=0)", in);
    assert_in_range(count_differences(clean, out), in.height, in.width * in.height / 4);
    run_on("old-movie(wear=0,flicker=0)", in);
    ASSERT_EVERYWHERE(on_film(x, y, c), 0.075 * 255 + 1);
    assert_true(count_differences(clean, out) > in.width * in.height / 2);
}

static void clock_face(UNUSED void **state)
{
    /* At 3:00:30 the hands point right, up and down from 75,75. */
    static const double dark[] = {0.04, 0.05, 0.08}, orange[] = {1, 0.35, 0.2};
    run_on("clock(corner=top_left)", flat_picture(200, 200, 0x808080));
    for (int c = 0; c < 3; c++) {
        assert_channel(out, 95, 75, c, 1, 1);
        assert_channel(out, 76, 45, c, 1, 1);
        assert_channel(out, 75, 110, c, mix(mix(at(0, 0, c), dark[c], 0.6), orange[c], 0.75), 40);
        assert_channel(out, 50, 90, c, mix(at(0, 0, c), dark[c], 0.6), 1);
        assert_channel(out, 125, 125, c, at(0, 0, c), 0.01);
    }
}

static double glyph_at(int glyph, int x, int y)
{
    static struct file_contents font;
    char path[PATH_MAX];
    if (!font.bytes) {
        effect_find_data("ascii8x10.raw", false, "", path);
        assert_null(file_read(path, 5120, &font));
    }
    return (uint8_t)font.bytes[y % 10 * 512 + glyph * 8 + x % 8] / 255.0;
}

/* Flat cells, of greys that are far from the boundaries between glyphs. */
static struct picture grey_cells(int width, int height)
{
    struct picture picture = flat_picture(width, height, 0);
    for (int i = 0; i < width * height; i++)
        picture.words[i] |= lround((i % width / 8 + 7 * (i / width / 10)) % 64 * 255.0 / 63) * 0x010101;
    return picture;
}

static double ink_at(int x, int y) { return glyph_at((int)lround(at(x, y, 0) * 63), x, y); }

static void ascii(UNUSED void **state)
{
    run_on("ascii(adapt=0)", grey_cells(803, 104));
    ASSERT_EVERYWHERE(ink_at(x, y) * unit(at(x, y, c) / (0.8 * at(x, y, c) + 0.1)), 1);
}

static void green_ascii(UNUSED void **state)
{
    static const double dim[] = {0.05, 0.5, 0.1}, bright[] = {0.35, 1.2, 0.4};
    run_on("green-ascii(adapt=0)", grey_cells(800, 100));
    ASSERT_EVERYWHERE(ink_at(x, y) * unit(mix(dim[c], bright[c], at(x, y, c))), 1);
}

static bool cell_is_mirrored_glyph(int left, int top, int glyph)
{
    for (int i = 0; i < 80; i++)
        if ((channel_at(out, left + i % 8, top + i / 8, 1) > 0) != (glyph_at(glyph, 7 - i % 8, i / 8) > 0))
            return false;
    return true;
}

static void matrix(UNUSED void **state)
{
    run_on("matrix(picture=0)", flat_picture(160, 200, 0x404040));
    int symbols = 0;
    for (int cell = 0; cell < 400; cell++) {
        int glyph = 63;
        while (glyph >= 16 && !cell_is_mirrored_glyph(cell % 20 * 8, cell / 20 * 10, glyph))
            glyph--;
        symbols += glyph >= 16;
    }
    assert_in_range(symbols, 100, 220);
    assert_true(count_differences(out, run_effects("matrix(picture=0)", in, (struct effect_time){2.5, 0})) >
                1000);

    /* No glyph has ink in its top row. */
    static const double green[] = {0.1, 1, 0.3};
    run("matrix(picture=0.5,adapt=0)");
    FOR_EACH_CHANNEL (out, x, y, c)
        if (y % 10 == 0)
            assert_channel(out, x, y, c, 0.5 * green[c] * weigh(x, y, rough_weights), rounding);
}

static void motion_blur(UNUSED void **state)
{
    struct effect_chain *chain = effect_chain_create(raster_screen(), "motion-blur(shutter=100)");
    struct picture before = random_picture(50, 9);
    in = random_picture(50, 9);
    assert_pictures_equal(run_chain(chain, before, (struct effect_time){0}), before);
    out = run_chain(chain, in, (struct effect_time){0.1, 0});
    ASSERT_EVERYWHERE(mix(at(x, y, c), channel_at(before, x, y, c), exp(-1)), 1);
    /* At 500 frames a second, each keeps 98% of the trail. */
    for (int frame = 1; frame <= 400; frame++)
        out = run_chain(chain, in, (struct effect_time){0.1 + frame / 500.0, 0});
    assert_pictures_equal(out, in);
    in = random_picture(51, 9);
    assert_pictures_equal(run_chain(chain, in, (struct effect_time){0.902, 0}), in);
    effect_chain_destroy(chain);
}

/* Slopes of one warm hue, from `low` to `high`. */
static struct picture graded_scene(double low, double high)
{
    struct picture picture = flat_picture(320, 80, 0);
    for (int i = 0; i < 320 * 80; i++)
        for (int c = 0; c < 3; c++)
            picture.words[i] |=
                lround(255 * mix(low, high, pow(i % 320 / 319.0, low < 0.5 ? 4 : 1)) * (1 - 0.1 * c))
                << 8 * c;
    return picture;
}

static double mean_of_columns(struct picture picture, int first, int channel)
{
    double sum = 0;
    for (int i = 0; i < 40 * picture.height; i++)
        sum += channel_at(picture, first + i % 40, i / 40, channel);
    return sum / (40 * picture.height);
}

static void defaults_suit_bright_and_dark_scenes(UNUSED void **state)
{
    struct picture dark = graded_scene(0.03, 0.35), bright = graded_scene(0.6, 0.97);
    run_on("bloom", dark);
    assert_true(mean_of_columns(out, 280, 0) > mean_of_columns(in, 280, 0) + 0.1);
    run_on("bloom", bright);
    assert_true(mean_of_columns(out, 280, 0) < 0.98);
    run_on("sepia", bright);
    assert_true(mean_of_columns(out, 280, 0) < 0.98);
    for (int i = 0; i < 2; i++) {
        run_on("green-ascii", i ? dark : bright);
        assert_true(mean_of_columns(out, 280, 1) > 1.15 * mean_of_columns(out, 120, 1));
        run_on("stylize", in);
        assert_true(mean_of_columns(out, 0, 0) < 1.1 * mean_of_columns(out, 0, 2));
        assert_true(mean_of_columns(out, 280, 0) > 1.2 * mean_of_columns(out, 280, 2));
        run_on("matrix", in);
        assert_true(mean_of_columns(out, 280, 1) > 0.3);
    }
}

static void all_survive_tiny_windows(UNUSED void **state)
{
    char **names = effect_list_names();
    int count = 0;
    for (; names[count]; count++)
        for (int size = 1; size < 10; size += 6)
            run_on(names[count], random_picture(size, size));
    effect_free_names(names);
    assert_int_equal(count, 18);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(black_and_white),
        cmocka_unit_test(sepia),
        cmocka_unit_test(invert),
        cmocka_unit_test(stylize),
        cmocka_unit_test(vibrance),
        cmocka_unit_test(color_blindness),
        cmocka_unit_test(lut),
        cmocka_unit_test(sharpen),
        cmocka_unit_test(sketch),
        cmocka_unit_test(fxaa),
        cmocka_unit_test(bloom),
        cmocka_unit_test(crt),
        cmocka_unit_test(old_movie),
        cmocka_unit_test(clock_face),
        cmocka_unit_test(ascii),
        cmocka_unit_test(green_ascii),
        cmocka_unit_test(matrix),
        cmocka_unit_test(motion_blur),
        cmocka_unit_test(defaults_suit_bright_and_dark_scenes),
        cmocka_unit_test(all_survive_tiny_windows),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
