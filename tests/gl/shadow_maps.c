/* A depth texture gives the same samples whether its tiles were drawn at once, deferred, or never drawn. */
#include "harness.h"

enum { MAP_SIZE = 1024 };

static GLuint framebuffer;

static void create_map(void)
{
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, MAP_SIZE, MAP_SIZE, 0, GL_DEPTH_COMPONENT,
                 GL_UNSIGNED_INT, NULL);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, 1, 0);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
}

static void draw_map(unsigned seed, bool clear)
{
    random_seed(seed);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(1, 1, MAP_SIZE - 2, MAP_SIZE - 2);
    glDisable(GL_TEXTURE_2D);
    glEnable(GL_DEPTH_TEST);
    if (clear)
        glClear(GL_DEPTH_BUFFER_BIT);
    glBegin(seed % 5 ? GL_TRIANGLES : GL_LINES);
    for (int i = 0; i < 400; i++) {
        float size = i % 8 ? 0.05F : 1.5F, x = random_float(-1, 1), y = random_float(-1, 1);
        for (int k = 0; k < 3; k++)
            glVertex3f(x + random_float(-size, size), y + random_float(-size, size),
                       random_float(-1.1F, 1.1F));
    }
    glEnd();
}

static uint32_t *sample_map(float span)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, HARNESS_SIZE, HARNESS_SIZE);
    glDisable(GL_DEPTH_TEST);
    glEnable(GL_TEXTURE_2D);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        glTexCoord3f(0.3F + span * (float)(corner % 2), 0.4F + span * (float)(corner > 1), 0.2F);
        glVertex2i(corner % 2 * 2 - 1, corner / 2 * 2 - 1);
    }
    glEnd();
    return read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
}

static void deferred_tiles_give_the_same_samples(UNUSED void **state)
{
    create_map();
    for (unsigned seed = 1; seed <= 24; seed++) {
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, seed & 1 ? GL_LINEAR : GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, seed & 2 ? GL_COMPARE_R_TO_TEXTURE : GL_NONE);
        float span = seed % 3 ? 1 : 0.04F;
        draw_map(seed, true);
        if (seed & 4)
            free(sample_map(span));
        draw_map(seed + 100, !(seed & 4));
        uint32_t *deferred = sample_map(span);

        /* Reading the map makes all of its tiles real. */
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        assert_true(read_depth(MAP_SIZE / 2, MAP_SIZE / 2) <= 1);
        uint32_t *drawn = sample_map(span);
        assert_memory_equal(deferred, drawn, HARNESS_SIZE * HARNESS_SIZE * sizeof *drawn);
        free(deferred);
        free(drawn);
    }
}

static void a_sampled_map_is_not_drawn_again(UNUSED void **state)
{
    const struct pipe_statistics *statistics = pipe_statistics(gl_current_pipe());
    create_map();
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    draw_map(1, true);
    free(sample_map(1));
    uint64_t shaded = statistics->tiles_shaded;
    assert_true(shaded > 200);
    draw_map(2, true);
    free(sample_map(1));
    assert_int_equal(statistics->tiles_shaded, shaded + 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {GL_TEST(deferred_tiles_give_the_same_samples),
                                       GL_TEST(a_sampled_map_is_not_drawn_again)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
