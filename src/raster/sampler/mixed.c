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

/* Every level that is wanted, on every face that is. Returns false if one has no pairs yet. */
static bool find_all_pairs(struct layer *layer, const struct sample_request *request, const vi *keys,
                           const vi *next_weights)
{
    vi levels = {0}, faces = {0};
    for (int i = 0; i < request->blocks * BLOCK_VECTORS; i++) {
        vi level = bit_of_sixteen(keys[i] >> KEY_LEVEL_SHIFT);
        levels |= level | ((level + level) & (next_weights[i] > 0));
        faces |= bit_of_sixteen(keys[i] >> KEY_FACE_SHIFT);
    }
    bool complete = true;
    unsigned all_levels = vi_or_lanes(levels);
    FOR_EACH_BIT (face, vi_or_lanes(faces))
        FOR_EACH_BIT (level, all_levels) {
            struct image *image = image_of(request->texture->images[face][level]);
            const uint64_t *pairs = image_ready_pairs(image, false) ?: image_request_pairs(image, false, 1);
            layer->pairs[face << KEY_FACE_SHIFT | level << KEY_LEVEL_SHIFT | PIPE_FILTER_LINEAR] = pairs;
            complete &= pairs != NULL;
        }
    return complete;
}

ALWAYS_INLINE void find_addresses(struct layer *restrict layer, const struct sample_request *request,
                                  const uint8_t *vectors, int count, enum pipe_wrap wrap)
{
    const struct pipe_image_desc *base = &request->texture->images[0][0]->desc;
    const vf base_width = vf_splat((float)base->width), base_height = vf_splat((float)base->height);
    const vf *s = request->coords[0], *t = request->coords[1];
    for (int k = 0; k < count; k++) {
        vi level = layer->keys[k] >> KEY_LEVEL_SHIFT & 15;
        vf width = level_size(base_width, level), height = level_size(base_height, level);
        vi row = vi_round(width) + 2;
        vu last = (vu)vi_multiply_halves(row, vi_round(height) + 1) - 2;
        width *= TEXEL;
        height *= HALF_TEXEL;
        vu x = find_fixed(wrap_coordinate(s[vectors[k]], wrap, width), wrap, width, PIPE_FILTER_LINEAR,
                          TEXEL),
           y = find_fixed(wrap_coordinate(t[vectors[k]], wrap, height), wrap, height, PIPE_FILTER_LINEAR,
                          HALF_TEXEL);
        layer->addresses[k] = (vi)vu_min(address_of_fixed(x, y, row << 16 | 1, PIPE_FILTER_LINEAR), last);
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
                             const vi *next_weights, const uint8_t *vectors, int count, bool next)
{
    for (int k = 0; k < count; k++)
        layer->keys[k] =
            keys[vectors[k]] + (next ? (next_weights[vectors[k]] > 0) & 1 << KEY_LEVEL_SHIFT : vi_splat(0));
    if (sampler->wrap[0] == PIPE_WRAP_REPEAT)
        find_addresses(layer, &sampler->request, vectors, count, PIPE_WRAP_REPEAT);
    else
        find_addresses(layer, &sampler->request, vectors, count, PIPE_WRAP_EDGE);
    struct colors *sums = sampler->request.colors;
    for (int k = 0; k < count; k++) {
        vi weights = next_weights[vectors[k]];
        add_to_sum(&sums[vectors[k]], fetch(layer, k), colors_spread(next ? weights : FULL_WEIGHT - weights),
                   next ? JOB_LANES : JOB_FIRST);
    }
}

bool sampler_run_mixed(const struct sampler *sampler, const vi *keys, const vi *next_weights)
{
    struct layer layer;
    if (!is_plain(sampler) || !find_all_pairs(&layer, &sampler->request, keys, next_weights))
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
    add_layer(sampler, &layer, keys, next_weights, live, live_count, false);
    add_layer(sampler, &layer, keys, next_weights, two_levels, two_count, true);
    return true;
}
