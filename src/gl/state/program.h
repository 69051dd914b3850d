/* ARB program objects. */
#pragma once

#include "compiler/assemble.h"
#include "gl/names.h"

struct gl_program {
    struct gl_object object;
    enum program_stage stage;
    GLenum format;
    char *text;
    GLsizei length;
    const struct program *code; /* a counted reference; NULL until some text has assembled */
    float locals[PROGRAM_MAX_LOCALS][4];
};
