/* One scene, with and without each low-power technique. */
#include "model/advice.h"
#include "model/hud.h"
#include "model/rig.h"
#include "raster/screen.h"
#include "winsys/context.h"

enum { FINE = 1, COARSE, FINE_VERTICES = 4 * 16 * 16, COARSE_VERTICES = 4 * 4 * 4, PIXELS = 32 * 32 };
enum technique { PLAIN, HALT, STATIC, DETAIL };

static struct period draw_frames(enum technique technique)
{
    use_window_coordinates();
    glEnable(GL_DEPTH_TEST);
    for (GLuint list = FINE; list <= COARSE; list++) {
        glNewList(list, GL_COMPILE);
        draw_quads(list == FINE ? 16 : 4, 32);
        glEndList();
    }
    glTranslatef(0, 0, -0.5F);
    glObjLodDepthsFIREFLY(DETAIL, 1, (float[]){0.1F});
    struct period last;
    for (int frame = 0; frame < 4; frame++) {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        if (technique >= STATIC)
            glBeginObjFIREFLY(technique == STATIC ? GL_STATIC_OBJ_FIREFLY : GL_DYNAMIC_OBJ_FIREFLY,
                              technique);
        technique == DETAIL ? glCallLodListsFIREFLY(2, (GLuint[]){FINE, COARSE}) : glCallList(FINE);
        if (technique >= STATIC)
            glEndObjFIREFLY();
        if (technique == HALT)
            glHaltFIREFLY();
        last = end_frame();
    }
    return last;
}

static double joules(const struct period *period) { return period->estimates[GATING_AT_HALTS].joules; }

static void advice_is_ranked_by_energy(UNUSED void **state)
{
    draw_frames(PLAIN);
    struct advice_list advice;
    advice_find(&advice, the_profile());
    assert_int_equal(advice.count, 3);
    assert_non_null(strstr(advice.items[0].text, "list 1 never changes: mark it static"));
    assert_string_equal(advice.items[1].kind, "share_vertices");
    assert_string_equal(advice.items[2].kind, "halt");
    assert_true(advice.items[0].joules > advice.items[1].joules &&
                advice.items[1].joules > advice.items[2].joules);
}

static void halting_gates_the_idle_cycles(UNUSED void **state)
{
    struct period plain = draw_frames(PLAIN), halted = draw_frames(HALT);
    double vertex = FINE_VERTICES * 11 * 1.16, pixel = PIXELS * 1.03, cycles = (vertex + pixel) / 0.92;
    assert_count(halted.work.vertices_shaded, plain.work.vertices_shaded);
    assert_count(plain.estimates[GATING_AT_HALTS].gated.pixel, 0);
    assert_near(halted.estimates[GATING_AT_HALTS].gated.vertex, cycles - vertex, 0.01);
    assert_near(halted.estimates[GATING_AT_HALTS].gated.pixel, cycles - pixel, 0.01);
    assert_true(joules(&plain) == plain.estimates[GATING_NEVER].joules);
    assert_true(joules(&halted) == plain.estimates[GATING_ALWAYS].joules);
    assert_true(joules(&halted) < 0.75 * joules(&plain));

    glCallList(FINE);
    glHaltFIREFLY();
    glCallList(FINE);
    struct period half = end_frame();
    assert_true(half.estimates[GATING_ALWAYS].joules < joules(&half) &&
                joules(&half) < half.estimates[GATING_NEVER].joules);
}

static void a_static_object_is_not_shaded_again(UNUSED void **state)
{
    struct period plain = draw_frames(PLAIN), kept = draw_frames(STATIC);
    assert_count(plain.work.vertices_shaded, FINE_VERTICES);
    assert_count(kept.work.vertices_shaded, 0);
    assert_count(kept.work.pixels_shaded, 0);
    assert_count(kept.work.vertices_saved_by_objects, FINE_VERTICES);
    assert_count(kept.work.pixels_saved_by_objects, PIXELS);
    assert_true(joules(&kept) < 0.1 * joules(&plain));
    assert_near(power_of_change(&kept.work, kept.work.saved_by_objects, &default_constants) /
                    (joules(&plain) - joules(&kept)),
                1, 1e-5);

    const struct work *own = &the_profile()->objects[0].work;
    assert_count(own->objects, 4);
    assert_count(own->vertices_shaded + own->vertices_saved_by_objects, 4 * FINE_VERTICES);
}

static void a_coarse_level_shades_fewer_vertices(UNUSED void **state)
{
    struct period plain = draw_frames(PLAIN), coarse = draw_frames(DETAIL);
    assert_count(coarse.work.vertices_shaded, COARSE_VERTICES);
    assert_count(coarse.work.pixels_shaded, PIXELS);
    assert_count(coarse.work.vertices_saved_by_detail, FINE_VERTICES - COARSE_VERTICES);
    assert_near(power_of_change(&coarse.work, coarse.work.saved_by_detail, &default_constants) /
                    (joules(&plain) - joules(&coarse)),
                1, 1e-5);
}

enum { SIZE = 256 };

static uint32_t on_display[SIZE][SIZE];
static bool corner_was_sent;

static bool lend_frame(UNUSED struct pipe_presenter *presenter, struct pipe_frame *frame)
{
    frame->memory = (struct pipe_memory){on_display, sizeof *on_display, PIPE_LAYOUT_BGRA};
    return true;
}

static void show_frame(UNUSED struct pipe_presenter *presenter, UNUSED const struct pipe_frame *frame,
                       const struct pipe_rect *damage, int damage_count)
{
    corner_was_sent =
        damage_count > 0 && damage[damage_count - 1].x0 == 0 && damage[damage_count - 1].y1 == SIZE;
}

static void show_hud(uint32_t shown[SIZE][SIZE])
{
    static struct pipe_presenter presenter = {.ref.count = 1, .acquire = lend_frame, .show = show_frame};
    const struct gl_images *window = context_current()->draw->base.images;
    struct hud *hud = NULL;
    presenter.overlay = hud_update(&hud, SIZE);
    pipe_present(gl_current_pipe(), window->back, window->front, &presenter);
    ref_drop(hud);
    pipe_finish(gl_current_pipe(), "the test looks");
    assert_true(corner_was_sent);
    memcpy(shown, on_display, sizeof on_display);
}

static void the_hud_is_only_on_the_display_in_any_locale(UNUSED void **state)
{
    static uint32_t shown[SIZE][SIZE], localized[SIZE][SIZE];
    const uint32_t green = rgba(0, 255, 0, 255);
    harness_open(SIZE, SIZE, NULL);
    glClearColor(0, 1, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    show_hud(shown);
    /* Set only now, because glibc's newlocale leaks a copy of it, and the model calls that as it starts. */
    setenv("LOCPATH", getenv("TEST_LOCALES") ?: "", 1);
    assert_non_null(setlocale(LC_ALL, "dotless"));
    show_hud(localized);
    setlocale(LC_ALL, "C");
    assert_memory_equal(shown, localized, sizeof shown);
    int lettered = 0;
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++)
            lettered += shown[y][x] != green && shown[y][x] != shown[SIZE - 1][0];
    assert_in_range(lettered, 7000, 12000);
    assert_int_equal(shown[0][0], green);
    assert_rect(0, 0, SIZE, SIZE, green);
    glReadBuffer(GL_FRONT);
    assert_rect(0, 0, SIZE, SIZE, green);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(advice_is_ranked_by_energy), /* first, since advice is for the whole run */
        GL_TEST(halting_gates_the_idle_cycles),        GL_TEST(a_static_object_is_not_shaded_again),
        GL_TEST(a_coarse_level_shades_fewer_vertices), GL_TEST(the_hud_is_only_on_the_display_in_any_locale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
