/* What must be known of the source form ahead of the walk: what parts cost, and which variables they change.
 */
#include "compiler/passes/ssa.h"

#include <limits.h>

/* In arithmetic operations. It makes any branch that holds a sample or a loop worth skipping. */
enum { LONG_COST = 100 };

static int cost_of(const struct ir_node *node)
{
    if (node->kind == IR_SAMPLE || node->kind == IR_LOOP)
        return LONG_COST;
    if (node->kind == IR_GATHER || node->kind == IR_LOAD_ELEMENT || node->kind == IR_STORE_ELEMENT)
        return 4;
    return node->kind < IR_OUTPUT && !ir_floats(node);
}

static int variables_reached(const struct ir_node *node)
{
    return node->kind == IR_LOAD || node->kind == IR_STORE ? 1 : node->length;
}

static void survey_nodes(struct ssa *ssa)
{
    int outer_loop_end = 0;
    for (int i = 1; i < ssa->source->nodes.count; i++) {
        const struct ir_node *node = ir_node(ssa->source, i);
        ssa->costs[i] = ssa->costs[i - 1] + cost_of(node);
        if (node->kind == IR_BLOCK || node->kind == IR_LOOP)
            ssa->labels[i] = compilation_allocate(ssa->compilation, 1, sizeof(struct label));
        if (node->kind == IR_LOOP)
            outer_loop_end = MAX(outer_loop_end, node->value);
        if (node->kind == IR_BREAK)
            ssa->labels[node->value]->is_target = true;
        if (node->kind != IR_LOAD && node->kind != IR_LOAD_ELEMENT)
            continue;
        ssa_spend(ssa, variables_reached(node));
        for (int k = 0; k < variables_reached(node); k++)
            ssa->last_loads.items[node->value + k * node->stride] = MAX(i, outer_loop_end);
    }
}

static void list_once(struct ssa *ssa, variable_list *list, ir_variable variable)
{
    if (ssa->stamps[variable] != ssa->stamp)
        LIST_APPEND(ssa->compilation, *list, variable);
    ssa->stamps[variable] = ssa->stamp;
    ssa_spend(ssa, 1);
}

/* Lists the variables that are stored inside the label, and still matter after node `after`. */
static void list_stored(struct ssa *ssa, int label, int after, variable_list *list)
{
    const int end = ir_node(ssa->source, label)->value;
    ssa->stamp++;
    ssa_spend(ssa, end - label);
    for (int i = label; i < end; i++) {
        const struct ir_node *node = ir_node(ssa->source, i);
        if (node->kind != IR_STORE && node->kind != IR_STORE_ELEMENT)
            continue;
        if (ssa->in_memory[ssa->source->variables.items[node->value].array])
            continue;
        for (int k = 0; k < variables_reached(node); k++)
            if (ssa->last_loads.items[node->value + k * node->stride] > after)
                list_once(ssa, list, node->value + k * node->stride);
    }
}

static ir_variable add_variables(struct ssa *ssa, int count, int last_load)
{
    ssa_spend(ssa, 8 * count);
    for (int i = 0; i < count; i++)
        LIST_APPEND(ssa->compilation, ssa->last_loads, last_load);
    return ssa->last_loads.count - count;
}

void ssa_survey(struct ssa *ssa)
{
    const struct ir_builder *source = ssa->source;
    ssa->costs = compilation_allocate(ssa->compilation, source->nodes.count, sizeof *ssa->costs);
    ssa->labels = compilation_allocate(ssa->compilation, source->nodes.count, sizeof(struct label *));
    ssa->stamps = compilation_allocate(ssa->compilation, source->variables.count, sizeof *ssa->stamps);
    add_variables(ssa, source->variables.count, 0);
    ssa->killed = add_variables(ssa, 1, INT_MAX);
    ssa->turns = add_variables(ssa, 1, INT_MAX);
    survey_nodes(ssa);
    for (int i = 1; i < source->nodes.count; i++) {
        const struct ir_node *node = ir_node(source, i);
        struct label *label = ssa->labels[i];
        if (!label)
            continue;
        if (label->is_target || node->kind == IR_LOOP)
            list_stored(ssa, i, node->value, &label->carried);
        label->left = add_variables(ssa, 1 + label->carried.count, node->value + 1);
    }
    ssa->stamps = compilation_allocate(ssa->compilation, ssa->last_loads.count, sizeof *ssa->stamps);
}

static void list_exits(struct ssa *ssa, variable_list *list, const struct label *label)
{
    if (ssa->stamps[label->left] != ssa->stamp)
        for (int i = 0; i <= label->carried.count; i++)
            list_once(ssa, list, label->left + i);
}

void ssa_survey_loop(struct ssa *ssa, struct frame *loop)
{
    list_stored(ssa, loop->start, loop->start, &loop->looped);
    list_exits(ssa, &loop->looped, ssa->labels[loop->start]);
    loop->counts_turns = ssa->loop_depth > 0;
    for (int i = loop->start + 1; i < loop->end; i++) {
        const struct ir_node *node = ir_node(ssa->source, i);
        if (node->kind == IR_BREAK && node->value < loop->start)
            list_exits(ssa, &loop->looped, ssa->labels[node->value]);
        loop->discards |= node->kind == IR_DISCARD;
        loop->counts_turns |= node->kind == IR_LOOP;
    }
    if (loop->discards)
        list_once(ssa, &loop->looped, ssa->killed);
    if (loop->counts_turns)
        list_once(ssa, &loop->looped, ssa->turns);
}
