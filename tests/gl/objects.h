/* What the tests of objects share. */
#pragma once

#include "gl/harness.h"
#include "util/settings.h"

#include <GL/firefly.h>

static inline GLint object_integer(GLuint name, GLenum pname)
{
    GLint value = -1;
    glGetObjParameterivFIREFLY(name, pname, &value);
    return value;
}

static inline GLfloat object_float(GLuint name, GLenum pname)
{
    GLfloat value = -1;
    glGetObjParameterfvFIREFLY(name, pname, &value);
    return value;
}

/* The environment is read once in a process, and these tests need several settings. */
static inline struct settings *change_settings(void)
{
    glFinish();
    return (struct settings *)settings_get();
}
