/* Finds the four-channel operations that give a program's colour, by working back from its four scalars.
 * Channels that are computed alike share an operation, and the others are merged in. */
#include "compiler/colors.h"

enum { NONE = -1 };

/* The value in each channel; 0 where it does not matter. */
struct tuple {
    ir_value values[4];
};

struct finder {
    const struct ir_builder *ssa;
    struct color_node *nodes;
    struct tuple tuples[COLOR_MAX_NODES];
    int count, calls, sources;
    bool failed;
};

/* Equal for values that one node can give. */
struct family {
    int kind, source;
};

static struct family family_of(const struct ir_builder *ssa, ir_value value)
{
    const struct ir_node *node = ir_node(ssa, value), *first = ir_node(ssa, node->args[0]);
    const int slot = node->value / 4;
    if (node->uniform)
        return (struct family){COLOR_CONSTANT, 0};
    switch (node->kind) {
    case IR_PART: return (struct family){first->kind == IR_SAMPLE ? COLOR_TEXEL : NONE, node->args[0]};
    case IR_INPUT:
        if (slot == VARYING_COLOR || slot == VARYING_SECONDARY)
            return (struct family){COLOR_VERTEX, slot};
        return (struct family){
            slot >= VARYING_TEXCOORD0 && slot < VARYING_POINT_COORD ? COLOR_VARYINGS : NONE, 0};
    case IR_FADD: return (struct family){COLOR_ADD, 0};
    case IR_FSUB: return (struct family){COLOR_SUBTRACT, 0};
    case IR_FNEG: return (struct family){COLOR_SUBTRACT_FROM, 0};
    case IR_FMUL: return (struct family){COLOR_MULTIPLY, 0};
    case IR_FMIN: return (struct family){COLOR_MIN, 0};
    case IR_FMAX: return (struct family){COLOR_MAX, 0};
    case IR_FSAT: return (struct family){COLOR_SATURATE, 0};
    default: return (struct family){NONE, 0};
    }
}

static bool are_alike(const struct ir_builder *ssa, ir_value a, ir_value b)
{
    struct family first = family_of(ssa, a), second = family_of(ssa, b);
    return first.kind == second.kind && first.source == second.source;
}

static unsigned channels_of(struct tuple tuple)
{
    unsigned channels = 0;
    for (int c = 0; c < 4; c++)
        channels |= (unsigned)(tuple.values[c] != 0) << c;
    return channels;
}

static int add(struct finder *finder, struct tuple tuple, struct color_node node)
{
    finder->failed |= finder->count == COLOR_MAX_NODES;
    if (finder->failed)
        return NONE;
    node.channels = node.channels ?: channels_of(tuple);
    finder->sources += node.kind >= COLOR_TEXEL && node.kind <= COLOR_VARYINGS;
    finder->tuples[finder->count] = tuple;
    finder->nodes[finder->count] = node;
    return finder->count++;
}

static int add_leaf(struct finder *finder, struct tuple tuple, int kind, const int32_t values[4])
{
    struct color_node node = {.kind = kind, .x = NONE, .y = NONE};
    memcpy(node.values, values, sizeof node.values);
    node.channels = kind == COLOR_CONSTANT || kind == COLOR_VARYINGS ? channels_of(tuple) : 15;
    return add(finder, kind == COLOR_VARYINGS ? tuple : (struct tuple){0}, node);
}

static int find_source(struct finder *finder, struct tuple tuple, struct family family)
{
    int source = finder->count - 1;
    while (source >= 0 &&
           (finder->nodes[source].kind != family.kind || finder->nodes[source].values[0] != family.source))
        source--;
    if (source == NONE)
        source = add_leaf(finder, tuple, family.kind, (int32_t[4]){family.source});
    struct color_node swizzle = {.kind = COLOR_SWIZZLE, .x = (int8_t)source, .y = NONE};
    bool in_order = true;
    FOR_EACH_BIT (c, channels_of(tuple)) {
        const struct ir_node *node = ir_node(finder->ssa, tuple.values[c]);
        swizzle.values[c] = node->value % 4;
        in_order &= swizzle.values[c] == (int)c;
    }
    return in_order ? source : add(finder, tuple, swizzle);
}

static int find(struct finder *finder, struct tuple tuple);

static bool is_operation(const struct finder *finder, int node)
{
    return node != NONE && finder->nodes[node].kind >= COLOR_SWIZZLE;
}

/* The operand that was computed last goes first, since it is still in registers. A constant goes second. */
static int add_binary(struct finder *finder, struct tuple tuple, struct color_node node)
{
    if (finder->failed)
        return NONE;
    if (finder->nodes[node.x].kind == COLOR_CONSTANT ||
        (is_operation(finder, node.y) && (!is_operation(finder, node.x) || node.y > node.x))) {
        SWAP(node.x, node.y);
        node.kind = node.kind == COLOR_SUBTRACT ? COLOR_SUBTRACT_FROM : node.kind;
        node.values[0] = node.kind == COLOR_MERGE ? ~node.values[0] & 15 : 0;
    }
    return add(finder, tuple, node);
}

static int find_operation(struct finder *finder, struct tuple tuple, int kind)
{
    const struct ir_builder *ssa = finder->ssa;
    const struct ir_node *model = ir_node(ssa, tuple.values[__builtin_ctz(channels_of(tuple))]);
    struct tuple operands[2] = {0};
    FOR_EACH_BIT (c, channels_of(tuple)) {
        const ir_value *args = ir_node(ssa, tuple.values[c])->args;
        bool swap = ir_operations[model->kind].commutes && !are_alike(ssa, args[0], model->args[0]) &&
                    are_alike(ssa, args[1], model->args[0]);
        operands[0].values[c] = args[swap];
        operands[1].values[c] = args[!swap];
    }
    struct color_node node = {.kind = kind, .x = (int8_t)find(finder, operands[0]), .y = NONE};
    if (model->kind == IR_FNEG)
        node.y = (int8_t)add_leaf(finder, tuple, COLOR_CONSTANT, (int32_t[4]){0});
    if (model->count == 1)
        return add(finder, tuple, node);
    node.y = (int8_t)find(finder, operands[1]);
    return add_binary(finder, tuple, node);
}

static int find(struct finder *finder, struct tuple tuple)
{
    finder->failed |= ++finder->calls > 4 * COLOR_MAX_NODES;
    if (finder->failed)
        return NONE;
    for (int i = 0; i < finder->count; i++)
        if (!memcmp(&finder->tuples[i], &tuple, sizeof tuple))
            return i;

    const ir_value first = tuple.values[__builtin_ctz(channels_of(tuple))];
    struct tuple groups[2] = {0};
    int32_t ports[4] = {0};
    FOR_EACH_BIT (c, channels_of(tuple)) {
        groups[!are_alike(finder->ssa, first, tuple.values[c])].values[c] = tuple.values[c];
        ports[c] = ir_node(finder->ssa, tuple.values[c])->value;
    }
    if (channels_of(groups[1])) {
        struct color_node merge = {.kind = COLOR_MERGE, .values = {(int32_t)channels_of(groups[1])}};
        merge.x = (int8_t)find(finder, groups[0]);
        merge.y = (int8_t)find(finder, groups[1]);
        return add_binary(finder, tuple, merge);
    }
    const struct family family = family_of(finder->ssa, first);
    switch (family.kind) {
    case NONE: finder->failed = true; return NONE;
    case COLOR_CONSTANT: return add_leaf(finder, tuple, family.kind, tuple.values);
    case COLOR_VARYINGS: return add_leaf(finder, tuple, family.kind, ports);
    case COLOR_TEXEL:
    case COLOR_VERTEX: return find_source(finder, tuple, family);
    default: return find_operation(finder, tuple, family.kind);
    }
}

/* Returns the number of operations. */
static int mark_stored(struct finder *finder)
{
    int operations = 0;
    for (int i = 0, last = NONE; i < finder->count; i++) {
        const struct color_node *node = &finder->nodes[i];
        if (node->x != NONE && node->x != last)
            finder->nodes[node->x].is_stored = true;
        if (node->y != NONE)
            finder->nodes[node->y].is_stored = true;
        last = is_operation(finder, i) ? i : last;
        operations += is_operation(finder, i);
    }
    return operations;
}

struct color_node *find_color_code(const struct ir_builder *ssa, const int ports[4], int *count)
{
    struct tuple color = {0};
    int scalar_operations = 0;
    for (int i = 1; i < ssa->nodes.count; i++) {
        const struct ir_node *node = ir_node(ssa, i);
        bool is_color = false;
        for (int c = 0; c < 4 && node->kind == IR_OUTPUT; c++)
            if (node->value == ports[c]) {
                color.values[c] = node->args[0];
                is_color = true;
            }
        if ((node->kind >= IR_OUTPUT && !is_color) || (node->kind == IR_SAMPLE && !node->affine))
            return NULL;
        scalar_operations += !ir_floats(node) && node->kind < IR_OPERATION_COUNT;
    }
    for (int c = 0; c < 4; c++)
        if (ports[c] != NONE && !color.values[c])
            return NULL;

    struct finder finder = {
        .ssa = ssa,
        .nodes = compilation_allocate(ssa->compilation, COLOR_MAX_NODES, sizeof(struct color_node))};
    find(&finder, color);
    /* An operation costs about eight on floats, and saves converting each source and the result. So many
     * swizzles and merges do not pay. */
    if (finder.failed || finder.sources > COLOR_MAX_SOURCES ||
        8 * mark_stored(&finder) > scalar_operations + 10 * (finder.sources + 1))
        return NULL;
    *count = finder.count;
    return finder.nodes;
}
