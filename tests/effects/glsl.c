/* Passes in GLSL, inside scripts and as files of their own. */
#include "effects/rig.h"

#include <stdio.h>
#include <sys/stat.h>

static const struct effect_time start = {2, 0};

static uint32_t color_of(const char *effects)
{
    return run_effects(effects, flat_picture(30, 20, 0x302010), start).words[0] & 0xffffff;
}

static void a_plain_shader_gets_the_picture_its_size_and_the_time(UNUSED void **state)
{
    static const char *const texts[] = {
        "uniform sampler2D picture; uniform vec2 resolution; uniform float time; void main() { gl_FragColor ="
        "texture2D(picture, gl_FragCoord.xy / resolution) + vec4(resolution, time, 0) / 255; }",
        "\xef\xbb\xbf\r\n// \xc3\xa9\r\n#version 110\r\nuniform sampler2D a; uniform vec3 iResolution; "
        "uniform float iTime;\r\n"
        "void main() { gl_FragData[0] = texture2D(a, gl_TexCoord[0].st) + vec4(iResolution.xy, iTime, 0) / "
        "255.0; }",
        "precision mediump float; varying vec2 v_texcoord; uniform sampler2D tex; uniform vec2 u_resolution, "
        "u_mouse;"
        "uniform float u_time; void main() { gl_FragColor = texture2D(tex, v_texcoord + u_mouse) +"
        "vec4(u_resolution, u_time, 0) / 255.0; }",
    };
    for (size_t i = 0; i < ARRAY_COUNT(texts); i++)
        assert_int_equal(color_of(write_text("plain.FRAG", "%s", texts[i])), 0x302010 + 0x02141e);
}

static void single_numbers_are_parameters(UNUSED void **state)
{
    assert_int_equal(mkdir("firefly", 0700) | mkdir("firefly/effects", 0700), 0);
    write_text("firefly/effects/paint.frag",
               "uniform float red = 0.2; uniform int green; uniform bool on = true;"
               "uniform vec2 blue = vec2(0.4, 1);"
               "void main() { gl_FragColor = vec4(red, green / 255.0, on ? blue : vec2(0)); }");
    assert_int_equal(color_of("paint"), 0x660033);
    assert_int_equal(color_of("paint(Red=1, green=7, on=0)"), 0x0007ff);
    assert_refused("paint(red=x)", "red is \"x\", but must be a number");
    assert_refused("paint(blue=1)", "has no parameter \"blue\"");
}

static void the_origin_is_the_bottom_left(UNUSED void **state)
{
    struct picture in = random_picture(70, 40);
    for (int computed = 0; computed < 2; computed++)
        for (int nearest = 0; nearest < 2; nearest++) {
            write_text("test.pss",
                       "shader s = \"uniform sampler2D picture; uniform vec2 resolution; void main() {"
                       "vec2 at = gl_FragCoord.xy + vec2(%d * floor(gl_FragCoord.y), 1);"
                       "gl_FragColor = vec4(texture2D(picture, at / resolution).rg, floor(gl_FragCoord.y) / "
                       "255, 1); }\";"
                       "texture[0].magfilter = \"%s\"; apply s;",
                       computed, nearest ? "nearest" : "linear");
            struct picture out = run_effects("test.pss", in, start);
            FOR_EACH_CHANNEL (out, x, y, c)
                assert_channel(out, x, y, c,
                               c == 2 ? (39 - y) / 255.0 : channel_at(in, x + computed * (39 - y), y - 1, c),
                               0.01);
        }
}

static void scripts_set_uniforms(UNUSED void **state)
{
    write_text(
        "add.glsl",
        "uniform sampler2D picture, other, kept; uniform float a, b, time, unused, list[9];"
        "uniform vec2 resolution; uniform mat2 m; void main() {"
        "float sum = a + b + time + list[2] + m[1].y + resolution.x;"
        "gl_FragColor = vec4(sum / 255, texture2D(other, vec2(0)).g, texture2D(kept, vec2(0)).b, 1); }");
    write_text(
        "test.pss",
        "param a = 1 from 0 to 9; shader s = file \"add.glsl\"; let b = 2; let time = 4;"
        "surface kept = allocsurf(1, 1); destination kept; clear(0, 0.2, 0.4, 0);"
        "texture[3].source = kept; destination backbuffer;"
        "s.b = 8; s.unused = 1; s.list[2] = 16; s.list[8] = 1; s.m[1] = {0, 64}; s.other = 3; apply s;");
    assert_int_equal(color_of("test.pss(a=3)"), 0x663300 + 3 + 8 + 4 + 16 + 64 + 30);
}

static void loops_branches_and_discards_run(UNUSED void **state)
{
    write_text("test.frag", "uniform sampler2D picture; uniform vec2 resolution; uniform int reach = 3;\n"
                            "void main() { if (gl_FragCoord.x > 60.0) discard; vec4 sum = vec4(0);\n"
                            "for (int i = 0; i < reach + int(gl_FragCoord.x) / 20; i++) {\n"
                            "vec4 color = texture2D(picture, (gl_FragCoord.xy + vec2(i, 0)) / resolution);\n"
                            "if (color.r > 0.9) break; sum += color / 6.0; } gl_FragColor = sum; }");
    struct picture in = random_picture(70, 9), out = run_effects("test.frag", in, start);
    FOR_EACH_CHANNEL (out, x, y, c) {
        double sum = 0;
        for (int i = 0; i < 3 + x / 20 && channel_at(in, x + i, y, 0) <= 0.9; i++)
            sum += channel_at(in, x + i, y, c) / 6;
        assert_channel(out, x, y, c, x < 60 ? sum : channel_at(in, x, y, c), 0.51);
    }
}

static void faults_keep_their_file_line_and_column(UNUSED void **state)
{
    static const char *const cases[][3] = {
        {"a.frag", "void main()\n{\n    gl_FragColor = oops;\n}\n", "a.frag:3:20: "},
        {"a.frag", "\xef\xbb\xbf\r\n#version 120\r\nvoid main() {\r\n\tgl_FragColor = oops; }",
         "a.frag:4:17: "},
        {"a.frag", "precision mediump float;\nvoid main() { gl_FragColor = oops; }", "a.frag:2:30: "},
        {"a.frag", "// size\nuniform vec2 size; void main() { gl_FragColor = size.xyxy; }",
         "a.frag:2:14: nothing sets"},
        {"a.frag", "varying vec4 tint; void main() { gl_FragColor = tint; }", "must be vec2"},
        {"a.frag", "void main() { gl_FragColor = gl_Fog.color; }", "OpenGL's state"},
        {"a.frag", "void main() { gl_FragColor = dFdx(gl_FragCoord); }", "cannot use dFdx"},
        {"a.frag", "", "main"},
        {"a.pss", "let a = 1;\nshader s = \"void main() { oops; }\";", "a.pss:2:27: "},
        {"a.pss", "shader s = \"\nvoid main() {\n  oops; }\";", "a.pss:3:3: "},
        {"a.pss", "shader s = file \"bad.glsl\";", "bad.glsl:2:3: "},
        {"a.pss", "shader s = file \"none.glsl\";", "a.pss:1:17: cannot load "},
        {"a.pss", "shader s = file \"good.glsl\"; s.colour = 1;",
         "a.pss:1:32: the shader has no uniform \"colour\""},
        {"a.pss", "shader s = file \"good.glsl\"; s.color = 1;", "takes 4 numbers"},
        {"a.pss", "shader s = file \"good.glsl\"; s.color[1] = {0, 0, 0, 0};", "index must be from 0 to 0"},
        {"a.pss", "shader s = file \"good.glsl\"; s.picture = -1;", "texture unit must be from 0 to 15"},
    };
    write_text("bad.glsl", "void main() {\n  oops; }");
    write_text("good.glsl", "uniform vec4 color; uniform sampler2D picture; // colour\n"
                            "void main() { gl_FragColor = color * texture2D(picture, vec2(0)); }");
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        assert_refused(write_text(cases[i][0], "%s", cases[i][1]), cases[i][2]);
}

/* What decides a pass's speed: the reads that are plain loads, and those that are not. */
static void find_reads(const char *effect, int *taps, uint32_t *sampled_units)
{
    struct effect_chain *chain = effect_chain_create(raster_screen(), effect);
    struct pipe_image *frame =
        pipe_image_create(raster_screen(), &(struct pipe_image_desc){PIPE_FORMAT_RGBX8, 8, 8, 1, 1});
    const struct split *split =
        pipe_filter_split(&effect_chain_record(chain, frame, NULL, start)->first->step);
    *taps = split->tap_count;
    *sampled_units = split->pixels->textures;
    effect_chain_destroy(chain);
    ref_drop(frame);
}

static void twins_match_their_assembly(UNUSED void **state)
{
    static const char *const twins[][2] = {{"sharpen", "glsl/sharpen.frag"},
                                           {"vibrance", "glsl/vibrance.frag"}};
    for (size_t i = 0; i < ARRAY_COUNT(twins); i++) {
        char path[PATH_MAX];
        effect_find_data(twins[i][1], false, "", path);
        struct picture in = random_picture(277, 71), assembled = run_effects(twins[i][0], in, start),
                       compiled = run_effects(path, in, start);
        FOR_EACH_CHANNEL (in, x, y, c)
            assert_channel(compiled, x, y, c, channel_at(assembled, x, y, c), 1.01);
        int taps[2];
        uint32_t sampled_units[2];
        find_reads(twins[i][0], &taps[0], &sampled_units[0]);
        find_reads(path, &taps[1], &sampled_units[1]);
        assert_int_equal(taps[1], taps[0]);
        assert_int_equal(sampled_units[1], 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_shader_gets_the_picture_its_size_and_the_time),
        cmocka_unit_test(single_numbers_are_parameters),
        cmocka_unit_test(the_origin_is_the_bottom_left),
        cmocka_unit_test(scripts_set_uniforms),
        cmocka_unit_test(loops_branches_and_discards_run),
        cmocka_unit_test(faults_keep_their_file_line_and_column),
        cmocka_unit_test(twins_match_their_assembly),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
