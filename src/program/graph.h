/* A program as scalar values, each defined once. Making a node folds constants, simplifies, and finds an
 * equal node if there is one, so the graph is optimised as it is built. Nodes follow their arguments. */
#pragma once

#include "compiler/assemble.h"
#include "program/code.h"
#include "util/table.h"

/* A node is an arithmetic code_operation on its arguments (OP_LOAD copies one), or one of these. */
enum node_kind {
    NODE_LITERAL = OP_COUNT, /* `value` holds its bits */
    NODE_CONSTANT,           /* `value` is 4 * vector + component */
    NODE_INPUT,              /* `value` is a port */
    NODE_VARIABLE,           /* variable `value` as the block found it */
    NODE_SAMPLE,             /* of unit `value`, at three coordinates with a bias; four parts follow */
    NODE_GATHER,             /* gathers[value], at an address; four parts follow */
    NODE_PART,               /* component `value` of its argument */
};

/* Nodes are named by number, and 0 is none. */
struct node {
    int kind;
    int arguments[4];
    uint32_t value;
    int block;   /* blocks share only uniform nodes */
    int uniform; /* true if the same in all lanes */
};

enum store_kind {
    STORE_OUTPUT, /* `index` is a port */
    STORE_VARIABLE,
    STORE_FAULT,
    STORE_BRANCH,
};

/* What a block does with its values when it ends, in order. */
struct graph_store {
    enum store_kind kind;
    int index, node;
};

/* All lanes run the first block and the last, and only the last has outputs. */
struct graph_block {
    int number; /* what a branch calls it */
    int first_node, first_store;
};

struct graph {
    struct compilation *compilation;
    bool exact; /* keep the sign of zero and what multiplying by zero does to NaN */
    int variable_count;
    LIST(struct node) nodes;
    LIST(struct graph_store) stores;
    LIST(struct graph_block) blocks;
    LIST(struct code_gather) gathers;
    LIST(struct program_binding) bindings;
    struct table known_nodes, known_gathers;
};

#define GRAPH_TRUE UINT32_MAX

void graph_begin_block(struct graph *graph, int number);
void graph_store(struct graph *graph, enum store_kind kind, int index, int node);

int graph_leaf(struct graph *graph, enum node_kind kind, uint32_t value);
int graph_float(struct graph *graph, float value);
/* Returns false if the node is not a literal. */
bool graph_is_float(const struct graph *graph, int node, float *value);

int graph_unary(struct graph *graph, enum code_operation operation, int a);
int graph_binary(struct graph *graph, enum code_operation operation, int a, int b);
int graph_select(struct graph *graph, int condition, int yes, int no);
int graph_negate(struct graph *graph, int a);
int graph_absolute(struct graph *graph, int a);
int graph_not(struct graph *graph, int a);

/* These return the first of four consecutive nodes. Unused arguments are 0. */
int graph_sample(struct graph *graph, int unit, const int arguments[4]);
int graph_gather(struct graph *graph, struct code_gather gather, int address);

/* The operation that gives the same result with its arguments exchanged. */
enum code_operation code_swapped(enum code_operation operation);
