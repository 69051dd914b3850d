/* Where a program's constant vector comes from. The names follow ARB_vertex_program's, and so do the values.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum binding_kind {
    BINDING_LITERAL, /* value */
    BINDING_ENV,     /* index */
    BINDING_LOCAL,   /* index */

    BINDING_MATERIAL,          /* back, property: a colour, or (shininess, 0, 0, 1) */
    BINDING_LIGHT_COLOR,       /* index, property: ambient, diffuse or specular */
    BINDING_LIGHT_POSITION,    /* index */
    BINDING_LIGHT_ATTENUATION, /* index: (constant, linear, quadratic, spot exponent) */
    BINDING_LIGHT_SPOT,        /* index: (direction, cosine of the cutoff) */
    BINDING_LIGHT_HALF,        /* index: (normalize(normalize(position) + (0, 0, 1)), 1) */
    BINDING_LIGHT_SPOT_CUTOFF, /* index: x is the cutoff in degrees */
    BINDING_LIGHT_MODEL_AMBIENT,
    BINDING_SCENE_COLOR,   /* back: (model ambient * material ambient + emission, diffuse alpha) */
    BINDING_LIGHT_PRODUCT, /* index, back, property: (light's rgb * material's rgb, material's alpha) */

    BINDING_TEXGEN_EYE,    /* index; row is the coordinate: 0 for s to 3 for q */
    BINDING_TEXGEN_OBJECT, /* the same */
    BINDING_TEXENV_COLOR,  /* index */
    BINDING_FOG_COLOR,
    BINDING_FOG_PARAMS,        /* (density, start, end, 1 / (end - start)) */
    BINDING_CLIP_PLANE,        /* index */
    BINDING_POINT_SIZE,        /* (size, minimum, maximum, fade threshold) */
    BINDING_POINT_ATTENUATION, /* (constant, linear, quadratic, 1) */
    BINDING_NORMAL_SCALE,      /* x is the factor of GL_RESCALE_NORMAL */
    BINDING_DEPTH_RANGE,       /* (near, far, far - near, 1) */

    /* One row of a matrix, after `inverse` and `transpose`. */
    BINDING_MATRIX_MODELVIEW,
    BINDING_MATRIX_PROJECTION,
    BINDING_MATRIX_MVP,
    BINDING_MATRIX_TEXTURE, /* index */
    BINDING_MATRIX_PROGRAM, /* index */
};

/* In the order of enum pipe_material. */
enum binding_property {
    BINDING_AMBIENT,
    BINDING_DIFFUSE,
    BINDING_SPECULAR,
    BINDING_EMISSION,
    BINDING_SHININESS,
};

/* Members that the kind does not use are 0, and there is no padding. Indices are within the limits. */
struct program_binding {
    uint8_t kind;     /* enum binding_kind */
    uint8_t property; /* enum binding_property */
    uint8_t row;
    bool back, inverse, transpose;
    uint16_t index;
    float value[4];
};
