#include "compiler/glsl/builtins.h"
#include "compiler/glsl/names.h"

#define FLOAT GLSL_SCALAR(GLSL_FLOAT)
#define VEC(rows) GLSL_VECTOR(GLSL_FLOAT, rows)

/* Each structure is a list of X(field, components, offset, binding's kind, its property, first component). */
#define DEPTH_RANGE(X)                                                                                       \
    X(near, 1, 0, DEPTH_RANGE, 0, 0)                                                                         \
    X(far, 1, 1, DEPTH_RANGE, 0, 1)                                                                          \
    X(diff, 1, 2, DEPTH_RANGE, 0, 2)
#define POINT(X)                                                                                             \
    X(size, 1, 0, POINT_SIZE, 0, 0)                                                                          \
    X(sizeMin, 1, 1, POINT_SIZE, 0, 1)                                                                       \
    X(sizeMax, 1, 2, POINT_SIZE, 0, 2)                                                                       \
    X(fadeThresholdSize, 1, 3, POINT_SIZE, 0, 3)                                                             \
    X(distanceConstantAttenuation, 1, 4, POINT_ATTENUATION, 0, 0)                                            \
    X(distanceLinearAttenuation, 1, 5, POINT_ATTENUATION, 0, 1)                                              \
    X(distanceQuadraticAttenuation, 1, 6, POINT_ATTENUATION, 0, 2)
#define MATERIAL(X)                                                                                          \
    X(emission, 4, 0, MATERIAL, BINDING_EMISSION, 0)                                                         \
    X(ambient, 4, 4, MATERIAL, BINDING_AMBIENT, 0)                                                           \
    X(diffuse, 4, 8, MATERIAL, BINDING_DIFFUSE, 0)                                                           \
    X(specular, 4, 12, MATERIAL, BINDING_SPECULAR, 0)                                                        \
    X(shininess, 1, 16, MATERIAL, BINDING_SHININESS, 0)
#define LIGHT_SOURCE(X)                                                                                      \
    X(ambient, 4, 0, LIGHT_COLOR, BINDING_AMBIENT, 0)                                                        \
    X(diffuse, 4, 4, LIGHT_COLOR, BINDING_DIFFUSE, 0)                                                        \
    X(specular, 4, 8, LIGHT_COLOR, BINDING_SPECULAR, 0)                                                      \
    X(position, 4, 12, LIGHT_POSITION, 0, 0)                                                                 \
    X(halfVector, 4, 16, LIGHT_HALF, 0, 0)                                                                   \
    X(spotDirection, 3, 20, LIGHT_SPOT, 0, 0)                                                                \
    X(spotExponent, 1, 23, LIGHT_ATTENUATION, 0, 3)                                                          \
    X(spotCutoff, 1, 24, LIGHT_SPOT_CUTOFF, 0, 0)                                                            \
    X(spotCosCutoff, 1, 25, LIGHT_SPOT, 0, 3)                                                                \
    X(constantAttenuation, 1, 26, LIGHT_ATTENUATION, 0, 0)                                                   \
    X(linearAttenuation, 1, 27, LIGHT_ATTENUATION, 0, 1)                                                     \
    X(quadraticAttenuation, 1, 28, LIGHT_ATTENUATION, 0, 2)
#define LIGHT_MODEL(X) X(ambient, 4, 0, LIGHT_MODEL_AMBIENT, 0, 0)
#define LIGHT_MODEL_PRODUCTS(X) X(sceneColor, 4, 0, SCENE_COLOR, 0, 0)
#define LIGHT_PRODUCTS(X)                                                                                    \
    X(ambient, 4, 0, LIGHT_PRODUCT, BINDING_AMBIENT, 0)                                                      \
    X(diffuse, 4, 4, LIGHT_PRODUCT, BINDING_DIFFUSE, 0)                                                      \
    X(specular, 4, 8, LIGHT_PRODUCT, BINDING_SPECULAR, 0)
#define FOG(X)                                                                                               \
    X(color, 4, 0, FOG_COLOR, 0, 0)                                                                          \
    X(density, 1, 4, FOG_PARAMS, 0, 0)                                                                       \
    X(start, 1, 5, FOG_PARAMS, 0, 1)                                                                         \
    X(end, 1, 6, FOG_PARAMS, 0, 2)                                                                           \
    X(scale, 1, 7, FOG_PARAMS, 0, 3)

#define FIELD(name, components, offset, ...) {#name, VEC(components), offset},
#define SOURCE(name, components, offset, binding, which, first)                                              \
    {{.kind = BINDING_##binding, .property = (which)}, first},
#define STRUCTURE(id, text, FIELDS, scalars)                                                                 \
    static const struct glsl_field id##_fields[] = {FIELDS(FIELD)};                                          \
    static const struct glsl_state_source id##_sources[] = {FIELDS(SOURCE)};                                 \
    static const struct glsl_type id = {.name = (text),                                                      \
                                        .shape.base = GLSL_STRUCT,                                           \
                                        .size = (scalars),                                                   \
                                        .length = ARRAY_COUNT(id##_fields),                                  \
                                        .fields = id##_fields,                                               \
                                        .depth = 1}

STRUCTURE(depth_range, "gl_DepthRangeParameters", DEPTH_RANGE, 3);
STRUCTURE(point, "gl_PointParameters", POINT, 7);
STRUCTURE(material, "gl_MaterialParameters", MATERIAL, 17);
STRUCTURE(light_source, "gl_LightSourceParameters", LIGHT_SOURCE, 29);
STRUCTURE(light_model, "gl_LightModelParameters", LIGHT_MODEL, 4);
STRUCTURE(light_model_products, "gl_LightModelProducts", LIGHT_MODEL_PRODUCTS, 4);
STRUCTURE(light_products, "gl_LightProducts", LIGHT_PRODUCTS, 12);
STRUCTURE(fog, "gl_FogParameters", FOG, 8);

enum {
    VERTEX = GLSL_VERTEX,
    FRAGMENT = GLSL_FRAGMENT,
    DESKTOP = GLSL_DESKTOP,
    DESKTOP_VERTEX = DESKTOP | VERTEX,
    DESKTOP_FRAGMENT = DESKTOP | FRAGMENT,
    COORDS = GLSL_MAX_TEXTURE_COORDS,
};

#define ROW(text, of, kind, features, ...)                                                                   \
    {                                                                                                        \
        .name = (text), .type = (of), .storage = STORAGE_##kind, .needs = (features), __VA_ARGS__            \
    }
#define INPUT(name, type, needs, ...) ROW(name, type, INPUT, needs, .slot = __VA_ARGS__)
#define OUTPUT(name, type, needs, ...) ROW(name, type, OUTPUT, needs, .slot = __VA_ARGS__)
#define CONSTANT(name, needs, value) ROW(name, GLSL_SCALAR(GLSL_INT), GLOBAL, needs, .slot = (value))
#define STATE(name, type, count, ...)                                                                        \
    ROW(name, type, STATE, DESKTOP, .length = (count), .binding = {__VA_ARGS__})
#define STRUCT_STATE(name, id, count, is_back)                                                               \
    ROW(name, &(id), STATE, DESKTOP, .length = (count), .binding.back = (is_back), .fields = id##_sources)
#define MATRICES(name, count, which)                                                                         \
    STATE(name "Matrix", GLSL_MATRIX(4, 4), count, .kind = (which)),                                         \
        STATE(name "MatrixInverse", GLSL_MATRIX(4, 4), count, .kind = (which), .inverse = true),             \
        STATE(name "MatrixTranspose", GLSL_MATRIX(4, 4), count, .kind = (which), .transpose = true),         \
        STATE(name "MatrixInverseTranspose", GLSL_MATRIX(4, 4), count, .kind = (which), .inverse = true,     \
              .transpose = true)
#define PLANES(name, which)                                                                                  \
    STATE(name "PlaneS", VEC(4), COORDS, .kind = (which), .row = 0),                                         \
        STATE(name "PlaneT", VEC(4), COORDS, .kind = (which), .row = 1),                                     \
        STATE(name "PlaneR", VEC(4), COORDS, .kind = (which), .row = 2),                                     \
        STATE(name "PlaneQ", VEC(4), COORDS, .kind = (which), .row = 3)

static const struct glsl_builtin_variable variables[] = {
    OUTPUT("Position", VEC(4), VERTEX, VARYING_POSITION),
    OUTPUT("PointSize", FLOAT, VERTEX, VARYING_POINT_SIZE),
    OUTPUT("ClipVertex", VEC(4), DESKTOP_VERTEX, VARYING_CLIP_VERTEX),
    OUTPUT("FrontColor", VEC(4), DESKTOP_VERTEX, VARYING_COLOR),
    OUTPUT("BackColor", VEC(4), DESKTOP_VERTEX, VARYING_BACK_COLOR),
    OUTPUT("FrontSecondaryColor", VEC(4), DESKTOP_VERTEX, VARYING_SECONDARY),
    OUTPUT("BackSecondaryColor", VEC(4), DESKTOP_VERTEX, VARYING_BACK_SECONDARY),
    OUTPUT("TexCoord", VEC(4), DESKTOP_VERTEX, VARYING_TEXCOORD0, .length = COORDS),
    OUTPUT("FogFragCoord", FLOAT, DESKTOP_VERTEX, VARYING_FOG),
    OUTPUT("FragColor", VEC(4), FRAGMENT, RESULT_COLOR),
    OUTPUT("FragData", VEC(4), FRAGMENT, RESULT_DATA0, .length = GLSL_MAX_DRAW_BUFFERS),
    OUTPUT("FragDepth", FLOAT, DESKTOP_FRAGMENT, RESULT_DEPTH),
    OUTPUT("FragDepthEXT", FLOAT, FRAGMENT | GLSL_FRAG_DEPTH_EXT, RESULT_DEPTH),

    INPUT("Vertex", VEC(4), DESKTOP_VERTEX, GLSL_SOURCE_VERTEX),
    INPUT("Normal", VEC(3), DESKTOP_VERTEX, GLSL_SOURCE_NORMAL),
    INPUT("Color", VEC(4), DESKTOP_VERTEX, GLSL_SOURCE_COLOR),
    INPUT("SecondaryColor", VEC(4), DESKTOP_VERTEX, GLSL_SOURCE_SECONDARY_COLOR),
    INPUT("FogCoord", FLOAT, DESKTOP_VERTEX, GLSL_SOURCE_FOG_COORD),
    INPUT("MultiTexCoord0", VEC(4), DESKTOP_VERTEX, GLSL_SOURCE_TEXCOORD0 + 0),
    INPUT("MultiTexCoord1", VEC(4), DESKTOP_VERTEX, GLSL_SOURCE_TEXCOORD0 + 1),
    INPUT("MultiTexCoord2", VEC(4), DESKTOP_VERTEX, GLSL_SOURCE_TEXCOORD0 + 2),
    INPUT("MultiTexCoord3", VEC(4), DESKTOP_VERTEX, GLSL_SOURCE_TEXCOORD0 + 3),
    INPUT("MultiTexCoord4", VEC(4), DESKTOP_VERTEX, GLSL_SOURCE_TEXCOORD0 + 4),
    INPUT("MultiTexCoord5", VEC(4), DESKTOP_VERTEX, GLSL_SOURCE_TEXCOORD0 + 5),
    INPUT("MultiTexCoord6", VEC(4), DESKTOP_VERTEX, GLSL_SOURCE_TEXCOORD0 + 6),
    INPUT("MultiTexCoord7", VEC(4), DESKTOP_VERTEX, GLSL_SOURCE_TEXCOORD0 + 7),
    INPUT("InstanceIDARB", GLSL_SCALAR(GLSL_INT), VERTEX | GLSL_INSTANCES, GLSL_SOURCE_INSTANCE_ID),
    INPUT("InstanceID", GLSL_SCALAR(GLSL_INT), VERTEX | GLSL_INSTANCES, GLSL_SOURCE_INSTANCE_ID),
    INPUT("FragCoord", VEC(4), FRAGMENT, VARYING_POSITION),
    INPUT("FrontFacing", GLSL_SCALAR(GLSL_BOOL), FRAGMENT, VARYING_FACING),
    /* OpenGL 2.0 gave it to GLSL 1.10, although only 1.20 lists it. */
    INPUT("PointCoord", VEC(2), FRAGMENT, VARYING_POINT_COORD),
    INPUT("Color", VEC(4), DESKTOP_FRAGMENT, VARYING_COLOR),
    INPUT("SecondaryColor", VEC(4), DESKTOP_FRAGMENT, VARYING_SECONDARY),
    INPUT("TexCoord", VEC(4), DESKTOP_FRAGMENT, VARYING_TEXCOORD0, .length = COORDS),
    INPUT("FogFragCoord", FLOAT, DESKTOP_FRAGMENT, VARYING_FOG),

    MATRICES("ModelViewProjection", 0, BINDING_MATRIX_MVP),
    MATRICES("ModelView", 0, BINDING_MATRIX_MODELVIEW),
    MATRICES("Projection", 0, BINDING_MATRIX_PROJECTION),
    MATRICES("Texture", COORDS, BINDING_MATRIX_TEXTURE),
    STATE("NormalMatrix", GLSL_MATRIX(3, 3), 0, .kind = BINDING_MATRIX_MODELVIEW, .inverse = true,
          .transpose = true),
    STATE("NormalScale", FLOAT, 0, .kind = BINDING_NORMAL_SCALE),
    STATE("ClipPlane", VEC(4), GLSL_MAX_CLIP_PLANES, .kind = BINDING_CLIP_PLANE),
    STATE("TextureEnvColor", VEC(4), GLSL_MAX_TEXTURE_UNITS, .kind = BINDING_TEXENV_COLOR),
    PLANES("Eye", BINDING_TEXGEN_EYE),
    PLANES("Object", BINDING_TEXGEN_OBJECT),
    ROW("DepthRange", &depth_range, STATE, 0, .fields = depth_range_sources),
    STRUCT_STATE("Point", point, 0, false),
    STRUCT_STATE("FrontMaterial", material, 0, false),
    STRUCT_STATE("BackMaterial", material, 0, true),
    STRUCT_STATE("LightSource", light_source, GLSL_MAX_LIGHTS, false),
    STRUCT_STATE("LightModel", light_model, 0, false),
    STRUCT_STATE("FrontLightModelProduct", light_model_products, 0, false),
    STRUCT_STATE("BackLightModelProduct", light_model_products, 0, true),
    STRUCT_STATE("FrontLightProduct", light_products, GLSL_MAX_LIGHTS, false),
    STRUCT_STATE("BackLightProduct", light_products, GLSL_MAX_LIGHTS, true),
    STRUCT_STATE("Fog", fog, 0, false),

    CONSTANT("MaxLights", DESKTOP, GLSL_MAX_LIGHTS),
    CONSTANT("MaxClipPlanes", DESKTOP, GLSL_MAX_CLIP_PLANES),
    CONSTANT("MaxTextureUnits", DESKTOP, GLSL_MAX_TEXTURE_UNITS),
    CONSTANT("MaxTextureCoords", DESKTOP, GLSL_MAX_TEXTURE_COORDS),
    CONSTANT("MaxVertexAttribs", 0, GLSL_MAX_VERTEX_ATTRIBS),
    CONSTANT("MaxVertexUniformComponents", DESKTOP, GLSL_MAX_UNIFORM_COMPONENTS),
    CONSTANT("MaxFragmentUniformComponents", DESKTOP, GLSL_MAX_UNIFORM_COMPONENTS),
    CONSTANT("MaxVaryingFloats", DESKTOP, GLSL_MAX_VARYING_FLOATS),
    CONSTANT("MaxVertexUniformVectors", GLSL_ES, GLSL_MAX_UNIFORM_COMPONENTS / 4),
    CONSTANT("MaxFragmentUniformVectors", GLSL_ES, GLSL_MAX_UNIFORM_COMPONENTS / 4),
    CONSTANT("MaxVaryingVectors", GLSL_ES, GLSL_MAX_VARYING_FLOATS / 4),
    CONSTANT("MaxVertexTextureImageUnits", 0, GLSL_MAX_SAMPLERS),
    CONSTANT("MaxTextureImageUnits", 0, GLSL_MAX_SAMPLERS),
    CONSTANT("MaxCombinedTextureImageUnits", 0, GLSL_MAX_COMBINED_SAMPLERS),
    CONSTANT("MaxDrawBuffers", 0, GLSL_MAX_DRAW_BUFFERS),
};

const struct glsl_builtin_variable *glsl_find_builtin_variable(const struct glsl_language *language,
                                                               const char *name)
{
    if (!glsl_starts_with(name, "gl_"))
        return NULL;
    name += strlen("gl_");
    for (const struct glsl_builtin_variable *row = variables; row < variables + ARRAY_COUNT(variables); row++)
        if (row->name[0] == name[0] && glsl_has(language, row->needs) && strcmp(row->name, name) == 0)
            return row;
    return NULL;
}

const struct glsl_type *glsl_find_builtin_type(const struct glsl_language *language, const char *name)
{
    if (!glsl_starts_with(name, "gl_"))
        return NULL;
    for (const struct glsl_builtin_variable *row = variables; row < variables + ARRAY_COUNT(variables); row++)
        if (row->fields && glsl_has(language, row->needs) && strcmp(row->type->name, name) == 0)
            return row->type;
    return NULL;
}

struct glsl_state_source glsl_state_source(const struct glsl_builtin_variable *variable, int offset)
{
    const struct glsl_type *type = variable->type;
    struct glsl_state_source source = {variable->binding, offset % type->size};
    if (variable->fields) {
        int field = type->length - 1;
        while (type->fields[field].offset > source.component)
            field--;
        source.binding.kind = variable->fields[field].binding.kind;
        source.binding.property = variable->fields[field].binding.property;
        source.component += variable->fields[field].component - type->fields[field].offset;
    } else if (glsl_is_matrix(type)) {
        source.binding.row = source.component % type->shape.rows;
        source.component /= type->shape.rows;
    }
    source.binding.index = offset / type->size;
    return source;
}
