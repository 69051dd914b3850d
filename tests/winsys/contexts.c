/* GLX's configs, contexts and drawables. */
#include "winsys/window.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <X11/Xproto.h>
#include <pthread.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xcb/xcbext.h>

#include <GL/glxproto.h>

static const uint32_t red = 0xff0000ff, green = 0xff00ff00;

static int attribute(GLXFBConfig config, int name)
{
    int value = -1;
    assert_int_equal(glXGetFBConfigAttrib(display, config, name, &value), Success);
    return value;
}

static GLXFBConfig best_config(const int *attributes)
{
    GLXFBConfig *configs = glXChooseFBConfig(display, 0, attributes, &(int){0});
    GLXFBConfig best = configs ? configs[0] : NULL;
    XFree(configs);
    return best;
}

static GLXFBConfig usual_config(void)
{
    return best_config((int[]){GLX_DOUBLEBUFFER, True, GLX_DEPTH_SIZE, 1, None});
}

static GLXContext create_context(GLXContext share)
{
    return glXCreateNewContext(display, usual_config(), GLX_RGBA_TYPE, share, True);
}

static GLXPbuffer create_pbuffer(int size)
{
    return glXCreatePbuffer(display, usual_config(),
                            (int[]){GLX_PBUFFER_WIDTH, size, GLX_PBUFFER_HEIGHT, size, None});
}

static void configs_are_chosen_by_the_rules(UNUSED void **state)
{
    GLXFBConfig plain = best_config((int[]){None});
    assert_int_equal(attribute(plain, GLX_DOUBLEBUFFER) + attribute(plain, GLX_DEPTH_SIZE), 0);
    assert_int_equal(attribute(plain, GLX_CONFIG_CAVEAT), GLX_NONE);
    assert_int_equal(attribute(best_config((int[]){GLX_SAMPLES, 1, None}), GLX_SAMPLES), 2);
    assert_int_equal(attribute(best_config((int[]){GLX_ACCUM_RED_SIZE, 1, None}), GLX_ACCUM_BLUE_SIZE), 16);
    assert_non_null(best_config((int[]){GLX_X_VISUAL_TYPE, GLX_DIRECT_COLOR, GLX_STENCIL_SIZE, 8, None}));
    assert_ptr_equal(
        best_config((int[]){GLX_STEREO, True, GLX_FBCONFIG_ID, attribute(plain, GLX_FBCONFIG_ID), None}),
        plain);
    assert_null(best_config((int[]){GLX_SAMPLES, 8, None}));
    assert_null(best_config((int[]){GLX_STEREO, True, None}));
    assert_null(glXChooseVisual(display, 0, (int[]){GLX_BUFFER_SIZE, 8, None}));
    assert_null(strstr(glXQueryExtensionsString(display, 0), "GLX_SGIX_fbconfig"));
    assert_true(glXIsDirect(display, context));
}

static void requests_that_mesa_meets_are_met(UNUSED void **state)
{
    GLXFBConfig depth_alone =
        best_config((int[]){GLX_DOUBLEBUFFER, True, GLX_ALPHA_SIZE, 1, GLX_DEPTH_SIZE, 32, None});
    assert_int_equal(attribute(depth_alone, GLX_DEPTH_SIZE), 24);
    assert_int_equal(attribute(depth_alone, GLX_STENCIL_SIZE), 0);
    assert_null(best_config((int[]){GLX_DEPTH_SIZE, 33, None}));
    assert_non_null(
        best_config((int[]){GLX_Y_INVERTED_EXT, GLX_DONT_CARE, GLX_FLOAT_COMPONENTS_NV, False, None}));
    assert_null(best_config((int[]){GLX_FLOAT_COMPONENTS_NV, True, None}));
    XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, 0x7777, 1, GLX_DOUBLEBUFFER, None});
    assert_non_null(visual);
    XFree(visual);
}

static void configs_are_srgb_capable_with_opengl_2_1(UNUSED void **state)
{
    const int name = GLX_FRAMEBUFFER_SRGB_CAPABLE_ARB;
    bool offered = glGetString(GL_VERSION)[0] == '2';
    assert_int_equal(strstr(glXQueryExtensionsString(display, 0), "GLX_ARB_framebuffer_sRGB") != NULL,
                     offered);
    assert_int_equal(attribute(best_config((int[]){None}), name), offered);
    assert_int_equal(best_config((int[]){name, True, None}) != NULL, offered);
    assert_non_null(best_config((int[]){name, False, None}));
    assert_non_null(best_config((int[]){name, GLX_DONT_CARE, None}));
    XVisualInfo *visual = glXChooseVisual(display, 0, (int[]){GLX_RGBA, name, True, None});
    assert_int_equal(visual != NULL, offered);
    XFree(visual);
}

static const int buffer_names[] = {GLX_DOUBLEBUFFER, GLX_SAMPLE_BUFFERS, GLX_SAMPLES,       GLX_ALPHA_SIZE,
                                   GLX_DEPTH_SIZE,   GLX_STENCIL_SIZE,   GLX_ACCUM_RED_SIZE};
enum { BUFFER_NAME_COUNT = ARRAY_COUNT(buffer_names) };

static int visual_attribute(XVisualInfo *visual, int name)
{
    int value = -1;
    assert_int_equal(glXGetConfig(display, visual, name, &value), Success);
    return value;
}

static void assert_visual_has(XVisualInfo *visual, int name, int wanted)
{
    int value = visual_attribute(visual, name);
    if (name == GLX_DOUBLEBUFFER || name == GLX_SAMPLE_BUFFERS)
        assert_int_equal(value, wanted);
    else
        assert_true(value >= MIN(wanted, name == GLX_SAMPLES ? 4 : 24));
}

static void visuals_and_configs_belong_together(UNUSED void **state)
{
    int count;
    GLXFBConfig *configs = glXGetFBConfigs(display, 0, &count);
    for (int i = 0; i < count; i++) {
        XVisualInfo *visual = glXGetVisualFromFBConfig(display, configs[i]);
        /* The server has no translucent visual with samples. */
        bool has_visual = visual->depth < 32 || !attribute(configs[i], GLX_SAMPLES);
        for (int name = 0; has_visual && name < BUFFER_NAME_COUNT; name++)
            assert_visual_has(visual, buffer_names[name], attribute(configs[i], buffer_names[name]));
        XFree(visual);
    }
    XFree(configs);
    XVisualInfo *visuals = XGetVisualInfo(display, VisualNoMask, NULL, &count);
    for (int i = 0; i < count; i++) {
        GLXFBConfig config =
            best_config((int[]){GLX_FBCONFIG_ID, visual_attribute(&visuals[i], GLX_FBCONFIG_ID), None});
        assert_int_equal(attribute(config, GLX_VISUAL_ID), visuals[i].visualid);
    }
    XFree(visuals);
}

/* Another driver reads the same from the server. */
static void visuals_have_what_the_server_says(UNUSED void **state)
{
    static xcb_extension_t glx = {GLX_EXTENSION_NAME, 0};
    xcb_connection_t *xcb = xcb_connect(NULL, NULL);
    xGLXGetVisualConfigsReq request = {0};
    struct iovec parts[3] = {[2] = {&request, sizeof request}};
    xcb_protocol_request_t header = {.count = 1, .ext = &glx, .opcode = X_GLXGetVisualConfigs};
    xGLXGetVisualConfigsReply *reply =
        xcb_wait_for_reply(xcb, xcb_send_request(xcb, 0, parts + 2, &header), NULL);
    assert_true(reply && reply->numVisuals);
    for (size_t i = 0; i < reply->numVisuals; i++) {
        const int *fields = (const int *)(reply + 1) + i * reply->numProps;
        XVisualInfo visual = {.visualid = fields[0]};
        assert_visual_has(&visual, GLX_ALPHA_SIZE, fields[6]);
        assert_visual_has(&visual, GLX_ACCUM_RED_SIZE, fields[7]);
        assert_visual_has(&visual, GLX_DOUBLEBUFFER, fields[11]);
        assert_visual_has(&visual, GLX_DEPTH_SIZE, fields[14]);
        assert_visual_has(&visual, GLX_STENCIL_SIZE, fields[15]);
        for (size_t at = 18; at + 1 < reply->numProps; at += 2)
            if (fields[at] == GLX_SAMPLES || fields[at] == GLX_SAMPLE_BUFFERS)
                assert_visual_has(&visual, fields[at], fields[at + 1]);
    }
    free(reply);
    xcb_disconnect(xcb);
}

static void errors_have_names(UNUSED void **state)
{
    char name[64];
    XGetErrorText(display, glx_error_code(GLXBadFBConfig), name, sizeof name);
    assert_string_equal(name, "GLXBadFBConfig");
    XGetErrorText(display, BadValue, name, sizeof name);
    assert_non_null(strstr(name, "BadValue"));
}

static void alpha_does_not_make_the_window_translucent(UNUSED void **state)
{
    XVisualInfo *visual =
        glXChooseVisual(display, 0, (int[]){GLX_RGBA, GLX_ALPHA_SIZE, 8, GLX_DOUBLEBUFFER, None});
    assert_int_equal(visual->depth, 24);
    XFree(visual);
}

static void every_visual_answers(UNUSED void **state)
{
    int count, value;
    XVisualInfo *visuals = XGetVisualInfo(display, VisualNoMask, NULL, &count);
    for (int i = 0; i < count; i++) {
        assert_int_equal(glXGetConfig(display, &visuals[i], GLX_USE_GL, &value), Success);
        assert_true(value);
        if (visuals[i].visual == DefaultVisual(display, 0)) {
            glXGetConfig(display, &visuals[i], GLX_STENCIL_SIZE, &value);
            assert_int_equal(value, 8);
        }
    }
    XFree(visuals);
}

static GLXContext create_versioned(int profile, int major, int minor)
{
    int attributes[] = {GLX_CONTEXT_PROFILE_MASK_ARB,
                        profile,
                        GLX_CONTEXT_MAJOR_VERSION_ARB,
                        major,
                        GLX_CONTEXT_MINOR_VERSION_ARB,
                        minor,
                        None};
    return GLX_EXTENSION(glXCreateContextAttribsARB)(display, usual_config(), NULL, True, attributes);
}

static void newer_versions_are_refused_so_that_programs_fall_back(UNUSED void **state)
{
    bool has_2_1 = glGetString(GL_VERSION)[0] == '2';
    for (int version = 10; version <= 30; version += version == 15 ? 5 : version == 21 ? 9 : 1) {
        bool offered = version <= (has_2_1 ? 21 : 15);
        GLXContext made =
            create_versioned(GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB, version / 10, version % 10);
        assert_int_equal(made != NULL, offered);
        assert_int_equal(take_x_error(), offered ? 0 : glx_error_code(GLXBadFBConfig));
    }
}

static void opengl_es_2_comes_with_opengl_2_1(UNUSED void **state)
{
    bool offered = glGetString(GL_VERSION)[0] == '2';
    assert_int_equal(
        strstr(glXQueryExtensionsString(display, 0), "GLX_EXT_create_context_es2_profile") != NULL, offered);
    for (int major = 1; major <= 3; major++) {
        GLXContext made = create_versioned(GLX_CONTEXT_ES2_PROFILE_BIT_EXT, major, 0);
        assert_int_equal(made != NULL, offered && major == 2);
        assert_int_equal(take_x_error(), made ? 0 : glx_error_code(GLXBadProfileARB));
        if (made) {
            assert_true(glXMakeCurrent(display, window, made));
            assert_non_null(strstr((const char *)glGetString(GL_VERSION), "OpenGL ES 2.0"));
            clear_to(green);
            glXSwapBuffers(display, window);
            assert_true(drawable_shows(window, &green, 1, 1, 0));
        }
    }
}

/* libglvnd passes a null config on to the vendor if a screen is named. */
static void context_with_no_config_is_refused(UNUSED void **state)
{
    assert_null(
        GLX_EXTENSION(glXCreateContextAttribsARB)(display, NULL, NULL, True, (int[]){GLX_SCREEN, 0, None}));
    assert_int_equal(take_x_error(), glx_error_code(GLXBadFBConfig));
}

static void glx_and_egl_take_turns_on_a_thread(UNUSED void **state)
{
    EGLDisplay headless = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    assert_true(eglInitialize(headless, NULL, NULL) && eglBindAPI(EGL_OPENGL_API));
    EGLContext other = eglCreateContext(headless, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, NULL);
    assert_false(eglMakeCurrent(headless, EGL_NO_SURFACE, EGL_NO_SURFACE, other));
    assert_int_equal(eglGetError(), EGL_BAD_ACCESS);
    eglReleaseThread();
    assert_swap_is_shown(WINDOW_WIDTH, WINDOW_HEIGHT, 0);

    glXMakeCurrent(display, None, NULL);
    assert_true(eglMakeCurrent(headless, EGL_NO_SURFACE, EGL_NO_SURFACE, other));
    assert_false(glXMakeCurrent(display, window, context));
    assert_int_equal(take_x_error(), BadAccess);
    assert_firefly_answers();
    assert_true(eglReleaseThread() && eglTerminate(headless) && glXMakeCurrent(display, window, context));
    assert_swap_is_shown(WINDOW_WIDTH, WINDOW_HEIGHT, 0);
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it names a function. */
#define THROUGH_EGL(name) ((__typeof__(&name))eglGetProcAddress(#name))

static void glx_answers_through_egl_s_lookup(UNUSED void **state)
{
    int major = 0, minor = 0;
    assert_true(THROUGH_EGL(glXQueryVersion)(display, &major, &minor));
    assert_int_equal(10 * major + minor, 14);
    assert_ptr_equal(THROUGH_EGL(glXGetCurrentContext)(), context);
    assert_ptr_equal(THROUGH_EGL(glXGetCurrentDisplay)(), display);
    assert_int_equal(THROUGH_EGL(glXGetCurrentDrawable)(), window);
    assert_int_equal(THROUGH_EGL(glXGetCurrentReadDrawable)(), window);
}

static void destroyed_context_works_until_released(UNUSED void **state)
{
    GLXContext old = context;
    glXDestroyContext(display, old);
    context = create_context(NULL);
    assert_ptr_not_equal(context, old);
    clear_to(red);
    assert_pixel(1, 1, red);
}

static void failed_make_current_keeps_the_old_context(UNUSED void **state)
{
    glLineWidth(3);
    assert_false(glXMakeCurrent(display, window + 1000, create_context(NULL)));
    assert_int_equal(take_x_error(), glx_error_code(GLXBadDrawable));
    GLint width = 0;
    glGetIntegerv(GL_LINE_WIDTH, &width);
    assert_int_equal(width, 3);
    assert_swap_is_shown(WINDOW_WIDTH, WINDOW_HEIGHT, 0);
}

static void *draw_and_leave(void *thread_context)
{
    if (!glXMakeCurrent(display, window, thread_context))
        return NULL;
    clear_to(green);
    return thread_context;
}

static void *run_thread(GLXContext thread_context)
{
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, draw_and_leave, thread_context), 0);
    pthread_join(thread, &result);
    return result;
}

static void context_belongs_to_one_thread_until_that_ends(UNUSED void **state)
{
    assert_null(run_thread(context));
    assert_int_equal(take_x_error(), BadAccess);
    GLXContext other = create_context(NULL);
    assert_non_null(run_thread(other));
    assert_true(glXMakeCurrent(display, window, other));
    assert_pixel(1, 1, green);
}

static void *swap_new_windows(void *holds_lock)
{
    XVisualInfo *visual = visual_of_window();
    GLXContext own = create_context(NULL);
    for (int round = 0; round < 30; round++) {
        Window target = round % 2 ? window : window_create(visual);
        glXMakeCurrent(display, target, own);
        clear_to(green);
        /* Not around the make-current, where libglvnd holds a lock of its own while the vendor works. */
        if (holds_lock)
            XLockDisplay(display);
        glXSwapBuffers(display, target);
        if (holds_lock)
            XUnlockDisplay(display);
    }
    XFree(visual);
    return NULL;
}

static void threads_may_hold_the_display_s_lock(UNUSED void **state)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, swap_new_windows, display), 0);
    swap_new_windows(NULL);
    pthread_join(thread, NULL);
    glFinish();
    assert_true(drawable_shows(window, &green, 1, 1, 0));
}

static void read_and_draw_drawables_differ(UNUSED void **state)
{
    GLXPbuffer pbuffer = create_pbuffer(8);
    assert_true(glXMakeCurrent(display, pbuffer, context));
    clear_to(green);
    assert_true(glXMakeContextCurrent(display, window, pbuffer, context));
    glXDestroyPbuffer(display, pbuffer);
    clear_to(red);
    assert_pixel(1, 1, green);
    assert_true(glXMakeCurrent(display, window, context));
    assert_pixel(1, 1, red);
}

static void drawables_work_on_other_connections(UNUSED void **state)
{
    GLXPbuffer pbuffer = create_pbuffer(8);
    GLXWindow glx_window = glXCreateWindow(display, usual_config(), window, NULL);
    assert_true(glXMakeCurrent(display, pbuffer, context));
    clear_to(green);

    Display *other = XOpenDisplay(NULL);
    unsigned width = 0;
    glXQueryDrawable(other, pbuffer, GLX_WIDTH, &width);
    assert_int_equal(width, 8);
    assert_true(glXMakeCurrent(other, pbuffer, create_context(NULL)));
    assert_pixel(7, 7, green);
    assert_true(glXMakeCurrent(other, glx_window, create_context(NULL)));
    clear_to(red);
    glXSwapBuffers(other, glx_window);
    glXMakeCurrent(other, None, NULL);
    assert_true(drawable_shows(window, &red, 1, 1, 0));

    glXDestroyPbuffer(other, pbuffer);
    XCloseDisplay(other);
    assert_int_equal(take_x_error(), 0);
    assert_false(glXMakeCurrent(display, pbuffer, context));
    assert_int_equal(take_x_error(), glx_error_code(GLXBadDrawable));
}

static void empty_pbuffer_is_harmless(UNUSED void **state)
{
    GLXPbuffer pbuffer = create_pbuffer(0);
    assert_true(glXMakeCurrent(display, pbuffer, context));
    glViewport(0, 0, 0, 0);
    glRecti(-1, -1, 1, 1);
    glXSwapBuffers(display, pbuffer);
    glFinish();
    assert_gl_error(GL_NO_ERROR);
    assert_int_equal(create_pbuffer(1 << 20), None);
    assert_int_equal(take_x_error(), BadAlloc);
}

static void contexts_share_lists_and_copy_state(UNUSED void **state)
{
    GLuint list = glGenLists(1);
    glEnable(GL_FOG);
    GLXContext sharer = create_context(context);
    glXCopyContext(display, context, sharer, GL_FOG_BIT);
    assert_true(glXMakeCurrent(display, window, sharer));
    assert_true(glIsList(list) && glIsEnabled(GL_FOG));
    assert_true(glXMakeCurrent(display, window, create_context(NULL)));
    assert_false(glIsList(list));
}

static void swap_needs_no_context(UNUSED void **state)
{
    clear_to(green);
    glXMakeCurrent(display, None, NULL);
    glXSwapBuffers(display, window);
    glXMakeCurrent(display, window, context);
    glFinish();
    assert_true(drawable_shows(window, &green, 1, 1, 0));
}

static void configs_outlive_their_display(UNUSED void **state)
{
    window_open(NULL);
    GLXFBConfig config = usual_config();
    draw_random_patches(WINDOW_WIDTH, WINDOW_HEIGHT);
    glXSwapBuffers(display, window);
    XCloseDisplay(display); /* with the context current */

    window_open(NULL);
    GLXWindow glx_window = glXCreateWindow(display, config, window, NULL);
    assert_true(
        glXMakeCurrent(display, glx_window, glXCreateNewContext(display, config, GLX_RGBA_TYPE, NULL, True)));
    assert_swap_is_shown(WINDOW_WIDTH, WINDOW_HEIGHT, 0);
    window_close();
}

static void forked_child_draws_on_its_own_display(UNUSED void **state)
{
    draw_random_patches(WINDOW_WIDTH, WINDOW_HEIGHT);
    glXSwapBuffers(display, window);
    pid_t child = fork();
    if (!child) {
        alarm(20);
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        window_open(NULL);
        assert_swap_is_shown(WINDOW_WIDTH, WINDOW_HEIGHT, 0);
        XUnmapWindow(display, window);
        XSync(display, False);
        _exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    assert_swap_is_shown(WINDOW_WIDTH, WINDOW_HEIGHT, 0);
}

int main(void)
{
    XInitThreads();
    const struct CMUnitTest tests[] = {
        WINDOW_TEST(every_visual_answers),
        WINDOW_TEST(configs_are_chosen_by_the_rules),
        WINDOW_TEST(requests_that_mesa_meets_are_met),
        WINDOW_TEST(configs_are_srgb_capable_with_opengl_2_1),
        WINDOW_TEST(visuals_and_configs_belong_together),
        WINDOW_TEST(visuals_have_what_the_server_says),
        WINDOW_TEST(errors_have_names),
        WINDOW_TEST(opengl_es_2_comes_with_opengl_2_1),
        WINDOW_TEST(drawables_work_on_other_connections),
        WINDOW_TEST(alpha_does_not_make_the_window_translucent),
        WINDOW_TEST(newer_versions_are_refused_so_that_programs_fall_back),
        WINDOW_TEST(context_with_no_config_is_refused),
        WINDOW_TEST(glx_and_egl_take_turns_on_a_thread),
        WINDOW_TEST(glx_answers_through_egl_s_lookup),
        WINDOW_TEST(destroyed_context_works_until_released),
        WINDOW_TEST(failed_make_current_keeps_the_old_context),
        WINDOW_TEST(context_belongs_to_one_thread_until_that_ends),
        WINDOW_TEST(threads_may_hold_the_display_s_lock),
        WINDOW_TEST(read_and_draw_drawables_differ),
        WINDOW_TEST(empty_pbuffer_is_harmless),
        WINDOW_TEST(contexts_share_lists_and_copy_state),
        WINDOW_TEST(swap_needs_no_context),
        cmocka_unit_test(configs_outlive_their_display),
        WINDOW_TEST(forked_child_draws_on_its_own_display),
    };
    return cmocka_run_group_tests(tests, server_setup, server_teardown);
}
