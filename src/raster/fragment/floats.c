/* The stages between a program and the output, when colours are floats. */
#include "raster/fragment/stages.h"

void stage_clamp_floats(struct fragment_batch *batch, const struct stage *stage)
{
    for (int channel = 0; channel < 4; channel++) {
        vf *values = batch->floats[stage->out][channel];
        for (int i = 0, count = batch->count * BLOCK_VECTORS; i < count; i++)
            values[i] = vf_clamp(values[i], 0, 1);
    }
}

void batch_pack_floats(const struct fragment_batch *restrict batch, int number, int vectors,
                       struct colors *restrict out)
{
    const vf(*floats)[CHANNEL_VECTORS] = batch->floats[number];
    for (int i = 0; i < vectors; i++)
        out[i] = colors_from_channels(channels_from_floats(floats[0][i]), channels_from_floats(floats[1][i]),
                                      channels_from_floats(floats[2][i]), channels_from_floats(floats[3][i]));
}

void stage_pack_floats(struct fragment_batch *batch, const struct stage *stage)
{
    batch_pack_floats(batch, stage->in[0], batch->count * BLOCK_VECTORS, batch->colors[stage->out]);
}

void stage_scale_alpha(struct fragment_batch *batch, const struct stage *stage)
{
    for (int i = 0; i < batch->count * BLOCK_VECTORS; i++)
        batch->floats[stage->out][3][i] *=
            vf_from_int(colors_channel(batch->colors[stage->in[0]][i], 3)) / COLOR_ONE;
}

void stage_float_alpha_to_one(struct fragment_batch *batch, const struct stage *stage)
{
    for (int i = 0; i < batch->count * BLOCK_VECTORS; i++)
        batch->floats[stage->out][3][i] = vf_splat(1);
}

void stage_float_alpha_test(struct fragment_batch *batch, const struct stage *stage)
{
    const struct fragment_key *key = &batch->variant->key;
    const struct comparison comparison = comparison_of(key->alpha_func);
    float reference = batch->state->pixel->fragment->alpha_reference;
    /* Against a fixed-point target, the specification compares fixed-point values. */
    const bool in_bytes = !key->unclamped && !pipe_format_is_wide(key->formats[0]);
    reference = in_bytes         ? (float)byte_from_float(reference)
                : key->unclamped ? reference
                                 : saturate(reference);
    FOR_EACH_BLOCK (block, batch) {
        vi kept[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h) {
            vf alpha = batch->floats[stage->out][3][block * BLOCK_VECTORS + h];
            alpha = in_bytes ? vf_from_int(vi_round(alpha * 255)) : alpha;
            kept[h] = compare(comparison, alpha<reference, alpha> reference); /* true is -1 */
        }
        coverage_keep(&batch->coverage[block], kept);
    }
}
