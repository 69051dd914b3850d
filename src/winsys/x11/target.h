/* Targets for X windows and pixmaps. */
#pragma once

#include "winsys/drawable.h"

#include <X11/Xlib.h>

struct x11_drawable_info {
    VisualID visual; /* a window's */
    int screen;
};

/* These return an X error code: Success, BadWindow or BadPixmap, BadMatch for a format that Firefly cannot
 * draw on, or BadAlloc. Pixmaps take their channel layout from `visual`. */
int x11_window_target_create(Display *display, Window window, struct target **target,
                             struct x11_drawable_info *info);
int x11_pixmap_target_create(Display *display, Pixmap pixmap, VisualID visual, struct target **target);

/* Whether the window has been destroyed, as far as is known without asking. */
bool x11_target_is_lost(const struct target *target);
