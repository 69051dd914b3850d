/* The table of each display's contexts, surfaces and fences. */
#include "winsys/egl/egl.h"

#include <stdlib.h>

/* Takes the object from its locked display, and unlocks that: a surface waits for its last frame, which may
 * need Xlib's lock. */
static void remove_and_unlock(struct egl_display *display, struct egl_object *object)
{
    const struct egl_platform *platform = display->platform;
    LIST_REMOVE(object, link);
    egl_unlock(display);
    if (object->kind == EGL_KIND_SURFACE) {
        struct drawable *drawable = object->handle;
        drawable->base.wait_for_display(&drawable->base);
        if (object->surface.type == EGL_WINDOW_BIT && platform && platform->close_window)
            platform->close_window(drawable->target);
    }
    ref_drop(object->handle);
    free(object);
}

void egl_objects_clear(struct egl_display *display)
{
    while (!LIST_EMPTY(&display->objects)) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot see LIST_REMOVE change the head. */
        remove_and_unlock(display, LIST_FIRST(&display->objects));
        pthread_mutex_lock(&display->lock);
    }
}

void *egl_object_add(struct egl_display *display, struct egl_object model)
{
    struct egl_object *object = model.handle ? malloc(sizeof *object) : NULL;
    if (!object) {
        ref_drop(model.handle);
        return egl_fail(EGL_BAD_ALLOC);
    }
    *object = model;
    pthread_mutex_lock(&display->lock);
    LIST_INSERT_HEAD(&display->objects, object, link);
    pthread_mutex_unlock(&display->lock);
    egl_finish(EGL_SUCCESS);
    return model.handle;
}

struct egl_object *egl_object_lock(EGLDisplay display_handle, enum egl_object_kind kind, void *handle)
{
    static const EGLint errors[] = {[EGL_KIND_CONTEXT] = EGL_BAD_CONTEXT,
                                    [EGL_KIND_SURFACE] = EGL_BAD_SURFACE,
                                    [EGL_KIND_SYNC] = EGL_BAD_PARAMETER};
    struct egl_display *display = egl_display_ready(display_handle);
    if (!display)
        return NULL;
    pthread_mutex_lock(&display->lock);
    struct egl_object *object;
    LIST_FOREACH (object, &display->objects, link)
        if (object->handle == handle && object->kind == kind)
            return object;
    pthread_mutex_unlock(&display->lock);
    return egl_fail(errors[kind]);
}

void egl_unlock(EGLDisplay display) { pthread_mutex_unlock(&((struct egl_display *)display)->lock); }

bool egl_object_take(EGLDisplay display, enum egl_object_kind kind, void *handle, struct egl_object *copy)
{
    struct egl_object *object = egl_object_lock(display, kind, handle);
    if (!object)
        return false;
    *copy = *object;
    ref_take(handle);
    egl_unlock(display);
    return true;
}

EGLBoolean egl_object_destroy(EGLDisplay display, enum egl_object_kind kind, void *handle)
{
    struct egl_object *object = egl_object_lock(display, kind, handle);
    if (!object)
        return EGL_FALSE;
    remove_and_unlock(display, object);
    return egl_finish(EGL_SUCCESS);
}
