/* The grammar of expressions. */
#include "compiler/glsl/parse/parser.h"
#include "util/ascii.h"

static const char *skip_digits(const char *at, const char *end)
{
    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at;
}

/* Where the digits, point and exponent of a float end, or NULL if it has neither a point nor an exponent. */
static const char *float_end(const char *text, const char *end)
{
    const char *whole = skip_digits(text, end), *at = whole;
    if (at < end && *at == '.')
        at = skip_digits(at + 1, end);
    if (end - at >= 2 && ascii_lower(*at) == 'e') {
        const char *digits = at + 1 + (at[1] == '+' || at[1] == '-'), *after = skip_digits(digits, end);
        at = after > digits ? after : at;
    }
    return at > whole ? at : NULL;
}

static struct glsl_expr *number(struct glsl_parser *p, const struct glsl_token *token)
{
    uint64_t integer;
    if (glsl_token_integer(token, &integer)) {
        if (integer > UINT32_MAX)
            glsl_warn(p->session, token->at, "this integer does not fit in 32 bits");
        return glsl_scalar(p, GLSL_INT, token->at, (uint32_t)integer);
    }
    const char *end = token->text + token->length, *suffix = float_end(token->text, end);
    if (!suffix || (suffix != end && (suffix + 1 != end || ascii_lower(*suffix) != 'f')))
        glsl_fail(p->session, token->at, "%s is not a number", glsl_describe_token(p->session, token));
    if (suffix != end && !glsl_has(p->language, GLSL_120))
        glsl_warn(p->session, token->at, "a suffix on a float needs GLSL 1.20");
    union glsl_word word = {.f = ascii_to_float(token->text)};
    return glsl_scalar(p, GLSL_FLOAT, token->at, word.i);
}

/* The list is good until the next one is read. */
static glsl_expr_list parse_arguments(struct glsl_parser *p)
{
    int first = p->arguments.count;
    glsl_expect(p, '(');
    if (glsl_token_type(p, &p->token) == &glsl_void_type && glsl_peek(p)->kind == ')')
        glsl_advance(p);
    if (p->token.kind != ')') {
        do {
            struct glsl_expr *argument = glsl_parse_assignment(p);
            glsl_check_value(p, argument);
            GLSL_APPEND(p->session, p->arguments, argument);
        } while (glsl_accept(p, ','));
    }
    glsl_expect(p, ')');
    int count = p->arguments.count - first;
    p->arguments.count = first;
    return (glsl_expr_list){count ? p->arguments.items + first : NULL, count};
}

static struct glsl_expr *parse_primary(struct glsl_parser *p)
{
    struct glsl_token token = p->token;
    const struct glsl_type *type = glsl_token_type(p, &token);
    if (type) {
        glsl_advance(p);
        type = glsl_parse_array_size(p, type);
        return glsl_check_constructor(p, type, token.at, parse_arguments(p));
    }
    if (glsl_accept(p, TOKEN_NAME))
        return p->token.kind == '(' ? glsl_check_call(p, token.name, token.at, parse_arguments(p))
                                    : glsl_check_variable(p, token.name, token.at);
    if (glsl_accept(p, TOKEN_NUMBER))
        return number(p, &token);
    if (glsl_accept(p, WORD_TRUE) || glsl_accept(p, WORD_FALSE))
        return glsl_scalar(p, GLSL_BOOL, token.at, token.kind == WORD_TRUE ? UINT32_MAX : 0);
    if (!glsl_accept(p, '('))
        glsl_expected(p, "an expression");
    struct glsl_expr *expr = glsl_parse_expression(p);
    glsl_expect(p, ')');
    return expr;
}

static struct glsl_expr *parse_member(struct glsl_parser *p, struct glsl_expr *base)
{
    struct glsl_location at = p->token.at;
    const struct glsl_name *name = glsl_expect_name(p);
    if (!glsl_name_is(name, "length") || !glsl_accept(p, '('))
        return glsl_check_member(p, base, name->text, at);
    glsl_expect(p, ')');
    return glsl_check_length(p, base, at);
}

static struct glsl_expr *parse_postfix(struct glsl_parser *p)
{
    struct glsl_expr *expr = parse_primary(p);
    for (;;) {
        struct glsl_token op = p->token;
        if (glsl_accept(p, '.')) {
            expr = parse_member(p, expr);
        } else if (glsl_accept(p, '[')) {
            expr = glsl_check_index(p, expr, glsl_parse_expression(p), op.at);
            glsl_expect(p, ']');
        } else if (glsl_accept(p, TOKEN_INCREMENT) || glsl_accept(p, TOKEN_DECREMENT)) {
            expr = glsl_check_unary(p, &op, expr);
            expr->postfix = true;
        } else {
            return expr;
        }
    }
}

static struct glsl_expr *parse_unary(struct glsl_parser *p)
{
    struct glsl_token op = p->token;
    if (op.kind != '-' && op.kind != '+' && op.kind != '!' && op.kind != '~' && op.kind != TOKEN_INCREMENT &&
        op.kind != TOKEN_DECREMENT)
        return parse_postfix(p);
    glsl_enter(p->session, op.at);
    glsl_advance(p);
    struct glsl_expr *expr = glsl_check_unary(p, &op, parse_unary(p));
    glsl_leave(p->session);
    return expr;
}

static struct glsl_expr *parse_binary(struct glsl_parser *p, int lowest)
{
    struct glsl_expr *left = parse_unary(p);
    while (glsl_precedence(p->token.kind) >= lowest) {
        struct glsl_token op = p->token;
        glsl_enter(p->session, op.at);
        glsl_advance(p);
        left = glsl_check_binary(p, &op, left, parse_binary(p, glsl_precedence(op.kind) + 1));
        glsl_leave(p->session);
    }
    return left;
}

struct glsl_expr *glsl_parse_assignment(struct glsl_parser *p)
{
    glsl_enter(p->session, p->token.at);
    struct glsl_expr *expr = parse_binary(p, 1);
    struct glsl_token op = p->token;
    if (glsl_accept(p, '?')) {
        struct glsl_expr *yes = glsl_parse_expression(p);
        glsl_expect(p, ':');
        expr = glsl_check_conditional(p, expr, yes, glsl_parse_assignment(p));
    } else if (op.kind == '=' || (op.kind >= TOKEN_ADD_ASSIGN && op.kind <= TOKEN_RESERVED_ASSIGN)) {
        glsl_advance(p);
        expr = glsl_check_assignment(p, &op, expr, glsl_parse_assignment(p));
    }
    glsl_leave(p->session);
    return expr;
}

struct glsl_expr *glsl_parse_expression(struct glsl_parser *p)
{
    struct glsl_expr *expr = glsl_parse_assignment(p);
    while (glsl_accept(p, ',')) {
        struct glsl_expr *pair[2] = {expr, glsl_parse_assignment(p)};
        if (glsl_is_array(pair[1]->type))
            glsl_check_value(p, pair[1]);
        expr = glsl_fold(p, glsl_new_expr(p, EXPR_SEQUENCE, pair[1]->type, pair[1]->at, pair, 2));
    }
    return expr;
}

static int parse_length(struct glsl_parser *p)
{
    const struct glsl_expr *size = glsl_parse_assignment(p);
    if (size->type != GLSL_SCALAR(GLSL_INT) || size->kind != EXPR_CONSTANT ||
        (size->has_sequence && glsl_has(p->language, GLSL_120)))
        glsl_fail(p->session, size->at, "an array's size must be a constant int");
    if ((int32_t)size->words[0] <= 0)
        glsl_fail(p->session, size->at, "an array's size must be greater than 0");
    return (int32_t)size->words[0];
}

const struct glsl_type *glsl_parse_array_size(struct glsl_parser *p, const struct glsl_type *element)
{
    struct glsl_location at = p->token.at;
    if (!glsl_accept(p, '['))
        return element;
    int length = p->token.kind == ']' ? 0 : parse_length(p);
    glsl_expect(p, ']');
    if (glsl_is_array(element) || p->token.kind == '[')
        glsl_fail(p->session, at, "there are no arrays of arrays");
    if (element == &glsl_void_type)
        glsl_fail(p->session, at, "there are no arrays of void");
    if (!length && glsl_has(p->language, GLSL_ES))
        glsl_fail(p->session, at, "in GLSL ES an array needs a size");
    return glsl_array_type(p->session, at, element, length);
}
