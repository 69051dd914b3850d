/* Which colour buffers are drawn to, and which is read. */
#include "gl/context.h"
#include "gl/framebuffer/object.h"

unsigned framebuffer_window_buffers(GLenum buffer)
{
    switch (buffer) {
    case GL_FRONT:
    case GL_FRONT_LEFT: return BUFFER_FRONT;
    case GL_BACK:
    case GL_BACK_LEFT: return BUFFER_BACK;
    case GL_LEFT:
    case GL_FRONT_AND_BACK: return BUFFER_FRONT | BUFFER_BACK;
    case GL_RIGHT:
    case GL_FRONT_RIGHT:
    case GL_BACK_RIGHT: return BUFFER_MISSING;
    default: return buffer >= GL_AUX0 && buffer <= GL_AUX3 ? BUFFER_MISSING : 0;
    }
}

struct color_buffers *framebuffer_color_buffers(const struct gl_context *context, bool draw)
{
    struct framebuffer_state *state = (struct framebuffer_state *)&context->framebuffer;
    struct gl_framebuffer *bound = draw ? state->draw : state->read;
    return bound ? &bound->buffers : &state->buffers;
}

static GLenum check_buffer(const struct gl_context *context, bool draw, GLenum buffer)
{
    unsigned attachment = buffer - GL_COLOR_ATTACHMENT0, buffers = framebuffer_window_buffers(buffer);
    if (buffer == GL_NONE)
        return GL_NO_ERROR;
    if (!buffers && attachment > GL_COLOR_ATTACHMENT31 - GL_COLOR_ATTACHMENT0)
        return GL_INVALID_ENUM;
    if (draw ? context->framebuffer.draw : context->framebuffer.read)
        return attachment < FRAMEBUFFER_MAX_COLOR_ATTACHMENTS ? GL_NO_ERROR : GL_INVALID_OPERATION;
    /* As in Mesa, either name reaches a single buffer. */
    return buffers & (BUFFER_FRONT | BUFFER_BACK) ? GL_NO_ERROR : GL_INVALID_OPERATION;
}

GLenum framebuffer_set_draw_buffers(struct gl_context *context, const GLenum buffers[PIPE_MAX_COLOR_TARGETS])
{
    for (int i = 0; i < PIPE_MAX_COLOR_TARGETS; i++) {
        GLenum error = check_buffer(context, true, buffers[i]);
        if (error)
            return error;
    }
    gl_store(context, DIRTY_FRAMEBUFFER, framebuffer_color_buffers(context, true)->draw, buffers,
             PIPE_MAX_COLOR_TARGETS * sizeof *buffers);
    return GL_NO_ERROR;
}

GLenum framebuffer_set_read_buffer(struct gl_context *context, GLenum buffer)
{
    GLenum error = check_buffer(context, false, buffer);
    /* An object's read buffer counts towards its completeness. */
    if (!error && context->framebuffer.read)
        SET_STATE(context, DIRTY_FRAMEBUFFER, context->framebuffer.read->buffers.read, buffer);
    else if (!error)
        context->framebuffer.buffers.read = buffer;
    return error;
}

void framebuffer_choose_buffer(struct gl_context *context, bool draw, GLenum buffer)
{
    GLenum error = draw
                       ? framebuffer_set_draw_buffers(context, (const GLenum[PIPE_MAX_COLOR_TARGETS]){buffer})
                       : framebuffer_set_read_buffer(context, buffer);
    if (error)
        gl_error(context, error, "the framebuffer has no colour buffer 0x%04x", buffer);
}

/* The rules that a list has beyond those for one buffer. */
static GLenum check_entry(const struct gl_context *context, const GLenum *buffers, int count, int number)
{
    const GLenum buffer = buffers[number];
    const bool is_window = !context->framebuffer.draw;
    if (gl_is(context, IN_ES)) {
        bool in_place =
            buffer == GL_NONE || buffer == (is_window ? GL_BACK : GL_COLOR_ATTACHMENT0 + (GLenum)number);
        return check_buffer(context, true, buffer) ?: in_place ? GL_NO_ERROR : GL_INVALID_OPERATION;
    }
    /* Later versions, and Mesa, let GL_BACK stand alone. */
    if (buffer >= GL_FRONT && buffer <= GL_FRONT_AND_BACK && !(buffer == GL_BACK && is_window && count == 1))
        return GL_INVALID_ENUM;
    return buffer && gl_enum_index(buffers, number, buffer) >= 0 ? GL_INVALID_OPERATION
                                                                 : check_buffer(context, true, buffer);
}

void gl_DrawBuffers(struct gl_context *context, GLsizei count, const GLenum *buffers)
{
    if (count < 0 || count > PIPE_MAX_COLOR_TARGETS || (count && !buffers))
        return gl_error(context, GL_INVALID_VALUE, "it takes a list of 0 to %d buffers",
                        PIPE_MAX_COLOR_TARGETS);
    if (gl_is(context, IN_ES) && !context->framebuffer.draw && count != 1)
        return gl_error(context, GL_INVALID_OPERATION, "the default framebuffer has one draw buffer");
    GLenum all[PIPE_MAX_COLOR_TARGETS] = {0};
    for (int i = 0; i < count; i++) {
        GLenum error = check_entry(context, buffers, count, i);
        if (error)
            return gl_error(context, error, "draw buffer %d cannot be 0x%04x", i, buffers[i]);
        all[i] = buffers[i];
    }
    framebuffer_set_draw_buffers(context, all);
}

/* It is a hint. A tile that is not drawn to costs nothing here, so there is nothing to gain from it. */
void gl_DiscardFramebufferEXT(struct gl_context *context, GLenum target, GLsizei count,
                              const GLenum *attachments)
{
    if (target != GL_FRAMEBUFFER)
        return gl_error_enum(context, "framebuffer target", target);
    if (count < 0 || (count && !attachments))
        return gl_error(context, GL_INVALID_VALUE, "there is no list of %d attachments", count);
    for (const GLenum *point = attachments; point < attachments + count; point++) {
        bool of_object = *point == GL_DEPTH_ATTACHMENT || *point == GL_STENCIL_ATTACHMENT ||
                         *point - GL_COLOR_ATTACHMENT0 < FRAMEBUFFER_MAX_COLOR_ATTACHMENTS;
        if (context->framebuffer.draw ? !of_object : *point < GL_COLOR || *point > GL_STENCIL)
            return gl_error_enum(context, "attachment of this framebuffer", *point);
    }
}
