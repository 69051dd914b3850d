/* Turns files into texels. */
#pragma once

#include "effects/files.h"
#include "pipe/context.h"

enum { PICTURE_MAX_TEXELS = 1 << 26, PICTURE_MAX_FILE_BYTES = 1 << 28, TABLE_MAX_SIZE = 129 };

struct picture {
    int width, height, depth;
    uint32_t *words; /* for free(): RGBA, red in the low byte, each slice with its top row first */
};

/* These return NULL, or the reason for failing. The first two are given the size. */
const char *picture_fill_with_noise(struct picture *picture);
/* `contents` must have 1, 3 or 4 bytes for each texel. */
const char *picture_from_raw(struct picture *picture, struct file_contents contents);
const char *picture_from_png(struct picture *picture, struct file_contents contents);
/* Makes a colour table, with red across, green down and blue in depth, of a row of square slices. */
const char *picture_fold_into_table(struct picture *picture);

/* Returns a new image, or NULL when memory runs out. */
struct pipe_image *picture_upload(const struct picture *picture, struct pipe_screen *screen,
                                  struct pipe_context *pipe);

/* cube.c: reads a colour table in the .cube format. */
bool picture_from_cube(struct picture *picture, struct file_contents contents, struct text_error *error);
