/* Evaluation by de Casteljau's method, which is exact at the edges, so that patches meet without cracks.
 * A surface is first reduced to its curve at v, and a grid does that once for each row. */
#include "gl/vertex/eval.h"
#include "gl/vertex/immediate.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_MESH_VERTICES = 1 << 24 };

/* One attribute that comes from a map. */
struct output {
    int components;
    const struct gl_map *map;
    const gl_vec4 *points;
    gl_vec4 curve[GL_VERTEX_MAX_EVAL_ORDER];
};

/* Values are in the order of `attribs`: the outputs, the position first, then any automatic normal. */
struct evaluator {
    int output_count, value_count;
    bool auto_normal;
    unsigned attribs[4];
    struct output outputs[4];
    gl_vec4 v_slopes[GL_VERTEX_MAX_EVAL_ORDER]; /* of the position's curve */
};

/* Takes the enabled map with the most components, if there is one. */
static void add_output(struct evaluator *evaluator, const struct gl_vertex_state *state, int dimensions,
                       unsigned attrib, int first_name, int last_name)
{
    for (int name = last_name; name >= first_name; name--) {
        if (!state->eval.enabled[dimensions - 1][name])
            continue;
        evaluator->attribs[evaluator->output_count] = attrib;
        struct output *output = &evaluator->outputs[evaluator->output_count++];
        output->components = gl_map_components(name);
        output->map = &state->maps[dimensions - 1][name];
        output->points = gl_map_points(output->map, name);
        return;
    }
}

/* Returns false if no vertices would come. */
static bool start_evaluator(struct evaluator *evaluator, const struct gl_vertex_state *state, int dimensions)
{
    evaluator->output_count = 0;
    add_output(evaluator, state, dimensions, PIPE_ATTRIB_POSITION, MAP_VERTEX_3, MAP_VERTEX_4);
    if (!evaluator->output_count)
        return false;
    add_output(evaluator, state, dimensions, PIPE_ATTRIB_COLOR, MAP_COLOR, MAP_COLOR);
    add_output(evaluator, state, dimensions, PIPE_ATTRIB_TEXCOORD0, MAP_TEXCOORD_1, MAP_TEXCOORD_4);
    evaluator->auto_normal = dimensions == 2 && state->eval.auto_normal;
    if (evaluator->auto_normal)
        evaluator->attribs[evaluator->output_count] = PIPE_ATTRIB_NORMAL;
    else
        add_output(evaluator, state, dimensions, PIPE_ATTRIB_NORMAL, MAP_NORMAL, MAP_NORMAL);
    evaluator->value_count = evaluator->output_count + evaluator->auto_normal;
    return true;
}

/* `slope` is the derivative, less a positive factor. */
ALWAYS_INLINE gl_vec4 bezier(const gl_vec4 *points, int order, float t, gl_vec4 *slope)
{
    if (order < 2) {
        *slope = (gl_vec4){0};
        return points[0];
    }
    gl_vec4 reduced[GL_VERTEX_MAX_EVAL_ORDER];
    for (int count = order - 1; count > 1; count--, points = reduced)
        for (int i = 0; i < count; i++)
            reduced[i] = (1 - t) * points[i] + t * points[i + 1];
    *slope = points[1] - points[0];
    return (1 - t) * points[0] + t * points[1];
}

static float parameter(const float domain[2], float value)
{
    return (value - domain[0]) / (domain[1] - domain[0]);
}

static void start_row(struct evaluator *evaluator, float v)
{
    for (int i = 0; i < evaluator->output_count; i++) {
        struct output *output = &evaluator->outputs[i];
        const int *order = output->map->order;
        float t = parameter(output->map->domain[1], v);
        gl_vec4 unused;
        for (int j = 0; j < order[0]; j++)
            output->curve[j] =
                bezier(output->points + j * order[1], order[1], t, i ? &unused : &evaluator->v_slopes[j]);
    }
}

static gl_vec4 surface_normal(const struct evaluator *evaluator, float u, gl_vec4 position, gl_vec4 along_u)
{
    const struct gl_map *map = evaluator->outputs[0].map;
    gl_vec4 unused,
        along_v = bezier(evaluator->v_slopes, map->order[0], parameter(map->domain[0], u), &unused);
    if (evaluator->outputs[0].components == 4) {
        along_u = along_u * position[3] - position * along_u[3];
        along_v = along_v * position[3] - position * along_v[3];
    }
    gl_vec4 normal = {along_u[1] * along_v[2] - along_u[2] * along_v[1],
                      along_u[2] * along_v[0] - along_u[0] * along_v[2],
                      along_u[0] * along_v[1] - along_u[1] * along_v[0]};
    float length = sqrtf(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    if (length > 0)
        normal /= length;
    normal[3] = 1;
    return normal;
}

static void evaluate_in_row(const struct evaluator *evaluator, float u, gl_vec4 *values)
{
    for (int i = 0; i < evaluator->output_count; i++) {
        const struct output *output = &evaluator->outputs[i];
        gl_vec4 slope;
        gl_vec4 value =
            bezier(output->curve, output->map->order[0], parameter(output->map->domain[0], u), &slope);
        if (output->components < 4)
            value[3] = 1;
        values[i] = value;
        if (i == 0 && evaluator->auto_normal)
            values[evaluator->output_count] = surface_normal(evaluator, u, value, slope);
    }
}

/* Evaluation leaves the current values as they were. */
static void add_evaluated_vertex(struct gl_context *context, const struct evaluator *evaluator, float u)
{
    gl_vec4 values[4], kept[4];
    evaluate_in_row(evaluator, u, values);
    for (int i = 1; i < evaluator->value_count; i++) {
        kept[i] = *(gl_vec4 *)context->vertex.current.attribs[evaluator->attribs[i]];
        gl_set_value(context, evaluator->attribs[i], values[i]);
    }
    gl_set_value(context, PIPE_ATTRIB_POSITION, values[0]);
    for (int i = 1; i < evaluator->value_count; i++)
        gl_set_value(context, evaluator->attribs[i], kept[i]);
}

void gl_evaluate(struct gl_context *context, int dimensions, float u, float v)
{
    struct evaluator evaluator;
    if (!start_evaluator(&evaluator, &context->vertex, dimensions))
        return;
    start_row(&evaluator, v);
    add_evaluated_vertex(context, &evaluator, u);
}

static float grid_point(const float domain[2], GLint segments, int64_t i)
{
    return i == segments ? domain[1] : (float)i * ((domain[1] - domain[0]) / (float)segments) + domain[0];
}

static float grid_u(const struct gl_eval *eval, int64_t i)
{
    return grid_point(eval->grid2_domain, eval->grid2_segments[0], i);
}

static float grid_v(const struct gl_eval *eval, int64_t j)
{
    return grid_point(eval->grid2_domain + 2, eval->grid2_segments[1], j);
}

void gl_EvalPoint1(struct gl_context *context, GLint i)
{
    const struct gl_eval *eval = &context->vertex.eval;
    gl_evaluate(context, 1, grid_point(eval->grid1_domain, eval->grid1_segments, i), 0);
}

void gl_EvalPoint2(struct gl_context *context, GLint i, GLint j)
{
    gl_evaluate(context, 2, grid_u(&context->vertex.eval, i), grid_v(&context->vertex.eval, j));
}

static bool check_mesh_size(struct gl_context *context, int64_t columns, int64_t rows)
{
    if (columns <= 0 || rows <= 0)
        return false;
    if (columns > MAX_MESH_VERTICES / rows)
        gl_error(context, GL_OUT_OF_MEMORY, "a mesh may have %d vertices at most", MAX_MESH_VERTICES);
    return columns <= MAX_MESH_VERTICES / rows;
}

void gl_EvalMesh1(struct gl_context *context, GLenum mode, GLint i1, GLint i2)
{
    if (mode != GL_POINT && mode != GL_LINE)
        return gl_error_enum(context, "mesh mode", mode);
    struct evaluator evaluator;
    if (!start_evaluator(&evaluator, &context->vertex, 1) ||
        !check_mesh_size(context, (int64_t)i2 - i1 + 1, 1))
        return;
    gl_begin_primitive(context, mode == GL_POINT ? GL_POINTS : GL_LINE_STRIP);
    if (!gl_vertex_inside_begin(&context->vertex))
        return;
    const struct gl_eval *eval = &context->vertex.eval;
    start_row(&evaluator, 0);
    for (int64_t i = i1; i <= i2; i++)
        add_evaluated_vertex(context, &evaluator, grid_point(eval->grid1_domain, eval->grid1_segments, i));
    gl_end_primitive(context);
}

/* Needs room for 2 * rows * columns indices and rows + columns ranges. Returns the number of ranges. */
static uint32_t connect_grid(GLenum mode, uint32_t columns, uint32_t rows, uint32_t *indices,
                             struct pipe_range *ranges)
{
    uint32_t count = 0, used = 0;
    for (uint32_t row = 0; row + (mode == GL_FILL) < rows; row++) {
        uint32_t start = used;
        for (uint32_t vertex = row * columns; vertex < (row + 1) * columns; vertex++) {
            indices[used++] = vertex;
            if (mode == GL_FILL)
                indices[used++] = vertex + columns;
        }
        enum pipe_primitive primitive = mode == GL_FILL   ? PIPE_QUAD_STRIP
                                        : mode == GL_LINE ? PIPE_LINE_STRIP
                                                          : PIPE_POINTS;
        ranges[count++] = (struct pipe_range){primitive, start, used - start};
    }
    for (uint32_t column = 0; mode == GL_LINE && column < columns; column++) {
        ranges[count++] = (struct pipe_range){PIPE_LINE_STRIP, used, rows};
        for (uint32_t row = 0; row < rows; row++)
            indices[used++] = row * columns + column;
    }
    return count;
}

void gl_EvalMesh2(struct gl_context *context, GLenum mode, GLint i1, GLint i2, GLint j1, GLint j2)
{
    if (mode != GL_POINT && mode != GL_LINE && mode != GL_FILL)
        return gl_error_enum(context, "mesh mode", mode);
    struct evaluator evaluator;
    int64_t columns = (int64_t)i2 - i1 + 1, rows = (int64_t)j2 - j1 + 1;
    gl_flush_vertices(context);
    if (!gl_validate(context) || !start_evaluator(&evaluator, &context->vertex, 2) ||
        !check_mesh_size(context, columns, rows))
        return;

    size_t count = columns * rows, stride = evaluator.value_count * sizeof(gl_vec4);
    gl_vec4 *values =
        malloc(count * (stride + 2 * sizeof(uint32_t)) + (rows + columns) * sizeof(struct pipe_range));
    if (!values)
        return gl_error_memory(context);
    gl_vec4 *next = values;
    for (int64_t j = j1; j <= j2; j++) {
        start_row(&evaluator, grid_v(&context->vertex.eval, j));
        for (int64_t i = i1; i <= i2; i++, next += evaluator.value_count)
            evaluate_in_row(&evaluator, grid_u(&context->vertex.eval, i), next);
    }

    uint32_t *indices = (uint32_t *)next;
    struct pipe_range *ranges = (struct pipe_range *)(indices + 2 * count);
    struct pipe_array arrays[PIPE_ATTRIB_TEXCOORD0 + 1];
    struct pipe_draw draw = {
        .arrays = arrays,
        .indices = {.pointer = indices, .stride = sizeof(*indices), .type = PIPE_UINT32, .size = 1},
        .ranges = ranges,
        .is_grid = mode == GL_FILL,
        .range_count = connect_grid(mode, columns, rows, indices, ranges)};
    for (int i = 0; i < evaluator.value_count; i++) {
        int size = i < evaluator.output_count ? evaluator.outputs[i].components : 3;
        draw.enabled |= 1U << evaluator.attribs[i];
        arrays[evaluator.attribs[i]] =
            (struct pipe_array){.pointer = values + i, .stride = stride, .size = size};
    }
    if (draw.range_count)
        gl_submit(context, &draw);
    free(values);
}
