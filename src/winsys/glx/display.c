#include "util/macros.h"
#include "winsys/glx/glx.h"
#include "winsys/x11/connection.h"

#include <X11/Xlibint.h>
#include <stdlib.h>

static pthread_mutex_t displays_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, glx_display) displays;

static struct glx_display *find_display(Display *display)
{
    struct glx_display *found;
    LIST_FOREACH (found, &displays, link)
        if (found->display == display)
            break;
    return found;
}

/* libglvnd drops the current context here without telling its vendor. */
static int close_display(Display *display, UNUSED XExtCodes *codes)
{
    glx_destroy_contexts(display);
    pthread_mutex_lock(&displays_lock);
    struct glx_display *closed = find_display(display);
    LIST_REMOVE(closed, link);
    pthread_mutex_unlock(&displays_lock);
    glx_destroy_drawables(closed);
    pthread_mutex_destroy(&closed->lock);
    free(closed);
    return 0;
}

static struct glx_display *add_display(Display *display)
{
    struct glx_display *added = calloc(1, sizeof *added + ScreenCount(display) * sizeof added->screens[0]);
    if (!added || !x11_call_on_close(display, close_display)) {
        free(added);
        return NULL;
    }
    added->display = display;
    pthread_mutex_init(&added->lock, NULL);
    LIST_INSERT_HEAD(&displays, added, link);
    return added;
}

struct glx_display *glx_display_get(Display *display)
{
    pthread_mutex_lock(&displays_lock);
    struct glx_display *found = find_display(display);
    pthread_mutex_unlock(&displays_lock);
    if (found)
        return found;
    XLockDisplay(display);
    pthread_mutex_lock(&displays_lock);
    found = find_display(display) ?: add_display(display);
    pthread_mutex_unlock(&displays_lock);
    XUnlockDisplay(display);
    return found;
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
