/* EGL with no display server. */
#include "gl/harness.h"

#define EGL_EGLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <glvnd/libeglabi.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define EGL_EXTENSION(name) ((__typeof__(&(name)))eglGetProcAddress(#name))
#define assert_egl_fails(call, error)                                                                        \
    do {                                                                                                     \
        assert_false(call);                                                                                  \
        assert_int_equal(eglGetError(), error);                                                              \
    } while (0)

static EGLDisplay display;
static EGLConfig config;
static EGLContext context;
static EGLSurface surface;

static EGLSurface create_pbuffer(int size)
{
    return eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, size, EGL_HEIGHT, size, EGL_NONE});
}

static void open_display(EGLDisplay chosen)
{
    static const EGLint wanted[] = {EGL_SURFACE_TYPE,    EGL_PBUFFER_BIT, EGL_ALPHA_SIZE, 8,
                                    EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,  EGL_NONE};
    EGLint minor = 0, count = 0;
    assert_true(eglInitialize(display = chosen, NULL, &minor) && eglBindAPI(EGL_OPENGL_API));
    assert_int_equal(minor, 5);
    assert_true(eglChooseConfig(display, wanted, &config, 1, &count) && count == 1);
    context = eglCreateContext(display, config, EGL_NO_CONTEXT, NULL);
    surface = create_pbuffer(16);
    assert_true(eglMakeCurrent(display, surface, surface, context));
    assert_firefly_answers();
}

static int setup(UNUSED void **state)
{
    open_display(eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL));
    return 0;
}

static int teardown(UNUSED void **state) { return !eglReleaseThread() || !eglTerminate(display); }

static void assert_draws(void)
{
    glColor3f(0, 1, 0);
    glRecti(-1, -1, 1, 1);
    assert_rect(0, 0, 16, 16, rgba(0, 255, 0, 255));
}

static void every_headless_display_draws(void **state)
{
    EGLDeviceEXT device;
    EGLint count = 0;
    assert_true(EGL_EXTENSION(eglQueryDevicesEXT)(1, &device, &count) && count == 1);
    assert_string_equal(EGL_EXTENSION(eglQueryDeviceStringEXT)(device, EGL_EXTENSIONS),
                        "EGL_MESA_device_software");
    EGLDisplay displays[] = {eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL),
                             eglGetDisplay(EGL_DEFAULT_DISPLAY)};
    for (size_t i = 0; i < ARRAY_COUNT(displays); i++) {
        teardown(state);
        open_display(displays[i]);
        assert_draws();
    }
}

static void context_needs_no_config_or_surface(UNUSED void **state)
{
    EGLContext bare = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
    assert_true(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, bare));
    glClear(GL_COLOR_BUFFER_BIT);
    assert_gl_error(GL_INVALID_FRAMEBUFFER_OPERATION);
    assert_true(eglMakeCurrent(display, surface, surface, bare));
    glViewport(0, 0, 16, 16);
    assert_draws();
}

static bool has_2_1(void) { return !strncmp((const char *)glGetString(GL_VERSION), "2.1", 3); }

static EGLContext create_version(int major, int minor)
{
    EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, major, EGL_CONTEXT_MINOR_VERSION, minor, EGL_NONE};
    return eglCreateContext(display, config, context, version);
}

/* Returns -1 for an error. Pbuffers are asked for, unless the attribute says otherwise. */
static int count_configs(EGLint name, EGLint value)
{
    EGLint count, wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, name, value, EGL_NONE};
    return eglChooseConfig(display, wanted, NULL, 0, &count) ? count : -1;
}

static void desktop_versions_go_as_far_as_the_drivers(UNUSED void **state)
{
    assert_egl_fails(create_version(2, 2), EGL_BAD_MATCH);
    assert_egl_fails(create_version(3, 0), EGL_BAD_MATCH);
    for (int minor = 0; minor <= 1; minor++) {
        if (has_2_1()) {
            assert_true(eglMakeCurrent(display, surface, surface, create_version(2, minor)));
            assert_draws();
        } else {
            assert_egl_fails(create_version(2, minor), EGL_BAD_MATCH);
        }
    }
}

static void es_2_comes_with_opengl_2_1(UNUSED void **state)
{
    bool offered = has_2_1();
    assert_int_equal(count_configs(EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT) > 0, offered);
    assert_int_equal(count_configs(EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT), 0);
    assert_true(count_configs(EGL_RENDERABLE_TYPE, EGL_OPENGL_ES_BIT) > 0);
    assert_string_equal(eglQueryString(display, EGL_CLIENT_APIS), offered ? "OpenGL OpenGL_ES" : "OpenGL");
    assert_int_equal(eglBindAPI(EGL_OPENGL_ES_API), offered);
    eglReleaseThread(); /* which binds OpenGL ES in any case */
    assert_egl_fails(eglCreateContext(display, config, NULL, NULL), EGL_BAD_CONFIG);
    assert_egl_fails(create_version(3, 0), EGL_BAD_CONFIG);
    assert_egl_fails(create_version(2, 1), EGL_BAD_MATCH);
    if (!offered) {
        assert_egl_fails(create_version(2, 0), EGL_BAD_CONFIG);
        return;
    }
    EGLint profile[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_CONTEXT_OPENGL_PROFILE_MASK, 1, EGL_NONE};
    assert_egl_fails(eglCreateContext(display, config, NULL, profile), EGL_BAD_ATTRIBUTE);
    EGLContext es = create_version(2, 0);
    EGLint type = 0, version = 0;
    assert_true(eglQueryContext(display, es, EGL_CONTEXT_CLIENT_TYPE, &type) && type == EGL_OPENGL_ES_API);
    assert_true(eglQueryContext(display, es, EGL_CONTEXT_CLIENT_VERSION, &version) && version == 2);
    assert_true(eglMakeCurrent(display, surface, surface, es));
    assert_firefly_answers();
    assert_memory_equal(glGetString(GL_VERSION), "OpenGL ES 2.0", strlen("OpenGL ES 2.0"));
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    assert_pixel(3, 3, rgba(0, 0, 255, 255));
}

static void choosing_checks_ranges_and_ignores_visuals(UNUSED void **state)
{
    static const EGLint bad[][2] = {
        {EGL_RED_SIZE, -2},         {EGL_SAMPLE_BUFFERS, 2},     {EGL_NATIVE_RENDERABLE, 2},
        {EGL_CONFIG_CAVEAT, 0},     {EGL_COLOR_BUFFER_TYPE, 0},  {EGL_TRANSPARENT_TYPE, 0},
        {EGL_LEVEL, EGL_DONT_CARE}, {EGL_SURFACE_TYPE, 1 << 20}, {EGL_RENDERABLE_TYPE, 1 << 20},
    };
    for (size_t i = 0; i < ARRAY_COUNT(bad); i++)
        assert_egl_fails(count_configs(bad[i][0], bad[i][1]) >= 0, EGL_BAD_ATTRIBUTE);
    int all = count_configs(EGL_RED_SIZE, EGL_DONT_CARE);
    assert_true(all > 0);
    assert_int_equal(count_configs(EGL_NATIVE_VISUAL_TYPE, 4), all);
    assert_int_equal(count_configs(EGL_CONFIG_CAVEAT, EGL_SLOW_CONFIG), 0);
}

static void pbuffer_has_one_colour_buffer(UNUSED void **state)
{
    EGLint render_buffer = 0;
    assert_true(eglQueryContext(display, context, EGL_RENDER_BUFFER, &render_buffer));
    assert_int_equal(render_buffer, EGL_BACK_BUFFER);
    GLint double_buffered, draw_buffer;
    glGetIntegerv(GL_DOUBLEBUFFER, &double_buffered);
    glGetIntegerv(GL_DRAW_BUFFER, &draw_buffer);
    assert_true(!double_buffered && draw_buffer == GL_BACK); /* which a window would need next */
    for (int i = 0; i < 4; i++) {
        glDrawBuffer(i % 2 ? GL_FRONT : GL_BACK);
        glColor3ub(i + 1, 0, 0);
        glRecti(-1, -1, 1, 1);
        assert_true(eglSwapBuffers(display, surface));
        glReadBuffer(i / 2 ? GL_FRONT : GL_BACK);
        assert_pixel(3, 3, rgba(i + 1, 0, 0, 255));
    }
    assert_gl_error(GL_NO_ERROR);
}

static void default_display_survives_any_egl_platform(void **state)
{
    static const char *const names[] = {"wayland", "drm", "gbm", "android", "surfaceless", "device"};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
        teardown(state);
        setenv("EGL_PLATFORM", names[i], 1);
        open_display(eglGetDisplay(EGL_DEFAULT_DISPLAY));
        assert_draws();
    }
    unsetenv("EGL_PLATFORM");
    assert_egl_fails(eglGetPlatformDisplay(EGL_PLATFORM_WAYLAND_KHR, NULL, NULL), EGL_BAD_PARAMETER);
}

static struct message {
    int count;
    EGLenum error;
    const char *command;
    EGLint type;
    EGLLabelKHR thread, object;
} heard;

static void hear(EGLenum error, const char *command, EGLint type, EGLLabelKHR thread, EGLLabelKHR object,
                 const char *text)
{
    heard = (struct message){heard.count + (text && *text), error, command, type, thread, object};
}

static void assert_heard(const char *command, EGLint error, EGLint type, const char *label)
{
    assert_int_equal(eglGetError(), error);
    assert_true(heard.count == 1 && heard.error == (EGLenum)error && heard.type == type);
    assert_string_equal(heard.command, command);
    assert_string_equal(heard.thread, "thread");
    assert_string_equal(heard.object ?: "none", label);
    heard.count = 0;
}

static void debug_callback_hears_each_error_with_its_labels(UNUSED void **state)
{
    PFNEGLLABELOBJECTKHRPROC label = EGL_EXTENSION(eglLabelObjectKHR);
    PFNEGLDEBUGMESSAGECONTROLKHRPROC control = EGL_EXTENSION(eglDebugMessageControlKHR);
    assert_int_equal(control(hear, (EGLAttrib[]){EGL_NONE}), EGL_SUCCESS);
    EGLSync sync = eglCreateSync(display, EGL_SYNC_FENCE, NULL);
    assert_int_equal(label(NULL, EGL_OBJECT_THREAD_KHR, NULL, "thread"), EGL_SUCCESS);
    assert_int_equal(label(display, EGL_OBJECT_DISPLAY_KHR, display, "display"), EGL_SUCCESS);
    assert_int_equal(label(display, EGL_OBJECT_CONTEXT_KHR, context, "context"), EGL_SUCCESS);
    assert_int_equal(label(display, EGL_OBJECT_SURFACE_KHR, surface, "surface"), EGL_SUCCESS);
    assert_int_equal(label(display, EGL_OBJECT_SYNC_KHR, sync, "sync"), EGL_SUCCESS);
    assert_true(eglSwapBuffers(display, surface) && !heard.count);

    EGLint value;
    create_pbuffer(-1);
    assert_heard("eglCreatePbufferSurface", EGL_BAD_PARAMETER, EGL_DEBUG_MSG_ERROR_KHR, "display");
    eglQuerySurface(display, surface, 0, &value);
    assert_heard("eglQuerySurface", EGL_BAD_ATTRIBUTE, EGL_DEBUG_MSG_ERROR_KHR, "surface");
    eglMakeCurrent(display, &value, &value, context);
    assert_heard("eglMakeCurrent", EGL_BAD_SURFACE, EGL_DEBUG_MSG_ERROR_KHR, "context");
    EGL_EXTENSION(eglGetSyncAttribKHR)(display, sync, 0, &value);
    assert_heard("eglGetSyncAttribKHR", EGL_BAD_ATTRIBUTE, EGL_DEBUG_MSG_ERROR_KHR, "sync");
    eglDestroyContext(display, &value);
    assert_heard("eglDestroyContext", EGL_BAD_CONTEXT, EGL_DEBUG_MSG_ERROR_KHR, "none");

    control(hear, (EGLAttrib[]){EGL_DEBUG_MSG_ERROR_KHR, EGL_FALSE, EGL_NONE});
    create_pbuffer(-1);
    create_pbuffer(1 << 20);
    assert_heard("eglCreatePbufferSurface", EGL_BAD_ALLOC, EGL_DEBUG_MSG_CRITICAL_KHR, "display");
    control(NULL, NULL);
    create_pbuffer(1 << 20);
    assert_int_equal(heard.count, 0);
    assert_int_equal(label(display, EGL_OBJECT_SURFACE_KHR, context, "wrong"), EGL_BAD_PARAMETER);
}

/* Before version 1.4, libglvnd has no stub of its own for this. The handshake is made in a child, since it
 * cuts the driver off from the real libglvnd. */
static void display_query_has_a_stub(UNUSED void **state)
{
    EGLAttrib device = 0;
    assert_true(EGL_EXTENSION(eglQueryDisplayAttribEXT)(display, EGL_DEVICE_EXT, &device) && device);
    pid_t child = fork();
    if (!child) {
        __EGLapiImports imports = {0};
        __PFNEGLMAINPROC handshake = (__PFNEGLMAINPROC)dlsym(RTLD_DEFAULT, __EGL_MAIN_PROTO_NAME);
        _exit(!handshake(EGL_VENDOR_ABI_VERSION, &(__EGLapiExports){0}, NULL, &imports) ||
              !imports.getDispatchAddress("eglQueryDisplayAttribEXT"));
    }
    int status;
    assert_true(waitpid(child, &status, 0) == child && status == 0);
}

static void bad_handles_are_errors(UNUSED void **state)
{
    EGLint value;
    assert_egl_fails(eglMakeCurrent(display, context, context, context), EGL_BAD_SURFACE);
    assert_egl_fails(eglMakeCurrent(display, surface, surface, &value), EGL_BAD_CONTEXT);
    assert_egl_fails(eglGetConfigAttrib(display, &value, EGL_RED_SIZE, &value), EGL_BAD_CONFIG);
    assert_egl_fails(eglSwapBuffers(display, create_pbuffer(1)), EGL_BAD_SURFACE);
    assert_egl_fails(create_pbuffer(-1), EGL_BAD_PARAMETER);
    assert_egl_fails(create_pbuffer(1 << 20), EGL_BAD_ALLOC);
    assert_draws();
}

static void what_is_current_outlives_termination(UNUSED void **state)
{
    assert_true(eglTerminate(display));
    assert_draws();
    assert_egl_fails(create_pbuffer(1), EGL_NOT_INITIALIZED);
    EGLContext old_context = context;
    EGLSurface old_surface = surface;
    open_display(display);
    assert_true(context != old_context && surface != old_surface);
    assert_pixel(0, 0, 0);
}

static void fences_signal(UNUSED void **state)
{
    glRecti(-1, -1, 1, 1);
    EGLSync fence = eglCreateSync(display, EGL_SYNC_FENCE, NULL);
    EGLAttrib status = 0;
    assert_int_equal(eglClientWaitSync(display, fence, 0, 20000000000ULL), EGL_CONDITION_SATISFIED);
    assert_true(eglGetSyncAttrib(display, fence, EGL_SYNC_STATUS, &status) && status == EGL_SIGNALED);
    assert_true(EGL_EXTENSION(eglDestroySyncKHR)(display, fence));
    assert_egl_fails(eglWaitSync(display, fence, 0), EGL_BAD_PARAMETER);
}

static void *draw_on_own_pbuffer(void *color)
{
    eglBindAPI(EGL_OPENGL_API);
    EGLContext own = eglCreateContext(display, config, context, NULL);
    if (eglMakeCurrent(display, surface, surface, own) || eglGetError() != EGL_BAD_ACCESS)
        return NULL;
    EGLSurface pbuffer = create_pbuffer(16);
    eglMakeCurrent(display, pbuffer, pbuffer, own);
    glColor4ubv(color);
    for (int frame = 0; frame < 20; frame++) {
        glClear(GL_COLOR_BUFFER_BIT);
        glRecti(-1, -1, 1, 1);
        if (read_pixel(3, 3) != *(uint32_t *)color)
            return NULL;
    }
    return color;
}

static void threads_draw_at_once(UNUSED void **state)
{
    pthread_t threads[8];
    uint32_t colors[ARRAY_COUNT(threads)];
    for (size_t i = 0; i < ARRAY_COUNT(threads); i++) {
        colors[i] = random_bits();
        assert_int_equal(pthread_create(&threads[i], NULL, draw_on_own_pbuffer, &colors[i]), 0);
    }
    for (size_t i = 0; i < ARRAY_COUNT(threads); i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

#define EGL_TEST(function) cmocka_unit_test_setup_teardown(function, setup, teardown)

int main(void)
{
    unsetenv("DISPLAY");
    const struct CMUnitTest tests[] = {
        EGL_TEST(every_headless_display_draws),
        EGL_TEST(context_needs_no_config_or_surface),
        EGL_TEST(desktop_versions_go_as_far_as_the_drivers),
        EGL_TEST(es_2_comes_with_opengl_2_1),
        EGL_TEST(choosing_checks_ranges_and_ignores_visuals),
        EGL_TEST(pbuffer_has_one_colour_buffer),
        EGL_TEST(default_display_survives_any_egl_platform),
        EGL_TEST(debug_callback_hears_each_error_with_its_labels),
        EGL_TEST(display_query_has_a_stub),
        EGL_TEST(bad_handles_are_errors),
        EGL_TEST(what_is_current_outlives_termination),
        EGL_TEST(fences_signal),
        EGL_TEST(threads_draw_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
