#include "harness.h"

#include <string.h>

static const float square[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
static const GLubyte corners[] = {0, 1, 2, 3};

static void assert_all(uint32_t color) { assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, color); }

static void use_square_buffer(void)
{
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, sizeof(square), square, GL_DYNAMIC_DRAW);
    glVertexPointer(2, GL_FLOAT, 0, NULL);
    glEnableClientState(GL_VERTEX_ARRAY);
}

/* Quake III does this for every pass after the first. */
static void colors_may_change_while_arrays_are_locked(UNUSED void **state)
{
    uint32_t colors[4];
    glVertexPointer(2, GL_FLOAT, 0, square);
    glEnableClientState(GL_VERTEX_ARRAY);
    glLockArraysEXT(0, 4);
    glColorPointer(4, GL_UNSIGNED_BYTE, 0, colors);
    glEnableClientState(GL_COLOR_ARRAY);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    for (int pass = 0; pass < 3; pass++) {
        colors[0] = colors[1] = colors[2] = colors[3] = (uint32_t)(50 + pass) << 8 * pass;
        glDrawElements(GL_QUADS, 4, GL_UNSIGNED_BYTE, corners);
    }
    assert_all(rgba(50, 51, 52, 0));

    GLint count;
    glGetIntegerv(GL_ARRAY_ELEMENT_LOCK_COUNT_EXT, &count);
    assert_int_equal(count, 4);
    glLockArraysEXT(0, 4);
    assert_gl_error(GL_INVALID_OPERATION);
    glUnlockArraysEXT();
    assert_gl_error(GL_NO_ERROR);
    glUnlockArraysEXT();
    assert_gl_error(GL_INVALID_OPERATION);
}

static void nothing_is_read_past_a_buffer(UNUSED void **state)
{
    use_square_buffer();
    glNewList(1, GL_COMPILE_AND_EXECUTE);
    glDrawArrays(GL_QUADS, 1, 4);
    glDrawArrays(GL_QUADS, INT32_MAX, INT32_MAX);
    glDrawElements(GL_QUADS, 4, GL_UNSIGNED_INT, (GLuint[]){0, 1, 2, UINT32_MAX});
    glBegin(GL_POINTS);
    glArrayElement(4);
    glArrayElement(INT32_MAX);
    glEnd();
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 2);
    glDrawElements(GL_QUADS, 4, GL_UNSIGNED_BYTE, NULL);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, sizeof(corners), corners, GL_STATIC_DRAW);
    glDrawElements(GL_QUADS, 8, GL_UNSIGNED_BYTE, NULL);
    glDrawElements(GL_QUADS, 4, GL_UNSIGNED_BYTE, (void *)-2);
    glVertexPointer(2, GL_FLOAT, 0, (void *)-8);
    glDrawArrays(GL_QUADS, 0, 4);
    glEndList();
    glCallList(1);
    assert_all(0);

    glVertexPointer(2, GL_FLOAT, 0, NULL);
    glDrawElements(GL_QUADS, 4, GL_UNSIGNED_BYTE, NULL);
    assert_all(rgba(255, 255, 255, 255));
}

static void queued_draws_keep_a_buffers_old_contents(UNUSED void **state)
{
    use_window_coordinates();
    use_square_buffer();
    for (int i = 0; i < 30; i++) {
        const float column[] = {i, 0, i + 1, 0, i + 1, 8, i, 8};
        if (i % 3 == 0) {
            glBufferData(GL_ARRAY_BUFFER, sizeof(column), column, GL_DYNAMIC_DRAW);
        } else if (i % 3 == 1) {
            glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof(column), column);
        } else {
            memcpy(glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY), column, sizeof(column));
            assert_true(glUnmapBuffer(GL_ARRAY_BUFFER));
        }
        glColor3ub(i, 0, 9);
        glDrawArrays(GL_QUADS, 0, 4);
    }
    glDeleteBuffers(1, &(GLuint){1});
    for (int i = 0; i < 30; i++)
        assert_rect(i, 0, 1, 8, rgba(i, 0, 9, 255));
}

static void mapped_and_deleted_buffers_are_not_drawn(UNUSED void **state)
{
    use_square_buffer();
    assert_memory_equal(glMapBuffer(GL_ARRAY_BUFFER, GL_READ_ONLY), square, sizeof(square));
    glDrawArrays(GL_QUADS, 0, 4);
    assert_gl_error(GL_INVALID_OPERATION);
    glVertexPointer(2, GL_FLOAT, 0, (void *)8);
    glDeleteBuffers(1, &(GLuint){1});
    glDrawArrays(GL_TRIANGLES, 0, 3);
    assert_all(0);
}

static void the_client_stack_restores_arrays_and_bindings(UNUSED void **state)
{
    use_square_buffer();
    glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glInterleavedArrays(GL_T2F_C4UB_V3F, 0, square);
    void *pointer;
    glGetPointerv(GL_VERTEX_ARRAY_POINTER, &pointer);
    assert_ptr_equal(pointer, (const char *)square + 12);
    glPopClientAttrib();

    GLint binding;
    glGetIntegerv(GL_VERTEX_ARRAY_BUFFER_BINDING, &binding);
    assert_int_equal(binding, 1);
    assert_false(glIsEnabled(GL_COLOR_ARRAY));
    glDrawArrays(GL_QUADS, 0, 4);
    assert_all(rgba(255, 255, 255, 255));
}

static void enabling_an_array_is_never_compiled(UNUSED void **state)
{
    glNewList(1, GL_COMPILE);
    glEnable(GL_NORMAL_ARRAY);
    glEndList();
    assert_true(glIsEnabled(GL_NORMAL_ARRAY));
    glDisable(GL_NORMAL_ARRAY);
    glCallList(1);
    assert_false(glIsEnabled(GL_NORMAL_ARRAY));
}

static void use_colors(GLenum type, const void *color, size_t size, char colors[4][32])
{
    for (int i = 0; i < 4; i++)
        memcpy(colors[i], color, size);
    glColorPointer(4, type, sizeof(colors[0]), colors);
}

static void draw_square_by_route(int route)
{
    if (route == 0) {
        glDrawArrays(GL_QUADS, 0, 4);
    } else if (route == 1) {
        glBegin(GL_QUADS);
        for (int i = 0; i < 4; i++)
            glArrayElement(i);
        glEnd();
    } else {
        glNewList(1, GL_COMPILE);
        glDrawArrays(GL_QUADS, 0, 4);
        glEndList();
        glCallList(1);
    }
}

/* Feedback gives the floats themselves. */
static void every_route_converts_attributes_alike(UNUSED void **state)
{
    static const GLenum types[] = {GL_BYTE,           GL_UNSIGNED_BYTE, GL_SHORT,
                                   GL_UNSIGNED_SHORT, GL_INT,           GL_UNSIGNED_INT};
    glVertexPointer(2, GL_FLOAT, 0, square);
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glPolygonMode(GL_FRONT_AND_BACK, GL_POINT);
    for (int round = 0; round < 120; round++) {
        uint32_t words[4] = {0};
        for (int i = 0; round >= 6 && i < 4; i++)
            words[i] = random_bits();
        char colors[4][32];
        use_colors(types[round % 6], words, sizeof(words), colors);
        float results[3][64] = {0};
        for (int route = 0; route < 3; route++) {
            glFeedbackBuffer(64, GL_3D_COLOR, results[route]);
            glRenderMode(GL_FEEDBACK);
            draw_square_by_route(route);
            assert_int_equal(glRenderMode(GL_RENDER), 4 * 8);
            assert_memory_equal(results[route], results[0], sizeof(results[0]));
        }
        if (round < 6)
            assert_true(results[0][4] == 0);
    }
    float color[4];
    glColor4b(0, INT8_MAX, INT8_MIN, -INT8_MAX);
    glGetFloatv(GL_CURRENT_COLOR, color);
    assert_memory_equal(color, ((float[]){0, 1, -1, -1}), sizeof(color));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(every_route_converts_attributes_alike),
        GL_TEST(colors_may_change_while_arrays_are_locked),
        GL_TEST(nothing_is_read_past_a_buffer),
        GL_TEST(queued_draws_keep_a_buffers_old_contents),
        GL_TEST(mapped_and_deleted_buffers_are_not_drawn),
        GL_TEST(the_client_stack_restores_arrays_and_bindings),
        GL_TEST(enabling_an_array_is_never_compiled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
