/* Loads and stores. An array is plain variables while its indices are known. With an unknown index, a short
 * one is reached through selects, and a long one lives in memory. */
#include "compiler/passes/ssa.h"

enum { MAX_SELECTED = 8 };

static ir_value access_memory(struct ssa *ssa, const struct ir_node *node, ir_value offset, ir_value stored)
{
    int array = ssa->source->variables.items[node->value].array;
    int word = ssa->memory_words[array] + node->value - ssa->source->arrays.items[array].first;
    return ir_append(ssa->b, (struct ir_node){.kind = stored ? IR_STORE_ELEMENT : IR_LOAD_ELEMENT,
                                              .type = node->type,
                                              .count = stored ? 3 : 1,
                                              .value = word,
                                              .args = {offset, stored, stored ? ssa->mask : 0}});
}

static ir_value access_by_selects(struct ssa *ssa, const struct ir_node *node, ir_value offset,
                                  ir_value stored)
{
    struct ir_builder *b = ssa->b;
    ir_value loaded = ssa->values[node->value];
    for (int k = !stored; k < node->length; k++) {
        ir_variable variable = node->value + k * node->stride;
        ir_value chosen = ir_binary(b, IR_IEQ, offset, ir_int(b, k * node->stride));
        if (stored)
            ssa_set(ssa, variable, ir_select(b, chosen, stored, ssa->values[variable]));
        else
            loaded = ir_select(b, chosen, ssa->values[variable], loaded);
    }
    return loaded;
}

ir_value ssa_access(struct ssa *ssa, const struct ir_node *node)
{
    struct ir_builder *b = ssa->b;
    const bool indexed = node->kind == IR_LOAD_ELEMENT || node->kind == IR_STORE_ELEMENT;
    const int array = ssa->source->variables.items[node->value].array;
    const ir_value stored = ssa->copies[node->args[indexed]];
    ir_value offset = 0;
    if (indexed)
        offset = ir_element_offset(
            b, (struct ir_element){node->value, node->stride, node->length, ssa->copies[node->args[0]]});

    uint32_t known;
    bool is_known = ir_is_literal(b, offset, &known);
    if (!is_known && node->length > MAX_SELECTED && !ssa->in_memory[array])
        ssa->in_memory[array] = ssa->memory_grew = true;
    if (ssa->in_memory[array])
        return access_memory(ssa, node, offset ?: ir_int(b, 0), stored);
    if (!is_known)
        return access_by_selects(ssa, node, offset, stored);
    if (stored)
        ssa_set(ssa, node->value + (int32_t)known, stored);
    return ssa->values[node->value + (int32_t)known];
}
