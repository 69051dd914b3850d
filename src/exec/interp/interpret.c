/* Runs ops. interp.h describes the machine. */
#include "compiler/ir/semantics.h"
#include "exec/interp/interp.h"

enum { STRIP_VECTORS = 8, STRIP_BYTES = STRIP_VECTORS * VECTOR_BYTES };
_Static_assert((int)STRIP_BYTES <= EXEC_MAX_STRIP_BYTES, "a local holds a strip");

struct strip {
    const struct exec_code *code;
    char *batch;
    size_t at; /* its first lane, in bytes */
    int *turns_left;
};

ALWAYS_INLINE vi binary(enum ir_op op, vi a, vi b) { return ir_operate(op, a, b, b); }

ALWAYS_INLINE vi calculate(int op, vi x, vi a, vi b)
{
    switch (op) {
    case OP_LOAD: return a;
    case OP_STORE: return x;
    case OP_FSUB_SWAPPED: return binary(IR_FSUB, a, x);
    case OP_FDIV_SWAPPED: return binary(IR_FDIV, a, x);
    case OP_FLT_SWAPPED: return binary(IR_FLT, a, x);
    case OP_FLE_SWAPPED: return binary(IR_FLE, a, x);
    case OP_FMIN_SWAPPED: return binary(IR_FMIN, a, x);
    case OP_FMAX_SWAPPED: return binary(IR_FMAX, a, x);
    case OP_ADD_PRODUCT: return binary(IR_FADD, x, binary(IR_FMUL, a, b));
    case OP_SUBTRACT_PRODUCT: return binary(IR_FSUB, x, binary(IR_FMUL, a, b));
    case OP_ADD_PRODUCTZ: return binary(IR_FADD, x, binary(IR_FMULZ, a, b));
    case OP_MULTIPLY_ADD: return binary(IR_FADD, binary(IR_FMUL, x, a), b);
    case EXEC_DDX: return binary(IR_FSUB, vi_shuffle(x, x, 1, 1, 3, 3), vi_shuffle(x, x, 0, 0, 2, 2));
    default: return ir_operate(op, x, a, b);
    }
}

ALWAYS_INLINE int operand_count(int op)
{
#define NO_OPERAND(name, unused)
#define ONE_OPERAND(name, unused) [name] = 1,
#define TWO_OPERANDS(name, unused) [name] = 2,
    static const uint8_t counts[OP_RETURN] = {INTERP_COMMON_OPS(NO_OPERAND, ONE_OPERAND, TWO_OPERANDS, )
                                                  INTERP_RARE_OPS(NO_OPERAND, ONE_OPERAND, TWO_OPERANDS, )};
    return counts[op];
}

ALWAYS_INLINE char *array_at(struct strip strip, int32_t offset)
{
    return *(char **)(strip.batch + offset) + strip.at;
}

ALWAYS_INLINE bool any_lane(int form, int vectors, const struct interp_op *op, struct strip strip)
{
    if (form & FORM_SCALAR_A)
        return *(const int32_t *)(strip.batch + op->a);
    vi any = {0};
    UNROLLED
    for (int k = 0; k < vectors; k++)
        any |= vi_load(array_at(strip, op->a) + k * VECTOR_BYTES);
    return vi_signs(any);
}

ALWAYS_INLINE const struct interp_op *control(int kind, int form, int vectors, vf *x,
                                              const struct interp_op *op, struct strip strip)
{
    UNROLLED
    for (int k = 0; k < vectors; k++)
        x[k] = (vf){0}; /* so that it need not be saved across a call */
    switch (kind) {
    case EXEC_IF: return any_lane(form, vectors, op, strip) ? op + 1 : op + op->b;
    case EXEC_LOOP: *strip.turns_left = op->b ?: -1; return op + 1;
    case EXEC_WHILE: return any_lane(form, vectors, op, strip) && *strip.turns_left ? op + 1 : op + op->b;
    case EXEC_END_LOOP: *strip.turns_left -= *strip.turns_left > 0; return op + op->b;
    default:
        interp_run_in_memory(strip.code, &strip.code->instructions[op->a], (struct exec_batch *)strip.batch,
                             strip.at, vectors * LANES);
        return op + 1;
    }
}

/* Runs one op on a strip, and returns the next. Handlers pass constants for the first three. */
ALWAYS_INLINE const struct interp_op *step(int kind, int form, int vectors, vf *x, const struct interp_op *op,
                                           struct strip strip)
{
    if (kind == OP_IN_MEMORY || (kind >= EXEC_IF && kind <= EXEC_END_LOOP))
        return control(kind, form, vectors, x, op, strip);
    const bool array_a = operand_count(kind) >= 1 && !(form & FORM_SCALAR_A);
    const bool array_b = operand_count(kind) == 2 && !(form & FORM_SCALAR_B);
    const bool stores = kind == OP_STORE || form & FORM_STORE_AFTER;
    const char *loaded = form & FORM_LOAD_FIRST ? array_at(strip, op->loaded) : NULL;
    const char *a = array_a ? array_at(strip, op->a) : NULL, *b = array_b ? array_at(strip, op->b) : NULL;
    char *stored = stores ? array_at(strip, op->stored) : NULL;
    const vi scalar_a = vi_splat(form & FORM_SCALAR_A ? *(const int32_t *)(strip.batch + op->a) : 0);
    const vi scalar_b = vi_splat(form & FORM_SCALAR_B ? *(const int32_t *)(strip.batch + op->b) : 0);
    UNROLLED
    for (int k = 0; k < vectors; k++)
        x[k] = (vf)calculate(kind, form & FORM_LOAD_FIRST ? vi_load(loaded + k * VECTOR_BYTES) : (vi)x[k],
                             array_a ? vi_load(a + k * VECTOR_BYTES) : scalar_a,
                             array_b ? vi_load(b + k * VECTOR_BYTES) : scalar_b);
    UNROLLED
    for (int k = 0; k < vectors; k++)
        if (stores)
            ((vf *)stored)[k] = x[k];
    return op + 1;
}

#if defined(FIREFLY_SANITIZED) || !defined(__OPTIMIZE__)
/* Compilers take many minutes to instrument the specialised handlers, so here one general step serves all. */
static void run_strip(const struct exec_code *code, char *batch, const struct interp_op *op, size_t at,
                      int vectors)
{
    int turns_left = 0;
    vf x[STRIP_VECTORS] = {0};
    while (op->opcode != OP_RETURN * INTERP_FORMS)
        op = step(op->opcode / INTERP_FORMS, op->opcode % INTERP_FORMS, vectors, x, op,
                  (struct strip){code, batch, at, &turns_left});
}
#else
/* Each handler jumps straight to the next, which lets the processor predict the sequence. EACH is LABEL or
 * HANDLER, and the numbers are forms. */
/* clang-format off */
#define LABEL(name, form) [(name) * INTERP_FORMS + (form)] = &&name##_##form,
#define HANDLER(name, form)                                                                                  \
    name##_##form: op = step(name, form, VECTORS, x, op, strip);                                             \
    goto *labels[op->opcode];

#define PLAIN_0(name, EACH) EACH(name, 0)
#define PLAIN_1(name, EACH) EACH(name, 0) EACH(name, 1)
#define PLAIN_2(name, EACH) PLAIN_1(name, EACH) EACH(name, 2) EACH(name, 3)
#define JOINED_0(name, EACH) EACH(name, 0) EACH(name, 4) EACH(name, 8) EACH(name, 12)
#define JOINED_1(name, EACH) JOINED_0(name, EACH) EACH(name, 1) EACH(name, 5) EACH(name, 9) EACH(name, 13)
#define JOINED_2(name, EACH) JOINED_1(name, EACH) EACH(name, 2) EACH(name, 6) EACH(name, 10) EACH(name, 14)  \
                             EACH(name, 3) EACH(name, 7) EACH(name, 11) EACH(name, 15)
#define OPCODES(EACH) INTERP_RARE_OPS(PLAIN_0, PLAIN_1, PLAIN_2, EACH)                                       \
                      INTERP_COMMON_OPS(JOINED_0, JOINED_1, JOINED_2, EACH)

#define DEFINE_STRIP(vectors)                                                                                \
    static void run_strip_##vectors(const struct exec_code *code, char *batch, const struct interp_op *op,   \
                                    size_t at)                                                               \
    {                                                                                                        \
        enum { VECTORS = (vectors) };                                                                        \
        static const void *const labels[] = {OPCODES(LABEL) LABEL(OP_RETURN, 0)};                            \
        int turns_left = 0;                                                                                  \
        const struct strip strip = {code, batch, at, &turns_left};                                           \
        vf x[VECTORS] = {0};                                                                                 \
        goto *labels[op->opcode];                                                                            \
        OPCODES(HANDLER)                                                                                     \
    OP_RETURN_0:;                                                                                            \
    }

/* A strip is whole blocks. */
#if LANES == 16
DEFINE_STRIP(1)
#else
#define run_strip_1 run_strip_2
#endif
#if LANES >= 8
DEFINE_STRIP(2)
#else
#define run_strip_2 run_strip_4
#endif
DEFINE_STRIP(4)
DEFINE_STRIP(8)
/* clang-format on */

ALWAYS_INLINE void run_strip(const struct exec_code *code, char *batch, const struct interp_op *op, size_t at,
                             int vectors)
{
    static void (*const strips[])(const struct exec_code *, char *, const struct interp_op *,
                                  size_t) = {run_strip_1, run_strip_2, run_strip_4, run_strip_8};
    strips[__builtin_ctz(vectors)](code, batch, op, at);
}
#endif

void interp_load(const struct exec_code *code, struct exec_batch *batch)
{
    const struct exec_layout *layout = &code->layout;
    char **pointers = (char **)(batch->memory + layout->pointers);
    for (int i = 0; i < layout->array_count; i++)
        *pointers++ = batch->memory + layout->arrays + i * layout->array_bytes;
    for (int i = 0; i < layout->local_count; i++)
        *pointers++ = batch->memory + layout->locals + i * EXEC_LOCAL_BYTES;
}

void interp_run(const struct exec_code *code, int phase, struct exec_batch *batch)
{
    const struct interp_op *first = code->interpreted + code->interpreted_starts[phase];
    for (int done = 0, total = batch->lanes / LANES; done < total;) {
        int left = total - done, vectors = left >= 8 ? 8 : left >= 4 ? 4 : left >= 2 ? 2 : 1;
        run_strip(code, (char *)batch, first, (size_t)done * VECTOR_BYTES, vectors);
        done += vectors;
    }
}
