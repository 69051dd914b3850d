#pragma once

#include "gl/pixel/array.h"

/* Makes pixel rectangles replace the bits that the write masks let through, of one plane, with no test but
 * the scissor. Call gl_validate before, and pixel_end_direct_writes after. */
void pixel_begin_direct_writes(struct gl_context *context, enum pixel_kind plane);
void pixel_end_direct_writes(struct gl_context *context);
