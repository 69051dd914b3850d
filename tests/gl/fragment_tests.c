/* Stencil, masks, logic operations and occlusion queries, as the picture shows them. */
#include "gl/harness.h"

#include "gl/context.h"

static void draw_front_and_back(void)
{
    glRecti(0, 0, 4, 4);
    glRecti(8, 0, 4, 4);
}

static void each_face_has_its_own_stencil_state(UNUSED void **state)
{
    use_window_coordinates();
    glEnable(GL_STENCIL_TEST);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR_WRAP);
    glActiveStencilFaceEXT(GL_BACK);
    glStencilOp(GL_KEEP, GL_KEEP, GL_DECR_WRAP);
    glStencilMask(0x0f);

    draw_front_and_back();
    assert_true(read_stencil(0, 0) == 1 && read_stencil(4, 0) == 1);

    glEnable(GL_STENCIL_TEST_TWO_SIDE_EXT);
    draw_front_and_back();
    draw_front_and_back();
    assert_true(read_stencil(0, 0) == 3 && read_stencil(4, 0) == 0x0f);

    /* Points are front-facing, and a clear uses the front mask. */
    glBegin(GL_POINTS);
    glVertex2f(20.5f, 0.5f);
    glEnd();
    assert_int_equal(read_stencil(20, 0), 1);
    glClearStencil(0x1ff);
    glClear(GL_STENCIL_BUFFER_BIT);
    assert_int_equal(read_stencil(4, 0), 0xff);

    GLint op;
    glGetIntegerv(GL_STENCIL_PASS_DEPTH_PASS, &op);
    assert_int_equal(op, GL_DECR_WRAP);
}

static void a_clear_obeys_masks_and_the_scissor(UNUSED void **state)
{
    glClear(GL_DEPTH_BUFFER_BIT);
    glClearColor(2, 1, 1, 1);
    glClearDepth(0);
    glColorMask(GL_TRUE, GL_FALSE, 2, GL_FALSE);
    glDepthMask(GL_FALSE);
    glScissor(-5, -5, 9, INT32_MAX);
    glEnable(GL_SCISSOR_TEST);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    assert_rect(0, 0, 4, HARNESS_SIZE, rgba(255, 0, 255, 0));
    assert_rect(4, 0, 4, HARNESS_SIZE, 0);
    assert_true(read_depth(0, 0) == 1);
}

static void logic_operations_follow_their_table(UNUSED void **state)
{
    const uint8_t s = 0xcc, d = 0xaa;
    const int results[] = {0,        s & d,    s & ~d, s,      ~s & d, d,      s ^ d,    s | d,
                           ~(s | d), ~(s ^ d), ~d,     s | ~d, ~s,     ~s | d, ~(s & d), 0xff};
    use_window_coordinates();
    glClearColor(d / 255.0f, d / 255.0f, d / 255.0f, d / 255.0f);
    glClear(GL_COLOR_BUFFER_BIT);
    glColor4ub(s, s, s, s);
    glEnable(GL_COLOR_LOGIC_OP);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ZERO, GL_ZERO);
    for (int i = 0; i < 16; i++) {
        glLogicOp(GL_CLEAR + i);
        glRecti(i, 0, i + 1, 1);
    }
    for (int i = 0; i < 16; i++)
        assert_pixel(i, 0, (uint8_t)results[i] * 0x01010101u);
}

static void redundant_changes_keep_vertices_buffered(UNUSED void **state)
{
    glBegin(GL_POINTS);
    glVertex2f(0, 0);
    glEnd();
    glDisable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ZERO);
    glDepthMask(GL_TRUE);
    glShadeModel(GL_SMOOTH);
    glPushMatrix();
    glLoadIdentity();
    glPopMatrix();
    glLightf(GL_LIGHT0, GL_SPOT_CUTOFF, 180);
    assert_true(gl_vertex_pending(&gl_current->vertex));
    assert_int_equal(gl_current->dirty, 0);
    glEnable(GL_BLEND);
    assert_false(gl_vertex_pending(&gl_current->vertex));
    assert_int_equal(gl_current->dirty, DIRTY_BLEND);
}

static GLuint query_result(GLuint name)
{
    GLuint samples = ~0u, available = 0;
    glGetQueryObjectuiv(name, GL_QUERY_RESULT, &samples);
    glGetQueryObjectuiv(name, GL_QUERY_RESULT_AVAILABLE, &available);
    assert_true(available);
    return samples;
}

static void queries_count_only_their_own_visible_samples(UNUSED void **state)
{
    GLuint names[16], expected[ARRAY_COUNT(names)];
    use_window_coordinates();
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glRecti(0, 0, 10, HARNESS_SIZE);
    glDepthMask(GL_FALSE);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glGenQueries(ARRAY_COUNT(names), names);
    for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
        int width = random_int(0, HARNESS_SIZE), height = random_int(0, HARNESS_SIZE);
        glRecti(0, 0, 20, 20);
        glBeginQuery(GL_SAMPLES_PASSED, names[i]);
        glRecti(0, 0, width, height);
        glEndQuery(GL_SAMPLES_PASSED);
        expected[i] = MAX(width - 10, 0) * height;
    }

    /* An empty query's result promises all earlier ones. */
    glBeginQuery(GL_SAMPLES_PASSED, 100);
    glEndQuery(GL_SAMPLES_PASSED);
    assert_int_equal(query_result(100), 0);
    for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
        GLint available = 0;
        glGetQueryObjectiv(names[i], GL_QUERY_RESULT_AVAILABLE, &available);
        assert_true(available);
        assert_int_equal(query_result(names[i]), expected[i]);
    }
}

static void a_query_in_a_list_starts_afresh_and_can_be_polled(UNUSED void **state)
{
    use_window_coordinates();
    glNewList(1, GL_COMPILE);
    glBeginQuery(GL_SAMPLES_PASSED, 7);
    glRecti(0, 0, 5, 3);
    glEndQuery(GL_SAMPLES_PASSED);
    glEndList();
    assert_false(glIsQuery(7));
    glCallList(1);
    glCallList(1);
    for (GLint available = 0; !available; assert_gl_error(GL_NO_ERROR))
        glGetQueryObjectiv(7, GL_QUERY_RESULT_AVAILABLE, &available);
    assert_int_equal(query_result(7), 15);
}

static void one_query_is_active_at_a_time(UNUSED void **state)
{
    GLint value;
    glEndQuery(GL_SAMPLES_PASSED);
    assert_gl_error(GL_INVALID_OPERATION);
    glBeginQuery(GL_SAMPLES_PASSED, 1);
    glBeginQuery(GL_SAMPLES_PASSED, 2);
    assert_gl_error(GL_INVALID_OPERATION);
    glGetQueryObjectiv(1, GL_QUERY_RESULT, &value);
    assert_gl_error(GL_INVALID_OPERATION);
    glGetQueryiv(GL_SAMPLES_PASSED, GL_CURRENT_QUERY, &value);
    assert_int_equal(value, 1);
    glDeleteQueries(1, (GLuint[]){1});
    glGetQueryiv(GL_SAMPLES_PASSED, GL_CURRENT_QUERY, &value);
    assert_int_equal(value, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(each_face_has_its_own_stencil_state),
        GL_TEST(a_clear_obeys_masks_and_the_scissor),
        GL_TEST(logic_operations_follow_their_table),
        GL_TEST(redundant_changes_keep_vertices_buffered),
        GL_TEST(queries_count_only_their_own_visible_samples),
        GL_TEST(a_query_in_a_list_starts_afresh_and_can_be_polled),
        GL_TEST(one_query_is_active_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
