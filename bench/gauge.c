/* A libglvnd GLX vendor that stands between an unmodified program and a real vendor, so that every driver is
 * measured by the same code and offers the same features. runner/programs.py sets its variables:
 *
 *   GAUGE_DRIVER       the real vendor's library
 *   GAUGE_VERSION      GL_VERSION, which must be below 2
 *   GAUGE_EXTENSIONS   GL_EXTENSIONS
 *   GAUGE_UNIT         "frames" or "seconds", the unit of the next two
 *   GAUGE_WARM_UP      how long to let the program run first
 *   GAUGE_LENGTH       how long to measure, before printing the figures and ending the program
 *   GAUGE_NO_DRAWING   if set, nothing is drawn or presented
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
    "(Multi)?Draw(Arrays|Elements|RangeElements|Pixels)|Eval(Mesh|Coord|Point).*|Rect.v?|"
    "(Vertex|Color|Normal|TexCoord|MultiTexCoord)[1-4].*)(ARB|EXT)?$";

static struct {
    void *(*find)(const GLubyte *name);
    __typeof__(&glGetString) get_string;
    __typeof__(&glGetIntegerv) get_integers;
    __typeof__(&glFinish) finish;
    __typeof__(&glXSwapBuffers) swap;
    PFNGLXCREATECONTEXTATTRIBSARBPROC create_context;
} driver;

static struct {
    const char *version, *extensions;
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
    /* Name 0 gets the GL_INVALID_ENUM that a driver with no GLSL gives. */
    const GLubyte *answer = driver.get_string(name == GL_SHADING_LANGUAGE_VERSION ? 0 : name);
    if (answer && (name == GL_VERSION || name == GL_EXTENSIONS))
        return (const GLubyte *)(name == GL_VERSION ? plan.version : plan.extensions);
    return answer;
}

static void capped_get_integers(GLenum name, GLint *values)
{
    bool too_new = name == GL_MAJOR_VERSION || name == GL_MINOR_VERSION || name == GL_NUM_EXTENSIONS;
    driver.get_integers(too_new ? 0 : name, values);
}

static GLXContext capped_create_context(Display *display, GLXFBConfig config, GLXContext share, Bool direct,
                                        const int *attributes)
{
    int major = 1, profile = 0;
    for (const int *pair = attributes; pair && pair[0] != None; pair += 2) {
        major = pair[0] == GLX_CONTEXT_MAJOR_VERSION_ARB ? pair[1] : major;
        profile = pair[0] == GLX_CONTEXT_PROFILE_MASK_ARB ? pair[1] : profile;
    }
    bool allowed = major == 1 && !(profile & GLX_CONTEXT_ES_PROFILE_BIT_EXT);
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
    _exit(EXIT_SUCCESS);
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

EXPORTED Bool __glx_Main(uint32_t version, const __GLXapiExports *exports, __GLXvendorInfo *vendor,
                         __GLXapiImports *imports)
{
    plan.version = required("GAUGE_VERSION");
    plan.extensions = required("GAUGE_EXTENSIONS");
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
