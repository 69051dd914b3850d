/* From one text to a checked tree. */
#include "compiler/glsl/parse/parser.h"

#include <stdlib.h>

struct compiled {
    struct glsl_shader shader;
    struct arena arena;
    char log[];
};

struct compiling {
    enum glsl_api api;
    enum program_stage stage;
    const char *text;
    size_t length;
    struct glsl_unit *unit;
};

static void check_outputs(struct glsl_session *session, const struct glsl_unit *unit)
{
    bool color = false, data = false;
    for (int i = 0; i < unit->globals.count; i++) {
        const struct glsl_variable *variable = unit->globals.items[i];
        color |= variable->written && strcmp(variable->name, "gl_FragColor") == 0;
        data |= variable->written && strcmp(variable->name, "gl_FragData") == 0;
        if (color && data)
            glsl_fail(session, variable->at, "a shader cannot write both gl_FragColor and gl_FragData");
    }
}

static void parse_unit(struct glsl_session *session, void *data)
{
    struct compiling *job = data;
    struct glsl_parser *p = GLSL_NEW(session, struct glsl_parser, 1);
    p->session = session;
    p->language = &p->pp.language;
    p->unit = job->unit = GLSL_NEW(session, struct glsl_unit, 1);
    p->precisions = job->stage == PROGRAM_VERTEX ? (struct glsl_precisions){{PRECISION_HIGH, PRECISION_HIGH}}
                                                 : (struct glsl_precisions){{[GLSL_INT] = PRECISION_MEDIUM}};
    p->function = GLSL_NEW(session, struct glsl_function, 1);
    *p->function = (struct glsl_function){.name = "", .type = &glsl_void_type, .defined = true};
    GLSL_APPEND(session, p->unit->functions, p->function);

    glsl_preprocessor_init(&p->pp, session, job->api, job->stage, job->text, job->length);
    glsl_advance(p);
    /* A stray semicolon, as after a function's body, is not in the grammar, but every driver takes it. */
    for (struct glsl_statement **tail = &p->function->body; p->token.kind != TOKEN_END;)
        if (!glsl_accept(p, ';'))
            tail = glsl_append_statements(tail, glsl_parse_declaration(p));
    p->unit->language = *p->language;
    check_outputs(session, p->unit);
}

static void destroy_shader(void *object)
{
    struct compiled *compiled = object;
    arena_finish(&compiled->arena);
    free(compiled);
}

struct glsl_shader *glsl_compile(enum glsl_api api, enum program_stage stage, const char *text, size_t length)
{
    struct glsl_session session;
    struct compiling job = {api, stage, text, length, NULL};
    bool done = glsl_run(&session, parse_unit, &job);
    struct compiled *compiled =
        session.error.out_of_memory ? NULL : malloc(sizeof *compiled + session.log_length + 1);
    if (!done || !compiled)
        compilation_finish(&session.compilation);
    if (!compiled)
        return NULL;
    compiled->arena = session.compilation.arena;
    compiled->shader = (struct glsl_shader){.stage = stage,
                                            .compiled = done,
                                            .log = compiled->log,
                                            .error = session.error,
                                            .unit = done ? job.unit : NULL};
    memcpy(compiled->log, session.log, session.log_length + 1);
    ref_init(&compiled->shader.ref, destroy_shader);
    return &compiled->shader;
}
