/* Compiles what decides a fragment's coverage: bounds, samples, and the depth and stencil tests. */
#include "raster/shader.h"

#include "raster/tile/stages.h"
#include "util/shortcuts.h"

#include <math.h>

static float line_width(const struct pipe_rasterizer *rasterizer, bool exact)
{
    float width = CLAMP(rasterizer->line_width, 0, PIPE_MAX_POINT_SIZE);
    return exact ? width : MAX(floorf(width + 0.5F), 1);
}

struct pipe_rect shader_bounds(const struct pipe_pixel_state *state, enum shape shape)
{
    if (shape != SHAPE_TRIANGLE)
        return state->scissor;
    /* Triangles are not clipped at the viewport's sides, so it is a scissor too. */
    const struct pipe_viewport *viewport = state->viewport;
    int x = CLAMP(viewport->x, -2 * PIPE_MAX_IMAGE_SIZE, PIPE_MAX_IMAGE_SIZE),
        y = CLAMP(viewport->y, -2 * PIPE_MAX_IMAGE_SIZE, PIPE_MAX_IMAGE_SIZE);
    struct pipe_rect bounds =
        rect_intersect(state->scissor, (struct pipe_rect){x, y, x + viewport->width, y + viewport->height});
    return rect_is_empty(bounds) ? (struct pipe_rect){0} : bounds;
}

int shader_reach(const struct pipe_rasterizer *rasterizer, enum shape shape)
{
    if (shape == SHAPE_TRIANGLE)
        return rasterizer->polygon_smooth * SUBPIXELS;
    float size =
        shape == SHAPE_LINE ? rasterizer->line_width : MAX(rasterizer->point_size, rasterizer->point_min);
    /* Rounding the size and fitting to the grid, or a margin to fade in, add up to a pixel. */
    return (int)(CLAMP(size, 1, PIPE_MAX_POINT_SIZE) * SUBPIXELS / 2) + SUBPIXELS + 2;
}

static void place_samples(struct shader *shader, bool mirrored)
{
    /* The standard patterns of Direct3D and Vulkan, in eighths of a pixel. */
    static const int two[][2] = {{2, 2}, {-2, -2}}, four[][2] = {{-1, -3}, {3, -1}, {-3, 1}, {1, 3}};
    const int(*pattern)[2] = shader->samples == 2 ? two : four;
    for (int sample = 0; sample < shader->samples; sample++) {
        int x = pattern[sample][0], y = mirrored ? -pattern[sample][1] : pattern[sample][1];
        shader->sample_places[sample] = (struct sample_place){
            (float)x / 8, (float)y / 8, (x * SUBPIXELS / 8 & 0xffff) + y * SUBPIXELS / 8 * 65536};
    }
}

static struct stencil_test compile_stencil(const struct pipe_stencil_face *face, bool depth)
{
    static const struct stencil_operation operations[] = {
        [PIPE_STENCIL_ZERO] = {0},
        [PIPE_STENCIL_REPLACE] = {.replace = 255, .high = 255},
        [PIPE_STENCIL_INCREMENT] = {.keep = 255, .add = 1, .high = 255},
        [PIPE_STENCIL_DECREMENT] = {.keep = 255, .add = -1, .high = 255},
        [PIPE_STENCIL_INVERT] = {.keep = 255, .flip = 255, .high = 255},
        [PIPE_STENCIL_INCREMENT_WRAP] = {.keep = 255, .add = 1, .high = 256},
        [PIPE_STENCIL_DECREMENT_WRAP] = {.keep = 255, .add = -1, .low = -1, .high = 255},
    };
    const enum pipe_stencil_op chosen[] = {
        [STENCIL_FAILED] = face->func == PIPE_ALWAYS ? PIPE_STENCIL_KEEP : face->fail,
        [STENCIL_DEPTH_FAILED] = depth ? face->depth_fail : PIPE_STENCIL_KEEP,
        [STENCIL_PASSED] = face->pass};
    struct stencil_test test = {.comparison = comparison_of(face->func),
                                .always = face->func == PIPE_ALWAYS,
                                .reference = face->reference,
                                .value_mask = face->value_mask};
    for (int outcome = 0; face->write_mask && outcome <= STENCIL_PASSED; outcome++) {
        if (chosen[outcome] == PIPE_STENCIL_KEEP)
            continue;
        test.write_mask = face->write_mask;
        test.operations[test.operation_count] = operations[chosen[outcome]];
        test.operations[test.operation_count].overwrites =
            !operations[chosen[outcome]].keep && face->write_mask == 255;
        test.operations[test.operation_count++].outcome = outcome;
    }
    return test;
}

static void compile_tests(struct shader *shader, const struct pipe_framebuffer *framebuffer,
                          bool drops_fragments)
{
    const struct pipe_depth_stencil *state = shader->state->depth_stencil;
    bool depth = state->depth_test && framebuffer->depth.image;
    struct tests tests = {
        .depth_write = depth && state->depth_write && state->depth_func != PIPE_EQUAL,
        .stencil = state->stencil_test && framebuffer->stencil.image,
        .counts = shader->state->query,
    };
    tests.depth = depth && (tests.depth_write || state->depth_func != PIPE_ALWAYS);
    shader->depth_comparison = comparison_of(state->depth_func);
    shader->short_depth_comparison = short_comparison_of(state->depth_func);
    for (int face = 0; tests.stencil && face < 2; face++)
        shader->stencil[face] = compile_stencil(&state->stencil[face], tests.depth);

    bool replaces = shader->replaces_depth || shader->shape == SHAPE_PIXELS + PIPE_PIXELS_STENCIL;
    bool writes_stencil =
        tests.stencil && (shader->stencil[PIPE_FRONT].write_mask || shader->stencil[PIPE_BACK].write_mask);
    if (!replaces && !(drops_fragments && (tests.depth_write || writes_stencil || tests.counts))) {
        shader->early = tests;
        return;
    }
    shader->late = tests;
    /* What fails now would fail later too: the writes still queued only make the test stricter. */
    shader->early.depth = tests.depth && !replaces && !writes_stencil && state->depth_func != PIPE_NOTEQUAL;
}

static void find_targets(struct shader *shader)
{
    unsigned colors = shader->writes_color ? ((1U << PIPE_MAX_COLOR_TARGETS) - 1) << TARGET_COLOR : 0;
    shader->targets_used = colors | (shader->early.depth || shader->late.depth) << TARGET_DEPTH |
                           (shader->early.stencil || shader->late.stencil) << TARGET_STENCIL;
    shader->targets_written =
        colors | (shader->early.depth_write || shader->late.depth_write) << TARGET_DEPTH |
        (shader->stencil[PIPE_FRONT].write_mask || shader->stencil[PIPE_BACK].write_mask) << TARGET_STENCIL;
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

static void compile_textures(struct shader *shader)
{
    const struct pipe_pixel_state *state = shader->state;
    FOR_EACH_BIT (unit, state->varyings >> VARYING_TEXCOORD0) {
        if (!state->textures[unit] || !tile_may_be_unscaled(shader, (int)unit))
            continue;
        const struct pipe_texture_desc *texture = &state->textures[unit]->desc;
        shader->unscaled_units |= 1U << unit;
        shader->unscaled[unit] = (struct unscaled_rule){
            .sizes = {texture->images[0][0]->desc.width, texture->images[0][0]->desc.height},
            .in_texels = texture->target == PIPE_TEXTURE_RECT,
            .filters = texture->sampler.mag_filter == PIPE_FILTER_LINEAR ||
                       texture->sampler.min_filter == PIPE_FILTER_LINEAR};
    }
    if (state->textures[0])
        shader->hint = find_hint(state->textures[0]);
}

struct shader *shader_compile(struct arena *arena, const struct pipe_pixel_state *state,
                              const struct pipe_framebuffer *framebuffer, const struct vertex_layout *layout,
                              enum shape shape)
{
    const struct pipe_rasterizer *rasterizer = state->rasterizer;
    ZEROED(struct shader, shader);
    shader.state = state;
    shader.layout = *layout;
    shader.shape = shape;
    shader.bounds = shader_bounds(state, shape);
    shader.smooth = shader_is_smooth(state, framebuffer, shape);
    shader.samples = framebuffer_samples(framebuffer);
    shader.replaces_depth = shape == SHAPE_PIXELS + PIPE_PIXELS_DEPTH ||
                            (state->program && state->program->output_masks[RESULT_DEPTH] & 4);
    shader.writes_color =
        (framebuffer->color[0].image || framebuffer->color[1].image) && state->blend->color_mask;
    for (int i = 0; i < PIPE_MAX_COLOR_TARGETS; i++)
        shader.keeps_alpha |=
            framebuffer->color[i].image && framebuffer->color[i].image->desc.format == PIPE_FORMAT_RGBA8;
    bool multisample = shader.samples > 1 && rasterizer->multisample;
    if (multisample && shape < SHAPE_PIXELS)
        place_samples(&shader, framebuffer->window);
    shader.exact_shape = shader.smooth || multisample || (shape == SHAPE_POINT && rasterizer->point_sprite);
    bool flat = rasterizer->flat || shape >= SHAPE_POINT;
    shader.smooth_colors[0] = !flat && layout->places[VARYING_COLOR][0] && !layout->one_color;
    shader.smooth_colors[1] = !flat && layout->places[VARYING_SECONDARY][0];
    shader.line_width = line_width(rasterizer, shader.exact_shape);
    shader.reach = shader_reach(rasterizer, shape);

    compile_textures(&shader);

    struct stage_list list;
    stages_compile_shading(&list, &shader);
    shader.colors_read = list.colors_read;
    compile_tests(&shader, framebuffer, list.drops_fragments);
    stages_compile_output(&list, &shader);
    find_targets(&shader);
    shader.only_paints = !tests_any(shader.late) && shortcut_is_on(SHORTCUT_OVERDRAW);
    shader.hides = shader.only_paints && shader.writes_color && !list.drops_fragments &&
                   stage_replaces_color(list.stages[list.count - 1].run);

    shader.adds_light = list.dark && list.colors_read & 1 && shader.writes_color &&
                        stage_only_brightens(&shader) && !shader.late.stencil && !shader.late.counts &&
                        shortcut_is_on(SHORTCUT_BLACK_LIGHT);

    struct shader *kept = arena_allocate(arena, sizeof *kept + list.count * sizeof *list.stages);
    if (!kept)
        return NULL;
    memcpy(kept, &shader, sizeof shader);
    kept->stage_count = list.count;
    memcpy(kept->stages, list.stages, list.count * sizeof *list.stages);
    return kept;
}
