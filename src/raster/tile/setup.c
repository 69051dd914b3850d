#include "raster/tile/setup.h"

#include "raster/fragment/depth.h"

struct vertex {
    vi x, y; /* subpixels */
    vf z, inv_w;
};

ALWAYS_INLINE struct vertex load_vertex(const struct setup *setup, int corner)
{
    vi words[4];
    vi_load_records(words, setup->words, setup->vertices[corner], sizeof(uint32_t));
    return (struct vertex){words[0] >> 8, words[1] >> 8, (vf)words[2], (vf)words[3]};
}

ALWAYS_INLINE void store_depth(struct setup *setup, struct plane depth)
{
    store_plane(setup, setup->primitives->depth, setup->depth = depth);
    if (setup->variant->key.samples == 1)
        return;
    vi steps[MAX_SAMPLES];
    UNROLLED
    for (int sample = 0; sample < MAX_SAMPLES; sample++)
        steps[sample] = (vi)(depth.ddx * setup->variant->sample_positions[sample].x +
                             depth.ddy * setup->variant->sample_positions[sample].y);
    vi_store_records(setup->primitives->depth_to_sample + setup->slot,
                     sizeof *setup->primitives->depth_to_sample, steps[0], steps[1], steps[2], steps[3]);
}

/* The distance in pixels from `from`, along a direction and scaled by its length. */
ALWAYS_INLINE struct plane plane_from(const struct setup *setup, struct point from, vf x, vf y)
{
    return (struct plane){
        x, y,
        (x * vf_from_int(setup->origin.x - from.x) + y * vf_from_int(setup->origin.y - from.y)) *
            (1.0F / SUBPIXELS)};
}

/* a * b + c * d for 24-bit factors, exactly: high * 2^32 + low. Floats find the high part to well within one.
 * `narrow` promises that the factors have 16 bits. */
struct wide {
    vi low;
    vf high;
};

ALWAYS_INLINE struct wide sum_of_products(vi a, vi b, vi c, vi d, bool narrow)
{
    if (narrow)
        return (struct wide){vi_multiply_halves(vi_join_halves(a, c << 16), vi_join_halves(b, d << 16)), {0}};
    vi low = a * b + c * d;
    vf estimate = vf_from_int(a) * vf_from_int(b) + vf_from_int(c) * vf_from_int(d);
    return (struct wide){low, vf_floor((estimate - vf_from_int(low)) * 0x1p-32F + 0.5F)};
}

ALWAYS_INLINE vf wide_to_float(struct wide wide, bool narrow)
{
    return narrow ? vf_from_int(wide.low) : wide.high * 0x1p32F + vf_from_int(wide.low);
}

/* Stores an edge of a shape that is counterclockwise, or clockwise where `flip`. `grow` moves it out by half
 * a pixel. Returns the edge's function, negative inside, in square subpixels.
 *
 * For a point p in subpixels, that function is E = (x, y) . (p - from), where (x, y) is the edge's outward
 * normal. Pixel centres are 256 subpixels apart, so at pixel i, j of the tile E = E0 + 256 * (x * i + y * j).
 * Its sign is therefore that of floor(E0 / 256) + x * i + y * j, which is exact and fits 32 bits. Taking 1
 * from E0 first makes E = 0 count as inside. A sample at d subpixels from the centre adds
 * floor((E0 mod 256 + (x, y) . d) / 256). */
ALWAYS_INLINE struct plane store_edge(struct setup *setup, int number, struct point from, struct point to,
                                      vi flip, vi grow, bool narrow)
{
    vi x = ((to.y - from.y) ^ flip) - flip, y = ((from.x - to.x) ^ flip) - flip;
    struct wide value = sum_of_products(x, setup->origin.x - from.x, y, setup->origin.y - from.y, narrow);
    /* Samples on a left or bottom edge are inside. */
    vi inclusive = (x < 0) | ((x == 0) & (y < 0));
    vi fraction = (value.low & 255) + inclusive, falls = vi_min(x, vi_splat(0)) + vi_min(y, vi_splat(0)),
       size = x + y - 2 * falls;
    /* The high part is clamped: beyond that, the edge is so far away that its sign is the same all over the
     * tile. */
    vi constant = (narrow ? vi_splat(0) : vi_round(vf_clamp(value.high, -65, 65)) * (1 << 24)) +
                  (value.low >> 8) + (fraction >> 8) - (grow & size >> 1);

    struct edges *edges = &setup->outlines->edges[number];
    vi_store(edges->ddx, x);
    vi_store(edges->ddy, y);
    vi_store(edges->constant, constant);
    vi_store(edges->as_halves, vi_join_halves(x, y << 16));
    setup->edge_sizes |= size;
    vi reach = {0};
    const struct fragment_key *key = &setup->variant->key;
    if (key->samples > 1) {
        /* A 24-bit step takes two multiplications of halves. */
        vi low = narrow ? vi_join_halves(x, y << 16) : vi_join_halves(x, y << 16) & 0x00ff00ff,
           high = vi_join_halves(x >> 8, y << 8);
        UNROLLED
        for (int sample = 0; sample < MAX_SAMPLES; sample++) {
            vi position = vi_splat(setup->variant->sample_positions[sample].as_halves);
            vi step = ((fraction & 255) + vi_multiply_halves(low, position)) >> PIPE_SUBPIXEL_BITS;
            step = narrow ? step : step + vi_multiply_halves(high, position);
            vi_store(edges->to_sample[sample], step);
            vi_store(edges->to_sample_twice[sample], vi_join_halves(step, step << 16));
        }
        reach = (size >> 1) + 1;
    }
    /* A block's pixels are up to three steps from its first. */
    vi least = falls + falls + falls - reach;
    vi_store(edges->least, least);
    vi_store(edges->most, least + size + size + size + reach + reach);
    return (struct plane){vf_from_int(x) * SUBPIXELS, vf_from_int(y) * SUBPIXELS,
                          wide_to_float(value, narrow)};
}

/* The lanes in which a sample of the box's blocks may have a depth that needs clamping. Every step of the
 * plane's sum keeps the order, so a corner has the extreme. */
ALWAYS_INLINE vi may_leave_depth_range(struct depth_range range, struct plane depth, vi x0, vi y0, vi x1,
                                       vi y1)
{
    vf left = vf_from_int(x0 & ~3), right = vf_from_int(x1 | 3), low = vf_from_int(y0 & ~3),
       high = vf_from_int(y1 | 3);
    vf to_sample = (vf_abs(depth.ddx) + vf_abs(depth.ddy)) * 0.5F;
    vf least = plane_at(depth, vf_select((vi)depth.ddx, right, left), vf_select((vi)depth.ddy, high, low)),
       most = plane_at(depth, vf_select((vi)depth.ddx, left, right), vf_select((vi)depth.ddy, low, high));
    return ~((least - to_sample >= range.low) & (most + to_sample <= range.high));
}

/* After the edges and the depth. Returns the live lanes whose box is not empty. */
ALWAYS_INLINE vi store_box(struct setup *setup, const struct point *corners, int count, vi live)
{
    int reach = setup->variant->key.samples > 1 || setup->variant->key.smooth ? SUBPIXELS / 2 : 0;
    struct point low = corners[0], high = corners[0];
    UNROLLED
    for (int k = 1; k < count; k++) {
        low = (struct point){vi_min(low.x, corners[k].x), vi_min(low.y, corners[k].y)};
        high = (struct point){vi_max(high.x, corners[k].x), vi_max(high.y, corners[k].y)};
    }
    vi x0 = vi_max((low.x - setup->origin.x + (SUBPIXELS - 1 - reach)) >> PIPE_SUBPIXEL_BITS,
                   vi_splat(setup->bounds.x0));
    vi y0 = vi_max((low.y - setup->origin.y + (SUBPIXELS - 1 - reach)) >> PIPE_SUBPIXEL_BITS,
                   vi_splat(setup->bounds.y0));
    vi x1 = vi_min((high.x - setup->origin.x + (reach - 1)) >> PIPE_SUBPIXEL_BITS,
                   vi_splat(setup->bounds.x1 - 1));
    vi y1 = vi_min((high.y - setup->origin.y + (reach - 1)) >> PIPE_SUBPIXEL_BITS,
                   vi_splat(setup->bounds.y1 - 1));
    vi across = (x1 >> 2) - (x0 >> 2), up = (y1 >> 2) - (y0 >> 2);
    vi_store(setup->outlines->boxes, (x0 >> 2 | y0 >> 2 << 4) | across << 8 | up << 16);
    setup->box = x0 | x1 << 8 | y0 << 16 | y1 << 24;
    setup->outlines->edge_count = count;
    live &= ~((x0 > x1) | (y0 > y1));
    setup->outlines->narrow = !vi_signs((setup->edge_sizes > INT16_MAX) & live);
    setup->outlines->may_clamp_depth =
        setup->variant->key.samples == MAX_SAMPLES && setup->variant->early.depth &&
        vi_signs(may_leave_depth_range(setup->state->depth_range, setup->depth, x0, y0, x1, y1) & live);
    return live;
}

/* Whether every corner is so near the tile's middle that all differences have 16 bits. */
ALWAYS_INLINE bool are_near(const struct setup *setup, const struct point *corners, int count)
{
    const int margin = (INT16_MAX - TILE_SIZE * SUBPIXELS) / 2;
    vi bits = {0};
    UNROLLED
    for (int k = 0; k < count; k++)
        bits |= (corners[k].x - setup->origin.x + margin) | (corners[k].y - setup->origin.y + margin);
    return vi_signs((bits & ~INT16_MAX) == 0) == ALL_LANES;
}

ALWAYS_INLINE unsigned store_triangles(struct setup *setup, const struct vertex v[3],
                                       const struct point corners[3], bool narrow)
{
    const struct fragment_key *key = &setup->variant->key;
    const struct pipe_rasterizer *rasterizer = setup->state->pixel->rasterizer;
    struct primitives *primitives = setup->primitives;
    vf area = wide_to_float(
        sum_of_products(v[1].x - v[0].x, v[2].y - v[0].y, v[0].x - v[2].x, v[1].y - v[0].y, narrow), narrow);
    vi clockwise = area < 0, back = rasterizer->front_clockwise ? ~clockwise : clockwise;
    vi live =
        (area != 0) & ~((back & -rasterizer->cull[PIPE_BACK]) | (~back & -rasterizer->cull[PIPE_FRONT]));
    vi_store(primitives->back + setup->slot, back & 1);

    /* Edge k, over the area, is the weight of the corner that it does not touch. */
    struct plane weights[3];
    vf scale = -1 / vf_abs(area);
    UNROLLED
    for (int k = 0; k < 3; k++) {
        vi fades = (setup->flags << (31 - k) >> 31) & -key->smooth;
        struct plane edge = store_edge(setup, k, corners[k], corners[(k + 1) % 3], clockwise, fades, narrow);
        weights[(k + 2) % 3] = plane_scale(edge, scale);
        if (key->smooth)
            store_plane(
                setup, primitives->edge_coverage[k],
                plane_raise(plane_scale(edge, (vf)((vi)(-1 / (vf_abs(edge.ddx) + vf_abs(edge.ddy))) & fades)),
                            vf_select(fades, vf_splat(0.5F), vf_splat(1))));
    }

    /* From the nearest corner one term is zero, so the sum does not depend on the corners' order. */
    vf nearest = vf_min(vf_min(v[0].z, v[1].z), v[2].z);
    struct plane depth = plane_add(
        plane_add(plane_scale(weights[0], v[0].z - nearest), plane_scale(weights[1], v[1].z - nearest)),
        plane_scale(weights[2], v[2].z - nearest));
    if (rasterizer->offset[PIPE_FILL_SOLID])
        nearest +=
            vf_max(vf_abs(depth.ddx), vf_abs(depth.ddy)) * rasterizer->offset_factor +
            depth_resolution(vf_max(vf_max(v[0].z, v[1].z), v[2].z), setup->state->depth_range.is_float) *
                rasterizer->offset_units;
    store_depth(setup, plane_raise(depth, nearest));

    setup->weights[0] = weights[1];
    setup->weights[1] = weights[2];
    UNROLLED
    for (int k = 0; k < 3; k++)
        setup->inv_w[k] = v[k].inv_w;
    return vi_signs(store_box(setup, corners, 3, live));
}

static unsigned set_up_triangles(struct setup *setup)
{
    const struct vertex v[3] = {load_vertex(setup, 0), load_vertex(setup, 1), load_vertex(setup, 2)};
    const struct point corners[3] = {{v[0].x, v[0].y}, {v[1].x, v[1].y}, {v[2].x, v[2].y}};
    return are_near(setup, corners, 3) ? store_triangles(setup, v, corners, true)
                                       : store_triangles(setup, v, corners, false);
}

/* Returns the lanes that have an area. */
ALWAYS_INLINE vi store_four_edges(struct setup *setup, const struct point corners[4], bool narrow)
{
    vf area = wide_to_float(sum_of_products(corners[2].x - corners[0].x, corners[3].y - corners[1].y,
                                            corners[1].x - corners[3].x, corners[2].y - corners[0].y, narrow),
                            narrow);
    UNROLLED
    for (int k = 0; k < 4; k++)
        store_edge(setup, k, corners[k], corners[(k + 1) % 4], area < 0, vi_splat(0), narrow);
    return area != 0;
}

/* Lines, points and pixels: four edges, and values that run from `start` to `end` as `along` goes from 0
 * to 1. */
static unsigned store_quadrilateral(struct setup *setup, const struct point corners[4],
                                    const struct vertex *start, const struct vertex *end, struct plane along)
{
    struct primitives *primitives = setup->primitives;
    vi live = are_near(setup, corners, 4) ? store_four_edges(setup, corners, true)
                                          : store_four_edges(setup, corners, false);
    vi_store(primitives->back + setup->slot, (setup->flags & ENTRY_BACK) >> 15);
    store_depth(setup, plane_raise(plane_scale(along, end->z - start->z), start->z));
    setup->weights[0] = plane_raise(plane_scale(along, vf_splat(-1)), vf_splat(1));
    setup->weights[1] = along;
    setup->inv_w[0] = setup->inv_w[1] = start->inv_w;
    setup->inv_w[2] = end->inv_w;
    return vi_signs(store_box(setup, corners, 4, live));
}

ALWAYS_INLINE vi negate_where(vi mask, vi value) { return (value ^ mask) - mask; }

/* The diamond-exit rule, for a line that runs up the major axis: the boundary between the last pixel whose
 * diamond it has left by this point and the next. */
ALWAYS_INLINE vi diamond_boundary(vi major, vi minor)
{
    vi along = (major & 255) - 128, across = (minor & 255) - 128;
    vi has_left = (along > 0) & (along + vi_max(across, -across) >= 128);
    return (major & ~255) + (has_left & SUBPIXELS);
}

/* A line without smoothing: a column of pixels for each step along its major axis. */
static vi outline_thin_line(const struct setup *setup, const struct vertex *start, const struct vertex *end,
                            struct point corners[4])
{
    vi dx = end->x - start->x, dy = end->y - start->y, steep = vi_max(dy, -dy) > vi_max(dx, -dx);
    vi backwards = vi_select(steep, dy, dx) < 0;
    vi major[2] = {negate_where(backwards, vi_select(steep, start->y, start->x)),
                   negate_where(backwards, vi_select(steep, end->y, end->x))};
    vi minor[2] = {vi_select(steep, start->x, start->y), vi_select(steep, end->x, end->y)};
    vi boundaries[2] = {diamond_boundary(major[0], minor[0]), diamond_boundary(major[1], minor[1])};
    vf slope = vf_from_int(minor[1] - minor[0]) / vf_from_int(vi_max(major[1] - major[0], vi_splat(1)));
    int half_width = (int)setup->state->line_width * SUBPIXELS / 2;
    UNROLLED
    for (int k = 0; k < 4; k++) {
        int which = k == 1 || k == 2;
        vi along = negate_where(backwards, boundaries[which]);
        vi across = minor[which] + vi_round(slope * vf_from_int(boundaries[which] - major[which])) +
                    (k < 2 ? -half_width : half_width);
        corners[k] = (struct point){vi_select(steep, across, along), vi_select(steep, along, across)};
    }
    vf step = vf_select(backwards, vf_splat(-1), vf_splat(1));
    struct plane count = plane_from(setup, corners[0], (vf)((vi)step & ~steep), (vf)((vi)step & steep));
    store_plane(setup, setup->primitives->stipple_count,
                plane_raise(count, vf_from_int(setup->flags & ENTRY_STIPPLE)));
    return boundaries[1] > boundaries[0];
}

/* A true rectangle, with a margin to fade in if it is smooth. */
static vi outline_exact_line(const struct setup *setup, const struct vertex *start, const struct vertex *end,
                             struct point corners[4])
{
    const struct fragment_key *key = &setup->variant->key;
    vf dx = vf_from_int(end->x - start->x), dy = vf_from_int(end->y - start->y),
       length = vf_sqrt(dx * dx + dy * dy);
    vf inverse = 1 / vf_max(length, vf_splat(1));
    dx *= inverse;
    dy *= inverse;
    float margin = key->smooth ? SUBPIXELS / 2.0F : 0,
          half_width = setup->state->line_width * SUBPIXELS / 2 + margin;
    struct point out = {vi_round(dx * margin), vi_round(dy * margin)},
                 side = {vi_round(-dy * half_width), vi_round(dx * half_width)};
    corners[0] = (struct point){start->x - out.x - side.x, start->y - out.y - side.y};
    corners[1] = (struct point){end->x + out.x - side.x, end->y + out.y - side.y};
    corners[2] = (struct point){end->x + out.x + side.x, end->y + out.y + side.y};
    corners[3] = (struct point){start->x - out.x + side.x, start->y - out.y + side.y};

    struct primitives *primitives = setup->primitives;
    struct point from = {start->x, start->y};
    struct plane along = plane_from(setup, from, dx, dy);
    vf half_length = length * (0.5F / SUBPIXELS);
    store_plane(setup, primitives->stipple_count,
                plane_raise(along, vf_from_int(setup->flags & ENTRY_STIPPLE)));
    store_plane(setup, primitives->from_middle[0], plane_raise(along, -half_length));
    store_plane(setup, primitives->from_middle[1], plane_from(setup, from, -dy, dx));
    vf_store(primitives->half_length + setup->slot, half_length);
    return length > 0;
}

static unsigned set_up_lines(struct setup *setup)
{
    struct vertex start = load_vertex(setup, 1), end = load_vertex(setup, 2);
    struct point corners[4];
    vi live = setup->variant->key.exact_shape ? outline_exact_line(setup, &start, &end, corners)
                                              : outline_thin_line(setup, &start, &end, corners);
    vf dx = vf_from_int(end.x - start.x), dy = vf_from_int(end.y - start.y);
    if (!setup->variant->key.exact_shape) {
        /* A column's fragments share their values, so those of a wide line do not overshoot at its ends. */
        vi steep = vf_abs(dy) > vf_abs(dx);
        dx = (vf)((vi)dx & ~steep);
        dy = (vf)((vi)dy & steep);
    }
    /* Values go no further than the ends would take them over one pixel, however short the line. */
    vf scale = SUBPIXELS / vf_max(dx * dx + dy * dy, vf_splat(SUBPIXELS * SUBPIXELS));
    struct plane along = plane_from(setup, (struct point){start.x, start.y}, dx * scale, dy * scale);
    return store_quadrilateral(setup, corners, &start, &end, along) & vi_signs(live);
}

ALWAYS_INLINE unsigned store_rectangle(struct setup *setup, struct point low, struct point high,
                                       const struct vertex *vertex)
{
    const struct point corners[4] = {low, {high.x, low.y}, high, {low.x, high.y}};
    return store_quadrilateral(setup, corners, vertex, vertex, (struct plane){{0}, {0}, {0}});
}

static unsigned set_up_points(struct setup *setup)
{
    const struct fragment_key *key = &setup->variant->key;
    struct vertex vertex = load_vertex(setup, 1);
    vf size = (vf)vi_gather(setup->words + setup->state->layout.offsets[VARYING_POINT_SIZE][0],
                            vi_load(setup->vertices[1]));
    size = vf_clamp(size, 0, PIPE_MAX_POINT_SIZE);
    struct point center = {vertex.x, vertex.y};
    vi half = vi_round(size * (SUBPIXELS / 2.0F)) + (key->smooth ? SUBPIXELS / 2 : 0);
    if (!key->exact_shape) {
        /* An odd size is centred on a pixel, and an even one on a corner. Halves round down, as in llvmpipe.
         */
        vi pixels = (vi_round(size * SUBPIXELS) + (SUBPIXELS / 2 - 1)) >> PIPE_SUBPIXEL_BITS;
        half = vi_max(pixels, vi_splat(1)) * (SUBPIXELS / 2);
        vi odd = half & SUBPIXELS / 2, even = odd ^ SUBPIXELS / 2;
        center = (struct point){((center.x + even) & ~255) + odd, ((center.y + even) & ~255) + odd};
    }
    store_plane(setup, setup->primitives->from_middle[0],
                plane_from(setup, center, vf_splat(1), vf_splat(0)));
    store_plane(setup, setup->primitives->from_middle[1],
                plane_from(setup, center, vf_splat(0), vf_splat(1)));
    vf_store(setup->primitives->half_length + setup->slot, size / 2);
    return store_rectangle(setup, (struct point){center.x - half, center.y - half},
                           (struct point){center.x + half, center.y + half}, &vertex);
}

ALWAYS_INLINE vi to_subpixels(vf coordinate)
{
    return vi_round(vf_clamp(coordinate, MIN_COORDINATE, MAX_COORDINATE) * SUBPIXELS);
}

static unsigned set_up_pixels(struct setup *setup, const struct bins *bins, vi groups)
{
    struct primitives *primitives = setup->primitives;
    vf x, y, zoom_x, zoom_y, width, height;
    for (int lane = 0; lane < LANES; lane++) {
        primitives->pixels[setup->slot + lane] = bins->groups[groups[lane]].pixels;
        const struct pipe_pixels *pixels = &primitives->pixels[setup->slot + lane]->pixels;
        x[lane] = pixels->origin->position[0];
        y[lane] = pixels->origin->position[1];
        zoom_x[lane] = pixels->zoom_x;
        zoom_y[lane] = pixels->zoom_y;
        width[lane] = (float)pixels->width;
        height[lane] = (float)pixels->height;
    }

    vf origin_x = vf_from_int(setup->origin.x) / SUBPIXELS,
       origin_y = vf_from_int(setup->origin.y) / SUBPIXELS;
    store_plane(setup, primitives->source[0], (struct plane){1 / zoom_x, {0}, (origin_x - x) / zoom_x});
    store_plane(setup, primitives->source[1], (struct plane){{0}, 1 / zoom_y, (origin_y - y) / zoom_y});
    struct vertex vertex = load_vertex(setup, 0);
    return store_rectangle(
        setup, (struct point){to_subpixels(x), to_subpixels(y)},
        (struct point){to_subpixels(x + zoom_x * width), to_subpixels(y + zoom_y * height)}, &vertex);
}

unsigned setup_primitives(struct setup *setup, const struct setup_request *request, struct outlines *outlines,
                          struct primitives *primitives, int slot)
{
    setup->state = request->state;
    setup->variant = request->state->variant;
    setup->words = request->bins->words;
    setup->bounds = request->bounds;
    setup->outlines = outlines;
    setup->primitives = primitives;
    setup->slot = slot;
    setup->edge_sizes = vi_splat(0);
    setup->origin = (struct point){request->tile_x * (TILE_SIZE * SUBPIXELS) + SUBPIXELS / 2,
                                   vi_splat(request->tile_y * TILE_SIZE * SUBPIXELS + SUBPIXELS / 2)};

    vi fields[4];
    vi_gather_records(fields, request->entries, vi_min(vi_lane_numbers(), vi_splat(request->count - 1)),
                      sizeof *request->entries);
    UNROLLED
    for (int corner = 0; corner < 3; corner++)
        vi_store(setup->vertices[corner], fields[corner]);
    setup->flags = (vi)((vu)fields[3] >> 16);

    enum shape shape = setup->variant->key.shape;
    unsigned live = shape == SHAPE_TRIANGLE ? set_up_triangles(setup)
                    : shape == SHAPE_LINE   ? set_up_lines(setup)
                    : shape == SHAPE_POINT  ? set_up_points(setup)
                                            : set_up_pixels(setup, request->bins, fields[3] & 0xffff);
    return live & ((1U << request->count) - 1);
}
