/* The rasterizer turns a tile's primitives into blocks of 4x4 pixels. It sets up and scans a vector of
 * primitives at a time. The blocks that pass the early tests join a queue, from many primitives and states,
 * and later go through the fragment stages in batches. */
#pragma once

#include "raster/fragment/batch.h"
#include "raster/tile/setup.h"

enum {
    QUEUED_BLOCKS = 4096, /* at this many, they are shaded */
    QUEUE_CAPACITY = QUEUED_BLOCKS + LANES * (TILE_BLOCKS + 1),
};

struct queue {
    int count, run_count;
    bool has_occluders;
    bool costly;           /* shading a block takes much longer than finding out whether it is hidden */
    bool depth_may_change; /* a late test may have something to write */
    /* A run is the blocks from `first` on that share a state. */
    struct queued_run {
        const struct fragment_state *state;
        int first;
    } runs[PRIMITIVE_SLOTS];
    struct queued_block blocks[QUEUE_CAPACITY];
    coverage_bits coverage[QUEUE_CAPACITY];
};

struct coarse_depth {
    bool known, rejects;
    int blocks_written; /* since it was found */
    float farthest[TILE_BLOCKS];
};

/* The kinds of list that the scan tests. */
enum scan_list {
    LIST_NARROW,  /* edges may cross the blocks, and their steps have 16 bits */
    LIST_WIDE,    /* the same with any steps */
    LIST_COVERED, /* one primitive covers all of the blocks */
};

struct rasterizer;
typedef void scan_function(struct rasterizer *rasterizer, enum scan_list list,
                           const struct queued_block *first, const struct queued_block *end);

/* It starts as zeros. */
struct rasterizer {
    struct tile_targets *targets;
    struct fragment_batch *batch;
    const uint32_t *colors_ahead; /* the scan prefetches these for the shading */
    /* Other threads may be drawing the other rows. Unless this is the whole tile, the targets must be open
     * already, and clears are passed over. */
    struct band band;

    /* What is being drawn. */
    const struct fragment_state *state;
    const struct fragment_variant *variant;
    scan_function *scan;
    struct pipe_rect bounds; /* the state's, in the tile's pixels */
    bool bounds_cut_blocks;
    coverage_bits in_columns[TILE_BLOCKS_ACROSS],
        in_rows[TILE_BLOCKS_ACROSS]; /* if so, what they leave of each */

    struct coarse_depth coarse;
    struct outlines outlines;
    int slots_used;
    struct primitives primitives;
    struct queue queue;
};

/* tile.c */
/* Starts on all of a tile. `batch` may be NULL if nothing that is drawn has stages. */
void rasterizer_begin(struct rasterizer *rasterizer, struct tile_targets *targets,
                      struct fragment_batch *batch);
/* Runs the pass's commands on that tile. Returns false if it had no primitives there. */
bool rasterizer_draw_pass(struct rasterizer *rasterizer, const struct pipe_pass *pass);
/* Draws up to a vector of entries at once, with a state that has no depth or stencil test. */
void rasterizer_draw_untested(struct rasterizer *rasterizer, const struct fragment_state *state,
                              const struct bins *bins, const struct bin_entry *entries, int count);

/* queue.c */
/* After a scan has queued the blocks from `first` on. */
void queue_note_blocks(struct rasterizer *rasterizer, int first);
/* Empties the queue, and frees the slots. */
void queue_shade(struct rasterizer *rasterizer);

/* overdraw.c */
void overdraw_drop_hidden(struct queue *queue);

/* coarse_depth.c. Call the first before each scan, and the second when depths change in any other way. */
void coarse_depth_update(struct rasterizer *rasterizer);
void coarse_depth_forget(struct coarse_depth *coarse);

/* scan.c */
/* For a new variant and bounds. */
void scan_prepare(struct rasterizer *rasterizer);
/* Scans the outlines whose bits are set. Their slots start at `slots_used`. */
void scan_primitives(struct rasterizer *rasterizer, unsigned lanes);
