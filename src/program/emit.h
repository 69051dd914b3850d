/* Turns the graph into code. emit_plan.c finds what is alive and what must be computed in its turn, emit.c
 * orders the rest and gives out registers, and emit_package.c makes the program. */
#pragma once

#include "program/lower.h"

struct value {
    int uses;     /* that are still to be emitted */
    int segment;  /* the number of samples before it is computed */
    int depth;    /* of the chain of unforced values that ends in it */
    bool shared;  /* it has several uses, so it is stored as soon as it is computed */
    bool forced;  /* it is computed and stored in its turn, and not when it is first needed */
    bool lasting; /* it lives across a sample */
    bool pending; /* it has not been needed yet */
    struct code_place place;
};

/* An input that has been an operand, and so has a strip register. */
struct input_copy {
    struct code_place place;
    int epoch; /* in which it was made */
};

struct emitter {
    struct compilation *compilation;
    struct graph *graph;
    struct program header;
    struct program_code code;
    struct value *values;         /* by node */
    struct code_place *variables; /* STORAGE_NONE for those that nothing reads */
    struct input_copy inputs[sizeof(struct program_batch) / sizeof(float *)]; /* by port */
    int epoch;                             /* counts the blocks and samples, which end strips' registers */
    uint32_t low_bytes, high_bytes;        /* of scratch memory, used from each end */
    LIST(uint32_t) free_strip, free_batch; /* the last freed is reused first, while it is in the cache */
    int accumulator;                       /* the node that it holds, or 0 */
    LIST(struct code_op) ops;
    LIST(struct code_gather) gathers;
    LIST(struct code_sample) samples;
    LIST(uint32_t) literals;
    int32_t *starts; /* of the blocks, by number */
    int start_count;
};

static inline const struct node *node_at(const struct emitter *emitter, int node)
{
    return &emitter->graph->nodes.items[node];
}

static inline bool is_live(const struct emitter *emitter, const struct graph_store *store)
{
    return store->kind != STORE_VARIABLE || emitter->variables[store->index].storage != STORAGE_NONE;
}

struct code_place emit_allocate(struct emitter *emitter, enum code_storage storage);
void emit_plan(struct emitter *emitter);
/* Puts everything in one allocation. */
struct program *emit_package(const struct emitter *emitter);
