/* EGL 1.5 for desktop OpenGL, as a libglvnd vendor. */
#pragma once

#include "winsys/config.h"
#include "winsys/context.h"

#define EGL_EGLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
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
    LIST_ENTRY(egl_object) link;
};

/* Lasts as long as the process, as the specification requires. */
struct egl_display {
    struct egl_display *next;
    EGLenum platform_name; /* EGL_NONE for the default display */
    void *native;
    int screen; /* negative for the default */

    pthread_mutex_t lock;                        /* guards what follows */
    const struct egl_platform *_Atomic platform; /* NULL until initialised */
    void *connection;                            /* the platform's */
    EGLint native_visual, native_visual_type;
    struct egl_config configs[CONFIG_COUNT];
    int config_count;
    LIST_HEAD(, egl_object) objects;
};

/* vendor.c. These set the thread's error; egl_finish returns whether it is EGL_SUCCESS. */
EGLBoolean egl_finish(EGLint error);
void *egl_fail(EGLint error); /* returns NULL */
EGLenum egl_bound_api(void);

/* display.c. On failure all of these set the error. */
EGLDisplay egl_get_platform_display(EGLenum platform, void *native, const EGLAttrib *attributes);
struct egl_display *egl_display_find(EGLDisplay handle);
struct egl_display *egl_display_ready(EGLDisplay handle); /* it must be initialised too */

/* object.c. On failure these set the error too. */
void egl_objects_clear(struct egl_display *display); /* with the display locked */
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

/* The entry points. Each is eglName, hidden under another name so that libglvnd's own are never called. */
#define EGL_CORE_FUNCTIONS(F)                                                                                \
    F(BindTexImage, bind_tex_image)                                                                          \
    F(ChooseConfig, choose_config)                                                                           \
    F(ClientWaitSync, client_wait_sync)                                                                      \
    F(CopyBuffers, copy_buffers)                                                                             \
    F(CreateContext, create_context)                                                                         \
    F(CreateImage, create_image)                                                                             \
    F(CreatePbufferFromClientBuffer, create_pbuffer_from_client_buffer)                                      \
    F(CreatePbufferSurface, create_pbuffer_surface)                                                          \
    F(CreatePixmapSurface, create_pixmap_surface)                                                            \
    F(CreatePlatformPixmapSurface, create_platform_pixmap_surface)                                           \
    F(CreatePlatformWindowSurface, create_platform_window_surface)                                           \
    F(CreateSync, create_sync)                                                                               \
    F(CreateWindowSurface, create_window_surface)                                                            \
    F(DestroyContext, destroy_context)                                                                       \
    F(DestroyImage, destroy_image)                                                                           \
    F(DestroySurface, destroy_surface)                                                                       \
    F(DestroySync, destroy_sync)                                                                             \
    F(GetConfigAttrib, get_config_attrib)                                                                    \
    F(GetConfigs, get_configs)                                                                               \
    F(GetError, get_error)                                                                                   \
    F(GetSyncAttrib, get_sync_attrib)                                                                        \
    F(Initialize, initialize)                                                                                \
    F(MakeCurrent, make_current)                                                                             \
    F(QueryContext, query_context)                                                                           \
    F(QueryDevicesEXT, query_devices)                                                                        \
    F(QueryDisplayAttribEXT, query_display_attrib)                                                           \
    F(QueryString, query_string)                                                                             \
    F(QuerySurface, query_surface)                                                                           \
    F(ReleaseTexImage, bind_tex_image)                                                                       \
    F(ReleaseThread, release_thread)                                                                         \
    F(SurfaceAttrib, surface_attrib)                                                                         \
    F(SwapBuffers, swap_buffers)                                                                             \
    F(SwapInterval, swap_interval)                                                                           \
    F(Terminate, terminate)                                                                                  \
    F(WaitClient, wait_client)                                                                               \
    F(WaitGL, wait_client)                                                                                   \
    F(WaitNative, wait_native)                                                                               \
    F(WaitSync, wait_sync)

/* Those that libglvnd may not know, and vendor.c dispatches. */
#define EGL_EXTENSION_FUNCTIONS(F)                                                                           \
    F(ClientWaitSyncKHR, client_wait_sync)                                                                   \
    F(CreatePlatformPixmapSurfaceEXT, create_platform_pixmap_surface_ext)                                    \
    F(CreatePlatformWindowSurfaceEXT, create_platform_window_surface_ext)                                    \
    F(CreateSyncKHR, create_sync_khr)                                                                        \
    F(DestroySyncKHR, destroy_sync)                                                                          \
    F(GetSyncAttribKHR, get_sync_attrib_khr)                                                                 \
    F(QueryDeviceAttribEXT, query_device_attrib)                                                             \
    F(QueryDeviceStringEXT, query_device_string)

/* NOLINTBEGIN(readability-redundant-declaration): some functions have two names. */
#define EGL_DECLARE(name, function) __typeof__(egl##name) egl_##function;
EGL_CORE_FUNCTIONS(EGL_DECLARE)
EGL_EXTENSION_FUNCTIONS(EGL_DECLARE)
/* NOLINTEND(readability-redundant-declaration) */
