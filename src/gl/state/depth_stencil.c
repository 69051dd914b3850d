/* The depth and stencil tests. */
#include "gl/state/translate.h"

static const GLenum stencil_ops[] = {
    [PIPE_STENCIL_KEEP] = GL_KEEP,
    [PIPE_STENCIL_ZERO] = GL_ZERO,
    [PIPE_STENCIL_REPLACE] = GL_REPLACE,
    [PIPE_STENCIL_INCREMENT] = GL_INCR,
    [PIPE_STENCIL_DECREMENT] = GL_DECR,
    [PIPE_STENCIL_INVERT] = GL_INVERT,
    [PIPE_STENCIL_INCREMENT_WRAP] = GL_INCR_WRAP,
    [PIPE_STENCIL_DECREMENT_WRAP] = GL_DECR_WRAP,
};

void gl_DepthFunc(struct gl_context *context, GLenum func)
{
    if (!is_comparison(func))
        return gl_error_enum(context, "comparison", func);
    SET_STATE(context, DIRTY_DEPTH_STENCIL, context->depth.func, func);
}

void gl_DepthMask(struct gl_context *context, GLboolean write)
{
    SET_STATE(context, DIRTY_DEPTH_STENCIL, context->depth.write, write);
}

static struct stencil_face *active_face(struct gl_context *context)
{
    return &context->stencil.faces[context->stencil.active_face == GL_BACK ? PIPE_BACK : PIPE_FRONT];
}

void gl_ActiveStencilFaceEXT(struct gl_context *context, GLenum face)
{
    if (face != GL_FRONT && face != GL_BACK)
        return gl_error_enum(context, "face", face);
    context->stencil.active_face = face;
}

void gl_StencilFunc(struct gl_context *context, GLenum func, GLint reference, GLuint mask)
{
    if (!is_comparison(func))
        return gl_error_enum(context, "comparison", func);
    struct stencil_face *face = active_face(context);
    SET_STATE(context, DIRTY_DEPTH_STENCIL, face->func, func);
    SET_STATE(context, DIRTY_DEPTH_STENCIL, face->reference, CLAMP(reference, 0, UINT8_MAX));
    SET_STATE(context, DIRTY_DEPTH_STENCIL, face->value_mask, mask);
}

void gl_StencilOp(struct gl_context *context, GLenum fail, GLenum depth_fail, GLenum pass)
{
    const GLenum ops[] = {fail, depth_fail, pass};
    for (size_t i = 0; i < ARRAY_COUNT(ops); i++)
        if (ENUM_INDEX(stencil_ops, ops[i]) < 0)
            return gl_error_enum(context, "stencil operation", ops[i]);
    struct stencil_face *face = active_face(context);
    SET_STATE(context, DIRTY_DEPTH_STENCIL, face->fail, fail);
    SET_STATE(context, DIRTY_DEPTH_STENCIL, face->depth_fail, depth_fail);
    SET_STATE(context, DIRTY_DEPTH_STENCIL, face->pass, pass);
}

void gl_StencilMask(struct gl_context *context, GLuint mask)
{
    SET_STATE(context, DIRTY_DEPTH_STENCIL, active_face(context)->write_mask, mask);
}

static void translate_face(const struct stencil_face *face, struct pipe_stencil_face *result)
{
    result->func = translate_comparison(face->func);
    result->fail = ENUM_INDEX(stencil_ops, face->fail);
    result->depth_fail = ENUM_INDEX(stencil_ops, face->depth_fail);
    result->pass = ENUM_INDEX(stencil_ops, face->pass);
    result->reference = (uint8_t)face->reference;
    result->value_mask = (uint8_t)face->value_mask;
    result->write_mask = (uint8_t)face->write_mask;
}

void translate_depth_stencil(struct gl_context *context)
{
    const struct stencil_state *stencil = &context->stencil;
    ZEROED(struct pipe_depth_stencil, tests);
    tests.depth_test = context->depth.test;
    tests.depth_write = context->depth.write;
    tests.depth_func = translate_comparison(context->depth.func);
    tests.stencil_test = stencil->test;
    if (stencil->test) {
        translate_face(&stencil->faces[PIPE_FRONT], &tests.stencil[PIPE_FRONT]);
        translate_face(&stencil->faces[stencil->two_sided ? PIPE_BACK : PIPE_FRONT],
                       &tests.stencil[PIPE_BACK]);
    }
    pipe_set_depth_stencil(context->pipe, &tests);
}

static void get_face_state(struct gl_context *context, GLenum name, struct gl_result result)
{
    const struct stencil_face *face = active_face(context);
    switch (name) {
    case GL_STENCIL_FUNC: return gl_return(result, face->func);
    case GL_STENCIL_REF: return gl_return(result, face->reference);
    case GL_STENCIL_FAIL: return gl_return(result, face->fail);
    case GL_STENCIL_PASS_DEPTH_FAIL: return gl_return(result, face->depth_fail);
    case GL_STENCIL_PASS_DEPTH_PASS: return gl_return(result, face->pass);
    case GL_STENCIL_VALUE_MASK: return gl_return(result, (GLint)face->value_mask);
    default: return gl_return(result, (GLint)face->write_mask);
    }
}

static bool init(struct gl_context *context)
{
    const struct stencil_face face = {.func = GL_ALWAYS,
                                      .fail = GL_KEEP,
                                      .depth_fail = GL_KEEP,
                                      .pass = GL_KEEP,
                                      .value_mask = ~0u,
                                      .write_mask = ~0u};
    context->depth = (struct depth_state){.write = true, .func = GL_LESS, .clear = 1};
    context->stencil = (struct stencil_state){.active_face = GL_FRONT, .faces = {face, face}};
    return true;
}

static const struct gl_row rows[] = {
    ENABLE(GL_DEPTH_TEST, depth.test, DIRTY_DEPTH_STENCIL),
    GET(GL_DEPTH_FUNC, depth.func),
    GET(GL_DEPTH_WRITEMASK, depth.write),
    GET_NORMALIZED(GL_DEPTH_CLEAR_VALUE, depth.clear),
    ENABLE(GL_STENCIL_TEST, stencil.test, DIRTY_DEPTH_STENCIL),
    ENABLE(GL_STENCIL_TEST_TWO_SIDE_EXT, stencil.two_sided, DIRTY_DEPTH_STENCIL),
    GET(GL_ACTIVE_STENCIL_FACE_EXT, stencil.active_face),
    GET(GL_STENCIL_CLEAR_VALUE, stencil.clear),
    GET_FUNCTION(GL_STENCIL_FUNC, get_face_state),
    GET_FUNCTION(GL_STENCIL_REF, get_face_state),
    GET_FUNCTION(GL_STENCIL_FAIL, get_face_state),
    GET_FUNCTION(GL_STENCIL_PASS_DEPTH_FAIL, get_face_state),
    GET_FUNCTION(GL_STENCIL_PASS_DEPTH_PASS, get_face_state),
    GET_FUNCTION(GL_STENCIL_VALUE_MASK, get_face_state),
    GET_FUNCTION(GL_STENCIL_WRITEMASK, get_face_state),
};

static const struct gl_group groups[] = {
    GROUP(GL_DEPTH_BUFFER_BIT, depth, DIRTY_DEPTH_STENCIL),
    GROUP(GL_STENCIL_BUFFER_BIT, stencil, DIRTY_DEPTH_STENCIL),
};

const struct gl_topic gl_depth_stencil_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init};
