/* The coarse-depth short cut (hierarchical Z): the farthest depth in each block of the tile, which lets the
 * scan reject whole patches of hidden blocks. It is only recomputed now and then: while writes bring depths
 * nearer, an old bound is still a bound. */
#include "raster/tile/rasterizer.h"
#include "util/shortcuts.h"

static void find_farthest(struct coarse_depth *restrict coarse, const uint32_t *restrict depths,
                          bool is_float, struct band band)
{
    for (int row = band.first; row < band.end; row++)
        for (int first = 0; first < TILE_BLOCKS_ACROSS; first += LANES) {
            const uint32_t *blocks = depths + (row * TILE_BLOCKS_ACROSS + first) * BLOCK_PIXELS;
            vi columns[4];
            UNROLLED
            for (int k = 0; k < 4; k++) {
                columns[k] = vi_splat(0);
                UNROLLED
                for (int y = 0; y < BLOCK_SIZE; y++)
                    columns[k] =
                        vi_max(columns[k], vi_load_strided(blocks + k * BLOCK_PIXELS + y * BLOCK_SIZE,
                                                           4 * BLOCK_PIXELS * sizeof *blocks));
            }
            vi_transpose(columns);
            vf farthest =
                depth_from_words(vi_max(vi_max(columns[0], columns[1]), vi_max(columns[2], columns[3])),
                                 is_float) +
                4;
            /* With room for rounding. Nothing is beyond the far plane, because depths are clamped to it. */
            vf_store(coarse->farthest + row * TILE_BLOCKS_ACROSS + first,
                     vf_select(farthest >= PIPE_MAX_DEPTH, vf_splat(0x1p100F), farthest));
        }
}

void coarse_depth_update(struct rasterizer *rasterizer)
{
    struct coarse_depth *coarse = &rasterizer->coarse;
    const struct fragment_variant *variant = rasterizer->variant;
    enum pipe_compare func = variant->key.depth_func;
    bool keeps_nearer = func == PIPE_LESS || func == PIPE_LEQUAL || func == PIPE_EQUAL;
    if (!keeps_nearer && variant->targets_written & 1 << TARGET_DEPTH)
        coarse->known = false;
    const struct depth_range range = rasterizer->state->depth_range;
    bool applies = keeps_nearer && range.high >= PIPE_MAX_DEPTH && variant->early.depth &&
                   !variant->early.stencil && variant->key.samples == 1 &&
                   shortcut_is_on(SHORTCUT_COARSE_DEPTH);
    const struct band band = rasterizer->band;
    if (applies && coarse->blocks_written >= (band.end - band.first) * TILE_BLOCKS_ACROSS) {
        find_farthest(coarse, rasterizer->targets->depth, range.is_float, band);
        coarse->known = true;
        coarse->blocks_written = 0;
    }
    coarse->rejects = applies && coarse->known;
}

void coarse_depth_forget(struct coarse_depth *coarse)
{
    coarse->known = coarse->rejects = false;
    coarse->blocks_written = 0;
}
