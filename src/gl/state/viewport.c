/* The viewport, the depth range and the scissor. */
#include "gl/state/translate.h"

void gl_Viewport(struct gl_context *context, GLint x, GLint y, GLsizei width, GLsizei height)
{
    if (!gl_check_size(context, width, height))
        return;
    SET_STATE(context, DIRTY_VIEWPORT, context->viewport.rect, x, y, MIN(width, PIPE_MAX_IMAGE_SIZE),
              MIN(height, PIPE_MAX_IMAGE_SIZE));
    struct gl_drawable *drawable = context->draw_drawable;
    if (drawable && drawable->check_size && !context->framebuffer.draw)
        drawable->check_size(drawable, width, height);
}

void gl_DepthRange(struct gl_context *context, GLclampd near, GLclampd far)
{
    SET_STATE(context, DIRTY_VIEWPORT, context->viewport.depth_range, CLAMP(near, 0, 1), CLAMP(far, 0, 1));
}

void gl_ClipControl(struct gl_context *context, GLenum origin, GLenum depth)
{
    if (origin != GL_LOWER_LEFT && origin != GL_UPPER_LEFT)
        return gl_error_enum(context, "origin", origin);
    if (depth != GL_NEGATIVE_ONE_TO_ONE && depth != GL_ZERO_TO_ONE)
        return gl_error_enum(context, "depth mode", depth);
    SET_STATE(context, DIRTY_VIEWPORT | DIRTY_RASTERIZER, context->transform.clip_origin, origin);
    SET_STATE(context, DIRTY_VIEWPORT, context->transform.clip_depth_mode, depth);
}

void gl_Scissor(struct gl_context *context, GLint x, GLint y, GLsizei width, GLsizei height)
{
    if (gl_check_size(context, width, height))
        SET_STATE(context, DIRTY_SCISSOR, context->scissor.rect, x, y, width, height);
}

void translate_viewport(struct gl_context *context)
{
    const int *rect = context->viewport.rect;
    const double *depths = context->viewport.depth_range;
    const struct transform_state *transform = &context->transform;
    pipe_set_viewport(context->pipe,
                      &(struct pipe_viewport){rect[0], rect[1], rect[2], rect[3], (float)depths[0],
                                              (float)depths[1], transform->clip_origin == GL_UPPER_LEFT,
                                              transform->clip_depth_mode == GL_ZERO_TO_ONE});
}

static int clamp_edge(int64_t edge) { return (int)CLAMP(edge, 0, PIPE_MAX_IMAGE_SIZE); }

void translate_scissor(struct gl_context *context)
{
    const int *rect = context->scissor.rect;
    struct pipe_rect edges = {clamp_edge(rect[0]), clamp_edge(rect[1]),
                              clamp_edge((int64_t)rect[0] + rect[2]), clamp_edge((int64_t)rect[1] + rect[3])};
    pipe_set_scissor(context->pipe, context->scissor.enabled ? &edges : NULL);
}

static void get_max_viewport(UNUSED struct gl_context *context, UNUSED GLenum name, struct gl_result result)
{
    gl_return_floats(result, (float[]){PIPE_MAX_IMAGE_SIZE, PIPE_MAX_IMAGE_SIZE}, 2);
}

static bool init(struct gl_context *context)
{
    context->viewport.depth_range[1] = 1;
    context->transform.clip_origin = GL_LOWER_LEFT;
    context->transform.clip_depth_mode = GL_NEGATIVE_ONE_TO_ONE;
    return true;
}

static const struct gl_row rows[] = {
    GET(GL_VIEWPORT, viewport.rect, IN_ALL),
    GET_NORMALIZED(GL_DEPTH_RANGE, viewport.depth_range, IN_ALL),
    GET_FUNCTION(GL_MAX_VIEWPORT_DIMS, get_max_viewport, IN_ALL),
    GET(GL_CLIP_ORIGIN, transform.clip_origin, IN_GL_2_1),
    GET(GL_CLIP_DEPTH_MODE, transform.clip_depth_mode, IN_GL_2_1),
    ENABLE(GL_DEPTH_CLAMP, transform.depth_clamp, DIRTY_RASTERIZER, IN_GL_2_1),
    ENABLE(GL_SCISSOR_TEST, scissor.enabled, DIRTY_SCISSOR, IN_ALL),
    GET(GL_SCISSOR_BOX, scissor.rect, IN_ALL),
};

static const struct gl_group groups[] = {
    GROUP(GL_VIEWPORT_BIT, viewport, DIRTY_VIEWPORT),
    GROUP(GL_SCISSOR_BIT, scissor, DIRTY_SCISSOR),
};

const struct gl_topic gl_viewport_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init};
