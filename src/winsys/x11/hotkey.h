/* The key that toggles the effects.
 *
 * It is watched through XInput 2's raw events, which are copies that every client can have, even while the
 * keyboard is grabbed. Grabbing the key, or selecting key events on the program's window, could take events
 * from the program. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <xcb/xcb.h>

enum { KEYCODE_COUNT = 256 };

/* It starts as zeros, and then sees nothing. */
struct x11_hotkey {
    uint8_t extension; /* XInput's opcode */
    unsigned modifiers;
    uint8_t roles[KEYCODE_COUNT]; /* each key's enum key_modifier, or the bit of the key itself */
    bool down[KEYCODE_COUNT];
    atomic_uint presses;
};

/* Prints one line if the settings' key cannot be watched. */
void x11_hotkey_init(struct x11_hotkey *hotkey, xcb_connection_t *xcb);
void x11_hotkey_handle(struct x11_hotkey *hotkey, const xcb_generic_event_t *event);

/* True if keys now go to the window, or to the top-level window that it is in. It waits for the server. */
bool x11_has_keyboard(xcb_connection_t *xcb, xcb_window_t window);
