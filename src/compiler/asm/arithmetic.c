/* What each instruction computes. The exact rules differ from the others only for zeros, infinities and NaN.
 */
#include "compiler/asm/lower.h"
#include "compiler/ir/math.h"

#include <math.h>

/* The largest exponent of LIT and litp: just under 128. */
#define MAX_SHININESS 127.99609375F

struct rules {
    struct ir_builder *b;
    bool exact;
};

static ir_value add(struct rules rules, ir_value x, ir_value y) { return ir_binary(rules.b, IR_FADD, x, y); }
static ir_value subtract(struct rules rules, ir_value x, ir_value y)
{
    return ir_binary(rules.b, IR_FSUB, x, y);
}

static ir_value multiply(struct rules rules, ir_value x, ir_value y)
{
    return ir_binary(rules.b, rules.exact ? IR_FMULZ : IR_FMUL, x, y);
}

static ir_value keep_nan(struct rules rules, ir_value result, ir_value x, ir_value y)
{
    return rules.exact ? ir_binary(rules.b, IR_OR, result, ir_binary(rules.b, IR_FUNORDERED, x, y)) : result;
}

static ir_value extreme(struct rules rules, enum ir_op op, ir_value x, ir_value y)
{
    /* In the ARB languages a constant bound also turns NaN into a number, as on other drivers. */
    if (!rules.exact && ir_is_uniform(rules.b, x) && !ir_is_uniform(rules.b, y))
        return ir_binary(rules.b, op, y, x);
    return keep_nan(rules, ir_binary(rules.b, op, x, y), x, y);
}

static ir_value at_least_zero(struct rules rules, ir_value x)
{
    return extreme(rules, IR_FMAX, x, ir_float(rules.b, 0));
}

static ir_value clamp_shininess(struct rules rules, ir_value x)
{
    x = extreme(rules, IR_FMAX, x, ir_float(rules.b, -MAX_SHININESS));
    return extreme(rules, IR_FMIN, x, ir_float(rules.b, MAX_SHININESS));
}

static ir_value set_if(struct rules rules, enum ir_op comparison, ir_value x, ir_value y)
{
    return keep_nan(rules, ir_bool_to_float(rules.b, ir_binary(rules.b, comparison, x, y)), x, y);
}

static ir_value dot(struct rules rules, const ir_value *x, const ir_value *y, int count)
{
    ir_value sum = multiply(rules, x[0], y[0]);
    for (int c = 1; c < count; c++)
        sum = add(rules, sum, multiply(rules, x[c], y[c]));
    return sum;
}

static ir_value nan_if_negative(struct rules rules, ir_value result, ir_value x)
{
    if (!rules.exact)
        return result;
    return ir_binary(rules.b, IR_OR, result, ir_binary(rules.b, IR_ILT, x, ir_int(rules.b, 0)));
}

/* These two return 0 for an instruction of another sort. */
static ir_value lower_component(struct rules rules, enum asm_opcode opcode, ir_value x, ir_value y,
                                ir_value z)
{
    struct ir_builder *b = rules.b;
    switch (opcode) {
    case ASM_MOV: return x;
    case ASM_ABS: return ir_unary(b, IR_FABS, x);
    case ASM_ADD: return add(rules, x, y);
    case ASM_SUB: return subtract(rules, x, y);
    case ASM_MUL: return multiply(rules, x, y);
    case ASM_MAD: return add(rules, multiply(rules, x, y), z);
    case ASM_MIN: return extreme(rules, IR_FMIN, x, y);
    case ASM_MAX: return extreme(rules, IR_FMAX, x, y);
    case ASM_SGE: return set_if(rules, IR_FLE, y, x);
    case ASM_SLT: return set_if(rules, IR_FLT, x, y);
    case ASM_ARL:
    case ASM_FLR: return ir_unary(b, IR_FFLOOR, x);
    case ASM_FRC: return ir_fract(b, x);
    case ASM_CMP: return ir_select(b, ir_binary(b, IR_FLT, x, ir_float(b, 0)), y, z);
    case ASM_LRP: {
        ir_value first = multiply(rules, x, y);
        return add(rules, first, multiply(rules, subtract(rules, ir_float(b, 1), x), z));
    }
    default: return 0;
    }
}

static ir_value lower_scalar(struct rules rules, enum asm_opcode opcode, const ir_value *x, const ir_value *y)
{
    struct ir_builder *b = rules.b;
    switch (opcode) {
    case ASM_DP3: return dot(rules, x, y, 3);
    case ASM_DP4: return dot(rules, x, y, 4);
    case ASM_DPH: return add(rules, dot(rules, x, y, 3), y[3]);
    case ASM_COS: return ir_cos(b, x[0]);
    case ASM_SIN: return ir_sin(b, x[0]);
    case ASM_EX2: return keep_nan(rules, ir_exp2(b, x[0]), x[0], x[0]);
    case ASM_LG2: return nan_if_negative(rules, ir_log2(b, x[0]), x[0]);
    case ASM_POW: return ir_pow(b, x[0], y[0]);
    case ASM_RCP: return ir_reciprocal(b, x[0]);
    case ASM_RSQ:
        return nan_if_negative(rules, ir_rsqrt(b, rules.exact ? x[0] : ir_unary(b, IR_FABS, x[0])), x[0]);
    default: return 0;
    }
}

static void lower_mixed(struct rules rules, enum asm_opcode opcode, const ir_value *x, const ir_value *y,
                        ir_value result[4])
{
    struct ir_builder *b = rules.b;
    ir_value zero = ir_float(b, 0);
    result[0] = result[3] = ir_float(b, 1);
    result[1] = result[2] = zero;
    switch (opcode) {
    case ASM_DST:
        result[1] = multiply(rules, x[1], y[1]);
        result[2] = x[2];
        result[3] = y[3];
        break;
    case ASM_EXP:
        result[0] = ir_exp2(b, ir_unary(b, IR_FFLOOR, x[0]));
        result[1] = ir_fract(b, x[0]);
        result[2] = ir_exp2(b, x[0]);
        break;
    case ASM_LOG: {
        ir_value magnitude = ir_unary(b, IR_FABS, x[0]);
        ir_value power_of_two = ir_binary(b, IR_AND, x[0], ir_float(b, INFINITY));
        result[0] = ir_log2(b, power_of_two);
        result[1] = multiply(rules, magnitude, ir_reciprocal(b, power_of_two));
        result[2] = ir_log2(b, magnitude);
        break;
    }
    case ASM_LIT: {
        ir_value base = at_least_zero(rules, x[1]), specular = ir_pow(b, base, clamp_shininess(rules, x[3]));
        result[1] = at_least_zero(rules, x[0]);
        result[2] = ir_binary(b, IR_AND, specular, ir_binary(b, IR_FLT, zero, x[0]));
        break;
    }
    case ASM_LITP:
        result[0] = at_least_zero(rules, x[0]);
        result[1] = clamp_shininess(rules, x[1]);
        result[3] = at_least_zero(rules, x[3]);
        break;
    case ASM_SCS:
        result[0] = ir_cos(b, x[0]);
        result[1] = ir_sin(b, x[0]);
        break;
    default: /* ASM_XPD */
        for (int c = 0; c < 3; c++) {
            int next = (c + 1) % 3, last = (c + 2) % 3;
            ir_value first = multiply(rules, x[next], y[last]);
            result[c] = subtract(rules, first, multiply(rules, x[last], y[next]));
        }
    }
}

static void lower_texture(const struct asm_lowering *lowering, const struct asm_instruction *instruction,
                          const ir_value source[4], ir_value result[4])
{
    const struct program *header = &lowering->listing->header;
    enum program_target target = header->texture_targets[instruction->unit];
    struct ir_sampling sampling = {
        .sampler = instruction->unit,
        .target = target,
        .coords = {source[0], target != PROGRAM_TARGET_1D ? source[1] : 0,
                   target == PROGRAM_TARGET_3D || target == PROGRAM_TARGET_CUBE ? source[2] : 0},
        .reference = header->shadow_textures >> instruction->unit & 1 ? source[2] : 0,
        /* A cube map takes a direction, which other drivers do not project. */
        .projector = instruction->opcode == ASM_TXP && target != PROGRAM_TARGET_CUBE ? source[3] : 0,
        .bias = instruction->opcode == ASM_TXB ? source[3] : 0,
    };
    ir_sample(lowering->b, &sampling, result);
}

void asm_calculate(const struct asm_lowering *lowering, const struct asm_instruction *instruction,
                   ir_value sources[3][4], ir_value result[4])
{
    const struct rules rules = {lowering->b, lowering->exact};
    enum asm_opcode opcode = instruction->opcode;
    ir_value scalar = lower_scalar(rules, opcode, sources[0], sources[1]);
    for (int c = 0; c < 4; c++)
        result[c] = scalar ?: lower_component(rules, opcode, sources[0][c], sources[1][c], sources[2][c]);
    if (asm_is_sampling(opcode))
        lower_texture(lowering, instruction, sources[0], result);
    else if (!result[0])
        lower_mixed(rules, opcode, sources[0], sources[1], result);
    for (int c = 0; c < 4 && instruction->saturate; c++)
        result[c] = ir_unary(rules.b, IR_FSAT, result[c]);
}
