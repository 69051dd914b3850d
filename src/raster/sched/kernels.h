/* The back end's work, compiled once for each instruction set. */
#pragma once

#include "raster/sched/workers.h"
#include "stream/screen.h"

struct kernels {
    size_t scratch_bytes;
    void (*init_scratch)(struct scratch *scratch); /* which starts as that many zeros */
    struct pipe_image *(*image_create)(const struct pipe_image_desc *desc);
    void *(*image_initial_texels)(struct pipe_image *image);
    /* Segments run in any order, and at the same time as anything else. */
    void (*run_segment)(struct scratch *scratch, struct pipe_segment *segment);
    /* A pass runs after all of its segments, and never at the same time as another that uses one of its
     * images. So images need no locks. */
    void (*run_pass)(struct scratch *scratch, struct pipe_pass *pass);
    bool (*wants_whole_passes)(const struct pipe_framebuffer *framebuffer);
    /* These two stand in for a pass. This one returns false if the read would convert more than one tile, or
     * the image is not ready. */
    bool (*read_at_once)(const struct pipe_output *output);
    /* Returns the place for a box's new texels, or none if they take a pass. */
    struct pipe_memory (*open_box)(struct pipe_image *image, const struct pipe_box *box);
    unsigned (*feedback)(struct scratch *scratch, const struct pipe_command *command,
                         struct pipe_feedback *feedback);
};
