#include "gl/objects.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { SIZE = 200, NAME = 7 };

#define assert_outcome(expected) assert_int_equal(object_integer(NAME, GL_OBJ_OUTCOME_FIREFLY), expected)
#define assert_class(expected) assert_int_equal(object_integer(NAME, GL_OBJ_CLASS_FIREFLY), expected)

static void open_scene(int samples)
{
    harness_open(
        SIZE, SIZE,
        &(struct gl_config){.double_buffered = true, .alpha = true, .depth = true, .samples = samples});
    change_settings()->object_budget = 64;
    use_window_coordinates();
    glEnable(GL_DEPTH_TEST);
}

static void start_frame(float x, float y, float z)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glLoadIdentity();
    glTranslatef(x, y, z);
}

static void draw_triangle(void)
{
    glBegin(GL_TRIANGLES);
    glColor3f(1, 0, 0);
    glVertex2f(0, 0);
    glColor3f(0, 1, 0);
    glVertex2f(64, 0);
    glColor3f(0, 0, 1);
    glVertex2f(0, 64);
    glEnd();
}

static void send_object(GLuint name)
{
    glBeginObjFIREFLY(GL_STATIC_OBJ_FIREFLY, name);
    draw_triangle();
    glEndObjFIREFLY();
}

static void frame_at(float x, float y)
{
    start_frame(x, y, 0);
    send_object(NAME);
}

static GLint get_integer(GLenum name)
{
    GLint value = -1;
    glGetIntegerv(name, &value);
    return value;
}

static void names_come_and_go(UNUSED void **state)
{
    GLuint names[2];
    glGenObjsFIREFLY(2, names);
    assert_false(glIsObjFIREFLY(names[0]));
    glBeginObjFIREFLY(GL_DYNAMIC_OBJ_FIREFLY, names[0]);
    assert_true(glIsObjFIREFLY(names[0]));
    assert_int_equal(get_integer(GL_CURRENT_OBJ_FIREFLY), names[0]);
    assert_int_equal(get_integer(GL_CURRENT_OBJ_MODE_FIREFLY), GL_DYNAMIC_OBJ_FIREFLY);
    char label[8];
    glObjectLabel(GL_OBJ_FIREFLY, names[0], -1, "tree");
    glGetObjectLabel(GL_OBJ_FIREFLY, names[0], sizeof label, NULL, label);
    assert_string_equal(label, "tree");
    glRectf(-1, -1, 1, 1);
    glDeleteObjsFIREFLY(2, names);
    assert_false(glIsObjFIREFLY(names[0]));
    glEndObjFIREFLY();
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, ~0U);
    assert_int_equal(get_integer(GL_CURRENT_OBJ_MODE_FIREFLY), 0);
    assert_int_equal(get_integer(GL_OBJ_MEMORY_FIREFLY), 0);

    /* The context ends with this one open. */
    glBeginObjFIREFLY(GL_STATIC_OBJ_FIREFLY, NAME);
    glRectf(-1, -1, 1, 1);
}

static void misuse_raises_errors_and_loses_nothing(UNUSED void **state)
{
    open_scene(1);
    start_frame(0, 0, 0);
    glEndObjFIREFLY();
    assert_gl_error(GL_INVALID_OPERATION);
    glBeginObjFIREFLY(GL_TRIANGLES, NAME);
    assert_gl_error(GL_INVALID_ENUM);
    glBeginObjFIREFLY(GL_STATIC_OBJ_FIREFLY, NAME);
    glRectf(0, 0, 10, 10);
    glBeginObjFIREFLY(GL_STATIC_OBJ_FIREFLY, NAME + 1);
    assert_gl_error(GL_INVALID_OPERATION);
    assert_false(glIsObjFIREFLY(NAME + 1));
    assert_false(glReuseObjFIREFLY(NAME));
    assert_gl_error(GL_INVALID_OPERATION);
    for (int misuse = 0; misuse < 3; misuse++) {
        glBegin(GL_QUADS);
        glVertex2i(10 + 10 * misuse, 0);
        glVertex2i(20 + 10 * misuse, 0);
        if (misuse == 0)
            glBeginObjFIREFLY(GL_STATIC_OBJ_FIREFLY, NAME);
        else
            (misuse == 1 ? glEndObjFIREFLY : glHaltFIREFLY)();
        glVertex2i(20 + 10 * misuse, 10);
        glVertex2i(10 + 10 * misuse, 10);
        glEnd();
        assert_gl_error(GL_INVALID_OPERATION);
    }
    glEndObjFIREFLY();
    assert_gl_error(GL_NO_ERROR);
    assert_rect(0, 0, 40, 10, ~0U);

    glObjParameterfFIREFLY(NAME, GL_OBJ_TOLERANCE_FIREFLY, -1);
    assert_gl_error(GL_INVALID_VALUE);
    glObjParameterfFIREFLY(NAME, GL_OBJ_TOLERANCE_FIREFLY, NAN);
    assert_gl_error(GL_INVALID_VALUE);
    glObjParameteriFIREFLY(0, GL_OBJ_MAX_AGE_FIREFLY, 1);
    assert_gl_error(GL_INVALID_VALUE);
    glObjParameteriFIREFLY(NAME, GL_OBJ_SPEED_FIREFLY, 1);
    assert_gl_error(GL_INVALID_ENUM);
    assert_int_equal(object_integer(NAME + 1, GL_OBJ_CLASS_FIREFLY), -1);
    assert_gl_error(GL_INVALID_VALUE);
}

static void an_object_is_classed_and_regains_its_buffer(UNUSED void **state)
{
    open_scene(1);
    frame_at(50, 60);
    assert_outcome(GL_BUFFERED_FIREFLY);
    frame_at(50, 60);
    assert_class(GL_STILL_FIREFLY);
    assert_outcome(GL_REUSED_FIREFLY);
    GLint bounds[4];
    glGetObjParameterivFIREFLY(NAME, GL_OBJ_BOUNDS_FIREFLY, bounds);
    assert_in_range(bounds[0], 46, 50);
    assert_in_range(bounds[1], 56, 60);
    assert_in_range(bounds[2], 64, 72);

    start_frame(53, 64, -0.5F);
    send_object(NAME);
    assert_class(GL_TRANSLATING_FIREFLY);
    assert_float_equal(object_float(NAME, GL_OBJ_SPEED_FIREFLY), 5, 0.01);
    assert_float_equal(object_float(NAME, GL_OBJ_DEPTH_FIREFLY), 0.5, 0.001);
    assert_outcome(GL_DRAWN_FIREFLY);

    const struct {
        float angle;
        GLenum motion, outcome;
    } frames[] = {{1, GL_SLOW_FIREFLY, GL_DRAWN_FIREFLY},
                  {30, GL_MOVING_FIREFLY, GL_DRAWN_FIREFLY},
                  {30, GL_STILL_FIREFLY, GL_BUFFERED_FIREFLY},
                  {30, GL_STILL_FIREFLY, GL_REUSED_FIREFLY}};
    for (size_t i = 0; i < ARRAY_COUNT(frames); i++) {
        start_frame(53, 64, -0.5F);
        glRotatef(frames[i].angle, 0, 0, 1);
        send_object(NAME);
        assert_class(frames[i].motion);
        assert_outcome(frames[i].outcome);
        assert_int_equal(object_integer(NAME, GL_OBJ_HAS_BUFFER_FIREFLY),
                         frames[i].outcome != GL_DRAWN_FIREFLY);
    }
}

static void opaque_objects_of_every_kind_are_reused(UNUSED void **state)
{
    static const GLenum features[] = {GL_TEXTURE_2D, GL_LIGHTING, GL_ALPHA_TEST, GL_FOG, GL_CULL_FACE};
    for (int samples = 1; samples <= 4; samples *= 2) {
        open_scene(samples);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &(uint32_t){~0U});
        glAlphaFunc(GL_GREATER, 0.5F);
        for (size_t i = 0; i < ARRAY_COUNT(features); i++) {
            glEnable(features[i]);
            for (int frame = 0; frame < 4; frame++)
                frame_at(50, 50);
            assert_outcome(GL_REUSED_FIREFLY);
        }
    }
}

static void draw_occluders(void)
{
    glLoadIdentity();
    glColor3f(1, 1, 0);
    glBegin(GL_QUADS);
    glVertex3f(0, 90, -0.9F);
    glVertex3f(SIZE, 90, 0.9F);
    glVertex3f(SIZE, 110, 0.9F);
    glVertex3f(0, 110, -0.9F);
    glEnd();
}

/* By whole pixels, a shift gives the true picture but for rounding. The path crosses every edge. */
static void shifted_images_miss_nothing(UNUSED void **state)
{
    for (int samples = 1; samples <= 4; samples *= 4) {
        open_scene(samples);
        glObjParameterfFIREFLY(NAME, GL_OBJ_TOLERANCE_FIREFLY, 0.25F);
        int shifted = 0;
        for (int frame = 0; frame < 120; frame++) {
            float x = roundf(70 + 120 * sinf((float)frame / 9)),
                  y = roundf(70 + 120 * cosf((float)frame / 13));
            uint8_t *pictures[2];
            for (int plain = 0; plain < 2; plain++) {
                start_frame(x, y, (float)(frame % 5) / 8 - 0.2532F);
                if (plain)
                    draw_triangle();
                else if (frame % 2 || !glReuseObjFIREFLY(NAME))
                    send_object(NAME);
                draw_occluders();
                pictures[plain] = (uint8_t *)read_pixels(0, 0, SIZE, SIZE);
            }
            int worst = 0;
            for (int i = 0; i < 4 * SIZE * SIZE; i++)
                worst = MAX(worst, abs(pictures[0][i] - pictures[1][i]));
            assert_in_range(worst, 0, 1);
            free(pictures[0]);
            free(pictures[1]);
            shifted += object_integer(NAME, GL_OBJ_OUTCOME_FIREFLY) == GL_SHIFTED_FIREFLY;
        }
        assert_in_range(shifted, 30, 119);
    }
}

static void an_age_redraws_and_rest_is_exact(UNUSED void **state)
{
    open_scene(1);
    glObjParameteriFIREFLY(NAME, GL_OBJ_MAX_AGE_FIREFLY, 3);
    for (int frame = 0; frame < 8; frame++) {
        frame_at(20 + 1.3F * (float)frame, 20);
        assert_outcome(frame % 3 ? GL_SHIFTED_FIREFLY : GL_BUFFERED_FIREFLY);
    }
    glObjParameteriFIREFLY(NAME, GL_OBJ_MAX_AGE_FIREFLY, 0);
    glObjParameterfFIREFLY(NAME, GL_OBJ_TOLERANCE_FIREFLY, 1);
    for (int frame = 0; frame < 6; frame++)
        frame_at(40.4F, 20);
    assert_outcome(GL_REUSED_FIREFLY);
}

static void a_slow_turn_is_redrawn_at_the_tolerance(UNUSED void **state)
{
    open_scene(1);
    glObjParameterfFIREFLY(NAME, GL_OBJ_TOLERANCE_FIREFLY, 1.5F);
    int buffered = 0;
    for (int frame = 0; frame < 40; frame++) {
        start_frame(90, 60, 0);
        glRotatef((float)frame / 4, 0, 0, 1);
        send_object(NAME);
        buffered += object_integer(NAME, GL_OBJ_OUTCOME_FIREFLY) == GL_BUFFERED_FIREFLY;
    }
    assert_in_range(buffered, 4, 7);
}

static void vouching_needs_a_valid_buffer(UNUSED void **state)
{
    open_scene(1);
    assert_false(glReuseObjFIREFLY(NAME));
    frame_at(50, 50);
    uint32_t drawn = read_pixel(60, 60);
    start_frame(50, 50, 0);
    assert_true(glReuseObjFIREFLY(NAME));
    assert_pixel(60, 60, drawn);
    start_frame(51, 50, 0);
    assert_false(glReuseObjFIREFLY(NAME));
    assert_pixel(60, 60, 0);
    start_frame(50, 50, 0);
    glViewport(1, 0, SIZE, SIZE);
    assert_false(glReuseObjFIREFLY(NAME));
}

static void brackets_go_into_lists(UNUSED void **state)
{
    open_scene(1);
    glNewList(1, GL_COMPILE);
    glObjParameteriFIREFLY(NAME, GL_OBJ_MAX_AGE_FIREFLY, 5);
    send_object(NAME);
    glHaltFIREFLY();
    glEndList();
    assert_false(glIsObjFIREFLY(NAME));
    for (int frame = 0; frame < 2; frame++) {
        start_frame(0, 0, 0);
        glCallList(1);
    }
    assert_outcome(GL_REUSED_FIREFLY);
    assert_int_equal(object_integer(NAME, GL_OBJ_MAX_AGE_FIREFLY), 5);
    assert_pixel_near(0, 0, rgba(255, 0, 0, 255), 6);

    GLuint hits[8];
    glSelectBuffer(ARRAY_COUNT(hits), hits);
    glRenderMode(GL_SELECT);
    assert_false(glReuseObjFIREFLY(NAME));
    glCallList(1);
    assert_int_equal(glRenderMode(GL_RENDER), 1);
    assert_true(glReuseObjFIREFLY(NAME));
}

static void the_budget_holds_without_thrashing(UNUSED void **state)
{
    enum { CROWD = 20 };
    open_scene(1);
    change_settings()->object_budget = 1;
    for (GLuint first = 1; first < 2 * CROWD; first += CROWD) {
        int reused = 0, buffered = 0;
        for (int frame = 0; frame < 5; frame++) {
            start_frame(30, 30, 0);
            for (GLuint name = first; name < first + CROWD; name++) {
                send_object(name);
                assert_in_range(get_integer(GL_OBJ_MEMORY_FIREFLY), 1, get_integer(GL_OBJ_BUDGET_FIREFLY));
                reused += frame == 4 && object_integer(name, GL_OBJ_OUTCOME_FIREFLY) == GL_REUSED_FIREFLY;
                buffered += frame == 4 && object_integer(name, GL_OBJ_OUTCOME_FIREFLY) == GL_BUFFERED_FIREFLY;
            }
        }
        assert_in_range(reused, 4, CROWD - 1);
        assert_int_equal(buffered, 0);
    }
}

static void a_halt_starts_the_work_and_then_costs_nothing(UNUSED void **state)
{
    open_scene(1);
    const struct pipe_statistics *statistics = pipe_statistics(gl_current_pipe());
    start_frame(0, 0, 0);
    draw_triangle();
    glHaltFIREFLY();
    for (int tries = 0; !statistics->tiles_shaded && tries < 10000; tries++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    assert_int_not_equal(statistics->tiles_shaded, 0);
    glFinish();
    clock_t before = clock();
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    assert_in_range(clock() - before, 0, CLOCKS_PER_SEC / 100);
}

static void an_identical_frame_shades_no_tile(UNUSED void **state)
{
    open_scene(4);
    const struct pipe_statistics *statistics = pipe_statistics(gl_current_pipe());
    uint64_t before = 0;
    for (int frame = 0; frame < 4; frame++) {
        before = statistics->tiles_shaded;
        frame_at(50, 50);
        draw_occluders();
        harness_swap();
        glFinish();
    }
    assert_outcome(GL_REUSED_FIREFLY);
    assert_int_not_equal(before, 0);
    assert_int_equal(statistics->tiles_shaded, before);
}

static void the_loader_finds_every_command(UNUSED void **state)
{
    FireflyCommands commands;
    assert_true(fireflyLoad(&commands, gl_get_proc_address));
    FireflyFunction functions[sizeof commands / sizeof(FireflyFunction)];
    memcpy(functions, &commands, sizeof commands);
    for (size_t i = 0; i < ARRAY_COUNT(functions); i++)
        assert_non_null(functions[i]);
    harness_close();
    assert_false(fireflyLoad(&commands, gl_get_proc_address));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(names_come_and_go),
        GL_TEST(misuse_raises_errors_and_loses_nothing),
        GL_TEST(an_object_is_classed_and_regains_its_buffer),
        GL_TEST(opaque_objects_of_every_kind_are_reused),
        GL_TEST(shifted_images_miss_nothing),
        GL_TEST(an_age_redraws_and_rest_is_exact),
        GL_TEST(a_slow_turn_is_redrawn_at_the_tolerance),
        GL_TEST(vouching_needs_a_valid_buffer),
        GL_TEST(brackets_go_into_lists),
        GL_TEST(the_budget_holds_without_thrashing),
        GL_TEST(a_halt_starts_the_work_and_then_costs_nothing),
        GL_TEST(an_identical_frame_shades_no_tile),
        GL_TEST(the_loader_finds_every_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
