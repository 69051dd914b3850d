/* The black-light short cut. A program that lights a scene in several passes adds each light's colour to the
 * picture. Where a light does not reach, the vertices are black, and shading them would add nothing. */
#pragma once

#include "raster/fragment/batch.h"

/* Whether a primitive with a black primary colour changes no red, green or blue under this variant. */
bool black_light_applies(const struct fragment_variant *variant);

/* Takes the blocks that would change nothing out of the list, and returns how many are left. */
int black_light_drop(const struct fragment_batch *batch, struct queued_block *blocks, coverage_bits *coverage,
                     int count);
