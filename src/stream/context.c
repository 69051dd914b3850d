/* A context's life, and waiting for its work. */
#include "stream/encoder.h"

#include "util/settings.h"

#include <stdlib.h>

static struct pipe_context *create_context(struct pipe_screen *screen, struct pipe_queue *shared)
{
    struct pipe_context *context = calloc(1, sizeof *context);
    if (!context || !(context->queue = screen->acquire_queue(screen, shared))) {
        free(context);
        return NULL;
    }
    context->screen = screen;
    context->dump_commands = settings_get()->debug & DEBUG_COMMANDS;
    context->dump_flushes = settings_get()->debug & (DEBUG_FLUSHES | DEBUG_COMMANDS);
    pipe_set_scissor(context, NULL);
    return context;
}

struct pipe_context *pipe_context_create(struct pipe_screen *screen) { return create_context(screen, NULL); }

struct pipe_context *pipe_context_create_shared(const struct pipe_context *other)
{
    return create_context(other->screen, other->queue);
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
    fixed_function_finish(&context->fixed_function);
    context->screen->release_queue(context->queue);
    free(context);
}

uint64_t pipe_flush(struct pipe_context *context, const char *reason)
{
    return encoder_end_pass(context, reason, false);
}

void pipe_finish(struct pipe_context *context, const char *reason)
{
    pipe_fence_wait(context->screen, encoder_end_pass(context, reason, true));
}

uint64_t pipe_mark(struct pipe_context *context)
{
    /* What an object holds back is in no pass yet. */
    if (context->recorder.list)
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

bool pipe_fence_done(struct pipe_screen *screen, uint64_t fence) { return screen->fence_done(screen, fence); }
void pipe_fence_wait(struct pipe_screen *screen, uint64_t fence) { screen->fence_wait(screen, fence); }

bool pipe_query_result(struct pipe_context *context, struct pipe_query *query, bool wait, uint64_t *samples)
{
    if (query->unfinished_passes && query->last_pass == context->pass_number)
        encoder_end_pass(context, "a query's result is wanted", wait);
    if (query->unfinished_passes && wait)
        pipe_fence_wait(context->screen, context->last_fence);
    bool ready = !query->unfinished_passes;
    *samples = query->samples;
    return ready;
}

unsigned pipe_take_faults(struct pipe_context *context)
{
    unsigned faults = context->faults ? atomic_exchange(&context->faults, 0) : 0;
    context->losses += (faults & PIPE_FAULT_MEMORY) != 0;
    return faults;
}

const struct pipe_statistics *pipe_statistics(const struct pipe_context *context)
{
    return &context->statistics;
}
