#include "raster/sched/kernels.h"

#include "exec/batch.h"
#include "raster/fragment/color_code.h"
#include "raster/geometry/geometry.h"
#include "raster/pass/pass.h"
#include "raster/postfx/plan.h"
#include "raster/scratch.h"
#include "raster/tile/rasterizer.h"

/* A texture with a border may reach into one more. */
enum { MAX_TILES_ACROSS = PIPE_MAX_IMAGE_SIZE / TILE_SIZE + 1 };

struct scratch_memory {
    struct scratch scratch;
    struct geometry geometry;
    struct rasterizer rasterizer, lazy_rasterizer;
    struct fragment_batch batch;
    struct filter_work filter;
    uint8_t outcomes[MAX_TILES_ACROSS * MAX_TILES_ACROSS];
    struct color_machine color_machine;
    struct exec_batch program;
};

static void init_scratch(struct scratch *scratch)
{
    struct scratch_memory *memory = (struct scratch_memory *)scratch;
    *scratch = (struct scratch){.geometry = &memory->geometry,
                                .rasterizer = &memory->rasterizer,
                                .lazy_rasterizer = &memory->lazy_rasterizer,
                                .batch = &memory->batch,
                                .program = &memory->program,
                                .filter = &memory->filter,
                                .outcomes = memory->outcomes};
    memory->batch.scratch = scratch;
    memory->batch.color_machine = &memory->color_machine;
    memory->batch.program = &memory->program;
}

const struct kernels KERNEL(kernels) = {
    .scratch_bytes = sizeof(struct scratch_memory),
    .init_scratch = init_scratch,
    .image_create = image_create,
    .image_initial_texels = image_initial_texels,
    .run_segment = segment_run,
    .run_pass = pass_run,
    .wants_whole_passes = pass_must_be_whole,
    .read_at_once = pass_read_at_once,
    .open_box = pass_open_box,
    .feedback = segment_feed_back,
};
