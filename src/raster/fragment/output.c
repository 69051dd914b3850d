/* The last stage: blending, logic operations and masks. A batch may hold several blocks at one place, so
 * blocks are read and written one after another. */
#include "raster/fragment/blends.h"
#include "raster/fragment/logic.h"
#include "raster/fragment/stages.h"

/* The constants that an output is specialised for. */
struct blend_key {
    enum {
        FIXED_FACTORS, /* GL_FUNC_ADD, with the two factors below in every channel */
        ANY_FACTORS,   /* GL_FUNC_ADD, with any factors and any mask */
        OVER,          /* the usual blend for colour, while the two alphas combine as coverage does */
        LOGIC,
        ANYTHING
    } scope;
    enum pipe_factor source, destination;
    bool multisampled;
};

/* Any factor for each channel: some of the source's channels, or of the destination's, and then some bits
 * flipped. */
struct factors {
    struct channel_choice source, destination;
    vs flip;
};

struct output {
    struct factors factors[2];
    struct pipe_blend blend;
    vs constant;
    struct logic logic;
    int32_t mask, ones; /* the bits to write, and those to set */
};

ALWAYS_INLINE vs weigh(vs value, enum pipe_factor factor, vs source, vs destination, vs constant)
{
    vs weight = constant;
    switch (factor & ~1) {
    case PIPE_FACTOR_ZERO: return factor == PIPE_FACTOR_ONE ? value : vs_splat(0);
    case PIPE_FACTOR_SRC_COLOR: weight = source; break;
    case PIPE_FACTOR_SRC_ALPHA: weight = channels_of_alpha(source); break;
    case PIPE_FACTOR_DST_COLOR: weight = destination; break;
    case PIPE_FACTOR_DST_ALPHA: weight = channels_of_alpha(destination); break;
    case PIPE_FACTOR_CONST_ALPHA: weight = channels_of_alpha(constant); break;
    case PIPE_FACTOR_SRC_ALPHA_SATURATE:
        weight = channels_merge(channels_of_alpha(vs_min(source, channels_invert(destination))),
                                vs_splat(COLOR_ONE));
        break;
    default: break;
    }
    /* Exact at one, so that it makes no difference whether alpha was known to be one. */
    if (factor == PIPE_FACTOR_SRC_ALPHA)
        return channels_multiply(value, weight);
    return vs_scale(value, factor & 1 ? channels_invert(weight) : weight);
}

ALWAYS_INLINE vs blend_channels(struct pipe_blend_func func, vs source, vs destination, vs constant)
{
    if (func.equation == PIPE_ADD && func.source == PIPE_FACTOR_SRC_ALPHA &&
        func.destination == PIPE_FACTOR_INV_SRC_ALPHA)
        return channels_mix(source, destination, channels_invert(channels_of_alpha(source)));
    if (func.equation == PIPE_MIN)
        return vs_min(source, destination);
    if (func.equation == PIPE_MAX)
        return vs_max(source, destination);
    vs first = weigh(source, func.source, source, destination, constant),
       second = weigh(destination, func.destination, source, destination, constant);
    if (func.equation != PIPE_ADD)
        return func.equation == PIPE_SUBTRACT ? vs_subtract_to_zero(first, second)
                                              : vs_subtract_to_zero(second, first);
    return func.source == PIPE_FACTOR_ZERO        ? second
           : func.destination == PIPE_FACTOR_ZERO ? first
                                                  : vs_add_saturated(first, second);
}

ALWAYS_INLINE struct colors blend_colors(struct pipe_blend_func func, struct colors source,
                                         struct colors destination, vs constant)
{
    return (struct colors){blend_channels(func, source.low, destination.low, constant),
                           blend_channels(func, source.high, destination.high, constant)};
}

static bool same_func(struct pipe_blend_func a, struct pipe_blend_func b)
{
    return a.equation == b.equation && a.source == b.source && a.destination == b.destination;
}

static struct factors compile_factors(const struct pipe_blend *blend, unsigned mask, vs constant,
                                      bool of_destination)
{
    int source[4], destination[4];
    int16_t flip[4];
    for (int channel = 0; channel < 4; channel++) {
        const struct pipe_blend_func *func = channel < 3 ? &blend->rgb : &blend->alpha;
        enum pipe_factor factor = !(mask >> channel & 1) ? (enum pipe_factor)of_destination
                                  : !blend->enabled      ? (enum pipe_factor) !of_destination
                                  : of_destination       ? func->destination
                                                         : func->source;
        enum pipe_factor plain = factor & ~1;
        source[channel] = plain == PIPE_FACTOR_SRC_COLOR ? channel : plain == PIPE_FACTOR_SRC_ALPHA ? 3 : -1;
        destination[channel] = plain == PIPE_FACTOR_DST_COLOR   ? channel
                               : plain == PIPE_FACTOR_DST_ALPHA ? 3
                                                                : -1;
        flip[channel] = (int16_t)((plain == PIPE_FACTOR_CONST_COLOR   ? constant[channel]
                                   : plain == PIPE_FACTOR_CONST_ALPHA ? constant[3]
                                                                      : 0) ^
                                  (factor & 1 ? COLOR_ONE : 0));
    }
    return (struct factors){channel_choice_of(source), channel_choice_of(destination), vs_repeat_four(flip)};
}

ALWAYS_INLINE vs add_weighed(const struct factors factors[2], vs source, vs destination)
{
    vs weights[2];
    UNROLLED
    for (int k = 0; k < 2; k++)
        weights[k] = (channels_choose(source, factors[k].source) |
                      channels_choose(destination, factors[k].destination)) ^
                     factors[k].flip;
    return vs_add_saturated(vs_scale(source, weights[0]), vs_scale(destination, weights[1]));
}

ALWAYS_INLINE vs over(vs source, vs destination)
{
    const vs alpha = channels_of_alpha(source),
             opaque = vs_repeat_four((const int16_t[4]){0, 0, 0, COLOR_ONE});
    return vs_add_saturated(vs_scale(source, alpha | opaque), vs_scale(destination, channels_invert(alpha)));
}

ALWAYS_INLINE vi combine(const struct output *output, struct blend_key key, struct colors source, vi stored)
{
    if (key.scope == ANY_FACTORS) {
        struct colors destination = colors_unpack(stored);
        return colors_pack((struct colors){add_weighed(output->factors, source.low, destination.low),
                                           add_weighed(output->factors, source.high, destination.high)});
    }
    if (key.scope == OVER) {
        struct colors destination = colors_unpack(stored);
        return colors_pack(COLORS_EACH(over, source, destination));
    }
    /* What is only added can be packed first, and then once serves all samples. */
    if (key.scope == FIXED_FACTORS && key.destination == PIPE_FACTOR_ONE &&
        key.source != PIPE_FACTOR_DST_COLOR)
        return vi_add_bytes_saturated(
            stored, colors_pack(blend_colors((struct pipe_blend_func){PIPE_ADD, key.source, PIPE_FACTOR_ZERO},
                                             source, source, output->constant)));
    if (key.scope == FIXED_FACTORS)
        return colors_pack(blend_colors((struct pipe_blend_func){PIPE_ADD, key.source, key.destination},
                                        source, colors_unpack(stored), output->constant));

    const struct pipe_blend *blend = &output->blend;
    if (key.scope == LOGIC)
        return logic_apply(&output->logic, colors_pack(source), stored);
    if (blend->enabled) {
        struct colors destination = colors_unpack(stored),
                      blended = blend_colors(blend->rgb, source, destination, output->constant);
        source = same_func(blend->rgb, blend->alpha)
                     ? blended
                     : COLORS_EACH(channels_merge, blended,
                                   blend_colors(blend->alpha, source, destination, output->constant));
    }
    vi pixels = colors_pack(source);
    return (pixels & output->mask) | (stored & ~output->mask);
}

ALWAYS_INLINE void write_vector(const struct output *output, struct blend_key key, struct colors source,
                                vi *stored, vi covered)
{
    *stored = vi_select(covered, combine(output, key, source, *stored) | output->ones, *stored);
}

/* A block stores one sample for all while each of its pixels has every sample covered, or none. */
ALWAYS_INLINE void write_samples(const struct output *output, struct blend_key key,
                                 const struct colors *source, const coverage_bits *coverage, uint32_t *block,
                                 uint8_t *split, int samples)
{
    if (key.scope == FIXED_FACTORS && key.destination == PIPE_FACTOR_ZERO && key.source == PIPE_FACTOR_ONE &&
        *coverage == coverage_of_pixels(ALL_PIXELS, samples))
        *split = false;
    if (!*split && *coverage == coverage_of_pixels(*coverage & ALL_PIXELS, samples)) {
        FOR_EACH_VECTOR (h)
            write_vector(output, key, source[h], (vi *)block + h, coverage_signs(coverage, 0, h));
        return;
    }
    split_block(block, split, samples);
    const coverage_bits bits = *coverage;
    FOR_EACH_VECTOR (h) {
        /* The samples are a multiple of 4 KiB apart, so a load would wait for the store before it. */
        vi *stored = (vi *)block + h, pixels[MAX_SAMPLES];
        UNROLLED
        for (int sample = 0; sample < samples; sample++) {
            pixels[sample] = stored[sample * (TILE_PIXELS / LANES)];
            write_vector(output, key, source[h], &pixels[sample], coverage_signs(&bits, sample, h));
        }
        UNROLLED
        for (int sample = 0; sample < samples; sample++)
            stored[sample * (TILE_PIXELS / LANES)] = pixels[sample];
    }
}

ALWAYS_INLINE void prepare_output(struct output *output, const struct fragment_batch *batch, int target,
                                  struct blend_key key)
{
    const struct pipe_blend *blend = batch->state->pixel->blend;
    const unsigned mask = key_color_mask(&batch->variant->key, target);
    output->constant =
        key.scope == FIXED_FACTORS || key.scope == OVER ? vs_splat(0) : channels_from_color(blend->constant);
    output->ones = key_keeps_alpha(&batch->variant->key, target) ? 0 : (int32_t)OPAQUE_ALPHA;
    if (key.scope == ANYTHING) {
        output->blend = *blend;
        output->mask = (int32_t)byte_mask(mask);
    }
    if (key.scope == LOGIC)
        output->logic = logic_of(blend->logic_op, (int32_t)byte_mask(mask));
    for (int k = 0; key.scope == ANY_FACTORS && k < 2; k++)
        output->factors[k] = compile_factors(blend, mask, output->constant, k);
}

ALWAYS_INLINE void write_batch(struct fragment_batch *restrict batch, const struct stage *stage,
                               struct blend_key key)
{
    const struct colors *colors = batch->colors[stage->in[0]];
    const struct queued_block *queued = batch->blocks;
    const int samples = batch->variant->key.samples;
    const coverage_bits *coverage = batch->coverage;
    const enum target target = TARGET_COLOR + stage->target;
    struct output output;
    prepare_output(&output, batch, stage->target, key);
    uint32_t *blocks = batch->targets->blocks[target] ?: targets_open(batch->targets, target);
    uint8_t *split = key.multisampled ? targets_split(batch->targets, target) : NULL;
    for (int block = 0; key.multisampled && samples == MAX_SAMPLES && block < batch->count; block++)
        prefetch_samples(blocks + queued[block].index * BLOCK_PIXELS, 1, MAX_SAMPLES);
    FOR_EACH_BLOCK (block, batch) {
        ptrdiff_t index = queued[block].index, i = block * BLOCK_VECTORS;
        if (key.multisampled && samples == 2) {
            write_samples(&output, key, colors + i, coverage + block, blocks + index * BLOCK_PIXELS,
                          split + index, 2);
        } else if (key.multisampled) {
            write_samples(&output, key, colors + i, coverage + block, blocks + index * BLOCK_PIXELS,
                          split + index, MAX_SAMPLES);
        } else {
            FOR_EACH_VECTOR (h)
                write_vector(&output, key, colors[i + h], (vi *)blocks + index * BLOCK_VECTORS + h,
                             coverage_signs(coverage + block, 0, h));
        }
    }
}

#define DEFINE_OUTPUT(name, ...)                                                                             \
    static void name(struct fragment_batch *batch, const struct stage *stage)                                \
    {                                                                                                        \
        if (batch->variant->key.samples > 1)                                                                 \
            write_batch(batch, stage, (struct blend_key){__VA_ARGS__, .multisampled = true});                \
        else                                                                                                 \
            write_batch(batch, stage, (struct blend_key){__VA_ARGS__});                                      \
    }
#define DEFINE_BLEND(first, second)                                                                          \
    DEFINE_OUTPUT(blend_##first##_##second, .source = PIPE_FACTOR_##first,                                   \
                  .destination = PIPE_FACTOR_##second)

COMMON_BLENDS(DEFINE_BLEND)
DEFINE_OUTPUT(add_with_any_factors, .scope = ANY_FACTORS)
DEFINE_OUTPUT(blend_over, .scope = OVER)
DEFINE_OUTPUT(apply_logic, .scope = LOGIC)
DEFINE_OUTPUT(write_generally, .scope = ANYTHING)

/* Uses what is known of the two alphas. */
static enum pipe_factor simplify(enum pipe_factor factor, bool opaque_source, bool opaque_target)
{
    enum pipe_factor plain = factor & ~1;
    bool is_one = (plain == PIPE_FACTOR_SRC_ALPHA && opaque_source) ||
                  (plain == PIPE_FACTOR_DST_ALPHA && opaque_target);
    return !is_one ? factor : factor == plain ? PIPE_FACTOR_ONE : PIPE_FACTOR_ZERO;
}

static struct pipe_blend_func simplify_func(struct blend_func_key func, bool opaque_source,
                                            bool opaque_target)
{
    return (struct pipe_blend_func){func.equation, simplify(func.source, opaque_source, opaque_target),
                                    simplify(func.destination, opaque_source, opaque_target)};
}

static bool only_adds(struct pipe_blend_func func)
{
    return func.equation == PIPE_ADD && MAX(func.source, func.destination) < PIPE_FACTOR_SRC_ALPHA_SATURATE;
}

stage_function *stage_choose_output(const struct fragment_key *key, int target, bool opaque)
{
    static const blend_table common = {COMMON_BLENDS(LIST_BLEND)};
    const bool keeps_alpha = key_keeps_alpha(key, target);
    struct pipe_blend_func rgb = simplify_func(key->rgb, opaque, !keeps_alpha),
                           alpha = simplify_func(key->alpha, opaque, !keeps_alpha);
    if (key->logic)
        return apply_logic;
    if (!only_adds(rgb) || !only_adds(alpha))
        return write_generally;
    if (keeps_alpha && key->color_mask == PIPE_MASK_RGBA && rgb.source == PIPE_FACTOR_SRC_ALPHA &&
        alpha.source == PIPE_FACTOR_ONE && rgb.destination == PIPE_FACTOR_INV_SRC_ALPHA &&
        alpha.destination == rgb.destination)
        return blend_over;
    bool alike = keeps_alpha ? key->color_mask == PIPE_MASK_RGBA && same_func(rgb, alpha)
                             : (key_color_mask(key, target) & PIPE_MASK_RGB) == PIPE_MASK_RGB;
    if (!alike && !key->blend)
        return write_generally;
    return alike && common[rgb.source][rgb.destination] ? common[rgb.source][rgb.destination]
                                                        : add_with_any_factors;
}

bool stage_replaces_color(stage_function *output) { return output == blend_ONE_ZERO; }
