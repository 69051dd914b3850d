/* The integer expressions of #if, #elif and #line. */
#include "compiler/glsl/preprocess/preprocessor.h"

struct evaluation {
    struct glsl_preprocessor *pp;
    glsl_token_list *tokens;
    struct glsl_location at;
};

int glsl_precedence(int token_kind)
{
    switch (token_kind) {
    case TOKEN_OR: return 1;
    case TOKEN_XOR: return 2;
    case TOKEN_AND: return 3;
    case '|': return 4;
    case '^': return 5;
    case '&': return 6;
    case TOKEN_EQUAL:
    case TOKEN_NOT_EQUAL: return 7;
    case '<':
    case '>':
    case TOKEN_LESS_EQUAL:
    case TOKEN_GREATER_EQUAL: return 8;
    case TOKEN_SHIFT_LEFT:
    case TOKEN_SHIFT_RIGHT: return 9;
    case '+':
    case '-': return 10;
    case '*':
    case '/':
    case '%': return 11;
    default: return 0;
    }
}

static const struct glsl_token *take(struct evaluation *e)
{
    if (!e->tokens->count)
        glsl_fail(e->pp->session, e->at, "the directive's expression ends too soon");
    e->tokens->count--;
    return e->tokens->items++;
}

static _Noreturn void unexpected(struct evaluation *e, const struct glsl_token *token)
{
    glsl_fail(e->pp->session, token->at, "%s has no place in a directive's expression",
              glsl_describe_token(e->pp->session, token));
}

/* `live` is false in the operand that && or || passes over, where dividing by zero is no error. */
static int64_t binary(struct evaluation *e, int lowest, bool live);

static int64_t unary(struct evaluation *e, bool live)
{
    const struct glsl_token *token = take(e);
    uint64_t value = 0;
    glsl_enter(e->pp->session, token->at);
    switch (token->kind) {
    case '+': value = unary(e, live); break;
    case '-': value = -(uint64_t)unary(e, live); break;
    case '~': value = ~unary(e, live); break;
    case '!': value = !unary(e, live); break;
    case '(':
        value = binary(e, 1, live);
        if ((token = take(e))->kind != ')')
            unexpected(e, token);
        break;
    case TOKEN_NAME:
        if (live && glsl_has(&e->pp->language, GLSL_ES))
            glsl_fail(e->pp->session, token->at, "the macro '%.64s' is not defined", token->name->text);
        break;
    default:
        if (token->kind != TOKEN_NUMBER || !glsl_token_integer(token, &value))
            unexpected(e, token);
    }
    glsl_leave(e->pp->session);
    return (int64_t)value;
}

static int64_t apply(struct evaluation *e, const struct glsl_token *token, int64_t a, int64_t b, bool live)
{
    uint64_t x = a, y = b;
    if ((token->kind == '/' || token->kind == '%') && !b) {
        if (live)
            glsl_fail(e->pp->session, token->at, "division by zero in a directive");
        return 0;
    }
    switch (token->kind) {
    case TOKEN_OR: return a || b;
    case TOKEN_AND: return a && b;
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case TOKEN_EQUAL: return a == b;
    case TOKEN_NOT_EQUAL: return a != b;
    case '<': return a < b;
    case '>': return a > b;
    case TOKEN_LESS_EQUAL: return a <= b;
    case TOKEN_GREATER_EQUAL: return a >= b;
    case TOKEN_SHIFT_LEFT: return (int64_t)(x << (y & 63));
    case TOKEN_SHIFT_RIGHT: return a >> (y & 63);
    case '+': return (int64_t)(x + y);
    case '-': return (int64_t)(x - y);
    case '*': return (int64_t)(x * y);
    case '/': return b == -1 ? (int64_t)-x : a / b;
    case '%': return b == -1 ? 0 : a % b;
    default: unexpected(e, token);
    }
}

static int64_t binary(struct evaluation *e, int lowest, bool live)
{
    int64_t left = unary(e, live);
    while (e->tokens->count && glsl_precedence(e->tokens->items->kind) >= lowest) {
        const struct glsl_token *token = take(e);
        bool decided = (token->kind == TOKEN_OR && left) || (token->kind == TOKEN_AND && !left);
        int64_t right = binary(e, glsl_precedence(token->kind) + 1, live && !decided);
        left = apply(e, token, left, right, live);
    }
    return left;
}

int64_t glsl_evaluate_tokens(struct glsl_preprocessor *pp, glsl_token_list *tokens, struct glsl_location at)
{
    return binary(&(struct evaluation){pp, tokens, at}, 1, true);
}
