/* The entry points. Each is eglName, hidden under another name so that libglvnd's own are never called.
 *
 * A row has the name, the function behind it, the object whose label goes with its errors (EGL_KHR_debug's
 * primary object), and the types of its result and its parameters. */
#pragma once

#define EGL_EGLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

/* clang-format off */
#define EGL_CORE_FUNCTIONS(F) \
    F(BindTexImage, bind_tex_image, SECOND, EGLBoolean, EGLDisplay, EGLSurface, EGLint) \
    F(ChooseConfig, choose_config, DISPLAY, EGLBoolean, EGLDisplay, const EGLint *, EGLConfig *, EGLint, \
      EGLint *) \
    F(ClientWaitSync, client_wait_sync, SECOND, EGLint, EGLDisplay, EGLSync, EGLint, EGLTime) \
    F(CopyBuffers, copy_buffers, SECOND, EGLBoolean, EGLDisplay, EGLSurface, EGLNativePixmapType) \
    F(CreateContext, create_context, DISPLAY, EGLContext, EGLDisplay, EGLConfig, EGLContext, const EGLint *) \
    F(CreateImage, create_image, DISPLAY, EGLImage, EGLDisplay, EGLContext, EGLenum, EGLClientBuffer, \
      const EGLAttrib *) \
    F(CreatePbufferFromClientBuffer, create_pbuffer_from_client_buffer, DISPLAY, EGLSurface, EGLDisplay, \
      EGLenum, EGLClientBuffer, EGLConfig, const EGLint *) \
    F(CreatePbufferSurface, create_pbuffer_surface, DISPLAY, EGLSurface, EGLDisplay, EGLConfig, \
      const EGLint *) \
    F(CreatePixmapSurface, create_pixmap_surface, DISPLAY, EGLSurface, EGLDisplay, EGLConfig, \
      EGLNativePixmapType, const EGLint *) \
    F(CreatePlatformPixmapSurface, create_platform_pixmap_surface, DISPLAY, EGLSurface, EGLDisplay, \
      EGLConfig, void *, const EGLAttrib *) \
    F(CreatePlatformWindowSurface, create_platform_window_surface, DISPLAY, EGLSurface, EGLDisplay, \
      EGLConfig, void *, const EGLAttrib *) \
    F(CreateSync, create_sync, DISPLAY, EGLSync, EGLDisplay, EGLenum, const EGLAttrib *) \
    F(CreateWindowSurface, create_window_surface, DISPLAY, EGLSurface, EGLDisplay, EGLConfig, \
      EGLNativeWindowType, const EGLint *) \
    F(DestroyContext, destroy_context, SECOND, EGLBoolean, EGLDisplay, EGLContext) \
    F(DestroyImage, destroy_image, SECOND, EGLBoolean, EGLDisplay, EGLImage) \
    F(DestroySurface, destroy_surface, SECOND, EGLBoolean, EGLDisplay, EGLSurface) \
    F(DestroySync, destroy_sync, SECOND, EGLBoolean, EGLDisplay, EGLSync) \
    F(GetConfigAttrib, get_config_attrib, DISPLAY, EGLBoolean, EGLDisplay, EGLConfig, EGLint, EGLint *) \
    F(GetConfigs, get_configs, DISPLAY, EGLBoolean, EGLDisplay, EGLConfig *, EGLint, EGLint *) \
    F(GetSyncAttrib, get_sync_attrib, SECOND, EGLBoolean, EGLDisplay, EGLSync, EGLint, EGLAttrib *) \
    F(Initialize, initialize, DISPLAY, EGLBoolean, EGLDisplay, EGLint *, EGLint *) \
    F(LabelObjectKHR, label_object, THIRD, EGLint, EGLDisplay, EGLenum, EGLObjectKHR, EGLLabelKHR) \
    F(MakeCurrent, make_current, FOURTH, EGLBoolean, EGLDisplay, EGLSurface, EGLSurface, EGLContext) \
    F(QueryContext, query_context, SECOND, EGLBoolean, EGLDisplay, EGLContext, EGLint, EGLint *) \
    F(QueryDevicesEXT, query_devices, THREAD, EGLBoolean, EGLint, EGLDeviceEXT *, EGLint *) \
    F(QueryString, query_string, DISPLAY, const char *, EGLDisplay, EGLint) \
    F(QuerySurface, query_surface, SECOND, EGLBoolean, EGLDisplay, EGLSurface, EGLint, EGLint *) \
    F(ReleaseTexImage, bind_tex_image, SECOND, EGLBoolean, EGLDisplay, EGLSurface, EGLint) \
    F(SurfaceAttrib, surface_attrib, SECOND, EGLBoolean, EGLDisplay, EGLSurface, EGLint, EGLint) \
    F(SwapBuffers, swap_buffers, SECOND, EGLBoolean, EGLDisplay, EGLSurface) \
    F(SwapInterval, swap_interval, DRAW_SURFACE, EGLBoolean, EGLDisplay, EGLint) \
    F(Terminate, terminate, DISPLAY, EGLBoolean, EGLDisplay) \
    F(WaitNative, wait_native, THREAD, EGLBoolean, EGLint) \
    F(WaitSync, wait_sync, SECOND, EGLBoolean, EGLDisplay, EGLSync, EGLint)

/* Those that some version of libglvnd does not know, and vendor.c dispatches. */
#define EGL_EXTENSION_FUNCTIONS(F) \
    F(ClientWaitSyncKHR, client_wait_sync, SECOND, EGLint, EGLDisplay, EGLSync, EGLint, EGLTime) \
    F(CreatePlatformPixmapSurfaceEXT, create_platform_pixmap_surface_ext, DISPLAY, EGLSurface, EGLDisplay, \
      EGLConfig, void *, const EGLint *) \
    F(CreatePlatformWindowSurfaceEXT, create_platform_window_surface_ext, DISPLAY, EGLSurface, EGLDisplay, \
      EGLConfig, void *, const EGLint *) \
    F(CreateSyncKHR, create_sync_khr, DISPLAY, EGLSync, EGLDisplay, EGLenum, const EGLint *) \
    F(DestroySyncKHR, destroy_sync, SECOND, EGLBoolean, EGLDisplay, EGLSync) \
    F(GetSyncAttribKHR, get_sync_attrib_khr, SECOND, EGLBoolean, EGLDisplay, EGLSync, EGLint, EGLint *) \
    F(QueryDeviceAttribEXT, query_device_attrib, THREAD, EGLBoolean, EGLDeviceEXT, EGLint, EGLAttrib *) \
    F(QueryDeviceStringEXT, query_device_string, THREAD, const char *, EGLDeviceEXT, EGLint) \
    F(QueryDisplayAttribEXT, query_display_attrib, DISPLAY, EGLBoolean, EGLDisplay, EGLint, EGLAttrib *)

/* Those that cannot fail, with only the first two columns. */
#define EGL_SURE_FUNCTIONS(F) \
    F(DebugMessageControlKHR, debug_message_control) \
    F(GetError, get_error) \
    F(ReleaseThread, release_thread) \
    F(WaitClient, wait_client) \
    F(WaitGL, wait_client)

/* These turn a row's types into parameters and arguments, named a to e. */
#define EGL_BY_COUNT(a, b, c, d, e, choice, ...) choice
#define EGL_PARAMETERS_1(A) A a
#define EGL_PARAMETERS_2(A, B) A a, B b
#define EGL_PARAMETERS_3(A, B, C) A a, B b, C c
#define EGL_PARAMETERS_4(A, B, C, D) A a, B b, C c, D d
#define EGL_PARAMETERS_5(A, B, C, D, E) A a, B b, C c, D d, E e
#define EGL_PARAMETERS(...) \
    (EGL_BY_COUNT(__VA_ARGS__, EGL_PARAMETERS_5, EGL_PARAMETERS_4, EGL_PARAMETERS_3, EGL_PARAMETERS_2, \
                  EGL_PARAMETERS_1, )(__VA_ARGS__))
#define EGL_ARGUMENTS(...) EGL_BY_COUNT(__VA_ARGS__, (a, b, c, d, e), (a, b, c, d), (a, b, c), (a, b), (a), )
/* clang-format on */

/* egl_entry_Name, in error.c, calls the function and reports its error. */
/* NOLINTBEGIN(readability-redundant-declaration): some functions have two names. */
#define EGL_DECLARE_SURE(name, function) __typeof__(egl##name) egl_##function;
#define EGL_DECLARE(name, function, ...) __typeof__(egl##name) egl_##function, egl_entry_##name;
EGL_CORE_FUNCTIONS(EGL_DECLARE)
EGL_EXTENSION_FUNCTIONS(EGL_DECLARE)
EGL_SURE_FUNCTIONS(EGL_DECLARE_SURE)
/* NOLINTEND(readability-redundant-declaration) */
