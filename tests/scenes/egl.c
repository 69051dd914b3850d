#include "surface.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>

static EGLDisplay display;
static EGLSurface surface;

static bool create_surface(EGLConfig *config)
{
    static const EGLint wanted[][2] = {{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT},
                                       {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT},
                                       {EGL_ALPHA_SIZE, 8},
                                       {EGL_DEPTH_SIZE, 24},
                                       {EGL_STENCIL_SIZE, 8},
                                       {EGL_NONE}};
    static const EGLint size[] = {EGL_WIDTH, SCENE_WIDTH, EGL_HEIGHT, SCENE_HEIGHT, EGL_NONE};
    EGLint count = 0;
    display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    if (eglInitialize(display, NULL, NULL) && eglChooseConfig(display, *wanted, config, 1, &count) && count)
        surface = eglCreatePbufferSurface(display, *config, size);
    return surface;
}

bool surface_open(void)
{
    static EGLConfig config;
    if (!surface && !create_surface(&config))
        return false;
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT,
                                          (const EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE});
    return context && eglMakeCurrent(display, surface, surface, context);
}

void surface_close(void)
{
    eglDestroyContext(display, eglGetCurrentContext());
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}
