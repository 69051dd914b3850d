/* Runs a step's column and row programs, and makes the tables of its taps. */
#include "raster/postfx/plan.h"
#include "raster/scratch.h"

enum { PORTS = SPLIT_MAX_TAPS + SPLIT_MAX_VALUES };

static void *allocate_lanes(struct arena *arena, int count)
{
    char *memory =
        arena_allocate(arena, (count + SPAN_PIXELS) * sizeof(float) + 64); /* the sampler reads ahead */
    return memory ? memory + -(uintptr_t)memory % 64 : NULL;
}

/* An input is the same everywhere, or follows one axis. */
static vf find_input(const struct step_plan *plan, unsigned varying, unsigned component, int axis, vi places)
{
    const struct pipe_filter_step *step = plan->step;
    if (varying == VARYING_COLOR || varying == VARYING_FACING || component == 3)
        return vf_splat(1);
    if ((varying != VARYING_POSITION && varying < VARYING_TEXCOORD0) || varying == VARYING_POINT_COORD ||
        component == 2)
        return vf_splat(0);
    int extent = pipe_image_extent(step->destination, axis);
    vf position = vf_from_int(axis == SPLIT_ROWS && !step->from_bottom ? extent - 1 - places : places) + 0.5F;
    if (varying == VARYING_POSITION)
        return position;
    unsigned unit = varying - VARYING_TEXCOORD0;
    if (step->from_bottom || !(plan->split->units >> unit & 1) ||
        split_target(step->program, unit) != PROGRAM_TARGET_RECT)
        return position / (float)extent;
    const struct pipe_filter_source *source = &step->sources[unit];
    return position / (float)extent *
           (float)(source->table ? source->table->size : pipe_image_extent(source->image, axis));
}

static void run_axis(struct scratch *scratch, const struct step_plan *plan, int axis, int count,
                     float *const outputs[PORTS])
{
    const struct program *program = plan->split->axes[axis];
    struct exec_batch *batch = scratch->program;
    batch->constants = plan->step->constants;
    for (int first = 0; first < count; first += SPAN_PIXELS) {
        batch->lanes = MIN(count - first, SPAN_PIXELS);
        float(*values)[SPAN_PIXELS] = scratch->filter->inputs;
        FOR_EACH_BIT (varying, program->inputs)
            FOR_EACH_BIT (component, program->input_masks[varying]) {
                for (int at = 0; at < batch->lanes; at += LANES)
                    vf_store(*values + at,
                             find_input(plan, varying, component, axis, vi_lane_numbers() + (first + at)));
                batch->inputs[varying][component] = *values++;
            }
        for (int port = 0; port < PORTS; port++)
            batch->outputs[port / 4][port % 4] = outputs[port] ? outputs[port] + first : NULL;
        KERNEL(exec_run)(program, batch);
    }
}

/* The coordinates are in `weights` at first. Returns true if every pixel reads just its own place. */
static bool fill_table(const struct step_plan *plan, int tap, int axis, int count)
{
    unsigned unit = plan->split->tap_units[tap];
    const struct pipe_filter_source *source = &plan->step->sources[unit];
    const struct tap_table *table = &plan->taps[tap].tables[axis];
    bool in_texels = split_target(plan->step->program, unit) == PROGRAM_TARGET_RECT;
    int extent = pipe_image_extent(plan->step->destination, axis);
    vi strays = {0};
    for (int at = 0; at < count; at += LANES) {
        struct texels texels =
            filter_find_texels(source, in_texels, axis, axis == SPLIT_ROWS && !plan->step->from_bottom,
                               vf_load(table->weights + at));
        vi places = vi_lane_numbers() + at, inside = places < extent;
        vi_store(table->texels[0] + at, texels.first);
        vi_store(table->texels[1] + at, texels.second);
        vi_store(table->weights + at, texels.fraction & inside);
        strays |= ((texels.first != places) | (texels.fraction != 0)) & inside;
    }
    return !vi_signs(strays) && pipe_image_extent(source->image, axis) == extent;
}

static bool plan_axis(struct scratch *scratch, struct arena *arena, struct step_plan *plan, int axis)
{
    int count = ALIGN_UP(pipe_image_extent(plan->step->destination, axis), LANE_MULTIPLE);
    float *outputs[PORTS] = {0};
    for (int tap = 0; tap < plan->split->tap_count; tap++) {
        int32_t *words = allocate_lanes(arena, 3 * count);
        if (!words)
            return false;
        plan->taps[tap].tables[axis] = (struct tap_table){{words + count, words + 2 * count}, words};
        outputs[tap] = (float *)words;
    }
    for (int value = 0; value < plan->split->value_counts[axis]; value++)
        if (!(outputs[SPLIT_MAX_TAPS + value] = plan->values[axis][value] = allocate_lanes(arena, count)))
            return false;
    run_axis(scratch, plan, axis, count, outputs);
    for (int tap = 0; tap < plan->split->tap_count; tap++)
        plan->taps[tap].own_pixel &= fill_table(plan, tap, axis, count);
    return true;
}

static bool classify_columns(struct arena *arena, struct tap *tap, int width)
{
    const struct tap_table *table = &tap->tables[SPLIT_COLUMNS];
    int vectors = ALIGN_UP(width, LANE_MULTIPLE) / LANES;
    for (int side = 0; side < 2; side++) {
        if (!(tap->strides[side] = arena_allocate(arena, vectors)))
            return false;
        for (int i = 0; i < vectors; i++) {
            const int32_t *texels = table->texels[side] + i * LANES;
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): plan_axis gave every tap its tables. */
            int stride = texels[1] - texels[0];
            bool even = !vi_signs(vi_load(texels) != vi_lane_numbers() * stride + texels[0]);
            tap->strides[side][i] = even && (stride == 1 || stride == 2) ? stride : 0;
            tap->blends_columns |= vi_signs(vi_load(table->weights + i * LANES) != 0) != 0;
        }
    }
    return true;
}

bool filter_plan(struct scratch *scratch, struct arena *arena, const struct pipe_filter_step *step,
                 struct step_plan *plan)
{
    const struct split *split = pipe_filter_split(step);
    *plan = (struct step_plan){.step = step, .split = split, .destination = image_of(step->destination)};
    if (!split)
        return true;
    for (int tap = 0; tap < split->tap_count; tap++)
        plan->taps[tap] =
            (struct tap){.image = image_of(step->sources[split->tap_units[tap]].image), .own_pixel = true};
    if (!plan_axis(scratch, arena, plan, SPLIT_COLUMNS) || !plan_axis(scratch, arena, plan, SPLIT_ROWS))
        return false;
    plan->scattered_units = split->pixels->textures;
    for (int tap = 0; tap < split->tap_count; tap++) {
        if (!classify_columns(arena, &plan->taps[tap], step->destination->desc.width))
            return false;
        plan->scattered_units |= (uint32_t)!plan->taps[tap].own_pixel << split->tap_units[tap];
    }
    return true;
}
