/* The rules for what passes out of each stage. */
#include "compiler/glsl/link/linker.h"

static bool is_written(struct glsl_linker *linker, enum program_stage stage, const char *name)
{
    const struct glsl_global *global = glsl_find_global(linker, stage, name);
    return global && global->variable.written;
}

static bool is_invariant(struct glsl_linker *linker, enum program_stage stage, const char *name)
{
    const struct glsl_global *global = glsl_find_global(linker, stage, name);
    return global && global->variable.invariant;
}

static bool all_are_invariant(const struct glsl_linked_stage *stage)
{
    for (int i = 0; i < stage->units.count; i++)
        if (stage->units.items[i]->unit->language.all_invariant)
            return true;
    return false;
}

static void match_varying(struct glsl_linker *linker, struct glsl_global *reader)
{
    struct glsl_session *session = linker->session;
    const struct glsl_variable *in = &reader->variable;
    struct glsl_global *writer = glsl_find_global(linker, PROGRAM_VERTEX, in->name);
    if (!writer || writer->variable.storage != STORAGE_VARYING) {
        if (reader->live)
            glsl_fail(
                session, GLSL_NOWHERE,
                "the fragment shader reads the varying '%.64s', which the vertex shader does not declare",
                in->name);
        return;
    }
    const struct glsl_variable *out = &writer->variable;
    if (!glsl_same_type(in->type, out->type))
        glsl_fail(session, GLSL_NOWHERE,
                  "the varying '%.64s' is %s in the vertex shader, but %s in the fragment shader", in->name,
                  glsl_type_name(session, out->type), glsl_type_name(session, in->type));
    if (in->invariant != out->invariant && !all_are_invariant(&linker->stages[PROGRAM_VERTEX]))
        glsl_fail(session, GLSL_NOWHERE, "the varying '%.64s' is invariant in only one stage", in->name);
    if (reader->live && !out->written && !linker->is_es)
        glsl_fail(session, GLSL_NOWHERE,
                  "the fragment shader reads the varying '%.64s', which the vertex shader does not write",
                  in->name);
    writer->reader = reader;
}

/* In ES, an input that the rasterizer derives can be invariant only if its source is. */
static void match_derived(struct glsl_linker *linker, const char *input, const char *source)
{
    if (linker->is_es && is_invariant(linker, PROGRAM_FRAGMENT, input) &&
        !is_invariant(linker, PROGRAM_VERTEX, source) && !all_are_invariant(&linker->stages[PROGRAM_VERTEX]))
        glsl_fail(linker->session, GLSL_NOWHERE, "%s can be invariant only if %s is", input, source);
}

void glsl_check_interface(struct glsl_linker *linker)
{
    if (is_written(linker, PROGRAM_FRAGMENT, "gl_FragColor") &&
        is_written(linker, PROGRAM_FRAGMENT, "gl_FragData"))
        glsl_fail(linker->session, GLSL_NOWHERE,
                  "the fragment shaders write both gl_FragColor and gl_FragData");
    if (!linker->stages[PROGRAM_VERTEX].units.count)
        return;
    if (!linker->is_es && !is_written(linker, PROGRAM_VERTEX, "gl_Position"))
        glsl_fail(linker->session, GLSL_NOWHERE, "the vertex shader does not write gl_Position");
    const struct glsl_linked_stage *fragment = &linker->stages[PROGRAM_FRAGMENT];
    for (int i = 0; i < fragment->globals.count; i++)
        if (fragment->globals.items[i]->variable.storage == STORAGE_VARYING)
            match_varying(linker, fragment->globals.items[i]);
    match_derived(linker, "gl_FragCoord", "gl_Position");
    match_derived(linker, "gl_PointCoord", "gl_PointSize");
}

void glsl_list_varyings(struct glsl_linker *linker)
{
    const struct glsl_linked_stage *fragment = &linker->stages[PROGRAM_FRAGMENT];
    struct glsl_attribute *varyings = glsl_keep(linker, fragment->globals.count * sizeof *varyings);
    linker->program->varyings = varyings;
    for (int i = 0; i < fragment->globals.count; i++) {
        const struct glsl_global *global = fragment->globals.items[i];
        struct glsl_shape shape = global->variable.type->shape;
        if (global->components && shape.columns == 1)
            varyings[linker->program->varying_count++] = (struct glsl_attribute){
                glsl_keep_text(linker, global->variable.name), shape, global->components[0] / 4};
    }
}
