/* The stages that decide, after the scan, which fragments and samples are left. */
#include "raster/tile/depth.h"
#include "raster/tile/stages.h"
#include "util/shortcuts.h"

void stage_polygon_stipple(struct tile_work *work, UNUSED const struct stage *stage)
{
    const uint32_t *rows = work->shader->state->stipple->rows;
    FOR_EACH_BLOCK (block, work) {
        int x = place_x(work->queued[block].place) % 32, y = place_y(work->queued[block].place) % 32,
            bits = 0;
        for (int row = 0; row < BLOCK_SIZE; row++)
            bits |= (int)(rows[y + row] >> x & 15) << BLOCK_SIZE * row;
        work->coverage[block] &= coverage_of_pixels(bits, MAX_SAMPLES);
    }
}

void stage_line_stipple(struct tile_work *work, UNUSED const struct stage *stage)
{
    const struct pipe_rasterizer *rasterizer = work->shader->state->rasterizer;
    float scale = 1.0F / MAX(rasterizer->stipple_factor, 1);
    FOR_EACH_BLOCK (block, work) {
        vf counts[BLOCK_VECTORS];
        vi kept[BLOCK_VECTORS];
        plane_over_block(counts, &work->primitives.shape[0][work->queued[block].slot],
                         work->queued[block].place);
        FOR_EACH_VECTOR (h)
            kept[h] = (bit_of_sixteen(vi_truncate(counts[h] * scale)) & rasterizer->stipple_pattern) > 0;
        coverage_keep(&work->coverage[block], kept);
    }
}

/* How much of a pixel lies in a band, from its distance to the band's middle. */
ALWAYS_INLINE vf band_coverage(vf distance, float half_width)
{
    return vf_clamp(half_width + 0.5F - vf_abs(distance), 0, MIN(2 * half_width, 1));
}

ALWAYS_INLINE void smooth_edges(struct tile_work *restrict work, const struct stage *stage, enum shape shape)
{
    const vs rgb_one = vs_repeat_four((const int16_t[4]){COLOR_ONE, COLOR_ONE, COLOR_ONE, 0});
    const float half_width = work->shader->line_width / 2;
    struct colors *colors = work->colors[stage->out];
    FOR_EACH_BLOCK (block, work) {
        ptrdiff_t slot = work->queued[block].slot;
        float half_length = work->primitives.half_length[slot];
        vf values[3][BLOCK_VECTORS];
        vi kept[BLOCK_VECTORS];
        UNROLLED
        for (int k = shape != SHAPE_TRIANGLE; k < 3; k++)
            plane_over_block(values[k], &work->primitives.shape[k][slot], work->queued[block].place);
        FOR_EACH_VECTOR (h) {
            vf area;
            if (shape == SHAPE_TRIANGLE)
                area = vf_clamp(values[0][h], 0, 1) * vf_clamp(values[1][h], 0, 1) *
                       vf_clamp(values[2][h], 0, 1);
            else if (shape == SHAPE_LINE)
                area = band_coverage(values[1][h], half_length) * band_coverage(values[2][h], half_width);
            else
                area = band_coverage(vf_sqrt(values[1][h] * values[1][h] + values[2][h] * values[2][h]),
                                     half_length);
            ptrdiff_t i = block * BLOCK_VECTORS + h;
            vi amount = vi_round(area * COLOR_ONE);
            struct colors scale = colors_spread(amount);
            colors[i] = (struct colors){channels_multiply(colors[i].low, scale.low | rgb_one),
                                        channels_multiply(colors[i].high, scale.high | rgb_one)};
            kept[h] = amount > 0;
        }
        if (shape != SHAPE_LINE)
            coverage_keep(&work->coverage[block], kept);
    }
}

void stage_smooth_edges(struct tile_work *work, const struct stage *stage)
{
    if (work->shader->shape == SHAPE_TRIANGLE)
        smooth_edges(work, stage, SHAPE_TRIANGLE);
    else if (work->shader->shape == SHAPE_LINE)
        smooth_edges(work, stage, SHAPE_LINE);
    else
        smooth_edges(work, stage, SHAPE_POINT);
}

void stage_alpha_to_coverage(struct tile_work *work, const struct stage *stage)
{
    FOR_EACH_BLOCK (block, work) {
        coverage_bits kept = 0;
        FOR_EACH_VECTOR (h) {
            vi alpha = colors_channel(work->colors[stage->in[0]][block * BLOCK_VECTORS + h], 3);
            vi count = (alpha * work->shader->samples + COLOR_ONE / 2) >> 15;
            UNROLLED
            for (int sample = 0; sample < MAX_SAMPLES; sample++)
                kept |= (coverage_bits)vi_signs(count > sample) << (sample * BLOCK_PIXELS + h * LANES);
        }
        work->coverage[block] &= kept;
    }
}

void stage_sample_coverage(struct tile_work *work, UNUSED const struct stage *stage)
{
    const struct pipe_blend *blend = work->shader->state->blend;
    int samples = (int)(CLAMP(blend->coverage, 0, 1) * work->shader->samples + 0.5F);
    coverage_bits kept = samples ? coverage_of_pixels(ALL_PIXELS, samples) : 0;
    FOR_EACH_BLOCK (block, work)
        work->coverage[block] &= blend->coverage_invert ? ~kept : kept;
}

void stage_alpha_test(struct tile_work *restrict work, const struct stage *restrict stage)
{
    const struct comparison comparison = comparison_of(work->shader->state->fragment->alpha_func);
    const struct colors *colors = work->colors[stage->in[0]];
    const vi reference = vi_splat(stage->number);
    coverage_bits *coverage = work->coverage;
    FOR_EACH_BLOCK (block, work) {
        vi kept[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h)
            kept[h] = compare(comparison, (vi)((vu)colors_pack(colors[block * BLOCK_VECTORS + h]) >> 24),
                              reference);
        coverage_keep(&coverage[block], kept);
    }
}

ALWAYS_INLINE void run_late_tests(struct tile_work *restrict work, struct tests tests, int samples)
{
    const struct shader *shader = work->shader;
    const struct primitives *primitives = &work->primitives;
    bool replaces_stencil = shader->shape == SHAPE_PIXELS + PIPE_PIXELS_STENCIL,
         replaces_depth = shader->replaces_depth && !replaces_stencil;
    FOR_EACH_BLOCK (block, work) {
        ptrdiff_t slot = work->queued[block].slot, place = work->queued[block].place;
        const struct stencil_test *stencil = &shader->stencil[primitives->back[slot]];
        const vi *replaced = work->replaced + block * BLOCK_VECTORS;
        coverage_bits left = 0;
        vf pixels[BLOCK_VECTORS];
        plane_over_block(pixels, &primitives->depth[slot], place);
        UNROLLED
        for (int sample = 0; sample < samples; sample++) {
            vi depths[BLOCK_VECTORS], references[BLOCK_VECTORS], covered[BLOCK_VECTORS];
            FOR_EACH_VECTOR (h) {
                depths[h] = replaces_depth ? replaced[h]
                                           : depth_of_sample(pixels[h], primitives->depth_to_sample[slot],
                                                             samples, sample);
                references[h] = replaces_stencil ? replaced[h] : vi_splat(stencil->reference);
                covered[h] = coverage_signs(&work->coverage[block], sample, h);
            }
            test_depth_and_stencil(work, tests, stencil, STENCIL_OUTCOMES,
                                   (size_t)(sample * TILE_BLOCKS + place) * BLOCK_PIXELS, depths, references,
                                   covered);
            left |= (coverage_bits)pixels_of_signs(covered) << sample * BLOCK_PIXELS;
        }
        work->coverage[block] = left;
    }
}

void stage_late_tests(struct tile_work *work, UNUSED const struct stage *stage)
{
    struct tests tests = work->shader->late;
    const struct tests written = {.depth = true, .depth_write = true};
    bool plain = tests.depth_write && !tests.stencil && !tests.counts;
    /* As in a later pass over the same surfaces. The early test has then done all that this one would. */
    if (plain && !work->queue.changes_depth && shortcut_is_on(SHORTCUT_LATE_DEPTH))
        return shortcut_count(SHORTCUT_LATE_DEPTH, work->count);
    if (work->shader->samples == 1 && plain)
        run_late_tests(work, written, 1);
    else if (work->shader->samples == 1)
        run_late_tests(work, tests, 1);
    else if (work->shader->samples == 2)
        run_late_tests(work, tests, 2);
    else if (plain)
        run_late_tests(work, written, 4);
    else
        run_late_tests(work, tests, 4);
}
