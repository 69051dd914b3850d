/* As in the interpreter, an operation takes a strip that is held in registers, and one operand from memory.
 */
#include "raster/fragment/color_code.h"

enum { BLOCK_STRIP = 2 * EXEC_BLOCK_LANES / LANES };
_Static_assert((int)COLOR_UNITS == COLOR_ONE, "the analysis is of these colours");

/* What `swizzle` needs, in the place of an operand. */
static void prepare_swizzle(const int32_t from[4], vs out[4])
{
    int16_t words[4];
    for (int turn = 0; turn < (LANES == 4 ? 4 : 1); turn++) {
        for (int c = 0; c < 4; c++)
            words[c] = (int16_t)(LANES == 4 ? -(from[c] == (c + turn) % 4) : 0x0100 + 0x0202 * from[c]);
        out[turn] = vs_repeat_four(words);
    }
    if (LANES != 4)
        out[0] |= (vs)vi_repeat_quarter((quarter){0, 0, 0x08080808, 0x08080808});
}

ALWAYS_INLINE vs swizzle(vs x, const vs *prepared)
{
    if (LANES != 4)
        return (vs)vi_shuffle_bytes_by((vi)x, (vi)prepared[0]);
    /* SSE2 cannot shuffle bytes, so it chooses among a pixel's four rotations. */
    typedef uint64_t pixels __attribute__((vector_size(VECTOR_BYTES)));
    vs result = x & prepared[0];
    UNROLLED
    for (int turn = 1; turn < 4; turn++)
        result |= (vs)((pixels)x >> 16 * turn | (pixels)x << (64 - 16 * turn)) & prepared[turn];
    return result;
}

bool color_machine_load(struct color_machine *machine, const struct program *program,
                        struct exec_batch *batch)
{
    const struct color_code code = program->code->colors;
    if (!code.count)
        return false;
    const uint32_t *scalars = exec_load(program, batch);
    if (machine->planned_for == batch->loads)
        return machine->accurate;
    machine->planned_for = batch->loads;
    machine->accurate = plan_color_code(code, scalars, &machine->plan);
    for (int i = 0; i < code.count && machine->accurate; i++) {
        const struct color_node *node = &code.nodes[i];
        const int32_t mask = node->values[0];
        for (int k = 0; k < COLOR_STRIP && node->kind == COLOR_CONSTANT; k++)
            machine->strips[i][k] = vs_repeat_four(machine->plan.nodes[i].constant);
        if (node->kind == COLOR_SWIZZLE)
            prepare_swizzle(node->values, machine->choices[i]);
        if (node->kind == COLOR_MERGE)
            machine->choices[i][0] =
                (vs_splat((int16_t)mask) & vs_repeat_four((const int16_t[4]){1, 2, 4, 8})) != 0;
    }
    return machine->accurate;
}

/* A source has a strip for each part of the batch, and any other node only one. */
struct operand {
    const vs *first;
    ptrdiff_t moves; /* all ones for a source */
};

/* An operation, with all that is the same for every strip worked out. */
struct step {
    int kind;
    bool is_signed, is_constant;
    int doublings;
    struct operand x, y; /* x is NULL if it is the last result */
    const vs *choices;
    vs *stored; /* or NULL */
};

static struct operand find_operand(const struct color_machine *machine, struct color_code code, int node)
{
    const int kind = code.nodes[node].kind;
    return kind >= COLOR_TEXEL && kind < COLOR_SWIZZLE ? (struct operand){machine->sources[node], -1}
                                                       : (struct operand){machine->strips[node], 0};
}

/* Returns the end. Code with no operation gets one that only loads. */
static struct step *list_steps(struct color_machine *machine, struct color_code code, struct step *step)
{
    for (int i = 0, held = -1; i < code.count; i++) {
        const struct color_node *node = &code.nodes[i];
        if (node->kind < COLOR_SWIZZLE && i + 1 < code.count)
            continue;
        const int x = node->kind < COLOR_SWIZZLE ? i : node->x, y = MAX(node->y, 0);
        *step++ = (struct step){.kind = node->kind < COLOR_SWIZZLE ? COLOR_SATURATE : node->kind,
                                .is_signed = machine->plan.nodes[i].is_signed,
                                .is_constant = code.nodes[y].kind == COLOR_CONSTANT,
                                .doublings = machine->plan.nodes[i].doublings,
                                .x = x == held ? (struct operand){0} : find_operand(machine, code, x),
                                .y = find_operand(machine, code, y),
                                .choices = machine->choices[i],
                                .stored = node->is_stored ? machine->strips[i] : NULL};
        held = i;
    }
    return step;
}

#define EACH(expression)                                                                                     \
    UNROLLED                                                                                                 \
    for (int k = 0; k < vectors; k++)                                                                        \
    x[k] = (expression)

ALWAYS_INLINE void multiply(const struct step *step, vs *x, const vs *y, int vectors)
{
    /* The later forms are exact where y is one. Rounding may leave y just below zero, hence the saturation.
     */
    if (step->is_signed) {
        EACH(vs_scale(vs_max(x[k], vs_splat(-COLOR_ONE)), y[k]));
    } else if (step->is_constant) {
        const vs rest = COLOR_ONE - y[0];
        EACH(x[k] - vs_scale(x[k], rest));
    } else {
        EACH(x[k] - vs_scale(x[k], vs_subtract_saturated(vs_splat(COLOR_ONE), y[k])));
    }
    for (int doublings = step->doublings; doublings; doublings--) {
        EACH(vs_add_saturated(x[k], x[k]));
    }
}

ALWAYS_INLINE void operate(const struct step *step, vs *x, const vs *y, int vectors)
{
    /* Two tests find the usual operations sooner than a table of jumps would. */
    if (step->kind == COLOR_MULTIPLY) {
        multiply(step, x, y, vectors);
        return;
    }
    if (step->kind == COLOR_ADD) {
        EACH(vs_add_saturated(x[k], y[k]));
        return;
    }
    switch (step->kind) {
    case COLOR_SWIZZLE: EACH(swizzle(x[k], step->choices)); break;
    case COLOR_MERGE: EACH(x[k] ^ ((x[k] ^ y[k]) & step->choices[0])); break;
    case COLOR_SUBTRACT: EACH(vs_subtract_saturated(x[k], y[k])); break;
    case COLOR_SUBTRACT_FROM: EACH(vs_subtract_saturated(y[k], x[k])); break;
    case COLOR_MIN: EACH(vs_min(x[k], y[k])); break;
    case COLOR_MAX: EACH(vs_max(x[k], y[k])); break;
    default: EACH(vs_max(x[k], vs_splat(0)));
    }
}

/* `at` counts vectors. */
ALWAYS_INLINE void run_strip(const struct step *step, const struct step *end, ptrdiff_t at, int vectors,
                             vs *out)
{
    vs x[COLOR_STRIP] = {0};
    for (; step < end; step++) {
        if (step->x.first) {
            const vs *from = step->x.first + (at & step->x.moves);
            EACH(from[k]);
        }
        operate(step, x, step->y.first + (at & step->y.moves), vectors);
        vs *stored = step->stored;
        if (!stored)
            continue;
        UNROLLED
        for (int k = 0; k < vectors; k++)
            stored[k] = x[k];
    }
    UNROLLED
    for (int k = 0; k < vectors; k++)
        out[at + k] = vs_max(x[k], vs_splat(0));
}

void color_machine_run(struct color_machine *machine, const struct program *program, int pixels,
                       struct colors *out)
{
    struct step steps[COLOR_MAX_NODES];
    const struct step *last = list_steps(machine, program->code->colors, steps);
    ptrdiff_t at = 0, end = 2 * pixels / LANES;
    for (; at + COLOR_STRIP <= end; at += COLOR_STRIP)
        run_strip(steps, last, at, COLOR_STRIP, (vs *)out);
    for (; (int)BLOCK_STRIP < COLOR_STRIP && at < end; at += BLOCK_STRIP)
        run_strip(steps, last, at, BLOCK_STRIP, (vs *)out);
}
