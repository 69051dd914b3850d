/* One frame of an object: its commands, and where they put it. */
#pragma once

#include "objects/pose.h"
#include "stream/encoder.h"

struct target_kind {
    int width, height;
    int samples; /* 0 without a depth target */
    int colors;
    bool window, stencil, suits_buffers;
};

struct recording {
    struct ref ref;
    struct command_list *list;
    struct pipe_placement placement;
    struct target_kind target;
    uint64_t texture_writes;

    struct outline *outline;
    struct pose *pose;
};

/* For the bound framebuffer. NULL when memory runs out. */
struct recording *recording_create(const struct pipe_context *context, struct command_list *list,
                                   const struct pipe_placement *placement);
size_t recording_bytes(const struct recording *recording);

/* Whether the bound framebuffer is like the one that it was made for. */
bool recording_fits(const struct pipe_context *context, const struct recording *recording);
/* A number that grows whenever a texture that it samples is written to. May end the open pass. */
uint64_t recording_count_texture_writes(struct pipe_context *context, const struct recording *recording);
/* A literal that says why composing would not give the bits of drawing; or NULL. */
const char *recording_find_obstacle(const struct pipe_context *context, const struct recording *recording);

/* compare.c */
enum likeness { LIKENESS_NONE, LIKENESS_BUT_TRANSFORMS, LIKENESS_EXACT };

enum likeness recording_compare(const struct recording *last, const struct recording *recording);
