/* Where an object is. Its outline is a box for each run of draws with one transform, and a pose is where the
 * corners of those boxes fall on the screen. Both are reference-counted and immutable. */
#pragma once

#include "pipe/rect.h"
#include "stream/stream.h"

enum { BOX_CORNERS = 8 };

struct box {
    float low[3], high[3];
};

struct outline {
    struct ref ref;
    bool bounded;   /* the boxes hold all of the geometry */
    bool shiftable; /* nothing cuts it but `window` and the depth range, and its depths follow its boxes */
    int reach;      /* pixels that points and lines spread past their vertices */
    struct pipe_rect window;   /* the scissor and the viewport */
    struct pipe_rect drawable; /* all that its draws may touch */
    int part_count;
    struct box boxes[];
};

struct corner {
    double x, y, depth; /* in the window; depth is from 0 to PIPE_MAX_DEPTH */
    double eye_depth, pixels_per_unit;
};

struct pose {
    struct ref ref;
    bool located;            /* it is bounded, and all in front of the eye */
    bool shiftable;          /* and between the near and far planes, with a shiftable outline */
    struct pipe_rect extent; /* if located; not clipped */
    struct pipe_rect bounds; /* clipped */
    float depth;
    int corner_count;
    struct corner corners[];
};

/* From one pose of an outline to another, in pixels. */
struct movement {
    double speed;       /* of the fastest corner */
    double deformation; /* how far a corner ends from where the best translation takes it */
    double error;       /* the same, for the shift */
    int32_t shift_x, shift_y, shift_depth;
};

/* Floats are compared so too: equal bits are what gives an equal picture. */
static inline bool same_bytes(const void *a, const void *b, size_t size)
{
    return a == b || (a && b && memcmp(a, b, size) == 0);
}

static inline bool command_has_vertices(const struct pipe_command *command)
{
    return command->kind == PIPE_COMMAND_DRAW || command->kind == PIPE_COMMAND_MESH;
}

/* outline.c. NULL when memory runs out, as for a pose. */
struct outline *outline_create(const struct pipe_command *commands);
bool outline_starts_part(const struct pipe_command *before, const struct pipe_command *command);

/* pose.c. With `to`, the commands are taken as if they had been placed by it, and not by `from`. */
struct pose *pose_create(const struct outline *outline, const struct pipe_command *commands,
                         const struct pipe_transform *from, const struct pipe_transform *to);
/* Both must be located. */
struct movement pose_movement(const struct pose *from, const struct pose *to);
/* For located poses of different outlines: how far the middle has gone. */
double pose_distance(const struct pose *from, const struct pose *to);
