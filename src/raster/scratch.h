#pragma once

#include "program/run.h"
#include "raster/geometry/geometry.h"
#include "raster/postfx/plan.h"
#include "raster/tile/tile.h"

/* A texture with a border may reach into one more. */
enum { MAX_TILES_ACROSS = PIPE_MAX_IMAGE_SIZE / TILE_SIZE + 1 };

struct scratch {
    struct geometry geometry;
    struct tile_work tile, deferred_tile;
    struct filter_work filter;
    uint8_t outcomes[MAX_TILES_ACROSS * MAX_TILES_ACROSS]; /* for the pass that this thread runs */
    _Alignas(64) char program[PROGRAM_SCRATCH_BYTES +
                              PROGRAM_MAX_LANES * sizeof(float)]; /* the sampler reads ahead */
};
