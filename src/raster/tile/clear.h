#pragma once

#include "raster/fragment/targets.h"

/* What a clear does to one target in one tile. */
struct clear_effect {
    struct texel value, mask;
    bool writes;   /* the mask has any bits */
    bool whole;    /* it covers all of the tile's pixels */
    bool complete; /* and all of their bits */
};

struct clear_effect tile_clear_effect(const struct tile_targets *targets,
                                      const struct pipe_clear_command *command, enum target target);
void tile_clear(struct tile_targets *targets, const struct pipe_clear_command *command);
