#include "winsys/x11/hotkey.h"

#include "util/ascii.h"
#include "util/log.h"
#include "util/macros.h"
#include "util/settings.h"

#include <X11/Xlib.h>
#include <X11/extensions/XI2proto.h>
#include <X11/keysym.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <xcb/xcbext.h>

enum { ROLE_TRIGGER = 0x80 };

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
    xcb_flush(xcb);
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
static bool find_roles(struct x11_hotkey *hotkey, xcb_connection_t *xcb, KeySym wanted)
{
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

void x11_hotkey_init(struct x11_hotkey *hotkey, xcb_connection_t *xcb)
{
    const struct settings *settings = settings_get();
    if (!settings->effects || !settings->effects_key)
        return;
    const xcb_query_extension_reply_t *extension = xcb_get_extension_data(xcb, &input_extension);
    KeySym symbol = find_symbol(settings->effects_key);
    if (!symbol || !find_roles(hotkey, xcb, symbol)) {
        log_line("FIREFLY_EFFECTS_KEY names \"%s\", but the keyboard has no such key", settings->effects_key);
    } else if (!extension || !extension->present || !has_raw_events(xcb)) {
        log_line("no key toggles the effects, because the X server lacks XInput 2.1");
    } else {
        hotkey->extension = extension->major_opcode;
        hotkey->modifiers = settings->effects_modifiers;
        select_raw_events(xcb);
    }
}

void x11_hotkey_handle(struct x11_hotkey *hotkey, const xcb_generic_event_t *event)
{
    const xXIRawEvent *raw = (const void *)event;
    if (event->response_type != XCB_GE_GENERIC || raw->extension != hotkey->extension ||
        raw->detail >= KEYCODE_COUNT || !hotkey->roles[raw->detail])
        return;
    bool pressed = raw->evtype == XI_RawKeyPress, repeated = pressed && hotkey->down[raw->detail];
    hotkey->down[raw->detail] = pressed;
    if (!pressed || repeated || hotkey->roles[raw->detail] != ROLE_TRIGGER)
        return;
    unsigned held = 0;
    for (int key = 0; key < KEYCODE_COUNT; key++)
        held |= hotkey->down[key] ? hotkey->roles[key] : 0;
    if (held == (hotkey->modifiers | ROLE_TRIGGER))
        hotkey->presses++;
}

/* The child of the root that holds the window; the root itself for the root, and 0 on an error. */
static xcb_window_t find_top_level(xcb_connection_t *xcb, xcb_window_t window, xcb_window_t *root)
{
    for (;;) {
        xcb_query_tree_reply_t *tree = xcb_query_tree_reply(xcb, xcb_query_tree(xcb, window), NULL);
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

bool x11_has_keyboard(xcb_connection_t *xcb, xcb_window_t window)
{
    xcb_get_input_focus_reply_t *reply = xcb_get_input_focus_reply(xcb, xcb_get_input_focus(xcb), NULL);
    xcb_window_t focus = reply ? reply->focus : XCB_NONE, root = 0, top = find_top_level(xcb, window, &root);
    free(reply);
    if (!top || !focus)
        return false;
    if (focus != XCB_INPUT_FOCUS_POINTER_ROOT && focus != root)
        return find_top_level(xcb, focus, &root) == top;
    /* Without a window manager, keys follow the pointer. */
    xcb_query_pointer_reply_t *pointer = xcb_query_pointer_reply(xcb, xcb_query_pointer(xcb, root), NULL);
    bool ours = pointer && (pointer->child == top || !pointer->child);
    free(pointer);
    return ours;
}
