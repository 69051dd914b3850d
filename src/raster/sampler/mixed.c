/* Filters a batch with an image for each lane. That takes one loop for each of two levels, however many
 * images a block wants, and gives the bits that jobs would. */
#include "raster/sampler/pairs.h"

struct layer {
    const uint64_t *pairs[KEY_COUNT];
    vi keys[BATCH_VECTORS], addresses[BATCH_VECTORS], weights[BATCH_VECTORS];
};

static bool is_plain(const struct sampler *sampler)
{
    const struct pipe_texture_desc *texture = sampler->request.texture;
    return texture->target != PIPE_TEXTURE_3D && !texture->border && sampler_fits_colors(texture) &&
           !texture->srgb && texture->sampler.min_filter == PIPE_FILTER_LINEAR &&
           texture->sampler.mag_filter == PIPE_FILTER_LINEAR && sampler->wrap[0] == sampler->wrap[1] &&
           (sampler->wrap[0] == PIPE_WRAP_REPEAT || sampler->wrap[0] == PIPE_WRAP_EDGE);
}

/* A bit for each level and each face that is wanted. */
struct wanted {
    unsigned levels, faces;
    bool one_key; /* as in a pass over a whole frame */
};

static struct wanted find_wanted(const vi *keys, const vi *next_weights, int vectors)
{
    const int key = keys[0][0];
    vi others = {0}, weights = {0}, levels = {0}, faces = {0};
    for (int i = 0; i < vectors; i++) {
        others |= keys[i] ^ key;
        weights |= next_weights[i];
    }
    if (!vi_signs(others > 0))
        return (struct wanted){(vi_signs(weights > 0) ? 3U : 1U) << (key >> KEY_LEVEL_SHIFT & 15),
                               1U << (key >> KEY_FACE_SHIFT), true};
    for (int i = 0; i < vectors; i++) {
        vi level = bit_of_sixteen(keys[i] >> KEY_LEVEL_SHIFT);
        levels |= level | ((level + level) & (next_weights[i] > 0));
        faces |= bit_of_sixteen(keys[i] >> KEY_FACE_SHIFT);
    }
    return (struct wanted){vi_or_lanes(levels), vi_or_lanes(faces), false};
}

/* Every level that is wanted, on every face that is. Returns false if one has no pairs yet. */
static bool find_all_pairs(struct layer *layer, const struct pipe_texture_desc *texture, struct wanted wanted,
                           int blocks)
{
    bool complete = true;
    FOR_EACH_BIT (face, wanted.faces)
        FOR_EACH_BIT (level, wanted.levels) {
            struct image *image = image_of(texture->images[face][level]);
            const uint64_t *pairs = image_ready_pairs(image, false)
                                        ?: image_request_pairs(image, false, wanted.one_key ? blocks : 1);
            layer->pairs[face << KEY_FACE_SHIFT | level << KEY_LEVEL_SHIFT | PIPE_FILTER_LINEAR] = pairs;
            complete &= pairs != NULL;
        }
    return complete;
}

struct level_sizes {
    vf width, height; /* in the units of find_fixed */
    vi strides;
    vu last;
};

ALWAYS_INLINE struct level_sizes find_sizes(const vf base[2], vi keys)
{
    const vi level = keys >> KEY_LEVEL_SHIFT & 15;
    const vf width = level_size(base[0], level), height = level_size(base[1], level);
    const vi row = vi_round(width) + 2;
    return (struct level_sizes){width * TEXEL, height * HALF_TEXEL, row << 16 | 1,
                                (vu)vi_multiply_halves(row, vi_round(height) + 1) - 2};
}

ALWAYS_INLINE void find_addresses(struct layer *restrict layer, const struct sample_request *request,
                                  const uint8_t *vectors, int count, enum pipe_wrap wrap, bool one_key)
{
    const struct pipe_image_desc *desc = &request->texture->images[0][0]->desc;
    const vf base[2] = {vf_splat((float)desc->width), vf_splat((float)desc->height)};
    const vf *s = request->coords[0], *t = request->coords[1];
    struct level_sizes sizes = find_sizes(base, layer->keys[0]);
    for (int k = 0; k < count; k++) {
        if (!one_key)
            sizes = find_sizes(base, layer->keys[k]);
        vu x = find_fixed(wrap_coordinate(s[vectors[k]], wrap, sizes.width), wrap, sizes.width,
                          PIPE_FILTER_LINEAR, TEXEL),
           y = find_fixed(wrap_coordinate(t[vectors[k]], wrap, sizes.height), wrap, sizes.height,
                          PIPE_FILTER_LINEAR, HALF_TEXEL);
        layer->addresses[k] =
            (vi)vu_min(address_of_fixed(x, y, sizes.strides, PIPE_FILTER_LINEAR), sizes.last);
        layer->weights[k] = weights_of_fixed(x, y);
    }
}

ALWAYS_INLINE struct colors fetch(const struct layer *layer, int number)
{
    const uint32_t *keys = (const uint32_t *)&layer->keys[number],
                   *addresses = (const uint32_t *)&layer->addresses[number];
    vi footprints[4];
    const void *at[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        at[lane] = layer->pairs[keys[lane]] + addresses[lane];
    vi_load_for_lanes(footprints, at);
    return filter_footprints(footprints, layer->weights[number]);
}

ALWAYS_INLINE void add_layer(const struct sampler *sampler, struct layer *layer, const vi *keys,
                             const vi *next_weights, const uint8_t *vectors, int count, bool next,
                             bool one_key)
{
    if (!count)
        return;
    if (one_key)
        layer->keys[0] = keys[0] + (next << KEY_LEVEL_SHIFT);
    for (int k = 0; !one_key && k < count; k++)
        layer->keys[k] =
            keys[vectors[k]] + (next ? (next_weights[vectors[k]] > 0) & 1 << KEY_LEVEL_SHIFT : vi_splat(0));
    if (sampler->wrap[0] == PIPE_WRAP_REPEAT)
        find_addresses(layer, &sampler->request, vectors, count, PIPE_WRAP_REPEAT, one_key);
    else
        find_addresses(layer, &sampler->request, vectors, count, PIPE_WRAP_EDGE, one_key);
    struct colors *sums = sampler->request.colors;
    const uint64_t *pairs = layer->pairs[layer->keys[0][0]];
    for (int k = 0; k < count; k++) {
        vi weights = next_weights[vectors[k]];
        add_to_sum(&sums[vectors[k]],
                   one_key ? fetch_linear(pairs, (const uint32_t *)&layer->addresses[k], layer->weights[k])
                           : fetch(layer, k),
                   colors_spread(next ? weights : FULL_WEIGHT - weights), next ? JOB_LANES : JOB_FIRST);
    }
}

bool sampler_run_mixed(const struct sampler *sampler, const vi *keys, const vi *next_weights)
{
    if (!is_plain(sampler))
        return false;
    struct layer layer;
    const struct wanted wanted = find_wanted(keys, next_weights, sampler->request.blocks * BLOCK_VECTORS);
    if (!find_all_pairs(&layer, sampler->request.texture, wanted, sampler->request.blocks))
        return false;
    uint8_t live[BATCH_VECTORS], two_levels[BATCH_VECTORS];
    int live_count = 0, two_count = 0;
    for (int block = 0; block < sampler->request.blocks; block++) {
        unsigned lanes = sampler_live_lanes(&sampler->request, block);
        FOR_EACH_VECTOR (h) {
            int i = live[live_count] = two_levels[two_count] = block * BLOCK_VECTORS + h;
            live_count += (lanes >> h * LANES & ALL_LANES) != 0;
            two_count += (lanes >> h * LANES & vi_signs(next_weights[i] > 0)) != 0;
        }
    }
    if (wanted.one_key) {
        add_layer(sampler, &layer, keys, next_weights, live, live_count, false, true);
        add_layer(sampler, &layer, keys, next_weights, two_levels, two_count, true, true);
    } else {
        add_layer(sampler, &layer, keys, next_weights, live, live_count, false, false);
        add_layer(sampler, &layer, keys, next_weights, two_levels, two_count, true, false);
    }
    return true;
}
