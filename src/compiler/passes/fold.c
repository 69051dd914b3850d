/* Constant folding and algebraic identities. Unless the builder is exact, x * 0 is 0 and x + 0 is x. Every
 * other rule keeps the result's bits, apart from which NaN it is, and whether a subnormal is flushed. */
#include "compiler/passes/passes.h"

#include <math.h>

#define SIGN_BIT 0x80000000U
#define ONE_BITS 0x3f800000U
#define TRUE_BITS UINT32_MAX

/* The first argument of a node of that kind, or 0. */
static ir_value argument_of(const struct ir_builder *b, enum ir_op op, ir_value value)
{
    return ir_node(b, value)->kind == op ? ir_node(b, value)->args[0] : 0;
}

static ir_value negated(const struct ir_builder *b, ir_value value) { return argument_of(b, IR_FNEG, value); }

static ir_value inverted(const struct ir_builder *b, ir_value value)
{
    return ir_has_bits(b, ir_node(b, value)->args[1], TRUE_BITS) ? argument_of(b, IR_XOR, value) : 0;
}

static ir_value fold_sum(struct ir_builder *b, bool add, ir_value x, ir_value y)
{
    if (ir_has_bits(b, y, add ? SIGN_BIT : 0) || (!b->exact && ir_has_bits(b, y, add ? 0 : SIGN_BIT)))
        return x;
    if (negated(b, y))
        return ir_binary(b, add ? IR_FSUB : IR_FADD, x, negated(b, y));
    return add && negated(b, x) ? ir_binary(b, IR_FSUB, y, negated(b, x)) : 0;
}

static ir_value fold_product(struct ir_builder *b, ir_value x, ir_value y)
{
    if (ir_has_bits(b, y, ONE_BITS))
        return x;
    if (ir_has_bits(b, y, ONE_BITS | SIGN_BIT))
        return ir_unary(b, IR_FNEG, x);
    if (!b->exact && ir_has_bits(b, y, 0))
        return y;
    /* A sign moves outwards, where a sum can absorb it, or onto a uniform factor, where it is free. */
    if (negated(b, y) && !ir_is_uniform(b, y))
        return ir_unary(b, IR_FNEG, ir_binary(b, IR_FMUL, x, negated(b, y)));
    if (!negated(b, x) || ir_is_uniform(b, x))
        return 0;
    if (ir_is_uniform(b, y))
        return ir_binary(b, IR_FMUL, negated(b, x), ir_unary(b, IR_FNEG, y));
    return ir_unary(b, IR_FNEG, ir_binary(b, IR_FMUL, negated(b, x), y));
}

static bool is_square(const struct ir_node *node)
{
    return node->kind == IR_FMUL && node->args[0] == node->args[1];
}

/* It has no sign to lose, which spares the absolute value in RSQ after DP3. */
static bool is_sum_of_squares(const struct ir_builder *b, ir_value value)
{
    for (int terms = 0; terms < 4; terms++) {
        const struct ir_node *sum = ir_node(b, value);
        if (is_square(sum))
            return true;
        if (sum->kind != IR_FADD || !is_square(ir_node(b, sum->args[1])))
            break;
        value = sum->args[0];
    }
    return false;
}

static ir_value fold_float(struct ir_builder *b, enum ir_op op, ir_value x, ir_value y)
{
    float number;
    bool normal = y && ir_is_float(b, y, &number) && isnormal(number);
    switch (op) {
    case IR_FADD:
    case IR_FSUB: return fold_sum(b, op == IR_FADD, x, y);
    case IR_FMUL: return fold_product(b, x, y);
    case IR_FMULZ: return normal || x == y ? ir_binary(b, IR_FMUL, x, y) : 0;
    case IR_FDIV: {
        bool power_of_two = normal && !(ir_node(b, y)->value & 0x7fffff) && isnormal(1 / number);
        return power_of_two ? ir_binary(b, IR_FMUL, x, ir_float(b, 1 / number)) : 0;
    }
    case IR_FMIN:
        if (ir_has_bits(b, y, ONE_BITS) && argument_of(b, IR_FMAX, x) &&
            ir_has_bits(b, ir_node(b, x)->args[1], 0))
            return ir_unary(b, IR_FSAT, argument_of(b, IR_FMAX, x));
        return x == y ? x : 0;
    case IR_FMAX: return x == y ? x : 0;
    case IR_FNEG: return negated(b, x);
    case IR_FABS: return argument_of(b, op, x) || is_sum_of_squares(b, x) ? x : 0;
    case IR_FSAT:
    case IR_FFLOOR: return argument_of(b, op, x) ? x : 0;
    default: return 0;
    }
}

static ir_value fold_integer(struct ir_builder *b, enum ir_op op, ir_value x, ir_value y)
{
    uint32_t bits;
    if (!ir_is_literal(b, y, &bits))
        return 0;
    if (op != IR_IMUL)
        return bits ? 0 : x;
    if (!bits)
        return y;
    return bits & (bits - 1) ? 0 : ir_binary(b, IR_SHL, x, ir_int(b, __builtin_ctz(bits)));
}

static ir_value fold_bits(struct ir_builder *b, enum ir_op op, ir_value x, ir_value y)
{
    bool none = ir_has_bits(b, y, 0), all = ir_has_bits(b, y, TRUE_BITS);
    if (op == IR_OR)
        return x == y || none ? x : all ? y : 0;
    if (op == IR_XOR)
        return none ? x : ir_node(b, x)->args[1] == y ? argument_of(b, IR_XOR, x) : 0;
    if (op == IR_AND) {
        if (x == y || all || none)
            return none ? y : x;
        if (inverted(b, y))
            return ir_binary(b, IR_ANDNOT, inverted(b, y), x);
        return inverted(b, x) ? ir_binary(b, IR_ANDNOT, inverted(b, x), y) : 0;
    }
    if (x == y || ir_has_bits(b, x, TRUE_BITS))
        return ir_literal(b, ir_node(b, y)->type, 0);
    if (none || ir_has_bits(b, x, 0))
        return y;
    return all ? ir_not(b, x) : inverted(b, x) ? ir_binary(b, IR_AND, inverted(b, x), y) : 0;
}

/* What `value` comes to where the condition is `holds`. */
static ir_value assuming(const struct ir_builder *b, ir_value condition, bool holds, ir_value value)
{
    const struct ir_node *node = ir_node(b, value);
    if (node->kind == IR_SELECT && node->args[0] == condition)
        return node->args[holds ? 1 : 2];
    if (node->kind == (holds ? IR_AND : IR_ANDNOT) && node->args[0] == condition)
        return node->args[1];
    return node->kind == IR_AND && holds && node->args[1] == condition ? node->args[0] : value;
}

static ir_value fold_select(struct ir_builder *b, ir_value condition, ir_value yes, ir_value no)
{
    uint32_t bits;
    if (ir_is_literal(b, condition, &bits))
        return bits ? yes : no;
    if (yes == no)
        return yes;
    if (inverted(b, condition))
        return ir_select(b, inverted(b, condition), no, yes);
    ir_value if_true = assuming(b, condition, true, yes), if_false = assuming(b, condition, false, no);
    if (if_true != yes || if_false != no)
        return ir_select(b, condition, if_true, if_false);
    if (ir_has_bits(b, no, 0))
        return ir_binary(b, IR_AND, condition, yes);
    if (ir_has_bits(b, yes, 0))
        return ir_binary(b, IR_ANDNOT, condition, no);
    return ir_has_bits(b, yes, TRUE_BITS) ? ir_binary(b, IR_OR, condition, no) : 0;
}

/* Orders the arguments of a commutative operation: varying, then uniform, then literal. */
static int64_t rank(const struct ir_builder *b, ir_value value)
{
    const struct ir_node *node = ir_node(b, value);
    return (int64_t)(node->uniform + (node->kind == IR_LITERAL)) << 32 | value;
}

static ir_value fold_operation(struct ir_builder *b, struct ir_node *node)
{
    enum ir_op op = node->kind;
    ir_value *args = node->args;
    uint32_t bits[3];
    if (ir_is_literal(b, args[0], &bits[0]) && ir_is_literal(b, args[1], &bits[1]) &&
        ir_is_literal(b, args[2], &bits[2]))
        return ir_literal(b, node->type, ir_evaluate(op, bits[0], bits[1], bits[2]));
    if (ir_operations[op].commutes && rank(b, args[0]) > rank(b, args[1]))
        SWAP(args[0], args[1]);
    switch (op) {
    case IR_IADD:
    case IR_ISUB:
    case IR_IMUL:
    case IR_SHL:
    case IR_ISHR:
    case IR_USHR: return fold_integer(b, op, args[0], args[1]);
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_ANDNOT: return fold_bits(b, op, args[0], args[1]);
    case IR_SELECT: return fold_select(b, args[0], args[1], args[2]);
    default: return fold_float(b, op, args[0], args[1]);
    }
}

static ir_value fold_part(struct ir_builder *b, const struct ir_node *part)
{
    const struct ir_node *whole = ir_node(b, part->args[0]);
    uint32_t offset;
    if (whole->kind == IR_GATHER && ir_is_literal(b, whole->args[0], &offset))
        return ir_constant(b, part->type, whole->value + (int32_t)offset + part->value);
    return part->args[0] + 1 + part->value;
}

ir_value fold(struct ir_builder *b, struct ir_node *node)
{
    if (node->kind < IR_OPERATION_COUNT)
        return fold_operation(b, node);
    if (node->kind == IR_DDX || node->kind == IR_DDY)
        return ir_is_uniform(b, node->args[0]) ? ir_float(b, 0) : 0;
    return node->kind == IR_PART ? fold_part(b, node) : 0;
}
