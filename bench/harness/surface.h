/* A current context on whichever driver answers. One exists at a time, and failure ends the program. */
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>
#include <stdbool.h>

/* A surfaceless EGL pbuffer with RGBA8, depth and stencil. */
void pbuffer_open(int width, int height);
/* The same for OpenGL ES 2.0. libglvnd sends libGL's commands to that context too. */
void pbuffer_open_es(int width, int height);
void pbuffer_close(void);
bool context_is_es(void);

/* A double-buffered, unthrottled GLX window with depth and stencil. */
void window_open(int width, int height, int accumulation_bits);
void window_swap(void);
void window_close(void);
