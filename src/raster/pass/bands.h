/* The tile-bands short cut: a tile that holds much of its pass's work is drawn by several threads, each of
 * which takes a band of its rows. */
#pragma once

#include "raster/fragment/targets.h"

/* Does what rasterizer_draw_pass does, or nothing. Returns which. `pass_work` is as the bins count it. */
bool bands_draw(struct scratch *scratch, struct tile_targets *targets, const struct pipe_pass *pass,
                int64_t pass_work);
