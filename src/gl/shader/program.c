/* GLSL program objects: attaching, linking and using. */
#include "gl/shader/object.h"
#include "gl/shader/uniform.h"
#include "gl/state/translate.h"

#include <stdio.h>
#include <stdlib.h>

_Static_assert((int)GLSL_MAX_VERTEX_ATTRIBS == GL_VERTEX_GENERIC_COUNT &&
                   (int)GLSL_MAX_LIGHTS == PIPE_MAX_LIGHTS &&
                   (int)GLSL_MAX_CLIP_PLANES == PIPE_MAX_CLIP_PLANES &&
                   (int)GLSL_MAX_TEXTURE_COORDS == PIPE_MAX_TEXCOORDS &&
                   (int)GLSL_MAX_COMBINED_SAMPLERS == PIPE_MAX_TEXTURES &&
                   (int)GLSL_MAX_DRAW_BUFFERS == PIPE_MAX_COLOR_TARGETS,
               "shaders see the limits that glGet reports");

static void destroy_program(void *object)
{
    struct gl_glsl_program *program = object;
    for (int i = 0; i < program->shader_count; i++)
        ref_drop(program->shaders[i]);
    for (int i = 0; i < program->binding_count; i++)
        free((char *)program->bindings[i].name);
    free(program->shaders);
    free(program->bindings);
    ref_drop(program->linked);
    ref_drop(program->executable);
    gl_object_free(program);
}

GLuint gl_CreateProgram(struct gl_context *context)
{
    const struct gl_glsl_program *program =
        glsl_object_create(context, sizeof(*program), true, destroy_program);
    return program ? program->head.object.name : 0;
}

void gl_AttachShader(struct gl_context *context, GLuint program_name, GLuint shader_name)
{
    struct gl_glsl_program *program = gl_find_program(context, program_name);
    struct gl_shader *shader = program ? gl_find_shader(context, shader_name) : NULL;
    if (!shader)
        return;
    for (int i = 0; i < program->shader_count; i++) {
        if (program->shaders[i] == shader)
            return gl_error(context, GL_INVALID_OPERATION, "shader %u is attached already", shader_name);
        if (program->shaders[i]->stage == shader->stage && gl_is(context, IN_ES))
            return gl_error(context, GL_INVALID_OPERATION, "OpenGL ES allows one shader of each type");
    }
    struct gl_shader **shaders = reallocarray(program->shaders, program->shader_count + 1, sizeof(void *));
    if (!shaders)
        return gl_error_memory(context);
    program->shaders = shaders;
    shaders[program->shader_count++] = ref_take(shader);
    shader->head.holds++;
}

void gl_DetachShader(struct gl_context *context, GLuint program_name, GLuint shader_name)
{
    struct gl_glsl_program *program = gl_find_program(context, program_name);
    struct gl_shader *shader = program ? gl_find_shader(context, shader_name) : NULL;
    if (!shader)
        return;
    int place = 0;
    while (place < program->shader_count && program->shaders[place] != shader)
        place++;
    if (place == program->shader_count)
        return gl_error(context, GL_INVALID_OPERATION, "shader %u is not attached", shader_name);
    for (program->shader_count--; place < program->shader_count; place++)
        program->shaders[place] = program->shaders[place + 1];
    glsl_object_release(context, shader);
    ref_drop(shader);
}

void gl_BindAttribLocation(struct gl_context *context, GLuint program_name, GLuint index, const GLchar *name)
{
    struct gl_glsl_program *program = gl_find_program(context, program_name);
    if (!program || !name)
        return;
    if (!strncmp(name, "gl_", strlen("gl_")))
        return gl_error(context, GL_INVALID_OPERATION, "names that begin with gl_ are reserved");
    if (index >= GLSL_MAX_VERTEX_ATTRIBS)
        return gl_error(context, GL_INVALID_VALUE, "there is no attribute %u", index);
    for (int i = 0; i < program->binding_count; i++) {
        if (!strcmp(program->bindings[i].name, name)) {
            program->bindings[i].location = (int)index;
            return;
        }
    }
    struct glsl_attribute_binding *bindings =
        reallocarray(program->bindings, program->binding_count + 1, sizeof(*bindings));
    if (!bindings)
        return gl_error_memory(context);
    program->bindings = bindings;
    char *copy = strdup(name);
    if (!copy)
        return gl_error_memory(context);
    bindings[program->binding_count++] = (struct glsl_attribute_binding){copy, (int)index};
}

static void destroy_executable(void *object)
{
    ref_drop(((struct gl_executable *)object)->linked);
    free(object);
}

/* The locations and then each stage's words follow the executable in one allocation. */
static struct gl_executable *create_executable(const struct glsl_program *linked)
{
    size_t word_count = 0;
    for (enum program_stage stage = 0; stage < PROGRAM_STAGE_COUNT; stage++)
        word_count += linked->stages[stage].word_count;
    struct gl_executable *executable =
        calloc(1, sizeof(*executable) + linked->location_count * sizeof(struct uniform_location) +
                      word_count * sizeof(union glsl_word));
    if (!executable)
        return NULL;
    ref_init(&executable->ref, destroy_executable);
    executable->linked = ref_take(linked);
    executable->location_count = linked->location_count;

    union glsl_word *words = (union glsl_word *)(executable->locations + linked->location_count);
    for (enum program_stage stage = 0; stage < PROGRAM_STAGE_COUNT; stage++) {
        const struct glsl_stage *from = &linked->stages[stage];
        executable->stages[stage].words = words;
        if (from->word_count)
            words = mempcpy(words, from->words, from->word_count * sizeof(*words));
        for (int i = 0; i < from->state_count; i++)
            add_binding_needs(&executable->stages[stage].needs, &from->states[i].binding);
    }
    uniform_find_locations(executable);
    return executable;
}

/* Returns NULL when memory runs out. */
static const struct glsl_program *link_shaders(const struct gl_context *context,
                                               const struct gl_glsl_program *program)
{
    static const struct glsl_shader never_compiled[] = {{.stage = PROGRAM_VERTEX, .log = ""},
                                                        {.stage = PROGRAM_FRAGMENT, .log = ""}};
    const struct glsl_shader **shaders = calloc(program->shader_count + 1, sizeof(void *));
    if (!shaders)
        return NULL;
    for (int i = 0; i < program->shader_count; i++)
        shaders[i] = program->shaders[i]->compiled ?: &never_compiled[program->shaders[i]->stage];
    const struct glsl_program *linked =
        glsl_link(&(struct glsl_link_request){.api = glsl_api_of(context),
                                              .shader_count = program->shader_count,
                                              .binding_count = program->binding_count,
                                              .shaders = shaders,
                                              .bindings = program->bindings});
    free(shaders);
    return linked;
}

static void use_executable(struct gl_context *context, struct gl_executable *executable)
{
    /* Using a program again is how a context sees what another has changed. */
    if (executable && gl_shares(context))
        gl_change(context, DIRTY_PROGRAMS | DIRTY_TEXTURES);
    if (executable == context->shader.executable)
        return;
    gl_change(context, DIRTY_PROGRAMS);
    REF_ASSIGN(context->shader.executable, executable);
}

void gl_LinkProgram(struct gl_context *context, GLuint name)
{
    struct gl_glsl_program *program = gl_find_program(context, name);
    if (!program)
        return;
    ref_drop(program->linked);
    ref_drop(program->executable);
    program->validated = false;
    program->validation_log[0] = '\0';
    const struct glsl_program *linked = program->linked = link_shaders(context, program);
    program->executable = linked && linked->linked ? create_executable(linked) : NULL;
    if (!linked || (linked->linked && !program->executable))
        gl_error_memory(context);
    if (program->executable && program == context->shader.current)
        use_executable(context, program->executable);
}

static bool check_linked(struct gl_context *context, const struct gl_glsl_program *program)
{
    if (program && !program->executable)
        gl_error(context, GL_INVALID_OPERATION, "program %u is not linked", program->head.object.name);
    return program && program->executable;
}

struct gl_executable *gl_find_executable(struct gl_context *context, GLuint name)
{
    const struct gl_glsl_program *program = gl_find_program(context, name);
    return check_linked(context, program) ? program->executable : NULL;
}

void gl_UseProgram(struct gl_context *context, GLuint name)
{
    struct gl_glsl_program *program = name ? gl_find_program(context, name) : NULL,
                           *previous = context->shader.current;
    if (name && !check_linked(context, program))
        return;
    use_executable(context, program ? program->executable : NULL);
    if (program == previous)
        return;
    if (program)
        program->head.holds++;
    context->shader.current = program;
    glsl_object_release(context, previous);
}

void gl_ValidateProgram(struct gl_context *context, GLuint name)
{
    struct gl_glsl_program *program = gl_find_program(context, name);
    if (!program)
        return;
    int unit = program->executable ? program->executable->conflict : -1;
    program->validated = program->executable && unit < 0;
    program->validation_log[0] = '\0';
    if (unit >= 0)
        snprintf(program->validation_log, sizeof(program->validation_log),
                 "error: samplers of different types read texture unit %d\n", unit);
}

GLuint gl_GetHandleARB(struct gl_context *context, GLenum pname)
{
    if (pname != GL_PROGRAM_OBJECT_ARB)
        gl_error_enum(context, "kind of handle", pname);
    else if (context->shader.current)
        return context->shader.current->head.object.name;
    return 0;
}

static void get_current(struct gl_context *context, UNUSED GLenum name, struct gl_result result)
{
    gl_return(result, gl_GetHandleARB(context, GL_PROGRAM_OBJECT_ARB));
}

static void get_nothing(UNUSED struct gl_context *context, UNUSED GLenum name, UNUSED struct gl_result result)
{
}

static void finish(struct gl_context *context)
{
    glsl_object_release(context, context->shader.current);
    ref_drop(context->shader.executable);
}

static const struct gl_row rows[] = {
    GET_FUNCTION(GL_CURRENT_PROGRAM, get_current, IN_GL_2_1 | IN_ES),
    GET_CONSTANT(GL_SHADER_COMPILER, GL_TRUE, IN_GL_2_1 | IN_ES),
    GET_CONSTANT(GL_NUM_SHADER_BINARY_FORMATS, 0, IN_GL_2_1 | IN_ES),
    GET_FUNCTION(GL_SHADER_BINARY_FORMATS, get_nothing, IN_GL_2_1 | IN_ES),
    GET_CONSTANT(GL_MAX_VERTEX_UNIFORM_COMPONENTS, GLSL_MAX_UNIFORM_COMPONENTS, IN_GL_2_1),
    GET_CONSTANT(GL_MAX_FRAGMENT_UNIFORM_COMPONENTS, GLSL_MAX_UNIFORM_COMPONENTS, IN_GL_2_1),
    GET_CONSTANT(GL_MAX_VARYING_FLOATS, GLSL_MAX_VARYING_FLOATS, IN_GL_2_1),
    GET_CONSTANT(GL_MAX_VERTEX_UNIFORM_VECTORS, GLSL_MAX_UNIFORM_COMPONENTS / 4.0, IN_GL_2_1 | IN_ES),
    GET_CONSTANT(GL_MAX_FRAGMENT_UNIFORM_VECTORS, GLSL_MAX_UNIFORM_COMPONENTS / 4.0, IN_GL_2_1 | IN_ES),
    GET_CONSTANT(GL_MAX_VARYING_VECTORS, GLSL_MAX_VARYING_FLOATS / 4.0, IN_GL_2_1 | IN_ES),
    GET_CONSTANT(GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS, GLSL_MAX_SAMPLERS, IN_GL_2_1 | IN_ES),
    GET_CONSTANT(GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS, GLSL_MAX_COMBINED_SAMPLERS, IN_GL_2_1 | IN_ES),
};

const struct gl_topic gl_shader_topic = {TOPIC_ROWS(rows), .finish = finish};
