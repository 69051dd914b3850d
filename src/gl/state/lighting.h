#pragma once

#include "gl/values.h"

/* How many values glLight takes for this parameter. */
static inline int gl_light_value_count(GLenum pname)
{
    return pname >= GL_AMBIENT && pname <= GL_POSITION ? 4 : pname == GL_SPOT_DIRECTION ? 3 : 1;
}
