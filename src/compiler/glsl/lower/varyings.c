/* A stage's inputs and outputs. A varying gets its place when the fragment stage first reads it. */
#include "compiler/glsl/lower/lower.h"

/* The first slot that has room for so many components, or 0. */
static int slot_with_room(const struct glsl_lowering *l, int count, enum program_interpolation interpolation)
{
    for (int slot = VARYING_GENERIC0; slot < VARYING_POINT_COORD; slot++) {
        int taken = l->varyings_taken[slot];
        if (taken + count <= 4 && (!taken || l->declared.interpolation[slot] == interpolation))
            return slot;
    }
    return 0;
}

/* Only components cost time, so a vector has a slot to itself while there are any, which suits texture
 * coordinates. */
static void place_vector(struct glsl_lowering *l, struct glsl_global *global, int first, int count)
{
    enum program_interpolation interpolation =
        global->variable.centroid ? INTERPOLATE_CENTROID : INTERPOLATE_SMOOTH;
    int own = slot_with_room(l, 4, interpolation);
    l->varying_floats += count;
    for (int i = 0; i < count; i++) {
        int slot = own ? own : slot_with_room(l, 1, interpolation);
        if (!slot || l->varying_floats > GLSL_MAX_VARYING_FLOATS)
            glsl_fail(l->session, GLSL_NOWHERE, "the varyings that are read have more than %d components",
                      GLSL_MAX_VARYING_FLOATS);
        l->declared.interpolation[slot] = interpolation;
        global->components[first + i] = 4 * slot + l->varyings_taken[slot]++;
    }
}

static ir_value read_varying(struct glsl_lowering *l, struct glsl_global *global, int offset)
{
    const struct glsl_type *type = global->variable.type;
    if (!l->linker->stages[PROGRAM_VERTEX].units.count && !l->linker->request->supplies_varyings)
        return ir_float(l->b, 0);
    if (!global->components)
        global->components = GLSL_NEW(l->session, uint8_t, type->size);
    int rows = glsl_without_array(type)->shape.rows;
    if (!global->components[offset])
        place_vector(l, global, offset - offset % rows, rows);
    return ir_input(l->b, IR_FLOAT, global->components[offset] / 4, global->components[offset] % 4);
}

ir_value glsl_read_input(struct glsl_lowering *l, struct glsl_global *global, int offset)
{
    const struct glsl_variable *variable = &global->variable;
    if (variable->storage == STORAGE_VARYING)
        return read_varying(l, global, offset);
    struct glsl_shape shape = glsl_without_array(variable->type)->shape;
    int slot = (l->stage == PROGRAM_VERTEX ? global->slot : variable->builtin->slot) + offset / shape.rows;
    if (variable->centroid)
        l->declared.interpolation[slot] = INTERPOLATE_CENTROID;
    /* gl_FrontFacing and gl_InstanceID arrive as floats. */
    ir_value value = ir_input(l->b, IR_FLOAT, slot, offset % shape.rows);
    if (shape.base == GLSL_BOOL)
        return ir_binary(l->b, IR_FLT, ir_float(l->b, 0), value);
    return shape.base == GLSL_INT ? ir_unary(l->b, IR_F2I, value) : value;
}

/* The components of a vertex output that something takes. */
static unsigned components_wanted(const struct glsl_lowering *l, int slot)
{
    const struct program *fragment = l->linker->program->stages[PROGRAM_FRAGMENT].program;
    if (!fragment || slot == VARYING_POSITION || slot == VARYING_POINT_SIZE || slot == VARYING_CLIP_VERTEX)
        return 15;
    if (slot == VARYING_BACK_COLOR || slot == VARYING_BACK_SECONDARY)
        slot += VARYING_COLOR - VARYING_BACK_COLOR;
    return fragment->input_masks[slot];
}

static void write_output(struct glsl_lowering *l, ir_variable variable, int slot, int component)
{
    if (l->stage == PROGRAM_FRAGMENT || components_wanted(l, slot) >> component & 1)
        ir_output(l->b, slot, component, ir_load(l->b, IR_FLOAT, variable));
}

static void write_builtin(struct glsl_lowering *l, const struct glsl_global *global)
{
    const struct glsl_home *home = global->home;
    int rows = glsl_without_array(home->type)->shape.rows;
    for (int first = 0, slot = global->variable.builtin->slot; first < home->type->size;
         first += rows, slot++) {
        /* Where only part of a vertex's colour or texture coordinates is written, the rest keeps its default.
         */
        bool whole = l->stage == PROGRAM_FRAGMENT || slot == VARYING_POSITION || slot == VARYING_CLIP_VERTEX;
        bool is_depth = l->stage == PROGRAM_FRAGMENT && slot == RESULT_DEPTH;
        for (int i = 0; i < rows; i++)
            if (whole ? memchr(home->stored + first, true, rows) != NULL : home->stored[first + i])
                write_output(l, home->first + first + i, slot, is_depth ? 2 : i);
    }
}

static void write_varying(struct glsl_lowering *l, struct glsl_global *global)
{
    const uint8_t *components = global->reader->components;
    struct glsl_home home = glsl_global_home(l, global);
    for (int i = 0; i < home.type->size; i++)
        if (components[i])
            write_output(l, home.first + i, components[i] / 4, components[i] % 4);
}

void glsl_write_outputs(struct glsl_lowering *l)
{
    const struct glsl_linked_stage *stage = &l->linker->stages[l->stage];
    bool has_position = l->stage != PROGRAM_VERTEX || l->fixed_transform;
    for (int i = 0; i < stage->globals.count; i++) {
        struct glsl_global *global = stage->globals.items[i];
        if (global->reader && global->reader->components) {
            write_varying(l, global);
        } else if (global->variable.storage == STORAGE_OUTPUT && global->home) {
            write_builtin(l, global);
            has_position |=
                global->variable.builtin->slot == VARYING_POSITION && memchr(global->home->stored, true, 4);
        }
    }
    for (int i = 0; !has_position && i < 4; i++)
        ir_output(l->b, VARYING_POSITION, i, ir_float(l->b, 0));
}
