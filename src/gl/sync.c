/* Sync objects. A GLsync is a name in disguise, so that a stale one is only an error. */
#include "gl/topic.h"

struct gl_sync {
    struct gl_object object;
    /* Some programs fence every buffer update, and a flush for each would cut the frame into many passes. So
     * a context that shares with no other only marks its place, and flushes when it is asked. */
    const struct gl_context *marker; /* NULL once the fence is known */
    uint64_t mark, fence;
};

static struct gl_names *sync_names(struct gl_context *context)
{
    return &context->shared->names[NAMES_SYNCS];
}

static struct gl_sync *look_up(struct gl_context *context, const void *handle)
{
    return (uintptr_t)handle <= UINT32_MAX ? gl_names_find(sync_names(context), (uintptr_t)handle) : NULL;
}

void *gl_find_sync(struct gl_context *context, const void *handle)
{
    struct gl_sync *sync = look_up(context, handle);
    if (!sync)
        gl_error(context, GL_INVALID_VALUE, "%p is not a sync object", handle);
    return sync;
}

GLsync gl_FenceSync(struct gl_context *context, GLenum condition, GLbitfield flags)
{
    if (condition != GL_SYNC_GPU_COMMANDS_COMPLETE) {
        gl_error_enum(context, "condition", condition);
        return NULL;
    }
    if (flags) {
        gl_error(context, GL_INVALID_VALUE, "the flags must be 0");
        return NULL;
    }
    struct gl_sync *sync = gl_names_create(context, sync_names(context), sizeof(*sync), gl_object_free);
    if (!sync)
        return NULL;
    if (gl_shares(context)) {
        sync->fence = pipe_flush(context->pipe, "glFenceSync");
    } else {
        sync->marker = context;
        sync->mark = pipe_mark(context->pipe);
    }
    return (GLsync)(uintptr_t)sync->object.name;
}

GLboolean gl_IsSync(struct gl_context *context, GLsync handle) { return look_up(context, handle) != NULL; }

void gl_DeleteSync(struct gl_context *context, GLsync handle)
{
    const struct gl_sync *sync = handle ? gl_find_sync(context, handle) : NULL;
    if (sync)
        gl_names_remove(sync_names(context), sync->object.name);
}

/* A context that began to share later finds no fence to wait for. Work runs in the order flushed, so it still
 * sees all that the other has flushed. */
static uint64_t find_fence(struct gl_context *context, struct gl_sync *sync)
{
    if (sync->marker == context) {
        sync->fence = pipe_fence_at(context->pipe, sync->mark);
        sync->marker = NULL;
    }
    return sync->fence;
}

/* The waiting thread helps with the work, so any timeout but 0 lasts until that is done. */
GLenum gl_ClientWaitSync(struct gl_context *context, GLsync handle, GLbitfield flags, GLuint64 timeout)
{
    struct gl_sync *sync = gl_find_sync(context, handle);
    if (!sync)
        return GL_WAIT_FAILED;
    if (flags & ~GL_SYNC_FLUSH_COMMANDS_BIT) {
        gl_error(context, GL_INVALID_VALUE, "the flags, 0x%X, are not valid", flags);
        return GL_WAIT_FAILED;
    }
    uint64_t fence = find_fence(context, sync);
    if (pipe_fence_done(context->screen, fence))
        return GL_ALREADY_SIGNALED;
    if (!timeout)
        return GL_TIMEOUT_EXPIRED;
    pipe_fence_wait(context->screen, fence);
    return GL_CONDITION_SATISFIED;
}

/* Contexts that share objects run their work in the order flushed, so there is nothing to hold back. */
void gl_WaitSync(struct gl_context *context, GLsync handle, GLbitfield flags, GLuint64 timeout)
{
    if (gl_find_sync(context, handle) && (flags || timeout != GL_TIMEOUT_IGNORED))
        gl_error(context, GL_INVALID_VALUE, "the flags must be 0, and the timeout GL_TIMEOUT_IGNORED");
}

void gl_GetSynciv(struct gl_context *context, GLsync handle, GLenum pname, GLsizei size, GLsizei *length,
                  GLint *values)
{
    struct gl_sync *sync = gl_find_sync(context, handle);
    if (!sync)
        return;
    GLint value;
    switch (pname) {
    case GL_OBJECT_TYPE: value = GL_SYNC_FENCE; break;
    case GL_SYNC_CONDITION: value = GL_SYNC_GPU_COMMANDS_COMPLETE; break;
    case GL_SYNC_FLAGS: value = 0; break;
    case GL_SYNC_STATUS:
        value = pipe_fence_done(context->screen, find_fence(context, sync)) ? GL_SIGNALED : GL_UNSIGNALED;
        break;
    default: return gl_error_enum(context, "sync parameter", pname);
    }
    if (!gl_check_buffer_size(context, size))
        return;
    if (size && values)
        *values = value;
    if (length)
        *length = 1;
}

static const struct gl_row rows[] = {GET_CONSTANT(GL_MAX_SERVER_WAIT_TIMEOUT, 0, IN_GL_2_1)};

const struct gl_topic gl_sync_topic = {TOPIC_ROWS(rows)};
