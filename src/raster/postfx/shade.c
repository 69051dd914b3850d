/* Computes a step's pixels, a row of a span at a time. */
#include "raster/postfx/plan.h"
#include "raster/scratch.h"

struct shading {
    struct scratch *scratch;
    const struct pipe_filter_step *step;
};

static void sample(void *user, const struct exec_request *request)
{
    const struct shading *shading = user;
    filter_sample(shading->scratch, shading->step, request, shading->scratch->program->lanes);
}

/* Packing saturates, so only what is too large to convert needs clamping. NaN becomes 0. */
ALWAYS_INLINE vi to_integers(const float *values)
{
    return vi_round(vf_min(vf_splat(1), vf_load(values)) * 255);
}

ALWAYS_INLINE void pack(uint32_t *to, const float *const channels[4], int lanes, bool opaque, bool grey)
{
    const float *first = channels[0], *second = channels[1], *third = channels[2], *fourth = channels[3];
    for (int at = 0; at < lanes; at += LANES) {
        vi a = to_integers(first + at), b = grey ? a : to_integers(second + at),
           c = grey ? a : to_integers(third + at), d = opaque ? vi_splat(255) : to_integers(fourth + at);
        vi planes = vi_pack_shorts_to_bytes(vi_pack_to_shorts(a, b), vi_pack_to_shorts(c, d));
        if (LANES == 4) { /* SSE2 cannot shuffle bytes */
            planes = vi_zip_low_bytes(planes, vi_zip_high_pairs(planes, planes));
            vi_store(to + at, vi_zip_low_bytes(planes, vi_zip_high_pairs(planes, planes)));
        } else {
            vi_store(to + at,
                     vi_shuffle_bytes(planes, (quarter){0x0c080400, 0x0d090501, 0x0e0a0602, 0x0f0b0703}));
        }
    }
}

static void pack_outputs(uint32_t *to, const struct filter_work *work, const struct split *split, int lanes,
                         bool opaque, bool swapped)
{
    const uint8_t *ports = split->outputs;
    const float *channels[4] = {work->outputs[ports[swapped ? 2 : 0]], work->outputs[ports[1]],
                                work->outputs[ports[swapped ? 0 : 2]], work->outputs[ports[3]]};
    if (!opaque)
        pack(to, channels, lanes, false, false);
    else if (ports[1] == 0 && ports[2] == 0)
        pack(to, channels, lanes, true, true);
    else
        pack(to, channels, lanes, true, false);
}

/* NaN becomes 0 and infinities the largest half, since either would stay for ever in a surface that reads
 * itself. */
static void pack_halves(uint32_t *to, const struct filter_work *work, const struct split *split, int width)
{
    static const float largest = 65504;
    for (int at = 0; at < width; at += LANES) {
        vf channels[4];
        UNROLLED
        for (int c = 0; c < 4; c++) {
            vf value = vf_load(work->outputs[split->outputs[c]] + at);
            channels[c] = (vf)((vi)vf_clamp(value, -largest, largest) & (vf_abs(value) >= 0));
        }
        vi first = vi_pack_halves(channels[0], channels[1]),
           second = vi_pack_halves(channels[2], channels[3]);
        uint32_t last[2 * LANES], *words = at + LANES <= width ? to + 2 * at : last;
        vi_store_strided(words, 32, vi_zip_low(first, second));
        vi_store_strided(words + 4, 32, vi_zip_high(first, second));
        if (words == last)
            memcpy(to + 2 * at, last, (width - at) * sizeof(uint32_t[2]));
    }
}

static void copy_words(uint32_t *to, const uint32_t *from, int lanes, bool opaque, bool swapped)
{
    int32_t alpha = opaque ? (int32_t)OPAQUE_ALPHA : 0;
    for (int at = 0; at < lanes; at += LANES) {
        vi words = vi_load(from + at) | alpha;
        vi_store(to + at, swapped ? pixels_swap_red_and_blue(words) : words);
    }
}

static void untile(const struct image *source, struct pipe_rect rect, struct pipe_memory to)
{
    for (int x = rect.x0; x < rect.x1; x += TILE_SIZE)
        image_read(source, 0, (struct pipe_rect){x, rect.y0, MIN(x + TILE_SIZE, rect.x1), rect.y1},
                   ALL_SAMPLES, memory_at(to, x - rect.x0, 0));
}

static void copy_image(const struct step_plan *plan, struct pipe_rect rect, struct pipe_memory to)
{
    const struct image *source = image_of(plan->step->sources[0].image);
    untile(source, rect, to);
    if (plan->step->destination->desc.format != PIPE_FORMAT_RGBX8 ||
        source->base.desc.format == PIPE_FORMAT_RGBX8)
        return;
    for (int y = rect.y0; y < rect.y1; y++, to = memory_at(to, 0, 1))
        for (int x = 0; x < rect.x1 - rect.x0; x++)
            ((uint32_t *)to.pixels)[x] |= OPAQUE_ALPHA;
}

static void begin_batch(struct shading *shading, const struct step_plan *plan, int x)
{
    struct exec_batch *batch = shading->scratch->program;
    struct filter_work *work = shading->scratch->filter;
    batch->sample = sample;
    batch->user = shading;
    batch->constants = work->constants;
    memcpy(work->constants, plan->step->constants,
           plan->step->program->whole->constant_count * sizeof(float[4]));
    for (int c = 0; c < 4; c++)
        batch->outputs[0][c] = work->outputs[c];
    for (int value = 0; value < plan->split->value_counts[SPLIT_COLUMNS]; value++)
        batch->inputs[(SPLIT_MAX_TAPS + value) / 4][value % 4] = plan->values[SPLIT_COLUMNS][value] + x;
    for (int tap = 0; tap < plan->split->tap_count; tap++)
        tap_begin(&plan->taps[tap], &work->caches[tap], x, batch->lanes / LANES);
}

void filter_shade(struct scratch *scratch, const struct step_plan *plan, struct pipe_rect rect,
                  struct pipe_memory to)
{
    const struct split *split = plan->split;
    if (!split) {
        copy_image(plan, rect, to);
        return;
    }
    struct filter_work *work = scratch->filter;
    int width = rect.x1 - rect.x0, lanes = ALIGN_UP(width, LANE_MULTIPLE);
    bool opaque = plan->step->destination->desc.format == PIPE_FORMAT_RGBX8,
         has_halves = plan->step->destination->desc.format == PIPE_FORMAT_RGBA16F,
         swapped = to.layout == PIPE_LAYOUT_BGRA;
    float *row_values = work->constants + 4 * plan->step->program->whole->constant_count;
    struct shading shading = {scratch, plan->step};
    struct exec_batch *batch = scratch->program;
    batch->lanes = lanes;
    begin_batch(&shading, plan, rect.x0);
    if (plan->untiled)
        untile(plan->untiled, rect, filter_band(work, UNTILED_BAND));

    for (int y = rect.y0; y < rect.y1; y++, to = memory_at(to, 0, 1)) {
        for (int i = 0; i < split->tap_count; i++) {
            const struct tap *tap = &plan->taps[i];
            const uint32_t *words = tap->band >= 0
                                        ? work->bands[tap->band][y - rect.y0]
                                        : tap_fetch(tap, &work->caches[i], rect.x0, lanes / LANES, y);
            batch->inputs[i / 4][i % 4] = words;
        }
        /* The next row is far from this one, where the processor's own prefetching does not look. */
        for (int x = 0; y + 1 < rect.y1 && x < width; x += 16)
            __builtin_prefetch(memory_at(to, x, 1).pixels, 1);
        uint32_t *words = lanes == width ? to.pixels : work->words;
        if (split->copies_tap && !has_halves) {
            copy_words(words, batch->inputs[0][0], lanes, opaque, swapped);
        } else {
            for (int value = 0; value < split->value_counts[SPLIT_ROWS]; value++)
                row_values[value] = plan->values[SPLIT_ROWS][value][y];
            KERNEL(exec_run)(split->pixels, batch);
            if (has_halves)
                pack_halves(to.pixels, work, split, width);
            else
                pack_outputs(words, work, split, lanes, opaque, swapped);
        }
        if (lanes != width && !has_halves)
            memcpy(to.pixels, words, width * sizeof *words);
    }
}
