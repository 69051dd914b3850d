/* The shipped vertex unit samples, drawn. */
#include "harness.h"

#include <GL/firefly.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static void load_text(const char *text)
{
    glProgramStringARB(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_FORMAT_VERTEX_UNIT_FIREFLY, strlen(text), text);
    assert_string_equal(glGetString(GL_PROGRAM_ERROR_STRING_ARB), "");
    glEnable(GL_VERTEX_PROGRAM_ARB);
}

static void load_sample(const char *path)
{
    char text[8192] = {0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_in_range(fread(text, 1, sizeof text, file), 1, sizeof text - 1);
    fclose(file);
    load_text(text);
}

static const float *random_color(void)
{
    static float color[4];
    for (int c = 0; c < 4; c++)
        color[c] = random_float(0, 0.8F);
    return color;
}

static void set_random_lighting(bool directional)
{
    for (GLenum name = GL_AMBIENT; name <= GL_SPECULAR; name++) {
        glLightfv(GL_LIGHT0, name, random_color());
        glMaterialfv(GL_FRONT, name, random_color());
    }
    glMaterialfv(GL_FRONT, GL_EMISSION, (float[]){0.1F, 0, 0.05F, 1});
    glMaterialf(GL_FRONT, GL_SHININESS, random_int(0, 3) ? random_float(1, 128) : 0);
    glLoadIdentity();
    glLightfv(GL_LIGHT0, GL_POSITION, (float[]){random_float(-2, 2), random_float(-2, 2), 2, !directional});
    glLightf(GL_LIGHT0, GL_CONSTANT_ATTENUATION, random_float(0.5F, 1));
    glLightf(GL_LIGHT0, GL_LINEAR_ATTENUATION, random_float(0, 0.2F));
    glLightf(GL_LIGHT0, GL_QUADRATIC_ATTENUATION, random_float(0, 0.1F));
    glScalef(1, 1, 0.5F);
}

/* One point on each pixel, with normals in all directions. */
static uint32_t *draw_points(void)
{
    glClear(GL_COLOR_BUFFER_BIT);
    glBegin(GL_POINTS);
    for (int y = 0; y < HARNESS_SIZE; y++) {
        for (int x = 0; x < HARNESS_SIZE; x++) {
            float u = (2.0F * x + 1) / HARNESS_SIZE - 1, v = (2.0F * y + 1) / HARNESS_SIZE - 1;
            glNormal3f(3 * u, 3 * v, 1 - u * u - v * v);
            glVertex3f(u, v, u * v);
        }
    }
    glEnd();
    return read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
}

static void the_lighting_sample_matches_fixed_function(UNUSED void **state)
{
    load_sample(VERTEX_SAMPLES "/lighting.vsh");
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glEnable(GL_NORMALIZE);
    random_seed(3);
    for (int round = 0; round < 20; round++) {
        set_random_lighting(round % 2);
        glDisable(GL_VERTEX_PROGRAM_ARB);
        uint32_t *fixed = draw_points();
        glEnable(GL_VERTEX_PROGRAM_ARB);
        uint32_t *programmed = draw_points();
        assert_int_not_equal(fixed[0], fixed[HARNESS_SIZE * (HARNESS_SIZE + 1) / 2]);
        for (int i = 0; i < 4 * HARNESS_SIZE * HARNESS_SIZE; i++)
            assert_in_range(abs(((uint8_t *)fixed)[i] - ((uint8_t *)programmed)[i]), 0, 1);
        free(fixed);
        free(programmed);
    }
}

static void the_skinning_sample_blends_four_bones(UNUSED void **state)
{
    load_sample(VERTEX_SAMPLES "/skinning.vsh");
    use_window_coordinates();
    for (int bone = 0; bone < 29; bone++) {
        glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 8 + 3 * bone, 1, 0, 0, 2 * bone);
        glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 9 + 3 * bone, 0, 2, 0, bone);
        glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 10 + 3 * bone, 0, 0, 1, 0);
    }
    glVertexAttrib4fARB(1, 0.5F, 0.25F, 0.125F, 0.125F);
    glVertexAttrib4fARB(7, 28, 4, 0, 8);
    glColor3f(1, 0.5F, 0);
    glNormal3f(0, 2, 3);
    glRectf(0, 0, 8, 8);
    /* The mean bone is 16, and the normal becomes (0, 0.8, 0.6). */
    assert_rect_near(32, 16, 8, 16, rgba(179, 89, 0, 255), 1);
    assert_pixel(31, 16, 0);
    assert_pixel(32, 32, 0);
}

static void the_wave_sample_sums_its_waves(UNUSED void **state)
{
    static const float waves[3][4] = {
        {0.8F, 0.3F, 0.3F, 0.1F}, {-0.5F, 1.2F, 0.45F, 0.06F}, {1.7F, 1.9F, 0.7F, 0.02F}};
    const float time = 2.5F;
    load_sample(VERTEX_SAMPLES "/wave.vsh");
    glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 4, time, 0, 0, 0);
    free(draw_points());
    for (int x = 0; x < HARNESS_SIZE; x++) {
        double u = (2.0 * x + 1) / HARNESS_SIZE - 1, blend = 0.5;
        for (int i = 0; i < 3; i++)
            blend +=
                2.5 * waves[i][3] * sin(2 * M_PI * (u * waves[i][0] - u * waves[i][1] + time * waves[i][2]));
        assert_pixel_near(
            x, HARNESS_SIZE - 1 - x,
            rgba(lround(178.5 * blend), lround(25.5 + 229.5 * blend), lround(102 + 153 * blend), 255), 1);
    }
}

/* R35 and R36 */
static void nan_drops_only_the_primitives_whose_position_has_it(UNUSED void **state)
{
    load_text("#pragma output_map(position, o0)\n#pragma output_map(color, o1.xyz)\n"
              "main:\nmov r0, v1\nadd o0, v0, r0\nmov o1, v3\nend\nendmain:\n");
    for (int lane = 0; lane < 4; lane++) {
        float offset[4] = {0};
        glClear(GL_COLOR_BUFFER_BIT);
        glColor4f(NAN, 1, 0, 0);
        glBegin(GL_QUADS);
        for (int corner = 0; corner < 8; corner++) {
            offset[lane] = corner == 4 || corner == 6 ? NAN : 0;
            glVertexAttrib4fvARB(1, offset);
            glVertex2f((corner >= 4) + ((corner + 1) >> 1 & 1) - 1, (corner & 2) - 1);
        }
        glEnd();
        assert_rect(0, 0, HARNESS_SIZE / 2, HARNESS_SIZE, rgba(0, 255, 0, 255));
        assert_rect(HARNESS_SIZE / 2, 0, HARNESS_SIZE / 2, HARNESS_SIZE, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(the_lighting_sample_matches_fixed_function),
        GL_TEST(the_skinning_sample_blends_four_bones),
        GL_TEST(the_wave_sample_sums_its_waves),
        GL_TEST(nan_drops_only_the_primitives_whose_position_has_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
