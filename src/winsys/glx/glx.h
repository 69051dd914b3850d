/* GLX 1.4, as a libglvnd vendor. Everything happens in the client: the server only describes its visuals. */
#pragma once

#include "winsys/config.h"
#include "winsys/context.h"

#define GLX_GLXEXT_PROTOTYPES
#include <GL/glx.h>
#include <sys/queue.h>

/* These two need the order. */
#include <X11/Xproto.h>

#include <GL/glxproto.h>

struct glx_screen;

/* Lasts as long as the process, because programs carry configs from one connection to another. */
struct __GLXFBConfigRec {
    struct gl_config gl;
    struct glx_screen *screen;
    int id, visual_type;
    VisualID visual;
};

struct __GLXcontextRec {
    struct context base;
    GLXFBConfig config;
    Display *display;                 /* where it was made */
    Display *_Atomic current_display; /* where it was last made current */
    GLXDrawable current_draw, current_read;
    LIST_ENTRY(__GLXcontextRec) link;
};

enum glx_drawable_kind { GLX_KIND_X_WINDOW, GLX_KIND_WINDOW, GLX_KIND_PIXMAP, GLX_KIND_PBUFFER };

struct glx_drawable {
    XID id, native;
    enum glx_drawable_kind kind;
    GLXFBConfig config;
    struct drawable *drawable;
    bool has_been_current, largest, preserved;
    unsigned long event_mask;
    LIST_ENTRY(glx_drawable) link;
};

struct glx_display {
    Display *display;
    char *server; /* the host that the display's name has */
    int server_number;
    pthread_mutex_t lock; /* guards the drawables */
    LIST_HEAD(, glx_drawable) drawables;
    LIST_ENTRY(glx_display) link;
    struct glx_screen *_Atomic screens[];
};

/* display.c. An error code is a core one, or GLX_ERROR(one of GLX's own). */
#define GLX_ERROR(code) (0x100 | (code))
struct glx_display *glx_display_get(Display *display); /* NULL when memory runs out */
/* Visits the process's other connections to the same server, each locked, until `visit` returns true. The
 * caller must have none locked. */
bool glx_visit_siblings(const struct glx_display *display,
                        bool (*visit)(struct glx_display *sibling, void *data), void *data);
void glx_report_error(Display *display, int code, XID resource, int request);

/* screen.c */
GLXFBConfig glx_config_of_visual(Display *display, int screen, VisualID visual);
int glx_config_screen(GLXFBConfig config);

/* context.c and drawable.c: what XCloseDisplay destroys. */
void glx_destroy_contexts(Display *display);
void glx_destroy_drawables(struct glx_display *display);

/* drawable.c. Returns a new reference for a context of this config to draw on, or NULL after an X error. */
struct drawable *glx_drawable_for_context(Display *display, GLXDrawable id, GLXFBConfig config,
                                          bool *needs_fetch);

/* The entry points. Each is glXName, hidden under another name so that libglvnd's own are never called. */
#define GLX_CORE_FUNCTIONS(F)                                                                                \
    F(ChooseFBConfig, choose_fb_config)                                                                      \
    F(ChooseVisual, choose_visual)                                                                           \
    F(CopyContext, copy_context)                                                                             \
    F(CreateContext, create_context)                                                                         \
    F(CreateContextAttribsARB, create_context_attribs)                                                       \
    F(CreateGLXPixmap, create_glx_pixmap)                                                                    \
    F(CreateNewContext, create_new_context)                                                                  \
    F(CreatePbuffer, create_pbuffer)                                                                         \
    F(CreatePixmap, create_pixmap)                                                                           \
    F(CreateWindow, create_window)                                                                           \
    F(DestroyContext, destroy_context)                                                                       \
    F(DestroyGLXPixmap, destroy_glx_pixmap)                                                                  \
    F(DestroyPbuffer, destroy_pbuffer)                                                                       \
    F(DestroyPixmap, destroy_pixmap)                                                                         \
    F(DestroyWindow, destroy_window)                                                                         \
    F(GetClientString, get_client_string)                                                                    \
    F(GetConfig, get_config)                                                                                 \
    F(GetFBConfigAttrib, get_fb_config_attrib)                                                               \
    F(GetFBConfigs, get_fb_configs)                                                                          \
    F(GetSelectedEvent, get_selected_event)                                                                  \
    F(GetVisualFromFBConfig, get_visual_from_fb_config)                                                      \
    F(IsDirect, is_direct)                                                                                   \
    F(MakeContextCurrent, make_context_current)                                                              \
    F(MakeCurrent, make_current)                                                                             \
    F(QueryContext, query_context)                                                                           \
    F(QueryDrawable, query_drawable)                                                                         \
    F(QueryExtensionsString, query_extensions_string)                                                        \
    F(QueryServerString, query_server_string)                                                                \
    F(SelectEvent, select_event)                                                                             \
    F(SwapBuffers, swap_buffers)                                                                             \
    F(UseXFont, use_x_font)                                                                                  \
    F(WaitGL, wait_gl)                                                                                       \
    F(WaitX, wait_x)

/* libglvnd answers these itself, unless a program has asked eglGetProcAddress for them, as eglretrace does.
 */
#define GLX_CURRENT_FUNCTIONS(F)                                                                             \
    F(GetCurrentContext, current_context)                                                                    \
    F(GetCurrentDisplay, current_display)                                                                    \
    F(GetCurrentDrawable, current_drawable)                                                                  \
    F(GetCurrentReadDrawable, current_read_drawable)                                                         \
    F(QueryVersion, query_version)

/* Those that libglvnd does not know, and vendor.c dispatches. */
#define GLX_EXTENSION_FUNCTIONS(F)                                                                           \
    F(GetSwapIntervalMESA, get_swap_interval_mesa)                                                           \
    F(QueryCurrentRendererIntegerMESA, query_current_renderer_integer)                                       \
    F(QueryCurrentRendererStringMESA, query_current_renderer_string)                                         \
    F(QueryRendererIntegerMESA, query_renderer_integer)                                                      \
    F(QueryRendererStringMESA, query_renderer_string)                                                        \
    F(SwapIntervalEXT, swap_interval_ext)                                                                    \
    F(SwapIntervalMESA, swap_interval_mesa)                                                                  \
    F(SwapIntervalSGI, swap_interval_sgi)

#define GLX_DECLARE(name, function) __typeof__(glX##name) glx_##function;
GLX_CORE_FUNCTIONS(GLX_DECLARE)
GLX_CURRENT_FUNCTIONS(GLX_DECLARE)
GLX_EXTENSION_FUNCTIONS(GLX_DECLARE)
