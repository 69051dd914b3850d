/* The dialect that a shader is written in: its version, its stage and the extensions that it has enabled. */
#pragma once

#include "compiler/glsl/glsl.h"

/* A keyword, built-in function or built-in variable names the features that it needs. It exists where all of
 * them are on. */
enum glsl_feature {
    GLSL_VERTEX = 1 << 0,
    GLSL_FRAGMENT = 1 << 1,
    GLSL_DESKTOP = 1 << 2,
    GLSL_ES = 1 << 3,
    GLSL_120 = 1 << 4,
    GLSL_AFTER_110 = 1 << 5, /* 1.20, or ES */
    GLSL_RECTANGLES = 1 << 6,
    GLSL_INSTANCES = 1 << 7,
    GLSL_GRADIENTS = 1 << 8,
    GLSL_EXPLICIT_LOD = 1 << 9,
    GLSL_DERIVATIVES = 1 << 10,
    GLSL_FRAG_DEPTH_EXT = 1 << 11,
    GLSL_NEVER = 1 << 15,
};

struct glsl_language {
    int version;
    unsigned features;
    bool all_invariant; /* #pragma STDGL invariant(all) */
};

static inline bool glsl_has(const struct glsl_language *language, unsigned features)
{
    return (language->features & features) == features;
}
