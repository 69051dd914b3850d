/* Objects' names, brackets, parameters and queries. */
#include "gl/topic.h"
#include "pipe/rect.h"
#include "util/settings.h"

#include <math.h>
#include <stdio.h>

static void destroy(void *object)
{
    pipe_object_destroy(((struct drawn_object *)object)->kept);
    gl_object_free(object);
}

struct drawn_object *gl_use_drawn_object(struct gl_context *context, GLuint name)
{
    if (name == 0) {
        gl_error(context, GL_INVALID_VALUE, "object 0 has no state");
        return NULL;
    }
    struct drawn_object *object = gl_names_find(&context->object.names, name);
    if (object)
        return object;
    object = gl_object_create(sizeof(*object), name, destroy);
    if (object) {
        object->lod = (struct lod_settings){.hysteresis = 0.1F, .speed = 32};
        object->kept = pipe_object_create(context->object.cache);
        if (!object->kept)
            ref_drop(object);
        else if (gl_names_insert(&context->object.names, object))
            return object;
    }
    gl_error_memory(context);
    return NULL;
}

/* An open object lives on, without its name, until it ends. */
static void unbind(UNUSED struct gl_context *context, UNUSED void *object) {}

void gl_DeleteObjsFIREFLY(struct gl_context *context, GLsizei count, const GLuint *names)
{
    gl_names_delete(context, &context->object.names, count, names, unbind);
}

static struct pipe_object_frame describe_frame(struct gl_context *context, const struct drawn_object *object,
                                               bool is_static)
{
    char *label = context->object.label;
    snprintf(label, sizeof context->object.label, "%s",
             object && object->object.label ? object->object.label : "");
    struct pipe_object_frame frame = {.label = {object ? object->object.name : 0, is_static, label}};
    if (object)
        frame.leeway = object->leeway;
    struct pipe_placement *placement = &frame.placement;
    memcpy(placement->transform.modelview, context->matrices[MATRIX_MODELVIEW].top, sizeof(float[16]));
    memcpy(placement->transform.projection, context->matrices[MATRIX_PROJECTION].top, sizeof(float[16]));
    memcpy(placement->viewport, context->viewport.rect, sizeof placement->viewport);
    if (context->scissor.enabled)
        memcpy(placement->scissor, context->scissor.rect, sizeof placement->scissor);
    else
        placement->scissor[2] = -1;
    return frame;
}

static bool is_rendering(const struct gl_context *context)
{
    return context->vertex.render_mode == GL_RENDER;
}

static bool refuse_nesting(struct gl_context *context)
{
    if (context->object.mode)
        gl_error(context, GL_INVALID_OPERATION, "another object is still open");
    return context->object.mode;
}

void gl_BeginObjFIREFLY(struct gl_context *context, GLenum mode, GLuint name)
{
    struct object_state *state = &context->object;
    if (mode != GL_STATIC_OBJ_FIREFLY && mode != GL_DYNAMIC_OBJ_FIREFLY)
        return gl_error_enum(context, "object mode", mode);
    if (refuse_nesting(context))
        return;
    /* Without memory for the object the bracket still opens, so that its end is no error. */
    struct drawn_object *object = name ? gl_use_drawn_object(context, name) : NULL;
    state->mode = mode;
    state->open = ref_take(object);
    state->in_stream = is_rendering(context);
    if (object && state->in_stream)
        object->track = gl_lod_advance(context, object);
    state->level = object ? object->track.level : 0;
    state->detail = (struct pipe_detail){.level = state->level};
    if (state->in_stream) {
        struct pipe_object_frame frame =
            describe_frame(context, object, object && mode == GL_STATIC_OBJ_FIREFLY);
        pipe_begin_object(state->cache, object ? object->kept : NULL, &frame);
    }
}

static void end_bracket(struct gl_context *context)
{
    struct object_state *state = &context->object;
    if (state->in_stream)
        pipe_end_object(state->cache, &state->detail);
    ref_drop(state->open);
    state->open = NULL;
    state->mode = 0;
}

void gl_EndObjFIREFLY(struct gl_context *context)
{
    if (!context->object.mode)
        return gl_error(context, GL_INVALID_OPERATION, "there was no glBeginObjFIREFLY");
    end_bracket(context);
}

GLboolean gl_ReuseObjFIREFLY(struct gl_context *context, GLuint name)
{
    if (context->list.compiling || refuse_nesting(context))
        return GL_FALSE;
    struct drawn_object *object = gl_names_find(&context->object.names, name);
    if (!object || !is_rendering(context) || !gl_validate_targets(context))
        return GL_FALSE;
    struct lod_track track = gl_lod_advance(context, object);
    struct pipe_object_frame frame = describe_frame(context, object, true);
    if (track.level != object->track.level || !pipe_reuse_object(object->kept, &frame))
        return GL_FALSE;
    object->track = track;
    return GL_TRUE;
}

static bool check_parameter(struct gl_context *context, GLenum pname, const struct gl_params *params)
{
    double limit = INT32_MAX;
    switch (pname) {
    case GL_OBJ_LOD_CENTER_FIREFLY:
        if (!params->vector)
            gl_error(context, GL_INVALID_ENUM, "the centre has three values");
        return params->vector;
    case GL_OBJ_LOD_HYSTERESIS_FIREFLY: limit = 1; break;
    case GL_OBJ_TOLERANCE_FIREFLY:
    case GL_OBJ_MAX_AGE_FIREFLY:
    case GL_OBJ_LOD_SPEED_FIREFLY: break;
    default: gl_error_enum(context, "object parameter", pname); return false;
    }
    if (params->values[0] >= 0 && params->values[0] <= limit)
        return true;
    gl_error(context, GL_INVALID_VALUE, "the value must be from 0 to %d", (int)limit);
    return false;
}

void gl_ObjParameterFIREFLY(struct gl_context *context, GLuint name, GLenum pname,
                            const struct gl_params *params)
{
    struct drawn_object *object =
        check_parameter(context, pname, params) ? gl_use_drawn_object(context, name) : NULL;
    if (!object)
        return;
    switch (pname) {
    case GL_OBJ_TOLERANCE_FIREFLY: object->leeway.tolerance = gl_param_float(params); break;
    case GL_OBJ_MAX_AGE_FIREFLY: object->leeway.age = gl_param_int(params); break;
    case GL_OBJ_LOD_HYSTERESIS_FIREFLY: object->lod.hysteresis = gl_param_float(params); break;
    case GL_OBJ_LOD_SPEED_FIREFLY: object->lod.speed = gl_param_float(params); break;
    default: gl_param_floats(params, object->lod.center, 3); break;
    }
}

static void return_bounds(struct gl_result result, struct pipe_rect bounds)
{
    const int box[4] = {bounds.x0, bounds.y0, bounds.x1 - bounds.x0, bounds.y1 - bounds.y0};
    for (int i = 0; i < 4; i++)
        gl_return_at(result, i, rect_is_empty(bounds) ? 0 : box[i]);
}

void gl_GetObjParameterFIREFLY(struct gl_context *context, GLuint name, GLenum pname, struct gl_result result)
{
    static const GLenum motions[] = {[PIPE_STILL] = GL_STILL_FIREFLY,
                                     [PIPE_TRANSLATING] = GL_TRANSLATING_FIREFLY,
                                     [PIPE_SLOW] = GL_SLOW_FIREFLY,
                                     [PIPE_MOVING] = GL_MOVING_FIREFLY};
    static const GLenum outcomes[] = {[PIPE_DRAWN] = GL_DRAWN_FIREFLY,
                                      [PIPE_BUFFERED] = GL_BUFFERED_FIREFLY,
                                      [PIPE_REUSED] = GL_REUSED_FIREFLY,
                                      [PIPE_SHIFTED] = GL_SHIFTED_FIREFLY};
    const struct drawn_object *object = gl_names_find(&context->object.names, name);
    if (!object)
        return gl_error(context, GL_INVALID_VALUE, "no object has the name %u", name);
    const struct pipe_object_report *report = pipe_object_report(object->kept);
    switch (pname) {
    case GL_OBJ_TOLERANCE_FIREFLY: return gl_return(result, object->leeway.tolerance);
    case GL_OBJ_MAX_AGE_FIREFLY: return gl_return(result, object->leeway.age);
    case GL_OBJ_BOUNDS_FIREFLY: return return_bounds(result, report->bounds);
    case GL_OBJ_DEPTH_FIREFLY: return gl_return(result, report->depth);
    case GL_OBJ_SPEED_FIREFLY: return gl_return(result, report->speed);
    case GL_OBJ_CLASS_FIREFLY: return gl_return(result, motions[report->motion]);
    case GL_OBJ_OUTCOME_FIREFLY: return gl_return(result, outcomes[report->outcome]);
    case GL_OBJ_HAS_BUFFER_FIREFLY: return gl_return(result, pipe_object_has_buffer(object->kept));
    case GL_OBJ_LOD_LEVEL_FIREFLY: return gl_return(result, object->track.level);
    case GL_OBJ_LOD_LEVELS_FIREFLY: return gl_return(result, object->lod.threshold_count + 1);
    case GL_OBJ_LOD_DEPTHS_FIREFLY:
        return gl_return_floats(result, object->lod.thresholds, object->lod.threshold_count);
    case GL_OBJ_LOD_CENTER_FIREFLY: return gl_return_floats(result, object->lod.center, 3);
    case GL_OBJ_LOD_HYSTERESIS_FIREFLY: return gl_return(result, object->lod.hysteresis);
    case GL_OBJ_LOD_SPEED_FIREFLY: return gl_return(result, object->lod.speed);
    default: return gl_error_enum(context, "object parameter", pname);
    }
}

static void get(struct gl_context *context, GLenum name, struct gl_result result)
{
    const struct drawn_object *open = context->object.open;
    if (name == GL_CURRENT_OBJ_FIREFLY)
        gl_return(result, open ? (GLint)open->object.name : 0);
    else if (name == GL_OBJ_BUDGET_FIREFLY)
        gl_return(result, settings_get()->object_budget * 1024.0);
    else
        gl_return(result, ceil((double)pipe_object_cache_bytes(context->object.cache) / 1024));
}

static bool init(struct gl_context *context)
{
    gl_names_init(&context->object.names);
    context->object.cache = pipe_object_cache_create(context->pipe);
    return context->object.cache;
}

static void finish(struct gl_context *context)
{
    if (context->object.mode)
        end_bracket(context);
    gl_names_finish(&context->object.names);
    pipe_object_cache_destroy(context->object.cache);
}

static const struct gl_row rows[] = {
    GET(GL_CURRENT_OBJ_MODE_FIREFLY, object.mode, IN_ALL),
    GET_FUNCTION(GL_CURRENT_OBJ_FIREFLY, get, IN_ALL),
    GET_FUNCTION(GL_OBJ_BUDGET_FIREFLY, get, IN_ALL),
    GET_FUNCTION(GL_OBJ_MEMORY_FIREFLY, get, IN_ALL),
    GET_CONSTANT(GL_MAX_LOD_LEVELS_FIREFLY, MAX_LOD_LEVELS, IN_ALL),
};

const struct gl_topic gl_object_topic = {TOPIC_ROWS(rows), .init = init, .finish = finish};
