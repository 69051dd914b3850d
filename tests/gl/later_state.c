/* The fixed state that OpenGL 2.1 and its extensions add. */
#include "gl/glsl.h"

#include <math.h>

/* The left half faces the front, and the right half the back. */
static void draw_both_faces(void)
{
    glRectf(-1, -1, 0, 1);
    glRectf(1, -1, 0, 1);
}

static void each_face_has_its_stencil_state(UNUSED void **state)
{
    glEnable(GL_STENCIL_TEST);
    glStencilOp(GL_KEEP, GL_KEEP, GL_REPLACE);
    glStencilFuncSeparate(GL_FRONT, GL_ALWAYS, 1, 255);
    glStencilFuncSeparate(GL_BACK, GL_ALWAYS, 6, 255);
    glStencilMaskSeparate(GL_BACK, 3);
    glActiveStencilFaceEXT(GL_BACK);
    glStencilOp(GL_KEEP, GL_KEEP, GL_INCR);
    assert_int_equal(get_integer(GL_STENCIL_BACK_PASS_DEPTH_PASS), GL_REPLACE);
    draw_both_faces();
    assert_true(read_stencil(9, 9) == 1 && read_stencil(50, 9) == 2);
    glEnable(GL_STENCIL_TEST_TWO_SIDE_EXT);
    draw_both_faces();
    assert_true(read_stencil(9, 9) == 1 && read_stencil(50, 9) == 3);
}

static void clip_control_turns_y_and_moves_the_near_plane(UNUSED void **state)
{
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    glClear(GL_DEPTH_BUFFER_BIT);
    glPushAttrib(GL_TRANSFORM_BIT);
    glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
    glTranslatef(0, 0, 0.25F);
    glRectf(-1, -1, 1, 0);
    assert_true(fabsf(read_depth(9, 50) - 0.25F) < 1e-6F && read_depth(9, 9) == 1);
    glPopAttrib();
    glRectf(-1, -1, 1, 0);
    assert_true(fabsf(read_depth(9, 9) - 0.625F) < 1e-6F);
}

static void depth_clamping_keeps_what_is_too_near(UNUSED void **state)
{
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);
    glDepthRange(0.25, 0.75);
    glTranslatef(0, 0, -5);
    glRectf(-1, -1, 1, 1);
    assert_true(read_depth(9, 9) == 1);
    glEnable(GL_DEPTH_CLAMP);
    glRectf(-1, -1, 1, 1);
    assert_true(fabsf(read_depth(9, 9) - 0.25F) < 1e-6F);
}

static void colors_are_clamped_only_where_asked(UNUSED void **state)
{
    float color[4];
    glClearColor(2, -1, 0.5F, 1);
    glGetFloatv(GL_COLOR_CLEAR_VALUE, color);
    assert_true(color[0] == 1 && color[1] == 0);
    glClampColor(GL_CLAMP_FRAGMENT_COLOR, GL_FALSE);
    glGetFloatv(GL_COLOR_CLEAR_VALUE, color);
    assert_true(color[0] == 2 && color[1] == -1);

    use_program(NULL, "void main() { gl_FragColor = gl_Color * 0.2; }");
    glColor4f(3, 1, 0, 5);
    glRectf(-1, -1, 1, 1);
    assert_all(rgba(51, 51, 0, 51));
    glPushAttrib(GL_ENABLE_BIT);
    glClampColor(GL_CLAMP_VERTEX_COLOR, GL_FALSE);
    glRectf(-1, -1, 1, 1);
    assert_all(rgba(153, 51, 0, 255));
    glPopAttrib();
    assert_int_equal(get_integer(GL_CLAMP_VERTEX_COLOR), GL_TRUE);
}

static void a_query_may_ask_only_whether_any_sample_passed(UNUSED void **state)
{
    for (GLuint drawn = 0; drawn < 2; drawn++) {
        GLuint result = 7;
        glBeginQuery(GL_ANY_SAMPLES_PASSED, 1);
        glRectf(-1, -1, drawn ? 1 : -1, 1);
        assert_refused(glEndQuery(GL_SAMPLES_PASSED), GL_INVALID_OPERATION);
        glEndQuery(GL_ANY_SAMPLES_PASSED);
        glGetQueryObjectuiv(1, GL_QUERY_RESULT, &result);
        assert_int_equal(result, drawn);
    }
    assert_refused(glBeginQuery(GL_SAMPLES_PASSED, 1), GL_INVALID_OPERATION);
}

static void a_sprite_starts_at_the_chosen_corner(UNUSED void **state)
{
    use_program(NULL, "#version 120\n void main() { gl_FragColor = vec4(gl_PointCoord.y > 0.5, 0, 0, 1); }");
    glEnable(GL_POINT_SPRITE);
    glPointSize(HARNESS_SIZE);
    for (int lower = 0; lower < 2; lower++) {
        glPointParameteri(GL_POINT_SPRITE_COORD_ORIGIN, lower ? GL_LOWER_LEFT : GL_UPPER_LEFT);
        glBegin(GL_POINTS);
        glVertex2f(0, 0);
        glEnd();
        assert_pixel(9, lower ? 50 : 9, red);
        assert_pixel(9, lower ? 9 : 50, rgba(0, 0, 0, 255));
    }
}

/* The texture is incomplete by its own filter, since it lacks its second level. */
static void a_sampler_object_takes_the_place_of_a_textures_own_state(UNUSED void **state)
{
    enum { SAMPLERS = 5 };
    GLuint samplers[SAMPLERS];
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, (uint32_t[]){red, green});
    glEnable(GL_TEXTURE_2D);
    glTexCoord2f(1.25F, 0.5F);
    glGenSamplers(SAMPLERS, samplers);
    for (int i = 0; i < SAMPLERS; i++)
        glSamplerParameteri(samplers[i], GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    bool clamps[SAMPLERS] = {0};
    for (int round = 0; round < 60; round++) {
        int which = random_int(0, SAMPLERS - 1);
        glBindSampler(0, samplers[which]);
        clamps[which] ^= random_int(0, 3) == 0;
        glSamplerParameteri(samplers[which], GL_TEXTURE_WRAP_S, clamps[which] ? GL_CLAMP_TO_EDGE : GL_REPEAT);
        glRectf(-1, -1, 1, 1);
        assert_all(clamps[which] ? green : red);
    }
    assert_refused(glSamplerParameteri(samplers[0], GL_TEXTURE_BASE_LEVEL, 1), GL_INVALID_ENUM);
    glDeleteSamplers(SAMPLERS, samplers);
    assert_int_equal(get_integer(GL_SAMPLER_BINDING), 0);
    assert_refused(glBindSampler(0, samplers[0]), GL_INVALID_OPERATION);
    glRectf(-1, -1, 1, 1);
    assert_all(UINT32_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(a_sampler_object_takes_the_place_of_a_textures_own_state),
        GL_TEST(each_face_has_its_stencil_state),
        GL_TEST(clip_control_turns_y_and_moves_the_near_plane),
        GL_TEST(depth_clamping_keeps_what_is_too_near),
        GL_TEST(colors_are_clamped_only_where_asked),
        GL_TEST(a_query_may_ask_only_whether_any_sample_passed),
        GL_TEST(a_sprite_starts_at_the_chosen_corner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
