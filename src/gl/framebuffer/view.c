/* What the bound framebuffers amount to: completeness, targets and bit depths. */
#include "gl/framebuffer/access.h"
#include "gl/framebuffer/object.h"
#include "gl/topic.h"

const struct internal_format *framebuffer_window_format(const struct gl_context *context,
                                                        const struct gl_drawable *drawable)
{
    /* As in Mesa, every window obeys GL_FRAMEBUFFER_SRGB. */
    static const struct internal_format formats[2][2] = {
        {{GL_RGB8, GL_RGB, .storage = PIPE_FORMAT_RGBX8}, {GL_RGBA8, GL_RGBA, .storage = PIPE_FORMAT_RGBA8}},
        {{GL_SRGB8, GL_RGB, .storage = PIPE_FORMAT_RGBX8, .srgb = true},
         {GL_SRGB8_ALPHA8, GL_RGBA, .storage = PIPE_FORMAT_RGBA8, .srgb = true}}};
    return &formats[gl_is(context, IN_GL_2_1)][drawable->config.alpha != 0];
}

static void set_color(const struct gl_context *context, struct framebuffer_view *view, int number,
                      struct pipe_surface surface, const struct internal_format *format)
{
    if (!surface.image)
        return;
    view->targets.color[number] = surface;
    view->targets.color_count = number + 1;
    view->targets.srgb |= (format->srgb && context->framebuffer.srgb) << number;
    view->color_formats[number] = format;
    view->color_base = view->color_base ?: format->base;
}

static struct framebuffer_view window_view(const struct gl_context *context,
                                           const struct gl_drawable *drawable, const struct gl_images *images,
                                           const GLenum *names, int count)
{
    if (!drawable)
        return (struct framebuffer_view){.status = GL_FRAMEBUFFER_UNDEFINED};
    const struct gl_config *config = &drawable->config;
    struct framebuffer_view view = {
        .status = GL_FRAMEBUFFER_COMPLETE,
        .targets = {.width = images->width,
                    .height = images->height,
                    .window = true,
                    .depth.image = images->depth,
                    .stencil.image = images->stencil},
        .samples = config->samples > 1 ? config->samples : 0,
        .depth_bits = images->depth ? 24 : 0,
        .stencil_bits = images->stencil ? 8 : 0,
        .accum_bits = config->accum ? 16 : 0,
        .double_buffered = config->double_buffered,
    };
    const struct internal_format *format = view.color_formats[0] =
        framebuffer_window_format(context, drawable);
    view.color_base = format->base;
    for (int i = 0; i < count; i++) {
        /* A context keeps its choice when it moves to a drawable that has only the other buffer. */
        unsigned buffers = names[i] ? framebuffer_window_buffers(names[i]) : 0;
        if (buffers && !(images->front && images->back))
            buffers = images->front ? BUFFER_FRONT : BUFFER_BACK;
        view.front |= buffers & BUFFER_FRONT;
        if (buffers & BUFFER_FRONT)
            set_color(context, &view, i, (struct pipe_surface){images->front, 0}, format);
        if (buffers & BUFFER_BACK)
            set_color(context, &view, buffers & BUFFER_FRONT ? 1 : i, (struct pipe_surface){images->back, 0},
                      format);
    }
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

/* ARB_ES2_compatibility drops this rule. Before that, programs that draw only depth often leave the buffers
 * as they start, and that is let through. */
static bool lacks_attachment(const struct gl_context *context, const struct gl_framebuffer *framebuffer,
                             GLenum buffer)
{
    return !gl_is(context, IN_GL_2_1 | IN_ES) && buffer > GL_COLOR_ATTACHMENT0 &&
           !attachment_image(&framebuffer->attachments[buffer - GL_COLOR_ATTACHMENT0]);
}

/* Whether the other channels follow one that counts. See framebuffer_settle. */
static bool has_copied_channels(GLenum base) { return !base_format_has(base, CHANNEL_RED); }

static struct framebuffer_view object_view(const struct gl_context *context,
                                           const struct gl_framebuffer *framebuffer, const GLenum *names,
                                           int count)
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
        if (!image->planes[plane] || internal_format_is_s3tc(image->format) || image->indices ||
            attachment->layer >= image->size.depth ||
            (plane == PIXEL_COLOR && gl_is(context, IN_ES) && has_copied_channels(image->format->base)))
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
        view.has_float_color |= plane == PIXEL_COLOR && pipe_format_is_float(image->format->storage);
        targets->width = MIN(targets->width, image->size.width);
        targets->height = MIN(targets->height, image->size.height);
    }
    if (view.status != GL_FRAMEBUFFER_COMPLETE)
        return (struct framebuffer_view){.status = view.status};
    if (lacks_attachment(context, framebuffer, framebuffer->buffers.draw[0]))
        return (struct framebuffer_view){.status = GL_FRAMEBUFFER_INCOMPLETE_DRAW_BUFFER};
    if (lacks_attachment(context, framebuffer, framebuffer->buffers.read))
        return (struct framebuffer_view){.status = GL_FRAMEBUFFER_INCOMPLETE_READ_BUFFER};

    targets->depth = attachment_surface(&framebuffer->attachments[ATTACHMENT_DEPTH], PIXEL_DEPTH);
    targets->stencil = attachment_surface(&framebuffer->attachments[ATTACHMENT_STENCIL], PIXEL_STENCIL);
    view.depth_bits = !targets->depth.image                                   ? 0
                      : targets->depth.image->desc.format == PIPE_FORMAT_Z32F ? 32
                                                                              : 24;
    view.stencil_bits = targets->stencil.image ? 8 : 0;
    for (int i = 0; i < count; i++) {
        const struct attachment *color =
            names[i] ? &framebuffer->attachments[names[i] - GL_COLOR_ATTACHMENT0] : NULL;
        if (color && attachment_image(color))
            set_color(context, &view, i, attachment_surface(color, PIXEL_COLOR),
                      attachment_image(color)->format);
    }
    return view;
}

struct framebuffer_view framebuffer_draw_view(const struct gl_context *context)
{
    const GLenum *names = framebuffer_color_buffers(context, true)->draw;
    return context->framebuffer.draw
               ? object_view(context, context->framebuffer.draw, names, PIPE_MAX_COLOR_TARGETS)
               : window_view(context, context->draw_drawable, context->draw_images, names,
                             PIPE_MAX_COLOR_TARGETS);
}

struct framebuffer_view framebuffer_read_view(const struct gl_context *context)
{
    const GLenum *name = &framebuffer_color_buffers(context, false)->read;
    return context->framebuffer.read
               ? object_view(context, context->framebuffer.read, name, 1)
               : window_view(context, context->read_drawable, context->read_images, name, 1);
}

void framebuffer_settle(struct gl_context *context)
{
    struct framebuffer_state *state = &context->framebuffer;
    for (int i = 0; i < state->view.targets.color_count; i++) {
        struct pipe_surface *surface = &state->unsettled[i];
        if (!surface->image)
            continue;
        enum pipe_swizzle swizzle[4];
        struct pipe_rect whole = {0, 0, surface->image->desc.width, surface->image->desc.height};
        pixel_expansion_swizzle(pixel_expansion_to_texel(state->view.color_formats[i]->base), swizzle);
        pipe_blit(
            context->pipe,
            &(struct pipe_blit){
                .source = *surface, .destination = *surface, .from = whole, .to = whole, .swizzle = swizzle});
        REF_ASSIGN(surface->image, NULL);
        context->dirty |= DIRTY_FRAMEBUFFER;
    }
}

void framebuffer_translate(struct gl_context *context)
{
    struct framebuffer_state *state = &context->framebuffer;
    framebuffer_settle(context);
    state->view = framebuffer_draw_view(context);
    if (state->view.status != GL_FRAMEBUFFER_COMPLETE)
        return;
    const struct pipe_framebuffer *targets = &state->view.targets;
    pipe_set_framebuffer(context->pipe, targets);
    for (int i = 0; i < targets->color_count; i++) {
        if (targets->color[i].image && has_copied_channels(state->view.color_formats[i]->base)) {
            state->unsettled[i] = targets->color[i];
            ref_take(state->unsettled[i].image);
        }
    }
}

void framebuffer_drawables_changed(struct gl_context *context)
{
    struct framebuffer_state *state = &context->framebuffer;
    if (!state->buffers_chosen && context->draw_drawable) {
        bool double_buffered =
            context->config.double_buffered || context->draw_drawable->config.double_buffered;
        state->buffers.draw[0] = state->buffers.read =
            double_buffered || gl_is(context, IN_ES) ? GL_BACK : GL_FRONT;
        state->buffers_chosen = true;
    }
    context->dirty |= DIRTY_FRAMEBUFFER;
}

static void get_bits(struct gl_context *context, GLenum name, struct gl_result result)
{
    struct framebuffer_view view = framebuffer_draw_view(context);
    switch (name) {
    case GL_RED_BITS:
    case GL_GREEN_BITS:
    case GL_BLUE_BITS:
    case GL_ALPHA_BITS:
        return gl_return(result, internal_format_target_bits(view.color_formats[0], name - GL_RED_BITS));
    case GL_DEPTH_BITS: return gl_return(result, view.depth_bits);
    case GL_STENCIL_BITS: return gl_return(result, view.stencil_bits);
    case GL_SAMPLES: return gl_return(result, view.samples);
    case GL_SAMPLE_BUFFERS: return gl_return(result, view.samples > 0);
    case GL_FRAMEBUFFER_SRGB_CAPABLE_EXT:
        return gl_return(result, view.color_formats[0] && view.color_formats[0]->srgb);
    case GL_DOUBLEBUFFER: return gl_return(result, view.double_buffered);
    default: return gl_return(result, view.accum_bits);
    }
}

static void get_color_buffer(struct gl_context *context, GLenum name, struct gl_result result)
{
    const struct color_buffers *buffers = framebuffer_color_buffers(context, name != GL_READ_BUFFER);
    gl_return(result, name == GL_READ_BUFFER
                          ? buffers->read
                          : buffers->draw[name == GL_DRAW_BUFFER ? 0 : name - GL_DRAW_BUFFER0]);
}

/* The pixels that are read with the least work, and with no loss. */
static void get_read_format(struct gl_context *context, GLenum name, struct gl_result result)
{
    const struct pipe_image *image = framebuffer_read_view(context).targets.color[0].image;
    if (!image)
        return gl_error(context, GL_INVALID_OPERATION, "there is no colour buffer to read");
    const struct pixel_array texels = pixel_array_of_texels(image->desc.format);
    const GLenum type =
        texels.type->name == GL_HALF_FLOAT && gl_is(context, IN_ES) ? GL_HALF_FLOAT_OES : texels.type->name;
    gl_return(result, name == GL_IMPLEMENTATION_COLOR_READ_FORMAT ? texels.format->name : type);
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
    GET_FUNCTION(GL_RED_BITS, get_bits, IN_ALL),
    GET_FUNCTION(GL_GREEN_BITS, get_bits, IN_ALL),
    GET_FUNCTION(GL_BLUE_BITS, get_bits, IN_ALL),
    GET_FUNCTION(GL_ALPHA_BITS, get_bits, IN_ALL),
    GET_FUNCTION(GL_DEPTH_BITS, get_bits, IN_ALL),
    GET_FUNCTION(GL_STENCIL_BITS, get_bits, IN_ALL),
    GET_FUNCTION(GL_ACCUM_RED_BITS, get_bits),
    GET_FUNCTION(GL_ACCUM_GREEN_BITS, get_bits),
    GET_FUNCTION(GL_ACCUM_BLUE_BITS, get_bits),
    GET_FUNCTION(GL_ACCUM_ALPHA_BITS, get_bits),
    GET_FUNCTION(GL_SAMPLES, get_bits, IN_ALL),
    GET_FUNCTION(GL_SAMPLE_BUFFERS, get_bits, IN_ALL),
    GET_FUNCTION(GL_DOUBLEBUFFER, get_bits),
    GET_FUNCTION(GL_DRAW_BUFFER, get_color_buffer),
    GET_FUNCTION(GL_READ_BUFFER, get_color_buffer),
    GET_FUNCTION(GL_DRAW_BUFFER0, get_color_buffer, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_DRAW_BUFFER1, get_color_buffer, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_DRAW_BUFFER2, get_color_buffer, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_DRAW_BUFFER3, get_color_buffer, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_DRAW_BUFFER4, get_color_buffer, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_DRAW_BUFFER5, get_color_buffer, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_DRAW_BUFFER6, get_color_buffer, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_DRAW_BUFFER7, get_color_buffer, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_IMPLEMENTATION_COLOR_READ_FORMAT, get_read_format, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_IMPLEMENTATION_COLOR_READ_TYPE, get_read_format, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_FRAMEBUFFER_SRGB_CAPABLE_EXT, get_bits, IN_GL_2_1),
    ENABLE(GL_FRAMEBUFFER_SRGB, framebuffer.srgb, DIRTY_FRAMEBUFFER, IN_GL_2_1),
    GET_CONSTANT(GL_MAX_DRAW_BUFFERS, PIPE_MAX_COLOR_TARGETS, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_DRAW_FRAMEBUFFER_BINDING, get_binding, IN_ALL),
    GET_FUNCTION(GL_READ_FRAMEBUFFER_BINDING, get_binding),
    GET_FUNCTION(GL_RENDERBUFFER_BINDING, get_binding, IN_ALL),
    GET_CONSTANT(GL_INDEX_BITS, 0),
    GET_CONSTANT(GL_AUX_BUFFERS, 0),
    GET_CONSTANT(GL_STEREO, false),
    GET_CONSTANT(GL_RGBA_MODE, true),
    GET_CONSTANT(GL_INDEX_MODE, false),
    GET_CONSTANT(GL_MAX_COLOR_ATTACHMENTS, FRAMEBUFFER_MAX_COLOR_ATTACHMENTS, IN_ALL),
    GET_CONSTANT(GL_MAX_RENDERBUFFER_SIZE, TEXTURE_MAX_SIZE, IN_ALL),
    GET_CONSTANT(GL_MAX_SAMPLES, FRAMEBUFFER_MAX_SAMPLES),
};

static bool save_draw_buffers(const struct gl_context *context, void *saved)
{
    *(struct color_buffers *)saved = *framebuffer_color_buffers(context, true);
    return true;
}

static bool save_read_buffer(const struct gl_context *context, void *saved)
{
    *(GLenum *)saved = framebuffer_color_buffers(context, false)->read;
    return true;
}

/* A value that does not suit the framebuffer now bound is ignored. */
static void restore_draw_buffers(struct gl_context *context, const void *saved)
{
    framebuffer_set_draw_buffers(context, ((const struct color_buffers *)saved)->draw);
}

static void restore_read_buffer(struct gl_context *context, const void *saved)
{
    framebuffer_set_read_buffer(context, *(const GLenum *)saved);
}

static const struct gl_group groups[] = {
    {.bit = GL_COLOR_BUFFER_BIT,
     .size = sizeof(struct color_buffers),
     .save = save_draw_buffers,
     .restore = restore_draw_buffers},
    GROUP(GL_COLOR_BUFFER_BIT, framebuffer.srgb, DIRTY_FRAMEBUFFER),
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
    for (int i = 0; i < PIPE_MAX_COLOR_TARGETS; i++)
        ref_drop(state->unsettled[i].image);
}

const struct gl_topic gl_framebuffer_topic = {TOPIC_ROWS(rows), TOPIC_GROUPS(groups), .finish = finish};
