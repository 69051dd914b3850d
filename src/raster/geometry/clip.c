/* Clips one primitive. Thanks to the guard band few get here, so this is scalar, in doubles. */
#include "raster/geometry/geometry.h"

/* Inside is where clip . position + weights . weights >= 0. */
struct plane {
    double clip[4], weights[3];
    bool draws_edge;
};

static double distance_to(const struct plane *plane, const struct clipped_vertex *vertex)
{
    double sum = 0;
    UNROLLED
    for (int k = 0; k < 4; k++)
        sum += plane->clip[k] * vertex->clip[k];
    UNROLLED
    for (int k = 0; k < 3; k++)
        sum += plane->weights[k] * vertex->weights[k];
    return sum;
}

/* Always from the inside, so that primitives that share an edge cut it at the same point. */
static struct clipped_vertex cut(const struct clipped_vertex *inside, double inside_distance,
                                 const struct clipped_vertex *outside, double outside_distance)
{
    double t = inside_distance / (inside_distance - outside_distance);
    struct clipped_vertex vertex;
    for (int k = 0; k < 4; k++)
        vertex.clip[k] = inside->clip[k] + t * (outside->clip[k] - inside->clip[k]);
    for (int k = 0; k < 3; k++)
        vertex.weights[k] = inside->weights[k] + t * (outside->weights[k] - inside->weights[k]);
    return vertex;
}

static void append(struct polygon *polygon, const struct clipped_vertex *vertex, bool outline, bool original)
{
    if (polygon->count == MAX_CLIPPED_VERTICES)
        return;
    polygon->outline |= (uint32_t)outline << polygon->count;
    polygon->original |= (uint32_t)original << polygon->count;
    polygon->vertices[polygon->count++] = *vertex;
}

static void clip_to_plane(struct polygon *polygon, const struct plane *plane, bool closed)
{
    double distances[MAX_CLIPPED_VERTICES];
    bool all_inside = true;
    for (int i = 0; i < polygon->count; i++) {
        distances[i] = distance_to(plane, &polygon->vertices[i]);
        all_inside &= distances[i] >= 0;
    }
    if (all_inside)
        return;

    struct polygon from;
    memcpy(&from, polygon, offsetof(struct polygon, vertices) + polygon->count * sizeof *from.vertices);
    polygon->count = 0;
    polygon->outline = polygon->original = 0;
    for (int i = 0; i < from.count; i++) {
        int next = i + 1 < from.count ? i + 1 : 0;
        bool inside = distances[i] >= 0, outline = from.outline >> i & 1;
        if (inside)
            append(polygon, &from.vertices[i], outline, from.original >> i & 1);
        if (inside == (distances[next] >= 0) || (!closed && !next))
            continue;
        int in = inside ? i : next, out = inside ? next : i;
        struct clipped_vertex vertex =
            cut(&from.vertices[in], distances[in], &from.vertices[out], distances[out]);
        append(polygon, &vertex, inside ? plane->draws_edge : outline, false);
    }
}

static void clip_to_sides(const struct geometry *geometry, struct polygon *polygon, bool to_view, bool closed)
{
    /* A little outside the band, so that a vertex inside it is never cut off in one triangle and kept in the
     * next. */
    const double low = MIN_COORDINATE + GUARD_MARGIN / 2.0, high = MAX_COORDINATE - GUARD_MARGIN / 2.0;
    for (int axis = 0; axis < 2; axis++) {
        double scale = to_view ? 1 : geometry->viewport_scale[axis], center = geometry->viewport_center[axis];
        struct plane lower = {.clip[3] = to_view ? 1 : center - low},
                     upper = {.clip[3] = to_view ? 1 : high - center};
        lower.clip[axis] = scale;
        upper.clip[axis] = -scale;
        clip_to_plane(polygon, &lower, closed);
        clip_to_plane(polygon, &upper, closed);
    }
}

/* Returns the corners' view codes, and OUT_GUARD. */
ALWAYS_INLINE unsigned clip_to_planes(const struct geometry *geometry, int primitive, unsigned outline,
                                      struct polygon *polygon)
{
    const struct pipe_cluster *cluster = geometry->cluster;
    int corners = cluster->shape;
    bool closed = cluster->shape == PIPE_SHAPE_TRIANGLE;
    unsigned view_codes = 0, other_codes = 0;
    polygon->count = corners;
    polygon->outline = outline;
    polygon->original = (1U << corners) - 1;
    for (int corner = 0; corner < corners; corner++) {
        int vertex = cluster->corners[corner][primitive];
        struct clipped_vertex *to = &polygon->vertices[corner];
        for (int k = 0; k < 4; k++)
            to->clip[k] = column_value(geometry->clip[k], vertex);
        for (int k = 0; k < 3; k++)
            to->weights[k] = k == corner;
        view_codes |= geometry->screen[vertex].x & OUT_VIEW;
        other_codes |= geometry->screen[vertex].y & (OUT_USER | OUT_GUARD);
    }

    FOR_EACH_BIT (k, other_codes & OUT_USER) {
        struct plane plane = {.draws_edge = true};
        for (int corner = 0; corner < corners; corner++)
            plane.weights[corner] = column_value(geometry->distances[k], cluster->corners[corner][primitive]);
        clip_to_plane(polygon, &plane, closed);
    }
    return view_codes | (other_codes & OUT_GUARD);
}

void geometry_clip_to_planes(const struct geometry *geometry, int primitive, struct polygon *polygon)
{
    clip_to_planes(geometry, primitive, 0, polygon);
}

bool geometry_clip(const struct geometry *geometry, int primitive, unsigned outline, bool to_view,
                   struct polygon *polygon)
{
    int corners = geometry->cluster->shape;
    bool closed = geometry->cluster->shape == PIPE_SHAPE_TRIANGLE;
    unsigned codes = clip_to_planes(geometry, primitive, outline, polygon);
    if (codes & OUT_NEAR)
        clip_to_plane(polygon,
                      &(struct plane){.clip = {0, 0, 1, !geometry->pixel_state->viewport->depth_zero_to_one}},
                      closed);
    if (codes & OUT_FAR)
        clip_to_plane(polygon, &(struct plane){.clip = {0, 0, -1, 1}}, closed);
    if (codes & (to_view ? OUT_VIEW : OUT_GUARD))
        clip_to_sides(geometry, polygon, to_view, closed);

    for (int i = 0; i < polygon->count; i++)
        if (!((float)polygon->vertices[i].clip[3] > 0))
            return false;
    return polygon->count >= corners;
}

void geometry_interpolate(const struct geometry *geometry, int primitive, const struct polygon *polygon,
                          int varying, int component, float out[MAX_CLIPPED_VERTICES])
{
    const struct pipe_cluster *cluster = geometry->cluster;
    const struct column column = geometry->varyings[varying][component];
    const bool color = varying <= VARYING_BACK_SECONDARY;
    double values[3];
    UNROLLED
    for (int corner = 0; corner < 3; corner++) {
        int source = color && geometry->rasterizer->flat ? cluster->shape == PIPE_SHAPE_LINE
                                                         : MIN(corner, (int)cluster->shape - 1);
        float value = column_value(column, geometry_shaded(geometry, cluster->corners[source][primitive]));
        values[corner] = color && !geometry->rasterizer->unclamped_colors ? CLAMP(value, 0, 1) : value;
    }
    /* A corner with no weight must add nothing, even if it is infinite. */
    const bool finite = __builtin_isfinite(values[0] + values[1] + values[2]);
    for (int i = 0; i < polygon->count; i++) {
        const double *weights = polygon->vertices[i].weights;
        double sum = 0;
        UNROLLED
        for (int corner = 0; corner < 3; corner++)
            sum += weights[corner] * (finite || weights[corner] != 0 ? values[corner] : 0);
        out[i] = (float)sum;
    }
}
