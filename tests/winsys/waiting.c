/* When frames arrive, and what happens while the server does not take them. */
#include "winsys/window.h"

#include <X11/Xlib-xcb.h>
#include <X11/Xutil.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WIDTH = WINDOW_WIDTH, HEIGHT = WINDOW_HEIGHT, ROUNDS = 10, HANG_SECONDS = 30, HANDLED = 42 };

/* Slow enough that the swap returns long before the frame is done. Returns its X pixel. */
static unsigned long swap_slow_frame(GLXDrawable drawable)
{
    static unsigned frames;
    unsigned layers = 100 + frames++ % 100;
    clear_to(0);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    glColor3ub(0, 0, 1);
    for (unsigned layer = 0; layer < layers; layer++)
        glRecti(-1, -1, WIDTH, HEIGHT);
    glXSwapBuffers(display, drawable);
    return layers;
}

static unsigned long pixel_of(Display *through, Drawable drawable)
{
    XImage *image = XGetImage(through, drawable, 5, 5, 1, 1, AllPlanes, ZPixmap);
    assert_non_null(image);
    unsigned long pixel = XGetPixel(image, 0, 0) & 0xffffff;
    XDestroyImage(image);
    return pixel;
}

/* The driver knows nothing of this client. */
static Display *onlooker;

static int start_with_onlooker(void **state)
{
    server_setup(state);
    return (onlooker = XOpenDisplay(NULL)) ? 0 : -1;
}

static int stop_with_onlooker(void **state)
{
    XCloseDisplay(onlooker);
    return server_teardown(state);
}

static void screenshot_shows_the_last_swap(UNUSED void **state)
{
    for (int round = 0; round < ROUNDS; round++) {
        unsigned long expected = swap_slow_frame(window);
        assert_int_equal(pixel_of(display, round % 2 ? window : DefaultRootWindow(display)), expected);
    }
}

static void copy_shows_the_last_swap(UNUSED void **state)
{
    Pixmap pixmap = XCreatePixmap(display, window, 8, 8, 24);
    GC gc = XCreateGC(display, window, GCSubwindowMode, &(XGCValues){.subwindow_mode = IncludeInferiors});
    for (int round = 0; round < ROUNDS; round++) {
        unsigned long expected = swap_slow_frame(window);
        XCopyArea(display, round % 2 ? window : DefaultRootWindow(display), pixmap, gc, 0, 0, 8, 8, 0, 0);
        XSync(display, False);
        assert_int_equal(pixel_of(onlooker, pixmap), expected);
    }
    XFreeGC(display, gc);
}

static void x_drawing_goes_over_the_last_swap(UNUSED void **state)
{
    XSetForeground(display, DefaultGC(display, 0), 0xff0000);
    for (int round = 0; round < ROUNDS; round++) {
        swap_slow_frame(window);
        XFillRectangle(display, window, DefaultGC(display, 0), 0, 0, 9, 9);
        XSync(display, False);
        glFinish();
        assert_int_equal(pixel_of(display, window), 0xff0000);
    }
}

/* Their data looks like requests to grab the server, and some are too long for Xlib's buffer. */
static void long_requests_hide_no_screenshot(UNUSED void **state)
{
    static uint32_t words[100000];
    for (size_t i = 0; i < ARRAY_COUNT(words); i++)
        words[i] = XCB_GRAB_SERVER | 1 << 16;
    for (int round = 0; round < ROUNDS; round++) {
        unsigned long expected = swap_slow_frame(window);
        int size = round ? random_int(1, sizeof words >> round) : (int)sizeof words;
        XChangeProperty(display, window, XCB_ATOM_WM_NAME, XCB_ATOM_STRING, 8, PropModeReplace, (void *)words,
                        size);
        assert_int_equal(pixel_of(display, window), expected);
    }
}

static void release_and_destruction_deliver_the_last_frame(UNUSED void **state)
{
    GLXFBConfig *configs = glXChooseFBConfig(display, 0, (int[]){GLX_DOUBLEBUFFER, True, None}, &(int){0});
    for (int round = 0; round < ROUNDS; round++) {
        GLXWindow glx_window = glXCreateWindow(display, configs[0], window, NULL);
        assert_true(glXMakeCurrent(display, glx_window, context));
        unsigned long expected = swap_slow_frame(glx_window);
        if (round % 2)
            glXMakeCurrent(display, None, NULL);
        else
            glXDestroyWindow(display, glx_window);
        assert_int_equal(pixel_of(onlooker, window), expected);
        if (round % 2)
            glXDestroyWindow(display, glx_window);
    }
    XFree(configs);
}

static void flush_fills_a_pixmap(UNUSED void **state)
{
    XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, None});
    Pixmap pixmap = XCreatePixmap(display, window, WIDTH, HEIGHT, 24);
    assert_true(glXMakeCurrent(display, glXCreateGLXPixmap(display, visual, pixmap), context));
    XFree(visual);
    for (int round = 1; round < ROUNDS; round++) {
        clear_to(rgba(0, 0, round, 255));
        glFlush();
        assert_int_equal(pixel_of(onlooker, pixmap), round);
    }
}

static pid_t start_child(void)
{
    pid_t child = fork();
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        alarm(HANG_SECONDS);
    }
    return child;
}

static int status_of(pid_t child)
{
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

/* On a display of the child's own. */
static void bind_root_window(void)
{
    assert_non_null(display = XOpenDisplay(NULL));
    window = DefaultRootWindow(display);
    XVisualInfo *visual = visual_of_window();
    assert_true(glXMakeCurrent(display, window, glXCreateContext(display, visual, NULL, True)));
    XFree(visual);
    assert_firefly_answers();
}

static void exit_and_closing_deliver_the_last_frame(UNUSED void **state)
{
    for (int round = 1; round <= 4; round++) {
        pid_t child = start_child();
        if (!child) {
            bind_root_window();
            swap_slow_frame(window);
            clear_to(rgba(0, round, 0, 255));
            glXSwapBuffers(display, window);
            if (round % 2)
                exit(0);
            XCloseDisplay(display);
            _exit(0);
        }
        assert_int_equal(status_of(child), 0);
        assert_int_equal(pixel_of(onlooker, DefaultRootWindow(onlooker)), round << 8);
    }
}

/* It must come first: the settings are read once. */
static void setting_makes_swaps_wait(UNUSED void **state)
{
    pid_t child = start_child();
    if (!child) {
        setenv("FIREFLY_SYNC", "1", 1);
        onlooker = XOpenDisplay(NULL);
        window_open(NULL);
        for (int round = 0; round < ROUNDS; round++) {
            unsigned long expected = swap_slow_frame(window);
            assert_int_equal(pixel_of(onlooker, window), expected);
        }
        _exit(0);
    }
    assert_int_equal(status_of(child), 0);
}

/* Ends the grab. Frames from before it must not arrive on top of those that were drawn under it. */
static void assert_swaps_work_under_grab(void)
{
    unsigned long expected = 0;
    for (int frame = 0; frame < 8; frame++)
        expected = swap_slow_frame(window);
    glFinish();
    assert_int_equal(pixel_of(display, window), expected);
    XUngrabServer(display);
    XSync(display, False);
    usleep(20000);
    assert_int_equal(pixel_of(onlooker, window), expected);
    glDisable(GL_BLEND);
    for (int frame = 0; frame < 5; frame++)
        assert_swap_is_shown(WIDTH, HEIGHT, 0);
}

static void swaps_go_on_under_the_program_s_grab(UNUSED void **state)
{
    unsigned long expected = swap_slow_frame(window);
    XGrabServer(display);
    assert_int_equal(pixel_of(display, window), expected);
    expected = swap_slow_frame(window);
    assert_int_equal(pixel_of(display, window), expected);
    assert_swaps_work_under_grab();
}

static void swaps_go_on_under_a_grab_through_xcb(UNUSED void **state)
{
    assert_swap_is_shown(WIDTH, HEIGHT, 0);
    xcb_grab_server(XGetXCBConnection(display));
    assert_swaps_work_under_grab();
}

static void bind_new_window(void)
{
    XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
    window = window_create(visual);
    XMapWindow(display, window);
    assert_true(glXMakeCurrent(display, window, context = glXCreateContext(display, visual, NULL, True)));
    XFree(visual);
}

static void new_window_works_under_a_grab(UNUSED void **state)
{
    XGrabServer(display);
    bind_new_window();
    assert_swaps_work_under_grab();
}

static void first_context_works_under_a_grab(UNUSED void **state)
{
    assert_non_null(display = XOpenDisplay(NULL));
    XGrabServer(display);
    XSync(display, False);
    bind_new_window();
    assert_swaps_work_under_grab();
    window_close();
}

static void leave(UNUSED int number) { exit(HANDLED); } /* NOLINT(bugprone-signal-handler): programs do. */

/* The child draws until a grab by another client stops it. */
static int status_after_signal(int number, void (*handler)(int number))
{
    int ready[2];
    assert_int_equal(pipe(ready), 0);
    pid_t child = start_child();
    if (!child) {
        signal(number, handler);
        bind_root_window();
        for (unsigned frame = 0;; frame++) {
            clear_to(frame);
            glXSwapBuffers(display, window);
            if (frame == 3)
                close(ready[1]);
        }
    }
    close(ready[1]);
    assert_int_equal(read(ready[0], &(char){0}, 1), 0);
    close(ready[0]);
    XGrabServer(onlooker);
    XSync(onlooker, False);
    usleep(200000);
    kill(child, number);
    int status = -1;
    for (int tries = 0; tries < HANG_SECONDS * 100 && !waitpid(child, &status, WNOHANG); tries++)
        usleep(10000);
    XUngrabServer(onlooker);
    XSync(onlooker, False);
    return status;
}

static void signals_arrive_while_the_server_is_held(UNUSED void **state)
{
    assert_int_equal(WTERMSIG(status_after_signal(SIGTERM, SIG_DFL)), SIGTERM);
    assert_int_equal(WEXITSTATUS(status_after_signal(SIGINT, leave)), HANDLED);
}

int main(void)
{
    alarm(3 * HANG_SECONDS);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(setting_makes_swaps_wait),
        cmocka_unit_test(exit_and_closing_deliver_the_last_frame),
        cmocka_unit_test(signals_arrive_while_the_server_is_held),
        WINDOW_TEST(screenshot_shows_the_last_swap),
        WINDOW_TEST(copy_shows_the_last_swap),
        WINDOW_TEST(x_drawing_goes_over_the_last_swap),
        WINDOW_TEST(long_requests_hide_no_screenshot),
        WINDOW_TEST(release_and_destruction_deliver_the_last_frame),
        WINDOW_TEST(flush_fills_a_pixmap),
        WINDOW_TEST(swaps_go_on_under_the_program_s_grab),
        WINDOW_TEST(swaps_go_on_under_a_grab_through_xcb),
        WINDOW_TEST(new_window_works_under_a_grab),
        cmocka_unit_test(first_context_works_under_a_grab),
    };
    return cmocka_run_group_tests(tests, start_with_onlooker, stop_with_onlooker);
}
