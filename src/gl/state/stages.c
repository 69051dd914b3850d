/* What each stage runs: a GLSL program's shader if it has one, else an enabled assembly program, else the
 * fixed function. */
#include "gl/state/program.h"
#include "gl/state/translate.h"

#include <stdlib.h>

/* The little that other groups of state need to know of a program. A switch between programs that agree in it
 * leaves those groups alone. */
static unsigned traits(const struct program *program)
{
    if (!program)
        return 0;
    bool clips_in_eye_space = program->position_invariant || program->outputs >> VARYING_CLIP_VERTEX & 1;
    return 1 | (program->stage == PROGRAM_VERTEX ? clips_in_eye_space : program->fog) << 1;
}

static struct binding_needs find_needs(const struct program *program)
{
    struct binding_needs needs = {0};
    for (int i = 0; program && i < program->constant_count; i++)
        add_binding_needs(&needs, &program->bindings[i]);
    return needs;
}

static bool reserve_constants(struct program_stage_state *state, int count)
{
    if (count <= state->capacity)
        return true;
    free(state->constants);
    state->constants = malloc(count * sizeof(*state->constants));
    state->capacity = state->constants ? count : 0;
    return state->constants;
}

static bool translate_stage(struct gl_context *context, enum program_stage stage)
{
    static const uint32_t dependents[PROGRAM_STAGE_COUNT] = {
        [PROGRAM_VERTEX] = DIRTY_CLIP | DIRTY_LIGHTING | DIRTY_RASTERIZER | DIRTY_FRAGMENT,
        [PROGRAM_FRAGMENT] = DIRTY_ENVIRONMENTS | DIRTY_FRAGMENT,
    };
    struct program_stage_state *state = &context->program.stages[stage];
    const struct gl_executable *executable = stage_executable(context, stage);
    const struct program *program = executable       ? executable->linked->stages[stage].program
                                    : state->enabled ? state->bound->code
                                                     : NULL;
    if (state->enabled && !program) {
        gl_error(context, GL_INVALID_OPERATION,
                 "%s programs are enabled, but the bound one has no valid text",
                 stage == PROGRAM_VERTEX ? "vertex" : "fragment");
        return false;
    }
    if (program && !reserve_constants(state, program->constant_count)) {
        gl_error_memory(context);
        return false;
    }
    context->dirty |= DIRTY_VERTEX_UNIFORMS << stage;
    if (program == state->running && !executable)
        return true;

    if (traits(program) != traits(state->running))
        context->dirty |= dependents[stage];
    if ((program && program->textures) || (state->running && state->running->textures))
        context->dirty |= DIRTY_TEXTURES;
    state->needs = executable ? executable->stages[stage].needs : find_needs(program);
    REF_ASSIGN(state->running, program);
    pipe_bind_program(context->pipe, stage, program);
    if (stage == PROGRAM_VERTEX)
        gl_route_inputs(&context->vertex.routes, program,
                        executable ? executable->linked->input_sources : NULL);
    return true;
}

bool translate_programs(struct gl_context *context)
{
    const struct gl_executable *executable = context->shader.executable;
    if (executable && executable->conflict >= 0) {
        gl_error(context, GL_INVALID_OPERATION, "samplers of different types read texture unit %d",
                 executable->conflict);
        return false;
    }
    return translate_stage(context, PROGRAM_VERTEX) && translate_stage(context, PROGRAM_FRAGMENT);
}

static void translate_vertex_textures(struct gl_context *context)
{
    const struct gl_executable *executable = stage_executable(context, PROGRAM_VERTEX);
    const struct program *program = running_program(context, PROGRAM_VERTEX);
    uint32_t samplers = executable ? program->textures : 0;
    FOR_EACH_BIT (sampler, context->shader.vertex_samplers & ~samplers)
        pipe_bind_texture(context->pipe, PROGRAM_VERTEX, (int)sampler, NULL);
    FOR_EACH_BIT (sampler, samplers)
        pipe_bind_texture(context->pipe, PROGRAM_VERTEX, (int)sampler,
                          texture_view_of_unit(context, executable->stages[PROGRAM_VERTEX].units[sampler],
                                               program->texture_targets[sampler]));
    context->shader.vertex_samplers = samplers;
}

void translate_textures(struct gl_context *context, bool environments)
{
    const struct gl_executable *executable = stage_executable(context, PROGRAM_FRAGMENT);
    const struct program *program = running_program(context, PROGRAM_FRAGMENT);
    texture_translate(context, environments, program ? program->textures : 0,
                      program ? program->texture_targets : NULL,
                      executable ? executable->stages[PROGRAM_FRAGMENT].units : NULL);
    translate_vertex_textures(context);
}
