/* Finds each function's definition among a stage's shaders, and follows the calls. */
#include "compiler/glsl/link/linker.h"

static bool same_parameters(struct glsl_session *session, const struct glsl_function *a,
                            const struct glsl_function *b)
{
    glsl_spend(session, 1);
    if (a->parameters.count != b->parameters.count)
        return false;
    for (int i = 0; i < a->parameters.count; i++)
        if (!glsl_matching_types(session, a->parameters.items[i]->type, b->parameters.items[i]->type))
            return false;
    return true;
}

static struct glsl_definition *find_definition(struct glsl_linker *linker, enum program_stage stage,
                                               const struct glsl_function *function)
{
    struct glsl_definition *definition = glsl_linked_name(linker, function->name)->definitions[stage];
    while (definition && !same_parameters(linker->session, definition->function, function))
        definition = definition->overload;
    return definition;
}

static void add_definitions(struct glsl_linker *linker, enum program_stage stage,
                            struct glsl_linked_unit *linked)
{
    const struct glsl_unit *unit = linked->unit;
    linked->definitions = GLSL_NEW(linker->session, struct glsl_definition *, unit->functions.count);
    for (int i = 0; i < unit->functions.count; i++) {
        const struct glsl_function *function = unit->functions.items[i];
        if (!function->defined)
            continue;
        struct glsl_definition *definition = linked->definitions[i] =
            GLSL_NEW(linker->session, struct glsl_definition, 1);
        definition->function = function;
        definition->unit = linked;
        if (!*function->name)
            continue;
        if (find_definition(linker, stage, function))
            glsl_fail(linker->session, function->at, "'%.64s' is defined in two %s shaders", function->name,
                      glsl_stage_name(stage));
        struct glsl_definition **first = &glsl_linked_name(linker, function->name)->definitions[stage];
        definition->overload = *first;
        *first = definition;
    }
}

static void resolve_prototypes(struct glsl_linker *linker, enum program_stage stage,
                               struct glsl_linked_unit *linked)
{
    for (int i = 0; i < linked->unit->functions.count; i++) {
        const struct glsl_function *prototype = linked->unit->functions.items[i];
        if (prototype->defined || !(linked->definitions[i] = find_definition(linker, stage, prototype)))
            continue;
        const struct glsl_function *function = linked->definitions[i]->function;
        bool agree = glsl_matching_types(linker->session, prototype->type, function->type);
        for (int j = 0; j < function->parameters.count; j++)
            agree &= prototype->parameters.items[j]->passing == function->parameters.items[j]->passing;
        if (!agree)
            glsl_fail(linker->session, prototype->at,
                      "'%.64s' is defined with another result or other qualifiers", prototype->name);
    }
}

/* What is live is visited first. Recursion is refused even in functions that are never called. */
static void visit(struct glsl_linker *linker, struct glsl_definition *definition, bool live)
{
    const struct glsl_function *function = definition->function;
    if (definition->visit == BEING_VISITED)
        glsl_fail(linker->session, function->at, "'%.64s' calls itself, and GLSL has no recursion",
                  function->name);
    if (definition->visit == VISITED)
        return;
    definition->visit = BEING_VISITED;
    glsl_enter(linker->session, function->at);
    for (int i = 0; live && i < function->globals.count; i++)
        definition->unit->globals[function->globals.items[i]->id]->live = true;
    for (int i = 0; i < function->callees.count; i++) {
        struct glsl_definition *callee = definition->unit->definitions[function->callees.items[i]->id];
        if (callee)
            visit(linker, callee, live);
    }
    glsl_leave(linker->session);
    definition->visit = VISITED;
}

void glsl_resolve_functions(struct glsl_linker *linker, struct glsl_linked_stage *stage)
{
    struct glsl_linked_unit **units = stage->units.items;
    for (int i = 0; i < stage->units.count; i++)
        add_definitions(linker, stage->stage, units[i]);
    for (int i = 0; i < stage->units.count; i++)
        resolve_prototypes(linker, stage->stage, units[i]);

    struct glsl_definition *entry = glsl_linked_name(linker, "main")->definitions[stage->stage];
    if (!entry)
        glsl_fail(linker->session, GLSL_NOWHERE, "no %s shader defines main", glsl_stage_name(stage->stage));
    stage->main = entry;
    visit(linker, entry, true);
    for (int i = 0; i < stage->units.count; i++)
        visit(linker, units[i]->definitions[0], true);
    for (int i = 0; i < stage->units.count; i++)
        for (int j = 0; j < units[i]->unit->functions.count; j++)
            if (units[i]->definitions[j])
                visit(linker, units[i]->definitions[j], false);
}
