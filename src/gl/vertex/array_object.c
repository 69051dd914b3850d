/* Vertex array objects. Contexts do not share them, so the binding needs no reference. */
#include "gl/vertex/arrays.h"

static void destroy_object(void *object)
{
    gl_arrays_release(&((struct gl_array_object *)object)->arrays);
    gl_object_free(object);
}

GLuint gl_bound_array_object(const struct gl_context *context)
{
    return CONTAINER_OF(context->vertex.arrays, struct gl_array_object, arrays)->object.name;
}

struct gl_array_object *gl_find_array_object(struct gl_context *context, GLuint name)
{
    return name ? gl_names_find(&context->vertex.array_objects, name) : &context->vertex.default_object;
}

void gl_BindVertexArray(struct gl_context *context, GLuint name)
{
    struct gl_names *names = &context->vertex.array_objects;
    struct gl_array_object *object = gl_find_array_object(context, name);
    if (UNLIKELY(!object)) {
        if (!gl_names_used(names, name))
            return gl_error(context, GL_INVALID_OPERATION, "the name %u is not from glGenVertexArrays", name);
        object = gl_object_create(sizeof(*object), name, destroy_object);
        if (!object || !gl_names_insert(names, object))
            return gl_error_memory(context);
        gl_arrays_init(&object->arrays);
    }
    context->vertex.arrays = &object->arrays;
}

static void unbind(struct gl_context *context, void *object)
{
    if (context->vertex.arrays == &((struct gl_array_object *)object)->arrays)
        gl_BindVertexArray(context, 0);
}

void gl_DeleteVertexArrays(struct gl_context *context, GLsizei count, const GLuint *names)
{
    gl_names_delete(context, &context->vertex.array_objects, count, names, unbind);
}
