#include "compiler/glsl/preprocess/lexer.h"

#include "util/ascii.h"

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_letter(char c) { return (unsigned)((c | 0x20) - 'a') < 26 || c == '_'; }

/* A line ends with a line feed, a carriage return, or one of each. */
static int newline_size(const char *at)
{
    if (at[0] != '\n' && at[0] != '\r')
        return 0;
    return at[0] + at[1] == '\n' + '\r' ? 2 : 1;
}

/* Joins each line that ends in a backslash to the next, in place. Returns the text's new end. */
static char *splice_lines(struct glsl_lexer *lexer, char *text, const char *end)
{
    LIST(const char *) splices = {0};
    char *out = memchr(text, '\\', end - text);
    if (!out)
        return text + (end - text);
    for (const char *in = out; in < end;) {
        if (*in == '\\' && newline_size(in + 1)) {
            in += 1 + newline_size(in + 1);
            GLSL_APPEND(lexer->session, splices, out);
        } else {
            *out++ = *in++;
        }
    }
    *out = 0;
    GLSL_APPEND(lexer->session, splices, NULL);
    lexer->splice = splices.items;
    return out;
}

void glsl_lexer_init(struct glsl_lexer *lexer, struct glsl_session *session, struct glsl_names *names,
                     const char *text, size_t length)
{
    static const char *const no_splices[] = {NULL};
    char *copy = glsl_allocate(session, length + 1);
    if (length)
        memcpy(copy, text, length);
    *lexer = (struct glsl_lexer){session, names, copy, .line_start = copy, .splice = no_splices, .line = 1};
    lexer->end = splice_lines(lexer, copy, copy + length);
}

static void start_line(struct glsl_lexer *lexer, const char *start)
{
    lexer->line += lexer->line < INT32_MAX;
    lexer->line_start = MAX(lexer->line_start, start);
}

static struct glsl_location locate(struct glsl_lexer *lexer, const char *at)
{
    for (; *lexer->splice && *lexer->splice <= at; lexer->splice++)
        start_line(lexer, *lexer->splice);
    return (struct glsl_location){lexer->line, lexer->source, MIN(at - lexer->line_start + 1, UINT16_MAX)};
}

static const char *skip_block_comment(struct glsl_lexer *lexer, const char *at)
{
    struct glsl_location start = locate(lexer, at);
    for (at += 2; at < lexer->end;) {
        if (at[0] == '*' && at[1] == '/')
            return at + 2;
        int size = newline_size(at);
        at += MAX(size, 1);
        if (size)
            start_line(lexer, at);
    }
    glsl_fail(lexer->session, start, "this comment has no end");
}

static const char *skip_space(struct glsl_lexer *lexer, const char *at)
{
    for (;;) {
        if (*at == ' ' || *at == '\t' || *at == '\v' || *at == '\f') {
            at++;
        } else if (at[0] == '/' && at[1] == '/') {
            while (at < lexer->end && !newline_size(at))
                at++;
        } else if (at[0] == '/' && at[1] == '*') {
            at = skip_block_comment(lexer, at);
        } else {
            return at;
        }
    }
}

/* In "0xe+1" the sign is an operator. */
static const char *skip_number(const char *at)
{
    bool hexadecimal = at[0] == '0' && ascii_lower(at[1]) == 'x';
    for (at++;; at++) {
        bool exponent_sign = (*at == '+' || *at == '-') && ascii_lower(at[-1]) == 'e' && !hexadecimal;
        if (!is_digit(*at) && !is_letter(*at) && *at != '.' && !exponent_sign)
            return at;
    }
}

/* The kind of a token of two characters, or 0. */
static int pair_kind(char first, char second)
{
    if (second == '=') {
        switch (first) {
        case '<': return TOKEN_LESS_EQUAL;
        case '>': return TOKEN_GREATER_EQUAL;
        case '=': return TOKEN_EQUAL;
        case '!': return TOKEN_NOT_EQUAL;
        case '+': return TOKEN_ADD_ASSIGN;
        case '-': return TOKEN_SUBTRACT_ASSIGN;
        case '*': return TOKEN_MULTIPLY_ASSIGN;
        case '/': return TOKEN_DIVIDE_ASSIGN;
        default: return ascii_is_one_of(first, "%&|^") ? TOKEN_RESERVED_ASSIGN : 0;
        }
    }
    switch (first == second ? first : 0) {
    case '#': return TOKEN_PASTE;
    case '+': return TOKEN_INCREMENT;
    case '-': return TOKEN_DECREMENT;
    case '&': return TOKEN_AND;
    case '|': return TOKEN_OR;
    case '^': return TOKEN_XOR;
    case '<': return TOKEN_SHIFT_LEFT;
    case '>': return TOKEN_SHIFT_RIGHT;
    default: return 0;
    }
}

struct glsl_token glsl_lex(struct glsl_lexer *lexer)
{
    const char *start = skip_space(lexer, lexer->next), *at = start;
    struct glsl_token token = {.spaced = start != lexer->next, .text = start, .at = locate(lexer, start)};
    int pair;
    if (is_letter(*at)) {
        while (is_letter(*at) || is_digit(*at))
            at++;
        token.kind = TOKEN_NAME;
        token.name = glsl_intern(lexer->session, lexer->names, start, at - start);
    } else if (is_digit(at[*at == '.'])) {
        token.kind = TOKEN_NUMBER;
        at = skip_number(at);
    } else if (newline_size(at)) {
        token.kind = '\n';
        at += newline_size(at);
        start_line(lexer, at);
    } else if (at == lexer->end) {
        token.kind = TOKEN_END;
    } else if ((pair = pair_kind(at[0], at[1]))) {
        bool three = (pair == TOKEN_SHIFT_LEFT || pair == TOKEN_SHIFT_RIGHT) && at[2] == '=';
        token.kind = three ? TOKEN_RESERVED_ASSIGN : pair;
        at += 2 + three;
    } else {
        token.kind = (unsigned char)*at++;
    }
    token.length = (int)(at - start);
    lexer->next = at;
    return token;
}

const char *glsl_describe_token(struct glsl_session *session, const struct glsl_token *token)
{
    if (token->kind == TOKEN_END || token->kind == '\n')
        return token->kind == '\n' ? "the end of the line" : "the end of the text";
    if (token->kind < ' ' || (token->kind > '~' && token->kind < TOKEN_END))
        return glsl_format(session, "the byte 0x%02x, which is not in GLSL's character set", token->kind);
    return glsl_format(session, "'%.*s'", MIN(token->length, 64), glsl_token_text(token));
}

bool glsl_token_integer(const struct glsl_token *token, uint64_t *value)
{
    const char *at = token->text, *end = at + token->length;
    unsigned radix = *at == '0' ? 8 : 10;
    if (token->length > 2 && at[0] == '0' && ascii_lower(at[1]) == 'x') {
        radix = 16;
        at += 2;
    }
    for (*value = 0; at < end; at++) {
        unsigned digit = is_digit(*at)    ? (unsigned)(*at - '0')
                         : is_letter(*at) ? ascii_lower(*at) - 'a' + 10U
                                          : radix;
        if (digit >= radix)
            return false;
        if (__builtin_mul_overflow(*value, radix, value) || __builtin_add_overflow(*value, digit, value))
            *value = UINT64_MAX;
    }
    return true;
}
