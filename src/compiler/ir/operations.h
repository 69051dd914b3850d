/* The arithmetic of the IR. A value is a 32-bit word in each lane. An operation gives its result a type, and
 * reads the bits of whatever it is given, so there are no casts. semantics.h has each one's meaning. */
#pragma once

#include <stdint.h>

/* True has all bits set, and false none. So 0.0, 0 and false are the same word. */
enum ir_type { IR_FLOAT, IR_INT, IR_BOOL, IR_SAME /* in the list below: that of the arguments */ };

/* X(name, arguments, result, commutes) */
#define IR_OPERATIONS(X)                                                                                     \
    X(FADD, 2, IR_FLOAT, true)                                                                               \
    X(FSUB, 2, IR_FLOAT, false)                                                                              \
    X(FMUL, 2, IR_FLOAT, true)                                                                               \
    X(FMULZ, 2, IR_FLOAT, true) /* infinity times zero is zero */                                            \
    X(FDIV, 2, IR_FLOAT, false)                                                                              \
    X(FMIN, 2, IR_FLOAT, false) /* these two give the second if either is NaN */                             \
    X(FMAX, 2, IR_FLOAT, false)                                                                              \
    X(FNEG, 1, IR_FLOAT, false)                                                                              \
    X(FABS, 1, IR_FLOAT, false)                                                                              \
    X(FSAT, 1, IR_FLOAT, false) /* clamps to [0, 1]; NaN gives 0 */                                          \
    X(FFLOOR, 1, IR_FLOAT, false)                                                                            \
    X(FSQRT, 1, IR_FLOAT, false)                                                                             \
    X(FEQ, 2, IR_BOOL, true)                                                                                 \
    X(FNE, 2, IR_BOOL, true) /* true for NaN */                                                              \
    X(FLT, 2, IR_BOOL, false)                                                                                \
    X(FLE, 2, IR_BOOL, false)                                                                                \
    X(FUNORDERED, 2, IR_BOOL, true) /* either is NaN */                                                      \
    X(F2I, 1, IR_INT, false)        /* towards zero; NaN and what does not fit give INT32_MIN */             \
    X(I2F, 1, IR_FLOAT, false)                                                                               \
    X(IADD, 2, IR_INT, true) /* integers wrap */                                                             \
    X(ISUB, 2, IR_INT, false)                                                                                \
    X(IMUL, 2, IR_INT, true)                                                                                 \
    X(IMIN, 2, IR_INT, true)                                                                                 \
    X(IMAX, 2, IR_INT, true)                                                                                 \
    X(IEQ, 2, IR_BOOL, true)                                                                                 \
    X(ILT, 2, IR_BOOL, false)                                                                                \
    X(SHL, 2, IR_INT, false) /* the count is a literal from 0 to 31 */                                       \
    X(ISHR, 2, IR_INT, false)                                                                                \
    X(USHR, 2, IR_INT, false)                                                                                \
    X(FBYTE, 2, IR_FLOAT, false) /* the byte at such a shift, from 0 to 1 */                                 \
    X(AND, 2, IR_SAME, true)                                                                                 \
    X(OR, 2, IR_SAME, true)                                                                                  \
    X(XOR, 2, IR_SAME, true)                                                                                 \
    X(ANDNOT, 2, IR_SAME, false) /* the second, without the bits of the first */                             \
    X(SELECT, 3, IR_SAME, false) /* a bool, then the values for true and for false */

#define IR_ENUMERATOR(name, ...) IR_##name,
enum ir_op {
    IR_OPERATIONS(IR_ENUMERATOR) IR_OPERATION_COUNT,
};

/* Does an operation just as the engines do. Spare arguments are ignored. */
uint32_t ir_evaluate(enum ir_op op, uint32_t a, uint32_t b, uint32_t c);
