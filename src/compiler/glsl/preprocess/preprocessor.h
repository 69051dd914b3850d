/* The preprocessor. The parser pulls one token at a time, and directives take effect as they are passed. */
#pragma once

#include "compiler/glsl/language.h"
#include "compiler/glsl/preprocess/lexer.h"

typedef LIST(struct glsl_token) glsl_token_list;

struct glsl_macro {
    enum { MACRO_OBJECT, MACRO_FUNCTION, MACRO_LINE, MACRO_FILE } kind;
    bool predefined;
    bool pastes;
    bool active; /* it is being expanded */
    LIST(struct glsl_name *) parameters;
    glsl_token_list body;
};

/* Tokens that are read before any more text: a macro's expansion, an argument, or a directive's line. */
struct glsl_expansion {
    const struct glsl_token *next, *end;
    struct glsl_macro *macro; /* NULL if it is none's */
    struct glsl_location at;  /* where the macro was named */
    bool closed;              /* nothing follows it */
};

/* An #if whose #endif has not come yet. */
struct glsl_conditional {
    struct glsl_location at;
    bool taken; /* one of its groups has been kept */
    bool has_else;
};

struct glsl_preprocessor {
    struct glsl_session *session;
    struct glsl_names names;
    struct glsl_lexer lexer;
    enum glsl_api api;
    struct glsl_language language; /* its version is 0 until the first token or directive */
    LIST(struct glsl_expansion) expansions;
    LIST(struct glsl_conditional) conditionals;
    int expanded_tokens;
    bool mid_line;
    bool seen_code;
    bool in_condition; /* `defined` is an operator */
    bool in_function;  /* the parser sets it, since some pragmas are refused there */
};

void glsl_preprocessor_init(struct glsl_preprocessor *pp, struct glsl_session *session, enum glsl_api api,
                            enum program_stage stage, const char *text, size_t length);

/* macro.c */
struct glsl_token glsl_preprocess(struct glsl_preprocessor *pp);
glsl_token_list glsl_expand_tokens(struct glsl_preprocessor *pp, glsl_token_list tokens);
/* `line` holds what follows "#define". */
void glsl_define_macro(struct glsl_preprocessor *pp, glsl_token_list line, struct glsl_location at);
void glsl_predefine_macros(struct glsl_preprocessor *pp);
void glsl_predefine_macro(struct glsl_preprocessor *pp, const char *name, int value);

/* directive.c: the next token of the text that is not in a directive or a skipped group. */
struct glsl_token glsl_next_text_token(struct glsl_preprocessor *pp);

/* version.c. `line` holds what follows the directive's name. */
void glsl_set_version(struct glsl_preprocessor *pp, int version);
void glsl_version_directive(struct glsl_preprocessor *pp, glsl_token_list line, struct glsl_location at);
void glsl_extension_directive(struct glsl_preprocessor *pp, glsl_token_list line, struct glsl_location at);

/* condition.c: evaluates the expression at the start of `tokens`, which are expanded already, and removes it.
 */
int64_t glsl_evaluate_tokens(struct glsl_preprocessor *pp, glsl_token_list *tokens, struct glsl_location at);
/* How tightly a binary operator binds, in #if and in GLSL itself; 0 if the token is not one. */
int glsl_precedence(int token_kind);
