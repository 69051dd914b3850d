/* Assembles what is around the stretches: the literals, each phase's loop over its strips, and control flow.
 */
#include "exec/codegen/machine.h"

/* All lanes of a strip take a branch or a turn if one needs it, so there a strip is short. */
enum { BRANCHING_STRIP_BYTES = 64 * sizeof(uint32_t) };

/* An IF or LOOP whose end has not come yet. */
struct construct {
    int top;
    int exits[2]; /* jumps, or 0 */
    bool limited;
};

struct emitter {
    struct machine *machine;
    struct x86_assembler *x86;
    struct construct *open;
    int depth;
    int strip_top;
};

static void emit_literals(struct machine *machine)
{
    for (int i = 0; i < machine->literals.count; i++)
        for (int at = 0; at < machine->x86.vector_bytes; at += sizeof(uint32_t))
            x86_data(&machine->x86, &machine->literals.items[i], sizeof(uint32_t));
}

/* Locals, which hold only a strip, are used only by control flow and calls. */
static int strip_bytes(const struct machine_op *op)
{
    int bytes = EXEC_MAX_LANES * sizeof(uint32_t);
    for (op++; op->kind != MACHINE_END; op++)
        if (op->kind == MACHINE_ANY)
            return BRANCHING_STRIP_BYTES;
        else if (!machine_is_arithmetic(op))
            bytes = EXEC_MAX_STRIP_BYTES;
    return bytes;
}

/* The function's arguments are the batch, and the size of one of its arrays in bytes. */
static void begin_phase(struct emitter *emitter, const struct machine_op *op)
{
    struct x86_assembler *x86 = emitter->x86;
    x86_align(x86, 16);
    emitter->machine->entries[op->number] = x86->size;
    x86_enter(x86);
    x86_scalar(x86, X86_MOV, BATCH_REGISTER, x86_register(RDI));
    x86_scalar(x86, X86_MOV, BATCH_END_REGISTER, x86_register(RSI));
    x86_scalar(x86, X86_XOR, STRIP_END_REGISTER, x86_register(STRIP_END_REGISTER));
    emitter->strip_top = x86->size;
    x86_scalar(x86, X86_MOV, STRIP_BEGIN_REGISTER, x86_register(STRIP_END_REGISTER));
    x86_with_number(x86, X86_ADD_NUMBER, x86_register(STRIP_END_REGISTER), strip_bytes(op));
    x86_scalar(x86, X86_CMP, STRIP_END_REGISTER, x86_register(BATCH_END_REGISTER));
    x86_scalar(x86, X86_CMOVA, STRIP_END_REGISTER, x86_register(BATCH_END_REGISTER));
}

static void end_phase(const struct emitter *emitter)
{
    x86_scalar(emitter->x86, X86_CMP, STRIP_END_REGISTER, x86_register(BATCH_END_REGISTER));
    x86_jump_back(emitter->x86, X86_BELOW, emitter->strip_top);
    x86_leave(emitter->x86);
}

/* The code lives no longer than the program, so it may hold addresses in that. */
static void emit_call(const struct emitter *emitter, int instruction)
{
    struct x86_assembler *x86 = emitter->x86;
    const struct exec_code *code = emitter->machine->code;
    x86_pointer(x86, RDI, (uintptr_t)code);
    x86_pointer(x86, RSI, (uintptr_t)&code->instructions[instruction]);
    x86_scalar(x86, X86_MOV, RDX, x86_register(BATCH_REGISTER));
    x86_scalar(x86, X86_MOV, RCX, x86_register(STRIP_BEGIN_REGISTER));
    x86_scalar(x86, X86_MOV, R8, x86_register(STRIP_END_REGISTER));
    x86_scalar(x86, X86_SUB, R8, x86_register(STRIP_BEGIN_REGISTER));
    x86_with_number(x86, X86_SHR_NUMBER, x86_register(R8), 2);
    x86_call(x86, (uintptr_t)emitter->machine->callee);
}

/* Returns the jump that is taken if no lane is true. */
static int emit_test(const struct emitter *emitter, int scalar)
{
    struct x86_assembler *x86 = emitter->x86;
    const struct place place = emitter->machine->values.items[scalar].place;
    if (place.kind == PLACE_LITERAL)
        x86_with_number(x86, X86_MOV_NUMBER, x86_register(ANY_REGISTER),
                        (int32_t)emitter->machine->literals.items[place.offset / x86->vector_bytes] < 0);
    else if (place.kind == PLACE_SCALAR)
        x86_scalar(x86, X86_MOVSXD, ANY_REGISTER,
                   x86_memory(BATCH_REGISTER, (int32_t)offsetof(struct exec_batch, memory) +
                                                  machine_spread_offset(emitter->machine) + place.offset));
    x86_scalar(x86, X86_TEST, ANY_REGISTER, x86_register(ANY_REGISTER));
    return x86_jump_ahead(x86, X86_ZERO);
}

static void open_construct(struct emitter *emitter, const struct machine_op *op)
{
    struct construct construct = {.limited = op->number};
    if (op->kind == MACHINE_IF)
        construct.exits[0] = emit_test(emitter, op->args[0]);
    if (construct.limited)
        x86_with_number(emitter->x86, X86_MOV_NUMBER, x86_register(TURNS_REGISTER), op->number);
    construct.top = emitter->x86->size;
    emitter->open[emitter->depth++] = construct;
}

static void test_loop(const struct emitter *emitter, const struct machine_op *op)
{
    struct construct *loop = &emitter->open[emitter->depth - 1];
    loop->exits[0] = emit_test(emitter, op->args[0]);
    if (loop->limited) {
        x86_with_number(emitter->x86, X86_ADD_NUMBER, x86_register(TURNS_REGISTER), -1);
        loop->exits[1] = x86_jump_ahead(emitter->x86, X86_SIGN);
    }
}

static void close_construct(struct emitter *emitter, const struct machine_op *op)
{
    const struct construct construct = emitter->open[--emitter->depth];
    if (op->kind == MACHINE_END_LOOP)
        x86_jump_back(emitter->x86, X86_ALWAYS, construct.top);
    for (size_t i = 0; i < ARRAY_COUNT(construct.exits) && construct.exits[i]; i++)
        x86_land(emitter->x86, construct.exits[i]);
}

void machine_emit(struct machine *machine)
{
    struct emitter emitter = {.machine = machine, .x86 = &machine->x86};
    emitter.open = compilation_allocate(machine->compilation, machine->ops.count, sizeof *emitter.open);
    struct allocator *allocator = machine_create_allocator(machine);
    machine->entries =
        compilation_allocate(machine->compilation, machine->code->layout.phase_count, sizeof(int));
    emit_literals(machine);
    for (int at = 0, end; at < machine->ops.count; at = end) {
        const struct machine_op *op = &machine->ops.items[at];
        end = machine_is_arithmetic(op) ? machine_find_stretch(machine, at) : at + 1;
        switch (op->kind) {
        case MACHINE_BEGIN: begin_phase(&emitter, op); break;
        case MACHINE_END: end_phase(&emitter); break;
        case MACHINE_CALL: emit_call(&emitter, op->number); break;
        case MACHINE_IF:
        case MACHINE_LOOP: open_construct(&emitter, op); break;
        case MACHINE_WHILE: test_loop(&emitter, op); break;
        case MACHINE_END_IF:
        case MACHINE_END_LOOP: close_construct(&emitter, op); break;
        default: machine_emit_stretch(allocator, at, end);
        }
    }
}
