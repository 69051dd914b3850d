#include "model/equations.h"

struct workload workload_measure(const struct work *work, const struct tally_row kinds[TALLY_KINDS])
{
    struct workload workload = {
        .planes = {ratio_of(work->plane_cut, work->triangles_in),
                   ratio_of(work->plane_rejected, work->triangles_in),
                   ratio_of(work->plane_cut_vertices, work->plane_cut)},
        .frustum = {ratio_of(work->frustum_cut, work->triangles_after_planes),
                    ratio_of(work->frustum_rejected, work->triangles_after_planes),
                    ratio_of(work->frustum_cut_vertices, work->frustum_cut)},
        .culled = ratio_of(work->triangles_culled, work->triangles_after_frustum),
        .pixels_a_triangle = ratio_of(work->triangle_pixels, work->triangles_rasterized),
    };
    for (int kind = 0; kind < TALLY_KINDS; kind++) {
        double count = workload.primitives[kind] = kinds[kind].primitives;
        double parts = ratio_of(kinds[kind].parts, count);
        /* A mean side is exact only if all have one size, so grids and patches are summed one by one. */
        workload.sizes[kind] = kind >= TALLY_GRID
                                   ? (struct tally_size){parts, ratio_of(kinds[kind].vertices, count)}
                                   : tally_size(kind, kind == PIPE_POLYGON ? parts + 2 : parts, 0);
    }
    return workload;
}

static double growth(struct clipping clipping)
{
    return 1 - clipping.rejected + clipping.cut * (clipping.vertices - 3);
}

struct solution workload_solve(const struct workload *workload)
{
    struct solution solution = {0};
    for (int kind = PIPE_TRIANGLES; kind < TALLY_KINDS; kind++) {
        solution.triangles += workload->primitives[kind] * workload->sizes[kind].parts;
        solution.vertices += workload->primitives[kind] * workload->sizes[kind].vertices;
    }
    solution.after_planes = growth(workload->planes) * solution.triangles;
    solution.after_frustum = growth(workload->frustum) * solution.after_planes;
    solution.after_culling = (1 - workload->culled) * solution.after_frustum;
    solution.pixels = workload->pixels_a_triangle * solution.after_culling;
    solution.load_ratio = ratio_of(solution.pixels, solution.vertices);
    double quads = workload->sizes[PIPE_QUAD_STRIP].parts / 2;
    solution.quad_strip_sharing = 3 * quads / (quads + 1);
    return solution;
}
