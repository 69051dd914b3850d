/* Lowers one stage: its global variables, their initializers, main, and the outputs. */
#include "compiler/glsl/lower/lower.h"

static struct glsl_home writable_home(struct glsl_lowering *l, const struct glsl_variable *variable)
{
    const struct glsl_expr *initializer = variable->initializer;
    if (initializer && initializer->kind == EXPR_CONSTANT && !variable->written)
        return (struct glsl_home){HOME_LITERALS, variable->type, .words = initializer->words};
    struct glsl_home home = glsl_new_variables(l, variable->type);
    if (variable->storage == STORAGE_OUTPUT)
        home.stored = GLSL_NEW(l->session, bool, variable->type->size);
    return home;
}

static void settle(struct glsl_lowering *l, struct glsl_global *global, struct glsl_home home)
{
    global->home = GLSL_NEW(l->session, struct glsl_home, 1);
    *global->home = home;
}

struct glsl_home glsl_global_home(struct glsl_lowering *l, struct glsl_global *global)
{
    const struct glsl_variable *variable = &global->variable;
    if (global->home)
        return *global->home;
    switch (variable->storage) {
    case STORAGE_UNIFORM: return (struct glsl_home){HOME_UNIFORM, variable->type, .global = global};
    case STORAGE_STATE: return (struct glsl_home){HOME_STATE, variable->type, .global = global};
    case STORAGE_GLOBAL:
    case STORAGE_OUTPUT: break;
    default:
        if (variable->storage != STORAGE_VARYING || l->stage == PROGRAM_FRAGMENT)
            return (struct glsl_home){HOME_INPUT, variable->type, .global = global};
    }
    settle(l, global, writable_home(l, variable));
    return *global->home;
}

/* Stores constant initializers, and copies arrays of inputs to where they can be indexed. */
static void prepare_global(struct glsl_lowering *l, struct glsl_global *global)
{
    const struct glsl_variable *variable = &global->variable;
    const struct glsl_expr *initializer = variable->initializer;
    struct glsl_home home = glsl_global_home(l, global);
    if (home.kind == HOME_VARIABLES && initializer && initializer->kind == EXPR_CONSTANT) {
        glsl_store_whole(l, home, glsl_lower_value(l, initializer));
    } else if (home.kind == HOME_INPUT && variable->indexed && glsl_is_array(variable->type)) {
        settle(l, global, glsl_new_variables(l, variable->type));
        glsl_store_whole(l, *global->home, glsl_load_whole(l, home));
    }
}

static bool names(const struct glsl_expr *expr, const char *name)
{
    return expr->kind == EXPR_VARIABLE && strcmp(expr->variable->name, name) == 0;
}

static bool is_fixed_transform(const struct glsl_expr *expr)
{
    if (expr->kind != EXPR_ASSIGN || expr->operation != OP_NONE || !names(expr->operands[0], "gl_Position"))
        return false;
    const struct glsl_expr *value = expr->operands[1];
    return value->kind == EXPR_OPERATION && value->operation == OP_MATRIX_PRODUCT &&
           names(value->operands[0], "gl_ModelViewProjectionMatrix") &&
           names(value->operands[1], "gl_Vertex");
}

/* Finds "gl_Position = ftransform();", if it always runs and nothing else touches the position. The back end
 * can then cull before it runs the shader. */
static const struct glsl_statement *find_fixed_transform(struct glsl_linker *linker)
{
    const struct glsl_function *entry = linker->stages[PROGRAM_VERTEX].main->function;
    const struct glsl_global *position = glsl_find_global(linker, PROGRAM_VERTEX, "gl_Position");
    if (!position || position->variable.uses != 1 || entry->returns_early ||
        glsl_find_global(linker, PROGRAM_VERTEX, "gl_ClipVertex"))
        return NULL;
    for (const struct glsl_statement *statement = entry->body; statement; statement = statement->next)
        if (statement->kind == STATEMENT_EXPRESSION && is_fixed_transform(statement->expr))
            return statement;
    return NULL;
}

void glsl_lower_stage(struct glsl_linker *linker, enum program_stage stage)
{
    struct glsl_session *session = linker->session;
    const struct glsl_linked_stage *linked = &linker->stages[stage];
    struct glsl_lowering *l = GLSL_NEW(session, struct glsl_lowering, 1);
    l->session = session;
    l->linker = linker;
    l->b = ir_builder_create(&session->compilation);
    l->stage = l->declared.stage = stage;
    l->result = &linker->program->stages[stage];
    if (stage == PROGRAM_VERTEX && (l->fixed_transform = find_fixed_transform(linker))) {
        l->declared.position_invariant = true;
        glsl_find_global(linker, stage, "gl_ModelViewProjectionMatrix")->active = true;
    }

    for (int i = 0; i < linked->globals.count; i++)
        if (linked->globals.items[i]->live)
            prepare_global(l, linked->globals.items[i]);
    for (int i = 0; i < linked->units.count; i++)
        linked->units.items[i]->locals =
            GLSL_NEW(session, struct glsl_home, linked->units.items[i]->unit->variable_count);
    for (int i = 0; i < linked->units.count; i++)
        glsl_lower_body(l, linked->units.items[i]->definitions[0]);
    glsl_lower_body(l, linked->main);
    glsl_write_outputs(l);
    glsl_finish_constants(l);

    struct program_usage *usage = &l->declared.usage;
    usage->instructions = usage->alu_instructions + usage->texture_instructions;
    l->result->program = ir_compile(l->b, &l->declared);
    if (stage == PROGRAM_FRAGMENT)
        linker->program->writes_frag_data = l->result->program->outputs >> RESULT_DATA0;
}
