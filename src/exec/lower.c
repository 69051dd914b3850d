/* Makes instructions. Phis and merges become variables, with a copy on each way in. */
#include "compiler/passes/passes.h"
#include "exec/build.h"

struct lowering {
    struct exec_builder *builder;
    const struct ir_builder *ssa;
    const bool *coherent;
    struct exec_operand *operands; /* by node */
    ir_value *joins; /* by node: an IF's or LOOP's first merge or phi, and the next of each of those */
    int *places;     /* by node: where an IF or LOOP is in the body, and a sample's number */
    int *tests;      /* by node: where a LOOP's WHILE is */
    int sampled;     /* where the last sample is, or -1 */
};

static struct exec_operand new_value(struct exec_builder *builder)
{
    return (struct exec_operand){.storage = EXEC_VARIABLE, .index = builder->value_count++};
}

static int emit(struct lowering *lowering, struct exec_instruction instruction)
{
    return LIST_APPEND(lowering->builder->compilation, lowering->builder->body, instruction);
}

static struct exec_operand copy(struct lowering *lowering, struct exec_operand to, struct exec_operand from)
{
    if (to.storage != from.storage || to.index != from.index)
        emit(lowering, (struct exec_instruction){.op = EXEC_COPY, .result = to, .args = {from}});
    return to;
}

static struct exec_instruction instruction_of(const struct lowering *lowering, int op, ir_value value)
{
    const struct ir_node *node = ir_node(lowering->ssa, value);
    struct exec_instruction instruction = {
        .op = (int16_t)op, .value = node->value, .result = lowering->operands[value]};
    for (int k = 0; k < node->count; k++)
        instruction.args[k] = lowering->operands[node->args[k]];
    if (op >= IR_SHL && op <= IR_FBYTE)
        instruction.value = ir_node(lowering->ssa, node->args[1])->value;
    return instruction;
}

static void lower_gather(struct lowering *lowering, ir_value value, instruction_list *list)
{
    const struct ir_node *node = ir_node(lowering->ssa, value);
    bool broadcast = lowering->coherent[value];
    int first = list->count;
    for (int part = 0; part < node->length; part++) {
        struct exec_instruction instruction =
            instruction_of(lowering, broadcast ? EXEC_BROADCAST : EXEC_GATHER, value);
        instruction.value += part;
        instruction.result = lowering->operands[value + 1 + part];
        if (instruction.result.storage)
            LIST_APPEND(lowering->builder->compilation, *list, instruction);
    }
    if (!broadcast && node->length == 4)
        list->items[first].group = (int16_t)(list->count - first);
}

static bool has_operand(const struct ir_node *node)
{
    return (node->kind < IR_OUTPUT && !ir_part_count(node)) || node->kind == IR_LOAD_ELEMENT ||
           node->kind == IR_MERGE || node->kind == IR_PHI;
}

/* Literals are numbered first, then constants, and then the rest. */
static int pass_of(const struct ir_node *node)
{
    return node->kind == IR_LITERAL ? 0 : node->kind == IR_CONSTANT ? 1 : 2;
}

static void name_operands(struct lowering *lowering)
{
    struct exec_builder *builder = lowering->builder;
    for (int pass = 0; pass < 3; pass++)
        for (int i = 1; i < lowering->ssa->nodes.count; i++) {
            const struct ir_node *node = ir_node(lowering->ssa, i);
            struct exec_operand *operand = &lowering->operands[i];
            if (!builder->uses[i] || pass_of(node) != pass || !has_operand(node))
                continue;
            if (node->kind == IR_LITERAL)
                LIST_APPEND(builder->compilation, builder->literals, (uint32_t)node->value);
            if (node->kind == IR_CONSTANT)
                LIST_APPEND(builder->compilation, builder->constants, node->value);
            if (node->uniform)
                *operand = (struct exec_operand){.storage = EXEC_SCALAR, .index = builder->scalar_count++};
            else if (node->kind == IR_INPUT)
                *operand = (struct exec_operand){.storage = EXEC_INPUT, .index = node->value};
            else
                *operand = new_value(builder);
            if (node->kind == IR_MERGE || node->kind == IR_PHI) {
                lowering->joins[i] = lowering->joins[node->value];
                lowering->joins[node->value] = i;
            }
        }
}

static void lower_prologue(struct lowering *lowering)
{
    struct exec_builder *builder = lowering->builder;
    for (int i = 1; i < lowering->ssa->nodes.count; i++) {
        const struct ir_node *node = ir_node(lowering->ssa, i);
        if (!builder->uses[i] || !node->uniform)
            continue;
        if (node->kind < IR_OPERATION_COUNT)
            LIST_APPEND(builder->compilation, builder->prologue, instruction_of(lowering, node->kind, i));
        if (node->kind == IR_GATHER) {
            lower_gather(lowering, i, &builder->prologue);
            builder->layout.prologue_indexes = true;
        }
    }
}

static void lower_sample(struct lowering *lowering, ir_value value)
{
    struct exec_builder *builder = lowering->builder;
    const struct ir_node *node = ir_node(lowering->ssa, value);
    struct exec_sample sample = {.sampler = node->value,
                                 .lod = node->affine             ? EXEC_LOD_AFFINE
                                        : node->args[SAMPLE_DDX] ? EXEC_LOD_GRADIENTS
                                        : node->explicit_level   ? EXEC_LOD_EXPLICIT
                                                                 : EXEC_LOD_IMPLICIT};
    for (int k = 0; k < SAMPLE_ARGUMENTS; k++) {
        sample.args[k] = lowering->operands[node->args[k]];
        if (sample.args[k].storage == EXEC_SCALAR && !node->affine)
            sample.args[k] = copy(lowering, new_value(builder), sample.args[k]);
    }
    memcpy(sample.results, lowering->operands + value + 1, sizeof sample.results);
    int index = LIST_APPEND(builder->compilation, builder->samples, sample);
    lowering->places[value] = index;
    lowering->sampled = emit(lowering, (struct exec_instruction){.op = EXEC_SAMPLE, .value = index});

    struct program *header = &builder->header;
    header->textures |= 1U << node->value;
    header->shadow_textures |= (uint32_t)node->shadow << node->value;
    if (node->value < PROGRAM_MAX_TEXTURES)
        header->texture_targets[node->value] = node->target;
}

static void copy_joins(struct lowering *lowering, ir_value opener, int argument)
{
    for (ir_value join = lowering->joins[opener]; join; join = lowering->joins[join])
        copy(lowering, lowering->operands[join],
             lowering->operands[ir_node(lowering->ssa, join)->args[argument]]);
}

/* All phis change at once, so one that another takes is saved first. */
static void copy_phis(struct lowering *lowering, ir_value loop)
{
    LIST(struct exec_instruction) copies = {0};
    for (ir_value phi = lowering->joins[loop]; phi; phi = lowering->joins[phi]) {
        ir_value next = ir_node(lowering->ssa, phi)->args[1];
        struct exec_operand from = lowering->operands[next];
        if (next != phi && ir_node(lowering->ssa, next)->kind == IR_PHI)
            from = copy(lowering, new_value(lowering->builder), from);
        LIST_APPEND(lowering->builder->compilation, copies,
                    (struct exec_instruction){.result = lowering->operands[phi], .args = {from}});
    }
    for (int i = 0; i < copies.count; i++)
        copy(lowering, copies.items[i].result, copies.items[i].args[0]);
}

static void lower_end(struct lowering *lowering, ir_value opener, bool loop)
{
    if (loop)
        copy_phis(lowering, opener);
    else
        copy_joins(lowering, opener, 0);
    int start = lowering->places[opener], test = loop ? lowering->tests[opener] : start;
    int end =
        emit(lowering, (struct exec_instruction){.op = loop ? EXEC_END_LOOP : EXEC_END_IF, .value = start});
    struct exec_instruction *body = lowering->builder->body.items;
    body[test].value = end;
    body[start].group = body[test].group = body[end].group = (int16_t)(lowering->sampled > start);
}

static void lower_node(struct lowering *lowering, ir_value value)
{
    static const uint8_t ops[IR_KIND_COUNT] = {[IR_DDX] = EXEC_DDX,
                                               [IR_DDY] = EXEC_DDY,
                                               [IR_LOAD_ELEMENT] = EXEC_LOAD_ELEMENT,
                                               [IR_STORE_ELEMENT] = EXEC_STORE_ELEMENT};
    const struct ir_node *node = ir_node(lowering->ssa, value);
    switch (node->kind) {
    case IR_GATHER: lower_gather(lowering, value, &lowering->builder->body); break;
    case IR_SAMPLE: lower_sample(lowering, value); break;
    case IR_OUTPUT:
        copy(lowering, (struct exec_operand){.storage = EXEC_OUTPUT, .index = node->value},
             lowering->operands[node->args[0]]);
        break;
    case IR_IF:
    case IR_LOOP:
        copy_joins(lowering, value, node->kind == IR_IF);
        lowering->places[value] =
            emit(lowering, instruction_of(lowering, node->kind == IR_IF ? EXEC_IF : EXEC_LOOP, value));
        break;
    case IR_WHILE:
        lowering->tests[node->value] = emit(lowering, instruction_of(lowering, EXEC_WHILE, value));
        break;
    case IR_END_IF:
    case IR_END_LOOP: lower_end(lowering, node->value, node->kind == IR_END_LOOP); break;
    case IR_MERGE:
    case IR_PHI: break;
    default:
        emit(lowering,
             instruction_of(lowering, node->kind < IR_OPERATION_COUNT ? node->kind : ops[node->kind], value));
    }
}

static void lower_colors(struct lowering *lowering)
{
    for (int i = 0; i < lowering->builder->colors.count; i++) {
        struct color_node *node = &lowering->builder->colors.items[i];
        if (node->kind == COLOR_TEXEL)
            node->values[0] = lowering->places[node->values[0]];
        for (int c = 0; c < 4 && node->kind == COLOR_CONSTANT; c++)
            node->values[c] = node->values[c] ? lowering->operands[node->values[c]].index + 1 : 0;
    }
}

void exec_lower(struct exec_builder *builder)
{
    struct compilation *compilation = builder->compilation;
    const int count = builder->ssa->nodes.count;
    struct lowering lowering = {
        .builder = builder,
        .ssa = builder->ssa,
        .coherent = find_coherent(builder->ssa),
        .operands = compilation_allocate(compilation, count, sizeof(struct exec_operand)),
        .joins = compilation_allocate(compilation, count, sizeof(ir_value)),
        .places = compilation_allocate(compilation, count, sizeof(int)),
        .tests = compilation_allocate(compilation, count, sizeof(int)),
        .sampled = -1,
    };
    name_operands(&lowering);
    lower_prologue(&lowering);
    value_list order = exec_schedule(builder->ssa, builder->uses);
    for (int i = 0; i < order.count; i++)
        lower_node(&lowering, order.items[i]);
    lower_colors(&lowering);
}
