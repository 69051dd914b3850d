/* Decides whole blocks' comparisons with a shadow map that has not been drawn. If a block is in front of all
 * that would be, or beside it, it compares as with the cleared map. Each lane is a block, and every test
 * fails for NaN.
 *
 * By blocks.h, each coordinate is middle + d / (1 + p). If |p| <= P in the block, it is within max |d| / (1 -
 * P) of the middle. `stretch` is that factor, with 2^-10 more for the roundings here. The caller bounds the
 * rounding of a pixel's own coordinate as if the divisor stayed as in the middle. The divisor enters that
 * bound twice, in the quotient and in its own error, so the bound grows by stretch^2.
 *
 * The distance behind a bounding plane is linear in the three coordinates, and they share one divisor. So it
 * has the same form, and the same bound. To that are added the reference's error, one unit for making it a
 * word, and for s and t the plane's slope times the error in the texel. Filtering at u starts at the texel
 * floor(u - 1/2), which is u - 1 give or take a half; nearest sampling at floor(u), which is u - 1/2 give or
 * take a half. The plane already allows for the other three texels. */
#include "raster/image/comparison.h"
#include "raster/image/depth.h"
#include "raster/image/depth_source.h"
#include "raster/sampler/blocks.h"

#define MAX_PERSPECTIVE 0.9F
/* That half, and the rounding of u to 256ths. */
#define TEXEL_REACH 0.51F

/* What is the same for every block. */
struct map {
    const struct depth_bounds *bounds;
    struct comparison comparison;
    float size[2], drawn[2][2];
    float to_first_texel, rows, stride;
    float scale, cleared; /* in depth units: 1, and where nothing was drawn */
    bool bordered;
};

/* What a block's pixels may have for each coordinate: texels for the first two. */
struct ranges {
    struct block_axis axes[3];
    vf errors[3], low[3], high[3];
    vf stretch; /* the most that the division enlarges a change */
};

bool sampler_classifies_blocks(const struct pipe_texture_desc *texture)
{
    return texture->target == PIPE_TEXTURE_2D && texture->sampler.compare &&
           sampler_is_plain_depth(texture) && texture->sampler.compare_func != PIPE_EQUAL &&
           texture->sampler.compare_func != PIPE_NOTEQUAL &&
           image_depth_bounds(image_of(texture->images[0][0]));
}

ALWAYS_INLINE vi find_ranges(struct ranges *ranges, const struct map *map, const struct block_coords *coords)
{
    vf perspective = block_most_change(coords, coords->perspective_x, coords->perspective_y), all = {0};
    ranges->stretch = (1 + 0x1p-10F) / (1 - perspective);
    UNROLLED
    for (int k = 0; k < 3; k++) {
        const float scale = k < 2 ? map->size[k] : 1;
        const struct block_axis axis = ranges->axes[k] = (struct block_axis){
            coords->axes[k].middle * scale, coords->axes[k].ddx * scale, coords->axes[k].ddy * scale};
        ranges->errors[k] = coords->errors[k] * ranges->stretch * ranges->stretch * scale;
        vf reach = block_most_change(coords, axis.ddx, axis.ddy) * ranges->stretch + ranges->errors[k];
        ranges->low[k] = axis.middle - reach;
        ranges->high[k] = axis.middle + reach;
        all += ranges->low[k];
    }
    return (perspective < MAX_PERSPECTIVE) & (vf_abs(all) < 0x1p60F);
}

ALWAYS_INLINE vi misses_drawing(const struct map *map, const struct ranges *ranges)
{
    vi misses = {0};
    UNROLLED
    for (int k = 0; k < 2; k++)
        misses |= (vf_max(ranges->high[k], vf_splat(0)) + TEXEL_REACH < map->drawn[k][0]) |
                  (vf_min(ranges->low[k], vf_splat(map->size[k])) - TEXEL_REACH > map->drawn[k][1]);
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

    /* The smallest cell that is larger than the block: the block then lies in that cell and the next. */
    vf cell_size = vf_max((vf)((vi)extent & 0x7f800000) * 2, vf_splat(TILE_SIZE)), per_texel = 1 / cell_size;
    vf cell[2] = {vf_floor((ranges->low[0] - 2) * per_texel), vf_floor((ranges->low[1] - 2) * per_texel)};
    vf row = map->rows - map->rows * TILE_SIZE * per_texel + cell[1];
    vi plane[4];
    vi_gather_records(plane, map->bounds->nearest, vi_round(row * map->stride + cell[0]) & wanted,
                      sizeof *map->bounds->nearest);

    /* How far each pixel is behind the plane. */
    struct block_axis behind = {ranges->axes[2].middle * sign - (vf)plane[2], ranges->axes[2].ddx * sign,
                                ranges->axes[2].ddy * sign};
    vf error = ranges->errors[2] * map->scale + 1;
    UNROLLED
    for (int k = 0; k < 2; k++) {
        vf slope = (vf)plane[k];
        behind.middle -= slope * (ranges->axes[k].middle - cell[k] * cell_size - map->to_first_texel);
        behind.ddx -= slope * ranges->axes[k].ddx;
        behind.ddy -= slope * ranges->axes[k].ddy;
        error += vf_abs(slope) * (ranges->errors[k] + TEXEL_REACH);
    }
    return wanted &
           (behind.middle + block_most_change(coords, behind.ddx, behind.ddy) * ranges->stretch + error < 0);
}

uint32_t sampler_classify_blocks(const struct pipe_texture_desc *texture,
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
        .to_first_texel = texture->sampler.mag_filter == PIPE_FILTER_LINEAR ? 1 : 0.5F,
        .rows = (float)depth_bounds_rows(image),
        .stride = (float)image->tiles_across,
        .scale = depth_scale(is_float),
        .cleared = depth_from_words(vi_splat(bounds->cleared), is_float)[0],
        .bordered = sampler_has_border(texture),
    };
    uint32_t classified = 0, passed = 0;
    for (int first = 0; first < BATCH_BLOCKS && blocks >> first; first += LANES, coords++) {
        struct ranges ranges;
        vi known = find_ranges(&ranges, &map, coords), cleared = vi_splat(bounds->cleared);
        vi passes = compare(map.comparison, depth_reference(ranges.low[2], is_float), cleared);
        known &= ~(passes ^ compare(map.comparison, depth_reference(ranges.high[2], is_float), cleared));
        classified |=
            vi_signs((known & misses_drawing(&map, &ranges)) | is_in_front(&map, coords, &ranges, known))
            << first;
        passed |= vi_signs(passes) << first;
    }

    const struct value_channels channels = depth_channels_of(texture);
    const vs results[2] = {channels.ones, (channels.taken & COLOR_ONE) | channels.ones};
    FOR_EACH_BIT (block, blocks & classified) {
        vs result = results[passed >> block & 1];
        FOR_EACH_VECTOR (h)
            colors[block * BLOCK_VECTORS + h] = (struct colors){result, result};
    }
    return blocks & ~classified;
}
