/* The presenter that fills a buffer of the program's. */
#pragma once

#include "winsys/osmesa/depth.h"

#include <GL/osmesa.h>

struct osmesa_buffer {
    void *pixels; /* NULL while frames should go nowhere */
    GLenum format, type;
    int row_length; /* 0 for the width */
    bool y_up;
    struct osmesa_depth depth;
};

bool osmesa_format_exists(GLenum format);
bool osmesa_format_has_alpha(GLenum format);
bool osmesa_type_suits(GLenum format, GLenum type);

/* Only the program's own thread reads `buffer` and writes its pixels, inside glFlush and glFinish. */
struct target *osmesa_target_create(struct osmesa_buffer *buffer);
