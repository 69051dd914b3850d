/* A large draw is cut into parts. It must make the same primitives, in the memory that main allows. */
#include "gl/harness.h"
#include "stream/encoder.h"

#include <sys/resource.h>

enum { COUNT = LARGE_DRAW + 30, ADDRESS_SPACE = 1000000000 };

struct vertex {
    float position[2];
    GLubyte color[4];
};

static struct vertex vertices[COUNT];
static GLuint indices[COUNT];

/* Nearly all of the primitives are at one point, and draw nothing. A few vertices on either side of every
 * place where a part may end are not, and neither are the first and last. */
static bool is_telling(int index)
{
    enum { STEP = 1 << 16, REACH = 4 };
    return (index + REACH) % STEP < 2 * REACH || index >= COUNT - REACH;
}

static int make_vertices(UNUSED void **state)
{
    random_seed(1);
    for (int i = 0; i < COUNT; i++) {
        indices[i] = i;
        if (!is_telling(i))
            vertices[i] = (struct vertex){.position = {-2, -2}};
        else
            vertices[i] = (struct vertex){{random_float(-1, 1), random_float(-1, 1)},
                                          {random_bits(), random_bits(), random_bits(), 255}};
    }
    return 0;
}

/* A display list is not cut, so it shows what the whole draws. The exclusive or shows a primitive that is
 * missing or drawn twice, the flat colour shows its last vertex, and the culling its winding. */
static void assert_parts_draw_the_whole(GLenum mode)
{
    uint32_t *pictures[3];
    glNewList(1, GL_COMPILE);
    glDrawArrays(mode, 1, COUNT - 1);
    glEndList();
    for (int way = 0; way < 3; way++) {
        glClear(GL_COLOR_BUFFER_BIT);
        if (way == 0)
            glCallList(1);
        else if (way == 1)
            glDrawArrays(mode, 1, COUNT - 1);
        else
            glDrawElements(mode, COUNT - 1, GL_UNSIGNED_INT, indices + 1);
        pictures[way] = read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
    }
    int drawn = 0;
    for (int i = 0; i < HARNESS_SIZE * HARNESS_SIZE; i++)
        drawn += pictures[0][i] != 0;
    assert_in_range(drawn, 100, HARNESS_SIZE * HARNESS_SIZE);
    for (int way = 1; way < 3; way++)
        assert_memory_equal(pictures[way], pictures[0], sizeof(uint32_t[HARNESS_SIZE][HARNESS_SIZE]));
    for (int way = 0; way < 3; way++)
        free(pictures[way]);
}

static void parts_make_the_same_primitives(UNUSED void **state)
{
    glEnableClientState(GL_VERTEX_ARRAY);
    glEnableClientState(GL_COLOR_ARRAY);
    glVertexPointer(2, GL_FLOAT, sizeof *vertices, vertices->position);
    glColorPointer(4, GL_UNSIGNED_BYTE, sizeof *vertices, vertices->color);
    glEnable(GL_COLOR_LOGIC_OP);
    glLogicOp(GL_XOR);
    glShadeModel(GL_FLAT);
    glEnable(GL_CULL_FACE);
    for (GLenum mode = GL_POINTS; mode <= GL_POLYGON; mode++)
        assert_parts_draw_the_whole(mode);
}

/* Untouched, the array takes only address space; but there is no room for a copy of it. */
static void a_strip_of_a_hundred_million_vertices_is_drawn(UNUSED void **state)
{
    enum { STRIP = 100000000 };
    GLshort(*positions)[3] = calloc(STRIP, sizeof *positions);
    assert_non_null(positions);
    positions[STRIP - 2][0] = positions[STRIP - 1][1] = 1;
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(3, GL_SHORT, 0, positions);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, STRIP);
    free(positions);
    assert_pixel(40, 40, rgba(255, 255, 255, 255));
}

static long peak_mebibytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

/* Every one of them covers a pixel, and so takes room in the bins. */
static void ten_million_triangles_take_bounded_memory(UNUSED void **state)
{
    enum { TRIANGLES = 10000000 };
    GLshort(*positions)[2] = malloc((TRIANGLES + 2) * sizeof *positions);
    assert_non_null(positions);
    for (int i = 0; i < TRIANGLES + 2; i++) {
        positions[i][0] = (GLshort)(i % 3 == 1 ? 2 : 0);
        positions[i][1] = (GLshort)(i % 3 == 2 ? 2 : 0);
    }
    use_window_coordinates();
    glEnableClientState(GL_VERTEX_ARRAY);
    glVertexPointer(2, GL_SHORT, 0, positions);
    long before = peak_mebibytes();
    glDrawArrays(GL_TRIANGLE_STRIP, 0, TRIANGLES + 2);
    free(positions);
    assert_pixel(0, 0, rgba(255, 255, 255, 255));
    assert_in_range(peak_mebibytes(), 0, before + 200);
}

int main(void)
{
    setenv("FIREFLY_THREADS", "1", true);
    if (setrlimit(RLIMIT_AS, &(struct rlimit){ADDRESS_SPACE, ADDRESS_SPACE}))
        return 1;
    const struct CMUnitTest tests[] = {
        GL_TEST(a_strip_of_a_hundred_million_vertices_is_drawn),
        GL_TEST(ten_million_triangles_take_bounded_memory),
        GL_TEST(parts_make_the_same_primitives),
    };
    return cmocka_run_group_tests(tests, make_vertices, NULL);
}
