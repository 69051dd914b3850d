/* How fragments reach the colour buffer: sample coverage, blending, logic operations and masks. */
#include "gl/state/translate.h"

static const GLenum equations[] = {
    [PIPE_ADD] = GL_FUNC_ADD,
    [PIPE_SUBTRACT] = GL_FUNC_SUBTRACT,
    [PIPE_REVERSE_SUBTRACT] = GL_FUNC_REVERSE_SUBTRACT,
    [PIPE_MIN] = GL_MIN,
    [PIPE_MAX] = GL_MAX,
};

static const GLenum factors[] = {
    [PIPE_FACTOR_ZERO] = GL_ZERO,
    [PIPE_FACTOR_ONE] = GL_ONE,
    [PIPE_FACTOR_SRC_COLOR] = GL_SRC_COLOR,
    [PIPE_FACTOR_INV_SRC_COLOR] = GL_ONE_MINUS_SRC_COLOR,
    [PIPE_FACTOR_SRC_ALPHA] = GL_SRC_ALPHA,
    [PIPE_FACTOR_INV_SRC_ALPHA] = GL_ONE_MINUS_SRC_ALPHA,
    [PIPE_FACTOR_DST_COLOR] = GL_DST_COLOR,
    [PIPE_FACTOR_INV_DST_COLOR] = GL_ONE_MINUS_DST_COLOR,
    [PIPE_FACTOR_DST_ALPHA] = GL_DST_ALPHA,
    [PIPE_FACTOR_INV_DST_ALPHA] = GL_ONE_MINUS_DST_ALPHA,
    [PIPE_FACTOR_CONST_COLOR] = GL_CONSTANT_COLOR,
    [PIPE_FACTOR_INV_CONST_COLOR] = GL_ONE_MINUS_CONSTANT_COLOR,
    [PIPE_FACTOR_CONST_ALPHA] = GL_CONSTANT_ALPHA,
    [PIPE_FACTOR_INV_CONST_ALPHA] = GL_ONE_MINUS_CONSTANT_ALPHA,
    [PIPE_FACTOR_SRC_ALPHA_SATURATE] = GL_SRC_ALPHA_SATURATE,
};

static bool check_factors(struct gl_context *context, GLenum source, GLenum destination)
{
    if (ENUM_INDEX(factors, source) < 0)
        gl_error_enum(context, "source factor", source);
    else if (ENUM_INDEX(factors, destination) < 0 || destination == GL_SRC_ALPHA_SATURATE)
        gl_error_enum(context, "destination factor", destination);
    else
        return true;
    return false;
}

void gl_BlendFuncSeparate(struct gl_context *context, GLenum source_rgb, GLenum destination_rgb,
                          GLenum source_alpha, GLenum destination_alpha)
{
    if (check_factors(context, source_rgb, destination_rgb) &&
        check_factors(context, source_alpha, destination_alpha))
        SET_STATE(context, DIRTY_BLEND, context->color.function, source_rgb, destination_rgb, source_alpha,
                  destination_alpha);
}

void gl_BlendEquationSeparate(struct gl_context *context, GLenum rgb, GLenum alpha)
{
    if (ENUM_INDEX(equations, rgb) < 0)
        return gl_error_enum(context, "blend equation", rgb);
    if (ENUM_INDEX(equations, alpha) < 0)
        return gl_error_enum(context, "blend equation", alpha);
    SET_STATE(context, DIRTY_BLEND, context->color.equations, rgb, alpha);
}

void gl_BlendColor(struct gl_context *context, GLclampf red, GLclampf green, GLclampf blue, GLclampf alpha)
{
    SET_STATE(context, DIRTY_BLEND, context->color.blend_color, red, green, blue, alpha);
}

void gl_LogicOp(struct gl_context *context, GLenum op)
{
    if (op < GL_CLEAR || op > GL_SET)
        return gl_error_enum(context, "logic operation", op);
    SET_STATE(context, DIRTY_BLEND, context->color.logic_op, op);
}

void gl_ColorMask(struct gl_context *context, GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha)
{
    SET_STATE(context, DIRTY_BLEND, context->color.mask, red, green, blue, alpha);
}

void gl_IndexMask(struct gl_context *context, GLuint mask) { context->color.index_mask = mask; }

void gl_SampleCoverage(struct gl_context *context, GLclampf value, GLboolean invert)
{
    SET_STATE(context, DIRTY_BLEND, context->multisample.coverage_value, saturate(value));
    SET_STATE(context, DIRTY_BLEND, context->multisample.coverage_invert, invert);
}

static struct pipe_blend_func translate_function(GLenum equation, GLenum source, GLenum destination)
{
    return (struct pipe_blend_func){ENUM_INDEX(equations, equation), ENUM_INDEX(factors, source),
                                    ENUM_INDEX(factors, destination)};
}

static enum pipe_factor alpha_as_color(enum pipe_factor factor)
{
    return factor == PIPE_FACTOR_DST_ALPHA       ? PIPE_FACTOR_DST_COLOR
           : factor == PIPE_FACTOR_INV_DST_ALPHA ? PIPE_FACTOR_INV_DST_COLOR
                                                 : factor;
}

void translate_blend(struct gl_context *context)
{
    const struct color_state *color = &context->color;
    const struct multisample_state *multisample = &context->multisample;
    ZEROED(struct pipe_blend, blend);
    blend.color_mask = color_mask_bits(color);
    blend.logic = color->color_logic;
    blend.enabled = color->blend && !color->color_logic;
    /* The enum's low bits are the truth table. */
    blend.logic_op = color->logic_op - GL_CLEAR;
    if (blend.enabled) {
        const struct blend_function *function = &color->function;
        blend.rgb = translate_function(color->equations[0], function->source_rgb, function->destination_rgb);
        blend.alpha =
            translate_function(color->equations[1], function->source_alpha, function->destination_alpha);
        /* An intensity target's alpha is its red. */
        if (context->framebuffer.view.color_base == GL_INTENSITY) {
            blend.rgb.source = alpha_as_color(blend.rgb.source);
            blend.rgb.destination = alpha_as_color(blend.rgb.destination);
        }
        copy_clamped(blend.constant, color->blend_color, 4, !context->framebuffer.view.has_float_color);
    }
    blend.alpha_to_coverage = multisample->alpha_to_coverage;
    blend.alpha_to_one = multisample->alpha_to_one;
    blend.coverage_enabled = multisample->coverage;
    blend.coverage_invert = multisample->coverage_invert;
    blend.coverage = multisample->coverage_value;
    pipe_set_blend(context->pipe, &blend);
}

static bool init(struct gl_context *context)
{
    struct color_state *color = &context->color;
    color->dither = true;
    color->mask[0] = color->mask[1] = color->mask[2] = color->mask[3] = true;
    color->index_mask = ~0u;
    color->logic_op = GL_COPY;
    color->equations[0] = color->equations[1] = GL_FUNC_ADD;
    color->function = (struct blend_function){GL_ONE, GL_ZERO, GL_ONE, GL_ZERO};
    context->multisample = (struct multisample_state){.enabled = true, .coverage_value = 1};
    return true;
}

static const struct gl_row rows[] = {
    ENABLE(GL_BLEND, color.blend, DIRTY_BLEND, IN_ALL),
    GET(GL_BLEND_SRC, color.function.source_rgb),
    GET(GL_BLEND_DST, color.function.destination_rgb),
    GET(GL_BLEND_SRC_RGB, color.function.source_rgb, IN_ALL),
    GET(GL_BLEND_DST_RGB, color.function.destination_rgb, IN_ALL),
    GET(GL_BLEND_SRC_ALPHA, color.function.source_alpha, IN_ALL),
    GET(GL_BLEND_DST_ALPHA, color.function.destination_alpha, IN_ALL),
    GET(GL_BLEND_EQUATION, color.equations[0], IN_ALL),
    GET(GL_BLEND_EQUATION_ALPHA_EXT, color.equations[1], IN_ALL),
    ENABLE(GL_DITHER, color.dither, 0, IN_ALL),
    ENABLE(GL_COLOR_LOGIC_OP, color.color_logic, DIRTY_BLEND),
    ENABLE(GL_INDEX_LOGIC_OP, color.index_logic, 0),
    GET(GL_LOGIC_OP_MODE, color.logic_op),
    GET(GL_COLOR_WRITEMASK, color.mask, IN_ALL),
    GET(GL_INDEX_WRITEMASK, color.index_mask),
    GET(GL_INDEX_CLEAR_VALUE, color.clear_index),
    ENABLE(GL_MULTISAMPLE, multisample.enabled, DIRTY_RASTERIZER),
    ENABLE(GL_SAMPLE_ALPHA_TO_COVERAGE, multisample.alpha_to_coverage, DIRTY_BLEND, IN_ALL),
    ENABLE(GL_SAMPLE_ALPHA_TO_ONE, multisample.alpha_to_one, DIRTY_BLEND),
    ENABLE(GL_SAMPLE_COVERAGE, multisample.coverage, DIRTY_BLEND, IN_ALL),
    GET(GL_SAMPLE_COVERAGE_VALUE, multisample.coverage_value, IN_ALL),
    GET(GL_SAMPLE_COVERAGE_INVERT, multisample.coverage_invert, IN_ALL),
};

static const struct gl_group groups[] = {
    GROUP(GL_COLOR_BUFFER_BIT, color, DIRTY_BLEND | DIRTY_FRAGMENT),
    GROUP(GL_MULTISAMPLE_BIT, multisample, DIRTY_BLEND | DIRTY_RASTERIZER),
};

const struct gl_topic gl_blend_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init};
