/* An assembled vertex or fragment program, as the layers that bind and run it see it. */
#pragma once

#include "program/binding.h"
#include "util/ref.h"

#include <stdbool.h>
#include <stdint.h>

enum program_stage { PROGRAM_VERTEX, PROGRAM_FRAGMENT, PROGRAM_STAGE_COUNT };

/* What passes from the vertex stage to the fragment stage. A vertex program's inputs are numbered as the
 * first 16 of enum pipe_attrib. A fragment program reads POSITION as the window position. */
enum program_varying {
    VARYING_POSITION,
    VARYING_COLOR,
    VARYING_SECONDARY,
    VARYING_BACK_COLOR,
    VARYING_BACK_SECONDARY,
    VARYING_FOG,        /* x */
    VARYING_POINT_SIZE, /* x */
    VARYING_TEXCOORD0 = 8,
    VARYING_COUNT = 16,
};

/* A fragment program's outputs. */
enum program_result { RESULT_COLOR, RESULT_DEPTH /* z */ };

enum { PROGRAM_SLOTS = 16, PROGRAM_MAX_TEXTURES = 16 };

enum program_target {
    PROGRAM_TARGET_1D,
    PROGRAM_TARGET_2D,
    PROGRAM_TARGET_3D,
    PROGRAM_TARGET_CUBE,
    PROGRAM_TARGET_RECT,
};

/* The program does not apply its fog option: its user sets the fog stage that follows it. */
enum program_fog { PROGRAM_FOG_NONE, PROGRAM_FOG_LINEAR, PROGRAM_FOG_EXP, PROGRAM_FOG_EXP2 };

/* What the text uses, counted as its language defines and before any optimisation. */
struct program_usage {
    int instructions; /* the vertex unit's steps */
    int alu_instructions, texture_instructions, texture_indirections;
    int temporaries, parameters, attribs, address_registers;
    int patterns, mad_patterns; /* the vertex unit only */
};

/* Immutable and reference-counted. */
struct program {
    struct ref ref;
    enum program_stage stage;
    uint8_t input_masks[PROGRAM_SLOTS];  /* the components read; bit 0 is x */
    uint8_t output_masks[PROGRAM_SLOTS]; /* the components written */
    uint32_t inputs, outputs;            /* the slots whose mask is not 0 */
    uint32_t computed_inputs;            /* those that more than texture instructions read */
    uint32_t textures;                   /* the units sampled */
    int constant_count;                  /* vectors that the user of the program supplies */
    bool kills;
    bool position_invariant; /* the position comes from the fixed transform */
    uint64_t hash[2];        /* equal for programs that compute the same */

    const struct program_binding *bindings; /* one for each constant vector */
    uint32_t generic_inputs; /* the vertex inputs named as vertex.attrib[n] or vn, and not conventionally */
    uint8_t texture_targets[PROGRAM_MAX_TEXTURES]; /* enum program_target, for the units sampled */
    uint32_t shadow_textures;                      /* the units sampled through a SHADOW target */
    enum program_fog fog;
    struct program_usage usage;
    const struct program_code *code; /* private to program/ */
};
