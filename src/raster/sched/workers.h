/* Runs the stream on a pool of threads. Any thread that has to wait joins in. */
#pragma once

#include "raster/pass/kernels.h"

void workers_init(const struct kernels *kernels, int threads, int cpus);

/* As struct pipe_screen describes them. */
bool workers_reserve(void);
void workers_submit_segment(struct pipe_segment *segment, bool wait_follows);
uint64_t workers_submit_pass(struct pipe_pass *pass, bool wait_follows);
bool workers_fence_done(uint64_t fence);
void workers_fence_wait(uint64_t fence);
void workers_fill(const struct pipe_writer *writer, int rows, struct pipe_memory to);
bool workers_read_if_idle(const struct pipe_output *output);
bool workers_write_if_idle(struct pipe_image *image, const struct pipe_box *box,
                           const struct pipe_writer *writer);
unsigned workers_feedback(const struct pipe_command *command, struct pipe_feedback *feedback);

typedef void workers_item(struct scratch *scratch, void *data, int index);

/* For the running pass, fills and writes in place: does `count` items in any order, and returns when all are
 * done. `pixels` estimates the whole, as pixels to copy; small work is not worth waking anyone for. `scratch`
 * may be NULL if the items need none. */
void workers_for(struct scratch *scratch, int count, int64_t pixels, workers_item *item, void *data);
