/* Finds the planes of a vector of primitives' varyings. */
#include "raster/tile/setup.h"

ALWAYS_INLINE struct plane weigh(const struct plane weights[2], vf second, vf third)
{
    return plane_add(plane_scale(weights[0], second), plane_scale(weights[1], third));
}

static void set_up_floats(const struct setup *setup, const struct plane weights[2])
{
    const struct vertex_layout *layout = &setup->work->shader->layout;
    for (int place = layout->first_float; place < layout->end; place += 4) {
        vi words[3][4];
        UNROLLED
        for (int corner = 0; corner < 3; corner++)
            vi_load_records(words[corner], setup->work->words + place, setup->places[corner],
                            sizeof(uint32_t));
        UNROLLED
        for (int k = 0; k < 4; k++) {
            if (place + k >= layout->end)
                break;
            vf first = (vf)words[0][k];
            store_varying(setup, setup->primitives->varyings[place + k],
                          weigh(weights, (vf)words[1][k] - first, (vf)words[2][k] - first), first);
        }
    }
}

/* Red and green, then blue and alpha. */
ALWAYS_INLINE void load_color(const struct setup *setup, int varying, int corner, vi pairs[2])
{
    const struct vertex_layout *layout = &setup->work->shader->layout;
    vi words[4];
    vi_load_records(words, setup->work->words + layout->places[varying][0], setup->places[corner],
                    sizeof(uint32_t));
    pairs[0] = words[0];
    pairs[1] = words[1];
    if (!layout->back)
        return;
    vi back = -vi_load(setup->primitives->back + setup->slot);
    vi_load_records(words, setup->work->words + layout->places[varying][0] + layout->back,
                    setup->places[corner], sizeof(uint32_t));
    pairs[0] = vi_select(back, words[0], pairs[0]);
    pairs[1] = vi_select(back, words[1], pairs[1]);
}

ALWAYS_INLINE vi wrap_pair(vf low, vf high) { return vi_join_halves(vi_round(low), vi_round(high) << 16); }

/* Returns the lanes whose colour is a plane. */
static vi set_up_color(const struct setup *setup, int varying)
{
    vi pairs[3][2], x[2], y[2], constant[2];
    UNROLLED
    for (int corner = 0; corner < 3; corner++)
        load_color(setup, varying, corner, pairs[corner]);
    const struct plane weights[2] = {plane_scale(setup->weights[0], vf_splat(0.5F)),
                                     plane_scale(setup->weights[1], vf_splat(0.5F))};
    vs range = {0};
    UNROLLED
    for (int k = 0; k < 2; k++) {
        vs first = (vs)pairs[0][k], second = (vs)pairs[1][k] - first, third = (vs)pairs[2][k] - first;
        range = vs_max(range, vs_max(vs_max(second, third), vs_splat(0)) -
                                  vs_min(vs_min(second, third), vs_splat(0)));
        struct plane low =
            weigh(weights, vf_from_int((vi)second << 16 >> 16), vf_from_int((vi)third << 16 >> 16));
        struct plane high = weigh(weights, vf_from_int((vi)second >> 16), vf_from_int((vi)third >> 16));
        x[k] = wrap_pair(low.x, high.x);
        y[k] = wrap_pair(low.y, high.y);
        constant[k] = (vi)((vs)wrap_pair(low.constant, high.constant) + (vs)(((vus)first + 1) >> 1));
    }

    /* Perspective moves a value by at most a quarter of its range times q's relative range. */
    vf span = vf_from_int(vi_max((vi)range & 0xffff, (vi)range >> 16));
    vf least = vf_min(vf_min(setup->q[0], setup->q[1]), setup->q[2]),
       most = vf_max(vf_max(setup->q[0], setup->q[1]), setup->q[2]);
    /* A steep plane loses precision on the way to the tile's corner, and may wrap at a pixel that is only
     * partly covered. */
    vf steepness =
        span * (vf_abs(weights[0].x) + vf_abs(weights[0].y) + vf_abs(weights[1].x) + vf_abs(weights[1].y));
    const struct shader *shader = setup->work->shader;
    float limit = shader->samples > 1 || shader->smooth || shader->shape != SHAPE_TRIANGLE
                      ? COLOR_ONE / 2.0F
                      : 64.0F * COLOR_ONE;
    vi is_plane = (span * (most - least) <= least * (COLOR_ONE / 255.0F)) & (steepness < limit);

    struct color_planes *planes = &setup->primitives->colors[varying - VARYING_COLOR];
    vi_store_records(planes->slopes + setup->slot, sizeof *planes->slopes, x[0], x[1], y[0], y[1]);
    vi_store_records(planes->starts + setup->slot, sizeof *planes->starts, constant[0], constant[1], is_plane,
                     is_plane);
    return is_plane;
}

void tile_set_up_varyings(const struct setup *setup)
{
    const struct shader *shader = setup->work->shader;
    const vf *q = setup->q;
    const struct plane weights[2] = {plane_scale(setup->weights[0], q[1]),
                                     plane_scale(setup->weights[1], q[2])};
    store_varying(setup, setup->primitives->q,
                  plane_raise(weigh(setup->weights, q[1] - q[0], q[2] - q[0]), q[0]), (vf)setup->box);
    set_up_floats(setup, weights);
    if (shader->unscaled_units)
        tile_set_up_unscaled(setup);

    vi all_planes = vi_splat(-1);
    for (int k = 0; k < 2; k++)
        if (shader->smooth_colors[k])
            all_planes &= set_up_color(setup, VARYING_COLOR + k);
    for (int k = 0; k < 2 && vi_signs(all_planes) != ALL_LANES; k++)
        store_plane(setup, setup->primitives->weights[k], weights[k]);
}
