#include "compiler/glsl/operations.h"

#include "compiler/ir/math.h"

#include <math.h>

static ir_value add(struct ir_builder *b, ir_value x, ir_value y) { return ir_binary(b, IR_FADD, x, y); }
static ir_value subtract(struct ir_builder *b, ir_value x, ir_value y) { return ir_binary(b, IR_FSUB, x, y); }
static ir_value multiply(struct ir_builder *b, ir_value x, ir_value y) { return ir_binary(b, IR_FMUL, x, y); }
static ir_value divide(struct ir_builder *b, ir_value x, ir_value y) { return ir_binary(b, IR_FDIV, x, y); }
static ir_value less(struct ir_builder *b, ir_value x, ir_value y) { return ir_binary(b, IR_FLT, x, y); }
static ir_value scale(struct ir_builder *b, ir_value x, double factor)
{
    return multiply(b, x, ir_float(b, (float)factor));
}
static ir_value take_from(struct ir_builder *b, double whole, ir_value x)
{
    return subtract(b, ir_float(b, (float)whole), x);
}
static ir_value is_negative(struct ir_builder *b, ir_value x) { return less(b, x, ir_float(b, 0)); }

static ir_value with_sign_of(struct ir_builder *b, ir_value sign, ir_value positive)
{
    return ir_binary(b, IR_XOR, ir_binary(b, IR_AND, sign, ir_float(b, -0.0F)), positive);
}

/* The coefficients start with the highest power's. */
static ir_value polynomial(struct ir_builder *b, ir_value x, const float *coefficients, int count)
{
    ir_value sum = ir_float(b, coefficients[0]);
    for (int i = 1; i < count; i++)
        sum = add(b, multiply(b, sum, x), ir_float(b, coefficients[i]));
    return sum;
}

/* The arc cosine of |x|. Abramowitz and Stegun's 4.4.46, whose own error is under 3e-8. */
static ir_value acos_of_magnitude(struct ir_builder *b, ir_value x)
{
    static const float terms[] = {-0.0012624911F, 0.0066700901F, -0.0170881256F, 0.0308918810F,
                                  -0.0501743046F, 0.0889789874F, -0.2145988016F, (float)M_PI_2};
    x = ir_unary(b, IR_FABS, x);
    return multiply(b, ir_unary(b, IR_FSQRT, take_from(b, 1, x)),
                    polynomial(b, x, terms, ARRAY_COUNT(terms)));
}

static ir_value arc_cosine(struct ir_builder *b, ir_value x)
{
    ir_value angle = acos_of_magnitude(b, x);
    return ir_select(b, is_negative(b, x), take_from(b, M_PI, angle), angle);
}

/* The angle of the point (x, y), from that in the first octant. Abramowitz and Stegun's 4.4.49, whose own
 * error is under 3e-8. The origin gives 0. */
static ir_value arc_tangent(struct ir_builder *b, ir_value y, ir_value x)
{
    static const float terms[] = {0.0028662257F,  -0.0161657367F, 0.0429096138F,
                                  -0.0752896400F, 0.1065626393F,  -0.1420889944F,
                                  0.1999355085F,  -0.3333314528F, 1};
    ir_value width = ir_unary(b, IR_FABS, x), height = ir_unary(b, IR_FABS, y);
    ir_value slope = divide(b, ir_binary(b, IR_FMIN, width, height), ir_binary(b, IR_FMAX, width, height));
    slope = ir_unary(b, IR_FSAT, slope);
    ir_value angle = multiply(b, slope, polynomial(b, multiply(b, slope, slope), terms, ARRAY_COUNT(terms)));
    angle = ir_select(b, less(b, width, height), take_from(b, M_PI_2, angle), angle);
    return with_sign_of(b, y, ir_select(b, is_negative(b, x), take_from(b, M_PI, angle), angle));
}

/* GLSL leaves NaN open, but programs expect the other operand, as on GPUs. The IR gives its second operand
 * for a NaN, so that one is first made a number. This costs a pixel nothing if it is a literal or a uniform.
 */
static ir_value extreme(struct ir_builder *b, enum ir_op op, ir_value x, ir_value y)
{
    if (ir_is_uniform(b, x) && !ir_is_uniform(b, y))
        SWAP(x, y);
    return ir_binary(b, op, x, ir_binary(b, op, y, ir_float(b, op == IR_FMIN ? INFINITY : -INFINITY)));
}

static ir_value clamp(struct ir_builder *b, ir_value x, ir_value low, ir_value high)
{
    float from, to;
    if (ir_is_float(b, low, &from) && ir_is_float(b, high, &to) && from == 0 && to == 1)
        return ir_unary(b, IR_FSAT, x);
    return ir_binary(b, IR_FMIN, ir_binary(b, IR_FMAX, x, low), high);
}

static ir_value smoothstep(struct ir_builder *b, ir_value low, ir_value high, ir_value x)
{
    /* The edges are nearly always literals or uniforms, and then no pixel divides. */
    ir_value slope = ir_reciprocal(b, subtract(b, high, low));
    ir_value t = ir_unary(b, IR_FSAT, multiply(b, subtract(b, x, low), slope));
    ir_value square = multiply(b, t, t);
    return multiply(b, square, take_from(b, 3, add(b, t, t)));
}

static ir_value equal(struct ir_builder *b, enum glsl_base base, ir_value x, ir_value y)
{
    return ir_binary(b, base == GLSL_FLOAT ? IR_FEQ : IR_IEQ, x, y);
}

static ir_value unequal(struct ir_builder *b, enum glsl_base base, ir_value x, ir_value y)
{
    return base == GLSL_INT ? ir_not(b, equal(b, base, x, y))
                            : ir_binary(b, base == GLSL_FLOAT ? IR_FNE : IR_XOR, x, y);
}

static ir_value on_integers(struct ir_builder *b, enum glsl_operation operation, ir_value x, ir_value y,
                            ir_value z)
{
    switch (operation) {
    case OP_NEGATE: return ir_binary(b, IR_ISUB, ir_int(b, 0), x);
    case OP_ABS: return ir_binary(b, IR_IMAX, x, ir_binary(b, IR_ISUB, ir_int(b, 0), x));
    case OP_SIGN: {
        ir_value raised = ir_binary(b, IR_IMAX, x, ir_int(b, -1));
        return ir_binary(b, IR_IMIN, raised, ir_int(b, 1));
    }
    case OP_MIN: return ir_binary(b, IR_IMIN, x, y);
    case OP_MAX: return ir_binary(b, IR_IMAX, x, y);
    case OP_CLAMP: return ir_binary(b, IR_IMIN, ir_binary(b, IR_IMAX, x, y), z);
    case OP_ADD: return ir_binary(b, IR_IADD, x, y);
    case OP_SUBTRACT: return ir_binary(b, IR_ISUB, x, y);
    case OP_MULTIPLY: return ir_binary(b, IR_IMUL, x, y);
    case OP_DIVIDE: return ir_idiv(b, x, y);
    case OP_LESS: return ir_binary(b, IR_ILT, x, y);
    case OP_GREATER: return ir_binary(b, IR_ILT, y, x);
    case OP_LESS_EQUAL: return ir_not(b, ir_binary(b, IR_ILT, y, x));
    default: return ir_not(b, ir_binary(b, IR_ILT, x, y));
    }
}

/* Operands that the operation does not have are 0. */
static ir_value on_floats(struct ir_builder *b, enum glsl_operation operation, ir_value x, ir_value y,
                          ir_value z)
{
    switch (operation) {
    case OP_NEGATE: return ir_unary(b, IR_FNEG, x);
    case OP_ADD: return add(b, x, y);
    case OP_SUBTRACT: return subtract(b, x, y);
    case OP_MULTIPLY: return multiply(b, x, y);
    case OP_DIVIDE: return divide(b, x, y);
    case OP_LESS: return less(b, x, y);
    case OP_GREATER: return less(b, y, x);
    case OP_LESS_EQUAL: return ir_binary(b, IR_FLE, x, y);
    case OP_GREATER_EQUAL: return ir_binary(b, IR_FLE, y, x);
    case OP_RADIANS: return scale(b, x, M_PI / 180);
    case OP_DEGREES: return scale(b, x, 180 / M_PI);
    case OP_SIN: return ir_sin(b, x);
    case OP_COS: return ir_cos(b, x);
    case OP_TAN: {
        ir_value sine = ir_sin(b, x);
        return divide(b, sine, ir_cos(b, x));
    }
    case OP_ASIN: return with_sign_of(b, x, take_from(b, M_PI_2, acos_of_magnitude(b, x)));
    case OP_ACOS: return arc_cosine(b, x);
    case OP_ATAN: return arc_tangent(b, x, y ? y : ir_float(b, 1));
    case OP_POW: return ir_pow(b, x, y);
    case OP_EXP: return ir_exp2(b, scale(b, x, M_LOG2E));
    case OP_LOG: return scale(b, ir_log2(b, x), M_LN2);
    case OP_EXP2: return ir_exp2(b, x);
    case OP_LOG2: return ir_log2(b, x);
    case OP_SQRT: return ir_unary(b, IR_FSQRT, x);
    case OP_INVERSE_SQRT: return ir_rsqrt(b, x);
    case OP_ABS: return ir_unary(b, IR_FABS, x);
    case OP_SIGN: {
        ir_value unit = with_sign_of(b, x, ir_float(b, 1));
        return ir_binary(b, IR_AND, ir_binary(b, IR_FNE, x, ir_float(b, 0)), unit);
    }
    case OP_FLOOR: return ir_unary(b, IR_FFLOOR, x);
    case OP_CEIL: return ir_ceil(b, x);
    case OP_FRACT: return ir_fract(b, x);
    case OP_MOD: return subtract(b, x, multiply(b, y, ir_unary(b, IR_FFLOOR, divide(b, x, y))));
    case OP_MIN: return extreme(b, IR_FMIN, x, y);
    case OP_MAX: return extreme(b, IR_FMAX, x, y);
    case OP_CLAMP: return clamp(b, x, y, z);
    case OP_MIX: {
        /* As the specification writes it, which is exact at both ends. */
        ir_value first = multiply(b, x, take_from(b, 1, z));
        return add(b, first, multiply(b, y, z));
    }
    case OP_STEP: return ir_bool_to_float(b, ir_binary(b, IR_FLE, x, y));
    case OP_SMOOTHSTEP: return smoothstep(b, x, y, z);
    case OP_DFDX: return ir_ddx(b, x);
    case OP_DFDY: return ir_ddy(b, x);
    default: {
        ir_value across = ir_unary(b, IR_FABS, ir_ddx(b, x));
        return add(b, across, ir_unary(b, IR_FABS, ir_ddy(b, x)));
    }
    }
}

static void on_components(struct ir_builder *b, enum glsl_operation operation,
                          const struct glsl_value *operands, int count, struct glsl_value result)
{
    enum glsl_base base = operands[0].type->shape.base;
    for (int i = 0; i < result.type->size; i++) {
        ir_value in[3] = {0};
        for (int j = 0; j < count; j++)
            in[j] = operands[j].scalars[operands[j].type->size == 1 ? 0 : i];
        result.scalars[i] = operation == OP_EQUAL       ? equal(b, base, in[0], in[1])
                            : operation == OP_NOT_EQUAL ? unequal(b, base, in[0], in[1])
                            : operation == OP_NOT       ? ir_not(b, in[0])
                            : base == GLSL_INT          ? on_integers(b, operation, in[0], in[1], in[2])
                                                        : on_floats(b, operation, in[0], in[1], in[2]);
    }
}

static ir_value convert(struct ir_builder *b, ir_value x, enum glsl_base from, enum glsl_base to)
{
    if (from == to)
        return x;
    if (to == GLSL_BOOL)
        return unequal(b, from, x, ir_literal(b, glsl_ir_type(from), 0));
    if (from == GLSL_BOOL)
        return to == GLSL_FLOAT ? ir_bool_to_float(b, x) : ir_binary(b, IR_AND, x, ir_int(b, 1));
    return ir_unary(b, to == GLSL_FLOAT ? IR_I2F : IR_F2I, x);
}

/* From a scalar for the diagonal, or from another matrix. */
static void construct_matrix(struct ir_builder *b, struct glsl_value source, struct glsl_value result)
{
    struct glsl_shape from = source.type->shape, to = result.type->shape;
    bool copies = glsl_is_matrix(source.type);
    ir_value diagonal = copies ? ir_float(b, 1) : convert(b, source.scalars[0], from.base, GLSL_FLOAT);
    for (int column = 0; column < to.columns; column++) {
        for (int row = 0; row < to.rows; row++) {
            bool inside = copies && column < from.columns && row < from.rows;
            result.scalars[column * to.rows + row] = inside ? source.scalars[column * from.rows + row]
                                                     : row == column ? diagonal
                                                                     : ir_float(b, 0);
        }
    }
}

static void construct(struct ir_builder *b, const struct glsl_value *operands, int count,
                      struct glsl_value result)
{
    const struct glsl_type *type = result.type;
    if (glsl_is_matrix(type) && count == 1 && !glsl_is_vector(operands[0].type)) {
        construct_matrix(b, operands[0], result);
        return;
    }
    int filled = 0;
    for (const struct glsl_value *part = operands; part < operands + count; part++) {
        for (int i = 0; i < part->type->size && filled < type->size; i++)
            result.scalars[filled++] =
                glsl_is_basic(type) ? convert(b, part->scalars[i], part->type->shape.base, type->shape.base)
                                    : part->scalars[i];
    }
    while (filled < type->size)
        result.scalars[filled++] = result.scalars[0];
}

/* The elements of `x` lie `stride` apart. */
static ir_value dot(struct ir_builder *b, const ir_value *x, int stride, const ir_value *y, int count)
{
    ir_value sum = multiply(b, x[0], y[0]);
    for (int i = 1; i < count; i++)
        sum = add(b, sum, multiply(b, x[i * stride], y[i]));
    return sum;
}

/* A vector is a row on the left, and a column on the right. */
static void matrix_product(struct ir_builder *b, struct glsl_value left, struct glsl_value right,
                           ir_value *result)
{
    int inner = right.type->shape.rows, rows = left.type->size / inner;
    for (int column = 0; column < right.type->shape.columns; column++)
        for (int row = 0; row < rows; row++)
            result[column * rows + row] =
                dot(b, left.scalars + row, rows, right.scalars + column * inner, inner);
}

static ir_value differ(struct ir_builder *b, struct glsl_value x, struct glsl_value y)
{
    ir_value any = ir_bool(b, false);
    for (int i = 0; i < x.type->size; i++)
        any = ir_binary(b, IR_OR, any, unequal(b, glsl_base_at(x.type, i), x.scalars[i], y.scalars[i]));
    return any;
}

static ir_value reduce(struct ir_builder *b, enum ir_op op, const ir_value *x, int count)
{
    ir_value result = x[0];
    for (int i = 1; i < count; i++)
        result = ir_binary(b, op, result, x[i]);
    return result;
}

static ir_value length(struct ir_builder *b, const ir_value *x, int count)
{
    return count == 1 ? ir_unary(b, IR_FABS, x[0]) : ir_unary(b, IR_FSQRT, dot(b, x, 1, x, count));
}

static void refract(struct ir_builder *b, const ir_value *incident, const ir_value *normal, ir_value eta,
                    int count, ir_value *result)
{
    ir_value cosine = dot(b, normal, 1, incident, count), eta_squared = multiply(b, eta, eta);
    ir_value k = take_from(b, 1, multiply(b, eta_squared, take_from(b, 1, multiply(b, cosine, cosine))));
    ir_value root = ir_unary(b, IR_FSQRT, k), reflected = is_negative(b, k);
    ir_value along = add(b, multiply(b, eta, cosine), root);
    for (int i = 0; i < count; i++) {
        ir_value scaled = multiply(b, eta, incident[i]);
        result[i] = ir_binary(b, IR_ANDNOT, reflected, subtract(b, scaled, multiply(b, along, normal[i])));
    }
}

static void on_vectors(struct ir_builder *b, enum glsl_operation operation, const struct glsl_value *operands,
                       int count, ir_value *result)
{
    const ir_value *x = operands[0].scalars, *y = operands[MIN(1, count - 1)].scalars,
                   *z = operands[count - 1].scalars;
    int size = operands[0].type->size;
    ir_value shared, difference[4] = {0};
    switch (operation) {
    case OP_ANY: *result = reduce(b, IR_OR, x, size); break;
    case OP_ALL: *result = reduce(b, IR_AND, x, size); break;
    case OP_LENGTH: *result = length(b, x, size); break;
    case OP_DOT: *result = dot(b, x, 1, y, size); break;
    case OP_DISTANCE:
        for (int i = 0; i < size; i++)
            difference[i] = subtract(b, x[i], y[i]);
        *result = length(b, difference, size);
        break;
    case OP_CROSS:
        for (int i = 0; i < 3; i++) {
            shared = multiply(b, x[(i + 1) % 3], y[(i + 2) % 3]);
            result[i] = subtract(b, shared, multiply(b, x[(i + 2) % 3], y[(i + 1) % 3]));
        }
        break;
    case OP_NORMALIZE:
        shared = ir_rsqrt(b, dot(b, x, 1, x, size));
        for (int i = 0; i < size; i++)
            result[i] = multiply(b, x[i], shared);
        break;
    case OP_FACEFORWARD:
        shared = is_negative(b, dot(b, z, 1, y, size));
        for (int i = 0; i < size; i++)
            result[i] = ir_select(b, shared, x[i], ir_unary(b, IR_FNEG, x[i]));
        break;
    case OP_REFLECT:
        shared = scale(b, dot(b, y, 1, x, size), 2);
        for (int i = 0; i < size; i++)
            result[i] = subtract(b, x[i], multiply(b, shared, y[i]));
        break;
    default: refract(b, x, y, *z, size, result);
    }
}

void glsl_operate(struct ir_builder *b, enum glsl_operation operation, const struct glsl_value *operands,
                  int count, struct glsl_value result)
{
    int size = result.type->size, rows = result.type->shape.rows;
    switch (operation) {
    case OP_CONSTRUCT: construct(b, operands, count, result); break;
    case OP_MATRIX_PRODUCT: matrix_product(b, operands[0], operands[1], result.scalars); break;
    case OP_SAME: *result.scalars = ir_not(b, differ(b, operands[0], operands[1])); break;
    case OP_DIFFERENT: *result.scalars = differ(b, operands[0], operands[1]); break;
    case OP_OUTER_PRODUCT:
        for (int i = 0; i < size; i++)
            result.scalars[i] = multiply(b, operands[0].scalars[i % rows], operands[1].scalars[i / rows]);
        break;
    case OP_TRANSPOSE:
        for (int i = 0; i < size; i++)
            result.scalars[i] = operands[0].scalars[i % rows * result.type->shape.columns + i / rows];
        break;
    case OP_NOISE:
        /* GLSL 4.40 defines the noise functions as 0, which is what drivers have long returned. */
        for (int i = 0; i < size; i++)
            result.scalars[i] = ir_float(b, 0);
        break;
    default:
        if (operation < OP_CONSTRUCT)
            on_components(b, operation, operands, count, result);
        else
            on_vectors(b, operation, operands, count, result.scalars);
    }
}

void glsl_literals(struct ir_builder *b, const uint32_t *words, struct glsl_value result)
{
    for (int i = 0; i < result.type->size; i++)
        result.scalars[i] = ir_literal(b, glsl_ir_type(glsl_base_at(result.type, i)), words[i]);
}
