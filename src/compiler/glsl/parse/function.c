/* Prototypes and definitions of functions. */
#include "compiler/glsl/parse/parser.h"

static const char *parameter_fault(const struct glsl_parser *p, const struct glsl_qualifiers *qualifiers,
                                   const struct glsl_type *type)
{
    if (qualifiers->storage || qualifiers->centroid || qualifiers->invariant)
        return "a parameter takes only 'const', 'in', 'out', 'inout' and a precision";
    if (type == &glsl_void_type)
        return "a parameter cannot be void";
    if (glsl_is_unsized(type))
        return "a parameter that is an array needs a size";
    if (!(qualifiers->passing & PASS_OUT))
        return NULL;
    if (qualifiers->is_const || type->has_sampler)
        return "a const or a sampler cannot be an 'out' or 'inout' parameter";
    if (glsl_is_array(type) && !glsl_has(p->language, GLSL_AFTER_110))
        return "an array as an 'out' or 'inout' parameter needs GLSL 1.20";
    return NULL;
}

static struct glsl_variable *parse_parameter(struct glsl_parser *p)
{
    struct glsl_qualifiers qualifiers = glsl_parse_qualifiers(p);
    struct glsl_variable parameter = {.at = qualifiers.at, .is_const = qualifiers.is_const};
    parameter.passing = qualifiers.passing ? qualifiers.passing : PASS_IN;
    parameter.type = glsl_parse_type(p);
    if (p->token.kind == TOKEN_NAME)
        parameter.name = glsl_expect_name(p)->text;
    parameter.type = glsl_parse_array_size(p, parameter.type);
    parameter.precision = glsl_precision_of(p, &qualifiers, parameter.type);
    const char *fault = parameter_fault(p, &qualifiers, parameter.type);
    if (fault)
        glsl_fail(p->session, parameter.at, "%s", fault);
    return glsl_new_variable(p, parameter);
}

static void parse_parameters(struct glsl_parser *p, struct glsl_function *function)
{
    glsl_expect(p, '(');
    if (glsl_token_type(p, &p->token) == &glsl_void_type && glsl_peek(p)->kind == ')')
        glsl_advance(p);
    if (p->token.kind != ')') {
        do {
            struct glsl_variable *parameter = parse_parameter(p);
            GLSL_APPEND(p->session, function->parameters, parameter);
        } while (glsl_accept(p, ','));
    }
    glsl_expect(p, ')');
}

static bool is_builtin(struct glsl_parser *p, const struct glsl_function *function)
{
    const struct glsl_builtin *builtin = glsl_find_builtin(p->language, function->name);
    const struct glsl_type *types[GLSL_MAX_BUILTIN_ARGUMENTS];
    if (!builtin || function->parameters.count > GLSL_MAX_BUILTIN_ARGUMENTS)
        return false;
    for (int i = 0; i < function->parameters.count; i++)
        types[i] = function->parameters.items[i]->type;
    return glsl_match_builtin(p->language, builtin, types, function->parameters.count, false);
}

static const char *header_fault(struct glsl_parser *p, const struct glsl_qualifiers *qualifiers,
                                const struct glsl_function *function)
{
    const struct glsl_type *type = function->type;
    if (qualifiers->storage || qualifiers->is_const || qualifiers->centroid || qualifiers->invariant ||
        qualifiers->passing)
        return "a function's result takes no qualifier but a precision";
    if (type->has_sampler || glsl_is_unsized(type))
        return "a function cannot return a sampler, or an array without a size";
    if (type->has_array && glsl_has(p->language, GLSL_ES))
        return "in GLSL ES a function cannot return an array";
    if (strcmp(function->name, "main") == 0 && (type != &glsl_void_type || function->parameters.count))
        return "main must be 'void main()'";
    if (p->scope_depth && (p->token.kind == '{' || glsl_has(p->language, GLSL_AFTER_110)))
        return "a function cannot be declared inside another";
    if (glsl_has(p->language, GLSL_ES) && is_builtin(p, function))
        return "in GLSL ES a built-in function cannot be declared again";
    return NULL;
}

static bool same_parameters(struct glsl_parser *p, const struct glsl_function *a,
                            const struct glsl_function *b)
{
    glsl_spend(p->session, 1 + a->parameters.count);
    if (a->parameters.count != b->parameters.count)
        return false;
    for (int i = 0; i < a->parameters.count; i++)
        if (!glsl_same_type(a->parameters.items[i]->type, b->parameters.items[i]->type))
            return false;
    return true;
}

static const char *redeclaration_fault(const struct glsl_parser *p, const struct glsl_function *old,
                                       const struct glsl_function *again)
{
    if (!glsl_same_type(old->type, again->type) || old->precision != again->precision)
        return "was declared with another result";
    for (int i = 0; i < old->parameters.count; i++) {
        const struct glsl_variable *a = old->parameters.items[i], *b = again->parameters.items[i];
        if (a->passing != b->passing || a->is_const != b->is_const)
            return "was declared with other qualifiers on its parameters";
    }
    if (old->defined && again->defined)
        return "is already defined";
    if (!old->defined && !again->defined && glsl_has(p->language, GLSL_ES))
        return "already has a prototype";
    return NULL;
}

static struct glsl_function *declare_function(struct glsl_parser *p, struct glsl_name *name,
                                              const struct glsl_function *header)
{
    struct glsl_symbol *symbol = glsl_declare(p, name, header->at, MEANS_FUNCTION);
    struct glsl_function *function = symbol->functions;
    while (function && !same_parameters(p, function, header))
        function = function->overload;
    if (function) {
        const char *fault = redeclaration_fault(p, function, header);
        if (fault)
            glsl_fail(p->session, header->at, "'%.64s' %s", name->text, fault);
        return function;
    }
    function = GLSL_NEW(p->session, struct glsl_function, 1);
    *function = *header;
    function->id = GLSL_APPEND(p->session, p->unit->functions, function);
    function->overload = symbol->functions;
    return symbol->functions = function;
}

static void declare_parameters(struct glsl_parser *p, const struct glsl_function *function)
{
    for (int i = 0; i < function->parameters.count; i++) {
        struct glsl_variable *parameter = function->parameters.items[i];
        if (!parameter->name)
            glsl_fail(p->session, parameter->at, "a parameter needs a name where the function is defined");
        struct glsl_name *name =
            glsl_intern(p->session, &p->pp.names, parameter->name, strlen(parameter->name));
        glsl_declare(p, name, parameter->at, MEANS_VARIABLE)->variable = parameter;
    }
}

static void parse_function_body(struct glsl_parser *p, struct glsl_function *function)
{
    struct glsl_function *outside = p->function;
    struct glsl_precisions outer = glsl_open_scope(p);
    declare_parameters(p, function);
    p->function = function;
    p->returns = 0;
    p->pp.in_function = true;
    glsl_expect(p, '{');
    function->body = glsl_parse_statements(p);
    p->pp.in_function = false;
    if (!p->returns && function->type != &glsl_void_type)
        glsl_fail(p->session, p->token.at, "'%.64s' has no 'return'", function->name);
    p->function = outside;
    glsl_close_scope(p, outer);
    glsl_advance(p);

    const struct glsl_statement *last = function->body;
    while (last && last->next)
        last = last->next;
    function->returns_early = p->returns > (last && last->kind == STATEMENT_RETURN);
}

void glsl_parse_function(struct glsl_parser *p, const struct glsl_qualifiers *qualifiers,
                         const struct glsl_type *type, const struct glsl_token *name)
{
    struct glsl_function header = {.name = name->name->text, .at = name->at, .type = type};
    header.precision = glsl_precision_of(p, qualifiers, type);
    parse_parameters(p, &header);
    header.defined = p->token.kind == '{';
    const char *fault = header_fault(p, qualifiers, &header);
    if (fault)
        glsl_fail(p->session, name->at, "%s", fault);

    struct glsl_function *function = declare_function(p, name->name, &header);
    if (!header.defined) {
        glsl_expect(p, ';');
        return;
    }
    function->defined = true;
    function->at = header.at;
    function->parameters = header.parameters;
    parse_function_body(p, function);
}
