/* The part of the pixel state that decides which code runs. Values that change freely, such as colours,
 * textures and sizes, are left out: the stages read those from struct fragment_state. So a program needs few
 * keys, however many draws it makes. */
#pragma once

#include "raster/fragment/layout.h"

enum shape { SHAPE_TRIANGLE, SHAPE_LINE, SHAPE_POINT, SHAPE_PIXELS, SHAPE_COUNT };

struct stencil_key {
    uint8_t func, fail, depth_fail, pass;
    uint8_t reference, value_mask, write_mask;
};

struct blend_func_key {
    uint8_t equation, source, destination;
};

/* Every member is made of bytes, so it has no padding and can be hashed. What does not apply is zero. */
struct fragment_key {
    /* Rasterization. */
    uint8_t shape;
    uint8_t pixels_kind; /* enum pipe_pixels_kind, for SHAPE_PIXELS */
    uint8_t samples;     /* of the framebuffer */
    bool multisample;    /* coverage is found for each of several samples */
    bool mirrored;       /* the sample pattern is upside down */
    bool smooth;         /* edges fade by their coverage */
    bool exact_shape;    /* lines and points are not fitted to the pixel grid */
    bool stipple;

    /* The depth and stencil tests. */
    bool depth_test, depth_write, stencil_test;
    uint8_t depth_func;
    bool counts_samples; /* for an occlusion query */
    struct stencil_key stencil[2];

    /* Shading. */
    bool shades;           /* false if only depth and stencil matter */
    bool smooth_colors[2]; /* the primary and the secondary colour are interpolated */
    bool white, opaque;    /* the primary colour of every vertex */
    bool color_sum, fog, black_fog;
    bool program, discards, writes_depth;
    bool float_colors, unclamped;
    uint8_t program_colors; /* a bit for the primary colour, and one for the secondary, if it reads them from
 registers */

    /* The operations after shading. */
    uint8_t alpha_func;
    bool opaque_passes; /* the alpha test passes an alpha of one */
    bool alpha_to_coverage, alpha_to_one, sample_coverage;
    bool logic;
    uint8_t color_mask;
    struct blend_func_key rgb, alpha; /* one and zero, without blending */
    bool blend;
    uint8_t color_targets; /* a bit for each that is written */
    uint8_t srgb;          /* and for each of those that is encoded */
    uint8_t formats[PIPE_MAX_COLOR_TARGETS];
    uint8_t outputs[PIPE_MAX_COLOR_TARGETS]; /* which of a program's colours each target gets */

    /* The texture environments. These masks have a bit for each unit, or each combiner. */
    uint8_t textures, opaque_textures, opaque_constants;
    uint8_t combiner_count;
    struct combiner_key {
        struct pipe_combine_func rgb, alpha;
    } combiners[PIPE_MAX_TEXCOORDS];
};

_Static_assert(_Alignof(struct fragment_key) == 1, "a key has no padding");

/* What is drawn, and where. */
struct fragment_inputs {
    const struct pipe_pixel_state *pixel;
    const struct pipe_framebuffer *framebuffer;
    const struct vertex_layout *layout;
    enum shape shape;
    enum pipe_pixels_kind pixels_kind;
};

/* Sets the first fragment_key_size bytes. */
void fragment_key_init(struct fragment_key *key, const struct fragment_inputs *inputs);

static inline size_t fragment_key_size(const struct fragment_key *key)
{
    return offsetof(struct fragment_key, combiners) + key->combiner_count * sizeof *key->combiners;
}

static inline bool key_draws_pixels(const struct fragment_key *key, enum pipe_pixels_kind kind)
{
    return key->shape == SHAPE_PIXELS && key->pixels_kind == kind;
}

/* Whether the target stores the alpha that is written to it. */
static inline bool key_keeps_alpha(const struct fragment_key *key, int target)
{
    return pipe_format_has_alpha(key->formats[target]);
}

/* The channels of the target that may change. Alpha is left in, since it is cheaper to set it again. */
static inline unsigned key_color_mask(const struct fragment_key *key, int target)
{
    return key->color_mask & (pipe_format_info(key->formats[target])->channels | PIPE_MASK_A);
}

bool shape_is_smooth(const struct pipe_rasterizer *rasterizer, const struct pipe_framebuffer *framebuffer,
                     enum shape shape);
