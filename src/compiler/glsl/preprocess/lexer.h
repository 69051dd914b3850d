/* Cuts text into preprocessing tokens. It refuses nothing but an open comment, since #if may skip anything.
 */
#pragma once

#include "compiler/glsl/names.h"

/* Any other character is a token whose kind is its code, and so is the end of a line. */
enum glsl_token_kind {
    TOKEN_END = 256,
    TOKEN_NAME,
    TOKEN_NUMBER, /* as C's preprocessor sees one, so "1.2.3x" too */
    TOKEN_PASTE,
    TOKEN_INCREMENT,
    TOKEN_DECREMENT,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER_EQUAL,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_AND,
    TOKEN_OR,
    TOKEN_XOR,
    TOKEN_SHIFT_LEFT,
    TOKEN_SHIFT_RIGHT,
    TOKEN_ADD_ASSIGN,
    TOKEN_SUBTRACT_ASSIGN,
    TOKEN_MULTIPLY_ASSIGN,
    TOKEN_DIVIDE_ASSIGN,
    TOKEN_RESERVED_ASSIGN, /* %=, <<= and their like */
    TOKEN_PARAMETER,       /* in a macro's body */
};

struct glsl_token {
    int16_t kind;
    bool spaced;   /* white space comes before it */
    bool finished; /* a macro's name that was met within that macro, and is never expanded */
    int length;    /* for TOKEN_PARAMETER, which one */
    union {
        const char *text;
        struct glsl_name *name; /* TOKEN_NAME */
    };
    struct glsl_location at;
};

struct glsl_lexer {
    struct glsl_session *session;
    struct glsl_names *names;
    const char *next, *end, *line_start;
    const char *const *splice; /* where the next line was joined to the one before; the list ends with NULL */
    int line, source;
};

/* Copies the text. */
void glsl_lexer_init(struct glsl_lexer *lexer, struct glsl_session *session, struct glsl_names *names,
                     const char *text, size_t length);
struct glsl_token glsl_lex(struct glsl_lexer *lexer);

static inline const char *glsl_token_text(const struct glsl_token *token)
{
    return token->kind == TOKEN_NAME ? token->name->text : token->text;
}

/* For messages: the token in quotes, or words such as "the end of the line". */
const char *glsl_describe_token(struct glsl_session *session, const struct glsl_token *token);

/* Reads a decimal, octal or hexadecimal integer. One that is too large gives UINT64_MAX. */
bool glsl_token_integer(const struct glsl_token *token, uint64_t *value);
