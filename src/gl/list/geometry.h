/* Compiling the commands that make geometry. */
#pragma once

#include "gl/vertex/arrays.h"

/* These two also execute, if the list's mode says so. */
void gl_compile_vertex(struct gl_context *context, unsigned size, gl_vec4 position);
void gl_compile_attrib(struct gl_context *context, unsigned attrib, unsigned size, gl_vec4 value);

void gl_compile_begin(struct gl_context *context, GLenum mode);
void gl_compile_end(struct gl_context *context);
void gl_compile_rect(struct gl_context *context, const gl_vec4 corners[4]);

/* Starts a command that draws whole primitives, even none. Returns false inside another, which is an error.
 */
bool gl_compile_draw(struct gl_context *context);
void gl_compile_elements(struct gl_context *context, GLenum mode, const struct gl_array_view *view,
                         const struct gl_elements *elements);
