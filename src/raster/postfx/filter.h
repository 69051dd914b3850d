/* Runs pipe_filter_images. */
#pragma once

#include "pipe/filter.h"
#include "raster/present/present.h"

/* If the last step makes what the pass presents, this begins `presentation` and writes straight to it.
 * Returns false when memory runs out. */
bool filter_run(struct scratch *scratch, const struct pipe_pass *pass, const struct pipe_transfer *transfer,
                struct presentation *presentation);
