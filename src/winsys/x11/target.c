/* The half of an X target that runs on the program's threads. It asks the questions, does the waiting, and
 * chooses which connection each frame takes. */
#include "winsys/x11/target.h"

#include "raster/screen.h"
#include "util/macros.h"
#include "winsys/x11/presenter.h"

#include <stdlib.h>
#include <string.h>

struct x11_target {
    struct x11_presenter presenter;
    bool is_window;
    atomic_uint size;    /* width << 16 | height */
    atomic_uint toggles; /* of the effects, not yet acted on */

    /* Under x11_lock. */
    bool selected;                          /* the link may have been asked for the window's events */
    unsigned epoch_at_frame, epoch_at_size; /* the connection's, when each hook last looked */
    unsigned presses_seen;                  /* of the effects' key */
};

static struct x11_target *target_of(struct target *base) { return (struct x11_target *)base; }

static void wait_for_rendering(const struct x11_presenter *presenter)
{
    uint64_t fence = presenter->watch.last_frame;
    if (fence)
        pipe_fence_wait(raster_screen(), fence);
}

static bool add_create_gc(struct x11_requests *requests, xcb_gcontext_t gc, xcb_drawable_t drawable)
{
    xcb_create_gc_request_t request = {.major_opcode = XCB_CREATE_GC, .cid = gc, .drawable = drawable};
    return x11_requests_add(requests, &request, sizeof request);
}

static void add_free_gc(struct x11_requests *requests, xcb_gcontext_t gc)
{
    xcb_free_gc_request_t request = {.major_opcode = XCB_FREE_GC, .gc = gc};
    x11_requests_add(requests, &request, sizeof request);
}

/* With x11_lock. Frames go by the link only once the server has made their graphics context, so that
 * leave_link can free it. */
static void join_link(struct x11_target *target)
{
    struct x11_presenter *presenter = &target->presenter;
    struct x11_link *link = presenter->connection->link;
    xcb_drawable_t drawable = presenter->watch.drawable;
    xcb_gcontext_t gc = xcb_generate_id(link->xcb);
    struct x11_requests requests = STAILQ_HEAD_INITIALIZER(requests);
    bool ready =
        add_create_gc(&requests, gc, drawable) &&
        (!target->is_window ||
         x11_select_events(&requests, drawable, XCB_EVENT_MASK_EXPOSURE | XCB_EVENT_MASK_STRUCTURE_NOTIFY));
    target->selected = target->is_window;
    x11_link_send(link, &requests);
    if (x11_await(presenter->connection, x11_link_mark(link)) && ready) {
        target->presses_seen = x11_hotkey_presses(link->hotkey);
        presenter->watch.stale = presenter->watch.resized = true;
        presenter->gc = gc;
    } else {
        add_free_gc(&requests, gc);
        x11_link_send(link, &requests);
    }
}

/* With x11_lock. Frames that are stuck on the link would arrive after newer ones. Without their graphics
 * context, they fail instead. */
static void leave_link(struct x11_presenter *presenter, xcb_connection_t *xcb)
{
    wait_for_rendering(presenter);
    struct x11_requests requests = STAILQ_HEAD_INITIALIZER(requests);
    add_free_gc(&requests, atomic_exchange(&presenter->gc, 0));
    x11_requests_send(xcb, &requests);
    for (int i = 0; i < X11_SLOT_COUNT; i++)
        presenter->tickets[i] = 0;
}

static void choose_route(struct x11_target *target, xcb_connection_t *xcb)
{
    bool served = x11_link_is_served(target->presenter.connection);
    if (served && !target->presenter.gc)
        join_link(target);
    else if (!served && target->presenter.gc)
        leave_link(&target->presenter, xcb);
}

/* The next frame needs a buffer besides those of the last two, so the server must have read the one before
 * them. A frame that is still being rendered has no ticket yet. */
static void wait_for_free_slot(struct x11_presenter *presenter)
{
    uint64_t fence = presenter->watch.last_frame;
    bool rendering = fence && !pipe_fence_done(raster_screen(), fence);
    x11_await(presenter->connection, presenter->tickets[X11_SLOT_COUNT - 1 - rendering]);
}

static void before_frame(struct target *base)
{
    struct x11_target *target = target_of(base);
    struct x11_presenter *presenter = &target->presenter;
    struct x11_connection *connection = presenter->connection;
    wait_for_free_slot(presenter);
    xcb_connection_t *xcb = x11_lock(connection);
    if (!xcb)
        return;
    /* The program's requests may have mapped the window, or drawn on it. Most frames follow none. */
    if (target->epoch_at_frame != connection->epoch)
        presenter->watch.stale = true;
    target->epoch_at_frame = connection->epoch;
    choose_route(target, xcb);
    if (target->is_window && presenter->gc)
        target->toggles +=
            x11_hotkey_count(connection->link->hotkey, &target->presses_seen, xcb, presenter->watch.drawable);
    x11_unlock(connection);
}

static void send_outbox(struct x11_presenter *presenter)
{
    xcb_connection_t *xcb = x11_lock(presenter->connection);
    struct x11_requests frames = STAILQ_HEAD_INITIALIZER(frames),
                        requests = STAILQ_HEAD_INITIALIZER(requests);
    pthread_mutex_lock(&presenter->outbox_lock);
    STAILQ_CONCAT(&frames, &presenter->outbox);
    pthread_mutex_unlock(&presenter->outbox_lock);
    xcb_gcontext_t gc = xcb ? xcb_generate_id(xcb) : 0;
    x11_requests_set_gc(&frames, gc);
    add_create_gc(&requests, gc, presenter->watch.drawable);
    STAILQ_CONCAT(&requests, &frames);
    add_free_gc(&requests, gc);
    x11_requests_send(xcb, &requests);
    if (xcb) {
        x11_round_trip(xcb);
        x11_unlock(presenter->connection);
    }
}

static void after_frame(struct target *base, uint64_t fence)
{
    struct x11_presenter *presenter = &target_of(base)->presenter;
    presenter->watch.last_frame = fence;
    if (!presenter->gc)
        wait_for_rendering(presenter);
    pthread_mutex_lock(&presenter->outbox_lock);
    bool has_mail = !STAILQ_EMPTY(&presenter->outbox);
    pthread_mutex_unlock(&presenter->outbox_lock);
    if (has_mail)
        send_outbox(presenter);
}

static void finish(struct target *base)
{
    struct x11_presenter *presenter = &target_of(base)->presenter;
    wait_for_rendering(presenter);
    x11_await(presenter->connection, presenter->tickets[0]);
}

/* With x11_lock. Returns the depth, or 0 if the drawable has gone. */
static int ask_size(struct x11_target *target, xcb_connection_t *xcb)
{
    struct x11_watch *watch = &target->presenter.watch;
    watch->resized = false;
    target->epoch_at_size = target->presenter.connection->epoch;
    xcb_generic_error_t *error = NULL;
    xcb_get_geometry_reply_t *geometry =
        xcb_get_geometry_reply(xcb, xcb_get_geometry(xcb, watch->drawable), &error);
    int depth = geometry ? geometry->depth : 0;
    if (geometry)
        target->size = (unsigned)geometry->width << 16 | geometry->height;
    else
        watch->destroyed = true;
    free(geometry);
    free(error);
    return depth;
}

static void check_size(struct x11_target *target, enum target_check check)
{
    struct x11_presenter *presenter = &target->presenter;
    /* Showing a frame has just read them, so there is no need to wait for its sender. */
    if (check != TARGET_CHECK_NEWS || !presenter->sending)
        x11_read_events(presenter->connection);
    bool in_doubt = check == TARGET_CHECK_ALWAYS || presenter->watch.resized || !presenter->gc;
    if (presenter->watch.destroyed || (check == TARGET_CHECK_NEWS && !in_doubt))
        return;
    xcb_connection_t *xcb = x11_lock(presenter->connection);
    if (!xcb)
        return;
    if (in_doubt || target->epoch_at_size != presenter->connection->epoch)
        ask_size(target, xcb);
    x11_unlock(presenter->connection);
}

static void get_size(struct target *base, enum target_check check, int *width, int *height)
{
    struct x11_target *target = target_of(base);
    if (target->is_window && check != TARGET_CHECK_NOTHING)
        check_size(target, check);
    unsigned size = target->size;
    *width = (int)(size >> 16);
    *height = (int)(size & 0xffff);
}

static bool effects_toggled(struct target *base) { return atomic_exchange(&target_of(base)->toggles, 0) % 2; }

static void fetch(struct target *base, uint32_t *words, int width, int height)
{
    struct x11_presenter *presenter = &target_of(base)->presenter;
    xcb_connection_t *xcb = x11_lock(presenter->connection);
    xcb_get_image_reply_t *image = NULL;
    xcb_generic_error_t *error = NULL;
    if (xcb) {
        image = xcb_get_image_reply(xcb,
                                    xcb_get_image(xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, presenter->watch.drawable,
                                                  0, 0, width, height, ~0U),
                                    &error);
        x11_unlock(presenter->connection);
    }
    size_t row_bytes = x11_format_row_bytes(&presenter->format, width);
    bool valid = image && (size_t)xcb_get_image_data_length(image) >= row_bytes * height;
    for (int y = 0; valid && y < height; y++)
        x11_format_unpack(&presenter->format, words + (size_t)y * width,
                          xcb_get_image_data(image) + (height - 1 - y) * row_bytes, width);
    if (!valid)
        memset(words, 0, (size_t)width * height * sizeof *words);
    free(image);
    free(error);
}

bool x11_target_is_lost(const struct target *base)
{
    return x11_presenter_is_lost((const struct x11_presenter *)base);
}

/* This may run inside a pass, so it leaves the program's connection alone. */
static void destroy_target(void *object)
{
    struct x11_target *target = object;
    struct x11_presenter *presenter = &target->presenter;
    struct x11_connection *connection = presenter->connection;
    x11_presenter_finish(presenter);
    if (connection)
        x11_watch_end(connection, &presenter->watch, target->selected);
    if (connection && connection->link->xcb) {
        struct x11_requests requests = STAILQ_HEAD_INITIALIZER(requests);
        if (presenter->gc)
            add_free_gc(&requests, presenter->gc);
        x11_link_send(connection->link, &requests);
        x11_link_mark(connection->link);
        x11_link_flush(connection->link);
    }
    ref_drop(connection);
    free(target);
}

static bool find_format(struct x11_target *target, Display *display, int depth,
                        struct x11_drawable_info *info)
{
    int count;
    XVisualInfo *visual =
        XGetVisualInfo(display, VisualIDMask, &(XVisualInfo){.visualid = info->visual}, &count);
    bool usable = visual && x11_format_init(&target->presenter.format, display, visual->visual, depth);
    if (usable)
        info->screen = visual->screen;
    XFree(visual);
    return usable;
}

/* Returns false if the drawable is no window. */
static bool ask_visual(xcb_connection_t *xcb, xcb_drawable_t drawable, VisualID *visual)
{
    xcb_generic_error_t *error = NULL;
    xcb_get_window_attributes_reply_t *attributes =
        xcb_get_window_attributes_reply(xcb, xcb_get_window_attributes(xcb, drawable), &error);
    bool is_window = attributes;
    if (is_window)
        *visual = attributes->visual;
    free(attributes);
    free(error);
    return is_window;
}

static int attach(struct x11_target *target, Display *display, struct x11_drawable_info *info)
{
    struct x11_presenter *presenter = &target->presenter;
    x11_watch_begin(presenter->connection, &presenter->watch);
    xcb_connection_t *xcb = x11_lock(presenter->connection);
    if (!xcb)
        return BadAlloc;
    /* The size comes after the events are selected, so that no change is missed. */
    choose_route(target, xcb);
    int depth = ask_size(target, xcb);
    bool is_window = ask_visual(xcb, presenter->watch.drawable, &info->visual);
    x11_unlock(presenter->connection);
    if (!depth || is_window != target->is_window)
        return target->is_window ? BadWindow : BadPixmap;
    return find_format(target, display, depth, info) ? Success : BadMatch;
}

static int create_target(Display *display, Drawable drawable, bool is_window, struct target **result,
                         struct x11_drawable_info *info)
{
    struct x11_target *target = calloc(1, sizeof *target);
    if (!target)
        return BadAlloc;
    struct x11_presenter *presenter = &target->presenter;
    presenter->base = (struct target){
        .synchronous = !is_window, /* a pixmap is drawn on so that X requests can use it */
        .get_size = get_size,
        .before_frame = before_frame,
        .after_frame = after_frame,
        .finish = finish,
        .fetch = is_window ? NULL : fetch,
        .effects_toggled = effects_toggled,
    };
    ref_init(&presenter->base.presenter.ref, destroy_target);
    x11_presenter_init(presenter);
    target->is_window = is_window;
    presenter->watch.drawable = drawable;
    presenter->connection = x11_connection_get(display);
    int status = presenter->connection ? attach(target, display, info) : BadAlloc;
    if (status == Success)
        *result = &presenter->base;
    else
        ref_drop(target);
    return status;
}

int x11_window_target_create(Display *display, Window window, struct target **target,
                             struct x11_drawable_info *info)
{
    return create_target(display, window, true, target, info);
}

int x11_pixmap_target_create(Display *display, Pixmap pixmap, VisualID visual, struct target **target)
{
    return create_target(display, pixmap, false, target, &(struct x11_drawable_info){.visual = visual});
}
