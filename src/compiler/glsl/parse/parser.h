/* The parser, which descends recursively and checks as it goes. It stops at the first error. */
#pragma once

#include "compiler/glsl/builtins.h"
#include "compiler/glsl/preprocess/preprocessor.h"

/* Kinds of token that the parser makes of names. */
enum glsl_word_kind {
    WORD_TYPE = 512,
    WORD_STRUCT,
    WORD_CONST,
    WORD_ATTRIBUTE,
    WORD_UNIFORM,
    WORD_VARYING,
    WORD_CENTROID,
    WORD_INVARIANT,
    WORD_IN,
    WORD_OUT,
    WORD_INOUT,
    WORD_PRECISION,
    WORD_LOWP,
    WORD_MEDIUMP,
    WORD_HIGHP,
    WORD_IF,
    WORD_ELSE,
    WORD_FOR,
    WORD_WHILE,
    WORD_DO,
    WORD_BREAK,
    WORD_CONTINUE,
    WORD_RETURN,
    WORD_DISCARD,
    WORD_TRUE,
    WORD_FALSE,
};

/* What a name means in one scope. Only in GLSL 1.10 can it be both a variable and functions. */
struct glsl_symbol {
    struct glsl_name *name;
    int depth;
    struct glsl_symbol *hidden;   /* the same name, further out */
    struct glsl_symbol *previous; /* in the order of declaration */
    struct glsl_variable *variable;
    const struct glsl_type *type;
    struct glsl_function *functions;
};

/* ES's default precisions, of floats and of ints. */
struct glsl_precisions {
    uint8_t of[GLSL_BOOL];
};

typedef LIST(struct glsl_expr *) glsl_expr_list;

struct glsl_parser {
    struct glsl_session *session;
    struct glsl_preprocessor pp;
    const struct glsl_language *language;
    struct glsl_token token, ahead;
    bool has_ahead;
    struct glsl_unit *unit;
    struct ir_builder *folder; /* NULL until a constant expression needs it */

    int scope_depth; /* 0 outside functions */
    struct glsl_symbol *symbols;
    struct glsl_precisions precisions;
    struct glsl_function *function; /* the one without a name, between the others */
    struct glsl_statement *loop;
    int returns;              /* in this function so far */
    glsl_expr_list arguments; /* of the calls that are being read, the innermost last */
};

/* tokens.c */
void glsl_advance(struct glsl_parser *p);
const struct glsl_token *glsl_peek(struct glsl_parser *p);
bool glsl_accept(struct glsl_parser *p, int kind);
/* `kind` is one character. */
void glsl_expect(struct glsl_parser *p, int kind);
struct glsl_name *glsl_expect_name(struct glsl_parser *p);
_Noreturn void glsl_expected(struct glsl_parser *p, const char *wanted);
/* The type that a keyword or a structure's name stands for, or NULL. */
const struct glsl_type *glsl_token_type(struct glsl_parser *p, const struct glsl_token *token);

/* symbols.c */
struct glsl_precisions glsl_open_scope(struct glsl_parser *p);
void glsl_close_scope(struct glsl_parser *p, struct glsl_precisions outer);
/* The name's symbol in this scope, for the caller to fill in. Fails if it cannot take another meaning. */
enum glsl_meaning { MEANS_VARIABLE, MEANS_TYPE, MEANS_FUNCTION };
struct glsl_symbol *glsl_declare(struct glsl_parser *p, struct glsl_name *name, struct glsl_location at,
                                 enum glsl_meaning meaning);
struct glsl_variable *glsl_new_variable(struct glsl_parser *p, struct glsl_variable variable);
/* NULL if there is none. */
struct glsl_variable *glsl_find_variable(struct glsl_parser *p, struct glsl_name *name);

/* expression.c */
struct glsl_expr *glsl_parse_expression(struct glsl_parser *p);
struct glsl_expr *glsl_parse_assignment(struct glsl_parser *p);
/* Reads "[size]" or "[]" if it comes next, and gives the array's type; otherwise, `element`. */
const struct glsl_type *glsl_parse_array_size(struct glsl_parser *p, const struct glsl_type *element);

/* declaration.c */
struct glsl_qualifiers {
    struct glsl_location at;
    int storage; /* a kind of token, or 0 */
    bool is_const, centroid, invariant;
    uint8_t passing, precision;
};

struct glsl_qualifiers glsl_parse_qualifiers(struct glsl_parser *p);
const struct glsl_type *glsl_parse_type(struct glsl_parser *p);
/* The precision that is written, or else the default one. Fails if ES needs one and there is none. */
enum glsl_precision glsl_precision_of(struct glsl_parser *p, const struct glsl_qualifiers *qualifiers,
                                      const struct glsl_type *type);
bool glsl_starts_declaration(struct glsl_parser *p);
/* Gives a statement for each variable. */
struct glsl_statement *glsl_parse_declaration(struct glsl_parser *p);
/* The declaration in "while (bool more = ...)". */
struct glsl_statement *glsl_parse_condition_variable(struct glsl_parser *p);

/* function.c: a prototype or definition, from its opening bracket on. */
void glsl_parse_function(struct glsl_parser *p, const struct glsl_qualifiers *qualifiers,
                         const struct glsl_type *type, const struct glsl_token *name);

/* statement.c */
struct glsl_statement *glsl_new_statement(struct glsl_parser *p, enum glsl_statement_kind kind,
                                          struct glsl_location at);
/* Puts a list at `tail`, and returns the new end. */
struct glsl_statement **glsl_append_statements(struct glsl_statement **tail, struct glsl_statement *list);
/* Up to a closing brace, which is not taken. */
struct glsl_statement *glsl_parse_statements(struct glsl_parser *p);

/* The rest make checked expressions. */

/* fold.c */
struct glsl_expr *glsl_new_expr(struct glsl_parser *p, enum glsl_expr_kind kind, const struct glsl_type *type,
                                struct glsl_location at, struct glsl_expr *const *operands, int count);
struct glsl_expr *glsl_constant(struct glsl_parser *p, const struct glsl_type *type, struct glsl_location at,
                                const uint32_t *words);
struct glsl_expr *glsl_scalar(struct glsl_parser *p, enum glsl_base base, struct glsl_location at,
                              uint32_t bits);
/* A constant of the same value if all the operands are constants, and otherwise `expr`. */
struct glsl_expr *glsl_fold(struct glsl_parser *p, struct glsl_expr *expr);
struct glsl_expr *glsl_operation(struct glsl_parser *p, enum glsl_operation operation,
                                 const struct glsl_type *type, struct glsl_location at,
                                 struct glsl_expr *const *operands, int count);

/* access.c */
struct glsl_expr *glsl_check_variable(struct glsl_parser *p, struct glsl_name *name, struct glsl_location at);
struct glsl_expr *glsl_use_variable(struct glsl_parser *p, struct glsl_variable *variable,
                                    struct glsl_location at);
struct glsl_expr *glsl_check_index(struct glsl_parser *p, struct glsl_expr *base, struct glsl_expr *index,
                                   struct glsl_location at);
struct glsl_expr *glsl_check_member(struct glsl_parser *p, struct glsl_expr *base, const char *name,
                                    struct glsl_location at);
struct glsl_expr *glsl_check_length(struct glsl_parser *p, const struct glsl_expr *base,
                                    struct glsl_location at);
/* Fails unless the whole of `expr` can be read: it is not void, nor an array without a size. */
void glsl_check_value(struct glsl_parser *p, const struct glsl_expr *expr);
/* Fails unless `expr` can be written. */
void glsl_check_target(struct glsl_parser *p, const struct glsl_expr *expr);

/* operators.c */
bool glsl_converts(const struct glsl_parser *p, const struct glsl_type *from, const struct glsl_type *to);
/* Gives a value of the type. `what` names the value in the message, if that cannot be done. */
struct glsl_expr *glsl_convert(struct glsl_parser *p, struct glsl_expr *expr, const struct glsl_type *type,
                               const char *what);
struct glsl_expr *glsl_check_condition(struct glsl_parser *p, struct glsl_expr *expr);
struct glsl_expr *glsl_check_unary(struct glsl_parser *p, const struct glsl_token *op,
                                   struct glsl_expr *operand);
struct glsl_expr *glsl_check_binary(struct glsl_parser *p, const struct glsl_token *op,
                                    struct glsl_expr *left, struct glsl_expr *right);
struct glsl_expr *glsl_check_assignment(struct glsl_parser *p, const struct glsl_token *op,
                                        struct glsl_expr *target, struct glsl_expr *value);
struct glsl_expr *glsl_check_conditional(struct glsl_parser *p, struct glsl_expr *condition,
                                         struct glsl_expr *yes, struct glsl_expr *no);

/* calls.c. The arguments may be changed. */
struct glsl_expr *glsl_check_constructor(struct glsl_parser *p, const struct glsl_type *type,
                                         struct glsl_location at, glsl_expr_list arguments);
struct glsl_expr *glsl_check_call(struct glsl_parser *p, struct glsl_name *name, struct glsl_location at,
                                  glsl_expr_list arguments);

static inline struct glsl_expr *glsl_as_integer(struct glsl_expr *expr)
{
    return expr->was_integer ? expr->operands[0] : expr;
}

static inline const char *glsl_type_of(struct glsl_parser *p, const struct glsl_expr *expr)
{
    return glsl_type_name(p->session, expr->type);
}
