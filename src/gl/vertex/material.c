/* Materials are current attributes, so they can change between any two vertices. */
#include "gl/vertex/immediate.h"

struct material_indexes {
    GLenum face;
    float values[3];
};

static void apply_indexes(struct gl_context *context, const void *arguments)
{
    const struct material_indexes *indexes = arguments;
    float(*faces)[3] = context->vertex.current.material_indexes;
    if (indexes->face != GL_BACK)
        memcpy(faces[PIPE_FRONT], indexes->values, sizeof(indexes->values));
    if (indexes->face != GL_FRONT)
        memcpy(faces[PIPE_BACK], indexes->values, sizeof(indexes->values));
}

static void set_indexes(struct gl_context *context, GLenum face, const struct gl_params *params)
{
    struct material_indexes indexes = {.face = face};
    gl_param_floats(params, indexes.values, 3);
    if (context->list.compiling) {
        struct material_indexes *saved = gl_list_append(context, apply_indexes, sizeof(*saved));
        if (saved)
            *saved = indexes;
    }
    if (!context->list.compiling || context->list.executing)
        apply_indexes(context, &indexes);
}

static void refuse(struct gl_context *context, GLenum error, const char *message)
{
    gl_vertex_error(context, "glMaterial", error, message);
}

void gl_Material(struct gl_context *context, GLenum face, GLenum pname, const struct gl_params *params)
{
    int count = gl_material_count(pname);
    if (face != GL_FRONT && face != GL_BACK && face != GL_FRONT_AND_BACK)
        return refuse(context, GL_INVALID_ENUM, "the face is not valid");
    if (count == 0 || (count > 1 && !params->vector))
        return refuse(context, GL_INVALID_ENUM, "the parameter is not valid");
    if (pname == GL_COLOR_INDEXES)
        return set_indexes(context, face, params);

    float value[4] = {gl_param_float(params), 0, 0, 1};
    if (count == 4)
        gl_param_color(params, value);
    else if (!__builtin_isgreaterequal(value[0], 0.0f) || value[0] > 128)
        return refuse(context, GL_INVALID_VALUE, "the shininess is outside 0 to 128");
    FOR_EACH_BIT (attrib, gl_material_bits(face, pname))
        gl_attrib(context, attrib, value[0], value[1], value[2], value[3]);
}

void gl_GetMaterial(struct gl_context *context, GLenum face, GLenum pname, struct gl_result result)
{
    if (face != GL_FRONT && face != GL_BACK)
        return gl_error_enum(context, "face", face);
    if (!gl_material_count(pname) || pname == GL_AMBIENT_AND_DIFFUSE)
        return gl_error_enum(context, "material parameter", pname);
    if (pname == GL_COLOR_INDEXES)
        return gl_return_floats(result, context->vertex.current.material_indexes[face == GL_BACK], 3);

    gl_update_color_material(context);
    const float *value = context->vertex.current.attribs[__builtin_ctz(gl_material_bits(face, pname))];
    if (pname == GL_SHININESS)
        gl_return(result, value[0]);
    else
        gl_return_normalized(result, value, 4);
}
