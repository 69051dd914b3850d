/* Records what moves pixels into, between and out of images. */
#include "pipe/rect.h"
#include "pipe/tally.h"
#include "stream/encoder.h"

enum {
    MAX_TEXTURES_SEARCHED = 512,
    MAX_STAGED_BYTES = 16 << 20,
    MIN_REPLACED_BYTES = 256 << 10,
    MIN_DIRECT_BYTES = 64 << 10
};

static size_t staged_bytes(const struct pipe_pass *pass) { return pass->arena.bytes + pass->pinned_bytes; }

/* May say yes when unsure. */
static bool commands_use(const struct pipe_pass *pass, const struct pipe_image *image)
{
    const struct pipe_framebuffer *targets = &pass->framebuffer;
    for (int i = 0; i < targets->color_count; i++)
        if (targets->color[i].image == image)
            return true;
    if (targets->depth.image == image || targets->stencil.image == image || pass->images)
        return true;
    int searched = 0;
    for (const struct pipe_held *held = pass->textures; held; held = held->next)
        if (++searched > MAX_TEXTURES_SEARCHED ||
            pipe_texture_has_image(&((const struct pipe_texture *)held->object)->desc, image))
            return true;
    return false;
}

/* A pass runs its transfers first, so one that touches what its commands use must start the next pass. */
static struct pipe_transfer *begin_transfer(struct pipe_context *context, struct pipe_image *source,
                                            struct pipe_image *destination)
{
    if (encoder_has_commands(context) &&
        (commands_use(context->pass, destination) || (source && commands_use(context->pass, source))))
        encoder_end_pass(
            context, source ? "a copy needs earlier drawing" : "an upload changes an image in use", false);
    else if (context->pass && staged_bytes(context->pass) > MAX_STAGED_BYTES)
        encoder_end_pass(context, "many transfers are waiting", false);

    struct pipe_pass *pass = encoder_open_pass(context);
    if (!pass || !encoder_hold(context, &pass->others, source) ||
        !encoder_hold(context, &pass->others, destination))
        return NULL;
    pipe_image_mark_used(source);
    pipe_image_mark_used(destination);
    return encoder_allocate(context, sizeof(struct pipe_transfer));
}

void encoder_add_transfer(struct pipe_context *context, struct pipe_transfer *transfer)
{
    *context->transfer_link = transfer;
    context->transfer_link = &transfer->next;
}

/* Draws keep deleted textures alive. Counting new ones, with the forms that sampling adds, bounds that
 * memory. */
static void count_new_image(struct pipe_context *context, size_t bytes)
{
    if (!encoder_has_commands(context))
        return;
    if (staged_bytes(context->pass) > MAX_STAGED_BYTES && bytes >= MIN_REPLACED_BYTES)
        encoder_end_pass(context, "many new images are in use", false);
    else
        context->pass->pinned_bytes += 3 * bytes;
}

/* Stages the texels in an image of their own, so that they need no second copy. */
static void *stage_replacement(struct pipe_context *context, struct pipe_transfer *transfer, size_t bytes)
{
    const struct pipe_image *replaced = transfer->blit.destination.image;
    struct pipe_image *image = pipe_image_create(context->screen, &replaced->desc);
    void *texels = image && encoder_hold(context, &context->pass->others, image)
                       ? context->screen->image_initial_texels(context->screen, image)
                       : NULL;
    transfer->replacement = image;
    context->pass->pinned_bytes += bytes;
    ref_drop(image);
    return texels;
}

void *pipe_upload(struct pipe_context *context, struct pipe_image *image, const struct pipe_box *box)
{
    const struct pipe_image_desc *desc = &image->desc;
    size_t bytes = pipe_format_size(image->desc.format, box->width, box->height) * box->depth;
    bool whole = box->width == desc->width && box->height == desc->height && box->depth == desc->depth &&
                 desc->samples == 1;
    if (whole && !atomic_exchange(&image->used, true)) {
        count_new_image(context,
                        pipe_format_size(pipe_format_expanded(desc->format), box->width, box->height) *
                            box->depth);
        return context->screen->image_initial_texels(context->screen, image);
    }

    struct pipe_transfer *transfer = begin_transfer(context, NULL, image);
    if (!transfer)
        return NULL;
    *transfer =
        (struct pipe_transfer){.kind = PIPE_TRANSFER_UPLOAD, .box = *box, .blit.destination.image = image};
    void *texels = whole && bytes >= MIN_REPLACED_BYTES ? stage_replacement(context, transfer, bytes)
                                                        : encoder_allocate(context, bytes);
    transfer->texels = texels;
    if (texels)
        encoder_add_transfer(context, transfer);
    return texels;
}

/* May say yes when unsure. */
static bool open_pass_uses(struct pipe_context *context, const struct pipe_image *image)
{
    if (encoder_has_commands(context) && commands_use(context->pass, image))
        return true;
    int searched = 0;
    for (const struct pipe_held *held = context->pass ? context->pass->others : NULL; held; held = held->next)
        if (++searched > MAX_TEXTURES_SEARCHED || held->object == image)
            return true;
    return false;
}

bool pipe_write(struct pipe_context *context, struct pipe_image *image, const struct pipe_box *box,
                struct pipe_writer writer)
{
    size_t size = pipe_format_size(image->desc.format, box->width, 1);
    int rows = pipe_format_units(image->desc.format, box->height) * box->depth;
    /* Sharing contexts' passes wait while an image is written in place, so slow work is not done there. The
     * model must see every upload in the stream, since it flushes the chip's caches. */
    if (size * rows >= MIN_DIRECT_BYTES && box->depth == 1 && image->used && !tally_is_on() &&
        writer.effort <= (int64_t)box->width * box->height && !open_pass_uses(context, image) &&
        context->screen->write_if_idle(context->queue, image, box, &writer))
        return true;
    void *texels = pipe_upload(context, image, box);
    if (texels)
        pipe_fill(context, writer, rows, (struct pipe_memory){.pixels = texels, .stride = (ptrdiff_t)size});
    return texels;
}

void pipe_fill(struct pipe_context *context, struct pipe_writer writer, int rows, struct pipe_memory to)
{
    context->screen->fill(context->queue, &writer, rows, to);
}

static struct pipe_rect upright(struct pipe_rect rect)
{
    return (struct pipe_rect){MIN(rect.x0, rect.x1), MIN(rect.y0, rect.y1), MAX(rect.x0, rect.x1),
                              MAX(rect.y0, rect.y1)};
}

static void add_blit(struct pipe_context *context, const struct pipe_blit *blit)
{
    struct arguments {
        struct pipe_rect scissor;
        enum pipe_swizzle swizzle[4];
    };
    struct pipe_rect scissor = rect_intersect(upright(blit->to), rect_of_image(blit->destination.image));
    if (blit->scissor)
        scissor = rect_intersect(scissor, *blit->scissor);
    if (rect_is_empty(scissor))
        return;
    struct pipe_transfer *transfer = begin_transfer(context, blit->source.image, blit->destination.image);
    struct arguments *arguments = transfer ? encoder_allocate(context, sizeof *arguments) : NULL;
    if (!arguments)
        return;
    arguments->scissor = scissor;
    *transfer = (struct pipe_transfer){.kind = PIPE_TRANSFER_BLIT, .blit = *blit};
    transfer->blit.scissor = &arguments->scissor;
    if (blit->swizzle)
        transfer->blit.swizzle = memcpy(arguments->swizzle, blit->swizzle, sizeof arguments->swizzle);
    encoder_add_transfer(context, transfer);
}

static int shifted(int coordinate, int origin) { return (int)MAX((int64_t)coordinate - origin, INT32_MIN); }

void pipe_blit(struct pipe_context *context, const struct pipe_blit *blit)
{
    struct pipe_rect used = rect_intersect(upright(blit->from), rect_of_image(blit->source.image));
    if (rect_is_empty(used))
        return;
    if (blit->source.image != blit->destination.image) {
        add_blit(context, blit);
        return;
    }

    /* The back end copies tiles in any order, so a copy within an image goes through another. */
    struct pipe_image_desc desc = blit->source.image->desc;
    desc.width = used.x1 - used.x0;
    desc.height = used.y1 - used.y0;
    desc.depth = 1;
    desc.format = pipe_format_expanded(desc.format);
    struct pipe_image *between = pipe_image_create(context->screen, &desc);
    if (!between) {
        context->faults |= PIPE_FAULT_MEMORY;
        return;
    }
    add_blit(context, &(struct pipe_blit){.source = blit->source,
                                          .destination.image = between,
                                          .from = used,
                                          .to = rect_of_image(between)});
    struct pipe_blit back = *blit;
    back.source = (struct pipe_surface){.image = between};
    back.from = (struct pipe_rect){shifted(back.from.x0, used.x0), shifted(back.from.y0, used.y0),
                                   shifted(back.from.x1, used.x0), shifted(back.from.y1, used.y0)};
    add_blit(context, &back);
    ref_drop(between);
}

static bool set_output(struct pipe_context *context, const struct pipe_output *output)
{
    struct pipe_pass *pass = encoder_open_pass(context);
    if (!pass || !encoder_hold(context, &pass->others, output->source.image) ||
        !encoder_hold(context, &pass->others, output->copy) ||
        !encoder_hold(context, &pass->others, output->presenter) ||
        !encoder_hold(context, &pass->others, output->overlay))
        return false;
    pipe_image_mark_used(output->source.image);
    pipe_image_mark_used(output->copy);
    pass->output = *output;
    return true;
}

static void read_output(struct pipe_context *context, const struct pipe_output *output)
{
    if ((context->pass || !context->screen->read_if_idle(context->queue, output)) &&
        set_output(context, output))
        pipe_finish(context, "pixels are read");
}

void pipe_read(struct pipe_context *context, struct pipe_surface source, const struct pipe_rect *rect,
               const struct pipe_memory *memory)
{
    if (!rect_is_empty(*rect))
        read_output(context,
                    &(struct pipe_output){
                        .kind = PIPE_OUTPUT_READ, .source = source, .rect = *rect, .memory = *memory});
}

void pipe_read_spans(struct pipe_context *context, struct pipe_surface source, const struct pipe_rect *rect,
                     struct pipe_reader reader)
{
    if (!rect_is_empty(*rect))
        read_output(context,
                    &(struct pipe_output){
                        .kind = PIPE_OUTPUT_READ, .source = source, .rect = *rect, .reader = reader});
}

bool pipe_read_packed(struct pipe_context *context, struct pipe_surface source, void *bytes, size_t stride)
{
    bool was_packed = false;
    /* In a pass of its own, the read needs no place among the tiles. */
    if (encoder_has_commands(context))
        pipe_flush(context, "texels are read");
    read_output(context, &(struct pipe_output){.kind = PIPE_OUTPUT_READ_PACKED,
                                               .source = source,
                                               .memory = {.pixels = bytes, .stride = (ptrdiff_t)stride},
                                               .was_packed = &was_packed});
    return was_packed;
}

void pipe_present(struct pipe_context *context, struct pipe_image *image, struct pipe_image *copy,
                  struct pipe_presenter *presenter)
{
    struct pipe_output output = {.kind = PIPE_OUTPUT_PRESENT,
                                 .source.image = image,
                                 .rect = rect_of_image(image),
                                 .copy = copy,
                                 .presenter = presenter,
                                 .overlay = presenter ? presenter->overlay : NULL};
    if (!set_output(context, &output))
        return;
    uint64_t previous = context->last_frame_fence;
    context->last_frame_fence = encoder_end_pass(context, "a frame is presented", false);
    pipe_fence_wait(context->screen, previous);
}
