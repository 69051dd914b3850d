/* Pixel state, compiled for one kind of shape and one vertex layout into a list of stages. Each stage is a
 * loop over a batch of blocks, so no combination of state needs code of its own. */
#pragma once

#include "raster/bin/bins.h"

enum shape {
    SHAPE_TRIANGLE,
    SHAPE_LINE,
    SHAPE_POINT,
    SHAPE_PIXELS, /* plus enum pipe_pixels_kind */
    SHAPE_COUNT = SHAPE_PIXELS + PIPE_PIXELS_STENCIL + 1,
};

/* The least difference in depth that is sure to be resolved: interpolation may be off by one either way. */
#define DEPTH_RESOLUTION 2.0F

/* Any comparison of values up to 2^24, as one test of whether their difference is in a range that may wrap.
 */
struct comparison {
    int32_t offset, limit;
};

static inline struct comparison comparison_of(enum pipe_compare func)
{
    static const struct {
        int32_t low;
        uint32_t span;
    } ranges[] = {
        [PIPE_NEVER] = {0, 0},         [PIPE_LESS] = {-(1 << 30), 1 << 30},
        [PIPE_EQUAL] = {0, 1},         [PIPE_LEQUAL] = {-(1 << 30), (1 << 30) + 1},
        [PIPE_GREATER] = {1, 1 << 30}, [PIPE_NOTEQUAL] = {1, UINT32_MAX},
        [PIPE_GEQUAL] = {0, 1 << 30},  [PIPE_ALWAYS] = {-(1 << 30), 1U << 31},
    };
    return (struct comparison){(int32_t)(0x80000000 - ranges[func].low),
                               (int32_t)(0x80000000 + ranges[func].span)};
}

ALWAYS_INLINE vi compare(struct comparison comparison, vi a, vi b)
{
    return comparison.limit > a - b + comparison.offset;
}

/* As struct comparison, for a difference that is saturated to 16 bits. It cannot stand for PIPE_NEVER. */
struct short_comparison {
    int32_t offset, last; /* in both halves */
};

static inline struct short_comparison short_comparison_of(enum pipe_compare func)
{
    /* By whether less, equal and greater pass. The range may wrap round. */
    int first = func & PIPE_LESS && func != PIPE_NOTEQUAL ? INT16_MIN
                : func & PIPE_EQUAL                       ? 0
                                                          : 1,
        last = func == PIPE_NOTEQUAL ? -1
               : func & PIPE_GREATER ? INT16_MAX
               : func & PIPE_EQUAL   ? 0
                                     : -1;
    return (struct short_comparison){(int32_t)((uint16_t)(INT16_MIN - first) * 0x10001U),
                                     (int32_t)((uint16_t)(INT16_MIN + last - first) * 0x10001U)};
}

ALWAYS_INLINE vs short_fails(struct short_comparison comparison, vs difference)
{
    return (vs)((vus)difference + (vus)vi_splat(comparison.offset)) > (vs)vi_splat(comparison.last);
}

enum stencil_outcome { STENCIL_FAILED, STENCIL_DEPTH_FAILED, STENCIL_PASSED, STENCIL_OUTCOMES };

struct stencil_test {
    struct comparison comparison;
    bool always;
    int32_t reference, value_mask, write_mask;
    int operation_count; /* of those that change something */
    /* The new value is ((old & keep) ^ (flip | reference & replace)) + add, clamped. */
    struct stencil_operation {
        enum stencil_outcome outcome;
        bool overwrites; /* no bit of the old value matters */
        int32_t keep, flip, replace, add, low, high;
    } operations[STENCIL_OUTCOMES];
};

/* One run of the depth and stencil tests. */
struct tests {
    bool depth, depth_write, stencil;
    bool counts; /* for the query */
};

static inline bool tests_any(struct tests tests) { return tests.depth || tests.stencil || tests.counts; }

struct tile_work;

struct stage;
typedef void stage_function(struct tile_work *work, const struct stage *stage);

struct stage {
    stage_function *run;
    uint8_t out, in[3]; /* colour registers */
    uint8_t number;     /* a varying, a texture unit or a shift */
    bool modulates;     /* a colour multiplies `out`, and does not replace it */
    int16_t color[4];
};

/* Where sampling will read. A scene's many small textures do not stay in the caches, and following the
 * pointers from one to the next would wait for memory at each. These are only ever prefetched. */
struct texture_hint {
    const char *texture, *image, *texels;
    uint32_t bytes; /* of the texels; 0 if there are too many to fetch them all */
};

struct shader {
    const struct pipe_pixel_state *state;
    struct texture_hint hint; /* for the first texture */
    struct vertex_layout layout;
    enum shape shape;
    struct pipe_rect bounds;
    int reach; /* as shader_reach gives it */
    float line_width;
    bool smooth;      /* edges fade by their coverage */
    bool exact_shape; /* lines and points are not fitted to the pixel grid */

    int samples;
    struct sample_place {
        float x, y;        /* pixels from the centre */
        int32_t as_halves; /* subpixels, with y in the high half */
    } sample_places[MAX_SAMPLES];

    struct tests early, late; /* before and after the stages that can drop a fragment */
    bool replaces_depth;
    struct comparison depth_comparison;
    struct short_comparison short_depth_comparison;
    struct stencil_test stencil[2];

    uint8_t colors_read;    /* a bit for the primary, and one for the secondary */
    bool smooth_colors[2];  /* the primary and the secondary are interpolated */
    uint8_t unscaled_units; /* the textures that some primitives may show at their own size */
    struct unscaled_rule {  /* what set-up needs of each of those */
        uint16_t sizes[2];
        bool in_texels, filters;
    } unscaled[PIPE_MAX_TEXCOORDS];
    bool writes_color, keeps_alpha;
    bool hides; /* what it paints replaces what was there, on every sample that passes the early tests */
    bool only_paints; /* its stages need not run for a block that is hidden later */
    bool adds_light;  /* a black primitive changes no colour, as where a light does not reach */
    uint8_t targets_used, targets_written; /* bits, by enum target */

    struct signature signature;    /* for tile reuse */
    struct command_counts *counts; /* these two are for raster/count/ */
    const struct shader *outline;
    int stage_count;
    struct stage stages[];
};

/* NULL when memory runs out. */
struct shader *shader_compile(struct arena *arena, const struct pipe_pixel_state *state,
                              const struct pipe_framebuffer *framebuffer, const struct vertex_layout *layout,
                              enum shape shape);

/* The pixels that the shape may touch. */
struct pipe_rect shader_bounds(const struct pipe_pixel_state *state, enum shape shape);

/* How far the shape may go past its vertices, in subpixels, if a point has the size that the state gives it.
 */
int shader_reach(const struct pipe_rasterizer *rasterizer, enum shape shape);

static inline int framebuffer_samples(const struct pipe_framebuffer *framebuffer)
{
    const struct pipe_image *images[] = {framebuffer->color[0].image, framebuffer->color[1].image,
                                         framebuffer->depth.image, framebuffer->stencil.image};
    for (size_t i = 0; i < ARRAY_COUNT(images); i++)
        if (images[i])
            return images[i]->desc.samples;
    return 1;
}

static inline bool shader_is_smooth(const struct pipe_pixel_state *state,
                                    const struct pipe_framebuffer *framebuffer, enum shape shape)
{
    const struct pipe_rasterizer *rasterizer = state->rasterizer;
    bool wanted = shape == SHAPE_TRIANGLE ? rasterizer->polygon_smooth
                  : shape == SHAPE_LINE
                      ? rasterizer->line_smooth
                      : shape == SHAPE_POINT && rasterizer->point_smooth && !rasterizer->point_sprite;
    return wanted && !(rasterizer->multisample && framebuffer_samples(framebuffer) > 1);
}
