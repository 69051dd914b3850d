/* Where OpenGL ES 2.0 differs from OpenGL 2.1. */
#include "gl/glsl.h"

#include <string.h>

#define ES_TEST(function) cmocka_unit_test_setup_teardown(function, setup, harness_teardown)
#define ES_FRAGMENT "precision mediump float;" UNIFORM_FRAGMENT

static int setup(UNUSED void **state)
{
    harness_open_es();
    return 0;
}

static void it_says_what_it_is(UNUSED void **state)
{
    assert_memory_equal(glGetString(GL_VERSION), "OpenGL ES 2.0 ", 14);
    assert_string_equal(glGetString(GL_SHADING_LANGUAGE_VERSION), "OpenGL ES GLSL ES 1.00");
    const char *extensions = (const char *)glGetString(GL_EXTENSIONS);
    assert_non_null(strstr(extensions, "GL_OES_vertex_array_object "));
    assert_null(strstr(extensions, "GL_ARB_"));
}

/* Tables 6.2 to 6.24 of the specification. */
static void it_has_all_of_its_state(UNUSED void **state)
{
    static const GLenum names[] = {GL_ACTIVE_TEXTURE,
                                   GL_ALIASED_LINE_WIDTH_RANGE,
                                   GL_ALIASED_POINT_SIZE_RANGE,
                                   GL_ALPHA_BITS,
                                   GL_ARRAY_BUFFER_BINDING,
                                   GL_BLEND,
                                   GL_BLEND_COLOR,
                                   GL_BLEND_DST_ALPHA,
                                   GL_BLEND_DST_RGB,
                                   GL_BLEND_EQUATION_ALPHA,
                                   GL_BLEND_EQUATION_RGB,
                                   GL_BLEND_SRC_ALPHA,
                                   GL_BLEND_SRC_RGB,
                                   GL_BLUE_BITS,
                                   GL_COLOR_CLEAR_VALUE,
                                   GL_COLOR_WRITEMASK,
                                   GL_COMPRESSED_TEXTURE_FORMATS,
                                   GL_CULL_FACE,
                                   GL_CULL_FACE_MODE,
                                   GL_CURRENT_PROGRAM,
                                   GL_DEPTH_BITS,
                                   GL_DEPTH_CLEAR_VALUE,
                                   GL_DEPTH_FUNC,
                                   GL_DEPTH_RANGE,
                                   GL_DEPTH_TEST,
                                   GL_DEPTH_WRITEMASK,
                                   GL_DITHER,
                                   GL_ELEMENT_ARRAY_BUFFER_BINDING,
                                   GL_FRAMEBUFFER_BINDING,
                                   GL_FRONT_FACE,
                                   GL_GENERATE_MIPMAP_HINT,
                                   GL_GREEN_BITS,
                                   GL_IMPLEMENTATION_COLOR_READ_FORMAT,
                                   GL_IMPLEMENTATION_COLOR_READ_TYPE,
                                   GL_LINE_WIDTH,
                                   GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS,
                                   GL_MAX_CUBE_MAP_TEXTURE_SIZE,
                                   GL_MAX_FRAGMENT_UNIFORM_VECTORS,
                                   GL_MAX_RENDERBUFFER_SIZE,
                                   GL_MAX_TEXTURE_IMAGE_UNITS,
                                   GL_MAX_TEXTURE_SIZE,
                                   GL_MAX_VARYING_VECTORS,
                                   GL_MAX_VERTEX_ATTRIBS,
                                   GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS,
                                   GL_MAX_VERTEX_UNIFORM_VECTORS,
                                   GL_MAX_VIEWPORT_DIMS,
                                   GL_NUM_COMPRESSED_TEXTURE_FORMATS,
                                   GL_NUM_SHADER_BINARY_FORMATS,
                                   GL_PACK_ALIGNMENT,
                                   GL_POLYGON_OFFSET_FACTOR,
                                   GL_POLYGON_OFFSET_FILL,
                                   GL_POLYGON_OFFSET_UNITS,
                                   GL_RED_BITS,
                                   GL_RENDERBUFFER_BINDING,
                                   GL_SAMPLE_ALPHA_TO_COVERAGE,
                                   GL_SAMPLE_BUFFERS,
                                   GL_SAMPLE_COVERAGE,
                                   GL_SAMPLE_COVERAGE_INVERT,
                                   GL_SAMPLE_COVERAGE_VALUE,
                                   GL_SAMPLES,
                                   GL_SCISSOR_BOX,
                                   GL_SCISSOR_TEST,
                                   GL_SHADER_BINARY_FORMATS,
                                   GL_SHADER_COMPILER,
                                   GL_STENCIL_BACK_FAIL,
                                   GL_STENCIL_BACK_FUNC,
                                   GL_STENCIL_BACK_PASS_DEPTH_FAIL,
                                   GL_STENCIL_BACK_PASS_DEPTH_PASS,
                                   GL_STENCIL_BACK_REF,
                                   GL_STENCIL_BACK_VALUE_MASK,
                                   GL_STENCIL_BACK_WRITEMASK,
                                   GL_STENCIL_BITS,
                                   GL_STENCIL_CLEAR_VALUE,
                                   GL_STENCIL_FAIL,
                                   GL_STENCIL_FUNC,
                                   GL_STENCIL_PASS_DEPTH_FAIL,
                                   GL_STENCIL_PASS_DEPTH_PASS,
                                   GL_STENCIL_REF,
                                   GL_STENCIL_TEST,
                                   GL_STENCIL_VALUE_MASK,
                                   GL_STENCIL_WRITEMASK,
                                   GL_SUBPIXEL_BITS,
                                   GL_TEXTURE_BINDING_2D,
                                   GL_TEXTURE_BINDING_CUBE_MAP,
                                   GL_UNPACK_ALIGNMENT,
                                   GL_VIEWPORT};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
        GLint values[32];
        glGetIntegerv(names[i], values);
        if (glGetError())
            fail_msg("0x%04X is missing", names[i]);
    }
}

static void it_has_no_fixed_function(UNUSED void **state)
{
    assert_refused(glBegin(GL_POINTS), GL_INVALID_OPERATION);
    assert_refused(glMatrixMode(GL_PROJECTION), GL_INVALID_OPERATION);
    assert_refused(glEnable(GL_LIGHTING), GL_INVALID_ENUM);
    assert_refused(glEnable(GL_VERTEX_ARRAY), GL_INVALID_ENUM);
    assert_refused(get_integer(GL_MAX_LIGHTS), GL_INVALID_ENUM);
    assert_refused(glDrawArrays(GL_QUADS, 0, 4), GL_INVALID_ENUM);
    assert_refused(glVertexAttribPointer(0, 2, GL_DOUBLE, GL_FALSE, 0, square), GL_INVALID_ENUM);
    draw_square();
    assert_all(0);
    assert_int_equal(get_program(link_program(NULL, ES_FRAGMENT), GL_LINK_STATUS), GL_FALSE);
}

static void a_program_draws(UNUSED void **state)
{
    GLuint program = use_program(PLAIN_VERTEX, ES_FRAGMENT);
    glUniform4f(glGetUniformLocation(program, "color"), 0, 1, 0, 1);
    draw_square();
    assert_all(green);
    assert_refused(glAttachShader(program, glCreateShader(GL_VERTEX_SHADER)), GL_INVALID_OPERATION);
}

static void points_are_sprites_and_attribute_0_has_a_value(UNUSED void **state)
{
    use_program("attribute vec4 position; void main() { gl_Position = position; gl_PointSize = 32.0; }",
                "void main() { gl_FragColor = vec4(gl_PointCoord.y > 0.5, 0, gl_PointCoord.y < 0.5, 1); }");
    glVertexAttrib2f(0, -0.5F, -0.5F);
    glDrawArrays(GL_POINTS, 0, 1);
    assert_rect(0, 0, 32, 16, red);
    assert_rect(0, 16, 32, 16, blue);
    assert_pixel(32, 32, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ES_TEST(it_says_what_it_is),
        ES_TEST(it_has_all_of_its_state),
        ES_TEST(it_has_no_fixed_function),
        ES_TEST(a_program_draws),
        ES_TEST(points_are_sprites_and_attribute_0_has_a_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
