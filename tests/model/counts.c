/* The counters against counts by hand. */
#include "model/equations.h"
#include "model/rig.h"

static void draw_each_mode(void)
{
    for (GLenum mode = GL_POINTS; mode <= GL_POLYGON; mode++) {
        glBegin(mode);
        for (int i = 0; i < 13; i++)
            glVertex2f(5 + i % 3, 5 + i % 2);
        glEnd();
    }
}

/* The vertices repeat, so the driver merges those of the list, and most triangles cover no pixel. */
static void every_mode_is_counted_as_given(UNUSED void **state)
{
    use_window_coordinates();
    glNewList(1, GL_COMPILE);
    draw_each_mode();
    glEndList();
    for (int listed = 0; listed < 2; listed++) {
        listed ? glCallList(1) : draw_each_mode();
        struct work work = end_frame().work;
        assert_count(work.points_in, 13);
        assert_count(work.lines_in, 6 + 13 + 12);
        assert_count(work.triangles_in, 4 + 11 + 11 + 6 + 10 + 11);
        assert_count(work.triangles_rasterized, work.triangles_in);
        assert_count(work.lines_rasterized, work.lines_in);
        assert_count(work.vertices_shaded, 6 * 13 + 4 * 12);
    }
}

static void an_unseen_list_is_still_shaded(UNUSED void **state)
{
    use_window_coordinates();
    glNewList(1, GL_COMPILE);
    draw_quads(100, 50);
    glEndList();
    glEnable(GL_LIGHTING);
    glEnable(GL_NORMALIZE);
    glTranslatef(500, 0, 0);
    glCallList(1);
    struct work work = end_frame().work;
    assert_count(work.draws, 1);
    assert_count(work.vertices_shaded, 40000);
    assert_count(work.normals_normalized, 40000);
    assert_count(work.frustum_rejected, 20000);
    assert_count(work.pixels_shaded, 0);
}

static void a_grid_shares_nearly_six_times(UNUSED void **state)
{
    glMap2f(GL_MAP2_VERTEX_3, 0, 1, 3, 2, 0, 1, 6, 2, (float[]){-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0});
    glEnable(GL_MAP2_VERTEX_3);
    glMapGrid2f(100, 0, 1, 80, 0, 1);
    glEvalMesh2(GL_FILL, 0, 100, 0, 80);
    struct work work = end_frame().work;
    assert_count(work.triangles_in, 16000);
    assert_count(work.triangles_rasterized, 16000);
    assert_count(work.vertices_shaded, 101 * 81);
    assert_count(work.pixels_shaded, HARNESS_SIZE * HARNESS_SIZE);
    assert_near(work.corners_in / work.vertices_shaded, 5.87, 0.01);
    assert_count(the_profile()->kinds[TALLY_GRID].primitives, 1);
}

static void an_index_is_shaded_once_in_each_draw(UNUSED void **state)
{
    static float positions[60000][2];
    static const GLushort patch[] = {0, 1, 4, 1, 2, 5, 2, 3, 6, 1, 5, 4, 2, 6,
                                     5, 4, 5, 7, 5, 6, 8, 5, 8, 7, 7, 8, 9},
                          sparse[] = {0, 1, 59999, 59999, 1, 2};
    glVertexPointer(2, GL_FLOAT, 0, positions);
    glEnableClientState(GL_VERTEX_ARRAY);
    glDrawElements(GL_TRIANGLES, ARRAY_COUNT(patch), GL_UNSIGNED_SHORT, patch);
    for (int i = 0; i < 2; i++)
        glDrawElements(GL_TRIANGLES, ARRAY_COUNT(sparse), GL_UNSIGNED_SHORT, sparse);
    struct work work = end_frame().work;
    assert_count(work.vertices_in, 27 + 6 + 6);
    assert_count(work.vertices_shaded, 10 + 4 + 4);
    assert_count(the_profile()->kinds[TALLY_PATCH].vertices, 10);
}

static void triangle(float x0, float y0, float x1, float y1, float x2, float y2)
{
    glBegin(GL_TRIANGLES);
    glVertex2f(x0, y0);
    glVertex2f(x1, y1);
    glVertex2f(x2, y2);
    glEnd();
}

static void clipping_and_culling_are_the_chips(UNUSED void **state)
{
    use_window_coordinates();
    glClipPlane(GL_CLIP_PLANE0, (double[]){0, -1, 0, 40});
    glEnable(GL_CLIP_PLANE0);
    glEnable(GL_CULL_FACE);
    triangle(10, 10, 20, 10, 10, 20);    /* whole */
    triangle(10, 10, 10, 20, 20, 10);    /* culled */
    triangle(10, 50, 20, 50, 10, 60);    /* beyond the plane */
    triangle(10, 30, 30, 30, 20, 50);    /* a quad after the plane */
    triangle(-30, 10, -10, 10, -10, 20); /* out of view */
    triangle(-10, 15, 10, 20, 10, 10);   /* a quad after the frustum, and culled */
    triangle(-10, 20, 10, 25, -10, 30);  /* cut to a triangle */
    struct work work = end_frame().work;
    assert_count(work.plane_rejected, 1);
    assert_count(work.plane_cut_vertices, 4);
    assert_count(work.triangles_after_planes, 7);
    assert_count(work.frustum_rejected, 1);
    assert_count(work.frustum_cut, 2);
    assert_count(work.frustum_cut_vertices, 7);
    assert_count(work.triangles_after_frustum, 7);
    assert_count(work.triangles_culled, 3);
    assert_count(work.triangles_rasterized, 4);

    struct workload workload =
        workload_measure(&work, (struct tally_row[TALLY_KINDS]){[PIPE_TRIANGLES] = {1, 7, 21}});
    assert_near(workload_solve(&workload).after_culling, 4, 1e-6);
}

static void hidden_and_unchanged_pixels_are_shaded(UNUSED void **state)
{
    glEnable(GL_DEPTH_TEST);
    for (int frame = 0; frame < 3; frame++) {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glRectf(-1, -1, 0, 1);
        glRectf(-1, -1, 1, 1);
        struct work work = end_frame().work;
        assert_count(work.pixels_cleared, 4096);
        assert_count(work.pixels_shaded, 2048 + 4096);
        assert_count(work.pixels_passed, 4096);
        assert_count(work.pixels_written, 4096);
    }
}

static void set_enabled(GLenum capability, bool on) { on ? glEnable(capability) : glDisable(capability); }

static GLuint draw_at_random(unsigned seed, bool tested, bool queried)
{
    GLuint samples = 0;
    random_seed(seed);
    glColorMask(true, true, true, true);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    if (queried)
        glBeginQuery(GL_SAMPLES_PASSED, 1);
    for (int draw = 0; draw < 20; draw++) {
        set_enabled(GL_DEPTH_TEST, tested);
        set_enabled(GL_ALPHA_TEST, random_int(0, 1) && tested);
        set_enabled(GL_STENCIL_TEST, random_int(0, 1) && tested);
        set_enabled(GL_LINE_STIPPLE, random_int(0, 1));
        set_enabled(GL_POINT_SMOOTH, random_int(0, 1));
        set_enabled(GL_CULL_FACE, random_int(0, 1));
        glPolygonMode(GL_FRONT, random_int(0, 3) ? GL_FILL : GL_LINE);
        bool colors = random_int(0, 3);
        glColorMask(colors, colors, colors, colors);
        glPointSize(random_float(1, 9));
        glBegin(random_int(GL_POINTS, GL_POLYGON));
        for (int i = 0; i < 12; i++) {
            glColor4f(1, 1, 1, random_float(0, 1));
            float x = random_float(-1.3F, 1.3F), y = random_float(-1.3F, 1.3F);
            glVertex3f(x, y, random_float(-1.2F, 1.2F));
        }
        glEnd();
    }
    if (queried) {
        glEndQuery(GL_SAMPLES_PASSED);
        glGetQueryObjectuiv(1, GL_QUERY_RESULT, &samples);
    }
    return samples;
}

static void pixels_agree_with_a_query(UNUSED void **state)
{
    harness_open(150, 130, NULL);
    glAlphaFunc(GL_GREATER, 0.4F);
    glStencilFunc(GL_GREATER, 2, 255);
    glStencilOp(GL_KEEP, GL_INCR, GL_INCR);
    glLineStipple(2, 0x3535);
    for (unsigned seed = 1; seed <= 20; seed++) {
        GLuint rasterized = draw_at_random(seed, false, true), passed = draw_at_random(seed, true, true);
        assert_count(end_frame().work.pixels_passed, rasterized + passed);
        draw_at_random(seed, true, false);
        struct work work = end_frame().work;
        assert_count(work.pixels_shaded, rasterized);
        assert_count(work.pixels_passed, passed);
    }
}

static void state_sets_the_cycles(UNUSED void **state)
{
    glEnable(GL_LIGHTING);
    glEnable(GL_LIGHT0);
    glEnable(GL_LIGHT1);
    glEnable(GL_FOG);
    glRectf(-1, -1, 1, 1);
    struct work work = end_frame().work;
    assert_count(work_shader_cycles(&work).vertex, 4 * (8 + 3 + 2 * 8));
    assert_count(work_shader_cycles(&work).pixel, 4096 * 2);

    static const char text[] = "!!ARBvp1.0 MOV result.position, vertex.position; MOV result.color, 1; END";
    glProgramStringARB(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, sizeof text - 1, text);
    glEnable(GL_VERTEX_PROGRAM_ARB);
    glRectf(-1, -1, 1, 1);
    work = end_frame().work;
    assert_count(work_shader_cycles(&work).vertex, 4 * (3 + 2));
}

/* It comes first, since a program that has swapped has no other kind of frame. */
static void finishing_or_reading_ends_a_frame_off_screen(UNUSED void **state)
{
    glRectf(-1, -1, 1, 1);
    read_pixel(1, 1);
    assert_count(the_profile()->total.work.frames, 0);
    glFinish();
    glFinish();
    glRectf(-1, -1, 1, 1);
    free(read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE));
    harness_swap();
    assert_count(the_profile()->total.work.frames, 2);
    glRectf(-1, -1, 1, 1);
    glFinish();
    assert_count(end_frame().work.draws, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(finishing_or_reading_ends_a_frame_off_screen),
        GL_TEST(every_mode_is_counted_as_given),
        GL_TEST(an_unseen_list_is_still_shaded),
        GL_TEST(a_grid_shares_nearly_six_times),
        GL_TEST(an_index_is_shaded_once_in_each_draw),
        GL_TEST(clipping_and_culling_are_the_chips),
        GL_TEST(hidden_and_unchanged_pixels_are_shaded),
        GL_TEST(pixels_agree_with_a_query),
        GL_TEST(state_sets_the_cycles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
