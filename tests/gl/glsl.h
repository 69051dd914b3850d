/* What the tests of OpenGL 2.1 and OpenGL ES share. */
#pragma once

#include "gl/harness.h"

#define PLAIN_VERTEX "attribute vec4 position; void main() { gl_Position = position; }"
#define UNIFORM_FRAGMENT "uniform vec4 color; void main() { gl_FragColor = color; }"

#define assert_all(color) assert_rect(0, 0, HARNESS_SIZE, HARNESS_SIZE, color)
#define assert_refused(call, error)                                                                          \
    do {                                                                                                     \
        assert_gl_error(GL_NO_ERROR);                                                                        \
        call;                                                                                                \
        assert_gl_error(error);                                                                              \
    } while (0)

static const uint32_t red = 0xff0000ff, green = 0xff00ff00, blue = 0xffff0000;
static const float square[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};

/* Covers the viewport, from generic array 0. */
static inline void draw_square(void)
{
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, square);
    glEnableVertexAttribArray(0);
    glDrawArrays(GL_TRIANGLE_FAN, 0, 4);
}

static inline GLint get_integer(GLenum name)
{
    GLint value = -1;
    glGetIntegerv(name, &value);
    return value;
}

static inline GLint get_program(GLuint program, GLenum name)
{
    GLint value = -1;
    glGetProgramiv(program, name, &value);
    return value;
}

/* Binds a new texture of one texel to a unit. */
static inline void bind_texel(int unit, uint32_t color)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, &color);
}
