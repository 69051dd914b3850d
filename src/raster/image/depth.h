/* Depths as words. Planes give depth in units, which are steps of a 24-bit buffer whatever the format. */
#pragma once

#include "pipe/resource.h"
#include "simd/simd.h"

enum { FLOAT_DEPTH_ONE = 0x3f800000 };

/* Units in a depth of 1. For floats it is a power of two, so that scaling loses nothing. */
ALWAYS_INLINE float depth_scale(bool is_float) { return is_float ? 0x1p24F : PIPE_MAX_DEPTH; }
/* The word for a depth of 1. */
ALWAYS_INLINE int32_t depth_max_word(bool is_float) { return is_float ? FLOAT_DEPTH_ONE : PIPE_MAX_DEPTH; }

/* The caller clamps. */
ALWAYS_INLINE vi depth_to_words(vf units, bool is_float)
{
    return is_float ? (vi)(units * 0x1p-24F) : vi_round(units);
}

ALWAYS_INLINE vf depth_from_words(vi words, bool is_float)
{
    return is_float ? (vf)words * 0x1p24F : vf_from_int(words);
}

/* The word that a texture comparison takes for this coordinate. OpenGL clamps it only for fixed point. For
 * floats, one word past each end of the range compares as everything out there does. */
ALWAYS_INLINE vi depth_reference(vf value, bool is_float)
{
    return is_float ? vi_clamp((vi)(value + 0.0F), -1, FLOAT_DEPTH_ONE + 1) /* the sum makes -0 into +0 */
                    : vi_round(vf_clamp(value, 0, 1) * PIPE_MAX_DEPTH);
}
