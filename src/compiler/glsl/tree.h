/* A checked shader. Every expression has its type, conversions are explicit, and constant expressions are
 * folded. Nothing changes once the shader is compiled, since several threads may link it at once. */
#pragma once

#include "compiler/glsl/language.h"
#include "compiler/glsl/operations.h"
#include "compiler/glsl/types.h"

enum glsl_storage {
    STORAGE_LOCAL, /* parameters too */
    STORAGE_GLOBAL,
    STORAGE_UNIFORM,
    STORAGE_ATTRIBUTE,
    STORAGE_VARYING,
    /* The built-in ones. */
    STORAGE_INPUT,
    STORAGE_OUTPUT,
    STORAGE_STATE,
};

enum glsl_precision { PRECISION_NONE, PRECISION_LOW, PRECISION_MEDIUM, PRECISION_HIGH };

enum { PASS_IN = 1, PASS_OUT = 2 };

struct glsl_variable {
    const char *name; /* NULL for a parameter of a prototype that has none */
    const struct glsl_type *type;
    struct glsl_location at;
    int id;            /* from 0, in its shader */
    uint8_t storage;   /* enum glsl_storage */
    uint8_t precision; /* enum glsl_precision */
    uint8_t passing;   /* a parameter's PASS_IN and PASS_OUT */
    bool is_const, centroid, invariant;
    const struct glsl_builtin_variable *builtin;
    const struct glsl_expr *initializer;

    /* What the text does with it, whether or not that code can run. */
    int uses;
    bool written;
    bool indexed;      /* it, or a part of it, has an index that is not constant */
    int elements_used; /* an array's elements, up to the last that may be reached */
    const struct glsl_function *last_user;
};

enum glsl_expr_kind {
    EXPR_CONSTANT,
    EXPR_VARIABLE,
    EXPR_INDEX, /* operands: what is indexed, and the index */
    EXPR_FIELD,
    EXPR_SWIZZLE,
    EXPR_OPERATION, /* an operator, constructor or built-in function that computes from all its operands */
    EXPR_TEXTURE,
    EXPR_CONDITIONAL, /* && and || too */
    EXPR_SEQUENCE,
    EXPR_ASSIGN, /* the target becomes the second operand or, if there is an operation, what that makes of
                    both */
    EXPR_CALL,
};

/* How a texture function takes its arguments. */
enum glsl_sampling { SAMPLING_PROJECTIVE = 1, SAMPLING_LEVEL = 2, SAMPLING_GRADIENTS = 4 };

struct glsl_expr {
    const struct glsl_type *type;
    struct glsl_location at;
    uint8_t kind;      /* enum glsl_expr_kind */
    uint8_t operation; /* enum glsl_operation, or enum glsl_sampling */
    uint8_t cost;      /* roughly, in vector operations */
    bool has_effects;
    bool has_sequence; /* it was folded from something with a comma operator */
    bool was_integer;  /* a float that may stand for an int too: its first operand, which folding keeps */
    bool postfix;      /* an assignment that gives the old value */
    int count;
    union {
        const uint32_t *words; /* a constant's scalars, as the IR has them */
        struct glsl_variable *variable;
        const struct glsl_function *function;
        int offset; /* of a field */
        uint8_t components[4];
    };
    struct glsl_expr *operands[];
};

enum glsl_statement_kind {
    STATEMENT_BLOCK,
    STATEMENT_DECLARATION,
    STATEMENT_EXPRESSION,
    STATEMENT_IF,
    STATEMENT_LOOP,
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_RETURN,
    STATEMENT_DISCARD,
};

/* A pointer to a statement is to a list of them, and NULL is the empty list. */
struct glsl_statement {
    struct glsl_statement *next;
    enum glsl_statement_kind kind;
    struct glsl_location at;
    bool continues; /* a loop with a `continue` of its own */
    const struct glsl_variable *variable;
    const struct glsl_expr *expr; /* also a condition, or what is returned */
    struct glsl_statement *body, *otherwise;
    /* A loop repeats `test`, `body` and `step`. One of the first and last holds the break that ends it. */
    struct glsl_statement *test, *step;
};

struct glsl_function {
    const char *name;
    struct glsl_location at;
    int id; /* from 0, in its shader */
    const struct glsl_type *type;
    uint8_t precision;
    LIST(struct glsl_variable *) parameters;
    bool defined;
    bool returns_early; /* somewhere but in its last statement */
    struct glsl_statement *body;
    LIST(const struct glsl_function *) callees;
    LIST(const struct glsl_variable *) globals; /* those that its body names */
    struct glsl_function *overload;             /* the next of the same name */
    const struct glsl_function *last_caller;
};

struct glsl_unit {
    struct glsl_language language;
    int variable_count;
    LIST(struct glsl_variable *) globals; /* with the built-in ones that it names */
    /* The first has an empty name. Its body declares the global variables, and runs before main. */
    LIST(struct glsl_function *) functions;
};
