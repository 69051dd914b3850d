/* Assembles a stretch, and gives its values registers on the way. When none is free, the value that is needed
 * last gives up its own. Registers that the arithmetic leaves over hold scalars and literals for the whole
 * loop. */
#include "exec/codegen/machine.h"

#include <limits.h>

enum { MAX_REGISTERS = 32, NEVER = INT_MAX };

/* The registers that point at literals and scalars point this far in, so that more are within a byte's reach.
 */
enum { BIAS = 128 };

struct holding {
    int reg; /* plus 1 */
    int next_use, uses;
    bool unstored;
    bool spilled; /* its place is lent to it */
};

struct allocator {
    struct machine *machine;
    struct x86_assembler *x86;
    struct holding *holdings; /* by value; between stretches nothing is held or needed */
    int (*next_uses)[4];      /* by op: after it, of its arguments and its result */
    int holders[MAX_REGISTERS];
    uint32_t pinned, locked; /* registers that are kept for the stretch, and for the op at hand */
    int now;
    int32_t unused_memory; /* where the next new place will be */
    LIST(int32_t) free_places;
};

struct allocator *machine_create_allocator(struct machine *machine)
{
    struct compilation *compilation = machine->compilation;
    struct allocator *allocator = compilation_allocate(compilation, 1, sizeof *allocator);
    allocator->machine = machine;
    allocator->x86 = &machine->x86;
    allocator->unused_memory = machine_temporaries_offset(machine);
    allocator->holdings = compilation_allocate(compilation, machine->values.count, sizeof(struct holding));
    allocator->next_uses =
        compilation_allocate(compilation, machine->ops.count, sizeof *allocator->next_uses);
    for (int value = 0; value < machine->values.count; value++)
        allocator->holdings[value].next_use = NEVER;
    return allocator;
}

static struct place place_of(const struct allocator *allocator, int value)
{
    return allocator->machine->values.items[value].place;
}

static bool is_invariant(const struct allocator *allocator, int value)
{
    return place_of(allocator, value).kind == PLACE_LITERAL ||
           place_of(allocator, value).kind == PLACE_SCALAR;
}

static struct x86_operand address_of(const struct allocator *allocator, int value, enum x86_register spare)
{
    const struct place place = place_of(allocator, value);
    switch (place.kind) {
    case PLACE_LITERAL: return x86_memory(LITERALS_REGISTER, place.offset - BIAS);
    case PLACE_SCALAR: return x86_memory(SCALARS_REGISTER, place.offset - BIAS);
    case PLACE_PORT:
        x86_scalar(allocator->x86, X86_MOV, spare, x86_memory(BATCH_REGISTER, place.offset));
        return x86_indexed(spare, AT_REGISTER, 0, 0);
    default: return x86_memory(LANES_REGISTER, place.offset - allocator->machine->code->layout.locals);
    }
}

static void lend_place(struct allocator *allocator, int value)
{
    struct machine *machine = allocator->machine;
    int32_t offset = allocator->unused_memory;
    if (allocator->free_places.count)
        offset = allocator->free_places.items[--allocator->free_places.count];
    else
        allocator->unused_memory += machine->code->layout.array_bytes;
    if (allocator->unused_memory > machine_spread_offset(machine))
        compilation_fail(machine->compilation, 0, "it keeps too many values at once");
    machine->values.items[value].place = (struct place){PLACE_LANES, offset};
    allocator->holdings[value].spilled = true;
}

static void take_back_place(struct allocator *allocator, int value)
{
    if (!allocator->holdings[value].spilled ||
        allocator->machine->values.items[value].last_use != allocator->now)
        return;
    allocator->holdings[value].spilled = false;
    LIST_APPEND(allocator->machine->compilation, allocator->free_places, place_of(allocator, value).offset);
}

static void store(struct allocator *allocator, int value)
{
    struct holding *holding = &allocator->holdings[value];
    if (!place_of(allocator, value).kind)
        lend_place(allocator, value);
    if (holding->unstored)
        x86_store_vector(allocator->x86, address_of(allocator, value, R9), holding->reg - 1);
    holding->unstored = false;
}

static void release(struct allocator *allocator, int reg)
{
    struct holding *holding = &allocator->holdings[allocator->holders[reg]];
    holding->reg = 0;
    holding->unstored = false;
    allocator->holders[reg] = 0;
}

static void release_if_dead(struct allocator *allocator, int value)
{
    const struct holding *holding = &allocator->holdings[value];
    if (holding->reg && holding->next_use == NEVER && !(allocator->pinned >> (holding->reg - 1) & 1))
        release(allocator, holding->reg - 1);
}

static int find_free_register(const struct allocator *allocator)
{
    for (int reg = 0; reg < x86_vector_registers(allocator->x86); reg++)
        if (!allocator->holders[reg])
            return reg;
    return -1;
}

static int evict(struct allocator *allocator)
{
    /* Losing a value that is in memory already costs a load at most. */
    enum { STORED_WEIGHT = 4 };
    int best = 0, farthest = -1;
    for (int reg = 0; reg < x86_vector_registers(allocator->x86); reg++) {
        const struct holding *holding = &allocator->holdings[allocator->holders[reg]];
        if ((allocator->pinned | allocator->locked) >> reg & 1)
            continue;
        int distance = (holding->next_use - allocator->now) * (holding->unstored ? 1 : STORED_WEIGHT);
        if (distance > farthest) {
            best = reg;
            farthest = distance;
        }
    }
    store(allocator, allocator->holders[best]);
    release(allocator, best);
    return best;
}

static int hold(struct allocator *allocator, int value, int reg)
{
    reg = reg >= 0 ? reg : find_free_register(allocator);
    reg = reg >= 0 ? reg : evict(allocator);
    allocator->holders[reg] = value;
    allocator->holdings[value].reg = reg + 1;
    allocator->locked |= 1U << reg;
    return reg;
}

static void load(struct allocator *allocator, int reg, int value)
{
    x86_vector(allocator->x86, VMOVUPS, reg, 0, address_of(allocator, value, RAX), 0);
}

static int in_register(struct allocator *allocator, int value)
{
    if (!allocator->holdings[value].reg)
        load(allocator, hold(allocator, value, -1), value);
    return allocator->holdings[value].reg - 1;
}

static bool stays_in_memory(const struct allocator *allocator, int value)
{
    const struct holding *holding = &allocator->holdings[value];
    return !holding->reg && (is_invariant(allocator, value) || holding->next_use == NEVER ||
                             find_free_register(allocator) < 0);
}

static struct x86_operand as_operand(struct allocator *allocator, int value)
{
    return stays_in_memory(allocator, value) ? address_of(allocator, value, RAX)
                                             : x86_register(in_register(allocator, value));
}

/* The result may take the register of an argument that ends here. */
static int hold_result(struct allocator *allocator, const struct machine_op *op)
{
    for (int k = 0; k < 3; k++)
        release_if_dead(allocator, op->args[k]);
    allocator->holdings[op->result].unstored = true;
    return hold(allocator, op->result, -1);
}

static void emit_copy(struct allocator *allocator, const struct machine_op *op)
{
    const int from = allocator->holdings[op->args[0]].reg - 1;
    release_if_dead(allocator, op->args[0]);
    allocator->holdings[op->result].unstored = true;
    if (from >= 0 && allocator->holdings[op->result].next_use == NEVER &&
        place_of(allocator, op->result).kind) {
        x86_store_vector(allocator->x86, address_of(allocator, op->result, R9), from);
        allocator->holdings[op->result].unstored = false;
    } else if (from < 0) {
        load(allocator, hold(allocator, op->result, -1), op->args[0]);
    } else if (!allocator->holders[from]) {
        hold(allocator, op->result, from);
    } else {
        x86_vector(allocator->x86, VMOVUPS, hold(allocator, op->result, -1), 0, x86_register(from), 0);
    }
}

static void emit_vector(struct allocator *allocator, const struct machine_op *op)
{
    const struct x86_description *description = &x86_descriptions[op->instruction];
    const bool swap = description->flags & X86_COMMUTES && stays_in_memory(allocator, op->args[0]);
    const int extra = op->args[2] ? in_register(allocator, op->args[2]) : op->number;
    const int first =
        op->args[1] || description->form == X86_SHIFT ? in_register(allocator, op->args[swap]) : 0;
    const struct x86_operand last = as_operand(allocator, op->args[op->args[1] && !swap]);
    x86_vector(allocator->x86, op->instruction, hold_result(allocator, op), first, last, extra);
}

static void emit_broadcast(struct allocator *allocator, const struct machine_op *op)
{
    const int reg = hold_result(allocator, op);
    x86_scalar(allocator->x86, X86_MOVSXD, RAX, address_of(allocator, op->args[0], RAX));
    x86_scalar(allocator->x86, X86_MOV, R9,
               x86_memory(BATCH_REGISTER, offsetof(struct exec_batch, constants)));
    x86_vector(allocator->x86, VBROADCASTSS, reg, 0, x86_indexed(R9, RAX, 2, op->number * 4), 0);
}

static void emit_op(struct allocator *allocator, int end)
{
    const struct machine_op *op = &allocator->machine->ops.items[allocator->now];
    allocator->locked = 0;
    for (int k = 0; k < 4; k++) {
        struct holding *holding = &allocator->holdings[k < 3 ? op->args[k] : op->result];
        holding->next_use = allocator->next_uses[allocator->now][k];
        allocator->locked |= holding->reg ? 1U << (holding->reg - 1) : 0;
    }
    if (op->kind == MACHINE_ANY) {
        x86_signs(allocator->x86, in_register(allocator, op->args[0]));
        x86_scalar(allocator->x86, X86_OR, ANY_REGISTER, x86_register(RAX));
        take_back_place(allocator, op->args[0]);
        return;
    }
    if (op->kind == MACHINE_BROADCAST)
        emit_broadcast(allocator, op);
    else if (op->instruction == VMOVUPS)
        emit_copy(allocator, op);
    else
        emit_vector(allocator, op);
    for (int k = 0; k < 3; k++)
        take_back_place(allocator, op->args[k]);
    const struct machine_value *result = &allocator->machine->values.items[op->result];
    if (result->lasting || result->last_use >= end)
        store(allocator, op->result);
    release_if_dead(allocator, op->result);
}

/* Chains each value's uses. Returns the most registers that the values of one turn need at once. */
static int survey(struct allocator *allocator, int first, int end)
{
    const struct machine_op *ops = allocator->machine->ops.items;
    for (int i = end - 1; i >= first; i--) {
        for (int k = 0; k < 4; k++)
            allocator->next_uses[i][k] = allocator->holdings[k < 3 ? ops[i].args[k] : ops[i].result].next_use;
        for (int k = 0; k < 3 && ops[i].args[k]; k++) {
            allocator->holdings[ops[i].args[k]].next_use = i;
            allocator->holdings[ops[i].args[k]].uses++;
        }
    }
    int live = 0, most = 0;
    for (int i = first; i < end; i++) {
        for (int k = 0; k < 3 && ops[i].args[k]; k++) {
            const int value = ops[i].args[k];
            if (is_invariant(allocator, value) || (k && value == ops[i].args[0]) ||
                (k == 2 && value == ops[i].args[1]))
                continue;
            live += allocator->holdings[value].next_use == i &&
                    allocator->machine->values.items[value].made < first;
            live -= allocator->next_uses[i][k] == NEVER;
        }
        live += allocator->next_uses[i][3] != NEVER;
        most = MAX(most, live);
    }
    return most;
}

static int pin_worth(const struct allocator *allocator, int value)
{
    const struct holding *holding = &allocator->holdings[value];
    return holding->reg || !is_invariant(allocator, value) ? 0 : holding->uses;
}

static void pin_invariants(struct allocator *allocator, int first, int end, int spare)
{
    const struct machine_op *ops = allocator->machine->ops.items;
    for (int reg = x86_vector_registers(allocator->x86) - 1; spare > 0; spare--, reg--) {
        int best = 0, best_worth = 0;
        for (int i = first; i < end; i++)
            for (int k = 0; k < 3 && ops[i].args[k]; k++)
                if (pin_worth(allocator, ops[i].args[k]) > best_worth) {
                    best = ops[i].args[k];
                    best_worth = pin_worth(allocator, best);
                }
        if (!best)
            break;
        load(allocator, hold(allocator, best, reg), best);
        allocator->pinned |= 1U << reg;
    }
}

void machine_emit_stretch(struct allocator *allocator, int first, int end)
{
    /* One op may have to load this many arguments that are needed no further. */
    enum { TRANSIENT_REGISTERS = 2 };
    struct x86_assembler *x86 = allocator->x86;
    const struct machine_op *ops = allocator->machine->ops.items;
    const int32_t memory = offsetof(struct exec_batch, memory);
    x86_address_of(x86, LITERALS_REGISTER, BIAS);
    x86_scalar(x86, X86_LEA, SCALARS_REGISTER,
               x86_memory(BATCH_REGISTER, memory + machine_spread_offset(allocator->machine) + BIAS));
    x86_scalar(x86, X86_MOV, AT_REGISTER, x86_register(STRIP_BEGIN_REGISTER));
    x86_scalar(x86, X86_LEA, LANES_REGISTER,
               x86_indexed(BATCH_REGISTER, AT_REGISTER, 0, memory + allocator->machine->code->layout.locals));
    if (ops[end - 1].kind == MACHINE_ANY)
        x86_scalar(x86, X86_XOR, ANY_REGISTER, x86_register(ANY_REGISTER));
    const int needed = survey(allocator, first, end) + TRANSIENT_REGISTERS;
    pin_invariants(allocator, first, end, x86_vector_registers(x86) - needed);

    x86_align(x86, 16);
    const int top = x86->size;
    for (allocator->now = first; allocator->now < end; allocator->now++)
        emit_op(allocator, end);
    x86_with_number(x86, X86_ADD_NUMBER, x86_register(LANES_REGISTER), x86->vector_bytes);
    x86_with_number(x86, X86_ADD_NUMBER, x86_register(AT_REGISTER), x86->vector_bytes);
    x86_scalar(x86, X86_CMP, AT_REGISTER, x86_register(STRIP_END_REGISTER));
    x86_jump_back(x86, X86_BELOW, top);

    for (int reg = 0; reg < MAX_REGISTERS; reg++)
        release(allocator, reg);
    for (int i = first; i < end; i++)
        for (int k = 0; k < 3; k++)
            allocator->holdings[ops[i].args[k]].uses = 0;
    allocator->pinned = 0;
}
