/* The props of rows that use shaders. */
#include "wide.h"

#include <err.h>
#include <string.h>

static void attach(GLuint program, GLenum stage, const char *declarations, const char *source)
{
    static const char *const preludes[2][2] = {{"#version 120\n"
                                                "#extension GL_ARB_draw_instanced : enable\n",
                                                "#version 120\n"
                                                "#extension GL_ARB_shader_texture_lod : enable\n"
                                                "#define FRAGMENT_DEPTH gl_FragDepth\n"},
                                               {"", "#extension GL_EXT_draw_buffers : enable\n"
                                                    "#extension GL_EXT_frag_depth : enable\n"
                                                    "#extension GL_OES_standard_derivatives : enable\n"
                                                    "#define FRAGMENT_DEPTH gl_FragDepthEXT\n"
                                                    "precision highp float;\n"}};
    const char *parts[] = {preludes[context_is_es()][stage == GL_FRAGMENT_SHADER], declarations, source};
    GLuint shader = glCreateShader(stage);
    GLint compiled;
    glShaderSource(shader, ARRAY_COUNT(parts), parts, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[1024];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        errx(EXIT_FAILURE, "%s", log);
    }
    glAttachShader(program, shader);
}

GLuint make_program(const char *declarations, const char *vertex, const char *fragment)
{
    static const char *const names[ATTRIBUTES] = {[POSITION] = "position",
                                                  [NORMAL] = "normal",
                                                  [COLOR] = "color",
                                                  [COORDINATES] = "coordinates",
                                                  [PLACEMENT] = "placement"};
    GLuint program = glCreateProgram();
    GLint linked;
    if (vertex)
        attach(program, GL_VERTEX_SHADER, declarations, vertex);
    if (fragment)
        attach(program, GL_FRAGMENT_SHADER, declarations, fragment);
    for (int attribute = 0; attribute < ATTRIBUTES; attribute++)
        glBindAttribLocation(program, attribute, names[attribute]);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[1024];
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        errx(EXIT_FAILURE, "%s", log);
    }
    glUseProgram(program);
    return program;
}

void set_attribute(enum attribute attribute, int size, int stride, const void *pointer)
{
    glVertexAttribPointer(attribute, size, GL_FLOAT, GL_FALSE, stride, pointer);
    glEnableVertexAttribArray(attribute);
}

void place_matrix(const struct row *row, struct placement placement, float matrix[16])
{
    const float across = 2.0F / row->width, up = 2.0F / row->height, angle = placement.degrees * M_PI / 180;
    const float columns[4][4] = {{across * cosf(angle), up * sinf(angle), 0, 0},
                                 {-across * sinf(angle), up * cosf(angle), 0, 0},
                                 {0, 0, -0.001F, 0},
                                 {across * placement.x - 1, up * placement.y - 1, -0.001F * placement.z, 1}};
    memcpy(matrix, columns, sizeof columns);
}
