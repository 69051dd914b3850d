/* Selection, feedback, the raster position, and evaluators as feedback shows them. */
#include "harness.h"

static void assert_floats(const float *actual, const float *expected, int count)
{
    for (int i = 0; i < count; i++)
        assert_float_equal(actual[i], expected[i], 1e-3);
}

static void selection_reports_names_and_depths(UNUSED void **state)
{
    GLuint hits[16];
    glNewList(1, GL_COMPILE);
    glLoadName(9);
    glRectf(-5, -5, 5, 5);
    glEndList();

    glSelectBuffer(ARRAY_COUNT(hits), hits);
    glRenderMode(GL_SELECT);
    glPushName(7);
    glBegin(GL_LINES);
    glVertex3f(0, 0, -3);
    glVertex3f(0.5f, 0, 3);
    glEnd();
    glLoadName(8);
    glRectf(2, 2, 3, 3);
    glPushName(0);
    glCallList(1);
    assert_int_equal(glRenderMode(GL_SELECT), 2);
    const GLuint expected[] = {1, 0, UINT32_MAX, 7, 2, 1U << 31, 1U << 31, 8, 9};
    for (size_t i = 0; i < ARRAY_COUNT(expected); i++)
        assert_true(llabs((long long)hits[i] - expected[i]) <= (i % 4 ? 1024 : 0));

    for (int i = 0; i < 4; i++) {
        glPushName(i);
        glRasterPos2i(0, 0);
    }
    assert_int_equal(glRenderMode(GL_RENDER), -1);
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, 0);
}

static void feedback_keeps_the_order_of_commands(UNUSED void **state)
{
    float buffer[32];
    use_window_coordinates();
    glFeedbackBuffer(ARRAY_COUNT(buffer), GL_2D, buffer);
    glRenderMode(GL_FEEDBACK);
    glBegin(GL_LINE_STRIP);
    for (int i = 1; i < 4; i++)
        glVertex2i(i, 2 * i);
    glEnd();
    glPassThrough(42);
    glRasterPos2i(5, 6);
    glBitmap(0, 0, 0, 0, 1, 0, NULL);
    const float expected[] = {
        GL_LINE_RESET_TOKEN, 1, 2, 2, 4, GL_LINE_TOKEN, 2, 4, 3, 6, GL_PASS_THROUGH_TOKEN, 42,
        GL_BITMAP_TOKEN,     5, 6};
    assert_int_equal(glRenderMode(GL_RENDER), ARRAY_COUNT(expected));
    assert_floats(buffer, expected, ARRAY_COUNT(expected));
}

static void the_raster_position_is_a_transformed_vertex(UNUSED void **state)
{
    float value[4];
    GLboolean valid;
    glActiveTexture(GL_TEXTURE3);
    glMultiTexCoord2f(GL_TEXTURE3, 1, 2);
    glMatrixMode(GL_TEXTURE);
    glScalef(3, 3, 3);
    glColor3f(2, 0.5f, -1);
    glRasterPos4f(1, 0, -1, 2);
    glGetFloatv(GL_CURRENT_RASTER_POSITION, value);
    assert_floats(value, (float[]){HARNESS_SIZE * 0.75f, HARNESS_SIZE * 0.5f, 0.25f, 2}, 4);
    glGetFloatv(GL_CURRENT_RASTER_COLOR, value);
    assert_floats(value, (float[]){1, 0.5f, 0, 1}, 4);
    glGetFloatv(GL_CURRENT_RASTER_TEXTURE_COORDS, value);
    assert_floats(value, (float[]){3, 6, 0, 1}, 4);

    glRasterPos2f(1.01f, 0);
    glGetBooleanv(GL_CURRENT_RASTER_POSITION_VALID, &valid);
    assert_false(valid);
    glWindowPos3f(-7, 900, 2);
    glGetFloatv(GL_CURRENT_RASTER_POSITION, value);
    assert_floats(value, (float[]){-7, 900, 1, 1}, 4);
}

static void a_curve_passes_through_its_polynomial(UNUSED void **state)
{
    float buffer[32], color[4];
    use_window_coordinates();
    glNewList(1, GL_COMPILE);
    glMap1d(GL_MAP1_VERTEX_3, 2, 6, 4, 3, (double[]){8, 8, 0, -1, 24, 40, 0, -1, 40, 8, 0});
    glMap1f(GL_MAP1_COLOR_4, 2, 4, 4, 2, (float[]){0, 0, 0, 1, 1, 0, 0.5f, 1});
    glMapGrid1f(4, 2, 6);
    glEvalMesh1(GL_POINT, 1, 1);
    glEndList();
    glEnable(GL_MAP1_VERTEX_3);
    glEnable(GL_MAP1_COLOR_4);
    glFeedbackBuffer(ARRAY_COUNT(buffer), GL_3D_COLOR, buffer);
    glRenderMode(GL_FEEDBACK);
    glCallList(1);
    assert_int_equal(glRenderMode(GL_RENDER), 8);
    assert_floats(buffer, (float[]){GL_POINT_TOKEN, 16, 20, 0.5f, 0.5f, 0, 0.25f, 1}, 8);
    glGetFloatv(GL_CURRENT_COLOR, color);
    assert_floats(color, (float[]){1, 1, 1, 1}, 4);
}

static void a_mesh_is_the_strips_that_the_specification_gives(UNUSED void **state)
{
    enum { COLUMNS = 5, ROWS = 3, SIZE = 2048 };
    static float mesh[SIZE], strips[SIZE];
    float points[4][3][4];
    random_seed(1);
    for (int i = 0; i < 4 * 3 * 4; i++)
        points[i / 12][i / 4 % 3][i % 4] = i % 4 == 3 ? random_float(1, 2) : random_float(-0.9f, 0.9f);
    const GLenum maps[] = {GL_MAP2_VERTEX_4, GL_MAP2_TEXTURE_COORD_2};
    for (int i = 0; i < 2; i++) {
        glMap2f(maps[i], 0, 1, 12, 4, 0, 1, 4, 3, points[0][0]);
        glEnable(maps[i]);
    }
    glEnable(GL_AUTO_NORMAL);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glMapGrid2f(COLUMNS, 0, 1, ROWS, 0, 1);

    glFeedbackBuffer(SIZE, GL_4D_COLOR_TEXTURE, mesh);
    glRenderMode(GL_FEEDBACK);
    glEvalMesh2(GL_FILL, 0, COLUMNS, 0, ROWS);
    GLint count = glRenderMode(GL_RENDER);
    assert_true(count > COLUMNS * ROWS * 4 * 12);

    glFeedbackBuffer(SIZE, GL_4D_COLOR_TEXTURE, strips);
    glRenderMode(GL_FEEDBACK);
    for (int row = 0; row < ROWS; row++) {
        glBegin(GL_QUAD_STRIP);
        for (int i = 0; i < 2 * (COLUMNS + 1); i++)
            glEvalPoint2(i / 2, row + i % 2);
        glEnd();
    }
    assert_int_equal(glRenderMode(GL_RENDER), count);
    assert_memory_equal(mesh, strips, count * sizeof(float));
}

static void automatic_normals_follow_u_then_v(UNUSED void **state)
{
    glMap2f(GL_MAP2_VERTEX_3, 0, 1, 3, 2, 0, 1, 6, 2, (float[]){-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0});
    glEnable(GL_MAP2_VERTEX_3);
    glEnable(GL_AUTO_NORMAL);
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glNormal3f(1, 0, 0);
    glEvalMesh2(GL_FILL, 0, 1, 0, 1);
    assert_rect_near(0, 0, HARNESS_SIZE, HARNESS_SIZE, rgba(214, 214, 214, 255), 1);
    glEvalMesh2(GL_FILL, INT32_MIN, INT32_MAX, INT32_MIN, INT32_MAX);
    assert_gl_error(GL_OUT_OF_MEMORY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(selection_reports_names_and_depths),
        GL_TEST(feedback_keeps_the_order_of_commands),
        GL_TEST(the_raster_position_is_a_transformed_vertex),
        GL_TEST(a_curve_passes_through_its_polynomial),
        GL_TEST(a_mesh_is_the_strips_that_the_specification_gives),
        GL_TEST(automatic_normals_follow_u_then_v),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
