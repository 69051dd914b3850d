/* From cycles to time, power and energy. docs/model.md gives the equations. */
#pragma once

#include "model/constants.h"
#include "model/work.h"

enum gating { GATING_NEVER, GATING_AT_HALTS, GATING_ALWAYS, GATING_COUNT };

/* Nothing but doubles that add from frame to frame. */
struct estimate {
    double cycles, seconds;
    struct shader_cycles gated;
    double vertex_joules, pixel_joules, joules;
};

struct estimate power_estimate(const struct work *work, enum gating gating,
                               const struct model_constants *constants);
void estimate_add(struct estimate *sum, const struct estimate *more);

/* How much more energy the work would take, gated as the program does, with more cycles or fewer. */
double power_of_change(const struct work *work, struct shader_cycles change,
                       const struct model_constants *constants);

/* Of those outside the shaders. */
int power_slowest_other_stage(const struct work *work);

/* "vertex", "pixel", "balanced", "other" if a stage outside the shaders sets the pace, or "none". */
const char *power_bottleneck(const struct work *work, const struct model_constants *constants);
