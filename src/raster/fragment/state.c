#include "raster/fragment/state.h"

#include "raster/fragment/compaction.h"
#include "raster/sampler/sampler.h"

#include <math.h>

static float line_width(const struct pipe_rasterizer *rasterizer, bool exact)
{
    float width = CLAMP(rasterizer->line_width, 0, PIPE_MAX_POINT_SIZE);
    return exact ? width : MAX(floorf(width + 0.5F), 1);
}

struct pipe_rect shape_bounds(const struct pipe_pixel_state *pixel, enum shape shape)
{
    if (shape != SHAPE_TRIANGLE)
        return pixel->scissor;
    /* Triangles are not clipped at the viewport's sides, so it is a scissor too. */
    const struct pipe_viewport *viewport = pixel->viewport;
    int x = CLAMP(viewport->x, -2 * PIPE_MAX_IMAGE_SIZE, PIPE_MAX_IMAGE_SIZE),
        y = CLAMP(viewport->y, -2 * PIPE_MAX_IMAGE_SIZE, PIPE_MAX_IMAGE_SIZE);
    struct pipe_rect bounds =
        rect_intersect(pixel->scissor, (struct pipe_rect){x, y, x + viewport->width, y + viewport->height});
    return rect_is_empty(bounds) ? (struct pipe_rect){0} : bounds;
}

int shape_reach(const struct pipe_rasterizer *rasterizer, enum shape shape)
{
    if (shape == SHAPE_TRIANGLE)
        return rasterizer->polygon_smooth * SUBPIXELS;
    float size =
        shape == SHAPE_LINE ? rasterizer->line_width : MAX(rasterizer->point_size, rasterizer->point_min);
    /* Rounding the size and fitting to the grid, or a margin to fade in, add up to a pixel. */
    return (int)(CLAMP(size, 1, PIPE_MAX_POINT_SIZE) * SUBPIXELS / 2) + SUBPIXELS + 2;
}

static struct depth_range find_depth_range(const struct fragment_inputs *inputs)
{
    const struct pipe_viewport *viewport = inputs->pixel->viewport;
    const bool is_float = framebuffer_has_float_depth(inputs->framebuffer);
    const float scale = depth_scale(is_float), near = viewport->depth_near * scale,
                far = viewport->depth_far * scale;
    return inputs->pixel->rasterizer->depth_clamp
               ? (struct depth_range){MIN(near, far), MAX(near, far), is_float}
               : (struct depth_range){0, scale, is_float};
}

static struct texture_hint find_hint(const struct pipe_texture *texture)
{
    enum { MOST_BYTES = 4 << 10 };
    const struct image *image = image_of(texture->desc.images[0][0]);
    const char *pairs = (const char *)atomic_load_explicit(&image->pairs, memory_order_relaxed);
    size_t bytes = image_pair_bytes(image);
    return (struct texture_hint){(const char *)texture, (const char *)image, pairs,
                                 pairs && bytes <= MOST_BYTES ? bytes : 0};
}

void fragment_state_prefetch(const struct fragment_state *state)
{
    const struct texture_hint hint = state->hint;
    if (!hint.texture)
        return;
    UNROLLED
    for (int at = 0; at <= 128; at += 64) {
        __builtin_prefetch(hint.texture + at);
        __builtin_prefetch(hint.image + at);
    }
    for (uint32_t at = 0; at < hint.bytes; at += 64)
        __builtin_prefetch(hint.texels + at, 0, 2);
}

static bool may_be_unscaled(const struct pipe_texture_desc *texture)
{
    const struct pipe_sampler *sampler = &texture->sampler;
    return (texture->target == PIPE_TEXTURE_2D || texture->target == PIPE_TEXTURE_RECT) && !texture->border &&
           sampler_gives_words(texture) &&
           (!sampler_needs_lod(texture) || (sampler->lod_bias == 0 && sampler->min_lod <= 0));
}

static void allow_unscaled(struct fragment_state *state, unsigned unit, const uint8_t offsets[2],
                           const struct exec_sample *sample)
{
    const struct pipe_texture_desc *texture = &state->pixel->textures[unit]->desc;
    if (!may_be_unscaled(texture))
        return;
    state->unscaled_units |= 1U << unit;
    state->unscaled[unit] = (struct unscaled_rule){
        .sizes = {texture->images[0][0]->desc.width, texture->images[0][0]->desc.height},
        .in_texels = texture->target == PIPE_TEXTURE_RECT,
        .filters = texture->sampler.mag_filter == PIPE_FILTER_LINEAR ||
                   texture->sampler.min_filter == PIPE_FILTER_LINEAR,
        .offsets = {offsets[0], offsets[1]},
        .sample = sample};
}

/* Only for colour code, which never looks at a pixel outside the primitive. */
static void find_unscaled_samples(struct fragment_state *state, const struct exec_code *code)
{
    for (int i = 0; code->colors.count && i < code->sample_count; i++) {
        const struct exec_operand *args = code->samples[i].args;
        const int unit = code->samples[i].sampler;
        uint8_t offsets[2] = {0};
        for (int axis = 0; axis < 2; axis++)
            if (args[axis].index >= 4 * VARYING_TEXCOORD0 && !args[SAMPLE_SCALES + axis].storage)
                offsets[axis] = state->layout.offsets[args[axis].index / 4][args[axis].index % 4];
        if (offsets[0] && offsets[1] && !args[SAMPLE_PROJECTOR].storage && unit < PIPE_MAX_TEXCOORDS &&
            state->pixel->textures[unit])
            allow_unscaled(state, unit, offsets, &code->samples[i]);
    }
}

static void find_unscaled_units(struct fragment_state *state)
{
    const struct fragment_key *key = &state->variant->key;
    state->unscaled_units = 0;
    if (key->shape != SHAPE_TRIANGLE || key->smooth || key->samples > 1)
        return;
    if (key->program && key->shades)
        find_unscaled_samples(state, state->pixel->program->code);
    FOR_EACH_BIT (unit, key->textures) {
        const uint8_t *offsets = state->layout.offsets[VARYING_TEXCOORD0 + unit];
        if (!offsets[3])
            allow_unscaled(state, unit, offsets, NULL);
    }
}

static void find_color_words(struct fragment_state *state)
{
    const struct fragment_key *key = &state->variant->key;
    const struct color_code code =
        key->program && !key->float_colors ? state->pixel->program->code->colors : (struct color_code){0};
    state->has_color_words = false;
    for (int i = 0; i < code.count; i++)
        FOR_EACH_BIT (c, code.nodes[i].kind == COLOR_VARYINGS ? code.nodes[i].channels : 0) {
            const int port = code.nodes[i].values[c],
                      word = state->layout.offsets[port / 4][port % 4] - state->layout.first_float;
            if (!state->has_color_words)
                memset(state->color_words, 0, sizeof state->color_words);
            state->has_color_words = true;
            if (word >= 0)
                state->color_words[word / 4] |= 1 << word % 4;
        }
}

struct fragment_state *fragment_state_create(struct arena *arena, const struct fragment_inputs *inputs)
{
    const struct pipe_pixel_state *pixel = inputs->pixel;
    struct fragment_key key;
    fragment_key_init(&key, inputs);
    const struct fragment_variant *variant = variant_find(arena, &key);
    struct fragment_state *state = variant ? arena_allocate(arena, sizeof *state) : NULL;
    if (!state)
        return NULL;
    state->variant = variant;
    state->pixel = pixel;
    state->bounds = shape_bounds(pixel, inputs->shape);
    state->depth_range = find_depth_range(inputs);
    state->hint = pixel->textures[0] ? find_hint(pixel->textures[0]) : (struct texture_hint){0};
    state->reach = shape_reach(pixel->rasterizer, inputs->shape);
    state->line_width = line_width(pixel->rasterizer, key.exact_shape);
    state->layout = *inputs->layout;
    state->compaction_limit = compaction_limit(state);
    find_color_words(state);
    find_unscaled_units(state);
    return state;
}
