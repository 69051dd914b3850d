#include "raster/sched/kernels.h"

#include "raster/pass/pass.h"
#include "raster/scratch.h"

const struct kernels KERNEL(kernels) = {
    .scratch_bytes = sizeof(struct scratch),
    .image_create = image_create,
    .image_initial_texels = image_initial_texels,
    .run_segment = segment_run,
    .run_pass = pass_run,
    .wants_whole_passes = pass_must_be_whole,
    .read_one_tile = pass_read_one_tile,
    .open_box = pass_open_box,
    .feedback = segment_feed_back,
};
