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
    case BINDING_LIGHT_SPOT_CUTOFF: return (gl_vec4){light->spot_cutoff, 0, 0, 1};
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

static gl_vec4 normal_scale(const struct gl_context *context)
{
    float inverse[16];
    matrix_invert(inverse, context->matrices[MATRIX_MODELVIEW].top);
    float length = sqrtf(inverse[2] * inverse[2] + inverse[6] * inverse[6] + inverse[10] * inverse[10]);
    return (gl_vec4){length > 0 ? 1 / length : 1, 0, 0, 1};
}

static gl_vec4 fog_color(const struct gl_context *context)
{
    float color[4];
    copy_clamped(color, context->fog.color, 4,
                 gl_clamps(context->color.clamp_fragment, &context->framebuffer.view));
    return load(color);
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
    case BINDING_LIGHT_SPOT_CUTOFF:
    case BINDING_LIGHT_HALF:
    case BINDING_LIGHT_PRODUCT: return light_value(context, binding);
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
    case BINDING_NORMAL_SCALE: return normal_scale(context);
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

static uint32_t followed_group(enum binding_kind kind)
{
    switch (kind) {
    case BINDING_LITERAL:
    case BINDING_ENV:
    case BINDING_LOCAL:
    case BINDING_MATRIX_PROGRAM: return DIRTY_CONSTANTS;
    case BINDING_TEXGEN_EYE:
    case BINDING_TEXGEN_OBJECT:
    case BINDING_MATRIX_TEXTURE: return DIRTY_TEXGEN;
    case BINDING_TEXENV_COLOR: return DIRTY_ENVIRONMENTS;
    case BINDING_FOG_COLOR:
    case BINDING_FOG_PARAMS: return DIRTY_FRAGMENT;
    case BINDING_CLIP_PLANE: return DIRTY_CLIP;
    case BINDING_POINT_SIZE:
    case BINDING_POINT_ATTENUATION: return DIRTY_RASTERIZER;
    case BINDING_DEPTH_RANGE: return DIRTY_VIEWPORT;
    case BINDING_NORMAL_SCALE:
    case BINDING_MATRIX_MODELVIEW:
    case BINDING_MATRIX_PROJECTION:
    case BINDING_MATRIX_MVP: return DIRTY_TRANSFORM;
    default: return DIRTY_LIGHTING;
    }
}

void add_binding_needs(struct binding_needs *needs, const struct program_binding *binding)
{
    enum {
        SCENE_COLOR = 1 << PIPE_MATERIAL_AMBIENT | 1 << PIPE_MATERIAL_DIFFUSE | 1 << PIPE_MATERIAL_EMISSION
    };
    int first = binding->back ? PIPE_ATTRIB_BACK_MATERIAL : PIPE_ATTRIB_FRONT_MATERIAL;
    if (binding->kind == BINDING_MATERIAL || binding->kind == BINDING_LIGHT_PRODUCT)
        needs->materials |= 1U << (first + binding->property);
    else if (binding->kind == BINDING_SCENE_COLOR)
        needs->materials |= (uint32_t)SCENE_COLOR << first;
    needs->dirty |= followed_group(binding->kind) | (needs->materials ? DIRTY_CONSTANTS : 0);
}

/* Contexts on other threads may use the same executable, so the state goes into a copy of its words. */
static void fill_glsl_constants(const struct gl_context *context, const struct gl_executable *executable,
                                enum program_stage stage)
{
    const struct program_stage_state *state = &context->program.stages[stage];
    const struct glsl_stage *linked = &executable->linked->stages[stage];
    struct matrix_cache cache = {0};
    memcpy(state->constants, executable->stages[stage].words,
           state->running->constant_count * sizeof(*state->constants));
    for (const struct glsl_state *item = linked->states; item < linked->states + linked->state_count; item++)
        *(gl_vec4 *)state->constants[item->offset / 4] =
            binding_value(context, state, &item->binding, &cache);
}

void translate_constants(struct gl_context *context, enum program_stage stage)
{
    const struct program_stage_state *state = &context->program.stages[stage];
    const struct gl_executable *executable = stage_executable(context, stage);
    if (executable && !state->needs.dirty)
        return pipe_set_constants(context->pipe, stage, (const float(*)[4])executable->stages[stage].words);
    if (state->needs.materials) {
        gl_update_color_material(context);
        context->dirty |= DIRTY_CONSTANTS;
    }
    struct matrix_cache cache = {0};
    if (executable)
        fill_glsl_constants(context, executable, stage);
    for (int i = 0; !executable && i < state->running->constant_count; i++)
        *(gl_vec4 *)state->constants[i] = binding_value(context, state, &state->running->bindings[i], &cache);
    pipe_set_constants(context->pipe, stage, (const float(*)[4])state->constants);
}
