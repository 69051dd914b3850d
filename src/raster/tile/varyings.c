/* Finds the planes of a vector of primitives' varyings. */
#include "raster/image/color.h"
#include "raster/tile/setup.h"

struct perspective {
    struct plane inv_w;
    struct plane weights[2]; /* the second and third vertex's, over w */
};

ALWAYS_INLINE struct plane weigh(const struct plane weights[2], vf second, vf third)
{
    return plane_add(plane_scale(weights[0], second), plane_scale(weights[1], third));
}

/* Four words of each corner, from `offset` on. */
ALWAYS_INLINE void load_corners(const struct setup *setup, int offset, vi words[3][4])
{
    UNROLLED
    for (int corner = 0; corner < 3; corner++)
        vi_load_records(words[corner], setup->words + offset, setup->vertices[corner], sizeof(uint32_t));
}

ALWAYS_INLINE void store_varyings(const struct setup *setup, const struct plane weights[2], int offset,
                                  vi words[3][4], int count)
{
    UNROLLED
    for (int k = 0; k < 4; k++) {
        if (k >= count)
            break;
        vf first = (vf)words[0][k];
        store_records(setup, setup->primitives->varyings[offset + k],
                      weigh(weights, (vf)words[1][k] - first, (vf)words[2][k] - first), (vi)first);
    }
}

static void set_up_floats(const struct setup *setup, const struct plane weights[2])
{
    const struct fragment_state *state = setup->state;
    const struct vertex_layout *layout = &state->layout;
    vu largest = {0}; /* as bits, among which negative numbers come after the others */
    vi differences = {0};
    for (int offset = layout->first_float; offset < layout->end; offset += 4) {
        vi words[3][4];
        load_corners(setup, offset, words);
        store_varyings(setup, weights, offset, words, layout->end - offset);
        const unsigned colors =
            state->has_color_words ? state->color_words[(offset - layout->first_float) / 4] : 0;
        UNROLLED
        for (int k = 0; k < 4; k++) {
            if (!(colors >> k & 1))
                continue;
            largest = vu_max(vu_max(largest, (vu)words[0][k]), vu_max((vu)words[1][k], (vu)words[2][k]));
            differences |= (words[0][k] ^ words[1][k]) | (words[0][k] ^ words[2][k]);
        }
    }
    if (state->has_color_words)
        vi_store(setup->primitives->holds_colors + setup->slot,
                 (largest <= (vu)vf_splat(1)) & ((differences == 0) | HOLDS_COLORS));
}

/* A colour in floats is a varying like any other, once its side is chosen and flat shading is applied. */
static void set_up_float_color(const struct setup *setup, const struct plane weights[2], int varying)
{
    const struct vertex_layout *layout = &setup->state->layout;
    const int offset = layout->offsets[varying][0];
    if (!offset)
        return;
    const vi back = -vi_load(setup->primitives->back + setup->slot);
    const bool smooth = setup->variant->key.smooth_colors[varying - VARYING_COLOR];
    vi front[3][4], behind[3][4], words[3][4];
    load_corners(setup, offset, front);
    load_corners(setup, offset + layout->back, behind);
    for (int corner = 0; corner < 3; corner++)
        for (int k = 0; k < 4; k++)
            words[corner][k] = vi_select(back, behind[smooth ? corner : 0][k], front[smooth ? corner : 0][k]);
    store_varyings(setup, weights, offset, words, 4);
}

/* Red and green, then blue and alpha. */
ALWAYS_INLINE void load_color(const struct setup *setup, int varying, int corner, vi pairs[2])
{
    const struct vertex_layout *layout = &setup->state->layout;
    vi words[4];
    vi_load_records(words, setup->words + layout->offsets[varying][0], setup->vertices[corner],
                    sizeof(uint32_t));
    pairs[0] = words[0];
    pairs[1] = words[1];
    if (!layout->back)
        return;
    vi back = -vi_load(setup->primitives->back + setup->slot);
    vi_load_records(words, setup->words + layout->offsets[varying][0] + layout->back, setup->vertices[corner],
                    sizeof(uint32_t));
    pairs[0] = vi_select(back, words[0], pairs[0]);
    pairs[1] = vi_select(back, words[1], pairs[1]);
}

ALWAYS_INLINE vi wrap_pair(vf low, vf high) { return vi_join_halves(vi_round(low), vi_round(high) << 16); }

ALWAYS_INLINE void store_first_color(const struct setup *setup, int varying, const vi pairs[2])
{
    struct corner_colors *corners = setup->primitives->colors[varying - VARYING_COLOR].corners + setup->slot;
    vi_store_strided(corners, 4 * sizeof *corners, vi_zip_low(pairs[0], pairs[1]));
    vi_store_strided(corners + 2, 4 * sizeof *corners, vi_zip_high(pairs[0], pairs[1]));
}

ALWAYS_INLINE vf plane_reach(struct plane plane, vf x, vf y)
{
    return vf_abs(plane.ddx) * x + vf_abs(plane.ddy) * y;
}

/* Within one tile, perspective bends a large primitive's weights little. Where that moves the colour by less
 * than a quarter of an 8-bit step, this replaces the weights by their tangent planes at the middle of the
 * box. A weight is its tangent's change over (1 + b), where b is the relative change of 1/w. So the tangent
 * is off by at most change * b / (1 - b). `span` is the colour's range, in quarters of a step. */
static vi straighten_in_tile(const struct setup *setup, const struct perspective *perspective, vf span,
                             vi wanted, struct plane weights[2])
{
    vf left = vf_from_int(setup->box & 255), bottom = vf_from_int(setup->box >> 16 & 255);
    vf reach_x = (vf_from_int(setup->box >> 8 & 255) - left) / 2,
       reach_y = (vf_from_int(setup->box >> 24) - bottom) / 2;
    vf x = left + reach_x, y = bottom + reach_y, w = 1 / plane_at(perspective->inv_w, x, y), change = {0};
    struct plane tangents[2];
    UNROLLED
    for (int k = 0; k < 2; k++) {
        vf weight = plane_at(perspective->weights[k], x, y) * w;
        tangents[k] = plane_raise(
            plane_scale(plane_add(perspective->weights[k], plane_scale(perspective->inv_w, -weight)), w),
            weight);
        change += plane_reach(tangents[k], reach_x, reach_y);
    }
    vf perspective_change = plane_reach(perspective->inv_w, reach_x, reach_y) * w;
    wanted &= (w > 0) & (span * change * perspective_change < 1 - perspective_change);
    UNROLLED
    for (int k = 0; k < 2; k++)
        weights[k] = (struct plane){vf_select(wanted, tangents[k].ddx, weights[k].ddx),
                                    vf_select(wanted, tangents[k].ddy, weights[k].ddy),
                                    vf_select(wanted, tangents[k].constant, weights[k].constant)};
    return wanted;
}

/* Returns the lanes in which planes through `weights` can stand for a colour that spans this much. */
ALWAYS_INLINE vi find_straight_weights(const struct setup *setup, const struct perspective *perspective,
                                       vf span, struct plane weights[2])
{
    /* Perspective moves a value by at most a quarter of its range times the relative range of 1/w. */
    vf least = vf_min(vf_min(setup->inv_w[0], setup->inv_w[1]), setup->inv_w[2]),
       most = vf_max(vf_max(setup->inv_w[0], setup->inv_w[1]), setup->inv_w[2]);
    vi straight = span * (most - least) <= least * (COLOR_ONE / 255.0F);
    if (vi_signs(~straight))
        straight |=
            straighten_in_tile(setup, perspective, span * (4 * 255.0F / COLOR_ONE), ~straight, weights);

    /* A steep plane loses precision on the way to the tile's corner, and may wrap at a pixel that is only
     * partly covered. */
    vf steepness = span * (vf_abs(weights[0].ddx) + vf_abs(weights[0].ddy) + vf_abs(weights[1].ddx) +
                           vf_abs(weights[1].ddy));
    const struct fragment_key *key = &setup->variant->key;
    float limit =
        key->samples > 1 || key->smooth || key->shape != SHAPE_TRIANGLE ? COLOR_ONE : 128.0F * COLOR_ONE;
    return straight & (steepness < limit);
}

/* Returns whether any primitive's colour is no plane. */
static bool set_up_color(const struct setup *setup, const struct perspective *perspective, int varying)
{
    vi first[2], second[2], third[2], x[2], y[2], constant[2];
    load_color(setup, varying, 0, first);
    store_first_color(setup, varying, first);
    if (!setup->variant->key.smooth_colors[varying - VARYING_COLOR])
        return false;
    load_color(setup, varying, 1, second);
    load_color(setup, varying, 2, third);
    vs range = {0};
    UNROLLED
    for (int k = 0; k < 2; k++) {
        vs one = (vs)second[k] - (vs)first[k], other = (vs)third[k] - (vs)first[k];
        range =
            vs_max(range, vs_max(vs_max(one, other), vs_splat(0)) - vs_min(vs_min(one, other), vs_splat(0)));
        second[k] = (vi)one;
        third[k] = (vi)other;
    }
    setup->primitives->colors_vary |= vi_signs((vi)range > 0) != 0;
    struct plane weights[2] = {setup->weights[0], setup->weights[1]};
    vi is_plane = find_straight_weights(setup, perspective,
                                        vf_from_int(vi_max((vi)range & 0xffff, (vi)range >> 16)), weights);
    UNROLLED
    for (int k = 0; k < 2; k++)
        weights[k] = plane_scale(weights[k], vf_splat(0.5F));
    UNROLLED
    for (int k = 0; k < 2; k++) {
        struct plane low =
            weigh(weights, vf_from_int(second[k] << 16 >> 16), vf_from_int(third[k] << 16 >> 16));
        struct plane high = weigh(weights, vf_from_int(second[k] >> 16), vf_from_int(third[k] >> 16));
        x[k] = wrap_pair(low.ddx, high.ddx);
        y[k] = wrap_pair(low.ddy, high.ddy);
        constant[k] = (vi)((vs)wrap_pair(low.constant, high.constant) + (vs)(((vus)first[k] + 1) >> 1));
    }

    struct color_planes *planes = &setup->primitives->colors[varying - VARYING_COLOR];
    vi_store_records(planes->slopes + setup->slot, sizeof *planes->slopes, x[0], x[1], y[0], y[1]);
    vi_store_records(planes->starts + setup->slot, sizeof *planes->starts, constant[0], constant[1], is_plane,
                     is_plane);
    if (!vi_signs(~is_plane))
        return false;
    vi_store_records(planes->changes + setup->slot, sizeof *planes->changes, second[0], second[1], third[0],
                     third[1]);
    return true;
}

void setup_varyings(const struct setup *setup)
{
    const vf *inv_w = setup->inv_w;
    const struct perspective perspective = {
        plane_raise(weigh(setup->weights, inv_w[1] - inv_w[0], inv_w[2] - inv_w[0]), inv_w[0]),
        {plane_scale(setup->weights[0], inv_w[1]), plane_scale(setup->weights[1], inv_w[2])}};
    store_records(setup, setup->primitives->perspective, perspective.inv_w, setup->box);
    set_up_floats(setup, perspective.weights);
    for (int k = 0; setup->state->layout.float_colors && k < 2; k++)
        set_up_float_color(setup, perspective.weights, VARYING_COLOR + k);
    if (setup->state->unscaled_units)
        setup_unscaled(setup);

    bool needs_weights = false;
    FOR_EACH_BIT (k, setup->variant->colors_read)
        needs_weights |= set_up_color(setup, &perspective, VARYING_COLOR + (int)k);
    for (int k = 0; k < 2 && needs_weights; k++)
        store_plane(setup, setup->primitives->weights[k], perspective.weights[k]);
}
