#include "util/macros.h"
#include "winsys/glx/glx.h"
#include "winsys/x11/connection.h"

#include <X11/Xlibint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t displays_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, glx_display) displays;

static struct glx_display *find_display(Display *display)
{
    struct glx_display *found;
    pthread_mutex_lock(&displays_lock);
    LIST_FOREACH (found, &displays, link)
        if (found->display == display)
            break;
    pthread_mutex_unlock(&displays_lock);
    return found;
}

/* libglvnd drops the current context here without telling its vendor. */
static int close_display(Display *display, UNUSED XExtCodes *codes)
{
    glx_destroy_contexts(display);
    struct glx_display *closed = find_display(display);
    pthread_mutex_lock(&displays_lock);
    LIST_REMOVE(closed, link);
    pthread_mutex_unlock(&displays_lock);
    glx_destroy_drawables(closed);
    pthread_mutex_destroy(&closed->lock);
    free(closed->server);
    free(closed);
    return 0;
}

static char *name_error(UNUSED Display *display, int code, XExtCodes *codes, char *buffer, int size)
{
#define NAME(error) [error] = #error
    static const char *const names[] = {
        NAME(GLXBadContext),       NAME(GLXBadContextState), NAME(GLXBadDrawable),
        NAME(GLXBadPixmap),        NAME(GLXBadContextTag),   NAME(GLXBadCurrentWindow),
        NAME(GLXBadRenderRequest), NAME(GLXBadLargeRequest), NAME(GLXUnsupportedPrivateRequest),
        NAME(GLXBadFBConfig),      NAME(GLXBadPbuffer),      NAME(GLXBadCurrentDrawable),
        NAME(GLXBadWindow),        NAME(GLXBadProfileARB),
    };
#undef NAME
    unsigned index = code - codes->first_error;
    if (index >= ARRAY_COUNT(names))
        return NULL;
    snprintf(buffer, size, "%s", names[index]);
    return buffer;
}

/* With Xlib's lock. */
static struct glx_display *add_display(Display *display)
{
    struct glx_display *added = calloc(1, sizeof *added + ScreenCount(display) * sizeof added->screens[0]);
    if (!added || !x11_call_on_close(display, close_display)) {
        free(added);
        return NULL;
    }
    XExtCodes *codes = XInitExtension(display, GLX_EXTENSION_NAME);
    if (codes)
        XESetErrorString(display, codes->extension, name_error);
    added->display = display;
    xcb_parse_display(DisplayString(display), &added->server, &added->server_number, NULL);
    pthread_mutex_init(&added->lock, NULL);
    pthread_mutex_lock(&displays_lock);
    LIST_INSERT_HEAD(&displays, added, link);
    pthread_mutex_unlock(&displays_lock);
    return added;
}

struct glx_display *glx_display_get(Display *display)
{
    struct glx_display *found = find_display(display);
    if (found)
        return found;
    XLockDisplay(display);
    found = find_display(display) ?: add_display(display);
    XUnlockDisplay(display);
    return found;
}

bool glx_visit_siblings(const struct glx_display *display,
                        bool (*visit)(struct glx_display *sibling, void *data), void *data)
{
    bool done = false;
    pthread_mutex_lock(&displays_lock);
    for (struct glx_display *other = LIST_FIRST(&displays); other && !done; other = LIST_NEXT(other, link)) {
        if (other == display || other->server_number != display->server_number ||
            strcmp(other->server ?: "", display->server ?: "") != 0)
            continue;
        pthread_mutex_lock(&other->lock);
        done = visit(other, data);
        pthread_mutex_unlock(&other->lock);
    }
    pthread_mutex_unlock(&displays_lock);
    return done;
}

void glx_report_error(Display *display, int code, XID resource, int request)
{
    int opcode, first_event, first_error;
    if (!XQueryExtension(display, GLX_EXTENSION_NAME, &opcode, &first_event, &first_error))
        return; /* the errors have no numbers on this server; libglvnd drops its own too */
    LockDisplay(display);
    _XError(display, &(xError){
                         .type = X_Error,
                         .errorCode = code & GLX_ERROR(0) ? first_error + (code & 0xff) : code,
                         .sequenceNumber = display->request,
                         .resourceID = resource,
                         .minorCode = request,
                         .majorCode = opcode,
                     });
    UnlockDisplay(display);
}
