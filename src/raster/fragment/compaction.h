/* The compaction short cut. Small triangles cover few of a block's pixels, so a program that never looks at a
 * neighbour runs on the covered pixels alone, side by side. Each lane computes what it would have. */
#pragma once

#include "exec/code.h"
#include "raster/fragment/primitives.h"
#include "raster/image/color.h"
#include "raster/sampler/request.h"

struct fragment_batch;
struct fragment_state;

struct compaction {
    int lanes; /* a multiple of a block's; 0 while the batch is not compacted */
    int run_count;
    /* Up to a vector of lanes that come from one block. A later run takes over the lanes that it starts at.
     */
    struct pixel_run {
        uint16_t block, first_lane;
    } runs[BATCH_VECTORS + BLOCK_VECTORS];
    uint16_t pixels[EXEC_MAX_LANES + 2 * BLOCK_PIXELS]; /* each lane's place among the batch's */
    uint16_t colors[EXEC_MAX_LANES];                    /* and its colour's, in a register */
};

/* The most of a batch's pixels, in 256ths, that may be covered if compaction is to pay. */
int compaction_limit(const struct fragment_state *state);

/* Fills `live` with the pixels of each block, but for those that `skipped` has bits for. */
bool compaction_pays(const struct fragment_batch *batch, uint32_t skipped, uint16_t live[BATCH_BLOCKS]);
/* Takes as many of the `count` blocks as `max_lanes` holds, and returns how many. */
int compaction_plan(struct compaction *compaction, const uint16_t *live, int count, int max_lanes);

/* From the batch's order to the lanes'. `to` may be `from`. */
void compaction_gather(const struct compaction *compaction, const float *from, float *to);
void compaction_gather_colors(const struct compaction *compaction, const struct colors *from,
                              struct colors *to);
/* And back. */
void compaction_scatter_colors(const struct compaction *compaction, const struct colors *from,
                               struct colors *to);
void compaction_discard(const struct compaction *compaction, const int32_t *discarded,
                        coverage_bits *coverage);
