/* Lowers the vertex unit's control flow, and the rules that only running can check.
 *
 * Loop counters, return addresses and the count of steps are all variables, since there is no recursion.
 * Lowering follows the flow for as long as every decision is known, which unrolls preset loops and inlines
 * calls. Most programs end there. The others may jump anywhere, so they become one loop over all their
 * blocks, in which a block runs if the vertex has come to it. A block is named by the number of its first
 * instruction, as a float, and the exit by the count of instructions. */
#include "compiler/asm/lower.h"
#include "compiler/ir/math.h"
#include "compiler/vertex_unit/unit.h"

enum { MAX_UNROLLED_INSTRUCTIONS = 2 * PROGRAM_MAX_INSTRUCTIONS };

enum variable {
    VARIABLE_WRITE_COUNTS,
    VARIABLE_LOOP_DEPTH = 4 * ASM_SLOTS,
    VARIABLE_STATUSES,
    VARIABLE_STEPS = VARIABLE_STATUSES + 2,
    VARIABLE_INPUT_READ,
    VARIABLE_BLOCK,
    /* Two for each instruction: a loop's passes left and the outer aL, or a subroutine's return address. */
    VARIABLE_FLOW,
};

struct unit_lowering {
    struct asm_lowering shared;
    const struct listing *listing;
    struct ir_builder *b;
    ir_variable variables, loop_register;
    bool *starts_block; /* by instruction */
    int steps;          /* not yet added to the variable */
};

static ir_value with_float(struct ir_builder *b, enum ir_op op, ir_value x, float y)
{
    return ir_binary(b, op, x, ir_float(b, y));
}

static ir_value exceeds(struct ir_builder *b, ir_value x, float limit)
{
    return ir_binary(b, IR_FLT, ir_float(b, limit), x);
}

/* The unit ignores an address that does not fit in a byte, and wraps the sum at 128. Its array ends with the
 * vector that all missing registers read as. */
static ir_value find_index(struct ir_builder *b, ir_value address, int offset)
{
    ir_value above = exceeds(b, address, -129);
    ir_value fits = ir_binary(b, IR_AND, above, with_float(b, IR_FLT, address, 128));
    ir_value whole = ir_unary(b, IR_F2I, ir_binary(b, IR_AND, address, fits));
    ir_value sum = ir_binary(b, IR_IADD, whole, ir_int(b, offset));
    return ir_binary(b, IR_AND, sum, ir_int(b, 127));
}

static ir_value load(struct unit_lowering *unit, enum ir_type type, int variable)
{
    return ir_load(unit->b, type, unit->variables + variable);
}

static void store(struct unit_lowering *unit, int variable, ir_value value)
{
    ir_store(unit->b, unit->variables + variable, value);
}

static ir_value increase(struct unit_lowering *unit, int variable, int amount)
{
    ir_value sum = with_float(unit->b, IR_FADD, load(unit, IR_FLOAT, variable), (float)amount);
    store(unit, variable, sum);
    return sum;
}

static ir_value compare(struct ir_builder *b, enum asm_comparison comparison, ir_value x, ir_value y)
{
    static const enum ir_op ops[] = {
        [ASM_EQUAL] = IR_FEQ,      [ASM_NOT_EQUAL] = IR_FNE, [ASM_LESS] = IR_FLT,
        [ASM_LESS_EQUAL] = IR_FLE, [ASM_GREATER] = IR_FLT,   [ASM_GREATER_EQUAL] = IR_FLE};
    return comparison >= ASM_GREATER ? ir_binary(b, ops[comparison], y, x)
                                     : ir_binary(b, ops[comparison], x, y);
}

static void lower_arithmetic(struct unit_lowering *unit, const struct asm_instruction *instruction)
{
    struct ir_builder *b = unit->b;
    ir_value sources[3][4];
    asm_read_sources(&unit->shared, instruction, sources);
    if (asm_reads_input(instruction))
        store(unit, VARIABLE_INPUT_READ, ir_bool(b, true));
    if (instruction->opcode == ASM_COMPARE) {
        for (int c = 0; c < 2; c++)
            store(unit, VARIABLE_STATUSES + c,
                  compare(b, instruction->comparisons[c], sources[0][c], sources[1][c]));
        return;
    }
    asm_execute(&unit->shared, instruction, sources);
    FOR_EACH_BIT (lane, asm_output_lanes(instruction))
        increase(unit, VARIABLE_WRITE_COUNTS + (int)lane, 1);
    for (int c = 0; c < 2 && instruction->opcode == ASM_LITP; c++)
        store(unit, VARIABLE_STATUSES + c, compare(b, ASM_GREATER_EQUAL, sources[0][3 * c], ir_float(b, 0)));
}

static ir_value lower_condition(struct unit_lowering *unit, const struct asm_instruction *instruction)
{
    struct ir_builder *b = unit->b;
    const struct asm_condition *condition = &instruction->condition;
    ir_value matches[2], holds = ir_bool(b, true);
    for (int i = 0; i < 2; i++) {
        ir_value status = load(unit, IR_BOOL, VARIABLE_STATUSES + i);
        matches[i] = condition->expected[i] ? status : ir_not(b, status);
    }
    if (condition->test == ASM_SOURCE_SET)
        holds = with_float(b, IR_FNE, asm_read(&unit->shared, &instruction->sources[0], 0), 0);
    else if (condition->test >= ASM_STATUS_0)
        holds = matches[condition->test - ASM_STATUS_0];
    else if (condition->test != ASM_ALWAYS)
        holds = ir_binary(b, condition->test == ASM_BOTH_STATUSES ? IR_AND : IR_OR, matches[0], matches[1]);
    return condition->invert ? ir_not(b, holds) : holds;
}

/* The loop's count, start or step, as the byte that the unit would hold. */
static ir_value read_loop_field(struct unit_lowering *unit, const struct asm_instruction *loop, int field)
{
    struct ir_builder *b = unit->b;
    float low = field == 2 ? -128 : 0;
    ir_value value = asm_read(&unit->shared, &loop->sources[0], field);
    return ir_trunc(b, with_float(b, IR_FMIN, with_float(b, IR_FMAX, value, low), low + 255));
}

static ir_value block_of(struct unit_lowering *unit, int instruction)
{
    return ir_float(unit->b, (float)instruction);
}

/* Returns the next instruction. */
static ir_value lower_flow(struct unit_lowering *unit, int index)
{
    struct ir_builder *b = unit->b;
    const struct asm_instruction *instructions = unit->listing->instructions.items,
                                 *instruction = &instructions[index];
    const ir_value following = block_of(unit, index + 1);
    const int passes = VARIABLE_FLOW + 2 * (instruction->opcode == ASM_LOOP ? index : instruction->partner);
    const int outer_loop = passes + 1;
    switch (instruction->opcode) {
    case ASM_CALL:
        store(unit, VARIABLE_FLOW + 2 * instruction->partner, following);
        __attribute__((fallthrough));
    case ASM_JUMP: {
        ir_value target = block_of(unit, instruction->target);
        return ir_select(b, lower_condition(unit, instruction), target, following);
    }
    case ASM_RETURN: return load(unit, IR_FLOAT, VARIABLE_FLOW + 2 * index);
    case ASM_LOOP:
        store(unit, outer_loop, ir_load(b, IR_FLOAT, unit->loop_register));
        store(unit, passes, read_loop_field(unit, instruction, 0));
        ir_store(b, unit->loop_register, read_loop_field(unit, instruction, 1));
        increase(unit, VARIABLE_LOOP_DEPTH, 1);
        return following;
    case ASM_REPEAT: {
        ir_value step = read_loop_field(unit, &instructions[instruction->partner], 2);
        ir_store(b, unit->loop_register,
                 ir_binary(b, IR_FADD, ir_load(b, IR_FLOAT, unit->loop_register), step));
        ir_value done = with_float(b, IR_FLT, increase(unit, passes, -1), 0);
        return ir_select(b, done, following, block_of(unit, instruction->partner + 1));
    }
    case ASM_LEAVE_LOOP: {
        ir_value nested = exceeds(b, increase(unit, VARIABLE_LOOP_DEPTH, -1), 0);
        ir_value outer = load(unit, IR_FLOAT, outer_loop);
        ir_store(b, unit->loop_register,
                 ir_select(b, nested, outer, ir_load(b, IR_FLOAT, unit->loop_register)));
        return following;
    }
    case ASM_END: return block_of(unit, unit->listing->instructions.count);
    default: return following;
    }
}

/* Lowers instructions from `index` on, and returns the next one. */
static ir_value trace(struct unit_lowering *unit, int index, int unroll)
{
    for (;; unroll--) {
        const struct asm_instruction *instruction = &unit->listing->instructions.items[index];
        unit->steps += !instruction->marker;
        if (instruction->opcode < ASM_NOP)
            lower_arithmetic(unit, instruction);
        ir_value next = lower_flow(unit, index);
        float known;
        if (!ir_is_float(unit->b, next, &known))
            return next;
        index = (int)known;
        if (index == unit->listing->instructions.count || (unit->starts_block[index] && unroll <= 0))
            return next;
    }
}

static ir_value over_budget(struct unit_lowering *unit)
{
    ir_value steps = increase(unit, VARIABLE_STEPS, unit->steps);
    unit->steps = 0;
    return exceeds(unit->b, steps, VERTEX_UNIT_STEP_BUDGET);
}

static void end_block(struct unit_lowering *unit, ir_value next)
{
    ir_value exit = block_of(unit, unit->listing->instructions.count);
    store(unit, VARIABLE_BLOCK, ir_select(unit->b, over_budget(unit), exit, next));
}

static ir_value is_at(struct unit_lowering *unit, int instruction)
{
    return with_float(unit->b, IR_FEQ, load(unit, IR_FLOAT, VARIABLE_BLOCK), (float)instruction);
}

static void lower_blocks(struct unit_lowering *unit)
{
    struct ir_builder *b = unit->b;
    const int count = unit->listing->instructions.count;
    /* The step budget ends it first: each turn takes a step, or returns from a call that took one. */
    ir_set_loop_budget(b, 4 * VERTEX_UNIT_STEP_BUDGET);
    ir_label loop = ir_begin_loop(b);
    for (int index = 0; index < count; index++) {
        if (!unit->starts_block[index])
            continue;
        ir_begin_if(b, is_at(unit, index));
        end_block(unit, trace(unit, index, 0));
        ir_end(b);
    }
    ir_break_if(b, loop, is_at(unit, count));
    ir_end(b);
}

static ir_value find_fault(struct unit_lowering *unit)
{
    struct ir_builder *b = unit->b;
    const struct listing *listing = unit->listing;
    ir_value fault = over_budget(unit);
    FOR_EACH_BIT (lane, listing->lanes_to_write | listing->lanes_not_to_rewrite) {
        ir_value writes = load(unit, IR_FLOAT, VARIABLE_WRITE_COUNTS + (int)lane);
        if (listing->lanes_to_write >> lane & 1)
            fault = ir_binary(b, IR_OR, fault, with_float(b, IR_FLT, writes, 1));
        if (listing->lanes_not_to_rewrite >> lane & 1)
            fault = ir_binary(b, IR_OR, fault, exceeds(b, writes, 1));
    }
    if (listing->check_input_read)
        fault = ir_binary(b, IR_OR, fault, ir_not(b, load(unit, IR_BOOL, VARIABLE_INPUT_READ)));
    return fault;
}

static bool *find_block_starts(struct compilation *compilation, const struct listing *listing)
{
    bool *starts = compilation_allocate(compilation, listing->instructions.count + 1, sizeof *starts);
    for (int i = 0; i < listing->instructions.count; i++) {
        const struct asm_instruction *instruction = &listing->instructions.items[i];
        if (instruction->opcode == ASM_JUMP || instruction->opcode == ASM_CALL) {
            starts[instruction->target] = true;
            starts[i + 1] |= instruction->opcode == ASM_CALL || instruction->condition.test != ASM_ALWAYS;
        } else if (instruction->opcode == ASM_LOOP || instruction->opcode == ASM_REPEAT) {
            starts[i + 1] = true;
        }
    }
    return starts;
}

struct program *unit_lower(struct compilation *compilation, const struct listing *listing)
{
    struct unit_lowering unit = {
        .shared = {.compilation = compilation, .listing = listing, .exact = true, .index = find_index},
        .listing = listing,
        .starts_block = find_block_starts(compilation, listing),
    };
    asm_begin(&unit.shared);
    unit.b = unit.shared.b;
    unit.variables = ir_variables(unit.b, VARIABLE_FLOW + 2 * listing->instructions.count);
    unit.loop_register = unit.shared.addresses + ASM_BY_LOOP - ASM_BY_ADDRESS_X;

    ir_value next = trace(&unit, listing->entry, MAX_UNROLLED_INSTRUCTIONS);
    if (next != block_of(&unit, listing->instructions.count)) {
        end_block(&unit, next);
        lower_blocks(&unit);
    }
    return asm_finish(&unit.shared, find_fault(&unit));
}
