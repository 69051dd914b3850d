/* Drops the primitives that are out of view, face away or cover no sample, a vector of them at a time. */
#include "raster/geometry/geometry.h"

struct corner {
    vi x, y; /* with their codes */
};

ALWAYS_INLINE struct corner load_corner(const struct screen_vertex *screen, const uint8_t *vertices)
{
    vi words[4];
    UNROLLED
    for (int k = 0; k < 4; k++) {
        const void *at[QUARTERS];
        UNROLLED
        for (int q = 0; q < QUARTERS; q++)
            at[q] = screen + vertices[4 * q + k];
        words[k] = vi_from_quarters(at);
    }
    vi_transpose(words);
    return (struct corner){words[0], words[1]};
}

struct codes {
    vi in_view, clipped;
};

ALWAYS_INLINE struct codes classify(struct corner a, struct corner b, struct corner c)
{
    vi any_x = a.x | b.x | c.x, any_y = a.y | b.y | c.y;
    vi hidden = (((a.x & b.x & c.x) | (a.y & b.y & c.y)) & OUT_VIEW) | (any_y & OUT_INVALID);
    return (struct codes){hidden == 0,
                          ((any_x & (OUT_NEAR | OUT_FAR)) | (any_y & (OUT_USER | OUT_GUARD))) > 0};
}

ALWAYS_INLINE int add_survivors(uint16_t *restrict survivors, int count, int first, int primitive_count,
                                vi keep, vi clipped)
{
    vi numbers = vi_lane_numbers() + first;
    unsigned kept = vi_signs(keep & (numbers < primitive_count));
    if (!kept)
        return count;
    _Alignas(64) int32_t values[LANES];
    vi_store(values, numbers | (clipped & SURVIVOR_CLIPPED));
    UNROLLED
    for (int lane = 0; lane < LANES; lane++) {
        survivors[count] = values[lane];
        count += (int)(kept >> lane & 1);
    }
    return count;
}

/* Samples lie on a grid. These are the first and last grid lines that [low, high) holds inside the bounds. */
struct lines {
    vi first, last;
};

ALWAYS_INLINE struct lines find_lines(vi a, vi b, vi c, int grid_shift, int low_bound, int high_bound)
{
    int half = 1 << grid_shift >> 1, to_pixels = PIPE_SUBPIXEL_BITS - grid_shift;
    vi first = (vi_min(vi_min(a, b), c) + half - 1) >> grid_shift,
       last = (vi_max(vi_max(a, b), c) - half - 1) >> grid_shift;
    return (struct lines){vi_max(first, vi_splat(low_bound << to_pixels)),
                          vi_min(last, vi_splat((high_bound << to_pixels) - 1))};
}

static void cull_triangles(struct geometry *geometry, bool filled)
{
    const struct pipe_cluster *cluster = geometry->cluster;
    const struct pipe_rasterizer *rasterizer = geometry->rasterizer;
    const enum pipe_face counterclockwise = rasterizer->front_clockwise ? PIPE_BACK : PIPE_FRONT;
    const int32_t keep_positive = -!rasterizer->cull[counterclockwise],
                  keep_negative = -!rasterizer->cull[!counterclockwise];
    struct pipe_rect bounds =
        filled ? shader_bounds(geometry->pixel_state, SHAPE_TRIANGLE) : (struct pipe_rect){0};
    int samples = filled && rasterizer->multisample ? framebuffer_samples(geometry->framebuffer) : 1;
    int grid_shift = PIPE_SUBPIXEL_BITS - samples / 2, tile_shift = TILE_SHIFT + samples / 2;

    int count = 0;
    vi any_positive = {0}, any_negative = {0};
    for (int i = 0; i < cluster->primitive_count; i += LANES) {
        struct corner a = load_corner(geometry->screen, cluster->corners[0] + i),
                      b = load_corner(geometry->screen, cluster->corners[1] + i),
                      c = load_corner(geometry->screen, cluster->corners[2] + i);
        struct codes codes = classify(a, b, c);
        vi x0 = a.x >> 8, y0 = a.y >> 8, x1 = b.x >> 8, y1 = b.y >> 8, x2 = c.x >> 8, y2 = c.y >> 8;

        /* Rounding keeps the products' order, unless it makes them equal. Set-up settles those exactly. */
        vf left = vf_from_int(x1 - x0) * vf_from_int(y2 - y0),
           right = vf_from_int(x2 - x0) * vf_from_int(y1 - y0);
        vi unsure = codes.clipped | ((left == right) & (vf_abs(left) >= (filled ? 0x1p24F : 0)));
        vi positive = ((left > right) | unsure) & keep_positive,
           negative = ((left < right) | unsure) & keep_negative;
        vi keep = (positive | negative) & codes.in_view;
        if (filled) {
            struct lines across = find_lines(x0, x1, x2, grid_shift, bounds.x0, bounds.x1),
                         up = find_lines(y0, y1, y2, grid_shift, bounds.y0, bounds.y1);
            keep &= ~((across.first > across.last) | (up.first > up.last)) | codes.clipped;
            vi_store(geometry->tiles + i, across.first >> tile_shift | up.first >> tile_shift << 8 |
                                              across.last >> tile_shift << 16 | up.last >> tile_shift << 24);
        }
        any_positive |= positive & keep;
        any_negative |= negative & keep;
        count = add_survivors(geometry->survivors, count, i, cluster->primitive_count, keep, codes.clipped);
    }
    geometry->survivor_count = count;
    geometry->faces[counterclockwise] = vi_signs(any_positive) || !filled;
    geometry->faces[!counterclockwise] = vi_signs(any_negative) || !filled;
}

static void cull_lines_and_points(struct geometry *geometry)
{
    const struct pipe_cluster *cluster = geometry->cluster;
    int count = 0;
    for (int i = 0; i < cluster->primitive_count; i += LANES) {
        struct corner a = load_corner(geometry->screen, cluster->corners[0] + i),
                      b = load_corner(geometry->screen, cluster->corners[1] + i);
        struct codes codes = classify(a, b, b);
        count = add_survivors(geometry->survivors, count, i, cluster->primitive_count, codes.in_view,
                              codes.clipped);
    }
    geometry->survivor_count = count;
    geometry->faces[PIPE_FRONT] = true;
    geometry->faces[PIPE_BACK] = false;
}

void geometry_cull(struct geometry *geometry)
{
    if (geometry->cluster->shape != PIPE_SHAPE_TRIANGLE)
        cull_lines_and_points(geometry);
    else
        cull_triangles(geometry,
                       !geometry->feedback && !geometry_is_unfilled(geometry) &&
                           !shader_is_smooth(geometry->pixel_state, geometry->framebuffer, SHAPE_TRIANGLE));
}
