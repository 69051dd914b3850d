/* Windows and servers that misbehave, or lack something. */
#include "winsys/window.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { WIDTH = WINDOW_WIDTH, HEIGHT = WINDOW_HEIGHT };

/* The driver and xcb find these two before the C library's. */
static enum { SHARING_WORKS, NO_MEMORY_FILES, DESCRIPTORS_GET_LOST } sharing;

__attribute__((visibility("default"))) int memfd_create(const char *name, unsigned flags)
{
    if (sharing != NO_MEMORY_FILES)
        return (int)syscall(SYS_memfd_create, name, flags);
    errno = ENOSYS;
    return -1;
}

__attribute__((visibility("default"))) ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    struct msghdr sent = *message;
    if (sharing == DESCRIPTORS_GET_LOST)
        sent.msg_controllen = 0; /* as through a proxy */
    return syscall(SYS_sendmsg, fd, &sent, flags);
}

static int count_mappings(const char *name)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (char line[512]; fgets(line, sizeof line, maps);)
        count += strstr(line, name) != NULL;
    fclose(maps);
    return count;
}

static int count_files(const char *pattern)
{
    glob_t files;
    assert_int_equal(glob(pattern, 0, NULL, &files), 0);
    int count = (int)files.gl_pathc;
    globfree(&files);
    return count;
}

static void draw_frames(int count)
{
    while (count--) {
        draw_random_patches(WIDTH, HEIGHT);
        glXSwapBuffers(display, window);
    }
}

static void frames_go_through_memory_with_no_name(UNUSED void **state)
{
    assert_swap_is_shown(WIDTH, HEIGHT, 0);
    assert_in_range(count_mappings("memfd:firefly-frame"), 1, 2);
    assert_int_equal(count_mappings("/SYSV") + count_mappings("/dev/shm"), 0);
}

static void assert_window_works(int tolerance)
{
    window_open(NULL);
    for (int frame = 0; frame < 3; frame++)
        assert_swap_is_shown(WIDTH, HEIGHT, tolerance);
    assert_int_equal(take_x_error(), 0);
    window_close();
}

static void frames_arrive_when_sharing_fails(UNUSED void **state)
{
    for (sharing = NO_MEMORY_FILES; sharing <= DESCRIPTORS_GET_LOST; sharing++)
        assert_window_works(0);
    sharing = SHARING_WORKS;
}

static void window_destroyed_in_mid_frame(UNUSED void **state)
{
    draw_frames(3);
    draw_random_patches(WIDTH, HEIGHT);
    XDestroyWindow(display, window);
    XFlush(display);
    draw_frames(5);
    glViewport(0, 0, 7, 7);
    clear_to(rgba(1, 2, 3, 255));
    glFinish();
    assert_pixel(0, 0, rgba(1, 2, 3, 255));
}

static void window_resized_in_mid_frame(UNUSED void **state)
{
    Display *manager = XOpenDisplay(NULL);
    XSync(display, False);
    for (int frame = 0; frame < 40; frame++) {
        draw_random_patches(WIDTH, HEIGHT);
        XResizeWindow(manager, window, random_int(1, 500), random_int(1, 400));
        XFlush(manager);
        if (frame % 3 == 0)
            glViewport(0, 0, random_int(0, 500), random_int(0, 400));
        draw_frames(1);
    }
    XResizeWindow(manager, window, WIDTH, HEIGHT);
    XCloseDisplay(manager);
    glViewport(0, 0, WIDTH, HEIGHT);
    assert_swap_is_shown(WIDTH, HEIGHT, 0);
}

static void window_beyond_the_size_limit(UNUSED void **state)
{
    XResizeWindow(display, window, 30000, 8);
    glViewport(0, 0, 600, 8);
    clear_to(rgba(4, 5, 6, 255));
    assert_swap_is_shown(600, 8, 0);
}

static void cycle_window(void)
{
    XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_DOUBLEBUFFER, None});
    Window other = window_create(visual);
    GLXContext other_context = glXCreateContext(display, visual, NULL, True);
    XFree(visual);
    assert_true(glXMakeCurrent(display, other, other_context));
    glXSwapBuffers(display, other);
    glFinish();
    glXMakeCurrent(display, window, context);
    glXDestroyContext(display, other_context);
    XDestroyWindow(display, other);
}

static void windows_and_displays_leave_nothing_behind(UNUSED void **state)
{
    int files = 0, threads = 0;
    for (int round = 0; round < 6; round++) {
        window_open(NULL);
        for (int i = 0; i < 10; i++)
            cycle_window();
        assert_in_range(count_mappings("memfd:firefly-frame"), 0, 4);
        window_close();
        if (!round) {
            files = count_files("/proc/self/fd/*");
            threads = count_files("/proc/self/task/*");
        }
    }
    /* A worker may still be letting go of the last frame. */
    assert_in_range(count_files("/proc/self/fd/*"), 0, files + 1);
    assert_int_equal(count_files("/proc/self/task/*"), threads);
}

static void assert_server_works(int depth, const char *disabled, int tolerance)
{
    server_start(depth, disabled);
    assert_window_works(tolerance);
    server_stop();
}

static void server_without_shared_memory(UNUSED void **state) { assert_server_works(24, "MIT-SHM", 0); }
static void server_without_glx(UNUSED void **state) { assert_server_works(24, "GLX", 0); }
static void server_with_16_bit_pixels(UNUSED void **state) { assert_server_works(16, NULL, 4); }

static int ignore_io_error(UNUSED Display *source) { return 0; }
static void stay_alive(UNUSED Display *source, UNUSED void *data) {}

/* Xlib ends the program when it next uses the connection. The driver must not be what does that. */
static void server_goes_away(UNUSED void **state)
{
    server_start(24, NULL);
    window_open(NULL);
    draw_frames(3);
    server_stop();
    draw_frames(10);
    glViewport(0, 0, 9, 9);
    clear_to(rgba(1, 2, 3, 255));
    glFinish();
    assert_pixel(0, 0, rgba(1, 2, 3, 255));
    XSetIOErrorHandler(ignore_io_error);
    XSetIOErrorExitHandler(display, stay_alive, NULL);
    window_close();
}

int main(void)
{
    const struct CMUnitTest on_one_server[] = {
        WINDOW_TEST(frames_go_through_memory_with_no_name),
        cmocka_unit_test(frames_arrive_when_sharing_fails),
        WINDOW_TEST(window_destroyed_in_mid_frame),
        WINDOW_TEST(window_resized_in_mid_frame),
        WINDOW_TEST(window_beyond_the_size_limit),
        cmocka_unit_test(windows_and_displays_leave_nothing_behind),
    };
    const struct CMUnitTest on_their_own[] = {
        cmocka_unit_test(server_without_shared_memory),
        cmocka_unit_test(server_without_glx),
        cmocka_unit_test(server_with_16_bit_pixels),
        cmocka_unit_test(server_goes_away),
    };
    return cmocka_run_group_tests(on_one_server, server_setup, server_teardown) +
           cmocka_run_group_tests(on_their_own, NULL, NULL);
}
