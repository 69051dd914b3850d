/* The interpreter, which runs everywhere and is the reference for generated code.
 *
 * It takes a phase in strips of eight vectors. It keeps one value for each lane of the strip, the
 * accumulator, in machine registers, and each op combines that with up to two operands from memory. So a
 * chain of arithmetic stores nothing until its end, and one dispatch serves eight independent vectors. */
#pragma once

#include "exec/batch.h"

/* The ops, by the number of their operands. Below, x is the accumulator, and a and b are the operands. Those
 * that are named after an operation of the IR take x for its first argument. The last argument is only passed
 * on. */
/* clang-format off */
#define INTERP_COMMON_OPS(NONE, ONE, TWO, _)                                                                 \
    NONE(IR_FSAT, _) NONE(IR_FFLOOR, _) ONE(IR_FADD, _) ONE(IR_FSUB, _) ONE(IR_FMUL, _) ONE(IR_FMULZ, _)     \
    ONE(IR_FMIN, _) ONE(IR_FMAX, _) ONE(IR_FLT, _) ONE(IR_FBYTE, _) ONE(IR_AND, _) TWO(IR_SELECT, _)         \
    ONE(OP_FSUB_SWAPPED, _) TWO(OP_ADD_PRODUCT, _) TWO(OP_SUBTRACT_PRODUCT, _) TWO(OP_ADD_PRODUCTZ, _)       \
    TWO(OP_MULTIPLY_ADD, _)

#define INTERP_RARE_OPS(NONE, ONE, TWO, _)                                                                   \
    NONE(IR_FNEG, _) NONE(IR_FABS, _) NONE(IR_FSQRT, _) NONE(IR_F2I, _) NONE(IR_I2F, _) NONE(EXEC_DDX, _)    \
    ONE(IR_FDIV, _) ONE(IR_FEQ, _) ONE(IR_FNE, _) ONE(IR_FLE, _) ONE(IR_FUNORDERED, _) ONE(IR_IADD, _)       \
    ONE(IR_ISUB, _) ONE(IR_IMUL, _) ONE(IR_IMIN, _) ONE(IR_IMAX, _) ONE(IR_IEQ, _) ONE(IR_ILT, _)            \
    ONE(IR_SHL, _) ONE(IR_ISHR, _) ONE(IR_USHR, _) ONE(IR_OR, _) ONE(IR_XOR, _) ONE(IR_ANDNOT, _)            \
    ONE(OP_FDIV_SWAPPED, _) ONE(OP_FLT_SWAPPED, _) ONE(OP_FLE_SWAPPED, _) ONE(OP_FMIN_SWAPPED, _)            \
    ONE(OP_FMAX_SWAPPED, _) ONE(OP_LOAD, _) NONE(OP_STORE, _) NONE(OP_IN_MEMORY, _)                          \
    ONE(EXEC_IF, _) NONE(EXEC_LOOP, _) ONE(EXEC_WHILE, _) NONE(EXEC_END_LOOP, _)
/* clang-format on */

enum interp_extra_op {
    OP_LOAD = EXEC_SAMPLE + 1, /* a */
    OP_STORE,
    OP_FSUB_SWAPPED, /* a - x, and so on */
    OP_FDIV_SWAPPED,
    OP_FLT_SWAPPED,
    OP_FLE_SWAPPED,
    OP_FMIN_SWAPPED,
    OP_FMAX_SWAPPED,
    OP_ADD_PRODUCT,      /* x + a * b */
    OP_SUBTRACT_PRODUCT, /* x - a * b */
    OP_ADD_PRODUCTZ,     /* with IR_FMULZ */
    OP_MULTIPLY_ADD,     /* x * a + b */
    OP_IN_MEMORY,        /* runs instruction `a` of the program, and loses the accumulator */
    OP_RETURN,
};

/* An opcode is the op times INTERP_FORMS, plus these bits. Only common ops have the last two. */
enum { FORM_SCALAR_A = 1, FORM_SCALAR_B = 2, FORM_LOAD_FIRST = 4, FORM_STORE_AFTER = 8, INTERP_FORMS = 16 };

/* An operand is an offset in the batch: of a scalar, or of the pointer to an array. A strip adds the place of
 * its first lane to that pointer, so locals slide along, over their neighbours' dead values. For a jump, `b`
 * is the distance in ops; for a loop, the most turns. */
struct interp_op {
    int32_t opcode;
    int32_t loaded, a, b, stored;
};

static inline int32_t interp_offset(const struct exec_layout *layout, struct exec_operand operand)
{
    const int32_t memory = offsetof(struct exec_batch, memory), pointer = sizeof(void *);
    switch (operand.storage) {
    case EXEC_SCALAR: return memory + operand.index * (int32_t)sizeof(uint32_t);
    case EXEC_INPUT: return (int32_t)offsetof(struct exec_batch, inputs) + operand.index * pointer;
    case EXEC_OUTPUT: return (int32_t)offsetof(struct exec_batch, outputs) + operand.index * pointer;
    case EXEC_ARRAY: return memory + layout->pointers + operand.index * pointer;
    case EXEC_NONE: return 0;
    default: return memory + layout->pointers + (layout->array_count + operand.index) * pointer;
    }
}

struct interp_translation {
    LIST(struct interp_op) ops;
    LIST(int32_t) starts; /* by phase */
};

struct interp_translation interp_translate(struct compilation *compilation, const struct exec_layout *layout,
                                           const struct exec_phase *phases,
                                           const struct exec_instruction *instructions);

/* The rest is kernel code. This sets the pointers in the batch's memory. */
void interp_load(const struct exec_code *code, struct exec_batch *batch);
void interp_run(const struct exec_code *code, int phase, struct exec_batch *batch);
/* What OP_IN_MEMORY does for `lanes` lanes, of which the first is `at` bytes into each array. */
void interp_run_in_memory(const struct exec_code *code, const struct exec_instruction *instruction,
                          struct exec_batch *batch, size_t at, int lanes);
