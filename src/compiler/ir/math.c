/* The transcendental functions use the methods of simd/math.h, and give its bits. */
#include "compiler/ir/math.h"

#include <math.h>

static ir_value with_float(struct ir_builder *b, enum ir_op op, ir_value x, float y)
{
    return ir_binary(b, op, x, ir_float(b, y));
}

static ir_value with_int(struct ir_builder *b, enum ir_op op, ir_value x, int32_t y)
{
    return ir_binary(b, op, x, ir_int(b, y));
}

static ir_value clamp(struct ir_builder *b, ir_value x, float low, float high)
{
    return with_float(b, IR_FMIN, with_float(b, IR_FMAX, x, low), high);
}

/* By Horner's rule. The constant term comes first. */
static ir_value polynomial(struct ir_builder *b, ir_value x, const float *terms, int count)
{
    ir_value sum = ir_float(b, terms[count - 1]);
    for (int i = count - 2; i >= 0; i--)
        sum = with_float(b, IR_FADD, ir_binary(b, IR_FMUL, x, sum), terms[i]);
    return sum;
}

ir_value ir_reciprocal(struct ir_builder *b, ir_value x) { return ir_binary(b, IR_FDIV, ir_float(b, 1), x); }
ir_value ir_rsqrt(struct ir_builder *b, ir_value x) { return ir_reciprocal(b, ir_unary(b, IR_FSQRT, x)); }

ir_value ir_ceil(struct ir_builder *b, ir_value x)
{
    return ir_unary(b, IR_FNEG, ir_unary(b, IR_FFLOOR, ir_unary(b, IR_FNEG, x)));
}

ir_value ir_trunc(struct ir_builder *b, ir_value x)
{
    ir_value magnitude = ir_unary(b, IR_FFLOOR, ir_unary(b, IR_FABS, x));
    return ir_binary(b, IR_OR, magnitude, with_float(b, IR_AND, x, -0.0F));
}

ir_value ir_fract(struct ir_builder *b, ir_value x)
{
    return ir_binary(b, IR_FSUB, x, ir_unary(b, IR_FFLOOR, x));
}

ir_value ir_bool_to_float(struct ir_builder *b, ir_value condition)
{
    return with_float(b, IR_AND, condition, 1);
}

ir_value ir_exp2(struct ir_builder *b, ir_value x)
{
    static const float terms[] = {
        1, 0.6931530732F, 0.2401536171F, 0.0558263180F, 0.0089893397F, 0.0018775767F};
    x = clamp(b, x, -127, 128);
    ir_value power = polynomial(b, ir_fract(b, x), terms, ARRAY_COUNT(terms));
    ir_value exponent = with_int(b, IR_IADD, ir_unary(b, IR_F2I, ir_unary(b, IR_FFLOOR, x)), 127);
    return ir_binary(b, IR_FMUL, power, with_int(b, IR_SHL, exponent, 23));
}

/* For a finite x above 0. With the mantissa in [sqrt(1/2), sqrt(2)), the series for atanh converges fast. */
static ir_value finite_log2(struct ir_builder *b, ir_value x)
{
    static const float terms[] = {2.8853900818F, 0.9617966939F, 0.5770780164F, 0.4342559F};
    const int32_t root_half = 0x3f3504f3;
    ir_value exponent = with_int(b, IR_ISHR, with_int(b, IR_ISUB, x, root_half), 23);
    ir_value mantissa = ir_binary(b, IR_ISUB, x, with_int(b, IR_SHL, exponent, 23));
    ir_value below = with_float(b, IR_FSUB, mantissa, 1);
    ir_value t = ir_binary(b, IR_FDIV, below, with_float(b, IR_FADD, mantissa, 1));
    ir_value series = polynomial(b, ir_binary(b, IR_FMUL, t, t), terms, ARRAY_COUNT(terms));
    ir_value fraction = ir_binary(b, IR_FMUL, t, series);
    return ir_binary(b, IR_FADD, ir_unary(b, IR_I2F, exponent), fraction);
}

ir_value ir_log2(struct ir_builder *b, ir_value x)
{
    ir_value result = finite_log2(b, x), minus_infinity = ir_float(b, -INFINITY);
    result = ir_select(b, with_float(b, IR_FEQ, x, 0), minus_infinity, result);
    result = ir_select(b, with_float(b, IR_FLT, x, INFINITY), result, x);
    /* True is a NaN. */
    return ir_binary(b, IR_OR, result, with_float(b, IR_FLT, x, 0));
}

ir_value ir_pow(struct ir_builder *b, ir_value base, ir_value exponent)
{
    float n;
    if (ir_is_float(b, exponent, &n) && (n == 1 || n == 2 || n == 3 || n == 4)) {
        ir_value square = ir_binary(b, IR_FMUL, base, base);
        return n == 1 ? base : n == 2 ? square : ir_binary(b, IR_FMUL, square, n == 3 ? base : square);
    }
    return ir_exp2(b, ir_binary(b, IR_FMULZ, ir_log2(b, base), exponent));
}

/* The sine of x + phase * pi. */
static ir_value sine(struct ir_builder *b, ir_value x, float phase)
{
    static const float terms[] = {-0.16666657F, 8.3330173e-3F, -1.9806615e-4F, 2.6000548e-6F};
    /* The first two parts are so short that their multiples are exact. */
    static const float pi_parts[] = {3.140625F, 9.67502593994140625e-4F, 1.509957990978e-7F};
    ir_value half_turns = with_float(b, IR_FMUL, x, 0.31830988618F);
    half_turns = ir_unary(b, IR_FFLOOR, with_float(b, IR_FADD, half_turns, phase + 0.5F));
    ir_value multiple = with_float(b, IR_FSUB, half_turns, phase);
    for (size_t i = 0; i < ARRAY_COUNT(pi_parts); i++)
        x = ir_binary(b, IR_FSUB, x, with_float(b, IR_FMUL, multiple, pi_parts[i]));
    ir_value square = ir_binary(b, IR_FMUL, x, x), cube = ir_binary(b, IR_FMUL, x, square);
    ir_value rest = ir_binary(b, IR_FMUL, cube, polynomial(b, square, terms, ARRAY_COUNT(terms)));
    ir_value result = clamp(b, ir_binary(b, IR_FADD, x, rest), -1, 1);
    return ir_binary(b, IR_XOR, result, with_int(b, IR_SHL, ir_unary(b, IR_F2I, half_turns), 31));
}

ir_value ir_sin(struct ir_builder *b, ir_value x) { return sine(b, x, 0); }
ir_value ir_cos(struct ir_builder *b, ir_value x) { return sine(b, x, 0.5F); }

/* x, or -x where `sign` has all bits set. */
static ir_value apply_sign(struct ir_builder *b, ir_value x, ir_value sign)
{
    return ir_binary(b, IR_ISUB, ir_binary(b, IR_XOR, x, sign), sign);
}

ir_value ir_idiv(struct ir_builder *b, ir_value x, ir_value y)
{
    ir_value x_sign = with_int(b, IR_ISHR, x, 31), y_sign = with_int(b, IR_ISHR, y, 31);
    ir_value rest = apply_sign(b, x, x_sign), divisor = apply_sign(b, y, y_sign), quotient = ir_int(b, 0);
    /* The factor is a little low, so an estimate is never too large, and is within one part in 2^19. After
     * two of them the quotient is short by at most 1. FABS mends the one magnitude that looks negative. */
    ir_value factor = ir_unary(b, IR_FABS, ir_unary(b, IR_I2F, divisor));
    factor = ir_binary(b, IR_FDIV, ir_float(b, 1 - 0x1p-20F), factor);
    for (int round = 0; round < 2; round++) {
        ir_value magnitude = ir_unary(b, IR_FABS, ir_unary(b, IR_I2F, rest));
        ir_value estimate = ir_unary(b, IR_F2I, ir_binary(b, IR_FMUL, magnitude, factor));
        quotient = ir_binary(b, IR_IADD, quotient, estimate);
        rest = ir_binary(b, IR_ISUB, rest, ir_binary(b, IR_IMUL, estimate, divisor));
    }
    ir_value exact = with_int(b, IR_ISHR, ir_binary(b, IR_ISUB, rest, divisor), 31);
    quotient = ir_binary(b, IR_IADD, with_int(b, IR_IADD, quotient, 1), exact);
    return apply_sign(b, quotient, ir_binary(b, IR_XOR, x_sign, y_sign));
}
