/* A libglvnd GLX vendor that stands between an unmodified program and a real vendor, so that every driver is
 * measured by the same code and offers the same features. runner/programs.py sets its variables:
 *
 *   GAUGE_DRIVER       the real vendor's library
 *   GAUGE_GL           three lines: GL_VERSION, GL_SHADING_LANGUAGE_VERSION (or nothing) and GL_EXTENSIONS
 *   GAUGE_ES           the same for OpenGL ES, which is refused if this is not set
 *   GAUGE_UNIT         "frames" or "seconds", the unit of the next two
 *   GAUGE_WARM_UP      how long to let the program run first
 *   GAUGE_LENGTH       how long to measure, before printing the figures and ending the program
 *   GAUGE_NO_DRAWING   if set, nothing is drawn or presented
 *   GAUGE_EXIT_HANDLERS  if set, those run at the end, so that the driver can print its reports
 */
#include "util/clock.h"
#include "util/macros.h"

#include <GL/glx.h>
#include <dlfcn.h>
#include <err.h>
#include <glvnd/libglxabi.h>
#include <regex.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static const char drawing_commands[] =
    "^gl(Begin|End|Clear|Accum|Bitmap|CallLists?|ArrayElement|CopyPixels|"
    "(Multi)?Draw(Arrays|Elements|RangeElements|Pixels)(Instanced)?(BaseVertex)?|BlitFramebuffer|"
    "Eval(Mesh|Coord|Point).*|Rect.v?|"
    "(Vertex|Color|Normal|TexCoord|MultiTexCoord)[1-4].*)(ARB|EXT)?$";

static struct {
    void *(*find)(const GLubyte *name);
    __typeof__(&glGetString) get_string;
    __typeof__(&glGetIntegerv) get_integers;
    __typeof__(&glFinish) finish;
    __typeof__(&glXSwapBuffers) swap;
    PFNGLXCREATECONTEXTATTRIBSARBPROC create_context;
} driver;

/* What a context of one API says of itself. */
struct identity {
    const char *version, *language, *extensions; /* NULL if there is none */
    int major, minor;
};

static struct {
    struct identity gl, es;
    bool in_frames, drawing;
    double warm_up, length;
    regex_t dropped;
} plan;

/* A run of frames: first the warm-up, then the measurement. */
static struct stretch {
    int64_t start, last_swap, worst_frame;
    clock_t cpu_start;
    long frames;
    bool measured;
} stretch;

static const GLubyte *capped_get_string(GLenum name)
{
    const char *version = (const char *)driver.get_string(GL_VERSION);
    if (!version)
        return NULL;
    const struct identity *identity = strstr(version, "OpenGL ES") == version ? &plan.es : &plan.gl;
    switch (name) {
    case GL_VERSION: return (const GLubyte *)identity->version;
    case GL_EXTENSIONS: return (const GLubyte *)identity->extensions;
    /* Name 0 gets the GL_INVALID_ENUM that a driver with no GLSL gives. */
    case GL_SHADING_LANGUAGE_VERSION: return (const GLubyte *)identity->language ?: driver.get_string(0);
    default: return driver.get_string(name);
    }
}

static void capped_get_integers(GLenum name, GLint *values)
{
    bool too_new = name == GL_MAJOR_VERSION || name == GL_MINOR_VERSION || name == GL_NUM_EXTENSIONS;
    driver.get_integers(too_new ? 0 : name, values);
}

static GLXContext capped_create_context(Display *display, GLXFBConfig config, GLXContext share, Bool direct,
                                        const int *attributes)
{
    int major = 1, minor = 0, profile = 0;
    for (const int *pair = attributes; pair && pair[0] != None; pair += 2) {
        major = pair[0] == GLX_CONTEXT_MAJOR_VERSION_ARB ? pair[1] : major;
        minor = pair[0] == GLX_CONTEXT_MINOR_VERSION_ARB ? pair[1] : minor;
        profile = pair[0] == GLX_CONTEXT_PROFILE_MASK_ARB ? pair[1] : profile;
    }
    bool es = profile & GLX_CONTEXT_ES_PROFILE_BIT_EXT;
    const struct identity *shown = es ? &plan.es : &plan.gl;
    /* A later OpenGL can stand in for an earlier one, but ES 2 cannot for ES 1. */
    bool allowed = major == shown->major ? minor <= shown->minor : !es && major < shown->major;
    return allowed ? driver.create_context(display, config, share, direct, attributes) : NULL;
}

static void start_stretch(bool measured)
{
    int64_t now = clock_now();
    stretch = (struct stretch){.start = now, .last_swap = now, .cpu_start = clock(), .measured = measured};
}

static double stretch_seconds(void) { return (double)(clock_now() - stretch.start) / NANOSECONDS_PER_SECOND; }

static _Noreturn void report(void)
{
    double cpu_seconds = (double)(clock() - stretch.cpu_start) / CLOCKS_PER_SEC;
    /* Exponent form with no point, because the program may have chosen a locale with decimal commas. */
    dprintf(STDOUT_FILENO, "\ngauge\t%.0fe-6\t%.0fe-6\t%llde-6\t%s\n",
            1e6 * stretch.frames / stretch_seconds(), 1e9 * cpu_seconds / stretch.frames,
            (long long)stretch.worst_frame, driver.get_string(GL_RENDERER));
    /* Not every program's handlers expect to run in the middle of a swap. */
    (getenv("GAUGE_EXIT_HANDLERS") ? exit : _exit)(EXIT_SUCCESS);
}

static void timed_swap(Display *display, GLXDrawable drawable)
{
    if (plan.drawing)
        driver.swap(display, drawable);
    if (!stretch.start)
        start_stretch(false);
    int64_t now = clock_now();
    stretch.worst_frame = MAX(stretch.worst_frame, now - stretch.last_swap);
    stretch.last_swap = now;
    stretch.frames++;
    if ((plan.in_frames ? stretch.frames : stretch_seconds()) <
        (stretch.measured ? plan.length : plan.warm_up))
        return;
    /* Queued work belongs to the stretch that asked for it. */
    driver.finish();
    if (stretch.measured)
        report();
    start_stretch(true);
}

static void do_nothing(void) {}

static void *find_command(const GLubyte *name)
{
    static const struct {
        const char *name;
        void *function;
    } hooks[] = {{"glGetString", capped_get_string},
                 {"glGetIntegerv", capped_get_integers},
                 {"glXCreateContextAttribsARB", capped_create_context},
                 {"glXSwapBuffers", timed_swap}};
    for (size_t i = 0; i < ARRAY_COUNT(hooks); i++)
        if (strcmp(hooks[i].name, (const char *)name) == 0)
            return hooks[i].function;
    if (!plan.drawing && regexec(&plan.dropped, (const char *)name, 0, NULL, 0) == 0)
        return do_nothing;
    return driver.find(name);
}

/* Failure ends the program: libglvnd would go on to another vendor, unmeasured. */
static const char *required(const char *variable)
{
    const char *value = getenv(variable);
    if (!value)
        errx(EXIT_FAILURE, "gauge: %s is not set", variable);
    return value;
}

static struct identity read_identity(const char *variable)
{
    char *lines = strdup(required(variable));
    const char *version = strsep(&lines, "\n"), *language = strsep(&lines, "\n");
    const char *number = lines ? strpbrk(version, "123456789") : NULL;
    if (!number || number[1] != '.')
        errx(EXIT_FAILURE, "gauge: %s must have three lines, with a version in the first", variable);
    return (struct identity){version, *language ? language : NULL, lines, number[0] - '0', number[2] - '0'};
}

EXPORTED Bool __glx_Main(uint32_t version, const __GLXapiExports *exports, __GLXvendorInfo *vendor,
                         __GLXapiImports *imports)
{
    plan.gl = read_identity("GAUGE_GL");
    if (getenv("GAUGE_ES"))
        plan.es = read_identity("GAUGE_ES");
    plan.in_frames = strcmp(required("GAUGE_UNIT"), "frames") == 0;
    plan.warm_up = strtod(required("GAUGE_WARM_UP"), NULL);
    plan.length = strtod(required("GAUGE_LENGTH"), NULL);
    plan.drawing = !getenv("GAUGE_NO_DRAWING");
    if (regcomp(&plan.dropped, drawing_commands, REG_EXTENDED | REG_NOSUB))
        errx(EXIT_FAILURE, "gauge: out of memory");

    void *library = dlopen(required("GAUGE_DRIVER"), RTLD_LAZY);
    __PFNGLXMAINPROC start = library ? dlsym(library, __GLX_MAIN_PROTO_NAME) : NULL;
    if (!start)
        errx(EXIT_FAILURE, "gauge: %s", dlerror());
    if (!start(version, exports, vendor, imports))
        errx(EXIT_FAILURE, "gauge: the driver refuses this libglvnd");
    driver.find = imports->getProcAddress;
    driver.get_string = driver.find((const GLubyte *)"glGetString");
    driver.get_integers = driver.find((const GLubyte *)"glGetIntegerv");
    driver.finish = driver.find((const GLubyte *)"glFinish");
    driver.swap = driver.find((const GLubyte *)"glXSwapBuffers");
    driver.create_context = driver.find((const GLubyte *)"glXCreateContextAttribsARB");
    imports->getProcAddress = find_command;
    /* A vendor that patched libglvnd's entry points would bypass the hooks. */
    imports->isPatchSupported = NULL;
    return True;
}

/* Screen savers seed themselves from the clock, and would show each driver another scene. */
EXPORTED void srandom(UNUSED unsigned seed) {}
EXPORTED void srand(UNUSED unsigned seed) {}
