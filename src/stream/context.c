/* A context's life, and waiting for its work. */
#include "stream/encoder.h"

#include "util/settings.h"

#include <stdlib.h>

struct pipe_context *pipe_context_create(struct pipe_screen *screen)
{
    struct pipe_context *context = screen->reserve() ? calloc(1, sizeof *context) : NULL;
    if (!context)
        return NULL;
    context->screen = screen;
    context->dump_commands = settings_get()->debug & DEBUG_COMMANDS;
    context->dump_flushes = settings_get()->debug & (DEBUG_FLUSHES | DEBUG_COMMANDS);
    TAILQ_INIT(&context->objects.holders);
    context->tallies = settings_get()->counts;
    pipe_set_scissor(context, NULL);
    return context;
}

void pipe_context_destroy(struct pipe_context *context)
{
    if (!context)
        return;
    pipe_finish(context, "the context is destroyed");
    pipe_set_framebuffer(context, &(struct pipe_framebuffer){0});
    pipe_bind_query(context, NULL);
    for (int stage = 0; stage < PROGRAM_STAGE_COUNT; stage++) {
        for (int unit = 0; unit < PIPE_MAX_TEXTURES; unit++)
            pipe_bind_texture(context, stage, unit, NULL);
        pipe_bind_program(context, stage, NULL);
        free(context->bound.constants[stage].values);
    }
    free(context);
}

uint64_t pipe_flush(struct pipe_context *context, const char *reason)
{
    return encoder_end_pass(context, reason, false);
}

void pipe_finish(struct pipe_context *context, const char *reason)
{
    context->screen->fence_wait(encoder_end_pass(context, reason, true));
}

uint64_t pipe_mark(struct pipe_context *context)
{
    /* What an object holds back is in no pass yet. */
    if (context->objects.recording)
        encoder_end_pass(context, "a fence interrupts an object", false);
    return context->ended_passes + (context->pass != NULL);
}

uint64_t pipe_fence_at(struct pipe_context *context, uint64_t mark)
{
    if (mark > context->ended_passes)
        return encoder_end_pass(context, "a fence is wanted", false);
    /* A mark that is too old gets the fence of a later pass. */
    uint64_t age = MIN(context->ended_passes - mark, RECENT_FENCES - 1);
    return context->recent_fences[(context->ended_passes - age) % RECENT_FENCES];
}

bool pipe_fence_done(struct pipe_screen *screen, uint64_t fence) { return screen->fence_done(fence); }
void pipe_fence_wait(struct pipe_screen *screen, uint64_t fence) { screen->fence_wait(fence); }

bool pipe_query_result(struct pipe_context *context, struct pipe_query *query, bool wait, uint64_t *samples)
{
    if (query->unfinished_passes && query->last_pass == context->pass_number)
        encoder_end_pass(context, "a query's result is wanted", wait);
    if (query->unfinished_passes && wait)
        context->screen->fence_wait(context->last_fence);
    bool ready = !query->unfinished_passes;
    *samples = query->samples;
    return ready;
}

unsigned pipe_take_faults(struct pipe_context *context)
{
    unsigned faults = context->faults ? atomic_exchange(&context->faults, 0) : 0;
    if (faults & PIPE_FAULT_MEMORY)
        object_distrust_buffers(context);
    return faults;
}

const struct pipe_statistics *pipe_statistics(const struct pipe_context *context)
{
    return &context->statistics;
}
