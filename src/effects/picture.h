/* Turns files into texels. */
#pragma once

#include "effects/files.h"
#include "pipe/context.h"

enum { PICTURE_MAX_TEXELS = 1 << 26, PICTURE_MAX_FILE_BYTES = 1 << 28 };

struct picture {
    int width, height, depth;
    uint32_t *words; /* for free(): RGBA, red in the low byte, each slice with its top row first */
};

/* These return NULL, or the reason for failing. The first two are given the size. */
const char *picture_fill_with_noise(struct picture *picture);
/* `contents` must have 1, 3 or 4 bytes for each texel. */
const char *picture_from_raw(struct picture *picture, struct file_contents contents);
const char *picture_from_png(struct picture *picture, struct file_contents contents);
/* The pixels are RGBA with 8 or 16 bits a channel, top row first, for free(). */
const char *png_decode(struct file_contents contents, int bits, void **pixels, int *width, int *height);

/* Returns a new image, or NULL when memory runs out. */
struct pipe_image *picture_upload(const struct picture *picture, struct pipe_screen *screen,
                                  struct pipe_context *pipe);
