/* What shaders and programs have in common, and the commands that make shaders. */
#include "gl/shader/object.h"

#include <stdlib.h>

void *glsl_object_create(struct gl_context *context, size_t size, bool is_program,
                         void (*destroy)(void *object))
{
    struct glsl_object *object = gl_names_create(context, glsl_names(context), size, destroy);
    if (object) {
        object->is_program = is_program;
        object->holds = 1;
    }
    return object;
}

void *gl_find_glsl_object(struct gl_context *context, GLuint name, bool program)
{
    struct glsl_object *object = gl_names_find(glsl_names(context), name);
    return object && object->is_program == program ? object : NULL;
}

struct glsl_object *gl_find_shader_or_program(struct gl_context *context, GLuint name)
{
    struct glsl_object *object = gl_names_find(glsl_names(context), name);
    if (!object)
        gl_error(context, GL_INVALID_VALUE, "no shader or program has the name %u", name);
    return object;
}

static void *find_kind(struct gl_context *context, GLuint name, bool program)
{
    struct glsl_object *object = gl_find_shader_or_program(context, name);
    if (!object || object->is_program == program)
        return object;
    gl_error(context, GL_INVALID_OPERATION, "%u is the name of a %s", name, program ? "shader" : "program");
    return NULL;
}

struct gl_shader *gl_find_shader(struct gl_context *context, GLuint name)
{
    return find_kind(context, name, false);
}
struct gl_glsl_program *gl_find_program(struct gl_context *context, GLuint name)
{
    return find_kind(context, name, true);
}

/* Returns whether that was the last hold. */
static bool drop_hold(struct glsl_object *object) { return atomic_fetch_sub(&object->holds, 1) == 1; }

void glsl_object_release(struct gl_context *context, void *object)
{
    struct glsl_object *head = object;
    if (!head || !drop_hold(head))
        return;
    const struct gl_glsl_program *program = head->is_program ? object : NULL;
    for (int i = 0; program && i < program->shader_count; i++)
        if (drop_hold(&program->shaders[i]->head))
            gl_names_remove(glsl_names(context), program->shaders[i]->head.object.name);
    gl_names_remove(glsl_names(context), head->object.name);
}

void glsl_object_delete(struct gl_context *context, void *object)
{
    if (object && !atomic_exchange(&((struct glsl_object *)object)->deleted, true))
        glsl_object_release(context, object);
}

static void destroy_shader(void *object)
{
    struct gl_shader *shader = object;
    free(shader->source);
    ref_drop(shader->compiled);
    gl_object_free(shader);
}

static bool check_stage(struct gl_context *context, GLenum type)
{
    bool valid = type == GL_VERTEX_SHADER || type == GL_FRAGMENT_SHADER;
    if (!valid)
        gl_error_enum(context, "type of shader", type);
    return valid;
}

GLuint gl_CreateShader(struct gl_context *context, GLenum type)
{
    struct gl_shader *shader = check_stage(context, type)
                                   ? glsl_object_create(context, sizeof(*shader), false, destroy_shader)
                                   : NULL;
    if (!shader)
        return 0;
    shader->stage = type == GL_VERTEX_SHADER ? PROGRAM_VERTEX : PROGRAM_FRAGMENT;
    return shader->head.object.name;
}

/* Programs often count the terminator in a length, and other drivers stop there. */
static size_t string_length(const GLchar *const *strings, const GLint *lengths, GLsizei index)
{
    return lengths && lengths[index] >= 0 ? strnlen(strings[index], lengths[index]) : strlen(strings[index]);
}

void gl_ShaderSource(struct gl_context *context, GLuint name, GLsizei count, const GLchar *const *strings,
                     const GLint *lengths)
{
    struct gl_shader *shader = gl_find_shader(context, name);
    if (!shader)
        return;
    if (count < 0 || !strings)
        return gl_error(context, GL_INVALID_VALUE, "the count is negative, or the array of strings is NULL");
    size_t size = 1;
    for (GLsizei i = 0; i < count; i++) {
        if (!strings[i])
            return gl_error(context, GL_INVALID_OPERATION, "string %d is NULL", i);
        size += string_length(strings, lengths, i);
    }
    char *source = size <= INT32_MAX ? malloc(size) : NULL, *end = source;
    if (!source)
        return gl_error_memory(context);
    for (GLsizei i = 0; i < count; i++)
        end = mempcpy(end, strings[i], string_length(strings, lengths, i));
    *end = '\0';
    free(shader->source);
    shader->source = source;
}

void gl_CompileShader(struct gl_context *context, GLuint name)
{
    struct gl_shader *shader = gl_find_shader(context, name);
    if (!shader || !shader->source)
        return;
    ref_drop(shader->compiled);
    shader->compiled =
        glsl_compile(glsl_api_of(context), shader->stage, shader->source, strlen(shader->source));
    if (!shader->compiled)
        gl_error_memory(context);
}

void gl_ShaderBinary(struct gl_context *context, GLsizei count, UNUSED const GLuint *shaders, GLenum format,
                     UNUSED const void *binary, GLsizei length)
{
    if (count < 0 || length < 0)
        gl_error(context, GL_INVALID_VALUE, "the count or the length is negative");
    else
        gl_error_enum(context, "binary format", format);
}

/* Every precision is 32 bits. */
void gl_GetShaderPrecisionFormat(struct gl_context *context, GLenum type, GLenum precision, GLint *range,
                                 GLint *bits)
{
    if (!check_stage(context, type))
        return;
    if (precision < GL_LOW_FLOAT || precision > GL_HIGH_INT)
        return gl_error_enum(context, "precision", precision);
    bool real = precision <= GL_HIGH_FLOAT;
    if (range) {
        range[0] = real ? 127 : 31;
        range[1] = real ? 127 : 30;
    }
    if (bits)
        *bits = real ? 23 : 0;
}
