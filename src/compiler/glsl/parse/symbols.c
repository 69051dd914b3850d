/* Scopes. Each name points to its innermost declaration, so looking one up costs nothing. */
#include "compiler/glsl/parse/parser.h"

struct glsl_precisions glsl_open_scope(struct glsl_parser *p)
{
    p->scope_depth++;
    return p->precisions;
}

void glsl_close_scope(struct glsl_parser *p, struct glsl_precisions outer)
{
    for (; p->symbols && p->symbols->depth == p->scope_depth; p->symbols = p->symbols->previous)
        p->symbols->name->symbol = p->symbols->hidden;
    p->scope_depth--;
    p->precisions = outer;
}

static struct glsl_symbol *new_symbol(struct glsl_parser *p, struct glsl_name *name)
{
    struct glsl_symbol *symbol = GLSL_NEW(p->session, struct glsl_symbol, 1);
    symbol->name = name;
    symbol->hidden = name->symbol;
    return name->symbol = symbol;
}

struct glsl_symbol *glsl_declare(struct glsl_parser *p, struct glsl_name *name, struct glsl_location at,
                                 enum glsl_meaning meaning)
{
    if (glsl_starts_with(name->text, "gl_"))
        glsl_fail(p->session, at, "the name '%.64s' is reserved, as are all that start with 'gl_'",
                  name->text);
    bool functions_apart = !glsl_has(p->language, GLSL_AFTER_110);
    struct glsl_symbol *old = name->symbol;
    if (old && old->depth == p->scope_depth) {
        bool fits = meaning == MEANS_FUNCTION
                        ? functions_apart || !old->variable
                        : meaning == MEANS_VARIABLE && functions_apart && !old->variable;
        if (!fits || old->type)
            glsl_fail(p->session, at, "'%.64s' is already declared in this scope", name->text);
        return old;
    }
    struct glsl_symbol *symbol = new_symbol(p, name);
    symbol->depth = p->scope_depth;
    symbol->previous = p->symbols;
    p->symbols = symbol;
    if (old && functions_apart && meaning != MEANS_TYPE)
        symbol->functions = old->functions;
    return symbol;
}

struct glsl_variable *glsl_new_variable(struct glsl_parser *p, struct glsl_variable variable)
{
    struct glsl_variable *made = GLSL_NEW(p->session, struct glsl_variable, 1);
    *made = variable;
    made->id = p->unit->variable_count++;
    if (variable.storage != STORAGE_LOCAL)
        GLSL_APPEND(p->session, p->unit->globals, made);
    return made;
}

static struct glsl_variable *new_builtin(struct glsl_parser *p, const char *name,
                                         const struct glsl_builtin_variable *row)
{
    struct glsl_variable variable = {
        .name = name, .type = row->type, .at = p->token.at, .storage = row->storage, .builtin = row};
    if (row->length) {
        bool shader_sizes = strcmp(name, "gl_TexCoord") == 0;
        variable.type = glsl_array_type(p->session, GLSL_NOWHERE, row->type, shader_sizes ? 0 : row->length);
    }
    if (row->storage == STORAGE_GLOBAL) {
        variable.is_const = true;
        variable.initializer = glsl_scalar(p, GLSL_INT, GLSL_NOWHERE, row->slot);
    }
    return glsl_new_variable(p, variable);
}

struct glsl_variable *glsl_find_variable(struct glsl_parser *p, struct glsl_name *name)
{
    if (name->symbol)
        return name->symbol->variable;
    /* Nothing can hide a built-in variable, so its symbol belongs to no scope, and stays. */
    const struct glsl_builtin_variable *row = glsl_find_builtin_variable(p->language, name->text);
    return row ? (new_symbol(p, name)->variable = new_builtin(p, name->text, row)) : NULL;
}
