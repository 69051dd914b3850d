/* Checks the types of operators' operands, and adds the implicit conversions of GLSL 1.20. */
#include "compiler/glsl/parse/parser.h"

#define BOOL GLSL_SCALAR(GLSL_BOOL)

bool glsl_converts(const struct glsl_parser *p, const struct glsl_type *from, const struct glsl_type *to)
{
    return glsl_same_type(from, to) || (glsl_has(p->language, GLSL_120) && from->shape.base == GLSL_INT &&
                                        glsl_with_base(from, GLSL_FLOAT) == to);
}

struct glsl_expr *glsl_convert(struct glsl_parser *p, struct glsl_expr *expr, const struct glsl_type *type,
                               const char *what)
{
    glsl_check_value(p, expr);
    if (type->shape.base == GLSL_INT)
        expr = glsl_as_integer(expr);
    if (glsl_same_type(expr->type, type))
        return expr;
    if (!glsl_converts(p, expr->type, type))
        glsl_fail(p->session, expr->at, "%s must be %s, not %s", what, glsl_type_name(p->session, type),
                  glsl_type_of(p, expr));
    return glsl_operation(p, OP_CONSTRUCT, type, expr->at, &expr, 1);
}

struct glsl_expr *glsl_check_condition(struct glsl_parser *p, struct glsl_expr *expr)
{
    return glsl_convert(p, expr, BOOL, "a condition");
}

/* Where ints meet floats, they become floats if the language allows. */
static void balance(struct glsl_parser *p, struct glsl_expr *pair[2])
{
    for (int i = 0; i < 2; i++) {
        const struct glsl_type *type = pair[i]->type;
        if (glsl_has(p->language, GLSL_120) && type->shape.base == GLSL_INT &&
            pair[1 - i]->type->shape.base == GLSL_FLOAT)
            pair[i] = glsl_convert(p, pair[i], glsl_with_base(type, GLSL_FLOAT), "an operand");
    }
}

static _Noreturn void refuse_operands(struct glsl_parser *p, const struct glsl_token *op,
                                      const struct glsl_expr *left, const struct glsl_expr *right)
{
    glsl_fail(p->session, op->at, "'%.*s' cannot take %s and %s", op->length, op->text, glsl_type_of(p, left),
              glsl_type_of(p, right));
}

static _Noreturn void refuse_operator(struct glsl_parser *p, const struct glsl_token *op)
{
    glsl_fail(p->session, op->at, "the operator '%.*s' is reserved before GLSL 1.30", op->length, op->text);
}

/* Desktop GLSL 1.10 has no operators for arrays, and ES has none for structures that hold them either. */
static void check_whole(struct glsl_parser *p, const struct glsl_expr *expr, const char *done)
{
    bool is_array = glsl_has(p->language, GLSL_ES) ? expr->type->has_array : glsl_is_array(expr->type);
    if (is_array && !glsl_has(p->language, GLSL_120))
        glsl_fail(p->session, expr->at, "arrays cannot be %s before GLSL 1.20", done);
    if (expr->type->has_sampler)
        glsl_fail(p->session, expr->at, "samplers cannot be %s", done);
}

static enum glsl_operation operation_of(int token_kind)
{
    switch (token_kind) {
    case '+':
    case TOKEN_INCREMENT:
    case TOKEN_ADD_ASSIGN: return OP_ADD;
    case '-':
    case TOKEN_DECREMENT:
    case TOKEN_SUBTRACT_ASSIGN: return OP_SUBTRACT;
    case '*':
    case TOKEN_MULTIPLY_ASSIGN: return OP_MULTIPLY;
    case '/':
    case TOKEN_DIVIDE_ASSIGN: return OP_DIVIDE;
    case '<': return OP_LESS;
    case '>': return OP_GREATER;
    case TOKEN_LESS_EQUAL: return OP_LESS_EQUAL;
    case TOKEN_GREATER_EQUAL: return OP_GREATER_EQUAL;
    case TOKEN_EQUAL: return OP_SAME;
    case TOKEN_NOT_EQUAL:
    case TOKEN_XOR: return OP_DIFFERENT;
    default: return OP_NONE;
    }
}

/* NULL if the operands do not fit. A multiplication may become a matrix product. */
static const struct glsl_type *arithmetic_type(enum glsl_operation *operation, const struct glsl_type *left,
                                               const struct glsl_type *right)
{
    if (!glsl_is_numeric(left) || left->shape.base != right->shape.base)
        return NULL;
    if (left->size == 1 || right->size == 1)
        return left->size == 1 ? right : left;
    if (*operation != OP_MULTIPLY || (!glsl_is_matrix(left) && !glsl_is_matrix(right)))
        return left == right ? left : NULL;
    *operation = OP_MATRIX_PRODUCT;
    if (glsl_element_count(left) != right->shape.rows)
        return NULL;
    return glsl_is_matrix(left) ? GLSL_MATRIX(right->shape.columns, left->shape.rows)
                                : GLSL_VECTOR(GLSL_FLOAT, right->shape.columns);
}

static struct glsl_expr *check_logical(struct glsl_parser *p, const struct glsl_token *op,
                                       struct glsl_expr *pair[2])
{
    if (pair[0]->type != BOOL || pair[1]->type != BOOL)
        refuse_operands(p, op, pair[0], pair[1]);
    if (op->kind == TOKEN_XOR)
        return glsl_operation(p, OP_DIFFERENT, BOOL, op->at, pair, 2);
    if (op->kind == TOKEN_AND)
        return glsl_check_conditional(p, pair[0], pair[1], glsl_scalar(p, GLSL_BOOL, op->at, 0));
    return glsl_check_conditional(p, pair[0], glsl_scalar(p, GLSL_BOOL, op->at, UINT32_MAX), pair[1]);
}

struct glsl_expr *glsl_check_binary(struct glsl_parser *p, const struct glsl_token *op,
                                    struct glsl_expr *left, struct glsl_expr *right)
{
    struct glsl_expr *pair[2] = {left, right};
    if (op->kind == TOKEN_AND || op->kind == TOKEN_OR || op->kind == TOKEN_XOR)
        return check_logical(p, op, pair);
    enum glsl_operation operation = operation_of(op->kind);
    if (operation == OP_NONE)
        refuse_operator(p, op);

    balance(p, pair);
    const struct glsl_type *type = pair[0]->type;
    if (operation == OP_SAME || operation == OP_DIFFERENT) {
        glsl_check_value(p, left);
        check_whole(p, left, "compared");
        type = glsl_same_type(type, pair[1]->type) ? BOOL : NULL;
    } else if (operation >= OP_LESS) {
        type = type == pair[1]->type && glsl_is_numeric(type) && type->size == 1 ? BOOL : NULL;
    } else {
        type = arithmetic_type(&operation, type, pair[1]->type);
    }
    if (!type)
        refuse_operands(p, op, left, right);
    return glsl_operation(p, operation, type, op->at, pair, 2);
}

struct glsl_expr *glsl_check_assignment(struct glsl_parser *p, const struct glsl_token *op,
                                        struct glsl_expr *target, struct glsl_expr *value)
{
    if (op->kind == TOKEN_RESERVED_ASSIGN)
        refuse_operator(p, op);
    glsl_check_target(p, target);
    struct glsl_expr *pair[2] = {target, value};
    enum glsl_operation operation = operation_of(op->kind);
    if (operation == OP_NONE) {
        check_whole(p, target, "assigned");
        pair[1] = glsl_convert(p, value, target->type, "the value that is assigned");
    } else {
        balance(p, pair);
        if (arithmetic_type(&operation, pair[0]->type, pair[1]->type) != target->type)
            refuse_operands(p, op, target, value);
    }
    struct glsl_expr *expr = glsl_new_expr(p, EXPR_ASSIGN, target->type, op->at, pair, 2);
    expr->operation = operation;
    return expr;
}

struct glsl_expr *glsl_check_unary(struct glsl_parser *p, const struct glsl_token *op,
                                   struct glsl_expr *operand)
{
    const struct glsl_type *type = operand->type;
    if (op->kind == '~')
        refuse_operator(p, op);
    if (op->kind == '!' ? type != BOOL : !glsl_is_numeric(type))
        glsl_fail(p->session, op->at, "'%.*s' cannot take %s", op->length, op->text,
                  glsl_type_of(p, operand));
    if (op->kind == TOKEN_INCREMENT || op->kind == TOKEN_DECREMENT) {
        union glsl_word one =
            type->shape.base == GLSL_FLOAT ? (union glsl_word){.f = 1} : (union glsl_word){.i = 1};
        return glsl_check_assignment(p, op, operand, glsl_scalar(p, type->shape.base, op->at, one.i));
    }
    enum glsl_operation operation = op->kind == '!' ? OP_NOT : op->kind == '-' ? OP_NEGATE : OP_CONSTRUCT;
    return glsl_operation(p, operation, type, op->at, &operand, 1);
}

struct glsl_expr *glsl_check_conditional(struct glsl_parser *p, struct glsl_expr *condition,
                                         struct glsl_expr *yes, struct glsl_expr *no)
{
    struct glsl_expr *operands[3] = {glsl_check_condition(p, condition), yes, no};
    balance(p, operands + 1);
    if (!glsl_same_type(operands[1]->type, operands[2]->type))
        glsl_fail(p->session, no->at, "'?:' cannot choose between %s and %s", glsl_type_of(p, yes),
                  glsl_type_of(p, no));
    if (yes->type != &glsl_void_type)
        glsl_check_value(p, yes);
    check_whole(p, yes, "chosen with '?:'");
    return glsl_fold(p, glsl_new_expr(p, EXPR_CONDITIONAL, operands[1]->type, condition->at, operands, 3));
}
