/* What set-up leaves for the fragment stages: the plane equations of the primitives in a tile's queue. Each
 * primitive has a slot, which indexes every array here. */
#pragma once

#include "raster/fragment/layout.h"
#include "raster/image/image.h"

enum {
    PRIMITIVE_SLOTS = 256,
    SLOT_STRIDE = PRIMITIVE_SLOTS + 16, /* so that one slot's entries fall in different cache sets */
};

/* A block of 4x4 pixels that a primitive covers part of. Blocks are numbered row by row in their tile. */
struct queued_block {
    uint8_t index, slot;
};

/* ddx * x + ddy * y + constant, where x and y count pixel centres from the tile's first. */
struct plane_equation {
    float ddx, ddy, constant;
};

/* Set-up stores four words for each slot at once, so these three records have that size. */
struct slot_plane {
    struct plane_equation plane;
    float unused;
};

/* The varying is `first` plus `change` over 1/w. Measuring from the first vertex keeps a constant exact. */
struct varying_plane {
    struct plane_equation change;
    float first;
};

struct perspective_plane {
    struct plane_equation inv_w;
    uint32_t box; /* the pixels that may be covered: bytes for the first and last x, and then y */
};

/* Where perspective cannot shift a colour by a quarter of an 8-bit step, the colour is a plane in 16-bit
 * channels. The sums may wrap outside the primitive, and are at half scale so that rounding cannot wrap them
 * inside it. Other colours are interpolated from the corners, with barycentric weights. */
struct color_planes {
    struct {
        int16_t ddx[4], ddy[4];
    } slopes[SLOT_STRIDE];
    struct {
        int16_t constant[4];
        int32_t is_plane, unused;
    } starts[SLOT_STRIDE];
    struct corner_colors {
        int16_t first[4];
    } corners[SLOT_STRIDE];
    struct {
        int16_t second[4], third[4];
    } changes[SLOT_STRIDE]; /* from the first corner, where the colour is no plane */
};

/* Whether some varyings are from 0 to 1 at every corner, and whether they are the same at each. */
enum held_colors { HOLDS_NO_COLOR = 0, HOLDS_COLORS = INT32_MIN, HOLDS_ONE_COLOR = -1 };

struct primitives {
    _Alignas(64) struct slot_plane depth[SLOT_STRIDE];
    struct perspective_plane perspective[SLOT_STRIDE];
    float depth_to_sample[SLOT_STRIDE][MAX_SAMPLES]; /* from the pixel's centre */
    int32_t back[SLOT_STRIDE];                       /* 1 for a back face */
    struct slot_plane weights[2][SLOT_STRIDE];       /* of the second and third vertex, over w */
    struct color_planes colors[2];                   /* primary and secondary */

    /* For the primitives that show a texture at its own size. */
    struct unscaled_texels {
        int32_t first[SLOT_STRIDE];  /* the texel at the tile's first pixel */
        int32_t stride[SLOT_STRIDE]; /* to the texel a pixel up; 0 if the texture has to be sampled */
    } unscaled[PIPE_MAX_TEXCOORDS];

    struct slot_plane edge_coverage[3][SLOT_STRIDE]; /* smooth triangles */
    struct slot_plane stipple_count[SLOT_STRIDE];    /* lines */
    /* Pixels from the middle: along and across a line, or in x and y for a point. */
    struct slot_plane from_middle[2][SLOT_STRIDE];
    float half_length[SLOT_STRIDE];           /* of a line or a point */
    struct slot_plane source[2][SLOT_STRIDE]; /* pixel rectangles: the column and the row to read */
    const struct pipe_pixels_command *pixels[SLOT_STRIDE];

    struct varying_plane varyings[MAX_VERTEX_WORDS][SLOT_STRIDE]; /* by the offset in the vertex */
    int32_t holds_colors[SLOT_STRIDE]; /* enum held_colors, of the state's `color_words` */

    bool colors_vary;  /* some primitive's corners differ in colour */
    bool has_unscaled; /* some primitive shows a texture at its own size */
};

/* A block's first pixel, from the tile's. */
ALWAYS_INLINE int block_x(unsigned index) { return (int)(index % TILE_BLOCKS_ACROSS * BLOCK_SIZE); }
ALWAYS_INLINE int block_y(unsigned index) { return (int)(index / TILE_BLOCKS_ACROSS * BLOCK_SIZE); }

/* Tables, since a load is cheaper than moving a number into a vector and converting it. */
extern HIDDEN const float tile_columns[TILE_SIZE];
extern HIDDEN const float tile_rows[TILE_SIZE * BLOCK_SIZE];
/* A column's number in the four channels of a pixel, and a row's in those of two. */
extern HIDDEN const int16_t tile_column_channels[TILE_SIZE * 4];
extern HIDDEN const int16_t tile_row_channels[TILE_SIZE * 8];
extern HIDDEN const int32_t tile_blocks_as_halves[TILE_BLOCKS];

/* The coordinates of a block's pixels in their tile. Every vector `h` of a block has the same columns. */
ALWAYS_INLINE vf pixel_x(unsigned index)
{
    return (vf)vi_repeat_quarter(*(const quarter *)(tile_columns + block_x(index)));
}

ALWAYS_INLINE vf pixel_y(unsigned index, int h)
{
    return vf_load(tile_rows + (index & -TILE_BLOCKS_ACROSS) + h * LANES);
}

/* The block's first pixel, with x in the low half of each lane and y in the high. */
ALWAYS_INLINE vi block_as_halves(unsigned index) { return vi_splat(tile_blocks_as_halves[index]); }

/* Those coordinates, to keep in registers for several planes. */
struct block_pixels {
    vf x, y[BLOCK_VECTORS];
};

ALWAYS_INLINE struct block_pixels block_pixels(unsigned index)
{
    struct block_pixels pixels = {.x = pixel_x(index)};
    FOR_EACH_VECTOR (h)
        pixels.y[h] = pixel_y(index, h);
    return pixels;
}

ALWAYS_INLINE vf plane_over_lanes(const struct plane_equation *plane, vf x, vf y)
{
    return plane->ddx * x + plane->constant + plane->ddy * y;
}

ALWAYS_INLINE void plane_over_pixels(vf values[BLOCK_VECTORS], const struct plane_equation *plane,
                                     struct block_pixels pixels)
{
    const struct plane_equation loaded = *plane;
    FOR_EACH_VECTOR (h)
        values[h] = plane_over_lanes(&loaded, pixels.x, pixels.y[h]);
}

ALWAYS_INLINE void plane_over_block(vf values[BLOCK_VECTORS], const struct plane_equation *plane,
                                    unsigned index)
{
    plane_over_pixels(values, plane, block_pixels(index));
}

/* The same for the block's own primitive among `planes`. */
ALWAYS_INLINE void slot_over_block(vf values[BLOCK_VECTORS], const struct slot_plane *planes,
                                   struct queued_block block)
{
    plane_over_block(values, &planes[block.slot].plane, block.index);
}

ALWAYS_INLINE vs clamp_and_double(vs half) { return vs_max(vs_add_saturated(half, half), vs_splat(0)); }

/* A plane of four channels at half scale, which has `start` at the tile's first pixel. */
ALWAYS_INLINE void colors_of_plane(struct colors out[BLOCK_VECTORS], vs start, vs ddx, vs ddy, unsigned index)
{
    const vs low = start +
                   ddx * (vs)vi_repeat_quarter(*(const quarter *)(tile_column_channels + 4 * block_x(index))),
             high = low + ddx + ddx;
    FOR_EACH_VECTOR (h) {
        const vs rise = ddy * (vs)vi_load(tile_row_channels + 8 * (block_y(index) + h * QUARTERS));
        out[h] = (struct colors){clamp_and_double(low + rise), clamp_and_double(high + rise)};
    }
}

/* The lanes of vector `h` of the block at x, y that are inside the rectangle. */
ALWAYS_INLINE vi lanes_inside(struct pipe_rect rect, int x, int y, int h)
{
    return (lane_x() > rect.x0 - x - 1) & (lane_x() < rect.x1 - x) & (lane_y(h) > rect.y0 - y - 1) &
           (lane_y(h) < rect.y1 - y);
}
