/* Displays, and the one device that they are all on. */
#include "util/log.h"
#include "util/macros.h"
#include "winsys/egl/egl.h"
#include "winsys/kms/target.h"

#include <stdlib.h>
#include <string.h>

enum { CONSOLE_PLATFORM = 1 }; /* not one of EGL's: the default display, without looking for X */

static char software_device;

static pthread_mutex_t displays_lock = PTHREAD_MUTEX_INITIALIZER;
static struct egl_display *_Atomic displays; /* only ever grows, so readers need no lock */

static const struct egl_platform surfaceless_platform;

#ifdef FIREFLY_KMS
/* With no display server there is one window, the screen, and its handle is 0. */
static EGLint create_console_window(UNUSED struct egl_display *display, uintptr_t window,
                                    struct target **target)
{
    return !window && (*target = kms_target_create()) ? EGL_SUCCESS : EGL_BAD_NATIVE_WINDOW;
}

static const struct egl_platform console_platform = {.create_window = create_console_window,
                                                     .close_window = kms_target_close};
#else
static const struct egl_platform console_platform;
#endif

static EGLint check_platform(EGLenum platform, const void *native, const EGLAttrib *attributes, int *screen)
{
    switch (platform) {
    case EGL_NONE:
    case CONSOLE_PLATFORM:
    case EGL_PLATFORM_SURFACELESS_MESA:
        if (native)
            return EGL_BAD_PARAMETER;
        break;
    case EGL_PLATFORM_DEVICE_EXT:
        if (native && native != &software_device)
            return EGL_BAD_PARAMETER;
        break;
#ifdef FIREFLY_X11
    case EGL_PLATFORM_X11_KHR: break;
#endif
    default: return EGL_BAD_PARAMETER;
    }
    for (; attributes && *attributes != EGL_NONE; attributes += 2) {
        if (platform != EGL_PLATFORM_X11_KHR || attributes[0] != EGL_PLATFORM_X11_SCREEN_KHR ||
            attributes[1] < 0)
            return EGL_BAD_ATTRIBUTE;
        *screen = (int)attributes[1];
    }
    return EGL_SUCCESS;
}

/* eglGetDisplay takes its platform from the variable, which a desktop may set for every program. One that
 * wants only the default display is served as well as can be. */
static EGLenum platform_for_default_display(EGLenum platform)
{
    static const struct {
        const char *name;
        EGLenum given, used;
    } values[] = {
        {"surfaceless", EGL_NONE, EGL_PLATFORM_SURFACELESS_MESA}, /* libglvnd does not know it */
        {"wayland", EGL_PLATFORM_WAYLAND_KHR, EGL_NONE},
        {"android", EGL_PLATFORM_ANDROID_KHR, EGL_NONE},
        {"drm", EGL_PLATFORM_GBM_KHR, CONSOLE_PLATFORM},
        {"gbm", EGL_PLATFORM_GBM_KHR, CONSOLE_PLATFORM},
#ifndef FIREFLY_X11
        {"x11", EGL_PLATFORM_X11_KHR, EGL_NONE},
#endif
    };
    const char *name = getenv("EGL_PLATFORM") ?: "";
    for (size_t i = 0; i < ARRAY_COUNT(values); i++)
        if (platform == values[i].given && !strcmp(name, values[i].name))
            return values[i].used;
    return platform;
}

static void explain_missing_platform(EGLenum platform)
{
    static atomic_bool told;
    if ((platform == EGL_PLATFORM_WAYLAND_KHR || platform == EGL_PLATFORM_GBM_KHR) &&
        !atomic_exchange(&told, true))
        log_line("the program asked for EGL on %s, which Firefly lacks; it may now try X11",
                 platform == EGL_PLATFORM_GBM_KHR ? "GBM" : "Wayland");
}

EGLDisplay egl_get_platform_display(EGLenum platform, void *native, const EGLAttrib *attributes)
{
    if (native)
        explain_missing_platform(platform);
    else
        platform = platform_for_default_display(platform);
    int screen = -1;
    if (!egl_finish(check_platform(platform, native, attributes, &screen)))
        return EGL_NO_DISPLAY;

    pthread_mutex_lock(&displays_lock);
    struct egl_display *display = displays;
    while (display &&
           (display->platform_name != platform || display->native != native || display->screen != screen))
        display = display->next;
    if (!display && (display = calloc(1, sizeof *display))) {
        display->platform_name = platform;
        display->native = native;
        display->screen = screen;
        pthread_mutex_init(&display->lock, NULL);
        egl_configs_init(display);
        display->next = displays;
        displays = display;
    }
    pthread_mutex_unlock(&displays_lock);
    return display ?: egl_fail(EGL_BAD_ALLOC);
}

struct egl_display *egl_display_find(EGLDisplay handle)
{
    struct egl_display *display = displays;
    while (display && display != handle)
        display = display->next;
    return display ?: egl_fail(EGL_BAD_DISPLAY);
}

struct egl_display *egl_display_ready(EGLDisplay handle)
{
    struct egl_display *display = egl_display_find(handle);
    return !display || display->platform ? display : egl_fail(EGL_NOT_INITIALIZED);
}

/* The default display is X's if there is a server, and the console otherwise. */
static const struct egl_platform *start_platform(struct egl_display *display)
{
    display->native_visual = 0;
    display->native_visual_type = EGL_NONE;
    if (display->platform_name == EGL_PLATFORM_SURFACELESS_MESA ||
        display->platform_name == EGL_PLATFORM_DEVICE_EXT)
        return &surfaceless_platform;
    if (display->platform_name == CONSOLE_PLATFORM)
        return &console_platform;
#ifdef FIREFLY_X11
    if (egl_x11_platform.initialize(display) == EGL_SUCCESS)
        return &egl_x11_platform;
#endif
    return display->platform_name == EGL_NONE ? &console_platform : NULL;
}

EGLBoolean egl_initialize(EGLDisplay handle, EGLint *major, EGLint *minor)
{
    struct egl_display *display = egl_display_find(handle);
    if (!display)
        return EGL_FALSE;
    pthread_mutex_lock(&display->lock);
    if (!display->platform)
        display->platform = start_platform(display);
    bool ready = display->platform != NULL;
    pthread_mutex_unlock(&display->lock);
    if (ready && major)
        *major = 1;
    if (ready && minor)
        *minor = 5;
    return egl_finish(ready ? EGL_SUCCESS : EGL_NOT_INITIALIZED);
}

EGLBoolean egl_terminate(EGLDisplay handle)
{
    struct egl_display *display = egl_display_find(handle);
    if (!display)
        return EGL_FALSE;
    pthread_mutex_lock(&display->lock);
    egl_objects_clear(display);
    if (display->platform && display->platform->terminate)
        display->platform->terminate(display);
    display->platform = NULL;
    pthread_mutex_unlock(&display->lock);
    return egl_finish(EGL_SUCCESS);
}

const char *egl_query_string(EGLDisplay display, EGLint name)
{
    egl_finish(EGL_SUCCESS);
    if (display == EGL_NO_DISPLAY && name == EGL_EXTENSIONS)
        return "EGL_EXT_client_extensions EGL_EXT_device_base EGL_EXT_device_enumeration "
               "EGL_EXT_device_query "
               "EGL_EXT_platform_base EGL_KHR_client_get_all_proc_addresses";
    if (!egl_display_ready(display))
        return NULL;
    switch (name) {
    case EGL_VENDOR: return gl_vendor_name();
    case EGL_VERSION: return "1.5 Firefly " FIREFLY_VERSION;
    case EGL_CLIENT_APIS: return gl_api_version(API_OPENGL_ES) ? "OpenGL OpenGL_ES" : "OpenGL";
    case EGL_EXTENSIONS:
        return "EGL_KHR_create_context EGL_KHR_fence_sync EGL_KHR_get_all_proc_addresses "
               "EGL_KHR_no_config_context EGL_KHR_surfaceless_context EGL_MESA_configless_context";
    default: return egl_fail(EGL_BAD_PARAMETER);
    }
}

EGLBoolean egl_query_devices(EGLint capacity, EGLDeviceEXT *devices, EGLint *count)
{
    if (!count || (devices && capacity <= 0))
        return egl_finish(EGL_BAD_PARAMETER);
    if (devices)
        devices[0] = &software_device;
    *count = 1;
    return egl_finish(EGL_SUCCESS);
}

EGLBoolean egl_query_device_attrib(EGLDeviceEXT device, UNUSED EGLint name, UNUSED EGLAttrib *value)
{
    return egl_finish(device == &software_device ? EGL_BAD_ATTRIBUTE : EGL_BAD_DEVICE_EXT);
}

const char *egl_query_device_string(EGLDeviceEXT device, EGLint name)
{
    if (device != &software_device)
        return egl_fail(EGL_BAD_DEVICE_EXT);
    return egl_finish(name == EGL_EXTENSIONS ? EGL_SUCCESS : EGL_BAD_PARAMETER) ? "EGL_MESA_device_software"
                                                                                : NULL;
}

EGLBoolean egl_query_display_attrib(EGLDisplay display, EGLint name, EGLAttrib *value)
{
    if (!egl_display_ready(display))
        return EGL_FALSE;
    if (name != EGL_DEVICE_EXT || !value)
        return egl_finish(value ? EGL_BAD_ATTRIBUTE : EGL_BAD_PARAMETER);
    *value = (EGLAttrib)&software_device;
    return egl_finish(EGL_SUCCESS);
}

/* No GL extension on offer can use an image, so there is no target to make one from. */
EGLImage egl_create_image(EGLDisplay display, UNUSED EGLContext context, UNUSED EGLenum target,
                          UNUSED EGLClientBuffer buffer, UNUSED const EGLAttrib *attributes)
{
    return egl_display_ready(display) ? egl_fail(EGL_BAD_PARAMETER) : EGL_NO_IMAGE;
}

EGLBoolean egl_destroy_image(EGLDisplay display, UNUSED EGLImage image)
{
    return egl_display_ready(display) && egl_finish(EGL_BAD_PARAMETER);
}
