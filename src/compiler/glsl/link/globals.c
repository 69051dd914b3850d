/* Merges the declarations that several shaders make of one variable. */
#include "compiler/glsl/link/linker.h"

struct glsl_global *glsl_find_global(struct glsl_linker *linker, enum program_stage stage, const char *name)
{
    return glsl_linked_name(linker, name)->globals[stage];
}

static _Noreturn void conflict(struct glsl_linker *linker, const struct glsl_variable *variable,
                               const char *what)
{
    glsl_fail(linker->session, GLSL_NOWHERE, "the declarations of '%.64s' differ in %s", variable->name,
              what);
}

static void merge_types(struct glsl_linker *linker, struct glsl_variable *merged,
                        const struct glsl_variable *other)
{
    const struct glsl_type *a = merged->type, *b = other->type;
    if (glsl_is_array(a) && glsl_is_array(b) && (!a->length || !b->length)) {
        merged->type = a->length ? a : b;
        a = a->element;
        b = b->element;
    }
    if (!glsl_matching_types(linker->session, a, b))
        conflict(linker, merged,
                 glsl_format(linker->session, "type: %s and %s", glsl_type_name(linker->session, a),
                             glsl_type_name(linker->session, b)));
}

static void merge_initializers(struct glsl_linker *linker, struct glsl_variable *merged,
                               const struct glsl_variable *other)
{
    const struct glsl_expr *a = merged->initializer, *b = other->initializer;
    if (a && b && (a->kind != EXPR_CONSTANT || b->kind != EXPR_CONSTANT))
        glsl_fail(linker->session, GLSL_NOWHERE, "'%.64s' has several initializers, so they must be constant",
                  merged->name);
    if (a && b && memcmp(a->words, b->words, a->type->size * sizeof *a->words) != 0)
        conflict(linker, merged, "their initializers");
    merged->initializer = a ? a : b;
}

static void merge(struct glsl_linker *linker, struct glsl_variable *merged, const struct glsl_variable *other)
{
    if (merged->storage != other->storage)
        conflict(linker, merged, "their storage qualifiers");
    if (!merged->builtin && (merged->centroid != other->centroid || merged->invariant != other->invariant))
        conflict(linker, merged, "'centroid' or 'invariant'");
    if (merged->precision != other->precision && merged->uses && other->uses)
        conflict(linker, merged, "precision");
    merge_types(linker, merged, other);
    merge_initializers(linker, merged, other);
    merged->centroid |= other->centroid;
    merged->invariant |= other->invariant;
    merged->uses += other->uses;
    merged->written |= other->written;
    merged->indexed |= other->indexed;
    merged->elements_used = MAX(merged->elements_used, other->elements_used);
}

static bool is_uniform(const struct glsl_variable *variable)
{
    return variable->storage == STORAGE_UNIFORM || variable->storage == STORAGE_STATE;
}

static struct glsl_global *add_global(struct glsl_linker *linker, struct glsl_linked_stage *stage,
                                      const struct glsl_variable *variable)
{
    struct glsl_global **named = glsl_linked_name(linker, variable->name)->globals,
                       *global = named[stage->stage];
    if (!global && is_uniform(variable) && named[PROGRAM_VERTEX] &&
        is_uniform(&named[PROGRAM_VERTEX]->variable))
        global = named[PROGRAM_VERTEX];
    if (global) {
        merge(linker, &global->variable, variable);
    } else {
        global = GLSL_NEW(linker->session, struct glsl_global, 1);
        *global = (struct glsl_global){.variable = *variable, .offsets = {-1, -1}};
        GLSL_APPEND(linker->session, stage->globals, global);
    }
    return named[stage->stage] = global;
}

/* An array without a size ends at the last element that is used, and so does a uniform one. */
static void settle_size(struct glsl_linker *linker, struct glsl_variable *variable)
{
    const struct glsl_type *type = variable->type;
    if (!glsl_is_array(type))
        return;
    if (type->length && variable->elements_used > type->length)
        glsl_fail(linker->session, GLSL_NOWHERE, "'%.64s' has %d elements, but one shader uses the index %d",
                  variable->name, type->length, variable->elements_used - 1);
    if (!type->length || (is_uniform(variable) && !variable->initializer))
        variable->type =
            glsl_array_type(linker->session, GLSL_NOWHERE, type->element, MAX(variable->elements_used, 1));
}

void glsl_merge_globals(struct glsl_linker *linker)
{
    struct glsl_linked_stage *stages = linker->stages, *end = stages + PROGRAM_STAGE_COUNT;
    for (struct glsl_linked_stage *stage = stages; stage < end; stage++) {
        for (int i = 0; i < stage->units.count; i++) {
            struct glsl_linked_unit *linked = stage->units.items[i];
            const struct glsl_unit *unit = linked->unit;
            linked->globals = GLSL_NEW(linker->session, struct glsl_global *, unit->variable_count);
            for (int j = 0; j < unit->globals.count; j++)
                linked->globals[unit->globals.items[j]->id] =
                    add_global(linker, stage, unit->globals.items[j]);
        }
    }
    for (struct glsl_linked_stage *stage = stages; stage < end; stage++)
        for (int i = 0; i < stage->globals.count; i++)
            settle_size(linker, &stage->globals.items[i]->variable);
}
