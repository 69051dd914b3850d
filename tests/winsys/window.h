/* An X server of the test's own, and a window on it with a current GLX context. */
#pragma once

#include "gl/harness.h"

#define GLX_GLXEXT_PROTOTYPES
#include <GL/glx.h>
#include <sys/types.h>

#define GLX_EXTENSION(name) ((__typeof__(&(name)))glXGetProcAddress((const GLubyte *)#name))

enum { WINDOW_WIDTH = 200, WINDOW_HEIGHT = 150 };

extern Display *display;
extern Window window;
extern GLXContext context;
extern pid_t server;

/* Sets DISPLAY. `disabled` is an extension to leave out, or NULL. */
void server_start(int depth, const char *disabled);
void server_stop(void);

/* The window is mapped, but the request is not flushed. NULL attributes ask for a double buffer and depth. */
void window_open(int *attributes);
void window_close(void);
Window window_create(const XVisualInfo *visual);
XVisualInfo *visual_of_window(void); /* XFree it */

/* Runs the test in a new window, and fails it if it leaves an X error. */
#define WINDOW_TEST(function) cmocka_unit_test_setup_teardown(function, window_setup, window_teardown)
int window_setup(void **state);
int window_teardown(void **state);
int server_setup(void **state);
int server_teardown(void **state);

/* The code of the first X error since the last call, or 0. */
int take_x_error(void);
int glx_error_code(int glx_error);

void clear_to(uint32_t color);
/* Paints a few small rectangles of random colours over what is there. */
void draw_random_patches(int width, int height);

/* Whether the X drawable shows these pixels, which are as read_pixels gives them. Alpha is ignored. */
bool drawable_shows(Drawable drawable, const uint32_t *pixels, int width, int height, int tolerance);
/* Draws patches, swaps, finishes, and asserts that the window equals the read-back. */
void assert_swap_is_shown(int width, int height, int tolerance);
