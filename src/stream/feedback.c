/* Runs geometry on the calling thread. The bound state is used in place. */
#include "stream/encoder.h"
#include "stream/mesh.h"

static uint32_t wanted_varyings(const struct pipe_feedback *feedback)
{
    uint32_t texcoords = ((1U << PIPE_MAX_TEXCOORDS) - 1) << VARYING_TEXCOORD0;
    return feedback->positions_only
               ? 0
               : 1 << VARYING_COLOR | 1 << VARYING_SECONDARY | 1 << VARYING_FOG | texcoords;
}

/* Only a running pass may read textures, so this takes one, and waits for it. */
static void run_in_pass(struct pipe_context *context, const struct pipe_command *command,
                        struct pipe_feedback *feedback)
{
    encoder_end_pass(context, "feedback samples textures", false);
    struct pipe_pass *pass = encoder_open_pass(context);
    if (!pass)
        return;
    FOR_EACH_BIT (unit, command->vertex_state->program->textures)
        if (!encoder_hold(context, &pass->textures, command->vertex_state->textures[unit]))
            return;
    pass->output =
        (struct pipe_output){.kind = PIPE_OUTPUT_FEEDBACK, .command = command, .feedback = feedback};
    pipe_finish(context, "feedback is wanted");
}

static void run(struct pipe_context *context, struct pipe_command command, struct pipe_feedback *feedback)
{
    const struct bound_state *bound = &context->bound;
    struct pipe_vertex_state vertex_state = {
        .clip = &bound->clip,
        .lighting = &bound->lighting,
        .program = bound->programs[PROGRAM_VERTEX],
        .constants = (const float(*)[4])bound->constants[PROGRAM_VERTEX].values,
    };
    for (int unit = 0; unit < PIPE_MAX_TEXCOORDS; unit++)
        vertex_state.texgen[unit] = &bound->texgen[unit];
    uint32_t units = vertex_state.program ? vertex_state.program->textures : 0;
    FOR_EACH_BIT (unit, units)
        vertex_state.textures[unit] = bound->textures[PROGRAM_VERTEX][unit];
    struct pipe_pixel_state pixel_state = {
        .viewport = &bound->viewport,
        .rasterizer = &bound->rasterizer,
        .fragment = &bound->fragment,
        .varyings = wanted_varyings(feedback),
    };
    command.pixel_state = &pixel_state;
    command.vertex_state = &vertex_state;
    command.transform = &bound->transform;
    if (units && command.vertices)
        return run_in_pass(context, &command, feedback);
    unsigned faults = command.vertices ? context->screen->feedback(context->queue, &command, feedback) : 0;
    if (faults)
        context->faults |= faults;
}

static struct capture passing_capture(struct pipe_context *context, struct arena *arena,
                                      const struct pipe_feedback *feedback)
{
    return (struct capture){context, arena, false,
                            usage_find_attribs(&context->bound, wanted_varyings(feedback))};
}

void pipe_feedback(struct pipe_context *context, const struct pipe_draw *draw, struct pipe_feedback *feedback)
{
    struct arena arena = {0};
    struct capture capture = passing_capture(context, &arena, feedback);
    const struct pipe_vertices *common = capture_arrays(&capture, draw);
    struct pipe_command command = {
        .kind = PIPE_COMMAND_DRAW, .vertices = common, .slice.ranges = draw->ranges};
    for (uint32_t i = 0; i < draw->range_count; i++)
        command.slice.count += pipe_primitive_count(&draw->ranges[i]);
    for (uint64_t instance = 0; command.vertices && instance <= draw->last_instance; instance++) {
        struct arena values = {0};
        capture.arena = &values;
        if (draw->instanced || instance)
            command.vertices = capture_instance(&capture, draw, common, instance);
        run(context, command, feedback);
        arena_finish(&values);
    }
    arena_finish(&arena);
}

void pipe_feedback_mesh(struct pipe_context *context, struct pipe_mesh *mesh, struct pipe_inputs inputs,
                        struct pipe_feedback *feedback)
{
    struct arena arena = {0};
    struct capture capture = passing_capture(context, &arena, feedback);
    struct pipe_command command = {.kind = PIPE_COMMAND_MESH,
                                   .vertices = capture_mesh(&capture, mesh, inputs)};
    command.clusters = mesh->clusters;
    command.cluster_count = mesh->cluster_count;
    run(context, command, feedback);
    arena_finish(&arena);
}
