/* Random passes against a plain model: every way of fetching, fused steps, and skipped tiles. */
#include "effects/rig.h"
#include "pipe/rect.h"

#include <math.h>
#include <stdio.h>

enum { WIDTH = 333, HEIGHT = 150 };

#define COPY_SHADER "shader copy = \"!!ARBfp1.0 TEX result.color, fragment.texcoord, texture, 2D; END\";"

static int wrap_texel(int texel, int size, int wrap)
{
    int turn = (texel % (2 * size) + 2 * size) % (2 * size);
    return wrap == 0 ? CLAMP(texel, 0, size - 1) : wrap == 1 ? turn % size : MIN(turn, 2 * size - 1 - turn);
}

static double model_sample(struct picture texture, double x, double y, int c, int wrap, bool linear)
{
    x -= linear ? 0.5 : 0;
    y -= linear ? 0.5 : 0;
    double across = linear ? x - floor(x) : 0, down = linear ? y - floor(y) : 0, sum = 0;
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 2; i++)
            sum += (i ? across : 1 - across) * (j ? down : 1 - down) *
                   channel_at(texture, wrap_texel((int)floor(x) + i, texture.width, wrap),
                              wrap_texel((int)floor(y) + j, texture.height, wrap), c);
    return sum;
}

/* A shear makes the read a computed one. No place falls on a texel's edge unless it is filtered. */
static void affine_reads_match_the_model(UNUSED void **state)
{
    static const char *const wraps[] = {"clamp", "repeat", "mirror"};
    static const double scales[] = {1, 1, 1, 2, 2, 0.5, 0.25, -1, 3, 0};
    for (int trial = 0; trial < 90; trial++) {
        struct picture in = random_picture(random_int(1, 300), random_int(1, 70));
        int wrap = random_int(0, 2), linear = random_int(0, 1), shear = trial % 3 == 0;
        double scale[2], offset[2];
        for (int axis = 0; axis < 2; axis++) {
            scale[axis] = scales[random_int(0, ARRAY_COUNT(scales) - 1)];
            offset[axis] = random_int(-3, 3) + (linear ? random_int(0, 2) * 0.25 : 0.0625);
        }
        bool in_halves = trial % 4 == 1;
        write_text(
            "test.pss",
            COPY_SHADER
            "surface kept = allocsurf(width, height, \"half\");"
            "if (%d) { destination kept; apply copy; texture[0].source = kept; destination backbuffer; }"
            "shader s = \"!!ARBfp1.0 TEMP at; MAD at, fragment.position, {%f, %f}, {%f, %f};"
            "MAD at.x, fragment.position.y, %d, at.x; TEX result.color, at, texture, RECT; END\";"
            "texture[0].wrap = \"%s\"; texture[0].magfilter = \"%s\"; apply s;",
            in_halves, scale[0], scale[1], offset[0], offset[1], shear, wraps[wrap],
            linear ? "linear" : "nearest");
        struct picture out = run_effects("test.pss", in, (struct effect_time){0});
        FOR_EACH_CHANNEL (out, x, y, c)
            assert_channel(out, x, y, c,
                           model_sample(in, (x + 0.5) * scale[0] + offset[0] + shear * (y + 0.5),
                                        (y + 0.5) * scale[1] + offset[1], c, wrap, linear),
                           !linear              ? 0.01
                           : shear || in_halves ? 1
                                                : 0.51);
    }
}

/* Plain float arithmetic lands just short of some edges at these sizes. */
static void reads_on_texel_edges_take_the_texel_after(UNUSED void **state)
{
    static const char text[] =
        "shader corner = \"!!ARBfp1.0 TEMP at; MUL at, fragment.texcoord, program.local[0]; FLR at, at;"
        "MUL at, at, program.local[1]; MAD at.x, fragment.position.y, program.local[2].x, at.x;"
        "TEX result.color, at, texture, 2D; END\";"
        "corner.constant[0] = {width / 8, height / 10, 0, 0}; corner.constant[1] = {8 / width, 10 / height, "
        "0, 0};"
        "texture[0].magfilter = \"nearest\"; apply corner;";
    for (int tall = 0; tall < 2; tall++) {
        struct picture in = random_picture(tall ? 40 : 800, tall ? 1080 : 30), out = run_script(text, in);
        FOR_EACH_CHANNEL (out, x, y, c)
            assert_channel(out, x, y, c, channel_at(in, x / 8 * 8, y / 10 * 10, c), 0.01);
    }
}

static void killed_pixels_keep_the_destination(UNUSED void **state)
{
    struct picture in = random_picture(70, 9);
    struct picture out = run_script("shader s = \"!!ARBfp1.0 TEMP a; SUB a, fragment.position.x, 20; KIL a;"
                                    "MOV result.color.g, fragment.color; END\";"
                                    "shader never = \"!!ARBfp1.0 KIL -1; END\"; apply s; apply never;",
                                    in);
    FOR_EACH_CHANNEL (out, x, y, c)
        assert_channel(out, x, y, c, x < 20 ? channel_at(in, x, y, c) : c == 1, 0.01);
}

static void half_surfaces_keep_what_bytes_cannot(UNUSED void **state)
{
    static const struct {
        const char *store, *scale;
        uint32_t color;
    } cases[] = {
        {"MOV result.color, {100, -2, 0.0001};", "{0.002, -0.2, 6000}", 0x996633},
        {"MOV_SAT result.color, program.local[0];", "0.2", 0x003333},
        {"MOV result.color, program.local[0];", "{0.000003053, 0.1, 1}", 0x003333},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        write_text("test.pss",
                   "shader store = \"!!ARBfp1.0 %s END\"; store.constant[0] = {1 / 0, 2, 0 / 0, 0};"
                   "shader show = \"!!ARBfp1.0 TEMP a; TEX a, fragment.texcoord, texture, 2D;"
                   "MUL result.color, a, %s; END\"; surface s = allocsurf(3, 3, \"half\");"
                   "destination s; apply store; texture[0].source = s; destination backbuffer; apply show;",
                   cases[i].store, cases[i].scale);
        assert_pictures_equal(run_effects("test.pss", flat_picture(5, 5, 0), (struct effect_time){0}),
                              flat_picture(5, 5, cases[i].color));
    }
    struct picture out =
        run_script(COPY_SHADER "surface s = allocsurf(width, height, \"half\"); destination s;"
                               "clear(0.2, 0, 0, 1); pen.color = {0, 1, 0, 0.4};"
                               "draw_triangle(0, 0, 9, 0, 0, 9); texture[0].source = s;"
                               "destination backbuffer; apply copy;",
                   flat_picture(9, 9, 0));
    assert_int_equal(out.words[0], 0xff00661f);
    assert_int_equal(out.words[80], 0xff000033);
}

/* More taps, and more values for each column, than a split program can pass. */
static void long_programs_still_run(UNUSED void **state)
{
    enum { TAPS = 41 };
    char text[8192], *end = stpcpy(text, "shader s = \"!!ARBfp1.0 TEMP at, color, sum;");
    for (int i = 0; i < TAPS; i++)
        end += sprintf(end,
                       "ADD at, fragment.position, {%d, 0}; TEX color, at, texture, RECT;"
                       "MUL at, at.x, 0.0002; MAD sum, color, at, sum;",
                       i);
    stpcpy(end, "MOV result.color, sum; END\"; apply s;");
    struct picture in = random_picture(90, 5), out = run_script(text, in);
    FOR_EACH_CHANNEL (out, x, y, c) {
        double sum = 0;
        for (int i = 0; i < TAPS; i++)
            sum += channel_at(in, x + i, y, c) * (x + i + 0.5) * 0.0002;
        assert_channel(out, x, y, c, sum, 0.6);
    }
}

static void a_chain_equals_its_effects_in_turn(UNUSED void **state)
{
    static const char *const names[] = {"invert",  "sepia",   "vibrance", "invert",
                                        "stylize", "sharpen", "clock",    "bloom"};
    for (int trial = 0; trial < 8; trial++) {
        struct picture in = random_picture(WIDTH, HEIGHT), expected = in;
        char chain[512], *end = chain;
        for (int i = 0; i < 12; i++) {
            const char *name = names[random_int(0, trial)];
            expected = run_effects(name, expected, (struct effect_time){0});
            end += sprintf(end, "%s:", name);
        }
        assert_pictures_equal(run_effects(chain, in, (struct effect_time){0}), expected);
    }
}

static struct picture slots[2], display;
static int64_t damaged_pixels;

static bool acquire(UNUSED struct pipe_presenter *presenter, struct pipe_frame *frame)
{
    frame->slot = random_int(0, 1);
    frame->memory =
        (struct pipe_memory){slots[frame->slot].words + WIDTH * (HEIGHT - 1), -4 * WIDTH, PIPE_LAYOUT_BGRA};
    return true;
}

static void show(UNUSED struct pipe_presenter *presenter, const struct pipe_frame *frame,
                 const struct pipe_rect *damage, int damage_count)
{
    for (damaged_pixels = 0; damage_count--; damaged_pixels += rect_area(*damage++))
        for (int y = HEIGHT - damage->y1; y < HEIGHT - damage->y0; y++)
            for (int x = damage->x0; x < damage->x1; x++)
                display.words[y * WIDTH + x] =
                    __builtin_bswap32(slots[frame->slot].words[y * WIDTH + x]) >> 8;
}

static void change_a_pixel(struct pipe_context *pipe, struct pipe_image *image, struct picture picture)
{
    /* Those beside a tile's edge matter most. */
    int x = random_int(1, WIDTH / 64) * 64 - random_int(0, 1),
        y = random_int(1, HEIGHT / 64) * 64 - random_int(0, 1);
    *(uint32_t *)pipe_upload(pipe, image, &(struct pipe_box){x, y, 0, 1, 1, 1}) =
        picture.words[(HEIGHT - 1 - y) * WIDTH + x] = random_bits() | 0xff000000;
}

static void check_presenting(const char *effects, bool moves)
{
    struct pipe_presenter presenter = {.ref.count = 1, .acquire = acquire, .show = show};
    struct pipe_context *pipe = pipe_context_create(raster_screen());
    struct picture in = random_picture(WIDTH, HEIGHT), read = flat_picture(WIDTH, HEIGHT, 0);
    struct pipe_image *back = picture_upload(&in, raster_screen(), pipe),
                      *front = pipe_image_create(raster_screen(), &back->desc);
    struct effect_chain *chain = effect_chain_create(raster_screen(), effects);
    for (int frame = 0; frame < 8; frame++) {
        struct effect_time time = {frame, frame};
        if (frame % 4 != 3)
            change_a_pixel(pipe, back, in);
        pipe_flush(pipe, "test");
        pipe_fence_wait(raster_screen(), effect_chain_present(chain, back, front, &presenter, time));
        assert_pictures_equal(display, run_effects(effects, in, time));
        if (frame % 4 == 3)
            assert_int_equal(damaged_pixels > 0, moves);
    }
    pipe_read(pipe, (struct pipe_surface){.image = front}, &(struct pipe_rect){0, 0, WIDTH, HEIGHT},
              &(struct pipe_memory){read.words + WIDTH * (HEIGHT - 1), -4 * WIDTH, PIPE_LAYOUT_NATIVE});
    assert_pictures_equal(read, in);
    effect_chain_destroy(chain);
    pipe_context_destroy(pipe);
    ref_drop(back);
    ref_drop(front);
    free(presenter.history);
}

static void skipped_tiles_never_show(UNUSED void **state)
{
    slots[0] = flat_picture(WIDTH, HEIGHT, 0);
    slots[1] = flat_picture(WIDTH, HEIGHT, 0);
    display = flat_picture(WIDTH, HEIGHT, 0);
    check_presenting("invert:sepia:vibrance", false);
    check_presenting("invert:sharpen:sketch", false);
    check_presenting("bloom", false);
    check_presenting("stylize:lut", false);
    check_presenting("fxaa:ascii", false);
    check_presenting(write_text("idle.pss", COPY_SHADER
                                "apply copy; surface s = allocsurf(9, 9); destination s; apply copy;"),
                     false);
    check_presenting("clock:invert", true);
    check_presenting("old-movie", true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(affine_reads_match_the_model),
        cmocka_unit_test(reads_on_texel_edges_take_the_texel_after),
        cmocka_unit_test(killed_pixels_keep_the_destination),
        cmocka_unit_test(half_surfaces_keep_what_bytes_cannot),
        cmocka_unit_test(long_programs_still_run),
        cmocka_unit_test(a_chain_equals_its_effects_in_turn),
        cmocka_unit_test(skipped_tiles_never_show),
    };
    return cmocka_run_group_tests(tests, rig_setup, rig_teardown);
}
