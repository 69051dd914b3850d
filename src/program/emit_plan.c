#include "program/emit.h"
#include "util/macros.h"

#include <limits.h>
#include <string.h>

/* A longer chain is cut. This bounds the recursion, and the side values that wait for their turn. */
enum { MAX_CHAIN = 32 };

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
            *place = (struct code_place){STORAGE_SCALAR,
                                         4 * LIST_APPEND(emitter->assembly, emitter->literals, node->value)};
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

static void plan_use(struct emitter *emitter, int node, int segment, bool uniform_user, bool force)
{
    struct value *value = &emitter->values[node];
    bool uniform = node_at(emitter, node)->uniform;
    value->lasting |= !uniform && value->segment != segment;
    value->forced |= force || value->lasting || uniform != uniform_user;
}

void emit_plan(struct emitter *emitter)
{
    const struct graph *graph = emitter->graph;
    emitter->high_bytes = CODE_BATCH_REGISTER_BYTES;
    count_uses(emitter);
    place_leaves(emitter);

    int segment = 0;
    emitter->values[0].forced = true;
    for (int i = 1; i < graph->nodes.count; i++) {
        const struct node *node = node_at(emitter, i);
        struct value *value = &emitter->values[i];
        if (!value->uses)
            continue;
        segment += node->kind == NODE_SAMPLE;
        value->segment = segment;
        value->lasting = is_sampled(emitter, node);
        for (int k = 0; k < 4; k++) {
            plan_use(emitter, node->arguments[k], segment, node->uniform, node->kind >= OP_COUNT);
            if (!emitter->values[node->arguments[k]].forced)
                value->depth = MAX(value->depth, emitter->values[node->arguments[k]].depth + 1);
        }
        value->shared = value->uses > 1;
        value->forced = node->kind >= OP_COUNT || value->depth >= MAX_CHAIN;
    }

    for (int i = 0; i < graph->stores.count; i++) {
        const struct graph_store *store = &graph->stores.items[i];
        struct value *value = &emitter->values[store->node];
        if (!is_live(emitter, store))
            continue;
        /* All that reads variables comes before the first store to one. */
        plan_use(emitter, store->node, segment, false, store->kind != STORE_OUTPUT);
        if (store->kind == STORE_OUTPUT && !value->shared &&
            is_sampled(emitter, node_at(emitter, store->node)))
            value->place = (struct code_place){STORAGE_PORT, store->index};
    }
    for (int i = 1; i < graph->nodes.count; i++)
        emitter->values[i].pending = emitter->values[i].uses && !emitter->values[i].forced;
}
