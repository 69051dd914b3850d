/* The engine. code.h describes the machine. */
#include "program/code.h"
#include "simd/math.h"

#include <math.h>

struct machine {
    struct program_batch *batch;
    const struct program_code *code;
    bool fault;
    /* Lanes that have parted wait at their own blocks. The lowest-numbered block runs next, which brings
     * them together again where their paths meet. */
    vf next_block[CODE_STRIP_VECTORS];
    vi active[CODE_STRIP_VECTORS];
};

ALWAYS_INLINE vf safe_multiply(vf a, vf b)
{
    vf product = a * b;
    return (vf)(((vi)product & ~vi_unordered(product, product)) | vi_unordered(a, b));
}

ALWAYS_INLINE vf whole_log2(vf x)
{
    vf finite = vf_select(x == 0, vf_splat(-INFINITY), vf_log2(x));
    return (vf)((vi)vf_select(x < INFINITY, finite, x) | (x < 0));
}

ALWAYS_INLINE vf calculate(enum code_operation operation, vf x, vf a, vf b)
{
    switch (operation) {
    case OP_SATURATE: return vf_clamp(x, 0, 1);
    case OP_FLOOR: return vf_floor(x);
    case OP_RECIPROCAL: return 1 / x;
    case OP_SQUARE_ROOT: return vf_sqrt(x);
    case OP_LOAD: return a;
    case OP_ADD: return x + a;
    case OP_MULTIPLY: return x * a;
    case OP_SAFE_MULTIPLY: return safe_multiply(x, a);
    case OP_SUBTRACT: return x - a;
    case OP_MIN: return vf_min(x, a);
    case OP_MAX: return vf_max(x, a);
    case OP_SUBTRACT_SWAPPED: return a - x;
    case OP_MIN_SWAPPED: return vf_min(a, x);
    case OP_MAX_SWAPPED: return vf_max(a, x);
    case OP_EQUAL: return (vf)(x == a);
    case OP_NOT_EQUAL: return (vf)(x != a);
    case OP_LESS: return (vf)(x < a);
    case OP_LESS_EQUAL: return (vf)(x <= a);
    case OP_GREATER: return (vf)(x > a);
    case OP_GREATER_EQUAL: return (vf)(x >= a);
    case OP_UNORDERED: return (vf)vi_unordered(x, a);
    case OP_AND: return (vf)((vi)x & (vi)a);
    case OP_OR: return (vf)((vi)x | (vi)a);
    case OP_XOR: return (vf)((vi)x ^ (vi)a);
    case OP_BYTE: return vf_from_byte((vi)x, ((vi)a)[0]);
    case OP_SELECT: return vf_select((vi)x, a, b);
    case OP_ADD_PRODUCT: return x + a * b;
    case OP_SUBTRACT_PRODUCT: return x - a * b;
    case OP_ADD_SAFE_PRODUCT: return x + safe_multiply(a, b);
    case OP_MULTIPLY_ADD: return x * a + b;
    default: return x;
    }
}

ALWAYS_INLINE bool is_transcendental(enum code_operation operation)
{
    return operation >= OP_EXP2 && operation <= OP_COS;
}

/* The long operations work in memory, so that their constants do not compete with the accumulator. */
NEVER_INLINE void transcendental(enum code_operation operation, vf *values, int vectors)
{
    vf *end = values + vectors;
    if (operation == OP_EXP2)
        for (; values < end; values++)
            *values = vf_exp2(*values);
    else if (operation == OP_LOG2)
        for (; values < end; values++)
            *values = whole_log2(*values);
    else
        for (float phase = operation == OP_COS ? 0.5F : 0; values < end; values++)
            *values = vf_sine(*values, phase);
}

/* Where a strip finds its operands. */
struct strip {
    struct machine *machine;
    char *batch, *scalars, *arrays;
    size_t at; /* its first lane, in bytes */
};

ALWAYS_INLINE char *port(const void *batch, uint32_t offset)
{
    return *(char *const *)((const char *)batch + offset);
}

NEVER_INLINE void gather(const struct machine *machine, const struct code_gather *from, const char *addresses,
                         bool scalar, int vectors, char *arrays)
{
    _Alignas(VECTOR_BYTES) uint32_t offsets[CODE_STRIP_VECTORS * LANES];
    for (int k = 0; k < vectors; k++) {
        vf address = scalar ? vf_splat(*(const float *)addresses) : vf_load(addresses + k * VECTOR_BYTES);
        vi index = (vi)((vu)vi_truncate(address) + (uint32_t)from->offset) & from->wrap;
        vi_store(offsets + k * LANES, (vi_clamp(index, 0, from->last) + from->first) << 4);
    }
    const void *constants = machine->batch->constants;
    char *results[4];
    for (int c = 0; c < 4; c++)
        results[c] = arrays + from->results[c];
    for (int k = 0; k < vectors; k++) {
        vi components[4];
        vi_load_records(components, constants, offsets + k * LANES, 1);
        UNROLLED
        for (int c = 0; c < 4; c++)
            vi_store(results[c] + k * VECTOR_BYTES, components[c]);
    }
}

NEVER_INLINE const struct code_op *branch(struct machine *machine, const vf *targets, int vectors)
{
    vf lowest = vf_splat(INFINITY);
    for (int k = 0; k < vectors; k++) {
        machine->next_block[k] = vf_select(machine->active[k], targets[k], machine->next_block[k]);
        lowest = vf_min(lowest, machine->next_block[k]);
    }
    float block = lowest[0];
    for (unsigned lower; (lower = vi_signs(lowest < block));)
        block = lowest[__builtin_ctz(lower)];
    for (int k = 0; k < vectors; k++)
        machine->active[k] = machine->next_block[k] == block;
    return machine->code->ops + machine->code->blocks[(int)block];
}

/* Runs one op on a strip, and returns the next. Handlers pass constants for the first three. */
ALWAYS_INLINE const struct code_op *step(enum code_operation operation, int form, int vectors,
                                         vf *accumulator, const struct code_op *op, struct strip strip)
{
    struct machine *machine = strip.machine;
    char *a = (form & FORM_SCALAR_A ? strip.scalars : strip.arrays) + op->offsets[0];
    char *b = (form & FORM_SCALAR_B ? strip.scalars : strip.arrays) + op->offsets[1];
    if (operation == OP_INPUT || operation == OP_OUTPUT)
        a = port(strip.batch, op->offsets[0]) + strip.at;
    const struct code_op *next = op + 1;

    if (is_transcendental(operation) || operation == OP_BRANCH) {
        vf values[CODE_STRIP_VECTORS];
        UNROLLED
        for (int k = 0; k < vectors; k++)
            values[k] = accumulator[k];
        if (operation == OP_BRANCH)
            next = branch(machine, values, vectors);
        else
            transcendental(operation, values, vectors);
        UNROLLED
        for (int k = 0; k < vectors; k++)
            accumulator[k] = values[k];
        return next;
    }
    if (operation == OP_GATHER)
        gather(machine, &machine->code->gathers[op->offsets[1]], a, form, vectors, strip.arrays);

    vf scalar_a = form & FORM_SCALAR_A ? vf_splat(*(const float *)a) : (vf){0};
    vf scalar_b = form & FORM_SCALAR_B ? vf_splat(*(const float *)b) : (vf){0};
    UNROLLED
    for (int k = 0; k < vectors; k++) {
        if (operation == OP_GATHER)
            accumulator[k] = (vf){0}; /* so that it need not be saved across the call */
        else if (operation == OP_FAULT)
            machine->fault |= vi_signs((vi)accumulator[k]) != 0;
        else if (operation == OP_STORE && form)
            *(float *)a = accumulator[k][0];
        else if (operation == OP_INPUT)
            accumulator[k] = vf_load(a + k * VECTOR_BYTES);
        else if (operation == OP_STORE || operation == OP_OUTPUT)
            ((vf *)a)[k] = accumulator[k];
        else if (operation == OP_STORE_ACTIVE)
            ((vf *)a)[k] = vf_select(machine->active[k], accumulator[k], ((vf *)a)[k]);
        else
            accumulator[k] =
                calculate(operation, accumulator[k], form & FORM_SCALAR_A ? scalar_a : ((vf *)a)[k],
                          form & FORM_SCALAR_B ? scalar_b : ((vf *)b)[k]);
    }
    return next;
}

ALWAYS_INLINE const struct code_op *joined_step(enum code_operation operation, int form, int vectors,
                                                vf *accumulator, const struct code_op *op, struct strip strip)
{
    if (form & FORM_LOAD_FIRST)
        op = step(OP_LOAD, 0, vectors, accumulator, op, strip);
    op = step(operation, form % FORM_LOAD_FIRST, vectors, accumulator, op, strip);
    return form & FORM_STORE_AFTER ? step(OP_STORE, 0, vectors, accumulator, op, strip) : op;
}

ALWAYS_INLINE struct strip strip_at(struct machine *machine, size_t at)
{
    char *scratch = machine->batch->scratch;
    return (struct strip){machine, (char *)machine->batch, scratch, scratch + at, at};
}

#if defined(FIREFLY_SANITIZED) || !defined(__OPTIMIZE__)
/* Compilers take many minutes to instrument the specialised handlers, so here one general step serves all. */
static void run_strip(struct machine *machine, const struct code_op *op, size_t at, int vectors)
{
    vf accumulator[CODE_STRIP_VECTORS] = {0};
    while (op->opcode != OP_RETURN * CODE_FORMS)
        op = joined_step(op->opcode / CODE_FORMS, op->opcode % CODE_FORMS, vectors, accumulator, op,
                         strip_at(machine, at));
}
#else
/* Each handler jumps straight to the next, which lets the processor predict the sequence. EACH is LABEL or
 * HANDLER, and the numbers are forms. */
/* clang-format off */
#define LABEL(name, form) [OP_##name * CODE_FORMS + (form)] = &&name##_##form,
#define HANDLER(name, form)                                                                                  \
    name##_##form: op = joined_step(OP_##name, form, VECTORS, accumulator, op, strip);                       \
    goto *labels[op->opcode];

#define PLAIN_0(name, EACH) EACH(name, 0)
#define PLAIN_1(name, EACH) EACH(name, 0) EACH(name, 1)
#define PLAIN_2(name, EACH) PLAIN_1(name, EACH) EACH(name, 2) EACH(name, 3)
#define JOINED_0(name, EACH) EACH(name, 4) EACH(name, 8) EACH(name, 12)
#define JOINED_1(name, EACH) JOINED_0(name, EACH) EACH(name, 5) EACH(name, 9) EACH(name, 13)
#define JOINED_2(name, EACH) JOINED_1(name, EACH) EACH(name, 6) EACH(name, 10) EACH(name, 14)                \
                             EACH(name, 7) EACH(name, 11) EACH(name, 15)
#define OPCODES(EACH) CODE_OPERATIONS(PLAIN_0, PLAIN_1, PLAIN_2, EACH)                                       \
                      CODE_JOINABLE_OPERATIONS(JOINED_0, JOINED_1, JOINED_2, EACH)

#define DEFINE_STRIP(vectors)                                                                                \
    static void run_strip_##vectors(struct machine *machine, const struct code_op *op, size_t at)            \
    {                                                                                                        \
        enum { VECTORS = (vectors) };                                                                        \
        static const void *const labels[] = {OPCODES(LABEL) LABEL(RETURN, 0)};                               \
        const struct strip strip = strip_at(machine, at);                                                    \
        vf accumulator[VECTORS] = {0};                                                                       \
        goto *labels[op->opcode];                                                                            \
        OPCODES(HANDLER)                                                                                     \
    RETURN_0:;                                                                                               \
    }

DEFINE_STRIP(1)
DEFINE_STRIP(2)
DEFINE_STRIP(4)
DEFINE_STRIP(8)
/* clang-format on */

ALWAYS_INLINE void run_strip(struct machine *machine, const struct code_op *op, size_t at, int vectors)
{
    (vectors == 8   ? run_strip_8
     : vectors == 4 ? run_strip_4
     : vectors == 2 ? run_strip_2
                    : run_strip_1)(machine, op, at);
}
#endif

static void run_ops(struct machine *machine, int first, int lanes)
{
    const struct code_op *op = machine->code->ops + first;
    if (op->opcode == OP_RETURN * CODE_FORMS)
        return;
    for (int done = 0, total = lanes / LANES; done < total;) {
        int left = total - done, vectors = left >= 8 ? 8 : left >= 4 ? 4 : left >= 2 ? 2 : 1;
        if (machine->code->blocks)
            memset(machine->active, 0xff, sizeof machine->active);
        run_strip(machine, op, (size_t)done * VECTOR_BYTES, vectors);
        done += vectors;
    }
}

static float *address_of(const struct program_batch *batch, struct code_place place)
{
    if (place.storage == STORAGE_NONE)
        return NULL;
    return (float *)(place.storage == STORAGE_PORT ? port(batch, place.offset)
                                                   : (char *)batch->scratch + place.offset);
}

static void run_sample(const struct code_sample *code, struct program_batch *batch)
{
    struct program_sample sample = {.unit = code->unit, .bias = address_of(batch, code->bias)};
    for (int c = 0; c < 3; c++)
        sample.coords[c] = address_of(batch, code->coords[c]);
    for (int c = 0; c < 4; c++)
        sample.result[c] = address_of(batch, code->results[c]);
    batch->sample(batch, &sample);
}

bool KERNEL(program_run)(const struct program *program, struct program_batch *batch)
{
    const struct program_code *code = program->code;
    float *scalars = batch->scratch;
    if (code->literal_count)
        memcpy(scalars, code->literals, code->literal_count * sizeof(float));
    if (code->constant_count)
        memcpy(scalars + code->literal_count, (const float *)batch->constants + code->first_constant,
               code->constant_count * sizeof(float));

    struct machine machine; /* too large to clear for each batch */
    machine.batch = batch;
    machine.code = code;
    machine.fault = false;
    run_ops(&machine, 0, LANES);
    run_ops(&machine, code->body, batch->lanes);
    for (int i = 0; i < code->sample_count; i++) {
        run_sample(&code->samples[i], batch);
        run_ops(&machine, code->samples[i].resume, batch->lanes);
    }
    return !machine.fault;
}

#ifdef SIMD_BASELINE
uint32_t code_evaluate(enum code_operation operation, uint32_t accumulator, uint32_t operand)
{
    vf x = (vf)vi_splat(accumulator), a = (vf)vi_splat(operand);
    if (is_transcendental(operation))
        transcendental(operation, &x, 1);
    return ((vu)calculate(operation, x, a, a))[0];
}
#endif
