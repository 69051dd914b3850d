/* Runs a program over a batch of vertices or fragments. This is kernel code: see simd/simd.h. */
#pragma once

#include "compiler/program.h"
#include "simd/kernel.h"

enum {
    PROGRAM_MAX_LANES = 256,
    PROGRAM_SCRATCH_BYTES = 2 << 20,
};

/* One texture instruction over the batch. Arrays hold one float for each lane. */
struct program_sample {
    int unit;
    const float *coords[3]; /* after any projection; NULL where the target has no use for one */
    const float *bias;      /* NULL for none */
    float *result[4];       /* NULL for dead components; may be the same arrays as coords and bias */
};

/* All arrays are planar, aligned to 64 bytes, and hold `lanes` values. Reads and writes come in any order, so
 * an output shares its array with no input. */
struct program_batch {
    int lanes; /* a multiple of 16, at most PROGRAM_MAX_LANES */
    const float (*constants)[4];
    const float *inputs[PROGRAM_SLOTS][4]; /* set for each component in input_masks */
    float *outputs[PROGRAM_SLOTS][4];      /* set for each component in output_masks */
    int32_t *coverage;                     /* fragments: a killed lane's word becomes 0 */
    void (*sample)(struct program_batch *batch, const struct program_sample *sample);
    void *scratch; /* PROGRAM_SCRATCH_BYTES; nothing in it need survive between runs */
};

/* Returns false if a vertex ran out of its step budget or broke one of the vertex unit's output rules. Its
 * position is then NaN. Spare lanes count too, so they should repeat a real vertex. */
bool KERNEL(program_run)(const struct program *program, struct program_batch *batch);
