/* A compiled vertex or fragment program, as the layers that bind and run it see it. */
#pragma once

#include "compiler/binding.h"
#include "util/ref.h"

#include <stdbool.h>
#include <stdint.h>

enum program_stage { PROGRAM_VERTEX, PROGRAM_FRAGMENT, PROGRAM_STAGE_COUNT };

/* A slot is four 32-bit words, which may hold floats or integers. */

/* A vertex program's inputs. The first 16 are the conventional ones, numbered as in enum pipe_attrib. */
enum program_attrib {
    ATTRIB_GENERIC0 = 16,
    ATTRIB_INSTANCE_ID = 32, /* x, a float */
    ATTRIB_SLOTS,
};

/* What passes from the vertex stage to the fragment stage. */
enum program_varying {
    VARYING_POSITION, /* a fragment program reads the window's x, y and z, and 1 / w */
    VARYING_COLOR,
    VARYING_SECONDARY,
    VARYING_BACK_COLOR,
    VARYING_BACK_SECONDARY,
    VARYING_FOG,        /* x */
    VARYING_POINT_SIZE, /* x */
    VARYING_CLIP_VERTEX,
    VARYING_TEXCOORD0,
    VARYING_COUNT = 16,    /* of those that the fixed function has */
    VARYING_GENERIC0 = 16, /* 32 of them, which the linker packs */
    /* The rasterizer makes these two. */
    VARYING_POINT_COORD = 48, /* x and y */
    VARYING_FACING,           /* x: 1.0 for a front face, and -1.0 for a back face */
    VARYING_SLOTS,
};

enum program_interpolation {
    INTERPOLATE_SMOOTH, /* and for the four colours, as the rasterizer's state says */
    INTERPOLATE_CENTROID,
    INTERPOLATE_FLAT, /* the provoking vertex's bits */
};

/* A fragment program's outputs. */
enum program_result {
    RESULT_COLOR, /* for every colour target */
    RESULT_DEPTH, /* z only */
    RESULT_DATA0, /* one for each colour target, in place of RESULT_COLOR */
    RESULT_SLOTS = RESULT_DATA0 + 8,
};

enum {
    PROGRAM_MAX_SLOTS = VARYING_SLOTS,
    PROGRAM_MAX_TEXTURES = 16, /* in each stage */
};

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

    /* What the compiler finds in the optimised code. */
    uint8_t input_masks[PROGRAM_MAX_SLOTS];  /* the components read; bit 0 is x */
    uint8_t output_masks[PROGRAM_MAX_SLOTS]; /* the components written */
    uint64_t inputs, outputs;                /* the slots whose mask is not 0 */
    uint32_t textures;                       /* the samplers used */
    bool kills;                              /* it may discard fragments, or find fault with vertices */
    bool has_derivatives;                    /* other than those that samples take */
    uint64_t hash[2];                        /* equal for programs that compute the same */
    const struct exec_code *code;            /* private to the engines */

    /* What the front end declares. */
    enum program_stage stage;
    bool position_invariant;                  /* the position comes from the fixed transform */
    uint8_t interpolation[PROGRAM_MAX_SLOTS]; /* enum program_interpolation, of a fragment program's inputs */
    int constant_count; /* vectors of four words, which the user of the program supplies */
    const struct program_binding *bindings; /* one for each of them; NULL if the front end has its own way */
    uint32_t generic_inputs; /* the vertex inputs named as vertex.attrib[n] or vn, and not conventionally */
    uint8_t texture_targets[PROGRAM_MAX_TEXTURES]; /* enum program_target, for the samplers used */
    uint32_t shadow_textures;                      /* the samplers that compare */
    enum program_fog fog;
    struct program_usage usage;
};
