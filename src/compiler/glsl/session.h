/* One run of the compiler or linker: its memory, its log, and the limits that keep it short and small. */
#pragma once

#include "compiler/glsl/glsl.h"
#include "util/compilation.h"

/* docs/limits.md explains these. */
enum {
    GLSL_MAX_MEMORY = 256 << 20,
    GLSL_MAX_STEPS = 1 << 25,
    GLSL_MAX_EXPANDED_TOKENS = 1 << 21,
    GLSL_MAX_DEPTH = 10000,
    GLSL_MAX_TYPE_SIZE = 1 << 17,
    GLSL_MAX_STRUCT_DEPTH = 32,
    GLSL_MAX_MESSAGE = 256,
};

struct glsl_location {
    int line;
    uint16_t source; /* only #line makes it other than 0 */
    uint16_t column; /* from 1 */
};

/* For an error that belongs to no one place. */
#define GLSL_NOWHERE ((struct glsl_location){0})

struct glsl_session {
    struct compilation compilation;
    struct text_error error;
    struct glsl_location error_at;
    int steps, depth;
    uintptr_t stack_floor; /* 0 on a stack that is known to be large enough */
    bool needs_stack;
    int log_length;
    char log[2048];
};

/* Runs `work`, and returns false if it failed. It may be abandoned and started again, on a larger stack and
 * with all the session's memory freed. Afterwards the log is complete, and the caller frees `compilation`. */
typedef void glsl_work(struct glsl_session *session, void *data);
bool glsl_run(struct glsl_session *session, glsl_work *work, void *data);

_Noreturn void glsl_fail(struct glsl_session *session, struct glsl_location at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void glsl_warn(struct glsl_session *session, struct glsl_location at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void glsl_too_large(struct glsl_session *session);
_Noreturn void glsl_too_deep(struct glsl_session *session, struct glsl_location at);

/* Charges for work that is not in proportion to the text. */
static inline void glsl_spend(struct glsl_session *session, int steps)
{
    session->steps += steps;
    if (UNLIKELY(session->steps > GLSL_MAX_STEPS || session->compilation.arena.bytes > GLSL_MAX_MEMORY))
        glsl_too_large(session);
}

/* Every recursion that the text controls goes between these two. */
static inline void glsl_enter(struct glsl_session *session, struct glsl_location at)
{
    if (UNLIKELY(++session->depth > GLSL_MAX_DEPTH ||
                 (uintptr_t)__builtin_frame_address(0) < session->stack_floor))
        glsl_too_deep(session, at);
}

static inline void glsl_leave(struct glsl_session *session) { session->depth--; }

/* Zeroed, and never NULL. */
void *glsl_allocate(struct glsl_session *session, size_t size);
const char *glsl_format(struct glsl_session *session, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define GLSL_NEW(session, type, count) ((type *)glsl_allocate(session, sizeof(type) * (size_t)(count)))
#define GLSL_APPEND(session, list, ...)                                                                      \
    (glsl_spend(session, 1), LIST_APPEND(&(session)->compilation, list, __VA_ARGS__))
