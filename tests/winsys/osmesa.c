/* This links libOSMesa alone. */
#include "gl/harness.h"

#include <GL/osmesa.h>
#include <pthread.h>
#include <string.h>

enum { WIDTH = 5, HEIGHT = 3, ROW_LENGTH = 7, UNTOUCHED = 0xab };

/* The bottom left pixel gets red 255, green 51, blue 0 and alpha 102. The rest are zeros. */
static void draw_corner(void)
{
    assert_firefly_answers();
    use_window_coordinates();
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glColor4ub(255, 51, 0, 102);
    glRecti(0, 0, 1, 1);
    glFlush();
}

static void assert_layout(GLenum format, GLenum type, const void *corner, size_t size, bool y_up,
                          int row_length)
{
    uint8_t actual[ROW_LENGTH * HEIGHT * 16], expected[sizeof actual];
    memset(actual, UNTOUCHED, sizeof actual);
    memset(expected, UNTOUCHED, sizeof expected);
    size_t stride = (row_length ?: WIDTH) * size;
    for (int y = 0; y < HEIGHT; y++)
        memset(expected + y * stride, 0, WIDTH * size);
    memcpy(expected + (y_up ? 0 : HEIGHT - 1) * stride, corner, size);

    OSMesaContext context = OSMesaCreateContext(format, NULL);
    assert_true(OSMesaMakeCurrent(context, actual, type, WIDTH, HEIGHT));
    OSMesaPixelStore(OSMESA_Y_UP, y_up);
    OSMesaPixelStore(OSMESA_ROW_LENGTH, row_length);
    draw_corner();
    assert_memory_equal(actual, expected, sizeof actual);
    OSMesaDestroyContext(context);
}

static void every_format_row_length_and_orientation(UNUSED void **state)
{
    const struct {
        GLenum format, type;
        const void *corner;
        size_t size;
    } cases[] = {
        {OSMESA_RGBA, GL_UNSIGNED_BYTE, (uint8_t[]){255, 51, 0, 102}, 4},
        {OSMESA_BGRA, GL_UNSIGNED_BYTE, (uint8_t[]){0, 51, 255, 102}, 4},
        {OSMESA_ARGB, GL_UNSIGNED_BYTE, (uint8_t[]){102, 255, 51, 0}, 4},
        {OSMESA_RGB, GL_UNSIGNED_BYTE, (uint8_t[]){255, 51, 0}, 3},
        {OSMESA_BGR, GL_UNSIGNED_BYTE, (uint8_t[]){0, 51, 255}, 3},
        {OSMESA_RGB_565, GL_UNSIGNED_SHORT_5_6_5, (uint16_t[]){31 << 11 | 13 << 5}, 2},
        {OSMESA_RGBA, GL_UNSIGNED_SHORT, (uint16_t[]){0xffff, 0x3333, 0, 0x6666}, 8},
        {OSMESA_RGBA, GL_FLOAT, (float[]){1, 0.2F, 0, 0.4F}, 16},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        for (int variant = 0; variant < 4; variant++)
            assert_layout(cases[i].format, cases[i].type, cases[i].corner, cases[i].size, variant & 1,
                          variant & 2 ? ROW_LENGTH : 0);
}

static uint32_t value_at(const void *values, int bytes, int index)
{
    uint32_t value = 0;
    memcpy(&value, (const char *)values + (ptrdiff_t)index * bytes, bytes);
    return value;
}

static void depth_has_mesas_layout_and_follows_each_flush(UNUSED void **state)
{
    static const struct {
        int depth_bits, stencil_bits, bytes;
        uint32_t far; /* with stencil 0x5a */
    } cases[] = {{16, 0, 2, 0xffff},     {24, 0, 4, 0xffffff},   {32, 0, 4, 0xffffff},
                 {16, 8, 4, 0x5affffff}, {24, 8, 4, 0x5affffff}, {0, 8, 1, 0x5a}};
    for (size_t i = 0; i < 2 * ARRAY_COUNT(cases); i++) {
        uint32_t pixels[WIDTH * HEIGHT], far = cases[i / 2].far, depth_mask = far > 0xff ? far & 0xffffff : 0;
        OSMesaContext context =
            OSMesaCreateContextExt(OSMESA_RGBA, cases[i / 2].depth_bits, cases[i / 2].stencil_bits, 0, NULL);
        assert_true(OSMesaMakeCurrent(context, pixels, GL_UNSIGNED_BYTE, WIDTH, HEIGHT));
        OSMesaPixelStore(OSMESA_Y_UP, i % 2);
        glClearStencil(0x5a);
        glClear(GL_STENCIL_BUFFER_BIT);
        draw_corner();
        GLint width, height, bytes;
        void *depth;
        assert_true(OSMesaGetDepthBuffer(context, &width, &height, &bytes, &depth));
        assert_true(width == WIDTH && height == HEIGHT && bytes == cases[i / 2].bytes);
        assert_in_range(value_at(depth, bytes, 0) & depth_mask, depth_mask / 2, (depth_mask + 1) / 2);
        assert_int_equal(value_at(depth, bytes, 1), far);

        glClearDepth(0);
        glClearStencil(0);
        glClear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
        glFlush();
        assert_int_equal(value_at(depth, bytes, WIDTH * HEIGHT - 1), 0);

        /* A larger picture does not fit the old copy, which stays readable. */
        uint32_t larger[4 * WIDTH * HEIGHT];
        assert_true(OSMesaMakeCurrent(context, larger, GL_UNSIGNED_BYTE, 2 * WIDTH, 2 * HEIGHT));
        glClearDepth(1);
        glClearStencil(0x5a);
        glClear(GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
        glFlush();
        assert_int_equal(value_at(depth, bytes, 1), 0);
        assert_true(OSMesaGetDepthBuffer(context, &width, &height, &bytes, &depth));
        assert_int_equal(value_at(depth, bytes, width * height - 1), far);
        OSMesaDestroyContext(context);
    }
}

static void clear_to(uint8_t red)
{
    assert_firefly_answers();
    glClearColor((float)red / 255, 0, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT);
}

static void pending_picture_goes_to_the_new_buffer(UNUSED void **state)
{
    uint32_t first = UNTOUCHED, second = UNTOUCHED;
    OSMesaContext context = OSMesaCreateContext(OSMESA_RGBA, NULL);
    assert_true(OSMesaMakeCurrent(context, &first, GL_UNSIGNED_BYTE, 1, 1));
    glDrawBuffer(GL_BACK);
    assert_gl_error(GL_NO_ERROR);
    clear_to(7);
    assert_true(OSMesaMakeCurrent(context, &second, GL_UNSIGNED_BYTE, 1, 1));
    glFinish();
    assert_true(first == UNTOUCHED && second == 7);
    clear_to(8);
    assert_true(OSMesaMakeCurrent(NULL, NULL, 0, 0, 0));
    assert_int_equal(second, 8);
    OSMesaDestroyContext(context);
}

struct turn {
    OSMesaContext context;
    uint32_t pixel;
    pthread_barrier_t barrier;
    bool releases;
};

/* Draws once, and leaves only after the context has gone back to the main thread. */
static void *take_turn(void *data)
{
    struct turn *turn = data;
    if (OSMesaMakeCurrent(turn->context, &turn->pixel, GL_UNSIGNED_BYTE, 1, 1)) {
        clear_to(1);
        glFinish();
    }
    pthread_barrier_wait(&turn->barrier);
    pthread_barrier_wait(&turn->barrier);
    if (turn->releases)
        OSMesaMakeCurrent(NULL, NULL, 0, 0, 0);
    return NULL;
}

static void context_moves_between_threads_without_a_release(UNUSED void **state)
{
    for (int round = 0; round < 4; round++) {
        bool destroyed_first = round / 2;
        struct turn turn = {.context = OSMesaCreateContext(OSMESA_RGBA, NULL), .releases = round % 2};
        pthread_barrier_init(&turn.barrier, NULL, 2);
        uint32_t own = UNTOUCHED;
        assert_true(OSMesaMakeCurrent(turn.context, &own, GL_UNSIGNED_BYTE, 1, 1));
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, take_turn, &turn), 0);
        pthread_barrier_wait(&turn.barrier);
        assert_int_equal(turn.pixel, 1);
        clear_to(2); /* it is still current here too */
        glFinish();
        assert_int_equal(turn.pixel, 2);

        assert_true(OSMesaMakeCurrent(turn.context, &own, GL_UNSIGNED_BYTE, 1, 1));
        clear_to(3);
        if (destroyed_first)
            OSMesaDestroyContext(turn.context);
        pthread_barrier_wait(&turn.barrier);
        pthread_join(thread, NULL);
        pthread_barrier_destroy(&turn.barrier);
        assert_int_equal(own, UNTOUCHED);
        if (destroyed_first)
            continue;
        glFinish();
        assert_int_equal(own, 3);
        OSMesaDestroyContext(turn.context);
    }
}

/* Exactly the versions up to GL_VERSION's. */
static void versions_on_offer_are_granted(UNUSED void **state)
{
    uint32_t pixel;
    OSMesaContext context = OSMesaCreateContext(OSMESA_RGBA, NULL);
    assert_true(OSMesaMakeCurrent(context, &pixel, GL_UNSIGNED_BYTE, 1, 1));
    bool has_2_1 = !strncmp((const char *)glGetString(GL_VERSION), "2.1", 3);
    OSMesaDestroyContext(context);
    for (int minor = 0; minor <= 2; minor++) {
        context = OSMesaCreateContextAttribs(
            (int[]){OSMESA_CONTEXT_MAJOR_VERSION, 2, OSMESA_CONTEXT_MINOR_VERSION, minor, 0}, NULL);
        assert_int_equal(context != NULL, has_2_1 && minor <= 1);
        OSMesaDestroyContext(context);
    }
}

static void replaced_buffer_is_left_alone(UNUSED void **state)
{
    uint32_t small[1] = {UNTOUCHED}, large[4] = {0};
    OSMesaContext context = OSMesaCreateContext(OSMESA_RGBA, NULL);
    assert_true(OSMesaMakeCurrent(context, small, GL_UNSIGNED_BYTE, 1, 1));
    assert_firefly_answers();
    glClearColor(1, 1, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    assert_true(OSMesaMakeCurrent(context, large, GL_UNSIGNED_BYTE, 2, 2));
    glClear(GL_COLOR_BUFFER_BIT);
    glFinish();
    assert_true(small[0] == UNTOUCHED && large[3] == 0xffffffff);
    OSMesaDestroyContext(context);
    assert_null(OSMesaGetCurrentContext());
}

static void bad_requests_are_refused(UNUSED void **state)
{
    uint32_t pixel;
    assert_null(OSMesaCreateContext(OSMESA_COLOR_INDEX, NULL));
    assert_null(OSMesaCreateContextAttribs((int[]){OSMESA_CONTEXT_MAJOR_VERSION, 3, 0}, NULL));
    OSMesaContext context = OSMesaCreateContextAttribs((int[]){OSMESA_CONTEXT_MINOR_VERSION, 3, 0}, NULL);
    assert_non_null(context);
    assert_false(OSMesaMakeCurrent(context, &pixel, GL_UNSIGNED_BYTE, 0, 1));
    assert_false(OSMesaMakeCurrent(context, &pixel, GL_UNSIGNED_BYTE, 1 << 20, 1));
    assert_false(OSMesaMakeCurrent(context, &pixel, GL_UNSIGNED_SHORT_5_6_5, 1, 1));
    assert_null(OSMesaGetProcAddress("glBindBufferBase"));
    assert_non_null(OSMesaGetProcAddress("glBegin"));
    OSMesaDestroyContext(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_row_length_and_orientation),
        cmocka_unit_test(depth_has_mesas_layout_and_follows_each_flush),
        cmocka_unit_test(pending_picture_goes_to_the_new_buffer),
        cmocka_unit_test(context_moves_between_threads_without_a_release),
        cmocka_unit_test(versions_on_offer_are_granted),
        cmocka_unit_test(replaced_buffer_is_left_alone),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
