/* Geometry usually runs before its pass. Where vertices sample a texture, it must see what came before it. */
#include "gl/harness.h"

static const char *const vertex_shader = "uniform sampler2D image;"
                                         "void main() { gl_Position = ftransform();"
                                         "  gl_FrontColor = texture2DLod(image, vec2(.5), 0.); }";

static void use_sampling_vertices(void)
{
    GLuint program = glCreateProgram(), shader = glCreateShader(GL_VERTEX_SHADER);
    glShaderSource(shader, 1, &vertex_shader, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glLinkProgram(program);
    glUseProgram(program);
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &(uint32_t){0});
    use_window_coordinates();
}

static void set_texel(uint32_t color)
{
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &color);
}

/* Each row has enough points to fill several segments. */
static void draws_see_earlier_uploads(UNUSED void **state)
{
    enum { ROWS = 8, POINTS = 10000 };
    use_sampling_vertices();
    for (int row = 0; row < ROWS; row++) {
        set_texel(rgba(row, 20, 30, 255));
        glBegin(GL_POINTS);
        for (int i = 0; i < POINTS; i++)
            glVertex2f((float)i * HARNESS_SIZE / POINTS, (float)row + 0.5F);
        glEnd();
    }
    for (int row = 0; row < ROWS; row++)
        assert_rect(0, row, HARNESS_SIZE, 1, rgba(row, 20, 30, 255));
}

static void feedback_sees_earlier_drawing(UNUSED void **state)
{
    use_sampling_vertices();
    glBindFramebuffer(GL_FRAMEBUFFER, 1);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, 1, 0);
    glClearColor(1, 0, 1, 0);
    glClear(GL_COLOR_BUFFER_BIT);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glRasterPos2i(5, 5);
    float color[4];
    glGetFloatv(GL_CURRENT_RASTER_COLOR, color);
    assert_memory_equal(color, ((float[]){1, 0, 1, 0}), sizeof color);
}

int main(void)
{
    setenv("FIREFLY_GL_VERSION", "2.1", true);
    const struct CMUnitTest tests[] = {GL_TEST(draws_see_earlier_uploads),
                                       GL_TEST(feedback_sees_earlier_drawing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
