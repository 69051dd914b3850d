/* A depth texture gives the same samples whether its tiles were drawn at once, deferred, or never drawn. */
#include "harness.h"

#include <math.h>

enum { MAP_SIZE = 1024, VIEWS = 16 };

static GLuint framebuffer;
static int map_width, map_height;

static void create_map(int width, int height)
{
    map_width = width;
    map_height = height;
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT24, width, height, 0, GL_DEPTH_COMPONENT,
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
    glViewport(1, 1, map_width - 2, map_height - 2);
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

struct ground {
    float height, slope_x, slope_y;
};

static float ground_at(struct ground ground, float x, float y)
{
    return ground.height + ground.slope_x * x + ground.slope_y * y;
}

/* A floor with a few things on it. `toward` is the sign of the way to the light. */
static void draw_ground(struct ground ground, float toward)
{
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(1, 1, map_width - 2, map_height - 2);
    glDisable(GL_TEXTURE_2D);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(toward < 0 ? GL_LESS : GL_GEQUAL);
    glClearDepth(toward < 0);
    glClear(GL_DEPTH_BUFFER_BIT);
    glEnable(GL_POLYGON_OFFSET_FILL);
    glPolygonOffset(-toward * random_float(0, 3), -toward * random_float(0, 12));
    glBegin(GL_QUADS);
    for (int cell = 0; cell < 9 * 9 + 12; cell++) {
        bool raised = cell >= 9 * 9;
        float size = raised ? random_float(0, 0.2F) : 0.25F,
              lift = raised ? toward * random_float(0, 0.001F) : 0;
        float x = raised ? random_float(-1, 1) : (float)(cell % 9 - 5) * size,
              y = raised ? random_float(-1, 1) : floorf((float)cell / 9 - 4) * size;
        for (int k = 0; k < 4; k++) {
            float corner_x = x + size * (float)(k == 1 || k == 2), corner_y = y + size * (float)(k > 1);
            glVertex3f(corner_x, corner_y, ground_at(ground, corner_x, corner_y) + lift);
        }
    }
    glEnd();
    glDisable(GL_POLYGON_OFFSET_FILL);
}

/* The map is drawn with a margin of one texel. */
static void give_place(struct ground ground, float x, float y, float q)
{
    glTexCoord4f((0.5F + x * (0.5F - 1 / (float)map_width)) * q,
                 (0.5F + y * (0.5F - 1 / (float)map_height)) * q, (0.5F + ground_at(ground, x, y) / 2) * q,
                 q);
}

static uint32_t *sample_ground(struct ground ground)
{
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, HARNESS_SIZE, HARNESS_SIZE);
    glDisable(GL_DEPTH_TEST);
    glEnable(GL_TEXTURE_2D);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        give_place(ground, corner % 2 ? 1.07F : -1.1F, corner > 1 ? 1.13F : -1.05F, 1);
        glVertex2i(corner % 2 * 2 - 1, corner / 2 * 2 - 1);
    }
    glEnd();
    return read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
}

/* Through a camera, in small quads, and with a divisor that varies, as that of a spotlight does. */
static uint32_t *view_ground(struct ground ground, unsigned seed)
{
    random_seed(seed);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, HARNESS_SIZE, HARNESS_SIZE);
    glClear(GL_COLOR_BUFFER_BIT);
    glDisable(GL_DEPTH_TEST);
    glEnable(GL_TEXTURE_2D);
    float span = (const float[]){0.03F, 0.2F, 2}[seed % 3],
          middle[2] = {random_float(-1, 1), random_float(-1, 1)};
    float tilt = random_float(-0.45F, 0.45F), spread = seed & 4 ? random_float(-0.9F, 0.9F) : 0,
          side = seed & 8 ? -1 : 1;
    int cells = random_int(1, 12);
    glBegin(GL_QUADS);
    for (int corner = 0; corner < 4 * cells * cells; corner++) {
        int column = corner / 4 % cells + (corner + 1) / 2 % 2, row = corner / 4 / cells + corner / 2 % 2;
        float u = 2 * (float)column / (float)cells - 1, v = 2 * (float)row / (float)cells - 1;
        float q = 1 + spread * u;
        give_place(ground, middle[0] + span * u / q, middle[1] + span * v / q, q * side);
        glVertex4f(u, v, 0, 1 + tilt * (u + v));
    }
    glEnd();
    return read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
}

static void draw_every_tile(void)
{
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    assert_true(read_depth(map_width / 2, map_height / 2) <= 1);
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

static void assert_same_and_free(uint32_t *deferred, uint32_t *drawn)
{
    assert_memory_equal(deferred, drawn, HARNESS_SIZE * HARNESS_SIZE * sizeof *drawn);
    free(deferred);
    free(drawn);
}

static void choose_filters(unsigned seed)
{
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, seed & 1 ? GL_LINEAR : GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, seed & 1 || seed % 7 == 0 ? GL_LINEAR : GL_NEAREST);
}

static void deferred_tiles_give_the_same_samples(UNUSED void **state)
{
    create_map(MAP_SIZE, MAP_SIZE);
    for (unsigned seed = 1; seed <= 24; seed++) {
        choose_filters(seed);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, seed & 2 ? GL_COMPARE_R_TO_TEXTURE : GL_NONE);
        float span = seed % 3 ? 1 : 0.04F;
        draw_map(seed, true);
        if (seed & 4)
            free(sample_map(span));
        draw_map(seed + 100, !(seed & 4));
        uint32_t *deferred = sample_map(span);
        draw_every_tile();
        assert_same_and_free(deferred, sample_map(span));
    }
}

/* The floor shades itself wherever the offset is too small, so comparisons are as close as they can be. */
static void bounds_settle_only_what_is_certain(UNUSED void **state)
{
    static const int sizes[][2] = {{MAP_SIZE, MAP_SIZE}, {1100, 450}, {200, 2113}, {4200, 50}, {577, 1089}};
    for (unsigned seed = 1; seed <= 60; seed++) {
        create_map(sizes[seed % ARRAY_COUNT(sizes)][0], sizes[seed % ARRAY_COUNT(sizes)][1]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_R_TO_TEXTURE);
        random_seed(seed);
        GLint wrap = (const GLint[]){GL_CLAMP_TO_EDGE, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER,
                                     GL_REPEAT}[random_int(0, 3)];
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wrap);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wrap);
        choose_filters(seed);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_FUNC, seed & 2 ? GL_LEQUAL : GL_GEQUAL);
        float slope = (const float[]){0, 0.001F, 0.6F}[seed % 3];
        struct ground ground = {random_float(-0.9F, 0.9F), random_float(-slope, slope),
                                random_float(-slope, slope)};
        draw_ground(ground, seed & 2 ? -1 : 1);
        uint32_t *deferred = sample_ground(ground), *views[VIEWS];
        for (unsigned view = 0; view < VIEWS; view++)
            views[view] = view_ground(ground, seed * VIEWS + view);
        draw_every_tile();
        assert_same_and_free(deferred, sample_ground(ground));
        for (unsigned view = 0; view < VIEWS; view++)
            assert_same_and_free(views[view], view_ground(ground, seed * VIEWS + view));
    }
}

static void a_footprint_sees_the_next_tiles(UNUSED void **state)
{
    create_map(MAP_SIZE, MAP_SIZE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_R_TO_TEXTURE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    choose_filters(1);
    glViewport(0, 0, MAP_SIZE, MAP_SIZE);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);
    glRectf(0, 0, 1, 1);

    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glDisable(GL_DEPTH_TEST);
    glEnable(GL_TEXTURE_2D);
    glTexCoord3f(0.5F, 0.5F, 0.75F);
    glRectf(-1, -1, 1, 1);
    assert_pixel(3, 3, rgba(191, 191, 191, 255));
}

/* Tiles that are only cleared have no texels until they are prepared for sampling. */
static void a_map_may_be_read_while_it_is_sampled(UNUSED void **state)
{
    for (int copies = 0; copies < 2; copies++) {
        create_map(MAP_SIZE, MAP_SIZE);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glClearDepth(0.2 + 0.4 * copies);
        glClear(GL_DEPTH_BUFFER_BIT);

        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
        glEnable(GL_TEXTURE_2D);
        glRectf(-1, -1, 1, 1);
        float depth;
        if (copies)
            glCopyPixels(0, 0, 1, 1, GL_DEPTH);
        else
            glReadPixels(0, 0, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
        glBindFramebuffer(GL_READ_FRAMEBUFFER, 0);
        const int grey = 51 + 102 * copies;
        assert_pixel(3, 3, rgba(grey, grey, grey, 255));
    }
}

static void a_sampled_map_is_not_drawn(UNUSED void **state)
{
    create_map(MAP_SIZE, MAP_SIZE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    draw_map(1, true);
    free(sample_map(1));
    assert_int_equal(pipe_statistics(gl_current_pipe())->tiles_shaded, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(deferred_tiles_give_the_same_samples), GL_TEST(bounds_settle_only_what_is_certain),
        GL_TEST(a_footprint_sees_the_next_tiles), GL_TEST(a_map_may_be_read_while_it_is_sampled),
        GL_TEST(a_sampled_map_is_not_drawn)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
