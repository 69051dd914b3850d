/* glPushAttrib, glPushClientAttrib and colour material. */
#include "gl/harness.h"

struct member {
    GLenum name;
    GLbitfield groups;
};

/* clang-format off */
static const struct member capabilities[] = {
    {GL_ALPHA_TEST, GL_COLOR_BUFFER_BIT}, {GL_BLEND, GL_COLOR_BUFFER_BIT}, {GL_DITHER, GL_COLOR_BUFFER_BIT},
    {GL_COLOR_LOGIC_OP, GL_COLOR_BUFFER_BIT}, {GL_INDEX_LOGIC_OP, GL_COLOR_BUFFER_BIT},
    {GL_DEPTH_TEST, GL_DEPTH_BUFFER_BIT}, {GL_AUTO_NORMAL, GL_EVAL_BIT}, {GL_MAP1_VERTEX_3, GL_EVAL_BIT},
    {GL_MAP2_NORMAL, GL_EVAL_BIT}, {GL_FOG, GL_FOG_BIT}, {GL_COLOR_SUM, GL_FOG_BIT}, {GL_LIGHTING, GL_LIGHTING_BIT},
    {GL_LIGHT7, GL_LIGHTING_BIT}, {GL_COLOR_MATERIAL, GL_LIGHTING_BIT}, {GL_LINE_SMOOTH, GL_LINE_BIT},
    {GL_LINE_STIPPLE, GL_LINE_BIT}, {GL_MULTISAMPLE, GL_MULTISAMPLE_BIT}, {GL_SAMPLE_COVERAGE, GL_MULTISAMPLE_BIT},
    {GL_SAMPLE_ALPHA_TO_ONE, GL_MULTISAMPLE_BIT}, {GL_SAMPLE_ALPHA_TO_COVERAGE, GL_MULTISAMPLE_BIT},
    {GL_POINT_SMOOTH, GL_POINT_BIT}, {GL_POINT_SPRITE_ARB, GL_POINT_BIT}, {GL_CULL_FACE, GL_POLYGON_BIT},
    {GL_POLYGON_SMOOTH, GL_POLYGON_BIT}, {GL_POLYGON_STIPPLE, GL_POLYGON_BIT}, {GL_POLYGON_OFFSET_FILL, GL_POLYGON_BIT},
    {GL_SCISSOR_TEST, GL_SCISSOR_BIT}, {GL_STENCIL_TEST, GL_STENCIL_BUFFER_BIT},
    {GL_STENCIL_TEST_TWO_SIDE_EXT, GL_STENCIL_BUFFER_BIT}, {GL_TEXTURE_2D, GL_TEXTURE_BIT},
    {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BIT}, {GL_TEXTURE_GEN_Q, GL_TEXTURE_BIT}, {GL_NORMALIZE, GL_TRANSFORM_BIT},
    {GL_RESCALE_NORMAL, GL_TRANSFORM_BIT}, {GL_CLIP_PLANE5, GL_TRANSFORM_BIT}, {GL_VERTEX_PROGRAM_ARB, 0},
    {GL_VERTEX_PROGRAM_TWO_SIDE_ARB, 0}, {GL_FRAGMENT_PROGRAM_ARB, 0},
};

static const struct member variables[] = {
    {GL_ACCUM_CLEAR_VALUE, GL_ACCUM_BUFFER_BIT}, {GL_ALPHA_TEST_FUNC, GL_COLOR_BUFFER_BIT},
    {GL_BLEND_SRC, GL_COLOR_BUFFER_BIT}, {GL_BLEND_EQUATION, GL_COLOR_BUFFER_BIT}, {GL_BLEND_COLOR, GL_COLOR_BUFFER_BIT},
    {GL_LOGIC_OP_MODE, GL_COLOR_BUFFER_BIT}, {GL_COLOR_WRITEMASK, GL_COLOR_BUFFER_BIT},
    {GL_COLOR_CLEAR_VALUE, GL_COLOR_BUFFER_BIT}, {GL_DRAW_BUFFER, GL_COLOR_BUFFER_BIT}, {GL_CURRENT_COLOR, GL_CURRENT_BIT},
    {GL_CURRENT_NORMAL, GL_CURRENT_BIT}, {GL_EDGE_FLAG, GL_CURRENT_BIT}, {GL_CURRENT_RASTER_POSITION, GL_CURRENT_BIT},
    {GL_DEPTH_FUNC, GL_DEPTH_BUFFER_BIT}, {GL_DEPTH_WRITEMASK, GL_DEPTH_BUFFER_BIT},
    {GL_DEPTH_CLEAR_VALUE, GL_DEPTH_BUFFER_BIT}, {GL_MAP1_GRID_SEGMENTS, GL_EVAL_BIT}, {GL_FOG_MODE, GL_FOG_BIT},
    {GL_FOG_HINT, GL_HINT_BIT}, {GL_SHADE_MODEL, GL_LIGHTING_BIT}, {GL_LIGHT_MODEL_TWO_SIDE, GL_LIGHTING_BIT},
    {GL_LINE_WIDTH, GL_LINE_BIT}, {GL_LINE_STIPPLE_PATTERN, GL_LINE_BIT}, {GL_LIST_BASE, GL_LIST_BIT},
    {GL_SAMPLE_COVERAGE_VALUE, GL_MULTISAMPLE_BIT}, {GL_RED_SCALE, GL_PIXEL_MODE_BIT}, {GL_ZOOM_X, GL_PIXEL_MODE_BIT},
    {GL_READ_BUFFER, GL_PIXEL_MODE_BIT}, {GL_POINT_SIZE, GL_POINT_BIT}, {GL_POINT_SIZE_MAX, GL_POINT_BIT},
    {GL_FRONT_FACE, GL_POLYGON_BIT}, {GL_POLYGON_MODE, GL_POLYGON_BIT}, {GL_POLYGON_OFFSET_UNITS, GL_POLYGON_BIT},
    {GL_SCISSOR_BOX, GL_SCISSOR_BIT}, {GL_STENCIL_FUNC, GL_STENCIL_BUFFER_BIT},
    {GL_STENCIL_CLEAR_VALUE, GL_STENCIL_BUFFER_BIT}, {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BIT},
    {GL_MATRIX_MODE, GL_TRANSFORM_BIT}, {GL_VIEWPORT, GL_VIEWPORT_BIT}, {GL_DEPTH_RANGE, GL_VIEWPORT_BIT},
    {GL_PROJECTION_MATRIX, 0}, {GL_PACK_ALIGNMENT, 0},
};

static void change_variables(void)
{
    glClearAccum(1, 0, 0, 0); glAlphaFunc(GL_LESS, 0.5f); glBlendFunc(GL_DST_COLOR, GL_ONE);
    glBlendEquation(GL_MAX); glBlendColor(1, 0, 0, 0); glLogicOp(GL_XOR); glColorMask(0, 1, 1, 1);
    glClearColor(1, 0, 0, 0); glDrawBuffer(GL_FRONT); glColor3f(0, 1, 0); glNormal3f(1, 0, 0); glEdgeFlag(GL_FALSE);
    glWindowPos2i(3, 4); glDepthFunc(GL_EQUAL); glDepthMask(GL_FALSE); glClearDepth(0.5); glMapGrid1f(3, 0, 1);
    glFogi(GL_FOG_MODE, GL_LINEAR); glHint(GL_FOG_HINT, GL_NICEST); glShadeModel(GL_FLAT);
    glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, 1); glLineWidth(2); glLineStipple(2, 5); glListBase(9);
    glSampleCoverage(0.5f, GL_TRUE); glPixelTransferf(GL_RED_SCALE, 2); glPixelZoom(2, 2); glReadBuffer(GL_FRONT);
    glPointSize(3); glPointParameterf(GL_POINT_SIZE_MAX, 9); glFrontFace(GL_CW); glPolygonMode(GL_BACK, GL_LINE);
    glPolygonOffset(1, 2); glScissor(1, 2, 3, 4); glStencilFunc(GL_LESS, 1, 1); glClearStencil(1);
    glBindTexture(GL_TEXTURE_2D, 5); glMatrixMode(GL_PROJECTION); glScalef(2, 2, 2); glViewport(1, 2, 3, 4);
    glDepthRange(0.5, 1); glPixelStorei(GL_PACK_ALIGNMENT, 1);
}
/* clang-format on */

static void each_group_restores_its_own_variables(UNUSED void **state)
{
    for (int bit = 0; bit < 32; bit++) {
        harness_open(8, 8, NULL);
        GLdouble before[ARRAY_COUNT(variables)][16] = {0}, after[ARRAY_COUNT(variables)][16] = {0};
        for (size_t i = 0; i < ARRAY_COUNT(variables); i++)
            glGetDoublev(variables[i].name, before[i]);
        glPushAttrib(1u << bit);
        change_variables();
        glPopAttrib();
        for (size_t i = 0; i < ARRAY_COUNT(variables); i++) {
            glGetDoublev(variables[i].name, after[i]);
            bool restored = true;
            for (int j = 0; j < 16; j++)
                restored &= before[i][j] == after[i][j];
            if (restored != (variables[i].groups >> bit & 1))
                fail_msg("0x%04X is wrong after popping bit %d", variables[i].name, bit);
        }
        assert_gl_error(GL_NO_ERROR);
    }
}

static void each_group_restores_its_own_enables(UNUSED void **state)
{
    for (size_t i = 0; i < ARRAY_COUNT(capabilities); i++) {
        GLenum name = capabilities[i].name;
        for (int bit = 0; bit < 32; bit++) {
            bool before = glIsEnabled(name);
            glPushAttrib(1u << bit);
            (before ? glDisable : glEnable)(name);
            glPopAttrib();
            if ((glIsEnabled(name) == before) != ((capabilities[i].groups | GL_ENABLE_BIT) >> bit & 1))
                fail_msg("0x%04X is wrong after popping bit %d", name, bit);
        }
    }
}

static void the_enable_group_covers_every_texture_unit(UNUSED void **state)
{
    glPushAttrib(GL_ENABLE_BIT);
    glActiveTexture(GL_TEXTURE7);
    glEnable(GL_TEXTURE_2D);
    glEnable(GL_DEBUG_OUTPUT);
    glPopAttrib();
    assert_false(glIsEnabled(GL_TEXTURE_2D));
    assert_true(glIsEnabled(GL_DEBUG_OUTPUT));
}

static void the_polygon_stipple_is_a_group(UNUSED void **state)
{
    GLubyte pattern[128] = {0};
    glPushAttrib(GL_POLYGON_STIPPLE_BIT);
    glPolygonStipple(pattern);
    glPopAttrib();
    glGetPolygonStipple(pattern);
    assert_int_equal(pattern[77], 0xff);
}

static void client_groups_are_separate(UNUSED void **state)
{
    for (GLbitfield mask = 0; mask <= (GL_CLIENT_PIXEL_STORE_BIT | GL_CLIENT_VERTEX_ARRAY_BIT); mask++) {
        glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
        glDisableClientState(GL_NORMAL_ARRAY);
        glPushClientAttrib(mask);
        glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
        glEnableClientState(GL_NORMAL_ARRAY);
        glPopClientAttrib();
        GLint alignment;
        glGetIntegerv(GL_UNPACK_ALIGNMENT, &alignment);
        assert_int_equal(alignment, mask & GL_CLIENT_PIXEL_STORE_BIT ? 4 : 1);
        assert_int_equal(glIsEnabled(GL_NORMAL_ARRAY), !(mask & GL_CLIENT_VERTEX_ARRAY_BIT));
    }
}

static void the_stacks_have_ends(UNUSED void **state)
{
    glPopAttrib();
    assert_gl_error(GL_STACK_UNDERFLOW);
    glPopClientAttrib();
    assert_gl_error(GL_STACK_UNDERFLOW);
    GLint limit;
    glGetIntegerv(GL_MAX_ATTRIB_STACK_DEPTH, &limit);
    /* These stay pushed, so a leak checker sees the context release them. */
    for (int i = 0; i < limit; i++) {
        glPushAttrib(GL_ALL_ATTRIB_BITS);
        glPushClientAttrib(GL_CLIENT_ALL_ATTRIB_BITS);
    }
    assert_gl_error(GL_NO_ERROR);
    glPushAttrib(0);
    assert_gl_error(GL_STACK_OVERFLOW);
    glPushClientAttrib(0);
    assert_gl_error(GL_STACK_OVERFLOW);
}

static void draw_square(int x) { glRecti(x, 0, x + 4, 4); }

static void use_only_emission(void)
{
    use_window_coordinates();
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, (GLfloat[]){0, 0, 0, 1});
    glColorMaterial(GL_FRONT, GL_EMISSION);
    glEnable(GL_LIGHTING);
}

static void a_pop_reaches_the_picture(UNUSED void **state)
{
    use_only_emission();
    glMaterialfv(GL_FRONT, GL_EMISSION, (GLfloat[]){1, 1, 0, 1});
    glPushAttrib(GL_ALL_ATTRIB_BITS);
    glDisable(GL_LIGHTING);
    glColorMask(GL_FALSE, GL_TRUE, GL_TRUE, GL_TRUE);
    glMaterialfv(GL_FRONT, GL_EMISSION, (GLfloat[]){0, 0, 1, 1});
    glScissor(0, 0, 4, 4);
    glEnable(GL_SCISSOR_TEST);
    draw_square(0);
    glPopAttrib();
    draw_square(4);
    assert_rect(0, 0, 4, 4, rgba(0, 255, 255, 255));
    assert_rect(4, 0, 4, 4, rgba(255, 255, 0, 255));
}

static void colour_material_copies_at_once_and_the_copy_stays(UNUSED void **state)
{
    use_only_emission();
    glColor3f(1, 0, 0);
    glEnable(GL_COLOR_MATERIAL);
    glDisable(GL_COLOR_MATERIAL);
    glColor3f(0, 1, 0);
    draw_square(0);

    glPushAttrib(GL_ENABLE_BIT | GL_CURRENT_BIT);
    glEnable(GL_COLOR_MATERIAL);
    glColor3f(0, 0, 1);
    glPopAttrib();
    draw_square(4);

    glPushAttrib(GL_LIGHTING_BIT);
    glEnable(GL_COLOR_MATERIAL);
    draw_square(8);
    glPopAttrib();
    draw_square(12);

    assert_pixel(0, 0, rgba(255, 0, 0, 255));
    assert_pixel(4, 0, rgba(0, 0, 255, 255));
    assert_pixel(8, 0, rgba(0, 255, 0, 255));
    assert_pixel(12, 0, rgba(0, 0, 255, 255));
}

static void a_material_keeps_the_colour_when_another_takes_over(UNUSED void **state)
{
    glEnable(GL_COLOR_MATERIAL);
    glColor4f(0.25f, 0.5f, 0.75f, 1);
    glColorMaterial(GL_BACK, GL_SPECULAR);
    glColor3f(0, 0, 0);
    GLfloat diffuse[4];
    glGetMaterialfv(GL_FRONT, GL_DIFFUSE, diffuse);
    assert_memory_equal(diffuse, ((GLfloat[]){0.25f, 0.5f, 0.75f, 1}), sizeof(diffuse));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(each_group_restores_its_own_variables),
        GL_TEST(each_group_restores_its_own_enables),
        GL_TEST(the_enable_group_covers_every_texture_unit),
        GL_TEST(the_polygon_stipple_is_a_group),
        GL_TEST(client_groups_are_separate),
        GL_TEST(the_stacks_have_ends),
        GL_TEST(a_pop_reaches_the_picture),
        GL_TEST(colour_material_copies_at_once_and_the_copy_stays),
        GL_TEST(a_material_keeps_the_colour_when_another_takes_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
