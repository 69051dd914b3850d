/* Texture coordinate generation. */
#include "gl/context.h"
#include "gl/texture/unit.h"
#include "util/matrix.h"

/* In the order of enum pipe_texgen_mode. */
static const GLenum modes[] = {GL_NONE,       GL_OBJECT_LINEAR,  GL_EYE_LINEAR,
                               GL_SPHERE_MAP, GL_REFLECTION_MAP, GL_NORMAL_MAP};

static struct texture_generation *find_generation(struct gl_context *context, GLenum coordinate)
{
    if (coordinate < GL_S || coordinate > GL_Q) {
        gl_error_enum(context, "texture coordinate", coordinate);
        return NULL;
    }
    struct texture_unit *unit = texture_fixed_unit(context);
    return unit ? &unit->generation : NULL;
}

void gl_TexGen(struct gl_context *context, GLenum coordinate, GLenum name, const struct gl_params *value)
{
    struct texture_generation *generation = find_generation(context, coordinate);
    if (!generation)
        return;
    unsigned index = coordinate - GL_S;
    if (name == GL_TEXTURE_GEN_MODE) {
        GLenum chosen = gl_param_int(value);
        int mode = ENUM_INDEX(modes, chosen);
        unsigned coordinates = mode <= PIPE_TEXGEN_EYE ? 4 : mode == PIPE_TEXGEN_SPHERE ? 2 : 3;
        if (mode <= PIPE_TEXGEN_OFF || index >= coordinates)
            return gl_error_enum(context, "mode for this coordinate", chosen);
        return SET_STATE(context, DIRTY_TEXGEN, generation->modes[index], chosen);
    }
    if ((name != GL_OBJECT_PLANE && name != GL_EYE_PLANE) || !value->vector)
        return gl_error_enum(context, "parameter of coordinate generation", name);

    float given[4], plane[4];
    gl_param_floats(value, given, 4);
    if (name == GL_OBJECT_PLANE)
        return gl_store(context, DIRTY_TEXGEN, generation->object_planes[index], given, sizeof given);
    matrix_transform_plane(plane, context->matrices[MATRIX_MODELVIEW].top, given);
    gl_store(context, DIRTY_TEXGEN, generation->eye_planes[index], plane, sizeof plane);
}

void gl_GetTexGen(struct gl_context *context, GLenum coordinate, GLenum name, struct gl_result result)
{
    const struct texture_generation *generation = find_generation(context, coordinate);
    if (!generation)
        return;
    switch (name) {
    case GL_TEXTURE_GEN_MODE: return gl_return(result, generation->modes[coordinate - GL_S]);
    case GL_OBJECT_PLANE: return gl_return_floats(result, generation->object_planes[coordinate - GL_S], 4);
    case GL_EYE_PLANE: return gl_return_floats(result, generation->eye_planes[coordinate - GL_S], 4);
    default: return gl_error_enum(context, "parameter of coordinate generation", name);
    }
}

void texture_translate_generation(const struct gl_context *context, int unit, struct pipe_texgen *texgen)
{
    const struct texture_generation *generation = &context->texture.units[unit].generation;
    for (int i = 0; i < 4; i++) {
        if (!generation->enabled[i])
            continue;
        texgen->modes[i] = ENUM_INDEX(modes, generation->modes[i]);
        if (texgen->modes[i] == PIPE_TEXGEN_OBJECT)
            memcpy(texgen->planes[i], generation->object_planes[i], sizeof texgen->planes[i]);
        else if (texgen->modes[i] == PIPE_TEXGEN_EYE)
            memcpy(texgen->planes[i], generation->eye_planes[i], sizeof texgen->planes[i]);
    }
}
