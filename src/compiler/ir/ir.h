/* The IR as the passes see it: a list of nodes, each after its arguments. A node's number is its value.
 *
 * It has two forms. The source form is what a front end builds, with variables and breaks. passes/ssa.c turns
 * that into the SSA form, in which many invocations run side by side as lanes. There, which lanes are active
 * is an ordinary bool, values are chosen with IR_SELECT, and control flow is taken by all lanes together:
 *
 *     IF mask                     skipped when no lane of the mask is true
 *     END_IF
 *     MERGE inside, outside       `outside` if it was skipped
 *
 *     LOOP
 *     PHI first, next             `next` is the only argument that comes after its user
 *     WHILE mask                  leaves when no lane is true; the values above it may be used after the loop
 *     END_LOOP */
#pragma once

#include "compiler/ir/builder.h"

#include <stdio.h>

/* A node's kind is an enum ir_op, or one of these. */
enum ir_kind {
    IR_LITERAL = IR_OPERATION_COUNT, /* `value` is its bits */
    IR_CONSTANT,                     /* `value` is the word */
    IR_INPUT,                        /* `value` is a port */
    IR_DDX,
    IR_DDY,
    /* The `length` constant words from `value` plus its argument, which is within bounds. */
    IR_GATHER,
    IR_SAMPLE, /* with sampler `value`; the arguments are enum ir_sample_argument */
    IR_PART,   /* word `value` of one of those two, which its parts follow at once */

    /* The nodes from here on are neither shared nor moved. */
    IR_OUTPUT, /* `value` is a port */
    /* Source form: index, and the value to store. `value`, `stride` and `length` are the struct ir_element.
     * SSA form: offset, value and mask. They reach word `value` plus the offset in each lane's memory. */
    IR_LOAD_ELEMENT,
    IR_STORE_ELEMENT,

    /* Source form: `value` is the node that ends the branch or loop. */
    IR_IF,
    IR_LOOP, /* SSA form: `value` is the most turns that it makes, or 0 if its mask sees to that */

    /* Only in the source form. */
    IR_ELSE,
    IR_BLOCK,
    IR_END,
    IR_BREAK, /* `value` is the block or loop */
    IR_DISCARD,
    IR_LOAD, /* `value` is the variable */
    IR_STORE,

    /* Only in the SSA form. `value` is the IF or LOOP. */
    IR_END_IF,
    IR_MERGE,
    IR_PHI,
    IR_WHILE,
    IR_END_LOOP,
    IR_KIND_COUNT,
};

/* A port is 4 * slot + component. This output is true for the lanes that were discarded. */
enum { IR_DISCARD_PORT = 4 * PROGRAM_MAX_SLOTS };

/* Those that a sample does not have are 0. */
enum ir_sample_argument {
    SAMPLE_COORDS,    /* three, of which the last may be the shadow reference */
    SAMPLE_LOD = 3,   /* the bias or the level */
    SAMPLE_DDX,       /* three */
    SAMPLE_DDY = 7,   /* three */
    SAMPLE_MASK = 10, /* the lanes that need the result */
    SAMPLE_ARGUMENTS,
    /* An affine sample's coordinates are inputs. Each may have a uniform scale and offset, or all are divided
     * by one more input. */
    SAMPLE_PROJECTOR = SAMPLE_LOD,
    SAMPLE_SCALES = SAMPLE_DDX,
    SAMPLE_OFFSETS = SAMPLE_DDY,
};

/* Equal nodes are equal in all the bytes before args[count]. */
struct ir_node {
    uint8_t kind, type, count;
    bool uniform; /* it depends only on literals and constants */
    int32_t value;
    union {
        struct {
            int32_t stride, length;
        };
        struct {
            int32_t target;
            bool shadow, explicit_level;
            int16_t affine;
        };
    };
    ir_value args[SAMPLE_ARGUMENTS];
    int32_t region;
};

/* The part of a program in which a value can be used. Region 0 is all of it. */
struct ir_region {
    int parent;
    bool closed;
};

struct ir_variable_state {
    int array; /* the call of ir_variables that made it */
    int epoch; /* `known` holds while this is the builder's */
    ir_value known;
};

struct ir_array {
    int first, count;
};

struct ir_builder {
    struct compilation *compilation;
    bool exact;
    int loop_budget;
    LIST(struct ir_node) nodes;
    LIST(struct ir_region) regions;
    int region;
    struct {
        ir_value *slots;
        unsigned count, capacity;
    } shared;

    /* Only in the source form. */
    LIST(struct ir_variable_state) variables;
    LIST(struct ir_array) arrays;
    LIST(ir_value) open; /* the branches, blocks and loops around the end */
    int epoch;

    /* Only in the SSA form. */
    int element_words; /* the size of each lane's memory, which starts as zeros */
};

struct ir_operation_info {
    const char *name;
    uint8_t count, type;
    bool commutes;
};

extern const struct ir_operation_info ir_operations[IR_OPERATION_COUNT];

/* Making another node may move it, but it stays readable. */
static inline const struct ir_node *ir_node(const struct ir_builder *b, ir_value value)
{
    return &b->nodes.items[value];
}

/* Such a node belongs to no place in the program, so it can be used anywhere. */
static inline bool ir_floats(const struct ir_node *node) { return node->uniform || node->kind == IR_INPUT; }

static inline bool ir_has_bits(const struct ir_builder *b, ir_value value, uint32_t bits)
{
    return ir_node(b, value)->kind == IR_LITERAL && (uint32_t)ir_node(b, value)->value == bits;
}

static inline int ir_part_count(const struct ir_node *node)
{
    return node->kind == IR_SAMPLE ? 4 : node->kind == IR_GATHER ? node->length : 0;
}

/* Adds a node just as it is. */
ir_value ir_append(struct ir_builder *b, struct ir_node node);
/* Adds a node of a kind before IR_OUTPUT, or finds a value that is equal to it. */
ir_value ir_emit(struct ir_builder *b, struct ir_node node);
/* The same for a node of another builder. `copies` maps that one's values to this one's. */
ir_value ir_copy(struct ir_builder *b, const struct ir_node *node, const ir_value *copies);

/* The index of an element, clamped and multiplied by the stride. */
ir_value ir_element_offset(struct ir_builder *b, struct ir_element element);

void ir_open_region(struct ir_builder *b);
void ir_close_region(struct ir_builder *b);

/* Writes the SSA form as text. */
void ir_print(FILE *file, const struct ir_builder *b);
