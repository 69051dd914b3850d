#include "pipe/filter.h"
#include "stream/encoder.h"

static bool hold_image(struct pipe_context *context, struct pipe_image *image)
{
    pipe_image_mark_used(image);
    return encoder_hold(context, &context->pass->others, image);
}

static bool copy_step(struct pipe_context *context, struct pipe_filter_step *copy,
                      const struct pipe_filter_step *step)
{
    *copy = *step;
    FOR_EACH_BIT (unit, pipe_filter_units(step))
        if (!hold_image(context, step->sources[unit].image) ||
            !encoder_hold(context, &context->pass->others, step->sources[unit].table))
            return false;
    size_t bytes = step->program ? step->program->whole->constant_count * sizeof *step->constants : 0;
    void *constants = encoder_allocate(context, bytes);
    copy->constants = constants && bytes ? memcpy(constants, step->constants, bytes) : constants;
    return constants && hold_image(context, step->destination) &&
           encoder_hold(context, &context->pass->others, step->program);
}

void pipe_filter_images(struct pipe_context *context, const struct pipe_filter_step *steps, int count)
{
    if (!count)
        return;
    if (encoder_has_commands(context))
        encoder_end_pass(context, "a filter needs earlier drawing", false);
    if (!encoder_open_pass(context))
        return;
    struct pipe_transfer *transfer = encoder_allocate(context, sizeof *transfer);
    struct pipe_filter_step *copies = encoder_allocate(context, count * sizeof *copies);
    if (!transfer || !copies)
        return;
    for (int i = 0; i < count; i++)
        if (!copy_step(context, &copies[i], &steps[i]))
            return;
    *transfer = (struct pipe_transfer){.kind = PIPE_TRANSFER_FILTER, .steps = copies, .step_count = count};
    encoder_add_transfer(context, transfer);
}
