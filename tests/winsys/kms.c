/* EGL's window on a display controller. */
#include "gl/harness.h"
#include "util/clock.h"
#include "winsys/fake_card.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <stdio.h>
#include <unistd.h>

static EGLDisplay display;
static EGLConfig config;
static EGLSurface surface;

static int setup(UNUSED void **state)
{
    card = (struct fake_card){.framebuffer = CARD_CONSOLE_FRAMEBUFFER};
    display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    EGLint count = 0;
    return !(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
             eglChooseConfig(display, NULL, &config, 1, &count) && count == 1);
}

static void assert_card_is_as_it_was(void)
{
    assert_int_equal(card.live_objects, 0);
    assert_int_equal(card.violations, 0);
    assert_int_equal(card.framebuffer, card.dark ? 0 : CARD_CONSOLE_FRAMEBUFFER);
}

static int teardown(UNUSED void **state)
{
    eglTerminate(display);
    assert_card_is_as_it_was();
    eglReleaseThread();
    return 0;
}

static void assert_frames_are_shown(int count)
{
    surface = eglCreateWindowSurface(display, config, 0, NULL);
    assert_true(
        eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, EGL_NO_CONTEXT, NULL)));
    assert_firefly_answers();
    EGLint width = 0;
    assert_true(eglQuerySurface(display, surface, EGL_WIDTH, &width) && width == CARD_WIDTH);
    use_window_coordinates();
    for (int frame = 1; frame <= count; frame++) {
        int x = random_int(0, CARD_WIDTH), y = random_int(0, CARD_HEIGHT);
        glColor3ub(random_bits(), random_bits(), random_bits());
        glRecti(x - 9, y - 9, x + 9, y + 9);
        assert_true(eglSwapBuffers(display, surface));
        if (frame % 3)
            continue;
        glFinish();
        uint32_t *pixels = read_pixels(0, 0, CARD_WIDTH, CARD_HEIGHT);
        for (int i = 0; i < CARD_WIDTH * CARD_HEIGHT; i++)
            assert_int_equal(fake_card_pixel(i % CARD_WIDTH, CARD_HEIGHT - 1 - i / CARD_WIDTH) & 0xffffff,
                             __builtin_bswap32(pixels[i]) >> 8);
        free(pixels);
    }
}

static void every_swap_is_a_page_flip(UNUSED void **state)
{
    assert_frames_are_shown(12);
    assert_int_equal(card.flips, 12);
}

static void controller_that_cannot_flip_still_shows_frames(UNUSED void **state)
{
    card.cannot_flip = true;
    assert_frames_are_shown(6);
}

static void unusable_controller_is_an_error(UNUSED void **state)
{
    for (int round = 0; round < 2; round++) {
        card.unplugged = round;
        card.owned_by_another = !round;
        assert_null(eglCreateWindowSurface(display, config, 0, NULL));
        assert_int_equal(eglGetError(), EGL_BAD_NATIVE_WINDOW);
    }
}

/* This card's flips, like a virtual one's, are done at once. */
static void swap_interval_counts_the_modes_refreshes(UNUSED void **state)
{
    assert_frames_are_shown(0);
    for (int interval = 1; interval <= 2; interval++) {
        eglSwapInterval(display, interval);
        int64_t start = clock_now();
        for (int frame = 0; frame <= 5; frame++)
            eglSwapBuffers(display, surface);
        assert_true(clock_now() - start >= 5LL * interval * NANOSECONDS_PER_SECOND / CARD_REFRESH_RATE);
    }
}

static void destroying_the_window_frees_the_card(UNUSED void **state)
{
    for (int round = 1; round <= 10; round++) {
        assert_frames_are_shown(4); /* the last is still queued */
        if (round % 2)
            eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        assert_true(eglDestroySurface(display, surface));
        assert_int_equal(card.flips, 4 * round);
        assert_card_is_as_it_was();
    }
    /* What is current can still be drawn to. */
    glDrawBuffer(GL_FRONT);
    glRecti(0, 0, 9, 9);
    glFinish();
}

static void output_of_unknown_state_is_the_last_resort(UNUSED void **state)
{
    card.state_unknown = true;
    assert_frames_are_shown(3);
}

static void dark_output_takes_a_free_crtc_and_goes_dark_again(UNUSED void **state)
{
    card.dark = true;
    card.framebuffer = 0;
    assert_frames_are_shown(3);
}

static void cloned_screens_both_come_back(UNUSED void **state)
{
    card.cloned = true;
    assert_frames_are_shown(3);
    eglDestroySurface(display, surface);
    assert_int_equal(card.connector_count, 2);
}

static void frozen_picture_is_explained_once(UNUSED void **state)
{
    assert_frames_are_shown(3);
    FILE *log = tmpfile();
    int saved = dup(STDERR_FILENO);
    dup2(fileno(log), STDERR_FILENO);
    card.cannot_flip = card.owned_by_another = true;
    for (int frame = 0; frame < 3; frame++)
        eglSwapBuffers(display, surface);
    glFinish();
    dup2(saved, STDERR_FILENO);
    close(saved);
    char text[512] = "";
    assert_true(pread(fileno(log), text, sizeof text - 1, 0) > 0);
    fclose(log);
    assert_string_equal(text,
                        "firefly: the display controller has stopped showing frames: Permission denied\n");
    card.owned_by_another = false;
}

#define KMS_TEST(function) cmocka_unit_test_setup_teardown(function, setup, teardown)

int main(void)
{
    unsetenv("DISPLAY");
    unsetenv("EGL_PLATFORM");
    fake_card_create();
    const struct CMUnitTest tests[] = {
        KMS_TEST(every_swap_is_a_page_flip),
        KMS_TEST(controller_that_cannot_flip_still_shows_frames),
        KMS_TEST(unusable_controller_is_an_error),
        KMS_TEST(swap_interval_counts_the_modes_refreshes),
        KMS_TEST(destroying_the_window_frees_the_card),
        KMS_TEST(output_of_unknown_state_is_the_last_resort),
        KMS_TEST(dark_output_takes_a_free_crtc_and_goes_dark_again),
        KMS_TEST(cloned_screens_both_come_back),
        KMS_TEST(frozen_picture_is_explained_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
