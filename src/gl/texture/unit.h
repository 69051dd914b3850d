#pragma once

#include "gl/texture/texture.h"
#include "gl/values.h"

/* The active unit; or NULL, after raising the error, if it is one that only fragment programs have. */
struct texture_unit *texture_fixed_unit(struct gl_context *context);

/* Sets the combiners, from the environments and texture_state.sampled_bases. */
void texture_translate_environments(struct gl_context *context);

extern const GLenum texture_swizzles[6];

/* For border and environment colours, which ARB_color_buffer_float clamps only when they are used or asked
 * for. */
void texture_take_color(const struct gl_context *context, const struct gl_params *value, float color[4]);
void texture_return_color(const struct gl_context *context, struct gl_result result, const float color[4]);
