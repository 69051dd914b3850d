/* What follows texturing: the colour sum, fog and the alpha test. */
#include "gl/state/translate.h"

/* In the order of enum pipe_fog_mode, and of enum program_fog. */
static const GLenum fog_modes[] = {GL_NONE, GL_LINEAR, GL_EXP, GL_EXP2};

static void set_fog_color(struct gl_context *context, const struct gl_params *params)
{
    float color[4];
    gl_param_color(params, color);
    gl_store(context, DIRTY_FRAGMENT, context->fog.color, color, sizeof(color));
}

void gl_Fog(struct gl_context *context, GLenum pname, const struct gl_params *params)
{
    struct fog_state *fog = &context->fog;
    float value = gl_param_float(params);
    GLenum choice = gl_param_int(params);
    switch (pname) {
    case GL_FOG_MODE:
        if (ENUM_INDEX(fog_modes, choice) <= PIPE_FOG_OFF)
            return gl_error_enum(context, "fog mode", choice);
        return SET_STATE(context, DIRTY_FRAGMENT, fog->mode, choice);
    case GL_FOG_COORD_SRC:
        if (choice != GL_FOG_COORD && choice != GL_FRAGMENT_DEPTH)
            return gl_error_enum(context, "source of fog coordinates", choice);
        return SET_STATE(context, DIRTY_FRAGMENT, fog->source, choice);
    case GL_FOG_DENSITY:
        if (value < 0)
            return gl_error(context, GL_INVALID_VALUE, "the density is negative");
        return SET_STATE(context, DIRTY_FRAGMENT, fog->density, value);
    case GL_FOG_START: return SET_STATE(context, DIRTY_FRAGMENT, fog->start, value);
    case GL_FOG_END: return SET_STATE(context, DIRTY_FRAGMENT, fog->end, value);
    case GL_FOG_INDEX: fog->index = value; return;
    case GL_FOG_COLOR:
        if (!params->vector)
            return gl_error_enum(context, "parameter with one value", pname);
        return set_fog_color(context, params);
    default: return gl_error_enum(context, "fog parameter", pname);
    }
}

void gl_AlphaFunc(struct gl_context *context, GLenum func, GLclampf reference)
{
    if (!is_comparison(func))
        return gl_error_enum(context, "comparison", func);
    SET_STATE(context, DIRTY_FRAGMENT, context->color.alpha_func, func);
    SET_STATE(context, DIRTY_FRAGMENT, context->color.alpha_reference, reference);
}

static bool sums_colors(const struct gl_context *context)
{
    /* Lighting always sums, but its secondary colour is black unless the specular term is separate. */
    if (context->lighting.enabled && !running_program(context, PROGRAM_VERTEX))
        return context->lighting.color_control == GL_SEPARATE_SPECULAR_COLOR;
    return context->fog.color_sum;
}

void translate_fragment(struct gl_context *context)
{
    const struct fog_state *fog = &context->fog;
    const struct program *program = running_program(context, PROGRAM_FRAGMENT);
    ZEROED(struct pipe_fragment, fragment);
    fragment.unclamped = !gl_clamps(context->color.clamp_fragment, &context->framebuffer.view);
    fragment.color_sum = sums_colors(context);
    fragment.fog_coordinate = fog->source == GL_FOG_COORD;
    if (program)
        fragment.fog = (enum pipe_fog_mode)program->fog;
    else if (fog->enabled)
        fragment.fog = ENUM_INDEX(fog_modes, fog->mode);
    if (fragment.fog != PIPE_FOG_OFF) {
        copy_clamped(fragment.fog_color, fog->color, 4, !fragment.unclamped);
        fragment.fog_start = fog->start;
        fragment.fog_end = fog->end;
        fragment.fog_density = fog->density;
    }
    fragment.alpha_func = PIPE_ALWAYS;
    if (context->color.alpha_test) {
        fragment.alpha_func = translate_comparison(context->color.alpha_func);
        copy_clamped(&fragment.alpha_reference, &context->color.alpha_reference, 1, !fragment.unclamped);
    }
    pipe_set_fragment(context->pipe, &fragment);
}

static bool init(struct gl_context *context)
{
    context->fog = (struct fog_state){.mode = GL_EXP, .source = GL_FRAGMENT_DEPTH, .density = 1, .end = 1};
    context->color.alpha_func = GL_ALWAYS;
    return true;
}

static const struct gl_row rows[] = {
    ENABLE(GL_COLOR_SUM, fog.color_sum, DIRTY_FRAGMENT),
    ENABLE(GL_FOG, fog.enabled, DIRTY_FRAGMENT),
    GET(GL_FOG_MODE, fog.mode),
    GET(GL_FOG_COORD_SRC, fog.source),
    GET(GL_FOG_DENSITY, fog.density),
    GET(GL_FOG_START, fog.start),
    GET(GL_FOG_END, fog.end),
    GET(GL_FOG_INDEX, fog.index),
    ENABLE(GL_ALPHA_TEST, color.alpha_test, DIRTY_FRAGMENT),
    GET(GL_ALPHA_TEST_FUNC, color.alpha_func),
};

static const struct gl_group groups[] = {GROUP(GL_FOG_BIT, fog, DIRTY_FRAGMENT)};

const struct gl_topic gl_fragment_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init};
