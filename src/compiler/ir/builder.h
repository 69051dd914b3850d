/* How a front end describes a program: as one invocation would run it, in scalars.
 *
 * A value is defined once, and may be used until the end of the branch, block or loop in which it was made.
 * Variables carry values further, and the compiler turns them into SSA. The builder folds constants and
 * identities, and shares equal values. The compiler unrolls loops and drops what no output needs.
 *
 * Any call may end the compilation, for lack of memory or past IR_MAX_NODES. Nothing recurses, so nesting has
 * no limit of its own. */
#pragma once

#include "compiler/ir/operations.h"
#include "compiler/program.h"
#include "util/compilation.h"

typedef int32_t ir_value;    /* 0 is none */
typedef int32_t ir_variable; /* one word */
typedef int32_t ir_label;    /* of a block or loop */

enum {
    IR_MAX_NODES = 1 << 19,
    IR_MAX_VARIABLES = 1 << 18,
    IR_LOOP_BUDGET = 65536, /* the turns after which a loop ends; nested loops share them */
};

struct ir_builder;

/* It costs a few small allocations, which last as long as the compilation. */
struct ir_builder *ir_builder_create(struct compilation *compilation);

/* The compiler normally takes x * 0 for 0 and x + 0 for x. After this, it respects NaN and the sign of zero.
 */
void ir_set_exact(struct ir_builder *b);
/* In place of IR_LOOP_BUDGET. */
void ir_set_loop_budget(struct ir_builder *b, int turns);

/* Optimises and compiles. `declared` has the members that a front end declares, and is copied with its
 * bindings. Returns one reference, which outlives the compilation. */
struct program *ir_compile(struct ir_builder *b, const struct program *declared);

/* Literals. */
ir_value ir_literal(struct ir_builder *b, enum ir_type type, uint32_t bits);
ir_value ir_float(struct ir_builder *b, float value);
ir_value ir_int(struct ir_builder *b, int32_t value);
ir_value ir_bool(struct ir_builder *b, bool value);
/* These return false if the value is not known yet. A load sees a store if no control flow is between. */
bool ir_is_literal(const struct ir_builder *b, ir_value value, uint32_t *bits);
bool ir_is_float(const struct ir_builder *b, ir_value value, float *number);
/* True if the value is known to depend only on literals and constants. */
bool ir_is_uniform(const struct ir_builder *b, ir_value value);

/* Arithmetic. math.h has more. */
ir_value ir_unary(struct ir_builder *b, enum ir_op op, ir_value x);
ir_value ir_binary(struct ir_builder *b, enum ir_op op, ir_value x, ir_value y);
ir_value ir_select(struct ir_builder *b, ir_value condition, ir_value yes, ir_value no);
ir_value ir_not(struct ir_builder *b, ir_value condition);

/* Differences within a 2x2 quad of fragments, towards greater window x and y. */
ir_value ir_ddx(struct ir_builder *b, ir_value x);
ir_value ir_ddy(struct ir_builder *b, ir_value x);

/* Slots are those of program.h. Each output is given at most once, outside all control flow. */
ir_value ir_input(struct ir_builder *b, enum ir_type type, int slot, int component);
void ir_output(struct ir_builder *b, int slot, int component, ir_value value);

/* The element at `first` + `stride` * `index`, where the index is an int and is clamped below `count`. */
struct ir_element {
    int32_t first, stride, count;
    ir_value index;
};

/* The stage's constants, by word: 4 * vector + component. */
ir_value ir_constant(struct ir_builder *b, enum ir_type type, int word);
ir_value ir_constant_element(struct ir_builder *b, enum ir_type type, struct ir_element element);

/* Returns the first of `count` consecutive variables. They are 0 when the program starts, wherever they are
 * made. The elements of an array must come from one call. An array whose indices are all known after
 * unrolling costs nothing, so copy inputs or literals into one in order to index them. */
ir_variable ir_variables(struct ir_builder *b, int count);
ir_value ir_load(struct ir_builder *b, enum ir_type type, ir_variable variable);
void ir_store(struct ir_builder *b, ir_variable variable, ir_value value);
ir_value ir_load_element(struct ir_builder *b, enum ir_type type, struct ir_element element);
void ir_store_element(struct ir_builder *b, struct ir_element element, ir_value value);

/* Control flow. ir_end closes the innermost if, block or loop. A loop repeats until a break leaves it, and a
 * break may leave any block or loop around it. So `return` is a break from a block around the function's
 * body, and `continue` is a break from a block around the loop's:
 *
 *     for (; test; step) body;    loop L { if (!test) break L;  block C { body }  step } */
void ir_begin_if(struct ir_builder *b, ir_value condition);
void ir_begin_else(struct ir_builder *b);
ir_label ir_begin_block(struct ir_builder *b);
ir_label ir_begin_loop(struct ir_builder *b);
void ir_end(struct ir_builder *b);
void ir_break(struct ir_builder *b, ir_label label);
void ir_break_if(struct ir_builder *b, ir_label label, ir_value condition);

/* A fragment is dropped. It goes on running for the sake of its quad's derivatives, but leaves the loops that
 * this is in. For a vertex, this only reports a fault. */
void ir_discard_if(struct ir_builder *b, ir_value condition);

/* Members that do not apply are 0. With no bias, level or gradients, a fragment program takes the level from
 * the coordinates' derivatives, and a vertex program takes level 0. */
struct ir_sampling {
    int sampler;
    enum program_target target;
    ir_value coords[3];      /* as many as the target has */
    ir_value reference;      /* for a shadow comparison */
    ir_value projector;      /* divides the coordinates and the reference */
    ir_value bias, level;    /* at most one of bias, level and gradients */
    ir_value ddx[3], ddy[3]; /* of the coordinates after projection */
};

/* Allowed anywhere. The compiler fills in the program's `texture_targets` and `shadow_textures`. */
void ir_sample(struct ir_builder *b, const struct ir_sampling *sampling, ir_value result[4]);
