/* Depth, and the depth and stencil tests. Every path uses these, so that passes with different state agree.
 */
#pragma once

#include "raster/tile/tile.h"

/* A pixel's depth is the plane's value at its block's first pixel, plus a step. */
ALWAYS_INLINE vf depth_change(float slope_x, float slope_y, vf x, vf y) { return slope_x * x + slope_y * y; }

ALWAYS_INLINE vf depth_at(const struct planes *depth, int slot, vf x, vf y)
{
    return depth->constant[slot] + depth_change(depth->x[slot], depth->y[slot], x, y);
}

ALWAYS_INLINE vf depth_at_block(const struct planes *depth, int slot, unsigned place)
{
    return depth_at(depth, slot, vf_splat(tile_columns[place_x(place)]),
                    vf_splat(tile_columns[place_y(place)]));
}

ALWAYS_INLINE vf depth_step(const struct planes *depth, int slot, int h)
{
    return depth_change(depth->x[slot], depth->y[slot], vf_from_int(lane_x()), vf_from_int(lane_y(h)));
}

ALWAYS_INLINE vi depth_round(vf depth) { return vi_round(vf_clamp(depth, 0, PIPE_MAX_DEPTH)); }

ALWAYS_INLINE vi depth_of_sample(const struct primitives *primitives, int slot, vf pixel, int samples,
                                 int sample)
{
    return depth_round(samples > 1 ? pixel + primitives->depth_to_sample[sample][slot] : pixel);
}

/* These return the covered lanes that pass, by their sign. */
ALWAYS_INLINE vi test_depth(struct comparison comparison, bool write, vi *stored, vi depth, vi covered)
{
    vi passed = compare(comparison, depth, *stored) & covered;
    if (write)
        *stored = vi_select(passed, depth, *stored);
    return passed;
}

/* `at` counts vectors from the start of the tile's words. */
ALWAYS_INLINE vi test_depth_and_stencil(const struct tile_work *work, struct tests tests,
                                        const struct stencil_test *test, int at, vi depth, vi reference,
                                        vi covered)
{
    struct comparison comparison = work->shader->depth_comparison;
    if (!tests.stencil)
        return tests.depth ? test_depth(comparison, tests.depth_write, (vi *)work->depth + at, depth, covered)
                           : covered;

    vi *stored = (vi *)work->stencil + at, old = *stored;
    vi stencil_passed = compare(test->comparison, reference & test->value_mask, old & test->value_mask),
       passed = stencil_passed & covered;
    if (tests.depth)
        passed = test_depth(comparison, tests.depth_write, (vi *)work->depth + at, depth, passed);
    if (test->write_mask) {
        vi choices[3];
        UNROLLED
        for (int k = 0; k < 3; k++)
            choices[k] = test->operations[k] | (reference << STENCIL_FLIP_SHIFT & test->replaces[k]);
        vi operation = vi_select(passed, choices[2], vi_select(stencil_passed, choices[1], choices[0]));
        vi value = (((old & operation) ^ (operation >> STENCIL_FLIP_SHIFT)) & 255) +
                   (operation << (24 - STENCIL_ADD_SHIFT) >> 24);
        value = vi_select(operation, vi_clamp(value, 0, 255), value);
        *stored = vi_select(covered, old ^ ((old ^ value) & test->write_mask), old);
    }
    return passed;
}

/* A pixel's coverage word, from one sample's sign; and back. */
ALWAYS_INLINE vi coverage_of_sample(vi covered, int sample)
{
    return covered >> 31 & (INT32_MIN | 1 << sample);
}
ALWAYS_INLINE vi sample_of_coverage(vi coverage, int sample) { return coverage << (31 - sample); }
