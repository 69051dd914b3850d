#include "winsys/window.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

Display *display;
Window window;
GLXContext context;
pid_t server;

static int x_error;

void server_start(int depth, const char *disabled)
{
    int ends[2];
    char screen[32], name[16] = ":";
    snprintf(screen, sizeof screen, "640x480x%d", depth);
    assert_int_equal(pipe(ends), 0);
    if (!(server = fork())) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(ends[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        unsetenv("LD_PRELOAD");
        unsetenv("LD_LIBRARY_PATH");
        execlp("Xvfb", "Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset",
               disabled ? "-extension" : NULL, disabled, NULL);
        _exit(1);
    }
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    assert_int_equal(fscanf(output, "%8[0-9]", name + 1), 1);
    fclose(output);
    setenv("DISPLAY", name, 1);
}

void server_stop(void)
{
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
}

int server_setup(UNUSED void **state)
{
    server_start(24, NULL);
    return 0;
}

int server_teardown(UNUSED void **state)
{
    server_stop();
    return 0;
}

static int note_error(UNUSED Display *source, XErrorEvent *event)
{
    x_error = x_error ?: event->error_code;
    return 0;
}

int take_x_error(void)
{
    XSync(display, False);
    int error = x_error;
    x_error = 0;
    return error;
}

int glx_error_code(int glx_error)
{
    int first_error;
    assert_true(glXQueryExtension(display, &first_error, NULL));
    return first_error + glx_error;
}

Window window_create(const XVisualInfo *visual)
{
    Window root = DefaultRootWindow(display);
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(display, root, visual->visual, AllocNone)};
    return XCreateWindow(display, root, 0, 0, WINDOW_WIDTH, WINDOW_HEIGHT, 0, visual->depth, InputOutput,
                         visual->visual, CWColormap | CWBackPixel | CWBorderPixel, &attributes);
}

XVisualInfo *visual_of_window(void)
{
    XWindowAttributes attributes;
    assert_true(XGetWindowAttributes(display, window, &attributes));
    return XGetVisualInfo(display, VisualIDMask, &(XVisualInfo){.visualid = attributes.visual->visualid},
                          &(int){0});
}

void window_open(int *attributes)
{
    static int usual[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_DEPTH_SIZE, 1, None};
    XSetErrorHandler(note_error);
    assert_non_null(display = XOpenDisplay(NULL));
    XVisualInfo *visual = glXChooseVisual(display, 0, attributes ?: usual);
    assert_non_null(visual);
    window = window_create(visual);
    context = glXCreateContext(display, visual, NULL, True);
    XFree(visual);
    assert_true(glXMakeCurrent(display, window, context));
    assert_firefly_answers();
    assert_int_equal(GLX_EXTENSION(glXGetSwapIntervalMESA)(), 0);
    XMapWindow(display, window);
}

void window_close(void)
{
    glXMakeCurrent(display, None, NULL);
    glXDestroyContext(display, context);
    XCloseDisplay(display);
}

int window_setup(UNUSED void **state)
{
    random_seed(1);
    window_open(NULL);
    return 0;
}

int window_teardown(UNUSED void **state)
{
    int error = take_x_error();
    window_close();
    if (error)
        print_error("The test left the X error %d\n", error);
    return error ? -1 : 0;
}

void clear_to(uint32_t color)
{
    glClearColor((color & 0xff) / 255.0F, (color >> 8 & 0xff) / 255.0F, (color >> 16 & 0xff) / 255.0F,
                 (color >> 24) / 255.0F);
    glClear(GL_COLOR_BUFFER_BIT);
}

void draw_random_patches(int width, int height)
{
    use_window_coordinates();
    for (int count = random_int(1, 3); count; count--) {
        int x = random_int(0, width - 1), y = random_int(0, height - 1);
        glColor3ub(random_bits(), random_bits(), random_bits());
        glRecti(x, y, x + random_int(1, 40), y + random_int(1, 40));
    }
}

static bool channel_near(unsigned long pixel, unsigned long mask, uint32_t expected, int tolerance)
{
    return abs((int)(((pixel & mask) * 255 + mask / 2) / mask) - (int)(expected & 0xff)) <= tolerance;
}

bool drawable_shows(Drawable drawable, const uint32_t *pixels, int width, int height, int tolerance)
{
    const Visual *visual = DefaultVisual(display, 0);
    XImage *image = XGetImage(display, drawable, 0, 0, width, height, AllPlanes, ZPixmap);
    assert_non_null(image);
    bool same = true;
    for (int i = 0; same && i < width * height; i++) {
        unsigned long pixel = XGetPixel(image, i % width, height - 1 - i / width);
        same = channel_near(pixel, visual->red_mask, pixels[i], tolerance) &&
               channel_near(pixel, visual->green_mask, pixels[i] >> 8, tolerance) &&
               channel_near(pixel, visual->blue_mask, pixels[i] >> 16, tolerance);
    }
    XDestroyImage(image);
    return same;
}

void assert_swap_is_shown(int width, int height, int tolerance)
{
    draw_random_patches(width, height);
    uint32_t *pixels = read_pixels(0, 0, width, height);
    glXSwapBuffers(display, window);
    glFinish();
    assert_true(drawable_shows(window, pixels, width, height, tolerance));
    free(pixels);
}
