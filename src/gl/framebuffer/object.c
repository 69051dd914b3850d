/* Making, binding and deleting framebuffers and renderbuffers, and the storage of renderbuffers. */
#include "gl/framebuffer/object.h"

#include "gl/context.h"
#include "gl/framebuffer/access.h"

static void destroy_framebuffer(void *object)
{
    struct gl_framebuffer *framebuffer = object;
    for (int point = 0; point < ATTACHMENT_COUNT; point++) {
        ref_drop(framebuffer->attachments[point].texture);
        ref_drop(framebuffer->attachments[point].renderbuffer);
    }
    gl_object_free(framebuffer);
}

static void destroy_renderbuffer(void *object)
{
    texture_image_release(&((struct gl_renderbuffer *)object)->image);
    gl_object_free(object);
}

static void *create_framebuffer(GLuint name)
{
    struct gl_framebuffer *framebuffer = gl_object_create(sizeof *framebuffer, name, destroy_framebuffer);
    if (framebuffer)
        framebuffer->buffers.draw[0] = framebuffer->buffers.read = GL_COLOR_ATTACHMENT0;
    return framebuffer;
}

static void *create_renderbuffer(GLuint name)
{
    return gl_object_create(sizeof(struct gl_renderbuffer), name, destroy_renderbuffer);
}

/* Lends the object with this name, which is made if need be. NULL means that memory ran out. */
static void *find_or_create(struct gl_context *context, enum gl_namespace space, GLuint name,
                            void *(*create)(GLuint name))
{
    struct gl_names *names = &context->shared->names[space];
    void *object = gl_names_find(names, name);
    if (object || ((object = create(name)) && gl_names_insert(names, object)))
        return object;
    gl_error_memory(context);
    return NULL;
}

bool framebuffer_check_target(struct gl_context *context, GLenum target)
{
    if (target == GL_FRAMEBUFFER || target == GL_DRAW_FRAMEBUFFER || target == GL_READ_FRAMEBUFFER)
        return true;
    gl_error_enum(context, "framebuffer target", target);
    return false;
}

void gl_BindFramebuffer(struct gl_context *context, GLenum target, GLuint name)
{
    if (!framebuffer_check_target(context, target))
        return;
    struct gl_framebuffer *framebuffer = NULL;
    if (name && !(framebuffer = find_or_create(context, NAMES_FRAMEBUFFERS, name, create_framebuffer)))
        return;
    /* Binding an object again is how a context learns of another's changes to its images. */
    if (target != GL_READ_FRAMEBUFFER && (framebuffer || context->framebuffer.draw)) {
        gl_change(context, DIRTY_FRAMEBUFFER);
        framebuffer_settle(context);
        REF_ASSIGN(context->framebuffer.draw, framebuffer);
    }
    if (target != GL_DRAW_FRAMEBUFFER)
        REF_ASSIGN(context->framebuffer.read, framebuffer);
}

void gl_BindRenderbuffer(struct gl_context *context, GLenum target, GLuint name)
{
    if (target != GL_RENDERBUFFER)
        return gl_error_enum(context, "renderbuffer target", target);
    struct gl_renderbuffer *renderbuffer = NULL;
    if (!name || (renderbuffer = find_or_create(context, NAMES_RENDERBUFFERS, name, create_renderbuffer)))
        REF_ASSIGN(context->framebuffer.renderbuffer, renderbuffer);
}

static void unbind_framebuffer(struct gl_context *context, void *object)
{
    if (object == context->framebuffer.draw)
        gl_BindFramebuffer(context, GL_DRAW_FRAMEBUFFER, 0);
    if (object == context->framebuffer.read)
        gl_BindFramebuffer(context, GL_READ_FRAMEBUFFER, 0);
}

static void unbind_renderbuffer(struct gl_context *context, void *object)
{
    if (object == context->framebuffer.renderbuffer)
        REF_ASSIGN(context->framebuffer.renderbuffer, NULL);
    framebuffer_detach(context, object);
}

void gl_DeleteFramebuffers(struct gl_context *context, GLsizei count, const GLuint *names)
{
    gl_names_delete(context, &context->shared->names[NAMES_FRAMEBUFFERS], count, names, unbind_framebuffer);
}

void gl_DeleteRenderbuffers(struct gl_context *context, GLsizei count, const GLuint *names)
{
    gl_names_delete(context, &context->shared->names[NAMES_RENDERBUFFERS], count, names, unbind_renderbuffer);
}

static struct gl_renderbuffer *bound_renderbuffer(struct gl_context *context, GLenum target)
{
    if (target != GL_RENDERBUFFER) {
        gl_error_enum(context, "renderbuffer target", target);
        return NULL;
    }
    if (!context->framebuffer.renderbuffer)
        gl_error(context, GL_INVALID_OPERATION, "no renderbuffer is bound");
    return context->framebuffer.renderbuffer;
}

void gl_RenderbufferStorageMultisample(struct gl_context *context, GLenum target, GLsizei samples,
                                       GLenum internal_format, GLsizei width, GLsizei height)
{
    struct gl_renderbuffer *renderbuffer = bound_renderbuffer(context, target);
    if (!renderbuffer)
        return;
    const struct internal_format *format = internal_format_find(context->version, internal_format);
    if (!format || internal_format <= 4 || internal_format_is_s3tc(format) || format->generic_compressed ||
        format->index_bits || (gl_is(context, IN_ES) && !internal_format_is_sized(format)))
        return gl_error_enum(context, "format for a renderbuffer", internal_format);
    if (MIN(width, height) < 0 || MAX(width, height) > TEXTURE_MAX_SIZE)
        return gl_error(context, GL_INVALID_VALUE, "the size, %d by %d, is not from 0 to %d", width, height,
                        TEXTURE_MAX_SIZE);
    if (samples < 0 || samples > FRAMEBUFFER_MAX_SAMPLES)
        return gl_error(context, GL_INVALID_VALUE, "%d samples is not from 0 to %d", samples,
                        FRAMEBUFFER_MAX_SAMPLES);

    samples = ALIGN_UP(samples, 2);
    struct texture_image shape = {.format = format, .size = {.width = width, .height = height, .depth = 1}};
    gl_change(context, DIRTY_FRAMEBUFFER);
    if (texture_image_allocate(context, &renderbuffer->image, &shape, MAX(samples, 1)))
        renderbuffer->samples = samples;
}

void gl_GetRenderbufferParameter(struct gl_context *context, GLenum target, GLenum name,
                                 struct gl_result result)
{
    const struct gl_renderbuffer *renderbuffer = bound_renderbuffer(context, target);
    if (!renderbuffer)
        return;
    const struct texture_image *image = &renderbuffer->image;
    switch (name) {
    case GL_RENDERBUFFER_WIDTH: return gl_return(result, image->size.width);
    case GL_RENDERBUFFER_HEIGHT: return gl_return(result, image->size.height);
    case GL_RENDERBUFFER_SAMPLES: return gl_return(result, renderbuffer->samples);
    case GL_RENDERBUFFER_INTERNAL_FORMAT:
        return gl_return(result, image->format           ? image->format->name
                                 : gl_is(context, IN_ES) ? GL_RGBA4
                                                         : GL_RGBA);
    default: break;
    }
    if (name < GL_RENDERBUFFER_RED_SIZE || name > GL_RENDERBUFFER_STENCIL_SIZE)
        return gl_error_enum(context, "renderbuffer parameter", name);
    gl_return(result, internal_format_target_bits(image->format, name - GL_RENDERBUFFER_RED_SIZE));
}
