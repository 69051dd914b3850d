/* Where a scene is drawn. */
#pragma once

#include "scene.h"

enum { SCENE_WIDTH = 150, SCENE_HEIGHT = 131 };

/* Makes a new context current, with a window that has alpha, depth and stencil. `osmesa.c` makes one of
 * OpenGL, and `egl.c` one of OpenGL ES. */
bool surface_open(void);
void surface_close(void);

/* Keeps the window, or binds a framebuffer of random formats. Returns the number of draw buffers. */
int targets_choose(bool portable);
/* The draw buffers take turns to give a row. */
void targets_read(GLubyte pixels[SCENE_HEIGHT][4 * SCENE_WIDTH], bool portable);
