/* Chooses the x86 instructions for each instruction of the executable form. They are those that
 * compiler/ir/semantics.h compiles to. */
#include "exec/codegen/machine.h"

/* The literals that the generator adds come before the program's. */
enum own_literal { ZERO, ONE, SIGN, MAGNITUDE, BYTE_MASK, BYTE_SCALE, OWN_LITERALS };

enum { ROUND_DOWN_QUIETLY = 9 };
enum predicate { EQUAL = 0, LESS = 1, LESS_OR_EQUAL = 2, UNORDERED = 3, NOT_EQUAL = 4 };

#define SHUFFLE(a, b, c, d) ((a) | (b) << 2 | (c) << 4 | (d) << 6)

/* The operations that are one instruction, with the same arguments. */
static const struct {
    uint8_t instruction, immediate;
} plain[IR_OPERATION_COUNT] = {
    [IR_FADD] = {VADDPS, 0},
    [IR_FSUB] = {VSUBPS, 0},
    [IR_FMUL] = {VMULPS, 0},
    [IR_FDIV] = {VDIVPS, 0},
    [IR_FMIN] = {VMINPS, 0},
    [IR_FMAX] = {VMAXPS, 0},
    [IR_FFLOOR] = {VROUNDPS, ROUND_DOWN_QUIETLY},
    [IR_FSQRT] = {VSQRTPS, 0},
    [IR_FEQ] = {VCMPPS, EQUAL},
    [IR_FNE] = {VCMPPS, NOT_EQUAL},
    [IR_FLT] = {VCMPPS, LESS},
    [IR_FLE] = {VCMPPS, LESS_OR_EQUAL},
    [IR_FUNORDERED] = {VCMPPS, UNORDERED},
    [IR_F2I] = {VCVTTPS2DQ, 0},
    [IR_I2F] = {VCVTDQ2PS, 0},
    [IR_IADD] = {VPADDD, 0},
    [IR_ISUB] = {VPSUBD, 0},
    [IR_IMUL] = {VPMULLD, 0},
    [IR_IMIN] = {VPMINSD, 0},
    [IR_IMAX] = {VPMAXSD, 0},
    [IR_IEQ] = {VPCMPEQD, 0},
    [IR_AND] = {VANDPS, 0},
    [IR_OR] = {VORPS, 0},
    [IR_XOR] = {VXORPS, 0},
    [IR_ANDNOT] = {VANDNPS, 0},
};

struct lowering {
    struct machine *machine;
    const struct exec_code *code;
    int *held[EXEC_OUTPUT + 1]; /* by storage and index: the last value that was there */
    int own[OWN_LITERALS];
    int *occupants; /* by local: the last value that was really there, which a temporary mostly is not */
};

static int new_value(struct machine *machine, struct place place)
{
    return LIST_APPEND(machine->compilation, machine->values,
                       (struct machine_value){.place = place, .made = -1});
}

static struct place literal_place(const struct machine *machine, int literal)
{
    return (struct place){PLACE_LITERAL, literal * machine->x86.vector_bytes};
}

/* Asked only once for each scalar. */
static struct place place_of(const struct lowering *lowering, struct exec_operand operand)
{
    const struct exec_layout *layout = &lowering->code->layout;
    struct machine *machine = lowering->machine;
    const int32_t pointer = operand.index * (int32_t)sizeof(void *);
    switch (operand.storage) {
    case EXEC_SCALAR:
        if (operand.index < layout->literal_count)
            return literal_place(machine, OWN_LITERALS + operand.index);
        return (struct place){PLACE_SCALAR,
                              LIST_APPEND(machine->compilation, machine->scalars, operand.index) *
                                  machine->x86.vector_bytes};
    case EXEC_ARRAY: return (struct place){PLACE_LANES, layout->arrays + operand.index * layout->array_bytes};
    case EXEC_INPUT:
        return (struct place){PLACE_PORT, (int32_t)offsetof(struct exec_batch, inputs) + pointer};
    case EXEC_OUTPUT:
        return (struct place){PLACE_PORT, (int32_t)offsetof(struct exec_batch, outputs) + pointer};
    default: return (struct place){PLACE_LANES, layout->locals + operand.index * EXEC_LOCAL_BYTES};
    }
}

static int add_op(struct lowering *lowering, struct machine_op op)
{
    struct machine *machine = lowering->machine;

    if (op.kind < MACHINE_ANY)
        op.result = new_value(machine, (struct place){0});
    LIST_APPEND(machine->compilation, machine->ops, op);
    return op.result;
}

static int with_immediate(struct lowering *lowering, enum x86_vector instruction, int a, int b, int immediate)
{
    return add_op(lowering,
                  (struct machine_op){.instruction = instruction, .number = immediate, .args = {a, b}});
}

static int binary(struct lowering *lowering, enum x86_vector instruction, int a, int b)
{
    return with_immediate(lowering, instruction, a, b, 0);
}

static bool is_local(struct exec_operand operand)
{
    return operand.storage == EXEC_TEMPORARY || operand.storage == EXEC_VARIABLE;
}

/* After control flow this may give a value that was never made. It has the same place, which is all that a
 * later stretch knows of it. */
static int read_operand(struct lowering *lowering, struct exec_operand operand)
{
    if (!operand.storage)
        return 0;
    int *held = &lowering->held[operand.storage][operand.index];
    if (!*held) {
        *held = new_value(lowering->machine, place_of(lowering, operand));
        if (is_local(operand))
            lowering->occupants[operand.index] = *held;
    }
    return *held;
}

/* Has the last op store its result where the interpreter would. */
static void store_result(struct lowering *lowering, struct exec_operand operand)
{
    struct machine *machine = lowering->machine;
    struct machine_op *op = &machine->ops.items[machine->ops.count - 1];
    int *held = &lowering->held[operand.storage][operand.index];
    int *occupant = is_local(operand) ? &lowering->occupants[operand.index] : held;
    op->replaces = *occupant;
    *held = *occupant = op->result;
    machine->values.items[op->result].place = place_of(lowering, operand);
    machine->values.items[op->result].lasting = true;
}

static void write_operand(struct lowering *lowering, struct exec_operand operand, int value)
{
    if (operand.storage == EXEC_TEMPORARY)
        lowering->held[EXEC_TEMPORARY][operand.index] = value;
    else
        store_result(lowering, operand);
}

static int multiply_safely(struct lowering *lowering, int a, int b)
{
    int product = binary(lowering, VMULPS, a, b);
    int number =
        binary(lowering, VANDNPS, with_immediate(lowering, VCMPPS, product, product, UNORDERED), product);
    return binary(lowering, VORPS, number, with_immediate(lowering, VCMPPS, a, b, UNORDERED));
}

static int from_byte(struct lowering *lowering, int word, int shift)
{
    if (shift)
        word = with_immediate(lowering, shift == 24 ? VPSRLD : VPSRAD, word, 0, shift);
    if (shift != 24)
        word = binary(lowering, VANDPS, word, lowering->own[BYTE_MASK]);
    return binary(lowering, VMULPS, binary(lowering, VCVTDQ2PS, word, 0), lowering->own[BYTE_SCALE]);
}

static int difference(struct lowering *lowering, enum x86_vector shuffle, int x, int later, int earlier)
{
    int minuend = with_immediate(lowering, shuffle, x, 0, later);
    return binary(lowering, VSUBPS, minuend, with_immediate(lowering, shuffle, x, 0, earlier));
}

static int calculate(struct lowering *lowering, const struct exec_instruction *instruction, const int args[3])
{
    const int a = args[0], b = args[1], *own = lowering->own;
    switch (instruction->op) {
    case IR_FMULZ: return multiply_safely(lowering, a, b);
    case IR_FNEG: return binary(lowering, VXORPS, a, own[SIGN]);
    case IR_FABS: return binary(lowering, VANDPS, a, own[MAGNITUDE]);
    case IR_FSAT: return binary(lowering, VMINPS, binary(lowering, VMAXPS, a, own[ZERO]), own[ONE]);
    case IR_ILT: return binary(lowering, VPCMPGTD, b, a);
    case IR_SHL: return with_immediate(lowering, VPSLLD, a, 0, instruction->value);
    case IR_ISHR: return with_immediate(lowering, VPSRAD, a, 0, instruction->value);
    case IR_USHR: return with_immediate(lowering, VPSRLD, a, 0, instruction->value);
    case IR_FBYTE: return from_byte(lowering, a, instruction->value);
    case IR_SELECT:
        return add_op(lowering, (struct machine_op){.instruction = VBLENDVPS, .args = {args[2], b, a}});
    case EXEC_COPY: return binary(lowering, VMOVUPS, a, 0);
    case EXEC_DDX: return difference(lowering, VPSHUFD, a, SHUFFLE(1, 1, 3, 3), SHUFFLE(0, 0, 2, 2));
    case EXEC_DDY: return difference(lowering, VPERMPD, a, SHUFFLE(2, 3, 2, 3), SHUFFLE(0, 1, 0, 1));
    case EXEC_BROADCAST:
        lowering->machine->values.items[a].lasting = true;
        return add_op(lowering, (struct machine_op){
                                    .kind = MACHINE_BROADCAST, .number = instruction->value, .args = {a}});
    default:
        if (instruction->op >= IR_OPERATION_COUNT || plain[instruction->op].instruction == VMOVUPS)
            compilation_fail(lowering->machine->compilation, 0, "operation %d has no x86 form",
                             instruction->op);
        return with_immediate(lowering, plain[instruction->op].instruction, a, b,
                              plain[instruction->op].immediate);
    }
}

static void lower_test(struct lowering *lowering, enum machine_kind kind, struct exec_operand mask, int value)
{
    if (mask.storage != EXEC_SCALAR)
        add_op(lowering, (struct machine_op){.kind = MACHINE_ANY, .args = {value}});
    add_op(lowering, (struct machine_op){.kind = kind, .args = {mask.storage == EXEC_SCALAR ? value : 0}});
}

/* Returns how many instructions it took. */
static int lower_call(struct lowering *lowering, int at, const int args[3])
{
    const struct exec_instruction *instruction = &lowering->code->instructions[at];
    for (int k = 0; k < 3; k++)
        if (instruction->args[k].storage == EXEC_TEMPORARY) {
            binary(lowering, VMOVUPS, args[k], 0);
            store_result(lowering, instruction->args[k]);
        }
    add_op(lowering, (struct machine_op){.kind = MACHINE_CALL, .number = at});
    const int taken = MAX(instruction->group, 1);
    for (int i = 0; i < taken && instruction->result.storage; i++)
        lowering->held[instruction[i].result.storage][instruction[i].result.index] = 0;
    return taken;
}

/* The same. */
static int lower_instruction(struct lowering *lowering, int at)
{
    const struct exec_instruction *instruction = &lowering->code->instructions[at];

    int args[3];
    for (int k = 0; k < 3; k++)
        args[k] = read_operand(lowering, instruction->args[k]);

    switch (instruction->op) {
    case EXEC_GATHER:
    case EXEC_LOAD_ELEMENT:
    case EXEC_STORE_ELEMENT: return lower_call(lowering, at, args);
    case EXEC_IF: lower_test(lowering, MACHINE_IF, instruction->args[0], args[0]); break;
    case EXEC_WHILE: lower_test(lowering, MACHINE_WHILE, instruction->args[0], args[0]); break;
    case EXEC_END_IF: add_op(lowering, (struct machine_op){.kind = MACHINE_END_IF}); break;
    case EXEC_LOOP:
        add_op(lowering, (struct machine_op){.kind = MACHINE_LOOP, .number = instruction->value});
        break;
    case EXEC_END_LOOP: add_op(lowering, (struct machine_op){.kind = MACHINE_END_LOOP}); break;
    default: write_operand(lowering, instruction->result, calculate(lowering, instruction, args));
    }
    return 1;
}

static uint32_t bits_of(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static void add_literals(struct lowering *lowering)
{
    struct machine *machine = lowering->machine;
    const uint32_t own[OWN_LITERALS] = {[ONE] = bits_of(1),
                                        [SIGN] = 1U << 31,
                                        [MAGNITUDE] = INT32_MAX,
                                        [BYTE_MASK] = 255,
                                        [BYTE_SCALE] = bits_of(1.0F / 255)};
    for (int i = 0; i < OWN_LITERALS; i++) {
        LIST_APPEND(machine->compilation, machine->literals, own[i]);
        lowering->own[i] = new_value(machine, literal_place(machine, i));
    }
    for (int i = 0; i < lowering->code->layout.literal_count; i++)
        LIST_APPEND(machine->compilation, machine->literals, lowering->code->literals[i]);
}

void machine_lower(struct machine *machine)
{
    const struct exec_layout *layout = &machine->code->layout;
    struct lowering lowering = {.machine = machine, .code = machine->code};
    const int counts[] = {[EXEC_SCALAR] = layout->pointers / (int)sizeof(uint32_t),
                          [EXEC_TEMPORARY] = layout->local_count,
                          [EXEC_VARIABLE] = layout->local_count,
                          [EXEC_ARRAY] = layout->array_count,
                          [EXEC_INPUT] = IR_DISCARD_PORT,
                          [EXEC_OUTPUT] = IR_DISCARD_PORT + 1};
    for (int storage = EXEC_SCALAR; storage <= EXEC_OUTPUT; storage++)
        lowering.held[storage] = compilation_allocate(machine->compilation, counts[storage], sizeof(int));
    lowering.occupants = compilation_allocate(machine->compilation, layout->local_count, sizeof(int));
    new_value(machine, (struct place){0});
    add_literals(&lowering);

    for (int number = 0; number < layout->phase_count; number++) {
        const struct exec_phase phase = machine->code->phases[number];
        add_op(&lowering, (struct machine_op){.kind = MACHINE_BEGIN, .number = number});
        for (int at = phase.first; at < phase.first + phase.count;)
            at += lower_instruction(&lowering, at);
        add_op(&lowering, (struct machine_op){.kind = MACHINE_END});
    }
    if (machine_temporaries_offset(machine) > machine_spread_offset(machine))
        compilation_fail(machine->compilation, 0, "it has too many scalars");
}
