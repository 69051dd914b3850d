/* Runs a program on a batch of vertices or fragments. This is kernel code: see simd/simd.h. */
#pragma once

#include "exec/code.h"
#include "simd/kernel.h"

/* One texture instruction over the batch. Arrays have a word for each lane, and are NULL where it has none.
 * An affine sample has only the last two.
 */
struct exec_request {
    const struct exec_sample *sample;
    const float *coords[3]; /* after any projection; the third may be the shadow reference */
    const float *lod, *ddx[3], *ddy[3];
    const int32_t *mask; /* only the quads that have a true lane need results */
    float *results[4];   /* may be the same arrays as the others */
};

/* Tests may insist on an engine. */
enum exec_engine { EXEC_ANY_ENGINE, EXEC_INTERPRETER, EXEC_GENERATED_CODE };

/* Each thread keeps one, which starts as zeros. Arrays hold `lanes` words. */
struct exec_batch {
    /* What the caller sets. */
    enum exec_engine engine;
    int lanes; /* a multiple of EXEC_BLOCK_LANES, and at most exec_max_lanes */
    const void *constants;
    void (*sample)(void *user, const struct exec_request *request);
    void *user;
    /* Set for each component of the program's masks. Outputs, and inputs that are coordinates, are aligned to
     * EXEC_ALIGNMENT. Reads and writes come in any order, so an output shares its array with no input. */
    const void *inputs[PROGRAM_MAX_SLOTS][4];
    void *outputs[PROGRAM_MAX_SLOTS + 1][4]; /* the last slot is for `discarded` */

    /* If the program kills: true for each lane that it discarded, spare ones too. */
    _Alignas(EXEC_ALIGNMENT) int32_t discarded[EXEC_MAX_LANES];

    uint64_t loads;     /* counts the changes to the scalars */
    uint64_t spread;    /* what that was when generated code last had them spread */
    uint64_t loaded[2]; /* the hash of the program whose scalars are in `memory` */
    _Alignas(EXEC_ALIGNMENT) char memory[EXEC_MEMORY_BYTES];
};

static inline int exec_max_lanes(const struct program *program) { return program->code->layout.max_lanes; }

void KERNEL(exec_run)(const struct program *program, struct exec_batch *batch);

/* Runs the prologue, unless the batch holds its results for these constants already. Returns the scalars. */
const uint32_t *exec_load(const struct program *program, struct exec_batch *batch);

static inline float exec_scalar(const struct exec_batch *batch, struct exec_operand operand, float if_missing)
{
    return operand.storage ? ((const float *)batch->memory)[operand.index] : if_missing;
}

/* The first lane of an array, input or output; NULL for a missing operand. */
static inline void *exec_address(const struct exec_code *code, struct exec_batch *batch,
                                 struct exec_operand operand)
{
    switch (operand.storage) {
    case EXEC_ARRAY: return batch->memory + code->layout.arrays + operand.index * code->layout.array_bytes;
    case EXEC_INPUT: return (void *)batch->inputs[operand.index / 4][operand.index % 4];
    case EXEC_OUTPUT: return batch->outputs[operand.index / 4][operand.index % 4];
    default: return NULL;
    }
}
