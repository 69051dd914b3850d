/* Windows and servers that misbehave, or lack something. */
#include "resources.h"
#include "winsys/window.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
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

static int count_mappings(pid_t process, const char *name)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/maps", process);
    FILE *maps = fopen(path, "r");
    assert_non_null(maps);
    int count = 0;
    for (char line[512]; fgets(line, sizeof line, maps);)
        count += strstr(line, name) != NULL;
    fclose(maps);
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
    assert_in_range(count_mappings(getpid(), "memfd:firefly-frame"), 1, 3);
    assert_int_equal(count_mappings(getpid(), "/SYSV") + count_mappings(getpid(), "/dev/shm"), 0);
}

/* A memory file can be opened only through a descriptor or a mapping, and only by its process's own user. */
static void shared_frames_go_with_a_killed_program(UNUSED void **state)
{
    server_start(24, NULL);
    pid_t child = fork();
    if (!child) {
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        window_open(NULL);
        int descriptors = count_descriptors();
        draw_frames(3);
        glFinish();
        assert_int_equal(count_descriptors(), descriptors);
        assert_in_range(count_mappings(server, "memfd:firefly-frame"), 1, 3);
        draw_frames(1);
        raise(SIGKILL);
    }
    int status;
    waitpid(child, &status, 0);
    assert_int_equal(WTERMSIG(status), SIGKILL);
    for (int tries = 0; tries < 2000 && count_mappings(server, "memfd:firefly-frame"); tries++)
        usleep(10000);
    assert_int_equal(count_mappings(server, "memfd:firefly-frame"), 0);
    server_stop();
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
        assert_in_range(count_mappings(getpid(), "memfd:firefly-frame"), 0, 6);
        window_close();
        if (!round) {
            files = count_descriptors();
            threads = count_threads();
        }
    }
    /* A worker may still be letting go of the last frame. */
    assert_in_range(count_descriptors(), 0, files + 1);
    assert_int_equal(count_threads(), threads);
}

static void assert_server_works(int depth, const char *disabled, int tolerance)
{
    server_start(depth, disabled);
    assert_window_works(tolerance);
    server_stop();
}

static void server_without_shared_memory(UNUSED void **state) { assert_server_works(24, "MIT-SHM", 0); }
static void server_with_16_bit_pixels(UNUSED void **state) { assert_server_works(16, NULL, 4); }

/* Its one visual must stand for each config in turn. */
static void server_without_glx(UNUSED void **state)
{
    server_start(24, "GLX");
    for (int round = 0; round < 2; round++) {
        assert_window_works(0);
        window_open((int[]){GLX_RGBA, None});
        GLboolean is_double = GL_TRUE;
        glGetBooleanv(GL_DOUBLEBUFFER, &is_double);
        assert_false(is_double);
        window_close();
    }
    server_stop();
}

static void server_with_room_for_no_more_clients(UNUSED void **state)
{
    server_start(24, NULL);
    Display *others[2048];
    size_t count = 0;
    while (count < ARRAY_COUNT(others) && (others[count] = XOpenDisplay(NULL)))
        count++;
    assert_in_range(count, 2, ARRAY_COUNT(others) - 1);
    XCloseDisplay(others[--count]);
    XSync(others[0], False);
    window_open(NULL);
    assert_swap_is_shown(WIDTH, HEIGHT, 0);
    XResizeWindow(others[0], window, 300, 200);
    XSync(others[0], False);
    glXSwapBuffers(display, window);
    assert_swap_is_shown(300, 200, 0);
    assert_int_equal(count_mappings(server, "memfd:firefly-frame"), 0);
    assert_int_equal(take_x_error(), 0);
    window_close();
    while (count)
        XCloseDisplay(others[--count]);
    server_stop();
}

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
        cmocka_unit_test(shared_frames_go_with_a_killed_program),
        cmocka_unit_test(server_without_shared_memory),
        cmocka_unit_test(server_without_glx),
        cmocka_unit_test(server_with_16_bit_pixels),
        cmocka_unit_test(server_with_room_for_no_more_clients),
        cmocka_unit_test(server_goes_away),
    };
    return cmocka_run_group_tests(on_one_server, server_setup, server_teardown) +
           cmocka_run_group_tests(on_their_own, NULL, NULL);
}
