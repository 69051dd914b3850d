/* Builds the source form. */
#include "compiler/ir/ir.h"
#include "compiler/ir/math.h"

#include <assert.h>

void ir_set_exact(struct ir_builder *b) { b->exact = true; }
void ir_set_loop_budget(struct ir_builder *b, int turns) { b->loop_budget = turns; }

ir_value ir_literal(struct ir_builder *b, enum ir_type type, uint32_t bits)
{
    return ir_emit(b, (struct ir_node){.kind = IR_LITERAL, .type = type, .value = (int32_t)bits});
}

ir_value ir_float(struct ir_builder *b, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ir_literal(b, IR_FLOAT, bits);
}

ir_value ir_int(struct ir_builder *b, int32_t value) { return ir_literal(b, IR_INT, value); }
ir_value ir_bool(struct ir_builder *b, bool value) { return ir_literal(b, IR_BOOL, value ? UINT32_MAX : 0); }

bool ir_is_literal(const struct ir_builder *b, ir_value value, uint32_t *bits)
{
    *bits = ir_node(b, value)->value;
    return ir_node(b, value)->kind == IR_LITERAL;
}

bool ir_is_float(const struct ir_builder *b, ir_value value, float *number)
{
    memcpy(number, &ir_node(b, value)->value, sizeof *number);
    return ir_node(b, value)->kind == IR_LITERAL;
}

bool ir_is_uniform(const struct ir_builder *b, ir_value value) { return ir_node(b, value)->uniform; }

static ir_value operate(struct ir_builder *b, enum ir_op op, ir_value x, ir_value y, ir_value z)
{
    const struct ir_operation_info *info = &ir_operations[op];
    struct ir_node node = {.kind = op, .type = info->type, .count = info->count, .args = {x, y, z}};
    assert(node.args[info->count - 1] && (info->count == 3 || !node.args[info->count]));
    if (info->type == IR_SAME) {
        /* A mask keeps the type of what it is applied to. */
        node.type = ir_node(b, node.args[info->count - 2])->type;
        if (node.type == IR_BOOL)
            node.type = ir_node(b, node.args[info->count - 1])->type;
    }
    return ir_emit(b, node);
}

ir_value ir_unary(struct ir_builder *b, enum ir_op op, ir_value x) { return operate(b, op, x, 0, 0); }

ir_value ir_binary(struct ir_builder *b, enum ir_op op, ir_value x, ir_value y)
{
    return operate(b, op, x, y, 0);
}

ir_value ir_select(struct ir_builder *b, ir_value condition, ir_value yes, ir_value no)
{
    return operate(b, IR_SELECT, condition, yes, no);
}

ir_value ir_not(struct ir_builder *b, ir_value condition)
{
    return ir_binary(b, IR_XOR, condition, ir_bool(b, true));
}

ir_value ir_ddx(struct ir_builder *b, ir_value x)
{
    return ir_emit(b, (struct ir_node){.kind = IR_DDX, .count = 1, .args = {x}});
}

ir_value ir_ddy(struct ir_builder *b, ir_value x)
{
    return ir_emit(b, (struct ir_node){.kind = IR_DDY, .count = 1, .args = {x}});
}

ir_value ir_input(struct ir_builder *b, enum ir_type type, int slot, int component)
{
    assert(slot < PROGRAM_MAX_SLOTS);
    return ir_emit(b, (struct ir_node){.kind = IR_INPUT, .type = type, .value = 4 * slot + component});
}

void ir_output(struct ir_builder *b, int slot, int component, ir_value value)
{
    assert(slot < PROGRAM_MAX_SLOTS && !b->open.count);
    ir_append(
        b, (struct ir_node){.kind = IR_OUTPUT, .count = 1, .value = 4 * slot + component, .args = {value}});
}

ir_value ir_constant(struct ir_builder *b, enum ir_type type, int word)
{
    return ir_emit(b, (struct ir_node){.kind = IR_CONSTANT, .type = type, .value = word});
}

ir_value ir_element_offset(struct ir_builder *b, struct ir_element element)
{
    ir_value index = ir_binary(b, IR_IMAX, element.index, ir_int(b, 0));
    index = element.count > 1 ? ir_binary(b, IR_IMIN, index, ir_int(b, element.count - 1)) : ir_int(b, 0);
    return ir_binary(b, IR_IMUL, index, ir_int(b, element.stride));
}

ir_value ir_constant_element(struct ir_builder *b, enum ir_type type, struct ir_element element)
{
    /* Fetching a whole vector for each lane costs little more than fetching one word. */
    int length = element.stride % 4 ? 1 : 4, part = element.first % length;
    ir_value gather = ir_emit(b, (struct ir_node){.kind = IR_GATHER,
                                                  .type = type,
                                                  .count = 1,
                                                  .value = element.first - part,
                                                  .length = length,
                                                  .args = {ir_element_offset(b, element)}});
    return ir_emit(
        b, (struct ir_node){.kind = IR_PART, .type = type, .count = 1, .value = part, .args = {gather}});
}

ir_variable ir_variables(struct ir_builder *b, int count)
{
    struct ir_array array = {b->variables.count, count};
    if (count > IR_MAX_VARIABLES - array.first)
        compilation_fail(b->compilation, b->compilation->length,
                         "the program's variables are too large: the limit is %d words", IR_MAX_VARIABLES);
    int index = LIST_APPEND(b->compilation, b->arrays, array);
    for (int i = 0; i < count; i++)
        LIST_APPEND(b->compilation, b->variables, (struct ir_variable_state){.array = index});
    return array.first;
}

static ir_value remember(struct ir_builder *b, ir_variable variable, ir_value value)
{
    b->variables.items[variable].epoch = b->epoch;
    return b->variables.items[variable].known = value;
}

ir_value ir_load(struct ir_builder *b, enum ir_type type, ir_variable variable)
{
    const struct ir_variable_state *state = &b->variables.items[variable];
    if (state->epoch == b->epoch)
        return state->known ?: ir_literal(b, type, 0);
    return remember(b, variable,
                    ir_append(b, (struct ir_node){.kind = IR_LOAD, .type = type, .value = variable}));
}

void ir_store(struct ir_builder *b, ir_variable variable, ir_value value)
{
    ir_append(b, (struct ir_node){.kind = IR_STORE, .count = 1, .value = variable, .args = {value}});
    remember(b, variable, value);
}

static struct ir_node element_node(enum ir_kind kind, enum ir_type type, struct ir_element element,
                                   ir_value value)
{
    return (struct ir_node){.kind = kind,
                            .type = type,
                            .count = value ? 2 : 1,
                            .value = element.first,
                            .stride = element.stride,
                            .length = element.count,
                            .args = {element.index, value}};
}

ir_value ir_load_element(struct ir_builder *b, enum ir_type type, struct ir_element element)
{
    uint32_t offset;
    if (ir_is_literal(b, ir_element_offset(b, element), &offset))
        return ir_load(b, type, element.first + (int32_t)offset);
    return ir_append(b, element_node(IR_LOAD_ELEMENT, type, element, 0));
}

void ir_store_element(struct ir_builder *b, struct ir_element element, ir_value value)
{
    uint32_t offset;
    if (ir_is_literal(b, ir_element_offset(b, element), &offset)) {
        ir_store(b, element.first + (int32_t)offset, value);
        return;
    }
    ir_append(b, element_node(IR_STORE_ELEMENT, ir_node(b, value)->type, element, value));
    b->epoch++;
}

static ir_label begin(struct ir_builder *b, enum ir_kind kind, ir_value condition)
{
    ir_value node =
        ir_append(b, (struct ir_node){.kind = kind, .count = condition != 0, .args = {condition}});
    LIST_APPEND(b->compilation, b->open, node);
    ir_open_region(b);
    return node;
}

/* The next node ends the innermost branch, block or loop. */
static void finish(struct ir_builder *b)
{
    assert(b->open.count);
    b->nodes.items[b->open.items[--b->open.count]].value = b->nodes.count;
    ir_close_region(b);
    b->epoch++;
}

void ir_begin_if(struct ir_builder *b, ir_value condition) { begin(b, IR_IF, condition); }
ir_label ir_begin_block(struct ir_builder *b) { return begin(b, IR_BLOCK, 0); }

void ir_begin_else(struct ir_builder *b)
{
    finish(b);
    begin(b, IR_ELSE, 0);
}

ir_label ir_begin_loop(struct ir_builder *b)
{
    b->epoch++;
    return begin(b, IR_LOOP, 0);
}

void ir_end(struct ir_builder *b)
{
    finish(b);
    ir_append(b, (struct ir_node){.kind = IR_END});
}

void ir_break(struct ir_builder *b, ir_label label)
{
    assert(!ir_node(b, label)->value);
    ir_append(b, (struct ir_node){.kind = IR_BREAK, .value = label});
}

void ir_break_if(struct ir_builder *b, ir_label label, ir_value condition)
{
    int epoch = b->epoch;
    ir_begin_if(b, condition);
    ir_break(b, label);
    ir_end(b);
    b->epoch = epoch; /* nothing was stored */
}

void ir_discard_if(struct ir_builder *b, ir_value condition)
{
    ir_append(b, (struct ir_node){.kind = IR_DISCARD, .count = 1, .args = {condition}});
}

void ir_sample(struct ir_builder *b, const struct ir_sampling *sampling, ir_value result[4])
{
    struct ir_node node = {.kind = IR_SAMPLE,
                           .count = SAMPLE_ARGUMENTS,
                           .value = sampling->sampler,
                           .target = sampling->target,
                           .shadow = sampling->reference != 0,
                           .explicit_level = sampling->level != 0};
    for (int axis = 0; axis < 3; axis++) {
        ir_value coord = axis == 2 && sampling->reference ? sampling->reference : sampling->coords[axis];
        if (coord && sampling->projector)
            coord = ir_binary(b, IR_FMUL, coord, ir_reciprocal(b, sampling->projector));
        node.args[SAMPLE_COORDS + axis] = coord;
        node.args[SAMPLE_DDX + axis] = sampling->ddx[axis];
        node.args[SAMPLE_DDY + axis] = sampling->ddy[axis];
    }
    node.args[SAMPLE_LOD] = sampling->level ?: sampling->bias;
    ir_value sample = ir_emit(b, node);
    for (int channel = 0; channel < 4; channel++)
        result[channel] = sample + 1 + channel;
}
