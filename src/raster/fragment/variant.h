/* A variant is a fragment key, compiled: the tests that the scan runs, and a list of stages for the blocks
 * that pass. Each stage is a loop over a batch, so no combination of state needs code of its own. */
#pragma once

#include "raster/fragment/key.h"
#include "raster/fragment/targets.h"
#include "raster/image/comparison.h"

enum {
    SUBPIXELS = 1 << PIPE_SUBPIXEL_BITS,
    COLOR_REGISTERS = 20,
};

enum stencil_outcome { STENCIL_FAILED, STENCIL_DEPTH_FAILED, STENCIL_PASSED, STENCIL_OUTCOMES };

struct stencil_test {
    struct comparison comparison;
    bool always;
    int32_t reference, value_mask, write_mask;
    int operation_count; /* of those that change something */
    /* The new value is ((old & keep) ^ (flip | reference & replace)) + add, clamped. */
    struct stencil_operation {
        enum stencil_outcome outcome;
        bool overwrites; /* no bit of the old value matters */
        int32_t keep, flip, replace, add, low, high;
    } operations[STENCIL_OUTCOMES];
};

/* One run of the depth and stencil tests. */
struct tests {
    bool depth, depth_write, stencil;
    bool counts; /* for the query */
};

static inline bool tests_any(struct tests tests) { return tests.depth || tests.stencil || tests.counts; }

struct fragment_batch;
struct stage;
typedef void stage_function(struct fragment_batch *batch, const struct stage *stage);

struct stage {
    stage_function *run;
    uint8_t out, in[3]; /* colour registers */
    union {             /* stages.h says which stage takes which */
        uint8_t varying, unit, combiner, target, shift;
    };
    bool modulates; /* a vertex colour multiplies `out`, and does not replace it */
};

struct fragment_variant {
    struct tests early, late; /* before and after the stages that can drop a fragment */
    struct comparison depth_comparison;
    struct short_comparison short_depth_comparison;
    uint16_t targets_used, targets_written; /* bits, by enum target */
    uint8_t colors_read;                    /* a bit for the primary colour, and one for the secondary */
    bool replaces_depth;                    /* the fragments' depth is not the primitive's */
    bool only_paints;                       /* the stages change nothing but colours */
    bool occludes;   /* and replace them, on every sample that passes the early tests */
    bool adds_light; /* black_light.c applies */
    int stage_count;

    struct fragment_key key;
    struct hash key_hash;
    struct sample_position {
        float x, y;        /* pixels from the centre */
        int32_t as_halves; /* subpixels, with y in the high half */
    } sample_positions[MAX_SAMPLES];
    struct stencil_test stencil[2]; /* by enum pipe_face */
    struct stage stages[];
};

static inline size_t variant_size(int stage_count)
{
    return sizeof(struct fragment_variant) + stage_count * sizeof(struct stage);
}

/* variant.c. Compiles into `arena`, or with malloc if that is NULL. Returns NULL when memory runs out. */
struct fragment_variant *variant_compile(struct arena *arena, const struct fragment_key *key);

/* cache.c. Any thread may ask. The variant lasts at least as long as `arena`, which is used only when the
 * cache is full. Returns NULL when memory runs out. */
const struct fragment_variant *variant_find(struct arena *arena, const struct fragment_key *key);
