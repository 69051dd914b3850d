/* Vertex array objects, base vertices, and the types of array that OpenGL 2.1's extensions add. */
#include "gl/glsl.h"

static GLuint create_buffer(GLenum target, const void *data, size_t size)
{
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)size, data, GL_STATIC_DRAW);
    return buffer;
}

static void an_object_holds_its_arrays_and_indices(UNUSED void **state)
{
    const uint32_t colors[2][4] = {{red, red, red, red}, {blue, blue, blue, blue}};
    GLuint objects[2], buffers[2];
    glGenVertexArrays(2, objects);
    assert_false(glIsVertexArray(objects[0]));
    for (int i = 0; i < 2; i++) {
        glBindVertexArray(objects[i]);
        create_buffer(GL_ELEMENT_ARRAY_BUFFER, (GLubyte[]){0, 1, 2, 3}, 4);
        create_buffer(GL_ARRAY_BUFFER, square, sizeof(square));
        glVertexPointer(2, GL_FLOAT, 0, NULL);
        buffers[i] = create_buffer(GL_ARRAY_BUFFER, colors[i], sizeof(colors[i]));
        glColorPointer(4, GL_UNSIGNED_BYTE, 0, NULL);
        glEnableClientState(GL_VERTEX_ARRAY);
        glEnableClientState(GL_COLOR_ARRAY);
    }
    glBindVertexArray(0);
    assert_int_equal(get_integer(GL_ARRAY_BUFFER_BINDING), buffers[1]);
    assert_int_equal(get_integer(GL_ELEMENT_ARRAY_BUFFER_BINDING), 0);
    /* Objects that are not bound keep a deleted buffer. */
    glDeleteBuffers(2, buffers);
    for (int i = 0; i < 2; i++) {
        glBindVertexArray(objects[i]);
        glDrawElements(GL_QUADS, 4, GL_UNSIGNED_BYTE, NULL);
        assert_all(colors[i][0]);
    }
    assert_refused(glVertexPointer(2, GL_FLOAT, 0, square), GL_INVALID_OPERATION);
    assert_refused(glBindVertexArray(objects[1] + 1), GL_INVALID_OPERATION);

    glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    glDisableClientState(GL_COLOR_ARRAY);
    glBindVertexArray(objects[0]);
    glPopClientAttrib();
    assert_int_equal(get_integer(GL_VERTEX_ARRAY_BINDING), objects[1]);
    assert_true(glIsEnabled(GL_COLOR_ARRAY));
    glPushClientAttrib(GL_CLIENT_VERTEX_ARRAY_BIT);
    glDeleteVertexArrays(2, objects);
    glPopClientAttrib();
    assert_int_equal(get_integer(GL_VERTEX_ARRAY_BINDING), 0);
}

/* One vertex is drawn, whose colour is its number. Far indices make the draw sparse. */
static void the_base_is_added_to_each_index(UNUSED void **state)
{
    enum { VERTICES = 3000 };
    static struct {
        float position[2];
        uint32_t color;
    } vertices[VERTICES];
    for (uint32_t i = 0; i < VERTICES; i++)
        vertices[i].color = i + 1;
    create_buffer(GL_ARRAY_BUFFER, vertices, sizeof(vertices));
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glPointSize(4);
    for (int round = 0; round < 300; round++) {
        bool buffered = random_int(0, 1), listed = random_int(0, 1);
        uintptr_t start = buffered ? 0 : (uintptr_t)vertices;
        glBindBuffer(GL_ARRAY_BUFFER, buffered);
        glVertexPointer(2, GL_FLOAT, sizeof(*vertices), (void *)start);
        glColorPointer(4, GL_UNSIGNED_BYTE, sizeof(*vertices), (void *)(start + sizeof(vertices->position)));
        int margin = buffered ? VERTICES / 4 : 0, vertex = random_int(-margin, VERTICES - 1 + margin);
        int other = random_int(0, VERTICES - 1), base = MIN(vertex, other) - random_int(0, VERTICES);
        glClear(GL_COLOR_BUFFER_BIT);
        glNewList(1, listed ? GL_COMPILE : GL_COMPILE_AND_EXECUTE);
        glDrawElementsBaseVertex(GL_POINTS, 2, GL_UNSIGNED_SHORT, (GLushort[]){other - base, vertex - base},
                                 base);
        glEndList();
        if (listed)
            glCallList(1);
        uint32_t seen = read_pixel(32, 32);
        if (vertex >= 0 && vertex < VERTICES)
            assert_int_equal(seen, vertex + 1);
        else
            assert_true(seen == 0 || seen == (uint32_t)other + 1);
    }
}

static void half_fixed_and_bgra_arrays_are_read(UNUSED void **state)
{
    static const GLushort halves[4][2] = {
        {0xbc00, 0xbc00}, {0x0001, 0xbc00}, {0x0001, 0x3800}, {0xbc00, 0x3800}};
    static const GLfixed fixed[4][2] = {{-65536, -65536}, {0, -65536}, {0, 32768}, {-65536, 32768}};
    const uint32_t colors[] = {red, red, red, red};
    glColorPointer(GL_BGRA, GL_UNSIGNED_BYTE, 0, colors);
    glEnableClientState(GL_COLOR_ARRAY);
    glEnableVertexAttribArray(0);
    assert_int_equal(get_integer(GL_COLOR_ARRAY_SIZE), GL_BGRA);
    for (int round = 0; round < 4; round++) {
        glVertexAttribPointer(0, 2, round % 2 ? GL_FIXED : GL_HALF_FLOAT, GL_FALSE, 0,
                              round % 2 ? (void *)fixed : (void *)halves);
        glNewList(1, GL_COMPILE);
        glDrawArrays(GL_QUADS, 0, 4);
        glEndList();
        glClear(GL_COLOR_BUFFER_BIT);
        if (round / 2)
            glCallList(1);
        else
            glDrawArrays(GL_QUADS, 0, 4);
        assert_rect(0, 0, 32, 48, blue);
        assert_pixel(32, 47, 0);
        assert_pixel(31, 48, 0);
    }
    assert_refused(glColorPointer(GL_BGRA, GL_FLOAT, 0, colors), GL_INVALID_OPERATION);
    assert_refused(glVertexAttribPointer(1, GL_BGRA, GL_UNSIGNED_BYTE, GL_FALSE, 0, colors),
                   GL_INVALID_OPERATION);
    assert_refused(glVertexPointer(GL_BGRA, GL_UNSIGNED_BYTE, 0, colors), GL_INVALID_VALUE);
    assert_refused(glVertexPointer(2, GL_FIXED, 0, fixed), GL_INVALID_ENUM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(an_object_holds_its_arrays_and_indices),
        GL_TEST(the_base_is_added_to_each_index),
        GL_TEST(half_fixed_and_bgra_arrays_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
