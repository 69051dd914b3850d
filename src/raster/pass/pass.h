#pragma once

#include "raster/image/image.h"
#include "raster/sched/kernels.h"

void pass_run(struct scratch *scratch, struct pipe_pass *pass);
bool pass_must_be_whole(const struct pipe_framebuffer *framebuffer);
bool pass_read_one_tile(const struct pipe_output *output);
struct pipe_memory pass_open_box(struct pipe_image *image, const struct pipe_box *box);
void pass_free_bins(struct pipe_pass *pass);

bool pass_starts_by_clearing_depth(const struct pipe_pass *pass);

/* segment.c */
void segment_run(struct scratch *scratch, struct pipe_segment *segment);
unsigned segment_feed_back(struct scratch *scratch, const struct pipe_command *command,
                           struct pipe_feedback *feedback);
