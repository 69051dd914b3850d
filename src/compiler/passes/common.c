/* Common subexpressions. The table holds only numbers and compares the nodes themselves, so it stays right
 * when nodes are taken back, and a node of a closed region just gives up its place. */
#include "compiler/passes/passes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FIRST_CAPACITY = 64 };

static ir_value *probe(const struct ir_builder *b, const struct ir_node *node)
{
    size_t size = offsetof(struct ir_node, args) + node->count * sizeof *node->args;
    for (uint64_t at = XXH3_64bits(node, size);; at++) {
        ir_value *slot = &b->shared.slots[at & (b->shared.capacity - 1)];
        if (!*slot || (*slot < b->nodes.count && memcmp(ir_node(b, *slot), node, size) == 0))
            return slot;
    }
}

static bool is_visible(const struct ir_builder *b, ir_value value)
{
    return !b->regions.items[ir_node(b, value)->region].closed;
}

static void grow(struct ir_builder *b)
{
    b->shared.capacity = FIRST_CAPACITY;
    while (b->shared.capacity < 4U * b->nodes.count)
        b->shared.capacity *= 2;
    b->shared.slots = compilation_allocate(b->compilation, b->shared.capacity, sizeof *b->shared.slots);
    b->shared.count = b->nodes.count;
    for (ir_value value = 1; value < b->nodes.count; value++)
        if (ir_node(b, value)->kind < IR_PART && is_visible(b, value))
            *probe(b, ir_node(b, value)) = value;
}

ir_value *find_common(struct ir_builder *b, const struct ir_node *node)
{
    if (2 * b->shared.count >= b->shared.capacity)
        grow(b);
    ir_value *slot = probe(b, node);
    if (!*slot)
        b->shared.count++;
    else if (!is_visible(b, *slot))
        *slot = 0;
    return slot;
}
