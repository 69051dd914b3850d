/* The effects of one window or picture. They work on a pipe context of their own, so they change none of the
 * program's state. One thread uses a chain at a time, and each error is printed on stderr once. */
#pragma once

#include "effects/script.h"

struct effect_chain;

/* Returns NULL after printing why. A script that cannot be loaded is left out until its files change. */
struct effect_chain *effect_chain_create(struct pipe_screen *screen, const char *effects);
void effect_chain_destroy(struct effect_chain *chain);

/* True once any script has had an error. */
bool effect_chain_failed(const struct effect_chain *chain);

/* Loads the scripts whose files have changed. */
void effect_chain_reload(struct effect_chain *chain);
/* Reloads now and then. Returns false if there is no script to run. */
bool effect_chain_poll(struct effect_chain *chain);

struct effect_time effect_chain_now(const struct effect_chain *chain);

/* Runs the scripts on a frame, and returns their work for recording_submit. `copy` is as for recording_begin.
 * NULL when memory runs out. */
struct recording *effect_chain_record(struct effect_chain *chain, struct pipe_image *frame,
                                      struct pipe_image *copy, struct effect_time time);

/* As pipe_present, with the effects. The frame's drawing must have been flushed. Returns a fence, or 0 if
 * memory ran out and nothing was shown. */
uint64_t effect_chain_present(struct effect_chain *chain, struct pipe_image *frame, struct pipe_image *copy,
                              struct pipe_presenter *presenter, struct effect_time time);

/* Applies the effects to a picture's red, green and blue, and waits. Returns false on any error. */
struct picture;
bool effect_chain_apply(struct effect_chain *chain, const struct picture *picture, uint32_t *result,
                        struct effect_time time);
