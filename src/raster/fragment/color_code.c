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

/* `at` counts vectors. */
ALWAYS_INLINE const vs *operand(const struct color_machine *machine, const struct color_node *nodes, int node,
                                ptrdiff_t at)
{
    const int kind = nodes[node].kind;
    return kind >= COLOR_TEXEL && kind < COLOR_SWIZZLE ? (const vs *)machine->sources[node] + at
                                                       : machine->strips[node];
}

#define EACH(expression)                                                                                     \
    UNROLLED                                                                                                 \
    for (int k = 0; k < vectors; k++)                                                                        \
    x[k] = (expression)

ALWAYS_INLINE void multiply(vs *x, const vs *y, int vectors, bool is_signed, int doublings)
{
    /* The second form is exact where y is one. Rounding may leave y just below zero, hence the saturation. */
    if (is_signed) {
        EACH(vs_scale(vs_max(x[k], vs_splat(-COLOR_ONE)), y[k]));
    } else {
        EACH(x[k] - vs_scale(x[k], vs_subtract_saturated(vs_splat(COLOR_ONE), y[k])));
    }
    for (; doublings; doublings--) {
        EACH(vs_add_saturated(x[k], x[k]));
    }
}

ALWAYS_INLINE void operate(struct color_machine *machine, const struct color_node *nodes, int i, ptrdiff_t at,
                           vs *x, int vectors)
{
    const vs *y = operand(machine, nodes, MAX(nodes[i].y, 0), at), *choices = machine->choices[i];
    switch (nodes[i].kind) {
    case COLOR_SWIZZLE: EACH(swizzle(x[k], choices)); break;
    case COLOR_MERGE: EACH(x[k] ^ ((x[k] ^ y[k]) & choices[0])); break;
    case COLOR_ADD: EACH(vs_add_saturated(x[k], y[k])); break;
    case COLOR_SUBTRACT: EACH(vs_subtract_saturated(x[k], y[k])); break;
    case COLOR_SUBTRACT_FROM: EACH(vs_subtract_saturated(y[k], x[k])); break;
    case COLOR_MIN: EACH(vs_min(x[k], y[k])); break;
    case COLOR_MAX: EACH(vs_max(x[k], y[k])); break;
    case COLOR_SATURATE: EACH(vs_max(x[k], vs_splat(0))); break;
    default: multiply(x, y, vectors, machine->plan.nodes[i].is_signed, machine->plan.nodes[i].doublings);
    }
}

ALWAYS_INLINE void run_strip(struct color_machine *machine, struct color_code code, ptrdiff_t at, vs *x,
                             int vectors)
{
    int held = -1;
    EACH(vs_splat(0));
    for (int i = 0; i < code.count; i++) {
        const struct color_node *node = &code.nodes[i];
        if (node->kind < COLOR_SWIZZLE)
            continue;
        if (node->x >= 0 && node->x != held) {
            const vs *from = operand(machine, code.nodes, node->x, at);
            EACH(from[k]);
        }
        operate(machine, code.nodes, i, at, x, vectors);
        held = i;
        if (!node->is_stored)
            continue;
        UNROLLED
        for (int k = 0; k < vectors; k++)
            machine->strips[i][k] = x[k];
    }
    if (held < 0) {
        const vs *from = operand(machine, code.nodes, code.count - 1, at);
        EACH(from[k]);
    }
}

ALWAYS_INLINE void put_strip(struct color_machine *machine, struct color_code code, ptrdiff_t at, int vectors,
                             vs *out)
{
    vs x[COLOR_STRIP];
    run_strip(machine, code, at, x, vectors);
    UNROLLED
    for (int k = 0; k < vectors; k++)
        out[at + k] = vs_max(x[k], vs_splat(0));
}

void color_machine_run(struct color_machine *machine, const struct program *program, int pixels,
                       struct colors *out)
{
    const struct color_code code = program->code->colors;
    ptrdiff_t at = 0, end = 2 * pixels / LANES;
    for (; at + COLOR_STRIP <= end; at += COLOR_STRIP)
        put_strip(machine, code, at, COLOR_STRIP, (vs *)out);
    for (; (int)BLOCK_STRIP < COLOR_STRIP && at < end; at += BLOCK_STRIP)
        put_strip(machine, code, at, BLOCK_STRIP, (vs *)out);
}
