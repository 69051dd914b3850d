#include "raster/screen.h"
#include "util/clock.h"
#include "util/macros.h"
#include "winsys/egl/egl.h"

#include <stdlib.h>

enum { POLL_NANOSECONDS = 50000 };

struct egl_sync {
    struct ref ref;
    uint64_t fence;
};

static EGLSync create_sync(EGLDisplay handle, EGLenum type, bool has_attributes, EGLint bad_type_error)
{
    struct egl_display *display = egl_display_ready(handle);
    if (!display)
        return EGL_NO_SYNC;
    if (type != EGL_SYNC_FENCE || has_attributes)
        return egl_fail(type == EGL_SYNC_FENCE ? EGL_BAD_ATTRIBUTE : bad_type_error);
    if (!egl_current_context())
        return egl_fail(EGL_BAD_MATCH);
    struct egl_sync *sync = malloc(sizeof *sync);
    if (sync) {
        ref_init(&sync->ref, free);
        sync->fence = pipe_flush(gl_current_pipe(), "EGL fence");
    }
    return egl_object_add(display, (struct egl_object){.kind = EGL_KIND_SYNC, .handle = sync});
}

EGLSync egl_create_sync(EGLDisplay display, EGLenum type, const EGLAttrib *attributes)
{
    return create_sync(display, type, attributes && *attributes != EGL_NONE, EGL_BAD_PARAMETER);
}

EGLSync egl_create_sync_khr(EGLDisplay display, EGLenum type, const EGLint *attributes)
{
    return create_sync(display, type, attributes && *attributes != EGL_NONE, EGL_BAD_ATTRIBUTE);
}

EGLBoolean egl_destroy_sync(EGLDisplay display, EGLSync sync)
{
    return egl_object_destroy(display, EGL_KIND_SYNC, sync);
}

static bool get_fence(EGLDisplay display, EGLSync sync, uint64_t *fence)
{
    if (!egl_object_lock(display, EGL_KIND_SYNC, sync))
        return false;
    *fence = ((struct egl_sync *)sync)->fence;
    egl_unlock(display);
    return egl_finish(EGL_SUCCESS);
}

EGLint egl_client_wait_sync(EGLDisplay display, EGLSync sync, UNUSED EGLint flags, EGLTime timeout)
{
    uint64_t fence;
    if (!get_fence(display, sync, &fence))
        return EGL_FALSE;
    if (timeout == EGL_FOREVER)
        pipe_fence_wait(raster_screen(), fence);
    for (int64_t start = clock_now(); !pipe_fence_done(raster_screen(), fence);) {
        if ((EGLTime)(clock_now() - start) >= timeout)
            return EGL_TIMEOUT_EXPIRED;
        nanosleep(&(struct timespec){.tv_nsec = POLL_NANOSECONDS}, NULL);
    }
    return EGL_CONDITION_SATISFIED;
}

/* Work runs in the order flushed, and a fence is flushed when it is made, so there is nothing to wait for. */
EGLBoolean egl_wait_sync(EGLDisplay display, EGLSync sync, EGLint flags)
{
    uint64_t fence;
    if (!get_fence(display, sync, &fence))
        return EGL_FALSE;
    if (flags)
        return egl_finish(EGL_BAD_PARAMETER);
    return egl_finish(egl_current_context() ? EGL_SUCCESS : EGL_BAD_MATCH);
}

EGLBoolean egl_get_sync_attrib_khr(EGLDisplay display, EGLSync sync, EGLint name, EGLint *value)
{
    uint64_t fence;
    if (!get_fence(display, sync, &fence))
        return EGL_FALSE;
    if (!value)
        return egl_finish(EGL_BAD_PARAMETER);
    switch (name) {
    case EGL_SYNC_TYPE: *value = EGL_SYNC_FENCE; break;
    case EGL_SYNC_CONDITION: *value = EGL_SYNC_PRIOR_COMMANDS_COMPLETE; break;
    case EGL_SYNC_STATUS:
        *value = pipe_fence_done(raster_screen(), fence) ? EGL_SIGNALED : EGL_UNSIGNALED;
        break;
    default: return egl_finish(EGL_BAD_ATTRIBUTE);
    }
    return EGL_TRUE;
}

EGLBoolean egl_get_sync_attrib(EGLDisplay display, EGLSync sync, EGLint name, EGLAttrib *value)
{
    EGLint narrow = 0;
    bool found = egl_get_sync_attrib_khr(display, sync, name, value ? &narrow : NULL);
    if (found && value)
        *value = narrow;
    return found;
}
