/* What GL tests share: a context with no display, pixel probes and seeded random numbers. The gl* functions
 * are the driver's own, linked into the test.
 *
 *     static void clear_fills_the_buffer(UNUSED void **state)
 *     {
 *         glClearColor(1, 0, 0, 1);
 *         glClear(GL_COLOR_BUFFER_BIT);
 *         assert_pixel(3, 4, rgba(255, 0, 0, 255));
 *     }
 *
 *     int main(void)
 *     {
 *         const struct CMUnitTest tests[] = {GL_TEST(clear_fills_the_buffer)};
 *         return cmocka_run_group_tests(tests, NULL, NULL);
 *     }
 */
#pragma once

#include "gl/api.h"
#include "support.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

enum { HARNESS_SIZE = 64 };

/* Runs the test in a new context, HARNESS_SIZE square, and fails it if it leaves a GL error. */
#define GL_TEST(function) cmocka_unit_test_setup_teardown(function, harness_setup, harness_teardown)
int harness_setup(void **state);
int harness_teardown(void **state);

/* Replaces the thread's context with a new one on a new drawable, and asserts that Firefly answers. A NULL
 * config is double-buffered, with alpha, depth, stencil and accumulation. */
void harness_open(int width, int height, const struct gl_config *config);
/* The same for OpenGL ES, with the default size and config. */
void harness_open_es(void);
void harness_close(void);
void harness_swap(void);
void assert_firefly_answers(void);

/* Colours are words with red in the low byte. */
static inline uint32_t rgba(int red, int green, int blue, int alpha)
{
    return (uint32_t)red | (uint32_t)green << 8 | (uint32_t)blue << 16 | (uint32_t)alpha << 24;
}

/* These use glReadPixels, so the pack and transfer state applies. */
uint32_t read_pixel(int x, int y);
float read_depth(int x, int y);
int read_stencil(int x, int y);
uint32_t *read_pixels(int x, int y, int width, int height); /* free() it */

/* `tolerance` is for each channel. */
#define assert_rect_near(x, y, width, height, expected, tolerance)                                           \
    harness_check_rect(x, y, width, height, expected, tolerance, __FILE__, __LINE__)
#define assert_rect(x, y, width, height, expected) assert_rect_near(x, y, width, height, expected, 0)
#define assert_pixel_near(x, y, expected, tolerance) assert_rect_near(x, y, 1, 1, expected, tolerance)
#define assert_pixel(x, y, expected) assert_pixel_near(x, y, expected, 0)
#define assert_gl_error(expected) assert_int_equal(glGetError(), expected)
void harness_check_rect(int x, int y, int width, int height, uint32_t expected, int tolerance,
                        const char *file, int line);

/* These leave the status to the caller, and assert nothing. Either text may be NULL. The program has the
 * attribute "position" at 0, and its shaders go when it does. */
GLuint compile_shader(GLenum type, const char *text);
GLuint link_program(const char *vertex, const char *fragment);
/* Links a program and uses it; or fails, with its logs. */
GLuint use_program(const char *vertex, const char *fragment);

/* Makes object coordinates equal window coordinates, and leaves the matrix mode GL_MODELVIEW. */
void use_window_coordinates(void);
