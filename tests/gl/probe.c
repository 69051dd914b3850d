/* The part of the harness that needs only GL, however its context was made. */
#include "gl/harness.h"

#include <string.h>

void assert_firefly_answers(void)
{
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    assert_true(renderer && !strncmp(renderer, "Firefly", strlen("Firefly")));
}

uint32_t *read_pixels(int x, int y, int width, int height)
{
    uint32_t *pixels = calloc((size_t)width * height, sizeof *pixels);
    assert_non_null(pixels);
    glReadPixels(x, y, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    return pixels;
}

uint32_t read_pixel(int x, int y)
{
    uint32_t pixel = 0;
    glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, &pixel);
    return pixel;
}

float read_depth(int x, int y)
{
    float depth = -1;
    glReadPixels(x, y, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    return depth;
}

int read_stencil(int x, int y)
{
    GLint stencil = -1;
    glReadPixels(x, y, 1, 1, GL_STENCIL_INDEX, GL_INT, &stencil);
    return stencil;
}

static bool colors_near(uint32_t a, uint32_t b, int tolerance)
{
    for (int shift = 0; shift < 32; shift += 8)
        if (abs((int)(a >> shift & 0xff) - (int)(b >> shift & 0xff)) > tolerance)
            return false;
    return true;
}

void harness_check_rect(int x, int y, int width, int height, uint32_t expected, int tolerance,
                        const char *file, int line)
{
    uint32_t *pixels = read_pixels(x, y, width, height);
    int at = 0;
    while (at < width * height && colors_near(pixels[at], expected, tolerance))
        at++;
    if (at < width * height)
        print_error("The pixel at %d, %d is #%08x, not #%08x\n", x + at % width, y + at / width,
                    __builtin_bswap32(pixels[at]), __builtin_bswap32(expected));
    free(pixels);
    if (at < width * height)
        _fail(file, line);
}

void use_window_coordinates(void)
{
    GLint viewport[4];
    glGetIntegerv(GL_VIEWPORT, viewport);
    glMatrixMode(GL_PROJECTION);
    glLoadIdentity();
    glOrtho(viewport[0], viewport[0] + viewport[2], viewport[1], viewport[1] + viewport[3], -1, 1);
    glMatrixMode(GL_MODELVIEW);
    glLoadIdentity();
}

GLuint compile_shader(GLenum type, const char *text)
{
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    return shader;
}

static void attach_text(GLuint program, GLenum type, const char *text)
{
    if (!text)
        return;
    GLuint shader = compile_shader(type, text);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint link_program(const char *vertex, const char *fragment)
{
    GLuint program = glCreateProgram();
    attach_text(program, GL_VERTEX_SHADER, vertex);
    attach_text(program, GL_FRAGMENT_SHADER, fragment);
    glBindAttribLocation(program, 0, "position");
    glLinkProgram(program);
    return program;
}

GLuint use_program(const char *vertex, const char *fragment)
{
    GLuint program = link_program(vertex, fragment), shaders[2] = {0};
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char logs[3][512] = {{0}};
        glGetAttachedShaders(program, 2, NULL, shaders);
        for (int i = 0; i < 2; i++)
            glGetShaderInfoLog(shaders[i], sizeof(logs[i]), NULL, logs[i]);
        glGetProgramInfoLog(program, sizeof(logs[2]), NULL, logs[2]);
        fail_msg("the program does not link:\n%s%s%s", logs[0], logs[1], logs[2]);
    }
    glUseProgram(program);
    return program;
}
