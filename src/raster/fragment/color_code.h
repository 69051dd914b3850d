/* Runs a program's colour code (compiler/colors.h) in 16-bit lanes. */
#pragma once

#include "exec/batch.h"
#include "raster/image/color.h"

enum { COLOR_STRIP = 8 }; /* vectors, of half as many pixels as they have words */

/* Each thread keeps one, which starts as zeros. */
struct color_machine {
    uint64_t planned_for; /* the batch's count of loads */
    bool accurate;
    struct color_plan plan;
    /* By node. The caller sets those of the sources to their colours. */
    const void *sources[COLOR_MAX_NODES];
    vs strips[COLOR_MAX_NODES][COLOR_STRIP];
    vs choices[COLOR_MAX_NODES][4]; /* the masks of a swizzle or a merge */
};

/* Returns false if the program must run in floats, with the constants that `batch` points to. */
bool color_machine_load(struct color_machine *machine, const struct program *program,
                        struct exec_batch *batch);

/* `pixels` is a multiple of 16. `out` may be one of the sources. */
void color_machine_run(struct color_machine *machine, const struct program *program, int pixels,
                       struct colors *out);
