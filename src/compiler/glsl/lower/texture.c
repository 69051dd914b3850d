/* The texture functions. */
#include "compiler/glsl/lower/lower.h"

void glsl_too_many_samplers(struct glsl_lowering *l)
{
    glsl_fail(l->session, GLSL_NOWHERE, "the %s shader uses more than %d samplers", glsl_stage_name(l->stage),
              GLSL_MAX_SAMPLERS);
}

static int sampler_number(struct glsl_lowering *l, int offset, struct glsl_shape shape)
{
    struct glsl_stage *result = l->result;
    for (int i = 0; i < result->sampler_count; i++)
        if (result->samplers[i].offset == offset)
            return i;
    if (result->sampler_count == GLSL_MAX_SAMPLERS)
        glsl_too_many_samplers(l);
    result->samplers[result->sampler_count] = (struct glsl_sampler){offset, shape.target, shape.shadow};
    return result->sampler_count++;
}

static struct ir_sampling describe(unsigned how, const struct glsl_value *arguments, int count)
{
    struct glsl_shape sampler = arguments[0].type->shape;
    struct ir_sampling sampling = {.target = sampler.target};
    const ir_value *coords = arguments[1].scalars;
    int dimensions = sampler.target == PROGRAM_TARGET_1D                                            ? 1
                     : sampler.target == PROGRAM_TARGET_3D || sampler.target == PROGRAM_TARGET_CUBE ? 3
                                                                                                    : 2;
    for (int i = 0; i < dimensions; i++) {
        sampling.coords[i] = coords[i];
        if (how & SAMPLING_GRADIENTS) {
            sampling.ddx[i] = arguments[2].scalars[i];
            sampling.ddy[i] = arguments[3].scalars[i];
        }
    }
    if (sampler.shadow)
        sampling.reference = coords[2];
    if (how & SAMPLING_PROJECTIVE)
        sampling.projector = coords[arguments[1].type->size - 1];
    if (count == 3)
        *(how & SAMPLING_LEVEL ? &sampling.level : &sampling.bias) = arguments[2].scalars[0];
    return sampling;
}

/* Tries each sampler that the value could be. In a loop that is unrolled, only one is left. */
static struct glsl_value sample_any(struct glsl_lowering *l, struct ir_sampling *sampling,
                                    struct glsl_value sampler, struct glsl_value texel)
{
    struct glsl_home result = glsl_new_variables(l, texel.type);
    for (int i = 0; i < l->samplers_read.count; i++) {
        struct glsl_sampler_word word = l->samplers_read.items[i];
        if (word.type != sampler.type)
            continue;
        ir_begin_if(l->b, ir_binary(l->b, IR_IEQ, sampler.scalars[0], ir_int(l->b, word.offset)));
        sampling->sampler = sampler_number(l, word.offset, word.type->shape);
        ir_sample(l->b, sampling, texel.scalars);
        glsl_store_whole(l, result, texel);
        ir_end(l->b);
    }
    return glsl_load_whole(l, result);
}

struct glsl_value glsl_lower_texture(struct glsl_lowering *l, unsigned sampling,
                                     const struct glsl_value *arguments, int count)
{
    struct ir_sampling request = describe(sampling, arguments, count);
    struct glsl_value texel = glsl_new_value(l, GLSL_VECTOR(GLSL_FLOAT, 4));
    uint32_t offset;
    l->declared.usage.texture_instructions++;
    if (!ir_is_literal(l->b, arguments[0].scalars[0], &offset))
        return sample_any(l, &request, arguments[0], texel);
    /* An index that was out of range may have led to some other word. */
    for (int i = 0; i < l->samplers_read.count; i++) {
        if (l->samplers_read.items[i].offset == (int)offset &&
            l->samplers_read.items[i].type == arguments[0].type) {
            request.sampler = sampler_number(l, (int)offset, arguments[0].type->shape);
            ir_sample(l->b, &request, texel.scalars);
            return texel;
        }
    }
    return glsl_load_whole(l, glsl_new_variables(l, texel.type));
}
