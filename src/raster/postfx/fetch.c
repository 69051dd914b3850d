/* Fetches texels. A tap blends columns first and keeps the last two such rows, which serve all the rows that
 * a magnified image puts between them. Its result has 8 bits, like the source. */
#include "raster/fragment/batch.h"
#include "raster/postfx/plan.h"
#include "raster/scratch.h"

enum { NO_ROW = -1 };

ALWAYS_INLINE vi load_texels(const uint32_t *row, const int32_t *texels, int stride)
{
    const uint32_t *first = row + texels[0];
    if (stride == 1)
        return vi_load(first);
    if (stride == 2)
        return vi_shuffle(vi_load_strided(first, 32), vi_load_strided(first + 4, 32), 0, 2, 0, 2);
    return vi_gather(row, vi_load(texels));
}

void tap_begin(const struct tap *tap, struct tap_cache *cache, int x, int vectors)
{
    const int32_t *texels = tap->tables[SPLIT_COLUMNS].texels[0] + x;
    cache->words_row = cache->blended_rows[0] = cache->blended_rows[1] = NO_ROW;
    cache->in_place = true;
    for (int i = 0; i < vectors; i++)
        cache->in_place &= tap->strides[0][x / LANES + i] == 1 && texels[i * LANES] == texels[0] + i * LANES;
}

static void pick_columns(const struct tap *tap, const uint32_t *row, int x, int vectors, uint32_t *words)
{
    const int32_t *texels = tap->tables[SPLIT_COLUMNS].texels[0] + x;
    const uint8_t *strides = tap->strides[0] + x / LANES;
    for (int i = 0; i < vectors; i++)
        vi_store(words + i * LANES, load_texels(row, texels + i * LANES, strides[i]));
}

static void blend_columns(const struct tap *tap, const uint32_t *row, int x, int vectors,
                          struct blended_row *blended)
{
    const struct tap_table *table = &tap->tables[SPLIT_COLUMNS];
    const int32_t *lefts = table->texels[0] + x, *rights = table->texels[1] + x,
                  *weights = table->weights + x;
    const uint8_t *left_strides = tap->strides[0] + x / LANES, *right_strides = tap->strides[1] + x / LANES;
    for (int i = 0; i < vectors; i++) {
        vi weight = vi_load(weights + i * LANES);
        vus share = (vus)(weight | weight << 16), rest = TEXEL - share;
        vus left = (vus)load_texels(row, lefts + i * LANES, left_strides[i]),
            right = (vus)load_texels(row, rights + i * LANES, right_strides[i]);
        blended->even[i] = (left & 255) * rest + (right & 255) * share;
        blended->odd[i] = (left >> 8) * rest + (right >> 8) * share;
    }
}

static const struct blended_row *find_blended_row(const struct tap *tap, struct tap_cache *cache, int x,
                                                  int vectors, int row, int row_to_keep)
{
    int *rows = cache->blended_rows;
    int slot = rows[0] != row && (rows[1] == row || rows[0] == row_to_keep);
    if (rows[slot] != row)
        blend_columns(tap, image_row(tap->image, 0, row), x, vectors, &cache->blended[slot]);
    rows[slot] = row;
    return &cache->blended[slot];
}

ALWAYS_INLINE vus blend_rows(vus first, vus second, vs share)
{
    return (vus)vs_multiply_high((vs)first, -share) + (vus)vs_multiply_high((vs)second, share) + 128;
}

const uint32_t *tap_fetch(const struct tap *tap, struct tap_cache *cache, int x, int vectors, int y)
{
    const struct tap_table *rows = &tap->tables[SPLIT_ROWS];
    int first = rows->texels[0][y], weight = rows->weights[y], second = weight ? rows->texels[1][y] : first;
    if (!weight && !tap->blends_columns) {
        const uint32_t *row = image_row(tap->image, 0, first);
        if (cache->in_place)
            return row + tap->tables[SPLIT_COLUMNS].texels[0][x];
        if (cache->words_row != first)
            pick_columns(tap, row, x, vectors, cache->words);
        cache->words_row = first;
        return cache->words;
    }

    const struct blended_row *one = find_blended_row(tap, cache, x, vectors, first, second),
                             *other = find_blended_row(tap, cache, x, vectors, second, first);
    /* A whole weight does not fit in 16 bits, but half each of one row is the same. */
    vs share = vs_splat((int16_t)((weight ? weight : HALF_TEXEL) << 8));
    for (int i = 0; i < vectors; i++)
        vi_store(cache->words + i * LANES, (vi)(blend_rows(one->even[i], other->even[i], share) >> 8 |
                                                (blend_rows(one->odd[i], other->odd[i], share) & 0xff00)));
    cache->words_row = NO_ROW;
    return cache->words;
}

ALWAYS_INLINE void find_nearest(const struct pipe_image *image, enum pipe_wrap wrap, bool in_texels,
                                bool flips, const float *const coords[3], int lanes,
                                uint32_t *restrict indices)
{
    struct pipe_image shape = {.desc = image->desc}; /* a local copy, which no store can change */
    const struct pipe_filter_source source = {&shape, PIPE_FILTER_NEAREST, wrap, NULL};
    const float *s = coords[0], *t = coords[1], *r = coords[2];
    for (int at = 0; at < lanes; at += LANES) {
        vi row = filter_find_texels(&source, in_texels, 1, flips, t ? vf_load(t + at) : vf_splat(0)).first;
        if (r)
            row += filter_find_texels(&source, false, 2, false, vf_load(r + at)).first * shape.desc.height;
        vi_store(indices + at, row * shape.desc.width +
                                   filter_find_texels(&source, in_texels, 0, false, vf_load(s + at)).first);
    }
}

static void sample_nearest(const struct pipe_filter_source *source, bool in_texels, bool flips,
                           const struct exec_request *sample, int lanes, uint32_t *restrict words)
{
    if (source->wrap != PIPE_WRAP_EDGE)
        find_nearest(source->image, source->wrap, in_texels, flips, sample->coords, lanes, words);
    else if (in_texels)
        find_nearest(source->image, PIPE_WRAP_EDGE, true, flips, sample->coords, lanes, words);
    else
        find_nearest(source->image, PIPE_WRAP_EDGE, false, flips, sample->coords, lanes, words);
    const uint32_t *rows = image_of(source->image)->rows;
    for (int at = 0; at < lanes; at += LANES)
        vi_store(words + at, vi_gather(rows, vi_load(words + at)));
    for (int channel = 0; channel < 4; channel++) {
        float *result = sample->results[channel];
        for (int at = 0; result && at < lanes; at += LANES)
            vf_store(result + at, vf_from_byte(vi_load(words + at), 8 * channel));
    }
}

static void sample_linear(struct scratch *scratch, const struct pipe_filter_source *source,
                          enum program_target target, bool flips, const struct exec_request *sample,
                          int lanes)
{
    struct filter_work *work = scratch->filter;
    struct pipe_texture_desc texture; /* too large to clear for each batch */
    texture.target = target == PROGRAM_TARGET_RECT ? PIPE_TEXTURE_RECT
                     : target == PROGRAM_TARGET_3D ? PIPE_TEXTURE_3D
                                                   : PIPE_TEXTURE_2D;
    texture.levels = 1;
    texture.border = 0;
    texture.srgb = texture.swizzled = false;
    texture.sampler = (struct pipe_sampler){.wrap = {source->wrap, source->wrap, source->wrap},
                                            .min_filter = PIPE_FILTER_LINEAR,
                                            .mag_filter = PIPE_FILTER_LINEAR,
                                            .mip_filter = PIPE_FILTER_NONE};
    texture.images[0][0] = source->image;

    const float *t = sample->coords[1];
    float top = target == PROGRAM_TARGET_RECT ? (float)source->image->desc.height : 1;
    for (int at = 0; at < lanes; at += LANES) {
        vf given = t ? vf_load(t + at) : vf_splat(0);
        vf_store(work->coordinates + at, flips ? top - given : given);
    }
    sampler_sample(
        &scratch->batch->sampler,
        &(struct sample_request){.texture = &texture,
                                 .blocks = lanes / BLOCK_PIXELS,
                                 .lod_mode = LOD_BY_QUAD,
                                 .coords = {(const vf *)sample->coords[0], (const vf *)work->coordinates,
                                            (const vf *)sample->coords[2]},
                                 .colors = work->colors});
    colors_to_floats(work->colors, lanes / LANES, sample->results);
}

/* Most reads of a surface are of neighbouring texels, which need no gather. */
ALWAYS_INLINE void load_halves(vf channels[4], const uint32_t *rows, vi texels)
{
    const uint32_t *first = rows + 2 * (size_t)texels[0];
    bool in_order = !vi_signs(texels != vi_lane_numbers() + texels[0]);
    vi low = in_order ? vi_load_strided(first, 32) : vi_splat(0),
       high = in_order ? vi_load_strided(first + 4, 32) : vi_splat(0);
    vf_unpack_halves(in_order ? vi_shuffle(low, high, 0, 2, 0, 2) : vi_gather(rows, texels * 2), channels);
    vf_unpack_halves(in_order ? vi_shuffle(low, high, 1, 3, 1, 3) : vi_gather(rows + 1, texels * 2),
                     channels + 2);
}

/* A weight of 0 leaves a lane as it is, even beside an infinity. */
ALWAYS_INLINE void blend_halves(vf channels[4], const vf others[4], vi weights)
{
    vf share = vf_from_int(weights) * (1.0F / TEXEL);
    UNROLLED
    for (int c = 0; c < 4; c++)
        channels[c] = vf_select(weights == 0, channels[c], channels[c] * (1 - share) + others[c] * share);
}

ALWAYS_INLINE void filter_half_row(vf channels[4], const uint32_t *rows, vi start, struct texels across)
{
    vf others[4];
    load_halves(channels, rows, start + across.first);
    if (!vi_signs(across.fraction != 0))
        return;
    load_halves(others, rows, start + across.second);
    blend_halves(channels, others, across.fraction);
}

ALWAYS_INLINE void sample_halves(const struct pipe_filter_source *given, enum pipe_wrap wrap, bool in_texels,
                                 bool flips, const struct exec_request *sample, int lanes)
{
    struct pipe_image shape = {.desc = given->image->desc}; /* a local copy, which no store can change */
    const struct pipe_filter_source source = {&shape, given->filter, wrap, NULL};
    const uint32_t *rows = image_of(given->image)->rows;
    const float *s = sample->coords[0], *t = sample->coords[1];
    for (int at = 0; at < lanes; at += LANES) {
        struct texels across = filter_find_texels(&source, in_texels, 0, false, vf_load(s + at)),
                      down =
                          filter_find_texels(&source, in_texels, 1, flips, t ? vf_load(t + at) : vf_splat(0));
        vf channels[4], others[4];
        filter_half_row(channels, rows, down.first * shape.desc.width, across);
        if (vi_signs(down.fraction != 0)) {
            filter_half_row(others, rows, down.second * shape.desc.width, across);
            blend_halves(channels, others, down.fraction);
        }
        UNROLLED
        for (int c = 0; c < 4; c++)
            if (sample->results[c])
                vf_store(sample->results[c] + at, channels[c]);
    }
}

void filter_sample(struct scratch *scratch, const struct pipe_filter_step *step,
                   const struct exec_request *sample, int lanes)
{
    const struct pipe_filter_source *source = &step->sources[sample->sample->sampler];
    enum program_target target = split_target(step->program, sample->sample->sampler);
    bool in_texels = target == PROGRAM_TARGET_RECT, flips = !step->from_bottom,
         has_halves = source->image->desc.format == PIPE_FORMAT_RGBA16F;
    if (source->table)
        filter_look_up(source, in_texels, sample, lanes);
    else if (has_halves && source->wrap == PIPE_WRAP_EDGE)
        sample_halves(source, PIPE_WRAP_EDGE, in_texels, flips, sample, lanes);
    else if (has_halves)
        sample_halves(source, source->wrap, in_texels, flips, sample, lanes);
    else if (source->filter == PIPE_FILTER_LINEAR)
        sample_linear(scratch, source, target, flips, sample, lanes);
    else
        sample_nearest(source, in_texels, flips, sample, lanes, scratch->filter->words);
}
