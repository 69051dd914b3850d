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

/* Returns the covered lanes that pass, by their sign. */
ALWAYS_INLINE vi test_depth(struct comparison comparison, bool write, vi *stored, vi depth, vi covered)
{
    vi passed = compare(comparison, depth, *stored) & covered;
    if (write)
        *stored = vi_select(passed, depth, *stored);
    return passed;
}

/* The tests for one sample of a block, whose words start at `at` in the tile. Narrows `covered` to what
 * passes. */
ALWAYS_INLINE void test_depth_and_stencil(struct tile_work *work, struct tests tests,
                                          const struct stencil_test *test, int most_operations, size_t at,
                                          const vi depths[BLOCK_VECTORS], const vi references[BLOCK_VECTORS],
                                          vi covered[BLOCK_VECTORS])
{
    vi old[BLOCK_VECTORS] = {0}, outcomes[STENCIL_PASSED][BLOCK_VECTORS] = {0};
    if (tests.stencil) {
        FOR_EACH_VECTOR (h) {
            old[h] = ((const vi *)(work->stencil + at))[h];
            vi passed =
                compare(test->comparison, references[h] & test->value_mask, old[h] & test->value_mask);
            outcomes[STENCIL_FAILED][h] = covered[h] & ~passed;
            outcomes[STENCIL_DEPTH_FAILED][h] = covered[h] &= passed;
        }
    }
    if (tests.depth) {
        struct comparison comparison = work->shader->depth_comparison;
        vi *stored = (vi *)(work->depth + at);
        FOR_EACH_VECTOR (h)
            covered[h] = test_depth(comparison, tests.depth_write, stored + h, depths[h], covered[h]);
    }
    UNROLLED
    for (int k = 0; k < most_operations; k++) {
        if (!tests.stencil || k >= test->operation_count)
            break;
        const struct stencil_operation operation = test->operations[k];
        vi *stored = (vi *)(work->stencil + at), write_mask = vi_splat(test->write_mask);
        FOR_EACH_VECTOR (h) {
            vi lanes = operation.outcome == STENCIL_PASSED ? covered[h]
                       : operation.outcome == STENCIL_FAILED
                           ? outcomes[STENCIL_FAILED][h]
                           : outcomes[STENCIL_DEPTH_FAILED][h] & ~covered[h];
            vi value = vi_clamp(
                ((old[h] & operation.keep) ^ (operation.flip | (references[h] & operation.replace))) +
                    operation.add,
                operation.low, operation.high);
            stored[h] = vi_select(lanes, old[h] ^ ((old[h] ^ value) & write_mask), stored[h]);
        }
    }
    if (tests.counts) {
        FOR_EACH_VECTOR (h)
            work->samples_passed += __builtin_popcount(vi_signs(covered[h]));
    }
}

/* A pixel's coverage word, from one sample's sign; and back. */
ALWAYS_INLINE vi coverage_of_sample(vi covered, int sample)
{
    return covered >> 31 & (INT32_MIN | 1 << sample);
}
ALWAYS_INLINE vi sample_of_coverage(vi coverage, int sample) { return coverage << (31 - sample); }
