/* The stages that texture environments are made of. */
#include "raster/fragment/stages.h"

enum { COLOR_HALF = (COLOR_ONE + 1) / 2 };

/* Defines a stage from an expression in the operands `a`, `b` and `c`. */
#define DEFINE_STAGE(name, expression)                                                                       \
    void name(struct fragment_batch *batch, const struct stage *given)                                       \
    {                                                                                                        \
        const struct stage stage = *given;                                                                   \
        const vs *first = &batch->colors[stage.in[0]]->low, *second = &batch->colors[stage.in[1]]->low;      \
        const vs *third = &batch->colors[stage.in[2]]->low;                                                  \
        vs *out = &batch->colors[stage.out]->low;                                                            \
        FOR_EACH_BLOCK (block, batch) {                                                                      \
            UNROLLED                                                                                         \
            for (int half = 0; half < 2 * BLOCK_VECTORS; half++) {                                           \
                int i = 2 * BLOCK_VECTORS * block + half;                                                    \
                UNUSED vs a = first[i], b = second[i], c = third[i];                                         \
                out[i] = (expression);                                                                       \
            }                                                                                                \
        }                                                                                                    \
    }

ALWAYS_INLINE vs dot3(vs a, vs b)
{
    /* Each product of signed halves is at most 2^28, and one is 2^30 / 4. */
    vi pairs = vi_multiply_halves((vi)channels_merge(a - COLOR_HALF, vs_splat(0)), (vi)(b - COLOR_HALF));
    vi sums = (pairs + vi_shuffle(pairs, pairs, 1, 0, 3, 2) + (1 << 12)) >> 13;
    return vs_spread(vi_clamp(sums, 0, COLOR_ONE), 0, 4);
}

ALWAYS_INLINE vs doubled(vs a) { return vs_add_saturated(a, a); }

void stage_constant(struct fragment_batch *batch, const struct stage *stage)
{
    const vs constant = channels_from_color(batch->state->pixel->combiners->stages[stage->combiner].constant);
    struct colors *out = batch->colors[stage->out];
    for (int i = 0, count = batch->count * BLOCK_VECTORS; i < count; i++)
        out[i] = (struct colors){constant, constant};
}

DEFINE_STAGE(stage_black, channels_merge(vs_splat(0), vs_splat(COLOR_ONE)))
DEFINE_STAGE(stage_alpha_to_one, channels_merge(a, vs_splat(COLOR_ONE)))
DEFINE_STAGE(stage_invert, channels_invert(a))
DEFINE_STAGE(stage_alpha, channels_of_alpha(a))
DEFINE_STAGE(stage_merge, channels_merge(a, b))
DEFINE_STAGE(stage_modulate, channels_multiply(a, b))
DEFINE_STAGE(stage_add, vs_add_saturated(a, b))
DEFINE_STAGE(stage_add_rgb, vs_add_saturated(a, channels_merge(b, vs_splat(0))))
DEFINE_STAGE(stage_add_signed, vs_max(vs_add_saturated(a - COLOR_HALF, b), vs_splat(0)))
DEFINE_STAGE(stage_subtract, vs_subtract_to_zero(a, b))
DEFINE_STAGE(stage_mix, channels_mix(b, a, c))
DEFINE_STAGE(stage_dot3, dot3(a, b))
DEFINE_STAGE(stage_scale, stage.shift == 1 ? doubled(a) : doubled(doubled(a)))
