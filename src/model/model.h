/* The Firefly1 model, as the rest of the driver sees it. It is on while a report or the HUD is asked for. */
#pragma once

#include "pipe/context.h"

#include <locale.h>
#include <signal.h>

struct profile;

enum frame_end {
    FRAME_SWAPPED,
    FRAME_FINISHED, /* or read back, or flushed to the screen: this ends frames until the program first swaps
                     */
};

/* Before a context draws. Only the first call does anything. */
void model_start(void);

/* Waits for the context's work if the frame is counted. A report counts every frame, and the HUD a few. */
void model_end_frame(struct pipe_context *pipe, enum frame_end end);

/* Whether the texture caches want this frame's texels. */
bool model_is_sampling(void);

/* For the workers. */
struct profile *model_lock(void);
void model_unlock(void);
/* The time that counting took decides how often the HUD can afford it. */
void model_add_cost(int64_t nanoseconds);

/* The program's thread may have any locale and floating-point mode, and handlers that call GL or exit. */
struct surroundings {
    sigset_t signals;
    int cancel_state, error;
    uint64_t fpu_mode;
    locale_t locale;
};

/* The lock, for a program's thread. Numbers have decimal points in between. */
struct profile *model_enter(struct surroundings *saved);
void model_leave(const struct surroundings *saved);
