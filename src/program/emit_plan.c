#include "program/emit.h"
#include "util/macros.h"

#include <limits.h>
#include <string.h>

/* A longer chain is cut. This bounds the recursion, and the side values that wait for their turn. */
enum { MAX_CHAIN = 32 };

/* A value may wait for its only user across this many samples. A sum of texels then stays in the accumulator
 * for several terms, while the texels that wait for it still fit in the cache. */
enum { MAX_DEFERRAL = 3 };

struct code_place emit_allocate(struct emitter *emitter, enum code_storage storage)
{
    if (storage == STORAGE_STRIP) {
        if (emitter->free_strip.count)
            return (struct code_place){storage, emitter->free_strip.items[--emitter->free_strip.count]};
        emitter->high_bytes += CODE_STRIP_REGISTER_BYTES;
        return (struct code_place){storage, PROGRAM_SCRATCH_BYTES - emitter->high_bytes};
    }
    if (emitter->free_batch.count)
        return (struct code_place){storage, emitter->free_batch.items[--emitter->free_batch.count]};
    uint32_t offset = ALIGN_UP(emitter->low_bytes, CODE_WIDEST_VECTOR);
    emitter->low_bytes = offset + CODE_BATCH_REGISTER_BYTES;
    return (struct code_place){storage, offset};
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
            if (node->kind == NODE_VARIABLE && !emitter->variables[node->value].storage) {
                emitter->variables[node->value] = emit_allocate(emitter, STORAGE_STRIP);
                again = true;
            }
        }
    }
}

static void place_leaves(struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    int first = INT_MAX, last = -1;
    for (int i = 1; i < graph->nodes.count; i++) {
        const struct node *node = node_at(emitter, i);
        struct code_place *place = &emitter->values[i].place;
        if (!emitter->values[i].uses)
            continue;
        if (node->kind == NODE_LITERAL) {
            *place = (struct code_place){
                STORAGE_SCALAR, 4 * LIST_APPEND(emitter->compilation, emitter->literals, node->value)};
        } else if (node->kind == NODE_CONSTANT) {
            first = MIN(first, (int)node->value);
            last = MAX(last, (int)node->value);
        } else if (node->kind == NODE_VARIABLE) {
            *place = emitter->variables[node->value];
        } else if (node->kind == NODE_INPUT) {
            *place = (struct code_place){STORAGE_PORT, node->value};
            size_t lane = (node->value - CODE_PORT(inputs, 0)) / sizeof(float *);
            if (node->value != CODE_PORT(coverage, 0))
                emitter->header.input_masks[lane / 4] |= 1 << lane % 4;
        }
    }

    struct program_code *code = &emitter->code;
    code->literal_count = emitter->literals.count;
    code->first_constant = first;
    code->constant_count = last < 0 ? 0 : last - first + 1;
    emitter->low_bytes = 4 * (code->literal_count + code->constant_count);
    for (int i = 1; i < graph->nodes.count; i++)
        if (node_at(emitter, i)->kind == NODE_CONSTANT)
            emitter->values[i].place = (struct code_place){
                STORAGE_SCALAR, 4 * (code->literal_count + node_at(emitter, i)->value - first)};
}

static bool is_sampled(const struct emitter *emitter, const struct node *node)
{
    return node->kind == NODE_PART && node_at(emitter, node->arguments[0])->kind == NODE_SAMPLE;
}

/* Returns the number of samples. */
static int find_chains(struct emitter *emitter)
{
    int segment = 0;
    emitter->values[0].forced = true;
    for (int i = 1; i < emitter->graph->nodes.count; i++) {
        const struct node *node = node_at(emitter, i);
        struct value *value = &emitter->values[i];
        if (!value->uses)
            continue;
        for (int k = 0; k < 4; k++) {
            struct value *argument = &emitter->values[node->arguments[k]];
            argument->forced |=
                node->kind >= OP_COUNT || node_at(emitter, node->arguments[k])->uniform != node->uniform;
            if (!argument->forced)
                value->depth = MAX(value->depth, argument->depth + 1);
        }
        segment += node->kind == NODE_SAMPLE;
        value->segment = node->uniform ? 0 : segment;
        value->lasting = is_sampled(emitter, node);
        value->shared = value->uses > 1;
        value->forced = node->kind >= OP_COUNT || value->depth >= MAX_CHAIN;
    }
    return segment;
}

/* Notes that the node is used after `segment` samples. */
static void plan_use(struct emitter *emitter, int node, int segment)
{
    struct value *value = &emitter->values[node];
    if (node_at(emitter, node)->uniform || value->segment == segment)
        return;
    if (!value->forced && !value->shared && segment - value->segment <= MAX_DEFERRAL)
        value->segment = segment;
    else
        value->forced = value->lasting = true;
}

void emit_plan(struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    emitter->high_bytes = CODE_BATCH_REGISTER_BYTES;
    count_uses(emitter);
    place_leaves(emitter);
    int samples = find_chains(emitter);

    for (int i = 0; i < graph->stores.count; i++) {
        const struct graph_store *store = &graph->stores.items[i];
        const struct node *node = node_at(emitter, store->node);
        struct value *value = &emitter->values[store->node];
        if (!is_live(emitter, store))
            continue;
        /* All that reads variables comes before the first store to one. */
        value->forced |= store->kind != STORE_OUTPUT || node->uniform;
        plan_use(emitter, store->node, samples);
        if (store->kind == STORE_OUTPUT && !value->shared && is_sampled(emitter, node))
            value->place = (struct code_place){STORAGE_PORT, store->index};
    }
    for (int i = graph->nodes.count - 1; i > 0; i--) {
        struct value *value = &emitter->values[i];
        value->pending = value->uses && !value->forced;
        for (int k = 0; k < 4 && value->uses; k++)
            plan_use(emitter, node_at(emitter, i)->arguments[k], value->segment);
    }
}
