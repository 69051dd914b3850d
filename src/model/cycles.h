/* From counted work, and the state that it was done with, to the cycles of each stage. */
#pragma once

#include "model/constants.h"
#include "model/work.h"
#include "stream/stream.h"

/* Takes what the back end counted for a command that draws, clears or composes. Adds the counts that follow
 * from the command itself, and all cycles but those of texture misses. */
void cycles_complete(struct work *work, const struct pipe_command *command,
                     const struct model_constants *constants);

double cycles_of_fetch(const struct model_constants *constants, int texel_bits, bool scaled);
