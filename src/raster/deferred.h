/* Deferred tiles. Little of a shadow map is ever sampled, so a pass that only draws depth into a texture is
 * kept instead of run. When the sampler first looks at a tile, its triangles are set up and listed, and
 * depths are worked out from the list, for the sampled texels only. A tile that is looked at often enough is
 * drawn. */
#pragma once

#include "raster/tile/tile.h"

/* Takes over the pass's bins, and returns true, if the pass can wait. `tiles` is where it draws. */
bool deferred_keep(struct pipe_pass *pass, const struct tile_targets *targets, struct pipe_rect tiles)
    KERNEL_SYMBOL(deferred_keep);

/* For the sampler, in the middle of another tile. Gives the depths at a block's worth of places in one tile,
 * for the lanes in `wanted`; or returns false, and the tile is ready to be read. */
bool deferred_find_depths(struct scratch *scratch, struct image *image, int index, const vi *x, const vi *y,
                          const vi *wanted, vi *depths) KERNEL_SYMBOL(deferred_find_depths);

bool deferred_is_drawn(const struct image *image, int index) KERNEL_SYMBOL(deferred_is_drawn);

/* Before any other use of the image, the tiles that are left must be drawn, or dropped if they will be
 * cleared. */
void deferred_finish(struct scratch *scratch, struct image *image) KERNEL_SYMBOL(deferred_finish);
void deferred_drop(struct image *image) KERNEL_SYMBOL(deferred_drop);
