/* The stages that decide, after the scan, which fragments and samples are left. */
#include "raster/tile/depth.h"
#include "raster/tile/stages.h"

void stage_polygon_stipple(struct tile_work *work, UNUSED const struct stage *stage)
{
    const uint32_t *rows = work->shader->state->stipple->rows;
    FOR_EACH_BLOCK (block, work) {
        int x = place_x(work->queued[block].place) % 32, y = place_y(work->queued[block].place) % 32,
            bits = 0;
        for (int row = 0; row < BLOCK_SIZE; row++)
            bits |= (int)(rows[y + row] >> x & 15) << BLOCK_SIZE * row;
        FOR_EACH_VECTOR (h)
            work->coverage[block * BLOCK_VECTORS + h] &= lanes_of_bits(bits, h);
    }
}

void stage_line_stipple(struct tile_work *work, UNUSED const struct stage *stage)
{
    const struct pipe_rasterizer *rasterizer = work->shader->state->rasterizer;
    float scale = 1.0F / MAX(rasterizer->stipple_factor, 1);
    FOR_EACH_BLOCK (block, work) {
        vf counts[BLOCK_VECTORS];
        plane_over_block(counts, &work->primitives.shape[0], work->queued[block].slot,
                         work->queued[block].place);
        FOR_EACH_VECTOR (h)
            work->coverage[block * BLOCK_VECTORS + h] &=
                (bit_of_sixteen(vi_truncate(counts[h] * scale)) & rasterizer->stipple_pattern) > 0;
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
        int slot = work->queued[block].slot;
        float half_length = work->primitives.half_length[slot];
        vf values[3][BLOCK_VECTORS];
        UNROLLED
        for (int k = shape != SHAPE_TRIANGLE; k < 3; k++)
            plane_over_block(values[k], &work->primitives.shape[k], slot, work->queued[block].place);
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
            int i = block * BLOCK_VECTORS + h;
            vi amount = vi_round(area * COLOR_ONE);
            struct colors scale = colors_spread(amount);
            colors[i] = (struct colors){channels_multiply(colors[i].low, scale.low | rgb_one),
                                        channels_multiply(colors[i].high, scale.high | rgb_one)};
            work->coverage[i] &= amount > 0;
        }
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

ALWAYS_INLINE vi keep_samples(vi coverage, vi samples)
{
    coverage &= samples;
    return coverage | (-coverage & INT32_MIN);
}

void stage_alpha_to_coverage(struct tile_work *work, const struct stage *stage)
{
    for (int i = 0; i < work->count * BLOCK_VECTORS; i++) {
        vi count =
            (colors_channel(work->colors[stage->in[0]][i], 3) * work->shader->samples + COLOR_ONE / 2) >> 15;
        work->coverage[i] = keep_samples(work->coverage[i], bit_of_sixteen(count) - 1);
    }
}

void stage_sample_coverage(struct tile_work *work, UNUSED const struct stage *stage)
{
    const struct pipe_blend *blend = work->shader->state->blend;
    int samples = work->shader->samples,
        kept = (1 << (int)(CLAMP(blend->coverage, 0, 1) * samples + 0.5F)) - 1;
    if (blend->coverage_invert)
        kept ^= (1 << samples) - 1;
    for (int i = 0; i < work->count * BLOCK_VECTORS; i++)
        work->coverage[i] = keep_samples(work->coverage[i], vi_splat(kept));
}

void stage_alpha_test(struct tile_work *restrict work, const struct stage *restrict stage)
{
    struct comparison comparison = comparison_of(work->shader->state->fragment->alpha_func);
    for (int i = 0; i < work->count * BLOCK_VECTORS; i++)
        work->coverage[i] &= compare(comparison, (vi)((vu)colors_pack(work->colors[stage->in[0]][i]) >> 24),
                                     vi_splat(stage->number));
}

ALWAYS_INLINE void run_late_tests(struct tile_work *restrict work, struct tests tests, int samples)
{
    const struct shader *shader = work->shader;
    const struct planes *plane = &work->primitives.depth;
    bool replaces_stencil = shader->shape == SHAPE_PIXELS + PIPE_PIXELS_STENCIL,
         replaces_depth = shader->replaces_depth && !replaces_stencil;
    FOR_EACH_BLOCK (block, work) {
        int slot = work->queued[block].slot, place = work->queued[block].place;
        const struct stencil_test *stencil = &shader->stencil[work->primitives.back[slot]];
        vi *coverage = work->coverage + block * BLOCK_VECTORS, left[BLOCK_VECTORS] = {0};
        const vi *replaced = work->replaced + block * BLOCK_VECTORS;
        vf pixels[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h)
            pixels[h] = depth_at_block(plane, slot, place) + depth_step(plane, slot, h);
        UNROLLED
        for (int sample = 0; sample < samples; sample++) {
            vi depths[BLOCK_VECTORS], references[BLOCK_VECTORS], covered[BLOCK_VECTORS];
            FOR_EACH_VECTOR (h) {
                depths[h] = replaces_depth
                                ? replaced[h]
                                : depth_of_sample(&work->primitives, slot, pixels[h], samples, sample);
                references[h] = replaces_stencil ? replaced[h] : vi_splat(stencil->reference);
                covered[h] = samples > 1 ? sample_of_coverage(coverage[h], sample) : coverage[h];
            }
            test_depth_and_stencil(work, tests, stencil, STENCIL_OUTCOMES,
                                   (size_t)(sample * TILE_BLOCKS + place) * BLOCK_PIXELS, depths, references,
                                   covered);
            FOR_EACH_VECTOR (h)
                left[h] |= samples > 1 ? coverage_of_sample(covered[h], sample) : covered[h];
        }
        FOR_EACH_VECTOR (h)
            coverage[h] = left[h];
    }
}

void stage_late_tests(struct tile_work *work, UNUSED const struct stage *stage)
{
    struct tests tests = work->shader->late;
    const struct tests written = {.depth = true, .depth_write = true};
    bool plain = tests.depth_write && !tests.stencil && !tests.counts;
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
