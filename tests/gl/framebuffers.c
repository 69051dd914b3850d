/* Framebuffer objects, blits, and the colour buffers of a window. */
#include "gl/images.h"

#define assert_status(expected) assert_int_equal(glCheckFramebufferStatus(GL_FRAMEBUFFER), expected)

/* Leaves the texture bound, and texturing off. */
static GLuint attach_texture(GLenum point, GLenum internal_format, GLenum format)
{
    GLuint name = use_new_texture(GL_TEXTURE_2D);
    glDisable(GL_TEXTURE_2D);
    glTexImage2D(GL_TEXTURE_2D, 0, (GLint)internal_format, HARNESS_SIZE, HARNESS_SIZE, 0, format, GL_FLOAT,
                 NULL);
    glFramebufferTexture2D(GL_FRAMEBUFFER, point, GL_TEXTURE_2D, name, 0);
    return name;
}

static GLuint attach_renderbuffer(GLenum point, GLenum format, int samples)
{
    GLuint name;
    glGenRenderbuffers(1, &name);
    glBindRenderbuffer(GL_RENDERBUFFER, name);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, HARNESS_SIZE, HARNESS_SIZE);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, name);
    return name;
}

static void show_bound_texture(void)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glEnable(GL_TEXTURE_2D);
    glColor4f(1, 1, 1, 1);
    draw_textured(1, 1);
    glDisable(GL_TEXTURE_2D);
}

static void two_textures_take_turns_as_the_target(UNUSED void **state)
{
    GLuint textures[2];
    for (int i = 0; i < 2; i++) {
        glBindFramebuffer(GL_FRAMEBUFFER, 1 + i);
        textures[i] = attach_texture(GL_COLOR_ATTACHMENT0, GL_RGBA, GL_RGBA);
        set_filters(GL_TEXTURE_2D, GL_LINEAR, GL_LINEAR);
    }
    glEnable(GL_TEXTURE_2D);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_ADD);
    glColor3ub(1, 2, 3);
    for (int pass = 0; pass < 40; pass++) {
        glBindFramebuffer(GL_FRAMEBUFFER, 1 + pass % 2);
        glBindTexture(GL_TEXTURE_2D, textures[1 - pass % 2]);
        draw_textured(1, 1);
    }
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, rgba(40, 80, 120, 0));
}

static void targets_keep_only_the_channels_of_their_format(UNUSED void **state)
{
    const struct {
        GLenum format;
        uint32_t read, sampled;
    } cases[] = {
        {GL_RGB, rgba(10, 20, 30, 255), rgba(10, 20, 30, 255)},
        {GL_ALPHA, rgba(0, 0, 0, 40), rgba(255, 255, 255, 40)},
        {GL_LUMINANCE, rgba(10, 0, 0, 255), rgba(10, 10, 10, 255)},
        {GL_LUMINANCE_ALPHA, rgba(10, 0, 0, 40), rgba(10, 10, 10, 40)},
        {GL_INTENSITY, rgba(10, 0, 0, 255), rgba(10, 10, 10, 10)},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        glBindFramebuffer(GL_FRAMEBUFFER, 1);
        attach_texture(GL_COLOR_ATTACHMENT0, cases[i].format, GL_RGBA);
        glColor4ub(10, 20, 30, 40);
        glRectf(-1, -1, 0, 1);
        assert_pixel(5, 5, cases[i].read);
        glRectf(0, -1, 1, 1);
        show_bound_texture();
        assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, cases[i].sampled);
    }
}

static void a_rendered_depth_texture_casts_a_shadow(UNUSED void **state)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    attach_texture(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, GL_DEPTH_COMPONENT);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_R_TO_TEXTURE);
    glDrawBuffer(GL_NONE);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);
    glRectf(-1, -1, 0, 1);
    glDisable(GL_DEPTH_TEST);
    glMatrixMode(GL_TEXTURE);
    glTranslatef(0, 0, 0.75f);
    show_bound_texture();
    assert_rect(0, 0, 32, HARNESS_SIZE, BLACK);
    assert_rect(32, 0, 32, HARNESS_SIZE, WHITE);
}

static void completeness_follows_the_attachments(UNUSED void **state)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    assert_status(GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT);
    glClear(GL_COLOR_BUFFER_BIT);
    assert_gl_error(GL_INVALID_FRAMEBUFFER_OPERATION);
    attach_texture(GL_COLOR_ATTACHMENT0, GL_COMPRESSED_RGB_S3TC_DXT1_EXT, GL_RGB);
    assert_status(GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT);
    give_texels(GL_RGBA, 1, 1, NULL);
    clear_to(RED);
    give_texels(GL_RGB, 1, 1, NULL);
    clear_to(GREEN);
    assert_int_equal(only_texel(GL_TEXTURE_2D, 0), GREEN);

    GLuint depth = attach_renderbuffer(GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8, 4);
    assert_status(GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE);
    glDeleteRenderbuffers(1, &depth);
    assert_status(GL_FRAMEBUFFER_COMPLETE);
    attach_renderbuffer(GL_STENCIL_ATTACHMENT, GL_DEPTH_COMPONENT, 0);
    assert_status(GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT);
}

static void a_blit_resolves_samples(UNUSED void **state)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    attach_renderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8, 3);
    use_window_coordinates();
    glRectf(0, 0, 10.5f, HARNESS_SIZE);
    glCopyTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 0, 0, 1, 1, 0);
    assert_gl_error(GL_INVALID_OPERATION);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, 64, 64, 0, 0, 64, 64, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    assert_pixel(9, 5, WHITE);
    assert_pixel_near(10, 5, rgba(128, 128, 128, 128), 1);
    assert_pixel(11, 5, 0);
}

static void blits_mirror_stretch_and_survive_any_corners(UNUSED void **state)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    attach_texture(GL_COLOR_ATTACHMENT0, GL_RGBA, GL_RGBA);
    give_texels(GL_RGBA, 2, 1, (uint32_t[]){RED, BLUE});
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    static const GLint corners[] = {INT32_MIN, -1, 0, 1, 70, INT32_MAX};
    random_seed(1);
    for (int round = 0; round < 300; round++) {
        GLint at[8];
        for (int i = 0; i < 8; i++)
            at[i] = corners[random_int(0, ARRAY_COUNT(corners) - 1)];
        glBlitFramebuffer(at[0], at[1], at[2], at[3], at[4], at[5], at[6], at[7], GL_COLOR_BUFFER_BIT,
                          round % 2 ? GL_LINEAR : GL_NEAREST);
    }
    glFinish();
    clear_to(GREEN);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 64, 10);
    glBlitFramebuffer(0, 0, 2, 1, 64, 0, 0, 64, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    assert_rect(0, 0, 32, 10, BLUE);
    assert_rect(32, 0, 32, 10, RED);
    assert_rect(0, 10, 64, 54, GREEN);
}

static void both_buffers_of_a_window_can_be_drawn(UNUSED void **state)
{
    glDrawBuffer(GL_FRONT_AND_BACK);
    clear_to(RED);
    glDrawBuffer(GL_FRONT);
    glRectf(-1, -1, 0, 1);
    glDrawBuffer(GL_NONE);
    clear_to(BLUE);
    assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, RED);
    glReadBuffer(GL_FRONT);
    assert_pixel(0, 0, WHITE);
    assert_pixel(63, 0, RED);
    glDrawBuffer(GL_BACK_RIGHT);
    assert_gl_error(GL_INVALID_OPERATION);
    glDrawBuffer(GL_COLOR_ATTACHMENT0);
    assert_gl_error(GL_INVALID_OPERATION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(two_textures_take_turns_as_the_target),
        GL_TEST(targets_keep_only_the_channels_of_their_format),
        GL_TEST(a_rendered_depth_texture_casts_a_shadow),
        GL_TEST(completeness_follows_the_attachments),
        GL_TEST(a_blit_resolves_samples),
        GL_TEST(blits_mirror_stretch_and_survive_any_corners),
        GL_TEST(both_buffers_of_a_window_can_be_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
