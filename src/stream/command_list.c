#include "stream/encoder.h"

#include <assert.h>
#include <stdlib.h>

struct listed_command {
    struct pipe_command command;
    size_t cost;
};

struct copy {
    struct ref ref;
    size_t size;
    int index_size; /* that `span` was found for, or 0 */
    struct span span;
    _Alignas(ARENA_ALIGNMENT) char bytes[];
};

static void destroy_list(void *object)
{
    struct command_list *list = object;
    for (const struct pipe_held *held = list->copies; held; held = held->next)
        ref_drop(held->object);
    pipe_pass_destroy(list->pass);
    free(list);
}

static struct command_list *create_list(struct pipe_context *context, const struct command_list *previous)
{
    struct command_list *list = malloc(sizeof *list);
    struct pipe_pass *pass = list ? encoder_create_pass(context) : NULL;
    if (!pass) {
        free(list);
        return NULL;
    }
    *list = (struct command_list){.pass = pass,
                                  .command_link = &list->commands,
                                  .copy_link = &list->copies,
                                  .expected_copy = previous ? previous->copies : NULL};
    ref_init(&list->ref, destroy_list);
    return list;
}

size_t command_list_bytes(const struct command_list *list)
{
    return sizeof *list + pipe_pass_bytes(list->pass) + list->copied_bytes;
}

void recorder_start(struct pipe_context *context, const struct command_list *previous)
{
    assert(!context->recorder.active);
    context->recorder = (struct recorder){.active = true, .previous = previous};
}

struct command_list *recorder_stop(struct pipe_context *context)
{
    struct recorder *recorder = &context->recorder;
    struct command_list *list = recorder->list;
    if (list)
        encoder_switch_pass(context, recorder->displaced_pass);
    recorder->list = NULL;
    recorder->active = false;
    return list;
}

void recorder_interrupt(struct pipe_context *context, const char *reason)
{
    struct command_list *list = recorder_stop(context);
    context->recorder.interruption = reason;
    if (list)
        command_list_play(context, list);
    ref_drop(list);
}

bool recorder_takes_command(struct pipe_context *context)
{
    struct recorder *recorder = &context->recorder;
    const struct command_list *list = recorder->list;
    if (context->bound.query) {
        recorder_interrupt(context, "a query counts its samples");
    } else if (list && (list->cost > MAX_PASS_COST || command_list_bytes(list) > MAX_PASS_BYTES)) {
        recorder_interrupt(context, "it is too large to keep");
    } else if (!list) {
        recorder->list = create_list(context, recorder->previous);
        recorder->displaced_pass = context->pass;
        if (recorder->list)
            encoder_switch_pass(context, recorder->list->pass);
        else
            recorder_interrupt(context, "memory ran out");
    }
    return recorder->active;
}

void recorder_add(struct pipe_context *context, const struct pipe_command *command, size_t cost)
{
    struct command_list *list = context->recorder.list;
    struct listed_command *listed = encoder_allocate(context, sizeof *listed);
    if (!listed)
        return;
    *listed = (struct listed_command){*command, cost};
    *list->command_link = &listed->command;
    list->command_link = &listed->command.next;
    list->cost += cost + COMMAND_COST;
}

static struct copy *find_or_make_copy(struct command_list *list, const void *bytes, size_t size)
{
    const struct pipe_held *expected = list->expected_copy;
    if (expected) {
        const struct copy *old = expected->object;
        list->expected_copy = expected->next;
        if (old->size == size && memcmp(old->bytes, bytes, size) == 0)
            return ref_take(old);
    }
    list->new_copies = true;
    struct copy *copy = malloc(sizeof *copy + size + ARENA_SLACK);
    if (!copy)
        return NULL;
    ref_init(&copy->ref, free);
    copy->size = size;
    copy->index_size = 0;
    memcpy(copy->bytes, bytes, size);
    return copy;
}

const void *recorder_copy(struct pipe_context *context, const void *bytes, size_t size)
{
    struct command_list *list = context->recorder.list;
    struct pipe_held *held = encoder_allocate(context, sizeof *held);
    struct copy *copy = held ? find_or_make_copy(list, bytes, size) : NULL;
    if (!copy) {
        context->faults |= PIPE_FAULT_MEMORY;
        return NULL;
    }
    *held = (struct pipe_held){.object = copy};
    *list->copy_link = held;
    list->copy_link = &held->next;
    list->copied_bytes += sizeof *copy + size + ARENA_SLACK;
    return copy->bytes;
}

struct span recorder_index_span(const void *indices, int index_size)
{
    struct copy *copy = CONTAINER_OF(indices, struct copy, bytes);
    if (copy->index_size != index_size) {
        copy->index_size = index_size;
        copy->span = (struct span){UINT32_MAX, 0};
        capture_widen_span(&copy->span, indices, copy->size / index_size, index_size);
    }
    return copy->span;
}

static bool hold_all(struct pipe_context *context, struct pipe_held **list, const struct pipe_held *held)
{
    for (; held; held = held->next)
        if (!encoder_hold(context, list, held->object))
            return false;
    return true;
}

void command_list_play(struct pipe_context *context, const struct command_list *list)
{
    struct pipe_pass *pass = list->commands ? encoder_begin_commands(context) : NULL;
    if (!pass || !encoder_hold(context, &pass->others, list) ||
        !encoder_hold(context, &pass->borrowed, list->pass) ||
        !hold_all(context, &pass->textures, list->pass->textures) ||
        !hold_all(context, &pass->images, list->pass->images))
        return;
    pass->pinned_bytes += command_list_bytes(list);
    for (const struct pipe_command *command = list->commands; command; command = command->next) {
        struct listed_command listed = *(const struct listed_command *)command;
        listed.command.next = NULL;
        encoder_add_command(context, &listed.command, listed.cost);
    }
}
