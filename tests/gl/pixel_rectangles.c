/* glBitmap, glDrawPixels, glCopyPixels, glReadPixels and the accumulation buffer. */
#include "gl/images.h"

#include <math.h>
#include <string.h>

static const GLubyte solid_glyph[8 * 4] = {0xff, 0, 0, 0, 0xff, 0, 0, 0, 0xff, 0, 0, 0, 0xff};

static void bitmaps_draw_their_set_bits_and_advance(UNUSED void **state)
{
    static const GLubyte glyph[2 * 4] = {0xa0, 0x80, 0, 0, 0x40};
    glColor3f(0, 1, 0);
    glWindowPos2i(10, 20);
    glBitmap(9, 2, 1, 2, 12, 1, glyph);
    for (int y = 17; y < 21; y++)
        for (int x = 8; x < 20; x++)
            assert_pixel(x, y,
                         (y == 18 && (x == 9 || x == 11 || x == 17)) || (y == 19 && x == 10) ? GREEN : 0);
    GLint position[4];
    glGetIntegerv(GL_CURRENT_RASTER_POSITION, position);
    assert_int_equal(position[0], 22);
    assert_int_equal(position[1], 21);
}

static void bitmaps_are_textured_at_the_raster_position(UNUSED void **state)
{
    use_new_texture(GL_TEXTURE_2D);
    give_texels(GL_RGBA, 2, 1, (uint32_t[]){RED, BLUE});
    glTexCoord2f(0.75f, 0);
    glRasterPos2i(0, 0);
    glTexCoord2f(0.25f, 0);
    glBitmap(8, 4, 0, 0, 0, 0, solid_glyph);
    assert_rect(32, 32, 8, 4, BLUE);
}

/* Every flush takes the next fence, so two fences in a row show that there was none between them. */
static void text_is_queued_without_a_flush(UNUSED void **state)
{
    glClear(GL_COLOR_BUFFER_BIT);
    uint64_t first = pipe_flush(gl_current_pipe(), "a test");
    glClear(GL_COLOR_BUFFER_BIT);
    uint64_t second = pipe_flush(gl_current_pipe(), "a test");
    for (int glyph = 0; glyph < 256; glyph++) {
        glRasterPos2f(glyph % 8 / 4.0f - 1, -1);
        glBitmap(8, 4, 0, 0, 0, 0, solid_glyph);
        glDrawPixels(1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &(uint32_t){RED});
    }
    assert_int_equal(pipe_flush(gl_current_pipe(), "a test") - second, second - first);
    assert_pixel(8, 0, RED);
    assert_rect(0, 1, 64, 3, WHITE);
}

static void single_depths_are_always_current(UNUSED void **state)
{
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glRectf(-1, -1, 0, 1);
    assert_true(fabs(read_depth(5, 5) - 0.5) < 1e-6);
    for (int x = 0; x < HARNESS_SIZE; x++)
        assert_true(fabs(read_depth(x, 40) - (x < 32 ? 0.5 : 1)) < 1e-6);
    glTranslatef(0, 0, -0.5f);
    glRectf(-1, -1, 1, 1);
    assert_true(fabs(read_depth(5, 5) - 0.25) < 1e-6);
}

static void zoomed_pixels_land_where_the_specification_says(UNUSED void **state)
{
    enum { SIZE = 90 };
    static uint32_t image[SIZE][SIZE];
    random_seed(1);
    fill_randomly(image, sizeof image);
    static const float zooms[] = {1, 1, 2, 3, -1, -2, 0.5f, -0.5f, 1.5f};
    for (int round = 0; round < 60; round++) {
        float zoom[2], corner[2];
        for (int axis = 0; axis < 2; axis++) {
            zoom[axis] = zooms[random_int(0, ARRAY_COUNT(zooms) - 1)];
            corner[axis] = (float)random_int(-60, 100) + 0.125f;
        }
        glClear(GL_COLOR_BUFFER_BIT);
        glWindowPos2fv(corner);
        glPixelZoom(zoom[0], zoom[1]);
        glDrawPixels(SIZE, SIZE, GL_RGBA, GL_UNSIGNED_BYTE, image);
        uint32_t *drawn = read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
        for (int y = 0; y < HARNESS_SIZE; y++) {
            for (int x = 0; x < HARNESS_SIZE; x++) {
                int column = (int)floor((x + 0.5 - corner[0]) / zoom[0]),
                    row = (int)floor((y + 0.5 - corner[1]) / zoom[1]);
                bool inside = column >= 0 && column < SIZE && row >= 0 && row < SIZE;
                assert_int_equal(drawn[y * HARNESS_SIZE + x], inside ? image[row][column] : 0);
            }
        }
        free(drawn);
    }
}

/* A plain copy, one through the fragment stages, and one through the transfer operations. */
static void overlapping_copies_agree_on_every_path(UNUSED void **state)
{
    static uint32_t image[HARNESS_SIZE][HARNESS_SIZE];
    random_seed(2);
    fill_randomly(image, sizeof image);
    for (int round = 0; round < 60; round++) {
        int from_x = random_int(-10, 40), from_y = random_int(-10, 40), size = random_int(1, 50);
        int to_x = random_int(-10, 40), to_y = random_int(-10, 40);
        glWindowPos2i(0, 0);
        glDrawPixels(HARNESS_SIZE, HARNESS_SIZE, GL_RGBA, GL_UNSIGNED_BYTE, image);
        glPushAttrib(GL_ENABLE_BIT | GL_PIXEL_MODE_BIT);
        if (round % 3 == 1)
            glEnable(GL_BLEND);
        if (round % 3 == 2)
            glPixelTransferf(GL_RED_BIAS, 1e-4f);
        glWindowPos2i(to_x, to_y);
        glCopyPixels(from_x, from_y, size, size, GL_COLOR);
        glPopAttrib();

        uint32_t *drawn = read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
        for (int y = 0; y < HARNESS_SIZE; y++) {
            for (int x = 0; x < HARNESS_SIZE; x++) {
                unsigned column = x - to_x + from_x, row = y - to_y + from_y;
                bool copied = x >= to_x && x < to_x + size && y >= to_y && y < to_y + size &&
                              column < HARNESS_SIZE && row < HARNESS_SIZE;
                assert_int_equal(drawn[y * HARNESS_SIZE + x], copied ? image[row][column] : image[y][x]);
            }
        }
        free(drawn);
    }
}

static void stencil_pixels_obey_only_the_mask_and_scissor(UNUSED void **state)
{
    GLuint query, samples;
    glGenQueries(1, &query);
    glBeginQuery(GL_SAMPLES_PASSED, query);
    glEnable(GL_ALPHA_TEST);
    glAlphaFunc(GL_GREATER, 0.5f);
    glColor4f(1, 1, 1, 0);
    glStencilMask(0x0f);
    glEnable(GL_SCISSOR_TEST);
    glScissor(1, 0, 2, 1);
    glWindowPos2i(0, 0);
    glDrawPixels(2, 1, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, (GLubyte[]){0x77, 0x35});
    assert_int_equal(read_stencil(0, 0), 0);
    assert_int_equal(read_stencil(1, 0), 5);

    glRectf(-1, -1, 1, 1);
    assert_pixel(1, 0, 0);
    glColor4f(1, 1, 1, 1);
    glRectf(-1, -1, 1, 1);
    glEndQuery(GL_SAMPLES_PASSED);
    glGetQueryObjectuiv(query, GL_QUERY_RESULT, &samples);
    assert_int_equal(samples, 2);
    assert_pixel(1, 0, WHITE);
    assert_int_equal(read_stencil(1, 0), 5);
}

static void lists_keep_the_pixels_that_were_unpacked(UNUSED void **state)
{
    uint32_t colors[2][2] = {{RED, GREEN}, {RED, BLUE}};
    GLubyte bits[1] = {0x04};
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 2);
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 1);
    glPixelStorei(GL_UNPACK_LSB_FIRST, GL_TRUE);
    glNewList(1, GL_COMPILE);
    glDrawPixels(1, 2, GL_RGBA, GL_UNSIGNED_BYTE, colors);
    glBitmap(3, 1, -1, 0, 0, 0, bits);
    glTexImage2D(GL_PROXY_TEXTURE_2D, 0, GL_RGB, 4, 4, 0, GL_RGB, GL_FLOAT, NULL);
    glDrawPixels(1, 1, GL_RGBA, GL_UNSIGNED_SHORT_5_6_5, colors);
    glEndList();
    assert_gl_error(GL_NO_ERROR);
    assert_int_equal(level_parameter(GL_PROXY_TEXTURE_2D, 0, GL_TEXTURE_WIDTH), 4);

    memset(colors, 0, sizeof colors);
    bits[0] = 0;
    glPixelStorei(GL_UNPACK_SKIP_PIXELS, 7);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 1);
    glWindowPos2i(0, 0);
    glCallList(1);
    assert_gl_error(GL_INVALID_OPERATION);
    assert_pixel(0, 0, GREEN);
    assert_pixel(0, 1, BLUE);
    assert_pixel(1, 0, 0);
    assert_pixel(2, 0, WHITE);
}

static void reading_outside_leaves_memory_alone(UNUSED void **state)
{
    uint32_t pixels[4] = {1, 2, 3, 4};
    clear_to(GREEN);
    glReadPixels(INT32_MAX, INT32_MIN, 2, 2, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glReadPixels(-1, HARNESS_SIZE - 1, 2, 2, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    assert_memory_equal(pixels, ((uint32_t[]){1, GREEN, 3, 4}), sizeof pixels);
    glCopyPixels(INT32_MIN, INT32_MAX, INT32_MAX, INT32_MAX, GL_COLOR);
    glPixelZoom(NAN, 0);
    glDrawPixels(2, 2, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glBitmap(8, 4, INFINITY, NAN, 0, 0, solid_glyph);
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, GREEN);
}

static void accumulation_averages_frames(UNUSED void **state)
{
    glClear(GL_ACCUM_BUFFER_BIT);
    for (int frame = 0; frame < 16; frame++) {
        clear_to(rgba(frame * 16, 255, 7, frame % 2 * 100));
        glAccum(GL_ACCUM, 1 / 16.0f);
    }
    glEnable(GL_BLEND);
    glBlendFunc(GL_ZERO, GL_ZERO);
    glAccum(GL_RETURN, 1);
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, rgba(120, 255, 7, 50));

    glEnable(GL_SCISSOR_TEST);
    glScissor(4, 4, 8, 8);
    glAccum(GL_MULT, -1);
    glAccum(GL_ADD, 1);
    glDisable(GL_SCISSOR_TEST);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_FALSE);
    glAccum(GL_RETURN, 1);
    assert_rect(4, 4, 8, 8, rgba(135, 0, 248, 50));
    assert_pixel(3, 4, rgba(120, 255, 7, 50));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(bitmaps_draw_their_set_bits_and_advance),
        GL_TEST(bitmaps_are_textured_at_the_raster_position),
        GL_TEST(text_is_queued_without_a_flush),
        GL_TEST(single_depths_are_always_current),
        GL_TEST(zoomed_pixels_land_where_the_specification_says),
        GL_TEST(overlapping_copies_agree_on_every_path),
        GL_TEST(stencil_pixels_obey_only_the_mask_and_scissor),
        GL_TEST(lists_keep_the_pixels_that_were_unpacked),
        GL_TEST(reading_outside_leaves_memory_alone),
        GL_TEST(accumulation_averages_frames),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
