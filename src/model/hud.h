/* The figures that FIREFLY_HUD shows over a window's picture. */
#pragma once

#include "pipe/presenter.h"

/* Reference-counted. */
struct hud;

/* Call it once for each frame. Returns the figures for a window of that width, which last until the next
 * call, or NULL when memory runs out. The first call fills the slot. */
struct pipe_overlay *hud_update(struct hud **slot, int window_width);
