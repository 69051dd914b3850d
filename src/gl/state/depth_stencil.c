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

/* Bits of the faces that a command sets; 0 after raising an error. */
static unsigned find_faces(struct gl_context *context, GLenum face)
{
    unsigned faces = face_bits(face);
    if (!faces)
        gl_error_enum(context, "face", face);
    return faces;
}

/* Those that the commands without a face set. */
static unsigned active_faces(const struct gl_context *context)
{
    return context->stencil.active_face == GL_BACK ? 1 << STENCIL_TWO_SIDE_BACK
                                                   : face_bits(GL_FRONT_AND_BACK);
}

void gl_ActiveStencilFaceEXT(struct gl_context *context, GLenum face)
{
    if (face != GL_FRONT && face != GL_BACK)
        return gl_error_enum(context, "face", face);
    context->stencil.active_face = face;
}

static void set_func(struct gl_context *context, unsigned faces, GLenum func, GLint reference, GLuint mask)
{
    if (!is_comparison(func))
        return gl_error_enum(context, "comparison", func);
    FOR_EACH_BIT (i, faces) {
        struct stencil_face *face = &context->stencil.faces[i];
        SET_STATE(context, DIRTY_DEPTH_STENCIL, face->func, func);
        SET_STATE(context, DIRTY_DEPTH_STENCIL, face->reference, CLAMP(reference, 0, UINT8_MAX));
        SET_STATE(context, DIRTY_DEPTH_STENCIL, face->value_mask, mask);
    }
}

static void set_ops(struct gl_context *context, unsigned faces, GLenum fail, GLenum depth_fail, GLenum pass)
{
    const GLenum ops[] = {fail, depth_fail, pass};
    for (size_t i = 0; i < ARRAY_COUNT(ops); i++)
        if (ENUM_INDEX(stencil_ops, ops[i]) < 0)
            return gl_error_enum(context, "stencil operation", ops[i]);
    FOR_EACH_BIT (i, faces) {
        struct stencil_face *face = &context->stencil.faces[i];
        SET_STATE(context, DIRTY_DEPTH_STENCIL, face->fail, fail);
        SET_STATE(context, DIRTY_DEPTH_STENCIL, face->depth_fail, depth_fail);
        SET_STATE(context, DIRTY_DEPTH_STENCIL, face->pass, pass);
    }
}

static void set_mask(struct gl_context *context, unsigned faces, GLuint mask)
{
    FOR_EACH_BIT (i, faces)
        SET_STATE(context, DIRTY_DEPTH_STENCIL, context->stencil.faces[i].write_mask, mask);
}

void gl_StencilFunc(struct gl_context *context, GLenum func, GLint reference, GLuint mask)
{
    set_func(context, active_faces(context), func, reference, mask);
}

void gl_StencilFuncSeparate(struct gl_context *context, GLenum face, GLenum func, GLint reference,
                            GLuint mask)
{
    set_func(context, find_faces(context, face), func, reference, mask);
}

void gl_StencilOp(struct gl_context *context, GLenum fail, GLenum depth_fail, GLenum pass)
{
    set_ops(context, active_faces(context), fail, depth_fail, pass);
}

void gl_StencilOpSeparate(struct gl_context *context, GLenum face, GLenum fail, GLenum depth_fail,
                          GLenum pass)
{
    set_ops(context, find_faces(context, face), fail, depth_fail, pass);
}

void gl_StencilMask(struct gl_context *context, GLuint mask)
{
    set_mask(context, active_faces(context), mask);
}

void gl_StencilMaskSeparate(struct gl_context *context, GLenum face, GLuint mask)
{
    set_mask(context, find_faces(context, face), mask);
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
        translate_face(&stencil->faces[stencil->two_sided ? STENCIL_TWO_SIDE_BACK : PIPE_BACK],
                       &tests.stencil[PIPE_BACK]);
    }
    pipe_set_depth_stencil(context->pipe, &tests);
}

static void get_face_state(struct gl_context *context, GLenum name, struct gl_result result)
{
    const struct stencil_face *face = &context->stencil.faces[__builtin_ctz(active_faces(context))];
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
    context->stencil = (struct stencil_state){.active_face = GL_FRONT, .faces = {face, face, face}};
    return true;
}

static const struct gl_row rows[] = {
    ENABLE(GL_DEPTH_TEST, depth.test, DIRTY_DEPTH_STENCIL, IN_ALL),
    GET(GL_DEPTH_FUNC, depth.func, IN_ALL),
    GET(GL_DEPTH_WRITEMASK, depth.write, IN_ALL),
    GET_NORMALIZED(GL_DEPTH_CLEAR_VALUE, depth.clear, IN_ALL),
    ENABLE(GL_STENCIL_TEST, stencil.test, DIRTY_DEPTH_STENCIL, IN_ALL),
    ENABLE(GL_STENCIL_TEST_TWO_SIDE_EXT, stencil.two_sided, DIRTY_DEPTH_STENCIL),
    GET(GL_ACTIVE_STENCIL_FACE_EXT, stencil.active_face),
    GET(GL_STENCIL_CLEAR_VALUE, stencil.clear, IN_ALL),
    GET_FUNCTION(GL_STENCIL_FUNC, get_face_state, IN_ALL),
    GET_FUNCTION(GL_STENCIL_REF, get_face_state, IN_ALL),
    GET_FUNCTION(GL_STENCIL_FAIL, get_face_state, IN_ALL),
    GET_FUNCTION(GL_STENCIL_PASS_DEPTH_FAIL, get_face_state, IN_ALL),
    GET_FUNCTION(GL_STENCIL_PASS_DEPTH_PASS, get_face_state, IN_ALL),
    GET_FUNCTION(GL_STENCIL_VALUE_MASK, get_face_state, IN_ALL),
    GET_FUNCTION(GL_STENCIL_WRITEMASK, get_face_state, IN_ALL),
    GET(GL_STENCIL_BACK_FUNC, stencil.faces[PIPE_BACK].func, IN_GL_2_1 | IN_ES),
    GET(GL_STENCIL_BACK_REF, stencil.faces[PIPE_BACK].reference, IN_GL_2_1 | IN_ES),
    GET(GL_STENCIL_BACK_FAIL, stencil.faces[PIPE_BACK].fail, IN_GL_2_1 | IN_ES),
    GET(GL_STENCIL_BACK_PASS_DEPTH_FAIL, stencil.faces[PIPE_BACK].depth_fail, IN_GL_2_1 | IN_ES),
    GET(GL_STENCIL_BACK_PASS_DEPTH_PASS, stencil.faces[PIPE_BACK].pass, IN_GL_2_1 | IN_ES),
    GET(GL_STENCIL_BACK_VALUE_MASK, stencil.faces[PIPE_BACK].value_mask, IN_GL_2_1 | IN_ES),
    GET(GL_STENCIL_BACK_WRITEMASK, stencil.faces[PIPE_BACK].write_mask, IN_GL_2_1 | IN_ES),
};

static const struct gl_group groups[] = {
    GROUP(GL_DEPTH_BUFFER_BIT, depth, DIRTY_DEPTH_STENCIL),
    GROUP(GL_STENCIL_BUFFER_BIT, stencil, DIRTY_DEPTH_STENCIL),
};

const struct gl_topic gl_depth_stencil_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init};
