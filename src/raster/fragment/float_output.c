/* The last stage when colours are floats: it blends and writes to a target of any format. */
#include "raster/fragment/blends.h"
#include "raster/fragment/logic.h"
#include "raster/fragment/stages.h"
#include "raster/image/texel.h"

/* What a blend factor may be made from. The first two have four channels. */
enum operand { SOURCE = 0, DESTINATION = 4, SATURATED_ALPHA = 8, NOTHING, OPERANDS };

/* A factor is offset + scale * operand, with the equation's sign folded in. */
struct factor {
    enum operand operand;
    float scale, offset;
    int32_t keep; /* 0 for GL_ZERO, which must cancel infinities and NaN too */
};

struct output {
    struct factor factors[4][2]; /* by channel: of the source, and of the destination */
    enum pipe_equation equations[4];
    struct logic logic[PIPE_MAX_TEXEL_WORDS]; /* a masked copy, unless there is a logic operation */
    ptrdiff_t plane_stride;
    bool srgb;
};

static struct factor compile_factor(enum pipe_factor factor, int channel, const float constant[4], float sign)
{
    enum operand operand = NOTHING;
    float value = 0;
    switch (factor & ~1) {
    case PIPE_FACTOR_SRC_COLOR: operand = SOURCE + channel; break;
    case PIPE_FACTOR_SRC_ALPHA: operand = SOURCE + 3; break;
    case PIPE_FACTOR_DST_COLOR: operand = DESTINATION + channel; break;
    case PIPE_FACTOR_DST_ALPHA: operand = DESTINATION + 3; break;
    case PIPE_FACTOR_CONST_COLOR: value = constant[channel]; break;
    case PIPE_FACTOR_CONST_ALPHA: value = constant[3]; break;
    case PIPE_FACTOR_SRC_ALPHA_SATURATE:
        operand = channel < 3 ? SATURATED_ALPHA : NOTHING;
        value = channel < 3 ? 0 : 1;
        break;
    default: break;
    }
    return factor & 1 ? (struct factor){operand, -sign, sign * (1 - value), -1}
                      : (struct factor){operand, sign, sign * value, -(factor != PIPE_FACTOR_ZERO)};
}

static void compile_blend(struct output *output, const struct pipe_blend *blend, bool is_float)
{
    float constant[4];
    for (int channel = 0; channel < 4; channel++)
        constant[channel] = is_float ? blend->constant[channel] : saturate(blend->constant[channel]);
    for (int channel = 0; channel < 4; channel++) {
        const struct pipe_blend_func *func = channel < 3 ? &blend->rgb : &blend->alpha;
        output->equations[channel] = func->equation;
        output->factors[channel][0] =
            compile_factor(func->source, channel, constant, func->equation == PIPE_REVERSE_SUBTRACT ? -1 : 1);
        output->factors[channel][1] =
            compile_factor(func->destination, channel, constant, func->equation == PIPE_SUBTRACT ? -1 : 1);
    }
}

ALWAYS_INLINE vf weigh(vf value, const struct factor *factor, const vf operands[OPERANDS])
{
    return (vf)((vi)(value * (factor->offset + factor->scale * operands[factor->operand])) & factor->keep);
}

ALWAYS_INLINE vf blend_input(struct texel_layout layout, vf value)
{
    return layout.type == PIPE_FLOAT16 || layout.type == PIPE_FLOAT32 ? value : vf_clamp(value, 0, 1);
}

ALWAYS_INLINE void blend_colors(const struct output *output, struct texel_layout layout, const vi stored[],
                                vf color[4])
{
    vf operands[OPERANDS];
    UNROLLED
    for (int channel = 0; channel < 4; channel++)
        operands[SOURCE + channel] = blend_input(layout, color[channel]);
    texel_decode(layout, output->srgb, stored, operands + DESTINATION);
    operands[SATURATED_ALPHA] = vf_min(operands[SOURCE + 3], 1 - operands[DESTINATION + 3]);
    operands[NOTHING] = vf_splat(0);
    const int channels = texel_channels(layout);
    UNROLLED
    for (int channel = 0; channel < channels; channel++) {
        const vf source = operands[SOURCE + channel], destination = operands[DESTINATION + channel];
        if (LIKELY(output->equations[channel] < PIPE_MIN))
            color[channel] = weigh(source, &output->factors[channel][0], operands) +
                             weigh(destination, &output->factors[channel][1], operands);
        else
            color[channel] = output->equations[channel] == PIPE_MIN ? vf_min(source, destination)
                                                                    : vf_max(source, destination);
    }
}

ALWAYS_INLINE void write_vector(const struct output *output, struct texel_layout layout, bool blends,
                                const vf (*colors)[CHANNEL_VECTORS], ptrdiff_t i, uint32_t *at, vi covered)
{
    vf color[4] = {colors[0][i], colors[1][i], colors[2][i], colors[3][i]};
    vi stored[PIPE_MAX_TEXEL_WORDS], words[PIPE_MAX_TEXEL_WORDS];
    UNROLLED
    for (int k = 0; k < layout.words; k++)
        stored[k] = vi_load(at + k * output->plane_stride);
    if (blends)
        blend_colors(output, layout, stored, color);
    texel_encode(layout, output->srgb, color, words);
    UNROLLED
    for (int k = 0; k < layout.words; k++)
        vi_store(at + k * output->plane_stride,
                 vi_select(covered, logic_apply(&output->logic[k], words[k], stored[k]), stored[k]));
}

ALWAYS_INLINE void write_batch(const struct fragment_batch *batch, const struct stage *stage,
                               const struct output *restrict output, struct texel_layout layout, bool blends)
{
    const enum target target = TARGET_COLOR + stage->target;
    const struct image *image = targets_image(batch->targets, target);
    const int samples = batch->variant->key.samples;
    uint32_t *blocks = targets_open(batch->targets, target);
    uint8_t *split = targets_split(batch->targets, target);
    FOR_EACH_BLOCK (block, batch) {
        const coverage_bits *coverage = batch->coverage + block;
        const ptrdiff_t index = batch->blocks[block].index;
        uint32_t *words = blocks + index * BLOCK_PIXELS;
        if (split && *coverage != coverage_of_pixels(*coverage & ALL_PIXELS, samples))
            image_split_block(image, words, split + index);
        for (int sample = 0, stored = split && split[index] ? samples : 1; sample < stored; sample++)
            for (int h = 0; h < BLOCK_VECTORS; h++)
                write_vector(output, layout, blends, batch->floats[stage->in[0]], block * BLOCK_VECTORS + h,
                             words + sample * TILE_PIXELS + h * LANES, coverage_signs(coverage, sample, h));
    }
}

static void write_generally(struct fragment_batch *batch, const struct stage *stage)
{
    enum { COPY = 3 }; /* as a truth table */
    const struct fragment_key *key = &batch->variant->key;
    const struct pipe_blend *blend = batch->state->pixel->blend;
    const enum pipe_format format = key->formats[stage->target];
    /* A logic operation turns blending off, even for a float target, which it does not apply to. */
    const bool logic = key->logic && !pipe_format_is_float(format), blends = key->blend && !key->logic;
    const struct texel mask = texel_write_mask(format, key->color_mask);
    struct output output;
    output.plane_stride = image_plane_stride(targets_image(batch->targets, TARGET_COLOR + stage->target));
    output.srgb = key->srgb >> stage->target & 1 && !logic;
    for (int k = 0; k < pipe_format_info(format)->words; k++)
        output.logic[k] = logic_of(logic ? blend->logic_op : COPY, (int32_t)mask.words[k]);
    if (blends) {
        compile_blend(&output, blend, pipe_format_is_float(format));
        WITH_TEXEL_LAYOUT(format, write_batch(batch, stage, &output, layout, true))
    } else {
        WITH_TEXEL_LAYOUT(format, write_batch(batch, stage, &output, layout, false))
    }
}

/* For the factors of COMMON_BLENDS. */
ALWAYS_INLINE vf weigh_commonly(const vf values[4], enum pipe_factor factor, const vf source[4],
                                const vf destination[4], int channel)
{
    switch (factor) {
    case PIPE_FACTOR_ONE: return values[channel];
    case PIPE_FACTOR_SRC_COLOR: return values[channel] * source[channel];
    case PIPE_FACTOR_SRC_ALPHA: return values[channel] * source[3];
    case PIPE_FACTOR_INV_SRC_ALPHA: return values[channel] * (1 - source[3]);
    case PIPE_FACTOR_DST_COLOR: return values[channel] * destination[channel];
    default: return vf_splat(-0.0F); /* which the compiler need not add */
    }
}

ALWAYS_INLINE void blend_commonly(struct texel_layout layout, enum pipe_factor first, enum pipe_factor second,
                                  const vf (*colors)[CHANNEL_VECTORS], ptrdiff_t i, const vi stored[],
                                  vi words[])
{
    vf source[4], destination[4], result[4];
    texel_decode(layout, true, stored, destination);
    UNROLLED
    for (int channel = 0; channel < 4; channel++) {
        /* Encoding clamps too, which is enough for a copy. */
        const bool copies = first == PIPE_FACTOR_ONE && second == PIPE_FACTOR_ZERO;
        source[channel] = copies ? colors[channel][i] : blend_input(layout, colors[channel][i]);
    }
    UNROLLED
    for (int channel = 0; channel < 4; channel++)
        result[channel] = weigh_commonly(source, first, source, destination, channel) +
                          weigh_commonly(destination, second, source, destination, channel);
    texel_encode(layout, true, result, words);
}

/* One sample, and the same two factors in each channel. Eight bits are sRGB here. */
ALWAYS_INLINE void write_commonly(const struct fragment_batch *restrict batch, const struct stage *stage,
                                  struct texel_layout layout, enum pipe_factor first, enum pipe_factor second)
{
    const struct fragment_key *key = &batch->variant->key;
    const enum pipe_format format = key->formats[stage->target];
    const unsigned all = (1U << texel_channels(layout)) - 1;
    const bool masked = (key->color_mask & pipe_format_info(format)->channels) != all;
    const struct texel mask = masked ? texel_write_mask(format, key->color_mask) : (struct texel){0};
    const vf(*colors)[CHANNEL_VECTORS] = batch->floats[stage->in[0]];
    vi *blocks = (vi *)targets_open(batch->targets, TARGET_COLOR + stage->target);
    FOR_EACH_BLOCK (block, batch) {
        const bool whole = !masked && batch->coverage[block] == ALL_PIXELS;
        vi *vectors = blocks + batch->blocks[block].index * BLOCK_VECTORS;
        for (int h = 0; h < BLOCK_VECTORS; h++) {
            vi *at = vectors + h, stored[PIPE_MAX_TEXEL_WORDS], words[PIPE_MAX_TEXEL_WORDS];
            UNROLLED
            for (int k = 0; k < layout.words; k++)
                stored[k] = at[k * (TILE_PIXELS / LANES)];
            blend_commonly(layout, first, second, colors, block * BLOCK_VECTORS + h, stored, words);
            if (!whole) {
                const vi covered = coverage_signs(batch->coverage + block, 0, h);
                UNROLLED
                for (int k = 0; k < layout.words; k++) {
                    if (masked)
                        words[k] = stored[k] ^ ((stored[k] ^ words[k]) & (int32_t)mask.words[k]);
                    words[k] = vi_select(covered, words[k], stored[k]);
                }
            }
            UNROLLED
            for (int k = 0; k < layout.words; k++)
                at[k * (TILE_PIXELS / LANES)] = words[k];
        }
    }
}

#define DEFINE_BLEND(first, second)                                                                          \
    static void blend_##first##_##second(struct fragment_batch *batch, const struct stage *stage)            \
    {                                                                                                        \
        WITH_TEXEL_LAYOUT(batch->variant->key.formats[stage->target],                                        \
                          write_commonly(batch, stage, layout, PIPE_FACTOR_##first, PIPE_FACTOR_##second))   \
    }

COMMON_BLENDS(DEFINE_BLEND)

static stage_function *choose_loop(const struct fragment_key *key, int target)
{
    static const blend_table common = {COMMON_BLENDS(LIST_BLEND)};
    const bool linear_bytes =
        pipe_format_info(key->formats[target])->type == PIPE_UNORM8 && !(key->srgb >> target & 1);
    const bool alike = !key_keeps_alpha(key, target) || memcmp(&key->rgb, &key->alpha, sizeof key->rgb) == 0;
    if (linear_bytes || !alike || key->samples > 1 || key->logic || key->rgb.equation != PIPE_ADD)
        return write_generally;
    return common[key->rgb.source][key->rgb.destination] ?: write_generally;
}

void stage_float_output(struct fragment_batch *batch, const struct stage *stage)
{
    choose_loop(&batch->variant->key, stage->target)(batch, stage);
}
