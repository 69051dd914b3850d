/* KHR_debug: the labels of objects. */
#include "gl/context.h"

#include <stdio.h>
#include <stdlib.h>

static struct gl_names *names_of_kind(struct gl_context *context, GLenum kind)
{
    struct gl_names *shared = context->shared->names;
    switch (kind) {
    case GL_TEXTURE: return &shared[NAMES_TEXTURES];
    case GL_DISPLAY_LIST: return &shared[NAMES_LISTS];
    case GL_BUFFER: return &shared[NAMES_BUFFERS];
    case GL_RENDERBUFFER: return &shared[NAMES_RENDERBUFFERS];
    case GL_FRAMEBUFFER: return &shared[NAMES_FRAMEBUFFERS];
    case GL_VERTEX_ARRAY: return gl_is(context, IN_GL_2_1 | IN_ES) ? &context->vertex.array_objects : NULL;
    case GL_SAMPLER: return gl_is(context, IN_GL_2_1) ? &shared[NAMES_SAMPLERS] : NULL;
    case GL_QUERY: return &context->query.names;
    case GL_OBJ_FIREFLY: return &context->object.names;
    default: return NULL;
    }
}

static struct gl_object *find_object(struct gl_context *context, GLenum kind, GLuint name)
{
    if (kind == GL_DISPLAY_LIST)
        gl_list_give_object(context, name);
    bool glsl = (kind == GL_SHADER || kind == GL_PROGRAM) && gl_is(context, IN_GL_2_1 | IN_ES);
    struct gl_names *names = names_of_kind(context, kind);
    struct gl_object *object = glsl    ? gl_find_glsl_object(context, name, kind == GL_PROGRAM)
                               : names ? gl_names_find(names, name)
                                       : NULL;
    if (!names && !glsl)
        gl_error_enum(context, "kind of object", kind);
    else if (!object)
        gl_error(context, GL_INVALID_VALUE, "no object of that kind has the name %u", name);
    return object;
}

static void set_label(struct gl_context *context, struct gl_object *object, GLsizei length,
                      const GLchar *label)
{
    char *copy = object ? gl_debug_copy_text(context, label, length, DEBUG_MAX_LABEL_LENGTH) : NULL;
    if (!copy)
        return;
    pthread_mutex_lock(&context->shared->lock);
    free(object->label);
    object->label = copy;
    pthread_mutex_unlock(&context->shared->lock);
}

void gl_label_inherit(struct gl_context *context, struct gl_object *object, struct gl_object *replaced)
{
    if (!replaced)
        return;
    pthread_mutex_lock(&context->shared->lock);
    object->label = replaced->label;
    replaced->label = NULL;
    pthread_mutex_unlock(&context->shared->lock);
}

static void get_label(struct gl_context *context, const struct gl_object *object, GLsizei size,
                      GLsizei *length, GLchar *label)
{
    if (!object || !gl_check_buffer_size(context, size))
        return;
    pthread_mutex_lock(&context->shared->lock);
    int whole = snprintf(label, label ? size : 0, "%s", object->label ? object->label : "");
    pthread_mutex_unlock(&context->shared->lock);
    if (length)
        *length = label && size ? MIN(whole, size - 1) : whole;
}

void gl_ObjectLabel(struct gl_context *context, GLenum kind, GLuint name, GLsizei length, const GLchar *label)
{
    set_label(context, find_object(context, kind, name), length, label);
}

void gl_GetObjectLabel(struct gl_context *context, GLenum kind, GLuint name, GLsizei size, GLsizei *length,
                       GLchar *label)
{
    get_label(context, find_object(context, kind, name), size, length, label);
}

void gl_ObjectPtrLabel(struct gl_context *context, const void *sync, GLsizei length, const GLchar *label)
{
    set_label(context, gl_find_sync(context, sync), length, label);
}

void gl_GetObjectPtrLabel(struct gl_context *context, const void *sync, GLsizei size, GLsizei *length,
                          GLchar *label)
{
    get_label(context, gl_find_sync(context, sync), size, length, label);
}
