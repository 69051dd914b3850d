#include "surface.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <err.h>
#include <stdlib.h>

static _Thread_local EGLDisplay display;
static _Thread_local EGLSurface surface;
static _Thread_local EGLContext context;

void pbuffer_open(int width, int height)
{
    /* clang-format off */
    static const EGLint wanted[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
        EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24, EGL_STENCIL_SIZE, 8, EGL_NONE};
    /* clang-format on */
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    EGLConfig config;
    EGLint count = 0;
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(display, wanted, &config, 1, &count) || !count)
        errx(EXIT_FAILURE, "no surfaceless EGL display offers OpenGL");
    surface =
        eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE});
    context = eglCreateContext(display, config, EGL_NO_CONTEXT, NULL);
    if (!surface || !context || !eglMakeCurrent(display, surface, surface, context))
        errx(EXIT_FAILURE, "cannot make a context on a %dx%d pbuffer", width, height);
}

void pbuffer_close(void)
{
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
    eglDestroySurface(display, surface);
}
