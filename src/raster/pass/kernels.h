/* The back end's work, compiled once for each instruction set. */
#pragma once

#include "stream/stream.h"

/* One thread's working memory. It starts as zeros. */
struct scratch;

struct kernels {
    size_t scratch_bytes;
    struct pipe_image *(*image_create)(const struct pipe_image_desc *desc);
    void *(*image_initial_texels)(struct pipe_image *image);
    /* Segments run in any order, and at the same time as anything else. */
    void (*run_segment)(struct scratch *scratch, struct pipe_segment *segment);
    /* Passes run in order, one at a time, each after all of its segments. So only the running pass touches
     * images, and they need no locks. */
    void (*run_pass)(struct scratch *scratch, struct pipe_pass *pass);
    bool (*wants_whole_passes)(const struct pipe_framebuffer *framebuffer);
    /* While no pass runs. Returns false if the read spans tiles, or the image has to be settled. */
    bool (*read_one_tile)(const struct pipe_output *output);
    /* While no pass runs. Returns the place for a box's new texels, or none if they take a pass. */
    struct pipe_memory (*open_box)(struct pipe_image *image, const struct pipe_box *box);
    unsigned (*feedback)(struct scratch *scratch, const struct pipe_command *command,
                         struct pipe_feedback *feedback);
};

extern const struct kernels kernels_baseline, kernels_avx2, kernels_avx512;
