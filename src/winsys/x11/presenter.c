#include "winsys/x11/presenter.h"

#include "util/clock.h"
#include "util/macros.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xcb/shm.h>

enum {
    /* A program that draws on demand may hear of an exposure, and answer it, before the driver hears. */
    IDLE_TIME = NANOSECONDS_PER_SECOND / 20,
    /* Nothing tells of what other clients draw on the window, so a whole frame is sent now and then. These
     * are the nanoseconds between two, for each pixel. They keep the cost under a hundredth of the time. */
    SHARED_REPAINT_TIME = 100,
    COPIED_REPAINT_TIME = 1000,
};

bool x11_presenter_is_lost(const struct x11_presenter *presenter)
{
    return presenter->watch.destroyed || x11_is_broken(presenter->connection);
}

static size_t slot_bytes(const struct x11_slot *slot) { return (size_t)slot->width * slot->height * 4; }

static void release_slot(struct x11_presenter *presenter, struct x11_slot *slot)
{
    if (slot->segment)
        xcb_shm_detach(presenter->connection->link->xcb, slot->segment);
    if (slot->pixels)
        munmap(slot->pixels, slot_bytes(slot));
    *slot = (struct x11_slot){0};
}

static bool map_slot(struct x11_slot *slot, int flags, int file)
{
    void *pixels = mmap(NULL, slot_bytes(slot), PROT_READ | PROT_WRITE, flags, file, 0);
    slot->pixels = pixels == MAP_FAILED ? NULL : pixels;
    return slot->pixels;
}

static bool share_slot(xcb_connection_t *xcb, struct x11_slot *slot)
{
    int file = memfd_create("firefly-frame", MFD_CLOEXEC);
    if (file < 0)
        return false;
    if (ftruncate(file, (off_t)slot_bytes(slot)) || !map_slot(slot, MAP_SHARED, file)) {
        close(file);
        return false;
    }
    xcb_shm_attach_fd(xcb, slot->segment = xcb_generate_id(xcb), file, true);
    return true;
}

static bool shares_memory(const struct x11_presenter *presenter)
{
    return presenter->gc && presenter->connection->link->use_shm && !presenter->cannot_share &&
           x11_format_is_native(&presenter->format);
}

/* The last buffer is the cheapest to bring up to date, if the server has finished with it. Otherwise the
 * program's thread has seen to it that another is free. */
static int choose_slot(struct x11_presenter *presenter)
{
    struct x11_link *link = presenter->connection->link;
    int last = presenter->last_slot;
    if (!shares_memory(presenter) ||
        (!presenter->sending && x11_link_has_reached(link, presenter->slots[last].ticket)))
        return last;
    int newer = (last + 1) % X11_SLOT_COUNT, older = (last + 2) % X11_SLOT_COUNT;
    if (presenter->slots[newer].ticket < presenter->slots[older].ticket) {
        older = newer;
        newer = (last + 2) % X11_SLOT_COUNT;
    }
    return x11_link_has_reached(link, presenter->slots[newer].ticket) ? newer : older;
}

static bool acquire(struct pipe_presenter *base, struct pipe_frame *frame)
{
    struct x11_presenter *presenter = (struct x11_presenter *)base;
    if (x11_presenter_is_lost(presenter))
        return false;
    frame->slot = choose_slot(presenter);
    struct x11_slot *slot = &presenter->slots[frame->slot];
    bool shared = shares_memory(presenter);
    frame->slot_is_new =
        slot->width != frame->width || slot->height != frame->height || (shared && !slot->segment);
    if (frame->slot_is_new) {
        struct x11_slot fresh = {.width = frame->width, .height = frame->height};
        if (shared && !share_slot(presenter->connection->link->xcb, &fresh))
            presenter->cannot_share = true;
        if (!fresh.pixels && !map_slot(&fresh, MAP_PRIVATE | MAP_ANONYMOUS, -1))
            return false;
        release_slot(presenter, slot);
        *slot = fresh;
    }
    frame->memory = (struct pipe_memory){slot->pixels + (size_t)(slot->height - 1) * slot->width,
                                         -(ptrdiff_t)slot->width * 4, PIPE_LAYOUT_BGRA};
    return true;
}

static bool needs_whole_frame(struct x11_presenter *presenter, const struct x11_slot *slot, bool shared)
{
    int64_t now = clock_now(), pixels = (int64_t)slot->width * slot->height;
    int64_t period = MAX(IDLE_TIME, pixels * (shared ? SHARED_REPAINT_TIME : COPIED_REPAINT_TIME));
    bool whole = atomic_exchange(&presenter->watch.stale, false) ||
                 now - presenter->last_show_time > IDLE_TIME || now - presenter->last_whole_time > period;
    presenter->last_show_time = now;
    if (whole)
        presenter->last_whole_time = now;
    return whole;
}

static xcb_rectangle_t area_of(const struct x11_slot *slot, const struct pipe_rect *rect)
{
    return (xcb_rectangle_t){rect->x0, slot->height - rect->y1, rect->x1 - rect->x0, rect->y1 - rect->y0};
}

static void put_shared(struct x11_presenter *presenter, const struct x11_slot *slot, xcb_gcontext_t gc,
                       const struct pipe_rect *damage, int damage_count)
{
    for (int i = 0; i < damage_count; i++) {
        xcb_rectangle_t area = area_of(slot, &damage[i]);
        xcb_shm_put_image(presenter->connection->link->xcb, presenter->watch.drawable, gc, slot->width,
                          slot->height, area.x, area.y, area.width, area.height, area.x, area.y,
                          presenter->format.depth, XCB_IMAGE_FORMAT_Z_PIXMAP, false, slot->segment, 0);
    }
}

static void put_copies(struct x11_presenter *presenter, const struct x11_slot *slot, xcb_gcontext_t gc,
                       const struct pipe_rect *damage, int damage_count)
{
    struct x11_requests requests = STAILQ_HEAD_INITIALIZER(requests);
    struct x11_put put = {slot->pixels, slot->width, {0}, presenter->watch.drawable, gc, &presenter->format};
    for (int i = 0; i < damage_count; i++) {
        put.area = area_of(slot, &damage[i]);
        if (!x11_requests_add_put(&requests, &put))
            presenter->watch.stale = true;
    }
    if (gc && damage_count) {
        x11_link_send_in_background(presenter->connection->link, &requests);
    } else {
        pthread_mutex_lock(&presenter->outbox_lock);
        STAILQ_CONCAT(&presenter->outbox, &requests);
        pthread_mutex_unlock(&presenter->outbox_lock);
    }
}

static void show(struct pipe_presenter *base, const struct pipe_frame *frame, const struct pipe_rect *damage,
                 int damage_count)
{
    struct x11_presenter *presenter = (struct x11_presenter *)base;
    struct x11_link *link = presenter->connection->link;
    struct x11_slot *slot = &presenter->slots[frame->slot];
    uint64_t previous = presenter->tickets[0];
    xcb_gcontext_t gc = presenter->gc;
    presenter->last_slot = frame->slot;
    x11_read_events(presenter->connection);
    bool shared = slot->segment && shares_memory(presenter);
    struct pipe_rect whole = {0, 0, frame->width, frame->height};
    /* Without the link, there is no news of exposures. */
    if (needs_whole_frame(presenter, slot, shared) || !gc) {
        damage = &whole;
        damage_count = 1;
    }
    if (x11_presenter_is_lost(presenter))
        return;
    (shared ? put_shared : put_copies)(presenter, slot, gc, damage, damage_count);
    for (int i = X11_SLOT_COUNT - 1; i; i--)
        presenter->tickets[i] = presenter->tickets[i - 1];
    if (!gc || !damage_count)
        return;
    presenter->tickets[0] = slot->ticket = x11_link_mark(link);
    /* Asked now, so that the next frame can start without the link. */
    x11_link_has_reached(link, previous);
    presenter->sending = true;
}

static void send_frame(struct pipe_presenter *base)
{
    struct x11_presenter *presenter = (struct x11_presenter *)base;
    if (presenter->connection->link->xcb)
        x11_link_flush(presenter->connection->link);
    presenter->sending = false;
}

void x11_presenter_init(struct x11_presenter *presenter)
{
    presenter->base.presenter.acquire = acquire;
    presenter->base.presenter.show = show;
    presenter->base.presenter.send = send_frame;
    presenter->watch.stale = true;
    pthread_mutex_init(&presenter->outbox_lock, NULL);
    STAILQ_INIT(&presenter->outbox);
}

void x11_presenter_finish(struct x11_presenter *presenter)
{
    for (int i = 0; i < X11_SLOT_COUNT; i++)
        release_slot(presenter, &presenter->slots[i]);
    x11_requests_send(NULL, &presenter->outbox);
    pthread_mutex_destroy(&presenter->outbox_lock);
    free(presenter->base.presenter.history);
}
