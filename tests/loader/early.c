/* A library that uses EGL in its constructor, which runs before that of a preloaded one. */
#define EGL_NO_X11
#include <EGL/egl.h>

__attribute__((constructor)) static void use_egl(void) { eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS); }
