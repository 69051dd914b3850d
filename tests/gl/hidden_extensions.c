/* FIREFLY_GL_VERSION and FIREFLY_HIDE_EXTENSIONS, which a process reads once. */
#include "gl/harness.h"

#include <string.h>

static bool is_advertised(const char *name) { return strstr((const char *)glGetString(GL_EXTENSIONS), name); }

static void the_older_version_hides_later_extensions(UNUSED void **state)
{
    assert_memory_equal(glGetString(GL_VERSION), "1.3 ", 4);
    assert_true(is_advertised("GL_ARB_multitexture "));
    assert_false(is_advertised("GL_ARB_vertex_buffer_object "));
    assert_false(is_advertised("GL_FIREFLY_vertex_unit "));
}

static void it_has_no_later_commands_or_state(UNUSED void **state)
{
    assert_int_equal(glCreateProgram(), 0);
    assert_gl_error(GL_INVALID_OPERATION);
    assert_null(glGetString(GL_SHADING_LANGUAGE_VERSION));
    assert_gl_error(GL_INVALID_ENUM);
    glEnable(GL_DEPTH_CLAMP);
    assert_gl_error(GL_INVALID_ENUM);
    assert_int_equal(gl_api_version(API_OPENGL_ES), 0);
}

static void only_the_named_extensions_are_hidden(UNUSED void **state)
{
    assert_false(is_advertised("GL_EXT_texture "));
    assert_false(is_advertised("GL_ARB_multisample "));
    assert_true(is_advertised("GL_EXT_texture3D "));
}

int main(void)
{
    setenv("FIREFLY_GL_VERSION", "1.3", 1);
    setenv("FIREFLY_HIDE_EXTENSIONS", "GL_EXT_texture, gl_arb_multisample\r\n", 1);
    const struct CMUnitTest tests[] = {GL_TEST(the_older_version_hides_later_extensions),
                                       GL_TEST(it_has_no_later_commands_or_state),
                                       GL_TEST(only_the_named_extensions_are_hidden)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
