/* The state of evaluators. Buffered vertices are evaluated already, so none of this affects them. */
#include "gl/vertex/eval.h"
#include "gl/vertex/immediate.h"

#include <stdlib.h>

static const struct {
    int components;
    gl_vec4 initial;
} kinds[GL_VERTEX_MAP_COUNT] = {
    [MAP_COLOR] = {4, {1, 1, 1, 1}},          [MAP_INDEX] = {1, {1, 0, 0, 1}},
    [MAP_NORMAL] = {3, {0, 0, 1, 1}},         [MAP_TEXCOORD_1] = {1, {0, 0, 0, 1}},
    [MAP_TEXCOORD_1 + 1] = {2, {0, 0, 0, 1}}, [MAP_TEXCOORD_1 + 2] = {3, {0, 0, 0, 1}},
    [MAP_TEXCOORD_4] = {4, {0, 0, 0, 1}},     [MAP_VERTEX_3] = {3, {0, 0, 0, 1}},
    [MAP_VERTEX_4] = {4, {0, 0, 0, 1}},
};

int gl_map_components(enum gl_map_name name) { return kinds[name].components; }

const gl_vec4 *gl_map_points(const struct gl_map *map, enum gl_map_name name)
{
    return map->points ? map->points : &kinds[name].initial;
}

static unsigned map_name(int dimensions, GLenum target)
{
    return target - (dimensions == 1 ? GL_MAP1_COLOR_4 : GL_MAP2_COLOR_4);
}

static size_t point_bytes(const struct gl_map_source *source)
{
    return sizeof(gl_vec4) * source->orders[0] * source->orders[1];
}

static void pack_points(const struct gl_map_source *source, gl_vec4 *points)
{
    int components = kinds[map_name(source->dimensions, source->target)].components;
    for (ptrdiff_t i = 0; i < source->orders[0]; i++) {
        for (ptrdiff_t j = 0; j < source->orders[1]; j++) {
            ptrdiff_t start = i * source->strides[0] + j * source->strides[1];
            gl_vec4 point = {0, 0, 0, 1};
            for (int k = 0; k < components; k++)
                point[k] = source->doubles ? (float)((const double *)source->points)[start + k]
                                           : ((const float *)source->points)[start + k];
            *points++ = point;
        }
    }
}

static void store_map(struct gl_context *context, const struct gl_map_source *source)
{
    context->command = "glMap";
    if (gl_vertex_inside_begin(&context->vertex))
        return gl_error_inside_begin(context);
    if (context->texture.active != 0)
        return gl_error(context, GL_INVALID_OPERATION, "the active texture unit is not the first");
    struct gl_map *map =
        &context->vertex.maps[source->dimensions - 1][map_name(source->dimensions, source->target)];
    gl_vec4 *points = realloc(map->points, point_bytes(source));
    if (!points)
        return gl_error_memory(context);
    map->points = points;
    pack_points(source, points);
    memcpy(map->order, source->orders, sizeof(map->order));
    memcpy(map->domain, source->domain, sizeof(map->domain));
}

struct saved_map {
    struct gl_map_source source;
    gl_vec4 points[];
};

static void replay_map(struct gl_context *context, const void *arguments)
{
    const struct saved_map *saved = arguments;
    struct gl_map_source source = saved->source;
    source.points = saved->points;
    source.doubles = false;
    source.strides[0] = 4 * source.orders[1];
    source.strides[1] = 4;
    store_map(context, &source);
}

static const char *find_bad_value(const struct gl_map_source *source, int components)
{
    for (int i = 0; i < source->dimensions; i++) {
        if (source->domain[i][0] == source->domain[i][1])
            return "the domain is empty";
        if (source->orders[i] < 1 || source->orders[i] > GL_VERTEX_MAX_EVAL_ORDER)
            return "the order is outside 1 to GL_MAX_EVAL_ORDER";
        if (source->strides[i] < components)
            return "the stride is less than a control point";
    }
    return source->points ? NULL : "the points are NULL";
}

void gl_map(struct gl_context *context, const struct gl_map_source *source)
{
    if (!context->list.compiling && gl_vertex_inside_begin(&context->vertex))
        return store_map(context, source);
    unsigned name = map_name(source->dimensions, source->target);
    if (name >= GL_VERTEX_MAP_COUNT)
        return gl_vertex_error(context, "glMap", GL_INVALID_ENUM, "the target is not valid");
    const char *problem = find_bad_value(source, kinds[name].components);
    if (problem)
        return gl_vertex_error(context, "glMap", GL_INVALID_VALUE, problem);

    if (context->list.compiling) {
        struct saved_map *saved = gl_list_append(context, replay_map, sizeof(*saved) + point_bytes(source));
        if (saved) {
            saved->source = *source;
            pack_points(source, saved->points);
        }
    }
    if (!context->list.compiling || context->list.executing)
        store_map(context, source);
}

void gl_GetMap(struct gl_context *context, GLenum target, GLenum query, struct gl_result result)
{
    int dimensions = target < GL_MAP2_COLOR_4 ? 1 : 2;
    unsigned name = map_name(dimensions, target);
    if (name >= GL_VERTEX_MAP_COUNT)
        return gl_error_enum(context, "map", target);
    const struct gl_map *map = &context->vertex.maps[dimensions - 1][name];
    int components = kinds[name].components;
    switch (query) {
    case GL_COEFF:
        for (int i = 0; i < map->order[0] * map->order[1] * components; i++)
            gl_return_at(result, i, gl_map_points(map, name)[i / components][i % components]);
        return;
    case GL_ORDER:
        for (int i = 0; i < dimensions; i++)
            gl_return_at(result, i, map->order[i]);
        return;
    case GL_DOMAIN: return gl_return_floats(result, (const float *)map->domain, 2 * dimensions);
    default: return gl_error_enum(context, "map query", query);
    }
}

void gl_MapGrid1(struct gl_context *context, GLint segments, GLfloat u1, GLfloat u2)
{
    if (segments <= 0)
        return gl_error(context, GL_INVALID_VALUE, "a grid cannot have %d segments", segments);
    context->vertex.eval.grid1_segments = segments;
    memcpy(context->vertex.eval.grid1_domain, (float[]){u1, u2}, sizeof(float[2]));
}

void gl_MapGrid2(struct gl_context *context, GLint u_segments, GLfloat u1, GLfloat u2, GLint v_segments,
                 GLfloat v1, GLfloat v2)
{
    if (u_segments <= 0 || v_segments <= 0)
        return gl_error(context, GL_INVALID_VALUE, "a grid cannot have %d by %d segments", u_segments,
                        v_segments);
    context->vertex.eval.grid2_segments[0] = u_segments;
    context->vertex.eval.grid2_segments[1] = v_segments;
    memcpy(context->vertex.eval.grid2_domain, (float[]){u1, u2, v1, v2}, sizeof(float[4]));
}
