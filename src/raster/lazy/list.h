/* One tile's triangles, set up, for finding the depths of a few texels without drawing the rest. */
#pragma once

#include "raster/tile/rasterizer.h"

struct triangle_list;

/* For the tile that the targets are at. Returns 0 if it has too many entries. */
size_t triangle_list_bytes(const struct tile_targets *targets, const struct pipe_pass *pass);
/* Returns false unless the tile gets a clear, and then filled triangles with one scissor, of which the
 * nearest wins. */
bool triangle_list_make(struct triangle_list *list, size_t bytes, struct rasterizer *rasterizer,
                        const struct tile_targets *targets, const struct pipe_pass *pass);
/* The 2x2 texels from x, y on in the tile, with the bits that drawing would give; or the first of them four
 * times. */
quarter triangle_list_read(const struct triangle_list *list, int x, int y, bool single);
