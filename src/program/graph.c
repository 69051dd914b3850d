#include "program/graph.h"

#include <string.h>

#define SIGN_BIT 0x80000000U
#define ONE_BITS 0x3f800000U

static struct node node_at(const struct graph *graph, int node) { return graph->nodes.items[node]; }

static bool has_bits(const struct graph *graph, int node, uint32_t bits)
{
    return node_at(graph, node).kind == NODE_LITERAL && node_at(graph, node).value == bits;
}

static int intern(struct graph *graph, struct node node)
{
    node.block = node.uniform ? 0 : graph->blocks.count;
    int found = table_find(&graph->known_nodes, &node, sizeof node);
    if (found >= 0)
        return found;
    int index = LIST_APPEND(graph->compilation, graph->nodes, node);
    table_add(graph->compilation, &graph->known_nodes, &graph->nodes.items[index], sizeof node, index);
    return index;
}

static int operation_node(struct graph *graph, int kind, int a, int b, int c)
{
    bool uniform = node_at(graph, a).uniform && node_at(graph, b).uniform && node_at(graph, c).uniform;
    return intern(graph, (struct node){.kind = kind, .arguments = {a, b, c}, .uniform = uniform});
}

/* A copy has a register to itself, with a value for each lane. */
static int copy(struct graph *graph, int node)
{
    return intern(graph, (struct node){.kind = OP_LOAD, .arguments = {node}});
}

void graph_begin_block(struct graph *graph, int number)
{
    /* Node 0 stands for a missing argument, which must not stop folding or hoisting. */
    if (!graph->nodes.count)
        LIST_APPEND(graph->compilation, graph->nodes, (struct node){.kind = NODE_LITERAL, .uniform = true});
    LIST_APPEND(graph->compilation, graph->blocks,
                (struct graph_block){number, graph->nodes.count, graph->stores.count});
}

void graph_store(struct graph *graph, enum store_kind kind, int index, int node)
{
    /* An earlier store may change the variable. */
    if (kind != STORE_OUTPUT && node_at(graph, node).kind == NODE_VARIABLE)
        node = copy(graph, node);
    LIST_APPEND(graph->compilation, graph->stores, (struct graph_store){kind, index, node});
}

int graph_leaf(struct graph *graph, enum node_kind kind, uint32_t value)
{
    return intern(graph, (struct node){.kind = kind, .value = value, .uniform = kind <= NODE_CONSTANT});
}

int graph_float(struct graph *graph, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return graph_leaf(graph, NODE_LITERAL, bits);
}

bool graph_is_float(const struct graph *graph, int node, float *value)
{
    memcpy(value, &graph->nodes.items[node].value, sizeof *value);
    return node_at(graph, node).kind == NODE_LITERAL;
}

enum code_operation code_swapped(enum code_operation operation)
{
    static const uint8_t pairs[][2] = {{OP_SUBTRACT, OP_SUBTRACT_SWAPPED},
                                       {OP_MIN, OP_MIN_SWAPPED},
                                       {OP_MAX, OP_MAX_SWAPPED},
                                       {OP_LESS, OP_GREATER},
                                       {OP_LESS_EQUAL, OP_GREATER_EQUAL}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (operation == pairs[i][0] || operation == pairs[i][1])
            return pairs[i][operation == pairs[i][0]];
    return operation;
}

/* Returns the node that this one negates, or 0. */
static int negated(const struct graph *graph, int node)
{
    struct node found = node_at(graph, node);
    return found.kind == OP_XOR && has_bits(graph, found.arguments[1], SIGN_BIT) ? found.arguments[0] : 0;
}

static int simplify_sum(struct graph *graph, enum code_operation operation, int a, int b)
{
    bool add = operation == OP_ADD;
    if (has_bits(graph, b, add ? SIGN_BIT : 0) || (!graph->exact && has_bits(graph, b, add ? 0 : SIGN_BIT)))
        return a;
    if (negated(graph, b))
        return graph_binary(graph, add ? OP_SUBTRACT : OP_ADD, a, negated(graph, b));
    return add && negated(graph, a) ? graph_binary(graph, OP_SUBTRACT, b, negated(graph, a)) : 0;
}

static int simplify_product(struct graph *graph, enum code_operation operation, int a, int b)
{
    float factor;
    if (operation == OP_SAFE_MULTIPLY)
        return graph_is_float(graph, b, &factor) && __builtin_isnormal(factor)
                   ? graph_binary(graph, OP_MULTIPLY, a, b)
                   : 0;
    if (has_bits(graph, b, ONE_BITS))
        return a;
    if (has_bits(graph, b, ONE_BITS | SIGN_BIT))
        return graph_negate(graph, a);
    if (!graph->exact && has_bits(graph, b, 0))
        return b;
    /* A sign moves outwards, where a sum can absorb it, or onto a uniform factor, where it is free. */
    if (negated(graph, b) && !node_at(graph, b).uniform)
        return graph_negate(graph, graph_binary(graph, OP_MULTIPLY, a, negated(graph, b)));
    if (!negated(graph, a) || node_at(graph, a).uniform)
        return 0;
    if (node_at(graph, b).uniform)
        return graph_binary(graph, OP_MULTIPLY, negated(graph, a), graph_negate(graph, b));
    return graph_negate(graph, graph_binary(graph, OP_MULTIPLY, negated(graph, a), b));
}

/* Returns an equal node that costs less, or 0. */
static int simplify(struct graph *graph, enum code_operation operation, int a, int b)
{
    switch (operation) {
    case OP_ADD:
    case OP_SUBTRACT: return simplify_sum(graph, operation, a, b);
    case OP_MULTIPLY:
    case OP_SAFE_MULTIPLY: return simplify_product(graph, operation, a, b);
    case OP_MIN:
    case OP_MAX: return a == b ? a : 0;
    case OP_AND: return a == b || has_bits(graph, b, GRAPH_TRUE) ? a : has_bits(graph, b, 0) ? b : 0;
    case OP_OR: return a == b || has_bits(graph, b, 0) ? a : has_bits(graph, b, GRAPH_TRUE) ? b : 0;
    case OP_XOR: {
        struct node inner = node_at(graph, a);
        return inner.kind == OP_XOR && inner.arguments[1] == b ? inner.arguments[0] : 0;
    }
    default: return 0;
    }
}

int graph_unary(struct graph *graph, enum code_operation operation, int a)
{
    struct node argument = node_at(graph, a);
    if (argument.kind == NODE_LITERAL)
        return graph_leaf(graph, NODE_LITERAL, code_evaluate(operation, argument.value, 0));
    if (argument.kind == (int)operation && (operation == OP_SATURATE || operation == OP_FLOOR))
        return a;
    return operation_node(graph, operation, a, 0, 0);
}

/* Orders the arguments of a commutative operation: varying, then uniform, then literal. */
static int64_t rank(const struct graph *graph, int node)
{
    struct node found = node_at(graph, node);
    return (int64_t)(found.uniform + (found.kind == NODE_LITERAL)) << 32 | node;
}

int graph_binary(struct graph *graph, enum code_operation operation, int a, int b)
{
    if (node_at(graph, a).kind == NODE_LITERAL && node_at(graph, b).kind == NODE_LITERAL)
        return graph_leaf(graph, NODE_LITERAL,
                          code_evaluate(operation, node_at(graph, a).value, node_at(graph, b).value));
    if (code_swapped(operation) == operation && rank(graph, a) > rank(graph, b))
        return graph_binary(graph, operation, b, a);
    int simpler = simplify(graph, operation, a, b);
    return simpler ? simpler : operation_node(graph, operation, a, b, 0);
}

int graph_select(struct graph *graph, int condition, int yes, int no)
{
    if (node_at(graph, condition).kind == NODE_LITERAL)
        return node_at(graph, condition).value & SIGN_BIT ? yes : no;
    return yes == no ? yes : operation_node(graph, OP_SELECT, condition, yes, no);
}

int graph_negate(struct graph *graph, int a)
{
    return graph_binary(graph, OP_XOR, a, graph_leaf(graph, NODE_LITERAL, SIGN_BIT));
}

int graph_absolute(struct graph *graph, int a)
{
    /* A square has no sign to lose, nor has a sum of squares: this spares RSQ after DP3. */
    int rest = a;
    for (int terms = 0; terms < 4; terms++) {
        struct node sum = node_at(graph, rest), term = node_at(graph, sum.arguments[1]);
        if (sum.kind == OP_MULTIPLY && sum.arguments[0] == sum.arguments[1])
            return a;
        if (sum.kind != OP_ADD || term.kind != OP_MULTIPLY || term.arguments[0] != term.arguments[1])
            break;
        rest = sum.arguments[0];
    }
    return graph_binary(graph, OP_AND, a, graph_leaf(graph, NODE_LITERAL, ~SIGN_BIT));
}

int graph_not(struct graph *graph, int a)
{
    return graph_binary(graph, OP_XOR, a, graph_leaf(graph, NODE_LITERAL, GRAPH_TRUE));
}

static int with_parts(struct graph *graph, struct node node)
{
    int whole = intern(graph, node);
    for (int c = 0; c < 4; c++)
        intern(graph,
               (struct node){.kind = NODE_PART, .arguments = {whole}, .value = c, .uniform = node.uniform});
    return whole + 1;
}

int graph_sample(struct graph *graph, int unit, const int arguments[4])
{
    struct node node = {.kind = NODE_SAMPLE, .value = unit};
    for (int i = 0; i < 4; i++)
        if (arguments[i])
            node.arguments[i] =
                node_at(graph, arguments[i]).uniform ? copy(graph, arguments[i]) : arguments[i];
    return with_parts(graph, node);
}

int graph_gather(struct graph *graph, struct code_gather gather, int address)
{
    int index = table_find(&graph->known_gathers, &gather, sizeof gather);
    if (index < 0) {
        index = LIST_APPEND(graph->compilation, graph->gathers, gather);
        table_add(graph->compilation, &graph->known_gathers, &graph->gathers.items[index], sizeof gather,
                  index);
    }
    return with_parts(graph, (struct node){.kind = NODE_GATHER,
                                           .arguments = {address},
                                           .value = index,
                                           .uniform = node_at(graph, address).uniform});
}
