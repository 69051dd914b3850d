/* The libraries are loaded by name, because a machine may have only some of them. */
#include "cli/probe.h"

#include "loader/load.h"
#include "util/macros.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef FIREFLY_X11
#include <GL/glx.h>
#endif
#ifdef FIREFLY_OSMESA
#include <GL/osmesa.h>
#endif

#define CALL(name) ((__typeof__(&(name)))dlsym(library, #name))

struct answer {
    const char *problem;
    char renderer[128], version[128];
};

static void ask(void *get_string_address, struct answer *answer)
{
    __typeof__(&glGetString) get_string = get_string_address;
    snprintf(answer->renderer, sizeof answer->renderer, "%s", (const char *)get_string(GL_RENDERER) ?: "");
    snprintf(answer->version, sizeof answer->version, "%s", (const char *)get_string(GL_VERSION) ?: "");
}

#ifdef FIREFLY_X11
static const char *ask_on_display(void *library, Display *display, struct answer *answer)
{
    if (!CALL(glXQueryExtension)(display, NULL, NULL))
        return "the X server has no GLX extension, which SDL and GLFW insist on; they can use EGL";
    int attributes[] = {GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None}, count;
    int size[] = {GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None};
    GLXFBConfig *configs =
        CALL(glXChooseFBConfig)(display, CALL(XDefaultScreen)(display), attributes, &count);
    if (!configs)
        return "the X screen has no TrueColor or DirectColor visual of 15 bits or more";
    GLXContext context = CALL(glXCreateNewContext)(display, configs[0], GLX_RGBA_TYPE, NULL, True);
    GLXPbuffer pbuffer = CALL(glXCreatePbuffer)(display, configs[0], size);
    CALL(XFree)(configs);
    if (!context || !CALL(glXMakeCurrent)(display, pbuffer, context))
        return "no context could be made";
    ask((void *)CALL(glXGetProcAddressARB)((const GLubyte *)"glGetString"), answer);
    CALL(glXMakeCurrent)(display, None, NULL);
    return NULL;
}

static void probe_glx(void *library, struct answer *answer)
{
    Display *display = CALL(XOpenDisplay)(NULL);
    if (display) {
        answer->problem = ask_on_display(library, display, answer);
        CALL(XCloseDisplay)(display);
    } else {
        answer->problem =
            getenv("DISPLAY") ? "the X server that DISPLAY names does not answer" : "DISPLAY is not set";
    }
}
#else
#define probe_glx NULL
#endif

static void probe_egl(void *library, struct answer *answer)
{
    EGLDisplay display = CALL(eglGetPlatformDisplay)(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    if (!display || !CALL(eglInitialize)(display, NULL, NULL)) {
        answer->problem = "libEGL found no driver; check the path in firefly.json, which must be absolute "
                          "before libglvnd 1.5";
        return;
    }
    CALL(eglBindAPI)(EGL_OPENGL_API);
    EGLContext context = CALL(eglCreateContext)(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
    if (context && CALL(eglMakeCurrent)(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        ask((void *)CALL(eglGetProcAddress)("glGetString"), answer);
    else
        answer->problem = "no context could be made";
    CALL(eglReleaseThread)();
    CALL(eglTerminate)(display);
}

#ifdef FIREFLY_OSMESA
static void probe_osmesa(void *library, struct answer *answer)
{
    GLuint pixel;
    OSMesaContext context = CALL(OSMesaCreateContext)(OSMESA_RGBA, NULL);
    if (context && CALL(OSMesaMakeCurrent)(context, &pixel, GL_UNSIGNED_BYTE, 1, 1))
        ask((void *)CALL(OSMesaGetProcAddress)("glGetString"), answer);
    else
        answer->problem = "no context could be made";
    CALL(OSMesaDestroyContext)(context);
}
#else
#define probe_osmesa NULL
#endif

static const struct door {
    const char *name, *library;
    void (*probe)(void *library, struct answer *answer); /* NULL if this build lacks the door */
    const char *why_another;
} doors[] = {
    {"GLX", "libGLX.so.0", probe_glx, "the driver did not load"},
    {"EGL", "libEGL.so.1", probe_egl, "this libEGL is not libglvnd's, or the driver did not load"},
    {"OSMesa", "libOSMesa.so.8", probe_osmesa,
     "another libOSMesa.so.8 was found first, as in a conda environment with mesalib"},
};

bool probe_front_doors(void)
{
    bool firefly_answered = false, another_answered = false;
    for (const struct door *door = doors; door < doors + ARRAY_COUNT(doors); door++) {
        struct answer answer = {0};
        void *library = door->probe ? dlopen(door->library, RTLD_LAZY) : NULL;
        if (library)
            door->probe(library, &answer);
        else
            answer.problem = door->probe ? dlerror() : "not in this build";
        bool is_firefly = !strncmp(answer.renderer, "Firefly", strlen("Firefly"));
        printf("%-16s ", door->name);
        if (answer.problem)
            printf("unavailable: %s\n", answer.problem);
        else if (is_firefly)
            printf("%s, OpenGL %s\n", answer.renderer, answer.version);
        else
            printf("ANOTHER DRIVER, %s: %s\n", answer.renderer,
                   loader_is_disabled() ? "FIREFLY_DISABLE is set" : door->why_another);
        firefly_answered |= is_firefly;
        another_answered |= !answer.problem && !is_firefly;
    }
#ifdef FIREFLY_KMS
    printf("%-16s built in, and not tried, because it would take over the screen\n", "KMS");
#else
    printf("%-16s unavailable: not in this build\n", "KMS");
#endif
    return firefly_answered && !another_answered;
}
