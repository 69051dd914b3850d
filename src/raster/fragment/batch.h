/* A batch is up to 32 blocks that share their fragment state, from any number of primitives. It is all that a
 * fragment stage is given. Its arrays have a lane for each pixel, block after block. */
#pragma once

#include "raster/fragment/compaction.h"
#include "raster/fragment/primitives.h"
#include "raster/fragment/state.h"
#include "raster/image/color.h"
#include "raster/sampler/blocks.h"

/* The padding spreads the registers over the cache's sets. */
enum {
    REGISTER_VECTORS = BATCH_VECTORS + 5 * BLOCK_VECTORS,
    CHANNEL_VECTORS = BATCH_VECTORS + 3 * BLOCK_VECTORS
};

struct fragment_batch {
    const struct fragment_state *state;
    const struct fragment_variant *variant; /* the state's */
    const struct primitives *primitives;
    struct tile_targets *targets;
    bool depth_may_change;      /* false if the early test found every fragment's depth stored already */
    struct scratch *scratch;    /* the thread's, for the sampler */
    struct exec_batch *program; /* these two are the thread's too */
    struct color_machine *color_machine;

    int count;
    const struct queued_block *blocks;
    coverage_bits *coverage;

    bool has_w;
    vf w[BATCH_VECTORS];
    /* A program often samples at several offsets from one coordinate, so the last one is kept. */
    struct kept_coords {
        uint8_t offsets[4];                      /* of its varyings; the first is 0 if none is kept */
        struct block_axis axes[BLOCK_GROUPS][2]; /* before a sample's scale and offset */
        struct block_coords scaled[BLOCK_GROUPS];
    } kept;
    vf coords[3][BATCH_VECTORS];
    struct colors colors[COLOR_REGISTERS][REGISTER_VECTORS];
    struct colors leftover[BATCH_VECTORS]; /* for the blocks that the sampler takes pixel by pixel */
    vf floats[PIPE_MAX_COLOR_TARGETS][4][CHANNEL_VECTORS]; /* the registers, when colours are floats */
    vi replaced[BATCH_VECTORS]; /* depths or stencil references that are not the primitive's */
    struct sampler sampler;
    struct compaction compaction;
    vf program_inputs[VARYING_SLOTS * 4 * BATCH_VECTORS], program_depths[BATCH_VECTORS];
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the indices are declared here. */
#define FOR_EACH_BLOCK(block, batch)                                                                         \
    for (ptrdiff_t block = 0, block##_count = (batch)->count; block < block##_count; block++)
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void batch_set_state(struct fragment_batch *batch, const struct fragment_state *state)
{
    batch->state = state;
    batch->variant = state->variant;
}

static inline void batch_set_blocks(struct fragment_batch *batch, const struct queued_block *blocks,
                                    coverage_bits *coverage, int count)
{
    assert(count > 0 && count <= BATCH_BLOCKS);
    batch->blocks = blocks;
    batch->coverage = coverage;
    batch->count = count;
    batch->has_w = false;
    batch->kept.offsets[0] = 0;
}

/* Takes any number of blocks through the state's stages, a batch at a time. */
static inline void batch_shade(struct fragment_batch *batch, const struct queued_block *blocks,
                               coverage_bits *coverage, int count)
{
    const struct stage *stages = batch->variant->stages, *end = stages + batch->variant->stage_count;
    for (int first = 0; first < count; first += BATCH_BLOCKS) {
        batch_set_blocks(batch, blocks + first, coverage + first, MIN(count - first, BATCH_BLOCKS));
        for (const struct stage *stage = stages; stage < end; stage++)
            stage->run(batch, stage);
    }
}
