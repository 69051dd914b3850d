/* For tests that draw with the model on. They run with FIREFLY_REPORT, so that every frame is counted. */
#pragma once

#include "gl/harness.h"
#include "model/model.h"
#include "model/profile.h"

#include <GL/firefly.h>

#define assert_count(value, expected) assert_int_equal((long long)(value), (long long)(expected))
#define assert_near(value, expected, tolerance) assert_float_equal(value, expected, tolerance)

/* Only one thread draws, and it has waited for its work. */
static inline const struct profile *the_profile(void)
{
    const struct profile *profile = model_lock();
    model_unlock();
    return profile;
}

static inline struct period end_frame(void)
{
    double frames = the_profile()->total.work.frames;
    harness_swap();
    assert_count(the_profile()->total.work.frames, frames + 1);
    return the_profile()->last;
}

/* `side` by `side` quads, `size` wide in all. */
static inline void draw_quads(int side, float size)
{
    float step = size / side;
    glBegin(GL_QUADS);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            for (int corner = 0; corner < 4; corner++)
                glVertex2f(step * (x + (corner == 1 || corner == 2)), step * (y + (corner >= 2)));
    glEnd();
}
