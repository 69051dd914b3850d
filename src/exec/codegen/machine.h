/* The code generator's own form of a program, between the executable form and x86-64.
 *
 * A phase becomes a function that takes the batch strip by strip. Its arithmetic is cut into stretches, and
 * each stretch is a loop over the strip's vectors. The turns of that loop are independent, so the processor
 * overlaps them, and a long chain of slow operations keeps it as busy as a wide one. Registers hold values
 * only within a turn. Between stretches every value is in its place in memory. */
#pragma once

#include "exec/codegen/codegen.h"
#include "exec/codegen/x86.h"

enum place_kind {
    PLACE_NONE,    /* a temporary gets a place only if it needs one */
    PLACE_LITERAL, /* a whole vector, in front of the code */
    PLACE_SCALAR,  /* the same in the batch's memory, where run.c spreads it */
    PLACE_LANES,   /* a word for each lane, in the batch's memory */
    PLACE_PORT,    /* the same behind a pointer, which is at this offset in the batch */
};

struct place {
    enum place_kind kind;
    int32_t offset; /* in bytes */
};

/* A vector that one op makes, or that is found in its place. Value 0 is none. */
struct machine_value {
    struct place place;
    bool lasting; /* it must reach its place, whoever reads it */
    int made;     /* by this op, or -1 */
    int last_use; /* an op */
};

enum machine_kind {
    MACHINE_VECTOR,    /* `number` is the immediate */
    MACHINE_BROADCAST, /* constant word `number` plus the argument's first lane */
    MACHINE_ANY,       /* gathers the argument's signs for the IF or WHILE that follows */

    /* These come between stretches. */
    MACHINE_BEGIN, /* `number` is the phase */
    MACHINE_END,
    MACHINE_CALL, /* has the interpreter run instruction `number` of the program, on arguments in memory */
    MACHINE_IF,   /* these two test a scalar if they have one, or else what MACHINE_ANY found */
    MACHINE_WHILE,
    MACHINE_END_IF,
    MACHINE_LOOP, /* `number` is the most turns, or 0 */
    MACHINE_END_LOOP,
};

struct machine_op {
    uint8_t kind;
    uint8_t instruction; /* enum x86_vector */
    int32_t number;
    int result, args[3];
    int replaces; /* the value whose place a lasting result takes */
};

struct machine {
    struct compilation *compilation;
    const struct exec_code *code;
    codegen_callee *callee;
    LIST(struct machine_op) ops;
    LIST(struct machine_value) values;
    LIST(uint32_t) literals; /* each fills a vector */
    LIST(int32_t) scalars;   /* the numbers of those that are read */
    struct x86_assembler x86;
    int *entries; /* by phase: where its function begins */
};

static inline bool machine_is_arithmetic(const struct machine_op *op) { return op->kind < MACHINE_BEGIN; }

/* The batch's memory ends with the spread scalars. Temporaries have the room between the locals and those. */
static inline int32_t machine_spread_offset(const struct machine *machine)
{
    return EXEC_MEMORY_BYTES - ALIGN_UP(machine->scalars.count * machine->x86.vector_bytes, EXEC_ALIGNMENT);
}

static inline int32_t machine_temporaries_offset(const struct machine *machine)
{
    const struct exec_layout *layout = &machine->code->layout;
    return layout->locals + layout->local_count * EXEC_LOCAL_BYTES + layout->array_bytes;
}

/* Times are in slots, of which a cycle has about as many as the processor does vector operations in it. */
enum { SLOTS_PER_CYCLE = 3 };

static inline int machine_latency(const struct machine_op *op)
{
    return x86_descriptions[op->instruction].latency * SLOTS_PER_CYCLE;
}

/* What the general registers hold. RAX and R9 are for addresses, and only for an instruction or two. */
#define BATCH_REGISTER RBX
#define STRIP_BEGIN_REGISTER RBP /* these three, and the next, count bytes of an array */
#define STRIP_END_REGISTER R12
#define BATCH_END_REGISTER R13
#define AT_REGISTER RCX
#define LANES_REGISTER RSI /* the address of the first local, plus AT_REGISTER */
#define LITERALS_REGISTER RDI
#define SCALARS_REGISTER R8
#define ANY_REGISTER RDX
#define TURNS_REGISTER R14

/* lower.c chooses the ops. */
void machine_lower(struct machine *machine);
/* order.c reorders them, and finds where each value is made and last used. */
void machine_order(struct machine *machine);

/* stretches.c. Returns where the stretch that begins at op `first` ends. */
int machine_find_stretch(const struct machine *machine, int first);

/* registers.c assembles one stretch, and emit.c all that is around them. */
struct allocator *machine_create_allocator(struct machine *machine);
void machine_emit_stretch(struct allocator *allocator, int first, int end);
void machine_emit(struct machine *machine);

enum { MAX_STRETCH = 256 }; /* ops, but for a short rest that is added to the last */
