/* What operators, constructors and built-in functions compute. Constant expressions and the lowered code both
 * go through here, so they give the same bits. */
#pragma once

#include "compiler/glsl/types.h"
#include "compiler/ir/builder.h"

enum glsl_operation {
    OP_NONE,

    /* On each component. A scalar operand stands for all of them. */
    OP_NEGATE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_NOT_EQUAL,
    OP_NOT,
    OP_RADIANS,
    OP_DEGREES,
    OP_SIN,
    OP_COS,
    OP_TAN,
    OP_ASIN,
    OP_ACOS,
    OP_ATAN,
    OP_POW,
    OP_EXP,
    OP_LOG,
    OP_EXP2,
    OP_LOG2,
    OP_SQRT,
    OP_INVERSE_SQRT,
    OP_ABS,
    OP_SIGN,
    OP_FLOOR,
    OP_CEIL,
    OP_FRACT,
    OP_MOD,
    OP_MIN,
    OP_MAX,
    OP_CLAMP,
    OP_MIX,
    OP_STEP,
    OP_SMOOTHSTEP,
    OP_DFDX,
    OP_DFDY,
    OP_FWIDTH,

    /* On whole values. */
    OP_CONSTRUCT,
    OP_MATRIX_PRODUCT,
    OP_SAME,
    OP_DIFFERENT,
    OP_ANY,
    OP_ALL,
    OP_LENGTH,
    OP_DISTANCE,
    OP_DOT,
    OP_CROSS,
    OP_NORMALIZE,
    OP_FACEFORWARD,
    OP_REFLECT,
    OP_REFRACT,
    OP_OUTER_PRODUCT,
    OP_TRANSPOSE,
    OP_NOISE,

    /* The parser turns these into other things. */
    OP_FTRANSFORM,
    OP_TEXTURE,
};

struct glsl_value {
    const struct glsl_type *type;
    ir_value *scalars;
};

/* Fills in the scalars of `result`, which are not those of an operand. The types have been checked. */
void glsl_operate(struct ir_builder *b, enum glsl_operation operation, const struct glsl_value *operands,
                  int count, struct glsl_value result);

/* A sampler is an int, which the linker gives a meaning. */
static inline enum ir_type glsl_ir_type(enum glsl_base base)
{
    return base == GLSL_FLOAT ? IR_FLOAT : base == GLSL_BOOL ? IR_BOOL : IR_INT;
}

void glsl_literals(struct ir_builder *b, const uint32_t *words, struct glsl_value result);
