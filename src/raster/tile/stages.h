/* The stages that a batch can go through, and the compiler that lists them. */
#pragma once

#include "raster/tile/tile.h"

enum { MAX_STAGES = 192 }; /* eight combiners of at most 20 each, and the rest */

struct stage_list {
    int count;
    int color;   /* the register that holds the fragments' colour at the end */
    bool opaque; /* that colour's alpha is known to be one */
    bool dark;   /* its red, green and blue are known to be zero where the primary colour's are */
    bool drops_fragments;
    uint8_t colors_read;
    struct stage stages[MAX_STAGES];
};

/* compile.c: everything before the late tests; then those and the output. */
void stages_compile_shading(struct stage_list *list, const struct shader *shader);
void stages_compile_output(struct stage_list *list, const struct shader *shader);

#define DECLARE_STAGE(name) stage_function name

/* interpolate.c. The colour stages take a varying. */

DECLARE_STAGE(stage_flat_color);
DECLARE_STAGE(stage_smooth_color);

DECLARE_STAGE(stage_fog);
/* One component of a varying that is not a colour. */
void stage_interpolate(struct tile_work *work, int varying, int component, vf *out);

/* Fills `coords`, divided by q if that has a place. */
void stage_find_coordinates(struct tile_work *work, int varying, const uint8_t places[4]);
bool stage_is_sprite_coordinate(const struct shader *shader, int varying);

/* texture.c. It takes a unit. */
DECLARE_STAGE(stage_texture);
/* For a program that samples a colour texture at a varying as it is. */
void stage_sample_varying(struct tile_work *work, int unit, int varying, struct colors *out);

/* combine.c */
DECLARE_STAGE(stage_constant);
DECLARE_STAGE(stage_invert);
DECLARE_STAGE(stage_alpha);
DECLARE_STAGE(stage_merge);
DECLARE_STAGE(stage_modulate);
DECLARE_STAGE(stage_add);
DECLARE_STAGE(stage_add_rgb);
DECLARE_STAGE(stage_add_signed);
DECLARE_STAGE(stage_subtract);
DECLARE_STAGE(stage_mix);
DECLARE_STAGE(stage_dot3);
DECLARE_STAGE(stage_scale);

/* coverage.c: the stages that can drop fragments */
DECLARE_STAGE(stage_polygon_stipple);
DECLARE_STAGE(stage_line_stipple);
DECLARE_STAGE(stage_smooth_edges);
DECLARE_STAGE(stage_alpha_to_coverage);
DECLARE_STAGE(stage_sample_coverage);
DECLARE_STAGE(stage_alpha_test);
DECLARE_STAGE(stage_late_tests);

/* pixels.c, program.c */
DECLARE_STAGE(stage_pixels);
DECLARE_STAGE(stage_program);

/* output.c */
stage_function *stage_choose_output(const struct shader *shader, bool opaque);

/* Whether a black fragment leaves a pixel as it is, if the pixel's alpha is one. */
bool stage_only_brightens(const struct shader *shader);
bool stage_replaces_color(stage_function *output);

/* The lanes of vector `h` of the block at x, y that are inside the rectangle. */
ALWAYS_INLINE vi lanes_inside(struct pipe_rect rect, int x, int y, int h)
{
    return (lane_x() > rect.x0 - x - 1) & (lane_x() < rect.x1 - x) & (lane_y(h) > rect.y0 - y - 1) &
           (lane_y(h) < rect.y1 - y);
}

/* A byte of ones for each channel in the mask. */
static inline uint32_t byte_mask(unsigned channels) { return (channels * 0x204081 & 0x1010101) * 255; }
