/* One frame's commands of an object, outside the stream. A recording has references to all that they use, so
 * a mesh, a texture or a buffer's storage at the same address in two recordings is the same one. */
#pragma once

#include "objects/pose.h"
#include "stream/encoder.h"

struct recorded_command {
    struct pipe_command command;
    size_t cost;
};

struct target_kind {
    int width, height;
    int samples; /* 0 without a depth target */
    bool window, color, stencil;
};

struct recording {
    struct ref ref;
    struct pipe_pass *pass; /* only for its arena and references */
    const struct pipe_command *commands, **command_link;
    size_t cost;

    /* What was copied from the program's memory, in order. */
    struct pipe_held *copies, **copy_link;
    const struct pipe_held *expected_copy; /* in the last frame's recording */
    bool new_copies;
    size_t copied_bytes;

    struct pipe_placement placement;
    struct target_kind target;
    uint64_t texture_writes;

    struct outline *outline;
    struct pose *pose;
};

/* `last` must outlive the calls to recording_copy. */
struct recording *recording_create(struct pipe_context *context, const struct recording *last);
size_t recording_bytes(const struct recording *recording);

/* Adds the commands to the stream, for the bound framebuffer. */
void recording_play(struct pipe_context *context, const struct recording *recording);

/* Whether the bound framebuffer is like the one that it was made for. */
bool recording_fits(const struct pipe_context *context, const struct recording *recording);
/* A number that grows whenever a texture that it samples is written to. May end the open pass. */
uint64_t recording_count_texture_writes(struct pipe_context *context, const struct recording *recording);
/* A literal that says why composing would not give the bits of drawing; or NULL. */
const char *recording_find_obstacle(const struct pipe_context *context, const struct recording *recording);

/* compare.c */
enum likeness { LIKENESS_NONE, LIKENESS_BUT_TRANSFORMS, LIKENESS_EXACT };

enum likeness recording_compare(const struct recording *last, const struct recording *recording);
