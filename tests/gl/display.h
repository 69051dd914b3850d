/* A display in memory that, as a real one, takes only what a frame says has changed. */
#pragma once

#include "harness.h"
#include "winsys/context.h"
#include "winsys/target.h"

#include <string.h>

enum { DISPLAY_WORDS = 270 * 200, DISPLAY_SLOTS = 2 };

struct display {
    struct target target;
    int frames;
    uint32_t slots[DISPLAY_SLOTS][DISPLAY_WORDS], screen[DISPLAY_WORDS];
};

static bool display_acquire(struct pipe_presenter *presenter, struct pipe_frame *frame)
{
    struct display *display = (struct display *)presenter;
    frame->slot = display->frames % DISPLAY_SLOTS;
    frame->slot_is_new = display->frames++ < DISPLAY_SLOTS;
    frame->memory = (struct pipe_memory){display->slots[frame->slot],
                                         frame->width * (ptrdiff_t)sizeof(uint32_t), PIPE_LAYOUT_BGRA};
    return true;
}

static void display_show(struct pipe_presenter *presenter, const struct pipe_frame *frame,
                         const struct pipe_rect *damage, int damage_count)
{
    struct display *display = (struct display *)presenter;
    for (const struct pipe_rect *rect = damage; rect < damage + damage_count; rect++)
        for (int y = rect->y0, at = y * frame->width + rect->x0; y < rect->y1; y++, at += frame->width)
            memcpy(display->screen + at, display->slots[frame->slot] + at,
                   (rect->x1 - rect->x0) * sizeof(uint32_t));
}

static void display_destroy(void *display)
{
    free(((struct pipe_presenter *)display)->history);
    free(display);
}

/* Gives the current context a new drawable on a new display, which lasts as long as that does. */
static const struct display *display_open(const struct gl_config *config, int width, int height)
{
    struct display *display = calloc(1, sizeof *display);
    assert_true(display && width * height <= DISPLAY_WORDS);
    display->target.presenter = (struct pipe_presenter){.acquire = display_acquire, .show = display_show};
    ref_init(&display->target.presenter.ref, display_destroy);
    struct drawable *drawable = drawable_create(config, width, height, &display->target);
    assert_true(context_make_current(context_current(), drawable, drawable));
    ref_drop(drawable);
    ref_drop(display);
    glViewport(0, 0, width, height);
    return display;
}
