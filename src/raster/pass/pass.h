#pragma once

#include "raster/image/image.h"
#include "raster/sched/kernels.h"

void pass_run(struct scratch *scratch, struct pipe_pass *pass);
bool pass_must_be_whole(const struct pipe_framebuffer *framebuffer);
bool pass_read_at_once(const struct pipe_output *output);
struct pipe_memory pass_open_box(struct pipe_image *image, const struct pipe_box *box);

/* segment.c */
void segment_run(struct scratch *scratch, struct pipe_segment *segment);
/* Runs the geometry that samples textures, once those are ready: the late segments, and any feedback. */
void segment_run_late(struct scratch *scratch, struct pipe_pass *pass);
unsigned segment_feed_back(struct scratch *scratch, const struct pipe_command *command,
                           struct pipe_feedback *feedback);
