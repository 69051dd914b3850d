#pragma once

#include "raster/fragment/variant.h"

/* The blend functions that programs use most. The output stages have a loop for each. */
#define COMMON_BLENDS(each)                                                                                  \
    each(ONE, ZERO) each(ONE, ONE) each(SRC_ALPHA, INV_SRC_ALPHA) each(SRC_ALPHA, ONE)                       \
        each(ONE, INV_SRC_ALPHA) each(DST_COLOR, ZERO) each(ZERO, SRC_COLOR) each(DST_COLOR, SRC_COLOR)

/* By the source and the destination factor. */
typedef stage_function *blend_table[PIPE_FACTOR_SRC_ALPHA_SATURATE + 1][PIPE_FACTOR_SRC_ALPHA_SATURATE + 1];
#define LIST_BLEND(first, second) [PIPE_FACTOR_##first][PIPE_FACTOR_##second] = blend_##first##_##second,
