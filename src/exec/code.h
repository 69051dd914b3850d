/* The executable form of a program, which every engine runs.
 *
 * A program runs on a batch of lanes. Its steps, which run.c takes in turn, are phases, samples, and the
 * branches and loops that have samples inside. A phase calls nothing, and its lanes are independent but for
 * derivatives. So an engine may take a phase in strips of any number of whole blocks, and different engines
 * may run the phases of one program. What depends only on constants is worked out beforehand, by the
 * prologue. */
#pragma once

#include "compiler/colors.h"

enum {
    EXEC_BLOCK_LANES = 16, /* 4x4 fragments, row by row from the bottom */
    EXEC_MAX_LANES = 256,
    EXEC_MEMORY_BYTES = 2 << 20,
    EXEC_MAX_STRIP_BYTES = 512, /* of one value */
    EXEC_ALIGNMENT = 64,
    EXEC_LOCAL_BYTES = EXEC_MAX_STRIP_BYTES + EXEC_ALIGNMENT,
};

enum exec_storage {
    EXEC_NONE,
    EXEC_SCALAR, /* one word for all lanes, at the start of the batch's memory. Phases only read these */
    /* These two last for one strip of one phase, and are numbered together as locals. A temporary is written
     * once, and all its readers come before the next control flow. */
    EXEC_TEMPORARY,
    EXEC_VARIABLE,
    EXEC_ARRAY,  /* a word for each lane of the batch */
    EXEC_INPUT,  /* the same in the caller's memory, at any alignment. The index is a port */
    EXEC_OUTPUT, /* the same. Each is written once, and never read */
};

struct exec_operand {
    int16_t storage;
    int16_t last; /* true where a temporary is read for the last time; the result may then take its place */
    int32_t index;
};

/* An instruction's op is an enum ir_op, or one of these. An offset is an int, and is already within bounds.
 */
enum exec_op {
    EXEC_COPY = IR_OPERATION_COUNT,
    EXEC_DDX,
    EXEC_DDY,
    EXEC_BROADCAST, /* constant word `value` plus the offset, which is the same in all lanes */
    /* The same with an offset for each lane. Where `group` is not 0, so many gathers in a row share their
     * offset and `value` / 4, and may fetch that whole vector once. */
    EXEC_GATHER,
    EXEC_LOAD_ELEMENT,  /* element `value` plus the offset */
    EXEC_STORE_ELEMENT, /* offset, word, and the mask of lanes that store */

    /* Control flow, which all lanes take together. `value` is the number of an instruction of the phase, or
     * of a step. */
    EXEC_IF, /* if no lane of the mask is true, goes on after END_IF `value` */
    EXEC_END_IF,
    EXEC_LOOP,  /* `value` is the most turns, or 0 for no limit. Loops with a limit are never nested */
    EXEC_WHILE, /* if no lane is true, or the loop has made all its turns, goes on after END_LOOP `value` */
    EXEC_END_LOOP, /* counts a turn, and goes on after LOOP `value` */

    /* Only steps. `value` says which. */
    EXEC_PHASE,
    EXEC_SAMPLE,
};

/* All arguments are read before the result is written. A shift's count is a scalar, and is in `value` too. */
struct exec_instruction {
    int16_t op, group;
    int32_t value;
    struct exec_operand result, args[3];
};

struct exec_phase {
    int32_t first, count; /* instructions */
};

enum exec_lod {
    EXEC_LOD_IMPLICIT, /* with any bias */
    EXEC_LOD_EXPLICIT,
    EXEC_LOD_GRADIENTS,
    EXEC_LOD_AFFINE, /* implicit, and the caller interpolates the coordinates: see enum ir_sample_argument */
};

/* Its operands are arrays, inputs and outputs, or are missing. Only scales and offsets are scalars. */
struct exec_sample {
    int32_t sampler;
    int32_t lod; /* enum exec_lod */
    struct exec_operand args[SAMPLE_ARGUMENTS], results[4];
};

struct exec_code {
    /* The scalars are the literals, then the constant words that `constants` lists, then the prologue's
     * results. */
    const uint32_t *literals;
    const int32_t *constants;
    const struct exec_instruction *prologue, *steps, *instructions;
    const struct exec_phase *phases;
    const struct exec_sample *samples;
    int sample_count;
    /* The components of the inputs that are read from arrays, and not only by affine samples. */
    uint8_t read_masks[PROGRAM_MAX_SLOTS];
    struct color_code colors;
    const struct ir_node *nodes; /* the SSA form, from which variants can be made */
    int node_count;
    const struct interp_op *interpreted; /* the interpreter's translation */
    const int32_t *interpreted_starts;   /* by phase */
    struct code_cache *cache;            /* the generator's */

    struct exec_layout {
        int32_t literal_count, constant_count, prologue_count, step_count, phase_count;
        int32_t array_count, local_count, element_count;
        int32_t prologue_indexes; /* true if it has an EXEC_BROADCAST */
        int32_t max_lanes;        /* less than EXEC_MAX_LANES if the program needs much memory */
        /* Offsets in the batch's memory. Array n is at `arrays` + n * `array_bytes`. Word n of lane l's
         * elements is at `elements` + 4 * (n * `max_lanes` + l). What follows `locals` is the engine's: it
         * has room for EXEC_LOCAL_BYTES for each local, and for one array. */
        int32_t pointers, arrays, array_bytes, elements, locals;
    } layout;
};
