/* Occlusion queries. */
#include "gl/topic.h"

enum { QUERY_COUNTER_BITS = 32 };

struct gl_query {
    struct gl_object object;
    GLenum target;
    struct pipe_query *counter; /* of the latest measurement */
    uint64_t serial;            /* its place among the context's measurements */
};

static void destroy_query(void *object)
{
    ref_drop(((struct gl_query *)object)->counter);
    gl_object_free(object);
}

struct pipe_query *gl_running_query(const struct gl_context *context)
{
    return context->query.active ? context->query.active->counter : NULL;
}

static void set_active(struct gl_context *context, struct gl_query *query)
{
    gl_flush_vertices(context);
    context->query.active = query;
    pipe_bind_query(context->pipe, gl_running_query(context));
}

void gl_GenQueries(struct gl_context *context, GLsizei count, GLuint *names)
{
    gl_names_generate(context, &context->query.names, count, names);
}

static void unbind(struct gl_context *context, void *query)
{
    if (query == context->query.active)
        set_active(context, NULL);
}

void gl_DeleteQueries(struct gl_context *context, GLsizei count, const GLuint *names)
{
    gl_names_delete(context, &context->query.names, count, names, unbind);
}

GLboolean gl_IsQuery(struct gl_context *context, GLuint name)
{
    return gl_names_find(&context->query.names, name) != NULL;
}

static bool check_target(struct gl_context *context, GLenum target)
{
    bool valid =
        target == GL_SAMPLES_PASSED || (target == GL_ANY_SAMPLES_PASSED && gl_is(context, IN_GL_2_1));
    if (!valid)
        gl_error_enum(context, "query target", target);
    return valid;
}

/* One query at most is active, of either target. */
static const struct gl_query *find_active(const struct gl_context *context, GLenum target)
{
    const struct gl_query *query = context->query.active;
    return query && query->target == target ? query : NULL;
}

void gl_BeginQuery(struct gl_context *context, GLenum target, GLuint name)
{
    if (!check_target(context, target))
        return;
    if (context->query.active)
        return gl_error(context, GL_INVALID_OPERATION, "query %u is still active",
                        context->query.active->object.name);
    if (name == 0)
        return gl_error(context, GL_INVALID_OPERATION, "0 is not the name of a query");
    struct gl_query *query = gl_names_find(&context->query.names, name);
    if (query && query->target != target)
        return gl_error(context, GL_INVALID_OPERATION, "query %u belongs to the other target", name);

    struct pipe_query *counter = pipe_query_create();
    if (!counter)
        return gl_error_memory(context);
    if (!query && (!(query = gl_object_create(sizeof(*query), name, destroy_query)) ||
                   !gl_names_insert(&context->query.names, query))) {
        ref_drop(counter);
        return gl_error_memory(context);
    }
    ref_drop(query->counter);
    query->counter = counter;
    query->target = target;
    query->serial = ++context->query.begun;
    set_active(context, query);
}

void gl_EndQuery(struct gl_context *context, GLenum target)
{
    if (!check_target(context, target))
        return;
    if (!find_active(context, target))
        return gl_error(context, GL_INVALID_OPERATION, "no query of this target is active");
    set_active(context, NULL);
}

void gl_GetQuery(struct gl_context *context, GLenum target, GLenum pname, struct gl_result result)
{
    if (!check_target(context, target))
        return;
    const struct gl_query *active = find_active(context, target);
    if (pname == GL_QUERY_COUNTER_BITS)
        gl_return(result, target == GL_SAMPLES_PASSED ? QUERY_COUNTER_BITS : 1);
    else if (pname == GL_CURRENT_QUERY)
        gl_return(result, active ? (GLint)active->object.name : 0);
    else
        gl_error_enum(context, "query parameter", pname);
}

void gl_GetQueryObject(struct gl_context *context, GLuint name, GLenum pname, struct gl_result result)
{
    const struct gl_query *query = gl_names_find(&context->query.names, name);
    if (!query)
        return gl_error(context, GL_INVALID_OPERATION, "query %u has never been begun", name);
    if (query == context->query.active)
        return gl_error(context, GL_INVALID_OPERATION, "query %u is still active", name);
    if (pname != GL_QUERY_RESULT && pname != GL_QUERY_RESULT_AVAILABLE)
        return gl_error_enum(context, "query object parameter", pname);

    /* Once a result is available all earlier ones must be, but one with no draws is ready at once. */
    bool wait = pname == GL_QUERY_RESULT || query->serial < context->query.available;
    uint64_t samples = 0;
    bool ready = pipe_query_result(context->pipe, query->counter, wait, &samples);
    if (ready)
        context->query.available = MAX(context->query.available, query->serial);
    if (query->target == GL_ANY_SAMPLES_PASSED)
        samples = samples != 0;
    gl_return(result, pname == GL_QUERY_RESULT ? (double)samples : ready);
}

static bool init(struct gl_context *context)
{
    gl_names_init(&context->query.names);
    return true;
}

static void finish(struct gl_context *context) { gl_names_finish(&context->query.names); }

const struct gl_topic gl_query_topic = {.init = init, .finish = finish};
