/* Counts clipping and culling as the chip does them: with no guard band, and keeping triangles that cover no
 * pixel. */
#include "raster/count/count.h"

#include "model/model.h"

#include <stdlib.h>

struct segment_counts *count_start_segment(struct pipe_segment *segment)
{
    if (!segment->pass->counted)
        return NULL;
    size_t commands = 0;
    for (const struct pipe_command *command = segment->commands; command; command = command->next)
        commands++;
    segment->counts = calloc(1, sizeof(struct segment_counts) + commands * sizeof(struct command_counts));
    if (!segment->counts)
        *segment->pass->faults |= PIPE_FAULT_MEMORY;
    segment->pass->result_bytes += commands * sizeof(struct command_counts);
    return segment->counts;
}

void count_start_command(struct geometry *geometry, struct segment_counts *counts)
{
    geometry->counts = &counts->commands[counts->command_count++];
    geometry->counts->first_binned = geometry->binner.entries.count;
    geometry_forget_states(geometry);
}

void count_end_segment(struct geometry *geometry, struct segment_counts *counts)
{
    const struct growing *binned = &geometry->binner.entries;
    const uint16_t *tiles = geometry->binner.tiles.items;
    geometry->counts = NULL;
    if (!binned->count || !model_is_sampling())
        return;
    counts->binned = malloc(binned->count * sizeof *counts->binned);
    counts->binned_count = binned->count;
    for (size_t i = 0; counts->binned && i < binned->count; i++)
        counts->binned[i] =
            (struct binned){((const struct bin_entry *)binned->items)[i], tiles[i] & 255, tiles[i] >> 8};
}

/* The clip codes that any of a primitive's corners has, and that all have. */
struct codes {
    unsigned any_view, all_view, any_plane, all_plane;
    bool invalid;
};

ALWAYS_INLINE struct codes find_codes(const struct screen_vertex *const v[3])
{
    unsigned any_y = v[0]->y | v[1]->y | v[2]->y;
    return (struct codes){(v[0]->x | v[1]->x | v[2]->x) & OUT_VIEW, v[0]->x & v[1]->x & v[2]->x & OUT_VIEW,
                          any_y & OUT_USER, v[0]->y & v[1]->y & v[2]->y & OUT_USER, any_y & OUT_INVALID};
}

/* For a triangle that may reach behind the eye. */
static bool is_counterclockwise_in_clip_space(const struct geometry *geometry, int primitive)
{
    double x[3], y[3], w[3];
    for (int corner = 0; corner < 3; corner++) {
        int vertex = geometry->cluster->corners[corner][primitive];
        x[corner] = column_value(geometry->clip[0], vertex);
        y[corner] = column_value(geometry->clip[1], vertex);
        w[corner] = column_value(geometry->clip[3], vertex);
    }
    return x[0] * (y[1] * w[2] - y[2] * w[1]) + x[1] * (y[2] * w[0] - y[0] * w[2]) +
               x[2] * (y[0] * w[1] - y[1] * w[0]) >
           0;
}

ALWAYS_INLINE bool is_counterclockwise(const struct screen_vertex *const v[3])
{
    int64_t x = v[0]->x >> 8, y = v[0]->y >> 8;
    return ((v[1]->x >> 8) - x) * ((v[2]->y >> 8) - y) > ((v[2]->x >> 8) - x) * ((v[1]->y >> 8) - y);
}

static int clip_to_planes(struct work *work, const struct geometry *geometry, int primitive)
{
    struct polygon polygon;
    geometry_clip_to_planes(geometry, primitive, &polygon);
    if (polygon.count < 3) {
        work->plane_rejected++;
        return 0;
    }
    work->plane_cut++;
    work->plane_cut_vertices += polygon.count;
    return polygon.count - 2;
}

/* The `triangles` that the planes left are clipped as the one polygon that they are. */
static int clip_to_frustum(struct work *work, const struct geometry *geometry, int primitive,
                           struct codes codes, int triangles)
{
    struct polygon polygon;
    if (codes.all_view || codes.invalid || !geometry_clip(geometry, primitive, 0, true, &polygon)) {
        work->frustum_rejected += triangles;
        return 0;
    }
    work->frustum_cut += triangles;
    work->frustum_cut_vertices += polygon.count - 2 + 2 * triangles;
    return polygon.count - 2;
}

static void count_triangles(struct work *work, const struct geometry *geometry)
{
    const struct pipe_cluster *cluster = geometry->cluster;
    const struct pipe_rasterizer *rasterizer = geometry->rasterizer;
    int after_planes = 0, after_frustum = 0, culled = 0;
    for (int i = 0; i < cluster->primitive_count; i++) {
        const struct screen_vertex *const v[3] = {&geometry->screen[cluster->corners[0][i]],
                                                  &geometry->screen[cluster->corners[1][i]],
                                                  &geometry->screen[cluster->corners[2][i]]};
        struct codes codes = find_codes(v);
        int triangles = codes.any_plane ? clip_to_planes(work, geometry, i) : 1;
        after_planes += triangles;
        if (triangles && (codes.any_view || codes.invalid))
            triangles = clip_to_frustum(work, geometry, i, codes, triangles);
        if (!triangles)
            continue;
        after_frustum += triangles;
        bool counterclockwise =
            codes.any_view ? is_counterclockwise_in_clip_space(geometry, i) : is_counterclockwise(v);
        culled += triangles * rasterizer->cull[counterclockwise == rasterizer->front_clockwise];
    }
    work->triangles_after_planes += after_planes;
    work->triangles_after_frustum += after_frustum;
    work->vertices_to_window += 3 * after_frustum;
    work->triangles_culled += culled;
    work->triangles_rasterized += after_frustum - culled;
}

static void count_lines_or_points(struct work *work, const struct geometry *geometry)
{
    const struct pipe_cluster *cluster = geometry->cluster;
    int seen = 0;
    for (int i = 0; i < cluster->primitive_count; i++) {
        const struct screen_vertex *end = &geometry->screen[cluster->corners[1][i]];
        struct codes codes = find_codes(
            (const struct screen_vertex *const[3]){&geometry->screen[cluster->corners[0][i]], end, end});
        struct polygon polygon;
        seen += !(codes.all_view || codes.all_plane || codes.invalid) &&
                (!(codes.any_view || codes.any_plane) || geometry_clip(geometry, i, 0, true, &polygon));
    }
    work->vertices_to_window += seen * (int)cluster->shape;
    if (cluster->shape == PIPE_SHAPE_LINE)
        work->lines_rasterized += seen;
    else
        work->points_rasterized += seen;
}

static void count_cluster(const struct geometry *geometry)
{
    if (geometry->cluster->shape == PIPE_SHAPE_TRIANGLE)
        count_triangles(&geometry->counts->work, geometry);
    else
        count_lines_or_points(&geometry->counts->work, geometry);
}

const struct geometry_hooks count_hooks = {.positions_found = count_cluster,
                                           .state_created = count_with_state};
