#include "gl/objects.h"

enum { NAME = 3, LEVELS = 3 };

/* Level n is a list that fills the window with a colour whose red is n + 1. */
static void prepare(void)
{
    for (int level = 0; level < LEVELS; level++) {
        glNewList(level + 1, GL_COMPILE);
        glColor3ub(level + 1, 0, 0);
        glRectf(-1000, -1000, 1000, 1000);
        glEndList();
    }
    glMatrixMode(GL_PROJECTION);
    glOrtho(0, HARNESS_SIZE, 0, HARNESS_SIZE, 0, 100);
    glMatrixMode(GL_MODELVIEW);
    glObjLodDepthsFIREFLY(NAME, LEVELS - 1, (float[]){10, 20});
}

static void begin_at(float x, float depth)
{
    glLoadIdentity();
    glTranslatef(x, 0, -depth);
    glBeginObjFIREFLY(GL_STATIC_OBJ_FIREFLY, NAME);
}

static int end_and_read_level(void)
{
    glEndObjFIREFLY();
    return (int)(read_pixel(5, 5) & 255) - 1;
}

static int level_at(float x, float depth)
{
    begin_at(x, depth);
    glCallLodListsFIREFLY(LEVELS, (GLuint[]){1, 2, 3});
    int level = end_and_read_level();
    assert_int_equal(object_integer(NAME, GL_OBJ_LOD_LEVEL_FIREFLY), level);
    return level;
}

static void depth_chooses_with_hysteresis(UNUSED void **state)
{
    prepare();
    const struct {
        float depth;
        int level;
    } frames[] = {{10.1F, 1}, {9.1F, 1}, {8.9F, 0}, {10.9F, 0}, {11.1F, 1}, {50, 2}, {18.1F, 2}, {1, 0}};
    for (size_t i = 0; i < ARRAY_COUNT(frames); i++)
        assert_int_equal(level_at(0, frames[i].depth), frames[i].level);
    glObjParameterfvFIREFLY(NAME, GL_OBJ_LOD_CENTER_FIREFLY, (float[]){0, 0, -30});
    assert_int_equal(level_at(0, 1), 2);
}

static void jitter_at_a_threshold_never_flickers(UNUSED void **state)
{
    prepare();
    int level = level_at(0, 20);
    for (int frame = 0; frame < 200; frame++) {
        glObjLodDepthsFIREFLY(NAME, LEVELS - 1, (float[]){10, 20});
        assert_int_equal(level_at(random_float(0, 2), random_float(18.5F, 21.5F)), level);
    }
}

static void speed_coarsens_but_a_cut_does_not(UNUSED void **state)
{
    prepare();
    for (int frame = 0; frame < 6; frame++)
        assert_int_equal(level_at(frame < 3 ? 0 : 500, 8), 0);
    for (int frame = 0; frame < 10; frame++)
        level_at(32 * (float)frame, 8);
    assert_int_equal(level_at(320, 8), 1);
    for (int frame = 0; frame < 15; frame++)
        level_at(320, 8);
    assert_int_equal(level_at(320, 8), 0);
}

static void index_ranges_are_levels_too(UNUSED void **state)
{
    prepare();
    static const GLubyte indices[] = {0, 1}, colors[][3] = {{1}, {2}};
    static const float positions[][2] = {{5.5F, 5.5F}, {5.5F, 5.5F}};
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glVertexPointer(2, GL_FLOAT, 0, positions);
    glColorPointer(3, GL_UNSIGNED_BYTE, 0, colors);
    for (int level = 0; level < LEVELS; level++) {
        begin_at(0, 5 + 10 * (float)level);
        glDrawLodElementsFIREFLY(GL_POINTS, (GLsizei[]){1, 1}, GL_UNSIGNED_BYTE,
                                 (const void *[]){indices, indices + 1}, 2);
        assert_int_equal(end_and_read_level(), MIN(level, 1));
    }
}

static void a_list_chooses_when_it_runs(UNUSED void **state)
{
    prepare();
    glNewList(9, GL_COMPILE);
    glCallLodListsFIREFLY(LEVELS, (GLuint[]){1, 2, 3});
    glEndList();
    for (int level = 0; level < LEVELS; level++) {
        begin_at(0, 5 + 10 * (float)level);
        glCallList(9);
        assert_int_equal(end_and_read_level(), level);
    }
}

static void a_new_level_ends_vouching(UNUSED void **state)
{
    prepare();
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);
    assert_int_equal(level_at(0, 8), 0);
    assert_true(glReuseObjFIREFLY(NAME));
    glObjLodDepthsFIREFLY(NAME, 1, (float[]){2});
    assert_false(glReuseObjFIREFLY(NAME));
}

static void bad_arguments_raise_errors(UNUSED void **state)
{
    prepare();
    glObjLodDepthsFIREFLY(NAME, 2, (float[]){5, 5});
    assert_gl_error(GL_INVALID_VALUE);
    glObjLodDepthsFIREFLY(NAME, -1, NULL);
    assert_gl_error(GL_INVALID_VALUE);
    assert_int_equal(object_integer(NAME, GL_OBJ_LOD_LEVELS_FIREFLY), LEVELS);
    glObjParameterfFIREFLY(NAME, GL_OBJ_LOD_CENTER_FIREFLY, 0);
    assert_gl_error(GL_INVALID_ENUM);
    glObjParameterfFIREFLY(NAME, GL_OBJ_LOD_HYSTERESIS_FIREFLY, 2);
    assert_gl_error(GL_INVALID_VALUE);
    glCallLodListsFIREFLY(1, (GLuint[]){1});
    assert_gl_error(GL_INVALID_OPERATION);
    begin_at(0, 1);
    glCallLodListsFIREFLY(-1, NULL);
    assert_gl_error(GL_INVALID_VALUE);
    glCallLodListsFIREFLY(0, NULL);
    assert_int_equal(end_and_read_level(), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(depth_chooses_with_hysteresis),     GL_TEST(jitter_at_a_threshold_never_flickers),
        GL_TEST(speed_coarsens_but_a_cut_does_not), GL_TEST(index_ranges_are_levels_too),
        GL_TEST(a_list_chooses_when_it_runs),       GL_TEST(a_new_level_ends_vouching),
        GL_TEST(bad_arguments_raise_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
