/* Lazy depth. Little of a shadow map is ever sampled, so a pass that only draws depth is kept instead of run,
 * as the image's depth source. A sample then takes the first of these that can answer it:
 *
 * 1. A plane that bounds the primitives of the tiles around it (bounds.c), which decides most comparisons.
 * 2. The tile's triangles, set up once and evaluated at the sampled texels only (list.c).
 * 3. The tile itself, which is drawn once it has been sampled enough.
 *
 * A kept pass has its commands, snapshots and bins, but no longer the textures, programs and vertices that
 * they name. So only passes with no fragment stage and no query are kept. */
#pragma once

#include "raster/fragment/targets.h"
#include "raster/image/depth_source.h"

/* Takes over the pass's bins, and returns true, if the pass can wait. `tiles` is where it draws. */
bool lazy_depth_keep(struct pipe_pass *pass, const struct render_targets *targets, struct pipe_rect tiles);
