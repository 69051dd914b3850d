/* Compiles what decides a fragment's coverage: the sample positions, and the depth and stencil tests. */
#include "raster/fragment/variant.h"

#include "raster/fragment/black_light.h"
#include "raster/fragment/stages.h"

#include <stdlib.h>

static void find_sample_positions(struct fragment_variant *variant)
{
    /* The standard patterns of Direct3D and Vulkan, in eighths of a pixel. */
    static const int two[][2] = {{2, 2}, {-2, -2}}, four[][2] = {{-1, -3}, {3, -1}, {-3, 1}, {1, 3}};
    const struct fragment_key *key = &variant->key;
    const int(*pattern)[2] = key->samples == 2 ? two : four;
    for (int sample = 0; sample < key->samples; sample++) {
        int x = pattern[sample][0], y = key->mirrored ? -pattern[sample][1] : pattern[sample][1];
        variant->sample_positions[sample] = (struct sample_position){
            (float)x / 8, (float)y / 8, (x * SUBPIXELS / 8 & 0xffff) + y * SUBPIXELS / 8 * 65536};
    }
}

static struct stencil_test compile_stencil(const struct stencil_key *face, bool depth)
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

static bool writes_stencil(const struct fragment_variant *variant)
{
    return variant->stencil[PIPE_FRONT].write_mask || variant->stencil[PIPE_BACK].write_mask;
}

/* The tests run early, in the scan, unless a stage can change their inputs or drop what they have written. */
static void compile_tests(struct fragment_variant *variant, bool drops_fragments)
{
    const struct fragment_key *key = &variant->key;
    struct tests tests = {
        .depth_write = key->depth_write && key->depth_func != PIPE_EQUAL,
        .stencil = key->stencil_test,
        .counts = key->counts_samples,
    };
    tests.depth = tests.depth_write || key->depth_func != PIPE_ALWAYS;
    variant->depth_comparison = comparison_of(key->depth_func);
    variant->short_depth_comparison = short_comparison_of(key->depth_func);
    for (int face = 0; tests.stencil && face < 2; face++)
        variant->stencil[face] = compile_stencil(&key->stencil[face], tests.depth);

    variant->replaces_depth = key->writes_depth || key_draws_pixels(key, PIPE_PIXELS_DEPTH);
    bool replaces = variant->replaces_depth || key_draws_pixels(key, PIPE_PIXELS_STENCIL);
    if (!replaces && !(drops_fragments && (tests.depth_write || writes_stencil(variant) || tests.counts))) {
        variant->early = tests;
        return;
    }
    variant->late = tests;
    /* What fails now would fail later too: the writes still queued only make the test stricter. */
    variant->early.depth =
        tests.depth && !replaces && !writes_stencil(variant) && key->depth_func != PIPE_NOTEQUAL;
}

static void find_targets(struct fragment_variant *variant)
{
    const struct tests early = variant->early, late = variant->late;
    const unsigned colors = variant->key.color_targets << TARGET_COLOR;
    variant->targets_used = colors | (early.depth || late.depth) << TARGET_DEPTH |
                            (early.stencil || late.stencil) << TARGET_STENCIL;
    variant->targets_written = colors | (early.depth_write || late.depth_write) << TARGET_DEPTH |
                               writes_stencil(variant) << TARGET_STENCIL;
}

struct fragment_variant *variant_compile(struct arena *arena, const struct fragment_key *key)
{
    struct fragment_variant variant = {.key_hash = hash_of(key, fragment_key_size(key))};
    memcpy(&variant.key, key, fragment_key_size(key));
    if (key->multisample && key->shape != SHAPE_PIXELS)
        find_sample_positions(&variant);

    struct stage_list list;
    stages_compile_shading(&list, key);
    compile_tests(&variant, list.drops_fragments);
    stages_compile_output(&list, key, tests_any(variant.late));
    find_targets(&variant);
    variant.stage_count = list.count;
    variant.colors_read = list.colors_read;
    variant.only_paints = !tests_any(variant.late);
    variant.occludes = variant.only_paints && !list.drops_fragments && list.replaces_colors;
    variant.adds_light = black_light_applies(&variant);

    struct fragment_variant *kept =
        arena ? arena_allocate(arena, variant_size(list.count)) : malloc(variant_size(list.count));
    if (!kept)
        return NULL;
    *kept = variant;
    memcpy(kept->stages, list.stages, list.count * sizeof *list.stages);
    return kept;
}
