/* Skipping hidden blocks and idle late tests changes nothing: a scene is the same if every draw is finished
 * alone. */
#include "harness.h"

enum { SIZE = 150, DRAWS = 40, TEXTURE_SIZE = 8 };

static void set_enabled(GLenum capability, int one_in)
{
    (random_int(1, one_in) == 1 ? glEnable : glDisable)(capability);
}

static void choose_state(void)
{
    static const GLenum depth_functions[] = {GL_LESS, GL_LEQUAL, GL_LEQUAL, GL_EQUAL, GL_GREATER, GL_ALWAYS};
    set_enabled(GL_BLEND, 4);
    set_enabled(GL_ALPHA_TEST, 4);
    set_enabled(GL_STENCIL_TEST, 5);
    set_enabled(GL_POLYGON_STIPPLE, 9);
    set_enabled(GL_COLOR_LOGIC_OP, 9);
    set_enabled(GL_SCISSOR_TEST, 7);
    set_enabled(GL_TEXTURE_2D, 2);
    glBlendFunc(random_int(0, 1) ? GL_SRC_ALPHA : GL_ONE,
                random_int(0, 1) ? GL_ONE_MINUS_SRC_ALPHA : GL_ZERO);
    glDepthFunc(depth_functions[random_int(0, ARRAY_COUNT(depth_functions) - 1)]);
    glDepthMask(random_int(0, 3) != 0);
    glColorMask(GL_TRUE, random_int(0, 7) != 0, GL_TRUE, random_int(0, 7) != 0);
    glStencilFunc(random_int(0, 1) ? GL_ALWAYS : GL_NOTEQUAL, 1, 1);
    glStencilOp(GL_KEEP, GL_INCR, random_int(0, 1) ? GL_REPLACE : GL_INVERT);
}

static void draw_triangles(float corners[][3], int count)
{
    float alpha = random_int(0, 1) ? 1 : 0.7F;
    glBegin(GL_TRIANGLES);
    for (int i = 0; i < count; i++) {
        glColor4f(random_float(0, 1), random_float(0, 1), random_float(0, 1), alpha);
        glTexCoord2fv(corners[i]);
        glVertex3fv(corners[i]);
    }
    glEnd();
}

static uint32_t *draw_scene(unsigned seed, bool alone)
{
    random_seed(seed);
    glDisable(GL_SCISSOR_TEST);
    glDepthMask(GL_TRUE);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    float corners[3 * 30][3];
    for (int draw = 0, count = 0; draw < DRAWS; draw++) {
        /* Half of the draws are later passes over the same triangles. */
        if (draw % 2 == 0) {
            count = 3 * random_int(1, ARRAY_COUNT(corners) / 3);
            for (int i = 0; i < 3 * count; i++)
                corners[i / 3][i % 3] = random_float(-1, 1);
        }
        choose_state();
        draw_triangles(corners, count);
        if (alone)
            glFinish();
    }
    return read_pixels(0, 0, SIZE, SIZE);
}

static void prepare(int samples)
{
    harness_open(SIZE, SIZE,
                 &(struct gl_config){.alpha = true, .depth = true, .stencil = true, .samples = samples});
    uint32_t noise[TEXTURE_SIZE * TEXTURE_SIZE];
    for (size_t i = 0; i < ARRAY_COUNT(noise); i++)
        noise[i] = random_bits();
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, TEXTURE_SIZE, TEXTURE_SIZE, 0, GL_RGBA, GL_UNSIGNED_BYTE, noise);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glPolygonStipple((const GLubyte *)noise);
    glAlphaFunc(GL_GREATER, 0.4F);
    glLogicOp(GL_XOR);
    glScissor(13, 21, 101, 90);
    glEnable(GL_DEPTH_TEST);
}

static void a_scene_is_the_sum_of_its_draws(UNUSED void **state)
{
    for (unsigned seed = 1; seed <= 24; seed++) {
        prepare((const int[]){1, 2, 4}[seed % 3]);
        uint32_t *together = draw_scene(seed, false), *alone = draw_scene(seed, true);
        assert_memory_equal(together, alone, SIZE * SIZE * sizeof *alone);
        free(together);
        free(alone);
    }
}

/* The second triangle passes its early test against the cleared depth, and must then fail the late one. */
static void alpha_tested_draws_still_hide_each_other(UNUSED void **state)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_ALPHA_TEST);
    glAlphaFunc(GL_GREATER, 0.5F);
    glBegin(GL_TRIANGLES);
    for (int layer = 0; layer < 2; layer++) {
        glColor4ub(255 * layer, 255, 0, 204);
        glVertex3f(-1, -1, 0.5F * (float)layer);
        glVertex3f(0, -1, 0.5F * (float)layer);
        glVertex3f(-1, 0, 0.5F * (float)layer);
    }
    glEnd();
    assert_pixel(5, 5, rgba(0, 255, 0, 204));
}

int main(void)
{
    const struct CMUnitTest tests[] = {GL_TEST(a_scene_is_the_sum_of_its_draws),
                                       GL_TEST(alpha_tested_draws_still_hide_each_other)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
