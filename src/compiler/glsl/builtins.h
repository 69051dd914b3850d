/* GLSL's built-in functions and variables. They are tables, which are searched when a shader names something
 * that it has not declared, so there is no prelude to compile. */
#pragma once

#include "compiler/glsl/tree.h"

/* Signatures are separated by spaces. Each is a letter for the result, then one for each parameter:
 *
 *     f, b      float, bool             1 to 4    float to vec4
 *     g         float or vec            V, I, B   vec, ivec, bvec
 *     m         any matrix              c, r      a column and a row of it
 *     t         its transpose           s         the function's sampler
 *
 * The letters g, V, I and B have one size in a signature. A final `+` allows a bias in a fragment shader. */
struct glsl_builtin {
    char name[28];
    const char *signatures;
    uint8_t operation; /* enum glsl_operation */
    uint16_t needs;    /* enum glsl_feature */
    uint8_t sampling;  /* enum glsl_sampling */
    uint8_t sampler;   /* an index into glsl_sampler_types */
};

/* NULL if the language has no such function. */
const struct glsl_builtin *glsl_find_builtin(const struct glsl_language *language, const char *name);

enum { GLSL_MAX_BUILTIN_ARGUMENTS = 4 };

/* Finds the overload that takes these arguments, as they are or else, if `converts`, with ints made floats.
 * Gives the result's type and replaces the arguments' with the parameters', or returns NULL. */
const struct glsl_type *glsl_match_builtin(const struct glsl_language *language,
                                           const struct glsl_builtin *builtin, const struct glsl_type **types,
                                           int count, bool converts);

/* Where some built-in state is: from `component` on, in the vector of a binding. */
struct glsl_state_source {
    struct program_binding binding;
    int component;
};

struct glsl_builtin_variable {
    const char *name; /* without "gl_" */
    const struct glsl_type *type;
    uint8_t storage; /* enum glsl_storage; STORAGE_GLOBAL for a constant */
    uint16_t needs;  /* enum glsl_feature */
    int slot;        /* as program.h numbers them; an attribute's enum glsl_source; a constant's value */
    int length;      /* not 0 for an array of `type`; the limit, if shaders choose the size */
    struct program_binding binding;         /* of state; each of a structure's fields adds its own to this */
    const struct glsl_state_source *fields; /* for a structure */
};

const struct glsl_builtin_variable *glsl_find_builtin_variable(const struct glsl_language *language,
                                                               const char *name);
/* The structures that the built-in uniforms are made of. NULL if there is none of that name. */
const struct glsl_type *glsl_find_builtin_type(const struct glsl_language *language, const char *name);

/* For scalar number `offset` of a built-in uniform. */
struct glsl_state_source glsl_state_source(const struct glsl_builtin_variable *variable, int offset);
