#include "winsys/egl/egl.h"
#include "winsys/x11/format.h"
#include "winsys/x11/target.h"

/* Every config names this one, although a window may have any visual that Firefly can draw on. */
static bool choose_visual(struct egl_display *display, Display *connection, int screen)
{
    XVisualInfo info = {.visual = DefaultVisual(connection, screen),
                        .depth = DefaultDepth(connection, screen)};
    struct x11_format format;
    if (!x11_format_init(&format, connection, info.visual, info.depth) &&
        !XMatchVisualInfo(connection, screen, 24, TrueColor, &info))
        return false;
    display->native_visual = (EGLint)info.visual->visualid;
    display->native_visual_type = info.visual->class;
    return true;
}

static void terminate(struct egl_display *display)
{
    if (!display->native)
        XCloseDisplay(display->connection);
    display->connection = NULL;
}

static EGLint initialize(struct egl_display *display)
{
    Display *connection = display->connection = display->native ?: XOpenDisplay(NULL);
    if (!connection)
        return EGL_NOT_INITIALIZED;
    int screen = display->screen < 0 ? DefaultScreen(connection) : display->screen;
    if (screen < ScreenCount(connection) && choose_visual(display, connection, screen))
        return EGL_SUCCESS;
    terminate(display);
    return EGL_NOT_INITIALIZED;
}

static EGLint translate_error(int error)
{
    switch (error) {
    case Success: return EGL_SUCCESS;
    case BadWindow: return EGL_BAD_NATIVE_WINDOW;
    case BadPixmap: return EGL_BAD_NATIVE_PIXMAP;
    case BadMatch: return EGL_BAD_MATCH;
    default: return EGL_BAD_ALLOC;
    }
}

static EGLint create_window(struct egl_display *display, uintptr_t window, struct target **target)
{
    struct x11_drawable_info info;
    return translate_error(x11_window_target_create(display->connection, window, target, &info));
}

static EGLint create_pixmap(struct egl_display *display, uintptr_t pixmap, struct target **target)
{
    return translate_error(
        x11_pixmap_target_create(display->connection, pixmap, display->native_visual, target));
}

const struct egl_platform egl_x11_platform = {.initialize = initialize,
                                              .terminate = terminate,
                                              .create_window = create_window,
                                              .create_pixmap = create_pixmap};
