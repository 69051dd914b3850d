/* The fog stages. */
#include "raster/fragment/stages.h"

/* e^-x for x >= 0, to one part in 10,000: plenty for eight bits. */
ALWAYS_INLINE vf decay(vf x)
{
    vf power = vf_clamp(x * -1.44269504F, -20, 0), whole = vf_floor(power), f = power - whole;
    return (vf)((vi)(1 + f * (0.6951786F + f * (0.2261700F + f * 0.0786514F))) + (vi_round(whole) << 23));
}

/* Turns distances into the fog's share of the colour, as integers up to COLOR_ONE. */
ALWAYS_INLINE void find_fog_shares(vf *values, int count, const struct pipe_fragment *fragment,
                                   enum pipe_fog_mode mode)
{
    const float end = fragment->fog_end, range = end - fragment->fog_start;
    const float scale = mode != PIPE_FOG_LINEAR ? fragment->fog_density : range != 0 ? 1 / range : 1;
    for (int i = 0; i < count; i++) {
        vf scaled = values[i] * scale;
        vf clear = mode == PIPE_FOG_LINEAR ? vf_clamp((end - values[i]) * scale, 0, 1)
                                           : decay(mode == PIPE_FOG_EXP ? scaled : scaled * scaled);
        values[i] = (vf)vi_round(COLOR_ONE - clear * COLOR_ONE);
    }
}

static const vf *find_shares(struct fragment_batch *restrict batch)
{
    const struct pipe_fragment *fragment = batch->state->pixel->fragment;
    const int count = batch->count * BLOCK_VECTORS;
    vf *shares = batch->coords[0];
    batch_interpolate(batch, VARYING_FOG, 0, shares);
    if (fragment->fog == PIPE_FOG_LINEAR)
        find_fog_shares(shares, count, fragment, PIPE_FOG_LINEAR);
    else if (fragment->fog == PIPE_FOG_EXP)
        find_fog_shares(shares, count, fragment, PIPE_FOG_EXP);
    else
        find_fog_shares(shares, count, fragment, PIPE_FOG_EXP2);
    return shares;
}

void stage_fog(struct fragment_batch *restrict batch, const struct stage *restrict stage)
{
    const int count = batch->count * BLOCK_VECTORS;
    const vf *shares = find_shares(batch);
    const vs color = channels_from_color(batch->state->pixel->fragment->fog_color);
    const struct colors fog = {color, color};
    const vs rgb = vs_repeat_four((const int16_t[4]){-1, -1, -1, 0});
    struct colors *colors = batch->colors[stage->out];
    for (int i = 0; i < count; i++) {
        struct colors share = colors_spread((vi)shares[i]);
        colors[i] = colors_mix(colors[i], fog, (struct colors){share.low & rgb, share.high & rgb});
    }
}

void stage_float_fog(struct fragment_batch *batch, const struct stage *stage)
{
    const struct pipe_fragment *fragment = batch->state->pixel->fragment;
    const vf *shares = find_shares(batch);
    for (int channel = 0; channel < 3; channel++) {
        const float fog =
            fragment->unclamped ? fragment->fog_color[channel] : saturate(fragment->fog_color[channel]);
        vf *values = batch->floats[stage->out][channel];
        for (int i = 0; i < batch->count * BLOCK_VECTORS; i++) {
            vf share = vf_from_int((vi)shares[i]) / COLOR_ONE;
            values[i] = values[i] * (1 - share) + fog * share;
        }
    }
}
