/* Checks the uses of variables and of their parts: elements, fields and components. */
#include "compiler/glsl/parse/parser.h"

struct glsl_expr *glsl_use_variable(struct glsl_parser *p, struct glsl_variable *variable,
                                    struct glsl_location at)
{
    variable->uses++;
    if (variable->is_const && variable->initializer)
        return glsl_constant(p, variable->type, at, variable->initializer->words);
    if (variable->storage != STORAGE_LOCAL && variable->last_user != p->function) {
        variable->last_user = p->function;
        GLSL_APPEND(p->session, p->function->globals, variable);
    }
    struct glsl_expr *expr = glsl_new_expr(p, EXPR_VARIABLE, variable->type, at, NULL, 0);
    expr->variable = variable;
    return expr;
}

struct glsl_expr *glsl_check_variable(struct glsl_parser *p, struct glsl_name *name, struct glsl_location at)
{
    struct glsl_variable *variable = glsl_find_variable(p, name);
    if (!variable)
        glsl_fail(p->session, at, name->symbol ? "'%.64s' is not a variable" : "'%.64s' is not declared",
                  name->text);
    /* An array that is not indexed at once may be used whole. */
    if (p->token.kind != '[' && glsl_is_array(variable->type))
        variable->elements_used = MAX(variable->elements_used, variable->type->length);
    return glsl_use_variable(p, variable, at);
}

static bool is_part(const struct glsl_expr *expr)
{
    return expr->kind == EXPR_INDEX || expr->kind == EXPR_FIELD || expr->kind == EXPR_SWIZZLE;
}

static void check_constant_index(struct glsl_parser *p, const struct glsl_expr *base, int index,
                                 struct glsl_location at)
{
    struct glsl_variable *variable = base->kind == EXPR_VARIABLE ? base->variable : NULL;
    int limit = glsl_element_count(base->type);
    if (!limit && variable)
        limit =
            variable->builtin ? variable->builtin->length : GLSL_MAX_TYPE_SIZE / base->type->element->size;
    if (index < 0 || index >= limit)
        glsl_fail(p->session, at, "the index %d is out of range for %s", index, glsl_type_of(p, base));
    if (variable)
        variable->elements_used = MAX(variable->elements_used, index + 1);
}

static void check_computed_index(struct glsl_parser *p, const struct glsl_expr *base, struct glsl_location at)
{
    if (glsl_is_unsized(base->type))
        glsl_fail(p->session, at, "an array needs a size before it can have an index that is not constant");
    if (base->kind == EXPR_VARIABLE)
        base->variable->elements_used = base->type->length;
    for (; is_part(base); base = base->operands[0])
        glsl_spend(p->session, 1);
    if (base->kind == EXPR_VARIABLE)
        base->variable->indexed = true;
}

struct glsl_expr *glsl_check_index(struct glsl_parser *p, struct glsl_expr *base, struct glsl_expr *index,
                                   struct glsl_location at)
{
    const struct glsl_type *type = base->type;
    if (!glsl_is_array(type) && !glsl_is_matrix(type) && !glsl_is_vector(type))
        glsl_fail(p->session, at, "%s cannot be indexed", glsl_type_of(p, base));
    index = glsl_convert(p, index, GLSL_SCALAR(GLSL_INT), "an index");
    if (index->kind == EXPR_CONSTANT)
        check_constant_index(p, base, (int32_t)index->words[0], index->at);
    else
        check_computed_index(p, base, index->at);
    return glsl_fold(
        p, glsl_new_expr(p, EXPR_INDEX, glsl_element_type(type), at, (struct glsl_expr *[]){base, index}, 2));
}

static struct glsl_expr *check_field(struct glsl_parser *p, struct glsl_expr *base, const char *name,
                                     struct glsl_location at)
{
    const struct glsl_field *field = base->type->fields, *end = field + base->type->length;
    while (field < end && strcmp(field->name, name) != 0)
        field++;
    if (field == end)
        glsl_fail(p->session, at, "%.64s has no field '%.64s'", base->type->name, name);
    glsl_spend(p->session, (int)(field - base->type->fields));
    struct glsl_expr *expr = glsl_new_expr(p, EXPR_FIELD, field->type, at, &base, 1);
    expr->offset = field->offset;
    return glsl_fold(p, expr);
}

static struct glsl_expr *check_swizzle(struct glsl_parser *p, struct glsl_expr *base, const char *name,
                                       struct glsl_location at)
{
    const char *letters = strchr("xyzw", *name) ? "xyzw" : strchr("rgba", *name) ? "rgba" : "stpq";
    uint8_t components[4] = {0};
    int count = 0;
    for (; name[count]; count++) {
        const char *letter = memchr(letters, name[count], base->type->size);
        if (!letter || count == 4)
            glsl_fail(p->session, at, "'%.64s' does not name components of %s", name, base->type->name);
        components[count] = letter - letters;
    }
    struct glsl_expr *expr =
        glsl_new_expr(p, EXPR_SWIZZLE, GLSL_VECTOR(base->type->shape.base, count), at, &base, 1);
    memcpy(expr->components, components, sizeof components);
    return glsl_fold(p, expr);
}

struct glsl_expr *glsl_check_member(struct glsl_parser *p, struct glsl_expr *base, const char *name,
                                    struct glsl_location at)
{
    if (base->type->shape.base == GLSL_STRUCT)
        return check_field(p, base, name, at);
    if (!glsl_is_vector(base->type))
        glsl_fail(p->session, at, "%s has no fields or components, such as '%.64s'", glsl_type_of(p, base),
                  name);
    return check_swizzle(p, base, name, at);
}

struct glsl_expr *glsl_check_length(struct glsl_parser *p, const struct glsl_expr *base,
                                    struct glsl_location at)
{
    if (!glsl_has(p->language, GLSL_120))
        glsl_fail(p->session, at, "length() needs GLSL 1.20");
    if (!glsl_is_array(base->type) || glsl_is_unsized(base->type))
        glsl_fail(p->session, at, "length() needs an array with a size, not %s", glsl_type_of(p, base));
    return glsl_scalar(p, GLSL_INT, at, base->type->length);
}

void glsl_check_value(struct glsl_parser *p, const struct glsl_expr *expr)
{
    if (expr->type == &glsl_void_type)
        glsl_fail(p->session, expr->at, "this is void, and has no value");
    if (glsl_is_unsized(expr->type))
        glsl_fail(p->session, expr->at, "an array needs a size before it can be used whole");
}

/* NULL if it can be written. */
static const char *read_only_kind(const struct glsl_parser *p, const struct glsl_variable *variable)
{
    switch (variable->storage) {
    case STORAGE_UNIFORM:
    case STORAGE_STATE: return "a uniform";
    case STORAGE_ATTRIBUTE: return "an attribute";
    case STORAGE_INPUT: return "an input";
    case STORAGE_VARYING: return glsl_has(p->language, GLSL_FRAGMENT) ? "an input" : NULL;
    default: return variable->is_const ? "const" : NULL;
    }
}

void glsl_check_target(struct glsl_parser *p, const struct glsl_expr *expr)
{
    struct glsl_location at = expr->at;
    glsl_check_value(p, expr);
    if (expr->type->has_sampler)
        glsl_fail(p->session, at, "a sampler cannot be written");
    for (; is_part(expr); expr = expr->operands[0]) {
        unsigned seen = 0;
        for (int i = 0; expr->kind == EXPR_SWIZZLE && i < expr->type->size; i++) {
            if (seen & 1U << expr->components[i])
                glsl_fail(p->session, expr->at, "a swizzle that repeats a component cannot be written");
            seen |= 1U << expr->components[i];
        }
    }
    if (expr->kind != EXPR_VARIABLE)
        glsl_fail(p->session, at,
                  expr->kind == EXPR_CONSTANT ? "a constant cannot be written"
                                              : "only a variable, or a part of one, can be written");
    const char *kind = read_only_kind(p, expr->variable);
    if (kind)
        glsl_fail(p->session, at, "'%.64s' is %s, and cannot be written", expr->variable->name, kind);
    expr->variable->written = true;
}
