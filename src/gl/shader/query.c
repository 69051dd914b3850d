/* Questions about shaders and GLSL programs. */
#include "gl/shader/object.h"

#include <stdio.h>

static GLenum type_enum(struct glsl_shape shape)
{
    static const GLenum vectors[][4] = {
        [GLSL_FLOAT] = {GL_FLOAT, GL_FLOAT_VEC2, GL_FLOAT_VEC3, GL_FLOAT_VEC4},
        [GLSL_INT] = {GL_INT, GL_INT_VEC2, GL_INT_VEC3, GL_INT_VEC4},
        [GLSL_BOOL] = {GL_BOOL, GL_BOOL_VEC2, GL_BOOL_VEC3, GL_BOOL_VEC4},
    };
    static const GLenum matrices[3][3] = {
        {GL_FLOAT_MAT2, GL_FLOAT_MAT2x3, GL_FLOAT_MAT2x4},
        {GL_FLOAT_MAT3x2, GL_FLOAT_MAT3, GL_FLOAT_MAT3x4},
        {GL_FLOAT_MAT4x2, GL_FLOAT_MAT4x3, GL_FLOAT_MAT4},
    };
    static const GLenum samplers[][2] = {
        [PROGRAM_TARGET_1D] = {GL_SAMPLER_1D, GL_SAMPLER_1D_SHADOW},
        [PROGRAM_TARGET_2D] = {GL_SAMPLER_2D, GL_SAMPLER_2D_SHADOW},
        [PROGRAM_TARGET_3D] = {GL_SAMPLER_3D},
        [PROGRAM_TARGET_CUBE] = {GL_SAMPLER_CUBE},
        [PROGRAM_TARGET_RECT] = {GL_SAMPLER_2D_RECT, GL_SAMPLER_2D_RECT_SHADOW},
    };
    if (shape.base == GLSL_SAMPLER)
        return samplers[shape.target][shape.shadow];
    return shape.columns > 1 ? matrices[shape.columns - 2][shape.rows - 2]
                             : vectors[shape.base][shape.rows - 1];
}

/* Writes as much of the text and its suffix as fits. */
static void return_string(const char *text, const char *suffix, GLsizei size, GLsizei *length, GLchar *result)
{
    int whole = snprintf(result, result ? size : 0, "%s%s", text, suffix);
    if (length)
        *length = result && size ? MIN(whole, size - 1) : 0;
}

static const char *log_of(const struct glsl_object *object)
{
    if (!object->is_program) {
        const struct gl_shader *shader = (const struct gl_shader *)object;
        return shader->compiled ? shader->compiled->log : "";
    }
    const struct gl_glsl_program *program = (const struct gl_glsl_program *)object;
    return program->linked && !program->validation_log[0] ? program->linked->log : program->validation_log;
}

static const char *suffix_of(const struct glsl_uniform *uniform) { return uniform->is_array ? "[0]" : ""; }

/* A program that is not linked has no attributes or uniforms. */
static const struct glsl_program *interface_of(const struct gl_glsl_program *program)
{
    static const struct glsl_program empty;
    return program->executable ? program->executable->linked : &empty;
}

/* These two return -1 for a name that the kind of object does not have. */
static int64_t get_shader_value(const struct gl_shader *shader, GLenum pname)
{
    switch (pname) {
    case GL_SHADER_TYPE: return shader->stage == PROGRAM_VERTEX ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER;
    case GL_COMPILE_STATUS: return shader->compiled && shader->compiled->compiled;
    case GL_SHADER_SOURCE_LENGTH: return shader->source ? (int64_t)strlen(shader->source) + 1 : 0;
    default: return -1;
    }
}

static int64_t get_program_value(const struct gl_glsl_program *program, GLenum pname)
{
    const struct glsl_program *linked = interface_of(program);
    size_t longest = 0;
    switch (pname) {
    case GL_LINK_STATUS: return program->executable != NULL;
    case GL_VALIDATE_STATUS: return program->validated;
    case GL_ATTACHED_SHADERS: return program->shader_count;
    case GL_ACTIVE_ATTRIBUTES: return linked->attribute_count;
    case GL_ACTIVE_UNIFORMS: return linked->uniform_count;
    case GL_ACTIVE_ATTRIBUTE_MAX_LENGTH:
        for (int i = 0; i < linked->attribute_count; i++)
            longest = MAX(longest, strlen(linked->attributes[i].name) + 1);
        return (int64_t)longest;
    case GL_ACTIVE_UNIFORM_MAX_LENGTH:
        for (int i = 0; i < linked->uniform_count; i++)
            longest =
                MAX(longest, strlen(linked->uniforms[i].name) + strlen(suffix_of(&linked->uniforms[i])) + 1);
        return (int64_t)longest;
    default: return -1;
    }
}

void gl_get_object_parameter(struct gl_context *context, const void *object, GLenum pname,
                             struct gl_result result)
{
    const struct glsl_object *head = object;
    if (!head)
        return;
    if (pname == GL_DELETE_STATUS)
        return gl_return(result, head->deleted);
    if (pname == GL_INFO_LOG_LENGTH)
        return gl_return(result, *log_of(head) ? (double)strlen(log_of(head)) + 1 : 0);
    int64_t value = head->is_program ? get_program_value(object, pname) : get_shader_value(object, pname);
    if (value < 0)
        return gl_error_enum(context, head->is_program ? "program parameter" : "shader parameter", pname);
    gl_return(result, (double)value);
}

void gl_GetObjectParameterARB(struct gl_context *context, GLuint name, GLenum pname, struct gl_result result)
{
    const struct glsl_object *object = gl_find_shader_or_program(context, name);
    if (object && pname == GL_OBJECT_TYPE_ARB)
        gl_return(result, object->is_program ? GL_PROGRAM_OBJECT_ARB : GL_SHADER_OBJECT_ARB);
    else
        gl_get_object_parameter(context, object, pname, result);
}

void gl_get_info_log(struct gl_context *context, const void *object, GLsizei size, GLsizei *length,
                     GLchar *log)
{
    if (object && gl_check_buffer_size(context, size))
        return_string(log_of(object), "", size, length, log);
}

void gl_GetShaderSource(struct gl_context *context, GLuint name, GLsizei size, GLsizei *length,
                        GLchar *source)
{
    const struct gl_shader *shader = gl_find_shader(context, name);
    if (shader && gl_check_buffer_size(context, size))
        return_string(shader->source ?: "", "", size, length, source);
}

void gl_GetAttachedShaders(struct gl_context *context, GLuint name, GLsizei size, GLsizei *count,
                           GLuint *shaders)
{
    const struct gl_glsl_program *program = gl_find_program(context, name);
    if (!program || !gl_check_buffer_size(context, size))
        return;
    size = MIN(size, program->shader_count);
    for (int i = 0; shaders && i < size; i++)
        shaders[i] = program->shaders[i]->head.object.name;
    if (count)
        *count = size;
}

static bool check_index(struct gl_context *context, GLuint index, int count, GLsizei size)
{
    if (index >= (GLuint)count)
        gl_error(context, GL_INVALID_VALUE, "the index, %u, is not below %d", index, count);
    return index < (GLuint)count && gl_check_buffer_size(context, size);
}

static void return_type(struct glsl_shape shape, int elements, GLint *count, GLenum *type)
{
    if (count)
        *count = elements;
    if (type)
        *type = type_enum(shape);
}

void gl_GetActiveAttrib(struct gl_context *context, GLuint program_name, GLuint index, GLsizei size,
                        GLsizei *length, GLint *count, GLenum *type, GLchar *name)
{
    const struct gl_glsl_program *program = gl_find_program(context, program_name);
    if (!program || !check_index(context, index, interface_of(program)->attribute_count, size))
        return;
    const struct glsl_attribute *attribute = &interface_of(program)->attributes[index];
    return_string(attribute->name, "", size, length, name);
    return_type(attribute->shape, 1, count, type);
}

void gl_GetActiveUniform(struct gl_context *context, GLuint program_name, GLuint index, GLsizei size,
                         GLsizei *length, GLint *count, GLenum *type, GLchar *name)
{
    const struct gl_glsl_program *program = gl_find_program(context, program_name);
    if (!program || !check_index(context, index, interface_of(program)->uniform_count, size))
        return;
    const struct glsl_uniform *uniform = &interface_of(program)->uniforms[index];
    return_string(uniform->name, suffix_of(uniform), size, length, name);
    return_type(uniform->shape, uniform->count, count, type);
}

GLint gl_GetAttribLocation(struct gl_context *context, GLuint program, const GLchar *name)
{
    const struct gl_executable *executable = gl_find_executable(context, program);
    return executable && name ? glsl_attribute_location(executable->linked, name) : -1;
}
