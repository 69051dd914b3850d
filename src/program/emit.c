/* What is uniform goes into the prologue. Most values are computed when they are first needed, so that they
 * are still in the accumulator, and only those that must wait get a register. */
#include "program/emit.h"

static const struct code_place nowhere = {STORAGE_NONE, 0};

/* Gives a node that is about to be written its place. A uniform one takes `size` bytes. */
static struct code_place define(struct emitter *emitter, int node, uint32_t size)
{
    struct value *value = &emitter->values[node];
    if (node_at(emitter, node)->uniform) {
        value->place = (struct code_place){STORAGE_SCALAR, emitter->low_bytes};
        emitter->low_bytes += size;
    } else if (!value->place.storage) {
        value->place = emit_allocate(emitter, value->lasting ? STORAGE_BATCH : STORAGE_STRIP);
    }
    return value->place;
}

/* Returns the node's place, which is free for the next definition if this was its last use. */
static struct code_place use(struct emitter *emitter, int node)
{
    struct value *value = &emitter->values[node];
    struct code_place place = value->place;
    if (--value->uses > 0 || node_at(emitter, node)->kind == NODE_VARIABLE)
        return place;
    if (place.storage == STORAGE_STRIP)
        LIST_APPEND(emitter->compilation, emitter->free_strip, place.offset);
    else if (place.storage == STORAGE_BATCH)
        LIST_APPEND(emitter->compilation, emitter->free_batch, place.offset);
    return place;
}

/* Returns NULL unless the node is an input. */
static struct input_copy *copy_of(struct emitter *emitter, int node)
{
    const struct node *input = node_at(emitter, node);
    return input->kind == NODE_INPUT ? &emitter->inputs[input->value / sizeof(float *)] : NULL;
}

/* True for an input that no operand can reach yet. */
static bool is_outside(struct emitter *emitter, int node)
{
    const struct input_copy *copy = copy_of(emitter, node);
    return copy && copy->epoch != emitter->epoch;
}

static struct code_place use_as_operand(struct emitter *emitter, int node)
{
    const struct input_copy *copy = copy_of(emitter, node);
    return copy ? copy->place : use(emitter, node);
}

static void emit(struct emitter *emitter, enum code_operation operation, struct code_place a,
                 struct code_place b)
{
    struct code_op *last = emitter->ops.count ? &emitter->ops.items[emitter->ops.count - 1] : NULL;
    if (operation == OP_ADD && last && last->opcode / CODE_FORMS == OP_MULTIPLY) {
        operation = OP_MULTIPLY_ADD;
        b = a;
        a = (struct code_place){last->opcode & FORM_SCALAR_A ? STORAGE_SCALAR : STORAGE_STRIP,
                                last->offsets[0]};
        emitter->ops.count--;
    }
    if (operation == OP_INPUT && a.offset != CODE_PORT(coverage, 0))
        emitter->header.computed_inputs |= 1U << (a.offset - CODE_PORT(inputs, 0)) / sizeof(float *[4]);
    int form =
        (a.storage == STORAGE_SCALAR ? FORM_SCALAR_A : 0) | (b.storage == STORAGE_SCALAR ? FORM_SCALAR_B : 0);
    LIST_APPEND(emitter->compilation, emitter->ops,
                (struct code_op){operation * CODE_FORMS + form, {a.offset, b.offset}});
}

/* Emits an op after which the accumulator holds nothing. */
static void emit_barrier(struct emitter *emitter, enum code_operation operation, struct code_place a,
                         struct code_place b)
{
    emit(emitter, operation, a, b);
    emitter->accumulator = 0;
}

static void compute(struct emitter *emitter, int node);

static void store_accumulator(struct emitter *emitter, int node)
{
    emit(emitter, OP_STORE, define(emitter, node, sizeof(float)), nowhere);
}

static void bring_to_accumulator(struct emitter *emitter, int node)
{
    const struct value *value = &emitter->values[node];
    if (value->pending) {
        compute(emitter, node);
        if (!value->shared)
            return;
        store_accumulator(emitter, node);
    }
    bool outside = is_outside(emitter, node);
    struct code_place place = outside ? value->place : use_as_operand(emitter, node);
    if (emitter->accumulator != node)
        emit(emitter, outside ? OP_INPUT : OP_LOAD, place, nowhere);
    emitter->accumulator = node;
}

static void bring_to_memory(struct emitter *emitter, int node)
{
    if (emitter->values[node].pending) {
        compute(emitter, node);
        store_accumulator(emitter, node);
    } else if (is_outside(emitter, node)) {
        struct input_copy *copy = copy_of(emitter, node);
        bring_to_accumulator(emitter, node);
        *copy = (struct input_copy){copy->epoch ? copy->place : emit_allocate(emitter, STORAGE_STRIP),
                                    emitter->epoch};
        emit(emitter, OP_STORE, copy->place, nowhere);
    }
}

/* Emits an operation whose accumulator is `chain`. Unused operands are 0. */
static void combine(struct emitter *emitter, enum code_operation operation, int chain, int a, int b)
{
    bring_to_memory(emitter, a);
    bring_to_memory(emitter, b);
    bring_to_accumulator(emitter, chain);
    struct code_place first = use_as_operand(emitter, a), second = use_as_operand(emitter, b);
    if (operation != OP_LOAD)
        emit(emitter, operation, first, second);
}

/* How much is saved by passing the node through the accumulator, and not reading it from memory. */
static int chain_worth(struct emitter *emitter, int node)
{
    enum { SCALAR, ARRAY, SHORT_CHAIN, HELD, OUTSIDE, LONG_CHAIN };
    const struct value *value = &emitter->values[node];
    if (value->pending)
        return value->depth ? LONG_CHAIN + value->depth : SHORT_CHAIN;
    if (is_outside(emitter, node))
        return OUTSIDE;
    return node == emitter->accumulator ? HELD : node_at(emitter, node)->uniform ? SCALAR : ARRAY;
}

static void compute_binary(struct emitter *emitter, enum code_operation operation, int chain, int other)
{
    if (chain_worth(emitter, other) > chain_worth(emitter, chain)) {
        compute_binary(emitter, code_swapped(operation), other, chain);
        return;
    }
    const struct node *product = node_at(emitter, other);
    int kind = emitter->values[other].pending && !emitter->values[other].shared ? product->kind : OP_COUNT;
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
    emitter->epoch++;
    struct code_sample sample = {.unit = node->value, .resume = emitter->ops.count};
    for (int c = 0; c < 3; c++)
        sample.coords[c] = use(emitter, node->arguments[c]);
    sample.bias = use(emitter, node->arguments[3]);
    for (int c = 0; c < 4; c++)
        sample.results[c] = emitter->values[index + 1 + c].uses ? define(emitter, index + 1 + c, 0) : nowhere;
    LIST_APPEND(emitter->compilation, emitter->samples, sample);
    emitter->header.textures |= 1U << sample.unit;
}

static void emit_gather(struct emitter *emitter, int index)
{
    const struct node *node = node_at(emitter, index);
    bring_to_memory(emitter, node->arguments[0]);
    struct code_gather gather = emitter->graph->gathers.items[node->value];
    for (int c = 0; c < 4; c++)
        gather.results[c] = define(emitter, index + 1 + c, CODE_WIDEST_VECTOR).offset;
    for (int c = 0; c < 4; c++)
        if (!emitter->values[index + 1 + c].uses)
            use(emitter, index + 1 + c);
    struct code_place entry = {STORAGE_NONE, LIST_APPEND(emitter->compilation, emitter->gathers, gather)};
    emit_barrier(emitter, OP_GATHER, use_as_operand(emitter, node->arguments[0]), entry);
}

static void emit_nodes(struct emitter *emitter, int first, int end, bool uniform)
{
    for (int i = first; i < end; i++) {
        const struct node *node = node_at(emitter, i);
        if (node->uniform != uniform || !emitter->values[i].uses || !emitter->values[i].forced)
            continue;
        if (node->kind == NODE_SAMPLE) {
            emit_sample(emitter, i);
        } else if (node->kind == NODE_GATHER) {
            emit_gather(emitter, i);
        } else if (node->kind < OP_COUNT) {
            compute(emitter, i);
            store_accumulator(emitter, i);
        }
    }
}

static void emit_store(struct emitter *emitter, const struct graph_store *store, bool all_active)
{
    bool sampled_in_place = node_at(emitter, store->node)->kind == NODE_PART &&
                            emitter->values[store->node].place.storage == STORAGE_PORT;
    if (!is_live(emitter, store) || sampled_in_place)
        return;
    bring_to_accumulator(emitter, store->node);
    if (store->kind == STORE_OUTPUT)
        emit(emitter, OP_OUTPUT, (struct code_place){STORAGE_PORT, store->index}, nowhere);
    else if (store->kind == STORE_VARIABLE)
        emit(emitter, all_active ? OP_STORE : OP_STORE_ACTIVE, emitter->variables[store->index], nowhere);
    else
        emit_barrier(emitter, store->kind == STORE_FAULT ? OP_FAULT : OP_BRANCH, nowhere, nowhere);
    emitter->header.kills |= store->kind == STORE_OUTPUT && store->index == CODE_PORT(coverage, 0);
}

static void emit_body(struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    emitter->code.body = emitter->ops.count;
    emitter->start_count = graph->blocks.items[graph->blocks.count - 1].number + 1;
    emitter->starts =
        compilation_allocate(emitter->compilation, emitter->start_count, sizeof *emitter->starts);
    for (int i = 0; i < graph->blocks.count; i++) {
        struct graph_block block = graph->blocks.items[i];
        struct graph_block next = i + 1 < graph->blocks.count
                                      ? graph->blocks.items[i + 1]
                                      : (struct graph_block){0, graph->nodes.count, graph->stores.count};
        emitter->epoch++;
        emitter->starts[block.number] = emitter->ops.count;
        emit_nodes(emitter, block.first_node, next.first_node, false);
        for (int k = block.first_store; k < next.first_store; k++)
            emit_store(emitter, &graph->stores.items[k], i == 0);
    }
    emit_barrier(emitter, OP_RETURN, nowhere, nowhere);
    emitter->code.sample_count = emitter->samples.count;
}

/* Nothing jumps between the ops that this joins: blocks and samples follow an op that is not joinable. */
static void join_ops(struct emitter *emitter)
{
#define JOINABLE(name, unused) [OP_##name] = true,
    static const bool joinable[OP_COUNT] = {CODE_JOINABLE_OPERATIONS(JOINABLE, JOINABLE, JOINABLE, )};
    struct code_op *ops = emitter->ops.items;
    for (int i = 0; i < emitter->ops.count; i++) {
        if (!joinable[ops[i].opcode / CODE_FORMS])
            continue;
        bool load = i > 0 && ops[i - 1].opcode == OP_LOAD * CODE_FORMS;
        bool store = ops[i + 1].opcode == OP_STORE * CODE_FORMS;
        ops[i - load].opcode = ops[i].opcode | (load ? FORM_LOAD_FIRST : 0) | (store ? FORM_STORE_AFTER : 0);
    }
}

struct program *emit_program(struct graph *graph, const struct program *header)
{
    struct compilation *compilation = graph->compilation;
    struct emitter emitter = {
        .compilation = compilation,
        .graph = graph,
        .header = *header,
        .values = compilation_allocate(compilation, graph->nodes.count, sizeof(struct value)),
        .variables = compilation_allocate(compilation, graph->variable_count, sizeof(struct code_place)),
    };
    emitter.header.textures = 0;
    emit_plan(&emitter);
    emit_nodes(&emitter, 1, graph->nodes.count, true);
    emit_barrier(&emitter, OP_RETURN, nowhere, nowhere);
    emit_body(&emitter);
    join_ops(&emitter);
    if (emitter.low_bytes + emitter.high_bytes > PROGRAM_SCRATCH_BYTES)
        compilation_fail(compilation, compilation->length,
                         "the program keeps too many values at once; split it into passes");

    emitter.header.constant_count = graph->bindings.count;
    for (int slot = 0; slot < PROGRAM_SLOTS; slot++) {
        emitter.header.inputs |= (uint32_t)(emitter.header.input_masks[slot] != 0) << slot;
        emitter.header.outputs |= (uint32_t)(emitter.header.output_masks[slot] != 0) << slot;
    }
    return emit_package(&emitter);
}
