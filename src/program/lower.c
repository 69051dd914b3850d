/* Builds the graph by running the IR with nodes for values.
 *
 * Registers, loop counters, return addresses and the count of steps are all variables of each lane, so the
 * engine needs no stacks: there is no recursion. The first block follows the flow for as long as every
 * decision is known, which unrolls preset loops and inlines calls. Most programs end there. Otherwise every
 * instruction that a lane can branch to starts a block as well. */
#include "program/lower.h"
#include "util/macros.h"

#include <math.h>
#include <string.h>

enum { MAX_UNROLLED_INSTRUCTIONS = 2 * PROGRAM_MAX_INSTRUCTIONS };

enum variable {
    VARIABLE_TEMPORARIES,
    VARIABLE_OUTPUTS = 4 * PROGRAM_MAX_TEMPORARIES,
    VARIABLE_WRITE_COUNTS = VARIABLE_OUTPUTS + 4 * PROGRAM_SLOTS,
    VARIABLE_ADDRESSES = VARIABLE_WRITE_COUNTS + 4 * PROGRAM_SLOTS, /* by enum ir_indexing, from a0.x */
    VARIABLE_LOOP = VARIABLE_ADDRESSES + IR_BY_LOOP - IR_BY_ADDRESS_X,
    VARIABLE_LOOP_DEPTH,
    VARIABLE_STATUSES,
    VARIABLE_STEPS = VARIABLE_STATUSES + 2,
    VARIABLE_INPUT_READ,
    VARIABLE_KILLED,
    /* Two for each instruction: a loop's passes left and the outer aL, or a subroutine's return address. */
    VARIABLE_FLOW,
};

struct lowering {
    struct graph *graph;
    const struct ir *ir;
    int *values;      /* of the variables; 0 where the block has not touched one */
    int *array_slots; /* the first constant vector of each array */
    struct table slots;
    bool *starts_block; /* by instruction */
    int steps;          /* not yet added to the variable */
};

static int literal(struct lowering *lowering, float value) { return graph_float(lowering->graph, value); }

static int with_literal(struct lowering *lowering, enum code_operation operation, int node, float value)
{
    return graph_binary(lowering->graph, operation, node, literal(lowering, value));
}

static int read_variable(struct lowering *lowering, int variable)
{
    if (lowering->values[variable])
        return lowering->values[variable];
    return lowering->graph->blocks.count == 1 ? literal(lowering, 0)
                                              : graph_leaf(lowering->graph, NODE_VARIABLE, variable);
}

static int add_to_variable(struct lowering *lowering, int variable, float amount)
{
    return lowering->values[variable] =
               with_literal(lowering, OP_ADD, read_variable(lowering, variable), amount);
}

static int add_slot(struct lowering *lowering, const struct program_binding *binding)
{
    struct graph *graph = lowering->graph;
    int slot = LIST_APPEND(graph->compilation, graph->bindings, *binding);
    if (table_find(&lowering->slots, binding, sizeof *binding) < 0)
        table_add(graph->compilation, &lowering->slots, binding, sizeof *binding, slot);
    return slot;
}

static int read_parameter(struct lowering *lowering, int parameter, int component)
{
    const struct program_binding *binding = &lowering->ir->parameters.items[parameter];
    if (binding->kind == BINDING_LITERAL)
        return literal(lowering, binding->value[component]);
    int slot = table_find(&lowering->slots, binding, sizeof *binding);
    return graph_leaf(lowering->graph, NODE_CONSTANT,
                      4 * (slot < 0 ? add_slot(lowering, binding) : slot) + component);
}

/* An ARB index outside its array reads the nearer end. The vertex unit ignores an address that does not fit
 * in a byte and wraps the sum at 128; its array ends with the vector that all missing registers read as. */
static int read_indexed(struct lowering *lowering, const struct ir_source *source, int component)
{
    struct graph *graph = lowering->graph;
    struct ir_array array = lowering->ir->arrays.items[source->index];
    struct code_gather gather = {.first = lowering->array_slots[source->index],
                                 .offset = source->offset,
                                 .wrap = -1,
                                 .last = array.count - 1};
    int address = read_variable(lowering, VARIABLE_ADDRESSES + source->indexing - IR_BY_ADDRESS_X);
    if (lowering->ir->vertex_unit) {
        int above = with_literal(lowering, OP_GREATER, address, -129);
        int fits = graph_binary(graph, OP_AND, above, with_literal(lowering, OP_LESS, address, 128));
        address = graph_binary(graph, OP_AND, address, fits);
        gather.wrap = 127;
    }
    float known;
    if (!graph_is_float(graph, address, &known) || !(fabsf(known) < 1e6F))
        return graph_gather(graph, gather, address) + component;
    int index = ((int)known + gather.offset) & gather.wrap;
    return read_parameter(lowering, array.first + CLAMP(index, 0, gather.last), component);
}

static int read_component(struct lowering *lowering, const struct ir_source *source, int component)
{
    if (component >= IR_ZERO)
        return literal(lowering, component == IR_ONE);
    if (source->file == IR_TEMPORARY)
        return read_variable(lowering, VARIABLE_TEMPORARIES + 4 * source->index + component);
    if (source->file == IR_INPUT)
        return graph_leaf(lowering->graph, NODE_INPUT, CODE_PORT(inputs, 4 * source->index + component));
    return source->indexing ? read_indexed(lowering, source, component)
                            : read_parameter(lowering, source->index, component);
}

static void write_result(struct lowering *lowering, const struct ir_instruction *instruction,
                         const int result[4])
{
    const struct ir_destination *destination = &instruction->destination;
    int first = destination->file == IR_TEMPORARY ? VARIABLE_TEMPORARIES
                : destination->file == IR_OUTPUT  ? VARIABLE_OUTPUTS
                                                  : VARIABLE_ADDRESSES;
    FOR_EACH_BIT (c, destination->mask) {
        lowering->values[first + 4 * destination->index + c] = result[c];
        if (destination->file == IR_OUTPUT)
            add_to_variable(lowering, VARIABLE_WRITE_COUNTS + 4 * destination->index + c, 1);
    }
}

static void lower_instruction(struct lowering *lowering, const struct ir_instruction *instruction)
{
    static const enum code_operation comparisons[] = {
        [IR_EQUAL] = OP_EQUAL,     [IR_NOT_EQUAL] = OP_NOT_EQUAL,
        [IR_LESS] = OP_LESS,       [IR_LESS_EQUAL] = OP_LESS_EQUAL,
        [IR_GREATER] = OP_GREATER, [IR_GREATER_EQUAL] = OP_GREATER_EQUAL};
    struct graph *graph = lowering->graph;
    int sources[3][4] = {0}, result[4], *values = lowering->values;
    for (int i = 0; i < 3 && instruction->sources[i].file; i++) {
        const struct ir_source *source = &instruction->sources[i];
        for (int c = 0; c < 4; c++) {
            int node = read_component(lowering, source, source->swizzle[c]);
            sources[i][c] = source->negate >> c & 1 ? graph_negate(graph, node) : node;
        }
    }
    if (ir_reads_input(instruction))
        values[VARIABLE_INPUT_READ] = graph_leaf(graph, NODE_LITERAL, GRAPH_TRUE);

    if (instruction->opcode == IR_KIL) {
        for (int c = 0; c < 4; c++) {
            int negative = with_literal(lowering, OP_LESS, sources[0][c], 0);
            values[VARIABLE_KILLED] =
                graph_binary(graph, OP_OR, read_variable(lowering, VARIABLE_KILLED), negative);
        }
    } else if (instruction->opcode == IR_COMPARE) {
        for (int c = 0; c < 2; c++)
            values[VARIABLE_STATUSES + c] =
                graph_binary(graph, comparisons[instruction->comparisons[c]], sources[0][c], sources[1][c]);
    } else {
        lower_arithmetic(graph, lowering->ir, instruction, sources, result);
        write_result(lowering, instruction, result);
        for (int c = 0; c < 2 && instruction->opcode == IR_LITP; c++)
            values[VARIABLE_STATUSES + c] = with_literal(lowering, OP_GREATER_EQUAL, sources[0][3 * c], 0);
    }
}

static int lower_condition(struct lowering *lowering, const struct ir_instruction *instruction)
{
    struct graph *graph = lowering->graph;
    const struct ir_condition *condition = &instruction->condition;
    int matches[2], holds = graph_leaf(graph, NODE_LITERAL, GRAPH_TRUE);
    for (int i = 0; i < 2; i++) {
        int status = read_variable(lowering, VARIABLE_STATUSES + i);
        matches[i] = condition->expected[i] ? status : graph_not(graph, status);
    }
    if (condition->test == IR_SOURCE_SET)
        holds =
            with_literal(lowering, OP_NOT_EQUAL, read_component(lowering, &instruction->sources[0], 0), 0);
    else if (condition->test >= IR_STATUS_0)
        holds = matches[condition->test - IR_STATUS_0];
    else if (condition->test != IR_ALWAYS)
        holds =
            graph_binary(graph, condition->test == IR_BOTH_STATUSES ? OP_AND : OP_OR, matches[0], matches[1]);
    return condition->invert ? graph_not(graph, holds) : holds;
}

/* The loop's count, start or step, as the byte that the unit would hold. */
static int read_loop_field(struct lowering *lowering, const struct ir_instruction *loop, int field)
{
    struct graph *graph = lowering->graph;
    float low = field == 2 ? -128 : 0;
    int value = read_component(lowering, &loop->sources[0], field);
    value = with_literal(lowering, OP_MIN, with_literal(lowering, OP_MAX, value, low), low + 255);
    int whole = graph_unary(graph, OP_FLOOR, graph_absolute(graph, value));
    return graph_select(graph, value, graph_negate(graph, whole), whole);
}

/* A block's number is that of its first instruction. The exit's is the count of instructions. */
static int block_of(struct lowering *lowering, int instruction) { return literal(lowering, instruction); }

/* Returns each lane's next instruction. */
static int lower_flow(struct lowering *lowering, int index)
{
    struct graph *graph = lowering->graph;
    const struct ir_instruction *instruction = &lowering->ir->instructions.items[index];
    int *values = lowering->values, following = block_of(lowering, index + 1);
    int passes = VARIABLE_FLOW + 2 * (instruction->opcode == IR_LOOP ? index : instruction->partner);
    int outer_loop = passes + 1;
    switch (instruction->opcode) {
    case IR_CALL: values[VARIABLE_FLOW + 2 * instruction->partner] = following; __attribute__((fallthrough));
    case IR_JUMP: {
        int target = block_of(lowering, instruction->target);
        return graph_select(graph, lower_condition(lowering, instruction), target, following);
    }
    case IR_RETURN: return read_variable(lowering, VARIABLE_FLOW + 2 * index);
    case IR_LOOP:
        values[outer_loop] = read_variable(lowering, VARIABLE_LOOP);
        values[passes] = read_loop_field(lowering, instruction, 0);
        values[VARIABLE_LOOP] = read_loop_field(lowering, instruction, 1);
        add_to_variable(lowering, VARIABLE_LOOP_DEPTH, 1);
        return following;
    case IR_REPEAT: {
        int step = read_loop_field(lowering, &lowering->ir->instructions.items[instruction->partner], 2);
        values[VARIABLE_LOOP] = graph_binary(graph, OP_ADD, read_variable(lowering, VARIABLE_LOOP), step);
        int done = with_literal(lowering, OP_LESS, add_to_variable(lowering, passes, -1), 0);
        return graph_select(graph, done, following, block_of(lowering, instruction->partner + 1));
    }
    case IR_LEAVE_LOOP: {
        int nested =
            with_literal(lowering, OP_GREATER, add_to_variable(lowering, VARIABLE_LOOP_DEPTH, -1), 0);
        int outer = read_variable(lowering, outer_loop);
        values[VARIABLE_LOOP] = graph_select(graph, nested, outer, read_variable(lowering, VARIABLE_LOOP));
        return following;
    }
    case IR_END: return block_of(lowering, lowering->ir->instructions.count);
    default: return following;
    }
}

/* Lowers instructions from `index` on, and returns each lane's next one. */
static int trace(struct lowering *lowering, int index, int unroll)
{
    const struct ir *ir = lowering->ir;
    for (;; unroll--) {
        const struct ir_instruction *instruction = &ir->instructions.items[index];
        lowering->steps += !instruction->marker;
        if (instruction->opcode < IR_NOP)
            lower_instruction(lowering, instruction);
        int next = lower_flow(lowering, index);
        float known;
        if (!graph_is_float(lowering->graph, next, &known))
            return next;
        index = (int)known;
        if (index == ir->instructions.count || (lowering->starts_block[index] && unroll <= 0))
            return next;
    }
}

static int over_budget(struct lowering *lowering)
{
    int steps = add_to_variable(lowering, VARIABLE_STEPS, lowering->steps);
    lowering->steps = 0;
    return with_literal(lowering, OP_GREATER, steps, VERTEX_UNIT_STEP_BUDGET);
}

static void end_block(struct lowering *lowering, int next)
{
    struct graph *graph = lowering->graph;
    next = graph_select(graph, over_budget(lowering), block_of(lowering, lowering->ir->instructions.count),
                        next);
    for (int variable = 0; variable < graph->variable_count; variable++)
        if (lowering->values[variable] || graph->blocks.count == 1)
            graph_store(graph, STORE_VARIABLE, variable, read_variable(lowering, variable));
    graph_store(graph, STORE_BRANCH, 0, next);
    memset(lowering->values, 0, graph->variable_count * sizeof *lowering->values);
}

static int lower_fault(struct lowering *lowering)
{
    struct graph *graph = lowering->graph;
    const struct ir *ir = lowering->ir;
    int fault = over_budget(lowering);
    for (int lane = 0; lane < 4 * PROGRAM_SLOTS; lane++) {
        int writes = read_variable(lowering, VARIABLE_WRITE_COUNTS + lane);
        if (ir->lanes_to_write >> lane & 1)
            fault = graph_binary(graph, OP_OR, fault, with_literal(lowering, OP_LESS, writes, 1));
        if (ir->lanes_not_to_rewrite >> lane & 1)
            fault = graph_binary(graph, OP_OR, fault, with_literal(lowering, OP_GREATER, writes, 1));
    }
    if (ir->check_input_read)
        fault =
            graph_binary(graph, OP_OR, fault, graph_not(graph, read_variable(lowering, VARIABLE_INPUT_READ)));
    return fault;
}

static void lower_exit(struct lowering *lowering)
{
    struct graph *graph = lowering->graph;
    const struct ir *ir = lowering->ir;
    int never = literal(lowering, 0), fault = ir->vertex_unit ? lower_fault(lowering) : never;
    for (int slot = 0; slot < PROGRAM_SLOTS; slot++) {
        FOR_EACH_BIT (c, ir->header.output_masks[slot]) {
            int value = read_variable(lowering, VARIABLE_OUTPUTS + ir->output_lanes[slot][c]);
            /* True is a NaN, which drops the vertex's primitives. */
            if (slot == VARYING_POSITION)
                value = graph_binary(graph, OP_OR, value, fault);
            graph_store(graph, STORE_OUTPUT, CODE_PORT(outputs, 4 * slot + c), value);
        }
    }
    if (fault != never)
        graph_store(graph, STORE_FAULT, 0, fault);
    int killed = lowering->values[VARIABLE_KILLED];
    if (killed && killed != never) {
        int coverage = graph_leaf(graph, NODE_INPUT, CODE_PORT(coverage, 0));
        graph_store(graph, STORE_OUTPUT, CODE_PORT(coverage, 0),
                    graph_select(graph, killed, never, coverage));
    }
}

static void find_block_starts(struct lowering *lowering)
{
    const struct ir *ir = lowering->ir;
    for (int i = 0; i < ir->instructions.count; i++) {
        const struct ir_instruction *instruction = &ir->instructions.items[i];
        if (instruction->opcode == IR_JUMP || instruction->opcode == IR_CALL) {
            lowering->starts_block[instruction->target] = true;
            lowering->starts_block[i + 1] |=
                instruction->opcode == IR_CALL || instruction->condition.test != IR_ALWAYS;
        } else if (instruction->opcode == IR_LOOP || instruction->opcode == IR_REPEAT) {
            lowering->starts_block[i + 1] = true;
        }
    }
}

void lower_program(struct graph *graph, const struct ir *ir)
{
    struct compilation *compilation = graph->compilation;
    int count = ir->instructions.count;
    graph->exact = ir->vertex_unit;
    graph->variable_count = VARIABLE_FLOW + (ir->vertex_unit ? 2 * count : 0);
    struct lowering lowering = {
        .graph = graph,
        .ir = ir,
        .values = compilation_allocate(compilation, graph->variable_count, sizeof(int)),
        .array_slots = compilation_allocate(compilation, ir->arrays.count, sizeof(int)),
        .starts_block = compilation_allocate(compilation, count + 1, sizeof(bool)),
    };
    for (int i = 0; i < ir->arrays.count; i++) {
        lowering.array_slots[i] = graph->bindings.count;
        for (int k = 0; k < ir->arrays.items[i].count; k++)
            add_slot(&lowering, &ir->parameters.items[ir->arrays.items[i].first + k]);
    }
    find_block_starts(&lowering);

    graph_begin_block(graph, count);
    int next = trace(&lowering, ir->entry, MAX_UNROLLED_INSTRUCTIONS);
    if (next != block_of(&lowering, count)) {
        end_block(&lowering, next);
        for (int index = 0; index < count; index++) {
            if (!lowering.starts_block[index])
                continue;
            graph_begin_block(graph, index);
            end_block(&lowering, trace(&lowering, index, 0));
        }
        graph_begin_block(graph, count);
    }
    lower_exit(&lowering);
}
