/* Bounds the primitives of each tile of a depth-only pass by one plane. */
#pragma once

#include "raster/image/depth_source.h"
#include "stream/stream.h"

/* `planes` has room for every level. The pass must start by clearing all of it. */
void bounds_find(struct scratch *scratch, struct depth_bounds *bounds, struct depth_plane *planes,
                 const struct image *image, const struct pipe_pass *pass);
