/* Functions that are built from the IR's operations, so that every engine gives the same bits. */
#pragma once

#include "compiler/ir/builder.h"

ir_value ir_reciprocal(struct ir_builder *b, ir_value x);
ir_value ir_rsqrt(struct ir_builder *b, ir_value x);
ir_value ir_ceil(struct ir_builder *b, ir_value x);
ir_value ir_trunc(struct ir_builder *b, ir_value x);
ir_value ir_fract(struct ir_builder *b, ir_value x);
/* 1.0 for true, and 0.0 for false. */
ir_value ir_bool_to_float(struct ir_builder *b, ir_value condition);

/* Relative error under 2e-7. Gives 0 below 2^-126 and for NaN, and infinity from 2^128. */
ir_value ir_exp2(struct ir_builder *b, ir_value x);
/* Absolute error under 2e-7 near 1. Zero gives minus infinity, and a negative number NaN. */
ir_value ir_log2(struct ir_builder *b, ir_value x);
/* Literal exponents from 1 to 4 multiply. Otherwise a negative base gives 0. */
ir_value ir_pow(struct ir_builder *b, ir_value base, ir_value exponent);
/* Absolute error under 3e-7 for x within 10^4. */
ir_value ir_sin(struct ir_builder *b, ir_value x);
ir_value ir_cos(struct ir_builder *b, ir_value x);

/* Of ints: exact, and towards zero. Dividing by zero gives some number. */
ir_value ir_idiv(struct ir_builder *b, ir_value x, ir_value y);
