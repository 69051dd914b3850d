#include "compiler/glsl/session.h"

#include "util/signals.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

/* The calling thread may have little stack. A shader that nests deeply enough to need more than this is rare,
 * and is done again on a thread with room for GLSL_MAX_DEPTH levels. */
enum { BORROWED_STACK = 16 << 10, OWN_STACK = 64 << 20 };

static void add_line(struct glsl_session *session, struct glsl_location at, const char *kind,
                     const char *message)
{
    char *out = session->log + session->log_length;
    if (at.column)
        out += sprintf(out, "%d:%d(%d): ", at.source, at.line, at.column);
    out += sprintf(out, "%s: %s\n", kind, message);
    session->log_length = (int)(out - session->log);
}

void glsl_fail(struct glsl_session *session, struct glsl_location at, const char *format, ...)
{
    char message[GLSL_MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    session->error_at = at;
    compilation_fail(&session->compilation, 0, "%s", message);
}

void glsl_warn(struct glsl_session *session, struct glsl_location at, const char *format, ...)
{
    /* There must be room left for this line, and for an error. */
    if (session->log_length > (int)sizeof session->log - 3 * GLSL_MAX_MESSAGE)
        return;
    char message[GLSL_MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    add_line(session, at, "warning", message);
}

void glsl_too_large(struct glsl_session *session)
{
    glsl_fail(session, GLSL_NOWHERE,
              "the shader is too large, once its macros and function calls are expanded");
}

void glsl_too_deep(struct glsl_session *session, struct glsl_location at)
{
    session->needs_stack = session->depth <= GLSL_MAX_DEPTH;
    glsl_fail(session, at, "brackets, operators, statements or calls are nested more than %d deep",
              GLSL_MAX_DEPTH);
}

void *glsl_allocate(struct glsl_session *session, size_t size)
{
    if (size > GLSL_MAX_MEMORY)
        glsl_too_large(session);
    glsl_spend(session, 1);
    return compilation_allocate(&session->compilation, 1, size);
}

const char *glsl_format(struct glsl_session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = glsl_allocate(session, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

struct attempt {
    struct glsl_session *session;
    glsl_work *work;
    void *data;
    uintptr_t stack_floor;
    bool done;
};

static void call_work(struct compilation *compilation UNUSED, void *data)
{
    const struct attempt *attempt = data;
    attempt->work(attempt->session, attempt->data);
}

static void *make_attempt(void *data)
{
    struct attempt *attempt = data;
    struct glsl_session *session = attempt->session;
    *session =
        (struct glsl_session){.compilation.error = &session->error, .stack_floor = attempt->stack_floor};
    attempt->done = compilation_attempt(&session->compilation, call_work, attempt);
    return NULL;
}

static bool attempt_on_own_stack(struct attempt *attempt)
{
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t signals;
    int cancelling;
    attempt->stack_floor = 0;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, OWN_STACK);
    block_signals(&signals);
    bool started = pthread_create(&thread, &attributes, make_attempt, attempt) == 0;
    pthread_sigmask(SIG_SETMASK, &signals, NULL);
    pthread_attr_destroy(&attributes);
    if (started) {
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
        pthread_join(thread, NULL);
        pthread_setcancelstate(cancelling, NULL);
    }
    return started;
}

bool glsl_run(struct glsl_session *session, glsl_work *work, void *data)
{
    struct attempt attempt = {session, work, data, (uintptr_t)__builtin_frame_address(0) - BORROWED_STACK,
                              false};
    make_attempt(&attempt);
    if (session->needs_stack) {
        compilation_finish(&session->compilation);
        if (!attempt_on_own_stack(&attempt))
            session->error.out_of_memory = true;
    }
    if (!attempt.done)
        add_line(session, session->error_at, "error", session->error.message);
    session->error.line = session->error_at.line;
    session->error.column = session->error_at.column;
    return attempt.done;
}
