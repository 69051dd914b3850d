#include "winsys/x11/link.h"

#include "util/log.h"
#include "util/settings.h"
#include "util/thread.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xcb/shm.h>
#include <xcb/xcbext.h>

static void destroy_link(void *object)
{
    struct x11_link *link = object;
    x11_hotkey_close(link->hotkey);
    x11_requests_send(NULL, &link->queue);
    xcb_disconnect(link->xcb);
    pthread_cond_destroy(&link->news);
    pthread_mutex_destroy(&link->lock);
    free(link->name);
    free(link);
}

static bool start_thread(struct x11_link *link, void *(*run)(void *link))
{
    if (thread_start(run, ref_take(link)))
        return true;
    ref_drop(link);
    return false;
}

/* Only memory passed as a file descriptor is used: it has no name for others to open, and goes with the
 * process. That takes MIT-SHM 1.2 and a local socket. Even then a proxy may drop the descriptor, so try. */
static bool can_pass_memory(xcb_connection_t *xcb)
{
    const xcb_query_extension_reply_t *extension = xcb_get_extension_data(xcb, &xcb_shm_id);
    int file =
        x11_is_local(xcb) && extension && extension->present ? memfd_create("firefly", MFD_CLOEXEC) : -1;
    if (file < 0)
        return false;
    if (ftruncate(file, 1)) {
        close(file);
        return false;
    }
    xcb_shm_seg_t segment = xcb_generate_id(xcb);
    xcb_generic_error_t *error = xcb_request_check(xcb, xcb_shm_attach_fd_checked(xcb, segment, file, true));
    bool attached = !error;
    free(error);
    if (attached)
        xcb_shm_detach(xcb, segment);
    return attached;
}

static void *run_connector(void *argument)
{
    struct x11_link *link = argument;
    xcb_connection_t *xcb = xcb_connect(link->name, NULL);
    if (xcb_connection_has_error(xcb)) {
        log_line("cannot open a second connection to the X server %s, so frames take a slower way",
                 link->name);
        xcb_disconnect(xcb);
    } else {
        link->use_shm = !(settings_get()->debug & DEBUG_NO_SHM) && can_pass_memory(xcb);
        link->hotkey = x11_hotkey_open(link->name);
        link->xcb = xcb;
    }
    link->settled = true;
    ref_drop(link);
    return NULL;
}

struct x11_link *x11_link_open(const char *name)
{
    struct x11_link *link = calloc(1, sizeof *link);
    if (!link)
        return NULL;
    ref_init(&link->ref, destroy_link);
    pthread_mutex_init(&link->lock, NULL);
    pthread_cond_init(&link->news, NULL);
    STAILQ_INIT(&link->queue);
    if (!(link->name = strdup(name)) || !start_thread(link, run_connector))
        link->settled = true;
    return link;
}

void x11_link_close(struct x11_link *link)
{
    if (!link)
        return;
    pthread_mutex_lock(&link->lock);
    link->closed = true;
    pthread_cond_signal(&link->news);
    pthread_mutex_unlock(&link->lock);
    ref_drop(link);
}

/* With the lock. A later receipt serves for the earlier tickets too. */
static void add_receipt(struct x11_link *link, uint64_t ticket, xcb_get_input_focus_cookie_t cookie)
{
    if (link->receipt_count == X11_MAX_RECEIPTS)
        xcb_discard_reply(link->xcb, link->receipts[--link->receipt_count].sequence);
    link->receipts[link->receipt_count].ticket = ticket;
    link->receipts[link->receipt_count++].sequence = cookie.sequence;
}

static void *run_sender(void *argument)
{
    struct x11_link *link = argument;
    pthread_setname_np(pthread_self(), "firefly-x11");
    pthread_mutex_lock(&link->lock);
    for (uint64_t asked = link->reached; !link->closed;) {
        struct x11_request *request = STAILQ_FIRST(&link->queue);
        uint64_t ticket = request ? request->after : link->issued;
        if (ticket > asked) {
            pthread_mutex_unlock(&link->lock);
            xcb_get_input_focus_cookie_t cookie = xcb_get_input_focus(link->xcb);
            xcb_flush(link->xcb);
            pthread_mutex_lock(&link->lock);
            add_receipt(link, asked = ticket, cookie);
        } else if (request) {
            STAILQ_REMOVE_HEAD(&link->queue, next);
            pthread_mutex_unlock(&link->lock);
            x11_request_send(link->xcb, request);
            pthread_mutex_lock(&link->lock);
        } else {
            pthread_cond_wait(&link->news, &link->lock);
        }
    }
    pthread_mutex_unlock(&link->lock);
    ref_drop(link);
    return NULL;
}

void x11_link_send(struct x11_link *link, struct x11_requests *requests)
{
    pthread_mutex_lock(&link->lock);
    struct x11_request *request;
    STAILQ_FOREACH(request, requests, next)
    request->after = link->issued;
    if (link->has_sender)
        STAILQ_CONCAT(&link->queue, requests);
    else
        x11_requests_send(link->xcb, requests);
    pthread_mutex_unlock(&link->lock);
}

void x11_link_send_in_background(struct x11_link *link, struct x11_requests *requests)
{
    pthread_mutex_lock(&link->lock);
    link->has_sender = link->has_sender || start_thread(link, run_sender);
    pthread_mutex_unlock(&link->lock);
    x11_link_send(link, requests);
}

uint64_t x11_link_mark(struct x11_link *link)
{
    pthread_mutex_lock(&link->lock);
    uint64_t ticket = ++link->issued;
    if (!link->has_sender)
        add_receipt(link, ticket, xcb_get_input_focus(link->xcb));
    pthread_mutex_unlock(&link->lock);
    return ticket;
}

void x11_link_flush(struct x11_link *link)
{
    if (link->has_sender)
        pthread_cond_signal(&link->news);
    else
        xcb_flush(link->xcb);
}

bool x11_link_has_reached(struct x11_link *link, uint64_t ticket)
{
    if (link->reached >= ticket)
        return true;
    pthread_mutex_lock(&link->lock);
    void *reply;
    while (link->reached < ticket && link->receipt_count &&
           xcb_poll_for_reply(link->xcb, link->receipts[0].sequence, &reply, NULL)) {
        free(reply);
        link->reached = link->receipts[0].ticket;
        memmove(link->receipts, link->receipts + 1, --link->receipt_count * sizeof link->receipts[0]);
    }
    pthread_mutex_unlock(&link->lock);
    return link->reached >= ticket || xcb_connection_has_error(link->xcb);
}
