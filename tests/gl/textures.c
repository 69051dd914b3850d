/* Texture objects and their images. */
#include "gl/images.h"

#include <malloc.h>
#include <string.h>

static void new_textures_hold_zeros(UNUSED void **state)
{
    static uint32_t secret[256 * 256];
    memset(secret, 0x5a, sizeof secret);
    for (int round = 0; round < 4; round++) {
        GLuint used = use_new_texture(GL_TEXTURE_2D);
        give_texels(GL_RGBA, 256, 256, secret);
        draw_textured(1, 1);
        glDeleteTextures(1, &used);
        glFinish();
        use_new_texture(GL_TEXTURE_2D);
        give_texels(round % 2 ? GL_RGB : GL_RGBA, 256, 256, NULL);
        draw_textured(1, 1);
        assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, round % 2 ? BLACK : 0);
    }
    give_texels(GL_RGB, 1, 1, NULL);
    assert_int_equal(only_texel(GL_TEXTURE_2D, 0), BLACK);
}

static void draws_keep_the_texels_that_they_were_given(UNUSED void **state)
{
    use_new_texture(GL_TEXTURE_2D);
    for (int column = 0; column < HARNESS_SIZE; column++) {
        uint32_t texels[2] = {rgba(column, 0, 0, 255)};
        if (column % 4 == 3)
            glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels);
        else
            give_texels(GL_RGBA, 1 + column / 8 % 2, 1, texels);
        glRectf((float)column / 32 - 1, -1, (float)(column + 1) / 32 - 1, 1);
    }
    for (int column = 0; column < HARNESS_SIZE; column++)
        assert_rect(column, 0, 1, HARNESS_SIZE, rgba(column, 0, 0, 255));
}

static void large_images_are_replaced_in_order(UNUSED void **state)
{
    enum { SIZE = 300 };
    static uint32_t frame[SIZE * SIZE];
    use_new_texture(GL_TEXTURE_2D);
    set_filters(GL_TEXTURE_2D, GL_LINEAR, GL_LINEAR);
    glEnable(GL_SCISSOR_TEST);
    for (int column = 0; column < 16; column++) {
        for (int i = 0; i < SIZE * SIZE; i++)
            frame[i] = rgba(column, 0, 0, 255);
        give_texels(GL_RGBA, SIZE, SIZE, frame);
        if (column % 3 == 0)
            glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 100, 200, 0, 0, 8, 8);
        glScissor(column, 0, 1, HARNESS_SIZE);
        draw_textured(1, 1);
    }
    for (int column = 0; column < 16; column++)
        assert_rect(column, 0, 1, HARNESS_SIZE, rgba(column, 0, 0, 255));
}

static void deleted_textures_do_not_pile_up(UNUSED void **state)
{
    static const uint32_t texels[512 * 512];
    size_t before = mallinfo2().uordblks + mallinfo2().hblkhd;
    for (int round = 0; round < 400; round++) {
        GLuint name = use_new_texture(GL_TEXTURE_2D);
        give_texels(GL_RGBA, 512, 512, texels);
        draw_textured(1, 1);
        glDeleteTextures(1, &name);
    }
    assert_in_range(mallinfo2().uordblks + mallinfo2().hblkhd, 0, before + 200 * sizeof texels);
}

static void sizes_past_the_limits_are_refused(UNUSED void **state)
{
    static const int sizes[] = {-1, INT32_MIN, 16385, 65536, INT32_MAX};
    give_texels(GL_RGBA, 1, 1, (uint32_t[]){GREEN});
    for (size_t i = 0; i < ARRAY_COUNT(sizes); i++) {
        int size = sizes[i];
        give_texels(GL_RGBA, size, size, NULL);
        assert_gl_error(GL_INVALID_VALUE);
        glTexImage3D(GL_TEXTURE_3D, 0, GL_RGBA, size, size, size, size < 0, GL_RGBA, GL_FLOAT, NULL);
        assert_gl_error(GL_INVALID_VALUE);
        glTexSubImage2D(GL_TEXTURE_2D, 0, size, size, 1, 1, GL_RGBA, GL_FLOAT, sizes);
        assert_gl_error(GL_INVALID_VALUE);
        glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 1, 1, 0, 0, size, size);
        assert_gl_error(GL_INVALID_VALUE);
        glTexImage2D(GL_TEXTURE_2D, size, GL_RGBA, 1, 1, 0, GL_RGBA, GL_FLOAT, NULL);
        assert_gl_error(GL_INVALID_VALUE);
    }
    assert_int_equal(only_texel(GL_TEXTURE_2D, 0), GREEN);

    glTexImage2D(GL_PROXY_TEXTURE_2D, 0, GL_RGBA, 16384, 16384, 0, GL_RGBA, GL_FLOAT, NULL);
    assert_int_equal(level_parameter(GL_PROXY_TEXTURE_2D, 0, GL_TEXTURE_WIDTH), 16384);
    glTexImage2D(GL_PROXY_TEXTURE_2D, 0, GL_RGBA, INT32_MAX, INT32_MAX, 0, GL_RGBA, GL_FLOAT, NULL);
    assert_int_equal(level_parameter(GL_PROXY_TEXTURE_2D, 0, GL_TEXTURE_WIDTH), 0);
}

static void an_incomplete_texture_turns_its_unit_off(UNUSED void **state)
{
    give_texels(GL_RGBA, 2, 1, (uint32_t[]){RED, RED});
    glEnable(GL_TEXTURE_2D);
    draw_textured(1, 1);
    assert_pixel(0, 0, WHITE);
    glTexImage2D(GL_TEXTURE_2D, 1, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, (uint32_t[]){BLUE});
    draw_textured(1, 1);
    assert_pixel(0, 0, RED);
    glTexEnvf(GL_TEXTURE_FILTER_CONTROL, GL_TEXTURE_LOD_BIAS, 12);
    draw_textured(1, 1);
    assert_pixel(0, 0, BLUE);
}

static void palettes_colour_the_indices(UNUSED void **state)
{
    const uint32_t palette[4] = {RED, GREEN, BLUE, rgba(1, 2, 3, 4)};
    static const GLubyte indices[4] = {0, 1, 6, 0x13};
    use_new_texture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_COLOR_INDEX4_EXT, 4, 1, 0, GL_COLOR_INDEX, GL_UNSIGNED_BYTE, indices);
    glColorTableEXT(GL_TEXTURE_2D, GL_RGBA8, 4, GL_RGBA, GL_UNSIGNED_BYTE, palette);
    draw_textured(1, 1);
    glColorSubTableEXT(GL_TEXTURE_2D, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, (uint32_t[]){WHITE});
    for (int i = 0; i < 4; i++)
        assert_rect(16 * i, 0, 16, HARNESS_SIZE, palette[i]);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_COLOR_INDEX, GL_UNSIGNED_BYTE, &indices[1]);
    draw_textured(1, 1);
    assert_rect(0, 0, 32, HARNESS_SIZE, WHITE);

    GLubyte kept[4];
    uint32_t table[4];
    glGetTexImage(GL_TEXTURE_2D, 0, GL_COLOR_INDEX, GL_UNSIGNED_BYTE, kept);
    assert_memory_equal(kept, ((GLubyte[]){1, 1, 6, 3}), sizeof kept);
    glGetColorTableEXT(GL_TEXTURE_2D, GL_RGBA, GL_UNSIGNED_BYTE, table);
    assert_memory_equal(table, ((uint32_t[]){RED, WHITE, BLUE, palette[3]}), sizeof table);
    assert_int_equal(level_parameter(GL_TEXTURE_2D, 0, GL_TEXTURE_INDEX_SIZE_EXT), 4);

    glColorTableEXT(GL_TEXTURE_2D, GL_ALPHA, 4, GL_RGBA, GL_UNSIGNED_BYTE, palette);
    draw_textured(1, 1);
    assert_pixel(63, 0, rgba(255, 255, 255, 4));
    glColorTableEXT(GL_TEXTURE_2D, GL_RGBA, 3, GL_RGBA, GL_UNSIGNED_BYTE, palette);
    assert_gl_error(GL_INVALID_VALUE);
    give_texels(GL_COLOR_INDEX8_EXT, 1, 1, palette);
    assert_gl_error(GL_INVALID_OPERATION);
}

static GLenum palette_error(GLenum target, GLsizei size)
{
    glColorTableEXT(target, GL_RGBA8, size, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    return glGetError();
}

static GLenum palette_part_error(GLsizei first, GLsizei count)
{
    glColorSubTableEXT(GL_TEXTURE_2D, first, count, GL_RGBA, GL_UNSIGNED_BYTE, (uint32_t[4]){0});
    return glGetError();
}

static void palette_errors_tell_their_cause(UNUSED void **state)
{
    assert_int_equal(palette_error(GL_TEXTURE_2D, 1 << 17), GL_TABLE_TOO_LARGE);
    assert_int_equal(palette_error(GL_PROXY_TEXTURE_2D, 1 << 17), GL_NO_ERROR);
    assert_int_equal(palette_error(GL_TEXTURE_2D, 0), GL_INVALID_VALUE);
    assert_int_equal(palette_error(GL_FOG, 4), GL_INVALID_ENUM);
    assert_int_equal(palette_error(GL_SHARED_TEXTURE_PALETTE_EXT, 4), GL_INVALID_ENUM);
    assert_int_equal(palette_error(GL_COLOR_TABLE, 4), GL_INVALID_OPERATION);
    assert_int_equal(palette_part_error(0, 0), GL_NO_ERROR);
    assert_int_equal(palette_error(GL_TEXTURE_2D, 4), GL_NO_ERROR);
    assert_int_equal(palette_part_error(4, 0), GL_NO_ERROR);
    assert_int_equal(palette_part_error(3, 2), GL_NO_ERROR);
    assert_int_equal(palette_part_error(5, 1), GL_INVALID_VALUE);
    assert_int_equal(palette_part_error(0, -1), GL_INVALID_VALUE);
}

static void compressed_images_can_be_saved_and_loaded(UNUSED void **state)
{
    enum { WIDTH = 22, HEIGHT = 9, TEXELS = WIDTH * HEIGHT };
    uint32_t given[TEXELS], decoded[TEXELS], reloaded[TEXELS];
    uint8_t blocks[6 * 3 * 16];
    for (int i = 0; i < TEXELS; i++)
        given[i] = rgba(i % WIDTH * 8, 200 - i % WIDTH * 8, 90, i % 5 ? 255 : 0);
    for (GLenum format = GL_COMPRESSED_RGB_S3TC_DXT1_EXT; format <= GL_COMPRESSED_RGBA_S3TC_DXT5_EXT;
         format++) {
        use_new_texture(GL_TEXTURE_2D);
        give_texels(format, WIDTH, HEIGHT, given);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, decoded);
        for (int i = 0; i < TEXELS; i++) {
            uint32_t expected = format == GL_COMPRESSED_RGB_S3TC_DXT1_EXT                  ? given[i] | BLACK
                                : format == GL_COMPRESSED_RGBA_S3TC_DXT1_EXT && i % 5 == 0 ? 0
                                                                                           : given[i];
            for (int channel = 0; channel < 4; channel++)
                assert_in_range(abs(channel_of(decoded[i], channel) - channel_of(expected, channel)), 0, 10);
        }

        int size = level_parameter(GL_TEXTURE_2D, 0, GL_TEXTURE_COMPRESSED_IMAGE_SIZE);
        assert_int_equal(size, format < GL_COMPRESSED_RGBA_S3TC_DXT3_EXT ? sizeof blocks / 2 : sizeof blocks);
        glGetCompressedTexImage(GL_TEXTURE_2D, 0, blocks);
        use_new_texture(GL_TEXTURE_2D);
        glCompressedTexImage2D(GL_TEXTURE_2D, 0, format, WIDTH, HEIGHT, 0, size, blocks);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, reloaded);
        assert_memory_equal(reloaded, decoded, sizeof decoded);
        glCompressedTexImage2D(GL_TEXTURE_2D, 0, format, WIDTH, HEIGHT, 0, size - 1, blocks);
        assert_gl_error(GL_INVALID_VALUE);
    }
}

static void generated_levels_end_in_the_average(UNUSED void **state)
{
    uint32_t texels[6 * 6 * 6];
    for (int i = 0; i < 64; i++)
        texels[i] = rgba(i % 4 * 40, i / 4 % 4 * 16, i / 16 * 80, 255);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_RGBA, 4, 4, 4, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glGenerateMipmap(GL_TEXTURE_3D);
    assert_int_equal(only_texel(GL_TEXTURE_3D, 2), rgba(60, 24, 120, 255));

    glTexParameteri(GL_TEXTURE_2D, GL_GENERATE_MIPMAP, GL_TRUE);
    give_texels(GL_RGB, 4, 16, texels);
    assert_int_equal(only_texel(GL_TEXTURE_2D, 4), rgba(60, 24, 120, 255));

    for (int i = 0; i < 6 * 6; i++)
        texels[i] = i % 6 % 5 && i / 6 % 5 ? GREEN : RED;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 6, 6, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glGetTexImage(GL_TEXTURE_2D, 2, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    for (int i = 0; i < 3 * 3; i++)
        assert_int_equal(texels[i], i == 4 ? GREEN : RED);
}

/* Stripes one texel high are drawn at their own height, and squeezed eight times across. */
static int stripe_contrast(float anisotropy)
{
    static uint32_t stripes[64 * 64];
    for (int i = 0; i < 64 * 64; i++)
        stripes[i] = i / 64 % 2 ? WHITE : BLACK;
    use_new_texture(GL_TEXTURE_2D);
    give_texels(GL_RGB, 64, 64, stripes);
    glGenerateMipmap(GL_TEXTURE_2D);
    set_filters(GL_TEXTURE_2D, GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR);
    glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY_EXT, anisotropy);
    draw_textured(8, 1);
    return channel_of(read_pixel(20, 21), 0) - channel_of(read_pixel(20, 20), 0);
}

static void anisotropy_keeps_detail_along_the_short_axis(UNUSED void **state)
{
    assert_in_range(abs(stripe_contrast(1)), 0, 2);
    assert_in_range(stripe_contrast(16), 200, 255);
    glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY_EXT, 0.5f);
    assert_gl_error(GL_INVALID_VALUE);
}

static void copies_take_the_channels_of_the_internal_format(UNUSED void **state)
{
    const struct {
        GLenum format;
        uint32_t sampled;
    } cases[] = {
        {GL_RGBA, rgba(10, 20, 30, 40)},       {GL_RGB, rgba(10, 20, 30, 255)},
        {GL_LUMINANCE, rgba(10, 10, 10, 255)}, {GL_LUMINANCE_ALPHA, rgba(10, 10, 10, 40)},
        {GL_INTENSITY, rgba(10, 10, 10, 10)},  {GL_ALPHA, rgba(255, 255, 255, 40)},
    };
    use_new_texture(GL_TEXTURE_2D);
    for (size_t i = 0; i < 2 * ARRAY_COUNT(cases); i++) {
        clear_to(rgba(10, 20, 30, 40));
        glPixelTransferf(GL_RED_BIAS, i % 2 ? 1e-4f : 0);
        glCopyTexImage2D(GL_TEXTURE_2D, 0, cases[i / 2].format, -4, 0, 8, 8, 0);
        draw_textured(1, 1);
        assert_rect(32, 0, 32, HARNESS_SIZE, cases[i / 2].sampled);
    }
}

static void popping_does_not_revive_a_deleted_texture(UNUSED void **state)
{
    GLuint name = use_new_texture(GL_TEXTURE_2D);
    GLint value;
    glPushAttrib(GL_TEXTURE_BIT);
    glPushAttrib(GL_TEXTURE_BIT);
    set_filters(GL_TEXTURE_2D, GL_LINEAR, GL_LINEAR);
    glPopAttrib();
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, &value);
    assert_int_equal(value, GL_NEAREST);
    glDeleteTextures(1, &name);
    glPopAttrib();
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &value);
    assert_int_equal(value, 0);
    assert_false(glIsTexture(name));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(new_textures_hold_zeros),
        GL_TEST(draws_keep_the_texels_that_they_were_given),
        GL_TEST(large_images_are_replaced_in_order),
        GL_TEST(deleted_textures_do_not_pile_up),
        GL_TEST(sizes_past_the_limits_are_refused),
        GL_TEST(an_incomplete_texture_turns_its_unit_off),
        GL_TEST(palettes_colour_the_indices),
        GL_TEST(palette_errors_tell_their_cause),
        GL_TEST(compressed_images_can_be_saved_and_loaded),
        GL_TEST(generated_levels_end_in_the_average),
        GL_TEST(anisotropy_keeps_detail_along_the_short_axis),
        GL_TEST(copies_take_the_channels_of_the_internal_format),
        GL_TEST(popping_does_not_revive_a_deleted_texture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
