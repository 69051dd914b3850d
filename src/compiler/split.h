/* A fragment program for a pass over a whole image, split by what its values depend on.
 *
 * Such a pass has no inputs but the pixel's place. What depends on one axis alone is computed once for each
 * column or row. A texture instruction whose first coordinate depends only on the column, and whose second
 * depends only on the row, becomes a tap: the caller fetches its texels, which is then mostly a plain load.
 *
 * Inputs and outputs are numbered as ports: 4 * slot + component. */
#pragma once

#include "compiler/assemble.h"

enum split_axis { SPLIT_COLUMNS, SPLIT_ROWS, SPLIT_AXES };

enum {
    SPLIT_MAX_TAPS = 32,
    SPLIT_MAX_VALUES = 32,
    /* A killed pixel takes the colour of this unit, a RECT texture, at the pixel's position. */
    SPLIT_KILLED_UNIT = PROGRAM_MAX_TEXTURES,
    SPLIT_UNITS,
};

struct split {
    /* These take the whole program's inputs and constants. Output n is a coordinate of tap n, and output
     * SPLIT_MAX_TAPS + n is value n. */
    const struct program *axes[SPLIT_AXES];
    int value_counts[SPLIT_AXES];

    /* Input n is the RGBA8 words of tap n, at any alignment, and input SPLIT_MAX_TAPS + n is column value n.
     * The row's values follow the constants. The outputs are not clamped. */
    const struct program *pixels;
    uint8_t outputs[4]; /* the port of each channel; equal channels share one */
    bool copies_tap;    /* the result is tap 0, so nothing need run */

    int tap_count;
    uint8_t tap_units[SPLIT_MAX_TAPS];
    uint32_t units, alpha_units; /* all that are read; those whose alpha is */
};

/* Immutable and reference-counted. */
struct split_program {
    struct ref ref;
    const struct program *whole;
    struct split with_alpha, without_alpha; /* by what the destination keeps */
};

/* Takes a reference to `whole`, which must have no derivatives. Samples of `untapped_units` never become
 * taps, and with SPLIT_KILLED_UNIT among them the destination holds floats. A generic varying follows the
 * column in its even components, and the row in its odd ones. Returns NULL after filling in `error`, which
 * has no place. */
struct split_program *split_program_create(const struct program *whole, uint32_t untapped_units,
                                           struct text_error *error);

static inline enum program_target split_target(const struct split_program *program, unsigned unit)
{
    return unit == SPLIT_KILLED_UNIT ? PROGRAM_TARGET_RECT : program->whole->texture_targets[unit];
}
