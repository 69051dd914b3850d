/* Finds the blocks that a primitive covers, runs the early tests on them, and queues those that pass.
 *
 * A primitive's box is walked in patches of 4x4 blocks. The edges are tested for a whole patch at once, with
 * a lane for each block, and then for each remaining block, with a lane for each pixel. */
#include "raster/tile/depth.h"
#include "raster/tile/stages.h"

enum { PATCH_SIZE = 4, PATCH_BLOCKS = PATCH_SIZE * PATCH_SIZE };

/* The constants that a scan is specialised for. */
struct kind {
    int edges;
    int samples;  /* 0 for whatever the shader has */
    bool general; /* may have stencil, a query, or bounds that cut blocks; if not, the next two are fixed */
    bool depth, depth_write;
};

struct steps {
    vi edges[MAX_EDGES][BLOCK_VECTORS];
    vf depth[MAX_SAMPLES][BLOCK_VECTORS];
    int32_t to_sample[MAX_SAMPLES][MAX_EDGES];
};

/* The values at the first pixel of each block. */
struct patch {
    _Alignas(64) int32_t edges[MAX_EDGES][PATCH_BLOCKS];
    float depth[PATCH_BLOCKS];
};

ALWAYS_INLINE void find_steps(struct steps *steps, const struct tile_work *work, int slot, struct kind kind,
                              int samples)
{
    const struct shader *shader = work->shader;
    UNROLLED
    for (int k = 0; k < kind.edges; k++) {
        const struct edges *edges = &work->primitives.edges[k];
        int32_t x = edges->x[slot], y = edges->y[slot];
        steps->edges[k][0] = x * lane_x() + y * lane_y(0);
        UNROLLED
        for (int h = 1; h < BLOCK_VECTORS; h++)
            steps->edges[k][h] = steps->edges[k][h - 1] + vi_splat(y) * QUARTERS;
        for (int sample = 0; samples > 1 && sample < samples; sample++)
            steps->to_sample[sample][k] =
                (edges->fraction[slot] + x * shader->sample_x[sample] + y * shader->sample_y[sample]) >>
                PIPE_SUBPIXEL_BITS;
    }
    for (int sample = 0; kind.depth && sample < samples; sample++)
        FOR_EACH_VECTOR (h)
            steps->depth[sample][h] = samples > 1 ? depth_step_to_sample(work, slot, sample, h)
                                                  : depth_step(&work->primitives.depth, slot,
                                                               vf_from_int(lane_x()), vf_from_int(lane_y(h)));
}

/* Returns a bit for each block that no edge rules out. */
ALWAYS_INLINE unsigned test_patch(struct patch *patch, const struct steps *steps,
                                  const struct primitives *primitives, int slot, struct kind kind, int x,
                                  int y)
{
    unsigned blocks = 0;
    FOR_EACH_VECTOR (h) {
        vi inside = vi_splat(-1);
        UNROLLED
        for (int k = 0; k < kind.edges; k++) {
            const struct edges *edges = &primitives->edges[k];
            vi value = (edges->constant[slot] + edges->x[slot] * x + edges->y[slot] * y) +
                       steps->edges[k][h] * BLOCK_SIZE;
            *(vi *)(patch->edges[k] + h * LANES) = value;
            inside &= value + edges->slack[slot];
        }
        blocks |= vi_signs(inside) << h * LANES;
        if (kind.depth)
            *(vf *)(patch->depth + h * LANES) =
                depth_at(&primitives->depth, slot, vf_from_int(lane_x() * BLOCK_SIZE + x),
                         vf_from_int(lane_y(h) * BLOCK_SIZE + y));
    }
    return blocks;
}

ALWAYS_INLINE vi test_sample(struct tile_work *work, const struct steps *steps, const struct patch *patch,
                             int slot, struct kind kind, struct comparison comparison, int block, int place,
                             int samples, int sample, int h)
{
    vi covered = vi_splat(-1);
    UNROLLED
    for (int k = 0; k < kind.edges; k++)
        covered &=
            (patch->edges[k][block] + (samples > 1 ? steps->to_sample[sample][k] : 0)) + steps->edges[k][h];
    int at = (sample * TILE_BLOCKS + place) * BLOCK_VECTORS + h;
    vi depth = kind.depth ? depth_round(patch->depth[block] + steps->depth[sample][h]) : covered;
    if (!kind.general)
        return kind.depth ? test_depth(comparison, kind.depth_write, (vi *)work->depth + at, depth, covered)
                          : covered;

    const struct shader *shader = work->shader;
    if (work->bounds_cut_blocks)
        covered &= lanes_inside(work->bounds, place_x(place), place_y(place), h);
    const struct stencil_test *stencil = &shader->stencil[work->primitives.back[slot]];
    covered = test_depth_and_stencil(work, shader->early, stencil, at, depth, vi_splat(stencil->reference),
                                     covered);
    if (shader->early.counts)
        work->samples_passed += __builtin_popcount(vi_signs(covered));
    return covered;
}

ALWAYS_INLINE void scan_patch(struct tile_work *restrict work, const struct steps *steps,
                              const struct patch *patch, int slot, struct kind kind, int samples,
                              unsigned blocks, int first_place)
{
    struct comparison comparison = work->shader->depth_comparison;
    int count = work->count;
    FOR_EACH_BIT (block, blocks) {
        int place = first_place + (int)(block / PATCH_SIZE * TILE_BLOCKS_ACROSS + block % PATCH_SIZE);
        vi any = {0};
        FOR_EACH_VECTOR (h) {
            vi coverage = {0};
            if (samples == 1) {
                coverage =
                    test_sample(work, steps, patch, slot, kind, comparison, (int)block, place, 1, 0, h);
            } else {
                for (int sample = 0; sample < samples; sample++)
                    coverage |= coverage_of_sample(test_sample(work, steps, patch, slot, kind, comparison,
                                                               (int)block, place, samples, sample, h),
                                                   sample);
            }
            work->coverage[count * BLOCK_VECTORS + h] = coverage;
            any |= coverage;
        }
        work->places[count] = place;
        work->slots[count] = slot;
        count += vi_signs(any) != 0;
    }
    work->count = count;
}

ALWAYS_INLINE void scan(struct tile_work *work, int first_slot, unsigned slots, struct kind kind)
{
    int samples = kind.samples ? kind.samples : work->shader->samples;
    FOR_EACH_BIT (lane, slots) {
        int slot = first_slot + (int)lane;
        struct steps steps;
        find_steps(&steps, work, slot, kind, samples);
        uint32_t box = work->primitives.blocks[slot];
        int x0 = (int)(box & 255), y0 = (int)(box >> 8 & 255), x1 = (int)(box >> 16 & 255),
            y1 = (int)(box >> 24);
        for (int y = y0; y <= y1; y += PATCH_SIZE) {
            unsigned rows = (1U << PATCH_SIZE * MIN(y1 - y + 1, PATCH_SIZE)) - 1;
            for (int x = x0; x <= x1; x += PATCH_SIZE) {
                if (work->count > BATCH_BLOCKS - PATCH_BLOCKS)
                    tile_shade_batch(work);
                struct patch patch;
                unsigned columns = ((1U << MIN(x1 - x + 1, PATCH_SIZE)) - 1) * 0x1111;
                unsigned blocks = test_patch(&patch, &steps, &work->primitives, slot, kind, x * BLOCK_SIZE,
                                             y * BLOCK_SIZE) &
                                  rows & columns;
                scan_patch(work, &steps, &patch, slot, kind, samples, blocks, y * TILE_BLOCKS_ACROSS + x);
            }
        }
    }
}

#define DEFINE_SCAN(name, ...)                                                                               \
    NEVER_INLINE void name(struct tile_work *work, int first_slot, unsigned slots)                           \
    {                                                                                                        \
        scan(work, first_slot, slots, (struct kind){__VA_ARGS__});                                           \
    }

DEFINE_SCAN(triangles_untested, .edges = 3, .samples = 1)
DEFINE_SCAN(triangles_tested, .edges = 3, .samples = 1, .depth = true)
DEFINE_SCAN(triangles_written, .edges = 3, .samples = 1, .depth = true, .depth_write = true)
DEFINE_SCAN(triangles_general, .edges = 3, .samples = 1, .depth = true, .general = true)
DEFINE_SCAN(triangles_four_samples_written, .edges = 3, .samples = 4, .depth = true, .depth_write = true)
DEFINE_SCAN(triangles_multisampled, .edges = 3, .depth = true, .general = true)
DEFINE_SCAN(quadrilaterals_untested, .edges = 4, .samples = 1)
DEFINE_SCAN(quadrilaterals_tested, .edges = 4, .samples = 1, .depth = true)
DEFINE_SCAN(quadrilaterals_written, .edges = 4, .samples = 1, .depth = true, .depth_write = true)
DEFINE_SCAN(quadrilaterals_general, .edges = 4, .samples = 1, .depth = true, .general = true)
DEFINE_SCAN(quadrilaterals_multisampled, .edges = 4, .depth = true, .general = true)

void tile_scan(struct tile_work *work, int first_slot, unsigned slots)
{
    const struct shader *shader = work->shader;
    struct tests tests = shader->early;
    bool triangles = shader->shape == SHAPE_TRIANGLE,
         general = tests.stencil || tests.counts || work->bounds_cut_blocks;
    if (shader->samples == 4 && triangles && !general && tests.depth_write)
        triangles_four_samples_written(work, first_slot, slots);
    else if (shader->samples > 1)
        (triangles ? triangles_multisampled : quadrilaterals_multisampled)(work, first_slot, slots);
    else if (general)
        (triangles ? triangles_general : quadrilaterals_general)(work, first_slot, slots);
    else if (tests.depth_write)
        (triangles ? triangles_written : quadrilaterals_written)(work, first_slot, slots);
    else if (tests.depth)
        (triangles ? triangles_tested : quadrilaterals_tested)(work, first_slot, slots);
    else
        (triangles ? triangles_untested : quadrilaterals_untested)(work, first_slot, slots);
}
