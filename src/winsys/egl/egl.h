/* EGL 1.5, as a libglvnd vendor. */
#pragma once

#include "winsys/config.h"
#include "winsys/context.h"
#include "winsys/egl/functions.h"

#include <sys/queue.h>

struct egl_display;

struct egl_config {
    struct gl_config gl;
    struct egl_display *display;
    int id;
};

/* A kind of native display. The hooks may be NULL, and return an EGL error code. */
struct egl_platform {
    EGLint (*initialize)(struct egl_display *display);
    void (*terminate)(struct egl_display *display);
    EGLint (*create_window)(struct egl_display *display, uintptr_t window, struct target **target);
    EGLint (*create_pixmap)(struct egl_display *display, uintptr_t pixmap, struct target **target);
    /* For a window that must be free for a new surface as soon as the last one is destroyed. */
    void (*close_window)(struct target *target);
};

extern const struct egl_platform egl_x11_platform;

enum egl_object_kind { EGL_KIND_CONTEXT, EGL_KIND_SURFACE, EGL_KIND_SYNC };

struct egl_surface_state {
    EGLint type; /* EGL_WINDOW_BIT, EGL_PIXMAP_BIT or EGL_PBUFFER_BIT */
    uintptr_t native;
    EGLint width, height, largest, mipmap_texture, mipmap_level; /* a pbuffer's */
    EGLint render_buffer, swap_behavior;
    bool has_been_current;
};

/* A handle is the address of a counted struct: a context, a drawable or a fence. Whatever is current is
 * referenced, so its address is not reused while libglvnd remembers it. */
struct egl_object {
    enum egl_object_kind kind;
    void *handle;
    const struct egl_config *config;
    struct egl_surface_state surface;
    EGLLabelKHR label;
    LIST_ENTRY(egl_object) link;
};

/* Lasts as long as the process, as the specification requires. */
struct egl_display {
    struct egl_display *next;
    EGLenum platform_name; /* EGL_NONE for the default display */
    void *native;
    int screen; /* negative for the default */
    _Atomic EGLLabelKHR label;

    pthread_mutex_t lock;                        /* guards what follows */
    const struct egl_platform *_Atomic platform; /* NULL until initialised */
    void *connection;                            /* the platform's */
    EGLint native_visual, native_visual_type;
    struct egl_config configs[CONFIG_COUNT];
    int config_count;
    LIST_HEAD(, egl_object) objects;
};

/* error.c. These set the thread's error; egl_finish returns whether it is EGL_SUCCESS. */
EGLBoolean egl_finish(EGLint error);
void *egl_fail(EGLint error); /* returns NULL */

/* vendor.c */
EGLenum egl_bound_api(void);

/* display.c. On failure all of these set the error. */
EGLDisplay egl_get_platform_display(EGLenum platform, void *native, const EGLAttrib *attributes);
struct egl_display *egl_display_find(EGLDisplay handle);
struct egl_display *egl_display_ready(EGLDisplay handle); /* it must be initialised too */

/* object.c. On failure these set the error too. */
void egl_objects_clear(struct egl_display *display); /* with the display locked, but not throughout */
/* Takes over the reference to model.handle, and returns it. A NULL one means that memory ran out. */
void *egl_object_add(struct egl_display *display, struct egl_object model);
EGLBoolean egl_object_destroy(EGLDisplay display, enum egl_object_kind kind, void *handle);
/* Success leaves the display locked, until egl_unlock. */
struct egl_object *egl_object_lock(EGLDisplay display, enum egl_object_kind kind, void *handle);
void egl_unlock(EGLDisplay display);
/* Copies the object, with a new reference to its handle. */
bool egl_object_take(EGLDisplay display, enum egl_object_kind kind, void *handle, struct egl_object *copy);

/* config.c */
void egl_configs_init(struct egl_display *display);
const struct egl_config *egl_config_find(struct egl_display *display, EGLConfig handle); /* sets the error */

/* context.c. NULL unless the thread's context is EGL's. */
struct context *egl_current_context(void);
