/* Times scenes on whichever driver answers. A benchmark is a table of rows and a call to bench_main. */
#pragma once

#include "surface.h"
#include "util/macros.h"

#include <stdbool.h>

enum { DEFAULT_WIDTH = 1280, DEFAULT_HEIGHT = 720 };

enum row_surface {
    ROW_PBUFFER, /* each frame ends with glFinish and one pixel read back */
    ROW_WINDOW,  /* each frame ends with a swap */
    ROW_ACCUMULATING_WINDOW,
};

enum row_apis {
    GL_ALONE,
    GL_AND_ES, /* the row also runs on an OpenGL ES 2.0 pbuffer, as NAME-es */
};

/* Each row gets a new context. On desktop GL, its projection has one unit a pixel and depths from -1000 to
 * 1000. */
struct row {
    const char *name; /* NULL ends a table */
    void (*prepare)(const struct row *row);
    /* The picture depends on `frame` alone, and differs from the frame before. */
    void (*draw)(const struct row *row, int frame);
    const void *data;
    /* For --shots, after the last frame: draws a result that the frames leave elsewhere than on the surface.
     */
    void (*reveal)(const struct row *row);
    enum row_apis apis;
    enum row_surface surface;
    int width, height;     /* 0 for the defaults */
    const char *extension; /* the row is left out on a driver that lacks it */
};

/* `tables` ends with NULL. Run the program with --help for its arguments and output. */
int bench_main(int argc, char **argv, const struct row *const *tables);
