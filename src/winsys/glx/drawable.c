/* Windows, pixmaps and pbuffers. Each of the program's connections has a table of those that it has used.
 * Errors are reported with no lock held, because the program's handler may do anything. */
#include "util/macros.h"
#include "util/settings.h"
#include "winsys/glx/glx.h"
#include "winsys/x11/connection.h"
#include "winsys/x11/target.h"

#include <X11/Xlib-xcb.h>
#include <stdlib.h>

static void remove_drawable(struct glx_drawable *entry)
{
    LIST_REMOVE(entry, link);
    ref_drop(entry->drawable);
    free(entry);
}

/* A GLXWindow also answers to its X window's id. Plain X windows that have gone are forgotten on the way. */
static struct glx_drawable *find_drawable(struct glx_display *display, XID id)
{
    struct glx_drawable *found = NULL;
    for (struct glx_drawable *entry = LIST_FIRST(&display->drawables), *next; entry; entry = next) {
        next = LIST_NEXT(entry, link);
        if (entry->kind == GLX_KIND_X_WINDOW && x11_target_is_lost(entry->drawable->target) &&
            !entry->drawable->bindings)
            remove_drawable(entry);
        else if (!found && (entry->id == id || (entry->kind == GLX_KIND_WINDOW && entry->native == id)))
            found = entry;
    }
    return found;
}

/* Takes over the reference to the model's drawable, which is NULL if memory ran out. Returns an X error code.
 */
static int add_drawable(struct glx_display *display, struct glx_drawable model)
{
    struct glx_drawable *entry = model.drawable ? malloc(sizeof *entry) : NULL;
    if (!entry) {
        ref_drop(model.drawable);
        return BadAlloc;
    }
    *entry = model;
    pthread_mutex_lock(&display->lock);
    LIST_INSERT_HEAD(&display->drawables, entry, link);
    pthread_mutex_unlock(&display->lock);
    return Success;
}

/* Makes the drawable for a window or pixmap, and adds it. A plain X window needs no config. */
static int add_native(struct glx_display *display, struct glx_drawable model)
{
    struct target *target;
    struct x11_drawable_info info;
    bool is_pixmap = model.kind == GLX_KIND_PIXMAP;
    int error = is_pixmap
                    ? x11_pixmap_target_create(display->display, model.native, model.config->visual, &target)
                    : x11_window_target_create(display->display, model.native, &target, &info);
    if (error)
        return error;
    if (!model.config)
        model.config = glx_config_of_visual(display->display, info.screen, info.visual);
    bool matches = model.config && (is_pixmap || info.screen == glx_config_screen(model.config));
    model.drawable = matches ? drawable_create(&model.config->gl, 0, 0, target) : NULL;
    ref_drop(target);
    return matches ? add_drawable(display, model) : BadMatch;
}

static bool copy_entry(struct glx_display *display, void *data)
{
    struct glx_drawable *copy = data, *entry = find_drawable(display, copy->id);
    if (!entry || entry->id != copy->id || entry->kind == GLX_KIND_X_WINDOW)
        return false;
    *copy = *entry;
    copy->drawable = entry->kind == GLX_KIND_PBUFFER ? ref_take(entry->drawable) : NULL;
    copy->has_been_current = false;
    return true;
}

/* An id that is new to a connection is another's GLX drawable, or else a plain X window. Only a pbuffer's
 * images are shared: a target uses the Xlib connection that made it, which may be for one thread alone. */
static int adopt(struct glx_display *display, XID id)
{
    struct glx_drawable model = {.id = id, .native = id, .kind = GLX_KIND_X_WINDOW};
    glx_visit_siblings(display, copy_entry, &model);
    int error = model.drawable ? add_drawable(display, model) : add_native(display, model);
    return error == BadWindow || error == BadPixmap ? GLX_ERROR(GLXBadDrawable) : error;
}

/* On success the display is locked. */
static struct glx_drawable *lock_if_known(struct glx_display *display, XID id)
{
    pthread_mutex_lock(&display->lock);
    struct glx_drawable *entry = find_drawable(display, id);
    if (!entry)
        pthread_mutex_unlock(&display->lock);
    return entry;
}

/* On success `owner` is locked. */
static struct glx_drawable *lock_drawable(Display *display, XID id, int request, struct glx_display **owner)
{
    struct glx_drawable *entry = (*owner = glx_display_get(display)) ? lock_if_known(*owner, id) : NULL;
    int error = BadAlloc;
    if (*owner && !entry) {
        /* Xlib's lock keeps two threads from adopting the same id. */
        XLockDisplay(display);
        if (!(entry = lock_if_known(*owner, id)) && !(error = adopt(*owner, id)))
            entry = lock_if_known(*owner, id);
        XUnlockDisplay(display);
    }
    if (!entry)
        glx_report_error(display, error ?: GLX_ERROR(GLXBadDrawable), id, request);
    return entry;
}

/* Several configs may have one visual, so a plain X window takes the config of its first context. */
static bool settle_config(struct glx_drawable *entry, GLXFBConfig config)
{
    if (entry->kind != GLX_KIND_X_WINDOW || entry->has_been_current ||
        config_equal(&entry->config->gl, &config->gl))
        return true;
    struct drawable *drawable = drawable_create(&config->gl, 0, 0, entry->drawable->target);
    if (!drawable)
        return false;
    drawable->swap_interval = entry->drawable->swap_interval;
    ref_drop(entry->drawable);
    entry->drawable = drawable;
    entry->config = config;
    return true;
}

struct drawable *glx_drawable_for_context(Display *display, GLXDrawable id, GLXFBConfig config,
                                          bool *needs_fetch)
{
    struct glx_display *owner;
    struct glx_drawable *entry = lock_drawable(display, id, X_GLXMakeContextCurrent, &owner);
    if (!entry)
        return NULL;
    bool same_screen = glx_config_screen(entry->config) == glx_config_screen(config);
    struct drawable *drawable =
        same_screen && settle_config(entry, config) ? ref_take(entry->drawable) : NULL;
    *needs_fetch = !entry->has_been_current;
    entry->has_been_current |= drawable != NULL;
    pthread_mutex_unlock(&owner->lock);
    if (!drawable)
        glx_report_error(display, same_screen ? BadAlloc : BadMatch, id, X_GLXMakeContextCurrent);
    return drawable;
}

/* Each id is that of a window which is never mapped. libglvnd asks the server for the screen of an id that is
 * new to a connection, and gives up if the server knows none. Returns None on failure. */
static XID create_id(Display *display, int screen)
{
    xcb_connection_t *xcb = XGetXCBConnection(display);
    XLockDisplay(display);
    xcb_window_t id = xcb_generate_id(xcb);
    xcb_generic_error_t *error = xcb_request_check(
        xcb, xcb_create_window_checked(xcb, 0, id, RootWindow(display, screen), -1, -1, 1, 1, 0,
                                       XCB_WINDOW_CLASS_INPUT_ONLY, XCB_COPY_FROM_PARENT,
                                       XCB_CW_OVERRIDE_REDIRECT, &(uint32_t){true}));
    XUnlockDisplay(display);
    id = error ? None : id;
    free(error);
    return id;
}

static void destroy_id(Display *display, XID id)
{
    xcb_connection_t *xcb = XGetXCBConnection(display);
    XLockDisplay(display);
    xcb_discard_reply(xcb, xcb_destroy_window_checked(xcb, id).sequence);
    xcb_flush(xcb);
    XUnlockDisplay(display);
}

static bool has_glx_window(struct glx_display *display, Window window)
{
    struct glx_drawable *other = lock_if_known(display, window);
    if (!other)
        return false;
    bool taken = other->kind == GLX_KIND_WINDOW && !x11_target_is_lost(other->drawable->target);
    pthread_mutex_unlock(&display->lock);
    return taken;
}

static int add_new(Display *display, struct glx_drawable model, int width, int height)
{
    struct glx_display *owner = glx_display_get(display);
    if (!owner || !model.id || (model.kind == GLX_KIND_WINDOW && has_glx_window(owner, model.native)))
        return BadAlloc;
    if (model.kind != GLX_KIND_PBUFFER)
        return add_native(owner, model);
    model.drawable = drawable_create(&model.config->gl, width, height, NULL);
    return add_drawable(owner, model);
}

/* `error` is what the caller has found wrong already. */
static XID create_drawable(Display *display, struct glx_drawable model, int width, int height, int error,
                           int request)
{
    if (!error) {
        model.id = create_id(display, glx_config_screen(model.config));
        error = add_new(display, model, width, height);
    }
    if (!error)
        return model.id;
    if (model.id)
        destroy_id(display, model.id);
    glx_report_error(display, error, model.native, request);
    return None;
}

GLXWindow glx_create_window(Display *display, GLXFBConfig config, Window window, UNUSED const int *attributes)
{
    struct glx_drawable model = {.native = window, .kind = GLX_KIND_WINDOW, .config = config};
    return create_drawable(display, model, 0, 0, Success, X_GLXCreateWindow);
}

static GLXPixmap create_pixmap(Display *display, GLXFBConfig config, Pixmap pixmap, int request)
{
    struct glx_drawable model = {.native = pixmap, .kind = GLX_KIND_PIXMAP, .config = config};
    return create_drawable(display, model, 0, 0, config ? Success : BadValue, request);
}

GLXPixmap glx_create_pixmap(Display *display, GLXFBConfig config, Pixmap pixmap, UNUSED const int *attributes)
{
    return create_pixmap(display, config, pixmap, X_GLXCreatePixmap);
}

GLXPixmap glx_create_glx_pixmap(Display *display, XVisualInfo *visual, Pixmap pixmap)
{
    GLXFBConfig config = glx_config_of_visual(display, visual->screen, visual->visualid);
    return create_pixmap(display, config, pixmap, X_GLXCreateGLXPixmap);
}

GLXPbuffer glx_create_pbuffer(Display *display, GLXFBConfig config, const int *attributes)
{
    struct glx_drawable model = {.kind = GLX_KIND_PBUFFER, .config = config, .preserved = true};
    int width = 0, height = 0, error = Success;
    for (; attributes && *attributes != None; attributes += 2) {
        switch (attributes[0]) {
        case GLX_PBUFFER_WIDTH: width = attributes[1]; break;
        case GLX_PBUFFER_HEIGHT: height = attributes[1]; break;
        case GLX_LARGEST_PBUFFER: model.largest = attributes[1]; break;
        case GLX_PRESERVED_CONTENTS: model.preserved = attributes[1]; break;
        }
    }
    if (width < 0 || height < 0)
        error = BadValue;
    else if (!model.largest && MAX(width, height) > PIPE_MAX_IMAGE_SIZE)
        error = BadAlloc;
    return create_drawable(display, model, width, height, error, X_GLXCreatePbuffer);
}

struct removal {
    XID id;
    enum glx_drawable_kind kind;
    bool found, lost;
};

static bool remove_from(struct glx_display *display, void *data)
{
    struct removal *removal = data;
    struct glx_drawable *entry = find_drawable(display, removal->id);
    if (entry && entry->id == removal->id && entry->kind == removal->kind) {
        removal->found = true;
        removal->lost |= entry->kind == GLX_KIND_WINDOW && x11_target_is_lost(entry->drawable->target);
        remove_drawable(entry);
    }
    return false;
}

void glx_destroy_drawables(struct glx_display *display)
{
    for (struct glx_drawable *entry = LIST_FIRST(&display->drawables), *next; entry; entry = next) {
        next = LIST_NEXT(entry, link);
        if (entry->kind != GLX_KIND_X_WINDOW && x11_owns(display->display, entry->id))
            glx_visit_siblings(display, remove_from, &(struct removal){.id = entry->id, .kind = entry->kind});
        remove_drawable(entry);
    }
}

static void destroy_drawable(Display *display, XID id, enum glx_drawable_kind kind, int error, int request)
{
    struct glx_display *owner = glx_display_get(display);
    struct removal removal = {.id = id, .kind = kind};
    if (owner) {
        pthread_mutex_lock(&owner->lock);
        remove_from(owner, &removal);
        pthread_mutex_unlock(&owner->lock);
        glx_visit_siblings(owner, remove_from, &removal);
    }
    if (removal.found)
        destroy_id(display, id);
    /* A GLXWindow goes with its X window. */
    if (!removal.found || removal.lost)
        glx_report_error(display, GLX_ERROR(error), id, request);
}

void glx_destroy_window(Display *display, GLXWindow window)
{
    struct glx_display *owner = glx_display_get(display);
    struct glx_drawable *entry = owner ? lock_if_known(owner, window) : NULL;
    if (entry) {
        struct drawable *drawable = ref_take(entry->drawable);
        pthread_mutex_unlock(&owner->lock);
        drawable_finish(drawable);
        /* This brings the news, if the X window has gone. */
        drawable_query_size(drawable, &(int){0}, &(int){0});
        ref_drop(drawable);
    }
    destroy_drawable(display, window, GLX_KIND_WINDOW, GLXBadWindow, X_GLXDestroyWindow);
}

void glx_destroy_pixmap(Display *display, GLXPixmap pixmap)
{
    destroy_drawable(display, pixmap, GLX_KIND_PIXMAP, GLXBadPixmap, X_GLXDestroyPixmap);
}

void glx_destroy_glx_pixmap(Display *display, GLXPixmap pixmap)
{
    destroy_drawable(display, pixmap, GLX_KIND_PIXMAP, GLXBadPixmap, X_GLXDestroyGLXPixmap);
}

void glx_destroy_pbuffer(Display *display, GLXPbuffer pbuffer)
{
    destroy_drawable(display, pbuffer, GLX_KIND_PBUFFER, GLXBadPbuffer, X_GLXDestroyPbuffer);
}

/* Copies the entry, with a new reference to its drawable. */
static bool take_drawable(Display *display, XID id, int request, struct glx_drawable *copy)
{
    struct glx_display *owner;
    struct glx_drawable *entry = lock_drawable(display, id, request, &owner);
    if (!entry)
        return false;
    *copy = *entry;
    ref_take(copy->drawable);
    pthread_mutex_unlock(&owner->lock);
    return true;
}

void glx_swap_buffers(Display *display, GLXDrawable id)
{
    struct glx_drawable entry;
    if (!take_drawable(display, id, X_GLXSwapBuffers, &entry))
        return;
    /* The specification leaves a pixmap's buffers alone, but Mesa swaps them. */
    drawable_swap(entry.drawable);
    ref_drop(entry.drawable);
}

void glx_query_drawable(Display *display, GLXDrawable id, int name, unsigned *value)
{
    struct glx_drawable entry;
    if (!take_drawable(display, id, X_GLXGetDrawableAttributes, &entry))
        return;
    int width, height;
    switch (name) {
    case GLX_WIDTH:
    case GLX_HEIGHT:
        drawable_query_size(entry.drawable, &width, &height);
        *value = name == GLX_WIDTH ? width : height;
        break;
    case GLX_FBCONFIG_ID: *value = entry.config->id; break;
    case GLX_SCREEN: *value = glx_config_screen(entry.config); break;
    case GLX_LARGEST_PBUFFER: *value = entry.largest; break;
    case GLX_PRESERVED_CONTENTS: *value = entry.preserved; break;
    case GLX_EVENT_MASK: *value = entry.event_mask; break;
    case GLX_SWAP_INTERVAL_EXT: *value = drawable_swap_interval(entry.drawable); break;
    case GLX_MAX_SWAP_INTERVAL_EXT: *value = SETTINGS_MAX_SWAP_INTERVAL; break;
    }
    ref_drop(entry.drawable);
}

/* The only event is a pbuffer's being clobbered, which never happens. */
void glx_select_event(Display *display, GLXDrawable id, unsigned long mask)
{
    struct glx_display *owner;
    struct glx_drawable *entry = lock_drawable(display, id, X_GLXChangeDrawableAttributes, &owner);
    if (!entry)
        return;
    entry->event_mask = mask;
    pthread_mutex_unlock(&owner->lock);
}

void glx_get_selected_event(Display *display, GLXDrawable id, unsigned long *mask)
{
    unsigned value = 0;
    glx_query_drawable(display, id, GLX_EVENT_MASK, &value);
    *mask = value;
}

static void set_swap_interval(struct drawable *drawable, unsigned interval)
{
    drawable->swap_interval = (int)MIN(interval, SETTINGS_MAX_SWAP_INTERVAL);
}

void glx_swap_interval_ext(Display *display, GLXDrawable id, int interval)
{
    struct glx_drawable entry;
    if (interval < 0) {
        glx_report_error(display, BadValue, id, X_GLXVendorPrivate);
    } else if (take_drawable(display, id, X_GLXVendorPrivate, &entry)) {
        set_swap_interval(entry.drawable, interval);
        ref_drop(entry.drawable);
    }
}

int glx_swap_interval_mesa(unsigned interval)
{
    GLXContext context = glx_current_context();
    if (!context)
        return GLX_BAD_CONTEXT;
    if ((int)interval < 0)
        return GLX_BAD_VALUE;
    set_swap_interval(context->base.draw, interval);
    return Success;
}

/* The extension refuses 0, but programs that know no other extension pass it to turn throttling off. */
int glx_swap_interval_sgi(int interval) { return glx_swap_interval_mesa(interval); }

int glx_get_swap_interval_mesa(void)
{
    GLXContext context = glx_current_context();
    return context ? drawable_swap_interval(context->base.draw) : 0;
}
