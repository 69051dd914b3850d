/* Prints the renderer that EGL gives it. An argument is the major version of OpenGL to ask for. */
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef OWN_SANITIZER_OPTIONS
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void) { return "detect_leaks=1"; }
#endif

int main(int argc, char **argv)
{
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, argc > 1 ? atoi(argv[1]) : 1, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return EXIT_FAILURE;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return EXIT_FAILURE;
    puts((const char *)glGetString(GL_RENDERER));
    eglReleaseThread();
    eglTerminate(display);
    return EXIT_SUCCESS;
}
