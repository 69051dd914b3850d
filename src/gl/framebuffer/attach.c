/* The attachments of framebuffer objects, and queries of them. */
#include "gl/context.h"
#include "gl/framebuffer/object.h"

/* The framebuffer is NULL for the default one. */
static bool find_bound(struct gl_context *context, GLenum target, struct gl_framebuffer **framebuffer)
{
    if (!framebuffer_check_target(context, target))
        return false;
    *framebuffer = target == GL_READ_FRAMEBUFFER ? context->framebuffer.read : context->framebuffer.draw;
    return true;
}

static struct framebuffer_view bound_view(const struct gl_context *context, GLenum target)
{
    return target == GL_READ_FRAMEBUFFER ? framebuffer_read_view(context) : framebuffer_draw_view(context);
}

GLenum gl_CheckFramebufferStatus(struct gl_context *context, GLenum target)
{
    struct gl_framebuffer *framebuffer;
    return find_bound(context, target, &framebuffer) ? bound_view(context, target).status : 0;
}

/* GL_DEPTH_STENCIL_ATTACHMENT means the depth attachment and the one after it. */
static struct attachment *find_attachment(struct gl_context *context, GLenum target, GLenum point)
{
    struct gl_framebuffer *framebuffer;
    if (!find_bound(context, target, &framebuffer))
        return NULL;
    if (!framebuffer)
        gl_error(context, GL_INVALID_OPERATION, "no framebuffer object is bound");
    else if (point == GL_DEPTH_ATTACHMENT || point == GL_DEPTH_STENCIL_ATTACHMENT)
        return &framebuffer->attachments[ATTACHMENT_DEPTH];
    else if (point == GL_STENCIL_ATTACHMENT)
        return &framebuffer->attachments[ATTACHMENT_STENCIL];
    else if (point - GL_COLOR_ATTACHMENT0 < FRAMEBUFFER_MAX_COLOR_ATTACHMENTS)
        return &framebuffer->attachments[point - GL_COLOR_ATTACHMENT0];
    else if (point >= GL_COLOR_ATTACHMENT0 && point <= GL_COLOR_ATTACHMENT31)
        gl_error(context, GL_INVALID_OPERATION, "there are only %d colour attachments",
                 FRAMEBUFFER_MAX_COLOR_ATTACHMENTS);
    else
        gl_error_enum(context, "attachment", point);
    return NULL;
}

static void attach(struct gl_context *context, struct attachment *attachments, GLenum point,
                   struct attachment value)
{
    gl_change(context, DIRTY_FRAMEBUFFER);
    for (int i = 0; i < (point == GL_DEPTH_STENCIL_ATTACHMENT ? 2 : 1); i++) {
        REF_ASSIGN(attachments[i].texture, value.texture);
        REF_ASSIGN(attachments[i].renderbuffer, value.renderbuffer);
        attachments[i] = value;
    }
}

void framebuffer_detach(struct gl_context *context, const void *object)
{
    struct gl_framebuffer *bound[] = {context->framebuffer.draw, context->framebuffer.read};
    for (size_t i = 0; i < ARRAY_COUNT(bound); i++) {
        for (int point = 0; bound[i] && point < ATTACHMENT_COUNT; point++) {
            struct attachment *attachment = &bound[i]->attachments[point];
            if (attachment->texture == object || attachment->renderbuffer == object)
                attach(context, attachment, GL_NONE, (struct attachment){0});
        }
    }
}

void gl_FramebufferRenderbuffer(struct gl_context *context, GLenum target, GLenum point,
                                GLenum renderbuffer_target, GLuint name)
{
    struct attachment *attachment = find_attachment(context, target, point);
    if (!attachment)
        return;
    if (name && renderbuffer_target != GL_RENDERBUFFER)
        return gl_error_enum(context, "renderbuffer target", renderbuffer_target);
    struct gl_renderbuffer *renderbuffer = gl_names_find(&context->shared->names[NAMES_RENDERBUFFERS], name);
    if (name && !renderbuffer)
        return gl_error(context, GL_INVALID_OPERATION, "%u is not a renderbuffer", name);
    attach(context, attachment, point, (struct attachment){.renderbuffer = renderbuffer});
}

void framebuffer_attach_texture(struct gl_context *context, int dimensions, GLenum target, GLenum point,
                                GLenum texture_target, GLuint name, GLint level, GLint layer)
{
    struct attachment *attachment = find_attachment(context, target, point);
    if (!attachment)
        return;
    if (!name)
        return attach(context, attachment, point, (struct attachment){0});

    struct texture_target found = texture_target_find(context, texture_target);
    struct gl_texture *texture = gl_names_find(&context->shared->names[NAMES_TEXTURES], name);
    if (!found.dimensions)
        return gl_error_enum(context, "texture target", texture_target);
    if (!texture || !found.names_image || found.proxy || found.dimensions != dimensions ||
        found.kind != texture->kind)
        return gl_error(context, GL_INVALID_OPERATION, "%u is not a texture with the target 0x%04x", name,
                        texture_target);
    if (!texture_check_level(context, found.kind, level))
        return;
    if (layer < 0 || layer >= TEXTURE_MAX_3D_SIZE)
        return gl_error(context, GL_INVALID_VALUE, "no texture has a layer %d", layer);
    attach(context, attachment, point,
           (struct attachment){.texture = texture, .face = found.face, .level = level, .layer = layer});
}

/* Answers what is asked alike of every attached image. */
static void get_image_parameter(struct gl_context *context, const struct internal_format *format,
                                bool stencil, GLenum name, struct gl_result result)
{
    if (name >= GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE && name <= GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE)
        gl_return(result, internal_format_target_bits(format, name - GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE));
    else if (name == GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE)
        gl_return(result, stencil ? GL_INDEX : format ? internal_format_type(format) : GL_NONE);
    else if (name == GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING)
        gl_return(result, format && format->srgb ? GL_SRGB : GL_LINEAR);
    else
        gl_error_enum(context, "parameter of this attachment", name);
}

static void get_missing_parameter(struct gl_context *context, GLenum name, struct gl_result result)
{
    if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE || name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)
        gl_return(result, 0);
    else
        gl_error(context, gl_is(context, IN_ES) ? GL_INVALID_ENUM : GL_INVALID_OPERATION,
                 "nothing is attached there");
}

static void get_window_parameter(struct gl_context *context, GLenum target, GLenum point, GLenum name,
                                 struct gl_result result)
{
    struct framebuffer_view view = bound_view(context, target);
    const struct internal_format *format = NULL;
    if (point == GL_FRONT_LEFT || (point == GL_BACK_LEFT && view.double_buffered))
        format = view.color_formats[0];
    else if (point == GL_DEPTH)
        format = view.depth_bits ? internal_format_find(IN_GL, GL_DEPTH_COMPONENT) : NULL;
    else if (point == GL_STENCIL)
        format = view.stencil_bits ? internal_format_find(IN_GL, GL_STENCIL_INDEX) : NULL;
    else if ((point < GL_FRONT_LEFT || point > GL_BACK_RIGHT) && (point < GL_AUX0 || point > GL_AUX3))
        return gl_error_enum(context, "buffer of the default framebuffer", point);

    if (!format)
        get_missing_parameter(context, name, result);
    else if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)
        gl_return(result, GL_FRAMEBUFFER_DEFAULT);
    else
        get_image_parameter(context, format, point == GL_STENCIL, name, result);
}

void gl_GetFramebufferAttachmentParameter(struct gl_context *context, GLenum target, GLenum point,
                                          GLenum name, struct gl_result result)
{
    struct gl_framebuffer *framebuffer;
    if (!find_bound(context, target, &framebuffer))
        return;
    if (!framebuffer)
        return get_window_parameter(context, target, point, name, result);
    const struct attachment *attachment = find_attachment(context, target, point);
    if (!attachment)
        return;
    const struct gl_texture *texture = attachment->texture;
    if (point == GL_DEPTH_STENCIL_ATTACHMENT &&
        (texture != attachment[1].texture || attachment->renderbuffer != attachment[1].renderbuffer))
        return gl_error(context, GL_INVALID_OPERATION, "the depth and stencil attachments differ");
    const struct texture_image *image = attachment_image(attachment);

    if (!image)
        get_missing_parameter(context, name, result);
    else if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)
        gl_return(result, texture ? GL_TEXTURE : GL_RENDERBUFFER);
    else if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)
        gl_return(result, texture ? texture->object.name : attachment->renderbuffer->object.name);
    else if (texture && name == GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL)
        gl_return(result, attachment->level);
    else if (texture && name == GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER)
        gl_return(result, attachment->layer);
    else if (texture && name == GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE)
        gl_return(result,
                  texture->kind == PIPE_TEXTURE_CUBE ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + attachment->face : 0);
    else
        get_image_parameter(context, image->format, point == GL_STENCIL_ATTACHMENT, name, result);
}
