/* Hands surviving primitives back to the caller, in place of drawing them. */
#include "raster/geometry/geometry.h"

static void find_position(const struct geometry *geometry, const struct clipped_vertex *from,
                          struct pipe_vertex *to)
{
    for (int axis = 0; axis < 3; axis++)
        to->position[axis] = (float)(from->clip[axis] / from->clip[3] * geometry->viewport_scale[axis] +
                                     geometry->viewport_center[axis]);
    if (geometry->rasterizer->depth_clamp) {
        const float near = geometry->pixel_state->viewport->depth_near,
                    far = geometry->pixel_state->viewport->depth_far;
        to->position[2] = CLAMP(to->position[2], MIN(near, far), MAX(near, far));
    }
    to->position[3] = (float)from->clip[3];
}

static float *component_of(struct pipe_vertex *vertex, int varying, int component)
{
    float *values = varying >= VARYING_TEXCOORD0   ? vertex->texcoords[varying - VARYING_TEXCOORD0]
                    : varying == VARYING_COLOR     ? vertex->color
                    : varying == VARYING_SECONDARY ? vertex->secondary
                                                   : &vertex->fog;
    return values + component;
}

static void find_varyings(const struct geometry *geometry, int primitive, const struct polygon *polygon,
                          enum pipe_face face, struct pipe_vertex *to)
{
    const uint32_t reported = 1 << VARYING_COLOR | 1 << VARYING_SECONDARY | 1 << VARYING_FOG |
                              ((1U << PIPE_MAX_TEXCOORDS) - 1) << VARYING_TEXCOORD0;
    int back = face == PIPE_BACK && geometry->varying_set & 1 << VARYING_BACK_COLOR
                   ? VARYING_BACK_COLOR - VARYING_COLOR
                   : 0;
    FOR_EACH_BIT (varying, reported)
        for (int component = 0; component < (varying == VARYING_FOG ? 1 : 4); component++) {
            float values[MAX_CLIPPED_VERTICES];
            geometry_interpolate(geometry, primitive, polygon,
                                 (int)varying + (varying <= VARYING_SECONDARY ? back : 0), component, values);
            for (int i = 0; i < polygon->count; i++)
                *component_of(&to[i], (int)varying, component) = values[i];
        }
}

static enum pipe_face find_face(const struct geometry *geometry, const struct pipe_vertex *vertices,
                                int count)
{
    double area = 0;
    for (int i = 0, before = count - 1; i < count; before = i++)
        area += ((double)vertices[before].position[0] - vertices[i].position[0]) *
                ((double)vertices[before].position[1] + vertices[i].position[1]);
    return (area > 0) != geometry->rasterizer->front_clockwise ? PIPE_FRONT : PIPE_BACK;
}

static void report(struct geometry *geometry, int primitive)
{
    struct pipe_feedback *feedback = geometry->feedback;
    bool triangle = geometry->cluster->shape == PIPE_SHAPE_TRIANGLE;
    bool reset = geometry->cluster->flags[primitive] & CLUSTER_STIPPLE_RESET;
    struct polygon polygon;
    if (!geometry_clip(geometry, primitive, triangle ? geometry_outline(geometry, primitive) : 0, true,
                       &polygon))
        return;

    /* A triangle's last vertex, which gives its flat colour, is the first corner: report it last again. */
    struct pipe_vertex turned[MAX_CLIPPED_VERTICES + 1];
    int count = polygon.count;
    for (int i = 0; i < count; i++)
        find_position(geometry, &polygon.vertices[i], &turned[i]);
    enum pipe_face face = triangle ? find_face(geometry, turned, count) : PIPE_FRONT;
    if (triangle && geometry->rasterizer->cull[face])
        return;
    if (!feedback->positions_only)
        find_varyings(geometry, primitive, &polygon, face, turned);
    memcpy(&turned[count], &turned[0], feedback->positions_only ? sizeof turned->position : sizeof *turned);

    enum pipe_fill fill = triangle ? geometry->rasterizer->fill[face] : PIPE_FILL_SOLID;
    int first = triangle && !(geometry->cluster->flags[primitive] & CLUSTER_FIRST_PROVOKES);
    if (fill == PIPE_FILL_SOLID) {
        feedback->emit(feedback, turned + first, count, reset);
        return;
    }
    unsigned drawn = fill == PIPE_FILL_LINE ? polygon.outline : polygon.outline & polygon.original;
    for (int i = first; i < first + count; i++)
        if (drawn >> i % count & 1) {
            feedback->emit(feedback, turned + i % count, fill == PIPE_FILL_LINE ? 2 : 1, reset);
            reset = false;
        }
}

void geometry_report_survivors(struct geometry *geometry)
{
    for (int i = 0; i < geometry->survivor_count; i++)
        report(geometry, geometry->survivors[i] & SURVIVOR_NUMBER);
}
