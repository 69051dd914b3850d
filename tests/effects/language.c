/* The script language, its files, its errors and its limits. */
#include "effects/rig.h"
#include "effects/tree.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

#define COPY_SHADER "shader copy = \"!!ARBfp1.0 TEX result.color, fragment.texcoord, texture, 2D; END\";\n"

static const struct effect_time start = {0};

static int red_of(struct picture picture) { return (int)(picture.words[0] & 255); }

/* The value of `result`, from 0 to 255, after the statements. */
static int result_of(const char *statements)
{
    write_text("test.pss", "let result = 0; %s\nclear(result / 255, 0, 0, 1);", statements);
    return red_of(
        run_effects("test.pss", flat_picture(30, 20, 0), (struct effect_time){7, 13 * 3600 + 14 * 60 + 15}));
}

static void scripts_compute(UNUSED void **state)
{
    static const struct {
        const char *statements;
        int result;
    } cases[] = {
        {"result = 1 + 2 * 3 - -4 / (1 + 1);", 9},
        {"result = 7 / 2 * 2 + 20 - 5 - 3;", 19},
        {"result = -1 % 5 + .5e1 + 1.0f;", 10},
        {"result = (1 < 2) + 2 * (2 <= 2 && !0) + 4 * (1 > 2 || 3 != 3) + 8 * (1 == 2 >= 1);", 11},
        {"result = 0 ? 1 : 0 ? 2 : 3;", 3},
        {"result = trunc(-1.5) + floor(2.5) + ceil(2.1) + round(2.5) + 4 * fract(-0.25) + abs(-1) + sqrt(9);",
         14},
        {"result = min(3, 4) + max(3, 4) + clamp(9, 1, 5) + mix(10, 20, 0.5) + 10 * sin(pi / 6) + cos(pi);",
         31},
        {"result = pow(10, 2) + pow(-2, 3) + 8 * pow(2, -2) + round(pow(9, 0.5) + log(exp(4)));", 101},
        {"result = width + height + time + frame + delta;", 57},
        {"result = hour + 2 * minute + 3 * second;", 86},
        {"let a = random(); result = a >= 0 && a < 1 && a != random() && noise(3) == noise(3);", 1},
        {"result = abs(noise(2.999) - noise(3)) < 0.001 && noise(3) != noise(4);", 1},
        {"for (i = 1 to 4) { result += i; } for (i = 1 to 0) { result = 0; } result *= 3; result /= 2; "
         "result -= 1;",
         14},
        {"if (0) { let a = 1; result = a; } else if (1) { let a = 2; result = a; } else { result = 3; }", 2},
        {"# a\n// b\n/* c\n*/ result = 4;;", 4},
        {"let time = time + 1; let if = 2; let min = 3; if = if + min(min, 9); result = time + if;", 13},
        {"surface s = allocsurf(width / 4, -1); result = s.width; s = allocsurf(7.9, 2); result += s.width;",
         7},
        {"surface s = allocsurf(5, 6); texture[3].source = s; result = texture[3].height; freesurf(s); "
         "result += s.width;",
         6},
        {"param a = 2 from 0 to 9; param b = y of x, y \"text\"; result = a + 10 * (b == y);", 12},
        {"param p = x of x, X; param q = X of x, X; result = 10 + p + 2 * q;", 12},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        if (result_of(cases[i].statements) != cases[i].result)
            fail_msg("%s gives %d", cases[i].statements, result_of(cases[i].statements));
}

static void variables_and_surfaces_last_until_a_resize(UNUSED void **state)
{
    write_text("test.pss", COPY_SHADER
               "shader add = \"!!ARBfp1.0 TEMP a; TEX a, fragment.texcoord, texture, 2D;"
               "ADD a, a, program.env[3]; ADD result.color, a, program.local[1]; END\";"
               "var count = 0; count += 1; env[3] = {count / 255, 0, 0, 0};"
               "if (frame == 0) { add.constant[1] = {100 / 255, 0, 0, 0}; }"
               "surface sum = allocsurf(3, 3); texture[0].source = sum; destination sum; apply add;"
               "destination backbuffer; apply copy;");
    struct effect_chain *chain = effect_chain_create(raster_screen(), "test.pss");
    static const int sums[] = {101, 103, 106, 4, 9};
    for (int frame = 0; frame < 5; frame++)
        assert_int_equal(red_of(run_chain(chain, flat_picture(frame < 3 ? 8 : 9, 8, 0), start)), sums[frame]);
    effect_chain_destroy(chain);
}

static void shapes_start_at_the_top_left(UNUSED void **state)
{
    struct picture out =
        run_script("pen.color = {1, 0, 0, 1}; draw_triangle(0, 0, 20, 0, 0, 10);"
                   "pen.color = {0, 1, 0, 0.5}; pen.size = 6; draw_point(30, 8); draw_point(1 / 0, 0);"
                   "pen.color = {0, 0, 1, 1}; draw_line(0, 25, 40, 25);",
                   flat_picture(40, 30, 0));
    assert_int_equal(out.words[2 * 40 + 3], 0xff0000ff);
    assert_int_equal(out.words[9 * 40 + 15], 0xff000000);
    assert_channel(out, 30, 8, 1, 0.5, 1);
    assert_int_equal(out.words[25 * 40 + 20], 0xffff0000);
}

static void the_back_buffer_is_opaque(UNUSED void **state)
{
    struct picture clear = flat_picture(2, 2, 0);
    clear.words[0] = 0;
    assert_int_equal(run_script("shader s = \"!!ARBfp1.0 TEMP a; TEX a, fragment.texcoord, texture, 2D;"
                                "MOV result.color, a.a; END\"; apply s;",
                                clear)
                         .words[0],
                     0xffffff);
}

static void textures_start_with_their_top_row(UNUSED void **state)
{
    struct picture picture = random_picture(5, 3), black = flat_picture(5, 3, 0);
    write_png("a.png", picture);
    assert_pictures_equal(run_script(COPY_SHADER "load_texture(0, \"a.png\"); apply copy;", black), picture);
    for (int channels = 1; channels <= 4; channels += channels == 1 ? 2 : 1) {
        uint8_t bytes[60];
        for (int i = 0; i < 15 * channels; i++)
            bytes[i] = picture.words[i / channels] >> i % channels * 8;
        write_file("a.raw", bytes, 15 * channels);
        struct picture out =
            run_script(COPY_SHADER "load_texture(0, 5, 3, 1, \"ubyte\", \"a.raw\"); apply copy;", black);
        FOR_EACH_CHANNEL (out, x, y, c)
            assert_channel(out, x, y, c, channel_at(picture, x, y, channels == 1 ? 0 : c), 0.01);
    }
}

static double call(const char *name, double x, double y)
{
    const struct function *function = script_functions;
    while (strcmp(function->name, name) != 0)
        function++;
    return function->apply((double[]){x, y});
}

static void powers_match_the_c_library(UNUSED void **state)
{
    for (int trial = 0; trial < 10000; trial++) {
        double x = random_float(-700, 700), base = exp(x / 50), exponent = random_float(-9, 9);
        exponent = trial % 2 ? round(exponent) : exponent;
        assert_true(fabs(call("exp", x, 0) / exp(x) - 1) < 1e-14);
        assert_true(fabs(call("log", base, 0) - log(base)) <= 1e-14 * fabs(log(base)));
        assert_true(fabs(call("pow", base, exponent) / pow(base, exponent) - 1) < 1e-12);
    }
    assert_true(call("exp", -INFINITY, 0) == 0 && call("exp", 1e9, 0) == INFINITY &&
                isnan(call("exp", NAN, 0)));
    assert_true(call("log", 0, 0) == -INFINITY && call("log", 1, 0) == 0 && isnan(call("log", -1, 0)));
    assert_true(call("pow", 0, 0.5) == 0 && call("pow", 0, 0) == 1 && isnan(call("pow", -1, 0.5)));
}

static void comments_in_shaders_may_have_quotation_marks(UNUSED void **state)
{
    static const char *const shaders[] = {
        "!!ARBfp1.0\n# the \"before\" picture, 5\" wide\nMOV result.color, 0.2;\nEND",
        "!!ARBfp1.0 MOV result.color, 0.2; END # up to the end",
        "!!ARBfp1.0 MOV result.color, 0.2; END\n/* what follows END is ignored",
        "// \"a\"\nvoid main() { /* \"b\" */ gl_FragColor = vec4(0.2); } // \"c\" too",
    };
    for (size_t i = 0; i < ARRAY_COUNT(shaders); i++) {
        write_text("test.pss", "shader s = \"%s\";\napply s; description \"d\";", shaders[i]);
        assert_int_equal(red_of(run_effects("test.pss", flat_picture(2, 2, 0), start)), 51);
    }
    assert_refused(write_text("test.pss", "shader s = \"!!ARBfp1.0\n# \"a\";\nMOV result.color, 1;\nEND\";"),
                   "test.pss:2:5: this quotation mark is in a comment");
}

static void the_average_is_of_the_back_buffer(UNUSED void **state)
{
    struct picture in = random_picture(300, 200);
    for (int i = 0; i < 300 * 50; i++)
        in.words[i] = 0xff0000ff;
    struct picture out = run_script(COPY_SHADER "load_noise(0, 4, 4); load_average(0); apply copy;", in);
    FOR_EACH_CHANNEL (out, x, y, c)
        assert_channel(out, x, y, c, c ? 0.375 : 0.625, 2);
}

static void faults_are_reported_in_their_place(UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"let a = 1;\n\tlet b = a +;",
         "test.pss:2:13: expected a number, but found \";\"\n\tlet b = a +;\n\t           ^\n"},
        {"\xef\xbb\xbf\r\nshader s = \"\r\n!!ARBfp1.0\r\nMOV oops, 1;\r\nEND\";", "test.pss:4:5: "},
        {"apply nothing;", ":1:7: \"nothing\" has not been declared as a shader"},
        {"surface s = allocsurf(1, 1); apply s;", "\"s\" is a surface, not a shader"},
        {"if (1) { let a = 1; } a = 2;", "\"a\" has not been declared"},
        {"let a = 1; var a = 2;", "already declared"},
        {"Apply s;", "\"apply\" must be in lower case"},
        {"let a = min(1, 2, 3, 4, 5);", "min takes 2 arguments"},
        {"texture[16].source = backbuffer;", "from 0 to 15"},
        {"texture[0].source = depthbuffer;", "has not been declared as a surface"},
        {"texture[frame].wrap = \"clamp\";", "only on numbers and parameters"},
        {"shader s = \"!!ARBfp1.0 MOV result.color, state.fog.color; END\";", "cannot use OpenGL's state"},
        {"param a = 2 from 0 to 1;", "outside the range"},
        {"/* a", "never ends"},
        {"\xff\xfel", "UTF-16"},
        {"load_texture(0, \"missing.png\");", "/missing.png: No such file"},
        {"load_texture(0, \"pipe\");", "/pipe: it is not an ordinary file"},
        {"load_texture(0, 4, 4, 1, \"ubyte\", \"short.raw\");",
         "short.raw has 5 bytes, but this texture needs 16, 48 or 64"},
        {"for (i = 0 to 1 / 0) {}", ":1:1: a script can have at most 1000000 steps"},
        {COPY_SHADER "for (i = 0 to 256) { apply copy; }", ":2:22: a script can have at most 256 passes"},
        {"for (i = 0 to 99999) { draw_point(0, 0); }", "at most 16384 shapes"},
        {"for (i = 0 to 99) { surface s = allocsurf(8000, 8000 + i); }", "pixels in all"},
        {"surface s = allocsurf(1 / 0, 1);", "at most 16384 pixels wide"},
        {"surface s = allocsurf(9000, 9000, \"half\");", "pixels in all"},
        {"surface s = allocsurf(1, 1, \"double\");", "must be \"ubyte\" or \"half\""},
        {"load_noise(0, 16384, 16384);", "texels in all"},
        {"env[0 / 0] = {0, 0, 0, 0};", "from 0 to 255"},
    };
    write_text("short.raw", "12345");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        assert_refused(write_text("test.pss", "%s", cases[i][0]), cases[i][1]);

    static const char *const nests[][2] = {
        {"let a=", "("}, {"let a=", "-"}, {"let a=", "time+"}, {"", "if(1){"}, {"", "if(1){}else "}};
    for (size_t i = 0; i < ARRAY_COUNT(nests); i++) {
        char text[16384], *end = stpcpy(text, nests[i][0]);
        for (int depth = 0; depth < 1000; depth++)
            end = stpcpy(end, nests[i][1]);
        assert_refused(write_text("test.pss", "%s", text), "nested more than 200 deep");
    }
}

static void choices_are_checked(UNUSED void **state)
{
    assert_refused("sepia:nonsense",
                   "there is no effect \"nonsense\"; the effects are: ascii, black-and-white, ");
    assert_refused("sharpen(amout=1)", "has no parameter \"amout\"; it has: amount, limit");
    assert_refused("sharpen(amount=9)", "amount is \"9\", but must be a number from 0 to 4");
    assert_refused("sharpen(amount=0,5)", "\"5\" is not NAME=VALUE");
    assert_refused("sharpen(amount=1", "lacks a closing bracket");
    assert_refused("clock(corner=middle)", "must be one of top_left, top_right");
    assert_refused("no/such.pss", "cannot read no/such.pss");
}

static void scripts_are_found_as_people_save_them(UNUSED void **state)
{
    struct picture black = flat_picture(2, 2, 0);
    assert_int_equal(mkdir("firefly", 0700) | mkdir("firefly/effects", 0700), 0);
    write_text("firefly/effects/Mine.PSS",
               "\xef\xbb\xbfparam red = 0 from 0 to 1; # \xc3\xa9\r\n\r\n"
               "shader s = \"!!ARBfp1.0\r\n# note\r\nMOV result.color, program.local[0];\r\nEND\";\r\n"
               "s.constant[0] = {red, 0, 0, 0};\r\napply s;");
    assert_int_equal(red_of(run_effects(" mine ( Red = 0.2 ) : invert :", black, start)), 204);
    char *path;
    assert_true(asprintf(&path, "%s/Mine.PSS(red=1)", effect_folder(0)) > 0);
    assert_int_equal(red_of(run_effects(path, black, start)), 255);
    free(path);
    write_text("firefly/effects/sepia.pss", "clear(0.4, 0, 0, 1);");
    assert_int_equal(red_of(run_effects("sepia", black, start)), 102);
}

static void a_bad_save_keeps_the_last_good_version(UNUSED void **state)
{
    static const struct {
        const char *text;
        int red;
        bool reported;
    } saves[] = {{"oops", 9, true},
                 {"clear(0.2, 0, 0, 1);", 51, false},
                 {"clear(1, 0, 0", 51, true},
                 {"clear(1, 0, 0, 1); env[-1] = {0, 0, 0, 0};", 51, true},
                 {"clear(0.40, 0, 0, 1);", 102, false}};
    struct picture in = flat_picture(2, 2, 9), out = flat_picture(2, 2, 0);
    struct effect_chain *chain = NULL;
    for (size_t i = 0; i < ARRAY_COUNT(saves); i++) {
        write_text("live.pss", "%s", saves[i].text);
        for (int frame = 0; frame < 2; frame++) {
            capture_begin();
            chain = chain ?: effect_chain_create(raster_screen(), "live.pss");
            effect_chain_reload(chain);
            effect_chain_apply(chain, &in, out.words, start);
            assert_int_equal(*capture_end() != 0, saves[i].reported && frame == 0);
            assert_int_equal(red_of(out), saves[i].red);
        }
    }
    effect_chain_destroy(chain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scripts_compute),
        cmocka_unit_test(variables_and_surfaces_last_until_a_resize),
        cmocka_unit_test(shapes_start_at_the_top_left),
        cmocka_unit_test(the_back_buffer_is_opaque),
        cmocka_unit_test(textures_start_with_their_top_row),
        cmocka_unit_test(powers_match_the_c_library),
        cmocka_unit_test(comments_in_shaders_may_have_quotation_marks),
        cmocka_unit_test(the_average_is_of_the_back_buffer),
        cmocka_unit_test(faults_are_reported_in_their_place),
        cmocka_unit_test(choices_are_checked),
        cmocka_unit_test(scripts_are_found_as_people_save_them),
        cmocka_unit_test(a_bad_save_keeps_the_last_good_version),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
