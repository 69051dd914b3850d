/* From checked trees to a program. */
#include "compiler/glsl/link/linker.h"

struct linked {
    struct glsl_program program;
    struct arena arena; /* which holds this too */
};

struct linking {
    const struct glsl_link_request *request;
    struct linked result;
};

void *glsl_keep(struct glsl_linker *linker, size_t size)
{
    void *memory = arena_allocate(linker->kept, size);
    if (!memory)
        compilation_out_of_memory(&linker->session->compilation);
    return memset(memory, 0, size);
}

const char *glsl_keep_text(struct glsl_linker *linker, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(glsl_keep(linker, size), text, size);
}

const char *glsl_stage_name(enum program_stage stage)
{
    return stage == PROGRAM_VERTEX ? "vertex" : "fragment";
}

struct glsl_linked_name *glsl_linked_name(struct glsl_linker *linker, const char *text)
{
    struct glsl_name *name = glsl_intern(linker->session, &linker->names, text, strlen(text));
    if (!name->linked)
        name->linked = GLSL_NEW(linker->session, struct glsl_linked_name, 1);
    return name->linked;
}

static void gather_shaders(struct glsl_linker *linker)
{
    struct glsl_session *session = linker->session;
    for (int i = 0; i < linker->request->shader_count; i++) {
        const struct glsl_shader *shader = linker->request->shaders[i];
        if (!shader->compiled)
            glsl_fail(session, GLSL_NOWHERE, "a %s shader has not been compiled",
                      glsl_stage_name(shader->stage));
        bool is_es = glsl_has(&shader->unit->language, GLSL_ES);
        if (i && is_es != linker->is_es)
            glsl_fail(session, GLSL_NOWHERE, "GLSL ES cannot be linked with desktop GLSL");
        linker->is_es = is_es;
        struct glsl_linked_unit *unit = GLSL_NEW(session, struct glsl_linked_unit, 1);
        unit->unit = shader->unit;
        GLSL_APPEND(session, linker->stages[shader->stage].units, unit);
    }
    for (int stage = 0; stage < PROGRAM_STAGE_COUNT; stage++) {
        linker->stages[stage].stage = stage;
        if (linker->request->api == GLSL_API_ES && !linker->request->supplies_varyings &&
            !linker->stages[stage].units.count)
            glsl_fail(session, GLSL_NOWHERE, "the program has no %s shader", glsl_stage_name(stage));
    }
}

static void finish(struct linked *linked)
{
    for (int stage = 0; stage < PROGRAM_STAGE_COUNT; stage++)
        ref_drop(linked->program.stages[stage].program);
    arena_finish(&linked->arena);
}

static void destroy_program(void *object) { finish(object); }

static void start_again(struct linked *linked)
{
    finish(linked);
    *linked = (struct linked){0};
}

static void link_program(struct glsl_session *session, void *data)
{
    struct linking *job = data;
    start_again(&job->result);
    struct glsl_linker linker = {.session = session,
                                 .request = job->request,
                                 .program = &job->result.program,
                                 .kept = &job->result.arena};
    gather_shaders(&linker);
    glsl_merge_globals(&linker);
    for (int stage = 0; stage < PROGRAM_STAGE_COUNT; stage++)
        if (linker.stages[stage].units.count)
            glsl_resolve_functions(&linker, &linker.stages[stage]);
    glsl_check_interface(&linker);
    glsl_assign_attributes(&linker);
    for (int stage = PROGRAM_STAGE_COUNT - 1; stage >= 0; stage--)
        if (linker.stages[stage].units.count)
            glsl_lower_stage(&linker, stage);
    glsl_list_uniforms(&linker);
    if (job->request->supplies_varyings)
        glsl_list_varyings(&linker);
    linker.program->linked = true;
}

struct glsl_program *glsl_link(const struct glsl_link_request *request)
{
    struct glsl_session session;
    struct linking job = {.request = request};
    if (!glsl_run(&session, link_program, &job))
        start_again(&job.result);
    compilation_finish(&session.compilation);
    if (session.error.out_of_memory)
        return NULL;

    job.result.program.error = session.error;
    job.result.program.log = arena_copy(&job.result.arena, session.log, session.log_length + 1);
    struct linked *linked = arena_allocate(&job.result.arena, sizeof *linked);
    if (!linked || !job.result.program.log) {
        finish(&job.result);
        return NULL;
    }
    *linked = job.result;
    ref_init(&linked->program.ref, destroy_program);
    return &linked->program;
}
