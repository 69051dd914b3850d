/* The values of a program's constants: parameters, and the state that they follow. */
#include "gl/state/program.h"
#include "gl/state/translate.h"
#include "util/angle.h"
#include "util/matrix.h"

#include <math.h>

/* The last matrix worked out. Its rows are nearly always bound one after another. */
struct matrix_cache {
    const struct program_binding *binding;
    float matrix[16];
};

static gl_vec4 load(const float *values) { return *(const gl_vec4 *)values; }

static bool is_same_matrix(const struct program_binding *a, const struct program_binding *b)
{
    return a->kind == b->kind && a->index == b->index && a->inverse == b->inverse &&
           a->transpose == b->transpose;
}

static void work_out_matrix(const struct gl_context *context, const struct program_binding *binding,
                            float result[16])
{
    const struct matrix_stack *stacks = context->matrices;
    enum matrix_name name = binding->kind == BINDING_MATRIX_TEXTURE      ? MATRIX_TEXTURE0
                            : binding->kind == BINDING_MATRIX_PROGRAM    ? MATRIX_PROGRAM0
                            : binding->kind == BINDING_MATRIX_PROJECTION ? MATRIX_PROJECTION
                                                                         : MATRIX_MODELVIEW;
    if (binding->kind == BINDING_MATRIX_MVP)
        matrix_multiply(result, stacks[MATRIX_PROJECTION].top, stacks[MATRIX_MODELVIEW].top);
    else
        memcpy(result, stacks[name + binding->index].top, sizeof(stacks->top));
    if (binding->inverse)
        matrix_invert(result, result);
    if (binding->transpose)
        matrix_transpose(result, result);
}

static gl_vec4 matrix_row(const struct gl_context *context, const struct program_binding *binding,
                          struct matrix_cache *cache)
{
    if (!cache->binding || !is_same_matrix(binding, cache->binding))
        work_out_matrix(context, binding, cache->matrix);
    cache->binding = binding;
    const float *row = cache->matrix + binding->row;
    return (gl_vec4){row[0], row[4], row[8], row[12]};
}

static gl_vec4 material(const struct gl_context *context, bool back, enum pipe_material property)
{
    int first = back ? PIPE_ATTRIB_BACK_MATERIAL : PIPE_ATTRIB_FRONT_MATERIAL;
    const float *value = context->vertex.current.attribs[first + property];
    return property == PIPE_MATERIAL_SHININESS ? (gl_vec4){value[0], 0, 0, 1} : load(value);
}

static gl_vec4 with_w(gl_vec4 vector, float w) { return (gl_vec4){vector[0], vector[1], vector[2], w}; }

static gl_vec4 half_vector(const float *position)
{
    float half[3];
    vector_normalize(half, position[0], position[1], position[2]);
    vector_normalize(half, half[0], half[1], half[2] + 1);
    return (gl_vec4){half[0], half[1], half[2], 1};
}

static gl_vec4 light_value(const struct gl_context *context, const struct program_binding *binding)
{
    const struct pipe_light *light = &context->lighting.lights[binding->index];
    const float *direction = light->spot_direction, *attenuation = light->attenuation;
    gl_vec4 color = load(binding->property == BINDING_AMBIENT   ? light->ambient
                         : binding->property == BINDING_DIFFUSE ? light->diffuse
                                                                : light->specular);
    switch (binding->kind) {
    case BINDING_LIGHT_POSITION: return load(light->position);
    case BINDING_LIGHT_ATTENUATION:
        return (gl_vec4){attenuation[0], attenuation[1], attenuation[2], light->spot_exponent};
    case BINDING_LIGHT_SPOT:
        return (gl_vec4){direction[0], direction[1], direction[2],
                         (float)angle_sine_cosine(light->spot_cutoff).cosine};
    case BINDING_LIGHT_HALF: return half_vector(light->position);
    case BINDING_LIGHT_PRODUCT: return with_w(color, 1) * material(context, binding->back, binding->property);
    default: return color;
    }
}

static gl_vec4 scene_color(const struct gl_context *context, bool back)
{
    gl_vec4 ambient = load(context->lighting.ambient) * material(context, back, PIPE_MATERIAL_AMBIENT);
    return with_w(ambient + material(context, back, PIPE_MATERIAL_EMISSION),
                  material(context, back, PIPE_MATERIAL_DIFFUSE)[3]);
}

static gl_vec4 fog_color(const struct gl_context *context)
{
    float color[4];
    copy_clamped(color, context->fog.color, 4,
                 gl_clamps(context->color.clamp_fragment, &context->framebuffer.view));
    return load(color);
}

static float normal_scale(const struct gl_context *context)
{
    float inverse[16];
    matrix_invert(inverse, context->matrices[MATRIX_MODELVIEW].top);
    return 1 / sqrtf(inverse[2] * inverse[2] + inverse[6] * inverse[6] + inverse[10] * inverse[10]);
}

static gl_vec4 binding_value(const struct gl_context *context, const struct program_stage_state *stage,
                             const struct program_binding *binding, struct matrix_cache *cache)
{
    const struct fog_state *fog = &context->fog;
    const struct point_state *point = &context->point;
    const struct texture_unit *units = context->texture.units;
    const double *depths = context->viewport.depth_range;
    int index = binding->index;
    switch ((enum binding_kind)binding->kind) {
    case BINDING_LITERAL: return load(binding->value);
    case BINDING_ENV: return load(stage->env[index]);
    case BINDING_LOCAL: return load(stage->bound->locals[index]);
    case BINDING_MATERIAL: return material(context, binding->back, binding->property);
    case BINDING_LIGHT_COLOR:
    case BINDING_LIGHT_POSITION:
    case BINDING_LIGHT_ATTENUATION:
    case BINDING_LIGHT_SPOT:
    case BINDING_LIGHT_HALF:
    case BINDING_LIGHT_PRODUCT: return light_value(context, binding);
    case BINDING_LIGHT_SPOT_CUTOFF: return (gl_vec4){context->lighting.lights[index].spot_cutoff};
    case BINDING_NORMAL_SCALE: return (gl_vec4){normal_scale(context)};
    case BINDING_LIGHT_MODEL_AMBIENT: return load(context->lighting.ambient);
    case BINDING_SCENE_COLOR: return scene_color(context, binding->back);
    case BINDING_TEXGEN_EYE: return load(units[index].generation.eye_planes[binding->row]);
    case BINDING_TEXGEN_OBJECT: return load(units[index].generation.object_planes[binding->row]);
    case BINDING_TEXENV_COLOR: return load(units[index].environment.color);
    case BINDING_FOG_COLOR: return fog_color(context);
    case BINDING_FOG_PARAMS:
        return (gl_vec4){fog->density, fog->start, fog->end, 1 / (fog->end - fog->start)};
    case BINDING_CLIP_PLANE: return load(context->transform.clip_planes[index]);
    case BINDING_POINT_SIZE:
        return (gl_vec4){point->size, point->size_min, point->size_max, point->fade_threshold};
    case BINDING_POINT_ATTENUATION:
        return (gl_vec4){point->attenuation[0], point->attenuation[1], point->attenuation[2], 1};
    case BINDING_DEPTH_RANGE:
        return (gl_vec4){(float)depths[0], (float)depths[1], (float)(depths[1] - depths[0]), 1};
    case BINDING_MATRIX_MODELVIEW:
    case BINDING_MATRIX_PROJECTION:
    case BINDING_MATRIX_MVP:
    case BINDING_MATRIX_TEXTURE:
    case BINDING_MATRIX_PROGRAM: return matrix_row(context, binding, cache);
    }
    return (gl_vec4){0};
}

void translate_constants(struct gl_context *context, enum program_stage stage)
{
    const struct program_stage_state *state = &context->program.stages[stage];
    if (state->materials_read)
        gl_update_color_material(context);
    float values[PROGRAM_MAX_PARAMETERS][4];
    struct matrix_cache cache = {0};
    for (int i = 0; i < state->running->constant_count; i++)
        *(gl_vec4 *)values[i] = binding_value(context, state, &state->running->bindings[i], &cache);
    pipe_set_constants(context->pipe, stage, values);
}
