/* How much memory the driver holds, and that none of it shows. */
#include "exec/codegen/pages.h"
#include "gl/harness.h"
#include "resources.h"
#include "util/cpu.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>

enum { MEBIBYTE = 1 << 20, BOUND = 400 * MEBIBYTE, SIDE = 512 };

static char filling[SIDE * SIDE * 4];

static size_t heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

/* Images' tiles are mapped, and not on the heap. */
static size_t mapped_pages(void)
{
    char line[100] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return strtoul(line, NULL, 10);
}

static void cycle_contexts(int count)
{
    while (count--) {
        harness_open(HARNESS_SIZE, HARNESS_SIZE, NULL);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, filling);
        glEnable(GL_TEXTURE_2D);
        glNewList(1, GL_COMPILE_AND_EXECUTE);
        glRectf(0, 0, 0.1F, 0.1F);
        glEndList();
        harness_swap();
        harness_close();
    }
}

static void assert_cycles_leave_nothing(void (*cycle)(int count))
{
    cycle(500);
    size_t heap = heap_bytes(), pages = mapped_pages(), code = code_pages_bytes();
    int threads = count_threads(), files = count_descriptors();
    cycle(10000);
    /* Less than the smallest allocation for each cycle. */
    assert_in_range(heap_bytes(), 0, heap + 10000 * (size_t)16);
    assert_in_range(mapped_pages(), 0, pages + 1000);
    assert_int_equal(code_pages_bytes(), code);
    assert_int_equal(count_threads(), threads);
    assert_int_equal(count_descriptors(), files);
}

static void ten_thousand_contexts_leave_nothing(UNUSED void **state)
{
    assert_cycles_leave_nothing(cycle_contexts);
}

/* No two programs are alike, so a cache of them would grow. */
static void cycle_shaders(int count)
{
    static int number;
    while (count--) {
        char vertex[200], fragment[200];
        number++;
        snprintf(vertex, sizeof vertex,
                 "varying float v; void main() { gl_Position = gl_Vertex; v = gl_Vertex.w * %d.0; }", number);
        snprintf(fragment, sizeof fragment,
                 "varying float v; void main() { gl_FragColor = vec4(abs(v - %d.0) < 0.5); }", number);
        GLuint program = use_program(vertex, fragment);
        glClear(GL_COLOR_BUFFER_BIT);
        glRectf(-1, -1, -0.9F, -0.9F);
        assert_pixel(0, 0, rgba(255, 255, 255, 255));
        assert_true(code_pages_bytes() > 0 || cpu_simd_level() < SIMD_LEVEL_AVX2);
        glUseProgram(0);
        glDeleteProgram(program);
    }
    glRectf(-1, -1, 1, 1);
    glFinish();
    assert_int_equal(code_pages_bytes(), 0);
}

static void ten_thousand_shaders_leave_nothing(UNUSED void **state)
{
    assert_cycles_leave_nothing(cycle_shaders);
}

/* Each of these tests asks for more than twice the bound in all. */
static void assert_bounded(void (*step)(void), int count)
{
    size_t before = heap_bytes();
    while (count--) {
        step();
        assert_in_range(heap_bytes(), 0, before + BOUND);
    }
}

static void draw_from_new_buffer(void)
{
    glBufferData(GL_ARRAY_BUFFER, 16 * (GLsizeiptr)MEBIBYTE, NULL, GL_STREAM_DRAW);
    glDrawArrays(GL_POINTS, 0, 1);
}

static void replaced_buffers_do_not_pile_up(UNUSED void **state)
{
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glInterleavedArrays(GL_V2F, 0, NULL);
    assert_bounded(draw_from_new_buffer, 60);
}

static void draw_with_new_texture(void)
{
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, filling);
    glRectf(0, 0, 0.1F, 0.1F);
}

static void replaced_textures_do_not_pile_up(UNUSED void **state)
{
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glEnable(GL_TEXTURE_2D);
    assert_bounded(draw_with_new_texture, 900);
}

static void draw_sparse_array(void) { glDrawArrays(GL_POINTS, 0, sizeof filling / 256); }

static void draws_do_not_pile_up(UNUSED void **state)
{
    glInterleavedArrays(GL_V2F, 256, filling);
    assert_bounded(draw_sparse_array, 900);
}

static void draw_to_new_map(void)
{
    enum { TRIANGLES = 100000 };
    static GLuint map;
    glBindTexture(GL_TEXTURE_2D, ++map);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, SIDE, SIDE, 0, GL_DEPTH_COMPONENT, GL_FLOAT, NULL);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, map, 0);
    glClear(GL_DEPTH_BUFFER_BIT);
    glBegin(GL_TRIANGLES);
    for (int i = 0; i < 3 * TRIANGLES; i++)
        glVertex2f(i % 3 == 1 ? 0.005F : 0, i % 3 == 2 ? 0.005F : 0);
    glEnd();
}

static void lazy_depth_passes_do_not_pile_up(UNUSED void **state)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
    glViewport(0, 0, SIDE, SIDE);
    glEnable(GL_DEPTH_TEST);
    assert_bounded(draw_to_new_map, 80);
}

/* A map that has to copy the buffer returns another address. */
static void mapping_between_small_draws_copies_the_buffer_once(UNUSED void **state)
{
    enum { DRAWS = 32 };
    use_window_coordinates();
    glBindBuffer(GL_ARRAY_BUFFER, 1);
    glBufferData(GL_ARRAY_BUFFER, MEBIBYTE, NULL, GL_STREAM_DRAW);
    glInterleavedArrays(GL_V2F, 0, NULL);
    for (int indexed = 0; indexed < 2; indexed++) {
        int copies = 0;
        const float *last = NULL;
        for (int x = 0; x < DRAWS; x++) {
            float *position = glMapBuffer(GL_ARRAY_BUFFER, GL_WRITE_ONLY);
            copies += last && position != last;
            last = position;
            position[0] = (float)x + 0.5F;
            position[1] = (float)indexed + 0.5F;
            glUnmapBuffer(GL_ARRAY_BUFFER);
            if (indexed)
                glDrawElements(GL_POINTS, 1, GL_UNSIGNED_BYTE, &(GLubyte){0});
            else
                glDrawArrays(GL_POINTS, 0, 1);
        }
        assert_in_range(copies, 0, 1);
        assert_rect(0, indexed, DRAWS, 1, rgba(255, 255, 255, 255));
        /* Large draws make the buffer go back to being shared. */
        for (int i = 0; i < 2; i++)
            glDrawArrays(GL_LINES, 2, MEBIBYTE / 8 - 2);
    }
}

static void assert_all_zeros(const char *bytes, size_t size)
{
    assert_true(!bytes[0] && !memcmp(bytes, bytes + 1, size - 1));
}

static void new_objects_show_no_old_contents(UNUSED void **state)
{
    static char seen[sizeof filling];
    for (int round = 0; round < 6; round++) {
        const char *data = round % 2 ? NULL : memset(filling, 0x5a, sizeof filling);
        harness_open(SIDE, SIDE, NULL);
        glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, seen);
        assert_all_zeros(seen, sizeof seen);
        glRecti(-1, -1, 1, 1);
        glBindBuffer(GL_ARRAY_BUFFER, 1);
        glBufferData(GL_ARRAY_BUFFER, sizeof filling, data, GL_STATIC_DRAW);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, SIDE, SIDE, 0, GL_RGBA, GL_UNSIGNED_BYTE, data);
        if (data)
            continue;
        glGetBufferSubData(GL_ARRAY_BUFFER, 0, sizeof seen, seen);
        assert_all_zeros(seen, sizeof seen);
        glTexSubImage2D(GL_TEXTURE_2D, 0, 70, 70, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, seen);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, seen);
        assert_all_zeros(seen, sizeof seen);
    }
    harness_close();
}

int main(void)
{
    setenv("FIREFLY_THREADS", "1", true);
    setenv("FIREFLY_DEBUG", "eager-jit", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_thousand_contexts_leave_nothing),
        GL_TEST(ten_thousand_shaders_leave_nothing),
        GL_TEST(replaced_buffers_do_not_pile_up),
        GL_TEST(replaced_textures_do_not_pile_up),
        GL_TEST(draws_do_not_pile_up),
        GL_TEST(lazy_depth_passes_do_not_pile_up),
        GL_TEST(mapping_between_small_draws_copies_the_buffer_once),
        cmocka_unit_test(new_objects_show_no_old_contents),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
