/* Records the commands that draw nothing: the brackets of objects, and halts. */
#include "stream/encoder.h"

#include <assert.h>

void encoder_begin_object(struct pipe_context *context, const struct pipe_object_label *label)
{
    assert(!context->in_object);
    context->in_object = true;
    size_t size = strlen(label->text) + 1;
    struct pipe_object_label *copy =
        encoder_begin_commands(context) ? encoder_allocate(context, sizeof *copy + size) : NULL;
    if (!copy)
        return;
    *copy = *label;
    copy->text = memcpy(copy + 1, label->text, size);
    encoder_add_command(context, &(struct pipe_command){.kind = PIPE_COMMAND_BEGIN_OBJECT, .begin = copy}, 0);
}

void encoder_end_object(struct pipe_context *context, const struct pipe_object_report *report,
                        const struct command_list *spared)
{
    assert(context->in_object && !context->recorder.active);
    struct pipe_pass *pass = encoder_begin_commands(context);
    struct pipe_object_report *copy = pass ? encoder_allocate(context, sizeof *copy) : NULL;
    if (copy && encoder_hold(context, &pass->others, spared)) {
        *copy = *report;
        copy->spared = spared ? spared->commands : NULL;
        encoder_add_command(context, &(struct pipe_command){.kind = PIPE_COMMAND_END_OBJECT, .end = copy}, 0);
    }
    context->in_object = false;
    if (context->halt_follows)
        pipe_halt(context);
}

void pipe_halt(struct pipe_context *context)
{
    context->halt_follows = context->in_object;
    if (context->in_object || !encoder_begin_commands(context))
        return;
    encoder_add_command(context, &(struct pipe_command){.kind = PIPE_COMMAND_HALT}, 0);
    context->pass->halts = true;
    encoder_end_pass(context, "a halt", false);
}
