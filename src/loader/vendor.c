/* What libglvnd calls in libfirefly.so. Each call loads the driver, which then answers libglvnd directly. */
#include "loader/load.h"
#include "loader/system.h"

#define EGL_NO_X11
#include <dlfcn.h>
#include <glvnd/libeglabi.h>
#include <stddef.h>

#ifdef FIREFLY_X11
#include <glvnd/libglxabi.h>

/* After a refusal libGLX asks the X server which vendor to load. */
EXPORTED Bool __glx_Main(uint32_t version, const __GLXapiExports *exports, __GLXvendorInfo *vendor,
                         __GLXapiImports *imports)
{
    void *driver = loader_open_own_driver();
    __PFNGLXMAINPROC start = driver ? (__PFNGLXMAINPROC)dlsym(driver, __GLX_MAIN_PROTO_NAME) : NULL;
    return start && start(version, exports, vendor, imports);
}
#endif

/* libEGL tries no vendor but those on its list, so a refusal could leave the program with no EGL at all. */
EXPORTED EGLBoolean __egl_Main(uint32_t version, const __EGLapiExports *exports, __EGLvendorInfo *vendor,
                               __EGLapiImports *imports)
{
    void *driver = loader_open_own_driver() ?: system_open_egl_vendor();
    __PFNEGLMAINPROC start = driver ? (__PFNEGLMAINPROC)dlsym(driver, __EGL_MAIN_PROTO_NAME) : NULL;
    return start && start(version, exports, vendor, imports);
}
