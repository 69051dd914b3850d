/* Sampler objects: filtering and wrapping that a unit uses in place of its textures' own. */
#include "gl/texture/object.h"
#include "gl/topic.h"

static struct gl_names *sampler_names(struct gl_context *context)
{
    return &context->shared->names[NAMES_SAMPLERS];
}

static void renew_serial(struct gl_sampler *sampler)
{
    static _Atomic uint64_t last;
    sampler->serial = ++last;
}

void gl_GenSamplers(struct gl_context *context, GLsizei count, GLuint *names)
{
    if (count < 0)
        return gl_error(context, GL_INVALID_VALUE, "the number of names, %d, is negative", count);
    for (GLsizei i = 0; names && i < count; i++) {
        struct gl_sampler *sampler =
            gl_names_create(context, sampler_names(context), sizeof(*sampler), gl_object_free);
        if (!sampler)
            return;
        sampler->parameters = texture_initial_parameters(PIPE_TEXTURE_2D);
        renew_serial(sampler);
        names[i] = sampler->object.name;
    }
}

static void bind(struct gl_context *context, GLuint unit, struct gl_sampler *sampler)
{
    /* Binding again is how a context sees what another has changed. */
    if (context->texture.samplers[unit] == sampler && !(sampler && gl_shares(context)))
        return;
    gl_change(context, DIRTY_TEXTURES);
    REF_ASSIGN(context->texture.samplers[unit], sampler);
}

static void unbind(struct gl_context *context, void *sampler)
{
    for (GLuint unit = 0; unit < PIPE_MAX_TEXTURES; unit++)
        if (context->texture.samplers[unit] == sampler)
            bind(context, unit, NULL);
}

void gl_DeleteSamplers(struct gl_context *context, GLsizei count, const GLuint *names)
{
    gl_names_delete(context, sampler_names(context), count, names, unbind);
}

static struct gl_sampler *find_sampler(struct gl_context *context, GLuint name)
{
    struct gl_sampler *sampler = gl_names_find(sampler_names(context), name);
    if (!sampler)
        gl_error(context, GL_INVALID_OPERATION, "no sampler has the name %u", name);
    return sampler;
}

void gl_BindSampler(struct gl_context *context, GLuint unit, GLuint name)
{
    if (unit >= PIPE_MAX_TEXTURES)
        return gl_error(context, GL_INVALID_VALUE, "there is no texture unit %u", unit);
    struct gl_sampler *sampler = name ? find_sampler(context, name) : NULL;
    if (sampler || !name)
        bind(context, unit, sampler);
}

static struct gl_sampler *find_for_parameter(struct gl_context *context, GLuint name, GLenum pname)
{
    static const GLenum names[] = {
        GL_TEXTURE_MIN_FILTER,   GL_TEXTURE_MAG_FILTER,   GL_TEXTURE_WRAP_S,
        GL_TEXTURE_WRAP_T,       GL_TEXTURE_WRAP_R,       GL_TEXTURE_MIN_LOD,
        GL_TEXTURE_MAX_LOD,      GL_TEXTURE_LOD_BIAS,     GL_TEXTURE_COMPARE_MODE,
        GL_TEXTURE_COMPARE_FUNC, GL_TEXTURE_BORDER_COLOR, GL_TEXTURE_MAX_ANISOTROPY_EXT};
    struct gl_sampler *sampler = find_sampler(context, name);
    if (!sampler || ENUM_INDEX(names, pname) >= 0)
        return sampler;
    gl_error_enum(context, "sampler parameter", pname);
    return NULL;
}

void gl_SamplerParameter(struct gl_context *context, GLuint name, GLenum pname, const struct gl_params *value)
{
    struct gl_sampler *sampler = find_for_parameter(context, name, pname);
    if (!sampler)
        return;
    struct texture_parameters parameters = sampler->parameters;
    texture_edit_parameter(context, &parameters, false, pname, value);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a false difference only rebuilds views. */
    if (memcmp(&parameters, &sampler->parameters, sizeof parameters) == 0)
        return;
    gl_change(context, DIRTY_TEXTURES);
    sampler->parameters = parameters;
    renew_serial(sampler);
}

void gl_GetSamplerParameter(struct gl_context *context, GLuint name, GLenum pname, struct gl_result result)
{
    struct gl_sampler *sampler = find_for_parameter(context, name, pname);
    if (sampler)
        texture_return_parameter(context, &sampler->parameters, pname, result);
}

static void get_binding(struct gl_context *context, UNUSED GLenum name, struct gl_result result)
{
    const struct gl_sampler *sampler = context->texture.samplers[context->texture.active];
    gl_return(result, sampler ? sampler->object.name : 0);
}

static void finish(struct gl_context *context)
{
    for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++)
        ref_drop(context->texture.samplers[unit]);
}

static const struct gl_row rows[] = {GET_FUNCTION(GL_SAMPLER_BINDING, get_binding, IN_GL_2_1)};

const struct gl_topic gl_sampler_topic = {TOPIC_ROWS(rows), .finish = finish};
