/* The strings, and GLX_MESA_query_renderer. */
#include "util/macros.h"
#include "winsys/glx/glx.h"

#include <stdio.h>
#include <unistd.h>

#define COMMON_EXTENSIONS                                                                                    \
    "GLX_ARB_create_context GLX_ARB_create_context_profile GLX_ARB_get_proc_address GLX_ARB_multisample "    \
    "GLX_EXT_swap_control GLX_EXT_visual_info GLX_EXT_visual_rating GLX_MESA_query_renderer "                \
    "GLX_MESA_swap_control GLX_SGI_swap_control "
#define OPENGL_2_1_EXTENSIONS                                                                                \
    "GLX_ARB_framebuffer_sRGB GLX_EXT_create_context_es2_profile GLX_EXT_framebuffer_sRGB "

static const char *extensions(void)
{
    return gl_api_version(API_OPENGL) >= 21 ? COMMON_EXTENSIONS OPENGL_2_1_EXTENSIONS : COMMON_EXTENSIONS;
}

Bool glx_query_version(UNUSED Display *display, int *major, int *minor)
{
    if (major)
        *major = 1;
    if (minor)
        *minor = 4;
    return True;
}

const char *glx_get_client_string(UNUSED Display *display, int name)
{
    switch (name) {
    case GLX_VENDOR: return "Firefly";
    case GLX_VERSION: return "1.4";
    case GLX_EXTENSIONS: return extensions();
    default: return NULL;
    }
}

const char *glx_query_server_string(Display *display, UNUSED int screen, int name)
{
    return glx_get_client_string(display, name);
}

const char *glx_query_extensions_string(UNUSED Display *display, UNUSED int screen) { return extensions(); }

static Bool query_integer(int name, unsigned *values)
{
    switch (name) {
    case GLX_RENDERER_VENDOR_ID_MESA:
    case GLX_RENDERER_DEVICE_ID_MESA: values[0] = 0xffffffff; break; /* not a PCI device */
    case GLX_RENDERER_VERSION_MESA:
        return sscanf(FIREFLY_VERSION, "%u.%u.%u", &values[0], &values[1], &values[2]) == 3;
    case GLX_RENDERER_ACCELERATED_MESA: values[0] = False; break;
    case GLX_RENDERER_VIDEO_MEMORY_MESA:
        values[0] = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
        break;
    case GLX_RENDERER_UNIFIED_MEMORY_ARCHITECTURE_MESA: values[0] = True; break;
    case GLX_RENDERER_PREFERRED_PROFILE_MESA: values[0] = GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB; break;
    case GLX_RENDERER_OPENGL_COMPATIBILITY_PROFILE_VERSION_MESA:
        values[0] = context_gl_version() / 10;
        values[1] = context_gl_version() % 10;
        break;
    case GLX_RENDERER_OPENGL_ES2_PROFILE_VERSION_MESA:
        values[0] = gl_api_version(API_OPENGL_ES) / 10;
        values[1] = gl_api_version(API_OPENGL_ES) % 10;
        break;
    case GLX_RENDERER_OPENGL_CORE_PROFILE_VERSION_MESA:
    case GLX_RENDERER_OPENGL_ES_PROFILE_VERSION_MESA: values[0] = values[1] = 0; break;
    default: return False;
    }
    return True;
}

static const char *query_string(int name)
{
    switch (name) {
    case GLX_RENDERER_VENDOR_ID_MESA: return gl_vendor_name();
    case GLX_RENDERER_DEVICE_ID_MESA: return gl_renderer_name();
    default: return NULL;
    }
}

Bool glx_query_renderer_integer(UNUSED Display *display, UNUSED int screen, int renderer, int name,
                                unsigned *values)
{
    return renderer == 0 && query_integer(name, values);
}

Bool glx_query_current_renderer_integer(int name, unsigned *values)
{
    return glx_current_context() && query_integer(name, values);
}

const char *glx_query_renderer_string(UNUSED Display *display, UNUSED int screen, int renderer, int name)
{
    return renderer == 0 ? query_string(name) : NULL;
}

const char *glx_query_current_renderer_string(int name)
{
    return glx_current_context() ? query_string(name) : NULL;
}
