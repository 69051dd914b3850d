#include "winsys/x11/connection.h"

#include "util/log.h"
#include "util/macros.h"
#include "util/settings.h"

#include <X11/Xlibint.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <xcb/shm.h>

static pthread_mutex_t connections_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, x11_connection) connections;

bool x11_call_on_close(Display *display, int (*hook)(Display *display, XExtCodes *codes))
{
    XExtCodes *codes = XAddExtension(display);
    if (codes)
        XESetCloseDisplay(display, codes->extension, hook);
    return codes;
}

static struct x11_connection *find_connection(Display *display)
{
    struct x11_connection *connection;
    LIST_FOREACH (connection, &connections, link)
        if (connection->display == display)
            break;
    return connection;
}

static int forget_display(Display *display, UNUSED XExtCodes *codes)
{
    pthread_mutex_lock(&connections_lock);
    struct x11_connection *connection = find_connection(display);
    if (connection) {
        connection->display = NULL;
        LIST_REMOVE(connection, link);
    }
    pthread_mutex_unlock(&connections_lock);
    ref_drop(connection);
    return 0;
}

static void destroy_connection(void *object)
{
    struct x11_connection *connection = object;
    xcb_disconnect(connection->xcb);
    pthread_mutex_destroy(&connection->lock);
    free(connection);
}

/* Only memory passed as a file descriptor is used: it has no name for others to open, and goes with the
 * process. That takes MIT-SHM 1.2 and a local socket. */
static bool can_pass_memory(xcb_connection_t *xcb)
{
    int domain = AF_UNSPEC;
    getsockopt(xcb_get_file_descriptor(xcb), SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain});
    const xcb_query_extension_reply_t *extension = xcb_get_extension_data(xcb, &xcb_shm_id);
    if (domain != AF_UNIX || !extension || !extension->present)
        return false;
    xcb_shm_query_version_reply_t *version =
        xcb_shm_query_version_reply(xcb, xcb_shm_query_version(xcb), NULL);
    bool recent = version && (version->major_version > 1 || version->minor_version >= 2);
    free(version);
    return recent;
}

static struct x11_connection *open_connection(Display *display)
{
    struct x11_connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        return NULL;
    ref_init(&connection->ref, destroy_connection);
    pthread_mutex_init(&connection->lock, NULL);
    connection->xcb = xcb_connect(DisplayString(display), NULL);
    if (xcb_connection_has_error(connection->xcb) || !x11_call_on_close(display, forget_display)) {
        ref_drop(connection);
        return NULL;
    }
    connection->display = display;
    connection->use_shm = !(settings_get()->debug & DEBUG_NO_SHM) && can_pass_memory(connection->xcb);
    x11_hotkey_init(&connection->hotkey, connection->xcb);
    LIST_INSERT_HEAD(&connections, connection, link);
    return connection;
}

struct x11_connection *x11_connection_get(Display *display)
{
    XLockDisplay(display);
    pthread_mutex_lock(&connections_lock);
    struct x11_connection *connection = ref_take(find_connection(display) ?: open_connection(display));
    pthread_mutex_unlock(&connections_lock);
    XUnlockDisplay(display);
    if (!connection)
        log_line("cannot open a second connection to the X server %s", DisplayString(display));
    return connection;
}

static void select_events(struct x11_connection *connection, xcb_window_t window, uint32_t mask)
{
    xcb_change_window_attributes(connection->xcb, window, XCB_CW_EVENT_MASK, &mask);
}

void x11_watch_begin(struct x11_connection *connection, struct x11_watch *watch)
{
    pthread_mutex_lock(&connection->lock);
    LIST_INSERT_HEAD(&connection->watches, watch, link);
    select_events(connection, watch->window, XCB_EVENT_MASK_EXPOSURE | XCB_EVENT_MASK_STRUCTURE_NOTIFY);
    pthread_mutex_unlock(&connection->lock);
}

void x11_watch_end(struct x11_connection *connection, struct x11_watch *watch)
{
    pthread_mutex_lock(&connection->lock);
    LIST_REMOVE(watch, link);
    bool wanted = false;
    struct x11_watch *other;
    LIST_FOREACH (other, &connection->watches, link)
        wanted |= other->window == watch->window;
    if (!wanted && !watch->destroyed)
        select_events(connection, watch->window, 0);
    pthread_mutex_unlock(&connection->lock);
}

/* Errors arrive here too, and are dropped. So are events that other clients sent, which have the top bit. */
static void apply_event(struct x11_watch *watch, const xcb_generic_event_t *event)
{
    const xcb_configure_notify_event_t *configure = (const void *)event;
    switch (event->response_type) {
    case XCB_EXPOSE:
        if (((const xcb_expose_event_t *)event)->window == watch->window)
            watch->stale = true;
        break;
    case XCB_CONFIGURE_NOTIFY:
        if (configure->window == watch->window) {
            watch->size = (unsigned)configure->width << 16 | configure->height;
            watch->stale = true;
        }
        break;
    case XCB_DESTROY_NOTIFY:
        if (((const xcb_destroy_notify_event_t *)event)->window == watch->window)
            watch->destroyed = true;
        break;
    }
}

void x11_read_events(struct x11_connection *connection)
{
    pthread_mutex_lock(&connection->lock);
    for (xcb_generic_event_t *event; (event = xcb_poll_for_event(connection->xcb)); free(event)) {
        x11_hotkey_handle(&connection->hotkey, event);
        struct x11_watch *watch;
        LIST_FOREACH (watch, &connection->watches, link)
            apply_event(watch, event);
    }
    pthread_mutex_unlock(&connection->lock);
}

void x11_round_trip(struct x11_connection *connection)
{
    free(xcb_get_input_focus_reply(connection->xcb, xcb_get_input_focus(connection->xcb), NULL));
}

unsigned long x11_sync_program(struct x11_connection *connection)
{
    Display *display = connection->display;
    if (!display || xcb_connection_has_error(connection->xcb))
        return 0;
    XLockDisplay(display);
    if (XNextRequest(display) - 1 != XLastKnownRequestProcessed(display))
        XSync(display, False);
    unsigned long next = XNextRequest(display);
    XUnlockDisplay(display);
    return next;
}
