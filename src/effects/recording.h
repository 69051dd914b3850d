/* The work that scripts ask for in one frame. It is recorded first, so that the part from a script that then
 * fails can be taken back, and so that the back end sees neighbouring passes together. */
#pragma once

#include "pipe/filter.h"
#include "util/arena.h"

struct shader;

enum operation_kind { OPERATION_FILTER, OPERATION_CLEAR, OPERATION_DRAW };

struct drawing {
    struct pipe_image *destination;
    float color[4], size;
    int vertex_count;     /* 1 for a point, 2 for a line, 3 for a triangle */
    float vertices[3][2]; /* in pixels from the top left */
};

/* It holds a reference to each image. */
struct operation {
    struct operation *previous, *next;
    enum operation_kind kind;
    union {
        struct {
            struct pipe_filter_step step;
            const struct shader *shader; /* NULL for a copy */
        };
        struct drawing drawing; /* a clear has only its destination and colour */
    };
};

/* Each new version of the back buffer goes to the next of these, so that an image gets the same pass in every
 * frame and keeps its unchanged tiles. One that is only passed from step to step takes no memory. */
enum { BACK_BUFFER_VERSIONS = 8 };

struct recording {
    struct pipe_screen *screen;
    struct pipe_context *pipe;
    struct pipe_image *versions[BACK_BUFFER_VERSIONS];
    struct pipe_image *blank; /* stands for a surface with no pixels */

    struct arena arena;
    struct operation *first;
    struct recording_state {
        struct operation *last;
        struct pipe_image *back_buffer;
        int version_count; /* 0 while the back buffer is the program's own image */
    } state;
};

/* The functions that return a pointer or a truth value fail when memory runs out. */
bool recording_init(struct recording *recording, struct pipe_screen *screen);
void recording_finish(struct recording *recording);

/* Scripts will see the contents of `frame`, and never change it. So will `copy`, unless it is NULL. */
bool recording_begin(struct recording *recording, struct pipe_image *frame, struct pipe_image *copy);
/* Takes back what was recorded since `state`. */
void recording_rewind(struct recording *recording, struct recording_state state);
/* Sends everything to the context. The result is only for the pipe_present or pipe_read that comes next. */
struct pipe_image *recording_submit(struct recording *recording);

/* Makes the next version the back buffer, and returns it. The caller must fill it. */
struct pipe_image *recording_next_version(struct recording *recording);
/* Makes sure that the back buffer is opaque, and can be drawn on. */
bool recording_own_back_buffer(struct recording *recording);

/* The step's constants must be in the arena. */
bool recording_add_filter(struct recording *recording, const struct pipe_filter_step *step,
                          const struct shader *shader);
bool recording_add_drawing(struct recording *recording, enum operation_kind kind,
                           const struct drawing *drawing);
