/* What reaches X windows and pixmaps. */
#include "util/clock.h"
#include "winsys/window.h"

#include <EGL/egl.h>
#include <string.h>
#include <unistd.h>

enum { WIDTH = WINDOW_WIDTH, HEIGHT = WINDOW_HEIGHT };

static void assert_shows_read_buffer(Drawable drawable)
{
    uint32_t *pixels = read_pixels(0, 0, WIDTH, HEIGHT);
    assert_true(drawable_shows(drawable, pixels, WIDTH, HEIGHT, 0));
    free(pixels);
}

/* Makes no GL call. */
static void assert_shows_soon(uint32_t *pixels)
{
    for (int tries = 0; !drawable_shows(window, pixels, WIDTH, HEIGHT, 0); tries++) {
        assert_in_range(tries, 0, 2000);
        usleep(5000);
    }
    free(pixels);
}

static void every_swap_equals_the_read_back(UNUSED void **state)
{
    clear_to(rgba(10, 20, 30, 255));
    for (int frame = 0; frame < 20; frame++)
        assert_swap_is_shown(WIDTH, HEIGHT, 0);
}

/* With no request from the program in between, only what changed is sent. */
static void runs_of_small_changes_add_up(UNUSED void **state)
{
    for (int run = 0; run < 10; run++) {
        for (int frame = random_int(1, 12); frame; frame--) {
            if (run % 2 && random_int(0, 3))
                clear_to(rgba(run, 0, 0, 255));
            if (random_int(0, 3))
                draw_random_patches(WIDTH, HEIGHT);
            glXSwapBuffers(display, window);
        }
        glFinish();
        assert_shows_read_buffer(window);
    }
}

static void last_frame_arrives_without_another_call(UNUSED void **state)
{
    clear_to(rgba(0, 200, 0, 255));
    draw_random_patches(WIDTH, HEIGHT);
    uint32_t *pixels = read_pixels(0, 0, WIDTH, HEIGHT);
    glXSwapBuffers(display, window);
    assert_shows_soon(pixels);
}

static void steady_frames_leave_the_program_s_connection_alone(UNUSED void **state)
{
    glViewport(0, 0, WIDTH, HEIGHT);
    assert_swap_is_shown(WIDTH, HEIGHT, 0);
    glXWaitX();
    unsigned long before = XNextRequest(display);
    for (int frame = 0; frame < 20; frame++) {
        glViewport(0, 0, WIDTH, HEIGHT);
        draw_random_patches(WIDTH, HEIGHT);
        glXSwapBuffers(display, window);
        glXWaitX();
    }
    assert_int_equal(XNextRequest(display), before);
}

static void unchanged_frame_repairs_an_exposure(UNUSED void **state)
{
    clear_to(rgba(200, 0, 0, 255));
    Display *other = XOpenDisplay(NULL);
    glXSwapBuffers(display, window);
    glFinish();
    XClearArea(other, window, 10, 10, 50, 50, True);
    XCloseDisplay(other);
    glFinish();
    glXSwapBuffers(display, window);
    glFinish();
    assert_shows_read_buffer(window);
}

static void unchanged_frame_covers_the_program_s_own_drawing(UNUSED void **state)
{
    clear_to(rgba(0, 0, 200, 255));
    glXSwapBuffers(display, window);
    glFinish();
    XClearWindow(display, window);
    glXSwapBuffers(display, window);
    glFinish();
    assert_shows_read_buffer(window);
}

/* The server tells nobody of this. */
static void small_changes_repair_another_client_s_drawing(UNUSED void **state)
{
    clear_to(rgba(0, 0, 200, 255));
    assert_swap_is_shown(WIDTH, HEIGHT, 0);
    glXSwapBuffers(display, window);
    glFinish();
    Display *other = XOpenDisplay(NULL);
    XClearWindow(other, window);
    XCloseDisplay(other);
    for (int frame = 0; frame < 30; frame++) {
        draw_random_patches(WIDTH, HEIGHT / 8);
        glXSwapBuffers(display, window);
        usleep(5000);
    }
    assert_shows_read_buffer(window);
}

static void viewport_follows_a_resize(UNUSED void **state)
{
    for (int round = 0; round < 8; round++) {
        int width = round ? random_int(1, 400) : 1, height = round ? random_int(1, 300) : 1;
        XResizeWindow(display, window, width, height);
        glViewport(0, 0, width, height);
        clear_to(rgba(round, 99, 0, 255));
        assert_pixel(width - 1, height - 1, rgba(round, 99, 0, 255));
        assert_swap_is_shown(width, height, 0);
    }
}

static void swap_follows_a_resize(UNUSED void **state)
{
    XResizeWindow(display, window, 300, 200);
    glXSwapBuffers(display, window);
    glFinish();
    glXSwapBuffers(display, window);
    clear_to(rgba(1, 2, 3, 255));
    assert_pixel(299, 199, rgba(1, 2, 3, 255));
}

static void flush_shows_the_front_buffer(UNUSED void **state)
{
    glDrawBuffer(GL_FRONT);
    glReadBuffer(GL_FRONT);
    clear_to(rgba(200, 100, 0, 255));
    uint32_t *pixels = read_pixels(0, 0, WIDTH, HEIGHT);
    glFlush();
    assert_shows_soon(pixels);
}

static void finish_shows_a_single_buffer(UNUSED void **state)
{
    window_open((int[]){GLX_RGBA, None});
    clear_to(rgba(5, 100, 200, 255));
    draw_random_patches(WIDTH, HEIGHT);
    glFinish();
    assert_shows_read_buffer(window);
    window_close();
}

static void multisampled_window_is_resolved(UNUSED void **state)
{
    window_open((int[]){GLX_RGBA, GLX_DOUBLEBUFFER, GLX_SAMPLE_BUFFERS, 1, GLX_SAMPLES, 4, None});
    GLint samples = 0;
    glGetIntegerv(GL_SAMPLES, &samples);
    assert_int_equal(samples, 4);
    glRotatef(20, 0, 0, 1);
    glRectf(-0.5F, -0.5F, 0.5F, 0.5F);
    assert_swap_is_shown(WIDTH, HEIGHT, 0);
    window_close();
}

static Pixmap create_filled_pixmap(unsigned long color)
{
    Pixmap pixmap = XCreatePixmap(display, window, WIDTH, HEIGHT, 24);
    XSetForeground(display, DefaultGC(display, 0), color);
    XFillRectangle(display, pixmap, DefaultGC(display, 0), 0, 0, WIDTH, HEIGHT);
    return pixmap;
}

static void pixmap_mixes_x_and_gl_drawing(UNUSED void **state)
{
    XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, None});
    Pixmap pixmap = create_filled_pixmap(0x102030);
    GLXPixmap target = glXCreateGLXPixmap(display, visual, pixmap);
    assert_true(glXMakeCurrent(display, target, glXCreateContext(display, visual, NULL, True)));
    XFree(visual);
    assert_pixel(0, 0, rgba(0x10, 0x20, 0x30, 255));
    draw_random_patches(WIDTH, HEIGHT);
    glXWaitGL();
    assert_shows_read_buffer(pixmap);

    XSetForeground(display, DefaultGC(display, 0), 0xff0000);
    XDrawPoint(display, pixmap, DefaultGC(display, 0), 0, 0);
    glXWaitX();
    assert_pixel(0, HEIGHT - 1, rgba(255, 0, 0, 255));
    assert_shows_read_buffer(pixmap);
}

static void swap_fills_a_double_buffered_pixmap(UNUSED void **state)
{
    XVisualInfo *visual = visual_of_window();
    Pixmap pixmap = create_filled_pixmap(0);
    GLXPixmap target = glXCreateGLXPixmap(display, visual, pixmap);
    XFree(visual);
    assert_true(glXMakeCurrent(display, target, context));
    clear_to(rgba(7, 70, 170, 255));
    glXSwapBuffers(display, target);
    assert_shows_read_buffer(pixmap);
}

static void x_font_lists_draw_what_x_does(UNUSED void **state)
{
    static const char text[] = "Firefly, jumpy_Q|";
    Font font = XLoadFont(display, "fixed");
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 77);
    glXUseXFont(font, 0, 128, 1000);
    GLint row_length = 0;
    glGetIntegerv(GL_UNPACK_ROW_LENGTH, &row_length);
    assert_int_equal(row_length, 77);
    use_window_coordinates();
    glRasterPos2i(10, 20);
    glListBase(1000);
    glCallLists(strlen(text), GL_UNSIGNED_BYTE, text);

    Pixmap pixmap = create_filled_pixmap(0);
    GC gc =
        XCreateGC(display, pixmap, GCFont | GCForeground, &(XGCValues){.font = font, .foreground = 0xffffff});
    XDrawString(display, pixmap, gc, 10, HEIGHT - 20, text, strlen(text));
    XFreeGC(display, gc);
    assert_shows_read_buffer(pixmap);
}

/* A sleep is never short, so this holds on any machine. */
static void swap_interval_holds_frames_back(UNUSED void **state)
{
    GLX_EXTENSION(glXSwapIntervalEXT)(display, window, 2);
    assert_int_equal(GLX_EXTENSION(glXGetSwapIntervalMESA)(), 2);
    int64_t start = clock_now();
    for (int frame = 0; frame < 4; frame++)
        glXSwapBuffers(display, window);
    assert_true(clock_now() - start >= NANOSECONDS_PER_SECOND / 61 * 2 * 3);
}

static void egl_window_and_pixmap_are_shown(UNUSED void **state)
{
    EGLDisplay egl = eglGetDisplay(display);
    EGLConfig config;
    EGLint count = 0;
    assert_true(eglInitialize(egl, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    assert_true(
        eglChooseConfig(egl, (EGLint[]){EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE}, &config, 1, &count));
    EGLSurface surface = eglCreateWindowSurface(egl, config, window, NULL);
    EGLContext egl_context = eglCreateContext(egl, config, EGL_NO_CONTEXT, NULL);
    assert_null(eglCreateWindowSurface(egl, config, window, NULL));
    assert_int_equal(eglGetError(), EGL_BAD_ALLOC);

    /* GLX and EGL exclude each other on a thread. */
    assert_false(eglMakeCurrent(egl, surface, surface, egl_context));
    assert_firefly_answers();
    glXMakeCurrent(display, None, NULL);
    assert_true(eglMakeCurrent(egl, surface, surface, egl_context));
    assert_firefly_answers();
    draw_random_patches(WIDTH, HEIGHT);
    assert_true(eglSwapBuffers(egl, surface));
    glFinish();
    assert_shows_read_buffer(window);

    Pixmap pixmap = create_filled_pixmap(0x0000ff);
    assert_true(eglCopyBuffers(egl, surface, pixmap));
    assert_shows_read_buffer(pixmap);
    surface = eglCreatePixmapSurface(egl, config, pixmap, NULL);
    assert_true(eglMakeCurrent(egl, surface, surface, eglCreateContext(egl, config, EGL_NO_CONTEXT, NULL)));
    clear_to(rgba(9, 8, 7, 255));
    assert_pixel(0, 0, rgba(9, 8, 7, 255));
    glFinish();
    assert_shows_read_buffer(pixmap);
    eglReleaseThread();
    eglTerminate(egl);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(every_swap_equals_the_read_back),
        WINDOW_TEST(runs_of_small_changes_add_up),
        WINDOW_TEST(last_frame_arrives_without_another_call),
        WINDOW_TEST(steady_frames_leave_the_program_s_connection_alone),
        WINDOW_TEST(unchanged_frame_repairs_an_exposure),
        WINDOW_TEST(unchanged_frame_covers_the_program_s_own_drawing),
        WINDOW_TEST(small_changes_repair_another_client_s_drawing),
        WINDOW_TEST(viewport_follows_a_resize),
        WINDOW_TEST(swap_follows_a_resize),
        WINDOW_TEST(flush_shows_the_front_buffer),
        cmocka_unit_test(finish_shows_a_single_buffer),
        cmocka_unit_test(multisampled_window_is_resolved),
        WINDOW_TEST(pixmap_mixes_x_and_gl_drawing),
        WINDOW_TEST(swap_fills_a_double_buffered_pixmap),
        WINDOW_TEST(x_font_lists_draw_what_x_does),
        WINDOW_TEST(swap_interval_holds_frames_back),
        WINDOW_TEST(egl_window_and_pixmap_are_shown),
    };
    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
