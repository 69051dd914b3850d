/* EGL's window on a display controller. */
#include "gl/harness.h"
#include "winsys/fake_card.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <unistd.h>

static EGLDisplay display;
static EGLConfig config;

static int setup(UNUSED void **state)
{
    card = (struct fake_card){.framebuffer = CARD_CONSOLE_FRAMEBUFFER};
    display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    EGLint count = 0;
    return !(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
             eglChooseConfig(display, NULL, &config, 1, &count) && count == 1);
}

static int teardown(UNUSED void **state)
{
    eglReleaseThread();
    eglTerminate(display);
    /* A worker may be the last to let go. */
    for (int tries = 0; card.live_objects && tries < 1000; tries++)
        usleep(5000);
    assert_int_equal(card.live_objects, 0);
    assert_int_equal(card.violations, 0);
    assert_int_equal(card.framebuffer, CARD_CONSOLE_FRAMEBUFFER);
    return 0;
}

static void assert_frames_are_shown(int count)
{
    EGLSurface surface = eglCreateWindowSurface(display, config, 0, NULL);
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

int main(void)
{
    unsetenv("DISPLAY");
    unsetenv("EGL_PLATFORM");
    fake_card_create();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_swap_is_a_page_flip, setup, teardown),
        cmocka_unit_test_setup_teardown(controller_that_cannot_flip_still_shows_frames, setup, teardown),
        cmocka_unit_test_setup_teardown(unusable_controller_is_an_error, setup, teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
