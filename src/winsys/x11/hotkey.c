#include "winsys/x11/hotkey.h"

#include "util/ascii.h"
#include "util/log.h"
#include "util/macros.h"
#include "util/ref.h"
#include "util/settings.h"
#include "util/thread.h"
#include "winsys/x11/request.h"

#include <X11/Xlib.h>
#include <X11/extensions/XI2proto.h>
#include <X11/keysym.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <xcb/xcbext.h>

enum { ROLE_TRIGGER = 0x80, KEYCODE_COUNT = 256, PRESSES_KEPT = 64 };

struct x11_hotkey {
    struct ref ref;
    xcb_connection_t *xcb;
    atomic_uint presses;
    _Atomic xcb_window_t pressed_in[PRESSES_KEPT]; /* top-level windows, or a root, which stands for all */

    /* The thread's. */
    uint8_t extension; /* XInput's opcode */
    KeySym symbol;
    uint8_t roles[KEYCODE_COUNT]; /* each key's enum key_modifier, or the bit of the key itself */
    bool down[KEYCODE_COUNT];
};

/* Two requests are not worth another library in every program. */
static xcb_extension_t input_extension = {"XInputExtension", 0};

static unsigned send_request(xcb_connection_t *xcb, uint8_t opcode, void *request, size_t size,
                             bool has_reply)
{
    struct iovec parts[3] = {[2] = {request, size}}; /* xcb uses the first two itself */
    xcb_protocol_request_t header = {
        .count = 1, .ext = &input_extension, .opcode = opcode, .isvoid = !has_reply};
    return xcb_send_request(xcb, has_reply ? XCB_REQUEST_CHECKED : 0, parts + 2, &header);
}

/* From version 2.1, raw events arrive in spite of grabs. */
static bool has_raw_events(xcb_connection_t *xcb)
{
    xXIQueryVersionReq request = {.major_version = 2, .minor_version = 1};
    xXIQueryVersionReply *reply =
        xcb_wait_for_reply(xcb, send_request(xcb, X_XIQueryVersion, &request, sizeof request, true), NULL);
    bool recent =
        reply && (reply->major_version > 2 || (reply->major_version == 2 && reply->minor_version >= 1));
    free(reply);
    return recent;
}

static void select_raw_events(xcb_connection_t *xcb)
{
    struct {
        xXISelectEventsReq header;
        xXIEventMask devices;
        unsigned char mask[4];
    } request = {{.win = xcb_setup_roots_iterator(xcb_get_setup(xcb)).data->root, .num_masks = 1},
                 {.deviceid = XIAllMasterDevices, .mask_len = 1},
                 {0}};
    XISetMask(request.mask, XI_RawKeyPress);
    XISetMask(request.mask, XI_RawKeyRelease);
    send_request(xcb, X_XISelectEvents, &request, sizeof request, false);
    x11_round_trip(xcb);
}

/* Xlib's names have one spelling, mostly with a capital after each underscore. */
static KeySym find_symbol(const char *name)
{
    char spelling[64];
    KeySym symbol = XStringToKeysym(name);
    for (int capitals = 0; capitals < 2 && !symbol; capitals++) {
        snprintf(spelling, sizeof spelling, "%s", name);
        for (char *at = spelling; *at; at++)
            *at = capitals && (at == spelling || at[-1] == '_') ? ascii_upper(*at) : ascii_lower(*at);
        symbol = XStringToKeysym(spelling);
    }
    return symbol;
}

static unsigned modifier_of(xcb_keysym_t symbol)
{
    switch (symbol) {
    case XK_Shift_L:
    case XK_Shift_R: return KEY_SHIFT;
    case XK_Control_L:
    case XK_Control_R: return KEY_CONTROL;
    case XK_Alt_L:
    case XK_Alt_R: return KEY_ALT;
    case XK_Super_L:
    case XK_Super_R: return KEY_SUPER;
    default: return 0;
    }
}

/* Returns false if no key has the symbol. */
static bool find_roles(struct x11_hotkey *hotkey)
{
    xcb_connection_t *xcb = hotkey->xcb;
    KeySym wanted = hotkey->symbol;
    int first = xcb_get_setup(xcb)->min_keycode, count = xcb_get_setup(xcb)->max_keycode + 1 - first;
    xcb_get_keyboard_mapping_reply_t *map =
        xcb_get_keyboard_mapping_reply(xcb, xcb_get_keyboard_mapping(xcb, first, count), NULL);
    bool found = false;
    for (int i = 0; map && i < xcb_get_keyboard_mapping_keysyms_length(map); i++) {
        xcb_keysym_t symbol = xcb_get_keyboard_mapping_keysyms(map)[i];
        uint8_t *role = &hotkey->roles[(first + i / map->keysyms_per_keycode) % KEYCODE_COUNT];
        if (symbol == wanted)
            *role = ROLE_TRIGGER;
        else if (i % map->keysyms_per_keycode == 0)
            *role = modifier_of(symbol);
        found |= symbol == wanted;
    }
    free(map);
    return found;
}

/* The child of the root that holds the window; the root itself for the root, and 0 on an error. */
static xcb_window_t find_top_level(xcb_connection_t *xcb, xcb_window_t window, xcb_window_t *root)
{
    for (;;) {
        xcb_generic_error_t *error = NULL;
        xcb_query_tree_reply_t *tree = xcb_query_tree_reply(xcb, xcb_query_tree(xcb, window), &error);
        free(error);
        if (!tree)
            return 0;
        xcb_window_t parent = tree->parent;
        *root = tree->root;
        free(tree);
        if (!parent || parent == *root)
            return window;
        window = parent;
    }
}

/* The top-level window that keys now go to, a root, or 0 for none. */
static xcb_window_t find_keyboard(xcb_connection_t *xcb)
{
    xcb_get_input_focus_reply_t *reply = xcb_get_input_focus_reply(xcb, xcb_get_input_focus(xcb), NULL);
    xcb_window_t focus = reply ? reply->focus : XCB_NONE;
    free(reply);
    xcb_window_t root = xcb_setup_roots_iterator(xcb_get_setup(xcb)).data->root;
    xcb_window_t top = focus == XCB_INPUT_FOCUS_POINTER_ROOT ? root : find_top_level(xcb, focus, &root);
    /* Without a window manager, keys follow the pointer. It may be on another screen. */
    for (int tries = 0; top == root && tries < 2; tries++) {
        xcb_query_pointer_reply_t *pointer = xcb_query_pointer_reply(xcb, xcb_query_pointer(xcb, root), NULL);
        root = pointer ? pointer->root : root;
        top = pointer ? pointer->child ?: root : 0;
        free(pointer);
    }
    return top;
}

static bool is_press(struct x11_hotkey *hotkey, const xcb_generic_event_t *event)
{
    const xXIRawEvent *raw = (const void *)event;
    if (event->response_type != XCB_GE_GENERIC || raw->extension != hotkey->extension ||
        raw->detail >= KEYCODE_COUNT)
        return false;
    bool pressed = raw->evtype == XI_RawKeyPress, repeated = pressed && hotkey->down[raw->detail];
    hotkey->down[raw->detail] = pressed;
    if (!pressed || repeated || hotkey->roles[raw->detail] != ROLE_TRIGGER)
        return false;
    unsigned held = 0;
    for (int key = 0; key < KEYCODE_COUNT; key++)
        held |= hotkey->down[key] ? hotkey->roles[key] : 0;
    return held == (settings_get()->effects_modifiers | ROLE_TRIGGER);
}

static void *run_listener(void *argument)
{
    struct x11_hotkey *hotkey = argument;
    pthread_setname_np(pthread_self(), "firefly-key");
    for (xcb_generic_event_t *event; (event = xcb_wait_for_event(hotkey->xcb)); free(event)) {
        if (event->response_type == XCB_MAPPING_NOTIFY) {
            find_roles(hotkey);
        } else if (is_press(hotkey, event)) {
            hotkey->pressed_in[hotkey->presses % PRESSES_KEPT] = find_keyboard(hotkey->xcb);
            hotkey->presses++;
        }
    }
    ref_drop(hotkey);
    return NULL;
}

static void destroy_hotkey(void *object)
{
    struct x11_hotkey *hotkey = object;
    xcb_disconnect(hotkey->xcb);
    free(hotkey);
}

static bool start_listening(struct x11_hotkey *hotkey, const char *key)
{
    const xcb_query_extension_reply_t *extension = xcb_get_extension_data(hotkey->xcb, &input_extension);
    if (!extension) {
        log_line("no key toggles the effects, because the X server refused a connection");
    } else if (!(hotkey->symbol = find_symbol(key)) || !find_roles(hotkey)) {
        log_line("FIREFLY_EFFECTS_KEY names \"%s\", but the keyboard has no such key", key);
    } else if (!extension->present || !has_raw_events(hotkey->xcb)) {
        log_line("no key toggles the effects, because the X server lacks XInput 2.1");
    } else {
        hotkey->extension = extension->major_opcode;
        select_raw_events(hotkey->xcb);
        if (thread_start(run_listener, ref_take(hotkey)))
            return true;
        ref_drop(hotkey);
        log_line("no key toggles the effects, because no thread can be started");
    }
    return false;
}

struct x11_hotkey *x11_hotkey_open(const char *display_name)
{
    const struct settings *settings = settings_get();
    struct x11_hotkey *hotkey = settings->effects && settings->effects_key ? calloc(1, sizeof *hotkey) : NULL;
    if (!hotkey)
        return NULL;
    ref_init(&hotkey->ref, destroy_hotkey);
    hotkey->xcb = xcb_connect(display_name, NULL);
    if (start_listening(hotkey, settings->effects_key))
        return hotkey;
    ref_drop(hotkey);
    return NULL;
}

void x11_hotkey_close(struct x11_hotkey *hotkey)
{
    if (hotkey)
        shutdown(xcb_get_file_descriptor(hotkey->xcb), SHUT_RDWR); /* which ends the thread */
    ref_drop(hotkey);
}

unsigned x11_hotkey_presses(const struct x11_hotkey *hotkey) { return hotkey ? hotkey->presses : 0; }

unsigned x11_hotkey_count(const struct x11_hotkey *hotkey, unsigned *seen, xcb_connection_t *xcb,
                          xcb_window_t window)
{
    unsigned presses = x11_hotkey_presses(hotkey), fresh = MIN(presses - *seen, PRESSES_KEPT), count = 0;
    *seen = presses;
    xcb_window_t root = 0, top = fresh ? find_top_level(xcb, window, &root) : 0;
    for (; top && fresh; fresh--) {
        xcb_window_t pressed_in = hotkey->pressed_in[(presses - fresh) % PRESSES_KEPT];
        count += pressed_in == top || pressed_in == root;
    }
    return count;
}
