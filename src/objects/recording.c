#include "objects/recording.h"

#include <stdlib.h>

static void destroy(void *object)
{
    struct recording *recording = object;
    ref_drop(recording->list);
    ref_drop(recording->outline);
    ref_drop(recording->pose);
    free(recording);
}

/* An object's buffer has 8-bit colour, which is not sRGB, and 24-bit depth. */
static bool suits_buffers(const struct pipe_framebuffer *framebuffer)
{
    for (int i = 0; i < framebuffer->color_count; i++) {
        const struct pipe_image *image = framebuffer->color[i].image;
        if (image && image->desc.format != PIPE_FORMAT_RGBA8 && image->desc.format != PIPE_FORMAT_RGBX8)
            return false;
    }
    const struct pipe_image *depth = framebuffer->depth.image;
    return !framebuffer->srgb && (!depth || depth->desc.format == PIPE_FORMAT_Z24);
}

static struct target_kind kind_of_target(const struct pipe_framebuffer *framebuffer)
{
    const struct pipe_image *depth = framebuffer->depth.image;
    return (struct target_kind){.width = framebuffer->width,
                                .height = framebuffer->height,
                                .samples = depth ? depth->desc.samples : 0,
                                .colors = framebuffer->color_count,
                                .window = framebuffer->window,
                                .stencil = framebuffer->stencil.image,
                                .suits_buffers = suits_buffers(framebuffer)};
}

bool recording_fits(const struct pipe_context *context, const struct recording *recording)
{
    struct target_kind now = kind_of_target(&context->bound.framebuffer), then = recording->target;
    return now.width == then.width && now.height == then.height && now.samples == then.samples &&
           now.colors == then.colors && now.window == then.window && now.stencil == then.stencil &&
           now.suits_buffers == then.suits_buffers;
}

struct recording *recording_create(const struct pipe_context *context, struct command_list *list,
                                   const struct pipe_placement *placement)
{
    struct recording *recording = malloc(sizeof *recording);
    if (!recording)
        return NULL;
    *recording = (struct recording){.list = ref_take(list),
                                    .placement = *placement,
                                    .target = kind_of_target(&context->bound.framebuffer)};
    ref_init(&recording->ref, destroy);
    return recording;
}

size_t recording_bytes(const struct recording *recording)
{
    return recording ? sizeof *recording + command_list_bytes(recording->list) : 0;
}

static const struct pipe_texture_desc *texture_of(const struct pipe_held *held)
{
    return &((const struct pipe_texture *)held->object)->desc;
}

static bool samples_image(const struct recording *recording, const struct pipe_image *image)
{
    for (const struct pipe_held *held = recording->list->pass->textures; image && held; held = held->next)
        if (pipe_texture_has_image(texture_of(held), image))
            return true;
    return false;
}

uint64_t recording_count_texture_writes(struct pipe_context *context, const struct recording *recording)
{
    /* Writes are counted when their pass is submitted. */
    const struct pipe_transfer *transfer =
        context->pass && recording->list->pass->textures ? context->pass->transfers : NULL;
    while (transfer && !samples_image(recording, transfer->blit.destination.image))
        transfer = transfer->next;
    if (transfer)
        encoder_end_pass(context, "an object's texture has changed", false);

    uint64_t writes = 0;
    for (const struct pipe_held *held = recording->list->pass->textures; held; held = held->next)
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
    const struct pipe_pixel_state *first = recording->list->commands->pixel_state;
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
    if (state->program && recording->target.colors > 1)
        return "its program draws to several colour buffers";
    return NULL;
}

const char *recording_find_obstacle(const struct pipe_context *context, const struct recording *recording)
{
    const struct pipe_framebuffer *targets = &context->bound.framebuffer;
    if (!recording->list->commands)
        return "it draws nothing";
    if (!recording->target.suits_buffers)
        return "its framebuffer has an sRGB or floating-point format";
    bool samples_target = samples_image(recording, targets->depth.image);
    for (int i = 0; i < targets->color_count; i++)
        samples_target = samples_target || samples_image(recording, targets->color[i].image);
    if (samples_target)
        return "it samples its own target";
    for (const struct pipe_command *command = recording->list->commands; command; command = command->next) {
        const char *obstacle = command_has_vertices(command)
                                   ? find_draw_obstacle(recording, command->pixel_state)
                                   : "it clears, or draws pixel rectangles";
        if (obstacle)
            return obstacle;
    }
    return NULL;
}
