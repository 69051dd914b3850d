#include "model/power.h"

#include "util/macros.h"

static double cycles_of_shaders(struct shader_cycles busy, const struct model_constants *constants)
{
    return (MAX(busy.vertex, busy.pixel) + constants->turn_taking * MIN(busy.vertex, busy.pixel)) /
           constants->working_share;
}

int power_slowest_other_stage(const struct work *work)
{
    int slowest = STAGE_COMMAND;
    for (int stage = STAGE_ASSEMBLY; stage < STAGE_COUNT; stage++)
        if (stage != STAGE_PIXEL_SHADER && work->cycles[stage] > work->cycles[slowest])
            slowest = stage;
    return slowest;
}

/* The stages outside the shaders run beside them, and beside each other. */
static double cycles_of_others(const struct work *work)
{
    return work->cycles[power_slowest_other_stage(work)];
}

static double share_gated(const struct work *work, enum gating gating)
{
    struct shader_cycles busy = work_shader_cycles(work);
    if (gating != GATING_AT_HALTS)
        return gating == GATING_ALWAYS;
    double total = busy.vertex + busy.pixel;
    return total > 0 ? MIN((work->halted.vertex + work->halted.pixel) / total, 1) : work->halts > 0;
}

static struct estimate estimate_of(struct shader_cycles busy, double others, double share,
                                   const struct model_constants *constants)
{
    busy.vertex *= 1 + share * constants->vertex_wake_up;
    busy.pixel *= 1 + share * constants->pixel_wake_up;
    double cycles = MAX(cycles_of_shaders(busy, constants), others), hertz = constants->clock_mhz * 1e6;
    double resting = share * constants->gated_power + (1 - share) * constants->idle_power;
    struct shader_cycles idle = {cycles - busy.vertex, cycles - busy.pixel};
    struct estimate estimate = {
        .cycles = cycles,
        .seconds = cycles / hertz,
        .gated = {share * idle.vertex, share * idle.pixel},
        .vertex_joules = constants->vertex_watts * (busy.vertex + resting * idle.vertex) / hertz,
        .pixel_joules = constants->pixel_watts * (busy.pixel + resting * idle.pixel) / hertz,
    };
    estimate.joules =
        estimate.vertex_joules + estimate.pixel_joules + constants->other_watts * estimate.seconds;
    return estimate;
}

struct estimate power_estimate(const struct work *work, enum gating gating,
                               const struct model_constants *constants)
{
    return estimate_of(work_shader_cycles(work), cycles_of_others(work), share_gated(work, gating),
                       constants);
}

void estimate_add(struct estimate *sum, const struct estimate *more)
{
    for (size_t i = 0; i < sizeof *sum / sizeof(double); i++)
        ((double *)sum)[i] += ((const double *)more)[i];
}

double power_of_change(const struct work *work, struct shader_cycles change,
                       const struct model_constants *constants)
{
    struct shader_cycles busy = work_shader_cycles(work);
    shader_cycles_add(&busy, change);
    return estimate_of(busy, cycles_of_others(work), share_gated(work, GATING_AT_HALTS), constants).joules -
           power_estimate(work, GATING_AT_HALTS, constants).joules;
}

const char *power_bottleneck(const struct work *work, const struct model_constants *constants)
{
    struct shader_cycles busy = work_shader_cycles(work);
    if (cycles_of_others(work) > cycles_of_shaders(busy, constants))
        return "other";
    if (busy.vertex + busy.pixel <= 0)
        return "none";
    return busy.pixel < constants->vertex_bound_below * busy.vertex  ? "vertex"
           : busy.pixel > constants->pixel_bound_above * busy.vertex ? "pixel"
                                                                     : "balanced";
}
