/* Gives the vertex stage's inputs their locations and slots, and lists them. */
#include "compiler/glsl/link/linker.h"

struct assignment {
    struct glsl_linker *linker;
    LIST(struct glsl_global *) inputs;
    unsigned taken; /* slots */
};

static int width(const struct glsl_global *input) { return input->variable.type->shape.columns; }
static unsigned span(int first, int count) { return ((1U << count) - 1) << first; }

static void take(struct assignment *a, struct glsl_global *input, int slot, int source)
{
    input->slot = slot;
    for (int i = 0; i < width(input); i++)
        if (!(a->taken >> (slot + i) & 1))
            a->linker->program->input_sources[slot + i] = source + i;
    a->taken |= span(slot, width(input));
}

static int free_slots(struct assignment *a, const struct glsl_global *input)
{
    for (int slot = 0; slot + width(input) <= GLSL_MAX_VERTEX_ATTRIBS; slot++)
        if (!(a->taken & span(slot, width(input))))
            return slot;
    glsl_fail(a->linker->session, GLSL_NOWHERE,
              "there is no room for '%.64s' among the %d attribute locations", input->variable.name,
              GLSL_MAX_VERTEX_ATTRIBS);
}

/* Bound attributes may share a location, and location 0 is gl_Vertex. */
static void place_bound(struct assignment *a)
{
    const struct glsl_link_request *request = a->linker->request;
    for (int i = 0; i < request->binding_count; i++)
        glsl_linked_name(a->linker, request->bindings[i].name)->binding = &request->bindings[i];
    for (int i = 0; i < a->inputs.count; i++) {
        struct glsl_global *input = a->inputs.items[i];
        const struct glsl_attribute_binding *binding =
            glsl_linked_name(a->linker, input->variable.name)->binding;
        if (!binding || input->variable.builtin)
            continue;
        if (binding->location < 0 || binding->location > GLSL_MAX_VERTEX_ATTRIBS - width(input))
            glsl_fail(a->linker->session, GLSL_NOWHERE, "'%.64s' does not fit at location %d", binding->name,
                      binding->location);
        take(a, input, binding->location, GLSL_SOURCE_GENERIC0 + binding->location);
    }
}

/* The widest first, and otherwise as they are declared. Programs that never ask rely on that order. */
static void place_unbound(struct assignment *a)
{
    for (int columns = 4; columns >= 1; columns--) {
        for (int i = 0; i < a->inputs.count; i++) {
            struct glsl_global *input = a->inputs.items[i];
            if (input->slot < 0 && !input->variable.builtin && width(input) == columns) {
                int slot = free_slots(a, input);
                take(a, input, slot, GLSL_SOURCE_GENERIC0 + slot);
            }
        }
    }
}

static void place_conventional(struct assignment *a, bool displaced)
{
    for (int i = 0; i < a->inputs.count; i++) {
        struct glsl_global *input = a->inputs.items[i];
        if (input->slot >= 0)
            continue;
        int source = input->variable.builtin->slot;
        if (displaced)
            take(a, input, free_slots(a, input), source);
        else if (source < GLSL_MAX_VERTEX_ATTRIBS && !(a->taken >> source & 1))
            take(a, input, source, source);
    }
}

void glsl_assign_attributes(struct glsl_linker *linker)
{
    const struct glsl_linked_stage *stage = &linker->stages[PROGRAM_VERTEX];
    struct assignment a = {.linker = linker};
    for (int i = 0; i < stage->globals.count; i++) {
        struct glsl_global *global = stage->globals.items[i];
        const struct glsl_variable *variable = &global->variable;
        if (!global->live || (variable->storage != STORAGE_ATTRIBUTE && variable->storage != STORAGE_INPUT))
            continue;
        global->slot = -1;
        GLSL_APPEND(linker->session, a.inputs, global);
        if (variable->builtin && variable->builtin->slot == GLSL_SOURCE_VERTEX)
            take(&a, global, 0, GLSL_SOURCE_VERTEX);
    }
    place_bound(&a);
    place_unbound(&a);
    place_conventional(&a, false);
    place_conventional(&a, true);

    struct glsl_attribute *attributes = glsl_keep(linker, a.inputs.count * sizeof *attributes);
    for (int i = 0; i < a.inputs.count; i++) {
        const struct glsl_variable *variable = &a.inputs.items[i]->variable;
        attributes[i] = (struct glsl_attribute){glsl_keep_text(linker, variable->name), variable->type->shape,
                                                variable->builtin ? -1 : a.inputs.items[i]->slot};
    }
    linker->program->attributes = attributes;
    linker->program->attribute_count = a.inputs.count;
}

int glsl_attribute_location(const struct glsl_program *program, const char *name)
{
    for (int i = 0; i < program->attribute_count; i++)
        if (strcmp(program->attributes[i].name, name) == 0)
            return program->attributes[i].location;
    return -1;
}
