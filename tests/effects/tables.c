/* Colour tables: their files, and their results against a plain model in double precision. */
#include "effects/rig.h"

#include <math.h>
#include <png.h>
#include <stdio.h>

static const struct effect_time start = {0};

static void check_table(const char *effect, double slope, double offset)
{
    struct picture in = random_picture(20, 20), out = run_effects(effect, in, start);
    FOR_EACH_CHANNEL (out, x, y, c)
        assert_channel(out, x, y, c, CLAMP(channel_at(in, x, y, c) * slope + offset, 0, 1), 0.51);
}

static void colour_tables_come_in_several_forms(UNUSED void **state)
{
    write_text("a.CUBE",
               "\xef\xbb\xbf# note\r\n\r\ntitle \"it's\r\nlut_1d_size 2\r\n1 1 1\r\n\r\n0 0.0 -0e0");
    check_table("lut(table=a.CUBE)", -1, 1);
    write_text("b.cube", "DOMAIN_MIN -1 -1 -1\nDOMAIN_MAX 1 1 1\nLUT_3D_SIZE 2\n"
                         "0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n");
    check_table("lut(table = \"b.cube\")", 0.5, 0.5);
    struct picture strip = flat_picture(16, 4, 0);
    for (uint32_t i = 0; i < 64; i++)
        strip.words[i] |= 85 * (i % 4 | i / 16 << 8 | i / 4 % 4 << 16);
    write_png("a:b,c.png", strip);
    check_table("lut(table=\"a:b,c.png\")", 1, 0);

    write_text("c.cube", "LUT_3D_SIZE 2\n0 0 0\n0 0,5 0\n");
    assert_refused("lut(table=c.cube)", "c.cube:3:4: expected a number, but found \",\"\n0 0,5 0\n   ^\n");
    write_text("c.cube", "LUT_3D_SIZE 2\n0 0 0\n");
    assert_refused("lut(table=c.cube)", "ends after 1 of its 8 entries");
    write_png("square.png", flat_picture(9, 8, 0));
    assert_refused("lut(table=square.png)", "square.png: a colour table must be N squares");
}

static void colour_tables_may_be_in_video_range(UNUSED void **state)
{
    static const struct {
        const char *flags;
        double slope, offset;
    } cases[] = {
        {"LUT_IN_VIDEO_RANGE\n", 876 / 1023.0, 64 / 1023.0},
        {"lut_out_video_range # note\r\n", 1023 / 876.0, -64 / 876.0},
        {"LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n", 1, 0},
        {"LUT_IN_VIDEO_RANGE 1\nLUT_OUT_VIDEO_RANGE 0\n", 876 / 1023.0, 64 / 1023.0},
    };
    const char *const identities[] = {
        "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n",
        "LUT_3D_SIZE 2\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n"};
    for (size_t i = 0; i < 2 * ARRAY_COUNT(cases); i++) {
        write_text("video.cube", "%s%s", cases[i / 2].flags, identities[i % 2]);
        check_table("lut(table=video.cube)", cases[i / 2].slope, cases[i / 2].offset);
    }
}

struct part {
    int size;
    double low[3], high[3], (*entries)[3];
};

static double place_in(const struct part *part, int c, double value)
{
    return CLAMP((value - part->low[c]) / (part->high[c] - part->low[c]), 0, 1) * (part->size - 1);
}

static void apply_curves(const struct part *curves, double color[3])
{
    for (int c = 0; c < 3; c++) {
        double place = place_in(curves, c, color[c]), share = place - floor(place);
        color[c] =
            curves->entries[(int)place][c] * (1 - share) + curves->entries[(int)ceil(place)][c] * share;
    }
}

/* Walks from the cell's first corner along one axis at a time, the one with the largest fraction first. */
static void apply_lattice(const struct part *lattice, double color[3])
{
    const int strides[] = {1, lattice->size, lattice->size * lattice->size};
    double shares[3];
    int at = 0;
    for (int c = 0; c < 3; c++) {
        double place = place_in(lattice, c, color[c]);
        shares[c] = place - floor(place);
        at += (int)place * strides[c];
    }
    memcpy(color, lattice->entries[at], sizeof lattice->entries[at]);
    for (int step = 0; step < 3; step++) {
        int axis = shares[0] >= fmax(shares[1], shares[2]) ? 0 : shares[1] >= shares[2] ? 1 : 2;
        if (shares[axis] == 0)
            return;
        for (int c = 0; c < 3; c++)
            color[c] += shares[axis] * (lattice->entries[at + strides[axis]][c] - lattice->entries[at][c]);
        at += strides[axis];
        shares[axis] = 0;
    }
}

static void choose_domain(FILE *file, struct part *part, const char *keyword, bool by_channel)
{
    for (int c = 0; c < 3; c++) {
        part->low[c] = c && !by_channel ? part->low[0] : random_float(-0.5F, 0.3F);
        part->high[c] = c && !by_channel ? part->high[0] : random_float(0.6F, 2);
    }
    if (by_channel)
        fprintf(file, "DOMAIN_MIN %.17g %.17g %.17g\nDOMAIN_MAX %.17g %.17g %.17g\n", part->low[0],
                part->low[1], part->low[2], part->high[0], part->high[1], part->high[2]);
    else
        fprintf(file, "%s %.17g %.17g\n", keyword, part->low[0], part->high[0]);
}

/* No entry is more than `roughness` from a gamma curve. */
static void fill(FILE *file, struct part *part, int count, double roughness)
{
    part->entries = calloc(count + 1, sizeof *part->entries);
    for (int i = 0; i < count; i++)
        for (int c = 0; c < 3; c++) {
            part->entries[i][c] = sqrt((double)i / count) + roughness * random_float(-1, 1);
            fprintf(file, "%.17g%c", part->entries[i][c], c == 2 ? '\n' : ' ');
        }
}

static void random_tables_match_the_model(UNUSED void **state)
{
    static const int curve_sizes[] = {2, 3, 17, 256, 1024, 65536}, lattice_sizes[] = {2, 3, 5, 17, 33};
    for (int trial = 0; trial < 45; trial++) {
        struct part curves = {trial % 3 == 0 ? 0 : curve_sizes[trial / 3 % 6], {0}, {1, 1, 1}, NULL},
                    lattice = {trial % 3 == 1 ? 0 : lattice_sizes[trial / 3 % 5], {0}, {1, 1, 1}, NULL};
        FILE *file = fopen("random.cube", "w");
        assert_non_null(file);
        for (int axes = 1; axes <= 3; axes += 2) {
            struct part *part = axes == 1 ? &curves : &lattice;
            if (part->size)
                fprintf(file, "LUT_%dD_SIZE %d\n", axes, part->size);
            if (part->size && random_int(0, 2))
                choose_domain(file, part, axes == 1 ? "LUT_1D_INPUT_RANGE" : "LUT_3D_INPUT_RANGE",
                              trial % 3 != 2);
        }
        fill(file, &curves, curves.size, fmin(1, 50.0 / curves.size));
        fill(file, &lattice, lattice.size * lattice.size * lattice.size, 1);
        fclose(file);

        struct picture in = random_picture(256, 12);
        for (uint32_t grey = 0; grey < 256; grey++)
            in.words[grey] = grey * 0x010101 | 0xff000000;
        struct picture out = run_effects("lut(table=random.cube)", in, start);
        FOR_EACH_CHANNEL (out, x, y, c) {
            double color[] = {channel_at(in, x, y, 0), channel_at(in, x, y, 1), channel_at(in, x, y, 2)};
            if (curves.size)
                apply_curves(&curves, color);
            if (lattice.size)
                apply_lattice(&lattice, color);
            assert_channel(out, x, y, c, color[c], 1);
        }
        free(curves.entries);
        free(lattice.entries);
    }
}

/* The table turns red to green, green to blue, and blue to the opposite of red. */
static void check_layout(int size, int width, bool hald)
{
    int count = size * size * size, across = width / size;
    uint16_t(*pixels)[3] = calloc(count, sizeof *pixels);
    for (int i = 0; i < count; i++) {
        int red = i % size, green = i / size % size, blue = i / size / size, last = size - 1;
        uint16_t *pixel =
            pixels[hald ? i : (blue / across * size + green) * width + blue % across * size + red];
        for (int c = 0; c < 3; c++)
            pixel[c] = (int[]){last - blue, red, green}[c] * UINT16_MAX / last;
    }
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = width,
                       .height = count / width,
                       .format = PNG_FORMAT_LINEAR_RGB};
    assert_true(png_image_write_to_file(&image, "table.png", false, pixels, 0, NULL));
    free(pixels);
    struct picture in = random_picture(40, 40), out = run_effects("lut(table=table.png)", in, start);
    FOR_EACH_CHANNEL (out, x, y, c)
        assert_channel(out, x, y, c, c ? channel_at(in, x, y, c - 1) : 1 - channel_at(in, x, y, 2), 0.01);
}

static void pictures_come_in_tiles_or_in_halds_order(UNUSED void **state)
{
    for (int level = 2; level <= 8; level *= 2)
        for (int hald = 0; hald < 2; hald++)
            check_layout(level * level, level * level * level, hald);
    check_layout(9, 27, true);
    check_layout(32, 1024, false);
    check_layout(32, 32, false);
    check_layout(32, 256, false);
}

static void a_table_is_sampled_like_a_texture(UNUSED void **state)
{
    write_text("two.cube", "LUT_3D_SIZE 2\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n0 0 1\n1 0 1\n0 1 1\n1 1 1\n");
    static const struct {
        const char *statement;
        uint32_t color;
    } cases[] = {{"", 0xff0033},
                 {"texture[0].magfilter = \"nearest\";", 0xff0000},
                 {"texture[0].wrap = \"repeat\";", 0x330033},
                 {"texture[0].wrap = \"mirror\";", 0xcc0033}};
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        write_text("test.pss",
                   "shader s = \"!!ARBfp1.0 TEX result.color, {0.35, 0.25, 1.35}, texture, 3D; END\";"
                   "load_texture(0, \"two.cube\"); %s if (texture[0].depth == 2) { apply s; }",
                   cases[i].statement);
        assert_int_equal(run_effects("test.pss", flat_picture(1, 1, 0), start).words[0] & 0xffffff,
                         cases[i].color);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colour_tables_come_in_several_forms),
        cmocka_unit_test(colour_tables_may_be_in_video_range),
        cmocka_unit_test(random_tables_match_the_model),
        cmocka_unit_test(pictures_come_in_tiles_or_in_halds_order),
        cmocka_unit_test(a_table_is_sampled_like_a_texture),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
