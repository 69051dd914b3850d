#include "objects/recording.h"

#include <stdlib.h>

struct copy {
    struct ref ref;
    size_t size;
    int index_size; /* that `span` was found for, or 0 */
    struct span span;
    _Alignas(ARENA_ALIGNMENT) char bytes[];
};

static void destroy(void *object)
{
    struct recording *recording = object;
    for (const struct pipe_held *held = recording->copies; held; held = held->next)
        ref_drop(held->object);
    pipe_pass_destroy(recording->pass);
    ref_drop(recording->outline);
    ref_drop(recording->pose);
    free(recording);
}

static struct target_kind kind_of_target(const struct pipe_framebuffer *framebuffer)
{
    const struct pipe_image *depth = framebuffer->depth.image;
    return (struct target_kind){.width = framebuffer->width,
                                .height = framebuffer->height,
                                .samples = depth ? depth->desc.samples : 0,
                                .window = framebuffer->window,
                                .color = framebuffer->color_count,
                                .stencil = framebuffer->stencil.image};
}

bool recording_fits(const struct pipe_context *context, const struct recording *recording)
{
    struct target_kind now = kind_of_target(&context->bound.framebuffer), then = recording->target;
    return now.width == then.width && now.height == then.height && now.samples == then.samples &&
           now.window == then.window && now.color == then.color && now.stencil == then.stencil;
}

struct recording *recording_create(struct pipe_context *context, const struct recording *last)
{
    struct recording *recording = malloc(sizeof *recording);
    struct pipe_pass *pass = recording ? encoder_create_pass(context) : NULL;
    if (!pass) {
        free(recording);
        return NULL;
    }
    *recording = (struct recording){.pass = pass,
                                    .command_link = &recording->commands,
                                    .copy_link = &recording->copies,
                                    .expected_copy = last ? last->copies : NULL,
                                    .placement = context->objects.frame.placement,
                                    .target = kind_of_target(&context->bound.framebuffer)};
    ref_init(&recording->ref, destroy);
    return recording;
}

size_t recording_bytes(const struct recording *recording)
{
    return recording ? sizeof *recording + recording->pass->arena.bytes + recording->copied_bytes : 0;
}

void recording_add(struct pipe_context *context, const struct pipe_command *command, size_t cost)
{
    struct recording *recording = context->objects.recording;
    struct recorded_command *recorded = encoder_allocate(context, sizeof *recorded);
    if (!recorded)
        return;
    *recorded = (struct recorded_command){*command, cost};
    *recording->command_link = &recorded->command;
    recording->command_link = &recorded->command.next;
    recording->cost += cost + COMMAND_COST;
}

static struct copy *find_or_make_copy(struct recording *recording, const void *bytes, size_t size)
{
    const struct pipe_held *expected = recording->expected_copy;
    if (expected) {
        const struct copy *old = expected->object;
        recording->expected_copy = expected->next;
        if (old->size == size && memcmp(old->bytes, bytes, size) == 0)
            return ref_take(old);
    }
    recording->new_copies = true;
    struct copy *copy = malloc(sizeof *copy + size + ARENA_SLACK);
    if (!copy)
        return NULL;
    ref_init(&copy->ref, free);
    copy->size = size;
    copy->index_size = 0;
    memcpy(copy->bytes, bytes, size);
    return copy;
}

const void *recording_copy(struct pipe_context *context, const void *bytes, size_t size)
{
    struct recording *recording = context->objects.recording;
    struct pipe_held *held = encoder_allocate(context, sizeof *held);
    struct copy *copy = held ? find_or_make_copy(recording, bytes, size) : NULL;
    if (!copy) {
        context->faults |= PIPE_FAULT_MEMORY;
        return NULL;
    }
    *held = (struct pipe_held){.object = copy};
    *recording->copy_link = held;
    recording->copy_link = &held->next;
    recording->copied_bytes += sizeof *copy + size + ARENA_SLACK;
    return copy->bytes;
}

struct span recording_index_span(const void *indices, int index_size)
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

void recording_play(struct pipe_context *context, const struct recording *recording)
{
    struct pipe_pass *pass = recording->commands ? encoder_begin_commands(context) : NULL;
    if (!pass || !encoder_hold(context, &pass->others, recording) ||
        !encoder_hold(context, &pass->borrowed, recording->pass) ||
        !hold_all(context, &pass->textures, recording->pass->textures) ||
        !hold_all(context, &pass->images, recording->pass->images))
        return;
    pass->result_bytes += recording_bytes(recording);
    for (const struct pipe_command *command = recording->commands; command; command = command->next) {
        struct recorded_command recorded = *(const struct recorded_command *)command;
        recorded.command.next = NULL;
        encoder_add_command(context, &recorded.command, recorded.cost);
    }
}

static const struct pipe_texture_desc *texture_of(const struct pipe_held *held)
{
    return &((const struct pipe_texture *)held->object)->desc;
}

static bool samples_image(const struct recording *recording, const struct pipe_image *image)
{
    for (const struct pipe_held *held = recording->pass->textures; image && held; held = held->next)
        if (pipe_texture_has_image(texture_of(held), image))
            return true;
    return false;
}

uint64_t recording_count_texture_writes(struct pipe_context *context, const struct recording *recording)
{
    /* Writes are counted when their pass is submitted. */
    const struct pipe_transfer *transfer =
        context->pass && recording->pass->textures ? context->pass->transfers : NULL;
    while (transfer && !samples_image(recording, transfer->blit.destination.image))
        transfer = transfer->next;
    if (transfer)
        encoder_end_pass(context, "an object's texture has changed", false);

    uint64_t writes = 0;
    for (const struct pipe_held *held = recording->pass->textures; held; held = held->next)
        for (int face = 0; face < pipe_texture_faces(texture_of(held)); face++)
            for (int level = 0; level < texture_of(held)->levels; level++)
                writes += texture_of(held)->images[face][level]->writes;
    return writes;
}

static bool replaces(struct pipe_blend_func func)
{
    return func.equation == PIPE_ADD && func.source == PIPE_FACTOR_ONE &&
           func.destination == PIPE_FACTOR_ZERO;
}

/* Each sample must end with the one fragment that wins the depth test, whatever the target held before. */
static const char *find_draw_obstacle(const struct recording *recording, const struct pipe_pixel_state *state)
{
    const struct pipe_pixel_state *first = recording->commands->pixel_state;
    const struct pipe_depth_stencil *tests = state->depth_stencil;
    const struct pipe_blend *blend = state->blend;
    if (!recording->target.samples || !tests->depth_test || !tests->depth_write)
        return "it does not test and write depth";
    if (tests->depth_func == PIPE_NEVER || tests->depth_func == PIPE_EQUAL ||
        tests->depth_func == PIPE_NOTEQUAL)
        return "its depth function does not order fragments";
    if (tests->depth_func != first->depth_stencil->depth_func ||
        blend->color_mask != first->blend->color_mask)
        return "it changes the depth function or the colour mask";
    if (tests->stencil_test && recording->target.stencil)
        return "it tests the stencil";
    if (blend->logic || (blend->enabled && !(replaces(blend->rgb) && replaces(blend->alpha))))
        return "it blends";
    return NULL;
}

const char *recording_find_obstacle(const struct pipe_context *context, const struct recording *recording)
{
    const struct pipe_framebuffer *targets = &context->bound.framebuffer;
    if (!recording->commands)
        return "it draws nothing";
    bool samples_target = samples_image(recording, targets->depth.image);
    for (int i = 0; i < targets->color_count; i++)
        samples_target = samples_target || samples_image(recording, targets->color[i].image);
    if (samples_target)
        return "it samples its own target";
    for (const struct pipe_command *command = recording->commands; command; command = command->next) {
        const char *obstacle = command_has_vertices(command)
                                   ? find_draw_obstacle(recording, command->pixel_state)
                                   : "it clears, or draws pixel rectangles";
        if (obstacle)
            return obstacle;
    }
    return NULL;
}
