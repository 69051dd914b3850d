/* Turns the graph into code: drops what is dead, moves what is uniform into the prologue, strings values
 * that are used once into chains through the accumulator, and gives the others registers. */
#include "program/lower.h"
#include "util/macros.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* A longer chain is cut. This bounds the recursion, and the side values that wait for their turn. */
enum { MAX_CHAIN = 24 };

struct value {
    int uses;     /* that are still to be emitted */
    int segment;  /* the number of samples before it */
    int depth;    /* of the chain that ends in it */
    bool stored;  /* it needs a place in memory, and is computed in its turn and not inside its user */
    bool lasting; /* it lives across a sample */
    bool pending; /* it waits to be computed inside its user */
    struct code_place place;
};

struct registers {
    LIST(uint32_t) free; /* the last freed is reused first, while it is still in the cache */
    uint32_t bytes;
};

struct emitter {
    struct assembly *assembly;
    struct graph *graph;
    struct program header;
    struct value *values;         /* by node */
    struct code_place *variables; /* BASE_NONE for those that nothing reads */
    struct registers strip, batch;
    uint32_t uniform_bytes;
    int accumulator; /* the node that it holds, or 0 */
    LIST(struct code_op) ops;
    LIST(struct code_gather) gathers;
    LIST(struct code_sample) samples;
    LIST(uint32_t) literals;
};

static const struct code_place nowhere = {BASE_NONE, 0};

static const struct node *node_at(const struct emitter *emitter, int node)
{
    return &emitter->graph->nodes.items[node];
}

static bool is_live(const struct emitter *emitter, const struct graph_store *store)
{
    return store->kind != STORE_VARIABLE || emitter->variables[store->index].base != BASE_NONE;
}

static struct code_place allocate(struct emitter *emitter, enum code_base base)
{
    struct registers *registers = base == BASE_STRIP ? &emitter->strip : &emitter->batch;
    if (registers->free.count)
        return (struct code_place){base, registers->free.items[--registers->free.count]};
    struct code_place place = {base, registers->bytes};
    registers->bytes += base == BASE_STRIP ? CODE_STRIP_REGISTER_BYTES : CODE_BATCH_REGISTER_BYTES;
    return place;
}

/* Counts the uses of what the stores need. Reading a variable brings every store to it to life. */
static void count_uses(struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    for (bool again = true; again;) {
        again = false;
        memset(emitter->values, 0, graph->nodes.count * sizeof *emitter->values);
        for (int i = 0; i < graph->stores.count; i++)
            emitter->values[graph->stores.items[i].node].uses += is_live(emitter, &graph->stores.items[i]);
        for (int i = graph->nodes.count - 1; i > 0; i--) {
            const struct node *node = node_at(emitter, i);
            if (!emitter->values[i].uses)
                continue;
            for (int k = 0; k < 4; k++)
                emitter->values[node->arguments[k]].uses++;
            if (node->kind == NODE_VARIABLE && emitter->variables[node->value].base == BASE_NONE) {
                emitter->variables[node->value] = allocate(emitter, BASE_STRIP);
                again = true;
            }
        }
    }
}

static struct code_place place_leaf(struct emitter *emitter, const struct node *node)
{
    switch (node->kind) {
    case NODE_LITERAL:
        return (struct code_place){BASE_LITERALS,
                                   4 * LIST_APPEND(emitter->assembly, emitter->literals, node->value)};
    case NODE_CONSTANT: return (struct code_place){BASE_CONSTANTS, 4 * node->value};
    case NODE_VARIABLE: return emitter->variables[node->value];
    case NODE_INPUT:
        if (node->value >= BASE_INPUTS)
            emitter->header.input_masks[(node->value - BASE_INPUTS) / 4] |=
                1 << (node->value - BASE_INPUTS) % 4;
        return (struct code_place){node->value, 0};
    default: return nowhere;
    }
}

static void plan_values(struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    int segment = 0;
    emitter->values[0].place = nowhere;
    for (int i = 1; i < graph->nodes.count; i++) {
        const struct node *node = node_at(emitter, i);
        struct value *value = &emitter->values[i];
        value->place = value->uses ? place_leaf(emitter, node) : nowhere;
        if (!value->uses)
            continue;
        segment += node->kind == NODE_SAMPLE;
        value->segment = segment;
        value->lasting = node->kind == NODE_PART && node_at(emitter, node->arguments[0])->kind == NODE_SAMPLE;
        for (int k = 0; k < 4; k++) {
            struct value *argument = &emitter->values[node->arguments[k]];
            bool uniform = node_at(emitter, node->arguments[k])->uniform;
            argument->lasting |= !uniform && argument->segment != segment;
            argument->stored |= argument->lasting || node->kind >= OP_COUNT || uniform != node->uniform;
            if (!argument->stored)
                value->depth = MAX(value->depth, argument->depth + 1);
        }
        value->stored = node->kind >= OP_COUNT || value->uses > 1 || value->depth >= MAX_CHAIN;
    }

    for (int i = 0; i < graph->stores.count; i++) {
        const struct graph_store *store = &graph->stores.items[i];
        struct value *value = &emitter->values[store->node];
        if (!is_live(emitter, store))
            continue;
        value->stored = true;
        value->lasting |= value->segment != segment;
        /* A result is computed straight into its output. */
        if (store->kind == STORE_OUTPUT && value->place.base == BASE_NONE &&
            !node_at(emitter, store->node)->uniform)
            value->place = (struct code_place){store->index, 0};
    }
    for (int i = 1; i < graph->nodes.count; i++)
        emitter->values[i].pending = emitter->values[i].uses && !emitter->values[i].stored;
}

/* Gives a node that is about to be written its place. A uniform one takes `size` bytes. */
static struct code_place define(struct emitter *emitter, int node, uint32_t size)
{
    struct value *value = &emitter->values[node];
    if (value->place.base != BASE_NONE)
        return value->place;
    if (node_at(emitter, node)->uniform) {
        value->place = (struct code_place){BASE_UNIFORMS, emitter->uniform_bytes};
        emitter->uniform_bytes += size;
    } else {
        value->place = allocate(emitter, value->lasting ? BASE_BATCH : BASE_STRIP);
    }
    return value->place;
}

/* Returns the node's place, which is free for the next definition if this was its last use. */
static struct code_place use(struct emitter *emitter, int node)
{
    struct value *value = &emitter->values[node];
    struct code_place place = value->place;
    if (--value->uses <= 0 && node_at(emitter, node)->kind != NODE_VARIABLE &&
        (place.base == BASE_STRIP || place.base == BASE_BATCH)) {
        struct registers *registers = place.base == BASE_STRIP ? &emitter->strip : &emitter->batch;
        LIST_APPEND(emitter->assembly, registers->free, place.offset);
    }
    return place;
}

/* Appends an op, or merges it with the one before. */
static void emit(struct emitter *emitter, enum code_operation operation, struct code_place a,
                 struct code_place b)
{
    static const struct {
        enum code_operation first, second, both;
    } fusions[] = {
        {OP_LOAD, OP_ADD, OP_SUM},
        {OP_LOAD, OP_SUBTRACT, OP_DIFFERENCE},
        {OP_LOAD, OP_MULTIPLY, OP_PRODUCT},
        {OP_LOAD, OP_SAFE_MULTIPLY, OP_SAFE_PRODUCT},
        {OP_MULTIPLY, OP_ADD, OP_MULTIPLY_ADD},
    };
    struct code_op *last = emitter->ops.count ? &emitter->ops.items[emitter->ops.count - 1] : NULL;
    for (size_t i = 0; last && i < ARRAY_COUNT(fusions); i++) {
        if (last->opcode / CODE_FORMS == (int)fusions[i].first && operation == fusions[i].second) {
            last->opcode =
                fusions[i].both * CODE_FORMS + last->opcode % CODE_FORMS + 2 * (a.base <= BASE_LAST_SCALAR);
            last->bases[1] = a.base;
            last->offsets[1] = a.offset;
            return;
        }
    }
    int form = (a.base <= BASE_LAST_SCALAR) + 2 * (b.base <= BASE_LAST_SCALAR);
    LIST_APPEND(emitter->assembly, emitter->ops,
                (struct code_op){operation * CODE_FORMS + form, {a.base, b.base}, {a.offset, b.offset}});
}

/* Emits an op after which the accumulator holds nothing. */
static void emit_barrier(struct emitter *emitter, enum code_operation operation, struct code_place a,
                         struct code_place b)
{
    emit(emitter, operation, a, b);
    emitter->accumulator = 0;
}

static void compute(struct emitter *emitter, int node);

static void compute_and_store(struct emitter *emitter, int node)
{
    compute(emitter, node);
    emit(emitter, OP_STORE, define(emitter, node, sizeof(float)), nowhere);
}

static void bring_to_memory(struct emitter *emitter, int node)
{
    if (emitter->values[node].pending)
        compute_and_store(emitter, node);
}

static void bring_to_accumulator(struct emitter *emitter, int node)
{
    if (emitter->values[node].pending) {
        compute(emitter, node);
        return;
    }
    struct code_place place = use(emitter, node);
    if (emitter->accumulator != node)
        emit(emitter, OP_LOAD, place, nowhere);
    emitter->accumulator = node;
}

/* Emits an operation whose accumulator is `chain`. Unused operands are 0. */
static void combine(struct emitter *emitter, enum code_operation operation, int chain, int a, int b)
{
    bring_to_memory(emitter, a);
    bring_to_memory(emitter, b);
    bring_to_accumulator(emitter, chain);
    struct code_place first = use(emitter, a), second = use(emitter, b);
    if (operation != OP_LOAD)
        emit(emitter, operation, first, second);
}

/* How much is saved by passing the node through the accumulator, and not reading it from memory. */
static int chain_worth(const struct emitter *emitter, int node)
{
    const struct value *value = &emitter->values[node];
    if (value->pending)
        return 2 * value->depth + 2;
    return node == emitter->accumulator ? 3 : !node_at(emitter, node)->uniform;
}

static void compute_binary(struct emitter *emitter, enum code_operation operation, int chain, int other)
{
    if (chain_worth(emitter, other) > chain_worth(emitter, chain)) {
        compute_binary(emitter, code_swapped(operation), other, chain);
        return;
    }
    const struct node *product = node_at(emitter, other);
    int kind = emitter->values[other].pending ? product->kind : OP_COUNT;
    int a = product->arguments[0], b = product->arguments[1];
    if (kind == OP_MULTIPLY && (operation == OP_ADD || operation == OP_SUBTRACT))
        combine(emitter, operation == OP_ADD ? OP_ADD_PRODUCT : OP_SUBTRACT_PRODUCT, chain, a, b);
    else if (kind == OP_SAFE_MULTIPLY && operation == OP_ADD)
        combine(emitter, OP_ADD_SAFE_PRODUCT, chain, a, b);
    else
        combine(emitter, operation, chain, other, 0);
}

static void compute(struct emitter *emitter, int node)
{
    const int *arguments = node_at(emitter, node)->arguments;
    enum code_operation operation = node_at(emitter, node)->kind;
    if (arguments[1] && !arguments[2])
        compute_binary(emitter, operation, arguments[0], arguments[1]);
    else
        combine(emitter, operation, arguments[0], arguments[1], arguments[2]);
    emitter->values[node].pending = false;
    emitter->accumulator = node;
}

static void emit_sample(struct emitter *emitter, int index)
{
    const struct node *node = node_at(emitter, index);
    emit_barrier(emitter, OP_RETURN, nowhere, nowhere);
    struct code_sample sample = {.unit = node->value, .resume = emitter->ops.count};
    for (int c = 0; c < 3; c++)
        sample.coords[c] = use(emitter, node->arguments[c]);
    sample.bias = use(emitter, node->arguments[3]);
    for (int c = 0; c < 4; c++)
        sample.results[c] = emitter->values[index + 1 + c].uses ? define(emitter, index + 1 + c, 0) : nowhere;
    LIST_APPEND(emitter->assembly, emitter->samples, sample);
    emitter->header.textures |= 1U << sample.unit;
}

static void emit_gather(struct emitter *emitter, int index)
{
    const struct node *node = node_at(emitter, index);
    struct code_gather gather = emitter->graph->gathers.items[node->value];
    for (int c = 0; c < 4; c++)
        gather.results[c] = define(emitter, index + 1 + c, CODE_WIDEST_VECTOR);
    for (int c = 0; c < 4; c++)
        if (!emitter->values[index + 1 + c].uses)
            use(emitter, index + 1 + c);
    struct code_place entry = {BASE_NONE, LIST_APPEND(emitter->assembly, emitter->gathers, gather)};
    emit_barrier(emitter, OP_GATHER, use(emitter, node->arguments[0]), entry);
}

static void emit_nodes(struct emitter *emitter, int first, int end, bool uniform)
{
    for (int i = first; i < end; i++) {
        const struct node *node = node_at(emitter, i);
        if (node->uniform != uniform || !emitter->values[i].uses || !emitter->values[i].stored)
            continue;
        if (node->kind == NODE_SAMPLE)
            emit_sample(emitter, i);
        else if (node->kind == NODE_GATHER)
            emit_gather(emitter, i);
        else if (node->kind < OP_COUNT)
            compute_and_store(emitter, i);
    }
}

static void emit_store(struct emitter *emitter, const struct graph_store *store, bool all_active)
{
    if (!is_live(emitter, store) ||
        (store->kind == STORE_OUTPUT && emitter->values[store->node].place.base == (uint32_t)store->index))
        return;
    bring_to_accumulator(emitter, store->node);
    if (store->kind == STORE_OUTPUT)
        emit(emitter, OP_STORE, (struct code_place){store->index, 0}, nowhere);
    else if (store->kind == STORE_VARIABLE)
        emit(emitter, all_active ? OP_STORE : OP_STORE_ACTIVE, emitter->variables[store->index], nowhere);
    else
        emit_barrier(emitter, store->kind == STORE_FAULT ? OP_FAULT : OP_BRANCH, nowhere, nowhere);
}

static void emit_body(struct emitter *emitter, int32_t *starts)
{
    const struct graph *graph = emitter->graph;
    for (int i = 0; i < graph->blocks.count; i++) {
        struct graph_block block = graph->blocks.items[i];
        struct graph_block next = i + 1 < graph->blocks.count
                                      ? graph->blocks.items[i + 1]
                                      : (struct graph_block){0, graph->nodes.count, graph->stores.count};
        starts[block.number] = emitter->ops.count;
        emit_nodes(emitter, block.first_node, next.first_node, false);
        for (int k = block.first_store; k < next.first_store; k++) {
            const struct graph_store *store = &graph->stores.items[k];
            emit_store(emitter, store, i == 0);
            emitter->header.kills |= store->kind == STORE_OUTPUT && store->index == BASE_COVERAGE;
        }
    }
    emit_barrier(emitter, OP_RETURN, nowhere, nowhere);
}

/* Puts everything in one allocation. */
static struct program *package(struct emitter *emitter, struct program_code code, const int32_t *starts,
                               int start_count)
{
    enum { OPS, GATHERS, SAMPLES, LITERALS, STARTS, BINDINGS, PARTS };
    const struct graph *graph = emitter->graph;
    struct {
        const void *items;
        size_t bytes;
    } parts[PARTS] = {
        [OPS] = {emitter->ops.items, emitter->ops.count * sizeof(struct code_op)},
        [GATHERS] = {emitter->gathers.items, emitter->gathers.count * sizeof(struct code_gather)},
        [SAMPLES] = {emitter->samples.items, emitter->samples.count * sizeof(struct code_sample)},
        [LITERALS] = {emitter->literals.items, emitter->literals.count * sizeof(uint32_t)},
        [STARTS] = {starts, start_count * sizeof *starts},
        [BINDINGS] = {graph->bindings.items, graph->bindings.count * sizeof(struct program_binding)},
    };
    size_t bytes = 0;
    for (int i = 0; i < PARTS; i++)
        bytes += parts[i].bytes;
    struct {
        struct program program;
        struct program_code code;
        char data[];
    } *whole = malloc(sizeof *whole + bytes);
    if (!whole)
        assembly_out_of_memory(emitter->assembly);
    char *at = whole->data;
    for (int i = 0; i < PARTS; at += parts[i++].bytes)
        parts[i].items = parts[i].bytes ? memcpy(at, parts[i].items, parts[i].bytes) : NULL;

    struct program *program = &whole->program;
    *program = emitter->header;
    ref_init(&program->ref, free);
    program->bindings = parts[BINDINGS].items;
    program->code = &whole->code;
    code.ops = parts[OPS].items;
    code.gathers = parts[GATHERS].items;
    code.samples = parts[SAMPLES].items;
    code.literals = parts[LITERALS].items;
    code.blocks = parts[STARTS].items;
    whole->code = code;

    uint64_t seed = (uint64_t)program->shadow_textures << 32 | program->fog << 2 |
                    program->position_invariant << 1 | program->stage;
    seed = XXH3_64bits_withSeed(program->texture_targets, sizeof program->texture_targets, seed);
    XXH128_hash_t hash = XXH3_128bits_withSeed(whole->data, bytes, seed);
    program->hash[0] = hash.low64;
    program->hash[1] = hash.high64;
    return program;
}

struct program *emit_program(struct graph *graph, const struct program *header)
{
    struct assembly *assembly = graph->assembly;
    struct emitter emitter = {
        .assembly = assembly,
        .graph = graph,
        .header = *header,
        .values = assembly_allocate(assembly, graph->nodes.count, sizeof(struct value)),
        .variables = assembly_allocate(assembly, graph->variable_count, sizeof(struct code_place)),
    };
    for (int i = 0; i < graph->variable_count; i++)
        emitter.variables[i] = nowhere;
    emitter.header.textures = 0;
    count_uses(&emitter);
    plan_values(&emitter);

    emit_nodes(&emitter, 1, graph->nodes.count, true);
    emit_barrier(&emitter, OP_RETURN, nowhere, nowhere);
    struct program_code code = {.body = emitter.ops.count};
    int start_count = graph->blocks.items[graph->blocks.count - 1].number + 1;
    int32_t *starts = assembly_allocate(assembly, start_count, sizeof *starts);
    emit_body(&emitter, starts);

    code.sample_count = emitter.samples.count;
    code.batch_registers = ALIGN_UP(emitter.uniform_bytes, CODE_WIDEST_VECTOR);
    code.strip_registers = code.batch_registers + emitter.batch.bytes + CODE_BATCH_REGISTER_BYTES;
    if (code.strip_registers + emitter.strip.bytes > PROGRAM_SCRATCH_BYTES)
        assembly_fail(assembly, assembly->length,
                      "the program keeps too many values at once; split it into passes");

    emitter.header.constant_count = graph->bindings.count;
    for (int slot = 0; slot < PROGRAM_SLOTS; slot++) {
        emitter.header.inputs |= (uint32_t)(emitter.header.input_masks[slot] != 0) << slot;
        emitter.header.outputs |= (uint32_t)(emitter.header.output_masks[slot] != 0) << slot;
    }
    return package(&emitter, code, starts, graph->blocks.count > 1 ? start_count : 0);
}
