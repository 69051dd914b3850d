#include "stream/fixed_function.h"

#include "compiler/ir/builder.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct emitter {
    const struct fixed_function_key *key;
    struct ir_builder *b;
    int combiner;
    ir_value primary[4], previous[4];
    ir_value texels[PIPE_MAX_TEXCOORDS][4]; /* zeros until the unit is sampled */
    struct program *program;
};

static ir_value limit(const struct emitter *emitter, ir_value value)
{
    return emitter->key->unclamped ? value : ir_unary(emitter->b, IR_FSAT, value);
}

static ir_value texel(struct emitter *emitter, int unit, int channel)
{
    static const struct {
        enum program_target target;
        int axes;
    } targets[] = {
        [PIPE_TEXTURE_1D] = {PROGRAM_TARGET_1D, 1},     [PIPE_TEXTURE_2D] = {PROGRAM_TARGET_2D, 2},
        [PIPE_TEXTURE_3D] = {PROGRAM_TARGET_3D, 3},     [PIPE_TEXTURE_CUBE] = {PROGRAM_TARGET_CUBE, 3},
        [PIPE_TEXTURE_RECT] = {PROGRAM_TARGET_RECT, 2},
    };
    const struct fixed_function_key *key = emitter->key;
    struct ir_builder *b = emitter->b;
    if (!(key->textures >> unit & 1))
        return ir_float(b, channel == 3);
    if (!emitter->texels[unit][0]) {
        const int slot = VARYING_TEXCOORD0 + unit;
        struct ir_sampling sampling = {.sampler = unit, .target = targets[key->targets[unit]].target};
        for (int axis = 0; axis < targets[key->targets[unit]].axes; axis++)
            sampling.coords[axis] = ir_input(b, IR_FLOAT, slot, axis);
        if (key->shadow_textures >> unit & 1)
            sampling.reference = ir_input(b, IR_FLOAT, slot, 2);
        if (sampling.target != PROGRAM_TARGET_CUBE)
            sampling.projector = ir_input(b, IR_FLOAT, slot, 3);
        ir_sample(b, &sampling, emitter->texels[unit]);
    }
    return limit(emitter, emitter->texels[unit][channel]);
}

static ir_value operand(struct emitter *emitter, struct pipe_operand operand, int channel)
{
    struct ir_builder *b = emitter->b;
    channel = operand.alpha ? 3 : channel;
    ir_value value = operand.source == PIPE_SOURCE_PRIMARY    ? emitter->primary[channel]
                     : operand.source == PIPE_SOURCE_PREVIOUS ? emitter->previous[channel]
                     : operand.source == PIPE_SOURCE_CONSTANT
                         ? limit(emitter, ir_constant(b, IR_FLOAT, 4 * emitter->combiner + channel))
                         : texel(emitter, operand.source, channel);
    return operand.invert ? ir_binary(b, IR_FSUB, ir_float(b, 1), value) : value;
}

static ir_value dot3(struct emitter *emitter, const struct pipe_combine_func *func)
{
    struct ir_builder *b = emitter->b;
    ir_value sum = ir_float(b, 0);
    for (int channel = 0; channel < 3; channel++) {
        ir_value centered[2];
        for (int k = 0; k < 2; k++)
            centered[k] =
                ir_binary(b, IR_FSUB, operand(emitter, func->operands[k], channel), ir_float(b, 0.5F));
        sum = ir_binary(b, IR_FADD, sum, ir_binary(b, IR_FMUL, centered[0], centered[1]));
    }
    return ir_binary(b, IR_FMUL, sum, ir_float(b, 4));
}

static ir_value combine(struct emitter *emitter, const struct pipe_combine_func *func, int channel)
{
    struct ir_builder *b = emitter->b;
    ir_value in[3] = {0};
    for (int k = 0; k < pipe_operand_count(func->op); k++)
        in[k] = operand(emitter, func->operands[k], channel);
    switch (func->op) {
    case PIPE_COMBINE_REPLACE: return in[0];
    case PIPE_COMBINE_MODULATE: return ir_binary(b, IR_FMUL, in[0], in[1]);
    case PIPE_COMBINE_ADD: return ir_binary(b, IR_FADD, in[0], in[1]);
    case PIPE_COMBINE_ADD_SIGNED:
        return ir_binary(b, IR_FSUB, ir_binary(b, IR_FADD, in[0], in[1]), ir_float(b, 0.5F));
    case PIPE_COMBINE_SUBTRACT: return ir_binary(b, IR_FSUB, in[0], in[1]);
    case PIPE_COMBINE_INTERPOLATE:
        return ir_binary(b, IR_FADD, ir_binary(b, IR_FMUL, in[0], in[2]),
                         ir_binary(b, IR_FMUL, in[1], ir_binary(b, IR_FSUB, ir_float(b, 1), in[2])));
    default: return dot3(emitter, func);
    }
}

static void emit_combiner(struct emitter *emitter)
{
    const struct pipe_combine_func *rgb = &emitter->key->combiners[emitter->combiner].rgb,
                                   *alpha = &emitter->key->combiners[emitter->combiner].alpha;
    ir_value results[4];
    for (int channel = 0; channel < 4; channel++) {
        const struct pipe_combine_func *func = channel < 3 || rgb->op == PIPE_COMBINE_DOT3_RGBA ? rgb : alpha;
        results[channel] = limit(emitter, ir_binary(emitter->b, IR_FMUL, combine(emitter, func, channel),
                                                    ir_float(emitter->b, (float)(1 << func->shift))));
    }
    memcpy(emitter->previous, results, sizeof results);
}

static void emit_program(struct compilation *compilation, void *data)
{
    struct emitter *emitter = data;
    const struct fixed_function_key *key = emitter->key;
    struct ir_builder *b = emitter->b = ir_builder_create(compilation);
    for (int channel = 0; channel < 4; channel++)
        emitter->previous[channel] = emitter->primary[channel] =
            limit(emitter, ir_input(b, IR_FLOAT, VARYING_COLOR, channel));
    for (; emitter->combiner < key->combiner_count; emitter->combiner++)
        emit_combiner(emitter);
    for (int channel = 0; channel < 4; channel++) {
        ir_value value = emitter->previous[channel];
        if (key->color_sum && channel < 3)
            value = ir_binary(b, IR_FADD, value, ir_input(b, IR_FLOAT, VARYING_SECONDARY, channel));
        ir_output(b, RESULT_COLOR, channel, value);
    }
    emitter->program =
        ir_compile(b, &(struct program){.stage = PROGRAM_FRAGMENT, .constant_count = key->combiner_count});
}

static struct program *compile(const struct fixed_function_key *key)
{
    struct text_error error;
    struct compilation compilation = {.error = &error};
    struct emitter emitter = {.key = key};
    compilation_attempt(&compilation, emit_program, &emitter);
    compilation_finish(&compilation);
    return emitter.program;
}

static uint32_t func_textures(const struct pipe_combine_func *func)
{
    uint32_t units = 0;
    for (int i = 0; i < pipe_operand_count(func->op); i++)
        if (func->operands[i].source < PIPE_SOURCE_PRIMARY)
            units |= 1U << func->operands[i].source;
    return units;
}

uint32_t fixed_function_textures(const struct pipe_combiners *combiners)
{
    uint32_t units = 0;
    for (const struct pipe_combiner *stage = combiners->stages; stage < combiners->stages + combiners->count;
         stage++)
        units |= func_textures(&stage->rgb) |
                 (stage->rgb.op == PIPE_COMBINE_DOT3_RGBA ? 0 : func_textures(&stage->alpha));
    return units;
}

const struct program *fixed_function_find(struct fixed_function_cache *cache,
                                          const struct pipe_combiners *combiners,
                                          struct pipe_texture *const textures[], bool color_sum,
                                          bool unclamped)
{
    struct fixed_function_key key = {
        .color_sum = color_sum, .unclamped = unclamped, .combiner_count = combiners->count};
    for (int k = 0; k < combiners->count; k++) {
        key.combiners[k].rgb = combiners->stages[k].rgb;
        key.combiners[k].alpha = combiners->stages[k].alpha;
    }
    FOR_EACH_BIT (unit, fixed_function_textures(combiners)) {
        if (!textures[unit])
            continue;
        key.textures |= 1U << unit;
        key.shadow_textures |= textures[unit]->desc.sampler.compare << unit;
        key.targets[unit] = textures[unit]->desc.target;
    }
    __auto_type entry = &cache->entries[XXH3_64bits(&key, sizeof key) % ARRAY_COUNT(cache->entries)];
    if (!entry->program || memcmp(&entry->key, &key, sizeof key) != 0) {
        ref_drop(entry->program);
        entry->key = key;
        entry->program = compile(&key);
    }
    return entry->program;
}

void fixed_function_finish(struct fixed_function_cache *cache)
{
    for (size_t i = 0; i < ARRAY_COUNT(cache->entries); i++)
        ref_drop(cache->entries[i].program);
}
