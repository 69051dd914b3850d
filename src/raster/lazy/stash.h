/* The tile-stash short cut. Where a frame takes several passes, the later ones draw over the first one's
 * tiles, so tile reuse never finds those. A tile that comes out the same twice running is copied aside, and
 * from then on copied back. */
#pragma once

#include "raster/lazy/reuse.h"

/* Before the tiles of a hashed pass. */
void stash_prepare(struct scratch *scratch, const struct render_targets *targets,
                   const struct pipe_pass *pass);
/* Gives each written target the result of those inputs, or returns false and changes nothing. */
bool stash_restore(const struct tile_targets *targets, const struct tile_inputs *inputs);
/* After the tile is drawn and closed. */
void stash_offer(const struct tile_targets *targets, const struct tile_inputs *inputs);
