/* Savings in the stream that must not show: passes that are cut, state that is shared, and backgrounds that
 * are not written again. Tile reuse is off, since passes are otherwise kept whole for it. */
#include "gl/display.h"
#include "gl/images.h"
#include "pipe/context.h"

enum { WIDTH = 266, HEIGHT = 200, TEXTURES = 300 };

static void draw_random_rect(int most)
{
    int x = random_int(0, WIDTH), y = random_int(0, HEIGHT);
    glColor4ub(random_bits(), random_bits(), random_bits(), random_bits());
    glRecti(x, y, x + random_int(1, most), y + random_int(1, most));
}

static uint32_t *draw_many_states(bool finish_each)
{
    random_seed(7);
    glDepthMask(GL_TRUE);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (int i = 0; i < 9000; i++) {
        static const GLenum switches[] = {GL_BLEND, GL_DEPTH_TEST, GL_TEXTURE_2D, GL_ALPHA_TEST};
        (random_int(0, 1) ? glEnable : glDisable)(switches[random_int(0, ARRAY_COUNT(switches) - 1)]);
        glBlendFunc(GL_SRC_ALPHA, random_int(0, 1) ? GL_ONE : GL_ONE_MINUS_SRC_ALPHA);
        glAlphaFunc(GL_GREATER, (float)random_int(0, 3) / 8);
        glDepthFunc(random_int(0, 1) ? GL_LEQUAL : GL_LESS);
        glBindTexture(GL_TEXTURE_2D, random_int(0, 1) ? 1 : random_int(1, TEXTURES));
        draw_random_rect(6);
        if (finish_each)
            glFinish();
    }
    return read_pixels(0, 0, WIDTH, HEIGHT);
}

static void a_long_pass_draws_what_short_ones_do(UNUSED void **state)
{
    harness_open(WIDTH, HEIGHT, NULL);
    use_window_coordinates();
    for (int i = 0; i < TEXTURES; i++) {
        use_new_texture(GL_TEXTURE_2D);
        give_texels(GL_RGBA, 1, 1, &(uint32_t){random_bits()});
    }
    glClear(GL_COLOR_BUFFER_BIT); /* so that the context has a fence to count from */
    uint32_t *pictures[2];
    for (int finish_each = 0; finish_each < 2; finish_each++) {
        glPushAttrib(GL_ENABLE_BIT);
        uint64_t before = pipe_flush(gl_current_pipe(), "a test");
        pictures[finish_each] = draw_many_states(finish_each);
        assert_in_range(pipe_flush(gl_current_pipe(), "a test") - before, 2, UINT32_MAX);
        glPopAttrib();
    }
    assert_memory_equal(pictures[0], pictures[1], sizeof(uint32_t[HEIGHT][WIDTH]));
    free(pictures[0]);
    free(pictures[1]);
}

static void the_display_follows_changing_backgrounds(UNUSED void **state)
{
    static uint32_t drawn[HEIGHT * WIDTH];
    const struct display *display = display_open(
        &(struct gl_config){.double_buffered = true, .alpha = true, .samples = 1}, WIDTH, HEIGHT);
    use_window_coordinates();
    for (int frame = 0; frame < 200; frame++) {
        if (random_int(0, 5))
            clear_to(random_int(0, 4) ? BLUE : 0);
        for (int count = random_int(0, 12); count; count--)
            draw_random_rect(random_int(0, 3) ? 5 : 90);
        glReadPixels(0, 0, WIDTH, HEIGHT, GL_BGRA, GL_UNSIGNED_BYTE, drawn);
        harness_swap();
        glFinish();
        assert_memory_equal(display->screen, drawn, sizeof drawn);
    }
}

int main(void)
{
    setenv("FIREFLY_DEBUG", "no-tile-reuse", true);
    const struct CMUnitTest tests[] = {GL_TEST(a_long_pass_draws_what_short_ones_do),
                                       GL_TEST(the_display_follows_changing_backgrounds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
