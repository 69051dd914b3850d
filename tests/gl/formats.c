/* The formats that OpenGL 2.1 and its extensions add, from uploads to draws, blits, mipmaps and reads. */
#include "gl/images.h"
#include "util/half.h"

#include <math.h>

enum { WIDTH = 139, HEIGHT = 70, TEXELS = WIDTH * HEIGHT }; /* several tiles, and no whole number of blocks */

static const struct format {
    GLenum name;
    /* What glGetTexImage gives in each channel: its own value, or the digit. */
    const char *channels;
    double step; /* between values near 1 */
    bool is_float;
} formats[] = {
    {GL_R8, "r001", 1 / 255.0, false},
    {GL_RG8, "rg01", 1 / 255.0, false},
    {GL_RGB565, "rgb1", 1 / 255.0, false},
    {GL_SRGB8_ALPHA8, "rgba", 1 / 255.0, false},
    {GL_R16, "r001", 1 / 65535.0, false},
    {GL_RG16, "rg01", 1 / 65535.0, false},
    {GL_RGB16, "rgb1", 1 / 65535.0, false},
    {GL_RGBA16, "rgba", 1 / 65535.0, false},
    {GL_LUMINANCE16, "r001", 1 / 65535.0, false},
    {GL_R16F, "r001", 0x1p-10, true},
    {GL_RG16F, "rg01", 0x1p-10, true},
    {GL_RGB16F, "rgb1", 0x1p-10, true},
    {GL_RGBA16F, "rgba", 0x1p-10, true},
    {GL_ALPHA16F_ARB, "000a", 0x1p-10, true},
    {GL_R32F, "r001", 0, true},
    {GL_RG32F, "rg01", 0, true},
    {GL_RGB32F, "rgb1", 0, true},
    {GL_RGBA32F, "rgba", 0, true},
    {GL_LUMINANCE_ALPHA32F_ARB, "r00a", 0, true},
};

static float given[TEXELS][4], found[TEXELS][4];

static double stored_value(const struct format *format, int channel, double value)
{
    char kind = format->channels[channel];
    return kind == '0' || kind == '1' ? kind - '0' : format->is_float ? value : CLAMP(value, 0, 1);
}

static void make_values(void)
{
    for (int i = 0; i < TEXELS; i++)
        for (int channel = 0; channel < 4; channel++)
            given[i][channel] = random_float(-0.9F, 1.9F);
}

static GLuint upload(GLenum format, int width, int height)
{
    GLuint texture = use_new_texture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)format, width, height, 0, GL_RGBA, GL_FLOAT, given);
    glDisable(GL_TEXTURE_2D);
    return texture;
}

static void bind_new_framebuffer(GLenum target)
{
    GLuint name;
    glGenFramebuffers(1, &name);
    glBindFramebuffer(target, name);
}

static void attach(GLenum target, GLenum point, GLuint texture)
{
    bind_new_framebuffer(target);
    glFramebufferTexture2D(target, point, GL_TEXTURE_2D, texture, 0);
}

static void uploads_keep_what_the_format_can(UNUSED void **state)
{
    static uint16_t halves[TEXELS][4];
    for (const struct format *format = formats; format < formats + ARRAY_COUNT(formats); format++) {
        make_values();
        upload(format->name, WIDTH, HEIGHT);
        /* The first rows again, from halves. */
        const int width = 67, height = 5;
        for (int i = 0; i < width * height; i++)
            for (int channel = 0; channel < 4; channel++) {
                halves[i][channel] = float_to_half(random_float(0, 1));
                given[(i / width + 62) * WIDTH + i % width + 3][channel] = half_to_float(halves[i][channel]);
            }
        glTexSubImage2D(GL_TEXTURE_2D, 0, 3, 62, width, height, GL_RGBA, GL_HALF_FLOAT, halves);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, found);
        for (int i = 0; i < TEXELS; i++)
            for (int channel = 0; channel < 4; channel++)
                assert_within(found[i][channel], stored_value(format, channel, given[i][channel]),
                              format->step * 0.51);
    }
}

static void one_channel_of_16_bits_is_kept_exactly(UNUSED void **state)
{
    static const GLenum names[] = {GL_R16, GL_RG16, GL_LUMINANCE16};
    static uint16_t reds[TEXELS], kept[TEXELS][4];
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    for (size_t k = 0; k < ARRAY_COUNT(names); k++) {
        fill_randomly(reds, sizeof reds);
        use_new_texture(GL_TEXTURE_2D);
        glTexImage2D(GL_TEXTURE_2D, 0, (GLint)names[k], WIDTH, HEIGHT, 0, GL_RED, GL_UNSIGNED_SHORT, reds);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_SHORT, kept);
        for (int i = 0; i < TEXELS; i++)
            assert_memory_equal(kept[i], ((uint16_t[]){reds[i], 0, 0, UINT16_MAX}), sizeof kept[i]);
    }
}

static void blits_convert_between_any_two(UNUSED void **state)
{
    glClampColor(GL_CLAMP_READ_COLOR, GL_FALSE);
    for (int trial = 0; trial < 60; trial++) {
        const struct format *from = &formats[random_int(0, ARRAY_COUNT(formats) - 1)],
                            *to = &formats[trial % ARRAY_COUNT(formats)];
        if (from->name == GL_LUMINANCE16 || from->name == GL_LUMINANCE_ALPHA32F_ARB)
            continue; /* a blit spreads luminance, where reading does not */
        const bool mirrored = random_int(0, 1), multisampled = !mirrored && random_int(0, 1);
        make_values();
        attach(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, upload(from->name, WIDTH, HEIGHT));
        if (multisampled) {
            GLuint samples;
            glGenRenderbuffers(1, &samples);
            glBindRenderbuffer(GL_RENDERBUFFER, samples);
            glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, from->name, WIDTH, HEIGHT);
            bind_new_framebuffer(GL_DRAW_FRAMEBUFFER);
            glFramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, samples);
            glBlitFramebuffer(0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT, GL_COLOR_BUFFER_BIT, GL_NEAREST);
            bind_new_framebuffer(GL_READ_FRAMEBUFFER);
            glFramebufferRenderbuffer(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, samples);
        }
        attach(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, upload(to->name, WIDTH, HEIGHT));
        if (random_int(0, 1))
            glClear(GL_COLOR_BUFFER_BIT); /* which gives it blocks */
        glBlitFramebuffer(0, 0, WIDTH, HEIGHT, mirrored * WIDTH, 0, !mirrored * WIDTH, HEIGHT,
                          GL_COLOR_BUFFER_BIT, GL_NEAREST);
        glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, found);
        for (int i = 0; i < TEXELS; i++)
            for (int channel = 0; channel < 4; channel++) {
                double value = given[mirrored ? i - i % WIDTH + WIDTH - 1 - i % WIDTH : i][channel];
                assert_within(found[i][channel],
                              stored_value(to, channel, stored_value(from, channel, value)),
                              (from->step + to->step) * 0.51 + 1e-7);
            }
    }
}

static void a_masked_clear_changes_only_its_part(UNUSED void **state)
{
    const float color[4] = {1.5F, -0.25F, 0.75F, 0.125F};
    glClampColor(GL_CLAMP_READ_COLOR, GL_FALSE);
    glClearColor(color[0], color[1], color[2], color[3]);
    glEnable(GL_SCISSOR_TEST);
    glScissor(7, 0, 125, 67);
    for (const struct format *format = formats; format < formats + ARRAY_COUNT(formats); format++) {
        const int mask = random_int(1, 15);
        make_values();
        attach(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, upload(format->name, WIDTH, HEIGHT));
        glColorMask(mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3);
        glClear(GL_COLOR_BUFFER_BIT);
        glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_FLOAT, found);
        for (int i = 0; i < TEXELS; i++)
            for (int channel = 0; channel < 4; channel++) {
                bool cleared = mask >> channel & 1 && i % WIDTH >= 7 && i % WIDTH < 132 && i / WIDTH < 67;
                assert_within(found[i][channel],
                              stored_value(format, channel, (cleared ? color : given[i])[channel]),
                              format->step * 0.51);
            }
    }
    glClampColor(GL_CLAMP_READ_COLOR, GL_TRUE);
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_FLOAT, found);
    for (int i = 0; i < TEXELS; i++)
        assert_true(found[i][0] >= 0 && found[i][0] <= 1);
}

static void the_last_mipmap_is_the_mean(UNUSED void **state)
{
    enum { SIDE = 8 };
    for (int trial = 0; trial < 2 * (int)ARRAY_COUNT(formats); trial++) {
        const struct format *format = &formats[trial / 2];
        if (format->name == GL_SRGB8_ALPHA8)
            continue;
        const GLenum target = trial % 2 ? GL_TEXTURE_3D : GL_TEXTURE_2D;
        const int count = trial % 2 ? SIDE * SIDE * SIDE : SIDE * SIDE;
        make_values();
        use_new_texture(target);
        if (target == GL_TEXTURE_3D)
            glTexImage3D(target, 0, (GLint)format->name, SIDE, SIDE, SIDE, 0, GL_RGBA, GL_FLOAT, given);
        else
            glTexImage2D(target, 0, (GLint)format->name, SIDE, SIDE, 0, GL_RGBA, GL_FLOAT, given);
        glGenerateMipmap(target);
        glGetTexImage(target, 3, GL_RGBA, GL_FLOAT, found);
        for (int channel = 0; channel < 4; channel++) {
            double sum = 0;
            for (int i = 0; i < count; i++)
                sum += stored_value(format, channel, given[i][channel]);
            assert_within(found[0][channel], sum / count, 2 * format->step + 1e-6);
        }
    }
}

static void srgb_is_mixed_as_light(UNUSED void **state)
{
    const uint32_t texels[2] = {BLACK, WHITE};
    use_new_texture(GL_TEXTURE_2D);
    give_texels(GL_SRGB8, 2, 1, texels);
    glGenerateMipmap(GL_TEXTURE_2D);
    assert_int_equal(only_texel(GL_TEXTURE_2D, 1), rgba(188, 188, 188, 255));

    /* Between the two texels, the light is halved. */
    set_filters(GL_TEXTURE_2D, GL_LINEAR, GL_LINEAR);
    draw_textured(0, 0);
    assert_pixel_near(9, 9, rgba(128, 128, 128, 255), 1);
    glEnable(GL_FRAMEBUFFER_SRGB);
    draw_textured(0, 0);
    assert_pixel_near(9, 9, rgba(188, 188, 188, 255), 1);
    glClearColor(0.5F, 0, 1, 0.2F);
    glClear(GL_COLOR_BUFFER_BIT);
    assert_pixel(9, 9, rgba(188, 0, 255, 51));
}

/* A level that is sampled little is decoded on the way, and one that is sampled more gets a linear copy. */
static void srgb_is_the_same_before_and_after_its_copy(UNUSED void **state)
{
    enum { SIDE = 300 };
    static uint32_t texels[SIDE * SIDE];
    const GLenum stored[] = {GL_SRGB8_ALPHA8, GL_SLUMINANCE8, GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT};
    fill_randomly(texels, sizeof texels);
    for (size_t i = 0; i < ARRAY_COUNT(stored); i++) {
        use_new_texture(GL_TEXTURE_2D);
        set_filters(GL_TEXTURE_2D, GL_LINEAR, GL_LINEAR);
        give_texels(stored[i], SIDE, SIDE, texels);
        draw_textured(1.7F, -1.3F);
        uint32_t *first = read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
        for (int draw = 0; draw < 4; draw++) {
            draw_textured(0.3F * (float)draw, 1);
            glFinish();
        }
        draw_textured(1.7F, -1.3F);
        uint32_t *later = read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
        assert_memory_equal(first, later, sizeof *first * HARNESS_SIZE * HARNESS_SIZE);
        free(first);
        free(later);
    }
}

static void float_depths_keep_their_small_values(UNUSED void **state)
{
    const struct {
        float depth;
        uint32_t stencil;
    } pixels[2] = {{1e-20F, 0x5a}, {0.75F, 3}};
    float depths[2];
    uint32_t both[4];
    GLuint texture = use_new_texture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH32F_STENCIL8, 2, 1, 0, GL_DEPTH_STENCIL,
                 GL_FLOAT_32_UNSIGNED_INT_24_8_REV, pixels);
    assert_int_equal(level_parameter(GL_TEXTURE_2D, 0, GL_TEXTURE_DEPTH_TYPE), GL_FLOAT);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_DEPTH_STENCIL, GL_FLOAT_32_UNSIGNED_INT_24_8_REV, both);
    assert_memory_equal(both, pixels, sizeof pixels);

    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_R_TO_TEXTURE);
    const float references[] = {-1, 0.9e-20F, 1.1e-20F};
    for (int i = 0; i < 3; i++) {
        glTexCoord3f(0.25F, 0.5F, references[i]);
        glRecti(-1, -1, 1, 1);
        assert_pixel(5, 5, i < 2 ? WHITE : BLACK);
    }

    attach(GL_READ_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, texture);
    glReadPixels(0, 0, 2, 1, GL_DEPTH_COMPONENT, GL_FLOAT, depths);
    assert_true(depths[0] == pixels[0].depth && depths[1] == pixels[1].depth);
    glBlitFramebuffer(0, 0, 2, 1, 0, 0, 2, 1, GL_DEPTH_BUFFER_BIT, GL_NEAREST);
    assert_gl_error(GL_INVALID_OPERATION);
    use_new_texture(GL_TEXTURE_2D);
    glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, 0, 0, 2, 1, 0);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT, GL_FLOAT, depths);
    assert_true(depths[0] == 0);
    assert_within(depths[1], 0.75, 1e-7);
}

static void a_swizzle_reorders_every_way_of_sampling(UNUSED void **state)
{
    static uint32_t texels[HARNESS_SIZE * HARNESS_SIZE];
    for (size_t i = 0; i < ARRAY_COUNT(texels); i++)
        texels[i] = rgba(10, 20, 30, 40);
    const GLenum stored[] = {GL_RGBA8, GL_RGBA16F};
    for (int trial = 0; trial < 6; trial++) {
        use_new_texture(GL_TEXTURE_2D);
        give_texels(stored[trial % 2], HARNESS_SIZE, HARNESS_SIZE, texels);
        glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_RGBA,
                         (const GLint[]){GL_ALPHA, GL_ONE, GL_RED, GL_ZERO});
        const float scale = (const float[]){1, 1.3F, 50}[trial / 2];
        draw_textured(scale, scale);
        assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, rgba(40, 255, 10, 0));
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_G, GL_RGB);
    assert_gl_error(GL_INVALID_ENUM);
}

static void storage_fixes_the_levels(UNUSED void **state)
{
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 4, 4);
    assert_gl_error(GL_INVALID_OPERATION);
    use_new_texture(GL_TEXTURE_2D);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA, 4, 4);
    assert_gl_error(GL_INVALID_ENUM);
    glTexStorage2D(GL_TEXTURE_2D, 5, GL_RGBA8, 15, 4);
    assert_gl_error(GL_INVALID_OPERATION);
    glTexStorage2D(GL_TEXTURE_2D, 2, GL_RGB16F, 15, 4);
    glGenerateMipmap(GL_TEXTURE_2D);
    assert_int_equal(level_parameter(GL_TEXTURE_2D, 1, GL_TEXTURE_WIDTH), 7);
    assert_int_equal(level_parameter(GL_TEXTURE_2D, 2, GL_TEXTURE_WIDTH), 0);
    set_filters(GL_TEXTURE_2D, GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR);
    draw_textured(100, 100);
    assert_pixel(3, 3, BLACK);
    give_texels(GL_RGB16F, 15, 4, NULL);
    assert_gl_error(GL_INVALID_OPERATION);
}

static void each_draw_buffer_is_cleared_and_drawn(UNUSED void **state)
{
    GLenum buffers[8];
    bind_new_framebuffer(GL_FRAMEBUFFER);
    for (int i = 0; i < 8; i++) {
        memset(given, 0, sizeof given);
        glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + i, GL_TEXTURE_2D,
                               upload(i % 2 ? GL_RGBA8 : GL_RGBA16F, HARNESS_SIZE, HARNESS_SIZE), 0);
        buffers[7 - i] = i == 2 ? GL_NONE : GL_COLOR_ATTACHMENT0 + i;
    }
    glDrawBuffers(8, buffers);
    clear_to(RED);
    glColor3f(0, 1, 0);
    glRecti(0, 0, 1, 1);
    for (int i = 0; i < 8; i++) {
        glReadBuffer(GL_COLOR_ATTACHMENT0 + i);
        assert_pixel(0, 0, i == 2 ? 0 : RED);
        assert_pixel(40, 40, i == 2 ? 0 : GREEN);
    }
    buffers[0] = buffers[1];
    glDrawBuffers(2, buffers);
    assert_gl_error(GL_INVALID_OPERATION);
}

static void es_converts_nothing(UNUSED void **state)
{
    const GLenum half_float_oes = 0x8D61;
    const uint16_t halves[4] = {HALF_ONE + 0x400, 0, 0, HALF_ONE};
    float color[4];
    harness_open_es();
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, halves);
    assert_gl_error(GL_INVALID_OPERATION);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_BYTE, halves);
    assert_gl_error(GL_INVALID_ENUM);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP);
    assert_gl_error(GL_INVALID_ENUM);
    glBindTexture(GL_TEXTURE_1D, 2);
    assert_gl_error(GL_INVALID_ENUM);

    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, half_float_oes, halves);
    attach(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, 1);
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_FLOAT, color);
    assert_true(color[0] == 2);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_BGRA, 1, 1, 0, GL_BGRA, GL_UNSIGNED_BYTE, (const uint32_t[]){RED});
    assert_pixel(0, 0, BLUE);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_LUMINANCE, 1, 1, 0, GL_LUMINANCE, GL_UNSIGNED_BYTE, halves);
    assert_int_equal(glCheckFramebufferStatus(GL_FRAMEBUFFER), GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT);
}

static void old_extensions_take_their_own_names(UNUSED void **state)
{
    use_new_texture(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_COLOR_INDEX, 1, 1, 0, GL_COLOR_INDEX, GL_UNSIGNED_BYTE,
                 (const uint8_t[]){7});
    assert_int_equal(level_parameter(GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT), GL_COLOR_INDEX8_EXT);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_REPLACE_EXT);
    glColor3f(1, 0, 0);
    draw_textured(1, 1);
    assert_pixel(0, 0, WHITE); /* there is no palette yet */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(uploads_keep_what_the_format_can),
        GL_TEST(one_channel_of_16_bits_is_kept_exactly),
        GL_TEST(blits_convert_between_any_two),
        GL_TEST(a_masked_clear_changes_only_its_part),
        GL_TEST(the_last_mipmap_is_the_mean),
        GL_TEST(srgb_is_mixed_as_light),
        GL_TEST(srgb_is_the_same_before_and_after_its_copy),
        GL_TEST(float_depths_keep_their_small_values),
        GL_TEST(a_swizzle_reorders_every_way_of_sampling),
        GL_TEST(storage_fixes_the_levels),
        GL_TEST(each_draw_buffer_is_cleared_and_drawn),
        GL_TEST(es_converts_nothing),
        GL_TEST(old_extensions_take_their_own_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
