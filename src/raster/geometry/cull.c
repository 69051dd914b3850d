/* Drops the primitives that are out of view, face away or cover no sample, a vector of them at a time. */
#include "raster/geometry/geometry.h"

struct corner {
    vi x, y; /* with their codes */
};

ALWAYS_INLINE struct corner load_corner(const struct screen_vertex *screen, const uint8_t *vertices)
{
    vi words[4];
    const void *at[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        at[lane] = screen + vertices[lane];
    vi_load_for_lanes(words, at);
    vi_transpose(words);
    return (struct corner){words[0], words[1]};
}

struct codes {
    vi in_view, clipped;
};

ALWAYS_INLINE struct codes classify(struct corner a, struct corner b, struct corner c, bool to_view)
{
    vi any_x = a.x | b.x | c.x, any_y = a.y | b.y | c.y;
    vi hidden = (((a.x & b.x & c.x) | (a.y & b.y & c.y)) & OUT_VIEW) | (any_y & OUT_INVALID);
    return (struct codes){hidden == 0, ((any_x & (to_view ? OUT_VIEW : OUT_NEAR | OUT_FAR)) |
                                        (any_y & (OUT_USER | OUT_GUARD))) > 0};
}

ALWAYS_INLINE int add_survivors(uint16_t *restrict survivors, int count, int first, int primitive_count,
                                vi keep, vi clipped)
{
    vi numbers = vi_lane_numbers() + first;
    unsigned kept = vi_signs(keep & (numbers < primitive_count));

    int added = list_bits(survivors + count, kept, first);
    FOR_EACH_BIT (lane, kept & vi_signs(clipped))
        survivors[count + __builtin_popcount(kept & ((1U << lane) - 1))] |= SURVIVOR_CLIPPED;
    return count + added;
}

/* Samples lie on a grid. These are the first and last grid lines that [low, high) holds inside the bounds. */
struct lines {
    vi first, last;
};

ALWAYS_INLINE struct lines find_lines(vi a, vi b, vi c, int reach, int grid_shift, int low_bound,
                                      int high_bound)
{
    int half = 1 << grid_shift >> 1, to_pixels = PIPE_SUBPIXEL_BITS - grid_shift;
    vi first = (vi_min(vi_min(a, b), c) + (half - 1 - reach)) >> grid_shift,
       last = (vi_max(vi_max(a, b), c) - (half + 1 - reach)) >> grid_shift;
    return (struct lines){vi_max(first, vi_splat(low_bound << to_pixels)),
                          vi_min(last, vi_splat((high_bound << to_pixels) - 1))};
}

/* Whether the point is strictly outside the triangle. Rounding can only make this say no. */
ALWAYS_INLINE vi misses(struct corner a, struct corner b, struct corner c, vi x, vi y)
{
    vf ax = vf_from_int((a.x >> 8) - x), bx = vf_from_int((b.x >> 8) - x), cx = vf_from_int((c.x >> 8) - x);
    vf ay = vf_from_int((a.y >> 8) - y), by = vf_from_int((b.y >> 8) - y), cy = vf_from_int((c.y >> 8) - y);
    vf first = ax * by - ay * bx, second = bx * cy - by * cx, third = cx * ay - cy * ax;
    return (vf_min(vf_min(first, second), third) < 0) & (vf_max(vf_max(first, second), third) > 0);
}

/* Stores the primitives' tiles and rows, and returns those that may cover a sample. */
ALWAYS_INLINE vi find_tiles(struct geometry *geometry, ptrdiff_t at, struct corner a, struct corner b,
                            struct corner c, vi clipped, int reach, int samples, struct pipe_rect bounds,
                            bool triangles)
{
    int grid_shift = PIPE_SUBPIXEL_BITS - samples / 2, tile_shift = TILE_SHIFT + samples / 2;
    struct lines across = find_lines(a.x >> 8, b.x >> 8, c.x >> 8, reach, grid_shift, bounds.x0, bounds.x1);
    struct lines up = find_lines(a.y >> 8, b.y >> 8, c.y >> 8, reach, grid_shift, bounds.y0, bounds.y1);
    vi first = across.first >> tile_shift | up.first >> tile_shift << 8,
       last = across.last >> tile_shift | up.last >> tile_shift << 8;
    vi many = ((last - first > 1) & (last - first != 1 << 8)) | clipped;
    vi_store(geometry->tiles + at, vi_select(many, vi_splat(MANY_TILES), first | last << 16));
    const int row_shift = __builtin_ctz(BLOCK_SIZE) + samples / 2;
    vi_store(geometry->rows + at, entry_flags_of_rows(up.first >> row_shift, up.last >> row_shift));
    vi empty = (across.first > across.last) | (up.first > up.last),
       single = (across.first == across.last) & (up.first == up.last);
    /* In a dense mesh, most boxes that hold one pixel miss it. */
    if (triangles && samples == 1 && vi_signs(single))
        empty |= single & misses(a, b, c, across.first * SUBPIXELS + SUBPIXELS / 2,
                                 up.first * SUBPIXELS + SUBPIXELS / 2);
    return ~empty | clipped;
}

static int samples_in_use(const struct geometry *geometry)
{
    return geometry->has_tiles && geometry->rasterizer->multisample
               ? framebuffer_samples(geometry->framebuffer)
               : 1;
}

static void cull_triangles(struct geometry *geometry)
{
    const bool filled = geometry->has_tiles;
    const struct pipe_cluster *cluster = geometry->cluster;
    const struct pipe_rasterizer *rasterizer = geometry->rasterizer;
    const enum pipe_face counterclockwise = rasterizer->front_clockwise ? PIPE_BACK : PIPE_FRONT;
    const int32_t keep_positive = -!rasterizer->cull[counterclockwise],
                  keep_negative = -!rasterizer->cull[!counterclockwise];
    struct pipe_rect bounds =
        filled ? shape_bounds(geometry->pixel_state, SHAPE_TRIANGLE) : (struct pipe_rect){0};
    int samples = samples_in_use(geometry);

    int count = 0;
    vi any_positive = {0}, any_negative = {0};
    for (ptrdiff_t i = 0; i < cluster->primitive_count; i += LANES) {
        struct corner a = load_corner(geometry->screen, cluster->corners[0] + i),
                      b = load_corner(geometry->screen, cluster->corners[1] + i),
                      c = load_corner(geometry->screen, cluster->corners[2] + i);
        struct codes codes = classify(a, b, c, geometry->clips_to_view);
        vi x0 = a.x >> 8, y0 = a.y >> 8, x1 = b.x >> 8, y1 = b.y >> 8, x2 = c.x >> 8, y2 = c.y >> 8;

        /* Rounding keeps the products' order, unless it makes them equal. Set-up settles those exactly. */
        vf left = vf_from_int(x1 - x0) * vf_from_int(y2 - y0),
           right = vf_from_int(x2 - x0) * vf_from_int(y1 - y0);
        vi unsure = codes.clipped | ((left == right) & (vf_abs(left) >= (filled ? 0x1p24F : 0)));
        vi positive = ((left > right) | unsure) & keep_positive,
           negative = ((left < right) | unsure) & keep_negative;
        vi keep = (positive | negative) & codes.in_view;
        if (!vi_signs(keep))
            continue;
        if (filled)
            keep &= find_tiles(geometry, i, a, b, c, codes.clipped, 0, samples, bounds, true);
        any_positive |= positive & keep;
        any_negative |= negative & keep;
        count = add_survivors(geometry->survivors, count, i, cluster->primitive_count, keep, codes.clipped);
    }
    geometry->survivor_count = count;
    geometry->faces[counterclockwise] = vi_signs(any_positive) || !filled;
    geometry->faces[!counterclockwise] = vi_signs(any_negative) || !filled;
}

static void cull_lines_and_points(struct geometry *geometry, enum shape shape)
{
    const struct pipe_cluster *cluster = geometry->cluster;
    struct pipe_rect bounds =
        geometry->has_tiles ? shape_bounds(geometry->pixel_state, shape) : (struct pipe_rect){0};
    int count = 0, reach = shape_reach(geometry->rasterizer, shape), samples = samples_in_use(geometry);
    for (ptrdiff_t i = 0; i < cluster->primitive_count; i += LANES) {
        struct corner a = load_corner(geometry->screen, cluster->corners[0] + i),
                      b = load_corner(geometry->screen, cluster->corners[1] + i);
        struct codes codes = classify(a, b, b, geometry->clips_to_view);
        if (geometry->has_tiles)
            codes.in_view &= find_tiles(geometry, i, a, b, b, codes.clipped, reach, samples, bounds, false);
        count = add_survivors(geometry->survivors, count, i, cluster->primitive_count, codes.in_view,
                              codes.clipped);
    }
    geometry->survivor_count = count;
    geometry->faces[PIPE_FRONT] = true;
    geometry->faces[PIPE_BACK] = false;
}

/* Whether a primitive's tiles follow from its corners alone. */
static bool has_plain_shapes(const struct geometry *geometry, enum shape shape)
{
    const struct pipe_rasterizer *rasterizer = geometry->rasterizer;
    if (shape == SHAPE_POINT)
        return !geometry_varies_point_size(geometry) && framebuffer_samples(geometry->framebuffer) == 1;
    if (shape == SHAPE_LINE)
        return !rasterizer->line_stipple;
    return !geometry_is_unfilled(geometry) &&
           !shape_is_smooth(geometry->rasterizer, geometry->framebuffer, shape);
}

void geometry_cull(struct geometry *geometry)
{
    enum shape shape = geometry_shape(geometry);
    geometry->has_tiles = !geometry->feedback && has_plain_shapes(geometry, shape);
    bool has_lines = shape == SHAPE_LINE || (shape == SHAPE_TRIANGLE && geometry_is_unfilled(geometry));
    geometry->clips_to_view = has_lines && !rect_equal(shape_bounds(geometry->pixel_state, SHAPE_TRIANGLE),
                                                       geometry->pixel_state->scissor);
    if (shape == SHAPE_TRIANGLE)
        cull_triangles(geometry);
    else
        cull_lines_and_points(geometry, shape);
}
