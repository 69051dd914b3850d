/* What uploads and the two kinds of blit share. */
#pragma once

#include "raster/image/forms.h"

struct copy {
    const struct pipe_transfer *transfer;
    struct image *source, *destination;
    struct hash hash;
    bool unscaled;
};

/* Where the pixels along one side of a tile come from. */
struct axis {
    int first, end; /* those whose source is inside the image */
    int32_t low[TILE_SIZE], high[TILE_SIZE];
    int32_t weight[TILE_SIZE]; /* of `high`, out of COLOR_ONE */
};

/* transfer.c */
void blit_map_axes(const struct copy *copy, struct pipe_rect part, bool linear, struct axis *columns,
                   struct axis *rows);
/* Reads the source of part of an unscaled blit. Returns the part that has a source, which `to` starts with.
 */
struct pipe_rect blit_read_unscaled(const struct copy *copy, struct pipe_rect part, int sample,
                                    struct pipe_memory to);

/* convert.c. A tile_visitor for the blits that do not stay in 32-bit words. */
void blit_convert_part(void *data, int layer, struct pipe_rect part);
