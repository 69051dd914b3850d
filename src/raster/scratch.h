#pragma once

#include "exec/batch.h"
#include "raster/geometry/geometry.h"
#include "raster/postfx/plan.h"
#include "raster/tile/rasterizer.h"

/* A texture with a border may reach into one more. */
enum { MAX_TILES_ACROSS = PIPE_MAX_IMAGE_SIZE / TILE_SIZE + 1 };

struct scratch {
    struct geometry geometry;
    struct rasterizer rasterizer;
    struct rasterizer lazy_rasterizer; /* for a depth tile that is sampled while the other is at work */
    struct fragment_batch batch;
    struct filter_work filter;
    uint8_t outcomes[MAX_TILES_ACROSS * MAX_TILES_ACROSS]; /* for the pass that this thread runs */
    struct exec_batch program;
};

/* Starts the thread's rasterizer and batch on a tile. */
static inline struct rasterizer *scratch_begin_tile(struct scratch *scratch, struct tile_targets *targets)
{
    scratch->batch.scratch = scratch;
    scratch->batch.program = &scratch->program;
    rasterizer_begin(&scratch->rasterizer, targets, &scratch->batch);
    return &scratch->rasterizer;
}
