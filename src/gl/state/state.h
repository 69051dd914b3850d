/* The fixed-function state that is neither vertex data nor images. Each attribute group is one struct,
 * which holds its enables too, so that glPushAttrib copies it whole. */
#pragma once

#include "compiler/assemble.h"
#include "gl/values.h"
#include "pipe/state.h"

enum {
    /* As in Mesa. A program that leaks a push each frame may draw properly only once the stack is full. */
    MATRIX_STACK_DEPTH = 32,
    ATTRIB_STACK_DEPTH = 64,
};

enum matrix_name {
    MATRIX_MODELVIEW,
    MATRIX_PROJECTION,
    MATRIX_TEXTURE0,
    MATRIX_PROGRAM0 = MATRIX_TEXTURE0 + PIPE_MAX_TEXCOORDS,
    MATRIX_COUNT = MATRIX_PROGRAM0 + PROGRAM_MAX_MATRICES,
};

struct matrix_stack {
    float top[16];
    int saved_count;
    float (*saved)[16]; /* allocated by the first push */
};

struct transform_state {
    GLenum matrix_mode;
    GLenum clip_origin, clip_depth_mode;
    bool normalize, rescale_normal, depth_clamp;
    bool clip_enabled[PIPE_MAX_CLIP_PLANES];
    float clip_planes[PIPE_MAX_CLIP_PLANES][4]; /* in eye space */
};

struct viewport_state {
    int rect[4]; /* x, y, width, height */
    double depth_range[2];
};

struct scissor_state {
    bool enabled;
    int rect[4];
};

/* Materials are among the current attributes. */
struct lighting_state {
    bool enabled, local_viewer, two_sided, color_material;
    bool light_enabled[PIPE_MAX_LIGHTS];
    GLenum shade_model, color_control, color_material_face, color_material_parameter;
    GLenum clamp; /* GL_CLAMP_VERTEX_COLOR */
    float ambient[4];
    struct pipe_light lights[PIPE_MAX_LIGHTS];
};

struct fog_state {
    bool enabled, color_sum;
    GLenum mode, source;
    float color[4], density, start, end, index;
};

struct point_state {
    bool smooth, sprite;
    GLenum sprite_origin;
    float size, size_min, size_max, fade_threshold, attenuation[3];
};

struct line_state {
    bool smooth, stipple;
    int stipple_pattern, stipple_repeat;
    float width;
};

struct polygon_state {
    bool cull, smooth, stipple;
    bool offset[3]; /* by enum pipe_fill */
    GLenum cull_face, front_face, modes[2];
    float offset_factor, offset_units;
};

struct multisample_state {
    bool enabled, alpha_to_coverage, alpha_to_one, coverage, coverage_invert;
    float coverage_value;
};

struct depth_state {
    bool test, write;
    GLenum func;
    double clear;
};

struct stencil_face {
    GLenum func, fail, depth_fail, pass;
    GLint reference;
    GLuint value_mask, write_mask;
};

/* GL_EXT_stencil_two_side has a back face of its own, apart from that of OpenGL 2.0. */
enum { STENCIL_TWO_SIDE_BACK = PIPE_BACK + 1 };

struct stencil_state {
    bool test, two_sided;
    GLenum active_face;
    GLint clear;
    struct stencil_face faces[STENCIL_TWO_SIDE_BACK + 1];
};

struct blend_function {
    GLenum source_rgb, destination_rgb, source_alpha, destination_alpha;
};

struct color_state {
    bool alpha_test, blend, dither, color_logic, index_logic;
    bool mask[4];
    GLenum alpha_func, logic_op;
    GLenum clamp_fragment, clamp_read;
    GLenum equations[2]; /* colour, alpha */
    struct blend_function function;
    GLuint index_mask;
    float alpha_reference, blend_color[4], clear[4]; /* as given; state/clamp.c says when they are clamped */
    float clear_index;
};

struct hint_state {
    GLenum perspective, point_smooth, line_smooth, polygon_smooth, fog, texture_compression, generate_mipmap,
        derivative;
};

struct gl_program;

/* The state that a program's constants follow. */
struct binding_needs {
    uint32_t dirty;     /* enum gl_dirty */
    uint32_t materials; /* as attributes; they change without marking anything */
};

struct program_stage_state {
    /* What pipe/ has: a GLSL program's shader, or else an assembly program. */
    const struct program *running; /* a counted reference; NULL for the fixed function */
    struct binding_needs needs;
    float (*constants)[4]; /* room to work them out in */
    int capacity;

    /* The state of assembly programs. */
    bool enabled;
    struct gl_program *bound, *unnamed; /* counted references; never NULL */
    float env[PROGRAM_MAX_ENV][4];
};

struct program_state {
    bool point_size, two_sided;
    struct program_stage_state stages[PROGRAM_STAGE_COUNT];
    int error_position;
    char error_string[320];
};

struct gl_context;

/* The materials that follow the colour: bits by enum pipe_attrib, or 0 while that is disabled. */
uint32_t gl_color_material_bits(const struct gl_context *context);
/* Copies the current colour into those materials. glColor leaves that to whoever reads them. */
void gl_update_color_material(struct gl_context *context);
/* The materials that glMaterial's arguments name; 0 if either is invalid. */
uint32_t gl_material_bits(GLenum face, GLenum parameter);
