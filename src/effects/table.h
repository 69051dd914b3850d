/* Turns files into colour tables. */
#pragma once

#include "effects/files.h"
#include "pipe/filter.h"

enum { TABLE_MAX_SIZE = 256, TABLE_MAX_CURVE_SIZE = 65536 };

/* Each part takes values from 0 to 1, and its entries are left to the caller. NULL when memory runs out. */
struct pipe_color_table *table_create(int curve_size, int lattice_size);

/* Returns NULL, or the reason for failing. */
const char *table_from_png(struct pipe_color_table **table, struct file_contents contents);

/* cube.c. Returns NULL after filling in `error`. */
struct pipe_color_table *table_from_cube(struct file_contents contents, struct text_error *error);
