/* The stages that decide, after the scan, which fragments and samples are left. */
#include "raster/fragment/depth.h"
#include "raster/fragment/stages.h"

void stage_polygon_stipple(struct fragment_batch *batch, UNUSED const struct stage *stage)
{
    const uint32_t *rows = batch->state->pixel->stipple->rows;
    FOR_EACH_BLOCK (block, batch) {
        int x = block_x(batch->blocks[block].index) % 32, y = block_y(batch->blocks[block].index) % 32,
            bits = 0;
        for (int row = 0; row < BLOCK_SIZE; row++)
            bits |= (int)(rows[y + row] >> x & 15) << BLOCK_SIZE * row;
        batch->coverage[block] &= coverage_of_pixels(bits, MAX_SAMPLES);
    }
}

void stage_line_stipple(struct fragment_batch *batch, UNUSED const struct stage *stage)
{
    const struct pipe_rasterizer *rasterizer = batch->state->pixel->rasterizer;
    float scale = 1.0F / MAX(rasterizer->stipple_factor, 1);
    FOR_EACH_BLOCK (block, batch) {
        vf counts[BLOCK_VECTORS];
        vi kept[BLOCK_VECTORS];
        slot_over_block(counts, batch->primitives->stipple_count, batch->blocks[block]);
        FOR_EACH_VECTOR (h)
            kept[h] = (bit_of_sixteen(vi_truncate(counts[h] * scale)) & rasterizer->stipple_pattern) > 0;
        coverage_keep(&batch->coverage[block], kept);
    }
}

/* How much of a pixel lies in a band, from its distance to the band's middle. */
ALWAYS_INLINE vf band_coverage(vf distance, float half_width)
{
    return vf_clamp(half_width + 0.5F - vf_abs(distance), 0, MIN(2 * half_width, 1));
}

ALWAYS_INLINE void smooth_edges(struct fragment_batch *restrict batch, const struct stage *stage,
                                enum shape shape)
{
    const vs rgb_one = vs_repeat_four((const int16_t[4]){COLOR_ONE, COLOR_ONE, COLOR_ONE, 0});
    const float half_width = batch->state->line_width / 2;
    const int planes = shape == SHAPE_TRIANGLE ? 3 : 2;
    struct colors *colors = batch->colors[stage->out];
    FOR_EACH_BLOCK (block, batch) {
        ptrdiff_t slot = batch->blocks[block].slot;
        float half_length = batch->primitives->half_length[slot];
        vf values[3][BLOCK_VECTORS];
        vi kept[BLOCK_VECTORS];
        UNROLLED
        for (int k = 0; k < planes; k++)
            slot_over_block(values[k],
                            shape == SHAPE_TRIANGLE ? batch->primitives->edge_coverage[k]
                                                    : batch->primitives->from_middle[k],
                            batch->blocks[block]);
        FOR_EACH_VECTOR (h) {
            vf area;
            if (shape == SHAPE_TRIANGLE)
                area = vf_clamp(values[0][h], 0, 1) * vf_clamp(values[1][h], 0, 1) *
                       vf_clamp(values[2][h], 0, 1);
            else if (shape == SHAPE_LINE)
                area = band_coverage(values[0][h], half_length) * band_coverage(values[1][h], half_width);
            else
                area = band_coverage(vf_sqrt(values[0][h] * values[0][h] + values[1][h] * values[1][h]),
                                     half_length);
            ptrdiff_t i = block * BLOCK_VECTORS + h;
            vi amount = vi_round(area * COLOR_ONE);
            struct colors scale = colors_spread(amount);
            colors[i] = (struct colors){channels_multiply(colors[i].low, scale.low | rgb_one),
                                        channels_multiply(colors[i].high, scale.high | rgb_one)};
            kept[h] = amount > 0;
        }
        if (shape != SHAPE_LINE)
            coverage_keep(&batch->coverage[block], kept);
    }
}

void stage_smooth_edges(struct fragment_batch *batch, const struct stage *stage)
{
    if (batch->variant->key.shape == SHAPE_TRIANGLE)
        smooth_edges(batch, stage, SHAPE_TRIANGLE);
    else if (batch->variant->key.shape == SHAPE_LINE)
        smooth_edges(batch, stage, SHAPE_LINE);
    else
        smooth_edges(batch, stage, SHAPE_POINT);
}

void stage_alpha_to_coverage(struct fragment_batch *batch, const struct stage *stage)
{
    FOR_EACH_BLOCK (block, batch) {
        coverage_bits kept = 0;
        FOR_EACH_VECTOR (h) {
            vi alpha = colors_channel(batch->colors[stage->in[0]][block * BLOCK_VECTORS + h], 3);
            vi count = (alpha * batch->variant->key.samples + COLOR_ONE / 2) >> 15;
            UNROLLED
            for (int sample = 0; sample < MAX_SAMPLES; sample++)
                kept |= (coverage_bits)vi_signs(count > sample) << (sample * BLOCK_PIXELS + h * LANES);
        }
        batch->coverage[block] &= kept;
    }
}

void stage_sample_coverage(struct fragment_batch *batch, UNUSED const struct stage *stage)
{
    const struct pipe_blend *blend = batch->state->pixel->blend;
    int samples = (int)(CLAMP(blend->coverage, 0, 1) * batch->variant->key.samples + 0.5F);
    coverage_bits kept = samples ? coverage_of_pixels(ALL_PIXELS, samples) : 0;
    FOR_EACH_BLOCK (block, batch)
        batch->coverage[block] &= blend->coverage_invert ? ~kept : kept;
}

void stage_alpha_test(struct fragment_batch *restrict batch, const struct stage *restrict stage)
{
    const struct comparison comparison = comparison_of(batch->variant->key.alpha_func);
    const struct colors *colors = batch->colors[stage->in[0]];
    const vi reference = vi_splat(byte_from_float(batch->state->pixel->fragment->alpha_reference));
    coverage_bits *coverage = batch->coverage;
    FOR_EACH_BLOCK (block, batch) {
        vi kept[BLOCK_VECTORS];
        FOR_EACH_VECTOR (h)
            kept[h] = compare(comparison, (vi)((vu)colors_pack(colors[block * BLOCK_VECTORS + h]) >> 24),
                              reference);
        coverage_keep(&coverage[block], kept);
    }
}

ALWAYS_INLINE void run_late_tests(struct fragment_batch *restrict batch, struct tests tests, int samples)
{
    const struct fragment_variant *variant = batch->variant;
    const struct primitives *primitives = batch->primitives;
    const struct depth_range range = batch->state->depth_range;
    bool replaces_stencil = key_draws_pixels(&variant->key, PIPE_PIXELS_STENCIL),
         replaces_depth = variant->replaces_depth && !replaces_stencil;
    FOR_EACH_BLOCK (block, batch) {
        ptrdiff_t slot = batch->blocks[block].slot, index = batch->blocks[block].index;
        const struct stencil_test *stencil = &variant->stencil[primitives->back[slot]];
        const vi *replaced = batch->replaced + block * BLOCK_VECTORS;
        coverage_bits left = 0;
        vf pixels[BLOCK_VECTORS];
        slot_over_block(pixels, primitives->depth, batch->blocks[block]);
        UNROLLED
        for (int sample = 0; sample < samples; sample++) {
            vi depths[BLOCK_VECTORS], references[BLOCK_VECTORS], covered[BLOCK_VECTORS];
            FOR_EACH_VECTOR (h) {
                depths[h] = replaces_depth
                                ? replaced[h]
                                : depth_of_sample(range, pixels[h], primitives->depth_to_sample[slot],
                                                  samples, sample);
                references[h] = replaces_stencil ? replaced[h] : vi_splat(stencil->reference);
                covered[h] = coverage_signs(&batch->coverage[block], sample, h);
            }
            test_depth_and_stencil(batch->targets, tests, variant->depth_comparison, stencil,
                                   STENCIL_OUTCOMES, (size_t)(sample * TILE_BLOCKS + index) * BLOCK_PIXELS,
                                   depths, references, covered);
            left |= (coverage_bits)pixels_of_signs(covered) << sample * BLOCK_PIXELS;
        }
        batch->coverage[block] = left;
    }
}

void stage_late_tests(struct fragment_batch *batch, UNUSED const struct stage *stage)
{
    struct tests tests = batch->variant->late;
    const struct tests written = {.depth = true, .depth_write = true};
    bool plain = tests.depth_write && !tests.stencil && !tests.counts;
    if (batch->variant->key.samples == 1 && plain)
        run_late_tests(batch, written, 1);
    else if (batch->variant->key.samples == 1)
        run_late_tests(batch, tests, 1);
    else if (batch->variant->key.samples == 2)
        run_late_tests(batch, tests, 2);
    else if (plain)
        run_late_tests(batch, written, 4);
    else
        run_late_tests(batch, tests, 4);
}
