/* What each operation of the IR computes. Folding and the interpreter both use this, and generated code is
 * tested against it. */
#pragma once

#include "compiler/ir/operations.h"
#include "simd/simd.h"

ALWAYS_INLINE vi ir_operate(enum ir_op op, vi a, vi b, vi c)
{
    const vf x = (vf)a, y = (vf)b;
    switch (op) {
    case IR_FADD: return (vi)(x + y);
    case IR_FSUB: return (vi)(x - y);
    case IR_FMUL: return (vi)(x * y);
    case IR_FMULZ: return ((vi)(x * y) & ~vi_unordered(x * y, x * y)) | vi_unordered(x, y);
    case IR_FDIV: return (vi)(x / y);
    case IR_FMIN: return (vi)vf_min(x, y);
    case IR_FMAX: return (vi)vf_max(x, y);
    case IR_FNEG: return a ^ INT32_MIN;
    case IR_FABS: return (vi)vf_abs(x);
    case IR_FSAT: return (vi)vf_clamp(x, 0, 1);
    case IR_FFLOOR: return (vi)vf_floor(x);
    case IR_FSQRT: return (vi)vf_sqrt(x);
    case IR_FEQ: return x == y;
    case IR_FNE: return x != y;
    case IR_FLT: return x < y;
    case IR_FLE: return x <= y;
    case IR_FUNORDERED: return vi_unordered(x, y);
    case IR_F2I: return vi_truncate(x);
    case IR_I2F: return (vi)vf_from_int(a);
    case IR_IADD: return (vi)((vu)a + (vu)b);
    case IR_ISUB: return (vi)((vu)a - (vu)b);
    case IR_IMUL: return (vi)((vu)a * (vu)b);
    case IR_IMIN: return vi_min(a, b);
    case IR_IMAX: return vi_max(a, b);
    case IR_IEQ: return a == b;
    case IR_ILT: return a < b;
    case IR_SHL: return (vi)((vu)a << b[0]);
    case IR_ISHR: return a >> b[0];
    case IR_USHR: return (vi)((vu)a >> b[0]);
    case IR_FBYTE: return (vi)vf_from_byte(a, b[0]);
    case IR_AND: return a & b;
    case IR_OR: return a | b;
    case IR_XOR: return a ^ b;
    case IR_ANDNOT: return ~a & b;
    case IR_SELECT: return vi_select(a, b, c);
    case IR_OPERATION_COUNT: break;
    }
    return a;
}
