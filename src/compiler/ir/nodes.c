/* Makes nodes. Each is folded and shared as it is made, so no pass has to go back for that. */
#include "compiler/passes/passes.h"

#define INFO(name, count, type, commutes) [IR_##name] = {#name, count, type, commutes},
const struct ir_operation_info ir_operations[IR_OPERATION_COUNT] = {IR_OPERATIONS(INFO)};

struct ir_builder *ir_builder_create(struct compilation *compilation)
{
    struct ir_builder *b = compilation_allocate(compilation, 1, sizeof *b);
    b->compilation = compilation;
    b->loop_budget = IR_LOOP_BUDGET;
    LIST_APPEND(compilation, b->regions, (struct ir_region){0});
    /* Node 0 stands for a missing argument, which must not stop folding or hoisting. */
    ir_append(b, (struct ir_node){.kind = IR_LITERAL, .type = IR_BOOL, .uniform = true});
    return b;
}

ir_value ir_append(struct ir_builder *b, struct ir_node node)
{
    if (b->nodes.count == IR_MAX_NODES)
        compilation_fail(b->compilation, b->compilation->length,
                         "the program is too large: the limit is %d operations", IR_MAX_NODES);
    node.region = ir_floats(&node) ? 0 : b->region;
    return LIST_APPEND(b->compilation, b->nodes, node);
}

ir_value ir_emit(struct ir_builder *b, struct ir_node node)
{
    ir_value folded = fold(b, &node);
    if (folded)
        return folded;
    node.uniform = is_uniform(b, &node);
    ir_value *shared = find_common(b, &node);
    if (*shared)
        return *shared;
    ir_value value = *shared = ir_append(b, node);
    for (int part = 0; part < ir_part_count(&node); part++)
        ir_append(b, (struct ir_node){.kind = IR_PART,
                                      .type = node.type,
                                      .count = 1,
                                      .uniform = node.uniform,
                                      .value = part,
                                      .args = {value}});
    return value;
}

ir_value ir_copy(struct ir_builder *b, const struct ir_node *node, const ir_value *copies)
{
    struct ir_node copy = *node;
    for (int k = 0; k < node->count; k++)
        copy.args[k] = copies[node->args[k]];
    return ir_emit(b, copy);
}

void ir_open_region(struct ir_builder *b)
{
    b->region = LIST_APPEND(b->compilation, b->regions, (struct ir_region){.parent = b->region});
}

void ir_close_region(struct ir_builder *b)
{
    b->regions.items[b->region].closed = true;
    b->region = b->regions.items[b->region].parent;
}
