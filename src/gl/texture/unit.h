#pragma once

#include "gl/texture/texture.h"

/* The active unit; or NULL, after raising the error, if it is one that only fragment programs have. */
struct texture_unit *texture_fixed_unit(struct gl_context *context);

/* Sets the combiners, from the environments and texture_state.sampled_bases. */
void texture_translate_environments(struct gl_context *context);
