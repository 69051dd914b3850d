/* Composes a static object's buffer onto a tile. */
#pragma once

#include "raster/bin/bins.h"

struct bin_group tile_compose_group(const struct pipe_compose_command *command);
void tile_compose(struct tile_targets *targets, const struct pipe_compose_command *command);
