/* Works out the varyings, by the fixed function. */
#include "raster/geometry/geometry.h"

/* Sphere and reflection mapping. */
static void reflect_eye(struct geometry *geometry, struct column out[3], bool sphere)
{
    const struct column *eye = geometry_eye(geometry), *normal = geometry_normal(geometry);
    float *to[3];
    for (int axis = 0; axis < 3; axis++)
        to[axis] = new_column(geometry, &out[axis]);
    for (ptrdiff_t i = 0; i < geometry->count; i += LANES) {
        struct vector3 away = vector3_normalize(vector3_at(eye, i)), n = vector3_at(normal, i);
        struct vector3 r = vector3_subtract(away, vector3_scale(n, 2 * vector3_dot(n, away)));
        if (sphere) {
            r = vector3_normalize((struct vector3){r.x, r.y, r.z + 1});
            r.x = r.x * 0.5F + 0.5F;
            r.y = r.y * 0.5F + 0.5F;
        }
        vf_store(to[0] + i, r.x);
        vf_store(to[1] + i, r.y);
        vf_store(to[2] + i, r.z);
    }
}

static void shade_texcoords(struct geometry *geometry, int unit, struct column out[4])
{
    const struct pipe_texgen *texgen = geometry->vertex_state->texgen[unit];
    struct column reflected[3];
    enum pipe_texgen_mode reflected_as = PIPE_TEXGEN_OFF;
    for (int axis = 0; axis < 4; axis++) {
        enum pipe_texgen_mode mode = texgen->modes[axis];
        if (mode == PIPE_TEXGEN_OBJECT) {
            out[axis] =
                geometry_dot(geometry, texgen->planes[axis], geometry_fetch(geometry, PIPE_ATTRIB_POSITION));
        } else if (mode == PIPE_TEXGEN_EYE) {
            out[axis] = geometry_dot(geometry, texgen->planes[axis], geometry_eye(geometry));
        } else if (mode == PIPE_TEXGEN_OFF || axis == 3) {
            out[axis] = geometry_fetch(geometry, PIPE_ATTRIB_TEXCOORD0 + unit)[axis];
        } else if (mode == PIPE_TEXGEN_NORMAL) {
            out[axis] = geometry_normal(geometry)[axis];
        } else {
            if (reflected_as != mode)
                reflect_eye(geometry, reflected, mode == PIPE_TEXGEN_SPHERE);
            reflected_as = mode;
            out[axis] = reflected[axis];
        }
    }
    if (texgen->has_matrix)
        geometry_multiply(geometry, out, texgen->matrix, out);
}

static void shade_fog(struct geometry *geometry, struct column out[4])
{
    for (int component = 1; component < 4; component++)
        out[component] = default_column(geometry, component);
    if (geometry->pixel_state->fragment->fog_coordinate) {
        out[0] = geometry_fetch(geometry, PIPE_ATTRIB_FOG)[0];
        return;
    }
    struct column depth = geometry_eye(geometry)[2];
    float *distance = new_column(geometry, &out[0]);
    for (ptrdiff_t i = 0; i < geometry->count; i += LANES)
        vf_store(distance + i, vf_abs(column_at(depth, i)));
}

static void shade_colors(struct geometry *geometry)
{
    struct column(*varyings)[4] = geometry->varyings;
    if (!geometry->vertex_state->lighting->enabled) {
        if (geometry->varying_set & 1 << VARYING_COLOR)
            memcpy(varyings[VARYING_COLOR], geometry_fetch(geometry, PIPE_ATTRIB_COLOR), sizeof *varyings);
        if (geometry->varying_set & 1 << VARYING_SECONDARY)
            memcpy(varyings[VARYING_SECONDARY], geometry_fetch(geometry, PIPE_ATTRIB_SECONDARY),
                   sizeof *varyings);
        return;
    }
    bool back = geometry->varying_set & (1 << VARYING_BACK_COLOR | 1 << VARYING_BACK_SECONDARY);
    bool only_back = back && !geometry->faces[PIPE_FRONT];
    geometry_light(geometry, only_back ? PIPE_BACK : PIPE_FRONT, varyings[VARYING_COLOR],
                   varyings[VARYING_SECONDARY]);
    if (only_back)
        geometry->varying_set &= ~(1ULL << VARYING_BACK_COLOR | 1ULL << VARYING_BACK_SECONDARY);
    else if (back)
        geometry_light(geometry, PIPE_BACK, varyings[VARYING_BACK_COLOR], varyings[VARYING_BACK_SECONDARY]);
}

/* While multisampling, a point below the threshold keeps that size and fades instead. */
static void fade_points(struct geometry *geometry, float *sizes, float threshold)
{
    struct column *alpha = &geometry->varyings[VARYING_COLOR][3], before = *alpha;
    float *faded = geometry->varying_set & 1 << VARYING_COLOR ? new_column(geometry, alpha) : NULL;
    for (ptrdiff_t i = 0; i < geometry->count; i += LANES) {
        vf size = vf_load(sizes + i), fraction = vf_min(size / threshold, vf_splat(1));
        vf_store(sizes + i, vf_max(size, vf_splat(MIN(threshold, PIPE_MAX_POINT_SIZE))));
        if (faded)
            vf_store(faded + i, vf_clamp(column_at(before, i), 0, 1) * fraction * fraction);
    }
}

static void shade_point_size(struct geometry *geometry)
{
    const struct pipe_rasterizer *rasterizer = geometry->rasterizer;
    const struct program *program = geometry->vertex_state->program;
    const float *attenuation = rasterizer->point_attenuation;
    bool attenuated = !program && geometry_varies_point_size(geometry),
         computed = program && geometry_varies_point_size(geometry);
    struct column *out = geometry->varyings[VARYING_POINT_SIZE],
                  given = computed ? out[0] : constant_column(geometry, rasterizer->point_size);
    const struct column *eye = attenuated ? geometry_eye(geometry) : NULL;
    float low = CLAMP(rasterizer->point_min, 0, PIPE_MAX_POINT_SIZE),
          high = CLAMP(rasterizer->point_max, 0, PIPE_MAX_POINT_SIZE);

    float *sizes = new_column(geometry, &out[0]);
    for (ptrdiff_t i = 0; i < geometry->count; i += LANES) {
        vf size = column_at(given, i);
        if (eye) {
            /* The depth stands in for the distance, as in Mesa. */
            vf distance = vf_abs(column_at(eye[2], i));
            size /= vf_sqrt(attenuation[0] + (attenuation[1] + attenuation[2] * distance) * distance);
        }
        vf_store(sizes + i, vf_clamp(size, low, high));
    }
    if (geometry->cluster->shape == PIPE_SHAPE_POINT && rasterizer->multisample &&
        framebuffer_samples(geometry->framebuffer) > 1 && rasterizer->point_fade_threshold > low)
        fade_points(geometry, sizes, rasterizer->point_fade_threshold);
}

void geometry_shade(struct geometry *geometry)
{
    const uint32_t colors = 1 << VARYING_COLOR | 1 << VARYING_SECONDARY;
    const struct pipe_lighting *lighting = geometry->vertex_state->lighting;
    const struct program *program = geometry->vertex_state->program;
    uint64_t wanted = geometry->varying_set = geometry->pixel_state->varyings;
    if (lighting->two_sided && (program || lighting->enabled) && geometry->faces[PIPE_BACK])
        geometry->varying_set |= (wanted & colors) << (VARYING_BACK_COLOR - VARYING_COLOR);

    if (!program) {
        if (wanted & colors)
            shade_colors(geometry);
        if (wanted & 1 << VARYING_FOG)
            shade_fog(geometry, geometry->varyings[VARYING_FOG]);
        FOR_EACH_BIT (unit, texcoord_units(wanted))
            shade_texcoords(geometry, (int)unit, geometry->varyings[VARYING_TEXCOORD0 + unit]);
        FOR_EACH_BIT (generic, wanted >> VARYING_GENERIC0)
            for (int component = 0; component < 4; component++)
                geometry->varyings[VARYING_GENERIC0 + generic][component] =
                    default_column(geometry, component);
    }

    const enum pipe_fill *fill = geometry->rasterizer->fill;
    enum pipe_shape shape = geometry->cluster->shape;
    if (!geometry->feedback && (shape == PIPE_SHAPE_POINT ||
                                (shape == PIPE_SHAPE_TRIANGLE && (fill[PIPE_FRONT] == PIPE_FILL_POINT ||
                                                                  fill[PIPE_BACK] == PIPE_FILL_POINT)))) {
        shade_point_size(geometry);
        geometry->varying_set |= 1 << VARYING_POINT_SIZE;
    }
}
