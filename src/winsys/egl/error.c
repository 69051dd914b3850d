/* The thread's error, and EGL_KHR_debug. libglvnd checks that extension's attributes and answers its query,
 * but leaves each vendor to report its own errors. */
#include "util/macros.h"
#include "winsys/egl/egl.h"

static _Thread_local EGLint thread_error = EGL_SUCCESS;
static _Thread_local EGLLabelKHR thread_label;

static _Atomic EGLDEBUGPROCKHR debug_callback;
static atomic_bool critical_hidden, errors_hidden;

EGLBoolean egl_finish(EGLint error) { return (thread_error = error) == EGL_SUCCESS; }

void *egl_fail(EGLint error)
{
    thread_error = error;
    return NULL;
}

EGLint egl_get_error(void)
{
    EGLint error = thread_error;
    thread_error = EGL_SUCCESS;
    return error;
}

EGLint egl_debug_message_control(EGLDEBUGPROCKHR callback, const EGLAttrib *attributes)
{
    if (!callback)
        critical_hidden = errors_hidden = false;
    for (; callback && attributes && *attributes != EGL_NONE; attributes += 2) {
        if (attributes[0] == EGL_DEBUG_MSG_CRITICAL_KHR)
            critical_hidden = !attributes[1];
        if (attributes[0] == EGL_DEBUG_MSG_ERROR_KHR)
            errors_hidden = !attributes[1];
    }
    debug_callback = callback;
    return EGL_SUCCESS;
}

static EGLint label_display(EGLDisplay handle, EGLObjectKHR object, EGLLabelKHR label)
{
    struct egl_display *display = egl_display_find(handle);
    if (!display || object != display)
        return display ? EGL_BAD_PARAMETER : EGL_BAD_DISPLAY;
    display->label = label;
    return EGL_SUCCESS;
}

static EGLint label_member(EGLDisplay display, enum egl_object_kind kind, void *handle, EGLLabelKHR label)
{
    if (!egl_display_ready(display))
        return thread_error;
    struct egl_object *object = egl_object_lock(display, kind, handle);
    if (!object)
        return EGL_BAD_PARAMETER;
    object->label = label;
    egl_unlock(display);
    return EGL_SUCCESS;
}

EGLint egl_label_object(EGLDisplay display, EGLenum type, EGLObjectKHR object, EGLLabelKHR label)
{
    EGLint error = EGL_SUCCESS;
    switch (type) {
    case EGL_OBJECT_THREAD_KHR: thread_label = label; break;
    case EGL_OBJECT_DISPLAY_KHR: error = label_display(display, object, label); break;
    case EGL_OBJECT_CONTEXT_KHR: error = label_member(display, EGL_KIND_CONTEXT, object, label); break;
    case EGL_OBJECT_SURFACE_KHR: error = label_member(display, EGL_KIND_SURFACE, object, label); break;
    case EGL_OBJECT_SYNC_KHR: error = label_member(display, EGL_KIND_SYNC, object, label); break;
    default: error = EGL_BAD_PARAMETER;
    }
    return thread_error = error;
}

/* Of the display itself or of one of its objects. NULL for a handle that is not valid. */
static EGLLabelKHR find_label(EGLDisplay handle, const void *subject)
{
    struct egl_display *display = egl_display_find(handle);
    if (!display || subject == display)
        return display ? display->label : NULL;
    EGLLabelKHR label = NULL;
    const struct egl_object *object;
    pthread_mutex_lock(&display->lock);
    LIST_FOREACH (object, &display->objects, link)
        if (object->handle == subject)
            label = object->label;
    pthread_mutex_unlock(&display->lock);
    return label;
}

static const char *describe(EGLint error)
{
    switch (error) {
    case EGL_NOT_INITIALIZED: return "the display is not initialised, or cannot be";
    case EGL_BAD_ACCESS: return "the context or surface is current on another thread";
    case EGL_BAD_ALLOC: return "there is no room for it, or the window or pixmap has a surface already";
    case EGL_BAD_ATTRIBUTE: return "an attribute or its value is not known here";
    case EGL_BAD_CONFIG: return "the config is not valid, or does not have that API";
    case EGL_BAD_CONTEXT: return "the context is not valid, or none is current";
    case EGL_BAD_DEVICE_EXT: return "the device is not valid";
    case EGL_BAD_DISPLAY: return "the display is not valid";
    case EGL_BAD_MATCH: return "the arguments do not go together, or ask for something that Firefly lacks";
    case EGL_BAD_NATIVE_PIXMAP: return "the native pixmap cannot be used";
    case EGL_BAD_NATIVE_WINDOW: return "the native window cannot be used";
    case EGL_BAD_SURFACE: return "the surface is not valid, not current or of the wrong kind";
    default: return "an argument is not valid";
    }
}

/* No lock is held by now, so the callback may use EGL. A NULL display means that the subject is the thread.
 */
static void report(const char *command, EGLDisplay display, const void *subject)
{
    EGLint error = thread_error;
    EGLDEBUGPROCKHR callback = debug_callback;
    bool critical = error == EGL_BAD_ALLOC;
    if (error == EGL_SUCCESS || !callback || (critical ? critical_hidden : errors_hidden))
        return;
    callback(error, command, critical ? EGL_DEBUG_MSG_CRITICAL_KHR : EGL_DEBUG_MSG_ERROR_KHR, thread_label,
             display ? find_label(display, subject) : thread_label, describe(error));
    thread_error = error;
}

static const void *draw_surface(void)
{
    const struct context *context = egl_current_context();
    return context ? context->draw : NULL;
}

#define SUBJECT_THREAD NULL, NULL
#define SUBJECT_DISPLAY a, a
#define SUBJECT_SECOND a, b
#define SUBJECT_THIRD a, c
#define SUBJECT_FOURTH a, d
#define SUBJECT_DRAW_SURFACE a, draw_surface()

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is one. */
#define DEFINE_ENTRY(name, function, subject, type, ...)                                                     \
    type egl_entry_##name EGL_PARAMETERS(__VA_ARGS__)                                                        \
    {                                                                                                        \
        type result = egl_##function EGL_ARGUMENTS(__VA_ARGS__);                                             \
        report("egl" #name, SUBJECT_##subject);                                                              \
        return result;                                                                                       \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

EGL_CORE_FUNCTIONS(DEFINE_ENTRY)
EGL_EXTENSION_FUNCTIONS(DEFINE_ENTRY)
