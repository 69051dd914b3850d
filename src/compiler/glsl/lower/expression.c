/* Lowers expressions. Operands are evaluated from left to right. */
#include "compiler/glsl/lower/lower.h"

/* Both sides of `?:`, `&&` and `||` are computed if they cost no more than this together. */
enum { CHEAPER_THAN_A_BRANCH = 8 };

static struct glsl_home home_of(struct glsl_lowering *l, const struct glsl_variable *variable)
{
    const struct glsl_linked_unit *unit = l->frame->unit;
    return variable->storage == STORAGE_LOCAL ? unit->locals[variable->id]
                                              : glsl_global_home(l, unit->globals[variable->id]);
}

static void narrow(struct glsl_lowering *l, const struct glsl_expr *expr, struct glsl_place *place)
{
    glsl_enter(l->session, expr->at);
    glsl_lower_place(l, expr->operands[0], place);
    if (expr->kind == EXPR_INDEX) {
        glsl_index_place(l, place, glsl_lower_value(l, expr->operands[1]).scalars[0]);
    } else if (expr->kind == EXPR_SWIZZLE) {
        glsl_swizzle_place(place, expr->type, expr->components);
    } else {
        place->offset += expr->offset;
        place->type = expr->type;
    }
    glsl_leave(l->session);
}

void glsl_lower_place(struct glsl_lowering *l, const struct glsl_expr *expr, struct glsl_place *place)
{
    struct glsl_home home;
    glsl_spend(l->session, 1);
    switch (expr->kind) {
    case EXPR_INDEX:
    case EXPR_FIELD:
    case EXPR_SWIZZLE: narrow(l, expr, place); return;
    case EXPR_VARIABLE: home = home_of(l, expr->variable); break;
    case EXPR_CONSTANT: home = (struct glsl_home){HOME_LITERALS, expr->type, .words = expr->words}; break;
    default: home = (struct glsl_home){HOME_VALUES, expr->type, .values = glsl_lower_value(l, expr).scalars};
    }
    *place = (struct glsl_place){.home = home, .type = home.type};
}

NEVER_INLINE struct glsl_value read_place(struct glsl_lowering *l, const struct glsl_expr *expr)
{
    struct glsl_place place;
    glsl_lower_place(l, expr, &place);
    return glsl_load(l, &place);
}

static struct glsl_value operate(struct glsl_lowering *l, const struct glsl_expr *expr,
                                 const struct glsl_value *operands)
{
    struct glsl_value result = glsl_new_value(l, expr->type);
    glsl_operate(l->b, expr->operation, operands, expr->count, result);
    if (expr->operation != OP_CONSTRUCT)
        l->declared.usage.alu_instructions += DIVIDE_UP(MAX(operands[0].type->size, expr->type->size), 4);
    return result;
}

static struct glsl_value lower_operation(struct glsl_lowering *l, const struct glsl_expr *expr)
{
    struct glsl_value *operands = GLSL_NEW(l->session, struct glsl_value, expr->count);
    for (int i = 0; i < expr->count; i++)
        operands[i] = glsl_lower_value(l, expr->operands[i]);
    return expr->kind == EXPR_TEXTURE ? glsl_lower_texture(l, expr->operation, operands, expr->count)
                                      : operate(l, expr, operands);
}

NEVER_INLINE struct glsl_value lower_assignment(struct glsl_lowering *l, const struct glsl_expr *expr)
{
    struct glsl_place target;
    glsl_lower_place(l, expr->operands[0], &target);
    struct glsl_value value = glsl_lower_value(l, expr->operands[1]);
    if (expr->operation == OP_NONE) {
        glsl_store(l, &target, value);
        return value;
    }
    struct glsl_value old = glsl_load(l, &target);
    value = operate(l, expr, (struct glsl_value[]){old, value});
    glsl_store(l, &target, value);
    return expr->postfix ? old : value;
}

static ir_value choose(struct glsl_lowering *l, enum glsl_base base, ir_value condition, ir_value yes,
                       ir_value no)
{
    uint32_t bits;
    if (base == GLSL_BOOL && ir_is_literal(l->b, no, &bits) && !bits)
        return ir_binary(l->b, IR_AND, condition, yes);
    if (base == GLSL_BOOL && ir_is_literal(l->b, yes, &bits) && bits)
        return ir_binary(l->b, IR_OR, condition, no);
    return ir_select(l->b, condition, yes, no);
}

NEVER_INLINE struct glsl_value lower_conditional(struct glsl_lowering *l, const struct glsl_expr *expr)
{
    const struct glsl_expr *yes = expr->operands[1], *no = expr->operands[2];
    ir_value condition = glsl_lower_value(l, expr->operands[0]).scalars[0];
    uint32_t known;
    if (ir_is_literal(l->b, condition, &known))
        return glsl_lower_value(l, known ? yes : no);

    if (!yes->has_effects && !no->has_effects && yes->cost + no->cost <= CHEAPER_THAN_A_BRANCH) {
        struct glsl_value first = glsl_lower_value(l, yes), second = glsl_lower_value(l, no);
        struct glsl_value result = glsl_new_value(l, expr->type);
        for (int i = 0; i < expr->type->size; i++)
            result.scalars[i] =
                choose(l, glsl_base_at(expr->type, i), condition, first.scalars[i], second.scalars[i]);
        return result;
    }
    struct glsl_home result = glsl_new_variables(l, expr->type);
    ir_begin_if(l->b, condition);
    glsl_store_whole(l, result, glsl_lower_value(l, yes));
    ir_begin_else(l->b);
    glsl_store_whole(l, result, glsl_lower_value(l, no));
    ir_end(l->b);
    return glsl_load_whole(l, result);
}

static struct glsl_value lower_sequence(struct glsl_lowering *l, const struct glsl_expr *expr)
{
    if (expr->operands[0]->has_effects)
        glsl_lower_value(l, expr->operands[0]);
    return glsl_lower_value(l, expr->operands[1]);
}

struct glsl_value glsl_lower_value(struct glsl_lowering *l, const struct glsl_expr *expr)
{
    struct glsl_value value;
    glsl_enter(l->session, expr->at);
    glsl_spend(l->session, 1);
    switch (expr->kind) {
    case EXPR_OPERATION:
    case EXPR_TEXTURE: value = lower_operation(l, expr); break;
    case EXPR_ASSIGN: value = lower_assignment(l, expr); break;
    case EXPR_CONDITIONAL: value = lower_conditional(l, expr); break;
    case EXPR_SEQUENCE: value = lower_sequence(l, expr); break;
    case EXPR_CALL: value = glsl_lower_call(l, expr); break;
    default: value = read_place(l, expr);
    }
    glsl_leave(l->session);
    return value;
}
