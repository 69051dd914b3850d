/* Lights, the light model and colour material. */
#include "gl/state/lighting.h"
#include "gl/state/translate.h"
#include "util/matrix.h"

/* GL_LIGHTING_BIT's share of the current attributes. */
struct saved_materials {
    float colors[2 * PIPE_MATERIAL_COUNT][4];
    float indexes[2][3];
};

/* Returns NULL after raising an error. */
static float *find_light_values(struct gl_context *context, GLenum name, GLenum pname)
{
    if (name - GL_LIGHT0 >= PIPE_MAX_LIGHTS) {
        gl_error_enum(context, "light", name);
        return NULL;
    }
    struct pipe_light *light = &context->lighting.lights[name - GL_LIGHT0];
    switch (pname) {
    case GL_AMBIENT: return light->ambient;
    case GL_DIFFUSE: return light->diffuse;
    case GL_SPECULAR: return light->specular;
    case GL_POSITION: return light->position;
    case GL_SPOT_DIRECTION: return light->spot_direction;
    case GL_SPOT_EXPONENT: return &light->spot_exponent;
    case GL_SPOT_CUTOFF: return &light->spot_cutoff;
    case GL_CONSTANT_ATTENUATION:
    case GL_LINEAR_ATTENUATION:
    case GL_QUADRATIC_ATTENUATION: return &light->attenuation[pname - GL_CONSTANT_ATTENUATION];
    default: gl_error_enum(context, "light parameter", pname); return NULL;
    }
}

static bool is_light_color(GLenum pname) { return pname >= GL_AMBIENT && pname <= GL_SPECULAR; }

/* The rule that a scalar parameter's value breaks, or NULL. */
static const char *broken_light_rule(GLenum pname, float value)
{
    if (pname == GL_SPOT_EXPONENT)
        return value >= 0 && value <= 128 ? NULL : "a spot exponent must be from 0 to 128";
    if (pname == GL_SPOT_CUTOFF)
        return (value >= 0 && value <= 90) || value == 180 ? NULL
                                                           : "a spot cutoff must be from 0 to 90, or 180";
    return value >= 0 ? NULL : "attenuation must not be negative";
}

void gl_Light(struct gl_context *context, GLenum light, GLenum pname, const struct gl_params *params)
{
    float *stored = find_light_values(context, light, pname);
    if (!stored)
        return;
    int count = gl_light_value_count(pname);
    if (count > 1 && !params->vector)
        return gl_error_enum(context, "parameter with one value", pname);

    float values[4] = {0};
    if (is_light_color(pname))
        gl_param_color(params, values);
    else
        gl_param_floats(params, values, count);
    const char *rule = count == 1 ? broken_light_rule(pname, values[0]) : NULL;
    if (rule)
        return gl_error(context, GL_INVALID_VALUE, "%s", rule);
    if (pname == GL_POSITION || pname == GL_SPOT_DIRECTION)
        matrix_transform(values, context->matrices[MATRIX_MODELVIEW].top, values);
    gl_store(context, DIRTY_LIGHTING, stored, values, count * sizeof(float));
}

void gl_GetLight(struct gl_context *context, GLenum light, GLenum pname, struct gl_result result)
{
    const float *stored = find_light_values(context, light, pname);
    if (stored)
        (is_light_color(pname) ? gl_return_normalized : gl_return_floats)(result, stored,
                                                                          gl_light_value_count(pname));
}

void gl_LightModel(struct gl_context *context, GLenum pname, const struct gl_params *params)
{
    struct lighting_state *lighting = &context->lighting;
    if (pname == GL_LIGHT_MODEL_AMBIENT && params->vector) {
        float color[4];
        gl_param_color(params, color);
        gl_store(context, DIRTY_LIGHTING, lighting->ambient, color, sizeof(color));
    } else if (pname == GL_LIGHT_MODEL_LOCAL_VIEWER) {
        SET_STATE(context, DIRTY_LIGHTING, lighting->local_viewer, params->values[0] != 0);
    } else if (pname == GL_LIGHT_MODEL_TWO_SIDE) {
        SET_STATE(context, DIRTY_LIGHTING, lighting->two_sided, params->values[0] != 0);
    } else if (pname == GL_LIGHT_MODEL_COLOR_CONTROL) {
        GLenum control = gl_param_int(params);
        if (control != GL_SINGLE_COLOR && control != GL_SEPARATE_SPECULAR_COLOR)
            return gl_error_enum(context, "colour control", control);
        SET_STATE(context, DIRTY_LIGHTING | DIRTY_FRAGMENT, lighting->color_control, control);
    } else {
        gl_error_enum(context, "light model parameter", pname);
    }
}

void gl_ShadeModel(struct gl_context *context, GLenum model)
{
    if (model != GL_FLAT && model != GL_SMOOTH)
        return gl_error_enum(context, "shade model", model);
    SET_STATE(context, DIRTY_RASTERIZER, context->lighting.shade_model, model);
}

static uint32_t property_bits(GLenum parameter)
{
    switch (parameter) {
    case GL_AMBIENT: return 1 << PIPE_MATERIAL_AMBIENT;
    case GL_DIFFUSE: return 1 << PIPE_MATERIAL_DIFFUSE;
    case GL_AMBIENT_AND_DIFFUSE: return 1 << PIPE_MATERIAL_AMBIENT | 1 << PIPE_MATERIAL_DIFFUSE;
    case GL_SPECULAR: return 1 << PIPE_MATERIAL_SPECULAR;
    case GL_EMISSION: return 1 << PIPE_MATERIAL_EMISSION;
    case GL_SHININESS: return 1 << PIPE_MATERIAL_SHININESS;
    default: return 0;
    }
}

uint32_t gl_material_bits(GLenum face, GLenum parameter)
{
    uint32_t faces = face_bits(face), properties = property_bits(parameter);
    return (faces & 1 << PIPE_FRONT ? properties << PIPE_ATTRIB_FRONT_MATERIAL : 0) |
           (faces & 1 << PIPE_BACK ? properties << PIPE_ATTRIB_BACK_MATERIAL : 0);
}

uint32_t gl_color_material_bits(const struct gl_context *context)
{
    const struct lighting_state *lighting = &context->lighting;
    return lighting->color_material
               ? gl_material_bits(lighting->color_material_face, lighting->color_material_parameter)
               : 0;
}

static void copy_color(const struct gl_context *context, float (*materials)[4])
{
    FOR_EACH_BIT (i, gl_color_material_bits(context) >> PIPE_ATTRIB_FRONT_MATERIAL)
        memcpy(materials[i], context->vertex.current.attribs[PIPE_ATTRIB_COLOR], sizeof(materials[i]));
}

/* Buffered vertices need no flush: they never read a material that follows the colour. */
void gl_update_color_material(struct gl_context *context)
{
    copy_color(context, &context->vertex.current.attribs[PIPE_ATTRIB_FRONT_MATERIAL]);
}

void gl_ColorMaterial(struct gl_context *context, GLenum face, GLenum parameter)
{
    struct lighting_state *lighting = &context->lighting;
    if (!face_bits(face))
        return gl_error_enum(context, "face", face);
    if (!property_bits(parameter) || parameter == GL_SHININESS)
        return gl_error_enum(context, "material colour", parameter);
    if (face == lighting->color_material_face && parameter == lighting->color_material_parameter)
        return;
    gl_change(context, DIRTY_LIGHTING);
    gl_update_color_material(context);
    lighting->color_material_face = face;
    lighting->color_material_parameter = parameter;
}

void translate_lighting(struct gl_context *context)
{
    const struct lighting_state *state = &context->lighting;
    bool programmed = running_program(context, PROGRAM_VERTEX);
    ZEROED(struct pipe_lighting, lighting);
    lighting.enabled = state->enabled && !programmed;
    lighting.two_sided = programmed ? context->program.two_sided : state->enabled && state->two_sided;
    lighting.normals = context->transform.normalize        ? PIPE_NORMAL_NORMALIZE
                       : context->transform.rescale_normal ? PIPE_NORMAL_RESCALE
                                                           : PIPE_NORMAL_AS_GIVEN;
    if (lighting.enabled) {
        lighting.local_viewer = state->local_viewer;
        lighting.separate_specular = state->color_control == GL_SEPARATE_SPECULAR_COLOR;
        lighting.color_material = gl_color_material_bits(context);
        memcpy(lighting.ambient, state->ambient, sizeof(lighting.ambient));
        for (int i = 0; i < PIPE_MAX_LIGHTS; i++)
            if (state->light_enabled[i])
                lighting.lights[lighting.count++] = state->lights[i];
    }
    pipe_set_lighting(context->pipe, &lighting);
}

static bool save_materials(const struct gl_context *context, void *bytes)
{
    struct saved_materials *saved = bytes;
    const struct gl_current *current = &context->vertex.current;
    memcpy(saved->colors, &current->attribs[PIPE_ATTRIB_FRONT_MATERIAL], sizeof(saved->colors));
    memcpy(saved->indexes, current->material_indexes, sizeof(saved->indexes));
    copy_color(context, saved->colors);
    return true;
}

static void restore_materials(struct gl_context *context, const void *bytes)
{
    const struct saved_materials *saved = bytes;
    struct gl_current *current = &context->vertex.current;
    memcpy(&current->attribs[PIPE_ATTRIB_FRONT_MATERIAL], saved->colors, sizeof(saved->colors));
    memcpy(current->material_indexes, saved->indexes, sizeof(saved->indexes));
}

static bool init(struct gl_context *context)
{
    context->lighting = (struct lighting_state){
        .shade_model = GL_SMOOTH,
        .color_control = GL_SINGLE_COLOR,
        .color_material_face = GL_FRONT_AND_BACK,
        .color_material_parameter = GL_AMBIENT_AND_DIFFUSE,
        .ambient = {0.2f, 0.2f, 0.2f, 1},
    };
    for (int i = 0; i < PIPE_MAX_LIGHTS; i++) {
        float level = i == 0 ? 1 : 0;
        context->lighting.lights[i] = (struct pipe_light){
            .ambient = {0, 0, 0, 1},
            .diffuse = {level, level, level, 1},
            .specular = {level, level, level, 1},
            .position = {0, 0, 1, 0},
            .spot_direction = {0, 0, -1},
            .spot_cutoff = 180,
            .attenuation = {1, 0, 0},
        };
    }
    return true;
}

static const struct gl_row rows[] = {
    ENABLE(GL_LIGHTING, lighting.enabled, DIRTY_LIGHTING | DIRTY_FRAGMENT),
    ENABLE(GL_LIGHT0, lighting.light_enabled[0], DIRTY_LIGHTING),
    ENABLE(GL_LIGHT1, lighting.light_enabled[1], DIRTY_LIGHTING),
    ENABLE(GL_LIGHT2, lighting.light_enabled[2], DIRTY_LIGHTING),
    ENABLE(GL_LIGHT3, lighting.light_enabled[3], DIRTY_LIGHTING),
    ENABLE(GL_LIGHT4, lighting.light_enabled[4], DIRTY_LIGHTING),
    ENABLE(GL_LIGHT5, lighting.light_enabled[5], DIRTY_LIGHTING),
    ENABLE(GL_LIGHT6, lighting.light_enabled[6], DIRTY_LIGHTING),
    ENABLE(GL_LIGHT7, lighting.light_enabled[7], DIRTY_LIGHTING),
    {ROW_MEMBER(GL_COLOR_MATERIAL, lighting.color_material), .capability = true, .dirty = DIRTY_LIGHTING,
     .before_change = gl_update_color_material},
    GET(GL_COLOR_MATERIAL_FACE, lighting.color_material_face),
    GET(GL_COLOR_MATERIAL_PARAMETER, lighting.color_material_parameter),
    GET(GL_SHADE_MODEL, lighting.shade_model),
    GET_NORMALIZED(GL_LIGHT_MODEL_AMBIENT, lighting.ambient),
    GET(GL_LIGHT_MODEL_LOCAL_VIEWER, lighting.local_viewer),
    GET(GL_LIGHT_MODEL_TWO_SIDE, lighting.two_sided),
    GET(GL_LIGHT_MODEL_COLOR_CONTROL, lighting.color_control),
    GET_CONSTANT(GL_MAX_LIGHTS, PIPE_MAX_LIGHTS),
};

static const struct gl_group groups[] = {
    GROUP(GL_LIGHTING_BIT, lighting, DIRTY_LIGHTING | DIRTY_RASTERIZER | DIRTY_FRAGMENT),
    {.bit = GL_LIGHTING_BIT,
     .size = sizeof(struct saved_materials),
     .save = save_materials,
     .restore = restore_materials},
};

const struct gl_topic gl_lighting_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .init = init};
