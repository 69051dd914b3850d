/* Sprites, text and video: primitives that show a texture at its own size, whose texels need only be loaded.
 */
#include "raster/tile/setup.h"

/* Together these move a sample by less than the filter's weights resolve. */
#define SLOPE_TOLERANCE (1.0F / (256 * TILE_SIZE))
#define OFFSET_TOLERANCE (1.0F / 256)

/* A coordinate's plane in texels, and whether all of the primitive is inside the image along it. */
static vi find_texel_plane(const struct setup *setup, int offset, float scale, float size,
                           struct plane *plane)
{
    vi given[4];
    vi_load_consecutive_records(given, setup->primitives->varyings[offset] + setup->slot,
                                sizeof(struct varying_plane));
    *plane = plane_scale((struct plane){(vf)given[0], (vf)given[1], (vf)given[2]}, scale / setup->inv_w[0]);
    plane->constant += (vf)given[3] * scale;
    vi inside = vi_splat(-1);
    for (int corner = 0; corner < 3; corner++) {
        vf position = (vf)vi_gather_listed(setup->words + offset, setup->vertices[corner]) * scale;
        inside &= (position >= -OFFSET_TOLERANCE) & (position <= size + OFFSET_TOLERANCE);
    }
    return inside;
}

static void set_up_unit(const struct setup *setup, int unit, vi unscaled)
{
    const struct unscaled_rule rule = setup->state->unscaled[unit];
    const int sizes[2] = {rule.sizes[0], rule.sizes[1]};
    struct plane planes[2];
    vi texels[2];
    for (int axis = 0; axis < 2; axis++) {
        float size = (float)sizes[axis];
        unscaled &=
            find_texel_plane(setup, rule.offsets[axis], rule.in_texels ? 1 : size, size, &planes[axis]);
        vf texel = vf_floor(planes[axis].constant);
        unscaled &= vf_abs(planes[axis].constant - texel - 0.5F) <
                    (rule.filters ? OFFSET_TOLERANCE : 0.5F - 2 * OFFSET_TOLERANCE);
        texels[axis] = vi_round(texel);
    }
    unscaled &= vf_abs(planes[0].ddx - 1) + vf_abs(planes[0].ddy) < SLOPE_TOLERANCE;
    unscaled &= vf_abs(planes[1].ddx) + vf_abs(vf_abs(planes[1].ddy) - 1) < SLOPE_TOLERANCE;

    setup->primitives->has_unscaled |= vi_signs(unscaled) != 0;
    struct unscaled_texels *out = &setup->primitives->unscaled[unit];
    vi_store(out->first + setup->slot, texels[1] * sizes[0] + texels[0]);
    vi_store(out->stride + setup->slot,
             vi_select((vi)planes[1].ddy, vi_splat(-sizes[0]), vi_splat(sizes[0])) & unscaled);
}

void setup_unscaled(const struct setup *setup)
{
    vi flat = (setup->inv_w[0] == setup->inv_w[1]) & (setup->inv_w[0] == setup->inv_w[2]);
    FOR_EACH_BIT (unit, setup->state->unscaled_units) {
        if (vi_signs(flat))
            set_up_unit(setup, (int)unit, flat);
        else
            vi_store(setup->primitives->unscaled[unit].stride + setup->slot, vi_splat(0));
    }
}
