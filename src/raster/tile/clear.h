#pragma once

#include "raster/fragment/targets.h"

/* What a clear does to one target in one tile. The last two are not bools, since the result would then be
 * returned through memory. */
struct clear_effect {
    uint32_t value, mask;
    int whole;    /* it covers all of the tile's pixels */
    int complete; /* and all of their bits */
};

struct clear_effect tile_clear_effect(const struct tile_targets *targets,
                                      const struct pipe_clear_command *command, enum target target);
void tile_clear(struct tile_targets *targets, const struct pipe_clear_command *command);
