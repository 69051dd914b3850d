/* Sends finished tiles to a presenter, skipping those that its buffers and its display already have. */
#pragma once

#include "raster/image/image.h"

struct presentation {
    struct image *image;
    struct pipe_presenter *presenter;
    const struct pipe_overlay *overlay;
    struct pipe_frame frame;
    struct hash *in_buffer; /* for each tile; NULL if the frame is dropped */
    struct background *backgrounds;
    int64_t pixels_sent;
};

void present_begin(struct presentation *presentation, const struct pipe_output *output);
/* For every tile of the image, from any thread. */
void present_tile(const struct presentation *presentation, int tile_x, int tile_y);
/* Returns false when memory runs out. */
bool present_end(struct scratch *scratch, struct presentation *presentation, struct image *copy);

/* Gives an image that mirrors a presented frame contents of its own.  */
bool present_settle(struct scratch *scratch, struct image *image);
