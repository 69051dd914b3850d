/* Checks constructors, and finds the overload that a call means. */
#include "compiler/glsl/parse/parser.h"

/* What a built-in function is taken to cost, beside an operator's 1. */
enum { BUILTIN_COST = 4 };

static void check_components(struct glsl_parser *p, const struct glsl_type *type, struct glsl_location at,
                             glsl_expr_list arguments)
{
    int components = 0;
    for (int i = 0; i < arguments.count; i++) {
        const struct glsl_expr *argument = arguments.items[i];
        if (!glsl_is_basic(argument->type))
            glsl_fail(p->session, argument->at, "%s cannot be made from %s", type->name,
                      glsl_type_of(p, argument));
        if (components >= type->size)
            glsl_fail(p->session, argument->at, "%s has all its components before this argument", type->name);
        if (glsl_is_matrix(type) && glsl_is_matrix(argument->type)) {
            if (!glsl_has(p->language, GLSL_AFTER_110))
                glsl_fail(p->session, argument->at, "making a matrix from a matrix needs GLSL 1.20");
            if (arguments.count > 1)
                glsl_fail(p->session, argument->at,
                          "a matrix that is made from a matrix takes no other argument");
            return;
        }
        components += argument->type->size;
    }
    if (components != 1 && components < type->size)
        glsl_fail(p->session, at, "%s needs %d components, not %d", type->name, type->size, components);
}

static void check_members(struct glsl_parser *p, const struct glsl_type *type, struct glsl_location at,
                          glsl_expr_list arguments)
{
    if (arguments.count != type->length)
        glsl_fail(p->session, at, "%.64s needs %d arguments, not %d", glsl_type_name(p->session, type),
                  type->length, arguments.count);
    for (int i = 0; i < arguments.count; i++)
        arguments.items[i] =
            glsl_convert(p, arguments.items[i], glsl_is_array(type) ? type->element : type->fields[i].type,
                         "this argument");
}

struct glsl_expr *glsl_check_constructor(struct glsl_parser *p, const struct glsl_type *type,
                                         struct glsl_location at, glsl_expr_list arguments)
{
    if (type == &glsl_void_type || type->has_sampler)
        glsl_fail(p->session, at, "%.64s has no constructor", glsl_type_name(p->session, type));
    if (!arguments.count)
        glsl_fail(p->session, at, "a constructor needs arguments");
    if (glsl_is_array(type) && !glsl_has(p->language, GLSL_120))
        glsl_fail(p->session, at, "constructing an array needs GLSL 1.20");
    if (glsl_is_unsized(type))
        type = glsl_array_type(p->session, at, type->element, arguments.count);
    if (glsl_is_basic(type))
        check_components(p, type, at, arguments);
    else
        check_members(p, type, at, arguments);
    return glsl_operation(p, OP_CONSTRUCT, type, at, arguments.items, arguments.count);
}

static struct glsl_expr *builtin_variable(struct glsl_parser *p, const char *name, struct glsl_location at)
{
    return glsl_check_variable(p, glsl_intern(p->session, &p->pp.names, name, strlen(name)), at);
}

static struct glsl_expr *fixed_transform(struct glsl_parser *p, struct glsl_location at)
{
    struct glsl_expr *matrix = builtin_variable(p, "gl_ModelViewProjectionMatrix", at);
    struct glsl_expr *vertex = builtin_variable(p, "gl_Vertex", at);
    return glsl_operation(p, OP_MATRIX_PRODUCT, vertex->type, at, (struct glsl_expr *[]){matrix, vertex}, 2);
}

/* GLSL 1.30 adds abs, sign, min, max and clamp of ints, but older shaders use them, since Mesa has allowed
 * it. */
static bool is_on_integers(const struct glsl_parser *p, const struct glsl_builtin *builtin,
                           glsl_expr_list arguments)
{
    enum glsl_operation operation = builtin->operation;
    bool has_overload =
        operation == OP_ABS || operation == OP_SIGN || (operation >= OP_MIN && operation <= OP_CLAMP);
    for (int i = 0; i < arguments.count; i++)
        has_overload &= glsl_as_integer(arguments.items[i])->type->shape.base == GLSL_INT;
    return has_overload && glsl_has(p->language, GLSL_DESKTOP);
}

/* In GLSL 1.20 such a call is valid and gives floats, so it still does, except where only an int will do. */
static struct glsl_expr *call_on_integers(struct glsl_parser *p, enum glsl_operation operation,
                                          const struct glsl_type *floats, struct glsl_location at,
                                          glsl_expr_list arguments)
{
    for (int i = 0; i < arguments.count; i++)
        arguments.items[i] = glsl_as_integer(arguments.items[i]);
    struct glsl_expr *expr =
        glsl_operation(p, operation, glsl_with_base(floats, GLSL_INT), at, arguments.items, arguments.count);
    if (glsl_has(p->language, GLSL_120)) {
        expr = glsl_convert(p, expr, floats, "the result");
        expr->was_integer = true;
    }
    return expr;
}

/* NULL if no overload fits. */
static struct glsl_expr *call_builtin(struct glsl_parser *p, const struct glsl_builtin *builtin,
                                      struct glsl_location at, glsl_expr_list arguments)
{
    const struct glsl_type *types[GLSL_MAX_BUILTIN_ARGUMENTS];
    if (arguments.count > GLSL_MAX_BUILTIN_ARGUMENTS)
        return NULL;
    for (int i = 0; i < arguments.count; i++)
        types[i] = arguments.items[i]->type;
    bool on_integers = is_on_integers(p, builtin, arguments);
    const struct glsl_type *type = glsl_match_builtin(p->language, builtin, types, arguments.count,
                                                      on_integers || glsl_has(p->language, GLSL_120));
    if (!type)
        return NULL;
    if (on_integers)
        return call_on_integers(p, builtin->operation, type, at, arguments);
    if (builtin->operation == OP_FTRANSFORM)
        return fixed_transform(p, at);

    for (int i = 0; i < arguments.count; i++)
        arguments.items[i] = glsl_convert(p, arguments.items[i], types[i], "this argument");
    bool samples = builtin->operation == OP_TEXTURE;
    struct glsl_expr *expr =
        glsl_new_expr(p, samples ? EXPR_TEXTURE : EXPR_OPERATION, type, at, arguments.items, arguments.count);
    expr->operation = samples ? builtin->sampling : builtin->operation;
    expr->cost = MIN(expr->cost + BUILTIN_COST, UINT8_MAX);
    /* In GLSL 1.10 no call is a constant expression. */
    bool folds = !samples && builtin->operation != OP_NOISE && glsl_has(p->language, GLSL_AFTER_110);
    return folds ? glsl_fold(p, expr) : expr;
}

enum fit { FITS_NOT, FITS_CONVERTED, FITS_EXACTLY };

static enum fit fit(struct glsl_parser *p, const struct glsl_function *function, glsl_expr_list arguments)
{
    glsl_spend(p->session, 1);
    if (function->parameters.count != arguments.count)
        return FITS_NOT;
    glsl_spend(p->session, arguments.count);
    enum fit result = FITS_EXACTLY;
    for (int i = 0; i < arguments.count; i++) {
        const struct glsl_variable *parameter = function->parameters.items[i];
        const struct glsl_type *given = arguments.items[i]->type;
        if (((parameter->passing & PASS_IN) && !glsl_converts(p, given, parameter->type)) ||
            ((parameter->passing & PASS_OUT) && !glsl_converts(p, parameter->type, given)))
            return FITS_NOT;
        if (!glsl_same_type(given, parameter->type))
            result = FITS_CONVERTED;
    }
    return result;
}

/* NULL if none fits. */
static struct glsl_function *choose_overload(struct glsl_parser *p, struct glsl_function *first,
                                             struct glsl_location at, glsl_expr_list arguments)
{
    struct glsl_function *converted = NULL;
    bool ambiguous = false;
    for (struct glsl_function *function = first; function; function = function->overload) {
        enum fit how = fit(p, function, arguments);
        if (how == FITS_EXACTLY)
            return function;
        if (how == FITS_CONVERTED) {
            ambiguous = converted;
            converted = function;
        }
    }
    if (ambiguous)
        glsl_fail(p->session, at, "more than one '%.64s' can take these arguments, once they are converted",
                  first->name);
    return converted;
}

static struct glsl_expr *call_function(struct glsl_parser *p, struct glsl_function *function,
                                       struct glsl_location at, glsl_expr_list arguments)
{
    for (int i = 0; i < arguments.count; i++) {
        const struct glsl_variable *parameter = function->parameters.items[i];
        if (parameter->passing & PASS_OUT)
            glsl_check_target(p, arguments.items[i]);
        else
            arguments.items[i] = glsl_convert(p, arguments.items[i], parameter->type, "this argument");
    }
    if (function->last_caller != p->function) {
        function->last_caller = p->function;
        GLSL_APPEND(p->session, p->function->callees, function);
    }
    struct glsl_expr *expr =
        glsl_new_expr(p, EXPR_CALL, function->type, at, arguments.items, arguments.count);
    expr->function = function;
    return expr;
}

static _Noreturn void refuse_call(struct glsl_parser *p, const char *name, struct glsl_location at,
                                  glsl_expr_list arguments)
{
    const char *types = "";
    for (int i = 0; i < arguments.count && strlen(types) < GLSL_MAX_MESSAGE; i++)
        types = glsl_format(p->session, "%s%s%s", types, i ? ", " : "", glsl_type_of(p, arguments.items[i]));
    glsl_fail(p->session, at, "there is no function %.64s(%s)", name, types);
}

struct glsl_expr *glsl_check_call(struct glsl_parser *p, struct glsl_name *name, struct glsl_location at,
                                  glsl_expr_list arguments)
{
    const struct glsl_symbol *symbol = name->symbol;
    struct glsl_function *overloads = symbol ? symbol->functions : NULL;
    struct glsl_function *function = choose_overload(p, overloads, at, arguments);
    if (function)
        return call_function(p, function, at, arguments);

    /* A function hides all the built-in ones of its name, except in ES. A variable does, except in 1.10. */
    bool hidden =
        overloads ? glsl_has(p->language, GLSL_DESKTOP) : symbol && glsl_has(p->language, GLSL_AFTER_110);
    if (hidden && !overloads)
        glsl_fail(p->session, at, "'%.64s' is a variable here, and not a function", name->text);
    if (!name->builtin)
        name->builtin = glsl_find_builtin(p->language, name->text);
    struct glsl_expr *expr = name->builtin && !hidden ? call_builtin(p, name->builtin, at, arguments) : NULL;
    if (!expr)
        refuse_call(p, name->text, at, arguments);
    return expr;
}
