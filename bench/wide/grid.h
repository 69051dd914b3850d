/* A bumpy grid, for the rows that time vertices and primitives. */
#pragma once

#include "wide.h"

enum { COLUMNS = 80, ROWS = 48, VERTICES = (COLUMNS + 1) * (ROWS + 1) };

enum shape { TRIANGLES, LINES, POINTS };

struct vertex {
    float position[3], normal[3], coordinates[2];
    GLubyte color[4];
};

extern struct grid {
    struct vertex vertices[VERTICES];
    GLushort indices[COLUMNS * ROWS * 6];
    int index_count;
    GLenum mode;
} grid;

/* `area` is that of half a cell, in pixels. */
void grid_make(enum shape shape, float area);

/* Copies the vertices and the indices to buffer objects, which it leaves bound. */
void grid_fill_buffers(void);

/* Points fixed function's arrays at vertices that start at `base`, and enables positions and colours. */
void grid_point_arrays(uintptr_t base);

/* Copies are spread over the surface, back to front, and turn a little each frame. */
struct placement grid_placement(const struct row *row, int copy, int copies, int frame);
