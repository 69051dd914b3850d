/* GL_ARB_color_buffer_float's control of clamping. Colours in the state are kept as given, and are clamped as
 * they are used or queried. */
#include "gl/state/translate.h"

enum { DIRTY_CLAMPED = DIRTY_RASTERIZER | DIRTY_FRAGMENT };

void gl_ClampColor(struct gl_context *context, GLenum target, GLenum mode)
{
    if (mode != GL_TRUE && mode != GL_FALSE && mode != GL_FIXED_ONLY)
        return gl_error_enum(context, "mode of clamping", mode);
    if (target == GL_CLAMP_VERTEX_COLOR)
        SET_STATE(context, DIRTY_CLAMPED, context->lighting.clamp, mode);
    else if (target == GL_CLAMP_FRAGMENT_COLOR)
        SET_STATE(context, DIRTY_CLAMPED, context->color.clamp_fragment, mode);
    else if (target == GL_CLAMP_READ_COLOR)
        context->color.clamp_read = mode;
    else
        gl_error_enum(context, "target of clamping", target);
}

static void get_color(struct gl_context *context, GLenum name, struct gl_result result)
{
    const struct color_state *color = &context->color;
    const float *given = name == GL_COLOR_CLEAR_VALUE ? color->clear
                         : name == GL_BLEND_COLOR     ? color->blend_color
                         : name == GL_FOG_COLOR       ? context->fog.color
                                                      : &color->alpha_reference;
    int count = name == GL_ALPHA_TEST_REF ? 1 : 4;
    struct framebuffer_view view = framebuffer_draw_view(context);
    float values[4];
    copy_clamped(values, given, count, gl_clamps(color->clamp_fragment, &view));
    gl_return_normalized(result, values, count);
}

static void get_float_mode(struct gl_context *context, UNUSED GLenum name, struct gl_result result)
{
    gl_return(result, framebuffer_draw_view(context).has_float_color);
}

static bool init(struct gl_context *context)
{
    context->lighting.clamp = GL_TRUE;
    context->color.clamp_fragment = context->color.clamp_read = GL_FIXED_ONLY;
    return true;
}

static const struct gl_row rows[] = {
    GET(GL_CLAMP_VERTEX_COLOR, lighting.clamp, IN_GL_2_1),
    GET(GL_CLAMP_FRAGMENT_COLOR, color.clamp_fragment, IN_GL_2_1),
    GET(GL_CLAMP_READ_COLOR, color.clamp_read, IN_GL_2_1),
    GET_FUNCTION(GL_RGBA_FLOAT_MODE_ARB, get_float_mode, IN_GL_2_1),
    GET_FUNCTION(GL_COLOR_CLEAR_VALUE, get_color, IN_ALL),
    GET_FUNCTION(GL_BLEND_COLOR, get_color, IN_ALL),
    GET_FUNCTION(GL_FOG_COLOR, get_color),
    GET_FUNCTION(GL_ALPHA_TEST_REF, get_color),
};

static const struct gl_group groups[] = {
    GROUP(GL_ENABLE_BIT, lighting.clamp, DIRTY_CLAMPED),
    GROUP(GL_ENABLE_BIT, color.clamp_fragment, DIRTY_CLAMPED),
    GROUP(GL_ENABLE_BIT, color.clamp_read, 0),
};

const struct gl_topic gl_clamp_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init};
