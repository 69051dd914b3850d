/* The shifted-texels short cut. Blurs and other passes over a frame read a texture at its own size, moved by
 * some amount. A block's footprints then follow one another and share their weights, so they are read from
 * the rows, with no address for each pixel and no pairs. */
#include "raster/sampler/block_plan.h"
#include "raster/sampler/pairs.h"
#include "util/shortcuts.h"

struct shifts {
    _Alignas(64) int32_t first[BATCH_BLOCKS]; /* the texel at which the first pixel's footprint starts */
    int32_t stride[BATCH_BLOCKS];             /* to that of the pixel above */
    int32_t weights[BATCH_BLOCKS];
    uint32_t between; /* the blocks whose footprints have more than one texel */
};

/* Returns the lanes whose footprints are all inside the first level. */
ALWAYS_INLINE vi find_shifts(struct shifts *restrict shifts, const struct plan *plan, int number,
                             const struct image *image)
{
    const struct group *group = &plan->groups[number];
    const enum pipe_filter filter = plan->texture->sampler.mag_filter;
    const int first = number * LANES, width = image->base.desc.width, height = image->base.desc.height;
    const vi ddy = vi_load(plan->ddy + first), down = ddy >> 31;
    vi fits =
        (vi_load(plan->ddx + first) == 2 * OFFSET_TEXEL) & ((ddy ^ down) - down == 2 * OFFSET_TEXEL << 16) &
        ((vi_load(plan->perspective_x + first) | vi_load(plan->perspective_y + first) | group->first_image |
          group->levels.level | group->levels.next_weight | (group->levels.filter ^ (int)filter)) == 0);
    if (sampler_is_anisotropic(plan->texture))
        fits &= group->probes == 1;

    vi at[2];
    UNROLLED
    for (int axis = 0; axis < 2; axis++) {
        const vi middle = (vi)((vu)vi_load((axis ? plan->middle_y : plan->middle_x) + first) >> 20);
        at[axis] = vi_round(vf_clamp(footprint_position(group->middle[axis], group->size[axis], axis, filter),
                                     -BLOCK_SIZE, 2 * PIPE_MAX_IMAGE_SIZE) *
                            OFFSET_TEXEL) -
                   (axis ? (middle ^ down) - down : middle);
    }
    const vi x = at[0] >> OFFSET_BITS, y = at[1] >> OFFSET_BITS, lowest = y + (down & (1 - BLOCK_SIZE)),
             weights = weights_of_offsets((vs)vi_join_halves(at[0], (vi)((vu)at[1] << 16))),
             between = (weights != filter_weights(vi_splat(0))) & -(filter == PIPE_FILTER_LINEAR);
    vi_store(shifts->first + first, y * width + x);
    vi_store(shifts->stride + first, (width ^ down) - down);
    vi_store(shifts->weights + first, weights);
    shifts->between |= vi_signs(between) << first;
    return fits &
           ~(x | lowest | (width - BLOCK_SIZE + between - x) | (height - BLOCK_SIZE + between - lowest));
}

ALWAYS_INLINE void read_block(const struct shifts *shifts, unsigned block, const uint32_t *rows,
                              ptrdiff_t width, bool between, struct colors *restrict out)
{
    const ptrdiff_t stride = shifts->stride[block], bytes = stride * (ptrdiff_t)sizeof *rows;
    const vi weights = vi_splat(shifts->weights[block]);
    const vs row_weights = vs_spread(weights, 1, 1), right_weight = vs_spread(weights, 0, 0);
    FOR_EACH_VECTOR (h) {
        const uint32_t *at = rows + shifts->first[block] + h * QUARTERS * stride;
        const vi left = vi_load_strided(at, bytes);
        struct colors texels = texel_unpack(left);
        if (between) {
            const vi right = vi_load_strided(at + 1, bytes), upper_left = vi_load_strided(at + width, bytes),
                     upper_right = vi_load_strided(at + width + 1, bytes);
            texels = (struct colors){
                filter_columns(vi_zip_low_bytes(left, upper_left), vi_zip_low_bytes(right, upper_right),
                               row_weights, right_weight),
                filter_columns(vi_zip_high_bytes(left, upper_left), vi_zip_high_bytes(right, upper_right),
                               row_weights, right_weight)};
        }
        add_alone(out + block * BLOCK_VECTORS + h, texels);
    }
}

uint32_t sampler_run_shifted(const struct plan *plan, uint32_t blocks, struct colors *colors)
{
    if (plan->texture->srgb || !shortcut_is_on(SHORTCUT_SHIFTED_TEXELS))
        return 0;
    struct image *image = image_of(plan->texture->images[0][0]);
    struct shifts shifts;
    uint32_t found = shifts.between = 0;
    for (int number = 0; number < BLOCK_GROUPS && blocks >> number * LANES; number++)
        found |= vi_signs(find_shifts(&shifts, plan, number, image)) << number * LANES & blocks;
    const uint32_t *rows = found ? image_sampled_rows(image, __builtin_popcount(found)) : NULL;
    if (!rows)
        return 0;
    const ptrdiff_t width = image->base.desc.width;
    FOR_EACH_BIT (block, found & shifts.between)
        read_block(&shifts, block, rows, width, true, colors);
    FOR_EACH_BIT (block, found & ~shifts.between)
        read_block(&shifts, block, rows, width, false, colors);
    shortcut_count(SHORTCUT_SHIFTED_TEXELS, __builtin_popcount(found));
    return found;
}
