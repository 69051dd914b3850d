/* ARB program objects, their parameters and the state that they follow. */
#include "gl/harness.h"

#include <GL/firefly.h>
#include <stdio.h>
#include <string.h>

static const char green[] = "!!ARBfp1.0\nTEMP t;\nMOV t, {0, 1, 0, 1};\nMOV result.color, t;\nEND";

static void load(GLenum target, const char *text)
{
    GLenum format = text[0] == '!' ? GL_PROGRAM_FORMAT_ASCII_ARB : GL_PROGRAM_FORMAT_VERTEX_UNIT_FIREFLY;
    glProgramStringARB(target, format, (GLsizei)strlen(text), text);
    glEnable(target);
}

static GLint program_value(GLenum target, GLenum name)
{
    GLint value = -1;
    glGetProgramivARB(target, name, &value);
    return value;
}

static uint32_t draw(void)
{
    glRecti(-1, -1, 1, 1);
    return read_pixel(HARNESS_SIZE / 2, HARNESS_SIZE / 2);
}

static void a_refused_text_leaves_the_old_program(UNUSED void **state)
{
    static const char bad[] = "!!ARBfp1.0\nMOV result.color, nothing;\nEND";
    load(GL_FRAGMENT_PROGRAM_ARB, green);
    load(GL_FRAGMENT_PROGRAM_ARB, bad);
    assert_gl_error(GL_INVALID_OPERATION);
    GLint position;
    glGetIntegerv(GL_PROGRAM_ERROR_POSITION_ARB, &position);
    assert_int_equal(position, strstr(bad, "nothing") - bad);
    assert_non_null(strstr((const char *)glGetString(GL_PROGRAM_ERROR_STRING_ARB), "line 2, column 19: "));

    char text[sizeof(green)] = {0};
    glGetProgramStringARB(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_STRING_ARB, text);
    assert_string_equal(text, green);
    assert_int_equal(program_value(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_INSTRUCTIONS_ARB), 2);
    assert_int_equal(program_value(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_NATIVE_TEMPORARIES_ARB), 1);
    assert_int_equal(draw(), rgba(0, 255, 0, 255));
}

static void drawing_without_a_valid_program_is_an_error(UNUSED void **state)
{
    glEnable(GL_VERTEX_PROGRAM_ARB);
    for (int i = 0; i < 2; i++) {
        glDrawArrays(GL_POINTS, 0, 1);
        glBegin(GL_POINTS);
        assert_gl_error(GL_INVALID_OPERATION);
    }
    glDisable(GL_VERTEX_PROGRAM_ARB);
    assert_int_equal(draw(), rgba(255, 255, 255, 255));
}

static void a_name_keeps_its_target_until_deleted(UNUSED void **state)
{
    GLuint name;
    glGenProgramsARB(1, &name);
    assert_false(glIsProgramARB(name));
    load(GL_FRAGMENT_PROGRAM_ARB, green);
    glBindProgramARB(GL_FRAGMENT_PROGRAM_ARB, name);
    load(GL_FRAGMENT_PROGRAM_ARB, "!!ARBfp1.0\nMOV result.color, {1, 0, 0, 1};\nEND");
    assert_int_equal(draw(), rgba(255, 0, 0, 255));
    glBindProgramARB(GL_VERTEX_PROGRAM_ARB, name);
    assert_gl_error(GL_INVALID_OPERATION);
    glDeleteProgramsARB(1, &name);
    assert_int_equal(program_value(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_BINDING_ARB), 0);
    assert_int_equal(draw(), rgba(0, 255, 0, 255));
    glBindProgramARB(GL_VERTEX_PROGRAM_ARB, name);
}

static void locals_belong_to_the_program_and_the_environment_to_the_target(UNUSED void **state)
{
    for (GLuint name = 1; name <= 2; name++) {
        glBindProgramARB(GL_FRAGMENT_PROGRAM_ARB, name);
        load(GL_FRAGMENT_PROGRAM_ARB, "!!ARBfp1.0\nADD result.color, program.local[3], program.env[3];\nEND");
        glProgramLocalParameter4dARB(GL_FRAGMENT_PROGRAM_ARB, 3, name == 1, name == 2, 0, 0);
    }
    glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 3, 1, 1, 1, 1);
    assert_int_equal(draw(), rgba(0, 255, 0, 0));
    glBindProgramARB(GL_FRAGMENT_PROGRAM_ARB, 1);
    assert_int_equal(draw(), rgba(255, 0, 0, 0));
    glProgramEnvParameter4fARB(GL_FRAGMENT_PROGRAM_ARB, 3, 0, 0, 1, 0);
    assert_int_equal(draw(), rgba(255, 0, 255, 0));
}

/* Draws with the binding as the colour, and checks that the next draw follows the change. */
#define assert_follows(binding, change, expected)                                                            \
    (show_binding(binding), (change), glRecti(-1, -1, 1, 1), assert_pixel_near(0, 0, expected, 1))

static void show_binding(const char *binding)
{
    char text[256];
    snprintf(text, sizeof(text),
             "!!ARBvp1.0\nMOV result.position, vertex.position;\nMOV result.color, %s;\nEND", binding);
    load(GL_VERTEX_PROGRAM_ARB, text);
    glRecti(-1, -1, 1, 1);
}

static void constants_follow_the_state(UNUSED void **state)
{
    const GLfloat value[4] = {0.2f, 0.4f, 0.6f, 1};
    const uint32_t color = rgba(51, 102, 153, 255);
    assert_follows("state.material.back.specular", glMaterialfv(GL_BACK, GL_SPECULAR, value), color);
    assert_follows("state.light[3].diffuse", glLightfv(GL_LIGHT3, GL_DIFFUSE, value), color);
    assert_follows("state.lightprod[0].diffuse", glLightfv(GL_LIGHT0, GL_DIFFUSE, value),
                   rgba(41, 82, 122, 255));
    assert_follows("state.light[1].half", glLightfv(GL_LIGHT1, GL_POSITION, (GLfloat[]){5, 0, 0, 0}),
                   rgba(180, 0, 180, 255));
    assert_follows("state.light[1].spot.direction", glLightf(GL_LIGHT1, GL_SPOT_CUTOFF, 60),
                   rgba(0, 0, 0, 128));
    assert_follows("state.lightmodel.scenecolor", glMaterialfv(GL_FRONT, GL_EMISSION, value),
                   rgba(61, 112, 163, 255));
    assert_follows("state.fog.color", glFogfv(GL_FOG_COLOR, value), color);
    assert_follows("state.fog.params", glFogf(GL_FOG_END, 5), rgba(255, 0, 255, 51));
    assert_follows("state.texgen[0].object.t", glTexGenfv(GL_T, GL_OBJECT_PLANE, value), color);
    assert_follows("state.point.attenuation", glPointParameterfv(GL_POINT_DISTANCE_ATTENUATION, value),
                   color);
    assert_follows("state.clip[2].plane", glClipPlane(GL_CLIP_PLANE2, (GLdouble[]){0.2, 0.4, 0.6, 1}), color);
    assert_follows("state.matrix.mvp.transpose.row[3]", glTranslatef(0.2f, 0.4f, 0.6f), color);
    glMatrixMode(GL_MATRIX2_ARB);
    assert_follows("state.matrix.program[2].inverse.row[1]", glScalef(1, 5, 1), rgba(0, 51, 0, 0));
    glEnable(GL_COLOR_MATERIAL);
    assert_follows("state.material.ambient", glColor4fv(value), color);
}

static void each_primitive_of_a_list_has_its_own_material(UNUSED void **state)
{
    glNewList(1, GL_COMPILE);
    glMaterialfv(GL_FRONT, GL_DIFFUSE, (GLfloat[]){1, 0, 0, 1});
    glRecti(-1, -1, 0, 1);
    glMaterialfv(GL_FRONT, GL_DIFFUSE, (GLfloat[]){0, 0, 1, 1});
    glRecti(0, -1, 1, 1);
    glEndList();
    show_binding("state.material.diffuse");
    glCallList(1);
    assert_pixel(0, 0, rgba(255, 0, 0, 255));
    assert_pixel(HARNESS_SIZE - 1, 0, rgba(0, 0, 255, 255));

    glNewList(1, GL_COMPILE);
    glColor3f(0, 1, 0);
    glRecti(-1, -1, 0, 1);
    glColor3f(1, 1, 0);
    glRecti(0, -1, 1, 1);
    glEndList();
    glEnable(GL_COLOR_MATERIAL);
    glCallList(1);
    assert_pixel(0, 0, rgba(0, 255, 0, 255));
    assert_pixel(HARNESS_SIZE - 1, 0, rgba(255, 255, 0, 255));
}

/* Primitives of all modes and sizes, whose colour changes between them. */
static void draw_cells(unsigned seed, bool by_color)
{
    random_seed(seed);
    GLfloat color[4] = {0, 0, 0, 1};
    for (int cell = 0; cell < 200; cell++) {
        if (!cell || random_int(0, 2)) {
            color[random_int(0, 2)] = random_int(0, 5) / 5.0f;
            by_color ? glColor4fv(color) : glMaterialfv(GL_FRONT, GL_DIFFUSE, color);
        }
        GLenum mode = seed % 2 ? GL_QUADS : random_int(GL_POINTS, GL_POLYGON);
        glBegin(mode);
        for (int left = random_int(0, 30) ? random_int(0, 8) : 700; left; left--)
            glVertex2f(random_float(0, 0.2f) + cell % 10 / 5.0f - 1,
                       random_float(0, 0.1f) + cell % 20 / 10.0f - 1);
        /* What follows is defined again. */
        if (by_color && !random_int(0, 9)) {
            glEnd();
            glBegin(mode);
            glColor3f(1, 1, color[0]);
        }
        glEnd();
    }
}

static void a_list_gives_a_program_the_materials_of_immediate_mode(UNUSED void **state)
{
    const char *const bindings[] = {"state.material.diffuse", "state.lightprod[0].diffuse",
                                    "state.lightmodel.scenecolor"};
    glLightModelfv(GL_LIGHT_MODEL_AMBIENT, (GLfloat[]){1, 1, 1, 1});
    for (unsigned seed = 0; seed < 40; seed++) {
        bool by_color = seed % 5;
        (by_color ? glEnable : glDisable)(GL_COLOR_MATERIAL);
        glNewList(1, GL_COMPILE);
        draw_cells(seed, by_color);
        glEndList();
        show_binding(bindings[seed % 3]);
        uint32_t *pictures[2];
        GLfloat last[2][4];
        for (int listed = 0; listed < 2; listed++) {
            glClear(GL_COLOR_BUFFER_BIT);
            listed ? glCallList(1) : draw_cells(seed, by_color);
            pictures[listed] = read_pixels(0, 0, HARNESS_SIZE, HARNESS_SIZE);
            glGetMaterialfv(GL_FRONT, GL_DIFFUSE, last[listed]);
        }
        assert_memory_equal(pictures[0], pictures[1], sizeof(uint32_t[HARNESS_SIZE][HARNESS_SIZE]));
        assert_memory_equal(last[0], last[1], sizeof last[0]);
        free(pictures[0]);
        free(pictures[1]);
    }
}

static void a_fragment_program_fogs_only_by_its_option(UNUSED void **state)
{
    glFogfv(GL_FOG_COLOR, (GLfloat[]){0, 0, 1, 0});
    glFogf(GL_FOG_END, 0.25f);
    glFogf(GL_FOG_DENSITY, 100);
    glTranslatef(0, 0, -0.5f);
    glEnable(GL_FOG);
    load(GL_FRAGMENT_PROGRAM_ARB, green);
    assert_int_equal(draw(), rgba(0, 255, 0, 255));
    glDisable(GL_FOG);
    load(GL_FRAGMENT_PROGRAM_ARB, "!!ARBfp1.0\nOPTION ARB_fog_linear;\nMOV result.color, 1;\nEND");
    assert_int_equal(draw(), rgba(0, 0, 255, 255));
}

static void a_list_keeps_a_program_text(UNUSED void **state)
{
    char text[sizeof(green)];
    memcpy(text, green, sizeof(green));
    glNewList(1, GL_COMPILE);
    load(GL_FRAGMENT_PROGRAM_ARB, text);
    glEndList();
    memset(text, '?', sizeof(text));
    assert_int_equal(program_value(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_LENGTH_ARB), 0);
    glCallList(1);
    assert_int_equal(draw(), rgba(0, 255, 0, 255));
}

#define UNIT_PROGRAM(body)                                                                                   \
    "#pragma output_map(position, o0)\n#pragma output_map(color, o1)\nmain:\n" body                          \
    "mov o0, v0\nmov o1, c5\nend\nendmain:\n"

static const char unit_plain[] = UNIT_PROGRAM("");
static const char unit_endless[] = UNIT_PROGRAM("again:\nnop\njpb b0, false, again\n");

static void a_list_takes_no_text_from_old_memory(UNUSED void **state)
{
    static const char *const texts[] = {green, green, NULL};
    for (int i = 0; i < 3; i++) {
        glDeleteLists(1, 1);
        glNewList(1, GL_COMPILE);
        glProgramStringARB(GL_FRAGMENT_PROGRAM_ARB, GL_PROGRAM_FORMAT_ASCII_ARB, sizeof green - 1, texts[i]);
        glEndList();
    }
    glCallList(1);
    assert_gl_error(GL_INVALID_OPERATION);
    assert_non_null(strstr((const char *)glGetString(GL_PROGRAM_ERROR_STRING_ARB), "is not text"));
}

static void the_vertex_unit_loads_in_its_own_format(UNUSED void **state)
{
    load(GL_FRAGMENT_PROGRAM_ARB, unit_plain);
    assert_gl_error(GL_INVALID_ENUM);
    glDisable(GL_FRAGMENT_PROGRAM_ARB);
    load(GL_VERTEX_PROGRAM_ARB, unit_plain);
    assert_string_equal(glGetString(GL_PROGRAM_ERROR_STRING_ARB), "");
    assert_int_equal(program_value(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_FORMAT_ARB),
                     GL_PROGRAM_FORMAT_VERTEX_UNIT_FIREFLY);
    assert_in_range(program_value(GL_VERTEX_PROGRAM_ARB, GL_PROGRAM_PATTERNS_FIREFLY), 1, 2);
    glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB, 5, 1, 0, 1, 1);
    assert_int_equal(draw(), rgba(255, 0, 255, 255));
}

static void bound_names_give_their_locations(UNUSED void **state)
{
    static const char text[] =
        "#pragma bind_symbol(aPlace.xyz, v0, v0)\n#pragma bind_symbol ( Paint , c7 , c9 )\n"
        "#pragma bind_symbol(paint.y, v2)\n#pragma bind_symbol(light[1].turns, i1)\n"
        "#pragma bind_symbol(lit, b2)\n#pragma output_map(color, o1)\n"
        "main:\nmov o0, v0\nmov o1, c7\nend\nendmain:\n";
    static const struct {
        const char *name;
        GLint location;
    } symbols[] = {{"aPlace", 0}, {"APLACE", 0}, {"Paint", 7},       {"paint", 2}, {"light[1].turns", 97},
                   {"lit", 102},  {"light", -1}, {"aPlace.xyz", -1}, {"", -1}};
    assert_int_equal(glGetProgramSymbolFIREFLY(GL_VERTEX_PROGRAM_ARB, "Paint"), -1);
    load(GL_VERTEX_PROGRAM_ARB, text);
    for (size_t i = 0; i < ARRAY_COUNT(symbols); i++)
        assert_int_equal(glGetProgramSymbolFIREFLY(GL_VERTEX_PROGRAM_ARB, symbols[i].name),
                         symbols[i].location);
    glProgramEnvParameter4fARB(GL_VERTEX_PROGRAM_ARB,
                               glGetProgramSymbolFIREFLY(GL_VERTEX_PROGRAM_ARB, "Paint"), 0, 1, 1, 1);
    assert_int_equal(draw(), rgba(0, 255, 255, 255));
    assert_int_equal(glGetProgramSymbolFIREFLY(GL_TEXTURE_2D, "Paint"), -1);
    assert_gl_error(GL_INVALID_ENUM);
}

static void an_endless_loop_is_stopped_and_reported(UNUSED void **state)
{
    glEnable(GL_DEBUG_OUTPUT);
    load(GL_VERTEX_PROGRAM_ARB, unit_endless);
    assert_string_equal(glGetString(GL_PROGRAM_ERROR_STRING_ARB), "");
    assert_int_equal(draw(), 0);
    char text[256];
    GLenum type;
    assert_int_equal(glGetDebugMessageLog(1, sizeof(text), NULL, &type, NULL, NULL, NULL, text), 1);
    assert_int_equal(type, GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR);
    assert_non_null(strstr(text, "step budget"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(a_refused_text_leaves_the_old_program),
        GL_TEST(drawing_without_a_valid_program_is_an_error),
        GL_TEST(a_name_keeps_its_target_until_deleted),
        GL_TEST(locals_belong_to_the_program_and_the_environment_to_the_target),
        GL_TEST(constants_follow_the_state),
        GL_TEST(each_primitive_of_a_list_has_its_own_material),
        GL_TEST(a_list_gives_a_program_the_materials_of_immediate_mode),
        GL_TEST(a_fragment_program_fogs_only_by_its_option),
        GL_TEST(a_list_keeps_a_program_text),
        GL_TEST(a_list_takes_no_text_from_old_memory),
        GL_TEST(the_vertex_unit_loads_in_its_own_format),
        GL_TEST(bound_names_give_their_locations),
        GL_TEST(an_endless_loop_is_stopped_and_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
