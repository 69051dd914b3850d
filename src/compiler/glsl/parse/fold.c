/* Makes expressions, and works out the constant ones. */
#include "compiler/glsl/parse/parser.h"

struct glsl_expr *glsl_new_expr(struct glsl_parser *p, enum glsl_expr_kind kind, const struct glsl_type *type,
                                struct glsl_location at, struct glsl_expr *const *operands, int count)
{
    struct glsl_expr *expr = glsl_allocate(p->session, sizeof *expr + count * sizeof *operands);
    int cost = kind == EXPR_TEXTURE || kind == EXPR_CALL ? UINT8_MAX : kind >= EXPR_OPERATION;
    expr->kind = kind;
    expr->type = type;
    expr->at = at;
    expr->count = count;
    expr->has_effects = kind == EXPR_ASSIGN || kind == EXPR_CALL;
    expr->has_sequence = kind == EXPR_SEQUENCE;
    for (int i = 0; i < count; i++) {
        expr->operands[i] = operands[i];
        expr->has_effects |= operands[i]->has_effects;
        expr->has_sequence |= operands[i]->has_sequence;
        cost = MIN(cost + operands[i]->cost, UINT8_MAX);
    }
    expr->cost = cost;
    return expr;
}

struct glsl_expr *glsl_constant(struct glsl_parser *p, const struct glsl_type *type, struct glsl_location at,
                                const uint32_t *words)
{
    struct glsl_expr *expr = glsl_new_expr(p, EXPR_CONSTANT, type, at, NULL, 0);
    expr->words = words;
    return expr;
}

struct glsl_expr *glsl_scalar(struct glsl_parser *p, enum glsl_base base, struct glsl_location at,
                              uint32_t bits)
{
    uint32_t *word = GLSL_NEW(p->session, uint32_t, 1);
    *word = bits;
    return glsl_constant(p, GLSL_SCALAR(base), at, word);
}

/* Whether the words are those of the operands, end to end, as in vec3(0.0, 0.5, 1.0). */
static bool only_gathers(const struct glsl_expr *expr)
{
    if (expr->operation != OP_CONSTRUCT || !glsl_is_basic(expr->type))
        return expr->operation == OP_CONSTRUCT;
    for (int i = 0; i < expr->count; i++)
        if (expr->operands[i]->type != GLSL_SCALAR(expr->type->shape.base))
            return false;
    return expr->count == expr->type->size;
}

static struct glsl_value new_value(struct glsl_parser *p, const struct glsl_type *type)
{
    glsl_spend(p->session, type->size);
    return (struct glsl_value){type, GLSL_NEW(p->session, ir_value, type->size)};
}

/* Runs the operation through the IR's builder, which folds literals. */
static const uint32_t *evaluate(struct glsl_parser *p, const struct glsl_expr *expr)
{
    uint32_t *words = GLSL_NEW(p->session, uint32_t, expr->type->size);
    if (only_gathers(expr)) {
        for (int i = 0, filled = 0; i < expr->count; filled += expr->operands[i++]->type->size)
            memcpy(words + filled, expr->operands[i]->words, expr->operands[i]->type->size * sizeof *words);
        return words;
    }
    if (expr->operation >= OP_DFDX && expr->operation <= OP_FWIDTH)
        return words;

    if (!p->folder)
        p->folder = ir_builder_create(&p->session->compilation);
    struct glsl_value *operands = GLSL_NEW(p->session, struct glsl_value, expr->count),
                      result = new_value(p, expr->type);
    for (int i = 0; i < expr->count; i++) {
        operands[i] = new_value(p, expr->operands[i]->type);
        glsl_literals(p->folder, expr->operands[i]->words, operands[i]);
    }
    glsl_operate(p->folder, expr->operation, operands, expr->count, result);
    for (int i = 0; i < expr->type->size; i++)
        if (!ir_is_literal(p->folder, result.scalars[i], &words[i]))
            return NULL;
    return words;
}

static const uint32_t *swizzled(struct glsl_parser *p, const struct glsl_expr *expr)
{
    uint32_t *words = GLSL_NEW(p->session, uint32_t, expr->type->size);
    for (int i = 0; i < expr->type->size; i++)
        words[i] = expr->operands[0]->words[expr->components[i]];
    return words;
}

static const uint32_t *constant_words(struct glsl_parser *p, const struct glsl_expr *expr)
{
    struct glsl_expr *const *operands = expr->operands;
    /* As in Mesa, what comes before a comma need only be free of effects. */
    for (int i = expr->kind == EXPR_SEQUENCE && !expr->has_effects; i < expr->count; i++)
        if (operands[i]->kind != EXPR_CONSTANT)
            return NULL;
    switch (expr->kind) {
    case EXPR_INDEX: return operands[0]->words + operands[1]->words[0] * expr->type->size;
    case EXPR_FIELD: return operands[0]->words + expr->offset;
    case EXPR_SWIZZLE: return swizzled(p, expr);
    case EXPR_CONDITIONAL: return operands[operands[0]->words[0] ? 1 : 2]->words;
    case EXPR_SEQUENCE: return operands[1]->words;
    default: return evaluate(p, expr);
    }
}

struct glsl_expr *glsl_fold(struct glsl_parser *p, struct glsl_expr *expr)
{
    const uint32_t *words = constant_words(p, expr);
    if (words) {
        expr->kind = EXPR_CONSTANT;
        expr->words = words;
        expr->count = expr->cost = 0;
    }
    return expr;
}

struct glsl_expr *glsl_operation(struct glsl_parser *p, enum glsl_operation operation,
                                 const struct glsl_type *type, struct glsl_location at,
                                 struct glsl_expr *const *operands, int count)
{
    struct glsl_expr *expr = glsl_new_expr(p, EXPR_OPERATION, type, at, operands, count);
    expr->operation = operation;
    return glsl_fold(p, expr);
}
