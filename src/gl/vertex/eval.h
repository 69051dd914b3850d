/* Evaluators. Control points are kept as four floats, padded with 0, 0, 0, 1. */
#pragma once

#include "gl/context.h"

/* In the order of the GL_MAP1_* and GL_MAP2_* enums. */
enum gl_map_name {
    MAP_COLOR,
    MAP_INDEX,
    MAP_NORMAL,
    MAP_TEXCOORD_1,
    MAP_TEXCOORD_4 = 6,
    MAP_VERTEX_3,
    MAP_VERTEX_4
};

/* The arguments of glMap1 and glMap2, as u then v. */
struct gl_map_source {
    int dimensions;
    GLenum target;
    float domain[2][2];
    GLint strides[2], orders[2];
    const void *points;
    bool doubles;
};

/* Compiles too. */
void gl_map(struct gl_context *context, const struct gl_map_source *source);

int gl_map_components(enum gl_map_name name);
const gl_vec4 *gl_map_points(const struct gl_map *map, enum gl_map_name name);

void gl_evaluate(struct gl_context *context, int dimensions, float u, float v);
