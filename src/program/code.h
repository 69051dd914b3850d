/* The code that run.c executes.
 *
 * The engine takes a batch in strips of eight vectors. It keeps one value for each lane of the strip, the
 * accumulator, in machine registers, and each operation combines it with up to two operands from memory.
 * So a chain of arithmetic stores nothing until its end, and one dispatch serves eight independent vectors.
 *
 * An operand is either an array with a value for each lane, or one scalar for them all. A truth value has
 * all bits set or none. */
#pragma once

#include "program/run.h"

/* The operations with no, one and two operands. Here x is the accumulator, and a and b are the operands. */
/* clang-format off */
#define CODE_OPERATIONS(NONE, ONE, TWO)                                                                      \
    NONE(SATURATE) NONE(FLOOR) NONE(RECIPROCAL) NONE(SQUARE_ROOT) NONE(EXP2) NONE(LOG2) NONE(SIN) NONE(COS)  \
    ONE(LOAD)                                                                                                \
    ONE(ADD) ONE(MULTIPLY)                                                                                   \
    ONE(SAFE_MULTIPLY)                    /* infinity times zero is zero */                                  \
    ONE(SUBTRACT) ONE(MIN) ONE(MAX)       /* x first; MIN and MAX give their second for NaN */               \
    ONE(SUBTRACT_SWAPPED) ONE(MIN_SWAPPED) ONE(MAX_SWAPPED)                                                  \
    ONE(EQUAL) ONE(NOT_EQUAL) ONE(LESS) ONE(LESS_EQUAL) ONE(GREATER) ONE(GREATER_EQUAL)                      \
    ONE(UNORDERED)                        /* either is NaN */                                                \
    ONE(AND) ONE(OR) ONE(XOR)                                                                                \
    TWO(SELECT)                           /* a if the sign bit of x is set, or else b */                     \
    TWO(SUM) TWO(DIFFERENCE) TWO(PRODUCT) TWO(SAFE_PRODUCT)             /* of a and b */                     \
    TWO(ADD_PRODUCT) TWO(SUBTRACT_PRODUCT) TWO(ADD_SAFE_PRODUCT)        /* to or from x */                   \
    TWO(MULTIPLY_ADD)                     /* x * a + b */                                                    \
    ONE(STORE)                                                                                               \
    ONE(STORE_ACTIVE)                     /* only the lanes that are in the current block */                 \
    ONE(GATHER)                           /* a is the address; the second offset picks a code_gather */      \
    NONE(BRANCH)                          /* x is the number of each active lane's next block */             \
    NONE(FAULT)                           /* the run fails if x is true in any lane */
/* clang-format on */

#define CODE_ENUMERATOR(name) OP_##name,
enum code_operation {
    CODE_OPERATIONS(CODE_ENUMERATOR, CODE_ENUMERATOR, CODE_ENUMERATOR) OP_RETURN,
    OP_COUNT
};

/* An opcode is the operation times CODE_FORMS, plus a bit for each operand that is a scalar. */
enum { CODE_FORMS = 4 };

/* What an operand's offset is counted from. */
enum code_base {
    BASE_LITERALS,
    BASE_CONSTANTS,
    BASE_UNIFORMS, /* what the prologue computed */
    BASE_LAST_SCALAR = BASE_UNIFORMS,
    BASE_STRIP, /* registers that last for one strip */
    BASE_BATCH, /* registers that last across texture instructions */
    BASE_COVERAGE,
    BASE_INPUTS, /* plus 4 * slot + component */
    BASE_OUTPUTS = BASE_INPUTS + 4 * PROGRAM_SLOTS,
    BASE_COUNT = BASE_OUTPUTS + 4 * PROGRAM_SLOTS,
    BASE_NONE = BASE_COUNT,
};

/* The place of a strip's first lane is added to the address of every array. So that all strips share the
 * strip registers, their base moves back by as much, into a batch register's worth of slack. Registers are
 * padded so that they fall in different cache sets. */
enum {
    CODE_STRIP_VECTORS = 8,
    CODE_WIDEST_VECTOR = 64,
    CODE_STRIP_REGISTER_BYTES = CODE_STRIP_VECTORS * CODE_WIDEST_VECTOR + CODE_WIDEST_VECTOR,
    CODE_BATCH_REGISTER_BYTES = PROGRAM_MAX_LANES * sizeof(float) + CODE_WIDEST_VECTOR,
};

struct code_place {
    uint32_t base;   /* enum code_base */
    uint32_t offset; /* in bytes */
};

struct code_op {
    uint16_t opcode;
    uint8_t bases[2];
    uint32_t offsets[2];
};

/* Reads constant `first` + clamp((truncated address + offset) & wrap, 0, last). */
struct code_gather {
    int32_t first, offset, wrap, last;
    struct code_place results[4];
};

struct code_sample {
    int32_t unit;
    int32_t resume; /* the op that follows */
    struct code_place coords[3], bias, results[4];
};

/* The prologue, at op 0, runs once for the batch. The body runs for each strip, and pauses for each sample.
 */
struct program_code {
    const struct code_op *ops;
    const struct code_gather *gathers;
    const struct code_sample *samples;
    const uint32_t *literals;
    const int32_t *blocks; /* the first op of each, by number; NULL without branches */
    int body, sample_count;
    uint32_t strip_registers, batch_registers; /* where they start in the scratch memory */
};

/* Does an arithmetic operation of at most one operand just as the engine would. */
uint32_t code_evaluate(enum code_operation operation, uint32_t accumulator, uint32_t operand);
