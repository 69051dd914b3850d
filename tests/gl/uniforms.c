/* Setting uniforms, reading them back, and when draws see them. */
#include "gl/glsl.h"

static void each_draw_sees_the_values_of_its_time(UNUSED void **state)
{
    enum { PROGRAMS = 3, DRAWS = 600 };
    GLuint programs[PROGRAMS];
    uint8_t shades[PROGRAMS] = {0}, expected[HARNESS_SIZE] = {0};
    for (int i = 0; i < PROGRAMS; i++)
        programs[i] =
            use_program("uniform vec2 both; void main() { gl_Position = gl_Vertex + vec4(both.x, 0, 0, 0); }",
                        "uniform vec2 both; void main() { gl_FragColor = vec4(both.y); }");
    for (int draw = 0; draw < DRAWS; draw++) {
        int which = random_int(0, PROGRAMS - 1), column = random_int(0, HARNESS_SIZE - 1);
        if (random_int(0, 1))
            shades[which] = random_int(0, 255);
        glUseProgram(programs[which]);
        glUniform2f(glGetUniformLocation(programs[which], "both"), (float)column / 32,
                    (float)shades[which] / 255);
        glRectf(-1, -1, -1 + 1.0F / 32, 1);
        expected[column] = shades[which];
    }
    for (int column = 0; column < HARNESS_SIZE; column++)
        assert_pixel(column, 9, expected[column] * 0x01010101U);
}

static void values_are_converted_and_read_back(UNUSED void **state)
{
    GLuint program = use_program(
        NULL,
        "#version 120\n uniform bvec2 flags; uniform mat2x3 m[2]; uniform int n[3]; uniform float f = 2.5;"
        "void main() { gl_FragColor = vec4(m[1][0] * f, flags.y ? n[2] : 0); }");
    GLint flags = glGetUniformLocation(program, "flags"), ints[2];
    glUniform2f(flags, -0.0F, 0.25F);
    glGetUniformiv(program, flags, ints);
    assert_true(ints[0] == 0 && ints[1] == 1);
    glUniform2i(flags, INT32_MIN, 0);
    glGetUniformiv(program, flags, ints);
    assert_true(ints[0] == 1 && ints[1] == 0);

    float floats[6];
    glUniformMatrix2x3fv(glGetUniformLocation(program, "m"), 2, GL_TRUE,
                         (float[]){0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 6});
    glGetUniformfv(program, glGetUniformLocation(program, "m[1]"), floats);
    assert_memory_equal(floats, ((float[]){1, 3, 5, 2, 4, 6}), sizeof(floats));

    /* Elements past the end of the array are ignored. */
    glUniform1iv(glGetUniformLocation(program, "n[1]"), 4, (GLint[]){7, INT32_MAX, 9, 9});
    glGetUniformiv(program, glGetUniformLocation(program, "n[2]"), ints);
    assert_int_equal(ints[0], INT32_MAX);
    glGetUniformfv(program, glGetUniformLocation(program, "f"), floats);
    assert_true(floats[0] == 2.5F);
}

static void a_command_must_suit_its_uniform(UNUSED void **state)
{
    assert_refused(glUniform1f(0, 1), GL_INVALID_OPERATION);
    GLuint program = use_program(NULL, "uniform vec4 color; uniform sampler2D map;"
                                       "void main() { gl_FragColor = color + texture2D(map, vec2(0)); }");
    GLint color = glGetUniformLocation(program, "color"), map = glGetUniformLocation(program, "map");
    const float values[16] = {1, 1, 1, 1};
    assert_refused(glUniform3f(color, 1, 1, 1), GL_INVALID_OPERATION);
    assert_refused(glUniform4i(color, 1, 1, 1, 1), GL_INVALID_OPERATION);
    assert_refused(glUniformMatrix2fv(color, 1, GL_FALSE, values), GL_INVALID_OPERATION);
    assert_refused(glUniform4fv(color, 2, values), GL_INVALID_OPERATION);
    assert_refused(glUniform4fv(color, -1, values), GL_INVALID_VALUE);
    assert_refused(glUniform4fv(1000, 1, values), GL_INVALID_OPERATION);
    assert_refused(glUniform1f(map, 1), GL_INVALID_OPERATION);
    assert_refused(glUniform1i(map, 16), GL_INVALID_VALUE);
    glUniform4fv(-1, 1, values);
    glRectf(-1, -1, 1, 1);
    assert_all(rgba(0, 0, 0, 255));
}

static void samplers_choose_units_in_both_stages(UNUSED void **state)
{
    GLuint program =
        use_program("uniform sampler2D first; varying vec4 seen;"
                    "void main() { seen = texture2DLod(first, vec2(0), 0.0); gl_Position = gl_Vertex; }",
                    "uniform sampler2D second; varying vec4 seen;"
                    "void main() { gl_FragColor = seen + texture2D(second, vec2(0)); }");
    static const int units[] = {0, 5, 15};
    const uint32_t colors[] = {red, green, blue};
    for (int i = 0; i < 3; i++)
        bind_texel(units[i], colors[i]);
    for (int i = 0; i < 9; i++) {
        glUniform1i(glGetUniformLocation(program, "first"), units[i / 3]);
        glUniform1i(glGetUniformLocation(program, "second"), units[i % 3]);
        glRectf(-1, -1, 1, 1);
        assert_all(colors[i / 3] | colors[i % 3]);
    }
    bind_texel(15, red);
    glRectf(-1, -1, 1, 1);
    assert_all(red);
}

static void lists_hold_programs_and_uniforms(UNUSED void **state)
{
    GLuint program = link_program(NULL, UNIFORM_FRAGMENT);
    float color[] = {0, 1, 0, 1};
    glNewList(1, GL_COMPILE);
    glUseProgram(program);
    glUniform4fv(glGetUniformLocation(program, "color"), 1, color);
    glRectf(-1, -1, 1, 1);
    glEndList();
    assert_int_equal(get_integer(GL_CURRENT_PROGRAM), 0);
    color[0] = 1;
    glCallList(1);
    assert_int_equal(get_integer(GL_CURRENT_PROGRAM), program);
    assert_all(green);
}

static void built_in_uniforms_follow_the_state(UNUSED void **state)
{
    use_program(NULL,
                "void main() { gl_FragColor = vec4(gl_Fog.density, gl_ModelViewMatrix[3].z * gl_NormalScale,"
                "gl_FrontMaterial.emission.b, gl_LightSource[1].spotCutoff / 90.0); }");
    glFogf(GL_FOG_DENSITY, 0.2F);
    glRectf(-1, -1, 1, 1);
    assert_all(rgba(51, 0, 0, 255));
    glTranslatef(0, 0, 0.2F);
    glScalef(2, 2, 2);
    glRectf(-1, -1, 1, 1);
    assert_all(rgba(51, 102, 0, 255));
    glMaterialfv(GL_FRONT, GL_EMISSION, (float[]){0, 0, 0.6F, 1});
    glRectf(-1, -1, 1, 1);
    assert_all(rgba(51, 102, 153, 255));
    glLightf(GL_LIGHT1, GL_SPOT_CUTOFF, 18);
    glRectf(-1, -1, 1, 1);
    assert_all(rgba(51, 102, 153, 51));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(each_draw_sees_the_values_of_its_time), GL_TEST(values_are_converted_and_read_back),
        GL_TEST(a_command_must_suit_its_uniform),       GL_TEST(samplers_choose_units_in_both_stages),
        GL_TEST(lists_hold_programs_and_uniforms),      GL_TEST(built_in_uniforms_follow_the_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
