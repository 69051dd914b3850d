/* The HUD alone counts only a few frames, and traces only part of each. */
#include "model/hud.h"
#include "model/rig.h"
#include "raster/screen.h"
#include "util/clock.h"
#include "winsys/context.h"

enum { SIZE = 256, LAYERS = 8, TEXTURE_SIZE = 256 };

/* At one texel a pixel, a line of two texels is loaded for every second fetch. */
static void draw_frame(void)
{
    glClear(GL_COLOR_BUFFER_BIT);
    for (int layer = 0; layer < LAYERS; layer++) {
        glBegin(GL_TRIANGLES);
        for (int corner = 0; corner < 3; corner++) {
            glTexCoord2i(2 * (corner == 1), 2 * (corner == 2));
            glVertex2i(4 * (corner == 1) - 1, 4 * (corner == 2) - 1);
        }
        glEnd();
    }
    harness_swap();
}

static int count_columns_with_bars(struct hud **hud)
{
    enum { FOOT_OF_GRAPH = 109 };
    const struct pipe_overlay *overlay = hud_update(hud, SIZE);
    const uint32_t *foot = overlay->words + FOOT_OF_GRAPH * overlay->width;
    int count = 0;
    for (int x = 4; x < 196; x++)
        count += foot[x] != foot[4];
    return count;
}

static void a_few_frames_are_counted_exactly(UNUSED void **state)
{
    harness_open(SIZE, SIZE, NULL);
    static const GLubyte texels[TEXTURE_SIZE * TEXTURE_SIZE];
    glEnable(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, TEXTURE_SIZE, TEXTURE_SIZE, 0, GL_LUMINANCE, GL_UNSIGNED_BYTE,
                 texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    int64_t start = clock_now();
    while (the_profile()->total.work.frames < 2) {
        draw_frame();
        const struct work *work = &the_profile()->last.work;
        assert_count(work->pixels_passed, LAYERS * SIZE * SIZE);
        assert_count(work->vertices_shaded, LAYERS * 3);
        assert_near(work->texture_misses / work->texture_fetches, 0.5, 0.01);
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    }
    assert_true(clock_now() - start >= NANOSECONDS_PER_SECOND / 2);
    assert_false(tally_is_on());
}

static void the_graph_has_a_bar_for_each_frame(UNUSED void **state)
{
    harness_open(SIZE, SIZE, NULL);
    struct hud *hud = NULL;
    for (int frame = 0; frame < 10; frame++)
        count_columns_with_bars(&hud);
    nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    assert_int_equal(count_columns_with_bars(&hud), 10);
    ref_drop(hud);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_few_frames_are_counted_exactly, harness_teardown),
        cmocka_unit_test_teardown(the_graph_has_a_bar_for_each_frame, harness_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
