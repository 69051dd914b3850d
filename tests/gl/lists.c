#include "harness.h"

#include "gl/context.h"

#include <pthread.h>

static float translation(void)
{
    float matrix[16];
    glGetFloatv(GL_MODELVIEW_MATRIX, matrix);
    return matrix[12];
}

static void early_vertices_take_the_color_at_the_call(UNUSED void **state)
{
    use_window_coordinates();
    glColor3ub(9, 9, 9);
    glNewList(1, GL_COMPILE);
    glRecti(2, 0, 3, 1);
    glBegin(GL_POINTS);
    glVertex2f(0.5f, 0.5f);
    glColor3ub(0, 0, 255);
    glVertex2f(1.5f, 0.5f);
    glEnd();
    glEndList();
    for (int red = 100; red <= 200; red += 100) {
        glColor3ub(red, 0, 0);
        glCallList(1);
        glRecti(3, 0, 4, 1);
        for (int x = 0; x < 4; x++)
            assert_pixel(x, 0, x % 2 ? rgba(0, 0, 255, 255) : rgba(red, 0, 0, 255));
    }
}

static void a_list_may_hold_half_a_primitive(UNUSED void **state)
{
    glNewList(1, GL_COMPILE);
    glBegin(GL_QUADS);
    glVertex2i(-1, -1);
    glEndList();
    glNewList(2, GL_COMPILE);
    glVertex2i(1, 1);
    glVertex2i(-1, 1);
    glEndList();

    glCallList(1);
    glVertex2i(1, -1);
    glCallLists(1, GL_2_BYTES, (GLubyte[]){0, 2});
    glEnd();
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, rgba(255, 255, 255, 255));
}

static void errors_come_when_the_list_runs(UNUSED void **state)
{
    glNewList(1, GL_COMPILE);
    glDrawArrays(GL_POLYGON + 1, 0, 3);
    glEndList();
    glNewList(2, GL_COMPILE);
    glRecti(0, 0, 1, 1);
    glEndList();
    assert_gl_error(GL_NO_ERROR);

    glCallList(1);
    assert_gl_error(GL_INVALID_ENUM);
    glBegin(GL_POINTS);
    glCallList(2);
    glEnd();
    assert_gl_error(GL_INVALID_OPERATION);
}

static void recursion_ends_at_the_nesting_limit(UNUSED void **state)
{
    GLint limit;
    glGetIntegerv(GL_MAX_LIST_NESTING, &limit);
    glNewList(1, GL_COMPILE);
    glTranslatef(1, 0, 0);
    glCallList(1);
    glEndList();
    glNewList(2, GL_COMPILE);
    glCallLists(2, GL_UNSIGNED_BYTE, (GLubyte[]){2, 2});
    glEndList();

    glCallList(2);
    glCallList(1);
    assert_float_equal(translation(), limit, 0);
}

static void a_list_is_replaced_only_at_its_end(UNUSED void **state)
{
    glNewList(1, GL_COMPILE);
    glTranslatef(1, 0, 0);
    glEndList();
    glNewList(1, GL_COMPILE_AND_EXECUTE);
    glCallList(1);
    glEndList();
    assert_float_equal(translation(), 1, 0);
}

static void delete_first_list(UNUSED GLenum source, UNUSED GLenum type, UNUSED GLuint id,
                              UNUSED GLenum severity, UNUSED GLsizei length, UNUSED const GLchar *message,
                              UNUSED const void *user)
{
    glDebugMessageCallback(NULL, NULL);
    glDeleteLists(1, 1);
}

static void a_callback_cannot_delete_a_running_list(UNUSED void **state)
{
    glNewList(1, GL_COMPILE);
    glEnd();
    glEndList();
    glEnable(GL_DEBUG_OUTPUT);
    glDebugMessageCallback(delete_first_list, NULL);
    glCallList(1);
    assert_gl_error(GL_INVALID_OPERATION);
    assert_true(glIsList(1));
}

enum { ROUNDS = 2000 };

static void *replace_and_delete(void *context)
{
    gl_make_current(context, NULL, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        glNewList(1, GL_COMPILE);
        for (int i = 0; i < 20; i++) {
            glRecti(0, 0, 0, 0);
            glTranslatef(i % 2 ? 1 : -1, 0, 0);
        }
        glEndList();
        if (round % 2)
            glDeleteLists(1, 1);
    }
    gl_make_current(NULL, NULL, NULL);
    return NULL;
}

static void another_thread_may_delete_a_running_list(UNUSED void **state)
{
    struct gl_context *other = gl_context_create(gl_current->screen, API_OPENGL, NULL, gl_current, false);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, replace_and_delete, other), 0);
    while (pthread_tryjoin_np(thread, NULL) != 0)
        glCallList(1);
    gl_context_destroy(other);
    assert_float_equal(translation(), 0, 0);
    assert_false(glIsList(1));
}

static void generic_arrays_are_compiled_while_programs_are_off(UNUSED void **state)
{
    static const float corners[] = {-1, -1, 1, -1, 1, 1, -1, 1}, greens[] = {0, 1, 0, 1, 0, 1, 0, 1};
    static const char text[] =
        "!!ARBvp1.0 MOV result.position, vertex.position; MOV result.color, vertex.attrib[6]; END";
    glVertexPointer(2, GL_FLOAT, 0, corners);
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexAttribPointerARB(6, 2, GL_FLOAT, GL_FALSE, 0, greens);
    glEnableVertexAttribArrayARB(6);
    glNewList(1, GL_COMPILE);
    glDrawArrays(GL_QUADS, 0, 4);
    glEndList();
    glNewList(2, GL_COMPILE);
    glBegin(GL_QUADS);
    for (int i = 0; i < 4; i++)
        glArrayElement(i);
    glEnd();
    glEndList();

    glProgramStringARB(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, sizeof text - 1, text);
    glEnable(GL_VERTEX_PROGRAM_ARB);
    for (GLuint list = 1; list <= 2; list++) {
        glVertexAttrib3fARB(6, 1, 0, 0);
        glClear(GL_COLOR_BUFFER_BIT);
        glCallList(list);
        assert_pixel(9, 9, rgba(0, 255, 0, 255));
    }
}

static void draw_two_primitives(int vertices)
{
    glColor3f(1, 0, 0);
    glBegin(GL_TRIANGLES);
    for (int i = 0; i < vertices; i++)
        glVertex2f((float)(i * 7 % 5) / 3 - 0.7F, (float)(i * 3 % 4) / 2 - 0.8F);
    glEnd();
    glColor3f(0, 1, 0);
    glBegin(GL_TRIANGLES);
    glVertex2f(0.5F, 0.5F);
    glVertex2f(1, 0.5F);
    glVertex2f(1, 1);
    glEnd();
}

/* Only the list's first glBegin is an error: its vertices join the primitive that is open. */
static void a_list_inside_begin_acts_as_its_commands(UNUSED void **state)
{
    for (GLenum mode = GL_POINTS; mode <= GL_POLYGON; mode++) {
        for (int vertices = 0; vertices < 8; vertices++) {
            glNewList(1, GL_COMPILE);
            draw_two_primitives(vertices);
            glEndList();
            uint32_t *pictures[2];
            for (int listed = 0; listed < 2; listed++) {
                glClear(GL_COLOR_BUFFER_BIT);
                glColor3f(0, 0, 1);
                glBegin(mode);
                glVertex2f(0.9F, -0.9F);
                if (listed)
                    glCallList(1);
                else
                    draw_two_primitives(vertices);
                assert_gl_error(GL_INVALID_OPERATION);
                pictures[listed] = read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
            }
            assert_memory_equal(pictures[0], pictures[1], sizeof(uint32_t[HARNESS_SIZE][HARNESS_SIZE]));
            free(pictures[0]);
            free(pictures[1]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(a_list_inside_begin_acts_as_its_commands),
        GL_TEST(early_vertices_take_the_color_at_the_call),
        GL_TEST(a_list_may_hold_half_a_primitive),
        GL_TEST(generic_arrays_are_compiled_while_programs_are_off),
        GL_TEST(errors_come_when_the_list_runs),
        GL_TEST(recursion_ends_at_the_nesting_limit),
        GL_TEST(a_list_is_replaced_only_at_its_end),
        GL_TEST(a_callback_cannot_delete_a_running_list),
        GL_TEST(another_thread_may_delete_a_running_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
