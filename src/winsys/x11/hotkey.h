/* The key that toggles the effects.
 *
 * It is watched through XInput 2's raw events, which are copies that every client can have, even while the
 * keyboard is grabbed. Grabbing the key, or selecting key events on the program's window, could take events
 * from the program. Raw events ignore the focus, so a thread with a connection of its own asks for that at
 * each press. The program may not draw again for hours. */
#pragma once

#include <xcb/xcb.h>

struct x11_hotkey;

/* Waits for the server. Returns NULL if the settings have no key, or, after a line on stderr, if it cannot be
 * watched. The other functions accept NULL. */
struct x11_hotkey *x11_hotkey_open(const char *display_name);
void x11_hotkey_close(struct x11_hotkey *hotkey);

/* In any window. */
unsigned x11_hotkey_presses(const struct x11_hotkey *hotkey);

/* Brings `seen` up to that number. Returns how many of the new presses went to the window, or to the
 * top-level window that it is in. It asks through `xcb` only if there are any. */
unsigned x11_hotkey_count(const struct x11_hotkey *hotkey, unsigned *seen, xcb_connection_t *xcb,
                          xcb_window_t window);
