/* glTexEnv, and its translation to combiners. */
#include "gl/state/translate.h"
#include "gl/texture/unit.h"
#include "util/fpu.h"

/* In the order of enum pipe_combine_op, and then EXT_texture_env_dot3's two, which ignore the scale. */
static const GLenum operations[] = {GL_REPLACE,      GL_MODULATE,     GL_ADD,      GL_ADD_SIGNED,
                                    GL_INTERPOLATE,  GL_SUBTRACT,     GL_DOT3_RGB, GL_DOT3_RGBA,
                                    GL_DOT3_RGB_EXT, GL_DOT3_RGBA_EXT};

static GLenum *find_enum(struct texture_environment *environment, GLenum name)
{
    switch (name) {
    case GL_TEXTURE_ENV_MODE: return &environment->mode;
    case GL_COMBINE_RGB: return &environment->rgb.op;
    case GL_COMBINE_ALPHA: return &environment->alpha.op;
    default: break;
    }
    /* The names come in runs of three, eight apart: sources, then operands; colour, then alpha. */
    unsigned run = (name - GL_SOURCE0_RGB) / 8, index = name % 8;
    if (run > 3 || index > 2)
        return NULL;
    struct texture_combine *combine = run % 2 ? &environment->alpha : &environment->rgb;
    return run < 2 ? &combine->sources[index] : &combine->operands[index];
}

static float *find_scale(struct texture_environment *environment, GLenum name)
{
    return name == GL_RGB_SCALE     ? &environment->rgb.scale
           : name == GL_ALPHA_SCALE ? &environment->alpha.scale
                                    : NULL;
}

static bool enum_suits(const struct gl_context *context, GLenum name, GLenum value)
{
    static const GLenum modes[] = {GL_MODULATE, GL_REPLACE, GL_DECAL, GL_BLEND, GL_ADD, GL_COMBINE};
    static const GLenum sources[] = {GL_TEXTURE, GL_PREVIOUS, GL_PRIMARY_COLOR, GL_CONSTANT};
    if (name == GL_TEXTURE_ENV_MODE)
        return ENUM_INDEX(modes, value) >= 0;
    if (name == GL_COMBINE_RGB || name == GL_COMBINE_ALPHA) {
        int op = ENUM_INDEX(operations, value);
        return op >= 0 && (name == GL_COMBINE_RGB || op < PIPE_COMBINE_DOT3_RGB);
    }
    if (name < GL_OPERAND0_RGB)
        return ENUM_INDEX(sources, value) >= 0 ||
               (value - GL_TEXTURE0 < PIPE_MAX_TEXCOORDS && gl_is(context, IN_GL_1_5));
    return value >= (name < GL_OPERAND0_ALPHA ? GL_SRC_COLOR : GL_SRC_ALPHA) &&
           value <= GL_ONE_MINUS_SRC_ALPHA;
}

/* Returns the unit that has this target's state, or NULL after raising the error. */
static struct texture_unit *find_unit(struct gl_context *context, GLenum target, GLenum name)
{
    if (target == GL_TEXTURE_FILTER_CONTROL && name == GL_TEXTURE_LOD_BIAS)
        return &context->texture.units[context->texture.active];
    if (target == GL_TEXTURE_ENV || (target == GL_POINT_SPRITE && name == GL_COORD_REPLACE))
        return texture_fixed_unit(context);
    gl_error(context, GL_INVALID_ENUM, "the target 0x%04x has no parameter 0x%04x", target, name);
    return NULL;
}

static void set_coord_replace(struct gl_context *context, int value)
{
    if (value != GL_TRUE && value != GL_FALSE)
        return gl_error(context, GL_INVALID_VALUE, "%d is neither true nor false", value);
    struct texture_state *state = &context->texture;
    SET_STATE(context, DIRTY_RASTERIZER, state->coord_replace,
              (state->coord_replace & ~(1 << state->active)) | value << state->active);
}

static void set_parameter(struct gl_context *context, struct texture_unit *unit, GLenum target, GLenum name,
                          const struct gl_params *value)
{
    if (target == GL_TEXTURE_FILTER_CONTROL)
        return SET_STATE(context, DIRTY_TEXTURES, unit->lod_bias, gl_param_float(value));
    if (target == GL_POINT_SPRITE)
        return set_coord_replace(context, gl_param_int(value));

    GLenum *choice = find_enum(&unit->environment, name);
    float *scale = find_scale(&unit->environment, name);
    if (choice) {
        GLenum chosen = gl_param_int(value);
        if (name == GL_TEXTURE_ENV_MODE && chosen == GL_REPLACE_EXT) /* EXT_texture has a number of its own */
            chosen = GL_REPLACE;
        if (!enum_suits(context, name, chosen))
            return gl_error_enum(context, "value for this parameter", chosen);
        SET_STATE(context, DIRTY_ENVIRONMENTS, *choice, chosen);
    } else if (scale) {
        float factor = gl_param_float(value);
        if (factor != 1 && factor != 2 && factor != 4)
            return gl_error(context, GL_INVALID_VALUE, "the scale is not 1, 2 or 4");
        SET_STATE(context, DIRTY_ENVIRONMENTS, *scale, factor);
    } else if (name == GL_TEXTURE_ENV_COLOR && value->vector) {
        float color[4];
        texture_take_color(context, value, color);
        gl_store(context, DIRTY_ENVIRONMENTS, unit->environment.color, color, sizeof color);
    } else {
        gl_error_enum(context, "parameter of a texture environment", name);
    }
}

void gl_TexEnv(struct gl_context *context, GLenum target, GLenum name, const struct gl_params *value)
{
    struct texture_unit *unit = find_unit(context, target, name);
    if (!unit || gl_param_repeats(value, find_enum(&unit->environment, name)))
        return;
    uint64_t fpu_mode = fpu_enter();
    set_parameter(context, unit, target, name, value);
    fpu_leave(fpu_mode);
}

void gl_GetTexEnv(struct gl_context *context, GLenum target, GLenum name, struct gl_result result)
{
    struct texture_unit *unit = find_unit(context, target, name);
    if (!unit)
        return;
    const GLenum *choice = find_enum(&unit->environment, name);
    const float *scale = find_scale(&unit->environment, name);
    if (target == GL_TEXTURE_FILTER_CONTROL)
        gl_return(result, unit->lod_bias);
    else if (target == GL_POINT_SPRITE)
        gl_return(result, context->texture.coord_replace >> context->texture.active & 1);
    else if (choice)
        gl_return(result, *choice);
    else if (scale)
        gl_return(result, *scale);
    else if (name == GL_TEXTURE_ENV_COLOR)
        texture_return_color(context, result, unit->environment.color);
    else
        gl_error_enum(context, "parameter of a texture environment", name);
}

/* Tables 3.22 and 3.23 of the GL 1.5 specification. A format passes on the channels that it lacks. */
static void translate_classic(GLenum mode, GLenum base, int unit, struct pipe_combiner *stage)
{
    base = base == GL_RED || base == GL_RG ? GL_RGB : base;
    const struct pipe_operand texture = {.source = PIPE_SOURCE_TEXTURE0 + unit},
                              previous = {.source = PIPE_SOURCE_PREVIOUS};
    const struct pipe_operand constant = {.source = PIPE_SOURCE_CONSTANT},
                              coverage = {.source = texture.source, .alpha = true};
    const struct pipe_combine_func pass = {.op = PIPE_COMBINE_REPLACE, .operands = {previous}};
    const struct pipe_combine_func replace = {.op = PIPE_COMBINE_REPLACE, .operands = {texture}};
    const struct pipe_combine_func modulate = {.op = PIPE_COMBINE_MODULATE, .operands = {texture, previous}};
    const struct pipe_combine_func add = {.op = PIPE_COMBINE_ADD, .operands = {texture, previous}};
    const struct pipe_combine_func blend = {.op = PIPE_COMBINE_INTERPOLATE,
                                            .operands = {constant, previous, texture}};
    const struct pipe_combine_func decal = {.op = PIPE_COMBINE_INTERPOLATE,
                                            .operands = {texture, previous, coverage}};

    switch (mode) {
    case GL_REPLACE: stage->rgb = stage->alpha = replace; break;
    case GL_MODULATE: stage->rgb = stage->alpha = modulate; break;
    case GL_DECAL:
        stage->rgb = base == GL_RGB ? replace : base == GL_RGBA ? decal : pass;
        stage->alpha = pass;
        break;
    default:
        stage->rgb = mode == GL_ADD ? add : blend;
        stage->alpha = base == GL_INTENSITY ? stage->rgb : modulate;
        break;
    }
    if (base == GL_ALPHA)
        stage->rgb = pass;
    if (base == GL_RGB || base == GL_LUMINANCE)
        stage->alpha = pass;
}

/* Returns false if it refers to a unit that has no texture. */
static bool translate_combine(const struct texture_state *state, const struct texture_combine *combine,
                              int unit, struct pipe_combine_func *func)
{
    int op = ENUM_INDEX(operations, combine->op);
    func->op = op > PIPE_COMBINE_DOT3_RGBA ? op - 2 : op;
    func->shift = op > PIPE_COMBINE_DOT3_RGBA ? 0 : (int)combine->scale / 2;
    int count = op == PIPE_COMBINE_REPLACE ? 1 : op == PIPE_COMBINE_INTERPOLATE ? 3 : 2;
    for (int i = 0; i < count; i++) {
        GLenum source = combine->sources[i], operand = combine->operands[i];
        func->operands[i] = (struct pipe_operand){
            .source = source == GL_PREVIOUS        ? PIPE_SOURCE_PREVIOUS
                      : source == GL_PRIMARY_COLOR ? PIPE_SOURCE_PRIMARY
                      : source == GL_CONSTANT      ? PIPE_SOURCE_CONSTANT
                      : source == GL_TEXTURE       ? PIPE_SOURCE_TEXTURE0 + unit
                                                   : PIPE_SOURCE_TEXTURE0 + (int)(source - GL_TEXTURE0),
            .alpha = operand == GL_SRC_ALPHA || operand == GL_ONE_MINUS_SRC_ALPHA,
            .invert = operand == GL_ONE_MINUS_SRC_COLOR || operand == GL_ONE_MINUS_SRC_ALPHA,
        };
        if (func->operands[i].source < PIPE_SOURCE_PRIMARY && !state->sampled_bases[func->operands[i].source])
            return false;
    }
    return true;
}

void texture_translate_environments(struct gl_context *context)
{
    const struct texture_state *state = &context->texture;
    ZEROED(struct pipe_combiners, combiners);
    for (int unit = 0; unit < PIPE_MAX_TEXCOORDS; unit++) {
        if (!state->sampled_bases[unit])
            continue;
        const struct texture_environment *environment = &state->units[unit].environment;
        struct pipe_combiner *stage = &combiners.stages[combiners.count];
        if (environment->mode != GL_COMBINE) {
            translate_classic(environment->mode, state->sampled_bases[unit], unit, stage);
        } else if (!translate_combine(state, &environment->rgb, unit, &stage->rgb) ||
                   (stage->rgb.op != PIPE_COMBINE_DOT3_RGBA &&
                    !translate_combine(state, &environment->alpha, unit, &stage->alpha))) {
            /* Under ARB_texture_env_crossbar, such a unit does no blending. */
            memset(stage, 0, sizeof *stage);
            continue;
        }
        if (environment->mode == GL_COMBINE || environment->mode == GL_BLEND)
            copy_clamped(stage->constant, environment->color, 4, true);
        combiners.count++;
    }
    pipe_set_combiners(context->pipe, &combiners);
}
