/* Matrix commands, and the state that is stored in eye space. */
#include "gl/harness.h"

#include "util/angle.h"
#include "util/matrix.h"

#include <math.h>

static void assert_near(const float *actual, const float *expected, int count, float tolerance)
{
    for (int i = 0; i < count; i++)
        if (!(fabsf(actual[i] - expected[i]) <= tolerance))
            fail_msg("element %d is %g, not %g", i, actual[i], expected[i]);
}

static void assert_matrix(GLenum name, const float expected[16], float tolerance)
{
    float actual[16];
    glGetFloatv(name, actual);
    assert_near(actual, expected, 16, tolerance);
}

static void random_matrix(float matrix[16])
{
    for (int i = 0; i < 16; i++)
        matrix[i] = random_float(-1, 1) + 4 * matrix_identity[i];
}

static void sines_agree_with_the_c_library(UNUSED void **state)
{
    for (int i = 0; i < 10000; i++) {
        double degrees = random_float(-1000, 1000);
        struct sine_cosine angle = angle_sine_cosine(degrees);
        assert_true(fabs(angle.sine - sin(degrees * M_PI / 180)) < 1e-13);
        assert_true(fabs(angle.cosine - cos(degrees * M_PI / 180)) < 1e-13);
    }
    assert_true(angle_sine_cosine(360e12 + 90).sine == 1);
}

static void a_matrix_times_its_inverse_is_the_identity(UNUSED void **state)
{
    float matrix[16], inverse[16];
    for (int i = 0; i < 1000; i++) {
        random_matrix(matrix);
        assert_true(matrix_invert(inverse, matrix));
        matrix_multiply(matrix, matrix, inverse);
        assert_near(matrix, matrix_identity, 16, 1e-5f);
    }
    assert_false(matrix_invert(inverse, (float[16]){0}));
}

static void right_angles_are_exact(UNUSED void **state)
{
    glRotatef(90, 0, 0, 7);
    assert_matrix(GL_MODELVIEW_MATRIX, (float[16]){[1] = 1, [4] = -1, [10] = 1, [15] = 1}, 0);
    glRotated(-450, 0, 0, 1);
    glRotatef(30, 0, 0, 0);
    assert_matrix(GL_MODELVIEW_MATRIX, matrix_identity, 0);
    glRotatef(120, 1, 1, 1);
    assert_matrix(GL_MODELVIEW_MATRIX, (float[16]){[1] = 1, [6] = 1, [8] = 1, [15] = 1}, 1e-6f);
}

static void commands_multiply_on_the_right(UNUSED void **state)
{
    glScalef(2, 3, 4);
    glTranslated(1, 1, 1);
    assert_matrix(GL_MODELVIEW_MATRIX, (float[16]){[0] = 2, [5] = 3, [10] = 4, [12] = 2, 3, 4, 1}, 0);
    glMatrixMode(GL_PROJECTION);
    glFrustum(0, 2, -1, 3, 1, 3);
    assert_matrix(GL_PROJECTION_MATRIX, (float[16]){[0] = 1, [5] = 0.5f, [8] = 1, 0.5f, -2, -1, [14] = -3},
                  0);
    glLoadIdentity();
    glOrtho(0, 2, -1, 3, 1, 3);
    assert_matrix(GL_PROJECTION_MATRIX, (float[16]){[0] = 1, [5] = 0.5f, [10] = -1, [12] = -1, -0.5f, -2, 1},
                  0);
}

static void transposed_commands_mirror_the_plain_ones(UNUSED void **state)
{
    static const GLenum modes[][2] = {{GL_MODELVIEW, GL_TRANSPOSE_MODELVIEW_MATRIX},
                                      {GL_PROJECTION, GL_TRANSPOSE_PROJECTION_MATRIX},
                                      {GL_TEXTURE, GL_TRANSPOSE_TEXTURE_MATRIX},
                                      {GL_MATRIX7_ARB, GL_TRANSPOSE_CURRENT_MATRIX_ARB}};
    for (size_t i = 0; i < ARRAY_COUNT(modes); i++) {
        float first[16], second[16], product[16];
        double doubles[16];
        random_matrix(first);
        random_matrix(second);
        for (int j = 0; j < 16; j++)
            doubles[j] = second[j];
        glMatrixMode(modes[i][0]);
        glLoadTransposeMatrixfARB(first);
        assert_matrix(modes[i][1], first, 0);
        glMultTransposeMatrixd(doubles);
        matrix_multiply(product, second, first);
        assert_matrix(modes[i][1], product, 1e-5f);
        matrix_transpose(product, product);
        assert_matrix(GL_CURRENT_MATRIX_ARB, product, 1e-5f);
    }
}

static void each_stack_is_separate_and_has_ends(UNUSED void **state)
{
    GLint limit, depth;
    glGetIntegerv(GL_MAX_MODELVIEW_STACK_DEPTH, &limit);
    assert_int_equal(limit, 32);
    glGetIntegerv(GL_MAX_TEXTURE_STACK_DEPTH, &limit);
    glMatrixMode(GL_TEXTURE);
    glActiveTexture(GL_TEXTURE3);
    for (int i = 1; i < limit; i++) {
        glPushMatrix();
        glTranslatef(1, 0, 0);
    }
    assert_gl_error(GL_NO_ERROR);
    glPushMatrix();
    assert_gl_error(GL_STACK_OVERFLOW);
    glActiveTexture(GL_TEXTURE0);
    assert_matrix(GL_TEXTURE_MATRIX, matrix_identity, 0);
    glPopMatrix();
    assert_gl_error(GL_STACK_UNDERFLOW);
    glActiveTexture(GL_TEXTURE3);
    glGetIntegerv(GL_TEXTURE_STACK_DEPTH, &depth);
    assert_int_equal(depth, limit);
    while (--depth)
        glPopMatrix();
    assert_matrix(GL_TEXTURE_MATRIX, matrix_identity, 0);
    glActiveTexture(GL_TEXTURE8);
    glLoadIdentity();
    assert_gl_error(GL_INVALID_OPERATION);
}

static void lights_and_planes_are_kept_in_eye_space(UNUSED void **state)
{
    glTranslatef(1, 2, 3);
    glScalef(2, 2, 2);
    glLightiv(GL_LIGHT1, GL_POSITION, (GLint[]){1, 0, 0, 1});
    glLightfv(GL_LIGHT1, GL_SPOT_DIRECTION, (GLfloat[]){0, 1, 0});
    glClipPlane(GL_CLIP_PLANE2, (GLdouble[]){1, 0, 0, 0});
    glLoadIdentity();
    float values[4];
    glGetLightfv(GL_LIGHT1, GL_POSITION, values);
    assert_near(values, (float[]){3, 2, 3, 1}, 4, 0);
    glGetLightfv(GL_LIGHT1, GL_SPOT_DIRECTION, values);
    assert_near(values, (float[]){0, 2, 0}, 3, 0);
    GLdouble plane[4];
    glGetClipPlane(GL_CLIP_PLANE2, plane);
    assert_true(plane[0] == 0.5 && plane[1] == 0 && plane[2] == 0 && plane[3] == -0.5);
}

static void a_list_copies_its_arrays(UNUSED void **state)
{
    float matrix[16], color[4] = {0.5f, 0.25f, 0, 1}, expected[16];
    random_matrix(matrix);
    glNewList(1, GL_COMPILE);
    glLoadTransposeMatrixf(matrix);
    glLightfv(GL_LIGHT2, GL_DIFFUSE, color);
    glEndList();
    assert_matrix(GL_MODELVIEW_MATRIX, matrix_identity, 0);
    matrix_transpose(expected, matrix);
    matrix[0] = color[0] = 0;
    glCallList(1);
    assert_matrix(GL_MODELVIEW_MATRIX, expected, 0);
    glGetLightfv(GL_LIGHT2, GL_DIFFUSE, color);
    assert_near(color, (float[]){0.5f, 0.25f, 0, 1}, 4, 0);
}

static void colours_span_the_integers_and_other_values_round(UNUSED void **state)
{
    GLint values[4];
    glLightiv(GL_LIGHT0, GL_AMBIENT, (GLint[]){INT32_MAX, INT32_MIN, 0, 1 << 30});
    glGetLightiv(GL_LIGHT0, GL_AMBIENT, values);
    assert_true(values[0] == INT32_MAX && values[1] == INT32_MIN && values[2] == 0);
    assert_in_range(values[3], (1 << 30) - 1, 1 << 30);
    glFogf(GL_FOG_START, -2.6f);
    glGetIntegerv(GL_FOG_START, values);
    assert_int_equal(values[0], -3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(sines_agree_with_the_c_library),
        GL_TEST(a_matrix_times_its_inverse_is_the_identity),
        GL_TEST(right_angles_are_exact),
        GL_TEST(commands_multiply_on_the_right),
        GL_TEST(transposed_commands_mirror_the_plain_ones),
        GL_TEST(each_stack_is_separate_and_has_ends),
        GL_TEST(lights_and_planes_are_kept_in_eye_space),
        GL_TEST(a_list_copies_its_arrays),
        GL_TEST(colours_span_the_integers_and_other_values_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
