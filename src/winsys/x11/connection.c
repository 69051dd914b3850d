#include "winsys/x11/connection.h"

#include "pipe/context.h"
#include "raster/screen.h"
#include "util/clock.h"
#include "util/macros.h"
#include "util/thread.h"

#include <X11/Xlib-xcb.h>
#include <X11/Xlibint.h>
#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>
#include <xcb/shm.h>

static const int64_t local_patience = NANOSECONDS_PER_SECOND / 4,
                     remote_patience = 5LL * NANOSECONDS_PER_SECOND;
enum {
    DELIVERY_PATIENCES = 20, /* before a wait that cannot look for a grab gives up */
    EXIT_SECONDS = 2,
    CONNECTED = UINT64_C(0), /* stands for a ticket */
};

static pthread_mutex_t connections_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, x11_connection) connections;

bool x11_is_broken(const struct x11_connection *connection)
{
    xcb_connection_t *own = connection->link->xcb;
    return !connection->display || (own && xcb_connection_has_error(own));
}

/* Xlib ends the program if it finds the connection broken. The driver must not be what makes it look. */
static bool xlib_is_usable(Display *display) { return !xcb_connection_has_error(XGetXCBConnection(display)); }

xcb_connection_t *x11_lock(struct x11_connection *connection)
{
    Display *display = connection->display;
    if (x11_is_broken(connection) || !xlib_is_usable(display))
        return NULL;
    XLockDisplay(display);
    unsigned long next = XNextRequest(display);
    if (next != connection->next_request) {
        connection->epoch++;
        if (next - 1 != XLastKnownRequestProcessed(display))
            XSync(display, False);
    }
    return XGetXCBConnection(display);
}

void x11_unlock(struct x11_connection *connection)
{
    Display *display = connection->display;
    if (xlib_is_usable(display))
        connection->next_request = XNextRequest(display);
    XUnlockDisplay(display);
}

static bool has_arrived(struct x11_link *link, uint64_t ticket)
{
    return ticket == CONNECTED ? link->settled : x11_link_has_reached(link, ticket);
}

/* Another thread may take the reply from the socket, so each sleep is short. */
static bool wait_at_most(struct x11_link *link, uint64_t ticket, int64_t limit)
{
    if (has_arrived(link, ticket))
        return true;
    struct pollfd socket = {.fd = -1, .events = POLLIN};
    if (ticket != CONNECTED) {
        x11_link_flush(link);
        socket.fd = xcb_get_file_descriptor(link->xcb);
    }
    for (int64_t start = clock_now(), waited = 0; waited < limit; waited = clock_now() - start) {
        poll(&socket, 1, waited < local_patience ? 1 : 20);
        if (has_arrived(link, ticket))
            return true;
    }
    return false;
}

/* Xlib does not see a grab that is made through xcb, or before the driver came. It shows only in that the
 * server answers the program, but not the link. */
static bool wait_unless_grabbed(struct x11_connection *connection, uint64_t ticket)
{
    if (wait_at_most(connection->link, ticket, connection->patience))
        return true;
    xcb_connection_t *xcb = x11_lock(connection);
    if (xcb) {
        x11_round_trip(xcb);
        x11_unlock(connection);
    }
    return wait_at_most(connection->link, ticket, connection->patience);
}

static bool is_stalled(struct x11_connection *connection)
{
    return connection->grabbed || !x11_link_has_reached(connection->link, connection->stall);
}

bool x11_await(struct x11_connection *connection, uint64_t ticket)
{
    if (x11_link_has_reached(connection->link, ticket))
        return true;
    if (is_stalled(connection))
        return false;
    if (wait_unless_grabbed(connection, ticket))
        return true;
    connection->stall = connection->link->issued;
    return false;
}

bool x11_link_is_served(struct x11_connection *connection)
{
    if (!connection->link->xcb)
        return false;
    /* However the grab ends, the server then answers this. */
    if (connection->grabbed) {
        connection->stall = x11_link_mark(connection->link);
        connection->grabbed = false;
        x11_link_flush(connection->link);
    }
    return !is_stalled(connection);
}

/* Waits until the server has every frame so far, without Xlib. No lock is held meanwhile, since a pass may
 * end a watch. */
static void deliver_frames(struct x11_connection *connection)
{
    if (connection->process != getpid() || is_stalled(connection))
        return;
    for (uint64_t number = UINT64_MAX; number;) {
        pthread_mutex_lock(&connection->lock);
        struct x11_watch *watch;
        LIST_FOREACH (watch, &connection->watches, next)
            if (watch->number < number)
                break;
        number = watch ? watch->number : 0;
        uint64_t fence = watch ? watch->last_frame : 0;
        pthread_mutex_unlock(&connection->lock);
        if (fence)
            pipe_fence_wait(raster_screen(), fence);
    }
    uint64_t ticket = connection->link->issued;
    if (ticket)
        wait_at_most(connection->link, ticket, DELIVERY_PATIENCES * connection->patience);
}

static bool is_watched(struct x11_connection *connection, xcb_drawable_t drawable)
{
    struct x11_watch *watch;
    LIST_FOREACH (watch, &connection->watches, next)
        if (watch->drawable == drawable)
            break;
    return watch;
}

static bool may_meet_frame(struct x11_connection *connection, enum x11_action action, xcb_drawable_t drawable)
{
    if (action != X11_COPY_FROM && action != X11_DRAW_ON)
        return action != X11_UNGRAB;
    Display *display = connection->display;
    for (int screen = 0; action == X11_COPY_FROM && screen < ScreenCount(display); screen++)
        if (drawable == RootWindow(display, screen))
            return true;
    pthread_mutex_lock(&connection->lock);
    bool watched = is_watched(connection, drawable);
    pthread_mutex_unlock(&connection->lock);
    return watched;
}

static void note_action(void *data, enum x11_action action, uint32_t drawable)
{
    struct x11_connection *connection = data;
    if (may_meet_frame(connection, action, drawable))
        deliver_frames(connection);
    if (action == X11_GRAB || action == X11_UNGRAB)
        connection->grabbed = action == X11_GRAB;
}

static struct x11_connection *find_connection(Display *display)
{
    struct x11_connection *connection;
    pthread_mutex_lock(&connections_lock);
    LIST_FOREACH (connection, &connections, next)
        if (connection->display == display)
            break;
    pthread_mutex_unlock(&connections_lock);
    return connection;
}

/* Mesa sends frames on the program's connection, so programs count on their order among its requests. */
static void before_flush(Display *display, UNUSED XExtCodes *codes, const char *bytes, long size)
{
    struct x11_connection *connection = find_connection(display);
    if (connection)
        x11_sniff(&connection->sniffer, bytes, size, note_action, connection);
}

static int forget_display(Display *display, UNUSED XExtCodes *codes)
{
    struct x11_connection *connection = find_connection(display);
    if (!connection)
        return 0;
    deliver_frames(connection);
    pthread_mutex_lock(&connections_lock);
    connection->display = NULL;
    LIST_REMOVE(connection, next);
    pthread_mutex_unlock(&connections_lock);
    ref_drop(connection);
    return 0;
}

/* Set to the process once it presents to a drawable that would outlive it. Its own windows go when it does.
 */
static _Atomic pid_t delivers_at_exit;

static void *deliver_all(void *done)
{
    for (int index = 0;; index++) {
        pthread_mutex_lock(&connections_lock);
        struct x11_connection *connection = LIST_FIRST(&connections);
        for (int i = 0; connection && i < index; i++)
            connection = LIST_NEXT(connection, next);
        ref_take(connection);
        pthread_mutex_unlock(&connections_lock);
        if (!connection)
            break;
        deliver_frames(connection);
        ref_drop(connection);
    }
    sem_post(done);
    return NULL;
}

/* A signal handler may call exit while its thread holds any lock. So another thread waits, and not for long.
 */
__attribute__((destructor)) static void deliver_at_exit(void)
{
    static sem_t done;
    if (delivers_at_exit != getpid() || sem_init(&done, 0, 0) || !thread_start(deliver_all, &done))
        return;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_SECONDS;
    while (sem_timedwait(&done, &deadline) && errno == EINTR)
        ;
}

bool x11_owns(Display *display, XID id) { return (id & ~display->resource_mask) == display->resource_base; }

XExtCodes *x11_call_on_close(Display *display, int (*hook)(Display *display, XExtCodes *codes))
{
    XExtCodes *codes = XAddExtension(display);
    if (codes)
        XESetCloseDisplay(display, codes->extension, hook);
    return codes;
}

static void destroy_connection(void *object)
{
    struct x11_connection *connection = object;
    x11_link_close(connection->link);
    pthread_mutex_destroy(&connection->lock);
    free(connection);
}

static struct x11_connection *open_connection(Display *display)
{
    struct x11_connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        return NULL;
    ref_init(&connection->ref, destroy_connection);
    pthread_mutex_init(&connection->lock, NULL);
    connection->link = x11_link_open(DisplayString(display));
    XExtCodes *codes = connection->link ? x11_call_on_close(display, forget_display) : NULL;
    if (!codes) {
        ref_drop(connection);
        return NULL;
    }
    connection->display = display;
    connection->process = getpid();
    connection->patience = x11_is_local(XGetXCBConnection(display)) ? local_patience : remote_patience;
    int opcode = 0;
    if (XQueryExtension(display, "MIT-SHM", &opcode, &(int){0}, &(int){0}))
        connection->sniffer.shm_opcode = opcode;
    pthread_mutex_lock(&connections_lock);
    LIST_INSERT_HEAD(&connections, connection, next);
    pthread_mutex_unlock(&connections_lock);
    XESetBeforeFlush(display, codes->extension, before_flush);
    wait_unless_grabbed(connection, CONNECTED);
    return connection;
}

struct x11_connection *x11_connection_get(Display *display)
{
    XLockDisplay(display);
    struct x11_connection *connection = ref_take(find_connection(display) ?: open_connection(display));
    XUnlockDisplay(display);
    return connection;
}

bool x11_select_events(struct x11_requests *requests, xcb_window_t window, uint32_t mask)
{
    struct {
        xcb_change_window_attributes_request_t head;
        uint32_t mask;
    } request = {
        {.major_opcode = XCB_CHANGE_WINDOW_ATTRIBUTES, .window = window, .value_mask = XCB_CW_EVENT_MASK},
        mask};
    return x11_requests_add(requests, &request, sizeof request);
}

void x11_watch_begin(struct x11_connection *connection, struct x11_watch *watch)
{
    if (!x11_owns(connection->display, watch->drawable))
        delivers_at_exit = getpid();
    pthread_mutex_lock(&connection->lock);
    watch->number = ++connection->watches_begun;
    LIST_INSERT_HEAD(&connection->watches, watch, next);
    pthread_mutex_unlock(&connection->lock);
}

void x11_watch_end(struct x11_connection *connection, struct x11_watch *watch, bool selected)
{
    struct x11_requests requests = STAILQ_HEAD_INITIALIZER(requests);
    pthread_mutex_lock(&connection->lock);
    LIST_REMOVE(watch, next);
    if (selected && !watch->destroyed && !is_watched(connection, watch->drawable) &&
        x11_select_events(&requests, watch->drawable, 0))
        x11_link_send(connection->link, &requests);
    pthread_mutex_unlock(&connection->lock);
}

/* Events that other clients sent have the top bit, and are dropped. */
static void apply_event(struct x11_connection *connection, struct x11_watch *watch,
                        const xcb_generic_event_t *event)
{
    const xcb_generic_error_t *error = (const void *)event;
    switch (event->response_type) {
    case 0: /* an error: the server may have run out of descriptors */
        if (error->major_code == connection->sniffer.shm_opcode && error->minor_code == XCB_SHM_ATTACH_FD) {
            connection->link->use_shm = false;
            watch->stale = true;
        }
        break;
    case XCB_EXPOSE:
        if (((const xcb_expose_event_t *)event)->window == watch->drawable)
            watch->stale = true;
        break;
    case XCB_CONFIGURE_NOTIFY:
        if (((const xcb_configure_notify_event_t *)event)->window == watch->drawable)
            watch->resized = watch->stale = true;
        break;
    case XCB_DESTROY_NOTIFY:
        if (((const xcb_destroy_notify_event_t *)event)->window == watch->drawable)
            watch->destroyed = true;
        break;
    }
}

void x11_read_events(struct x11_connection *connection)
{
    xcb_connection_t *xcb = connection->link->xcb;
    pthread_mutex_lock(&connection->lock);
    for (xcb_generic_event_t *event; xcb && (event = xcb_poll_for_event(xcb)); free(event)) {
        struct x11_watch *watch;
        LIST_FOREACH (watch, &connection->watches, next)
            apply_event(connection, watch, event);
    }
    pthread_mutex_unlock(&connection->lock);
}
