/* The driver's commands and strings, against the system's GL headers. */
#include "gl/harness.h"

#include <stdio.h>
#include <string.h>

static bool is_advertised(const char *name)
{
    char word[160];
    snprintf(word, sizeof(word), "%s ", name);
    return strstr((const char *)glGetString(GL_EXTENSIONS), word) ||
           !strncmp(name, "GL_VERSION_1_", strlen("GL_VERSION_1_")) ||
           !strncmp(name, "GL_VERSION_2_", strlen("GL_VERSION_2_"));
}

/* Checks the prototypes outside any version or extension, and in those that are advertised. */
static int check_prototypes(const char *path)
{
    FILE *header = fopen(path, "r");
    assert_non_null(header);
    char line[1024], name[128];
    bool wanted = true;
    int found = 0, missing = 0;
    while (fgets(line, sizeof(line), header)) {
        const char *function = strstr(line, "APIENTRY gl");
        if (sscanf(line, "#ifndef %127s", name) == 1 && !strncmp(name, "GL_", strlen("GL_")))
            wanted = is_advertised(name);
        if (!wanted || !function || strncmp(line, "GLAPI", strlen("GLAPI")) != 0)
            continue;
        assert_int_equal(sscanf(function, "APIENTRY %127[A-Za-z0-9_]", name), 1);
        if (gl_get_proc_address(name)) {
            found++;
        } else {
            print_error("%s is missing\n", name);
            missing++;
        }
    }
    fclose(header);
    assert_int_equal(missing, 0);
    return found;
}

static void every_core_command_exists(UNUSED void **state)
{
    assert_in_range(check_prototypes(GL_HEADERS "/gl.h"), 420, 500);
}

static void every_advertised_command_exists(UNUSED void **state)
{
    assert_in_range(check_prototypes(GL_HEADERS "/glext.h"), 480, 800);
}

static void later_commands_do_not_exist(UNUSED void **state)
{
    static const char *const names[] = {"glBindBufferBase", "glUniform1ui", "glGetStringi",
                                        "glVertex",         "glvertex3f",   ""};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++)
        assert_null(gl_get_proc_address(names[i]));
}

static void commands_are_harmless_without_a_context(UNUSED void **state)
{
    harness_close();
    GLint value = 7;
    glGetIntegerv(GL_MAX_LIGHTS, &value);
    glBegin(GL_POINTS);
    glVertex2f(0, 0);
    glEnd();
    glFinish();
    assert_int_equal(value, 7);
    assert_null(glGetString(GL_VERSION));
    assert_int_equal(glGenLists(1), 0);
    assert_gl_error(GL_NO_ERROR);
}

static void the_version_comes_first(UNUSED void **state)
{
    assert_memory_equal(glGetString(GL_VERSION), "2.1 ", 4);
}

static void the_extensions_fit_an_old_game(UNUSED void **state)
{
    assert_in_range(strlen((const char *)glGetString(GL_EXTENSIONS)), 1000, 3500);
    assert_true(is_advertised("GL_ARB_multitexture"));
    assert_true(is_advertised("GL_FIREFLY_vertex_unit"));
    assert_false(is_advertised("GL_ARB_imaging"));
}

/* Programs ask for the name that was current when they were written. */
static void extensions_have_their_older_names(UNUSED void **state)
{
    static const char *const twins[][2] = {
        {"GL_ARB_pixel_buffer_object", "GL_EXT_pixel_buffer_object"},
        {"GL_ARB_texture_rectangle", "GL_EXT_texture_rectangle"},
        {"GL_ARB_texture_rectangle", "GL_NV_texture_rectangle"},
        {"GL_ARB_texture_cube_map", "GL_EXT_texture_cube_map"},
        {"GL_ARB_texture_border_clamp", "GL_SGIS_texture_border_clamp"},
        {"GL_ARB_texture_mirrored_repeat", "GL_IBM_texture_mirrored_repeat"},
        {"GL_EXT_blend_func_separate", "GL_INGR_blend_func_separate"},
        {"GL_EXT_packed_depth_stencil", "GL_NV_packed_depth_stencil"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(twins); i++)
        assert_true(is_advertised(twins[i][0]) && is_advertised(twins[i][1]));
}

static void no_name_is_on_a_blacklist(UNUSED void **state)
{
    static const char *const refused[] = {"mesa", "llvmpipe", "software", "indirect"};
    for (size_t i = 0; i < ARRAY_COUNT(refused); i++) {
        assert_null(strcasestr((const char *)glGetString(GL_RENDERER), refused[i]));
        assert_null(strcasestr((const char *)glGetString(GL_VENDOR), refused[i]));
    }
}

static void the_imaging_subset_is_refused(UNUSED void **state)
{
    glHistogram(GL_HISTOGRAM, 256, GL_RGBA, GL_FALSE);
    assert_gl_error(GL_INVALID_OPERATION);
    glConvolutionParameteri(GL_CONVOLUTION_2D, GL_CONVOLUTION_BORDER_MODE, GL_REDUCE);
    assert_gl_error(GL_INVALID_OPERATION);
    glMatrixMode(GL_COLOR);
    assert_gl_error(GL_INVALID_ENUM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(every_core_command_exists),         GL_TEST(every_advertised_command_exists),
        GL_TEST(later_commands_do_not_exist),       GL_TEST(commands_are_harmless_without_a_context),
        GL_TEST(the_version_comes_first),           GL_TEST(the_extensions_fit_an_old_game),
        GL_TEST(extensions_have_their_older_names), GL_TEST(no_name_is_on_a_blacklist),
        GL_TEST(the_imaging_subset_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
