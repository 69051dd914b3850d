/* Marks what the outputs need, so that values which only feed each other round a loop are dead too. */
#include "compiler/passes/passes.h"

struct marking {
    int *uses;
    ir_value *pending;
    int pending_count;
};

static void use(struct marking *marking, ir_value value)
{
    if (value && !marking->uses[value]++)
        marking->pending[marking->pending_count++] = value;
}

/* For each node, the IF or LOOP that it cannot do without. For each LOOP, its WHILE. */
static void find_structure(const struct ir_builder *ssa, ir_value *owners, ir_value *tests)
{
    ir_value open = 0;
    for (int i = 1; i < ssa->nodes.count; i++) {
        const struct ir_node *node = ir_node(ssa, i);
        owners[i] = node->kind == IR_MERGE ? node->value : ir_floats(node) ? 0 : open;
        if (node->kind == IR_IF || node->kind == IR_LOOP)
            open = i;
        else if (node->kind == IR_END_IF || node->kind == IR_END_LOOP)
            open = owners[node->value];
        else if (node->kind == IR_WHILE)
            tests[node->value] = i;
    }
}

int *count_uses(const struct ir_builder *ssa)
{
    struct compilation *compilation = ssa->compilation;
    const int count = ssa->nodes.count;
    ir_value *owners = compilation_allocate(compilation, count, sizeof *owners);
    ir_value *tests = compilation_allocate(compilation, count, sizeof *tests);
    struct marking marking = {.uses = compilation_allocate(compilation, count, sizeof(int)),
                              .pending = compilation_allocate(compilation, count, sizeof(ir_value))};
    find_structure(ssa, owners, tests);
    for (int i = 1; i < count; i++)
        if (ir_node(ssa, i)->kind == IR_OUTPUT || ir_node(ssa, i)->kind == IR_STORE_ELEMENT)
            use(&marking, i);
    while (marking.pending_count) {
        ir_value value = marking.pending[--marking.pending_count];
        const struct ir_node *node = ir_node(ssa, value);
        for (int k = 0; k < node->count; k++)
            use(&marking, node->args[k]);
        use(&marking, owners[value]);
        use(&marking, tests[value]);
    }
    for (int i = 1; i < count; i++)
        if (ir_node(ssa, i)->kind == IR_END_IF || ir_node(ssa, i)->kind == IR_END_LOOP)
            marking.uses[i] = marking.uses[owners[i]];
    return marking.uses;
}

void remove_dead_code(struct ir_builder *ssa)
{
    const int *uses = count_uses(ssa);
    struct ir_node *nodes = ssa->nodes.items;
    ir_value *numbers = compilation_allocate(ssa->compilation, ssa->nodes.count, sizeof *numbers);
    int count = 1;
    for (int i = 1; i < ssa->nodes.count; i++)
        if (uses[nodes[i].kind == IR_PART ? nodes[i].args[0] : i])
            numbers[i] = count++;
    for (int i = 1; i < ssa->nodes.count; i++) {
        if (!numbers[i])
            continue;
        struct ir_node *node = memmove(&nodes[numbers[i]], &nodes[i], sizeof *node);
        for (int k = 0; k < node->count; k++)
            node->args[k] = numbers[node->args[k]];
        if (node->kind >= IR_END_IF)
            node->value = numbers[node->value];
    }
    ssa->nodes.count = count;
}
