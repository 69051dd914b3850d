/* What the Firefly1 chip does for a draw, an object, a frame or a whole run. */
#pragma once

/* These are the keys of a report, so a name never changes. docs/reports.md describes them. */
/* clang-format off */
#define WORK_COUNTS(X) \
    X(frames) X(commands) X(draws) X(halts) \
    X(vertices_in) X(normals_normalized) X(vertices_shaded) \
    X(triangles_in) X(lines_in) X(points_in) X(corners_in) \
    X(plane_cut) X(plane_cut_vertices) X(plane_rejected) X(triangles_after_planes) \
    X(frustum_cut) X(frustum_cut_vertices) X(frustum_rejected) X(triangles_after_frustum) \
    X(vertices_to_window) X(triangles_culled) \
    X(triangles_rasterized) X(lines_rasterized) X(points_rasterized) X(triangle_pixels) \
    X(pixels_shaded) X(texture_fetches) X(pixels_passed) \
    X(pixels_written) X(pixels_blended) X(pixels_cleared) X(pixels_composed) \
    X(objects) X(objects_reused)

#define WORK_MODELLED(X) \
    X(texture_misses) X(texture_reloads) \
    X(vertices_saved_by_objects) X(pixels_saved_by_objects) X(vertices_saved_by_detail)
/* clang-format on */

enum stage_number {
    STAGE_COMMAND,
    STAGE_TRANSFORM,
    STAGE_NORMALS,
    STAGE_VERTEX_SHADER,
    STAGE_ASSEMBLY,
    STAGE_PLANES,
    STAGE_FRUSTUM,
    STAGE_WINDOW,
    STAGE_CULLING,
    STAGE_RASTERIZER,
    STAGE_PIXEL_SHADER,
    STAGE_FRAGMENTS,
    STAGE_COLOR_BUFFER,
    STAGE_COUNT,
};

/* The busy cycles of the two shaders. The vertex shader runs the two stages before its own, too. */
struct shader_cycles {
    double vertex, pixel;
};

#define WORK_MEMBER(name) double name;

/* Nothing but doubles, so that it adds as an array. Counts are exact up to 2^53. */
struct work {
    WORK_COUNTS(WORK_MEMBER)
    WORK_MODELLED(WORK_MEMBER)
    double cycles[STAGE_COUNT];
    struct shader_cycles halted; /* the part of their cycles that a halt followed */
    struct shader_cycles saved_by_objects, saved_by_detail;
};

static inline void work_add(struct work *sum, const struct work *more)
{
    for (unsigned i = 0; i < sizeof *sum / sizeof(double); i++)
        ((double *)sum)[i] += ((const double *)more)[i];
}

static inline struct shader_cycles work_shader_cycles(const struct work *work)
{
    const double *cycles = work->cycles;
    return (struct shader_cycles){cycles[STAGE_TRANSFORM] + cycles[STAGE_NORMALS] +
                                      cycles[STAGE_VERTEX_SHADER],
                                  cycles[STAGE_PIXEL_SHADER]};
}

static inline void shader_cycles_add(struct shader_cycles *sum, struct shader_cycles more)
{
    sum->vertex += more.vertex;
    sum->pixel += more.pixel;
}

/* 0 where there is nothing to divide by. */
static inline double ratio_of(double part, double whole) { return whole > 0 ? part / whole : 0; }
