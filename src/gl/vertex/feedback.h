/* Selection and feedback. */
#pragma once

#include "gl/context.h"

struct gl_receiver {
    struct pipe_feedback pipe;
    struct gl_vertex_state *state;
};

/* What takes the primitives in the present render mode, which is not GL_RENDER. */
struct gl_receiver gl_feedback_receiver(struct gl_context *context);

/* Marks a hit at a window depth, if the render mode is GL_SELECT. */
void gl_select_hit(struct gl_context *context, float depth);
