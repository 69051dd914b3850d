/* One small picture that uses every kind of object and every route through the driver. */
#pragma once

#include "gl/harness.h"

struct tour {
    bool differs; /* from the picture that was learnt */
    GLenum error; /* GL_OUT_OF_MEMORY if there was one; else the first */
};

/* Draws it in a context of its own, and keeps the picture. */
void tour_learn(void);

/* Needs a context like the harness's, and leaves it fit for another tour whatever fails. It asserts nothing,
 * and does no floating-point arithmetic of its own. */
struct tour tour_draw(void);

static inline bool tour_is_right(void)
{
    struct tour tour = tour_draw();
    return !tour.differs && !tour.error;
}
