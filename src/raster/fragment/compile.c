/* Lists the stages for a key. */
#include "raster/fragment/stages.h"

enum { NONE = -1 };

struct compiler {
    struct stage_list *list;
    const struct fragment_key *key;
    uint32_t busy; /* colour registers */

    int primary, previous;            /* NONE until the primary colour is needed */
    int textures[PIPE_MAX_TEXCOORDS]; /* within one combiner */
    int combiner;
};

static struct stage *add(struct stage_list *list, stage_function *run, int out, int first, int second)
{
    assert(list->count < MAX_STAGES);
    struct stage *stage = &list->stages[list->count++];
    *stage = (struct stage){.run = run, .out = out, .in = {first, second}};
    return stage;
}

static int new_register(struct compiler *compiler)
{
    int number = __builtin_ctz(~compiler->busy);
    assert(number < COLOR_REGISTERS);
    compiler->busy |= 1U << number;
    return number;
}

static int add_color(struct compiler *compiler, enum program_varying varying)
{
    if (varying == VARYING_COLOR && key_draws_pixels(compiler->key, PIPE_PIXELS_COLOR))
        return add(compiler->list, stage_pixels, new_register(compiler), 0, 0)->out;
    bool flat = !compiler->key->smooth_colors[varying - VARYING_COLOR];
    struct stage *stage =
        add(compiler->list, flat ? stage_flat_color : stage_smooth_color, new_register(compiler), 0, 0);
    stage->varying = varying;
    compiler->list->colors_read |= 1 << (varying - VARYING_COLOR);
    return stage->out;
}

static int primary_color(struct compiler *compiler)
{
    if (compiler->primary == NONE)
        compiler->primary = add_color(compiler, VARYING_COLOR);
    return compiler->primary;
}

static int source_register(struct compiler *compiler, enum pipe_source source)
{
    if (source == PIPE_SOURCE_CONSTANT) {
        struct stage *stage = add(compiler->list, stage_constant, new_register(compiler), 0, 0);
        stage->combiner = compiler->combiner;
        return stage->out;
    }
    if (source == PIPE_SOURCE_PREVIOUS && compiler->previous != NONE)
        return compiler->previous;
    if (source >= PIPE_SOURCE_PRIMARY)
        return primary_color(compiler);
    if (!(compiler->key->textures >> source & 1))
        return add(compiler->list, stage_black, new_register(compiler), 0, 0)->out;
    if (compiler->textures[source] == NONE) {
        compiler->textures[source] = new_register(compiler);
        add(compiler->list, stage_texture, compiler->textures[source], 0, 0)->unit = source;
    }
    return compiler->textures[source];
}

static int operand_register(struct compiler *compiler, struct pipe_operand operand, bool for_rgb)
{
    int value = source_register(compiler, operand.source);
    bool spread = for_rgb && operand.alpha;
    int out = !(spread || operand.invert) || operand.source == PIPE_SOURCE_CONSTANT ? value
                                                                                    : new_register(compiler);
    if (spread)
        value = add(compiler->list, stage_alpha, out, value, 0)->out;
    if (operand.invert)
        add(compiler->list, stage_invert, out, value, 0);
    return out;
}

static bool is_primary(const struct compiler *compiler, struct pipe_operand operand)
{
    return operand.source == PIPE_SOURCE_PRIMARY ||
           (operand.source == PIPE_SOURCE_PREVIOUS && compiler->previous == NONE);
}

/* With `last`, nothing else needs the operands, so the result may take the place of one. */
static int add_func(struct compiler *compiler, struct pipe_combine_func func, bool for_rgb, bool last)
{
    static stage_function *const operations[] = {
        [PIPE_COMBINE_MODULATE] = stage_modulate,     [PIPE_COMBINE_ADD] = stage_add,
        [PIPE_COMBINE_ADD_SIGNED] = stage_add_signed, [PIPE_COMBINE_INTERPOLATE] = stage_mix,
        [PIPE_COMBINE_SUBTRACT] = stage_subtract,     [PIPE_COMBINE_DOT3_RGB] = stage_dot3,
        [PIPE_COMBINE_DOT3_RGBA] = stage_dot3,
    };
    if (func.op == PIPE_COMBINE_MODULATE) {
        /* Multiplying by one as the second operand changes no bit, so white can be skipped. */
        if (is_primary(compiler, func.operands[0]))
            func = (struct pipe_combine_func){func.op, func.shift, {func.operands[1], func.operands[0]}};
        if (is_primary(compiler, func.operands[1]) && !func.operands[1].invert && compiler->key->white)
            func.op = PIPE_COMBINE_REPLACE;
    }
    int in[3] = {0};
    for (int k = 0; k < pipe_operand_count(func.op); k++)
        in[k] = operand_register(compiler, func.operands[k], for_rgb);
    if (func.op == PIPE_COMBINE_REPLACE && !func.shift)
        return in[0];

    int out = last && in[0] != compiler->primary ? in[0] : new_register(compiler);
    if (func.op != PIPE_COMBINE_REPLACE) {
        add(compiler->list, operations[func.op], out, in[0], in[1])->in[2] = in[2];
        in[0] = out;
    }
    if (func.shift)
        add(compiler->list, stage_scale, out, in[0], 0)->shift = func.shift;
    return out;
}

static bool is_opaque_texture(const struct compiler *compiler, struct pipe_operand operand)
{
    return !operand.invert && compiler->key->opaque_textures >> operand.source & 1;
}

static bool same_operand(struct pipe_operand a, struct pipe_operand b)
{
    return a.source == b.source && a.invert == b.invert;
}

/* Whether the colour function, run on the alpha channel too, gives what the alpha function does. */
static bool rgb_gives_alpha(const struct compiler *compiler, const struct combiner_key *combiner)
{
    const struct pipe_combine_func *rgb = &combiner->rgb, *alpha = &combiner->alpha;
    if (rgb->op == PIPE_COMBINE_DOT3_RGBA)
        return true;
    if (rgb->shift != alpha->shift)
        return false;
    if (rgb->op == PIPE_COMBINE_MODULATE && alpha->op == PIPE_COMBINE_REPLACE)
        return (is_opaque_texture(compiler, rgb->operands[0]) &&
                same_operand(rgb->operands[1], alpha->operands[0])) ||
               (is_opaque_texture(compiler, rgb->operands[1]) &&
                same_operand(rgb->operands[0], alpha->operands[0]));
    bool same = rgb->op == alpha->op;
    for (int k = 0; same && k < pipe_operand_count(rgb->op); k++)
        same = same_operand(rgb->operands[k], alpha->operands[k]);
    return same;
}

static bool is_opaque(const struct compiler *compiler, struct pipe_operand operand)
{
    if (operand.source < PIPE_SOURCE_PRIMARY || operand.invert)
        return is_opaque_texture(compiler, operand);
    if (operand.source == PIPE_SOURCE_CONSTANT)
        return compiler->key->opaque_constants >> compiler->combiner & 1;
    if (!is_primary(compiler, operand))
        return compiler->list->opaque;
    return compiler->key->opaque;
}

static bool gives_opaque(const struct compiler *compiler, const struct combiner_key *combiner)
{
    const struct pipe_combine_func *func = &combiner->alpha;
    if (combiner->rgb.op == PIPE_COMBINE_DOT3_RGBA || func->op > PIPE_COMBINE_ADD)
        return false;
    return is_opaque(compiler, func->operands[0]) &&
           (func->op != PIPE_COMBINE_MODULATE || is_opaque(compiler, func->operands[1]));
}

static void add_combiner(struct compiler *compiler, int number)
{
    const struct combiner_key *combiner = &compiler->key->combiners[number];
    compiler->combiner = number;
    for (int unit = 0; unit < PIPE_MAX_TEXCOORDS; unit++)
        compiler->textures[unit] = NONE;
    bool alone = rgb_gives_alpha(compiler, combiner);
    int result = add_func(compiler, combiner->rgb, true, alone);
    if (!alone) {
        int alpha = add_func(compiler, combiner->alpha, false, false);
        result = add(compiler->list, stage_merge,
                     result == compiler->primary ? new_register(compiler) : result, result, alpha)
                     ->out;
    }
    compiler->list->opaque = gives_opaque(compiler, combiner);
    compiler->previous = result;
    compiler->busy = 1U << result | (compiler->primary == NONE ? 0 : 1U << compiler->primary);
}

static int add_fixed_function(struct compiler *compiler)
{
    for (int number = 0; number < compiler->key->combiner_count; number++)
        add_combiner(compiler, number);
    compiler->list->opaque = is_opaque(compiler, (struct pipe_operand){.source = PIPE_SOURCE_PREVIOUS});
    int color = source_register(compiler, PIPE_SOURCE_PREVIOUS);
    if (compiler->key->color_sum)
        add(compiler->list, stage_add_rgb, color, color, add_color(compiler, VARYING_SECONDARY));
    return color;
}

static int add_program(struct compiler *compiler)
{
    const struct fragment_key *key = compiler->key;
    int primary = key->program_colors & 1 ? primary_color(compiler) : 0;
    int secondary = key->program_colors & 2 ? add_color(compiler, VARYING_SECONDARY) : 0;

    compiler->list->drops_fragments |= key->discards;
    /* The colours are read first, so register 0 is free to take the result. */
    return add(compiler->list, stage_program, 0, primary, secondary)->out;
}

static void add_dropping(struct stage_list *list, stage_function *run, int color)
{
    list->drops_fragments = true;
    add(list, run, color, color, 0);
}

/* Where a colour is found only to multiply another, one stage does both. */
static void join_modulation(struct stage_list *list)
{
    for (struct stage *color = list->stages, *end = color + list->count; color + 1 < end; color++) {
        const struct stage product = color[1];
        bool joins = (color->run == stage_flat_color || color->run == stage_smooth_color) &&
                     product.run == stage_modulate && product.in[1] == color->out &&
                     product.in[0] == product.out && product.out != color->out && list->color != color->out;
        for (const struct stage *later = color + 2; joins && later < end; later++)
            joins = !memchr(later->in, color->out, sizeof later->in);
        if (!joins)
            continue;
        color->modulates = true;
        color->out = product.out;
        memmove(color + 1, color + 2, (end - color - 2) * sizeof *color);
        list->count--;
        return;
    }
}

/* The stages that belong to rasterization, and so come before any shading. */
static void add_rasterization(struct stage_list *list, const struct fragment_key *key)
{
    if (key->stipple)
        add_dropping(list, key->shape == SHAPE_TRIANGLE ? stage_polygon_stipple : stage_line_stipple, 0);
    else if (key_draws_pixels(key, PIPE_PIXELS_MASK))
        add_dropping(list, stage_pixels, 0);
    else if (key_draws_pixels(key, PIPE_PIXELS_DEPTH) || key_draws_pixels(key, PIPE_PIXELS_STENCIL))
        add(list, stage_pixels, 0, 0, 0);
}

static bool alpha_matters(const struct fragment_key *key)
{
    FOR_EACH_BIT (target, key->color_targets)
        if (key_keeps_alpha(key, (int)target))
            return true;
    return key->blend || key->alpha_func != PIPE_ALWAYS;
}

/* A bit for each register that holds a colour after shading. The first is also what the alpha tests see. */
static unsigned find_results(const struct stage_list *list, const struct fragment_key *key)
{
    unsigned results = 1;
    FOR_EACH_BIT (target, key->color_targets)
        results |= 1U << key->outputs[target];
    return results << list->color;
}

static void add_smooth_edges(struct stage_list *list, const struct fragment_key *key)
{
    /* Float colours use no colour register, so one is free to take the coverage. */
    if (key->float_colors) {
        add(list, stage_black, 0, 0, 0);
        add(list, stage_smooth_edges, 0, 0, 0);
    }
    FOR_EACH_BIT (color, find_results(list, key))
        add(list, key->float_colors ? stage_scale_alpha : stage_smooth_edges, (int)color,
            key->float_colors ? 0 : (int)color, 0);
    /* A smooth line's outline is where its coverage ends, so none of its fragments is dropped. */
    list->drops_fragments |= key->shape != SHAPE_LINE;
    list->opaque = false;
}

/* Writing to a target that is not of floats clamps anyway, so only what comes before that needs a stage. */
static bool needs_clamp(const struct fragment_key *key)
{
    bool needed = key->fog || key->smooth || key->alpha_func != PIPE_ALWAYS;
    FOR_EACH_BIT (target, key->color_targets)
        needed |= pipe_format_is_float(key->formats[target]);
    return needed && key->float_colors && !key->unclamped;
}

/* What follows shading, in the specification's order. */
static void add_operations(struct stage_list *list, const struct fragment_key *key)
{
    const bool floats = key->float_colors;
    FOR_EACH_BIT (color, needs_clamp(key) ? find_results(list, key) : 0)
        add(list, stage_clamp_floats, (int)color, (int)color, 0);
    if (key->fog)
        add(list, floats ? stage_float_fog : stage_fog, list->color, list->color, 0);
    if (key->smooth && (key->shape != SHAPE_LINE || alpha_matters(key)))
        add_smooth_edges(list, key);
    if (key->alpha_to_coverage && floats)
        add(list, stage_pack_floats, list->color, list->color, 0);
    if (key->alpha_to_coverage)
        add_dropping(list, stage_alpha_to_coverage, list->color);
    FOR_EACH_BIT (color, key->alpha_to_one ? find_results(list, key) : 0)
        add(list, floats ? stage_float_alpha_to_one : stage_alpha_to_one, (int)color, (int)color, 0);
    if (key->sample_coverage)
        add_dropping(list, stage_sample_coverage, list->color);
    if (key->alpha_func != PIPE_ALWAYS && !(list->opaque && key->opaque_passes))
        add_dropping(list, floats ? stage_float_alpha_test : stage_alpha_test, list->color);
}

void stages_compile_shading(struct stage_list *list, const struct fragment_key *key)
{
    struct compiler compiler = {.list = list, .key = key, .primary = NONE, .previous = NONE};
    list->count = list->color = list->colors_read = 0;
    list->opaque = list->drops_fragments = false;
    add_rasterization(list, key);
    if (key->shades)
        list->color = key->program ? add_program(&compiler) : add_fixed_function(&compiler);
    add_operations(list, key);
    join_modulation(list);
}

void stages_compile_output(struct stage_list *list, const struct fragment_key *key, bool late_tests)
{
    if (late_tests)
        add(list, stage_late_tests, 0, 0, 0);
    else if (!key->color_targets)
        list->count = 0;
    list->replaces_colors = key->color_targets;
    FOR_EACH_BIT (target, key->color_targets) {
        stage_function *run =
            key->float_colors ? stage_float_output : stage_choose_output(key, (int)target, list->opaque);
        add(list, run, 0, list->color + key->outputs[target], 0)->target = target;
        list->replaces_colors &= key->float_colors
                                     ? !key->blend && !key->logic && key->color_mask == PIPE_MASK_RGBA
                                     : stage_replaces_color(run);
    }
}
