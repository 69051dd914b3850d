/* Each of these gives one group of state to pipe/. validate.c calls those that are dirty. */
#pragma once

#include "gl/topic.h"

void translate_viewport(struct gl_context *context);
void translate_scissor(struct gl_context *context);
void translate_transform(struct gl_context *context);
void translate_clip(struct gl_context *context);
void translate_texgen(struct gl_context *context);
void translate_lighting(struct gl_context *context);
void translate_rasterizer(struct gl_context *context);
void translate_fragment(struct gl_context *context);
void translate_depth_stencil(struct gl_context *context);
void translate_blend(struct gl_context *context);

/* Also marks the groups that depend on a program that changed. Returns false after raising an error. */
bool translate_programs(struct gl_context *context);
void translate_textures(struct gl_context *context, bool environments);
void translate_constants(struct gl_context *context, enum program_stage stage);

void add_binding_needs(struct binding_needs *needs, const struct program_binding *binding);

/* The executable in use, if it has a shader for this stage; else NULL. */
static inline const struct gl_executable *stage_executable(const struct gl_context *context,
                                                           enum program_stage stage)
{
    const struct gl_executable *executable = context->shader.executable;
    return executable && executable->linked->stages[stage].program ? executable : NULL;
}

/* NULL for the fixed function. */
static inline const struct program *running_program(const struct gl_context *context,
                                                    enum program_stage stage)
{
    return context->program.stages[stage].running;
}

/* Whether a mode of glClampColor clamps under this framebuffer. */
static inline bool gl_clamps(GLenum mode, const struct framebuffer_view *view)
{
    return mode == GL_FIXED_ONLY ? !view->has_float_color : mode;
}

/* Copies values that colour clamping affects. */
static inline void copy_clamped(float *to, const float *from, int count, bool clamp)
{
    for (int i = 0; i < count; i++)
        to[i] = clamp ? saturate(from[i]) : from[i];
}

/* GL's comparisons are in the order of enum pipe_compare. */
static inline bool is_comparison(GLenum func) { return func >= GL_NEVER && func <= GL_ALWAYS; }
static inline enum pipe_compare translate_comparison(GLenum func) { return func - GL_NEVER; }

/* Bits by enum pipe_face; 0 for an invalid value. */
static inline unsigned face_bits(GLenum face)
{
    return face == GL_FRONT_AND_BACK ? 3 : (face == GL_FRONT) << PIPE_FRONT | (face == GL_BACK) << PIPE_BACK;
}

/* Bit 0 is red. */
static inline uint8_t color_mask_bits(const struct color_state *color)
{
    return color->mask[0] | color->mask[1] << 1 | color->mask[2] << 2 | color->mask[3] << 3;
}
