/* The life of shaders and GLSL programs, and what can be asked of them. */
#include "gl/glsl.h"
#include "winsys/context.h"

#include <string.h>

static GLint get_shader(GLuint shader, GLenum name)
{
    GLint value = -1;
    glGetShaderiv(shader, name, &value);
    return value;
}

static void shaders_and_programs_share_names(UNUSED void **state)
{
    GLuint shader = glCreateShader(GL_VERTEX_SHADER), program = glCreateProgram();
    assert_true(glIsShader(shader) && !glIsProgram(shader) && glIsProgram(program) && !glIsShader(program));
    assert_refused(glCompileShader(program), GL_INVALID_OPERATION);
    assert_refused(glLinkProgram(shader), GL_INVALID_OPERATION);
    assert_refused(glLinkProgram(program + 100), GL_INVALID_VALUE);
    assert_refused(glUseProgram(program), GL_INVALID_OPERATION);
    assert_refused(glCreateShader(GL_TEXTURE_2D), GL_INVALID_ENUM);
    assert_refused(glDetachShader(program, shader), GL_INVALID_OPERATION);
    glAttachObjectARB(program, shader);
    assert_refused(glAttachShader(program, shader), GL_INVALID_OPERATION);
    float type;
    glGetObjectParameterfvARB(program, GL_OBJECT_TYPE_ARB, &type);
    assert_true(type == GL_PROGRAM_OBJECT_ARB);
    assert_refused(get_program(program, GL_COMPILE_STATUS), GL_INVALID_ENUM);
    glDeleteShader(0);
    glDeleteProgram(0);

    char label[8];
    glObjectLabel(GL_SHADER, shader, -1, "sky");
    glGetObjectLabel(GL_SHADER, shader, sizeof(label), NULL, label);
    assert_string_equal(label, "sky");
    assert_refused(glObjectLabel(GL_PROGRAM, shader, -1, "sky"), GL_INVALID_VALUE);
}

static void a_deleted_object_lasts_while_it_is_needed(UNUSED void **state)
{
    GLuint program = use_program(NULL, UNIFORM_FRAGMENT), shader;
    glGetAttachedShaders(program, 1, NULL, &shader);
    assert_int_equal(get_shader(shader, GL_DELETE_STATUS), GL_TRUE);
    glDeleteProgram(program);
    glDeleteProgram(program);
    assert_int_equal(get_program(program, GL_DELETE_STATUS), GL_TRUE);
    assert_int_equal(glGetHandleARB(GL_PROGRAM_OBJECT_ARB), program);
    glUniform4f(glGetUniformLocation(program, "color"), 0, 1, 0, 1);
    glRectf(-1, -1, 1, 1);
    glUseProgram(0);
    assert_false(glIsProgram(program) || glIsShader(shader));
    assert_all(green);
}

static void sources_are_joined_and_given_back(UNUSED void **state)
{
    GLuint shader = glCreateShader(GL_FRAGMENT_SHADER);
    assert_int_equal(get_shader(shader, GL_SHADER_SOURCE_LENGTH), 0);
    glShaderSource(shader, 3, (const char *[]){"void ???", "main()", "{}"}, (GLint[]){5, 7, -1});
    char text[32];
    GLsizei length;
    glGetShaderSource(shader, sizeof(text), &length, text);
    assert_string_equal(text, "void main(){}");
    assert_int_equal(get_shader(shader, GL_SHADER_SOURCE_LENGTH), length + 1);
    glGetShaderSource(shader, 3, &length, text);
    assert_true(length == 2 && !strcmp(text, "vo"));
    glCompileShader(shader);
    assert_int_equal(get_shader(shader, GL_COMPILE_STATUS), GL_TRUE);
    assert_int_equal(get_shader(shader, GL_INFO_LOG_LENGTH), 0);
}

static void a_failed_link_leaves_the_program_running(UNUSED void **state)
{
    GLuint program = use_program(NULL, "void main() { gl_FragColor = vec4(0, 1, 0, 1); }");
    GLuint broken = compile_shader(GL_VERTEX_SHADER, "void main() {\n nothing = 1; }");
    char log[200];
    glGetShaderInfoLog(broken, sizeof(log), NULL, log);
    assert_memory_equal(log, "0:2(", 4);
    assert_int_equal(get_shader(broken, GL_INFO_LOG_LENGTH), strlen(log) + 1);
    glAttachShader(program, broken);
    glLinkProgram(program);
    assert_int_equal(get_program(program, GL_LINK_STATUS), GL_FALSE);
    assert_true(get_program(program, GL_INFO_LOG_LENGTH) > 1);
    glRectf(-1, -1, 1, 1);
    assert_all(green);

    /* A link that succeeds takes effect at once. */
    glShaderSource(broken, 1,
                   (const char *[]){"void main() { gl_Position = gl_Vertex * vec4(0.5, 1, 1, 1); }"}, NULL);
    glCompileShader(broken);
    glLinkProgram(program);
    glClear(GL_COLOR_BUFFER_BIT);
    glRectf(-1, -1, 1, 1);
    assert_pixel(32, 32, green);
    assert_pixel(2, 32, 0);
}

static void attributes_and_uniforms_are_listed(UNUSED void **state)
{
    GLuint program =
        use_program("#version 120\n attribute mat2x3 m; uniform ivec2 steps[3]; uniform float unused;"
                    "void main() { gl_Position = vec4(m[0] + m[1], steps[2].x); }",
                    NULL);
    char name[16];
    GLint size;
    GLenum type;
    assert_int_equal(get_program(program, GL_ACTIVE_UNIFORMS), 1);
    assert_int_equal(get_program(program, GL_ACTIVE_UNIFORM_MAX_LENGTH), sizeof("steps[0]"));
    glGetActiveUniform(program, 0, sizeof(name), NULL, &size, &type, name);
    assert_true(!strcmp(name, "steps[0]") && size == 3 && type == GL_INT_VEC2);
    glGetActiveAttrib(program, 0, sizeof(name), NULL, &size, &type, name);
    assert_true(!strcmp(name, "m") && size == 1 && type == GL_FLOAT_MAT2x3);
    assert_refused(glGetActiveAttrib(program, 1, sizeof(name), NULL, &size, &type, name), GL_INVALID_VALUE);

    glBindAttribLocation(program, 3, "m");
    glBindAttribLocation(program, 7, "m");
    assert_int_not_equal(glGetAttribLocation(program, "m"), 7);
    glLinkProgram(program);
    assert_int_equal(glGetAttribLocation(program, "m"), 7);
    assert_refused(glBindAttribLocation(program, 1, "gl_Normal"), GL_INVALID_OPERATION);
    assert_refused(glBindAttribLocation(program, 16, "m"), GL_INVALID_VALUE);
}

static void samplers_of_two_types_on_one_unit_are_refused(UNUSED void **state)
{
    GLuint program =
        use_program(NULL, "uniform sampler2D plain; uniform samplerCube cube; void main() {"
                          "gl_FragColor = texture2D(plain, vec2(0)) + textureCube(cube, vec3(1)); }");
    glValidateProgram(program);
    assert_int_equal(get_program(program, GL_VALIDATE_STATUS), GL_FALSE);
    assert_true(get_program(program, GL_INFO_LOG_LENGTH) > 1);
    bind_texel(0, green);
    assert_refused(glRectf(-1, -1, 1, 1), GL_INVALID_OPERATION);
    glUniform1i(glGetUniformLocation(program, "cube"), 1);
    glValidateProgram(program);
    assert_int_equal(get_program(program, GL_VALIDATE_STATUS), GL_TRUE);
    glRectf(-1, -1, 1, 1);
    assert_all(green);
    glUniform1i(glGetUniformLocation(program, "plain"), 1);
    assert_refused(glRectf(-1, -1, 1, 1), GL_INVALID_OPERATION);
}

static void contexts_share_programs_and_their_uniforms(UNUSED void **state)
{
    struct context *first = ref_take(context_current()),
                   *second = context_create(sizeof(*second), NULL, first, false);
    struct drawable *drawable = ref_take(first->draw);
    GLuint program = use_program(NULL, UNIFORM_FRAGMENT);
    GLint color = glGetUniformLocation(program, "color");
    glUniform4f(color, 1, 0, 0, 1);
    glRectf(-1, -1, 1, 1);

    assert_true(context_make_current(second, drawable, drawable));
    glUseProgram(program);
    glUniform4f(color, 0, 0, 1, 1);
    glDeleteProgram(program);
    glUseProgram(0);
    assert_true(context_make_current(first, drawable, drawable));
    glUseProgram(program);
    glRectf(-1, -1, 1, 1);
    assert_all(blue);
    ref_drop(second);
    ref_drop(first);
    ref_drop(drawable);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(shaders_and_programs_share_names),
        GL_TEST(a_deleted_object_lasts_while_it_is_needed),
        GL_TEST(sources_are_joined_and_given_back),
        GL_TEST(a_failed_link_leaves_the_program_running),
        GL_TEST(attributes_and_uniforms_are_listed),
        GL_TEST(samplers_of_two_types_on_one_unit_are_refused),
        GL_TEST(contexts_share_programs_and_their_uniforms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
