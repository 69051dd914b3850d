/* KMS on a real kernel. scripts/kms-emulated runs this in an emulated PC, and looks at the screen for it.
 * With an argument it runs as a user who has logged in on the first terminal, and without one as a service.
 */
#include "gl/harness.h"
#include "util/clock.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/vt.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

enum { USER = 1000, ORANGE = 0xff8000, TEAL = 0x0080c0 };
enum { FIRST_TERMINAL = 0x0000aa, SECOND_TERMINAL = 0x00aa00 }; /* the script paints them */

static EGLDisplay display;
static EGLConfig config;
static EGLContext context;
static EGLSurface surface;
static int tty;
static volatile sig_atomic_t signals_heard;

static void open_screen(void)
{
    EGLint count = 0;
    display = eglGetDisplay(EGL_DEFAULT_DISPLAY);
    assert_true(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API) &&
                eglChooseConfig(display, NULL, &config, 1, &count));
    context = eglCreateContext(display, config, EGL_NO_CONTEXT, NULL);
    surface = eglCreateWindowSurface(display, config, 0, NULL);
    assert_true(eglMakeCurrent(display, surface, surface, context));
    assert_firefly_answers();
}

static void show(uint32_t color)
{
    glClearColor((float)(color >> 16) / 255, (float)(color >> 8 & 255) / 255, (float)(color & 255) / 255, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    assert_true(eglSwapBuffers(display, surface));
}

/* The script answers with the screen's last pixel. */
static void assert_screen_becomes(uint32_t color)
{
    unsigned long seen = ~0UL;
    for (int tries = 0; seen != color && tries < 20; tries++) {
        char line[16];
        puts("look");
        fflush(stdout);
        assert_non_null(fgets(line, sizeof line, stdin));
        seen = strtoul(line, NULL, 16);
    }
    assert_int_equal(seen, color);
}

/* Whoever opens a card that has no master becomes its master. */
static int open_card(void) { return open("/dev/dri/card0", O_RDWR); }

static bool card_is_free(void)
{
    int card = open_card();
    bool is_free = drmIsMaster(card);
    close(card);
    return is_free;
}

static void switch_to(int terminal)
{
    assert_int_equal(ioctl(tty, VT_ACTIVATE, terminal), 0);
    assert_int_equal(ioctl(tty, VT_WAITACTIVE, terminal), 0);
}

static int terminal_mode(void)
{
    struct vt_mode mode;
    assert_int_equal(ioctl(tty, VT_GETMODE, &mode), 0);
    return mode.mode;
}

static int teardown(UNUSED void **state)
{
    eglReleaseThread();
    eglTerminate(display);
    assert_true(card_is_free());
    assert_int_equal(terminal_mode(), VT_AUTO);
    assert_screen_becomes(FIRST_TERMINAL);
    return 0;
}

static double refresh_rate(void)
{
    int card = open_card();
    drmModeRes *resources = drmModeGetResources(card);
    drmModeCrtc *crtc = drmModeGetCrtc(card, resources->crtcs[0]);
    double rate = 1000.0 * crtc->mode.clock / crtc->mode.htotal / crtc->mode.vtotal;
    drmModeFreeCrtc(crtc);
    drmModeFreeResources(resources);
    close(card);
    return rate;
}

static void swap_interval_follows_the_mode(UNUSED void **state)
{
    enum { FRAMES = 100 };
    open_screen();
    double refresh = refresh_rate();
    for (int interval = 0; interval <= 2; interval++) {
        eglSwapInterval(display, interval);
        show(ORANGE);
        show(ORANGE);
        int64_t start = clock_now();
        for (int frame = 0; frame < FRAMES; frame++)
            show(ORANGE);
        double rate = (double)FRAMES * NANOSECONDS_PER_SECOND / (double)(clock_now() - start);
        print_message("interval %d at %.1f Hz: %.1f frames a second\n", interval, refresh, rate);
        assert_true(rate * interval < refresh * 1.03);
    }
    assert_screen_becomes(ORANGE);
}

static void window_can_be_made_again_at_once(UNUSED void **state)
{
    open_screen();
    for (int round = 0; round < 10; round++) {
        show(ORANGE);
        if (round % 2)
            eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        assert_true(eglDestroySurface(display, surface));
        assert_true(card_is_free());
        surface = eglCreateWindowSurface(display, config, 0, NULL);
        assert_true(surface && eglMakeCurrent(display, surface, surface, context));
    }
    show(TEAL);
    assert_screen_becomes(TEAL);
}

static void other_terminal_gets_the_screen(UNUSED void **state)
{
    open_screen();
    show(ORANGE);
    assert_screen_becomes(ORANGE);
    switch_to(2);
    assert_true(card_is_free());
    assert_screen_becomes(SECOND_TERMINAL);
    show(TEAL);
    glFinish();
    assert_screen_becomes(SECOND_TERMINAL);
    switch_to(1);
    assert_screen_becomes(TEAL); /* with no further frame */

    switch_to(2);
    int slow_server = open_card();
    switch_to(1);
    show(ORANGE);
    usleep(300000);
    close(slow_server);
    assert_screen_becomes(ORANGE);
}

static void hear(UNUSED int number) { signals_heard++; }

static void signals_stay_the_programs(UNUSED void **state)
{
    static const int numbers[] = {SIGUSR1, SIGUSR2, SIGCHLD, SIGURG, SIGWINCH};
    for (size_t i = 0; i < ARRAY_COUNT(numbers); i++)
        signal(numbers[i], hear);
    open_screen();
    show(TEAL);
    switch_to(2);
    switch_to(1);
    assert_true(wait(NULL) < 0 && errno == ECHILD);
    assert_int_equal(signals_heard, 0);
    kill(0, SIGUSR1); /* the whole group */
    assert_int_equal(signals_heard, 1);
    assert_screen_becomes(TEAL);
    assert_false(card_is_free());
    eglDestroySurface(display, surface);
    assert_int_equal(signals_heard, 1);
    for (size_t i = 0; i < ARRAY_COUNT(numbers); i++)
        assert_true(signal(numbers[i], SIG_DFL) == hear);
}

static void stopped_or_killed_program_holds_no_terminal(UNUSED void **state)
{
    pid_t child = fork();
    if (!child) {
        open_screen();
        show(ORANGE);
        glFinish();
        raise(SIGSTOP);
        _exit(1);
    }
    int status;
    assert_true(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
    assert_int_equal(terminal_mode(), VT_PROCESS);
    switch_to(2);
    switch_to(1);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    for (int tries = 0; terminal_mode() != VT_AUTO && tries < 500; tries++)
        usleep(10000);
}

int main(int count, UNUSED char **arguments)
{
    if (access("/emulated-for-firefly", F_OK)) {
        fputs("This takes over the screen, so only scripts/kms-emulated may run it.\n", stderr);
        return 2;
    }
    bool as_user = count > 1;
    setsid();
    tty = open("/dev/tty1", O_RDWR | (as_user ? 0 : O_NOCTTY));
    if (tty < 0 ||
        (as_user && (fchown(tty, USER, USER) || chown("/dev/dri/card0", USER, USER) || setuid(USER))))
        return 2;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(stopped_or_killed_program_holds_no_terminal, teardown),
        cmocka_unit_test_teardown(swap_interval_follows_the_mode, teardown),
        cmocka_unit_test_teardown(window_can_be_made_again_at_once, teardown),
        cmocka_unit_test_teardown(other_terminal_gets_the_screen, teardown),
        cmocka_unit_test_teardown(signals_stay_the_programs, teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
