#include "surface.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <err.h>
#include <stdlib.h>

static _Thread_local EGLDisplay display;
static _Thread_local EGLSurface surface;
static _Thread_local EGLContext context;
static _Thread_local bool is_es;

static void open_with(bool es, int width, int height)
{
    /* clang-format off */
    const EGLint wanted[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, es ? EGL_OPENGL_ES2_BIT : EGL_OPENGL_BIT,
        EGL_RED_SIZE, 8, EGL_ALPHA_SIZE, 8, EGL_DEPTH_SIZE, 24, EGL_STENCIL_SIZE, 8, EGL_NONE};
    /* clang-format on */
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    EGLConfig config;
    EGLint count = 0;
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) ||
        !eglChooseConfig(display, wanted, &config, 1, &count) || !count)
        errx(EXIT_FAILURE, "no surfaceless EGL display offers OpenGL%s", es ? " ES" : "");
    surface =
        eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE});
    context = eglCreateContext(display, config, EGL_NO_CONTEXT,
                               es ? (EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE} : NULL);
    if (!surface || !context || !eglMakeCurrent(display, surface, surface, context))
        errx(EXIT_FAILURE, "cannot make a context on a %dx%d pbuffer", width, height);
    is_es = es;
}

void pbuffer_open(int width, int height) { open_with(false, width, height); }
void pbuffer_open_es(int width, int height) { open_with(true, width, height); }
bool context_is_es(void) { return is_es; }

void pbuffer_close(void)
{
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, context);
    eglDestroySurface(display, surface);
    is_es = false;
}
