/* Turns a phase into ops. A result stays in the accumulator, and is stored only if more than the next op
 * reads it. */
#include "exec/interp/interp.h"

#include <assert.h>

struct translator {
    struct compilation *compilation;
    const struct exec_layout *layout;
    struct interp_translation result;
    struct exec_operand held; /* what the accumulator holds */
    bool unstored;
};

static const struct exec_operand none = {0};

static bool is_same(struct exec_operand a, struct exec_operand b)
{
    return a.storage && a.storage == b.storage && a.index == b.index;
}

static bool is_common(int op)
{
#define COMMON(name, unused) [name] = true,
    static const bool common[OP_RETURN + 1] = {INTERP_COMMON_OPS(COMMON, COMMON, COMMON, )};
    return common[op];
}

static int add(struct translator *translator, struct interp_op op)
{
    return LIST_APPEND(translator->compilation, translator->result.ops, op);
}

static void store(struct translator *translator)
{
    if (!translator->unstored)
        return;
    translator->unstored = false;
    assert(translator->result.ops.items);
    struct interp_op *last = &translator->result.ops.items[translator->result.ops.count - 1];
    int32_t offset = interp_offset(translator->layout, translator->held);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an operation made the unstored value. */
    if (is_common(last->opcode / INTERP_FORMS) && !(last->opcode & FORM_STORE_AFTER)) {
        last->opcode |= FORM_STORE_AFTER;
        last->stored = offset;
    } else {
        add(translator, (struct interp_op){.opcode = OP_STORE * INTERP_FORMS, .stored = offset});
    }
}

static struct interp_op op_with(const struct translator *translator, int op, struct exec_operand a,
                                struct exec_operand b)
{
    int form =
        (a.storage == EXEC_SCALAR ? FORM_SCALAR_A : 0) | (b.storage == EXEC_SCALAR ? FORM_SCALAR_B : 0);
    return (struct interp_op){.opcode = op * INTERP_FORMS + form,
                              .a = interp_offset(translator->layout, a),
                              .b = interp_offset(translator->layout, b)};
}

/* Adds an op whose accumulator is `x`. An EXEC_COPY only loads that. */
static void combine(struct translator *translator, int op, struct exec_operand result, struct exec_operand x,
                    struct exec_operand a, struct exec_operand b)
{
    const struct exec_operand held = translator->held;
    if (!is_same(x, held) || !x.last || is_same(a, held) || is_same(b, held))
        store(translator);
    struct interp_op combined = op_with(translator, op, a, b);
    if (!is_same(x, held) && is_common(op) && x.storage != EXEC_SCALAR) {
        combined.opcode |= FORM_LOAD_FIRST;
        combined.loaded = interp_offset(translator->layout, x);
    } else if (!is_same(x, held)) {
        add(translator, op_with(translator, OP_LOAD, x, none));
    }
    if (op != EXEC_COPY)
        add(translator, combined);
    translator->held = result;
    translator->unstored = result.storage;
}

/* How much is saved by passing the operand through the accumulator. */
static int chain_worth(const struct translator *translator, struct exec_operand operand)
{
    return is_same(operand, translator->held) ? 2 : operand.storage != EXEC_SCALAR;
}

/* The op that gives the same result with its arguments exchanged, or -1. */
static int swapped(int op)
{
    switch (op) {
    case IR_FSUB: return OP_FSUB_SWAPPED;
    case IR_FDIV: return OP_FDIV_SWAPPED;
    case IR_FLT: return OP_FLT_SWAPPED;
    case IR_FLE: return OP_FLE_SWAPPED;
    case IR_FMIN: return OP_FMIN_SWAPPED;
    case IR_FMAX: return OP_FMAX_SWAPPED;
    default: return op < IR_OPERATION_COUNT && ir_operations[op].commutes ? op : -1;
    }
}

static void translate_arithmetic(struct translator *translator, const struct exec_instruction *instruction)
{
    const struct exec_operand *args = instruction->args;
    bool swap =
        swapped(instruction->op) >= 0 && chain_worth(translator, args[1]) > chain_worth(translator, args[0]);
    combine(translator, swap ? swapped(instruction->op) : instruction->op, instruction->result, args[swap],
            args[!swap], args[2]);
}

/* Returns false unless the two can be one op. */
static bool translate_product_sum(struct translator *translator, const struct exec_instruction *product,
                                  const struct exec_instruction *sum)
{
    bool adds = sum->op == IR_FADD, plain = product->op == IR_FMUL;
    if (plain ? !adds && sum->op != IR_FSUB : !adds || product->op != IR_FMULZ)
        return false;
    int side = is_same(sum->args[1], product->result);
    const struct exec_operand term = sum->args[side], other = sum->args[!side], *factors = product->args;
    if (!is_same(term, product->result) || !term.last || is_same(other, term) || !(adds || side))
        return false;

    int first = chain_worth(translator, factors[1]) > chain_worth(translator, factors[0]);
    if (chain_worth(translator, other) >= chain_worth(translator, factors[first]))
        combine(translator,
                !plain ? OP_ADD_PRODUCTZ
                : adds ? OP_ADD_PRODUCT
                       : OP_SUBTRACT_PRODUCT,
                sum->result, other, factors[0], factors[1]);
    else if (adds && plain)
        combine(translator, OP_MULTIPLY_ADD, sum->result, factors[first], factors[!first], other);
    else
        return false;
    return true;
}

/* Leaves nothing in the accumulator. */
static void forget(struct translator *translator)
{
    store(translator);
    translator->held = none;
}

static void translate_flow(struct translator *translator, const struct exec_instruction *instruction)
{
    struct interp_op op = op_with(translator, instruction->op, instruction->args[0], none);
    op.b = instruction->value;
    forget(translator);
    if (instruction->op != EXEC_END_IF)
        add(translator, op);
}

static void translate_phase(struct translator *translator, const struct exec_instruction *instructions,
                            struct exec_phase phase)
{
    const struct exec_instruction *list = instructions + phase.first;
    int *ends =
        compilation_allocate(translator->compilation, phase.count, sizeof *ends); /* the op after each */
    for (int i = 0; i < phase.count; i++) {
        const struct exec_instruction *instruction = &list[i];
        if (instruction->op >= EXEC_IF) {
            translate_flow(translator, instruction);
            ends[i] = translator->result.ops.count;
        } else if (instruction->op > EXEC_DDX) {
            forget(translator);
            add(translator, (struct interp_op){.opcode = OP_IN_MEMORY * INTERP_FORMS, .a = phase.first + i});
            i += MAX(instruction->group - 1, 0);
        } else if (i + 1 < phase.count && translate_product_sum(translator, instruction, instruction + 1)) {
            i++;
        } else {
            translate_arithmetic(translator, instruction);
        }
    }
    forget(translator);
    add(translator, (struct interp_op){.opcode = OP_RETURN * INTERP_FORMS});
    for (int i = 0; i < phase.count; i++)
        if (list[i].op == EXEC_IF || list[i].op == EXEC_WHILE || list[i].op == EXEC_END_LOOP)
            translator->result.ops.items[ends[i] - 1].b = ends[list[i].value] - (ends[i] - 1);
}

struct interp_translation interp_translate(struct compilation *compilation, const struct exec_layout *layout,
                                           const struct exec_phase *phases,
                                           const struct exec_instruction *instructions)
{
    struct translator translator = {.compilation = compilation, .layout = layout};
    for (int i = 0; i < layout->phase_count; i++) {
        LIST_APPEND(compilation, translator.result.starts, translator.result.ops.count);
        translate_phase(&translator, instructions, phases[i]);
    }
    return translator.result;
}
