/* GL errors, and what KHR_debug says about them. */
#include "gl/harness.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

#define assert_raises(error, call) ((call), assert_gl_error(error))

static const GLfloat four[4] = {1, 1, 1, 1};

static void bad_enums_are_refused(UNUSED void **state)
{
    static void (*const takes_one[])(GLenum) = {
        glEnable,    glDisable, glMatrixMode,    glShadeModel,           glCullFace, glFrontFace,
        glDepthFunc, glLogicOp, glBlendEquation, glActiveStencilFaceEXT, glEndQuery,
    };
    static const GLenum bad[] = {0x7fff,     0xffff,     0x10000 + GL_BLEND,
                                 0x80000000, 0xffffffff, GL_MAX_LIGHTS + 0x6000};
    for (size_t i = 0; i < ARRAY_COUNT(bad); i++) {
        GLenum e = bad[i];
        GLint untouched[4] = {7};
        for (size_t j = 0; j < ARRAY_COUNT(takes_one); j++)
            assert_raises(GL_INVALID_ENUM, takes_one[j](e));
        assert_raises(GL_INVALID_ENUM, assert_false(glIsEnabled(e)));
        assert_raises(GL_INVALID_ENUM, assert_null(glGetString(e)));
        assert_raises(GL_INVALID_ENUM, glGetIntegerv(e, untouched));
        assert_raises(GL_INVALID_ENUM, glGetLightiv(e, GL_AMBIENT, untouched));
        assert_raises(GL_INVALID_ENUM, glGetLightiv(GL_LIGHT0, e, untouched));
        assert_raises(GL_INVALID_ENUM, glGetQueryiv(GL_SAMPLES_PASSED, e, untouched));
        assert_raises(GL_INVALID_ENUM, glGetProgramivARB(e, GL_PROGRAM_LENGTH_ARB, untouched));
        assert_raises(GL_INVALID_ENUM, glGetProgramivARB(GL_VERTEX_PROGRAM_ARB, e, untouched));
        assert_raises(GL_INVALID_ENUM, glLightfv(e, GL_AMBIENT, four));
        assert_raises(GL_INVALID_ENUM, glLightfv(GL_LIGHT0, e, four));
        assert_raises(GL_INVALID_ENUM, glLightModelfv(e, four));
        assert_raises(GL_INVALID_ENUM, glLightModeli(GL_LIGHT_MODEL_COLOR_CONTROL, e));
        assert_raises(GL_INVALID_ENUM, glColorMaterial(GL_FRONT, e));
        assert_raises(GL_INVALID_ENUM, glFogfv(e, four));
        assert_raises(GL_INVALID_ENUM, glFogi(GL_FOG_MODE, e));
        assert_raises(GL_INVALID_ENUM, glPointParameterfv(e, four));
        assert_raises(GL_INVALID_ENUM, glPolygonMode(e, GL_FILL));
        assert_raises(GL_INVALID_ENUM, glPolygonMode(GL_FRONT, e));
        assert_raises(GL_INVALID_ENUM, glHint(e, GL_NICEST));
        assert_raises(GL_INVALID_ENUM, glHint(GL_FOG_HINT, e));
        assert_raises(GL_INVALID_ENUM, glClipPlane(e, (GLdouble[4]){0}));
        assert_raises(GL_INVALID_ENUM, glAlphaFunc(e, 0));
        assert_raises(GL_INVALID_ENUM, glStencilFunc(e, 0, 0));
        assert_raises(GL_INVALID_ENUM, glStencilOp(GL_KEEP, GL_KEEP, e));
        assert_raises(GL_INVALID_ENUM, glBlendFuncSeparate(GL_ONE, GL_ONE, GL_ONE, e));
        assert_raises(GL_INVALID_ENUM, glBeginQuery(e, 1));
        assert_raises(GL_INVALID_ENUM, glBindProgramARB(e, 1));
        assert_raises(GL_INVALID_ENUM,
                      glDebugMessageControl(e, GL_DONT_CARE, GL_DONT_CARE, 0, NULL, GL_TRUE));
        assert_raises(GL_INVALID_ENUM, glObjectLabel(e, 1, -1, "x"));
        assert_int_equal(untouched[0], 7);
    }
    assert_raises(GL_INVALID_ENUM, glEnable(GL_MAX_LIGHTS));
    assert_raises(GL_INVALID_ENUM, glEnable(GL_DEPTH_WRITEMASK));
    assert_raises(GL_INVALID_ENUM, glLightf(GL_LIGHT0, GL_POSITION, 1));
    assert_raises(GL_INVALID_ENUM, glFogf(GL_FOG_COLOR, 1));
    assert_raises(GL_INVALID_ENUM, glFogi(GL_FOG_MODE, GL_NONE));
    assert_raises(GL_INVALID_ENUM, glColorMaterial(GL_FRONT, GL_SHININESS));
    assert_raises(GL_INVALID_ENUM, glBlendFunc(GL_ONE, GL_SRC_ALPHA_SATURATE));
}

static void every_enum_is_safe_to_ask_for(UNUSED void **state)
{
    int known = 0;
    for (GLenum name = 0; name < 0x10000; name++) {
        GLdouble values[16];
        glGetDoublev(name, values);
        GLenum error = glGetError();
        assert_true(error == GL_NO_ERROR || error == GL_INVALID_ENUM);
        known += error == GL_NO_ERROR;
    }
    assert_in_range(known, 350, 600);
}

static void bad_values_are_refused(UNUSED void **state)
{
    assert_raises(GL_INVALID_VALUE, glViewport(0, 0, -1, 1));
    assert_raises(GL_INVALID_VALUE, glScissor(0, 0, 1, -1));
    assert_raises(GL_INVALID_VALUE, glPointSize(0));
    assert_raises(GL_INVALID_VALUE, glLineWidth(NAN));
    assert_raises(GL_INVALID_VALUE, glPointParameterf(GL_POINT_SIZE_MIN, -1));
    assert_raises(GL_INVALID_VALUE, glLightf(GL_LIGHT0, GL_SPOT_CUTOFF, 91));
    assert_raises(GL_INVALID_VALUE, glLighti(GL_LIGHT0, GL_SPOT_EXPONENT, 129));
    assert_raises(GL_INVALID_VALUE, glLightf(GL_LIGHT0, GL_LINEAR_ATTENUATION, -1));
    assert_raises(GL_INVALID_VALUE, glFogf(GL_FOG_DENSITY, -1));
    assert_raises(GL_INVALID_VALUE, glFrustum(-1, 1, -1, 1, 0, 1));
    assert_raises(GL_INVALID_VALUE, glOrtho(1, 1, -1, 1, 0, 1));
    assert_raises(GL_INVALID_VALUE, glClear(GL_FOG_BIT));
    assert_raises(GL_INVALID_VALUE, glGenQueries(-1, NULL));
    assert_raises(GL_INVALID_VALUE, glProgramEnvParameter4fvARB(GL_VERTEX_PROGRAM_ARB, 1 << 20, four));
}

static void extreme_values_are_harmless_with_traps_unmasked(UNUSED void **state)
{
    static const float extremes[] = {NAN, INFINITY, -INFINITY, 3e38f, 1e-44f, 0};
    for (size_t i = 0; i < ARRAY_COUNT(extremes); i++) {
        float x = extremes[i];
        const GLfloat values[4] = {x, x, x, x};
        const GLdouble doubles[16] = {1e300, x, x, x};
        GLint integers[16];
        feclearexcept(FE_ALL_EXCEPT);
        feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
        glPushMatrix();
        glLoadMatrixd(doubles);
        glLoadTransposeMatrixd(doubles);
        glRotatef(x, x, 1, 0);
        glScalef(x, x, x);
        glTranslatef(x, x, x);
        glLightfv(GL_LIGHT0, GL_POSITION, values);
        glClipPlane(GL_CLIP_PLANE0, doubles);
        glProgramEnvParameter4dvARB(GL_VERTEX_PROGRAM_ARB, 0, doubles);
        glFogfv(GL_FOG_COLOR, values);
        glFogf(GL_FOG_END, x);
        glClearColor(x, x, x, x);
        glDepthRange(doubles[1], doubles[1]);
        glPolygonOffset(x, x);
        glViewport(INT32_MAX, INT32_MIN, INT32_MAX, INT32_MAX);
        glScissor(INT32_MAX, INT32_MIN, INT32_MAX, INT32_MAX);
        glEnable(GL_SCISSOR_TEST);
        glEnable(GL_LIGHTING);
        glEnable(GL_LIGHT0);
        glEnable(GL_FOG);
        glClear(GL_COLOR_BUFFER_BIT);
        glRecti(-1, -1, 1, 1);
        glGetIntegerv(GL_MODELVIEW_MATRIX, integers);
        glPopMatrix();
        glFinish();
        fedisableexcept(FE_ALL_EXCEPT);
    }
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, 0);
}

static void the_first_error_is_kept(UNUSED void **state)
{
    glEnable(0);
    glPointSize(-1);
    assert_gl_error(GL_INVALID_ENUM);
    assert_gl_error(GL_NO_ERROR);
}

static void state_cannot_change_inside_a_primitive(UNUSED void **state)
{
    glBegin(GL_POINTS);
    glEnable(GL_BLEND);
    assert_int_equal(glGetError(), 0);
    glEnd();
    assert_gl_error(GL_INVALID_OPERATION);
    assert_false(glIsEnabled(GL_BLEND));
}

static void a_list_raises_its_errors_when_it_runs(UNUSED void **state)
{
    glNewList(1, GL_COMPILE);
    glLightfv(GL_LIGHT0, 0x7fff, four);
    glProgramStringARB(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, -5, "");
    glEndList();
    assert_gl_error(GL_NO_ERROR);
    assert_raises(GL_INVALID_ENUM, glCallList(1));

    glNewList(1, GL_COMPILE_AND_EXECUTE);
    glBegin(GL_POINTS);
    glBitmap(0, 0, 0, 0, 0, 0, NULL);
    glEnd();
    assert_raises(GL_INVALID_OPERATION, glEndList());
    assert_raises(GL_INVALID_OPERATION, glCallList(1));
}

/* "" if the log is empty. */
static const char *take_message(void)
{
    static char text[4096];
    text[0] = '\0';
    glGetDebugMessageLog(1, sizeof(text), NULL, NULL, NULL, NULL, NULL, text);
    return text;
}

static void insert(GLuint id, GLenum severity, const char *text)
{
    glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, id, severity, -1, text);
}

static void an_error_says_what_was_wrong(UNUSED void **state)
{
    assert_raises(GL_INVALID_VALUE, glPointSize(-1));
    assert_string_equal(take_message(), "");
    glEnable(GL_DEBUG_OUTPUT);
    assert_raises(GL_INVALID_ENUM, glDepthFunc(0x1234));
    assert_string_equal(take_message(), "GL_INVALID_ENUM in glDepthFunc: 0x1234 is not a valid comparison");
}

static void count_errors(GLenum source, GLenum type, UNUSED GLuint id, GLenum severity, GLsizei length,
                         const GLchar *text, const void *count)
{
    *(int *)count += source == GL_DEBUG_SOURCE_API && type == GL_DEBUG_TYPE_ERROR &&
                     severity == GL_DEBUG_SEVERITY_HIGH && (size_t)length == strlen(text);
}

static void a_callback_takes_the_place_of_the_log(UNUSED void **state)
{
    int count = 0;
    glEnable(GL_DEBUG_OUTPUT);
    glDebugMessageCallback(count_errors, &count);
    assert_raises(GL_STACK_UNDERFLOW, glPopMatrix());
    assert_int_equal(count, 1);
    assert_string_equal(take_message(), "");
}

static void filters_belong_to_their_group(UNUSED void **state)
{
    glEnable(GL_DEBUG_OUTPUT);
    insert(1, GL_DEBUG_SEVERITY_LOW, "low severity starts off");
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 9, 5, "group and more");
    glDebugMessageControl(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_MARKER, GL_DONT_CARE, 3,
                          (GLuint[]){4, 2, 4}, GL_FALSE);
    insert(4, GL_DEBUG_SEVERITY_HIGH, "silenced");
    insert(3, GL_DEBUG_SEVERITY_HIGH, "another id");
    glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DEBUG_SEVERITY_MEDIUM, 0, NULL, GL_TRUE);
    insert(2, GL_DEBUG_SEVERITY_MEDIUM, "the later rule wins");
    glPopDebugGroup();
    insert(4, GL_DEBUG_SEVERITY_HIGH, "outside");

    static const char *const expected[] = {"group", "another id", "the later rule wins",
                                           "group", "outside",    ""};
    for (size_t i = 0; i < ARRAY_COUNT(expected); i++)
        assert_string_equal(take_message(), expected[i]);
    assert_raises(GL_STACK_UNDERFLOW, glPopDebugGroup());
}

static void the_log_is_bounded_and_gives_whole_messages(UNUSED void **state)
{
    GLint limit, logged;
    glGetIntegerv(GL_MAX_DEBUG_LOGGED_MESSAGES, &limit);
    glEnable(GL_DEBUG_OUTPUT);
    for (int i = 0; i < limit + 5; i++)
        insert(i, GL_DEBUG_SEVERITY_HIGH, "abc");
    GLuint ids[3];
    GLsizei lengths[3];
    char texts[11];
    assert_int_equal(glGetDebugMessageLog(3, sizeof(texts), NULL, NULL, ids, NULL, lengths, texts), 2);
    assert_memory_equal(texts, "abc\0abc", 8);
    assert_true(ids[0] == 0 && ids[1] == 1 && lengths[1] == 4);
    glGetIntegerv(GL_DEBUG_LOGGED_MESSAGES, &logged);
    assert_int_equal(logged, limit - 2);
}

static void objects_keep_labels(UNUSED void **state)
{
    static const GLenum kinds[] = {GL_TEXTURE, GL_BUFFER,       GL_DISPLAY_LIST,
                                   GL_QUERY,   GL_RENDERBUFFER, GL_FRAMEBUFFER};
    glBindTexture(GL_TEXTURE_2D, 1);
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    assert_int_equal(glGenLists(1), 1);
    glBeginQuery(GL_SAMPLES_PASSED, 1);
    glBindRenderbufferEXT(GL_RENDERBUFFER, 1);
    glBindFramebufferEXT(GL_FRAMEBUFFER, 1);
    for (size_t i = 0; i < ARRAY_COUNT(kinds); i++) {
        char label[4];
        GLsizei length;
        glObjectLabel(kinds[i], 1, -1, "floor");
        glGetObjectLabel(kinds[i], 1, sizeof(label), &length, label);
        assert_gl_error(GL_NO_ERROR);
        assert_string_equal(label, "flo");
        assert_int_equal(length, 3);
        glGetObjectLabel(kinds[i], 1, 0, &length, NULL);
        assert_int_equal(length, 5);
        assert_raises(GL_INVALID_VALUE, glObjectLabel(kinds[i], 2, -1, "nothing"));
    }
}

static void a_list_keeps_its_label_when_it_is_compiled(UNUSED void **state)
{
    GLuint list = glGenLists(1);
    glObjectLabel(GL_DISPLAY_LIST, list, -1, "floor");
    glCallList(list);
    glNewList(list, GL_COMPILE);
    glEndList();
    char label[8];
    glGetObjectLabel(GL_DISPLAY_LIST, list, sizeof(label), NULL, label);
    assert_string_equal(label, "floor");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(bad_enums_are_refused),
        GL_TEST(every_enum_is_safe_to_ask_for),
        GL_TEST(bad_values_are_refused),
        GL_TEST(extreme_values_are_harmless_with_traps_unmasked),
        GL_TEST(the_first_error_is_kept),
        GL_TEST(state_cannot_change_inside_a_primitive),
        GL_TEST(a_list_raises_its_errors_when_it_runs),
        GL_TEST(an_error_says_what_was_wrong),
        GL_TEST(a_callback_takes_the_place_of_the_log),
        GL_TEST(filters_belong_to_their_group),
        GL_TEST(the_log_is_bounded_and_gives_whole_messages),
        GL_TEST(objects_keep_labels),
        GL_TEST(a_list_keeps_its_label_when_it_is_compiled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
