/* glTexParameter and its query. */
#include "gl/state/translate.h"
#include "gl/texture/object.h"
#include "gl/texture/unit.h"
#include "util/fpu.h"

/* In the order of enum pipe_swizzle. */
const GLenum texture_swizzles[6] = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_ZERO, GL_ONE};

static bool has_parameter(const struct gl_context *context, GLenum name)
{
    if (name >= GL_TEXTURE_MAG_FILTER && name <= GL_TEXTURE_WRAP_T)
        return true;
    if ((name >= GL_TEXTURE_SWIZZLE_R && name <= GL_TEXTURE_SWIZZLE_RGBA) ||
        name == GL_TEXTURE_IMMUTABLE_FORMAT)
        return gl_is(context, IN_GL_2_1);
    return gl_is(context, IN_GL) || name == GL_TEXTURE_MAX_ANISOTROPY_EXT;
}

static struct gl_texture *find_texture(struct gl_context *context, GLenum target, GLenum name)
{
    struct gl_texture *texture = texture_for_object_target(context, target);
    if (!texture || has_parameter(context, name))
        return texture;
    gl_error_enum(context, "texture parameter", name);
    return NULL;
}

static GLenum *find_enum(struct texture_parameters *parameters, GLenum name)
{
    switch (name) {
    case GL_TEXTURE_MIN_FILTER: return &parameters->min_filter;
    case GL_TEXTURE_MAG_FILTER: return &parameters->mag_filter;
    case GL_TEXTURE_WRAP_S: return &parameters->wrap[0];
    case GL_TEXTURE_WRAP_T: return &parameters->wrap[1];
    case GL_TEXTURE_WRAP_R: return &parameters->wrap[2];
    case GL_TEXTURE_SWIZZLE_R:
    case GL_TEXTURE_SWIZZLE_G:
    case GL_TEXTURE_SWIZZLE_B:
    case GL_TEXTURE_SWIZZLE_A: return &parameters->swizzle[name - GL_TEXTURE_SWIZZLE_R];
    case GL_DEPTH_TEXTURE_MODE: return &parameters->depth_mode;
    case GL_TEXTURE_COMPARE_MODE: return &parameters->compare_mode;
    case GL_TEXTURE_COMPARE_FUNC: return &parameters->compare_func;
    default: return NULL;
    }
}

static int *find_integer(struct texture_parameters *parameters, GLenum name)
{
    switch (name) {
    case GL_TEXTURE_BASE_LEVEL: return &parameters->base_level;
    case GL_TEXTURE_MAX_LEVEL: return &parameters->max_level;
    case GL_GENERATE_MIPMAP: return &parameters->generate_mipmap;
    default: return NULL;
    }
}

static float *find_float(struct texture_parameters *parameters, GLenum name)
{
    switch (name) {
    case GL_TEXTURE_MIN_LOD: return &parameters->min_lod;
    case GL_TEXTURE_MAX_LOD: return &parameters->max_lod;
    case GL_TEXTURE_LOD_BIAS: return &parameters->lod_bias;
    case GL_TEXTURE_MAX_ANISOTROPY_EXT: return &parameters->max_anisotropy;
    default: return NULL;
    }
}

static bool enum_suits(const struct gl_context *context, GLenum name, GLenum value, bool rectangle)
{
    switch (name) {
    case GL_TEXTURE_MIN_FILTER:
        if (value >= GL_NEAREST_MIPMAP_NEAREST && value <= GL_LINEAR_MIPMAP_LINEAR)
            return !rectangle;
        return value == GL_NEAREST || value == GL_LINEAR;
    case GL_TEXTURE_MAG_FILTER: return value == GL_NEAREST || value == GL_LINEAR;
    case GL_DEPTH_TEXTURE_MODE:
        return value == GL_LUMINANCE || value == GL_INTENSITY || value == GL_ALPHA ||
               (value == GL_RED && gl_is(context, IN_GL_2_1));
    case GL_TEXTURE_SWIZZLE_R:
    case GL_TEXTURE_SWIZZLE_G:
    case GL_TEXTURE_SWIZZLE_B:
    case GL_TEXTURE_SWIZZLE_A: return ENUM_INDEX(texture_swizzles, value) >= 0;
    case GL_TEXTURE_COMPARE_MODE: return value == GL_NONE || value == GL_COMPARE_R_TO_TEXTURE;
    case GL_TEXTURE_COMPARE_FUNC: return value >= GL_NEVER && value <= GL_ALWAYS;
    default:
        if (value == GL_REPEAT || (value == GL_MIRRORED_REPEAT && gl_is(context, IN_GL_1_5 | IN_ES)))
            return !rectangle;
        return value == GL_CLAMP_TO_EDGE ||
               ((value == GL_CLAMP || value == GL_CLAMP_TO_BORDER) && gl_is(context, IN_GL));
    }
}

void texture_take_color(const struct gl_context *context, const struct gl_params *value, float color[4])
{
    (gl_is(context, IN_GL_2_1) ? gl_param_color : gl_param_clamped_color)(value, color);
}

void texture_return_color(const struct gl_context *context, struct gl_result result, const float color[4])
{
    const struct framebuffer_view view = framebuffer_draw_view(context);
    float values[4];
    copy_clamped(values, color, 4, gl_clamps(context->color.clamp_fragment, &view));
    gl_return_normalized(result, values, 4);
}

void texture_set_parameters(struct gl_context *context, struct gl_texture *texture,
                            const struct texture_parameters *parameters)
{
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false difference only rebuilds the view. */
    if (memcmp(&texture->parameters, parameters, sizeof *parameters) == 0)
        return;
    texture_change(context, texture);
    texture->parameters = *parameters;
}

void texture_edit_parameter(struct gl_context *context, struct texture_parameters *edited, bool rectangle,
                            GLenum name, const struct gl_params *value)
{
    struct texture_parameters parameters = *edited;
    GLenum *choice = find_enum(&parameters, name);
    int *integer = find_integer(&parameters, name), whole = gl_param_int(value);
    float *real = find_float(&parameters, name), fraction = gl_param_float(value);

    if (choice) {
        if (!enum_suits(context, name, whole, rectangle))
            return gl_error_enum(context, "value for this parameter and target", whole);
        *choice = whole;
    } else if (name == GL_GENERATE_MIPMAP) {
        parameters.generate_mipmap = value->values[0] != 0;
    } else if (integer) {
        if (whole < 0)
            return gl_error(context, GL_INVALID_VALUE, "the level, %d, is negative", whole);
        if (whole && rectangle && name == GL_TEXTURE_BASE_LEVEL)
            return gl_error(context, GL_INVALID_OPERATION, "a rectangle texture has only level 0");
        *integer = whole;
    } else if (real) {
        if (name == GL_TEXTURE_MAX_ANISOTROPY_EXT && !(fraction >= 1))
            return gl_error(context, GL_INVALID_VALUE, "the anisotropy is less than 1");
        *real = fraction;
    } else if (name == GL_TEXTURE_PRIORITY) {
        fraction = value->integer ? gl_normalize_int(whole) : fraction;
        parameters.priority = CLAMP(fraction, 0, 1);
    } else if (name == GL_TEXTURE_BORDER_COLOR && value->vector) {
        texture_take_color(context, value, parameters.border_color);
    } else if (name == GL_TEXTURE_SWIZZLE_RGBA && value->vector) {
        for (int channel = 0; channel < 4; channel++) {
            parameters.swizzle[channel] = gl_round(value->values[channel]);
            if (ENUM_INDEX(texture_swizzles, parameters.swizzle[channel]) < 0)
                return gl_error_enum(context, "swizzle", parameters.swizzle[channel]);
        }
    } else {
        return gl_error_enum(context, "texture parameter", name);
    }
    *edited = parameters;
}

static void set_parameter(struct gl_context *context, struct gl_texture *texture, GLenum name,
                          const struct gl_params *value)
{
    struct texture_parameters parameters = texture->parameters;
    texture_edit_parameter(context, &parameters, texture->kind == PIPE_TEXTURE_RECT, name, value);
    /* ARB_texture_storage clamps these to the levels that there are. */
    int *level = name == GL_GENERATE_MIPMAP ? NULL : find_integer(&parameters, name);
    if (level && texture->immutable_levels)
        *level = CLAMP(*level, name == GL_TEXTURE_MAX_LEVEL ? texture_first_level(texture) : 0,
                       texture->immutable_levels - 1);
    texture_set_parameters(context, texture, &parameters);
}

void gl_TexParameter(struct gl_context *context, GLenum target, GLenum name, const struct gl_params *value)
{
    struct gl_texture *texture = find_texture(context, target, name);
    if (!texture || gl_param_repeats(value, find_enum(&texture->parameters, name)))
        return;
    uint64_t fpu_mode = fpu_enter();
    set_parameter(context, texture, name, value);
    fpu_leave(fpu_mode);
}

void texture_return_parameter(struct gl_context *context, struct texture_parameters *parameters, GLenum name,
                              struct gl_result result)
{
    const GLenum *choice = find_enum(parameters, name);
    const int *integer = find_integer(parameters, name);
    const float *real = find_float(parameters, name);
    if (choice)
        gl_return(result, *choice);
    else if (integer)
        gl_return(result, *integer);
    else if (real)
        gl_return(result, *real);
    else if (name == GL_TEXTURE_PRIORITY)
        gl_return_normalized(result, &parameters->priority, 1);
    else if (name == GL_TEXTURE_BORDER_COLOR)
        texture_return_color(context, result, parameters->border_color);
    else if (name == GL_TEXTURE_SWIZZLE_RGBA)
        for (int channel = 0; channel < 4; channel++)
            gl_return_at(result, channel, parameters->swizzle[channel]);
    else if (name == GL_TEXTURE_RESIDENT)
        gl_return(result, true);
    else
        gl_error_enum(context, "texture parameter", name);
}

void gl_GetTexParameter(struct gl_context *context, GLenum target, GLenum name, struct gl_result result)
{
    struct gl_texture *texture = find_texture(context, target, name);
    if (texture && name == GL_TEXTURE_IMMUTABLE_FORMAT)
        gl_return(result, texture->immutable_levels > 0);
    else if (texture)
        texture_return_parameter(context, &texture->parameters, name, result);
}
