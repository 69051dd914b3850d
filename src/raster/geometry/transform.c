/* Positions and normals, from object space to the window. */
#include "raster/geometry/geometry.h"
#include "util/matrix.h"

#include <math.h>

static bool has_fixed_position(const struct geometry *geometry)
{
    const struct program *program = geometry->vertex_state->program;
    return !program || program->position_invariant;
}

void geometry_prepare_transform(struct geometry *geometry)
{
    const struct pipe_transform *transform = geometry->command->transform;
    matrix_multiply(geometry->object_to_clip, transform->projection, transform->modelview);

    const struct pipe_clip *clip = geometry->vertex_state->clip;
    if (clip->count) {
        float transposed[16];
        matrix_transpose(transposed, has_fixed_position(geometry) ? transform->modelview : matrix_identity);
        for (int k = 0; k < clip->count; k++)
            matrix_transform(geometry->clip_planes[k], transposed, clip->planes[k]);
    }

    const struct pipe_viewport *viewport = geometry->pixel_state->viewport;
    geometry->viewport_scale[0] = 0.5F * viewport->width;
    geometry->viewport_scale[1] = 0.5F * viewport->height;
    geometry->viewport_scale[2] = 0.5F * (viewport->depth_far - viewport->depth_near);
    geometry->viewport_center[0] = viewport->x + geometry->viewport_scale[0];
    geometry->viewport_center[1] = viewport->y + geometry->viewport_scale[1];
    geometry->viewport_center[2] = 0.5F * (viewport->depth_far + viewport->depth_near);
    if (viewport->flip_y)
        geometry->viewport_scale[1] = -geometry->viewport_scale[1];
    if (viewport->depth_zero_to_one) {
        geometry->viewport_scale[2] = viewport->depth_far - viewport->depth_near;
        geometry->viewport_center[2] = viewport->depth_near;
    }
}

bool geometry_may_see(const struct geometry *geometry, const struct pipe_cluster *cluster)
{
    typedef float four __attribute__((vector_size(16), aligned(4)));
    if (cluster->extent[0] < 0 || !has_fixed_position(geometry))
        return true;
    /* For the planes w + x, w + y and w + z at once, then for w - x and so on: the most that each can be. */
    const four *columns = (const four *)geometry->object_to_clip;
    quarter outside = {0};
    for (int sign = -1; sign <= 1; sign += 2) {
        four most = columns[3][3] + columns[3] * (float)sign,
             size = (four)((quarter)columns[3] & INT32_MAX) + fabsf(columns[3][3]);
        for (int axis = 0; axis < 3; axis++) {
            four slope = columns[axis][3] + columns[axis] * (float)sign;
            most +=
                slope * cluster->center[axis] + (four)((quarter)slope & INT32_MAX) * cluster->extent[axis];
            size += ((four)((quarter)columns[axis] & INT32_MAX) + fabsf(columns[axis][3])) *
                    (fabsf(cluster->center[axis]) + cluster->extent[axis]);
        }
        outside |= most < size * -0x1p-18F; /* by more than rounding can explain */
    }
    return !(outside[0] | outside[1]) && (!outside[2] || geometry->rasterizer->depth_clamp);
}

ALWAYS_INLINE vf dot4(const float *row, int step, const vf v[4])
{
    return row[0] * v[0] + row[step] * v[1] + row[2 * step] * v[2] + row[3 * step] * v[3];
}

ALWAYS_INLINE void load4(vf v[4], const struct column columns[4], ptrdiff_t vertex)
{
    UNROLLED
    for (int k = 0; k < 4; k++)
        v[k] = column_at(columns[k], vertex);
}

struct column geometry_dot(struct geometry *geometry, const float plane[4], const struct column in[4])
{
    struct column result;
    float *out = new_column(geometry, &result);
    for (ptrdiff_t i = 0; i < geometry->count; i += LANES) {
        vf v[4];
        load4(v, in, i);
        vf_store(out + i, dot4(plane, 1, v));
    }
    return result;
}

void geometry_multiply(struct geometry *geometry, struct column out[4], const float matrix[16],
                       const struct column in[4])
{
    const struct column from[4] = {in[0], in[1], in[2], in[3]};
    float *to[4];
    UNROLLED
    for (int row = 0; row < 4; row++)
        to[row] = new_column(geometry, &out[row]);
    for (ptrdiff_t i = 0, count = geometry->count; i < count; i += LANES) {
        vf v[4];
        load4(v, from, i);
        UNROLLED
        for (int row = 0; row < 4; row++)
            vf_store(to[row] + i, dot4(matrix + row, 4, v));
    }
}

void geometry_project(const struct geometry *geometry, const struct column clip[4], int planes, int count,
                      struct screen_vertex *screen)
{
    const float middle = (MIN_COORDINATE + MAX_COORDINATE) / 2.0F,
                guard = MAX_COORDINATE - GUARD_MARGIN - middle;
    const struct column from[4] = {clip[0], clip[1], clip[2], clip[3]};
    const float *scale = geometry->viewport_scale, *center = geometry->viewport_center;
    const float depth_units = geometry->depth_scale;
    const int32_t near_bits = geometry->pixel_state->viewport->depth_zero_to_one ? 0 : -1;
    const int32_t out_near = geometry->rasterizer->depth_clamp ? 0 : OUT_NEAR,
                  out_far = geometry->rasterizer->depth_clamp ? 0 : OUT_FAR;
    for (ptrdiff_t i = 0; i < count; i += LANES) {
        vf v[4];
        load4(v, from, i);
        vf w = v[3], inv_w = 1 / w;
        vf x = v[0] * inv_w * scale[0] + center[0], y = v[1] * inv_w * scale[1] + center[1],
           z = v[2] * inv_w * scale[2] + center[2];

        vi view = ((v[0] < -w) & OUT_LEFT) | ((v[0] > w) & OUT_RIGHT) | ((v[1] < -w) & OUT_BOTTOM) |
                  ((v[1] > w) & OUT_TOP) | ((v[2] < (vf)((vi)-w & near_bits)) & out_near) |
                  ((v[2] > w) & out_far);
        vi guarded = (vf_abs(x - middle) < guard) & (vf_abs(y - middle) < guard) & (w > 0);
        vi finite = vf_abs(v[0] * 0 + v[1] * 0 + v[2] * 0 + w) < INFINITY;
        vi other = (~guarded & OUT_GUARD) | (~finite & OUT_INVALID);
        for (int k = 0; k < planes; k++)
            other |= ~(column_at(geometry->distances[k], i) >= 0) & 1 << k;

        vi fixed_x = vi_round(vf_clamp(x, MIN_COORDINATE, MAX_COORDINATE) * SUBPIXELS);
        vi fixed_y = vi_round(vf_clamp(y, MIN_COORDINATE, MAX_COORDINATE) * SUBPIXELS);
        vi_store_records(screen + i, sizeof *screen, fixed_x << 8 | view, fixed_y << 8 | other,
                         (vi)(z * depth_units), (vi)inv_w);
    }
}

void geometry_find_positions(struct geometry *geometry)
{
    if (geometry->vertex_state->program)
        geometry_run_program(geometry);
    const struct column *position = geometry->varyings[VARYING_POSITION];
    if (has_fixed_position(geometry)) {
        position = geometry_fetch(geometry, PIPE_ATTRIB_POSITION);
        geometry_multiply(geometry, geometry->clip, geometry->object_to_clip, position);
    } else {
        memcpy(geometry->clip, position, sizeof geometry->clip);
    }
    const struct program *program = geometry->vertex_state->program;
    if (program && program->outputs & 1 << VARYING_CLIP_VERTEX)
        position = geometry->varyings[VARYING_CLIP_VERTEX];
    int planes = geometry->vertex_state->clip->count;
    for (int k = 0; k < planes; k++)
        geometry->distances[k] = geometry_dot(geometry, geometry->clip_planes[k], position);
    geometry_project(geometry, geometry->clip, planes, geometry->count, geometry->screen);
}

const struct column *geometry_eye(struct geometry *geometry)
{
    if (!geometry->has_eye)
        geometry_multiply(geometry, geometry->eye, geometry->command->transform->modelview,
                          geometry_fetch(geometry, PIPE_ATTRIB_POSITION));
    geometry->has_eye = true;
    return geometry->eye;
}

/* The transposed inverse of the modelview's upper 3x3: its cofactors over its determinant. */
static void prepare_normal_matrix(struct geometry *geometry)
{
    const float *m = geometry->command->transform->modelview;
    double cofactors[3][3], determinant = 0;
    UNROLLED
    for (int column = 0; column < 3; column++) {
        const float *next = m + (column + 1) % 3 * 4, *last = m + (column + 2) % 3 * 4;
        UNROLLED
        for (int row = 0; row < 3; row++)
            cofactors[column][row] = (double)next[(row + 1) % 3] * last[(row + 2) % 3] -
                                     (double)next[(row + 2) % 3] * last[(row + 1) % 3];
        determinant += m[column * 4] * cofactors[column][0];
    }
    double scale = determinant != 0 ? 1 / determinant : 0;
    float *n = geometry->normal_matrix;
    for (int column = 0; column < 3; column++)
        for (int row = 0; row < 3; row++)
            n[column * 4 + row] = determinant != 0 ? (float)(cofactors[column][row] * scale) : column == row;
    geometry->normal_rescale = 1 / sqrtf(n[2] * n[2] + n[6] * n[6] + n[10] * n[10]);
    geometry->normals_for = geometry->command->transform;
}

const struct column *geometry_normal(struct geometry *geometry)
{
    if (geometry->has_normal)
        return geometry->normal;
    geometry->has_normal = true;
    if (geometry->normals_for != geometry->command->transform)
        prepare_normal_matrix(geometry);

    const struct column *given = geometry_fetch(geometry, PIPE_ATTRIB_NORMAL);
    const float *m = geometry->normal_matrix;
    enum pipe_normal_mode mode = geometry->vertex_state->lighting->normals;
    float *out[3];
    for (int row = 0; row < 3; row++)
        out[row] = new_column(geometry, &geometry->normal[row]);
    for (ptrdiff_t i = 0, count = geometry->count; i < count; i += LANES) {
        struct vector3 n = vector3_at(given, i);
        n = (struct vector3){m[0] * n.x + m[4] * n.y + m[8] * n.z, m[1] * n.x + m[5] * n.y + m[9] * n.z,
                             m[2] * n.x + m[6] * n.y + m[10] * n.z};
        if (mode == PIPE_NORMAL_NORMALIZE)
            n = vector3_normalize(n);
        else if (mode == PIPE_NORMAL_RESCALE)
            n = vector3_scale(n, vf_splat(geometry->normal_rescale));
        vf_store(out[0] + i, n.x);
        vf_store(out[1] + i, n.y);
        vf_store(out[2] + i, n.z);
    }
    return geometry->normal;
}
