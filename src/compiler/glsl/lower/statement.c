/* Lowers statements, and inlines calls. */
#include "compiler/glsl/lower/lower.h"

/* Returns true if control cannot come out of the end. */
static bool lower_list(struct glsl_lowering *l, const struct glsl_statement *statement);

/* `value` has no scalars for a variable that starts undefined. */
static struct glsl_home local_home(struct glsl_lowering *l, const struct glsl_variable *variable,
                                   struct glsl_value value)
{
    const struct glsl_type *type = variable->type;
    bool needs_indexing = variable->indexed && type->has_array && !type->has_sampler;
    if (value.scalars && !variable->written && !needs_indexing)
        return (struct glsl_home){HOME_VALUES, type, .values = value.scalars};
    if (glsl_is_unsized(type))
        type = glsl_array_type(l->session, variable->at, type->element, MAX(variable->elements_used, 1));
    struct glsl_home home = glsl_new_variables(l, type);
    if (value.scalars)
        glsl_store_whole(l, home, value);
    return home;
}

static void lower_declaration(struct glsl_lowering *l, const struct glsl_variable *variable)
{
    struct glsl_linked_unit *unit = l->frame->unit;
    const struct glsl_expr *initializer = variable->initializer;
    bool is_constant = initializer && initializer->kind == EXPR_CONSTANT;
    if (variable->storage != STORAGE_LOCAL) {
        if (initializer && !is_constant) {
            struct glsl_value value = glsl_lower_value(l, initializer);
            glsl_store_whole(l, glsl_global_home(l, unit->globals[variable->id]), value);
        }
    } else if (is_constant && !variable->written) {
        unit->locals[variable->id] =
            (struct glsl_home){HOME_LITERALS, variable->type, .words = initializer->words};
    } else {
        unit->locals[variable->id] =
            local_home(l, variable, initializer ? glsl_lower_value(l, initializer) : (struct glsl_value){0});
    }
}

static bool is_only(const struct glsl_statement *list, enum glsl_statement_kind kind)
{
    return list && !list->next && list->kind == kind;
}

static bool lower_if(struct glsl_lowering *l, const struct glsl_statement *statement)
{
    ir_value condition = glsl_lower_value(l, statement->expr).scalars[0];
    uint32_t known;
    if (ir_is_literal(l->b, condition, &known))
        return lower_list(l, known ? statement->body : statement->otherwise);
    if (is_only(statement->body, STATEMENT_BREAK)) {
        ir_break_if(l->b, l->frame->loop, condition);
        return lower_list(l, statement->otherwise);
    }
    if (is_only(statement->body, STATEMENT_DISCARD) && !statement->otherwise) {
        ir_discard_if(l->b, condition);
        return false;
    }
    ir_begin_if(l->b, condition);
    bool ends = lower_list(l, statement->body);
    if (statement->otherwise)
        ir_begin_else(l->b);
    ends &= lower_list(l, statement->otherwise);
    ir_end(l->b);
    return ends;
}

static void lower_loop(struct glsl_lowering *l, const struct glsl_statement *statement)
{
    struct glsl_frame *frame = l->frame;
    ir_label outer = frame->loop, outer_body = frame->loop_body;
    frame->loop = ir_begin_loop(l->b);
    if (!lower_list(l, statement->test)) {
        if (statement->continues)
            frame->loop_body = ir_begin_block(l->b);
        lower_list(l, statement->body);
        if (statement->continues)
            ir_end(l->b);
        lower_list(l, statement->step);
    }
    ir_end(l->b);
    frame->loop = outer;
    frame->loop_body = outer_body;
}

static void lower_return(struct glsl_lowering *l, const struct glsl_expr *expr)
{
    struct glsl_frame *frame = l->frame;
    struct glsl_value value = expr ? glsl_lower_value(l, expr) : (struct glsl_value){0};
    if (!frame->returns_early) {
        frame->result.values = value.scalars;
        return;
    }
    glsl_store_whole(l, frame->result, value);
    ir_break(l->b, frame->exit);
}

static bool lower_statement(struct glsl_lowering *l, const struct glsl_statement *statement)
{
    switch (statement->kind) {
    case STATEMENT_BLOCK: return lower_list(l, statement->body);
    case STATEMENT_IF: return lower_if(l, statement);
    case STATEMENT_DECLARATION: lower_declaration(l, statement->variable); return false;
    case STATEMENT_LOOP: lower_loop(l, statement); return false;
    case STATEMENT_DISCARD: ir_discard_if(l->b, ir_bool(l->b, true)); return false;
    case STATEMENT_BREAK: ir_break(l->b, l->frame->loop); return true;
    case STATEMENT_CONTINUE: ir_break(l->b, l->frame->loop_body); return true;
    case STATEMENT_RETURN: lower_return(l, statement->expr); return true;
    default:
        if (statement->expr->has_effects && statement != l->fixed_transform)
            glsl_lower_value(l, statement->expr);
        return false;
    }
}

static bool lower_list(struct glsl_lowering *l, const struct glsl_statement *statement)
{
    bool ends = false;
    for (; statement && !ends; statement = statement->next) {
        glsl_enter(l->session, statement->at);
        glsl_spend(l->session, 1);
        ends = lower_statement(l, statement);
        glsl_leave(l->session);
    }
    return ends;
}

struct glsl_value glsl_lower_body(struct glsl_lowering *l, const struct glsl_definition *definition)
{
    const struct glsl_function *function = definition->function;
    struct glsl_frame *caller = l->frame,
                      frame = {.unit = definition->unit, .returns_early = function->returns_early};
    frame.result = (struct glsl_home){.kind = HOME_VALUES, .type = function->type};
    if (frame.returns_early) {
        frame.result = glsl_new_variables(l, function->type);
        frame.exit = ir_begin_block(l->b);
    }
    l->frame = &frame;
    lower_list(l, function->body);
    l->frame = caller;
    if (frame.returns_early)
        ir_end(l->b);
    return glsl_load_whole(l, frame.result);
}

static void copy_out(struct glsl_lowering *l, struct glsl_home parameter, const struct glsl_place *target)
{
    struct glsl_value value = glsl_load_whole(l, parameter), converted = value;
    if (value.type->shape.base != target->type->shape.base) {
        converted = glsl_new_value(l, target->type);
        glsl_operate(l->b, OP_CONSTRUCT, &value, 1, converted);
    }
    glsl_store(l, target, converted);
}

struct argument {
    struct glsl_value value;
    struct glsl_place place;
};

struct glsl_value glsl_lower_call(struct glsl_lowering *l, const struct glsl_expr *call)
{
    const struct glsl_definition *definition = l->frame->unit->definitions[call->function->id];
    if (!definition)
        glsl_fail(l->session, call->at, "'%.64s' is called, but no shader defines it", call->function->name);
    struct glsl_variable *const *parameters = definition->function->parameters.items;
    struct glsl_home *homes = definition->unit->locals;

    /* An argument may call the same function, so the parameters get their homes only afterwards. */
    struct argument *arguments = GLSL_NEW(l->session, struct argument, call->count);
    for (int i = 0; i < call->count; i++) {
        glsl_lower_place(l, call->operands[i], &arguments[i].place);
        if (parameters[i]->passing & PASS_IN)
            arguments[i].value = glsl_load(l, &arguments[i].place);
    }
    for (int i = 0; i < call->count; i++)
        homes[parameters[i]->id] = local_home(l, parameters[i], arguments[i].value);
    struct glsl_value result = glsl_lower_body(l, definition);
    for (int i = 0; i < call->count; i++)
        if (parameters[i]->passing & PASS_OUT)
            copy_out(l, homes[parameters[i]->id], &arguments[i].place);
    return result;
}
