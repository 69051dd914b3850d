/* Finds the samples that primitives cover, runs the early tests on them, and queues the blocks that pass.
 *
 * The blocks to test are listed first, for a whole vector of primitives. So the loops are long, and hardly a
 * branch depends on a primitive's shape. */
#include "raster/fragment/depth.h"
#include "raster/tile/spans.h"

enum {
    MANY_CELLS = 48,         /* from this many that are touched, it does not pay to find the rest */
    PREFETCH_DISTANCE = 4,   /* blocks */
    TRIMMED_BOX_BLOCKS = 12, /* from this size it pays to look for hidden blocks */
    FILLED_BOX_SIZE = 7,     /* and from this, for blocks that no edge crosses */
};

/* The constants that a scan is specialised for. */
struct scan_key {
    int edges, samples;
    bool general; /* follows the variant in everything; if not, the rest are fixed */
    bool depth, depth_write;
    bool stencil;     /* with at most two operations that change it */
    bool depth_only;  /* nothing is queued */
    bool looks_ahead; /* finds out whether a late test would write anything */
};

/* What is the same for every block. Kept apart from the tile, so that stores cannot be thought to change it.
 */
struct scan {
    struct rasterizer *rasterizer;
    struct comparison comparison;
    struct depth_range range;
    uint32_t *depths;
    const struct stencil_test *stencil;
    struct tests tests;
    bool bounds_cut_blocks;
    vi changes;
    struct short_comparison short_comparison;
};

/* A block, before its tests. */
struct block {
    ptrdiff_t lane, index;
    const struct stencil_test *stencil;
    const float *depth_to_sample;
    vi edges[MAX_EDGES][BLOCK_VECTORS];
    vf depth[BLOCK_VECTORS];
};

ALWAYS_INLINE unsigned test_sample(struct scan *scan, struct scan_key key, const struct block *block,
                                   int sample)
{
    struct rasterizer *rasterizer = scan->rasterizer;
    size_t at = (size_t)block->index * BLOCK_PIXELS + (size_t)sample * TILE_PIXELS;
    vi covered[BLOCK_VECTORS], depths[BLOCK_VECTORS], references[BLOCK_VECTORS];
    FOR_EACH_VECTOR (h) {
        covered[h] = vi_splat(-1);
        UNROLLED
        for (int k = 0; k < key.edges; k++)
            covered[h] &= key.samples > 1 ? block->edges[k][h] +
                                                rasterizer->outlines.edges[k].to_sample[sample][block->lane]
                                          : block->edges[k][h];
        if (key.depth)
            depths[h] =
                depth_of_sample(scan->range, block->depth[h], block->depth_to_sample, key.samples, sample);
    }
    if (key.general || key.stencil) {
        FOR_EACH_VECTOR (h) {
            references[h] = vi_splat(block->stencil->reference);
            if (key.general && scan->bounds_cut_blocks)
                covered[h] &=
                    lanes_inside(rasterizer->bounds, block_x(block->index), block_y(block->index), h);
        }
        struct tests fixed = {.depth = key.depth, .depth_write = key.depth_write, .stencil = true};
        test_depth_and_stencil(rasterizer->targets, key.general ? scan->tests : fixed, scan->comparison,
                               block->stencil, key.general ? STENCIL_OUTCOMES : 2, at, depths, references,
                               covered);
    } else if (key.depth) {
        FOR_EACH_VECTOR (h) {
            vi *stored = (vi *)(scan->depths + at) + h;
            covered[h] = test_depth(scan->comparison, key.depth_write, stored, depths[h], covered[h]);
            if (key.looks_ahead)
                scan->changes |= vi_select(covered[h], depths[h] - *stored, vi_splat(0));
        }
    }
    return pixels_of_signs(covered);
}

ALWAYS_INLINE vi edge_over_block(const struct edges *edges, struct queued_block listed, int h,
                                 enum scan_list list)
{
    if (list == LIST_NARROW)
        return vi_multiply_halves((lane_x() | lane_y(h) << 16) + block_as_halves(listed.index),
                                  vi_splat(edges->as_halves[listed.slot])) +
               edges->constant[listed.slot];
    return edges->ddx[listed.slot] * vi_truncate(pixel_x(listed.index)) + edges->constant[listed.slot] +
           edges->ddy[listed.slot] * vi_truncate(pixel_y(listed.index, h));
}

/* All four samples of a block with narrow edges. Only signs matter, and those survive saturating to 16 bits,
 * which halves the rasterizer. */
ALWAYS_INLINE coverage_bits test_four_samples(struct scan *scan, struct scan_key key,
                                              const struct block *block, bool float_depth)
{
    enum { PAIRS = MAX_SAMPLES * BLOCK_VECTORS / 2 };
    vs covered[PAIRS];
    coverage_bits coverage = 0;
    UNROLLED
    for (int pair = 0; pair < PAIRS; pair++) {
        const int samples[2] = {2 * pair / BLOCK_VECTORS, (2 * pair + 1) / BLOCK_VECTORS},
                  vectors[2] = {2 * pair % BLOCK_VECTORS, (2 * pair + 1) % BLOCK_VECTORS};
        covered[pair] = vs_splat(-1);
        UNROLLED
        for (int k = 0; k < key.edges; k++) {
            const struct edges *edges = &scan->rasterizer->outlines.edges[k];
            vi steps = vi_splat(edges->to_sample_twice[samples[0]][block->lane]);
            if (samples[1] != samples[0])
                steps = vi_zip_low_pairs(steps, vi_splat(edges->to_sample_twice[samples[1]][block->lane]));
            covered[pair] &= vs_add_saturated(
                (vs)vi_pack_to_shorts(block->edges[k][vectors[0]], block->edges[k][vectors[1]]), (vs)steps);
        }
        if (key.depth) {
            vi *stored[2], depths[2];
            UNROLLED
            for (int i = 0; i < 2; i++) {
                stored[i] =
                    (vi *)(scan->depths + (size_t)block->index * BLOCK_PIXELS + samples[i] * TILE_PIXELS) +
                    vectors[i];
                depths[i] = depth_to_words(block->depth[vectors[i]] + block->depth_to_sample[samples[i]],
                                           float_depth);
            }
            vs difference = (vs)vi_pack_to_shorts(depths[0] - *stored[0], depths[1] - *stored[1]);
            vi passed = (vi)(covered[pair] &= ~short_fails(scan->short_comparison, difference));
            if (key.looks_ahead)
                scan->changes |= passed & ~(vi)(difference == 0);
            if (key.depth_write) {
                *stored[0] = vi_select(vi_zip_low_shorts(passed, passed), depths[0], *stored[0]);
                *stored[1] = vi_select(vi_zip_high_shorts(passed, passed), depths[1], *stored[1]);
            }
        }
        if (pair % 2)
            coverage |= vs_packed_signs(covered[pair - 1], covered[pair]) << (pair - 1) * 2 * LANES;
    }
    return coverage;
}

ALWAYS_INLINE bool tests_four_samples(struct scan_key key, enum scan_list list)
{
    return key.samples == MAX_SAMPLES && list == LIST_NARROW && !key.general && !key.stencil;
}

/* Every block of a covered list is one primitive's, so `only` has that one's values, which can stay in
 * registers. */
struct only {
    struct plane_equation depth;
    struct stencil_test stencil;
};

ALWAYS_INLINE coverage_bits test_block(struct scan *scan, struct scan_key key, enum scan_list list,
                                       const struct only *only, struct queued_block listed, size_t slot)
{
    const struct rasterizer *rasterizer = scan->rasterizer;
    const struct primitives *primitives = &rasterizer->primitives;
    struct block block = {
        .lane = listed.slot,
        .index = listed.index,
        .stencil = list == LIST_COVERED ? &only->stencil : &scan->stencil[primitives->back[slot]],
        .depth_to_sample = primitives->depth_to_sample[slot],
    };
    plane_over_block(block.depth, list == LIST_COVERED ? &only->depth : &primitives->depth[slot].plane,
                     listed.index);
    if (list == LIST_COVERED)
        key.edges = 0;
    FOR_EACH_VECTOR (h) {
        UNROLLED
        for (int k = 0; k < key.edges; k++)
            block.edges[k][h] = edge_over_block(&rasterizer->outlines.edges[k], listed, h, list);
    }
    if (tests_four_samples(key, list))
        return key.depth && scan->range.is_float ? test_four_samples(scan, key, &block, true)
                                                 : test_four_samples(scan, key, &block, false);
    coverage_bits coverage = 0;
    UNROLLED
    for (int sample = 0; sample < key.samples; sample++)
        coverage |= (coverage_bits)test_sample(scan, key, &block, sample) << sample * BLOCK_PIXELS;
    return coverage;
}

ALWAYS_INLINE void test_blocks(struct rasterizer *rasterizer, const struct queued_block *first,
                               const struct queued_block *end, struct scan_key key, enum scan_list list)
{
    const struct fragment_variant *variant = rasterizer->variant;
    struct scan scan = {.rasterizer = rasterizer,
                        .comparison = variant->depth_comparison,
                        .range = rasterizer->state->depth_range,
                        .depths = rasterizer->targets->depth,
                        .stencil = variant->stencil,
                        .tests = variant->early,
                        .bounds_cut_blocks = rasterizer->bounds_cut_blocks,
                        .short_comparison = variant->short_depth_comparison};
    const int first_slot = rasterizer->slots_used, only_slot = first_slot + first->slot;
    const struct only only = {rasterizer->primitives.depth[only_slot].plane,
                              variant->stencil[rasterizer->primitives.back[only_slot]]};
    const uint32_t *colors_ahead = rasterizer->colors_ahead;
    size_t count = rasterizer->queue.count;
    for (; first < end; first++) {
        const struct queued_block listed = *first, ahead = first[MIN(end - first - 1, PREFETCH_DISTANCE)];
        if (key.samples > 1 && key.depth && !key.general)
            prefetch_samples(scan.depths + ahead.index * BLOCK_PIXELS, 0, key.samples);
        coverage_bits coverage = test_block(&scan, key, list, &only, listed, first_slot + listed.slot);
        if (key.depth_only)
            continue;
        *(uint16_t *)&rasterizer->queue.blocks[count] =
            (uint16_t)(*(const uint16_t *)first + (first_slot << 8));
        rasterizer->queue.coverage[count] = coverage;
        __builtin_prefetch(colors_ahead + listed.index * BLOCK_PIXELS, 1);
        count += coverage != 0;
    }
    rasterizer->queue.count = (int)count;
    if (tests_four_samples(key, list))
        scan.changes &= (int32_t)0x80008000;
    rasterizer->queue.depth_may_change |=
        key.looks_ahead ? vi_signs(scan.changes != 0) != 0 : variant->late.depth_write;
}

static void note_touched(struct rasterizer *rasterizer, const struct queued_block *first,
                         const struct queued_block *end)
{
    uint64_t touched = rasterizer->targets->touched;
    if (__builtin_popcountll(touched) >= MANY_CELLS)
        touched = UINT64_MAX;
    else
        for (; first < end; first++)
            touched |= (uint64_t)1 << first->index / CELL_BLOCKS;
    rasterizer->targets->touched = touched;
}

static bool only_reads(struct tests tests) { return !tests.depth_write && !tests.stencil && !tests.counts; }

/* The bits of a block's four pixels that lie in [low, high), from its first. */
static unsigned pixels_between(int low, int high)
{
    return (1U << CLAMP(high, 0, BLOCK_SIZE)) - (1U << CLAMP(low, 0, BLOCK_SIZE));
}

/* Tests that change nothing may ignore the bounds, if this follows for the blocks that they have queued. */
static void cut_to_bounds(struct rasterizer *rasterizer, size_t first)
{
    struct queue *queue = &rasterizer->queue;
    size_t count = first;
    for (size_t i = first, end = queue->count; i < end; i++) {
        const struct queued_block block = queue->blocks[i];
        const coverage_bits coverage = queue->coverage[i] &
                                       rasterizer->in_columns[block.index % TILE_BLOCKS_ACROSS] &
                                       rasterizer->in_rows[block.index / TILE_BLOCKS_ACROSS];
        queue->blocks[count] = block;
        queue->coverage[count] = coverage;
        count += coverage != 0;
    }
    queue->count = (int)count;
}

static void test_list(struct rasterizer *rasterizer, enum scan_list list, const struct queued_block *first,
                      const struct queued_block *end)
{
    if (first == end)
        return;
    note_touched(rasterizer, first, end);
    const int queued = rasterizer->queue.count;
    rasterizer->scan(rasterizer, list, first, end);
    if (UNLIKELY(rasterizer->bounds_cut_blocks) && only_reads(rasterizer->variant->early))
        cut_to_bounds(rasterizer, queued);
    rasterizer->coarse.blocks_written += rasterizer->variant->early.depth_write ? (int)(end - first) : 0;
}

/* Sorts the touched blocks into those that the primitive covers and those that an edge crosses. Returns the
 * end of the second list. */
static struct queued_block *list_filled(const struct spans *touched, const struct spans *covered,
                                        struct box box, int lane, struct queued_block **inner,
                                        struct queued_block *crossed)
{
    for (int row = 0, index = box.first & -TILE_BLOCKS_ACROSS; row <= box.more_rows;
         row++, index += TILE_BLOCKS_ACROSS) {
        int first = touched->first[row][lane], end = touched->end[row][lane];
        int inner_first = CLAMP(covered->first[row][lane], first, end),
            inner_end = CLAMP(covered->end[row][lane], inner_first, end);
        crossed = list_run(crossed, lane, index + first, inner_first - first);
        crossed = list_run(crossed, lane, index + inner_end, end - inner_end);
        *inner = list_run(*inner, lane, index + inner_first, inner_end - inner_first);
    }
    return crossed;
}

void scan_primitives(struct rasterizer *rasterizer, unsigned lanes)
{
    const struct outlines *outlines = &rasterizer->outlines;
    const enum scan_list crossed = outlines->narrow && !outlines->may_clamp_depth ? LIST_NARROW : LIST_WIDE;
    struct queued_block list[LANES * TILE_BLOCKS + LIST_SLACK],
        *end = spans_list_boxes(outlines, lanes, list);
    if (end) {
        test_list(rasterizer, crossed, list, end);
        return;
    }

    vi boxes = vi_load(outlines->boxes), across = (boxes >> 8 & 255) + 1, up = (boxes >> 16) + 1;
    unsigned trimmed =
        rasterizer->coarse.rejects ? vi_signs(vi_multiply_halves(across, up) >= TRIMMED_BOX_BLOCKS) : 0;
    unsigned filled = rasterizer->variant->key.shape == SHAPE_LINE
                          ? 0
                          : lanes & vi_signs(vi_min(across, up) >= FILLED_BOX_SIZE);
    struct spans touched, covered;
    spans_find_touched(&touched, outlines, lanes);
    if (filled) {
        spans_find_covered(&covered, outlines, filled);
        rasterizer->targets->touched = UINT64_MAX;
    }
    FOR_EACH_BIT (lane, lanes & trimmed)
        spans_trim_hidden(&touched, rasterizer, (int)lane);
    end = list;
    FOR_EACH_BIT (lane, lanes) {
        if (!(filled >> lane & 1)) {
            end = spans_list(&touched, outlines->boxes[lane], (int)lane, end);
            continue;
        }
        struct queued_block inner[TILE_BLOCKS + LIST_SLACK], *inner_end = inner;
        end = list_filled(&touched, &covered, outlines->boxes[lane], (int)lane, &inner_end, end);
        if (inner_end == inner)
            continue;
        test_list(rasterizer, crossed, list, end);
        test_list(rasterizer, LIST_COVERED, inner, inner_end);
        end = list;
    }
    test_list(rasterizer, crossed, list, end);
}

enum scan_kind {
    UNTESTED,
    TESTED,
    TESTED_AHEAD,
    WRITTEN,
    DEPTH_ONLY,
    STENCIL_UNTESTED,
    STENCIL_TESTED,
    STENCIL_WRITTEN,
    GENERAL,
    SCAN_KINDS
};

#define DEFINE_SCAN(name, ...)                                                                               \
    static void name(struct rasterizer *rasterizer, enum scan_list list, const struct queued_block *first,   \
                     const struct queued_block *end)                                                         \
    {                                                                                                        \
        const struct scan_key key = {__VA_ARGS__};                                                           \
        if (list == LIST_NARROW)                                                                             \
            test_blocks(rasterizer, first, end, key, LIST_NARROW);                                           \
        else if (list == LIST_WIDE)                                                                          \
            test_blocks(rasterizer, first, end, key, LIST_WIDE);                                             \
        else                                                                                                 \
            test_blocks(rasterizer, first, end, key, LIST_COVERED);                                          \
    }

DEFINE_SCAN(triangles_untested, .edges = 3, .samples = 1)
DEFINE_SCAN(triangles_tested, .edges = 3, .samples = 1, .depth = true)
DEFINE_SCAN(triangles_ahead, .edges = 3, .samples = 1, .depth = true, .looks_ahead = true)
DEFINE_SCAN(triangles_written, .edges = 3, .samples = 1, .depth = true, .depth_write = true)
DEFINE_SCAN(triangles_depth_only, .edges = 3, .samples = 1, .depth = true, .depth_write = true,
            .depth_only = true)
DEFINE_SCAN(triangles_stencil, .edges = 3, .samples = 1, .stencil = true)
DEFINE_SCAN(triangles_stencil_tested, .edges = 3, .samples = 1, .stencil = true, .depth = true)
DEFINE_SCAN(triangles_stencil_written, .edges = 3, .samples = 1, .stencil = true, .depth = true,
            .depth_write = true)
DEFINE_SCAN(triangles_general, .edges = 3, .samples = 1, .depth = true, .general = true)
DEFINE_SCAN(triangles_2x_general, .edges = 3, .samples = 2, .depth = true, .general = true)
DEFINE_SCAN(triangles_4x_untested, .edges = 3, .samples = 4)
DEFINE_SCAN(triangles_4x_tested, .edges = 3, .samples = 4, .depth = true)
DEFINE_SCAN(triangles_4x_ahead, .edges = 3, .samples = 4, .depth = true, .looks_ahead = true)
DEFINE_SCAN(triangles_4x_written, .edges = 3, .samples = 4, .depth = true, .depth_write = true)
DEFINE_SCAN(triangles_4x_stencil, .edges = 3, .samples = 4, .stencil = true)
DEFINE_SCAN(triangles_4x_stencil_written, .edges = 3, .samples = 4, .stencil = true, .depth = true,
            .depth_write = true)
DEFINE_SCAN(triangles_4x_general, .edges = 3, .samples = 4, .depth = true, .general = true)
DEFINE_SCAN(others_untested, .edges = 4, .samples = 1)
DEFINE_SCAN(others_tested, .edges = 4, .samples = 1, .depth = true)
DEFINE_SCAN(others_written, .edges = 4, .samples = 1, .depth = true, .depth_write = true)
DEFINE_SCAN(others_general, .edges = 4, .samples = 1, .depth = true, .general = true)
DEFINE_SCAN(others_2x_general, .edges = 4, .samples = 2, .depth = true, .general = true)
DEFINE_SCAN(others_4x_general, .edges = 4, .samples = 4, .depth = true, .general = true)

static enum scan_kind choose_kind(const struct fragment_variant *variant, bool bounds_cut_blocks)
{
    struct tests tests = variant->early;
    if (tests.counts || (bounds_cut_blocks && !only_reads(tests)) ||
        (tests.depth && variant->key.depth_func == PIPE_NEVER) ||
        variant->stencil[PIPE_FRONT].operation_count > 2 || variant->stencil[PIPE_BACK].operation_count > 2)
        return GENERAL;
    if (tests.stencil)
        return tests.depth_write ? STENCIL_WRITTEN : tests.depth ? STENCIL_TESTED : STENCIL_UNTESTED;
    if (tests.depth_write)
        return variant->stage_count ? WRITTEN : DEPTH_ONLY;
    return !tests.depth ? UNTESTED : variant->late.depth_write ? TESTED_AHEAD : TESTED;
}

static scan_function *choose_scan(const struct fragment_variant *variant, bool bounds_cut_blocks)
{
    /* By whether the shape is a triangle, and by the samples. Where there is a gap, the general scan serves.
     */
    static scan_function *const scans[2][MAX_SAMPLES + 1][SCAN_KINDS] = {
        [true][1] = {[UNTESTED] = triangles_untested,
                     [TESTED] = triangles_tested,
                     [TESTED_AHEAD] = triangles_ahead,
                     [WRITTEN] = triangles_written,
                     [DEPTH_ONLY] = triangles_depth_only,
                     [STENCIL_UNTESTED] = triangles_stencil,
                     [STENCIL_TESTED] = triangles_stencil_tested,
                     [STENCIL_WRITTEN] = triangles_stencil_written,
                     [GENERAL] = triangles_general},
        [true][2] = {[GENERAL] = triangles_2x_general},
        [true][4] = {[UNTESTED] = triangles_4x_untested,
                     [TESTED] = triangles_4x_tested,
                     [TESTED_AHEAD] = triangles_4x_ahead,
                     [WRITTEN] = triangles_4x_written,
                     [DEPTH_ONLY] = triangles_4x_written,
                     [STENCIL_UNTESTED] = triangles_4x_stencil,
                     [STENCIL_WRITTEN] = triangles_4x_stencil_written,
                     [GENERAL] = triangles_4x_general},
        [false][1] = {[UNTESTED] = others_untested,
                      [TESTED] = others_tested,
                      [TESTED_AHEAD] = others_tested,
                      [WRITTEN] = others_written,
                      [GENERAL] = others_general},
        [false][2] = {[GENERAL] = others_2x_general},
        [false][4] = {[GENERAL] = others_4x_general},
    };
    scan_function *const *kinds = scans[variant->key.shape == SHAPE_TRIANGLE][variant->key.samples];
    return kinds[choose_kind(variant, bounds_cut_blocks)] ?: kinds[GENERAL];
}

void scan_prepare(struct rasterizer *rasterizer)
{
    const struct pipe_rect bounds = rasterizer->bounds;
    rasterizer->bounds_cut_blocks = (bounds.x0 | bounds.y0 | bounds.x1 | bounds.y1) % BLOCK_SIZE;
    rasterizer->scan = choose_scan(rasterizer->variant, rasterizer->bounds_cut_blocks);
    if (!rasterizer->bounds_cut_blocks)
        return;
    for (int line = 0, at = 0; line < TILE_BLOCKS_ACROSS; line++, at += BLOCK_SIZE) {
        const unsigned columns = pixels_between(bounds.x0 - at, bounds.x1 - at),
                       rows = (1U << BLOCK_SIZE * CLAMP(bounds.y1 - at, 0, BLOCK_SIZE)) -
                              (1U << BLOCK_SIZE * CLAMP(bounds.y0 - at, 0, BLOCK_SIZE));
        rasterizer->in_columns[line] = coverage_of_pixels(columns * 0x1111 & ALL_PIXELS, MAX_SAMPLES);
        rasterizer->in_rows[line] = coverage_of_pixels(rows & ALL_PIXELS, MAX_SAMPLES);
    }
}
