/* The bins of a whole pass, whose segments have all been through the geometry stage. */
#pragma once

#include "raster/bin/bins.h"

/* If so, the pass does not depend on what its depth target held. It must have one. */
static inline bool pass_starts_by_clearing_depth(const struct pipe_pass *pass)
{
    const struct pipe_command *first = pass->segments->commands;
    return pass->segments->result && first->kind == PIPE_COMMAND_CLEAR && first->clear->clear.clear_depth &&
           rect_equal(first->clear->rect, rect_of_image(pass->framebuffer.depth.image));
}

static inline void pass_free_bins(struct pipe_pass *pass)
{
    for (const struct pipe_segment *segment = pass->segments; segment; segment = segment->next)
        bins_destroy(segment->result);
}
