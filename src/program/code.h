/* The code that run.c executes.
 *
 * The engine takes a batch in strips of eight vectors. It keeps one value for each lane of the strip, the
 * accumulator, in machine registers, and each operation combines it with up to two operands from memory.
 * So a chain of arithmetic stores nothing until its end, and one dispatch serves eight independent vectors.
 *
 * An operand is either an array with a value for each lane, or one scalar for them all. Either is an offset
 * in the scratch memory, which makes decoding it one load. A truth value has all bits set or none. */
#pragma once

#include "program/run.h"

/* The operations with no, one and two operands. Here x is the accumulator, and a and b are the operands. The
 * last argument is only passed on. */
/* clang-format off */
#define CODE_OPERATIONS(NONE, ONE, TWO, _)                                                                   \
    NONE(SATURATE, _) NONE(FLOOR, _) NONE(RECIPROCAL, _) NONE(SQUARE_ROOT, _)                                \
    NONE(EXP2, _) NONE(LOG2, _) NONE(SIN, _) NONE(COS, _)                                                    \
    ONE(LOAD, _) ONE(ADD, _) ONE(MULTIPLY, _)                                                                \
    ONE(SAFE_MULTIPLY, _)                    /* infinity times zero is zero */                               \
    ONE(SUBTRACT, _) ONE(MIN, _) ONE(MAX, _) /* x first; MIN and MAX give their second for NaN */            \
    ONE(SUBTRACT_SWAPPED, _) ONE(MIN_SWAPPED, _) ONE(MAX_SWAPPED, _)                                         \
    ONE(EQUAL, _) ONE(NOT_EQUAL, _) ONE(LESS, _) ONE(LESS_EQUAL, _) ONE(GREATER, _) ONE(GREATER_EQUAL, _)    \
    ONE(UNORDERED, _)                        /* either is NaN */                                             \
    ONE(AND, _) ONE(OR, _) ONE(XOR, _)                                                                       \
    ONE(BYTE, _)                             /* the byte of x that starts at bit a, from 0 to 1 */           \
    TWO(SELECT, _)                           /* a if the sign bit of x is set, or else b */                  \
    TWO(ADD_PRODUCT, _) TWO(SUBTRACT_PRODUCT, _) TWO(ADD_SAFE_PRODUCT, _) /* a * b, to or from x */          \
    TWO(MULTIPLY_ADD, _)                     /* x * a + b */                                                 \
    NONE(INPUT, _) NONE(OUTPUT, _)           /* load and store the port at the first offset */               \
    ONE(STORE, _)                                                                                            \
    ONE(STORE_ACTIVE, _)                     /* only the lanes that are in the current block */              \
    ONE(GATHER, _)                           /* a is the address; the second offset picks a code_gather */   \
    NONE(BRANCH, _)                          /* x is the number of each active lane's next block */          \
    NONE(FAULT, _)                           /* the run fails if x is true in any lane */

/* The common operations, which can run in one dispatch with an array's LOAD before and STORE after. */
#define CODE_JOINABLE_OPERATIONS(NONE, ONE, TWO, _)                                                          \
    NONE(SATURATE, _) ONE(ADD, _) ONE(MULTIPLY, _) ONE(SAFE_MULTIPLY, _) ONE(SUBTRACT, _) ONE(MIN, _)        \
    ONE(MAX, _) ONE(LESS, _) TWO(SELECT, _) TWO(ADD_PRODUCT, _) TWO(SUBTRACT_PRODUCT, _)                     \
    TWO(ADD_SAFE_PRODUCT, _) TWO(MULTIPLY_ADD, _) NONE(INPUT, _) NONE(OUTPUT, _) ONE(BYTE, _)
/* clang-format on */

#define CODE_ENUMERATOR(name, unused) OP_##name,
enum code_operation {
    CODE_OPERATIONS(CODE_ENUMERATOR, CODE_ENUMERATOR, CODE_ENUMERATOR, ) OP_RETURN,
    OP_COUNT
};

/* An opcode is the operation times CODE_FORMS, plus these bits. Of ops that are joined, the first carries the
 * opcode of them all. */
enum { FORM_SCALAR_A = 1, FORM_SCALAR_B = 2, FORM_LOAD_FIRST = 4, FORM_STORE_AFTER = 8, CODE_FORMS = 16 };

/* A port is one of the caller's arrays, named by where struct program_batch keeps the pointer to it. */
#define CODE_PORT(array, lane) (offsetof(struct program_batch, array) + (lane) * sizeof(float *))

/* The scratch memory holds literals, constants, what the prologue computes and batch registers, and at its
 * far end strip registers. Batch registers last across samples. Strip registers last for one strip, and are
 * only that long. The place of a strip's first lane is added to the address of both kinds, so strip registers
 * slide along, over their neighbours' dead values. Registers are padded so that they fall in different cache
 * sets. */
enum {
    CODE_STRIP_VECTORS = 8,
    CODE_WIDEST_VECTOR = 64,
    CODE_STRIP_REGISTER_BYTES = CODE_STRIP_VECTORS * CODE_WIDEST_VECTOR + CODE_WIDEST_VECTOR,
    CODE_BATCH_REGISTER_BYTES = PROGRAM_MAX_LANES * sizeof(float) + CODE_WIDEST_VECTOR,
};

enum code_storage { STORAGE_NONE, STORAGE_SCALAR, STORAGE_STRIP, STORAGE_BATCH, STORAGE_PORT };

struct code_place {
    enum code_storage storage;
    uint32_t offset; /* in bytes */
};

struct code_op {
    uint32_t opcode;
    uint32_t offsets[2];
};

/* Reads constant `first` + clamp((truncated address + offset) & wrap, 0, last). */
struct code_gather {
    int32_t first, offset, wrap, last;
    uint32_t results[4];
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
    int literal_count;
    int first_constant, constant_count; /* the floats that operands name; they follow the literals */
};

/* Does an arithmetic operation of at most one operand just as the engine would. */
uint32_t code_evaluate(enum code_operation operation, uint32_t accumulator, uint32_t operand);
