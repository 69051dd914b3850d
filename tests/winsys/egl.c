/* EGL with no display server. */
#include "gl/harness.h"

#define EGL_EGLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <pthread.h>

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

static void other_apis_and_versions_are_refused(UNUSED void **state)
{
    EGLint count = -1;
    assert_egl_fails(
        eglCreateContext(display, config, NULL, ((EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE})),
        EGL_BAD_MATCH);
    assert_egl_fails(eglBindAPI(EGL_OPENGL_ES_API), EGL_BAD_PARAMETER);
    assert_true(eglChooseConfig(
        display, (EGLint[]){EGL_SURFACE_TYPE, 0, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_NONE}, NULL, 0,
        &count));
    assert_int_equal(count, 0);

    EGLint es1[] = {EGL_SURFACE_TYPE, 0, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES_BIT, EGL_NONE};
    assert_true(eglChooseConfig(display, es1, &config, 1, &count) && count == 1);
    eglReleaseThread(); /* which binds OpenGL ES again */
    assert_egl_fails(eglCreateContext(display, config, NULL, NULL), EGL_BAD_CONFIG);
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
        EGL_TEST(other_apis_and_versions_are_refused),
        EGL_TEST(bad_handles_are_errors),
        EGL_TEST(what_is_current_outlives_termination),
        EGL_TEST(fences_signal),
        EGL_TEST(threads_draw_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
