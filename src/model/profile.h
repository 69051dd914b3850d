/* All that is known of a run. One chip serves every context of the process. Its size is fixed, however long
 * the run. */
#pragma once

#include "model/blame.h"
#include "model/cache.h"
#include "model/power.h"
#include "pipe/tally.h"
#include "stream/stream.h"

enum {
    PROFILE_POINTS = 256,
    PROFILE_OBJECTS = 256,
    PROFILE_LISTS = 1024,
    PROFILE_TEXTURES = 1024,
    PROFILE_LABEL_BYTES = 256,
    OVERDRAW_CELLS = 256, /* along each side, at most */
};

/* One frame or more. */
struct period {
    struct work work;
    struct estimate estimates[GATING_COUNT];
};

struct profile_object {
    uint32_t name;
    char label[PROFILE_LABEL_BYTES];
    bool is_static;
    const char *obstacle;
    struct work work;
    double still_frames;
    struct shader_cycles still_cycles; /* spent while it was still and not marked static */
    struct work last_drawn;
};

struct profile_list {
    uint32_t name;
    double frames, still_frames;
    struct shader_cycles cycles, still_cycles; /* in this frame; in those where nothing about it changed */
    uint64_t signature, last_signature;
};

/* The pixels shaded in each square of 1 << shift pixels a side, bottom row first. */
struct overdraw {
    int width, height, shift; /* the size is in pixels */
    double frame, pixels;
    uint32_t cells[OVERDRAW_CELLS][OVERDRAW_CELLS];
};

struct profile {
    struct model_constants constants;
    struct period total, first, last;
    struct tally_row kinds[TALLY_KINDS];
    int point_count;
    double frames_a_point;
    struct period points[PROFILE_POINTS];

    struct work frame;
    bool starts_halted;

    /* The draw in progress, which may be several commands. */
    struct work draw;
    struct profile_list *draw_list;
    struct source draw_source;
    bool draw_needs_hidden;
    struct blame blame;

    /* The object in progress. The last entry stands for all that did not fit. */
    struct profile_object *object;
    struct work bracket;
    int object_count;
    struct profile_object objects[PROFILE_OBJECTS + 1];
    struct profile_list lists[PROFILE_LISTS]; /* by a hash of the name */

    /* The caches and the overdraw picture are fed only in sampled frames. */
    atomic_bool sampling;
    double sampled_frames, credit, misses_a_fetch, reloads_a_fetch;
    struct cache caches[PIPE_MAX_TEXTURES];
    int page_count;
    struct cache_page pages[PROFILE_TEXTURES + 4]; /* and one for the rest of each depth */
    struct overdraw overdraw, busiest;

    /* For the HUD alone, a sample is only some rows of tiles, and the misses come from the last few samples.
     */
    bool is_rough;
    int row_step;
    double recent_fetches, recent_misses;
};

/* It starts as zeros, with its constants and `is_rough`. */
void profile_init(struct profile *profile);

/* Takes every command in order, with what the back end counted. The caches have seen its texels already. */
void profile_add_command(struct profile *profile, const struct pipe_command *command, struct work *work);
void profile_end_frame(struct profile *profile);

static inline bool profile_traces_row(const struct profile *profile, int tile_y)
{
    return !profile->is_rough || (tile_y + (int64_t)profile->sampled_frames) % profile->row_step == 0;
}

void profile_flush_caches(struct profile *profile);
/* The unit's cache, with the texture bound. */
struct cache *profile_cache(struct profile *profile, int unit, const struct pipe_texture_desc *texture);
/* The picture that drawing to this framebuffer adds to, or NULL. */
struct overdraw *profile_overdraw(struct profile *profile, const struct pipe_framebuffer *framebuffer);
