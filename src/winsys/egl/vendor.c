/* What libglvnd's libEGL loads. */
#include "winsys/vendor.h"
#include "util/macros.h"
#include "winsys/egl/egl.h"

#include <glvnd/libeglabi.h>

static const __EGLapiExports *glvnd;

EGLenum egl_bound_api(void) { return glvnd->getCurrentApi(); }

#define NUMBER(name, ...) STUB_##name,
enum { EGL_EXTENSION_FUNCTIONS(NUMBER) STUB_COUNT };
static int stub_indices[STUB_COUNT];

/* A stub finds whichever vendor owns its first argument, and calls that vendor's function. */
static __eglMustCastToProperFunctionPointerType find_function(void *owner, int stub)
{
    bool is_device = stub == STUB_QueryDeviceAttribEXT || stub == STUB_QueryDeviceStringEXT;
    glvnd->threadInit();
    __EGLvendorInfo *vendor =
        is_device ? glvnd->getVendorFromDevice(owner) : glvnd->getVendorFromDisplay(owner);
    __eglMustCastToProperFunctionPointerType function =
        vendor ? glvnd->fetchDispatchEntry(vendor, stub_indices[stub]) : NULL;
    if (function)
        return glvnd->setLastVendor(vendor) ? function : NULL;
    glvnd->setEGLError(is_device ? EGL_BAD_DEVICE_EXT : EGL_BAD_DISPLAY);
    return NULL;
}

#define DEFINE_STUB(name, function, subject, type, ...)                                                      \
    static type stub_##name EGL_PARAMETERS(__VA_ARGS__)                                                      \
    {                                                                                                        \
        __typeof__(&egl##name) found = (__typeof__(&egl##name))find_function(a, STUB_##name);                \
        return found ? found EGL_ARGUMENTS(__VA_ARGS__) : 0;                                                 \
    }
EGL_EXTENSION_FUNCTIONS(DEFINE_STUB)

#define CORE_ROW(name, ...) {"egl" #name, (void *)egl_entry_##name, NULL, NULL},
#define SURE_ROW(name, function) {"egl" #name, (void *)egl_##function, NULL, NULL},
#define EXTENSION_ROW(name, ...)                                                                             \
    {"egl" #name, (void *)egl_entry_##name, (void *)stub_##name, &stub_indices[STUB_##name]},

static const struct vendor_function functions[] = {EGL_CORE_FUNCTIONS(CORE_ROW) EGL_SURE_FUNCTIONS(SURE_ROW)
                                                       EGL_EXTENSION_FUNCTIONS(EXTENSION_ROW){0}};

static void *get_proc_address(const char *name) { return vendor_proc_address(functions, name); }
static void *get_dispatch_address(const char *name) { return vendor_find(functions, name)->stub; }
static void set_dispatch_index(const char *name, int index) { vendor_set_index(functions, name, index); }

static EGLBoolean supports_api(EGLenum api)
{
    return api == EGL_OPENGL_API || (api == EGL_OPENGL_ES_API && gl_api_version(API_OPENGL_ES));
}

static const char *get_vendor_string(int name)
{
    static const char platforms[] =
#ifdef FIREFLY_X11
        "EGL_EXT_platform_x11 EGL_KHR_platform_x11 "
#endif
        "EGL_EXT_platform_device EGL_MESA_platform_surfaceless";
    return name == __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS ? platforms : NULL;
}

EXPORTED EGLBoolean __egl_Main(uint32_t version, const __EGLapiExports *exports,
                               UNUSED __EGLvendorInfo *vendor, __EGLapiImports *imports)
{
    if (EGL_VENDOR_ABI_GET_MAJOR_VERSION(version) != EGL_VENDOR_ABI_MAJOR_VERSION)
        return EGL_FALSE;
    glvnd = exports;
    imports->getPlatformDisplay = egl_get_platform_display;
    imports->getSupportsAPI = supports_api;
    imports->getVendorString = get_vendor_string;
    imports->getProcAddress = get_proc_address;
    imports->getDispatchAddress = get_dispatch_address;
    imports->setDispatchIndex = set_dispatch_index;
    return EGL_TRUE;
}
