/* This links libOSMesa alone. */
#include "gl/harness.h"

#include <GL/osmesa.h>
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

static void depth_has_the_bits_asked_for(UNUSED void **state)
{
    for (int bits = 16; bits <= 32; bits += 8) {
        uint32_t pixels[WIDTH * HEIGHT];
        OSMesaContext context = OSMesaCreateContextExt(OSMESA_RGBA, bits, 0, 0, NULL);
        assert_true(OSMesaMakeCurrent(context, pixels, GL_UNSIGNED_BYTE, WIDTH, HEIGHT));
        draw_corner();
        GLint width, height, bytes;
        void *depth;
        assert_true(OSMesaGetDepthBuffer(context, &width, &height, &bytes, &depth));
        assert_true(width == WIDTH && height == HEIGHT && bytes == (bits == 16 ? 2 : 4));
        uint64_t far = (1ULL << bits) - 1;
        assert_in_range(bytes == 2 ? *(uint16_t *)depth : *(uint32_t *)depth, far / 2 - 256, far / 2 + 256);
        assert_int_equal(bytes == 2 ? ((uint16_t *)depth)[1] : ((uint32_t *)depth)[1], far);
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
    assert_null(OSMesaGetProcAddress("glCreateShader"));
    assert_non_null(OSMesaGetProcAddress("glBegin"));
    OSMesaDestroyContext(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_row_length_and_orientation),
        cmocka_unit_test(depth_has_the_bits_asked_for),
        cmocka_unit_test(replaced_buffer_is_left_alone),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
