/* What the bound framebuffers amount to: completeness, colour buffers and bit depths. */
#include "gl/framebuffer/access.h"
#include "gl/framebuffer/object.h"
#include "gl/topic.h"

enum { BUFFER_FRONT = 1, BUFFER_BACK = 2, BUFFER_MISSING = 4 };

/* The buffers of a default framebuffer that an enum names. 0 if it names none in any framebuffer. */
static unsigned window_buffers(GLenum buffer)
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

static void describe_color(struct framebuffer_view *view, GLenum base)
{
    view->color_base = base;
    for (enum format_channel channel = CHANNEL_RED; channel <= CHANNEL_ALPHA; channel++)
        view->color_bits[channel] = base_format_target_bits(base, channel);
}

static struct framebuffer_view window_view(const struct gl_drawable *drawable, GLenum color_buffer)
{
    if (!drawable)
        return (struct framebuffer_view){.status = GL_FRAMEBUFFER_UNDEFINED};
    const struct gl_config *config = &drawable->config;
    struct framebuffer_view view = {
        .status = GL_FRAMEBUFFER_COMPLETE,
        .targets = {.width = drawable->width,
                    .height = drawable->height,
                    .window = true,
                    .depth.image = drawable->depth,
                    .stencil.image = drawable->stencil},
        .samples = config->samples > 1 ? config->samples : 0,
        .depth_bits = drawable->depth ? 24 : 0,
        .stencil_bits = drawable->stencil ? 8 : 0,
        .accum_bits = config->accum ? 16 : 0,
        .double_buffered = config->double_buffered,
    };
    describe_color(&view, config->alpha ? GL_RGBA : GL_RGB);

    /* A context keeps its choice when it moves to a drawable that has only the other buffer. */
    unsigned buffers = window_buffers(color_buffer);
    if (buffers && !(drawable->front && drawable->back))
        buffers = drawable->front ? BUFFER_FRONT : BUFFER_BACK;
    view.front = buffers & BUFFER_FRONT;
    if (buffers & BUFFER_FRONT && drawable->front)
        view.targets.color[view.targets.color_count++].image = drawable->front;
    if (buffers & BUFFER_BACK && drawable->back)
        view.targets.color[view.targets.color_count++].image = drawable->back;
    return view;
}

const struct texture_image *attachment_image(const struct attachment *attachment)
{
    if (attachment->texture)
        return &attachment->texture->images[attachment->face][attachment->level];
    return attachment->renderbuffer ? &attachment->renderbuffer->image : NULL;
}

static struct pipe_surface attachment_surface(const struct attachment *attachment, enum pixel_kind plane)
{
    const struct texture_image *image = attachment_image(attachment);
    return (struct pipe_surface){image ? image->planes[plane] : NULL, attachment->layer};
}

/* Today's drivers have dropped this rule, so programs that draw only depth often leave the buffers as they
 * start. That is let through. */
static bool lacks_attachment(const struct gl_framebuffer *framebuffer, GLenum buffer)
{
    return buffer > GL_COLOR_ATTACHMENT0 &&
           !attachment_image(&framebuffer->attachments[buffer - GL_COLOR_ATTACHMENT0]);
}

static struct framebuffer_view object_view(const struct gl_framebuffer *framebuffer, GLenum color_buffer)
{
    struct framebuffer_view view = {.status = GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT};
    struct pipe_framebuffer *targets = &view.targets;
    for (int point = 0; point < ATTACHMENT_COUNT; point++) {
        const struct attachment *attachment = &framebuffer->attachments[point];
        const struct texture_image *image = attachment_image(attachment);
        if (!image)
            continue;
        enum pixel_kind plane = point < ATTACHMENT_DEPTH    ? PIXEL_COLOR
                                : point == ATTACHMENT_DEPTH ? PIXEL_DEPTH
                                                            : PIXEL_STENCIL;
        if (!image->planes[plane] || image->format->codec || image->indices ||
            attachment->layer >= image->size.depth)
            return (struct framebuffer_view){.status = GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT};
        int samples = attachment->renderbuffer ? attachment->renderbuffer->samples : 0;
        if (!targets->width)
            view = (struct framebuffer_view){.status = GL_FRAMEBUFFER_COMPLETE,
                                             .targets = {.width = INT32_MAX, .height = INT32_MAX},
                                             .samples = samples};
        if (samples != view.samples)
            view.status = GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE;
        else if (image->border)
            view.status = GL_FRAMEBUFFER_UNSUPPORTED;
        targets->width = MIN(targets->width, image->size.width);
        targets->height = MIN(targets->height, image->size.height);
    }
    if (view.status != GL_FRAMEBUFFER_COMPLETE)
        return (struct framebuffer_view){.status = view.status};
    if (lacks_attachment(framebuffer, framebuffer->draw_buffer))
        return (struct framebuffer_view){.status = GL_FRAMEBUFFER_INCOMPLETE_DRAW_BUFFER};
    if (lacks_attachment(framebuffer, framebuffer->read_buffer))
        return (struct framebuffer_view){.status = GL_FRAMEBUFFER_INCOMPLETE_READ_BUFFER};

    targets->depth = attachment_surface(&framebuffer->attachments[ATTACHMENT_DEPTH], PIXEL_DEPTH);
    targets->stencil = attachment_surface(&framebuffer->attachments[ATTACHMENT_STENCIL], PIXEL_STENCIL);
    view.depth_bits = targets->depth.image ? 24 : 0;
    view.stencil_bits = targets->stencil.image ? 8 : 0;
    if (color_buffer) {
        const struct attachment *color = &framebuffer->attachments[color_buffer - GL_COLOR_ATTACHMENT0];
        targets->color[0] = attachment_surface(color, PIXEL_COLOR);
        targets->color_count = targets->color[0].image != NULL;
        if (targets->color_count)
            describe_color(&view, attachment_image(color)->format->base);
    }
    return view;
}

static struct framebuffer_view framebuffer_view(const struct gl_framebuffer *framebuffer,
                                                const struct gl_drawable *drawable, GLenum color_buffer)
{
    return framebuffer ? object_view(framebuffer, color_buffer) : window_view(drawable, color_buffer);
}

static GLenum *color_buffer(const struct gl_context *context, bool draw)
{
    struct framebuffer_state *state = (struct framebuffer_state *)&context->framebuffer;
    if (draw)
        return state->draw ? &state->draw->draw_buffer : &state->draw_buffer;
    return state->read ? &state->read->read_buffer : &state->read_buffer;
}

struct framebuffer_view framebuffer_draw_view(const struct gl_context *context)
{
    return framebuffer_view(context->framebuffer.draw, context->draw_drawable, *color_buffer(context, true));
}

struct framebuffer_view framebuffer_read_view(const struct gl_context *context)
{
    return framebuffer_view(context->framebuffer.read, context->read_drawable, *color_buffer(context, false));
}

void framebuffer_settle(struct gl_context *context)
{
    struct framebuffer_state *state = &context->framebuffer;
    struct pipe_image *image = state->unsettled.image;
    if (!image)
        return;
    enum pipe_swizzle swizzle[4];
    struct pipe_rect whole = {0, 0, image->desc.width, image->desc.height};
    pipe_blit(context->pipe,
              &(struct pipe_blit){.source = state->unsettled,
                                  .destination = state->unsettled,
                                  .from = whole,
                                  .to = whole,
                                  .swizzle = pixel_expansion_swizzle(
                                      pixel_expansion_to_texel(state->view.color_base), swizzle)});
    REF_ASSIGN(state->unsettled.image, NULL);
    context->dirty |= DIRTY_FRAMEBUFFER;
}

void framebuffer_translate(struct gl_context *context)
{
    struct framebuffer_state *state = &context->framebuffer;
    framebuffer_settle(context);
    state->view = framebuffer_draw_view(context);
    if (state->view.status != GL_FRAMEBUFFER_COMPLETE)
        return;
    pipe_set_framebuffer(context->pipe, &state->view.targets);
    if (state->view.color_base != GL_RGBA && state->view.color_base != GL_RGB) {
        state->unsettled = state->view.targets.color[0];
        ref_take(state->unsettled.image);
    }
}

void framebuffer_drawables_changed(struct gl_context *context)
{
    struct framebuffer_state *state = &context->framebuffer;
    if (!state->buffers_chosen && context->draw_drawable) {
        bool double_buffered =
            context->config.double_buffered || context->draw_drawable->config.double_buffered;
        state->draw_buffer = double_buffered ? GL_BACK : GL_FRONT;
        state->read_buffer = state->draw_buffer;
        state->buffers_chosen = true;
    }
    context->dirty |= DIRTY_FRAMEBUFFER;
}

static GLenum check_color_buffer(const struct gl_context *context, bool draw, GLenum buffer)
{
    unsigned attachment = buffer - GL_COLOR_ATTACHMENT0, buffers = window_buffers(buffer);
    if (buffer == GL_NONE)
        return GL_NO_ERROR;
    if (!buffers && attachment > GL_COLOR_ATTACHMENT31 - GL_COLOR_ATTACHMENT0)
        return GL_INVALID_ENUM;
    if (draw ? context->framebuffer.draw : context->framebuffer.read)
        return attachment < FRAMEBUFFER_MAX_COLOR_ATTACHMENTS ? GL_NO_ERROR : GL_INVALID_OPERATION;
    /* As in Mesa, either name reaches a single buffer. */
    return buffers & (BUFFER_FRONT | BUFFER_BACK) ? GL_NO_ERROR : GL_INVALID_OPERATION;
}

static GLenum set_color_buffer(struct gl_context *context, bool draw, GLenum buffer)
{
    GLenum error = check_color_buffer(context, draw, buffer);
    /* An object's read buffer counts towards its completeness. */
    if (!error && (draw || context->framebuffer.read))
        SET_STATE(context, DIRTY_FRAMEBUFFER, *color_buffer(context, draw), buffer);
    else if (!error)
        *color_buffer(context, false) = buffer;
    return error;
}

void framebuffer_choose_buffer(struct gl_context *context, bool draw, GLenum buffer)
{
    GLenum error = set_color_buffer(context, draw, buffer);
    if (error)
        gl_error(context, error, "the framebuffer has no colour buffer 0x%04x", buffer);
}

static void get_bits(struct gl_context *context, GLenum name, struct gl_result result)
{
    struct framebuffer_view view = framebuffer_draw_view(context);
    switch (name) {
    case GL_RED_BITS:
    case GL_GREEN_BITS:
    case GL_BLUE_BITS:
    case GL_ALPHA_BITS: return gl_return(result, view.color_bits[name - GL_RED_BITS]);
    case GL_DEPTH_BITS: return gl_return(result, view.depth_bits);
    case GL_STENCIL_BITS: return gl_return(result, view.stencil_bits);
    case GL_SAMPLES: return gl_return(result, view.samples);
    case GL_SAMPLE_BUFFERS: return gl_return(result, view.samples > 0);
    case GL_DOUBLEBUFFER: return gl_return(result, view.double_buffered);
    default: return gl_return(result, view.accum_bits);
    }
}

static void get_color_buffer(struct gl_context *context, GLenum name, struct gl_result result)
{
    gl_return(result, *color_buffer(context, name == GL_DRAW_BUFFER));
}

static void get_binding(struct gl_context *context, GLenum name, struct gl_result result)
{
    const struct framebuffer_state *state = &context->framebuffer;
    const struct gl_object *object = name == GL_RENDERBUFFER_BINDING       ? (const void *)state->renderbuffer
                                     : name == GL_DRAW_FRAMEBUFFER_BINDING ? (const void *)state->draw
                                                                           : (const void *)state->read;
    gl_return(result, object ? object->name : 0);
}

static const struct gl_row rows[] = {
    GET_FUNCTION(GL_RED_BITS, get_bits),
    GET_FUNCTION(GL_GREEN_BITS, get_bits),
    GET_FUNCTION(GL_BLUE_BITS, get_bits),
    GET_FUNCTION(GL_ALPHA_BITS, get_bits),
    GET_FUNCTION(GL_DEPTH_BITS, get_bits),
    GET_FUNCTION(GL_STENCIL_BITS, get_bits),
    GET_FUNCTION(GL_ACCUM_RED_BITS, get_bits),
    GET_FUNCTION(GL_ACCUM_GREEN_BITS, get_bits),
    GET_FUNCTION(GL_ACCUM_BLUE_BITS, get_bits),
    GET_FUNCTION(GL_ACCUM_ALPHA_BITS, get_bits),
    GET_FUNCTION(GL_SAMPLES, get_bits),
    GET_FUNCTION(GL_SAMPLE_BUFFERS, get_bits),
    GET_FUNCTION(GL_DOUBLEBUFFER, get_bits),
    GET_FUNCTION(GL_DRAW_BUFFER, get_color_buffer),
    GET_FUNCTION(GL_READ_BUFFER, get_color_buffer),
    GET_FUNCTION(GL_DRAW_FRAMEBUFFER_BINDING, get_binding),
    GET_FUNCTION(GL_READ_FRAMEBUFFER_BINDING, get_binding),
    GET_FUNCTION(GL_RENDERBUFFER_BINDING, get_binding),
    GET_CONSTANT(GL_INDEX_BITS, 0),
    GET_CONSTANT(GL_AUX_BUFFERS, 0),
    GET_CONSTANT(GL_STEREO, false),
    GET_CONSTANT(GL_RGBA_MODE, true),
    GET_CONSTANT(GL_INDEX_MODE, false),
    GET_CONSTANT(GL_MAX_COLOR_ATTACHMENTS, FRAMEBUFFER_MAX_COLOR_ATTACHMENTS),
    GET_CONSTANT(GL_MAX_RENDERBUFFER_SIZE, TEXTURE_MAX_SIZE),
    GET_CONSTANT(GL_MAX_SAMPLES, FRAMEBUFFER_MAX_SAMPLES),
};

static bool save_draw_buffer(const struct gl_context *context, void *saved)
{
    *(GLenum *)saved = *color_buffer(context, true);
    return true;
}

static bool save_read_buffer(const struct gl_context *context, void *saved)
{
    *(GLenum *)saved = *color_buffer(context, false);
    return true;
}

/* A value that does not suit the framebuffer now bound is ignored. */
static void restore_draw_buffer(struct gl_context *context, const void *saved)
{
    set_color_buffer(context, true, *(const GLenum *)saved);
}

static void restore_read_buffer(struct gl_context *context, const void *saved)
{
    set_color_buffer(context, false, *(const GLenum *)saved);
}

static const struct gl_group groups[] = {
    {.bit = GL_COLOR_BUFFER_BIT,
     .size = sizeof(GLenum),
     .save = save_draw_buffer,
     .restore = restore_draw_buffer},
    {.bit = GL_PIXEL_MODE_BIT,
     .size = sizeof(GLenum),
     .save = save_read_buffer,
     .restore = restore_read_buffer},
};

static void finish(struct gl_context *context)
{
    struct framebuffer_state *state = &context->framebuffer;
    ref_drop(state->draw);
    ref_drop(state->read);
    ref_drop(state->renderbuffer);
    ref_drop(state->unsettled.image);
}

const struct gl_topic gl_framebuffer_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .finish = finish};
