/* The engine. code.h describes the machine. */
#include "program/code.h"
#include "simd/math.h"

#include <math.h>

struct machine {
    char *bases[BASE_COUNT];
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
    case OP_SELECT: return vf_select((vi)x, a, b);
    case OP_SUM: return a + b;
    case OP_DIFFERENCE: return a - b;
    case OP_PRODUCT: return a * b;
    case OP_SAFE_PRODUCT: return safe_multiply(a, b);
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

ALWAYS_INLINE char *address_of(const struct machine *machine, struct code_place place)
{
    return place.base == BASE_NONE ? NULL : machine->bases[place.base] + place.offset;
}

NEVER_INLINE void gather(const struct machine *machine, const struct code_gather *from, const char *addresses,
                         bool scalar, int vectors, size_t at)
{
    _Alignas(VECTOR_BYTES) uint32_t offsets[CODE_STRIP_VECTORS * LANES];
    for (int k = 0; k < vectors; k++) {
        vf address = scalar ? vf_splat(*(const float *)addresses) : vf_load(addresses + k * VECTOR_BYTES);
        vi index = (vi)((vu)vi_truncate(address) + (uint32_t)from->offset) & from->wrap;
        vi_store(offsets + k * LANES, (vi_clamp(index, 0, from->last) + from->first) << 4);
    }
    const char *constants = machine->bases[BASE_CONSTANTS];
    char *results[4];
    for (int c = 0; c < 4; c++)
        results[c] = address_of(machine, from->results[c]) + at;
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

/* Runs one op on a strip that starts `at` bytes into the batch, and returns the next. Everything from
 * `operation` to `vectors` is constant. */
ALWAYS_INLINE const struct code_op *step(enum code_operation operation, int operands, int form, int vectors,
                                         vf *accumulator, const struct code_op *op, struct machine *machine,
                                         size_t at)
{
    char *a = operands > 0 ? machine->bases[op->bases[0]] + op->offsets[0] + (form & 1 ? 0 : at) : NULL;
    char *b = operands > 1 ? machine->bases[op->bases[1]] + op->offsets[1] + (form & 2 ? 0 : at) : NULL;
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
        gather(machine, &machine->code->gathers[op->offsets[1]], a, form, vectors, at);

    vf scalar_a = form & 1 ? vf_splat(*(const float *)a) : (vf){0};
    vf scalar_b = form & 2 ? vf_splat(*(const float *)b) : (vf){0};
    UNROLLED
    for (int k = 0; k < vectors; k++) {
        if (operation == OP_GATHER)
            accumulator[k] = (vf){0}; /* so that it need not be saved across the call */
        else if (operation == OP_FAULT)
            machine->fault |= vi_signs((vi)accumulator[k]) != 0;
        else if (operation == OP_STORE && form)
            *(float *)a = accumulator[k][0];
        else if (operation == OP_STORE)
            ((vf *)a)[k] = accumulator[k];
        else if (operation == OP_STORE_ACTIVE)
            ((vf *)a)[k] = vf_select(machine->active[k], accumulator[k], ((vf *)a)[k]);
        else
            accumulator[k] =
                calculate(operation, accumulator[k], operands < 1 || form & 1 ? scalar_a : ((vf *)a)[k],
                          operands < 2 || form & 2 ? scalar_b : ((vf *)b)[k]);
    }
    return next;
}

/* Each handler jumps straight to the next, which lets the processor predict the sequence. */
/* clang-format off */
#define LABEL(name, form) [OP_##name * CODE_FORMS + (form)] = &&name##_##form,
#define LABELS_0(name) LABEL(name, 0)
#define LABELS_1(name) LABEL(name, 0) LABEL(name, 1)
#define LABELS_2(name) LABELS_1(name) LABEL(name, 2) LABEL(name, 3)

#define HANDLER(name, operands, form)                                                                        \
    name##_##form: op = step(OP_##name, operands, form, VECTORS, accumulator, op, machine, at);              \
    goto *labels[op->opcode];
#define HANDLERS_0(name) HANDLER(name, 0, 0)
#define HANDLERS_1(name) HANDLER(name, 1, 0) HANDLER(name, 1, 1)
#define HANDLERS_2(name) HANDLER(name, 2, 0) HANDLER(name, 2, 1) HANDLER(name, 2, 2) HANDLER(name, 2, 3)

#define DEFINE_STRIP(vectors)                                                                                \
    static void run_strip_##vectors(struct machine *machine, const struct code_op *op, size_t at)            \
    {                                                                                                        \
        enum { VECTORS = (vectors) };                                                                        \
        static const void *const labels[] = {CODE_OPERATIONS(LABELS_0, LABELS_1, LABELS_2) LABEL(RETURN, 0)};\
        vf accumulator[VECTORS] = {0};                                                                       \
        goto *labels[op->opcode];                                                                            \
        CODE_OPERATIONS(HANDLERS_0, HANDLERS_1, HANDLERS_2)                                                  \
    RETURN_0:;                                                                                               \
    }

DEFINE_STRIP(1)
DEFINE_STRIP(2)
DEFINE_STRIP(4)
DEFINE_STRIP(8)
/* clang-format on */

static void run_ops(struct machine *machine, int first, int lanes)
{
    const struct code_op *op = machine->code->ops + first;
    if (op->opcode == OP_RETURN * CODE_FORMS)
        return;
    for (int done = 0, total = lanes / LANES; done < total;) {
        int left = total - done, vectors = left >= 8 ? 8 : left >= 4 ? 4 : left >= 2 ? 2 : 1;
        if (machine->code->blocks)
            memset(machine->active, 0xff, sizeof machine->active);
        size_t at = (size_t)done * VECTOR_BYTES;
        machine->bases[BASE_STRIP] = machine->bases[BASE_UNIFORMS] + machine->code->strip_registers - at;
        (vectors == 8   ? run_strip_8
         : vectors == 4 ? run_strip_4
         : vectors == 2 ? run_strip_2
                        : run_strip_1)(machine, op, at);
        done += vectors;
    }
}

static void run_sample(const struct machine *machine, const struct code_sample *code,
                       struct program_batch *batch)
{
    struct program_sample sample = {.unit = code->unit, .bias = (float *)address_of(machine, code->bias)};
    for (int c = 0; c < 3; c++)
        sample.coords[c] = (float *)address_of(machine, code->coords[c]);
    for (int c = 0; c < 4; c++)
        sample.result[c] = (float *)address_of(machine, code->results[c]);
    batch->sample(batch, &sample);
}

bool KERNEL(program_run)(const struct program *program, struct program_batch *batch)
{
    const struct program_code *code = program->code;
    char *scratch = batch->scratch;
    struct machine machine;
    machine.code = code;
    machine.fault = false;
    machine.bases[BASE_LITERALS] = (char *)code->literals;
    machine.bases[BASE_CONSTANTS] = (char *)batch->constants;
    machine.bases[BASE_UNIFORMS] = scratch;
    machine.bases[BASE_BATCH] = scratch + code->batch_registers;
    machine.bases[BASE_COVERAGE] = (char *)batch->coverage;
    FOR_EACH_BIT (slot, program->inputs)
        memcpy(&machine.bases[BASE_INPUTS + 4 * slot], batch->inputs[slot], sizeof batch->inputs[slot]);
    FOR_EACH_BIT (slot, program->outputs)
        memcpy(&machine.bases[BASE_OUTPUTS + 4 * slot], batch->outputs[slot], sizeof batch->outputs[slot]);

    run_ops(&machine, 0, LANES);
    run_ops(&machine, code->body, batch->lanes);
    for (int i = 0; i < code->sample_count; i++) {
        run_sample(&machine, &code->samples[i], batch);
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
