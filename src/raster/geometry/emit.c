/* Puts surviving primitives, and rectangles of pixels, into bins. */
#include "raster/geometry/geometry.h"

#include "raster/fragment/depth.h"

#include <math.h>
#include <stdlib.h>

static bool serves(const struct fragment_state *state, const struct fragment_inputs *inputs)
{
    return state && state->pixel == inputs->pixel && state->variant->key.shape == inputs->shape &&
           state->variant->key.pixels_kind == inputs->pixels_kind &&
           memcmp(&state->layout, inputs->layout, sizeof state->layout) == 0;
}

/* Makes a fragment state unless an earlier one of this segment serves. Returns NULL when memory runs out. */
static const struct fragment_state *find_state(struct geometry *geometry, enum shape shape)
{
    const struct fragment_inputs inputs = {
        geometry->pixel_state, geometry->framebuffer, &geometry->layout, shape,
        shape == SHAPE_PIXELS ? geometry->command->pixels->pixels.kind : 0};
    size_t index = (((uintptr_t)inputs.pixel * 0x9e3779b97f4a7c15 >> 32) + shape) % EARLIER_STATES;
    if (serves(geometry->earlier_states[index], &inputs))
        return geometry->earlier_states[index];
    struct fragment_state *state = fragment_state_create(&geometry->binner.arena, &inputs);
    if (state && geometry->hooks.state_created)
        state = geometry->hooks.state_created(geometry, state);
    return geometry->earlier_states[index] = state;
}

/* Returns false when memory runs out. */
static bool start_group(struct geometry *geometry, enum shape shape)
{
    const struct fragment_state *state = geometry->states[shape] = find_state(geometry, shape);
    geometry->binner.failed |= !state;
    if (!state)
        return false;
    geometry->groups[shape] = binner_add_group(
        &geometry->binner, (struct bin_group){
                               .state = state,
                               .pixels = shape == SHAPE_PIXELS ? geometry->command->pixels : NULL,
                               .targets_used = state->variant->targets_used,
                               .targets_written = state->variant->targets_written,
                           });
    return geometry->groups[shape] >= 0;
}

ALWAYS_INLINE bool has_group(struct geometry *geometry, enum shape shape)
{
    return geometry->groups[shape] >= 0 || start_group(geometry, shape);
}

static void forget_groups(struct geometry *geometry)
{
    for (int shape = 0; shape < SHAPE_COUNT; shape++)
        geometry->groups[shape] = -1;
}

static void bin_point(struct geometry *geometry, uint32_t provoking, uint32_t point, unsigned flags)
{
    if (!has_group(geometry, SHAPE_POINT))
        return;
    const struct screen_vertex *vertex = binner_vertex(&geometry->binner, point);
    float size = *(const float *)binner_words(&geometry->binner,
                                              point + geometry->layout.offsets[VARYING_POINT_SIZE][0]);
    int reach = (int)(CLAMP(size, 0, PIPE_MAX_POINT_SIZE) / 2) + 2, x = vertex->x >> 16, y = vertex->y >> 16;
    binner_add_rect(&geometry->binner,
                    bin_entry_of(provoking, point, point, geometry->groups[SHAPE_POINT], flags),
                    rect_intersect((struct pipe_rect){x - reach, y - reach, x + reach + 1, y + reach + 1},
                                   geometry->states[SHAPE_POINT]->bounds));
}

static void bin_line(struct geometry *geometry, uint32_t provoking, uint32_t start, uint32_t end,
                     unsigned flags)
{
    if (!has_group(geometry, SHAPE_LINE))
        return;
    const struct fragment_state *state = geometry->states[SHAPE_LINE];
    if (geometry->rasterizer->line_stipple) {
        const struct screen_vertex *a = binner_vertex(&geometry->binner, start),
                                   *b = binner_vertex(&geometry->binner, end);
        float dx = (float)abs((b->x >> 8) - (a->x >> 8)) / SUBPIXELS,
              dy = (float)abs((b->y >> 8) - (a->y >> 8)) / SUBPIXELS;
        float period = 16.0F * CLAMP(geometry->rasterizer->stipple_factor, 1, 256);
        flags |= (unsigned)(geometry->stipple_count + 0.5F) & ENTRY_STIPPLE;
        geometry->stipple_count =
            fmodf(geometry->stipple_count +
                      (state->variant->key.exact_shape ? sqrtf(dx * dx + dy * dy) : MAX(dx, dy)),
                  period);
    }
    binner_add_line(&geometry->binner,
                    bin_entry_of(provoking, start, end, geometry->groups[SHAPE_LINE], flags), state->bounds,
                    state->reach);
}

static void bin_triangle(struct geometry *geometry, uint32_t a, uint32_t b, uint32_t c, unsigned edges)
{
    if (!has_group(geometry, SHAPE_TRIANGLE))
        return;
    const struct fragment_state *state = geometry->states[SHAPE_TRIANGLE];
    binner_add_triangle(&geometry->binner, bin_entry_of(a, b, c, geometry->groups[SHAPE_TRIANGLE], edges),
                        state->bounds, state->reach);
}

/* Twice the polygon's area and, times that, its depth slopes, by Newell's method. */
struct slope {
    double area, x, y;
};

static struct slope find_slope(const struct binner *binner, const uint32_t *vertices, int count)
{
    struct slope slope = {0};
    for (int i = 0, before = count - 1; i < count; before = i++) {
        const struct screen_vertex *a = binner_vertex(binner, vertices[before]),
                                   *b = binner_vertex(binner, vertices[i]);
        double ax = a->x >> 8, ay = a->y >> 8, bx = b->x >> 8, by = b->y >> 8, z = (double)a->z + b->z;
        slope.area += (ax - bx) * (ay + by);
        slope.x += (ay - by) * z;
        slope.y += (ax - bx) * z;
    }
    return slope;
}

/* Replaces the vertices with copies, since their neighbours may want another offset. */
static bool offset_vertices(struct geometry *geometry, uint32_t *vertices, int count, struct slope slope)
{
    struct binner *binner = &geometry->binner;
    size_t words = geometry->layout.words;
    double steepest = slope.area != 0 ? SUBPIXELS * MAX(fabs(slope.x), fabs(slope.y)) / fabs(slope.area) : 0;
    float farthest = 0;
    for (int i = 0; i < count; i++)
        farthest = MAX(farthest, binner_vertex(binner, vertices[i])->z);
    float resolution =
        depth_resolution(vf_splat(farthest), framebuffer_has_float_depth(geometry->framebuffer))[0];
    float offset = (float)steepest * geometry->rasterizer->offset_factor +
                   resolution * geometry->rasterizer->offset_units;
    if (!binner_reserve(binner, &binner->words, count * words, sizeof(uint32_t)))
        return false;
    for (int i = 0; i < count; i++, binner->words.count += words) {
        memcpy(binner_words(binner, binner->words.count), binner_words(binner, vertices[i]),
               words * sizeof(uint32_t));
        vertices[i] = binner->words.count;
        binner_vertex(binner, vertices[i])->z += offset;
    }
    return true;
}

static void bin_fan(struct geometry *geometry, const uint32_t *vertices, int count, unsigned outline)
{
    for (int i = 1; i + 1 < count; i++)
        bin_triangle(geometry, vertices[0], vertices[i], vertices[i + 1],
                     (i == 1 && outline & 1) | (outline >> i & 1) << 1 |
                         (i + 2 == count && outline >> (i + 1) & 1) << 2);
}

static void bin_polygon(struct geometry *geometry, uint32_t *vertices, int count, unsigned outline,
                        unsigned original)
{
    if (!geometry_is_unfilled(geometry)) {
        bin_fan(geometry, vertices, count, outline);
        return;
    }
    const struct pipe_rasterizer *rasterizer = geometry->rasterizer;
    struct slope slope = find_slope(&geometry->binner, vertices, count);
    enum pipe_face face = (slope.area > 0) != rasterizer->front_clockwise ? PIPE_FRONT : PIPE_BACK;
    enum pipe_fill fill = rasterizer->fill[face];
    if (rasterizer->cull[face])
        return;
    if (fill == PIPE_FILL_SOLID) {
        bin_fan(geometry, vertices, count, outline);
        return;
    }
    if (rasterizer->offset[fill] && !offset_vertices(geometry, vertices, count, slope))
        return;
    unsigned flags = face == PIPE_BACK ? ENTRY_BACK : 0;
    FOR_EACH_BIT (i, fill == PIPE_FILL_LINE ? outline : outline & original) {
        uint32_t provoking = vertices[rasterizer->flat ? 0 : i];
        if (fill == PIPE_FILL_LINE)
            bin_line(geometry, provoking, vertices[i], vertices[(int)i + 1 < count ? i + 1 : 0], flags);
        else
            bin_point(geometry, provoking, vertices[i], flags);
    }
}

unsigned geometry_outline(const struct geometry *geometry, int primitive)
{
    const struct pipe_cluster *cluster = geometry->cluster;
    unsigned outline = cluster->flags[primitive] & CLUSTER_EDGES;
    if (cluster->flags[primitive] & CLUSTER_EDGE_FLAGS && geometry_is_unfilled(geometry))
        FOR_EACH_BIT (corner, outline)
            if (geometry_fetch_one(geometry, PIPE_ATTRIB_EDGE_FLAG, cluster->corners[corner][primitive]) == 0)
                outline &= ~(1U << corner);
    return outline;
}

static uint32_t pack_clipped(struct geometry *geometry, int primitive, const struct polygon *polygon)
{
    _Alignas(64) float values[VARYING_SLOTS][4][MAX_CLIPPED_VERTICES];
    struct column varyings[VARYING_SLOTS][4];
    FOR_EACH_BIT (varying, geometry->varying_set | 1 << VARYING_POSITION)
        for (int component = 0; component < 4; component++) {
            float *to = memset(values[varying][component], 0, sizeof values[0][0]);
            varyings[varying][component] = (struct column){to, ~0U};
            if (varying == VARYING_POSITION)
                for (int i = 0; i < polygon->count; i++)
                    to[i] = (float)polygon->vertices[i].clip[component];
            else if (varying <= VARYING_BACK_SECONDARY || geometry->layout.offsets[varying][component])
                geometry_interpolate(geometry, primitive, polygon, (int)varying, component, to);
        }
    struct screen_vertex screen[MAX_CLIPPED_VERTICES];
    geometry_project(geometry, varyings[VARYING_POSITION], 0, polygon->count, screen);
    return geometry_pack(geometry, varyings, screen, NULL, polygon->count);
}

ALWAYS_INLINE uint32_t record_of(const struct geometry *geometry, int corner, int primitive)
{
    return geometry->first_word +
           geometry_shaded(geometry, geometry->cluster->corners[corner][primitive]) * geometry->layout.words;
}

static void bin_survivor(struct geometry *geometry, int survivor)
{
    enum pipe_shape shape = geometry->cluster->shape;
    int primitive = survivor & SURVIVOR_NUMBER, count = shape;
    unsigned outline = shape == PIPE_SHAPE_TRIANGLE ? geometry_outline(geometry, primitive) : 0,
             original = CLUSTER_EDGES;
    uint32_t vertices[MAX_CLIPPED_VERTICES];
    if (geometry->cluster->flags[primitive] & CLUSTER_STIPPLE_RESET)
        geometry->stipple_count = 0;
    for (int corner = 0; corner < 3; corner++)
        vertices[corner] = record_of(geometry, corner, primitive);

    if (survivor & SURVIVOR_CLIPPED) {
        struct polygon polygon;
        if (!geometry_clip(geometry, primitive, outline, geometry->clips_to_view, &polygon))
            return;
        uint32_t first = pack_clipped(geometry, primitive, &polygon);
        if (geometry->binner.failed)
            return;
        for (count = 0; count < polygon.count; count++)
            vertices[count] = first + count * geometry->layout.words;
        outline = polygon.outline;
        original = polygon.original;
    }
    if (shape == PIPE_SHAPE_TRIANGLE)
        bin_polygon(geometry, vertices, count, outline, original);
    else if (shape == PIPE_SHAPE_LINE)
        bin_line(geometry, vertices[1], vertices[0], vertices[1], 0);
    else
        bin_point(geometry, vertices[0], vertices[0], 0);
}

/* Culling has found these primitives' tiles, and most have only one or two. Returns the first survivor that
 * has more. */
ALWAYS_INLINE int bin_small_ones(struct geometry *geometry, enum shape shape, const uint32_t *records,
                                 int first)
{
    const int count = geometry->survivor_count;
    const struct pipe_cluster *cluster = geometry->cluster;
    const uint8_t *corners[3] = {cluster->corners[0], cluster->corners[1], cluster->corners[2]};
    const int group = geometry->groups[shape];
    const struct binner_space space = binner_reserve_entries(&geometry->binner, 2 * (size_t)(count - first));
    if (!space.entries)
        return count;
    size_t added = 0;
    const uint16_t *next = geometry->survivors + first;
    for (const uint16_t *end = geometry->survivors + count; next < end; next++) {
        size_t primitive = *next & SURVIVOR_NUMBER;
        uint32_t tiles = geometry->tiles[primitive];
        if (UNLIKELY(tiles == MANY_TILES))
            break;
        uint32_t a = records[corners[0][primitive]],
                 b = shape == SHAPE_POINT ? a : records[corners[1][primitive]];
        const unsigned rows = geometry->rows[primitive];
        quarter entry = shape == SHAPE_TRIANGLE
                            ? bin_entry_of(a, b, records[corners[2][primitive]], group, rows)
                            : bin_entry_of(b, a, b, group, rows);
        memcpy(space.entries + added, &entry, sizeof entry);
        memcpy(space.entries + added + 1, &entry, sizeof entry);
        memcpy(space.tiles + added, &tiles, sizeof tiles);
        added += 1 + ((uint16_t)tiles != tiles >> 16);
    }
    binner_keep_entries(&geometry->binner, added);
    return (int)(next - geometry->survivors);
}

ALWAYS_INLINE void bin_by_tiles(struct geometry *geometry, enum shape shape)
{
    _Alignas(64) uint32_t records[COLUMN_LENGTH];
    for (int vertex = 0; vertex < geometry->cluster->vertex_count; vertex += LANES) {
        typedef uint8_t bytes __attribute__((vector_size(LANES), aligned(1)));
        vi shaded = geometry->compacted
                        ? __builtin_convertvector(*(const bytes *)(geometry->shaded_as + vertex), vi)
                        : vi_lane_numbers() + vertex;
        vi_store(records + vertex, vi_multiply_halves(shaded, vi_splat(geometry->layout.words)) +
                                       (int32_t)geometry->first_word);
    }
    for (int i = 0; (i = bin_small_ones(geometry, shape, records, i)) < geometry->survivor_count; i++) {
        int survivor = geometry->survivors[i];
        if (survivor & SURVIVOR_CLIPPED || shape != SHAPE_TRIANGLE)
            bin_survivor(geometry, survivor);
        else
            bin_triangle(geometry, record_of(geometry, 0, survivor), record_of(geometry, 1, survivor),
                         record_of(geometry, 2, survivor), 0);
    }
}

void geometry_bin_survivors(struct geometry *geometry)
{
    geometry_choose_layout(geometry);
    geometry->first_word = geometry_pack(geometry, geometry->varyings, geometry->screen,
                                         geometry->compacted ? geometry->shaded_from : NULL, geometry->count);
    forget_groups(geometry);
    if (geometry->binner.failed)
        return;
    size_t first_group = geometry->binner.groups.count;
    float stipple_count = geometry->stipple_count;
    enum shape shape = geometry_shape(geometry);
    if (!geometry->has_tiles) {
        for (int i = 0; i < geometry->survivor_count; i++)
            bin_survivor(geometry, geometry->survivors[i]);
    } else if (!start_group(geometry, shape)) {
        return;
    } else if (shape == SHAPE_TRIANGLE) {
        bin_by_tiles(geometry, SHAPE_TRIANGLE);
    } else if (shape == SHAPE_LINE) {
        bin_by_tiles(geometry, SHAPE_LINE);
    } else {
        bin_by_tiles(geometry, SHAPE_POINT);
    }
    if (geometry->hooks.groups_added)
        geometry->hooks.groups_added(geometry, geometry->cluster, first_group, stipple_count);
}

static int bounded_floor(float value) { return (int)floorf(CLAMP(value, MIN_COORDINATE, MAX_COORDINATE)); }

void geometry_bin_pixels(struct geometry *geometry, const struct pipe_pixels_command *command)
{
    const struct pipe_pixels *pixels = &command->pixels;
    const struct pipe_vertex *origin = pixels->origin;
    float x0 = origin->position[0], y0 = origin->position[1], x1 = x0 + pixels->zoom_x * pixels->width,
          y1 = y0 + pixels->zoom_y * pixels->height;
    struct pipe_rect rect = {bounded_floor(MIN(x0, x1)), bounded_floor(MIN(y0, y1)),
                             bounded_floor(MAX(x0, x1)) + 1, bounded_floor(MAX(y0, y1)) + 1};
    rect = rect_intersect(rect, geometry->pixel_state->scissor);
    if (rect_is_empty(rect))
        return;

    geometry->varying_set = geometry->pixel_state->varyings;
    FOR_EACH_BIT (varying, geometry->varying_set) {
        const float *values = varying == VARYING_COLOR       ? origin->color
                              : varying == VARYING_SECONDARY ? origin->secondary
                              : varying == VARYING_FOG       ? (const float[4]){origin->fog, 0, 0, 1}
                              : varying >= VARYING_GENERIC0  ? (const float[4]){0, 0, 0, 1}
                                                             : origin->texcoords[varying - VARYING_TEXCOORD0];
        for (int component = 0; component < 4; component++)
            geometry->varyings[varying][component] = constant_column(geometry, values[component]);
    }
    geometry_choose_layout(geometry);
    struct screen_vertex screen = {.z = origin->position[2] * geometry->depth_scale, .inv_w = 1};
    uint32_t vertex = geometry->first_word = geometry_pack(geometry, geometry->varyings, &screen, NULL, 1);

    if (!start_group(geometry, SHAPE_PIXELS))
        return;
    binner_add_rect(&geometry->binner,
                    bin_entry_of(vertex, vertex, vertex, geometry->groups[SHAPE_PIXELS], 0), rect);
    if (geometry->hooks.groups_added)
        geometry->hooks.groups_added(geometry, NULL, geometry->groups[SHAPE_PIXELS], 0);
}
