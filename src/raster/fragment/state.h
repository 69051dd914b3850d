/* All that the tiles need to draw one shape with one pixel state and one vertex layout: the variant, and the
 * values that its key leaves out. */
#pragma once

#include "raster/fragment/variant.h"

#include <assert.h>

/* Where sampling will read. A scene's many small textures do not stay in the caches, and following the
 * pointers from one to the next would wait for memory at each. These are only ever prefetched. */
struct texture_hint {
    const char *texture, *image, *texels;
    uint32_t bytes; /* of the texels; 0 if there are too many to fetch them all */
};

/* What a fragment's depth is clamped to, in the units of image/depth.h. */
struct depth_range {
    float low, high;
    bool is_float; /* the target's format */
};

struct fragment_state {
    const struct fragment_variant *variant;
    const struct pipe_pixel_state *pixel;
    struct pipe_rect bounds; /* as shape_bounds gives them */
    struct depth_range depth_range;
    struct texture_hint hint; /* for the first texture */
    int reach;                /* as shape_reach gives it */
    float line_width;
    int compaction_limit;

    uint8_t unscaled_units; /* the textures that some primitives may show at their own size */
    struct vertex_layout layout;
    uint8_t color_words[MAX_VERTEX_WORDS / 4]; /* a bit for each float that colour code takes as a colour */
    bool has_color_words;
    struct unscaled_rule { /* what set-up needs of each of those textures */
        uint16_t sizes[2];
        bool in_texels, filters;
        uint8_t offsets[2];               /* of its coordinates */
        const struct exec_sample *sample; /* the one of a program's that has those */
    } unscaled[PIPE_MAX_TEXCOORDS];

    struct hash hash;                     /* for tile reuse */
    struct command_counts *counts;        /* these two are for the model */
    const struct fragment_state *outline; /* finds only the fragments that are rasterized */
};

/* Returns NULL when memory runs out. */
struct fragment_state *fragment_state_create(struct arena *arena, const struct fragment_inputs *inputs);

/* For a state whose blocks will be shaded some time later. */
void fragment_state_prefetch(const struct fragment_state *state);

/* The pixels that the shape may touch. */
struct pipe_rect shape_bounds(const struct pipe_pixel_state *pixel, enum shape shape);

/* How far the shape may go past its vertices, in subpixels, if a point has the size that the state gives. */
int shape_reach(const struct pipe_rasterizer *rasterizer, enum shape shape);
