#include "effects/shader.h"

#include "util/macros.h"

#include <stdio.h>
#include <string.h>

const struct split_program *shader_find_form(struct shader *shader, uint32_t untapped_units,
                                             struct text_error *error)
{
    for (int i = 0; i < shader->form_count; i++)
        if (shader->forms[i].untapped_units == untapped_units)
            return shader->forms[i].split;
    if (shader->form_count == SHADER_MAX_FORMS) {
        snprintf(error->message, sizeof error->message,
                 "a shader can meet at most %d arrangements of colour tables and half surfaces",
                 SHADER_MAX_FORMS);
        return NULL;
    }
    struct split_program *split = split_program_create(shader->program, untapped_units, error);
    shader->forms[shader->form_count].untapped_units = untapped_units;
    shader->forms[shader->form_count].split = split;
    shader->form_count += split != NULL;
    return split;
}

void shader_finish(struct shader *shader)
{
    for (int i = 0; i < shader->form_count; i++)
        ref_drop(shader->forms[i].split);
    ref_drop(shader->program);
    ref_drop(shader->glsl);
}

static float *find_vector(struct shader *shader, float (*shared)[4], const struct program_binding *binding)
{
    return binding->kind == BINDING_LOCAL ? shader->locals[binding->index]
           : binding->kind == BINDING_ENV ? shared[binding->index]
                                          : NULL;
}

void shader_reset(struct shader *shader, float (*shared)[4])
{
    if (shader->glsl) {
        const struct glsl_stage *stage = &shader->glsl->stages[PROGRAM_FRAGMENT];
        for (int i = 0; i < stage->word_count; i++)
            shader->words[i] = stage->words[i];
        memset(shader->is_set, 0, shader->glsl->uniform_count);
        return;
    }
    for (int i = 0; i < shader->program->constant_count; i++) {
        float *vector = find_vector(shader, shared, &shader->program->bindings[i]);
        if (vector)
            memset(vector, 0, sizeof(float[4]));
    }
}

void shader_set_uniform(struct shader *shader, const struct glsl_uniform *uniform, int index,
                        const double *values)
{
    union glsl_word *words = shader->words + uniform->offsets[PROGRAM_FRAGMENT] + index * uniform->shape.rows;
    for (int row = 0; row < uniform->shape.rows; row++) {
        double value = values[row];
        if (uniform->shape.base == GLSL_FLOAT)
            words[row].f = (float)value;
        else if (uniform->shape.base == GLSL_BOOL)
            words[row].i = value != 0;
        else
            words[row].i = value > INT32_MIN ? (int32_t)MIN(value, INT32_MAX) : INT32_MIN;
    }
}

void shader_gather_constants(struct shader *shader, float (*shared)[4], float (*constants)[4])
{
    const struct program *program = shader->program;
    for (int i = 0; i < program->constant_count; i++)
        memcpy(constants[i],
               shader->glsl ? shader->locals[i]
                            : find_vector(shader, shared, &program->bindings[i]) ?: program->bindings[i].value,
               sizeof *constants);
}

int shader_find_unit(const struct shader *shader, unsigned sampler)
{
    return shader->glsl ? shader->words[shader->glsl->stages[PROGRAM_FRAGMENT].samplers[sampler].offset].i
                        : (int)sampler;
}
