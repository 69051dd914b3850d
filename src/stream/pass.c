/* Opens and closes the passes and segments of the stream. */
#include "stream/encoder.h"

#include "pipe/filter.h"
#include "pipe/tally.h"
#include "util/log.h"

enum { BINNED_BYTES_FOR_A_COST = 48 }; /* a typical vertex, and an entry */

/* Comes before everything but a command: what has been recorded must keep its place in the order. */
static void interrupt_recorder(struct pipe_context *context)
{
    if (UNLIKELY(context->recorder.list))
        recorder_interrupt(context, "a flush, a transfer or a change of framebuffer interrupts it");
}

void encoder_switch_pass(struct pipe_context *context, struct pipe_pass *pass)
{
    context->pass = pass;
    context->snapshots = (struct snapshots){0};
    memset(context->held, 0, sizeof context->held);
}

static void drop_all(const struct pipe_held *held)
{
    for (; held; held = held->next)
        ref_drop(held->object);
}

static void free_pass(void *object)
{
    struct pipe_pass *pass = object;
    drop_all(pass->borrowed);
    arena_finish(&pass->arena);
}

struct pipe_pass *encoder_create_pass(struct pipe_context *context)
{
    struct arena arena = {0};
    struct pipe_pass *pass = arena_allocate(&arena, context->screen->pass_size);
    if (!pass)
        return NULL;
    memset(pass, 0, context->screen->pass_size);
    *pass = (struct pipe_pass){.arena = arena,
                               .faults = &context->faults,
                               .statistics = &context->statistics,
                               .counted = tally_is_on()};
    ref_init(&pass->ref, free_pass);
    return pass;
}

struct pipe_pass *encoder_open_pass(struct pipe_context *context)
{
    interrupt_recorder(context);
    if (context->pass)
        return context->pass;
    struct pipe_pass *pass = encoder_create_pass(context);
    if (!pass) {
        context->faults |= PIPE_FAULT_MEMORY;
        return NULL;
    }
    context->pass = pass;
    context->pass_number++;
    context->pass_cost = 0;
    context->transfer_link = &pass->transfers;
    context->segment_link = &pass->segments;
    return pass;
}

void *encoder_allocate(struct pipe_context *context, size_t size)
{
    void *memory = arena_allocate(&context->pass->arena, size);
    if (UNLIKELY(!memory))
        context->faults |= PIPE_FAULT_MEMORY;
    return memory;
}

bool encoder_hold(struct pipe_context *context, struct pipe_held **list, const void *object)
{
    const void **cached = &context->held[(uintptr_t)object * 0x9e3779b97f4a7c15 >> 56];
    /* An image may be among `others` too. */
    bool shared_list = list == &context->pass->images || list == &context->pass->composed;
    if (!object || (*cached == object && !shared_list))
        return true;
    struct pipe_held *held = encoder_allocate(context, sizeof *held);
    if (!held)
        return false;
    *held = (struct pipe_held){*list, ref_take(object)};
    *list = held;
    *cached = object;
    context->pass_cost += list == &context->pass->textures ? TEXTURE_COST : 0;
    return true;
}

bool encoder_has_commands(struct pipe_context *context)
{
    interrupt_recorder(context);
    return context->pass && context->pass->segments;
}

/* Past some size a pass no longer fits the caches, and each of its commands costs more. Another pass costs
 * only a visit to each tile. */
static bool is_worth_cutting(const struct pipe_context *context)
{
    const struct pipe_framebuffer *framebuffer = &context->pass->framebuffer;
    return context->pass_cost > CACHED_PASS_COST && !context->segment && !context->pass->counted &&
           context->pass_cost > (size_t)framebuffer->width * framebuffer->height / PIXELS_FOR_A_COST &&
           !context->screen->wants_whole_passes(context->screen, framebuffer);
}

/* A queue of such passes would not fit either, so the caller helps with the one before. */
static void cut_pass(struct pipe_context *context)
{
    uint64_t previous = context->last_fence;
    encoder_end_pass(context, "the pass outgrows the caches", false);
    pipe_fence_wait(context->screen, previous);
}

struct pipe_pass *encoder_begin_commands(struct pipe_context *context)
{
    if (UNLIKELY(context->recorder.active) && recorder_takes_command(context))
        return context->pass;
    struct pipe_pass *pass = context->pass;
    if (pass && (context->pass_cost > MAX_PASS_COST || pipe_pass_bytes(pass) > MAX_PASS_BYTES))
        encoder_end_pass(context, "the pass is full", false);
    else if (pass && is_worth_cutting(context))
        cut_pass(context);
    pass = encoder_open_pass(context);
    if (!pass || pass->segments)
        return pass;

    const struct pipe_framebuffer *framebuffer = &context->bound.framebuffer;
    pass->framebuffer = *framebuffer;
    bool held = encoder_hold(context, &pass->others, framebuffer->depth.image) &&
                encoder_hold(context, &pass->others, framebuffer->stencil.image);
    for (int i = 0; i < PIPE_MAX_COLOR_TARGETS; i++)
        held = held && encoder_hold(context, &pass->others, framebuffer->color[i].image);
    return held ? pass : NULL;
}

static void end_segment(struct pipe_context *context, bool wait_follows)
{
    struct pipe_segment *segment = context->segment;
    context->segment = NULL;
    if (segment && segment->is_late) {
        /* Its bins are not there to be counted until the pass runs. */
        segment->pass->late_segments++;
        segment->pass->pinned_bytes += context->segment_cost * BINNED_BYTES_FOR_A_COST;
    } else if (segment) {
        context->screen->submit_segment(context->queue, segment, wait_follows);
    }
}

void encoder_add_command(struct pipe_context *context, const struct pipe_command *command, size_t cost)
{
    if (UNLIKELY(context->recorder.list))
        return recorder_add(context, command, cost);
    struct pipe_command *copy = encoder_allocate(context, sizeof *copy);
    if (!copy)
        return;
    if (!context->segment) {
        struct pipe_segment *segment = encoder_allocate(context, context->screen->segment_size);
        if (!segment)
            return;
        memset(segment, 0, context->screen->segment_size);
        segment->pass = context->pass;
        *context->segment_link = context->segment = segment;
        context->segment_link = &segment->next;
        context->segment_cost = 0;
        context->command_link = &segment->commands;
    }
    *copy = *command;
    *context->command_link = copy;
    context->command_link = &copy->next;
    const struct program *program = command->vertex_state ? command->vertex_state->program : NULL;
    if (program && program->textures)
        context->segment->is_late = true;

    context->pass_cost += cost + COMMAND_COST;
    context->segment_cost += cost + COMMAND_COST;
    if (context->segment_cost >= SEGMENT_COST)
        end_segment(context, false);
}

uint64_t encoder_end_pass(struct pipe_context *context, const char *reason, bool wait_follows)
{
    interrupt_recorder(context);
    struct pipe_pass *pass = context->pass;
    if (!pass)
        return context->last_fence;
    if (context->dump_commands)
        dump_pass(pass);
    if (context->dump_flushes)
        log_line("flush: %s", reason);
    end_segment(context, wait_follows);
    encoder_switch_pass(context, NULL);
    context->last_fence = context->screen->submit_pass(context->queue, pass, wait_follows);
    return context->recent_fences[++context->ended_passes % RECENT_FENCES] = context->last_fence;
}

struct use_visitor {
    void (*visit)(void *data, uint64_t *last_use);
    void *data;
};

static void visit_image(struct use_visitor visitor, struct pipe_image *image)
{
    if (image)
        visitor.visit(visitor.data, &image->last_use);
}

static void visit_transfer(struct use_visitor visitor, const struct pipe_transfer *transfer)
{
    visit_image(visitor, transfer->blit.source.image);
    visit_image(visitor, transfer->blit.destination.image);
    for (int i = 0; i < transfer->step_count; i++) {
        visit_image(visitor, transfer->steps[i].destination);
        FOR_EACH_BIT (unit, pipe_filter_units(&transfer->steps[i]))
            visit_image(visitor, transfer->steps[i].sources[unit].image);
    }
}

void pipe_pass_visit_uses(const struct pipe_pass *pass, void (*visit)(void *data, uint64_t *last_use),
                          void *data)
{
    const struct use_visitor visitor = {visit, data};
    for (const struct pipe_transfer *transfer = pass->transfers; transfer; transfer = transfer->next)
        visit_transfer(visitor, transfer);
    for (int i = 0; i < pass->framebuffer.color_count; i++)
        visit_image(visitor, pass->framebuffer.color[i].image);
    visit_image(visitor, pass->framebuffer.depth.image);
    visit_image(visitor, pass->framebuffer.stencil.image);
    for (const struct pipe_held *held = pass->images; held; held = held->next)
        visit_image(visitor, held->object);
    visit_image(visitor, pass->output.source.image);
    visit_image(visitor, pass->output.copy);
    if (pass->output.presenter)
        visit(data, &pass->output.presenter->last_use);
}

static void count_write(struct pipe_image *image)
{
    if (image)
        atomic_fetch_add_explicit(&image->writes, 1, memory_order_relaxed);
}

void pipe_pass_count_writes(const struct pipe_pass *pass)
{
    for (const struct pipe_transfer *transfer = pass->transfers; transfer; transfer = transfer->next) {
        count_write(transfer->blit.destination.image);
        for (int i = 0; i < transfer->step_count; i++)
            count_write(transfer->steps[i].destination);
    }
    for (int i = 0; i < PIPE_MAX_COLOR_TARGETS; i++)
        count_write(pass->framebuffer.color[i].image);
    count_write(pass->framebuffer.depth.image);
    count_write(pass->output.copy);
}

void pipe_pass_destroy(struct pipe_pass *pass)
{
    for (const struct pipe_held *held = pass->queries; held; held = held->next)
        ((struct pipe_query *)held->object)->unfinished_passes--;
    drop_all(pass->textures);
    drop_all(pass->images);
    drop_all(pass->composed);
    drop_all(pass->queries);
    drop_all(pass->others);
    ref_drop(pass);
}
