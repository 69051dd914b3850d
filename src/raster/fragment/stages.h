/* The stages that a batch can go through, and the compiler that lists them. */
#pragma once

#include "exec/batch.h"
#include "raster/fragment/batch.h"

enum { MAX_STAGES = 192 }; /* eight combiners of at most 20 each, and the rest */

/* A program's colours come in registers 0 and 1. Its stage has these for its own use. */
enum { PROGRAM_TEXELS = 2, PROGRAM_SPARE, PROGRAM_FIRST_SOURCE };

struct stage_list {
    int count;
    int color;   /* the register that holds the fragments' colour after shading */
    bool opaque; /* that colour's alpha is known to be one */
    bool drops_fragments;
    bool replaces_colors; /* what the colour targets held before does not matter */
    uint8_t colors_read;  /* a bit for the primary colour, and one for the secondary */
    struct stage stages[MAX_STAGES];
};

/* compile.c: everything before the late tests; then those and the output. */
void stages_compile_shading(struct stage_list *list, const struct fragment_key *key);
void stages_compile_output(struct stage_list *list, const struct fragment_key *key, bool late_tests);

/* interpolate.c. The two colour stages take a `varying`. */
stage_function stage_flat_color, stage_smooth_color;
/* One component of any of a fragment program's inputs; of a colour, only when colours are floats. */
void batch_interpolate(struct fragment_batch *batch, int varying, int component, vf *out);
/* A component's planes, by slot, or NULL if it is not found from planes. Several are faster together. */
const struct varying_plane *batch_find_planes(const struct fragment_batch *batch, int varying, int component);
struct plane_input {
    const struct varying_plane *planes;
    vf *out;
};
void batch_interpolate_planes(struct fragment_batch *batch, const struct plane_input *inputs, int count);
/* The same for the lanes of the batch's compaction. It may write a vector past them. */
void batch_interpolate_compacted(const struct fragment_batch *batch, const struct plane_input *inputs,
                                 int count);
/* Fills `coords`, divided by the fourth component if that has an offset. */
void batch_find_coordinates(struct fragment_batch *batch, int varying, const uint8_t offsets[4]);
bool batch_has_sprite_coordinate(const struct fragment_batch *batch, int varying);

/* texture.c. It takes a `unit`. */
stage_function stage_texture;
/* For an affine sample of a texture that fits colours. The program's scalars must be loaded. */
void batch_sample_affine(struct fragment_batch *batch, const struct exec_sample *given, struct colors *out);

/* unscaled.c. These give a bit for, and load the texels of, the blocks that show the unit's texture at its
 * own size. */
uint32_t batch_find_unscaled(const struct fragment_batch *batch, int unit);
void batch_load_unscaled(const struct fragment_batch *batch, int unit, struct colors *out);

/* solid.c. Returns whether every sample of the unit's texture is known to be one colour. */
bool batch_find_solid(const struct fragment_batch *batch, int unit, struct colors *color);

/* combine.c. stage_constant takes a `combiner`, and stage_scale a `shift`. */
stage_function stage_constant, stage_black, stage_invert, stage_alpha, stage_alpha_to_one, stage_merge;
stage_function stage_modulate, stage_add, stage_add_rgb, stage_add_signed, stage_subtract, stage_mix;
stage_function stage_dot3, stage_scale;

/* coverage.c: the stages that can drop fragments. */
stage_function stage_polygon_stipple, stage_line_stipple, stage_smooth_edges;
stage_function stage_alpha_to_coverage, stage_sample_coverage, stage_alpha_test, stage_late_tests;

/* fog.c */
stage_function stage_fog, stage_float_fog;

/* pixels.c */
stage_function stage_pixels;
void batch_read_pixel_channel(const struct fragment_batch *batch, int channel, vf *out);

/* program.c. It leaves colour n in register n: among `floats` when colours are floats. */
stage_function stage_program;

/* The lanes that the program is running on. */
static inline int batch_program_lanes(const struct fragment_batch *batch)
{
    return batch->compaction.lanes ?: batch->count * BLOCK_PIXELS;
}
/* Those lanes of some colours. It may use `leftover`. */
static inline const struct colors *batch_program_colors(struct fragment_batch *batch,
                                                        const struct colors *colors)
{
    if (!batch->compaction.lanes)
        return colors;
    compaction_gather_colors(&batch->compaction, colors, batch->leftover);
    return batch->leftover;
}

/* program_samples.c. This fills `coords` for an affine sample. */
void batch_find_affine(struct fragment_batch *batch, const struct exec_sample *sample);
/* The callback of a struct exec_batch. It uses colour register PROGRAM_TEXELS. */
void batch_run_request(void *user, const struct exec_request *request);

/* color_varyings.c. Returns a bit for each block that it has filled. */
uint32_t batch_interpolate_color(const struct fragment_batch *batch, const struct color_node *node,
                                 struct colors *out);

/* program_colors.c. Returns a bit for each block that can take the program's colour code. */
uint32_t batch_prepare_color_code(struct fragment_batch *batch);
void batch_run_color_code(struct fragment_batch *batch, const struct stage *stage, struct colors *out);

/* floats.c. `out` is a float register, except that stage_pack_floats goes from `in[0]` to a colour register.
 * stage_scale_alpha multiplies by the alpha of colour register `in[0]`. */
stage_function stage_clamp_floats, stage_pack_floats, stage_scale_alpha, stage_float_alpha_to_one;
stage_function stage_float_alpha_test;
void batch_pack_floats(const struct fragment_batch *batch, int number, int vectors, struct colors *out);

/* float_output.c. It takes a `target`, and reads float register `in[0]`. */
stage_function stage_float_output;

/* output.c. The stage that this returns takes a `target`, which counts from the first colour target. */
stage_function *stage_choose_output(const struct fragment_key *key, int target, bool opaque);
bool stage_replaces_color(stage_function *output);
