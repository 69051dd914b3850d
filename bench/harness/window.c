#include "surface.h"

#include <GL/glx.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

static Display *display;
static Window window;
static GLXContext context;

void window_open(int width, int height, int accumulation_bits)
{
    if (!display && !(display = XOpenDisplay(NULL)))
        errx(EXIT_FAILURE, "cannot open the X display");
    /* clang-format off */
    int wanted[] = {GLX_RGBA, GLX_DOUBLEBUFFER, GLX_RED_SIZE, 8, GLX_DEPTH_SIZE, 24, GLX_STENCIL_SIZE, 8,
                    GLX_ACCUM_RED_SIZE, accumulation_bits, None};
    /* clang-format on */
    XVisualInfo *visual = glXChooseVisual(display, DefaultScreen(display), wanted);
    if (!visual)
        errx(EXIT_FAILURE, "the X display has no suitable visual");
    Window root = DefaultRootWindow(display);
    /* A window manager would be free to change the size. */
    XSetWindowAttributes attributes = {.colormap = XCreateColormap(display, root, visual->visual, AllocNone),
                                       .override_redirect = True};
    window = XCreateWindow(display, root, 0, 0, width, height, 0, visual->depth, InputOutput, visual->visual,
                           CWColormap | CWBorderPixel | CWOverrideRedirect, &attributes);
    XMapWindow(display, window);
    XSync(display, False);
    context = glXCreateContext(display, visual, NULL, True);
    XFree(visual);
    if (!context || !glXMakeCurrent(display, window, context))
        errx(EXIT_FAILURE, "cannot make a context on a %dx%d window", width, height);
    if (strstr(glXQueryExtensionsString(display, DefaultScreen(display)), "GLX_EXT_swap_control"))
        ((PFNGLXSWAPINTERVALEXTPROC)glXGetProcAddress((const GLubyte *)"glXSwapIntervalEXT"))(display, window,
                                                                                              0);
}

void window_swap(void) { glXSwapBuffers(display, window); }

void window_close(void)
{
    glXMakeCurrent(display, None, NULL);
    glXDestroyContext(display, context);
    XDestroyWindow(display, window);
    XSync(display, False);
}
