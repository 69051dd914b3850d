#pragma once

#include "gl/api.h"

#include <GL/gl.h>

/* The driver's own GL function, for front doors that are specified in terms of GL commands. */
#define GL_ENTRY(name) ((__typeof__(&(name)))gl_get_proc_address(#name))
