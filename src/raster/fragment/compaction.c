#include "raster/fragment/batch.h"
#include "util/shortcuts.h"

/* Rough counts of the processor's instructions, for a vector of pixels. */
enum {
    COST_OF_RESULT = 30,
    COST_OF_TEXELS = 16, /* as floats */
    COST_OF_SAMPLE = 100,
    COST_OF_LISTING = 28,
    COST_OF_MOVE = 24, /* of colours, to the lanes or back */
};

static bool needs_neighbours(const struct exec_sample *sample, const struct pipe_texture *texture)
{
    return sample->lod == EXEC_LOD_IMPLICIT && texture &&
           (sampler_needs_lod(&texture->desc) || sampler_is_anisotropic(&texture->desc));
}

int compaction_limit(const struct fragment_state *state)
{
    const struct fragment_key *key = &state->variant->key;
    const struct program *program = state->pixel->program;
    if (!key->program || key->float_colors || program->has_derivatives ||
        program->outputs & ~(1U << RESULT_COLOR | 1U << RESULT_DATA0))
        return 0;
    const struct exec_code *code = program->code;
    int64_t cost = COST_OF_RESULT, moves = 1 + __builtin_popcount(key->program_colors);
    for (int i = 0; i < code->layout.phase_count; i++)
        cost += code->phases[i].count;
    for (int i = 0; i < code->sample_count; i++) {
        const struct exec_sample *sample = &code->samples[i];
        if (needs_neighbours(sample, state->pixel->textures[sample->sampler]))
            return 0;
        moves += sample->lod == EXEC_LOD_AFFINE;
        cost += sample->lod == EXEC_LOD_AFFINE ? COST_OF_TEXELS : COST_OF_SAMPLE;
    }
    return (int)(256 * (cost - COST_OF_LISTING) / (cost + moves * COST_OF_MOVE));
}

bool compaction_pays(const struct fragment_batch *batch, uint32_t skipped, uint16_t live[BATCH_BLOCKS])
{
    /* The model is shown the samples of whole blocks. */
    if (!batch->state->compaction_limit || batch->sampler.trace || !shortcut_is_on(SHORTCUT_COMPACTION))
        return false;
    int covered = 0;
    FOR_EACH_BLOCK (block, batch) {
        live[block] = skipped >> block & 1 ? 0 : coverage_pixels(batch->coverage[block]);
        covered += __builtin_popcount(live[block]);
    }
    const int all = batch->count * BLOCK_PIXELS;
    if (256 * ALIGN_UP(covered, BLOCK_PIXELS) > batch->state->compaction_limit * all)
        return false;
    shortcut_count(SHORTCUT_COMPACTION, all - covered);
    return true;
}

/* Where a lane's colour is, in the order of `struct colors`. This takes numbers or vectors. */
#define PLACE_OF_COLOR(lane) (((lane) & ~(LANES - 2)) | ((lane)&2) * QUARTERS | ((lane) & (LANES - 4)) >> 1)

int compaction_plan(struct compaction *restrict compaction, const uint16_t *live, int count, int max_lanes)
{
    struct pixel_run *run = compaction->runs;
    int lanes = 0, block = 0;
    for (; block < count && lanes + __builtin_popcount(live[block]) <= max_lanes; block++) {
        FOR_EACH_VECTOR (h)
            run[h] = (struct pixel_run){block, lanes + h * LANES};
        run += DIVIDE_UP((unsigned)__builtin_popcount(live[block]), LANES);
        FOR_EACH_VECTOR (h)
            lanes += list_bits(compaction->pixels + lanes, live[block] >> h * LANES & ALL_LANES,
                               block * BLOCK_PIXELS + h * LANES);
    }
    /* The spare lanes repeat the last pixel, so they take no branch that no pixel does. */
    const uint16_t last = lanes ? compaction->pixels[lanes - 1] : 0;
    for (int i = 0; i < 2 * BLOCK_PIXELS; i++)
        compaction->pixels[lanes + i] = last;
    compaction->lanes = ALIGN_UP(lanes, BLOCK_PIXELS);
    for (; lanes < compaction->lanes; lanes += LANES)
        *run++ = (struct pixel_run){last / BLOCK_PIXELS, lanes};
    compaction->run_count = (int)(run - compaction->runs);
    for (int lane = 0; lane < compaction->lanes; lane += 2 * LANES) {
        const vs pixels = (vs)vi_load(compaction->pixels + lane);
        vi_store(compaction->colors + lane, (vi)PLACE_OF_COLOR(pixels));
    }
    return block;
}

void compaction_gather(const struct compaction *compaction, const float *from, float *to)
{
    for (int lane = 0; lane < compaction->lanes; lane++)
        to[lane] = from[compaction->pixels[lane]];
}

ALWAYS_INLINE void move_colors(const struct compaction *compaction, const char *from, char *to, bool gathers)
{
    enum { SIZE = sizeof(struct colors) / LANES };
    for (size_t first = 0, lanes = compaction->lanes; first < lanes; first += LANES) {
        UNROLLED
        for (size_t lane = 0; lane < LANES; lane++) {
            const size_t compact = first + PLACE_OF_COLOR(lane), spread = compaction->colors[first + lane];
            memcpy(to + SIZE * (gathers ? compact : spread), from + SIZE * (gathers ? spread : compact),
                   SIZE);
        }
    }
}

void compaction_gather_colors(const struct compaction *compaction, const struct colors *from,
                              struct colors *to)
{
    move_colors(compaction, (const char *)from, (char *)to, true);
}

void compaction_scatter_colors(const struct compaction *compaction, const struct colors *from,
                               struct colors *to)
{
    move_colors(compaction, (const char *)from, (char *)to, false);
}

void compaction_discard(const struct compaction *compaction, const int32_t *discarded,
                        coverage_bits *coverage)
{
    for (int first = 0; first < compaction->lanes; first += LANES)
        FOR_EACH_BIT (lane, vi_signs(vi_load(discarded + first))) {
            const unsigned pixel = compaction->pixels[first + lane];
            coverage[pixel / BLOCK_PIXELS] &= ~coverage_of_pixels(1U << pixel % BLOCK_PIXELS, MAX_SAMPLES);
        }
}
