/* Finds the blocks that primitives cover, runs the early tests on them, and queues those that pass.
 *
 * A primitive's box is walked in patches of 4x4 blocks. The edges are tested for a whole patch at once, with
 * a lane for each block, and then for each block that they cross, with a lane for each pixel. When all the
 * primitives are small that costs more than it saves, and every block of their boxes is tested in one loop.
 */
#include "raster/tile/depth.h"
#include "raster/tile/stages.h"

enum {
    PATCH_SIZE = 4,
    PATCH_BLOCKS = PATCH_SIZE * PATCH_SIZE,
    WHOLE_PATCH = (1 << PATCH_BLOCKS) - 1,
    SMALL_BOX_BLOCKS = 6, /* on average */
};

/* The constants that a scan is specialised for. */
struct kind {
    int edges, samples;
    bool general; /* follows the shader in everything; if not, the rest are fixed */
    bool depth, depth_write;
    bool stencil;    /* with at most two operations that change it */
    bool depth_only; /* nothing is queued */
};

/* What is the same for every block. Kept apart from the tile, so that stores cannot be thought to change it.
 */
struct scan {
    struct tile_work *work;
    struct comparison comparison;
    uint32_t *depths;
    const struct stencil_test *stencil;
    struct tests tests;
    bool bounds_cut_blocks;
    int count; /* of the queue */
};

/* What is the same for each of a primitive's blocks. */
struct steps {
    vi edges[MAX_EDGES][BLOCK_VECTORS];
    vf depth[BLOCK_VECTORS];
    struct stencil_test stencil;
};

/* A block, before its tests. */
struct block {
    int slot, place;
    const struct stencil_test *stencil;
    bool crossed; /* by an edge; a constant */
    vi edges[MAX_EDGES][BLOCK_VECTORS];
    vf depth[BLOCK_VECTORS];
};

ALWAYS_INLINE void test_sample(const struct scan *scan, struct kind kind, const struct block *block,
                               int sample, vi covered[BLOCK_VECTORS])
{
    struct tile_work *work = scan->work;
    const struct primitives *primitives = &work->primitives;
    size_t at = (size_t)(sample * TILE_BLOCKS + block->place) * BLOCK_PIXELS;
    vi depths[BLOCK_VECTORS], references[BLOCK_VECTORS];
    FOR_EACH_VECTOR (h) {
        covered[h] = vi_splat(-1);
        UNROLLED
        for (int k = 0; k < block->crossed * kind.edges; k++)
            covered[h] &= kind.samples > 1
                              ? block->edges[k][h] + primitives->edges[k].to_sample[sample][block->slot]
                              : block->edges[k][h];
        if (kind.depth)
            depths[h] = depth_of_sample(primitives, block->slot, block->depth[h], kind.samples, sample);
        if (kind.depth && !kind.general && !kind.stencil)
            covered[h] = test_depth(scan->comparison, kind.depth_write, (vi *)(scan->depths + at) + h,
                                    depths[h], covered[h]);
    }
    if (!kind.general && !kind.stencil)
        return;

    FOR_EACH_VECTOR (h) {
        references[h] = vi_splat(block->stencil->reference);
        if (kind.general && scan->bounds_cut_blocks)
            covered[h] &= lanes_inside(work->bounds, place_x(block->place), place_y(block->place), h);
    }
    struct tests tests =
        kind.general ? scan->tests
                     : (struct tests){.depth = kind.depth, .depth_write = kind.depth_write, .stencil = true};
    test_depth_and_stencil(work, tests, block->stencil, kind.general ? STENCIL_OUTCOMES : 2, at, depths,
                           references, covered);
}

ALWAYS_INLINE void test_block(struct scan *scan, struct kind kind, const struct block *block)
{
    vi coverage[BLOCK_VECTORS] = {0}, any = {0};
    UNROLLED
    for (int sample = 0; sample < kind.samples; sample++) {
        vi passed[BLOCK_VECTORS];
        test_sample(scan, kind, block, sample, passed);
        FOR_EACH_VECTOR (h)
            coverage[h] |= kind.samples > 1 ? coverage_of_sample(passed[h], sample) : passed[h];
    }
    if (kind.depth_only)
        return;
    FOR_EACH_VECTOR (h)
        any |= scan->work->coverage[(size_t)scan->count * BLOCK_VECTORS + h] = coverage[h];
    scan->work->queued[scan->count] = (struct queued){block->place, block->slot};
    scan->count += vi_signs(any) != 0;
}

ALWAYS_INLINE void make_room(struct scan *scan, struct kind kind)
{
    if (kind.depth_only || scan->count <= BATCH_BLOCKS - PATCH_BLOCKS)
        return;
    scan->work->count = scan->count;
    tile_shade_batch(scan->work);
    scan->count = 0;
}

/* The values at the first pixel of each block. */
struct patch {
    _Alignas(64) int32_t edges[MAX_EDGES][PATCH_BLOCKS];
    float depth[PATCH_BLOCKS];
    unsigned touched, covered; /* a bit for each block */
};

ALWAYS_INLINE void test_patch(struct patch *patch, const struct steps *steps,
                              const struct primitives *primitives, int slot, struct kind kind, int x, int y)
{
    patch->touched = patch->covered = 0;
    FOR_EACH_VECTOR (h) {
        vi touched = vi_splat(-1), covered = touched;
        UNROLLED
        for (int k = 0; k < kind.edges; k++) {
            const struct edges *edges = &primitives->edges[k];
            vi value = (edges->constant[slot] + edges->x[slot] * x + edges->y[slot] * y) +
                       steps->edges[k][h] * BLOCK_SIZE;
            *(vi *)(patch->edges[k] + h * LANES) = value;
            touched &= value + edges->least[slot];
            covered &= value + edges->most[slot];
        }
        patch->touched |= vi_signs(touched) << h * LANES;
        patch->covered |= vi_signs(covered) << h * LANES;
        if (kind.depth)
            *(vf *)(patch->depth + h * LANES) =
                depth_at(&primitives->depth, slot, vf_from_int(lane_x() * BLOCK_SIZE) + (float)x,
                         vf_from_int(lane_y(h) * BLOCK_SIZE) + (float)y);
    }
}

/* The numbers of the blocks in a box of each size, from that of its first. */
#define BOX_ROW(width, y) BOX_ROW_##width((y)*TILE_BLOCKS_ACROSS)
#define BOX_ROW_1(first) (first)
#define BOX_ROW_2(first) (first), (first) + 1
#define BOX_ROW_3(first) BOX_ROW_2(first), (first) + 2
#define BOX_ROW_4(first) BOX_ROW_3(first), (first) + 3
#define BOX(width)                                                                                           \
    {                                                                                                        \
        BOX_ROW(width, 0), BOX_ROW(width, 1), BOX_ROW(width, 2), BOX_ROW(width, 3)                           \
    }
static const uint16_t box_places[PATCH_SIZE][PATCH_BLOCKS] = {BOX(1), BOX(2), BOX(3), BOX(4)};

ALWAYS_INLINE void test_patch_block(struct scan *scan, struct kind kind, const struct steps *steps,
                                    const struct patch *patch, int slot, int first_place, size_t number,
                                    bool crossed)
{
    struct block block = {.slot = slot,
                          .place = first_place + box_places[PATCH_SIZE - 1][number],
                          .stencil = &steps->stencil,
                          .crossed = crossed};
    FOR_EACH_VECTOR (h) {
        UNROLLED
        for (int k = 0; k < kind.edges; k++)
            block.edges[k][h] = patch->edges[k][number] + steps->edges[k][h];
        if (kind.depth)
            block.depth[h] = patch->depth[number] + steps->depth[h];
    }
    test_block(scan, kind, &block);
}

/* A bit for each block of the patch that is behind everything in it. */
ALWAYS_INLINE unsigned find_hidden(const struct tile_work *work, const struct patch *patch, int slot,
                                   int place)
{
    const struct planes *depth = &work->primitives.depth;
    /* A little more than the step to the block's nearest pixel, for the rounding of steep planes. */
    vf nearest_step =
        (vf_min(vf_splat(depth->x[slot]), vf_splat(0)) + vf_min(vf_splat(depth->y[slot]), vf_splat(0))) *
        (BLOCK_SIZE - 0.99F);
    unsigned hidden = 0;
    FOR_EACH_VECTOR (h) {
        vf farthest = (vf)vi_load_strided(work->coarse.farthest + place + h * QUARTERS * TILE_BLOCKS_ACROSS,
                                          TILE_BLOCKS_ACROSS * sizeof(float));
        hidden |= vi_signs(vf_load(patch->depth + h * LANES) + nearest_step > farthest) << h * LANES;
    }
    return hidden;
}

ALWAYS_INLINE void scan_primitive(struct scan *scan, struct kind kind, int slot)
{
    const struct primitives *primitives = &scan->work->primitives;
    struct steps steps;
    FOR_EACH_VECTOR (h) {
        UNROLLED
        for (int k = 0; k < kind.edges; k++)
            steps.edges[k][h] =
                h ? steps.edges[k][h - 1] + vi_splat(primitives->edges[k].y[slot]) * QUARTERS
                  : primitives->edges[k].x[slot] * lane_x() + primitives->edges[k].y[slot] * lane_y(0);
        steps.depth[h] = depth_step(&primitives->depth, slot, h);
    }

    if (kind.general || kind.stencil)
        steps.stencil = scan->stencil[primitives->back[slot]];

    struct box box = primitives->boxes[slot];
    for (int y = 0; y <= box.more_up; y += PATCH_SIZE) {
        unsigned rows = (1U << PATCH_SIZE * MIN(box.more_up - y + 1, PATCH_SIZE)) - 1;
        for (int x = 0; x <= box.more_across; x += PATCH_SIZE) {
            make_room(scan, kind);
            struct patch patch;
            int place = box.place + y * TILE_BLOCKS_ACROSS + x;
            test_patch(&patch, &steps, primitives, slot, kind, place_x(place), place_y(place));
            unsigned inside = rows & ((1U << MIN(box.more_across - x + 1, PATCH_SIZE)) - 1) * 0x1111;
            if (kind.depth && !kind.general && !kind.stencil && kind.samples == 1 &&
                scan->work->coarse.rejects)
                inside &= ~find_hidden(scan->work, &patch, slot, place);
            if (kind.depth_write)
                scan->work->coarse.blocks_written += __builtin_popcount(patch.touched & inside);
            if ((!kind.general || kind.samples == 1) && (patch.covered & inside) == WHOLE_PATCH) {
                for (size_t number = 0; number < PATCH_BLOCKS; number++)
                    test_patch_block(scan, kind, &steps, &patch, slot, place, number, false);
            } else {
                FOR_EACH_BIT (number, patch.touched & inside)
                    test_patch_block(scan, kind, &steps, &patch, slot, place, number, true);
            }
        }
    }
}

/* Lists the blocks of the primitives' boxes. Returns 0 if they are not all small. */
ALWAYS_INLINE int list_small_blocks(const struct primitives *primitives, int first_slot, unsigned slots,
                                    struct queued *blocks)
{
    if (vi_signs(vi_load(primitives->boxes + first_slot)) & slots)
        return 0;
    int count = 0;
    FOR_EACH_BIT (lane, slots) {
        typedef uint16_t sixteen __attribute__((vector_size(32), aligned(1)));
        struct box box = primitives->boxes[first_slot + lane];
        *(sixteen *)(blocks + count) =
            *(const sixteen *)box_places[box.more_across] + (uint16_t)(box.place | (first_slot + lane) << 8);
        count += (box.more_across + 1) * (box.more_up + 1);
    }
    return count <= SMALL_BOX_BLOCKS * __builtin_popcount(slots) ? count : 0;
}

ALWAYS_INLINE void test_small_block(struct scan *scan, struct kind kind, struct queued listed)
{
    const struct primitives *primitives = &scan->work->primitives;
    struct block block = {.slot = listed.slot,
                          .place = listed.place,
                          .stencil = scan->stencil + primitives->back[listed.slot],
                          .crossed = true};
    vf depth = depth_at_block(&primitives->depth, listed.slot, listed.place);
    FOR_EACH_VECTOR (h) {
        vi pixels = (lane_x() | lane_y(h) << 16) + place_as_halves(listed.place);
        UNROLLED
        for (int k = 0; k < kind.edges; k++)
            block.edges[k][h] =
                vi_multiply_halves(pixels, vi_splat(primitives->edges[k].as_halves[listed.slot])) +
                primitives->edges[k].constant[listed.slot];
        block.depth[h] = depth + depth_step(&primitives->depth, listed.slot, h);
    }
    test_block(scan, kind, &block);
}

ALWAYS_INLINE void scan_primitives(struct tile_work *work, int first_slot, unsigned slots, struct kind kind)
{
    struct scan scan = {work,
                        work->shader->depth_comparison,
                        work->depth,
                        work->shader->stencil,
                        work->shader->early,
                        work->bounds_cut_blocks,
                        work->count};
    struct queued small[(LANES + 1) * PATCH_BLOCKS];
    int small_count = list_small_blocks(&work->primitives, first_slot, slots, small);
    for (int i = 0; i < small_count;) {
        make_room(&scan, kind);
        for (int end = MIN(small_count, i + BATCH_BLOCKS - scan.count); i < end; i++)
            test_small_block(&scan, kind, small[i]);
    }
    FOR_EACH_BIT (lane, small_count ? 0 : slots)
        scan_primitive(&scan, kind, first_slot + (int)lane);
    work->count = scan.count;
}

enum variant {
    UNTESTED,
    TESTED,
    WRITTEN,
    DEPTH_ONLY,
    STENCIL_UNTESTED,
    STENCIL_TESTED,
    STENCIL_WRITTEN,
    GENERAL,
    VARIANT_COUNT
};

#define DEFINE_SCAN(name, ...)                                                                               \
    static void name(struct tile_work *work, int first_slot, unsigned slots)                                 \
    {                                                                                                        \
        scan_primitives(work, first_slot, slots, (struct kind){__VA_ARGS__});                                \
    }

DEFINE_SCAN(triangles_untested, .edges = 3, .samples = 1)
DEFINE_SCAN(triangles_tested, .edges = 3, .samples = 1, .depth = true)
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
DEFINE_SCAN(triangles_4x_written, .edges = 3, .samples = 4, .depth = true, .depth_write = true)
DEFINE_SCAN(triangles_4x_stencil, .edges = 3, .samples = 4, .stencil = true)
DEFINE_SCAN(triangles_4x_general, .edges = 3, .samples = 4, .depth = true, .general = true)
DEFINE_SCAN(others_untested, .edges = 4, .samples = 1)
DEFINE_SCAN(others_tested, .edges = 4, .samples = 1, .depth = true)
DEFINE_SCAN(others_written, .edges = 4, .samples = 1, .depth = true, .depth_write = true)
DEFINE_SCAN(others_general, .edges = 4, .samples = 1, .depth = true, .general = true)
DEFINE_SCAN(others_2x_general, .edges = 4, .samples = 2, .depth = true, .general = true)
DEFINE_SCAN(others_4x_general, .edges = 4, .samples = 4, .depth = true, .general = true)

static enum variant choose_variant(const struct tile_work *work)
{
    const struct shader *shader = work->shader;
    struct tests tests = shader->early;
    if (tests.counts || work->bounds_cut_blocks || shader->stencil[PIPE_FRONT].operation_count > 2 ||
        shader->stencil[PIPE_BACK].operation_count > 2)
        return GENERAL;
    if (tests.stencil)
        return tests.depth_write ? STENCIL_WRITTEN : tests.depth ? STENCIL_TESTED : STENCIL_UNTESTED;
    if (tests.depth_write)
        return shader->stage_count ? WRITTEN : DEPTH_ONLY;
    return tests.depth ? TESTED : UNTESTED;
}

void tile_choose_scan(struct tile_work *work)
{
    /* By whether the shape is a triangle, and by the samples. Where there is a gap, the general scan serves.
     */
    static scan_function *const scans[2][MAX_SAMPLES + 1][VARIANT_COUNT] = {
        [true][1] = {[UNTESTED] = triangles_untested,
                     [TESTED] = triangles_tested,
                     [WRITTEN] = triangles_written,
                     [DEPTH_ONLY] = triangles_depth_only,
                     [STENCIL_UNTESTED] = triangles_stencil,
                     [STENCIL_TESTED] = triangles_stencil_tested,
                     [STENCIL_WRITTEN] = triangles_stencil_written,
                     [GENERAL] = triangles_general},
        [true][2] = {[GENERAL] = triangles_2x_general},
        [true][4] = {[UNTESTED] = triangles_4x_untested,
                     [TESTED] = triangles_4x_tested,
                     [WRITTEN] = triangles_4x_written,
                     [DEPTH_ONLY] = triangles_4x_written,
                     [STENCIL_UNTESTED] = triangles_4x_stencil,
                     [GENERAL] = triangles_4x_general},
        [false][1] = {[UNTESTED] = others_untested,
                      [TESTED] = others_tested,
                      [WRITTEN] = others_written,
                      [GENERAL] = others_general},
        [false][2] = {[GENERAL] = others_2x_general},
        [false][4] = {[GENERAL] = others_4x_general},
    };
    const struct shader *shader = work->shader;
    enum variant variant = choose_variant(work);
    scan_function *const *variants = scans[shader->shape == SHAPE_TRIANGLE][shader->samples];
    work->scan = variants[variant] ? variants[variant] : variants[GENERAL];
}
