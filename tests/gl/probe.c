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
