#pragma once

#include "program/run.h"
#include "raster/filter/plan.h"
#include "raster/geometry/geometry.h"
#include "raster/tile/tile.h"

struct scratch {
    struct geometry geometry;
    struct tile_work tile, deferred_tile;
    struct filter_work filter;
    _Alignas(64) char program[PROGRAM_SCRATCH_BYTES +
                              PROGRAM_MAX_LANES * sizeof(float)]; /* the sampler reads ahead */
};
