/* Deferred tiles. Little of a shadow map is ever sampled, so a pass that only draws depth is kept instead of
 * run. Most comparisons are settled by a plane that bounds each tile's primitives. For the rest, the tile's
 * triangles are listed, and depths are worked out for the sampled texels only. A tile that is looked at
 * enough is drawn. */
#pragma once

#include "raster/fragment/targets.h"
#include "raster/image/depth_source.h"

/* Takes over the pass's bins, and returns true, if the pass can wait. `tiles` is where it draws. */
bool deferred_keep(struct pipe_pass *pass, const struct render_targets *targets, struct pipe_rect tiles);
