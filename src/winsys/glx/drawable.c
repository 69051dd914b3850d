/* Windows, pixmaps and pbuffers. Their ids come from the program's connection, but the server never hears of
 * them. Errors are reported with no lock held, because the program's handler may do anything. */
#include "util/macros.h"
#include "util/settings.h"
#include "winsys/glx/glx.h"
#include "winsys/x11/target.h"

#include <X11/Xlibint.h>
#include <stdlib.h>

static void remove_drawable(struct glx_drawable *entry)
{
    LIST_REMOVE(entry, link);
    ref_drop(entry->drawable);
    free(entry);
}

void glx_destroy_drawables(struct glx_display *display)
{
    for (struct glx_drawable *entry = LIST_FIRST(&display->drawables), *next; entry; entry = next) {
        next = LIST_NEXT(entry, link);
        remove_drawable(entry);
    }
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

static struct glx_drawable *add_drawable(struct glx_display *display, struct glx_drawable model, int width,
                                         int height, struct target *target)
{
    struct glx_drawable *entry = malloc(sizeof *entry);
    model.drawable = entry ? drawable_create(&model.config->gl, width, height, target) : NULL;
    if (!model.drawable) {
        free(entry);
        return NULL;
    }
    *entry = model;
    LIST_INSERT_HEAD(&display->drawables, entry, link);
    return entry;
}

static int adopt_x_window(struct glx_display *display, Window window, struct glx_drawable **entry)
{
    struct target *target;
    struct x11_drawable_info info;
    int error = x11_window_target_create(display->display, window, &target, &info);
    if (error)
        return error == BadWindow ? GLX_ERROR(GLXBadDrawable) : error;
    struct glx_drawable model = {.id = window,
                                 .native = window,
                                 .kind = GLX_KIND_X_WINDOW,
                                 .config = glx_config_of_visual(display->display, info.screen, info.visual)};
    *entry = model.config ? add_drawable(display, model, 0, 0, target) : NULL;
    ref_drop(target);
    return *entry ? Success : model.config ? BadAlloc : BadMatch;
}

/* On success the display is locked, until unlock_drawables. */
static struct glx_drawable *lock_drawable(Display *display, XID id, int request)
{
    struct glx_display *owner = glx_display_get(display);
    int error = BadAlloc;
    if (owner) {
        pthread_mutex_lock(&owner->lock);
        struct glx_drawable *entry = find_drawable(owner, id);
        if (entry)
            return entry;
        pthread_mutex_unlock(&owner->lock);
        /* The program's own errors come out of this wait, not one with the lock held. */
        XLockDisplay(display);
        XSync(display, False);
        pthread_mutex_lock(&owner->lock);
        if (!(entry = find_drawable(owner, id)))
            error = adopt_x_window(owner, id, &entry);
        XUnlockDisplay(display);
        if (entry)
            return entry;
        pthread_mutex_unlock(&owner->lock);
    }
    glx_report_error(display, error, id, request);
    return NULL;
}

static void unlock_drawables(Display *display) { pthread_mutex_unlock(&glx_display_get(display)->lock); }

/* A visual may stand for several configs, so a plain X window takes the config of its first context. */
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
    struct glx_drawable *entry = lock_drawable(display, id, X_GLXMakeContextCurrent);
    if (!entry)
        return NULL;
    bool same_screen = glx_config_screen(entry->config) == glx_config_screen(config);
    struct drawable *drawable =
        same_screen && settle_config(entry, config) ? ref_take(entry->drawable) : NULL;
    *needs_fetch = !entry->has_been_current;
    entry->has_been_current |= drawable != NULL;
    unlock_drawables(display);
    if (!drawable)
        glx_report_error(display, same_screen ? BadAlloc : BadMatch, id, X_GLXMakeContextCurrent);
    return drawable;
}

static XID allocate_id(Display *display)
{
    LockDisplay(display);
    XID id = XAllocID(display);
    UnlockDisplay(display);
    if (display->synchandler)
        display->synchandler(display); /* Xlib fetches its next id here */
    return id;
}

/* Takes over the reference to the target. `error` is what making that gave. */
static XID create_drawable(Display *display, struct glx_drawable model, int width, int height,
                           struct target *target, int error, int request)
{
    struct glx_display *owner = glx_display_get(display);
    if (!error && owner) {
        model.id = allocate_id(display);
        pthread_mutex_lock(&owner->lock);
        struct glx_drawable *other = find_drawable(owner, model.native);
        bool taken = other && other->kind == GLX_KIND_WINDOW && !x11_target_is_lost(other->drawable->target);
        if (taken || !add_drawable(owner, model, width, height, target))
            error = BadAlloc;
        pthread_mutex_unlock(&owner->lock);
    }
    ref_drop(target);
    if (!error && owner)
        return model.id;
    glx_report_error(display, error ?: BadAlloc, model.native, request);
    return None;
}

GLXWindow glx_create_window(Display *display, GLXFBConfig config, Window window, UNUSED const int *attributes)
{
    struct target *target = NULL;
    struct x11_drawable_info info;
    int error = x11_window_target_create(display, window, &target, &info);
    if (!error && info.screen != glx_config_screen(config))
        error = BadMatch;
    struct glx_drawable model = {.native = window, .kind = GLX_KIND_WINDOW, .config = config};
    return create_drawable(display, model, 0, 0, target, error, X_GLXCreateWindow);
}

static GLXPixmap create_pixmap(Display *display, GLXFBConfig config, Pixmap pixmap, int request)
{
    struct target *target = NULL;
    int error = config ? x11_pixmap_target_create(display, pixmap, config->visual, &target) : BadValue;
    struct glx_drawable model = {.native = pixmap, .kind = GLX_KIND_PIXMAP, .config = config};
    return create_drawable(display, model, 0, 0, target, error, request);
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
    return create_drawable(display, model, width, height, NULL, error, X_GLXCreatePbuffer);
}

static void destroy_drawable(Display *display, XID id, enum glx_drawable_kind kind, int error, int request)
{
    struct glx_display *owner = glx_display_get(display);
    bool found = false;
    if (owner) {
        pthread_mutex_lock(&owner->lock);
        struct glx_drawable *entry = find_drawable(owner, id);
        if (entry && entry->id == id && entry->kind == kind) {
            /* A GLXWindow goes with its X window. */
            found = kind != GLX_KIND_WINDOW || !x11_target_is_lost(entry->drawable->target);
            remove_drawable(entry);
        }
        pthread_mutex_unlock(&owner->lock);
    }
    if (!found)
        glx_report_error(display, GLX_ERROR(error), id, request);
}

void glx_destroy_window(Display *display, GLXWindow window)
{
    /* This brings the news, if the X window has gone. */
    unsigned width;
    glx_query_drawable(display, window, GLX_WIDTH, &width);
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
    struct glx_drawable *entry = lock_drawable(display, id, request);
    if (!entry)
        return false;
    *copy = *entry;
    ref_take(copy->drawable);
    unlock_drawables(display);
    return true;
}

void glx_swap_buffers(Display *display, GLXDrawable id)
{
    struct glx_drawable entry;
    if (!take_drawable(display, id, X_GLXSwapBuffers, &entry))
        return;
    if (entry.kind != GLX_KIND_PIXMAP)
        drawable_swap(entry.drawable);
    else if (glx_current_context())
        gl_current_flush();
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
    struct glx_drawable *entry = lock_drawable(display, id, X_GLXChangeDrawableAttributes);
    if (!entry)
        return;
    entry->event_mask = mask;
    unlock_drawables(display);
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
