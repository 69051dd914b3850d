/* The figures that FIREFLY_HUD shows over a window's picture. */
#pragma once

#include "pipe/context.h"

/* Reference-counted. */
struct hud;

/* Returns a copy of the picture with the figures on it, or the picture itself when memory runs out. The
 * first call fills the slot. */
struct pipe_image *hud_draw(struct hud **slot, struct pipe_screen *screen, struct pipe_context *pipe,
                            struct pipe_image *picture);
