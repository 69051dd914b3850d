/* How points, lines and polygons become fragments. */
#include "gl/state/translate.h"

/* In the order of enum pipe_fill. */
static const GLenum polygon_modes[] = {GL_FILL, GL_LINE, GL_POINT};

static void set_size(struct gl_context *context, float *stored, float size)
{
    /* A quiet comparison cannot trap, which spares these frequent calls a change of floating-point mode. */
    if (!__builtin_isgreater(size, 0.0f))
        return gl_error(context, GL_INVALID_VALUE, "the size must be positive");
    SET_STATE(context, DIRTY_RASTERIZER, *stored, size);
}

void gl_PointSize(struct gl_context *context, GLfloat size) { set_size(context, &context->point.size, size); }
void gl_LineWidth(struct gl_context *context, GLfloat width)
{
    set_size(context, &context->line.width, width);
}

static void set_point_limit(struct gl_context *context, float *stored, float size)
{
    if (!(size >= 0))
        return gl_error(context, GL_INVALID_VALUE, "the size must not be negative");
    SET_STATE(context, DIRTY_RASTERIZER, *stored, size);
}

static void set_sprite_origin(struct gl_context *context, GLenum origin)
{
    if (origin != GL_LOWER_LEFT && origin != GL_UPPER_LEFT)
        return gl_error(context, GL_INVALID_VALUE, "0x%04X is not an origin", origin);
    SET_STATE(context, DIRTY_RASTERIZER, context->point.sprite_origin, origin);
}

void gl_PointParameter(struct gl_context *context, GLenum pname, const struct gl_params *params)
{
    struct point_state *point = &context->point;
    float values[3];
    gl_param_floats(params, values, 3);
    if (pname == GL_POINT_SIZE_MIN)
        set_point_limit(context, &point->size_min, values[0]);
    else if (pname == GL_POINT_SIZE_MAX)
        set_point_limit(context, &point->size_max, values[0]);
    else if (pname == GL_POINT_FADE_THRESHOLD_SIZE)
        set_point_limit(context, &point->fade_threshold, values[0]);
    else if (pname == GL_POINT_DISTANCE_ATTENUATION && params->vector)
        gl_store(context, DIRTY_RASTERIZER, point->attenuation, values, sizeof(values));
    else if (pname == GL_POINT_SPRITE_COORD_ORIGIN && gl_is(context, IN_GL_2_1))
        set_sprite_origin(context, gl_param_int(params));
    else
        gl_error_enum(context, "point parameter", pname);
}

void gl_LineStipple(struct gl_context *context, GLint repeat, GLushort pattern)
{
    SET_STATE(context, DIRTY_RASTERIZER, context->line.stipple_repeat, CLAMP(repeat, 1, 256));
    SET_STATE(context, DIRTY_RASTERIZER, context->line.stipple_pattern, pattern);
}

void gl_CullFace(struct gl_context *context, GLenum face)
{
    if (!face_bits(face))
        return gl_error_enum(context, "face", face);
    SET_STATE(context, DIRTY_RASTERIZER, context->polygon.cull_face, face);
}

void gl_FrontFace(struct gl_context *context, GLenum direction)
{
    if (direction != GL_CW && direction != GL_CCW)
        return gl_error_enum(context, "direction", direction);
    SET_STATE(context, DIRTY_RASTERIZER, context->polygon.front_face, direction);
}

void gl_PolygonMode(struct gl_context *context, GLenum face, GLenum mode)
{
    if (!face_bits(face))
        return gl_error_enum(context, "face", face);
    if (ENUM_INDEX(polygon_modes, mode) < 0)
        return gl_error_enum(context, "polygon mode", mode);
    FOR_EACH_BIT (i, face_bits(face))
        SET_STATE(context, DIRTY_RASTERIZER, context->polygon.modes[i], mode);
}

void gl_PolygonOffset(struct gl_context *context, GLfloat factor, GLfloat units)
{
    SET_STATE(context, DIRTY_RASTERIZER, context->polygon.offset_factor, factor);
    SET_STATE(context, DIRTY_RASTERIZER, context->polygon.offset_units, units);
}

static void translate_polygons(const struct polygon_state *polygon, struct pipe_rasterizer *rasterizer)
{
    rasterizer->front_clockwise = polygon->front_face == GL_CW;
    for (enum pipe_face face = PIPE_FRONT; face <= PIPE_BACK; face++) {
        rasterizer->cull[face] = polygon->cull && face_bits(polygon->cull_face) >> face & 1;
        rasterizer->fill[face] = ENUM_INDEX(polygon_modes, polygon->modes[face]);
    }
    memcpy(rasterizer->offset, polygon->offset, sizeof(polygon->offset));
    rasterizer->offset_factor = polygon->offset_factor;
    rasterizer->offset_units = polygon->offset_units;
    rasterizer->polygon_smooth = polygon->smooth;
    rasterizer->polygon_stipple = polygon->stipple;
}

static void translate_lines(const struct line_state *line, struct pipe_rasterizer *rasterizer)
{
    rasterizer->line_smooth = line->smooth;
    rasterizer->line_stipple = line->stipple;
    rasterizer->line_width = CLAMP(line->width, 1, PIPE_MAX_POINT_SIZE);
    rasterizer->stipple_pattern = line->stipple_pattern;
    rasterizer->stipple_factor = line->stipple_repeat;
}

static void translate_points(const struct gl_context *context, struct pipe_rasterizer *rasterizer)
{
    const struct point_state *point = &context->point;
    bool programmed = running_program(context, PROGRAM_VERTEX);
    rasterizer->point_smooth = point->smooth && !point->sprite;
    rasterizer->point_sprite = point->sprite;
    rasterizer->sprite_origin_bottom = point->sprite_origin == GL_LOWER_LEFT;
    rasterizer->sprite_coords = point->sprite ? context->texture.coord_replace : 0;
    rasterizer->program_point_size = programmed && context->program.point_size;
    rasterizer->point_size = point->size;
    rasterizer->point_min = MIN(point->size_min, PIPE_MAX_POINT_SIZE);
    rasterizer->point_max = MIN(point->size_max, PIPE_MAX_POINT_SIZE);
    rasterizer->point_fade_threshold = point->fade_threshold;
    /* Under a vertex program there is no distance from the eye. */
    memcpy(rasterizer->point_attenuation, programmed ? (float[]){1, 0, 0} : point->attenuation,
           sizeof(point->attenuation));
}

void translate_rasterizer(struct gl_context *context)
{
    ZEROED(struct pipe_rasterizer, rasterizer);
    rasterizer.flat = context->lighting.shade_model == GL_FLAT;
    rasterizer.multisample = context->multisample.enabled && context->framebuffer.view.samples > 0;
    translate_polygons(&context->polygon, &rasterizer);
    /* Turning the picture over must not change which faces are in front. */
    rasterizer.front_clockwise ^= context->transform.clip_origin == GL_UPPER_LEFT;
    rasterizer.depth_clamp = context->transform.depth_clamp;
    rasterizer.unclamped_colors = !gl_clamps(context->lighting.clamp, &context->framebuffer.view);
    translate_lines(&context->line, &rasterizer);
    translate_points(context, &rasterizer);
    pipe_set_rasterizer(context->pipe, &rasterizer);
}

static void get_size_range(UNUSED struct gl_context *context, UNUSED GLenum name, struct gl_result result)
{
    gl_return_floats(result, (float[]){1, PIPE_MAX_POINT_SIZE}, 2);
}

static bool init(struct gl_context *context)
{
    context->point = (struct point_state){.size = 1,
                                          .size_max = PIPE_MAX_POINT_SIZE,
                                          .fade_threshold = 1,
                                          .attenuation = {1, 0, 0},
                                          .sprite_origin = GL_UPPER_LEFT};
    /* OpenGL ES has no switches for these. */
    context->point.sprite = context->program.point_size = gl_is(context, IN_ES);
    context->line = (struct line_state){.width = 1, .stipple_pattern = 0xffff, .stipple_repeat = 1};
    context->polygon =
        (struct polygon_state){.cull_face = GL_BACK, .front_face = GL_CCW, .modes = {GL_FILL, GL_FILL}};
    return true;
}

static const struct gl_row rows[] = {
    GET(GL_POINT_SIZE, point.size),
    ENABLE(GL_POINT_SMOOTH, point.smooth, DIRTY_RASTERIZER),
    ENABLE(GL_POINT_SPRITE_ARB, point.sprite, DIRTY_RASTERIZER),
    GET(GL_POINT_SPRITE_COORD_ORIGIN, point.sprite_origin, IN_GL_2_1),
    GET(GL_POINT_SIZE_MIN, point.size_min),
    GET(GL_POINT_SIZE_MAX, point.size_max),
    GET(GL_POINT_FADE_THRESHOLD_SIZE, point.fade_threshold),
    GET(GL_POINT_DISTANCE_ATTENUATION, point.attenuation),
    GET(GL_LINE_WIDTH, line.width, IN_ALL),
    ENABLE(GL_LINE_SMOOTH, line.smooth, DIRTY_RASTERIZER),
    ENABLE(GL_LINE_STIPPLE, line.stipple, DIRTY_RASTERIZER),
    GET(GL_LINE_STIPPLE_PATTERN, line.stipple_pattern),
    GET(GL_LINE_STIPPLE_REPEAT, line.stipple_repeat),
    ENABLE(GL_CULL_FACE, polygon.cull, DIRTY_RASTERIZER, IN_ALL),
    GET(GL_CULL_FACE_MODE, polygon.cull_face, IN_ALL),
    GET(GL_FRONT_FACE, polygon.front_face, IN_ALL),
    GET(GL_POLYGON_MODE, polygon.modes),
    ENABLE(GL_POLYGON_SMOOTH, polygon.smooth, DIRTY_RASTERIZER),
    ENABLE(GL_POLYGON_STIPPLE, polygon.stipple, DIRTY_RASTERIZER),
    ENABLE(GL_POLYGON_OFFSET_FILL, polygon.offset[PIPE_FILL_SOLID], DIRTY_RASTERIZER, IN_ALL),
    ENABLE(GL_POLYGON_OFFSET_LINE, polygon.offset[PIPE_FILL_LINE], DIRTY_RASTERIZER),
    ENABLE(GL_POLYGON_OFFSET_POINT, polygon.offset[PIPE_FILL_POINT], DIRTY_RASTERIZER),
    GET(GL_POLYGON_OFFSET_FACTOR, polygon.offset_factor, IN_ALL),
    GET(GL_POLYGON_OFFSET_UNITS, polygon.offset_units, IN_ALL),
    GET_FUNCTION(GL_ALIASED_POINT_SIZE_RANGE, get_size_range, IN_ALL),
    GET_FUNCTION(GL_SMOOTH_POINT_SIZE_RANGE, get_size_range),
    GET_FUNCTION(GL_ALIASED_LINE_WIDTH_RANGE, get_size_range, IN_ALL),
    GET_FUNCTION(GL_SMOOTH_LINE_WIDTH_RANGE, get_size_range),
    GET_CONSTANT(GL_SMOOTH_POINT_SIZE_GRANULARITY, 0.125),
    GET_CONSTANT(GL_SMOOTH_LINE_WIDTH_GRANULARITY, 0.125),
    GET_CONSTANT(GL_SUBPIXEL_BITS, PIPE_SUBPIXEL_BITS, IN_ALL),
};

static const struct gl_group groups[] = {
    GROUP(GL_POINT_BIT, point, DIRTY_RASTERIZER),
    GROUP(GL_LINE_BIT, line, DIRTY_RASTERIZER),
    GROUP(GL_POLYGON_BIT, polygon, DIRTY_RASTERIZER),
};

const struct gl_topic gl_rasterizer_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init};
