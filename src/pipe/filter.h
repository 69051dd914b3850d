/* Passes over whole colour images, which need no bound state. Unlike the rest of pipe/, these measure from
 * the top left: a program sees texture coordinates from 0 to 1 over the destination, its position in pixels,
 * and white. Images are RGBA8, RGBX8 or RGBA16F. The coordinates of a unit that it samples as RECT run over
 * that unit's source instead. */
#pragma once

#include "compiler/split.h"
#include "pipe/context.h"

/* A colour table: a curve for each channel, then a lattice. Immutable and reference-counted. */
struct pipe_color_table {
    struct ref ref;
    uint64_t serial; /* never the same for two tables */
    int size; /* it is sampled as a 3D texture of this size, whose outer texels are the colours 0 and 1 */
    struct pipe_table_part {
        int size;                  /* along each axis; 0 if the table has no such part */
        float scale[3], offset[3]; /* from a channel's value to its place among the entries */
        float (*entries)[4];       /* in the lattice, red changes fastest */
    } curves, lattice;
};

struct pipe_filter_source {
    struct pipe_image *image;
    enum pipe_filter filter;
    enum pipe_wrap wrap;                  /* repeat, edge or mirror */
    const struct pipe_color_table *table; /* if not NULL, it is sampled in place of the image */
};

struct pipe_filter_step {
    /* It must not sample cube maps or shadow textures, nor tap tables or half floats. NULL copies source 0,
     * which must be as large as the destination. */
    const struct split_program *program;
    const float (*constants)[4];
    struct pipe_filter_source sources[SPLIT_UNITS]; /* set for each unit that is read */
    struct pipe_image *destination;                 /* single-sampled, and none of the sources */
    /* Only later steps of the call need the result, or a pipe_present without a copy or a pipe_read that
     * comes straight after it. The destination may then be left with any contents. */
    bool temporary;
    bool from_bottom; /* as in GLSL: the origin is the bottom left, and coordinates always run from 0 to 1 */
};

void pipe_filter_images(struct pipe_context *context, const struct pipe_filter_step *steps, int count);

/* The form of the program that the step runs, or NULL for a copy. */
static inline const struct split *pipe_filter_split(const struct pipe_filter_step *step)
{
    if (!step->program)
        return NULL;
    return step->destination->desc.format == PIPE_FORMAT_RGBX8 ? &step->program->without_alpha
                                                               : &step->program->with_alpha;
}

static inline uint32_t pipe_filter_units(const struct pipe_filter_step *step)
{
    return step->program ? pipe_filter_split(step)->units : 1;
}
