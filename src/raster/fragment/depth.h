/* Depth, and the depth and stencil tests. Every path uses these, so that passes with different state agree.
 */
#pragma once

#include "raster/fragment/state.h"

ALWAYS_INLINE vi depth_words(struct depth_range range, vf units)
{
    return depth_to_words(vf_clamp(units, range.low, range.high), range.is_float);
}

ALWAYS_INLINE vi depth_of_sample(struct depth_range range, vf pixel, const float to_sample[MAX_SAMPLES],
                                 int samples, int sample)
{
    return depth_words(range, samples > 1 ? pixel + to_sample[sample] : pixel);
}

/* The unit of polygon offset: the least difference in depth that is sure to be resolved. In fixed point that
 * is two steps, since interpolation may be off by one either way. For floats, the specification makes it the
 * last bit of the primitive's greatest depth. */
ALWAYS_INLINE vf depth_resolution(vf greatest, bool is_float)
{
    return is_float ? (vf)((vi)greatest & 0x7f800000) * 0x1p-23F : vf_splat(2);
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
ALWAYS_INLINE void test_depth_and_stencil(struct tile_targets *targets, struct tests tests,
                                          struct comparison comparison, const struct stencil_test *test,
                                          int most_operations, size_t at, const vi depths[BLOCK_VECTORS],
                                          const vi references[BLOCK_VECTORS], vi covered[BLOCK_VECTORS])
{
    vi old[BLOCK_VECTORS] = {0}, outcomes[STENCIL_PASSED][BLOCK_VECTORS] = {0};
    if (tests.stencil) {
        FOR_EACH_VECTOR (h) {
            old[h] = ((const vi *)(targets->stencil + at))[h];
            vi passed = test->always ? vi_splat(-1)
                                     : compare(test->comparison, references[h] & test->value_mask,
                                               old[h] & test->value_mask);
            outcomes[STENCIL_FAILED][h] = covered[h] & ~passed;
            outcomes[STENCIL_DEPTH_FAILED][h] = covered[h] &= passed;
        }
    }
    if (tests.depth) {
        vi *stored = (vi *)(targets->depth + at);
        FOR_EACH_VECTOR (h)
            covered[h] = test_depth(comparison, tests.depth_write, stored + h, depths[h], covered[h]);
    }
    UNROLLED
    for (int k = 0; k < most_operations; k++) {
        if (!tests.stencil || k >= test->operation_count)
            break;
        const struct stencil_operation operation = test->operations[k];
        vi *stored = (vi *)(targets->stencil + at), write_mask = vi_splat(test->write_mask);
        FOR_EACH_VECTOR (h) {
            vi lanes = operation.outcome == STENCIL_PASSED ? covered[h]
                       : operation.outcome == STENCIL_FAILED
                           ? outcomes[STENCIL_FAILED][h]
                           : outcomes[STENCIL_DEPTH_FAILED][h] & ~covered[h];
            vi value = references[h] & operation.replace;
            if (!operation.overwrites) {
                value = vi_clamp(((old[h] & operation.keep) ^ (operation.flip | value)) + operation.add,
                                 operation.low, operation.high);
                value = old[h] ^ ((old[h] ^ value) & write_mask);
            }
            stored[h] = vi_select(lanes, value, stored[h]);
        }
    }
    if (tests.counts) {
        FOR_EACH_VECTOR (h)
            targets->samples_passed += __builtin_popcount(vi_signs(covered[h]));
    }
}
