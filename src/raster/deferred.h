/* Deferred tiles. Little of a shadow map is ever sampled, so a pass that only draws depth into a texture is
 * kept instead of run, and each of its tiles is drawn when something first looks at it. */
#pragma once

#include "raster/tile/tile.h"

/* Takes over the pass's bins, and returns true, if the pass can wait. `tiles` is where it draws. */
bool deferred_keep(struct pipe_pass *pass, const struct tile_targets *targets, struct pipe_rect tiles)
    KERNEL_SYMBOL(deferred_keep);

/* Draws the tile, or waits while another thread does. For the sampler, in the middle of another tile. */
void deferred_draw_tile(struct scratch *scratch, struct image *image, int index)
    KERNEL_SYMBOL(deferred_draw_tile);

/* Before any other use of the image, the tiles that are left must be drawn, or dropped if they will be
 * cleared. */
void deferred_finish(struct scratch *scratch, struct image *image) KERNEL_SYMBOL(deferred_finish);
void deferred_drop(struct image *image) KERNEL_SYMBOL(deferred_drop);
