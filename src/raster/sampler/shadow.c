/* Settles whole blocks' comparisons with a deferred shadow map, where nothing that was drawn in it can be in
 * front of them. Each lane is a block, and every test fails for NaN. */
#include "raster/image/comparison.h"
#include "raster/image/depth.h"
#include "raster/image/depth_source.h"
#include "raster/sampler/blocks.h"

#define MAX_BEND 0.9F
/* From the middle of the places that a position can have as its footprint's first texel, with room for fixed
 * point. */
#define PLACE_REACH 0.51F

/* What is the same for every block. */
struct map {
    const struct depth_bounds *bounds;
    struct comparison comparison;
    float size[2], drawn[2][2];
    float to_place, rows, stride;
    float scale, cleared; /* in depth units: 1, and where nothing was drawn */
    bool bordered;
};

/* What a block's pixels may have for each coordinate: texels for the first two. */
struct ranges {
    struct block_axis axes[3];
    vf errors[3], low[3], high[3];
    vf stretch; /* the most that the division enlarges a change */
};

bool sampler_settles_blocks(const struct pipe_texture_desc *texture)
{
    return texture->target == PIPE_TEXTURE_2D && sampler_is_plain_comparison(texture) &&
           texture->sampler.compare_func != PIPE_EQUAL && texture->sampler.compare_func != PIPE_NOTEQUAL &&
           image_depth_bounds(image_of(texture->images[0][0]));
}

ALWAYS_INLINE vi find_ranges(struct ranges *ranges, const struct map *map, const struct block_coords *coords)
{
    vf bend = block_most_change(coords, coords->bend_across, coords->bend_up), all = {0};
    ranges->stretch = (1 + 0x1p-10F) / (1 - bend);
    UNROLLED
    for (int k = 0; k < 3; k++) {
        const float scale = k < 2 ? map->size[k] : 1;
        const struct block_axis axis = ranges->axes[k] = (struct block_axis){
            coords->axes[k].middle * scale, coords->axes[k].across * scale, coords->axes[k].up * scale};
        ranges->errors[k] = coords->errors[k] * ranges->stretch * ranges->stretch * scale;
        vf reach = block_most_change(coords, axis.across, axis.up) * ranges->stretch + ranges->errors[k];
        ranges->low[k] = axis.middle - reach;
        ranges->high[k] = axis.middle + reach;
        all += ranges->low[k];
    }
    return (bend < MAX_BEND) & (vf_abs(all) < 0x1p60F);
}

ALWAYS_INLINE vi misses_drawing(const struct map *map, const struct ranges *ranges)
{
    vi misses = {0};
    UNROLLED
    for (int k = 0; k < 2; k++)
        misses |= (vf_max(ranges->high[k], vf_splat(0)) + PLACE_REACH < map->drawn[k][0]) |
                  (vf_min(ranges->low[k], vf_splat(map->size[k])) - PLACE_REACH > map->drawn[k][1]);
    return map->bordered ? vi_splat(0) : misses;
}

ALWAYS_INLINE vi is_in_front(const struct map *map, const struct block_coords *coords,
                             const struct ranges *ranges, vi wanted)
{
    const float sign = map->bounds->sign * map->scale;
    vf extent = vf_max(ranges->high[0] - ranges->low[0], ranges->high[1] - ranges->low[1]) + 4;
    wanted &= (extent < TILE_SIZE << (BOUND_LEVELS - 1)) & (ranges->low[2] > 0) & (ranges->high[2] < 1) &
              (vf_max(ranges->low[2] * sign, ranges->high[2] * sign) + 2 < map->cleared * map->bounds->sign);
    UNROLLED
    for (int k = 0; k < 2; k++)
        wanted &= (ranges->low[k] > 2) & (ranges->high[k] < map->size[k] - 2);
    if (!vi_signs(wanted))
        return wanted;

    vf cell_size = vf_max((vf)((vi)extent & 0x7f800000) * 2, vf_splat(TILE_SIZE)), per_texel = 1 / cell_size;
    vf cell[2] = {vf_floor((ranges->low[0] - 2) * per_texel), vf_floor((ranges->low[1] - 2) * per_texel)};
    vf row = map->rows - map->rows * TILE_SIZE * per_texel + cell[1];
    vi plane[4];
    vi_gather_records(plane, map->bounds->nearest, vi_round(row * map->stride + cell[0]) & wanted,
                      sizeof *map->bounds->nearest);

    /* How far each pixel is behind the plane. */
    struct block_axis behind = {ranges->axes[2].middle * sign - (vf)plane[2], ranges->axes[2].across * sign,
                                ranges->axes[2].up * sign};
    vf error = ranges->errors[2] * map->scale + 1;
    UNROLLED
    for (int k = 0; k < 2; k++) {
        vf slope = (vf)plane[k];
        behind.middle -= slope * (ranges->axes[k].middle - cell[k] * cell_size - map->to_place);
        behind.across -= slope * ranges->axes[k].across;
        behind.up -= slope * ranges->axes[k].up;
        error += vf_abs(slope) * (ranges->errors[k] + PLACE_REACH);
    }
    return wanted &
           (behind.middle + block_most_change(coords, behind.across, behind.up) * ranges->stretch + error <
            0);
}

uint32_t sampler_settle_blocks(const struct pipe_texture_desc *texture,
                               const struct block_coords coords[BLOCK_GROUPS], uint32_t blocks,
                               struct colors *colors)
{
    const struct image *image = image_of(texture->images[0][0]);
    const struct depth_bounds *bounds = image_depth_bounds(image);
    const struct pipe_rect drawn = bounds->drawn;
    const bool is_float = image_has_float_depth(image);
    const struct map map = {
        .bounds = bounds,
        .comparison = comparison_of(texture->sampler.compare_func),
        .size = {(float)image->base.desc.width, (float)image->base.desc.height},
        .drawn = {{(float)drawn.x0, (float)drawn.x1}, {(float)drawn.y0, (float)drawn.y1}},
        .to_place = texture->sampler.mag_filter == PIPE_FILTER_LINEAR ? 1 : 0.5F,
        .rows = (float)depth_bounds_rows(image),
        .stride = (float)image->tiles_across,
        .scale = depth_scale(is_float),
        .cleared = depth_from_words(vi_splat(bounds->cleared), is_float)[0],
        .bordered = sampler_has_border(texture),
    };
    uint32_t settled = 0, passed = 0;
    for (int first = 0; first < BATCH_BLOCKS && blocks >> first; first += LANES, coords++) {
        struct ranges ranges;
        vi known = find_ranges(&ranges, &map, coords), cleared = vi_splat(bounds->cleared);
        vi passes = compare(map.comparison, depth_reference(ranges.low[2], is_float), cleared);
        known &= ~(passes ^ compare(map.comparison, depth_reference(ranges.high[2], is_float), cleared));
        settled |=
            vi_signs((known & misses_drawing(&map, &ranges)) | is_in_front(&map, coords, &ranges, known))
            << first;
        passed |= vi_signs(passes) << first;
    }

    const struct depth_channels channels = depth_channels_of(texture);
    const vs results[2] = {channels.ones, (channels.taken & COLOR_ONE) | channels.ones};
    FOR_EACH_BIT (block, blocks & settled) {
        vs result = results[passed >> block & 1];
        FOR_EACH_VECTOR (h)
            colors[block * BLOCK_VECTORS + h] = (struct colors){result, result};
    }
    return blocks & ~settled;
}
