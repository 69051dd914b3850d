/* ARB_vertex_program, ARB_fragment_program and GL_FIREFLY_vertex_unit: objects, parameters and queries. */
#include "gl/state/program.h"
#include "compiler/vertex_unit/symbol.h"
#include "gl/state/translate.h"

#include <GL/firefly.h>
#include <stdio.h>
#include <stdlib.h>

static void destroy_program(void *object)
{
    struct gl_program *program = object;
    ref_drop(program->code);
    free(program->text);
    gl_object_free(program);
}

static struct gl_program *create_program(GLuint name, enum program_stage stage)
{
    struct gl_program *program = gl_object_create(sizeof(*program), name, destroy_program);
    if (program) {
        program->stage = stage;
        program->format = GL_PROGRAM_FORMAT_ASCII_ARB;
    }
    return program;
}

static struct gl_names *program_names(struct gl_context *context)
{
    return &context->shared->names[NAMES_PROGRAMS];
}

/* Returns NULL after raising an error. */
static struct program_stage_state *find_stage(struct gl_context *context, GLenum target)
{
    if (target == GL_VERTEX_PROGRAM_ARB || target == GL_FRAGMENT_PROGRAM_ARB)
        return &context->program.stages[target == GL_VERTEX_PROGRAM_ARB ? PROGRAM_VERTEX : PROGRAM_FRAGMENT];
    gl_error_enum(context, "program target", target);
    return NULL;
}

static void bind(struct gl_context *context, struct program_stage_state *stage, struct gl_program *program)
{
    /* Binding again is how a context sees what another has changed. */
    if (stage->enabled && (program != stage->bound || program->code != stage->running || gl_shares(context)))
        gl_change(context, DIRTY_PROGRAMS | DIRTY_CONSTANTS);
    if (program != stage->bound)
        REF_ASSIGN(stage->bound, program);
}

void gl_GenProgramsARB(struct gl_context *context, GLsizei count, GLuint *names)
{
    gl_names_generate(context, program_names(context), count, names);
}

static void unbind(struct gl_context *context, void *object)
{
    const struct gl_program *program = object;
    struct program_stage_state *stage = &context->program.stages[program->stage];
    if (stage->bound == program)
        bind(context, stage, stage->unnamed);
}

void gl_DeleteProgramsARB(struct gl_context *context, GLsizei count, const GLuint *names)
{
    gl_names_delete(context, program_names(context), count, names, unbind);
}

GLboolean gl_IsProgramARB(struct gl_context *context, GLuint name)
{
    return gl_names_find(program_names(context), name) != NULL;
}

void gl_BindProgramARB(struct gl_context *context, GLenum target, GLuint name)
{
    struct program_stage_state *stage = find_stage(context, target);
    if (!stage)
        return;
    enum program_stage wanted = stage->bound->stage;
    struct gl_program *program = name ? gl_names_find(program_names(context), name) : stage->unnamed;
    if (!program &&
        (!(program = create_program(name, wanted)) || !gl_names_insert(program_names(context), program)))
        return gl_error_memory(context);
    if (program->stage != wanted)
        return gl_error(context, GL_INVALID_OPERATION, "program %u belongs to the other target", name);
    bind(context, stage, program);
}

/* Returns NULL after raising an error. */
static struct program *assemble(struct gl_context *context, enum program_language language, const char *text,
                                GLsizei length)
{
    struct program_state *state = &context->program;
    struct text_error error = {0};
    struct program *code = program_assemble(language, text, length, &error);
    state->error_position = -1;
    state->error_string[0] = '\0';
    if (!code && error.out_of_memory) {
        gl_error_memory(context);
    } else if (!code) {
        state->error_position = error.position;
        snprintf(state->error_string, sizeof(state->error_string), "line %d, column %d: %s", error.line,
                 error.column, error.message);
        gl_error(context, GL_INVALID_OPERATION, "%s", state->error_string);
    }
    return code;
}

void gl_ProgramStringARB(struct gl_context *context, GLenum target, GLenum format, GLsizei length,
                         const void *text)
{
    struct program_stage_state *stage = find_stage(context, target);
    if (!stage)
        return;
    enum program_language language =
        target == GL_VERTEX_PROGRAM_ARB ? PROGRAM_ARB_VERTEX : PROGRAM_ARB_FRAGMENT;
    if (format == GL_PROGRAM_FORMAT_VERTEX_UNIT_FIREFLY && target == GL_VERTEX_PROGRAM_ARB)
        language = PROGRAM_VERTEX_UNIT;
    else if (format != GL_PROGRAM_FORMAT_ASCII_ARB)
        return gl_error_enum(context, "program format for this target", format);
    if (length < 0 || !text)
        return gl_error(context, GL_INVALID_VALUE, "%s",
                        text ? "the length is negative" : "the text is NULL");

    struct program *code = assemble(context, language, text, length);
    if (!code)
        return;
    struct gl_program *program = stage->bound;
    char *copy = realloc(program->text, length);
    if (!copy) {
        ref_drop(code);
        return gl_error_memory(context);
    }
    gl_change(context, DIRTY_PROGRAMS);
    ref_drop(program->code);
    program->code = code;
    program->text = memcpy(copy, text, length);
    program->length = length;
    program->format = format;
}

void gl_GetProgramStringARB(struct gl_context *context, GLenum target, GLenum pname, void *text)
{
    const struct program_stage_state *stage = find_stage(context, target);
    if (stage && pname != GL_PROGRAM_STRING_ARB)
        gl_error_enum(context, "program string", pname);
    else if (stage && text && stage->bound->text)
        memcpy(text, stage->bound->text, stage->bound->length);
}

/* Each resource has four names: what is used and its limit, in the text and natively. */
static const struct resource {
    GLenum used, native_used, limit, native_limit;
    size_t offset;                   /* in struct program_usage */
    int limits[PROGRAM_STAGE_COUNT]; /* negative where the stage has no such resource */
} resources[] = {
#define RESOURCE(NAME, member, vertex_limit, fragment_limit)                                                 \
    {                                                                                                        \
        GL_PROGRAM_##NAME##_ARB, GL_PROGRAM_NATIVE_##NAME##_ARB, GL_MAX_PROGRAM_##NAME##_ARB,                \
            GL_MAX_PROGRAM_NATIVE_##NAME##_ARB, offsetof(struct program_usage, member),                      \
        {                                                                                                    \
            vertex_limit, fragment_limit                                                                     \
        }                                                                                                    \
    }
    RESOURCE(INSTRUCTIONS, instructions, PROGRAM_MAX_INSTRUCTIONS, PROGRAM_MAX_INSTRUCTIONS),
    RESOURCE(ALU_INSTRUCTIONS, alu_instructions, -1, PROGRAM_MAX_INSTRUCTIONS),
    RESOURCE(TEX_INSTRUCTIONS, texture_instructions, -1, PROGRAM_MAX_INSTRUCTIONS),
    RESOURCE(TEX_INDIRECTIONS, texture_indirections, -1, PROGRAM_MAX_INSTRUCTIONS),
    RESOURCE(TEMPORARIES, temporaries, PROGRAM_MAX_TEMPORARIES, PROGRAM_MAX_TEMPORARIES),
    RESOURCE(PARAMETERS, parameters, PROGRAM_MAX_PARAMETERS, PROGRAM_MAX_PARAMETERS),
    RESOURCE(ATTRIBS, attribs, PROGRAM_MAX_ATTRIBS, PROGRAM_MAX_ATTRIBS),
    RESOURCE(ADDRESS_REGISTERS, address_registers, PROGRAM_MAX_ADDRESS_REGISTERS, 0),
#undef RESOURCE
};

static bool get_program_value(const struct gl_program *program, GLenum pname, GLint *value)
{
    const struct program_usage *usage = program->code ? &program->code->usage : &(struct program_usage){0};
    switch (pname) {
    case GL_PROGRAM_LENGTH_ARB: *value = program->length; return true;
    case GL_PROGRAM_FORMAT_ARB: *value = (GLint)program->format; return true;
    case GL_PROGRAM_BINDING_ARB: *value = (GLint)program->object.name; return true;
    case GL_PROGRAM_UNDER_NATIVE_LIMITS_ARB: *value = program->code != NULL; return true;
    case GL_MAX_PROGRAM_ENV_PARAMETERS_ARB: *value = PROGRAM_MAX_ENV; return true;
    case GL_MAX_PROGRAM_LOCAL_PARAMETERS_ARB: *value = PROGRAM_MAX_LOCALS; return true;
    case GL_PROGRAM_PATTERNS_FIREFLY: *value = usage->patterns; return true;
    case GL_PROGRAM_MAD_PATTERNS_FIREFLY: *value = usage->mad_patterns; return true;
    default: break;
    }
    for (const struct resource *resource = resources; resource < resources + ARRAY_COUNT(resources);
         resource++) {
        int limit = resource->limits[program->stage];
        bool is_limit = pname == resource->limit || pname == resource->native_limit;
        if (limit >= 0 && (is_limit || pname == resource->used || pname == resource->native_used)) {
            *value = is_limit ? limit : *(const int *)((const char *)usage + resource->offset);
            return true;
        }
    }
    return false;
}

void gl_GetProgramivARB(struct gl_context *context, GLenum target, GLenum pname, GLint *result)
{
    const struct program_stage_state *stage = find_stage(context, target);
    if (stage && result && !get_program_value(stage->bound, pname, result))
        gl_error_enum(context, "parameter of this program target", pname);
}

GLint gl_GetProgramSymbolFIREFLY(struct gl_context *context, GLenum target, const GLchar *name)
{
    const struct program_stage_state *stage = find_stage(context, target);
    return stage && name && stage->bound->format == GL_PROGRAM_FORMAT_VERTEX_UNIT_FIREFLY
               ? unit_find_symbol(stage->bound->text, stage->bound->length, name)
               : -1;
}

/* Returns NULL after raising an error. */
static float *find_parameter(struct gl_context *context, GLenum target, bool local, GLuint index)
{
    struct program_stage_state *stage = find_stage(context, target);
    if (!stage)
        return NULL;
    GLuint limit = local ? ARRAY_COUNT(stage->bound->locals) : ARRAY_COUNT(stage->env);
    if (index < limit)
        return local ? stage->bound->locals[index] : stage->env[index];
    gl_error(context, GL_INVALID_VALUE, "the index, %u, is not below %u", index, limit);
    return NULL;
}

static void set_parameter(struct gl_context *context, float *stored, const float value[4])
{
    if (stored)
        gl_store(context, DIRTY_CONSTANTS, stored, value, sizeof(float[4]));
}

static void get_parameter(const float *stored, struct gl_result result)
{
    if (stored)
        gl_return_floats(result, stored, 4);
}

void gl_ProgramEnvParameterARB(struct gl_context *context, GLenum target, GLuint index, GLfloat x, GLfloat y,
                               GLfloat z, GLfloat w)
{
    set_parameter(context, find_parameter(context, target, false, index), (float[]){x, y, z, w});
}

void gl_ProgramLocalParameterARB(struct gl_context *context, GLenum target, GLuint index, GLfloat x,
                                 GLfloat y, GLfloat z, GLfloat w)
{
    set_parameter(context, find_parameter(context, target, true, index), (float[]){x, y, z, w});
}

void gl_GetProgramEnvParameterARB(struct gl_context *context, GLenum target, GLuint index,
                                  struct gl_result result)
{
    get_parameter(find_parameter(context, target, false, index), result);
}

void gl_GetProgramLocalParameterARB(struct gl_context *context, GLenum target, GLuint index,
                                    struct gl_result result)
{
    get_parameter(find_parameter(context, target, true, index), result);
}

static bool init(struct gl_context *context)
{
    context->program.error_position = -1;
    for (enum program_stage i = 0; i < PROGRAM_STAGE_COUNT; i++) {
        struct program_stage_state *stage = &context->program.stages[i];
        if (!(stage->unnamed = create_program(0, i)))
            return false;
        stage->bound = ref_take(stage->unnamed);
    }
    return true;
}

static void finish(struct gl_context *context)
{
    for (enum program_stage i = 0; i < PROGRAM_STAGE_COUNT; i++) {
        const struct program_stage_state *stage = &context->program.stages[i];
        ref_drop(stage->bound);
        ref_drop(stage->unnamed);
        ref_drop(stage->running);
        free(stage->constants);
    }
}

static const struct gl_row rows[] = {
    ENABLE(GL_VERTEX_PROGRAM_ARB, program.stages[PROGRAM_VERTEX].enabled, DIRTY_PROGRAMS),
    ENABLE(GL_FRAGMENT_PROGRAM_ARB, program.stages[PROGRAM_FRAGMENT].enabled, DIRTY_PROGRAMS),
    ENABLE(GL_VERTEX_PROGRAM_POINT_SIZE_ARB, program.point_size, DIRTY_RASTERIZER),
    ENABLE(GL_VERTEX_PROGRAM_TWO_SIDE_ARB, program.two_sided, DIRTY_LIGHTING),
    GET(GL_PROGRAM_ERROR_POSITION_ARB, program.error_position),
};

const struct gl_topic gl_program_topic = {TOPIC_ROWS(rows), .init = init, .finish = finish};
