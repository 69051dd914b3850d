/* Declarations of variables and structures, with their qualifiers. */
#include "compiler/glsl/parse/parser.h"

/* Qualifiers come in this order, with at most one of each rank. 0 is not a qualifier. */
static int qualifier_rank(int token_kind)
{
    switch (token_kind) {
    case WORD_INVARIANT: return 1;
    case WORD_CENTROID: return 2;
    case WORD_CONST:
    case WORD_ATTRIBUTE:
    case WORD_UNIFORM:
    case WORD_VARYING: return 3;
    case WORD_IN:
    case WORD_OUT:
    case WORD_INOUT: return 4;
    case WORD_LOWP:
    case WORD_MEDIUMP:
    case WORD_HIGHP: return 5;
    default: return 0;
    }
}

struct glsl_qualifiers glsl_parse_qualifiers(struct glsl_parser *p)
{
    struct glsl_qualifiers qualifiers = {.at = p->token.at};
    for (int last = 0, rank; (rank = qualifier_rank(p->token.kind)); last = rank, glsl_advance(p)) {
        int kind = p->token.kind;
        if (rank <= last)
            glsl_fail(p->session, p->token.at, "'%s' cannot follow the qualifier before it",
                      p->token.name->text);
        if (kind == WORD_INVARIANT)
            qualifiers.invariant = true;
        else if (kind == WORD_CENTROID)
            qualifiers.centroid = true;
        else if (kind == WORD_CONST)
            qualifiers.is_const = true;
        else if (kind >= WORD_LOWP)
            qualifiers.precision = PRECISION_LOW + kind - WORD_LOWP;
        else if (kind >= WORD_IN)
            qualifiers.passing = kind == WORD_IN ? PASS_IN : kind == WORD_OUT ? PASS_OUT : PASS_IN | PASS_OUT;
        else
            qualifiers.storage = kind;
    }
    return qualifiers;
}

enum glsl_precision glsl_precision_of(struct glsl_parser *p, const struct glsl_qualifiers *qualifiers,
                                      const struct glsl_type *type)
{
    type = glsl_without_array(type);
    if (qualifiers->precision && !glsl_is_numeric(type) && type->shape.base != GLSL_SAMPLER)
        glsl_fail(p->session, qualifiers->at, "%.64s takes no precision", type->name);
    if (!glsl_has(p->language, GLSL_ES) || !glsl_is_numeric(type))
        return PRECISION_NONE;
    enum glsl_precision precision =
        qualifiers->precision ? qualifiers->precision : p->precisions.of[type->shape.base];
    if (!precision)
        glsl_fail(p->session, qualifiers->at, "%s needs a precision; put 'precision mediump float;' first",
                  type->name);
    return precision;
}

static void parse_default_precision(struct glsl_parser *p)
{
    if (p->token.kind < WORD_LOWP || p->token.kind > WORD_HIGHP)
        glsl_expected(p, "lowp, mediump or highp");
    enum glsl_precision precision = glsl_parse_qualifiers(p).precision;
    const struct glsl_type *type = glsl_token_type(p, &p->token);
    if (type && glsl_is_numeric(type) && type->size == 1)
        p->precisions.of[type->shape.base] = precision;
    else if (!type || type->shape.base != GLSL_SAMPLER)
        glsl_expected(p, "float, int or a sampler type");
    glsl_advance(p);
    glsl_expect(p, ';');
}

typedef LIST(struct glsl_field) field_list;

static void parse_fields(struct glsl_parser *p, field_list *fields)
{
    struct glsl_qualifiers qualifiers = glsl_parse_qualifiers(p);
    if (qualifiers.storage || qualifiers.is_const || qualifiers.centroid || qualifiers.invariant ||
        qualifiers.passing)
        glsl_fail(p->session, qualifiers.at, "a field takes no qualifier but a precision");
    if (p->token.kind == WORD_STRUCT && glsl_has(p->language, GLSL_AFTER_110))
        glsl_fail(p->session, p->token.at, "a structure cannot be defined inside another");
    const struct glsl_type *base = glsl_parse_type(p);
    glsl_precision_of(p, &qualifiers, base);
    do {
        struct glsl_location at = p->token.at;
        const struct glsl_name *name = glsl_expect_name(p);
        struct glsl_field field = {name->text, glsl_parse_array_size(p, base), 0};
        if (!field.type->size)
            glsl_fail(p->session, at, "a field cannot be %s", glsl_type_name(p->session, field.type));
        glsl_spend(p->session, fields->count);
        for (int i = 0; i < fields->count; i++)
            if (fields->items[i].name == field.name)
                glsl_fail(p->session, at, "the structure has two fields named '%.64s'", field.name);
        GLSL_APPEND(p->session, *fields, field);
    } while (glsl_accept(p, ','));
    glsl_expect(p, ';');
}

static const struct glsl_type *parse_struct(struct glsl_parser *p)
{
    struct glsl_location at = p->token.at;
    struct glsl_name *name = p->token.kind == '{' ? NULL : glsl_expect_name(p);
    field_list fields = {0};
    glsl_enter(p->session, at);
    glsl_expect(p, '{');
    do
        parse_fields(p, &fields);
    while (!glsl_accept(p, '}'));
    glsl_leave(p->session);
    const struct glsl_type *type =
        glsl_struct_type(p->session, at, name ? name->text : "struct", fields.items, fields.count);
    if (name)
        glsl_declare(p, name, at, MEANS_TYPE)->type = type;
    return type;
}

const struct glsl_type *glsl_parse_type(struct glsl_parser *p)
{
    const struct glsl_type *type = glsl_token_type(p, &p->token);
    if (!type && p->token.kind != WORD_STRUCT)
        glsl_expected(p, "a type");
    glsl_advance(p);
    if (!type)
        type = parse_struct(p);
    if (p->token.kind == '[' && !glsl_has(p->language, GLSL_AFTER_110))
        glsl_fail(p->session, p->token.at, "before GLSL 1.20, an array's size goes after its name");
    return glsl_parse_array_size(p, type);
}

/* "float[2] a" is a declaration and "float[2](a, b)" is not, but as a statement the second would be of no
 * use. */
bool glsl_starts_declaration(struct glsl_parser *p)
{
    if (p->token.kind > WORD_TYPE && p->token.kind <= WORD_HIGHP)
        return true;
    return glsl_token_type(p, &p->token) && glsl_peek(p)->kind != '(';
}

static bool can_be_invariant(const struct glsl_parser *p, const struct glsl_variable *variable)
{
    if (variable->storage == STORAGE_INPUT)
        return glsl_has(p->language, GLSL_FRAGMENT) && variable->builtin->slot != VARYING_FACING;
    return variable->storage == STORAGE_VARYING || variable->storage == STORAGE_OUTPUT;
}

/* "invariant a, b;" */
static void parse_invariant_names(struct glsl_parser *p)
{
    do {
        struct glsl_location at = p->token.at;
        struct glsl_name *name = glsl_expect_name(p);
        struct glsl_variable *variable = glsl_find_variable(p, name);
        if (p->scope_depth)
            glsl_fail(p->session, at, "'invariant' is allowed only outside functions");
        if (!variable || !can_be_invariant(p, variable))
            glsl_fail(p->session, at, "'%.64s' is not a varying or an output, so it cannot be invariant",
                      name->text);
        if (variable->uses)
            glsl_fail(p->session, at, "'%.64s' cannot be made invariant once it has been used", name->text);
        variable->invariant = true;
    } while (glsl_accept(p, ','));
    glsl_expect(p, ';');
}

static enum glsl_storage storage_of(struct glsl_parser *p, const struct glsl_qualifiers *qualifiers)
{
    const char *fault = NULL;
    if (qualifiers->passing)
        fault = "'in', 'out' and 'inout' are only for parameters before GLSL 1.30";
    else if (qualifiers->storage && p->scope_depth)
        fault = "attributes, uniforms and varyings must be declared outside functions";
    else if ((qualifiers->centroid || qualifiers->invariant) && qualifiers->storage != WORD_VARYING)
        fault = "only a varying can be declared 'centroid' or 'invariant'";
    else if (qualifiers->storage == WORD_ATTRIBUTE && !glsl_has(p->language, GLSL_VERTEX))
        fault = "only a vertex shader has attributes";
    if (fault)
        glsl_fail(p->session, qualifiers->at, "%s", fault);
    switch (qualifiers->storage) {
    case WORD_ATTRIBUTE: return STORAGE_ATTRIBUTE;
    case WORD_UNIFORM: return STORAGE_UNIFORM;
    case WORD_VARYING: return STORAGE_VARYING;
    default: return p->scope_depth ? STORAGE_LOCAL : STORAGE_GLOBAL;
    }
}

/* NULL if there is none. */
static const char *type_fault(const struct glsl_variable *variable)
{
    const struct glsl_type *type = variable->type;
    if (type == &glsl_void_type)
        return "a variable cannot be void";
    if (type->has_sampler && variable->storage != STORAGE_UNIFORM)
        return "a sampler must be a uniform or a parameter";
    if (variable->storage == STORAGE_ATTRIBUTE && type->shape.base != GLSL_FLOAT)
        return "an attribute must be a float, a vec or a matrix";
    if (variable->storage == STORAGE_VARYING && glsl_without_array(type)->shape.base != GLSL_FLOAT)
        return "a varying must be a float, a vec, a matrix or an array of them";
    return NULL;
}

static const char *initializer_fault(const struct glsl_parser *p, const struct glsl_variable *variable)
{
    bool is_constant = variable->initializer->kind == EXPR_CONSTANT,
         is_uniform = variable->storage == STORAGE_UNIFORM;
    if (variable->storage == STORAGE_ATTRIBUTE || variable->storage == STORAGE_VARYING ||
        variable->type->has_sampler)
        return "attributes, varyings and samplers take no initializer";
    if ((is_uniform || glsl_is_array(variable->type)) && !glsl_has(p->language, GLSL_120))
        return "initializing a uniform or an array needs GLSL 1.20";
    if (!is_constant && (variable->is_const || is_uniform))
        return "the initializer of a const or a uniform must be a constant expression";
    if (!is_constant && variable->storage == STORAGE_GLOBAL && glsl_has(p->language, GLSL_ES))
        return "in GLSL ES, the initializer of a global variable must be a constant expression";
    return NULL;
}

static void parse_initializer(struct glsl_parser *p, struct glsl_variable *variable)
{
    struct glsl_expr *value = glsl_parse_assignment(p);
    if (glsl_is_unsized(variable->type) && value->type->element == variable->type->element)
        variable->type = value->type;
    variable->initializer = glsl_convert(p, value, variable->type, "the initializer");
    const char *fault = initializer_fault(p, variable);
    if (fault)
        glsl_fail(p->session, value->at, "%s", fault);
}

/* An array without a size may be declared again with one. A built-in varying may be declared again as it is,
 * to be made invariant or centroid. Returns NULL if this declaration is neither. */
static struct glsl_variable *redeclare(struct glsl_parser *p, struct glsl_name *name,
                                       const struct glsl_variable *again)
{
    struct glsl_variable *old = glsl_find_variable(p, name);
    if (!old || name->symbol->depth != p->scope_depth)
        return NULL;
    bool is_varying = old->builtin && can_be_invariant(p, old);
    if ((is_varying ? STORAGE_VARYING : old->storage) != again->storage)
        return NULL;
    if (glsl_is_unsized(old->type) && again->type->element == old->type->element) {
        if (again->type->length && again->type->length < old->elements_used)
            glsl_fail(p->session, again->at, "'%.64s' has had the index %d, so it must be larger", old->name,
                      old->elements_used - 1);
        if (old->builtin && again->type->length > old->builtin->length)
            glsl_fail(p->session, again->at, "'%s' can have at most %d elements", old->name,
                      old->builtin->length);
    } else if (!is_varying || again->type != old->type || (!again->invariant && !again->centroid)) {
        return NULL;
    }
    old->type = again->type;
    old->is_const = again->is_const;
    old->centroid |= again->centroid;
    old->invariant |= again->invariant;
    return old;
}

/* A second declaration's initializer is an assignment to the variable that the first one made. */
static struct glsl_statement *initialize_again(struct glsl_parser *p, struct glsl_variable *variable,
                                               const struct glsl_expr *value)
{
    if (variable->is_const || variable->storage == STORAGE_UNIFORM) {
        variable->initializer = value;
        return NULL;
    }
    struct glsl_statement *statement = glsl_new_statement(p, STATEMENT_EXPRESSION, value->at);
    struct glsl_expr *pair[2] = {glsl_use_variable(p, variable, value->at), (struct glsl_expr *)value};
    variable->written = true;
    statement->expr = glsl_new_expr(p, EXPR_ASSIGN, variable->type, value->at, pair, 2);
    return statement;
}

/* From after the name, which comes into scope after its initializer. */
static struct glsl_statement *parse_variable(struct glsl_parser *p, const struct glsl_qualifiers *qualifiers,
                                             const struct glsl_type *type, const struct glsl_token *name)
{
    struct glsl_variable variable = {
        .name = name->name->text,
        .at = name->at,
        .storage = storage_of(p, qualifiers),
        .precision = glsl_precision_of(p, qualifiers, type),
        .is_const = qualifiers->is_const,
        .centroid = qualifiers->centroid,
        .invariant = qualifiers->invariant,
    };
    variable.type = glsl_parse_array_size(p, type);
    const char *fault = type_fault(&variable);
    if (fault)
        glsl_fail(p->session, variable.at, "%s", fault);
    if (glsl_accept(p, '='))
        parse_initializer(p, &variable);
    else if (variable.is_const)
        glsl_fail(p->session, variable.at, "a const needs an initializer");

    struct glsl_variable *old = redeclare(p, name->name, &variable);
    if (old)
        return variable.initializer ? initialize_again(p, old, variable.initializer) : NULL;
    struct glsl_symbol *symbol = glsl_declare(p, name->name, name->at, MEANS_VARIABLE);
    struct glsl_statement *statement = glsl_new_statement(p, STATEMENT_DECLARATION, name->at);
    statement->variable = symbol->variable = glsl_new_variable(p, variable);
    return statement;
}

static struct glsl_token expect_name_token(struct glsl_parser *p)
{
    struct glsl_token token = p->token;
    glsl_expect_name(p);
    return token;
}

struct glsl_statement *glsl_parse_condition_variable(struct glsl_parser *p)
{
    struct glsl_qualifiers qualifiers = glsl_parse_qualifiers(p);
    const struct glsl_type *type = glsl_parse_type(p);
    struct glsl_token name = expect_name_token(p);
    if (type != GLSL_SCALAR(GLSL_BOOL))
        glsl_fail(p->session, name.at, "a condition must be bool, not %s", glsl_type_name(p->session, type));
    if (p->token.kind != '=')
        glsl_expected(p, "'='");
    return parse_variable(p, &qualifiers, type, &name);
}

struct glsl_statement *glsl_parse_declaration(struct glsl_parser *p)
{
    if (glsl_accept(p, WORD_PRECISION)) {
        parse_default_precision(p);
        return NULL;
    }
    if (p->token.kind == WORD_INVARIANT && glsl_peek(p)->kind == TOKEN_NAME) {
        glsl_advance(p);
        parse_invariant_names(p);
        return NULL;
    }
    struct glsl_qualifiers qualifiers = glsl_parse_qualifiers(p);
    const struct glsl_type *type = glsl_parse_type(p);
    if (glsl_accept(p, ';')) {
        if (qualifiers.precision)
            glsl_precision_of(p, &qualifiers, type);
        return NULL;
    }
    struct glsl_token name = expect_name_token(p);
    if (p->token.kind == '(') {
        glsl_parse_function(p, &qualifiers, type, &name);
        return NULL;
    }
    struct glsl_statement *first = NULL, **tail = &first;
    for (;; name = expect_name_token(p)) {
        tail = glsl_append_statements(tail, parse_variable(p, &qualifiers, type, &name));
        if (!glsl_accept(p, ','))
            break;
    }
    glsl_expect(p, ';');
    return first;
}
